// Links, badges and lists that several views share.

/** As ibgen/outputs/report/tints.py has it. @param {number | null | undefined} rail */
function tint(rail) {
  if (rail == null || (railColors.size > 0 && !railColors.has(rail))) return "plain";
  return railColors.size ? `own${rail}` : `r${rail % 8}`;
}

/** @param {number | null} rail */
const railTag = (rail) => rail != null && html("span", { class: `rail ${tint(rail)}`, title: `Rail ${rail}` }, `R${rail}`, railColors.has(rail) && ` ${railColors.get(rail)}`);
/** @param {Mark | undefined} mark */
const markClass = (mark) => mark && `marked ${mark.level}`;
/** @param {Mark | undefined} mark */
const markBadge = (mark) => mark && html("span", { class: `badge ${mark.level}`, title: mark.level }, `${SIGNS[mark.level]} ${mark.kind}`);

/** @param {Device} device */
const deviceLink = (device) => anchor(device.name, "device", device.name);
/** @param {End} end */
const portAddress = (end) => address("port", end.device.name, end.port.label);
/** @param {End} end */
const portLink = (end) => html("a", { href: portAddress(end) }, end.port.label);
/** @param {Rack} rack */
const rackLink = (rack) => anchor(rack.name, "rack", rack.name);
/** @param {Device} device */
const placeText = (device) => `${device.rack.name} U${device.u}${device.slot ? ` slot ${device.slot}` : ""}`;
/** @param {Hall} hall */
const hallText = (hall) => hall.name && `hall ${hall.name}`;
/** @param {Device} device */
const placeLink = (device) => anchor(placeText(device), "rack", device.rack.name, device.name);
/** @param {Bundle} bundle */
const bundleLink = (bundle) => anchor(bundle.name, "bundle", bundle.name);
/** @param {Loom} loom */
const loomLink = (loom) => anchor(loom.name, "loom", loom.name);
/** @param {string} name */
const partLink = (name) => (partNamed.has(name) ? anchor(name, "part", name) : name);
/** @param {string} name */
const cableLink = (name) => html("a", { class: "id", href: address("cable", name) }, name);

const FOOT_M = 0.3048;
const inFeet = about.unit === "ft";
/** @param {number} meters */
const distance = (meters) => (inFeet ? `${number(Math.round((10 * meters) / FOOT_M) / 10)} ft` : `${number(meters)} m`);

/** Cables are sold and labeled in meters, so those come first, as on the sheets. @param {Cable} cable */
function lengthText({ type, run }) {
  if (!type.length) return "unknown length";
  return `${number(type.length)} m${inFeet ? `, ${distance(type.length)}` : ""}${run.assumed ? " (assumed)" : ""}`;
}

/** @param {Mark} mark */
function markNotice(mark) {
  /** @param {string} name */
  const device = (name) => {
    const [deviceName, label] = name.split(":");
    const found = deviceNamed.get(deviceName);
    if (!found) return soft(name);
    return portsUnder(found, label).length ? anchor(name, "port", deviceName, label) : anchor(name, "device", deviceName);
  };
  /** @param {string} name */
  const cable = (name) => (cableNamed.has(name.split("/")[0]) ? cableLink(name) : soft(name));
  /** @param {string[]} names @param {(name: string) => Child} draw */
  const few = (names, draw) => [names.slice(0, 40).map(draw), names.length > 40 && soft(`and ${number(names.length - 40)} more`)];
  return html("div", { class: `notice ${mark.level}` }, markBadge(mark), " ", mark.message,
    html("div", { class: "names" }, few(mark.deviceNames, device), few(mark.cableNames, cable),
      mark.rackNames.map((name) => anchor(`rack ${name}`, "rack", name))));
}

/** @param {Mark[]} list @param {number} size */
const markList = (list, size) => paged(list, size, html("div"), markNotice);

/** @param {...Markable} things */
function marksCard(...things) {
  const found = marksOf(...things);
  return found.length > 0 && card("Marked here", markList(found, 10));
}

/** @param {string} [kind] */
function marksView(kind) {
  const list = marks.filter((mark) => !kind || mark.kind === kind);
  /** @type {[string, string, boolean][]} */
  const kinds = [...groupBy(marks, (mark) => mark.kind)].map(([name, all]) =>
    [`${name} ${number(all.length)}`, address("marks", name), name === kind]);
  const chosen = new Set(list);
  const marked = racks.filter((rack) => marksOf(rack).some((mark) => chosen.has(mark)));
  return [
    heading("Marks", counted(list.length, "mark"), counted(marked.length, "rack")),
    chips([["All", address("marks"), !kind], ...kinds]),
    card(null, markList(list, 100)),
    marked.length > 0 && card("Racks to visit", elevations(marked, 10)),
  ];
}
