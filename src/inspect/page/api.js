// Calls to the game, and the state that all parts of the page share.

const token = new URLSearchParams(location.search).get("token") ?? "";

/**
 * @typedef {object} TypeDescription
 * @property {string} form
 * @property {[string, string][]} [fields]
 * @property {string[]} [of]
 * @property {number} [length]
 * @property {[string, string][]} [names]
 *
 * @typedef {{of: string, holds: string, type: string, description?: string}} TableDescription
 *
 * @typedef {object} View A part of the page that shows the world.
 * @property {HTMLElement} element
 * @property {() => Promise<void>} refresh
 */

export const state = {
  /** @type {number | undefined} The tick that is shown, unless that is the present. */
  tick: undefined,
  /** @type {number[]} Those that are kept. */
  ticks: [],
  /** @type {string | undefined} */
  selected: undefined,
  readOnly: true,
  historyEvery: 0,
  /** @type {{types: Record<string, TypeDescription>, tables: TableDescription[]}} */
  manifest: { types: {}, tables: [] },
  /** @type {string[]} */
  positions: [],
  /** Has the page read the world again soon. */
  refresh: () => {},
};

/** Whether what is shown can be changed. */
export const canEdit = () => !state.readOnly && state.tick === undefined;

/** @param {string | undefined} id */
export function select(id) {
  state.selected = id;
  state.refresh();
}

/** @typedef {Record<string, string | number | boolean | undefined>} Arguments */

/**
 * @param {string} name
 * @param {Arguments} query
 * @param {Arguments} [body]
 * @returns {Promise<Response>}
 */
export async function call(name, query, body) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  const response = await fetch(`api/${name}?${search}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The game cannot be reached. It may have ended.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/**
 * Reads from the tick that is shown.
 * @param {string} name
 * @param {Arguments} [query]
 * @returns {Promise<any>}
 */
export async function get(name, query = {}) {
  return (await call(name, { tick: state.tick, ...query })).json();
}

/**
 * @param {string} name
 * @param {Arguments} [body]
 * @returns {Promise<any>}
 */
export async function post(name, body = {}) {
  try {
    return await (await call(name, {}, body)).json();
  } finally {
    state.refresh();
  }
}
