// Finding things by what a label, a log line or a colleague calls them.

const MOST_HITS = 40;

/** Crockford base32 has no O, I or L, so someone who reads one means 0 or 1. */
const idKey = (text) => text.toUpperCase().replace(/[-\u2010-\u2015\u2212 ]/g, "").replace(/O/g, "0").replace(/[IL]/g, "1");
const cableKeys = cables.map((cable) => cable.name.replace("-", ""));
const numberKeys = cables.map((cable) => cable.number.toLowerCase());
const deviceKeyed = new Map(devices.map((device) => [device.name.toLowerCase(), device]));
const named = [
  ["device", devices, (device) => `${device.model.title}, rack ${placeText(device)}${device.enclosure ? `, in ${device.enclosure}` : ""}`],
  ["rack", racks, (rack) => counted(rack.devices.length, "device")],
  ["part", parts, (part) => part.description],
  ["bundle", bundles, (bundle) => counted(bundle.cables.length, "cable")],
  ["loom", looms, (loom) => counted(loom.cables.length, "cable")],
].map(([kind, items, about]) => ({ kind, items, about, keys: items.map((item) => item.name.toLowerCase()) }));

/** A space in a rack's name may be typed as `_`, as the names of panels and bundles have it. */
const rackKey = (text) => text.toLowerCase().replace(/ /g, "_");
const rackKeyed = new Map(racks.map((rack) => [rackKey(rack.name), rack]));
const enclosures = groupBy(devices.filter((device) => device.enclosure), (device) => device.enclosure.toLowerCase());

/** A query in the plan's own names. A place gives one reading for each device there. */
function readings(query) {
  const rackOf = (text = "") => rackKeyed.get(rackKey(text)) ?? rackKeyed.get(rackKey(text.replace(/^rack\s+/, "")));
  if (rackOf(query)) return [rackOf(query).name.toLowerCase()];
  if (enclosures.has(query)) return enclosures.get(query).map((device) => device.name.toLowerCase());
  const [, rack, u, slot, rest] = query.match(/^([^,:]+?)[\s,]+u(\d+)(?:[\s,]+slot\s*(\d+))?((?:[\s,:].*)?)$/) ?? [];
  const there = rackOf(rack)?.devices.filter((device) =>
    device.u <= u && u < device.u + device.model.units && (!slot || device.slot === Number(slot)));
  // A label's line goes on with the device's name.
  if (there?.some((device) => rest.trim().split(/[\s:]/)[0] === device.name.toLowerCase())) return [rest.trim()];
  if (there?.length) return there.map((device) => device.name.toLowerCase() + rest.replace(",", " "));
  // A managed switch's node description, then a host's name with its domain.
  const plain = query.replace(/^"?mf0;([^:]+):[^\s/]+\/u\d+"?/, "$1");
  return [plain.replace(/^([^\s:/.]+)\.[^\s:/]+/, (whole, short) => (deviceKeyed.has(short) && !deviceKeyed.has(whole) ? short : whole))];
}

/** The device that a query starts with, and the rest of it. `[33]` is an IB port, as in a dump. */
function deviceAndPort(query) {
  const [, name, wanted] = query.replace(/\s*\[(\d+)\]$/, " ib$1").match(/^([^\s:/]+)[\s:/]+(?:port\s+)?(\S*)$/) ?? [];
  return [deviceKeyed.get(name), wanted];
}

/** What the host's own tools call a port: the HCA alone or with its port, the interface, and the PCI address with or without domain 0. */
function hostSpellings({ hca, netdev, pci }, end) {
  const ibPort = end?.port.ibPort;
  const numbered = hca && ibPort ? ["/", ":", "/p"].map((sign) => hca + sign + ibPort) : [];
  return [hca, ...numbered, netdev, pci, pci && (pci.split(":").length === 2 ? `0000:${pci}` : pci.replace(/^0000:/, ""))];
}

/** `dgx17:OSFP2P1`, `dgx17 mlx5_4`, `leaf07 port 16/2`, a cage, or a switch's IB port number. */
function portHits(query) {
  const [device, wanted] = deviceAndPort(query);
  if (!device) return [];
  const hit = (label, about, exact) => ({ kind: "port", name: `${device.name} ${label}`, about, route: ["port", device.name, label], exact });
  const hits = [];
  for (const cage of device.model.cages) {
    for (const spec of cage.ports) {
      const ends = endsOn(device, spec);
      const split = ends.some((end) => end.port.label !== spec.label);
      if (split && spec.label.toLowerCase() === wanted) hits.push(hit(spec.label, "both halves", true));
      for (const end of ends.length ? ends : [null]) {
        const label = end?.port.label ?? spec.label;
        const ib = !device.host && end?.port.ibPort;
        const rear = device.role === "panel" && `R${cage.label}`;
        const spellings = [label, ...hostSpellings(spec, end), rear].filter(Boolean).map((text) => text.toLowerCase());
        // A bare number may be a label, a cage or an IB port. Labels win; the other readings are listed too.
        const exact = spellings.includes(wanted) || `ib${ib}` === wanted;
        const numbered = Boolean(ib) && [`${ib}`, `p${ib}`].includes(wanted);
        if (exact || numbered || spellings.some((text) => text.startsWith(wanted))) {
          const about = end ? `to ${end.far.device.name} ${end.far.port.label}${ib ? `, IB port ${ib}` : ""}` : "no cable";
          hits.push({ ...hit(label, about, exact), ib: numbered });
        }
      }
    }
    if (cage.label.toLowerCase() === wanted && cage.ports[0].label !== cage.label) hits.push(hit(cage.label, "the whole cage", true));
  }
  const byNumber = hits.find((one) => one.ib);
  if (byNumber && !hits.some((one) => one.exact)) byNumber.exact = true;
  return hits.sort((one, other) => Boolean(other.ib) - Boolean(one.ib));
}

/** @param {Cable} cable @param {string | undefined} leg @param {boolean} exact @returns {Hit} */
function cableHit(cable, leg, exact) {
  const one = cable.legs.find(({ number }) => number && String(number) === leg);
  const { a, aPort, b, bPort } = one ?? cable.legs[0];
  const name = one ? `${cable.name}/${leg}` : cable.name;
  const about = `${cable.number ? `${cable.number}: ` : ""}${a.name} ${aPort} to ${b.name} ${bPort}`;
  return { kind: "cable", name, about, route: ["cable", name], exact, cable };
}

/** By id or by the customer's number, either with `/leg`. A number may hold a slash itself. @param {string} query */
function cableHits(query) {
  const [, stem = query, leg] = numberKeys.includes(query) ? [] : query.match(/^(.+)\/(\d*)$/) ?? [];
  const key = idKey(stem);
  /** @type {Hit[]} */
  const hits = [];
  if (!stem) return hits;
  cables.forEach((cable, index) => {
    const exact = cableKeys[index] === key || numberKeys[index] === stem;
    const begun = hits.length < MOST_HITS && key.length > 1 && (cableKeys[index].startsWith(key) || numberKeys[index].includes(query));
    if (exact || begun) hits.push(cableHit(cable, leg, exact));
  });
  // What is spelled just as on a label is not also a loose spelling of another cable's id.
  const literal = hits.filter(({ cable }) => [cable?.name.toLowerCase(), cable?.number.toLowerCase()].includes(stem));
  return literal.length ? literal : hits;
}

function nameHits(query) {
  return named.flatMap(({ kind, items, about, keys }) => {
    const found = items.filter((item, index) => keys[index].includes(query));
    const exact = items[keys.indexOf(query)];
    return distinct([exact, ...found.slice(0, MOST_HITS)]).filter(Boolean).map((item) =>
      ({ kind, name: item.name, about: about(item), route: [kind, item.name], exact: item === exact }));
  });
}

/** Exact matches first. */
function search(text) {
  const query = text.trim().toLowerCase();
  const hits = [...distinct([query, ...readings(query)]).flatMap((one) => [...portHits(one), ...nameHits(one)]), ...cableHits(query)];
  return [...hits.filter((hit) => hit.exact), ...hits.filter((hit) => !hit.exact)].slice(0, MOST_HITS);
}

/** The match that is shown without asking: an exact one, or a lone name. Half a cable id is never enough. */
function answer(hits) {
  return hits[0]?.exact || (hits.length === 1 && hits[0].kind !== "cable") ? hits[0] : undefined;
}

function searchView(text = "") {
  const hits = search(text);
  const best = answer(hits);
  if (best) {
    const [title, ...rest] = VIEWS[best.route[0]](...best.route.slice(1));
    const others = hits.slice(1).filter((hit) => hit.exact || hit.ib).map((hit) => [`${hit.name} (${hit.about})`, address(...hit.route)]);
    return [title, others.length > 0 && [note("It can also mean:"), chips(others)], rest];
  }
  const whole = idKey(text.trim().split("/")[0]), asPort = idKey(text.trim().replace(/[\s:]+(port\s+)?/i, ":"));
  const removed = marks.filter((mark) =>
    [...mark.cableNames, ...mark.deviceNames].some((name) => idKey(name.split(/[/:]/)[0]) === whole || idKey(name) === asPort));
  if (!hits.length && removed.length) return [heading("Marked, but not in this plan", `“${text}”`), card("Marks that name it", markList(removed, 10))];
  const [device, wanted] = deviceAndPort(readings(text.trim().toLowerCase())[0]);
  if (!hits.length && device) {
    return [heading(`${device.name} has no such port`, `“${wanted}”`, deviceLink(device)), device.ends.length > 0 && card("Its cabled ports", endTable(device))];
  }
  const count = hits.length === MOST_HITS ? `The first ${MOST_HITS} matches` : counted(hits.length, "match", "matches");
  return [
    heading(hits.length ? count : "Nothing in this plan matches", `“${text}”`),
    removed.length > 0 && card("Marks that name it", markList(removed, 10)),
    hits.length > 0
      ? card(null, table(hits, [["Name", (hit) => anchor(hit.name, ...hit.route)], ["Kind", (hit) => hit.kind], ["Details", (hit) => hit.about]]))
      : card(null, "Try a cable id, a device, a device and its port or HCA, a rack and unit, a bundle or a part number."),
  ];
}
