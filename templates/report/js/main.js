// The address after `#/` names the view, so every view can be bookmarked, and Back works.

// A user's own index.html.j2 may list only the scripts of the first release, so the others come in here.
// {% include "report/js/entries.js" %}

// {% include "report/js/progress.js" %}

// {% include "report/js/work.js" %}

// {% include "report/js/camera.js" %}

/** @type {Record<string, View>} */
const VIEWS = {
  marks: marksView, group: groupView, floor: floorView, racks: racksView, rack: rackView,
  devices: devicesView, device: deviceView, port: portView, cable: cableView,
  cables: bundlesView, bundles: bundlesView, bundle: bundleView, loom: loomView, part: partView, search: searchView, work: workView,
};
/** @type {Record<string, string>} */
const TAB_OF = { group: "", rack: "racks", device: "devices", port: "devices", cable: "bundles", cables: "bundles", bundle: "bundles", loom: "bundles", part: "order" };
const pageTitle = document.title;
const field = /** @type {HTMLInputElement} */ ($("#search"));

function route() {
  try {
    return location.hash.slice(2).split("/").map(decodeURIComponent);
  } catch {
    return [location.hash];
  }
}

/** @param {string[]} target */
function show([name, ...values]) {
  const shown = $(name === "" ? "#overview" : name === "order" ? "#order" : "#view");
  for (const section of $$("main > *")) section.hidden = section !== shown;
  $("#view").replaceChildren();
  if (shown.id === "view") {
    const content = Object.hasOwn(VIEWS, name) && VIEWS[name](...values);
    fill(shown, null, content || [heading("Not in this plan", [name, ...values].join(" "), anchor("the overview", ""))]);
  }
  for (const tab of $$("nav a")) {
    if (tab.getAttribute("href") === `#/${TAB_OF[name] ?? name}`) tab.setAttribute("aria-current", "page");
    else tab.removeAttribute("aria-current");
  }
  const title = known(shown.querySelector("h1"));
  document.title = name === "" ? pageTitle : `${title.textContent.trim()} · ${pageTitle}`;
  // On a phone a face is wider than the screen, so bring the port in question into view.
  for (const port of shown.querySelectorAll(".face .chosen")) {
    const box = known(port.closest(".scroll"));
    box.scrollLeft = port.getBoundingClientRect().left - box.getBoundingClientRect().left - box.clientWidth / 2;
  }
  noteCuts();
  scrollTo(0, 0);
  // A link to a place opens its rack, where the device can be far down.
  const device = $$(".slot .chosen")[0];
  device?.scrollIntoView({ block: "center" });
  return { title, focus: device ?? title };
}

/** Where the reader left each step of the history, by the number in its state. @type {Map<number, Bookmark>} */
const bookmarks = new Map();
const visit = { step: 0, clicked: /** @type {Element | null} */ (null) };
const shownLinks = () => $$("main > :not([hidden]) a");
const shownLists = () => $$("#view .rows");

/** Note where the reader is, before the next view takes the place of this one. */
function leave() {
  const link = shownLinks().find((one) => one === (visit.clicked ?? document.activeElement));
  const href = link?.getAttribute("href");
  const nth = link ? shownLinks().filter((one) => one.getAttribute("href") === href).indexOf(link) : -1;
  const rows = shownLists().map((list) => list.childElementCount);
  bookmarks.set(visit.step, { y: scrollY, href, nth, top: link?.getBoundingClientRect().top ?? 0, rows });
  visit.clicked = null;
}

/** Give the present step of the history a number, if it is new. */
function arrive() {
  if (typeof history.state !== "number") history.replaceState(Math.random(), "");
  visit.step = history.state;
}

/** Put the view as it was left, and return the link that was followed. @param {Bookmark} bookmark */
function restore({ y, href, nth, top, rows }) {
  for (const holder of $$(".later")) holder.dispatchEvent(new Event("needed"));
  shownLists().forEach((list, index) => {
    let before = 0;
    while (before < list.childElementCount && list.childElementCount < rows[index]) {
      before = list.childElementCount;
      list.dispatchEvent(new Event("needed"));
    }
  });
  const link = shownLinks().filter((one) => one.getAttribute("href") === href)[nth];
  scrollTo(0, link ? scrollY + link.getBoundingClientRect().top - top : y);
  link?.scrollIntoView({ block: "nearest", inline: "nearest" });
  return link;
}

/** Show the view that the address names, with the field holding only what led to it. Returns what should get the focus. */
function showAddress() {
  const target = route();
  field.value = target[0] === "search" ? target[1] ?? "" : "";
  arrive();
  const { focus } = show(target);
  const bookmark = bookmarks.get(visit.step);
  return (bookmark && restore(bookmark)) ?? focus;
}

/** Show a view from the search field, which keeps the focus. Typing adds one step to the history, not one a key. @param {string[]} target */
function showFromField(target) {
  if (route()[0] === "search") {
    history.replaceState(null, "", address(...target));
  } else {
    leave();
    history.pushState(null, "", address(...target));
  }
  arrive();
  $("#status").textContent = known(show(target).title.parentElement).textContent;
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
known(field.form).addEventListener("submit", (event) => {
  event.preventDefault();
  if (!field.value.trim()) return;
  scanned(field.value);
  field.select();
});

document.addEventListener("keydown", (event) => {
  if (event.target === field) {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    shownLinks()[0]?.focus();
  } else if (/^\S$/.test(event.key) && !document.activeElement?.matches("input, textarea") && !event.ctrlKey && !event.metaKey && !event.altKey) {
    if (event.key === "/") event.preventDefault();
    // What is typed opens a new view, and Back must return to this place in the old one.
    field.focus({ preventScroll: event.key !== "/" });
    field.select();
  }
});

$(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  $("main > :not([hidden]) h1").focus();
});
history.scrollRestoration = "manual";
// A tap does not move the focus in every browser.
document.addEventListener("click", ({ target }) => {
  visit.clicked = target instanceof Element ? target.closest("a") : null;
});
addEventListener("hashchange", () => {
  leave();
  showAddress().focus({ preventScroll: true });
});
addEventListener("resize", noteCuts);
addEventListener("beforeprint", () => {
  for (const holder of $$(".later")) holder.dispatchEvent(new Event("needed"));
  for (const details of $$("details:not(.more)")) details.setAttribute("open", "");
  for (const button of $$("main > :not([hidden]) .paged > button")) button.dispatchEvent(new Event("printing"));
});

if (about.marking) startWork();
offerCamera(scanned);
enlivenPictures();
$("#overview .heading").after(live(() => progressCard(cables, note(anchor("By rack and bundle", "floor")))));
if (marks.length) {
  const marked = racks.filter((rack) => marksOn.has(rack));
  fill($("#marks"), null, [card("Marks", markList(marks, 8)), marked.length > 0 && card("Racks to visit", elevations(marked, 10))]);
}
showAddress();
