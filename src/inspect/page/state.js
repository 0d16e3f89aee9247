// What the parts of the page share: the user's choices, which live in the URL, and the game's status.

import { messageOf, post } from "./api.js";
import { h } from "./dom.js";

/**
 * @typedef {{id: number, tick: number, change: string, half_run: boolean}} UndoPoint
 *
 * @typedef {object} Status
 * @property {number} tick The one that every part has been loaded at.
 * @property {boolean} [isPast]
 * @property {boolean} [isAwaited] The game has not answered yet.
 * @property {number} entities
 * @property {boolean} live
 * @property {boolean} paused
 * @property {boolean} read_only
 * @property {number} history_every
 * @property {number[]} ticks
 * @property {number[]} serials
 * @property {string | null} [failure]
 * @property {boolean} [recording]
 * @property {string[]} [switched]
 * @property {UndoPoint[]} [undo]
 * @property {UndoPoint[]} [redo]
 */

/**
 * A part of the page. `load` reads what it needs of one tick, and `render` describes that.
 * @template Data
 * @typedef {{load: (status: Status) => Promise<Data>, render: (data: Data) => import("./dom.js").Content}} Part
 */

const defaults = {
  view: "",
  /** Empty for the present. */
  tick: "",
  /** The selected entity. */
  id: "",
  search: "",
  with: "",
  without: "",
  /** The field that is mapped. */
  map: "",
  sql: "",
  /** A path or a query, and the entity of the path. */
  chart: "",
  chart_id: "",
  event: "",
  event_search: "",
  hidden_events: "",
  /** What Changes compares with, and its filters. */
  from: "",
  changed_type: "",
  changed_id: "",
};

/** @returns {typeof defaults} */
const readUrl = () => ({
  ...defaults,
  ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
});

export const choices = readUrl();

export const game = {
  /** @type {Status} */
  status: {
    isAwaited: true,
    tick: 0,
    entities: 0,
    live: false,
    paused: false,
    read_only: true,
    history_every: 0,
    ticks: [],
    serials: [],
  },
  /** @type {{components: string[], relations: string[], resources: string[], positions: string[]}} */
  types: { components: [], relations: [], resources: [], positions: [] },
  /** @type {string[]} */
  blueprints: [],
};

/** The page's loop fills these in. */
export const page = {
  /** Brings the elements up to date with what has been loaded. */
  render: () => {},
  /** Loads again at once, and resolves when that has been rendered. */
  refresh: async () => {},
  /** @type {{text: string, isError: boolean, until: number}} */
  toast: { text: "", isError: false, until: 0 },
};

let pendingUrl = 0;

function currentUrl() {
  const chosen = Object.entries(choices).filter(([, value]) => value !== "");
  return `${location.pathname}${location.search}#${new URLSearchParams(chosen)}`;
}

function flushUrl() {
  clearTimeout(pendingUrl);
  pendingUrl = 0;
  history.replaceState(null, "", currentUrl());
}

/**
 * Changes some choices, as a step that the browser's Back undoes.
 * @param {Partial<typeof defaults>} changes
 */
export function navigate(changes) {
  flushUrl();
  const before = currentUrl();
  Object.assign(choices, changes);
  if (currentUrl() !== before) history.pushState(null, "", currentUrl());
  page.render();
  return page.refresh();
}

/**
 * The same without a step, for typing and dragging. Browsers limit how often the URL may change.
 * @param {Partial<typeof defaults>} changes
 */
export function adjust(changes) {
  Object.assign(choices, changes);
  pendingUrl ||= setTimeout(flushUrl, 100);
  page.render();
  return page.refresh();
}

addEventListener("popstate", () => {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  adjust(readUrl());
});

/** @param {string} list With commas. */
export const itemsOf = (list) => list.split(",").filter(Boolean);

/**
 * The list with an item added, or taken out if it was there.
 * @param {string} list
 * @param {string} item
 */
export function toggled(list, item) {
  const items = new Set(itemsOf(list));
  if (!items.delete(item)) items.add(item);
  return [...items].join();
}

/** Whether what is shown can be changed. */
export const canEdit = () => !game.status.read_only && !game.status.isPast && choices.tick === "";

/**
 * @param {string} text
 * @param {boolean} [isError]
 */
export function announce(text, isError = false) {
  page.toast = { text, isError, until: Date.now() + 6000 };
  page.render();
}

/**
 * Posts a change, and shows its outcome. It gives undefined if the change was refused.
 * @param {string} name
 * @param {import("./api.js").Arguments} [body]
 */
export async function act(name, body) {
  const answer = await post(name, body).catch((error) => announce(messageOf(error), true));
  await page.refresh();
  return answer;
}

/**
 * @param {string} id
 * @param {string} [name]
 */
export const entityLink = (id, name = "") =>
  h("button.link", { onclick: () => navigate({ id }) }, name ? `${name} ${id}` : id);

/**
 * With each handle in it as a link.
 * @param {string} text
 */
export const withLinks = (text) =>
  text.split(/\b(\d+v\d+)\b/).map((part, i) => (i % 2 ? entityLink(part) : part));
