// Building elements. Text only ever enters the page as text nodes, so markup in it has no effect.

/** @param {string} selector */
const $ = (selector) => /** @type {HTMLElement} */ (known(document.querySelector(selector)));
/** @param {string} selector */
const $$ = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @param {Element} element @param {Child} child */
function append(element, child) {
  if (Array.isArray(child)) for (const one of child) append(element, one);
  else if (child != null && child !== false) element.append(child instanceof Node ? child : String(child));
}

/** Children may be nested lists. An attribute or child that is null or false is skipped.
 * @template {Element} E @param {E} element @param {Attributes | undefined} attributes @param {Child} children */
function fill(element, attributes, children) {
  for (const name in attributes) {
    const value = attributes[name];
    if (value != null && value !== false) element.setAttribute(name, String(value));
  }
  append(element, children);
  return element;
}

/** @template {keyof HTMLElementTagNameMap} K @param {K} tag @param {Attributes} [attributes] @param {...Child} children */
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
/** @template {keyof SVGElementTagNameMap} K @param {K} tag @param {Attributes} attributes @param {...Child} children */
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {...(string | number)} parts */
const address = (...parts) => `#/${parts.map((part) => encodeURIComponent(String(part).toWellFormed?.() ?? part)).join("/")}`;
/** @param {Child} text @param {...(string | number)} parts */
const anchor = (text, ...parts) => html("a", { href: address(...parts) }, text);
/** @param {...unknown} names */
const classes = (...names) => names.filter(Boolean).join(" ");
/** @param {Child[]} items @param {string} separator */
const joined = (items, separator) => items.filter(Boolean).flatMap((item, index) => (index ? [separator, item] : [item]));
/** @template T @param {Iterable<T>} items */
const distinct = (items) => [...new Set(items)];

/** @param {string} word */
const capital = (word) => word[0].toUpperCase() + word.slice(1);

/** For what the page's own data and markup are sure to hold. @template T @param {T | null | undefined} value */
function known(value) {
  if (value == null) throw new Error("the page is damaged: build it again");
  return value;
}

const NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
/** @param {number} value */
const number = (value) => NUMBERS.format(value);
/** @param {number} count @param {string} noun */
const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;

/** @template K, V @param {Map<K, V[]>} map @param {K} key @param {V} value */
function push(map, key, value) {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

/** @template K, V @param {Iterable<V>} items @param {(item: V) => K} keyOf @returns {Map<K, V[]>} */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) push(groups, keyOf(item), item);
  return groups;
}

/** @param {Child} title @param {...Child} about */
const heading = (title, ...about) =>
  html("div", { class: "heading" }, html("h1", { tabindex: -1 }, title), html("p", null, joined(about, " · ")));
/** @param {Child} title @param {...Child} content */
const card = (title, ...content) => html("section", { class: "card" }, title && html("h2", null, title), content);
/** @param {...Child} text */
const note = (...text) => html("p", { class: "note" }, text);
/** @param {...Child} text */
const soft = (...text) => html("span", { class: "soft" }, text);
/** @param {Child} content */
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
  for (const [index, box] of boxes.entries()) box.classList.toggle("cut", cut[index]);
}

/** A costly drawing below the fold, made just after the rest of the view is on screen, or for printing.
 * @param {() => Element} draw */
function later(draw) {
  const holder = html("div", { class: "later" });
  function make() {
    if (!holder.isConnected || holder.firstChild) return;
    holder.append(draw());
    noteCuts();
  }
  holder.addEventListener("needed", make);
  requestAnimationFrame(() => setTimeout(make));
  return holder;
}

/** Labeled values, from [label, value] pairs. Empty values are left out. @param {...[string, Child]} pairs */
const facts = (...pairs) =>
  html("dl", { class: "facts" }, pairs.filter(([, value]) => value).map(([label, value]) =>
    html("div", null, html("dt", null, label), html("dd", null, value))));

/** A row of links that choose among [text, href, chosen]. @param {[string, string, boolean?][]} choices */
const chips = (choices) =>
  html("div", { class: "chips" }, choices.map(([text, href, chosen]) =>
    html("a", { class: "chip", href, "aria-current": chosen && "true" }, text)));

/** Draw `items` into `holder` a page at a time, so that a long list opens at once.
 * @template T @param {readonly T[]} items @param {number} size @param {Element} holder @param {(item: T) => Element} draw */
function paged(items, size, holder, draw, frame = holder) {
  let shown = 0;
  const count = note();
  const showMore = button("Show more", () => more(size * 4).querySelector("a")?.focus({ preventScroll: true }));
  /** @param {number} wanted */
  function more(wanted) {
    const added = items.slice(shown, shown + wanted).map(draw);
    fill(holder, null, added);
    shown += added.length;
    count.textContent = `Showing ${number(shown)} of ${number(items.length)}.`;
    count.hidden = showMore.hidden = shown === items.length;
    return added[0];
  }
  showMore.addEventListener("printing", () => more(size * 20));
  holder.classList.add("rows");
  holder.addEventListener("needed", () => more(size * 4));
  more(size);
  return html("div", { class: "paged" }, frame, count, showMore);
}

/** `columns` holds [title, cell function, class]. A column with nothing in it is left out.
 * @template T @param {readonly T[]} items @param {Column<T>[]} columns */
function table(items, columns, size = 150) {
  const used = columns.filter(([, cell]) => items.some(cell));
  const body = html("tbody");
  const head = html("tr", null, used.map(([title, , style]) => html("th", { class: style, scope: "col" }, title)));
  /** @param {T} item */
  const row = (item) => html("tr", null, used.map(([title, cell, style]) =>
    html("td", { class: style, "data-label": title }, cell(item))));
  return paged(items, size, body, row, scroller(html("table", null, html("thead", null, head), body)));
}
