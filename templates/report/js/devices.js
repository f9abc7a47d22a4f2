// Hosts, switches and panels, with their faces.

const PORTS_AT_ONCE = 48;
const ROLE_TITLES = { node: "Nodes", manager: "Managers", leaf: "Leaves", spine: "Spines", core: "Cores", panel: "Panels" };

/** The ends on one port of a face: none, one, or the two halves of a split port.
 * @param {Device} device @param {PortSpec} spec */
function endsOn(device, { label }) {
  const half = `${label}/`;
  return device.ends.filter((end) => end.port.label === label || end.port.label.startsWith(half));
}

/** `chosen` holds ends, or ports of the model that have no link. @param {Device} device @param {(End | PortSpec)[]} chosen */
function face(device, chosen = []) {
  const { cages, rows, byColumn, evenReversed } = device.model;
  const switching = !device.host && device.role !== "panel";
  /** What tells a port from the others of its cage: `2` for `16/2`, `P1` for `OSFP4P1`. @param {string} label @param {Cage} cage */
  const which = (label, cage) => (cage.ports.length > 1 || label !== cage.ports[0].label)
    && html("small", null, label.startsWith(cage.label) ? label.slice(cage.label.length).replace(/^\W/, "") : label);
  /** @param {End} end @param {Cage} cage */
  function used(end, cage) {
    const { rail } = end.link.type;
    const mark = worstMark(end);
    const up = switching && HEIGHT_OF[end.far.device.role] <= HEIGHT_OF[device.role];
    const way = switching ? (up ? "▲" : "▼") : "■";
    // All ports of a rail's leaf have that rail, so their direction says more.
    const plain = rail == null || device.rail != null ? way : `R${rail}`;
    const sign = chosen.includes(end) ? "◉" : mark ? SIGNS[mark.level] : plain;
    const title = `${end.port.label} to ${end.far.device.name} ${end.far.port.label}${mark ? `: ${mark.kind}` : ""}`;
    return html("a", { class: classes(tint(rail), up && "up", chosen.includes(end) && "chosen", markClass(mark)), href: portAddress(end), title, "aria-label": title }, which(end.port.label, cage), sign);
  }
  /** @param {PortSpec} port @param {Cage} cage */
  function socket(port, cage) {
    const ends = endsOn(device, port);
    const why = device.barred.find(([label]) => label === port.label || label.startsWith(`${port.label}/`))?.[1];
    if (ends.length) return ends.map((end) => used(end, cage));
    const mark = worstMark(bareKey(device, port));
    const sign = chosen.includes(port) ? "◉" : mark ? SIGNS[mark.level] : why ? "⊘" : "\u00a0";
    const title = `${port.label}: ${mark?.kind ?? why ?? "free"}`;
    return html("span", { class: classes("free", chosen.includes(port) && "chosen", markClass(mark)), title }, which(port.label, cage), sign);
  }
  return scroller(html("div", { class: classes("face", byColumn && "by-column"), style: `--rows: ${rows}; --columns: ${Math.ceil(cages.length / rows)}` },
    cages.map((cage, index) => {
      const sockets = cage.ports.map((port) => socket(port, cage));
      return html("div", { class: "cage" }, cage.label, html("div", null, evenReversed && index % 2 ? sockets.reverse() : sockets));
    })));
}

/** @param {Device} device */
function faceNote(device) {
  if (device.host) return note("Cages in order of their labels, not as they lie on the chassis. R is the rail.");
  if (device.role === "panel") return note("The front. Each position continues at the rear port of the same number.");
  return note("▼ toward the nodes, ▲ away from them, R the rail, ⊘ dead or reserved. An outline is a free port.",
    device.model.evenReversed && " Modules sit upside down in the even cages, so their ports come in the opposite order.");
}

/** @type {Map<Device, typeof guids>} */
const guidsOf = groupBy(guids, (guid) => guid.device);
/** A switch's GUIDs, or those of a host's port. @param {Device} device */
const guidText = (device, port = "") => distinct(guidsOf.get(device)?.filter((guid) => guid.port === port).map(({ hex }) => `0x${hex}`) ?? []).join(", ");

/** @param {Device} device */
function endTable(device) {
  const specs = device.model.cages.flatMap((cage) => cage.ports);
  /** @param {End} end */
  const gpuOf = (end) => (device.host ? specs.find((spec) => spec.label === end.port.label)?.gpu : undefined);
  const ends = device.host ? device.ends : specs.flatMap((spec) => endsOn(device, spec));
  /** @param {End} end */
  const onward = (end) => (end === end.link.b || end.link.panels.indexOf(end) % 2 === 1 ? [...end.link.hops].reverse() : end.link.hops);
  return table(ends, [
    ["Port", portLink],
    ["To", (end) => [deviceLink(end.far.device), " ", portLink(end.far)]],
    ["Place", (end) => placeLink(end.far.device)],
    ["Cables", (end) => end.link.hops.length > 0 && joined(onward(end).map((hop) => cableLink(hop.name)), " → ")],
    ["Rail", (end) => railTag(end.link.type.rail)],
    ["GPU", (end) => gpuOf(end)?.toString()],
    ["HCA", (end) => end.port.hca],
    ["GUID", (end) => device.host && guidText(device, end.port.label)],
    ["IB port", (end) => !device.host && end.port.ibPort],
    ["Speed", (end) => end.link.type.speed],
    ["Fabric", (end) => device.host && end.link.type.fabric],
    ["Mark", (end) => markBadge(worstMark(end))],
  ], 300);
}

/** @param {string} name */
function deviceView(name) {
  const device = deviceNamed.get(name);
  if (!device) return null;
  const wired = device.ends.length > 0;
  const group = groupsOf.get(device)?.find((group) => group.members.length > 1);
  return [
    heading([name, " ", railTag(device.rail)], `${device.model.title} ${device.role === "panel" ? "" : device.role}`, device.fabric, ["rack ", placeLink(device)],
      hallText(device.rack.hall), device.enclosure && `in ${device.enclosure}`,
      `cabled from the rack's ${device.face}`, device.ip, guidText(device), device.part && partLink(device.part), group && anchor("its group", "group", group.fabric, group.index)),
    marksCard(device),
    card("Face", face(device), faceNote(device)),
    wired && card("Ports", device.ends.length > PORTS_AT_ONCE ? later(() => endTable(device)) : endTable(device)),
    wired && device.role !== "panel" && card("Neighbors", later(() => neighborhood([device]))),
  ];
}

/** @param {Device[]} list */
const deviceTable = (list) => table(list, [
  ["Device", deviceLink],
  ["Place", placeLink],
  ["Role", (device) => device.role],
  ["Rail", (device) => railTag(device.rail)],
  ["Model", (device) => device.model.title],
  ["Fabric", (device) => device.fabric],
  ["Links", (device) => number(device.ends.length), "number"],
  ["Mark", (device) => markBadge(deviceMark(device))],
]);

/** @param {string} [wanted] @param {string} [layout] */
function devicesView(wanted, layout) {
  const roles = groupBy(devices, (device) => device.role);
  const [role, list] = [...roles].find(([name]) => name === wanted) ?? [undefined, devices];
  const faces = layout === "faces" && role;
  /** @type {[string, string, boolean][]} */
  const choices = [...roles].map(([name, all]) => [`${ROLE_TITLES[name]} ${number(all.length)}`, address("devices", name), all === list]);
  /** @param {Device} device */
  const faceCard = (device) => html("section", { class: "card whole" }, html("h2", null, deviceLink(device), html("small", null, placeLink(device))), face(device));
  return [
    heading(role ? ROLE_TITLES[role] : "Devices", counted(list.length, "device"),
      role && (faces ? anchor("as a list", "devices", role) : anchor("show their faces", "devices", role, "faces"))),
    chips([["All", address("devices"), list === devices], ...choices]),
    faces ? [paged(list, 16, html("div"), faceCard), faceNote(list[0])] : card(null, deviceTable(list)),
  ];
}
