// The entity tree. Only the rows in sight exist, and only those near them are fetched.

import { get, select, state } from "./api.js";
import { byId, grouped, make, setChoices } from "./dom.js";

const rowHeight = 24;
/** Browsers limit an element's height, so a longer list scrolls more than a row for each row's height. */
const tallest = 8e6;
const margin = 60;

/** @typedef {{id: string, name: string, depth: number, children: number, disabled: boolean, components: string[]}} Row */

const tree = byId("tree", HTMLElement);
const search = byId("search", HTMLInputElement);
const filter = byId("filter", HTMLSelectElement);

/** @type {Map<string, "with" | "without">} */
const filters = new Map();
/** @type {Set<string>} */
const open = new Set();
/** @type {{first: number, total: number, rows: Row[]}} */
let page = { first: 0, total: 0, rows: [] };
let requests = 0;
let waiting = false;

const rowsInSight = () => Math.max(Math.floor(tree.clientHeight / rowHeight), 1);
const hiddenRows = () => Math.max(page.total - rowsInSight(), 0);
const scrollRange = () => Math.max(tree.scrollHeight - tree.clientHeight, 1);
const firstInSight = () => Math.round((tree.scrollTop / scrollRange()) * hiddenRows());
const isTree = () => filters.size === 0 && search.value.trim() === "";

/** @param {Row} row */
function toggle(row) {
  if (!open.delete(row.id) && row.children > 0) open.add(row.id);
  state.refresh();
}

/** @param {Row} row */
function rowElement(row) {
  const opens = isTree() && row.children > 0;
  const twisty = make("span", { className: "twisty", onpointerdown: () => toggle(row) }, opens ? (open.has(row.id) ? "▾" : "▸") : "");
  twisty.style.marginLeft = `${Math.min(row.depth, 12) * 14}px`;
  const summary = [row.name ? row.id : "", ...row.components].join(" ");
  return make(
    "div",
    {
      id: `row-${row.id}`,
      className: row.disabled ? "row disabled" : "row",
      role: "treeitem",
      ariaLevel: String(row.depth + 1),
      ariaSelected: String(row.id === state.selected),
      ariaExpanded: opens ? String(open.has(row.id)) : null,
      // Not on click: the row may be replaced before the button comes up.
      onpointerdown: () => select(row.id),
    },
    twisty,
    make("span", { className: "name" }, row.name || row.id),
    summary,
  );
}

let drawn = "";

function draw() {
  byId("tree-height", HTMLElement).style.height = `${Math.min(page.total * rowHeight, tallest)}px`;
  const start = Math.max(firstInSight() - page.first, 0);
  const rows = page.rows.slice(start, start + rowsInSight());
  const key = JSON.stringify([rows, state.selected, [...open], isTree()]);
  if (key !== drawn) byId("tree-rows", HTMLElement).replaceChildren(...rows.map(rowElement));
  drawn = key;
  tree.setAttribute("aria-activedescendant", `row-${state.selected}`);
}

export async function refreshTree() {
  setChoices(filter, [["", "Filter…"], ...state.manifest.tables.map((each) => [each.of, each.of])]);
  const named = (/** @type {string} */ role) => [...filters.keys()].filter((name) => filters.get(name) === role).join();
  const first = Math.max(firstInSight() - margin, 0);
  const number = ++requests;
  const answer = await get("entities", {
    tree: true,
    offset: first,
    limit: Math.min(rowsInSight() + 2 * margin, 1000),
    search: search.value,
    with: named("with"),
    without: named("without"),
    open: [...open].slice(-300).join(),
  });
  if (number !== requests) return;
  page = { first, total: answer.total, rows: answer.entities };
  byId("tree-count", HTMLElement).textContent = `${grouped(page.total)} ${isTree() ? "shown" : "found"}`;
  draw();
}

function startAgain() {
  const chips = [...filters].map(([name, role]) => {
    const onclick = () => {
      role === "with" ? filters.set(name, "without") : filters.delete(name);
      startAgain();
    };
    return make("button", { onclick, title: role === "with" ? "Turn into: without" : "Remove" }, `${role} ${name}`);
  });
  byId("chips", HTMLElement).replaceChildren(...chips);
  tree.scrollTop = 0;
  state.refresh();
}

/** @param {number} wanted A position in the whole list. */
async function moveTo(wanted) {
  const position = Math.max(Math.min(wanted, page.total - 1), 0);
  const first = Math.min(Math.max(firstInSight(), position - rowsInSight() + 1), position);
  tree.scrollTop = (first / Math.max(hiddenRows(), 1)) * scrollRange();
  // Scrolling asks too, and an answer that a later request has overtaken is dropped.
  for (let tries = 0; tries < 5 && !page.rows[position - page.first]; ++tries) await refreshTree();
  select(page.rows[position - page.first]?.id);
  draw();
}

tree.onscroll = async () => {
  draw();
  const first = firstInSight();
  if (waiting || (first >= page.first && first + rowsInSight() <= page.first + page.rows.length)) return;
  waiting = true;
  await refreshTree().catch(state.refresh);
  waiting = false;
  if (firstInSight() !== first) tree.dispatchEvent(new Event("scroll"));
};

tree.onkeydown = (/** @type {KeyboardEvent} */ event) => {
  const found = page.rows.findIndex((row) => row.id === state.selected);
  const at = found < 0 ? firstInSight() - 1 : page.first + found;
  /** @type {Record<string, number>} */
  const moves = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + rowsInSight(), PageUp: at - rowsInSight(), Home: 0, End: page.total };
  if (event.key in moves) {
    moveTo(moves[event.key]).catch(state.refresh);
  } else if (found >= 0 && event.key === (open.has(page.rows[found].id) ? "ArrowLeft" : "ArrowRight")) {
    toggle(page.rows[found]);
  } else {
    return;
  }
  event.preventDefault();
};

search.oninput = startAgain;
search.onkeydown = async (/** @type {KeyboardEvent} */ event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  tree.focus();
  page.rows = [];
  while (page.rows.length === 0 && page.total !== 0) await refreshTree();
  await moveTo(0);
};
filter.onchange = () => {
  if (filter.value) filters.set(filter.value, "with");
  filter.value = "";
  startAgain();
};
