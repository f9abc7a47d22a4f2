// The address after `#/` names the view, so every view can be bookmarked, and Back works.

// A user's own index.html.j2 may list only the scripts of the first release, so the others come in here.
// {% include "report/js/entries.js" %}

// {% include "report/js/progress.js" %}

// {% include "report/js/work.js" %}

// {% include "report/js/camera.js" %}

const VIEWS = {
  marks: marksView, group: groupView, floor: floorView, racks: racksView, rack: rackView,
  devices: devicesView, device: deviceView, port: portView, cable: cableView,
  cables: bundlesView, bundles: bundlesView, bundle: bundleView, loom: loomView, part: partView, search: searchView, work: workView,
};
const TAB_OF = { group: "", rack: "racks", device: "devices", port: "devices", cable: "bundles", cables: "bundles", bundle: "bundles", loom: "bundles", part: "order" };
const pageTitle = document.title;
const field = $("#search");

function route() {
  try {
    return location.hash.slice(2).split("/").map(decodeURIComponent);
  } catch {
    return [location.hash];
  }
}

function show([name, ...values]) {
  const shown = $(name === "" ? "#overview" : name === "order" ? "#order" : "#view");
  for (const section of $("main").children) section.hidden = section !== shown;
  $("#view").replaceChildren();
  if (shown.id === "view") {
    const content = Object.hasOwn(VIEWS, name) && VIEWS[name](...values);
    fill(shown, null, content || [heading("Not in this plan", [name, ...values].join(" "), anchor("the overview", ""))]);
  }
  for (const tab of $$("nav a")) {
    if (tab.hash === `#/${TAB_OF[name] ?? name}`) tab.setAttribute("aria-current", "page");
    else tab.removeAttribute("aria-current");
  }
  const title = shown.querySelector("h1");
  document.title = name === "" ? pageTitle : `${title.textContent.trim()} · ${pageTitle}`;
  // On a phone a face is wider than the screen, so bring the port in question into view.
  for (const port of shown.querySelectorAll(".face .chosen")) {
    const box = port.closest(".scroll");
    box.scrollLeft = port.getBoundingClientRect().left - box.getBoundingClientRect().left - box.clientWidth / 2;
  }
  noteCuts();
  scrollTo(0, 0);
  return title;
}

/** Show the view that the address names, with the field holding only what led to it. */
function showAddress() {
  const target = route();
  field.value = target[0] === "search" ? target[1] ?? "" : "";
  return show(target);
}

/** Show a view from the search field, which keeps the focus. Typing adds one step to the history, not one a key. */
function showFromField(target) {
  history[route()[0] === "search" ? "replaceState" : "pushState"](null, "", address(...target));
  $("#status").textContent = show(target).parentElement.textContent;
}

field.addEventListener("input", () => showFromField(field.value.trim() ? ["search", field.value] : [""]));

/** Show what was scanned or entered, and mark it if scans are set to. @param {string} text */
function scanned(text) {
  const hits = search(text);
  const best = answer(hits);
  const alone = hits.filter((hit) => hit.exact).length === 1;
  markScanned(text, hits);
  showFromField(best?.kind === "cable" && alone ? best.route : ["search", text]);
}

// A scanner ends with Enter. The text is left selected, so the next scan replaces it.
field.form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!field.value.trim()) return;
  scanned(field.value);
  field.select();
});

document.addEventListener("keydown", (event) => {
  if (event.target === field) {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    $("main > :not([hidden]) a")?.focus();
  } else if (/^\S$/.test(event.key) && !document.activeElement?.matches("input, textarea") && !event.ctrlKey && !event.metaKey && !event.altKey) {
    if (event.key === "/") event.preventDefault();
    field.focus();
    field.select();
  }
});

$(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  $("main > :not([hidden]) h1").focus();
});
addEventListener("hashchange", () => showAddress().focus({ preventScroll: true }));
addEventListener("resize", noteCuts);
addEventListener("beforeprint", () => {
  for (const holder of $$(".later")) holder.dispatchEvent(new Event("printing"));
  for (const details of $$("details")) details.open = true;
  for (const button of $$("main > :not([hidden]) .paged > button")) button.dispatchEvent(new Event("printing"));
});

if (about.marking) startWork();
offerCamera(scanned);
enlivenPictures();
if (marks.length) {
  const marked = racks.filter((rack) => marksOn.has(rack));
  fill($("#marks"), null, [card("Marks", markList(marks, 8)), marked.length > 0 && card("Racks to visit", elevations(marked, 10))]);
}
showAddress();
