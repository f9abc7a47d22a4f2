// Building elements. Text only ever enters the page as text nodes, so markup in it has no effect.

const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];

function append(element, child) {
  if (Array.isArray(child)) for (const one of child) append(element, one);
  else if (child != null && child !== false) element.append(child);
}

/** Children may be nested lists. An attribute or child that is null or false is skipped. */
function fill(element, attributes, children) {
  for (const name in attributes) {
    const value = attributes[name];
    if (value != null && value !== false) element.setAttribute(name, value);
  }
  append(element, children);
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const address = (...parts) => `#/${parts.map((part) => encodeURIComponent(String(part).toWellFormed?.() ?? part)).join("/")}`;
const anchor = (text, ...parts) => html("a", { href: address(...parts) }, text);
const classes = (...names) => names.filter(Boolean).join(" ");
const joined = (items, separator) => items.filter(Boolean).flatMap((item, index) => (index ? [separator, item] : [item]));
const distinct = (items) => [...new Set(items)];

/** @param {string} word */
const capital = (word) => word[0].toUpperCase() + word.slice(1);

/** For what the page's own data and markup are sure to hold. @template T @param {T | null | undefined} value */
function known(value) {
  if (value == null) throw new Error("the page is damaged: build it again");
  return value;
}

const NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const number = (value) => NUMBERS.format(value);
const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;

function push(map, key, value) {
  if (map.has(key)) map.get(key).push(value);
  else map.set(key, [value]);
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) push(groups, keyOf(item), item);
  return groups;
}

const heading = (title, ...about) =>
  html("div", { class: "heading" }, html("h1", { tabindex: -1 }, title), html("p", null, joined(about, " · ")));
const card = (title, ...content) => html("section", { class: "card" }, title && html("h2", null, title), content);
const note = (...text) => html("p", { class: "note" }, text);
const soft = (...text) => html("span", { class: "soft" }, text);
const scroller = (content) => html("div", { class: "scroll" }, content);

/** @param {string} text @param {() => unknown} pressed @param {Attributes} [attributes] */
function button(text, pressed, attributes) {
  const element = html("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", pressed);
  return element;
}

/** Run `update` now, and whenever a cable is marked. @template {Element} E @param {E} element @param {() => void} update */
function watch(element, update) {
  element.setAttribute("data-live", "");
  element.addEventListener("refresh", update);
  update();
  return element;
}

/** Content that is drawn again whenever a cable is marked. @param {() => Child} draw @param {"div" | "span"} tag */
function live(draw, tag = "div") {
  const holder = html(tag);
  return watch(holder, () => {
    holder.replaceChildren();
    append(holder, draw());
  });
}

function refresh() {
  for (const element of $$("[data-live]")) element.dispatchEvent(new Event("refresh"));
}

/** A phone shows no scroll bar, so a drawing that is cut off at the edge says so. */
function noteCuts() {
  const boxes = $$("main > :not([hidden]) .scroll");
  const cut = boxes.map((box) => box.scrollWidth > box.clientWidth + 1);
  boxes.forEach((box, index) => box.classList.toggle("cut", cut[index]));
}

/** A costly drawing below the fold, made just after the rest of the view is on screen, or for printing. */
function later(draw) {
  const holder = html("div", { class: "later" });
  function make() {
    if (!holder.isConnected || holder.firstChild) return;
    holder.append(draw());
    noteCuts();
  }
  holder.addEventListener("printing", make);
  requestAnimationFrame(() => setTimeout(make));
  return holder;
}

/** Labeled values, from [label, value] pairs. Empty values are left out. */
const facts = (...pairs) =>
  html("dl", { class: "facts" }, pairs.filter(([, value]) => value).map(([label, value]) =>
    html("div", null, html("dt", null, label), html("dd", null, value))));

/** A row of links that choose among [text, href, chosen]. */
const chips = (choices) =>
  html("div", { class: "chips" }, choices.map(([text, href, chosen]) =>
    html("a", { class: "chip", href, "aria-current": chosen && "true" }, text)));

/** Draw `items` into `holder` a page at a time, so that a long list opens at once. */
function paged(items, size, holder, draw, frame = holder) {
  let shown = 0;
  const count = note();
  const showMore = button("Show more", () => more(size * 4).querySelector("a")?.focus({ preventScroll: true }));
  function more(wanted) {
    const added = items.slice(shown, shown + wanted).map(draw);
    fill(holder, null, added);
    shown += added.length;
    count.textContent = `Showing ${number(shown)} of ${number(items.length)}.`;
    count.hidden = showMore.hidden = shown === items.length;
    return added[0];
  }
  showMore.addEventListener("printing", () => more(size * 20));
  more(size);
  return html("div", { class: "paged" }, frame, count, showMore);
}

/** `columns` holds [title, cell function, class]. A column with nothing in it is left out. */
function table(items, columns, size = 150) {
  const used = columns.filter(([, cell]) => items.some(cell));
  const body = html("tbody");
  const head = html("tr", null, used.map(([title, , style]) => html("th", { class: style, scope: "col" }, title)));
  const row = (item) => html("tr", null, used.map(([title, cell, style]) =>
    html("td", { class: style, "data-label": title }, cell(item))));
  return paged(items, size, body, row, scroller(html("table", null, html("thead", null, head), body)));
}
