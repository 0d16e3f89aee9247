// The views that are tables: SQL, events, memory, and changes between ticks.

import { get, post, state } from "./api.js";
import { attempt, entityLink, grouped, make, rebuild, setChoices, table, withLinks } from "./dom.js";

/** @typedef {import("./api.js").View} View */

/** @param {string} text */
const faint = (text) => make("span", { className: "faint" }, text);

/** @param {number} count */
const rowCount = (count) => `${grouped(count)} ${count === 1 ? "row" : "rows"}`;

/** @param {number} bytes */
const size = (bytes) => (bytes >= 2 ** 20 ? `${(bytes / 2 ** 20).toFixed(1)} MiB` : `${(bytes / 1024).toFixed(1)} KiB`);

/**
 * A whole number in a column that is named like a handle is one.
 * @param {string | number | null} cell
 * @param {string} column
 */
function sqlCell(cell, column) {
  if (cell === null) return faint("NULL");
  const isHandle = /^(id|entity|parent|next_sibling|source|target)$/.test(column) && /^\d+$/.test(String(cell)) && Number(cell) >= 2 ** 32;
  return isHandle ? entityLink(`${BigInt(cell) & 0xffffffffn}v${BigInt(cell) >> 32n}`) : String(cell);
}

/** @returns {View} */
export function sqlView() {
  const value = "SELECT c.name, count(*) AS entities\nFROM components c JOIN entity_components ON component = c.id\nGROUP BY c.id ORDER BY entities DESC";
  const statement = make("textarea", { ariaLabel: "SQL statement", rows: 5, spellcheck: false, value });
  const error = make("p", { className: "error mono", role: "alert" });
  const summary = faint("Ctrl+Enter runs it.");
  const result = make("div");

  const run = () =>
    attempt(error, async () => {
      result.replaceChildren();
      summary.textContent = "";
      /** @type {{columns: string[], rows: (string | number | null)[][], truncated: boolean, changed: number}} */
      const { columns, rows, truncated, changed } = await post("sql", { sql: statement.value, tick: state.tick });
      const headings = columns.map((name, i) => (typeof rows[0]?.[i] === "number" ? ">" : " ") + name);
      summary.textContent = columns.length ? `${truncated ? "The first " : ""}${rowCount(rows.length)}` : `${rowCount(changed)} changed`;
      if (columns.length) result.append(table(headings, rows.map((row) => row.map((cell, i) => sqlCell(cell, columns[i])))));
    });
  statement.onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && (run(), event.preventDefault());
  const bar = make("div", { className: "bar" }, make("button", { onclick: run }, "Run"), summary);
  return { element: make("div", { className: "panel" }, statement, bar, error, result), refresh: async () => {} };
}

/** @returns {View} */
export function eventsView() {
  const element = make("div", { className: "panel" });
  const refresh = async () => {
    /** @type {{events: {id: string, cause: string | null, tick: number, sender: number, type: string, value: string}[]}} */
    const { events } = await get("events");
    const byEventId = new Map(events.map((event) => [event.id, event]));
    const causeOf = (/** @type {string | null} */ id) => {
      const cause = byEventId.get(id ?? "");
      return cause ? [`${cause.type} `, faint(`${cause.value}, at tick ${cause.tick}`)] : faint(id ? `event ${id}` : "");
    };
    const rows = () => events.map((event) => [String(event.tick), event.type, make("span", { className: "mono" }, ...withLinks(event.value)), event.sender ? `peer ${event.sender}` : "", causeOf(event.cause)]);
    rebuild(element, events, () =>
      events.length
        ? [faint("Newest first, and at most 16 of each type from each tick. Pause the game to read them."), table([">Tick", "Event", "Value", "Sender", "Caused by"], rows().reverse())]
        : ["No event has been sent since the page was opened."],
    );
  };
  return { element, refresh };
}

/** @returns {View} */
export function memoryView() {
  const element = make("div", { className: "panel" });
  const refresh = async () => {
    /** @type {{columns: {name: string, count: number, size: number, bytes: number, blocks: number, pooled_blocks: number, indirect: boolean, indirect_would_save: number}[]}} */
    const { columns } = await get("memory");
    const rows = () =>
      columns.map((each) => {
        const fill = each.count / (64 * each.blocks);
        const hint = each.indirect_would_save
          ? make("span", { className: "error" }, `Its arrays are mostly empty. Make it indirect, to save ${size(each.indirect_would_save)}`)
          : faint(each.indirect ? "indirect" : each.pooled_blocks ? `${Math.ceil((100 * each.pooled_blocks) / each.blocks)}% of blocks pooled` : each.size ? "" : "tag");
        return [each.name.replace("detail::", ""), grouped(each.count), `${each.size} B`, size(each.bytes), [make("meter", { value: fill, ariaLabel: "Block fill" }), `${Math.round(100 * fill)}%`], hint];
      });
    const total = columns.reduce((sum, each) => sum + each.bytes, 0);
    rebuild(element, columns, () => [faint(`${size(total)} in all, without what values own on the heap.`), table(["Component", ">Entities", ">Each", ">Memory", "Block fill", ""], rows())]);
  };
  return { element, refresh };
}

/** @returns {View} */
export function changesView() {
  const from = make("select", { ariaLabel: "Tick to compare with", onchange: () => state.refresh() });
  const every = make("input", { type: "checkbox" });
  const keep = make("label", {}, every, " Keep every tick");
  const caption = faint("");
  const body = make("div");
  let usual = 15;
  every.onchange = () => attempt(caption, () => post("history", { every: every.checked ? 1 : usual }));

  const refresh = async () => {
    if (state.historyEvery > 1) usual = state.historyEvery;
    [every.checked, keep.hidden] = [state.historyEvery === 1, state.readOnly];
    if (document.activeElement !== from) {
      setChoices(from, [["", "the one before"], ...state.ticks.map((tick) => [String(tick), `tick ${tick}`]).reverse()]);
    }
    const tick = state.tick ?? state.ticks[state.ticks.length - 1];
    /** @type {{from: number, truncated: boolean, differences: {id: string | null, path: string, left: string, right: string}[]}} */
    const answer = await get("diff", { tick, from: from.value || state.ticks[Math.max(state.ticks.indexOf(tick) - 1, 0)] });
    caption.textContent = `${answer.truncated ? "The first " : ""}${answer.differences.length} changes from tick ${answer.from} to ${tick}`;
    const value = (/** @type {string} */ style, /** @type {string} */ text) => make("span", { className: `mono ${style}` }, text);
    const rows = () => answer.differences.map((each) => [each.id ? entityLink(each.id) : faint("resource"), each.path, value("before", each.left), value("after", each.right)]);
    rebuild(body, answer, () => [table(["Entity", "Field", "Before", "After"], rows())]);
  };
  return { element: make("div", { className: "panel" }, make("div", { className: "bar" }, "Compare with", from, keep), caption, body), refresh };
}
