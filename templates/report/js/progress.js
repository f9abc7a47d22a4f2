// How far the work is, by the field record and this device's marks together.

/** @type {Record<State, string>} */
const STATE_SIGNS = { planned: "○", pulled: "◐", plugged: "●", tested: "✓", failed: "✕" };
/** The states that count as having come as far as each step. A failed cable counts for none. @type {Record<Step, State[]>} */
const REACHED = { pulled: ["pulled", "plugged", "tested"], plugged: ["plugged", "tested"], tested: ["tested"] };
const STEPS = /** @type {Step[]} */ (Object.keys(REACHED));
const STEP_RULE = "A cable counts in each rack that it ends in. Pulled includes plugged and tested cables, and plugged includes tested ones.";
/** In the order that bars stack them. @type {State[]} */
const BEGUN = ["tested", "plugged", "pulled", "failed"];

const workBegun = () => about.recorded || kept.newest.size > 0;
/** @param {State} state */
const stateBadge = (state) => html("span", { class: `badge state ${state}` }, `${STATE_SIGNS[state]} ${state}`);
/** @param {Cable[]} list @param {State[]} states */
const countIn = (list, states) => list.filter((cable) => states.includes(stateOf(cable))).length;
/** Rounded down, so that 100% means all. @param {number} count @param {number} total */
const percent = (count, total) => `${count > 0 && 100 * count < total ? "<1" : Math.floor((100 * count) / total)}%`;
/** @param {Cable[]} list @param {Step} step */
const percentAt = (list, step) => percent(countIn(list, REACHED[step]), list.length);

/** @param {Cable[]} list */
function progressBar(list) {
  const by = groupBy(list, stateOf);
  const shares = [...BEGUN, UNMARKED.state].filter((state) => by.has(state)).map((state) => ({ state, count: by.get(state)?.length ?? 0 }));
  return [
    html("div", { class: "bar", "aria-hidden": "true" }, shares.map(({ state, count }) => html("i", { class: state, style: `flex: ${count}` }))),
    html("p", { class: "shares" }, shares.map(({ state, count }) => html("span", null, stateBadge(state), ` ${number(count)} (${percent(count, list.length)})`))),
  ];
}

/** @param {Cable[]} list @param {Child} [more] */
const progressCard = (list, more) => workBegun() && list.length > 0 && card("Progress", progressBar(list), more);

/** @template T @param {(item: T) => Cable[]} cablesOf @returns {Column<T>[]} */
function progressColumns(cablesOf) {
  if (!workBegun()) return [];
  /** @param {Step} step @returns {Column<T>} */
  const column = (step) => [capital(step), (item) => cablesOf(item).length > 0 && percentAt(cablesOf(item), step), "number"];
  return [...STEPS.map(column), ["Failed", (item) => countIn(cablesOf(item), ["failed"]) || null, "number"]];
}

/** A state with what was said about it. @param {Recorded} entry */
function entryText({ state, by, date, part, serial, loss, note, remarks = [] }) {
  const when = date.replace(/T(\d\d:\d\d).*/, " $1");
  return [stateBadge(state), " ", joined([by && `by ${by}`, when, part && `fitted ${part}`, serial && `serial ${serial}`,
    loss != null && `${number(loss)} dB`, note && `“${note}”`, ...remarks], " · ")];
}

/** @param {Cable} cable */
const recordLine = ({ record }) => record && [
  html("p", { class: "entry" }, soft("In the record: "), entryText(record)),
  record.faults?.map((fault) => html("p", { class: "notice error" }, fault)),
];
