// The marks that a technician makes on this device: keeping them, taking them back, and exporting them.
// The code calls one an entry, since `marks` are the changes and faults of a review.

const EXPORT_COLUMNS = /** @type {const} */ (["cable", "state", "part", "serial", "by", "date", "note", "issue"]);
// Each action has a key of its own, so two tabs never overwrite each other. Later versions must read these keys.
const KEY_PREFIX = `ibgen.marks.1/${about.name}/`;
const NAME_KEY = "ibgen.by";

const kept = {
  /** @type {Action[]} Of every issue of this plan, oldest first. */
  actions: [],
  /** @type {Map<string, Action>} What the browser refused to store, by key. */
  unsaved: new Map(),
  /** @type {Map<string, Held>} The newest entry of each cable in this issue. */
  newest: new Map(),
  unreadable: 0,
  storageWorks: true,
  by: "",
};

/** Storage can be switched off or full, and then any use of it throws. @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
    return true;
  } catch {
    return false;
  }
}

/** @param {Action[]} actions @returns {Map<string, Held>} */
const newestOf = (actions) => new Map(actions.flatMap((action) => action.entries.map((entry) => [entry.cable, { entry, action }])));
/** @param {string} edition */
const actionsOf = (edition) => kept.actions.filter((action) => action.edition === edition);
/** How many cables have a mark that no export holds. @param {Action[]} actions */
const unexported = (actions) => [...newestOf(actions).values()].filter(({ action }) => !action.exported).length;

/** @param {Action[]} actions */
function setActions(actions) {
  kept.actions = actions.sort((one, other) => one.order - other.order);
  kept.newest = newestOf(actionsOf(about.edition));
  refresh();
}

/** @param {string} key @param {string} text @returns {Action | undefined} */
function parsedAction(key, text) {
  try {
    /** @type {Action} */
    const action = JSON.parse(text);
    return action.entries.every((entry) => STATES.includes(entry.state)) ? { ...action, key } : undefined;
  } catch {
    return undefined;
  }
}

function loadActions() {
  const found = new Map();
  withStorage((storage) => {
    kept.by = storage.getItem(NAME_KEY) ?? kept.by;
    for (const [key, text] of Object.entries(storage)) if (key.startsWith(KEY_PREFIX)) found.set(key, parsedAction(key, text));
  });
  kept.unreadable = [...found.values()].filter((action) => !action).length;
  setActions([...new Map([...found, ...kept.unsaved]).values()].filter(Boolean));
}

/** @param {Action} action */
function saveAction(action) {
  const { key, ...stored } = action;
  if (withStorage((storage) => storage.setItem(key, JSON.stringify(stored)))) kept.unsaved.delete(key);
  else kept.unsaved.set(key, action);
}

/** @param {Action[]} actions */
function dropActions(actions) {
  const dropped = new Set(actions.map((action) => action.key));
  for (const key of dropped) {
    withStorage((storage) => storage.removeItem(key));
    kept.unsaved.delete(key);
  }
  setActions(kept.actions.filter((action) => !dropped.has(action.key)));
}

/** ISO 8601 in the device's own time, with its offset. @param {number} time */
function localTime(time) {
  const east = -new Date(time).getTimezoneOffset();
  const offset = new Date(Math.abs(east) * 60_000).toISOString().slice(11, 16);
  return `${new Date(time + east * 60_000).toISOString().slice(0, 19)}${east < 0 ? "-" : "+"}${offset}`;
}

/** Store what one press or scan did. @param {Omit<Entry, "by" | "date">[]} rows */
function addAction(rows) {
  const entries = rows.map((row) => {
    // The record takes the later row, so a mark is dated after an exported one, even if the clock was set back.
    const exported = kept.newest.get(row.cable);
    const earliest = exported ? Date.parse(exported.entry.date) + (exported.action.exported ? 1000 : 0) : 0;
    return { ...row, by: kept.by, date: localTime(Math.max(Date.now(), earliest)) };
  });
  const order = Math.max(Date.now(), (kept.actions.at(-1)?.order ?? 0) + 1);
  const key = `${KEY_PREFIX}${order}-${Math.random().toString(36).slice(2)}`;
  const action = { key, order, edition: about.edition, issue: about.stamp, exported: false, entries };
  saveAction(action);
  setActions([...kept.actions, action]);
  return action;
}

/** What a new mark keeps of the one before it. @param {Cable} cable @returns {Details} */
function detailsOf(cable) {
  const { part, serial, note } = ownMark(cable)?.entry ?? UNMARKED;
  return { part, serial, note };
}

/** Take back an action's marks on these cables. @param {Action} action @param {Cable[]} list */
function undoAction(action, list) {
  const names = new Set(list.map((cable) => cable.name));
  if (action.exported) {
    // The record may hold them by now, and only a later row corrects it.
    const before = newestOf(actionsOf(about.edition).filter(({ order }) => order < action.order));
    addAction(list.map((cable) => {
      const { state, part, serial, note } = before.get(cable.name)?.entry ?? cable.record ?? UNMARKED;
      return { cable: cable.name, state, part, serial, note };
    }));
    return;
  }
  action.entries = action.entries.filter((entry) => !names.has(entry.cable));
  if (action.entries.length) saveAction(action);
  dropActions(action.entries.length ? [] : [action]);
}

/** This device's mark on a cable, unless the record has it by now, or a later one. @param {Cable} cable */
function ownMark(cable) {
  const held = kept.newest.get(cable.name);
  const overtaken = held?.action.exported && Date.parse(cable.record?.date ?? "") >= Date.parse(held.entry.date);
  return overtaken ? undefined : held;
}

/** @param {Cable} cable */
const stateOf = (cable) => (ownMark(cable)?.entry ?? cable.record ?? UNMARKED).state;

/** As in ibgen's other CSV files, text that a spreadsheet would run gets an apostrophe. @param {string} text */
function csvCell(text) {
  const safe = /^[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** Each cable's newest mark, exported before or not: a download can fail without the page knowing. @param {string} edition */
function exportText(edition) {
  const rows = [...newestOf(actionsOf(edition)).values()].map(({ entry, action }) =>
    EXPORT_COLUMNS.map((column) => csvCell(column === "issue" ? action.issue : entry[column])));
  return [EXPORT_COLUMNS, ...rows].map((row) => `${row.join(",")}\r\n`).join("");
}

/** @param {string} edition */
function noteExported(edition) {
  for (const action of actionsOf(edition).filter(({ exported }) => !exported)) {
    action.exported = true;
    saveAction(action);
  }
  refresh();
}

/** @param {string} edition */
function download(edition) {
  // The byte order mark makes Excel read a name's accents.
  const file = new Blob(["\ufeff", exportText(edition)], { type: "text/csv" });
  const when = localTime(Date.now()).slice(0, 19).replace(/[-:]/g, "");
  html("a", { href: URL.createObjectURL(file), download: `${about.name}-marks-${edition}-${when}.csv` }).click();
  noteExported(edition);
}

function openStorage() {
  kept.storageWorks = withStorage((storage) => {
    storage.setItem("ibgen.probe", "1");
    storage.removeItem("ibgen.probe");
  });
  loadActions();
  addEventListener("storage", ({ key }) => (key === null || key.startsWith(KEY_PREFIX)) && loadActions());
  // A page that Back restores from the browser's cache has missed those events.
  addEventListener("pageshow", (event) => event.persisted && loadActions());
  addEventListener("beforeunload", (event) => unexported([...kept.unsaved.values()]) > 0 && event.preventDefault());
}
