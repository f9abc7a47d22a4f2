// Rack elevations.

const RACKS_AT_ONCE = 20;

function powerText(rack) {
  return `${number(Math.round(rack.drawKw * 10) / 10)} of ${number(rack.limitKw)} kW${rack.drawKw > rack.limitKw ? " (over)" : ""}`;
}

function elevation(rack, chosen) {
  const units = Math.max(rack.units, ...rack.devices.map((device) => device.u + device.model.units - 1));
  // The style counts from the floor, whichever end has U1.
  const level = (u, high = 1) => (rack.fromTop ? units - u - high + 2 : u);
  const slot = (u, high, content, across) =>
    html("div", { class: classes("slot", across && "enclosure"), style: `--u: ${level(u, high)}; --high: ${high}${across ? `; --across: ${across}` : ""}` }, content);
  function box(device) {
    const mark = deviceMark(device);
    const style = classes(tint(device.rail), (device.host || device.role === "panel") && "pale", device === chosen && "chosen", markClass(mark));
    return html("a", { class: style, href: address("device", device.name), title: `${device.name}: ${device.model.title}, ${placeText(device)}` },
      device.slot && html("small", null, device.slot),
      html("span", { class: "name" }, html("bdi", { dir: "ltr" }, device.name)), markBadge(mark));
  }
  function chassis([u, inside]) {
    const high = inside[0].model.units;
    if (!inside[0].slot) return slot(u, high, inside.map(box));
    return slot(u, high, [...inside].sort((one, other) => one.slot - other.slot).map(box), Math.ceil(inside.length / high));
  }
  const boxes = [...groupBy(rack.devices, (device) => device.u)].sort(([one], [other]) => other - one);
  const numbered = distinct([1, ...boxes.map(([u]) => u), ...[...rack.spots, ...rack.equipment].map((spot) => spot.u), units]);
  return html("figure", { class: "elevation" },
    html("figcaption", null, rackLink(rack), " ", soft(joined([hallText(rack.hall), powerText(rack), rack.fromTop && "U1 at the top"], ", ")),
      rack.unseen.length > 0 && html("div", { class: "soft" }, `Also here: ${rack.unseen.join(", ")}`)),
    html("div", { class: "frame", style: `--units: ${units}` },
      numbered.map((u) => html("i", { style: `--u: ${level(u)}`, "aria-hidden": "true" }, u)),
      boxes.map(chassis),
      rack.equipment.map(({ u, units, kind, text }) =>
        slot(u, units, html("span", { class: kind === "other" ? "other" : "blank", title: text }, text))),
      rack.spots.filter((spot) => !boxes.some(([u]) => u === spot.u)).map((spot) => slot(spot.u, spot.units, html("span", { class: "kept" }, `${spot.name} (kept free)`)))));
}

const elevations = (shown, size) => paged(shown, size, html("div", { class: "elevations" }), (rack) => elevation(rack));

function racksView(first) {
  const used = (row) => row.filter((rack) => rack.devices.length || rack.spots.length || rack.equipment.some(({ kind }) => kind === "other"));
  const rows = rackRows.map(used).filter((row) => row.length);
  const all = rows.flat();
  const shown = rows.find((row) => row[0].name === first) ?? all;
  const title = (row) => (row.length > 1 ? `${row[0].name} to ${row.at(-1).name}` : row[0].name);
  const kept = all.filter((rack) => !rack.devices.length && rack.spots.length).length;
  return [
    heading("Racks", `${number(all.length - kept)} in use`, kept && `${number(kept)} kept free`, "power at its maximum"),
    rows.length > 1 && chips([["All", address("racks"), shown === all], ...rows.map((row) => [title(row), address("racks", row[0].name), row === shown])]),
    card(null, elevations(shown, shown === all ? RACKS_AT_ONCE : 3 * RACKS_AT_ONCE)),
  ];
}

function rackView(name, deviceName) {
  const rack = rackNamed.get(name);
  if (!rack) return null;
  const index = racks.indexOf(rack);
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
