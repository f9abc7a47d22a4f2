// Paths from end to end, cables, bundles and parts.

const PATHS_AT_ONCE = 4;
const SIDES = "Left and right are as you face the ports.";
/** @param {Loom} loom */
const dressing = (loom) => `on the ${loom.side} of ${loom.rack}`;

/** @param {End} end @param {string} [ports] */
function stop(end, ports) {
  const { device, port } = end;
  return html("li", { class: "stop" }, deviceLink(device), " ", markBadge(worstMark(end)),
    html("div", { class: "port" }, ports ?? port.label),
    html("div", null, "Rack ", placeLink(device), `, ${device.face}`, device.rack.hall.name && `, ${hallText(device.rack.hall)}`),
    html("div", { class: "soft" }, device.host ? port.hca : port.ibPort && `IB port ${port.ibPort}`),
    port.module && html("div", null, partLink(port.module)));
}

/** Every device and cable that a link passes, starting at the end `from`.
 * @param {Link} link @param {End} from @param {Cable} [chosenCable] */
function path(link, from = link.a, chosenCable) {
  const backward = from === link.b;
  /** @template T @param {readonly T[]} items */
  const inOrder = (items) => (backward ? [...items].reverse() : items);
  const panels = inOrder(link.panels).map((end, index) => {
    const sides = [end.port.label, `R${end.port.cage}`];
    return stop(end, (index % 2 ? sides.reverse() : sides).join(" → "));
  });
  const stops = [stop(from), ...panels, stop(from.far)];
  const hops = inOrder(link.hops).map(({ name, cable }) =>
    html("li", { class: classes("hop", cable === chosenCable && "chosen") }, html("div", null, cableLink(name)), html("i"),
      html("div", null, lengthText(cable), html("br"), partLink(cable.type.part))));
  const unknown = () => html("li", { class: "hop" }, html("div"), html("i"), html("div", null, "cable unknown"));
  return html("ol", { class: classes("path", tint(link.type.rail), panels.length > 2 && "long") }, stops.map((one, index) => [index > 0 && (hops[index - 1] ?? unknown()), one]));
}

/** @param {Link} link */
function linkFacts({ type, budget }) {
  return facts(
    ["Speed", type.gbps ? `${type.speed}, ${type.gbps} Gb/s` : type.speed],
    ["Rail", railTag(type.rail)],
    ["Fabric", type.fabric],
    ["Tier", type.tier],
    ["Medium", type.medium],
    ["Reach used", budget && `${distance(budget.length)} of ${distance(budget.reach)} on ${budget.grade}`],
    ["Loss", budget && `${number(budget.loss)} of ${number(budget.limit)} dB`]);
}

/** @param {Link} link */
function endCards(link) {
  return [link.a, link.b].filter((end) => !end.device.host).map((end) =>
    card([deviceLink(end.device), html("small", null, `◉ port ${end.port.label}`)], face(end.device, [end])));
}

/** @param {Device} device @param {string} label */
function barePortView(device, label) {
  const bare = portsUnder(device, label);
  return bare.length > 0 && [
    heading(`${device.name} ${label}`, bare.length === 1 && bare[0].label === label && bare[0].ibPorts.length > 0 && `IB port ${bare[0].ibPorts.join(" and ")}`,
      "no cable is planned for this port"),
    marksCard(...bare.map((port) => bareKey(device, port))),
    card(deviceLink(device), face(device, bare), faceNote(device)),
  ];
}

/** The paths through a port, or through every port of a cage. @param {string} name @param {string} label */
function portView(name, label) {
  const device = deviceNamed.get(name);
  if (!device) return null;
  const exact = device.ends.filter((end) => end.port.label === label);
  const ends = exact.length ? exact : device.ends.filter((end) => end.port.cage === label || end.port.label.startsWith(`${label}/`));
  if (!ends.length) return barePortView(device, label);
  const routed = distinct(ends.flatMap((end) => end.link.hops.map((hop) => hop.cable.bundle)));
  /** @param {End} end */
  const start = (end) => (device.role === "panel" ? end.far : end);
  return [
    heading(`${name} ${label}`, joined(ends.map((end) => `to ${end.far.device.name} ${end.far.port.label}`), ", ")),
    marksCard(...ends),
    card("Path", ends.map((end) => [path(end.link, start(end)), linkFacts(end.link)])),
    ends.length === 1 && endCards(ends[0].link),
    routeCard("Route", routed, distinct(ends.flatMap(({ link }) => [link.a.device.rack, link.b.device.rack]))),
  ];
}

/** @param {string} name */
function cableView(name) {
  const cable = cableNamed.get(name?.split("/")[0]);
  if (!cable) return null;
  const { type, bundle } = cable;
  const links = linksOf(cable, name);
  const kind = cable.legs[0].number ? "splitter" : type.kind === "direct" ? "cable" : type.kind;
  /** @param {"a" | "b"} side @returns {(link: Link) => Child} */
  const end = (side) => (link) => [deviceLink(link[side].device), " ", portLink(link[side])];
  return [
    heading(html("span", { class: "id" }, name), cable.number && html("b", null, cable.number), `${type.medium} ${kind}`, lengthText(cable), links.length > 1 && `carries ${links.length} links`,
      name !== cable.name && anchor("all legs", "cable", cable.name)),
    marksCard(cable),
    cableWork(cable),
    links.length <= PATHS_AT_ONCE
      ? card("Path", links.map((link) => path(link, link.a, cable)), linkFacts(links[0]))
      : [card("Ends", legTable([cable])), card("Links", table(links, [
        ["From", end("a")], ["To", end("b")], ["Rail", (link) => railTag(link.type.rail)],
        ["Cables", (link) => joined(link.hops.map((hop) => cableLink(hop.name)), " → ")]]))],
    card("Cable", facts(
      ["Part", partLink(type.part)],
      ["Bundle", [bundleLink(bundle), `, number ${number(bundle.order)} to pull`]],
      ["Loom", cable.loom && [loomLink(cable.loom), `, ${dressing(cable.loom)}`]],
      ["Legs left unplugged", cable.spareLegs.join(", ")],
      ["Run", inFeet ? `${distance(cable.run.length)}: ${cable.run.sum}` : cable.run.sum]), note(partNamed.get(type.part)?.description)),
    links.length === 1 && endCards(links[0]),
    routeCard("Route", [bundle], [bundle.a, bundle.b]),
  ];
}

/** @param {Cable[]} list @param {number} [size] */
function legTable(list, size) {
  const legs = list.flatMap((cable) => cable.legs.map((leg) => ({ cable, leg })));
  return table(legs, [
    ["Cable", ({ cable, leg }) => cableLink(leg.number ? `${cable.name}/${leg.number}` : cable.name)],
    ["Number", ({ cable }) => cable.number],
    ["State", ({ cable }) => workBegun() && stateBadge(stateOf(cable))],
    ["From", ({ leg }) => [deviceLink(leg.a), ` ${leg.aPort}`]],
    ["Place", ({ leg }) => placeLink(leg.a)],
    ["To", ({ leg }) => [deviceLink(leg.b), ` ${leg.bPort}`]],
    ["Place", ({ leg }) => placeLink(leg.b)],
    ["Length", ({ cable }) => lengthText(cable)],
    ["Part", ({ cable }) => partLink(cable.type.part)],
    ["Mark", ({ cable }) => markBadge(worstMark(cable))],
  ], size);
}

/** @param {Bundle[]} list @param {number} [size] */
const bundleTable = (list, size) => table(list, [
  ["Pull order", (bundle) => number(bundle.order)],
  ["Bundle", bundleLink],
  ["From", (bundle) => rackLink(bundle.a)],
  ["To", (bundle) => rackLink(bundle.b)],
  ["Medium", (bundle) => bundle.medium],
  ["Cables", (bundle) => number(bundle.cables.length), "number"],
  ["Looms", (bundle) => bundle.looms.length > 0 && number(bundle.looms.length), "number"],
  ...progressColumns((/** @type {Bundle} */ bundle) => bundle.cables),
  ["Mark", (bundle) => markBadge(worstMark(...bundle.cables))],
], size);

const bundlesView = () => [
  heading("Cables", `${counted(cables.length, "cable")} in ${counted(bundles.length, "bundle")}`, "in pull order"),
  card(null, bundleTable(bundles)),
];

/** @param {string} name */
function bundleView(name) {
  const bundle = bundleNamed.get(name);
  return bundle && [
    heading(`Bundle ${name}`, counted(bundle.cables.length, "cable"), ["from ", rackLink(bundle.a), " to ", rackLink(bundle.b)],
      `number ${number(bundle.order)} to pull`, bundles[bundle.order] && anchor("next bundle", "bundle", bundles[bundle.order].name),
      workLink("bundle", name)),
    marksCard(...bundle.cables),
    progressCard(bundle.cables),
    bundle.looms.length > 0 && card("Looms", table(bundle.looms, [
      ["Loom", loomLink], ["Dress", dressing], ["Cables", (loom) => number(loom.cables.length), "number"]]), note(SIDES)),
    card("Cables", legTable(bundle.cables)),
    routeCard("Route", [bundle], [bundle.a, bundle.b]),
  ];
}

/** @param {string} name */
function loomView(name) {
  const loom = loomNamed.get(name);
  return loom && [
    heading(`Loom ${name}`, counted(loom.cables.length, "cable"), dressing(loom), ["of bundle ", bundleLink(loom.bundle)], workLink("loom", name)),
    marksCard(...loom.cables),
    progressCard(loom.cables),
    card("Cables", legTable(loom.cables), note(SIDES)),
    routeCard("Route", [loom.bundle], [loom.bundle.a, loom.bundle.b]),
  ];
}

/** @param {string} name */
function partView(name) {
  const part = partNamed.get(name);
  if (!part) return null;
  const boxes = devices.filter((device) => device.part === name || device.ends.some((end) => end.port.module === name));
  const pulled = cables.filter((cable) => cable.type.part === name);
  return [
    heading(name, part.description, part.otherNumbers.length > 0 && `also ${part.otherNumbers.join(", ")}`, part.remark, anchor("the order", "order")),
    boxes.length > 0 && card("Devices", deviceTable(boxes)),
    pulled.length > 0 && card("Cables", legTable(pulled)),
  ];
}
