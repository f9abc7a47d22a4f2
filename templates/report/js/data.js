// The plan, unpacked from the tables that ibgen/outputs/report/data.py writes.

/** @type {Tables} */
const raw = JSON.parse($("#data").textContent);
// The fewer objects a large plan leaves on the heap, the shorter the collector's pauses during a search.
/** @type {readonly never[]} */
const NONE = Object.freeze([]);
/** @template {Named} T @param {T[]} items */
const byName = (items) => new Map(items.map((item) => [item.name, item]));

const [about] = raw.about.map(([name, stamp, edition, marking, unit]) => ({ name, stamp, edition, marking, unit, recorded: raw.record.length > 0 }));

/** @type {Hall[]} */
const halls = raw.halls.map(([name, trayHeight, crossTrays, exit]) => ({ name, trayHeight, crossTrays, exit, racks: [] }));
/** @type {Rack[]} */
const racks = raw.racks.map(([name, x, y, units, width, depth, limitKw, drawKw, assumed, hall, fromTop]) => ({
  name, x, y, units, width, depth, limitKw, drawKw, assumed, hall: halls[hall], fromTop,
  devices: [], spots: [], bundles: [], equipment: NONE, unseen: NONE,
}));
for (const rack of racks) rack.hall.racks.push(rack);
for (const [rack, blocks, unseen] of raw.equipment) {
  Object.assign(racks[rack], { equipment: blocks.map(([u, units, kind, text]) => ({ u, units, kind, text })), unseen });
}
const measuredRuns = raw.measuredRuns.map(([ends, length, exact, isDuct, share]) => ({ ends, length, exact, isDuct, share }));
for (const [name, rack, u, units] of raw.spots) racks[rack].spots.push({ name, u, units });

const parts = raw.parts.map(([name, description, remark, otherNumbers]) => ({ name, description, remark, otherNumbers }));
const railColors = new Map(raw.railColors);

const models = raw.models.map(([title, units, rows, byColumn, evenReversed, cages]) => ({
  title, units, rows, byColumn, evenReversed,
  cages: cages.map(([label, ports]) =>
    ({ label, ports: ports.map(([label, ibPorts, hca, netdev, pci, gpu]) => ({ label, ibPorts, hca, netdev, pci, gpu })) })),
}));

const devices = raw.devices.map(([name, role, fabric, model, rack, u, face, part, rail, ip, barred, enclosure, slot]) => {
  const host = role === "node" || role === "manager";
  /** @type {Device} */
  const device = { name, role, host, fabric, model: models[model], rack: racks[rack], u, face, part, rail, ip, barred, enclosure, slot, ends: [] };
  device.rack.devices.push(device);
  return device;
});

const guids = raw.guids.map(([device, port, hex]) => ({ device: devices[device], port, hex }));

const bundles = raw.bundles.map(([name, a, b, medium, way, looms], index) => {
  /** @type {Bundle} */
  const bundle = {
    name, order: index + 1, a: racks[a], b: racks[b], medium, cables: [], looms: [],
    way: way.map((part) => (typeof part === "number" ? measuredRuns[part] : { a: racks[part[0]], b: racks[part[1]], turnX: part[2] })),
  };
  // A bundle that is not divided has none.
  bundle.looms = looms.map(([name, rack, side]) => ({ name, rack, side, bundle, cables: [] }));
  for (const rack of distinct([bundle.a, bundle.b])) rack.bundles.push(bundle);
  return bundle;
});

const cableKinds = raw.cableKinds.map(([kind, medium, part, length]) => ({ kind, medium, part, length }));
const runs = raw.runs.map(([sum, assumed, length]) => ({ sum, assumed, length }));
const cables = raw.cables.map(([name, kind, run, bundle, loom, legs, ...spareLegs]) => {
  /** @type {Cable} */
  const cable = {
    name, type: cableKinds[kind], run: runs[run], bundle: bundles[bundle], loom: bundles[bundle].looms[loom], links: NONE,
    spareLegs: spareLegs.length ? spareLegs : NONE, number: "", record: undefined,
    legs: legs.map(([number, a, aPort, b, bPort]) => ({ number, a: devices[a], aPort, b: devices[b], bPort })),
  };
  cable.bundle.cables.push(cable);
  cable.loom?.cables.push(cable);
  return cable;
});

const rackNamed = byName(racks);
const partNamed = byName(parts);
const deviceNamed = byName(devices);
const bundleNamed = byName(bundles);
const looms = bundles.flatMap((bundle) => bundle.looms);
const loomNamed = byName(looms);
const cableNamed = byName(cables);

/** @type {State[]} */
const STATES = ["planned", "pulled", "plugged", "tested", "failed"];
/** @type {Recorded} */
const UNMARKED = { state: "planned", part: "", serial: "", by: "", date: "", note: "" };
for (const [name, number] of raw.numbers) known(cableNamed.get(name)).number = number;
for (const [name, state, part, serial, by, date, loss, note, remarks, faults] of raw.record) {
  known(cableNamed.get(name)).record = { state, part, serial, by, date, loss, note, remarks, faults };
}

/** @type {Map<Rack, Cable[]>} */
const cablesByRack = new Map();

/** The cables with an end in a rack. @param {Rack} rack */
function cablesAt(rack) {
  if (!cablesByRack.size) {
    for (const cable of cables) for (const one of new Set(cable.legs.flatMap(({ a, b }) => [a.rack, b.rack]))) push(cablesByRack, one, cable);
  }
  return cablesByRack.get(rack) ?? [];
}

const linkKinds = raw.linkKinds.map(([fabric, tier, speed, gbps, medium, rail]) => ({ fabric, tier, speed, gbps, medium, rail }));
const ports = raw.ports.map(([label, cage, ibPort, hca, module]) => ({ label, cage, ibPort, hca, module }));
const budgets = raw.budgets.map((row) => {
  if (!row.length) return undefined;
  const [length, reach, loss, limit, grade] = row;
  return { length, reach, loss, limit, grade };
});

/** An end is one port of one device, a panel's included, with the link that uses it.
 * @param {Link} link @param {number} device @param {Port} port @param {End} far */
function attach(link, device, port, far) {
  const end = { link, device: devices[device], port, far };
  end.device.ends.push(end);
  return end;
}

// A link and its ends refer to each other, so this stands in until they are all made.
const PENDING = /** @type {End} */ ({});
for (const [kind, a, aPort, b, bPort, budget, path, ...positions] of raw.links) {
  /** @type {Link} */
  const link = { type: linkKinds[kind], budget: budgets[budget], a: PENDING, b: PENDING, panels: NONE, hops: NONE };
  link.a = attach(link, a, ports[aPort], PENDING);
  link.b = attach(link, b, ports[bPort], link.a);
  link.a.far = link.b;
  if (positions.length) {
    // A position's far end is the device that its front leads to.
    link.panels = positions.map(([panel, place], index) =>
      attach(link, panel, { label: `F${place}`, cage: String(place) }, index % 2 ? link.b : link.a));
  }
  if (path) link.hops = path.split(" ").map((name) => ({ name, cable: known(cableNamed.get(name.split("/")[0])) }));
  for (const { cable } of link.hops) cable.links = cable.links.concat(link);
}
raw.links = [];
raw.cables = [];

const groups = new Map(raw.groups.map(([fabric, index, title, members]) =>
  [`${fabric}/${index}`, { fabric, index, title, members: members.map((member) => devices[member]) }]));

// Marks, and what each one touches: devices, ends, ports without a link, cables and racks.
const LEVELS = ["error", "warning", "info"];
const SIGNS = { error: "✕", warning: "!", info: "●" };
/** @type {Map<Markable, Mark[]>} */
const marksOn = new Map();
/** @param {Device} device @param {PortSpec} port */
const bareKey = (device, port) => `${device.name}:${port.label}`;
const marks = raw.marks.map(([kind, level, message, deviceNames, cableNames, ...rackNames]) => {
  const onLinks = cableNames.length > 0 || deviceNames.some((name) => name.includes(":"));
  const mark = { kind, level, message, deviceNames, cableNames, rackNames: rackNames.filter((name) => rackNamed.has(name)), onLinks };
  /** @type {Markable[]} */
  const touched = mark.rackNames.map((name) => known(rackNamed.get(name)));
  for (const name of deviceNames) {
    const [device, label] = name.split(":");
    const found = deviceNamed.get(device);
    if (!found) continue;
    const ends = found.ends.filter((end) => end.port.label === label);
    touched.push(found, found.rack, ...ends);
    if (label && !ends.length) touched.push(...portsUnder(found, label).map((port) => bareKey(found, port)));
  }
  for (const name of cableNames) {
    const cable = cableNamed.get(name.split("/")[0]);
    if (!cable) continue;
    const holders = new Set(legsOf(cable, name).flatMap((leg) => [leg.a, leg.b]));
    const ends = linksOf(cable, name).flatMap((link) => [link.a, link.b, ...link.panels]);
    touched.push(cable, ...holders, ...[...holders].map((device) => device.rack), ...ends.filter((end) => holders.has(end.device)));
  }
  for (const thing of new Set(touched)) push(marksOn, thing, mark);
  return mark;
}).sort((one, other) => LEVELS.indexOf(one.level) - LEVELS.indexOf(other.level));

/** The ports of a face that `label` names: one, the one that it is half of, or those of a cage.
 * @param {Device} device @param {string | undefined} label */
function portsUnder(device, label) {
  return device.model.cages.flatMap((cage) =>
    cage.ports.filter((port) => cage.label === label || port.label === label || label?.startsWith(`${port.label}/`)));
}

/** `name` is the cable's id, or `id/leg` for one leg alone. @param {Cable} cable @param {string} name */
function legsOf(cable, name) {
  const legs = cable.legs.filter((leg) => `${cable.name}/${leg.number}` === name);
  return legs.length ? legs : cable.legs;
}

/** @param {Cable} cable @param {string} name */
function linksOf(cable, name) {
  const links = cable.links.filter((link) => link.hops.some((hop) => hop.name === name));
  return links.length ? links : cable.links;
}

/** @param {...Markable} things */
const marksOf = (...things) => distinct(things.flatMap((thing) => marksOn.get(thing) ?? []));

/** The mark to show on a device. A switch that loses a link must not read as `removed` itself. @param {Device} device */
function deviceMark(device) {
  const worst = worstMark(device);
  const mark = (worst?.level !== "error" && marksOf(device).find((mark) => !mark.onLinks)) || worst;
  if (!mark?.onLinks || /link|cable/.test(mark.kind)) return mark;
  // A kind that speaks of a device is true of those that the mark names. Their neighbors only lose a link.
  if (mark.kind.includes("device") && mark.deviceNames.includes(device.name)) return mark;
  return { ...mark, kind: `link ${mark.kind.replace(/[- ]device|device[- ]/, "")}` };
}

/** @param {...Markable} things */
function worstMark(...things) {
  const found = marksOf(...things);
  return LEVELS.map((level) => found.find((mark) => mark.level === level)).find(Boolean);
}
