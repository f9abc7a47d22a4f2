// Marking cables in the aisle: one by one, by scanning, or down the list of a rack, bundle or loom.

/** @type {State[]} */
const MARKABLE = ["pulled", "plugged", "failed"];

const work = {
  /** @type {State | undefined} What a scan marks. A reload forgets it, so nobody marks by accident. */
  scanMarks: undefined,
  outcome: "",
  refused: false,
  /** @type {string | undefined} The key of the action that the bar's Undo takes back. */
  undoable: undefined,
};

/** Say what a press or a scan did. @param {string} outcome @param {Action} [action] */
function tell(outcome, action, refused = false) {
  Object.assign(work, { outcome, undoable: action?.key, refused });
  refresh();
}

/** The label may show either. @param {Cable} cable */
const idAndNumber = ({ name, number }) => (number ? `${name} (${number})` : name);

/** @param {Cable[]} list */
const cablesText = (list) => (list.length === 1 ? idAndNumber(list[0]) : counted(list.length, "cable"));

/** @param {Cable[]} list @param {State} state @param {Details} [details] */
function markCables(list, state, details) {
  const only = list.length === 1 ? list[0] : undefined;
  const before = only && stateOf(only);
  const legs = only && only.legs.length > 1 ? ", with all its legs" : "";
  const lost = before !== state && (before === "failed" || before === "tested") ? ` It was ${before}.` : "";
  const action = addAction(list.map((cable) => ({ cable: cable.name, state, ...(details ?? detailsOf(cable)) })));
  tell(`${cablesText(list)} marked ${state}${legs}.${lost}`, action);
}

/** @param {Action} action @param {Cable[]} list */
function takeBack(action, list) {
  undoAction(action, list);
  tell(list.length === 1 ? `${cablesText(list)} is ${stateOf(list[0])} again.` : `The marks on ${cablesText(list)} are taken back.`);
}

/** @param {Cable} cable @param {State} state */
const hasReached = (cable, state) => (state === "pulled" || state === "plugged" ? REACHED[state] : [state]).includes(stateOf(cable));

/**
 * A scan never sets a cable back, as the second label of a plugged cable would, and never clears a failure.
 * @param {string} text @param {Hit[]} hits
 */
function markScanned(text, hits) {
  const state = work.scanMarks;
  if (!state) return;
  const exact = hits.filter((hit) => hit.exact);
  const cable = exact[0]?.cable;
  if (!cable) tell(`Nothing marked: “${text.trim()}” is not a cable of this plan.`, undefined, true);
  else if (exact.some((hit) => hit.cable && hit.cable !== cable)) tell(`Nothing marked: “${text.trim()}” can mean two cables.`, undefined, true);
  else if (hasReached(cable, state)) tell(`${idAndNumber(cable)} is ${stateOf(cable)} already.`);
  else if (stateOf(cable) === "failed") tell(`Nothing marked: ${idAndNumber(cable)} has failed. Once it is mended, press ${capital(state)} on its page.`, undefined, true);
  else markCables([cable], state);
}

/** @param {string} label @param {string} value @param {(value: string) => void} changed */
function textField(label, value, changed) {
  const input = html("input", { type: "text", value, maxlength: 200, autocomplete: "off", enterkeyhint: "done" });
  input.addEventListener("change", () => changed(input.value.trim()));
  // A scanned serial ends with Enter, and the next scan must not land behind it.
  input.addEventListener("keydown", (event) => event.key === "Enter" && input.blur());
  return html("label", { class: "field" }, label, input);
}

const nameField = () => textField("Your name or crew", kept.by, (name) => {
  kept.by = name;
  withStorage((storage) => storage.setItem(NAME_KEY, name));
});

/** @param {Cable} cable */
function markButtons(cable) {
  const states = MARKABLE.map((state) => {
    const one = button(capital(state), () => stateOf(cable) !== state && markCables([cable], state), { class: state });
    return watch(one, () => one.setAttribute("aria-pressed", String(stateOf(cable) === state)));
  });
  const undo = button("Undo", () => {
    const held = ownMark(cable);
    if (held) takeBack(held.action, [cable]);
  });
  watch(undo, () => undo.setAttribute("aria-disabled", String(!ownMark(cable))));
  return html("div", { class: "presses", role: "group", "aria-label": `Mark ${cable.name}` }, states, undo);
}

const storageWarning = () => !kept.storageWorks && html("p", { class: "notice error" },
  "This browser does not let the page store marks. They are lost when it closes or reloads, so export them first.");

/** @param {Cable} cable */
function cableWork(cable) {
  if (!about.marking) return cable.record && card(null, recordLine(cable));
  const details = detailsOf(cable);
  const fields = html("div", { class: "fields" });
  /** @param {string} label @param {keyof Details} key */
  const detail = (label, key) => textField(label, details[key], (value) => {
    details[key] = value;
    markCables([cable], stateOf(cable), details);
  });
  // The fields follow an Undo, and a mark from another tab.
  watch(fields, () => {
    const now = detailsOf(cable);
    if (fields.firstChild && JSON.stringify(now) === JSON.stringify(details)) return;
    Object.assign(details, now);
    fields.replaceChildren(nameField(), detail("Note", "note"), detail("Part fitted, if not the planned one", "part"), detail("Serial", "serial"));
  });
  const own = live(() => {
    const held = ownMark(cable);
    return held && html("p", { class: "entry" }, soft(held.action.exported ? "On this device, exported: " : "On this device: "), entryText(held.entry));
  });
  return html("section", { class: classes("card", !cable.record && "screen") }, markButtons(cable), storageWarning(),
    html("details", { class: "screen more" }, html("summary", null, "Name, note, part and serial"), fields,
      cable.legs.length > 1 && note("A mark is for the whole cable, with all its legs.")),
    own, recordLine(cable));
}

/** @param {Cable} cable @param {Rack} [rack] The rack whose end comes first. */
function workRow(cable, rack) {
  /** @param {Device} device @param {string} port */
  const end = (device, port) => `${placeText(device)} ${device.name} ${port}`;
  const legs = cable.legs.map(({ number, a, aPort, b, bPort }) => {
    const [near, far] = b.rack === rack && a.rack !== rack ? [end(b, bPort), end(a, aPort)] : [end(a, aPort), end(b, bPort)];
    return html("div", null, number > 0 && soft(`Leg ${number}: `), html("b", null, near), html("br"), soft(`to ${far}`));
  });
  return html("div", { class: "task" },
    html("div", null, cableLink(cable.name), cable.number && ` ${cable.number}`, soft(` ${lengthText(cable)} `), live(() => stateBadge(stateOf(cable)), "span"), legs),
    markButtons(cable));
}

/** A rack's cables device by device from the top, each in the order of its ports. @param {Rack} rack */
function inRackOrder(rack) {
  /** @param {Cable} cable */
  function place(cable) {
    const { a, aPort, b, bPort } = cable.legs.find((leg) => leg.a.rack === rack || leg.b.rack === rack) ?? cable.legs[0];
    const [device, port] = a.rack === rack ? [a, aPort] : [b, bPort];
    return { cable, depth: rack.fromTop ? device.u : -device.u, text: `${device.name} ${port}` };
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  return cablesAt(rack).map(place).sort((one, other) => one.depth - other.depth || compare(one.text, other.text)).map(({ cable }) => cable);
}

/** @param {string} kind @param {string} name @param {string} [filter] */
function workList(kind, name, filter) {
  const rack = kind === "rack" ? rackNamed.get(name) : undefined;
  const group = kind === "bundle" ? bundleNamed.get(name) : kind === "loom" ? loomNamed.get(name) : undefined;
  const all = rack ? inRackOrder(rack) : group?.cables;
  if (!all) return null;
  /** @type {[string, string, Cable[]][]} */
  const filters = [
    ["", "All", all],
    ["pull", "To pull", all.filter((cable) => stateOf(cable) === "planned")],
    ["plug", "To plug", all.filter((cable) => !hasReached(cable, "plugged"))],
    ["failed", "Failed", all.filter((cable) => stateOf(cable) === "failed")],
  ];
  const chosen = filters.find(([key]) => key === filter) ?? filters[0];
  const unpulled = () => all.filter((cable) => stateOf(cable) === "planned");
  const pullAll = button("", () => unpulled().length > 0 && markCables(unpulled(), "pulled"));
  watch(pullAll, () => {
    pullAll.textContent = unpulled().length ? `Mark ${counted(unpulled().length, "planned cable")} pulled` : "No cable is left to pull";
  });
  return [
    heading(`Cables of ${kind} ${name}`, counted(all.length, "cable"), anchor(`the ${kind}`, kind, name), anchor("export", "work")),
    all.length > 0 && card(null, live(() => progressBar(all)), html("div", { class: "fields screen" }, nameField()), storageWarning(), group && html("p", null, pullAll)),
    chips(filters.map(([key, text]) => [text, address("work", kind, name, key), key === chosen[0]])),
    card(null, chosen[2].length ? paged(chosen[2], 50, html("div"), (cable) => workRow(cable, rack)) : "No cables."),
  ];
}

/** @param {string} kind @param {string} name */
const workLink = (kind, name) => about.marking && anchor("work through its cables", "work", kind, name);

/** @param {Action} action */
const editionText = ({ issue }) => (issue ? `issue ${issue}` : "a draft");

/** The marks of one issue or draft, with the ways to get them off the device. @param {string} edition */
function exportBox(edition) {
  const text = html("textarea", { readonly: "", rows: 6, "aria-label": "The marks as CSV" });
  text.addEventListener("focus", () => text.select());
  text.addEventListener("copy", () => text.selectionEnd - text.selectionStart === text.value.length && noteExported(edition));
  const count = html("p");
  const remove = button("Remove from this device", () =>
    confirm("Remove these marks from this device? Do so only once their export is in the record.") && dropActions(actionsOf(edition)));
  const tools = html("div", { class: "screen" }, html("div", { class: "chips" }, button("Export", () => download(edition), { class: "main" }), remove),
    html("details", { class: "more" }, html("summary", null, "Copy as text, if no file arrives"), text));
  return watch(html("div", { "data-edition": edition }, count, tools), () => {
    const [total, waiting] = [newestOf(actionsOf(edition)).size, unexported(actionsOf(edition))];
    count.textContent = total ? `${counted(total, "cable")} marked, ${waiting ? `${number(waiting)} not exported yet` : "all exported"}.` : "No marks.";
    tools.hidden = !total;
    remove.hidden = waiting > 0;
    text.value = exportText(edition);
  });
}

/** @param {string} [kind] @param {string} [name] @param {string} [filter] */
function workView(kind, name = "", filter) {
  if (!about.marking) return null;
  if (kind) return workList(kind, name, filter);
  const modes = [undefined, ...MARKABLE].map((state) => {
    const one = button(state ? capital(state) : "Nothing", () => {
      work.scanMarks = state;
      tell("");
    }, { class: state });
    return watch(one, () => one.setAttribute("aria-pressed", String(work.scanMarks === state)));
  });
  const others = [...groupBy(kept.actions, (action) => action.edition)].filter(([edition]) => edition !== about.edition);
  const newestFirst = () => [...kept.newest.values()].sort((one, other) => other.action.order - one.action.order);
  const failed = cables.filter((cable) => stateOf(cable) === "failed");
  return [
    heading("Work", "mark cables here, then export the marks for ibgen record"),
    others.map(([edition, [action]]) => card(`Marks made on ${editionText(action)}`, exportBox(edition),
      note("This page shows another version of the plan, so they do not count here."))),
    html("section", { class: "card screen" }, html("h2", null, "Each scan marks the cable as"),
      html("div", { class: "presses", role: "group", "aria-label": "Each scan marks the cable as" }, modes), storageWarning(),
      html("div", { class: "fields" }, nameField()),
      note("Scan a label, or type an id or number and press Enter. ",
        !canScan() && "This browser cannot read codes with the camera: use a scanner that acts as a keyboard.")),
    card("Marks on this device", exportBox(about.edition), live(() => kept.newest.size > 0 && table(newestFirst(), [
      ["Cable", ({ entry }) => cableLink(entry.cable)], ["Mark", ({ entry }) => entryText(entry), "prose"]], 5))),
    live(() => progressCard(cables, note(anchor("By rack and bundle", "floor")))),
    failed.length > 0 && card("Failed", legTable(failed, 5)),
    card("Work through a rack", rackProgressTable((rack) => anchor(rack.name, "work", "rack", rack.name))),
  ];
}

/** @param {(rack: Rack) => Child} link */
const rackProgressTable = (link) => table(racks.filter((rack) => cablesAt(rack).length), [
  ["Rack", link], ["Cables", (rack) => number(cablesAt(rack).length), "number"], ...progressColumns(cablesAt)]);

/** What could lose marks, shown above every view. */
function workAlerts() {
  const atRisk = unexported([...kept.unsaved.values()]);
  const waiting = [...groupBy(kept.actions, (action) => action.edition)].filter(([edition, own]) => edition !== about.edition && unexported(own));
  /** @param {string} level @param {string} text */
  const alert = (level, text) => html("p", { class: `notice ${level}` }, text, " ", anchor("Export", "work"));
  return [
    atRisk > 0 && alert("error", `This browser did not store ${counted(atRisk, "mark")}. Export before you close or reload the page.`),
    waiting.map(([, own]) => alert("warning", `Not exported yet: ${counted(unexported(own), "mark")} made on ${editionText(own[0])}.`)),
    kept.unreadable > 0 && html("p", { class: "notice error" }, `${counted(kept.unreadable, "stored mark")} cannot be read, and no export holds that work. Check your last cables.`),
  ];
}

/** The bar at the foot of the screen: what a scan will do, and what the last scan or press did. */
function outcomeBar() {
  const text = html("span", { role: "status" });
  const mode = html("a", { href: address("work") });
  const last = () => kept.actions.find((action) => action.key === work.undoable);
  const undo = button("Undo", () => {
    const action = last();
    if (action) takeBack(action, action.entries.flatMap((entry) => cableNamed.get(entry.cable) ?? []));
  });
  const bar = html("aside", { id: "outcome", class: "screen" }, html("div", null, text, mode), undo);
  return watch(bar, () => {
    const action = last();
    const said = action && kept.unsaved.has(action.key) && !action.exported ? `${work.outcome} Not stored: export before you close the page.` : work.outcome;
    if (text.textContent !== said) text.textContent = said;
    mode.textContent = work.scanMarks ? `Each scan marks ${work.scanMarks}` : "";
    undo.hidden = !action;
    bar.hidden = !said && !work.scanMarks;
    bar.classList.toggle("refused", work.refused);
  });
}

function startWork() {
  openStorage();
  const tab = html("a", { href: address("work") });
  $("nav").append(watch(tab, () => {
    const waiting = unexported(actionsOf(about.edition));
    tab.replaceChildren("Work", waiting ? html("small", { title: "Not exported yet" }, ` ${number(waiting)}`) : "");
  }));
  $("main").before(html("div", { id: "alerts", class: "screen", role: "alert" }, live(workAlerts)));
  document.body.append(outcomeBar());
  addEventListener("hashchange", () => tell(""));
}
