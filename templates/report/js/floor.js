// The floor plan. A row's tray is drawn just above its racks, so that it hides no name.

const rackRows = halls.flatMap((hall) => [...groupBy(hall.racks, (rack) => rack.y).values()]);
const rowTrays = new Map(halls.map((hall) =>
  [hall, new Map([...groupBy(hall.racks, (rack) => rack.y)].map(([y, row]) => [y, y - Math.max(...row.map((rack) => rack.depth)) / 2 - 0.3]))]));
/** Where the tray of the row at `y` is drawn. @param {Hall} hall @param {number} y */
const trayY = (hall, y) => known(rowTrays.get(hall)?.get(y));

/** The parts of these bundles' ways that lie in one hall's trays. @param {Hall} hall @param {Bundle[]} routed */
const trayPaths = (hall, routed) =>
  routed.flatMap(({ way, cables }) => way.flatMap((part) => ("turnX" in part && part.a.hall === hall ? { ...part, cables } : [])));

/** @param {Bundle} bundle */
const runsOf = (bundle) => bundle.way.filter((part) => "ends" in part);

/** A bundle's way in the words of the pull sheets, and in the plan's unit. @param {Bundle} bundle */
function wayText({ a, b, way }) {
  const words = way.flatMap((part) => {
    if ("ends" in part) return `${part.isDuct ? "duct" : "measured run"} ${part.ends.join("-")} (${distance(part.length)})`;
    const { crossTrays, trayHeight } = part.a.hall;
    const tray = part.a.y === part.b.y ? "row tray" : `cross tray at x ${distance(part.turnX)}${crossTrays.length ? "" : " (assumed)"}`;
    return [part.a.name, trayHeight < 0 ? `underfloor ${tray}` : tray, part.b.name];
  });
  // A rack that is its hall's exit has no tray to be named by.
  const unnamed = [a.name, b.name].filter((name) => !words.includes(name));
  const [first, last] = [way[0], way[way.length - 1]].map((part) => part && "ends" in part && part.isDuct && unnamed.shift());
  return [first, ...words, last].filter(Boolean).join(" > ");
}

/** How many cables lie on each stretch of tray, as [x1, y1, x2, y2, count] in meters.
 * @param {Hall} hall @param {LoadedPath[]} paths */
function trayLoads(hall, paths) {
  const along = new Map();
  const across = new Map();
  /** @param {Map<number, number[][]>} lines @param {number} line @param {number} from @param {number} to @param {number} count */
  function lay(lines, line, from, to, count) {
    if (from === to) return;
    push(lines, line, [Math.min(from, to), count]);
    push(lines, line, [Math.max(from, to), -count]);
  }
  for (const { a, b, turnX, cables } of paths) {
    lay(along, trayY(hall, a.y), a.x, turnX, cables.length);
    lay(across, turnX, trayY(hall, a.y), trayY(hall, b.y), cables.length);
    lay(along, trayY(hall, b.y), turnX, b.x, cables.length);
  }
  /** @param {Map<number, number[][]>} lines @param {(line: number, from: number, to: number) => number[]} corners */
  const stretches = (lines, corners) => [...lines].flatMap(([line, steps]) => {
    let count = 0;
    return steps.sort((one, other) => one[0] - other[0]).flatMap(([from, step], index) => {
      count += step;
      const to = steps[index + 1]?.[0];
      return count && to > from ? [[...corners(line, from, to), count]] : [];
    });
  });
  return [...stretches(along, (y, from, to) => [from, y, to, y]), ...stretches(across, (x, from, to) => [x, from, x, to])];
}

/** @param {Bundle[]} routed */
const fullestStretch = (routed) =>
  halls.flatMap((hall) => trayLoads(hall, trayPaths(hall, routed))).reduce((most, load) => Math.max(most, load[4]), 0);

/** A hall's racks and the routes of the bundles in `routed`. With `chosen` racks, only their part of its floor.
 * With `step`, each rack shows how many of its cables have come that far.
 * @param {Hall} hall @param {Bundle[]} routed @param {Rack[]} [chosen] @param {Step} [step] */
function floorPlan(hall, routed, chosen, step) {
  const { crossTrays } = hall;
  const trayYs = [...known(rowTrays.get(hall)).values()];
  const paths = trayPaths(hall, routed);
  const loads = trayLoads(hall, paths);
  const reached = new Set(routed.filter(({ a, b }) => a !== b).flatMap(({ a, b }) => [a, b]).filter((rack) => rack.hall === hall));
  const leaving = routed.filter(({ a, b }) => a.hall !== b.hall && [a.hall, b.hall].includes(hall));
  const onward = chosen ? leaving.flatMap(runsOf) : measuredRuns;
  const ducts = distinct(onward).filter((run) => run.isDuct && run.ends.includes(hall.name));
  const exit = ducts.length > 0 && racks[known(hall.exit)];
  const focus = chosen ? [...chosen, ...reached, ...(exit ? [exit] : [])] : hall.racks;
  const turns = chosen ? paths.map((path) => path.turnX) : crossTrays;
  const margin = chosen || exit ? 2 : 0.4;
  const xs = [...focus.flatMap((rack) => [rack.x - rack.width / 2, rack.x + rack.width / 2]), ...turns];
  const [left, right] = [Math.min(...xs) - margin, Math.max(...xs) + margin];
  const top = Math.min(...focus.map((rack) => trayY(hall, rack.y))) - (exit ? 1.2 : 0.4);
  const bottom = Math.max(...focus.map((rack) => rack.y + rack.depth / 2)) + (chosen ? 1.2 : 0.9) + (step ? 0.9 : 0);
  const fitting = Math.min(64, (Math.min(innerWidth, 1200) - 84) / (right - left));
  // A route must be seen whole; the whole floor keeps its names readable, and scrolls.
  const scale = chosen ? Math.min(fitting, 480 / (bottom - top)) : Math.max(fitting, step ? 35 : 26);
  const size = scale < 36 ? 10 : 12;
  /** @param {number} x */
  const X = (x) => (x - left) * scale;
  /** @param {number} y */
  const Y = (y) => (y - top) * scale;
  /** @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 */
  const line = (x1, y1, x2, y2) => `M${X(x1)} ${Y(y1)}L${X(x2)} ${Y(y2)}`;
  const most = Math.max(1, fullestStretch(routed));
  const shown = hall.racks.filter((rack) => rack.x > left && rack.x < right && rack.y > top && rack.y < bottom);
  const trays = [
    ...[...groupBy(shown, (rack) => rack.y)].map(([y, row]) => {
      const span = [...row.map((rack) => rack.x), ...crossTrays];
      return line(Math.min(...span), trayY(hall, y), Math.max(...span), trayY(hall, y));
    }),
    ...crossTrays.map((x) => line(x, Math.min(...trayYs), x, Math.max(...trayYs))),
  ];

  // Racks too small for their names are one plain shape, which is also much quicker to draw.
  const named = scale >= 24;
  const others = shown.filter((rack) => !chosen?.includes(rack));
  /** @param {Rack} rack */
  const outline = ({ x, y, width, depth }) =>
    `M${X(x - width / 2)} ${Y(y - depth / 2)}h${width * scale}v${depth * scale}h${-width * scale}z`;

  /** The states of a rack's cables, stacked from its foot, and its percent under it. @param {Rack} rack @param {Step} shownStep */
  function progressShapes(rack, shownStep) {
    const list = cablesAt(rack);
    const box = { x: X(rack.x - rack.width / 2) + 1, y: Y(rack.y - rack.depth / 2), width: rack.width * scale - 2, height: rack.depth * scale };
    const [x, foot] = [X(rack.x), box.y + box.height];
    let y = foot;
    const shares = BEGUN.map((state) => {
      const height = (box.height * countIn(list, [state])) / list.length;
      y -= height;
      return height > 0 && svg("rect", { ...box, class: `share ${state}`, y, height: Math.max(height, 2) });
    });
    return [shares, svg("rect", { ...box, class: "rim", rx: 2 }),
      svg("text", { class: "percent", x, y: foot + 3, transform: `rotate(-90 ${x} ${foot + 3})` }, percentAt(list, shownStep))];
  }

  /** @param {Rack} rack */
  function rackShape(rack) {
    const worked = step && cablesAt(rack).length > 0;
    const [x, y] = [X(rack.x), Y(rack.y)];
    const holds = rack.devices.length ? rack.devices.some((device) => !device.host) && "switches" : "empty";
    const mark = worstMark(rack);
    const room = rack.depth * scale - 4;
    return svg("a", { class: classes(holds, worked && "worked", chosen && (chosen.includes(rack) ? "chosen" : !reached.has(rack) && "passed"), markClass(mark)), href: address("rack", rack.name), tabindex: chosen && -1 },
      svg("title", null, `${rack.name}: ${counted(rack.devices.length, "device")}`, worked && `, ${percentAt(cablesAt(rack), step)} ${step}`),
      svg("rect", { x: x - (rack.width * scale) / 2 + 1, y: y - (rack.depth * scale) / 2, width: rack.width * scale - 2, height: rack.depth * scale, rx: 2 }),
      worked && progressShapes(rack, step),
      named
        ? svg("text", { x, y, transform: `rotate(-90 ${x} ${y})`, textLength: rack.name.length * size * 0.65 > room && room, lengthAdjust: "spacingAndGlyphs" }, rack.name)
        : svg("text", { class: "callout", x, y: y + room / 2 + 13 }, rack.name),
      mark && svg("text", { class: "flag", x, y: y + (rack.depth * scale) / 2 + 4 }, SIGNS[mark.level]));
  }

  /** @param {Rack} rack */
  function ductShape(rack) {
    const y = trayY(hall, rack.y);
    const text = `to ${ducts.map(({ ends }) => ends.find((name) => name !== hall.name)).join(", ")}`;
    return [svg("path", { class: "duct", d: line(rack.x, y, rack.x, y - 0.65) }), svg("text", { x: X(rack.x), y: Y(y - 0.9) }, `duct ${text}`)];
  }

  const [width, height] = [X(right), Y(bottom)];
  const ruler = scale * (inFeet ? 3 * FOOT_M : 1);
  const plan = svg("svg", { class: classes("floor", chosen && "fitted"), "font-size": size, width, height, viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": hall.name ? `Floor plan of hall ${hall.name}` : "Floor plan" },
    svg("path", { d: trays.join("") }),
    svg("path", { class: "route", d: [...reached].map((rack) => line(rack.x, trayY(hall, rack.y), rack.x, rack.y)).join("") }),
    loads.map(([x1, y1, x2, y2, count]) =>
      svg("path", { class: "route", d: line(x1, y1, x2, y2), style: `stroke-width: ${2 + (chosen ? 3 : 7) * (count / most)}` },
        svg("title", null, counted(count, "cable")))),
    exit && ductShape(exit),
    named ? others.map(rackShape) : svg("path", { class: "outlines", d: others.map(outline).join("") }),
    distinct(chosen ?? []).map(rackShape),
    [...reached].map((rack) => svg("circle", { class: "drop", cx: X(rack.x), cy: Y(rack.y - rack.depth / 2), r: named ? 4 : 2.5 })),
    svg("path", { class: "ruler", d: `M8 ${height - 12}v5h${ruler}v-5` }),
    svg("text", { x: ruler + 26, y: height - 9 }, inFeet ? "3 ft" : "1 m"));
  return scroller(plan);
}

/** @param {Rack[]} shown */
const assumedFloor = (shown) =>
  shown.some((rack) => rack.assumed) && [" The racks' places are assumed: ", html("code", null, "site"), " in the inventory sets them."];

/** @param {Hall} hall */
const trayText = ({ trayHeight }) => (trayHeight < 0 ? "trays under the floor" : `trays at ${distance(trayHeight)}`);
/** @param {Hall} hall */
const hallTitle = (hall) => hall.name && [`Hall ${hall.name}`, html("small", null, trayText(hall))];

/** @param {string} title @param {Bundle[]} routed @param {Rack[]} chosen */
function routeCard(title, routed, chosen) {
  if (routed.every(({ a, b }) => a === b)) return null;
  const drawings = distinct([...chosen, ...routed.flatMap(({ a, b }) => [a, b])].map((rack) => rack.hall)).map((hall) => [
    hall.name && html("h3", { class: "hall" }, hallTitle(hall)),
    floorPlan(hall, routed, chosen.filter((rack) => rack.hall === hall)),
  ]);
  const ways = routed.filter((bundle) => bundle.a !== bundle.b && (routed.length === 1 || runsOf(bundle).length));
  return card(title, ways.map((bundle) => html("p", { class: "way" }, routed.length > 1 && [bundleLink(bundle), ": "], wayText(bundle))), drawings,
    note("Cables enter racks at the dots, and pass the other racks. ", anchor("The whole floor", "floor"), ".", assumedFloor(chosen)));
}

function runTable() {
  /** @param {MeasuredRun} run */
  const carried = (run) => bundles.filter((bundle) => bundle.way.includes(run));
  return table(measuredRuns, [
    ["Kind", (run) => (run.isDuct ? "duct" : "measured run")],
    ["Between", (run) => run.ends.join(" and ")],
    ["Length", (run) => `${distance(run.length)}${run.exact ? ", surveyed" : ""}`],
    ["Cables", (run) => number(carried(run).reduce((sum, bundle) => sum + bundle.cables.length, 0)), "number"],
    ["Fill, estimated", (run) => run.share != null && `${number(100 * run.share)}%`, "number"],
    ["Bundles", (run) => carried(run).length > 0 && joined(carried(run).map(bundleLink), ", ")],
  ]);
}

/** @param {string} [wanted] */
function floorView(wanted) {
  const step = workBegun() ? STEPS.find((one) => one === wanted) ?? "plugged" : undefined;
  const used = halls.filter((hall) => hall.racks.length);
  const most = fullestStretch(bundles);
  const legend = note(step ? `Each rack is filled by the states of its cables, and under it is the share that is ${step}` : "Dark racks hold switches or panels",
    "; dashed racks are empty. The thicker a route, the more cables it carries.",
    " Cables enter racks at the dots; a route between rows passes the racks in its way.", assumedFloor(racks));
  return [
    heading("Floor", halls.length > 1 && counted(halls.length, "hall"), counted(racks.length, "rack"), counted(rackRows.length, "row"),
      most && `${counted(most, "cable")} on the fullest stretch of tray`),
    progressCard(cables),
    step && chips(STEPS.map((one) => [`Percent ${one}`, address("floor", one), one === step])),
    used.map((hall) => card(hallTitle(hall) || null, floorPlan(hall, bundles, undefined, step), hall === used.at(-1) && legend)),
    step && [card("By rack", rackProgressTable(rackLink), note(STEP_RULE)), card("By bundle", bundleTable(bundles, 20))],
    measuredRuns.length > 0 && card("Ducts and measured runs", runTable()),
  ];
}
