// Rack elevations.

const RACKS_AT_ONCE = 20;

/** @param {Rack} rack */
function powerText(rack) {
  return `${number(Math.round(rack.drawKw * 10) / 10)} of ${number(rack.limitKw)} kW${rack.drawKw > rack.limitKw ? " (over)" : ""}`;
}

/** @param {Rack} rack @param {Device} [chosen] */
function elevation(rack, chosen) {
  const units = Math.max(rack.units, ...rack.devices.map((device) => device.u + device.model.units - 1));
  // The grid counts from the top, whichever end has U1.
  /** @param {number} u */
  const row = (u, high = 1) => (rack.fromTop ? u : units - u - high + 2);
  const heights = Array(units).fill("var(--unit)");
  for (const { u, slot, model } of rack.devices) {
    const top = row(u, model.units) - 1;
    // An enclosure has a row of slots in each unit.
    heights.fill(`max(var(--unit), var(--target) / ${slot ? 1 : model.units})`, top, top + model.units);
  }
  /** @param {number} u @param {number} high @param {Child} content @param {number} [across] */
  const slot = (u, high, content, across) =>
    html("div", { class: classes("slot", across && "enclosure"), style: `--row: ${row(u, high)}; --high: ${high}${across ? `; --across: ${across}` : ""}` }, content);
  /** @param {Device} device */
  function box(device) {
    const mark = deviceMark(device);
    const style = classes(tint(device.rail), (device.host || device.role === "panel") && "pale", device === chosen && "chosen", markClass(mark));
    return html("a", { class: style, href: address("device", device.name), title: `${device.name}: ${device.model.title}, ${placeText(device)}` },
      device.slot && html("small", null, device.slot),
      html("span", { class: "name" }, html("bdi", { dir: "ltr" }, device.name)), markBadge(mark));
  }
  /** @param {[number, Device[]]} box */
  function chassis([u, inside]) {
    const high = inside[0].model.units;
    if (!inside[0].slot) return slot(u, high, inside.map(box));
    return slot(u, high, [...inside].sort((one, other) => known(one.slot) - known(other.slot)).map(box), Math.ceil(inside.length / high));
  }
  const boxes = [...groupBy(rack.devices, (device) => device.u)].sort(([one], [other]) => other - one);
  const numbered = distinct([1, ...boxes.map(([u]) => u), ...[...rack.spots, ...rack.equipment].map((spot) => spot.u), units]);
  return html("figure", { class: "elevation" },
    html("figcaption", null, rackLink(rack), " ", soft(joined([hallText(rack.hall), powerText(rack), rack.fromTop && "U1 at the top"], ", ")),
      rack.unseen.length > 0 && html("div", { class: "soft" }, `Also here: ${rack.unseen.join(", ")}`)),
    html("div", { class: "frame", style: `grid-template-rows: ${heights.join(" ")}` },
      heights.map((_, index) => html("i", { style: `--row: ${row(index + 1)}`, "aria-hidden": "true" }, numbered.includes(index + 1) && html("span", null, index + 1))),
      boxes.map(chassis),
      rack.equipment.map(({ u, units, kind, text }) =>
        slot(u, units, html("span", { class: kind === "other" ? "other" : "blank", title: text }, text))),
      rack.spots.filter((spot) => !boxes.some(([u]) => u === spot.u)).map((spot) => slot(spot.u, spot.units, html("span", { class: "kept" }, `${spot.name} (kept free)`)))));
}

/** @param {Rack[]} shown @param {number} size */
const elevations = (shown, size) => paged(shown, size, html("div", { class: "elevations" }), (rack) => elevation(rack));

/** @param {string} [first] */
function racksView(first) {
  /** @param {Rack[]} row */
  const used = (row) => row.filter((rack) => rack.devices.length || rack.spots.length || rack.equipment.some(({ kind }) => kind === "other"));
  const rows = rackRows.map(used).filter((row) => row.length);
  const all = rows.flat();
  const shown = rows.find((row) => row[0].name === first) ?? all;
  /** @param {Rack[]} row */
  const title = (row) => (row.length > 1 ? `${row[0].name} to ${row[row.length - 1].name}` : row[0].name);
  /** @type {[string, string, boolean][]} */
  const choices = rows.map((row) => [title(row), address("racks", row[0].name), row === shown]);
  const kept = all.filter((rack) => !rack.devices.length && rack.spots.length).length;
  return [
    heading("Racks", `${number(all.length - kept)} in use`, kept && `${number(kept)} kept free`, "power at its maximum"),
    rows.length > 1 && chips([["All", address("racks"), shown === all], ...choices]),
    card(null, elevations(shown, shown === all ? RACKS_AT_ONCE : 3 * RACKS_AT_ONCE)),
  ];
}

/** @param {string} name @param {string} [deviceName] */
function rackView(name, deviceName = "") {
  const rack = rackNamed.get(name);
  if (!rack) return null;
  const index = racks.indexOf(rack);
  /** @param {string} word @param {Rack | undefined} other */
  const beside = (word, other) => other && [`${word} `, rackLink(other)];
  return [
    heading(`Rack ${name}`, hallText(rack.hall), `${rack.units}U`, counted(rack.devices.length, "device"), beside("after", racks[index - 1]), beside("before", racks[index + 1]),
      cablesAt(rack).length > 0 && workLink("rack", name)),
    marksCard(rack),
    progressCard(cablesAt(rack)),
    html("div", { class: "columns side" },
      card(null, elevation(rack, deviceNamed.get(deviceName)),
        rack.devices.some((device) => device.slot) && note("A number before a host is its slot. Slots are drawn in order, not as they lie in the enclosure.")),
      html("div", null,
        routeCard("Routes from this rack", rack.bundles, [rack]),
        rack.bundles.length > 0 && card("Bundles", bundleTable(rack.bundles)))),
  ];
}
