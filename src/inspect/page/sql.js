// The SQL console.

import { messageOf, post } from "./api.js";
import { counted, errorLine, faint, grouped, h, table } from "./dom.js";
import { adjust, choices, entityLink, game, navigate, page } from "./state.js";

/** @typedef {{columns: string[], rows: (string | number | null)[][], truncated: boolean, changed: number, tick: number}} Rows */

const example = `SELECT c.name, count(*) AS entities
FROM components c JOIN entity_components ON component = c.id
GROUP BY c.id ORDER BY entities DESC`;

/** @type {{result?: Rows, error?: string, isRunning?: boolean}} */
let outcome = {};
let hasTyped = false;

const statement = () => choices.sql || (hasTyped ? "" : example);

async function run() {
  if (outcome.isRunning) return;
  outcome = { isRunning: true };
  page.render();
  outcome = await post("sql", { sql: statement(), tick: choices.tick || undefined }).then(
    (result) => ({ result }),
    (error) => ({ error: messageOf(error) }),
  );
  page.render();
  page.refresh();
}

/**
 * A large whole number in a column that is named like a handle is one.
 * @param {string | number | null} cell
 * @param {string} column
 */
function renderCell(cell, column) {
  if (cell === null) return faint("NULL");
  const isHandle =
    /^(id|entity|parent|next_sibling|source|target)$/.test(column) &&
    /^\d+$/.test(String(cell)) &&
    Number(cell) >= 2 ** 32;
  return isHandle
    ? entityLink(`${BigInt(cell) & 0xffffffffn}v${BigInt(cell) >> 32n}`)
    : h("span.lines", {}, cell);
}

/** @param {Rows} result */
function summary({ columns, rows, truncated, changed, tick }) {
  const read =
    columns.length > 0 && `${truncated ? "The first " : ""}${counted(rows.length, "row")}`;
  const written = (changed > 0 || !read) && `${counted(changed, "row")} changed`;
  const isStill = game.status.paused || game.status.isPast;
  const age = isStill && tick !== game.status.tick ? ", which is not the tick shown" : "";
  return `${[read, written].filter(Boolean).join(", ")}, at tick ${grouped(tick)}${age}.`;
}

/** @param {Rows} result */
function resultTable({ columns, rows }) {
  const headings = columns.map((name, i) =>
    typeof rows[0]?.[i] === "number" ? { numbers: name } : name,
  );
  return table(
    headings,
    rows.map((row) => ({ cells: row.map((cell, i) => renderCell(cell, columns[i])) })),
  );
}

/** @type {import("./state.js").Part<null>} */
export const sqlView = {
  load: async () => null,

  render() {
    const { result, error, isRunning } = outcome;
    const oninput = (/** @type {any} */ event) => {
      hasTyped = true;
      adjust({ sql: event.target.value });
    };
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (event.key === "Escape") /** @type {HTMLElement} */ (event.target).blur();
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      run();
    };
    return [
      h("textarea", {
        id: "statement",
        ariaLabel: "SQL statement",
        rows: 5,
        spellcheck: false,
        value: statement(),
        oninput,
        onkeydown,
      }),
      h(
        "div.bar",
        {},
        h("button", { onclick: run }, "Run"),
        h(
          "button",
          {
            title: "Chart its one value over the kept ticks",
            onclick: () => navigate({ view: "Chart", chart: statement(), chart_id: "" }),
          },
          "Chart",
        ),
        faint(isRunning ? "Running…" : result ? summary(result) : "Ctrl+Enter runs it."),
      ),
      errorLine(error),
      result && result.columns.length > 0 && resultTable(result),
    ];
  },
};
