// Finding things by what a label, a log line or a colleague calls them.

const MOST_HITS = 40;

/** Crockford base32 has no O, I or L, so someone who reads one means 0 or 1. @param {string} text */
const idKey = (text) => text.toUpperCase().replace(/[- ]/g, "").replace(/O/g, "0").replace(/[IL]/g, "1");
/** `dgx7` for `dgx07`. @param {string} text */
const unpadded = (text) => text.replace(/(^|\D)0+(?=\d)/g, "$1");
/** In lower case, and with the dashes that a phone or a word processor made of hyphens put back. @param {string} text */
const plainText = (text) => text.trim().toLowerCase().replace(/[\u2010-\u2015\u2212]/g, "-").replace(/\s+/g, " ");

const cableKeys = cables.map((cable) => cable.name.replace("-", ""));
const numberKeys = raw.numbers.length ? cables.map((cable) => plainText(cable.number)) : [];

/** @template {Named} T @param {string} kind @param {T[]} items @param {(item: T) => string} about */
function nameIndex(kind, items, about) {
  const keys = items.map((item) => item.name.toLowerCase());
  /** @param {number} index @param {boolean} exact @returns {Hit} */
  const hit = (index, exact) => ({ kind, name: items[index].name, about: about(items[index]), route: [kind, items[index].name], exact });
  return { keys, unpaddedAt: groupBy(keys.keys(), (index) => unpadded(keys[index])), hit };
}

const named = [
  nameIndex("device", devices, (device) => `${device.model.title}, rack ${placeText(device)}${device.enclosure ? `, in ${device.enclosure}` : ""}`),
  nameIndex("rack", racks, (rack) => counted(rack.devices.length, "device")),
  nameIndex("part", parts, (part) => part.description),
  nameIndex("bundle", bundles, (bundle) => counted(bundle.cables.length, "cable")),
  nameIndex("loom", looms, (loom) => counted(loom.cables.length, "cable")),
];

/** Finds an item by its key, or without leading zeros where only one is spelled so.
 * @template {Named} T @param {T[]} items @param {(name: string) => string} keyOf */
function finder(items, keyOf) {
  const exact = new Map(items.map((item) => [keyOf(item.name), item]));
  const loose = groupBy(items, (item) => unpadded(keyOf(item.name)));
  return (text = "") => {
    const alike = loose.get(unpadded(keyOf(text))) ?? [];
    return exact.get(keyOf(text)) ?? (alike.length === 1 ? alike[0] : undefined);
  };
}

const findDevice = finder(devices, (name) => name.toLowerCase());
// A space in a rack's name may be typed as `_`, as the names of panels and bundles have it.
const findRack = finder(racks, (name) => name.toLowerCase().replace(/ /g, "_"));
const enclosures = groupBy(devices.filter((device) => device.enclosure), (device) => known(device.enclosure).toLowerCase());

/** A GUID as dumps, logs and `ibstat` print it, and the IB port number after it. @param {string} query */
function guidIn(query) {
  const [, digits, port] = query.match(/^"?(?:0x|[sh]-)?([0-9a-f][0-9a-f:]{10,22})"?(?:[\s[/]+(?:port |p)?(\d+)\]?)?$/) ?? [];
  return digits ? { hex: digits.replaceAll(":", "").padStart(16, "0"), port } : undefined;
}

/** A query in the plan's own names. A place gives one reading for each device there. @param {string} query @returns {string[]} */
function readings(query) {
  const rackOf = (text = "") => findRack(text) ?? findRack(text.replace(/^rack /, ""));
  const whole = rackOf(query);
  if (whole && unpadded(whole.name.toLowerCase()) !== query) return [whole.name.toLowerCase()];
  const enclosed = enclosures.get(query);
  if (enclosed) return enclosed.map((device) => device.name.toLowerCase());
  const guid = guidIn(query);
  const owners = guid ? guids.filter(({ hex }) => hex === guid.hex) : [];
  if (owners.length) return owners.map(({ device, port }) => plainText(`${device.name} ${port || (guid?.port ? `ib${guid.port}` : "")}`));
  const sold = parts.filter((part) => part.otherNumbers.some((other) => plainText(other) === query || (query.length > 4 && plainText(other).startsWith(query))));
  if (sold.length) return sold.map((part) => part.name.toLowerCase());
  const [, rack, u, slot, rest] = query.match(/^([^,:]+?)[\s,]+u(\d+)(?:[\s,]+slot\s*(\d+))?((?:[\s,:].*)?)$/) ?? [];
  const there = rackOf(rack)?.devices.filter((device) =>
    device.u <= Number(u) && Number(u) < device.u + device.model.units && (!slot || device.slot === Number(slot)));
  // A label's line goes on with the device's name.
  if (there?.some((device) => rest.trim().split(/[\s:]/)[0] === device.name.toLowerCase())) return [rest.trim()];
  if (there?.length) return there.map((device) => device.name.toLowerCase() + rest.replace(",", " "));
  // A managed switch's node description, a name after the word for its kind, then a host's name with its domain.
  const plain = query.replace(/^"?mf0;([^:]+):[^\s/]+\/u\d+"?/, "$1").replace(/^(bundle|loom|part|host|switch) /, "");
  return [plain.replace(/^([^\s:/.]+)\.[^\s:/]+/, (long, short) => (findDevice(short) && !findDevice(long) ? short : long))];
}

/** The device that a query starts with, and the rest of it. `[33]` is an IB port, as in a dump. @param {string} query */
function deviceAndPort(query) {
  const [, name, wanted] = query.replace(/(?: ?\[| ib (?:port )?)(\d+)\]?$/, " ib$1").match(/^([^\s:/]+)[\s:/]+(?:port )?(\S*)$/) ?? [];
  return { device: findDevice(name), wanted };
}

/** Each port or half port of a socket, cabled or not. @param {Device} device @param {PortSpec} spec @returns {SocketPort[]} */
function socketPorts(device, spec) {
  const ends = endsOn(device, spec);
  /** @type {SocketPort[]} */
  const cabled = ends.map((end) => ({ label: end.port.label, ib: device.host ? undefined : end.port.ibPort, end }));
  if (ends.some((end) => end.port.label === spec.label)) return cabled;
  const halves = spec.ibPorts.map((ib, index) => ({ label: `${spec.label}/${index + 1}`, ib }));
  if (!ends.length) return [{ label: spec.label, ib: spec.ibPorts[0] }, ...halves.slice(1)];
  return [...cabled, ...halves.filter(({ ib }) => !cabled.some((port) => port.ib === ib))];
}

/** What the host's own tools call a port: the HCA alone or with its port, the interface, and the PCI address with or without domain 0.
 * @param {PortSpec} spec @param {End | undefined} end */
function hostSpellings({ hca, netdev, pci }, end) {
  const ibPort = end?.port.ibPort;
  const numbered = hca && ibPort ? ["/", ":", "/p"].map((sign) => hca + sign + ibPort) : [];
  return [hca, ...numbered, netdev, pci, pci && (pci.split(":").length === 2 ? `0000:${pci}` : pci.replace(/^0000:/, ""))];
}

/** `dgx17:OSFP2P1`, `dgx17 mlx5_4`, `leaf07 port 16/2`, a cage, or a switch's IB port number. @param {string} query */
function portHits(query) {
  const { device, wanted } = deviceAndPort(query);
  if (!device) return [];
  /** @param {string} label @param {string} about @param {boolean} exact @returns {Hit} */
  const hit = (label, about, exact) => ({ kind: "port", name: `${device.name} ${label}`, about, route: ["port", device.name, label], exact });
  const hits = [];
  for (const cage of device.model.cages) {
    for (const spec of cage.ports) {
      const own = socketPorts(device, spec);
      const split = own.every((port) => port.label !== spec.label);
      if (split && spec.label.toLowerCase() === wanted) hits.push(hit(spec.label, "both halves", true));
      for (const { label, ib, end } of own) {
        const rear = device.role === "panel" && `R${cage.label}`;
        const spellings = [label, ...hostSpellings(spec, end), rear].flatMap((text) => (text ? text.toLowerCase() : []));
        // A bare number may be a label, a cage or an IB port. Labels win; the other readings are listed too.
        const exact = spellings.includes(wanted) || `ib${ib}` === wanted;
        const numbered = Boolean(ib) && [`${ib}`, `p${ib}`].includes(wanted);
        if (exact || numbered || spellings.some((text) => text.startsWith(wanted))) {
          const about = (end ? `to ${end.far.device.name} ${end.far.port.label}` : "no cable") + (ib ? `, IB port ${ib}` : "");
          hits.push({ ...hit(label, about, exact), ib: numbered });
        }
      }
    }
    if (cage.label.toLowerCase() === wanted && cage.ports[0].label !== cage.label) hits.push(hit(cage.label, "the whole cage", true));
  }
  const byNumber = hits.find((one) => one.ib);
  if (byNumber && !hits.some((one) => one.exact)) byNumber.exact = true;
  return hits.sort((one, other) => Number(Boolean(other.ib)) - Number(Boolean(one.ib)));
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
  const exact = distinct([cableKeys.indexOf(key), numberKeys.indexOf(stem)]).filter((index) => index >= 0);
  hits.push(...exact.map((index) => cableHit(cables[index], leg, true)));
  for (let index = 0; !exact.length && key.length > 1 && index < cables.length && hits.length < MOST_HITS; index++) {
    if (cableKeys[index].startsWith(key) || numberKeys[index]?.includes(query)) hits.push(cableHit(cables[index], leg, false));
  }
  // What is spelled just as on a label is not also a loose spelling of another cable's id.
  const literal = hits.filter(({ cable }) => cable && [cable.name, cable.number].map(plainText).includes(stem));
  return literal.length ? literal : hits;
}

/** `dgx7` is as good as `dgx07`, unless it is also the start of `dgx70`. @param {string} query */
function nameHits(query) {
  const short = unpadded(query);
  return named.flatMap(({ keys, unpaddedAt, hit }) => {
    const alike = unpaddedAt.get(short) ?? [];
    const exact = alike.filter((index) => keys[index] === query);
    const loose = exact.length ? [] : alike;
    const partial = [];
    for (let index = 0; index < keys.length && partial.length < MOST_HITS; index++) if (keys[index].includes(query)) partial.push(index);
    const found = distinct([...exact, ...loose, ...partial]);
    return found.map((index) => hit(index, exact.includes(index) || (found.length === 1 && loose.length === 1)));
  });
}

/** Exact matches first. @param {string} text */
function search(text) {
  const query = plainText(text);
  const hits = [...distinct([query, ...readings(query)]).flatMap((one) => [...portHits(one), ...nameHits(one)]), ...cableHits(query)];
  const once = [...groupBy(hits, (hit) => `${hit.kind} ${hit.name}`).values()].map((same) => same.find((hit) => hit.exact) ?? same[0]);
  return [...once.filter((hit) => hit.exact), ...once.filter((hit) => !hit.exact)].slice(0, MOST_HITS);
}

/** The match that is shown without asking: an exact one, or a lone name. Half a cable id is never enough. @param {Hit[]} hits */
function answer(hits) {
  return hits[0]?.exact || (hits.length === 1 && hits[0].kind !== "cable") ? hits[0] : undefined;
}

/** @returns {Child[]} */
function searchView(text = "") {
  const hits = search(text);
  const best = answer(hits);
  if (best) {
    const [title, ...rest] = VIEWS[best.route[0]](...best.route.slice(1)) || [];
    /** @type {[string, string][]} */
    const others = hits.slice(1).filter((hit) => hit.exact || hit.ib).map((hit) => [`${hit.name} (${hit.about})`, address(...hit.route)]);
    return [title, others.length > 0 && [note("It can also mean:"), chips(others)], rest];
  }
  const query = plainText(text);
  const whole = idKey(query.split("/")[0]);
  const asPort = idKey(query.replace(/[\s:]+(port\s+)?/i, ":"));
  const removed = marks.filter((mark) =>
    [...mark.cableNames, ...mark.deviceNames].some((name) => idKey(name.split(/[/:]/)[0]) === whole || idKey(name) === asPort));
  if (!hits.length && removed.length) return [heading("Marked, but not in this plan", `“${text}”`), card("Marks that name it", markList(removed, 10))];
  const { device, wanted } = deviceAndPort(readings(query)[0]);
  if (!hits.length && device) {
    return [heading(`${device.name} has no such port`, `“${wanted}”`, deviceLink(device)), device.ends.length > 0 && card("Its cabled ports", endTable(device))];
  }
  const count = hits.length === MOST_HITS ? `The first ${MOST_HITS} matches` : counted(hits.length, "match", "matches");
  return [
    heading(hits.length ? count : "Nothing in this plan matches", `“${text}”`),
    removed.length > 0 && card("Marks that name it", markList(removed, 10)),
    hits.length > 0
      ? card(null, table(hits, [["Name", (hit) => anchor(hit.name, ...hit.route)], ["Kind", (hit) => hit.kind], ["Details", (hit) => hit.about]]))
      : card(null, guidIn(query)
        ? `If this is a GUID: ${guids.length ? "the plan's GUID sheet does not have it" : "the plan has no GUID sheet yet"}. Try the device's name.`
        : "Try a cable's id or number, a device, a device and its port or HCA, a rack and unit, a bundle, a GUID or a part number."),
  ];
}
