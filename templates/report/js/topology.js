// The topology pictures: tracing a box's links, and opening a group.

const HEIGHT_OF = { core: 0, spine: 1, leaf: 2, node: 3, manager: 3, panel: 4 };
const MOST_NEIGHBORS = 72;

/** Light up the lines of the box under the pointer or the keyboard focus. @template {Element} E @param {E} picture */
function trace(picture) {
  /** @param {Event} event */
  function light(event) {
    const entered = !event.type.endsWith("out") && event.target instanceof Element ? event.target : null;
    const box = entered?.closest("[data-box]")?.getAttribute("data-box") ?? "";
    picture.classList.toggle("tracing", box !== "");
    for (const line of picture.querySelectorAll("[data-ends]")) {
      line.classList.toggle("lit", known(line.getAttribute("data-ends")).split(" ").includes(box));
    }
  }
  for (const type of ["mouseover", "mouseout", "focusin", "focusout"]) picture.addEventListener(type, light);
  return picture;
}

/** @param {Element} box @param {Mark | undefined} mark @param {number} x @param {number} y */
function flag(box, mark, x, y) {
  if (!mark) return box;
  box.classList.add("marked", mark.level);
  return fill(box, null, [svg("text", { class: "flag", x, y }, SIGNS[mark.level])]);
}

function enlivenPictures() {
  for (const picture of $$("[data-fabric]")) {
    for (const box of trace(picture).querySelectorAll("[data-box]")) {
      const { members } = known(groups.get(`${picture.dataset.fabric}/${box.getAttribute("data-box")}`));
      const shape = known(box.querySelector("rect"));
      flag(box, worstMark(...members), shape.x.baseVal.value + 2, shape.y.baseVal.value + 5);
    }
  }
}

/** @type {Map<Device, Group[]>} */
const groupsOf = new Map();
for (const group of groups.values()) for (const member of group.members) push(groupsOf, member, group);

/** Devices with everything they link to. Where the neighbors are too many, their groups stand for them.
 * @param {Device[]} members @param {string} [fabric] */
function neighborhood(members, fabric) {
  const own = new Set(members);
  const ends = members.flatMap((device) => device.ends).filter((end) => !fabric || end.link.type.fabric === fabric);
  const others = ends.filter((end) => !own.has(end.far.device));
  /** @param {End} end */
  const above = (end) => HEIGHT_OF[end.far.device.role] <= HEIGHT_OF[end.device.role];
  const shownAs = new Map();
  const sides = [others.filter(above), others.filter((end) => !above(end))].map((side) => {
    const many = distinct(side.map((end) => end.far.device)).length > MOST_NEIGHBORS;
    for (const end of side) {
      const group = many && groupsOf.get(end.far.device)?.find((group) => group.fabric === end.link.type.fabric);
      shownAs.set(end, group || end.far.device);
    }
    const present = new Set(side.map((end) => shownAs.get(end)));
    return (many ? [...groups.values()] : devices).filter((thing) => present.has(thing));
  });
  const linksTo = groupBy(others, (end) => shownAs.get(end));
  /** @param {Device | Group} thing */
  const caption = (thing) => ("members" in thing ? thing.title : thing.name) + (linksTo.has(thing) ? ` ×${number(known(linksTo.get(thing)).length)}` : "");
  const rows = [sides[0], members, sides[1]].filter((row) => row.length);
  const width = Math.max(Math.min(innerWidth - 60, 1100), ...rows.map((row) => row.length * 20));
  const places = new Map();
  let y = 4;
  for (const row of rows) {
    const length = 7.5 * Math.max(...row.map((thing) => caption(thing).length)) + 16;
    const slot = width / row.length;
    const upright = slot < length + 6;
    const [wide, high] = upright ? [Math.min(slot - 3, 26), length] : [length, 32];
    for (const [index, thing] of row.entries()) places.set(thing, { key: places.size, x: (index + 0.5) * slot, y, wide, high, upright });
    y += high + 90;
  }
  /** @type {Map<string, Array<{ d: string, rail: number | null }>>} */
  const lines = new Map();
  for (const end of others) {
    const [a, b] = [places.get(end.device), places.get(shownAs.get(end))].sort((one, other) => one.y - other.y);
    const key = `${a.key} ${b.key}`;
    push(lines, key, { d: `M${a.x} ${a.y + a.high}L${b.x} ${b.y}`, rail: end.link.type.rail });
  }
  const paths = [...lines].map(([key, links]) =>
    svg("path", { class: classes(tint(links[0].rail), lines.size > 150 && "dense"), d: links[0].d, "data-ends": key }, svg("title", null, counted(links.length, "link"))));
  const frame = { class: "picture own-size", width, height: y - 86, viewBox: `0 0 ${width} ${y - 86}`, role: "group", "aria-label": "Neighbors" };
  return html("div", null, scroller(trace(svg("svg", frame, paths, [...places].map(([thing, place]) => neighborBox(thing, caption(thing), place))))),
    note(`After × is the number of links to ${members.length > 1 ? "this group" : members[0].name}.`));
}

/** @param {Device | Group} thing @param {string} caption @param {Place} place */
function neighborBox(thing, caption, { key, x, y, wide, high, upright }) {
  const isGroup = "members" in thing;
  const href = isGroup ? address("group", thing.fabric, thing.index) : address("device", thing.name);
  const middle = y + high / 2;
  const box = svg("a", { class: classes("box", tint(isGroup ? null : thing.rail), (isGroup || thing.host) && "pale"), href, "data-box": key },
    svg("rect", { x: x - wide / 2, y, width: wide, height: high, rx: 4 }),
    svg("text", { x, y: middle + 4, transform: upright && `rotate(-90 ${x} ${middle})` }, caption));
  return flag(box, worstMark(...(isGroup ? thing.members : [thing])), x - wide / 2 + 2, y + 7);
}

/** @param {string} fabric @param {string} index */
function groupView(fabric, index) {
  const group = groups.get(`${fabric}/${index}`);
  if (!group) return null;
  if (group.members.length === 1) return deviceView(group.members[0].name);
  return [
    heading(group.title, counted(group.members.length, "device"), anchor(fabric, "")),
    card("Links", neighborhood(group.members, fabric)),
    card("Devices", deviceTable(group.members)),
  ];
}
