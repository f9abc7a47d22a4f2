// Reading the labels' Data Matrix codes with the camera, in a browser that has a decoder of its own.

const LOOK_EVERY_MS = 200;

const canScan = () => "BarcodeDetector" in window && Boolean(navigator.mediaDevices);

/** @param {(text: string) => void} scanned */
function offerCamera(scanned) {
  if (!canScan()) return;
  const video = html("video", { playsinline: "", "aria-label": "The camera's view" });
  const hint = html("p", { role: "status" });
  const panel = html("div", { id: "camera", class: "screen", hidden: "" }, video, hint);
  const toggle = button("Camera", () => (panel.hidden ? start() : stop()), { "aria-pressed": "false" });
  /** @type {MediaStream | undefined} */
  let stream;

  function release() {
    for (const track of stream?.getTracks() ?? []) track.stop();
    stream = undefined;
  }

  function stop() {
    release();
    panel.hidden = true;
    toggle.setAttribute("aria-pressed", "false");
  }

  /** @param {MediaStream} own */
  async function read(own) {
    const detector = new BarcodeDetector({ formats: ["data_matrix"] });
    let last = "";
    while (stream === own) {
      const codes = distinct((await detector.detect(video)).map((code) => code.rawValue));
      // Labels hang close together, and the wrong one must not be marked.
      hint.textContent = codes.length > 1 ? "Several labels are in view. Move closer to one." : "Point at one label.";
      if (stream === own && codes.length === 1 && codes[0] !== last) {
        last = codes[0];
        scanned(last);
      }
      await new Promise((done) => setTimeout(done, LOOK_EVERY_MS));
    }
  }

  async function start() {
    panel.hidden = video.hidden = false;
    toggle.setAttribute("aria-pressed", "true");
    try {
      if (!(await BarcodeDetector.getSupportedFormats()).includes("data_matrix")) throw new Error("this browser cannot read Data Matrix codes");
      const own = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment" } });
      release();
      video.srcObject = stream = own;
      if (panel.hidden) return release();
      await video.play();
      await read(own);
    } catch (error) {
      release();
      video.hidden = true;
      hint.textContent = `The camera cannot scan: ${error instanceof Error ? error.message : error}. Type the id, or use a scanner.`;
    }
  }

  document.addEventListener("visibilitychange", () => document.hidden && stop());
  $("header form").append(toggle);
  $("header").after(panel);
}
