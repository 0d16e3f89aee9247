// The entity tree, with its search and filters. Only the rows in sight exist, and only those near
// them are loaded.

import { get } from "./api.js";
import { dropDown, grouped, h } from "./dom.js";
import { startPlacing } from "./map.js";
import { act, adjust, canEdit, choices, game, itemsOf, navigate, page, toggled } from "./state.js";

/**
 * @typedef {{id: string, name: string, depth: number, children: number, disabled: boolean, components: string[]}} Row
 * @typedef {{first: number, total: number, entities: Row[]}} Rows
 */

const rowHeight = 24;
/** Browsers limit an element's height, so a longer list scrolls by more than a row for each row's height. */
const tallest = 8e6;
const margin = 60;
/** As many as fit in a request. */
const mostOpen = 300;

/** @type {Set<string>} */
const open = new Set();
/** @type {Rows} */
let shown = { first: 0, total: 0, entities: [] };
let blueprint = "";

const scroller = () => document.getElementById("tree") ?? document.documentElement;
const rowsInSight = () => Math.max(Math.floor(scroller().clientHeight / rowHeight), 1);
const hiddenRows = () => Math.max(shown.total - rowsInSight(), 0);
const scrollRange = () => Math.max(scroller().scrollHeight - scroller().clientHeight, 1);
const firstInSight = () => Math.round((scroller().scrollTop / scrollRange()) * hiddenRows());
const isTree = () => !choices.with && !choices.without && choices.search.trim() === "";

/** @param {Row} row */
function toggle(row) {
  if (!open.delete(row.id) && row.children > 0) open.add(row.id);
  if (open.size > mostOpen) open.delete([...open][0]);
  page.refresh();
}

/** @param {Row} row */
function renderRow(row) {
  const opens = isTree() && row.children > 0;
  const properties = {
    key: row.id,
    id: `row-${row.id}`,
    className: row.disabled ? "disabled" : "",
    role: "treeitem",
    ariaLevel: String(row.depth + 1),
    ariaSelected: String(row.id === choices.id),
    ariaExpanded: opens ? String(open.has(row.id)) : undefined,
    // Not on click: in a running game, the row may move before the button comes up.
    onpointerdown: () => navigate({ id: row.id }),
  };
  return h(
    "div.row",
    properties,
    h(
      "span.twisty",
      {
        style: { marginLeft: `${Math.min(row.depth, 12) * 14}px` },
        onpointerdown: () => toggle(row),
      },
      opens && (open.has(row.id) ? "▾" : "▸"),
    ),
    h("span.name", {}, row.name || row.id),
    [row.name ? row.id : "", ...row.components].join(" "),
  );
}

/** @param {number} wanted A position in the whole list. */
async function moveTo(wanted) {
  const position = Math.max(Math.min(wanted, shown.total - 1), 0);
  const first = Math.min(Math.max(firstInSight(), position - rowsInSight() + 1), position);
  scroller().scrollTop = (first / Math.max(hiddenRows(), 1)) * scrollRange();
  if (!shown.entities[position - shown.first]) await page.refresh();
  const row = shown.entities[Math.min(position, shown.total - 1) - shown.first];
  if (row) adjust({ id: row.id });
}

/** @param {KeyboardEvent} event */
function onTreeKey(event) {
  const found = shown.entities.findIndex((row) => row.id === choices.id);
  const at = found < 0 ? firstInSight() - 1 : shown.first + found;
  /** @type {Record<string, number>} */
  const moves = {
    ArrowDown: at + 1,
    ArrowUp: at - 1,
    PageDown: at + rowsInSight(),
    PageUp: at - rowsInSight(),
    Home: 0,
    End: shown.total,
  };
  if (event.key in moves) moveTo(moves[event.key]);
  else if (found >= 0 && event.key === (open.has(choices.id) ? "ArrowLeft" : "ArrowRight"))
    toggle(shown.entities[found]);
  else return;
  event.preventDefault();
}

function onScroll() {
  page.render();
  const start = firstInSight() - shown.first;
  if (start < 0 || start + rowsInSight() > shown.entities.length) page.refresh();
}

function searchBox() {
  return h("input", {
    id: "search",
    type: "search",
    ariaLabel: "Search",
    placeholder: "Name, component or handle (/)",
    value: choices.search,
    oninput: (/** @type {any} */ event) => {
      scroller().scrollTop = 0;
      adjust({ search: event.target.value });
    },
    onkeydown: async (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      scroller().focus();
      await page.refresh();
      if (shown.first === 0 && shown.total > 0) navigate({ id: shown.entities[0].id });
    },
  });
}

/** @param {"with" | "without"} role */
function filter(role) {
  const change = (/** @type {string} */ name) => {
    scroller().scrollTop = 0;
    navigate({ [role]: toggled(choices[role], name) });
  };
  const used = itemsOf(`${choices.with},${choices.without}`);
  const names = [...game.types.components, ...game.types.relations].filter(
    (name) => !used.includes(name),
  );
  const label = role === "with" ? "With" : "Without";
  return {
    list: dropDown({ ariaLabel: label, value: "" }, [["", `${label}…`], ...names], change),
    chips: itemsOf(choices[role]).map((name) =>
      h(
        "button.chip",
        { key: role + name, title: "Remove this filter", onclick: () => change(name) },
        `${role} ${name} ✕`,
      ),
    ),
  };
}

function spawnBar() {
  const disabled = !canEdit();
  const spawn = async () => {
    const answer = await act("spawn", { blueprint });
    if (answer) navigate({ id: answer.id });
  };
  return h(
    "div.bar",
    {},
    dropDown(
      { ariaLabel: "Blueprint to spawn", disabled, value: blueprint },
      [["", "(empty)"], ...game.blueprints],
      (name) => {
        blueprint = name;
      },
    ),
    h("button", { disabled, onclick: spawn }, "Spawn"),
    h(
      "button",
      {
        disabled: disabled || game.types.positions.length === 0,
        title: "Spawn it where you click on the map",
        onclick: () => startPlacing(blueprint),
      },
      "Place",
    ),
  );
}

/** @type {import("./state.js").Part<Rows>} */
export const entityTree = {
  async load({ tick }) {
    const first = Math.max(firstInSight() - margin, 0);
    const limit = Math.min(rowsInSight() + 2 * margin, 1000);
    const { search, without } = choices;
    return {
      first,
      ...(await get("entities", {
        tick,
        tree: true,
        offset: first,
        limit,
        search,
        with: choices.with,
        without,
        open: [...open].join(),
      })),
    };
  },

  render(rows) {
    shown = rows;
    const filters = [filter("with"), filter("without")];
    const start = Math.max(firstInSight() - rows.first, 0);
    return [
      h("div.bar", {}, searchBox()),
      h(
        "div.bar",
        {},
        filters.map((each) => each.list),
      ),
      h(
        "div.bar.wraps",
        {},
        filters.map((each) => each.chips),
      ),
      h(
        "div",
        {
          id: "tree",
          role: "tree",
          tabIndex: 0,
          ariaLabel: "Entity tree",
          "aria-activedescendant": `row-${choices.id}`,
          onscroll: onScroll,
          onkeydown: onTreeKey,
        },
        h(
          "div",
          {
            id: "tree-height",
            style: { height: `${Math.min(rows.total * rowHeight, tallest)}px` },
          },
          h(
            "div",
            { id: "tree-rows" },
            rows.entities.slice(start, start + rowsInSight()).map(renderRow),
          ),
        ),
      ),
      h(
        "footer",
        {},
        h(
          "span.faint",
          { id: "tree-count" },
          `${grouped(rows.total)} ${isTree() ? "shown" : "found"}`,
        ),
        !game.status.read_only && spawnBar(),
      ),
    ];
  },
};
