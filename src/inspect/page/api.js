// Calls to the game.

export const token = new URLSearchParams(location.search).get("token") ?? "";

/** @typedef {Record<string, string | number | boolean | undefined>} Arguments */

/** The game could not be reached, or did not take the token. */
export class ConnectionError extends Error {
  /** @param {number} status Zero if there was no answer. */
  constructor(status) {
    super("The game cannot be reached.");
    this.status = status;
  }
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {string} name
 * @param {Arguments} query Empty and undefined members are left out.
 * @param {Arguments} [body]
 * @returns {Promise<Response>}
 */
export async function call(name, query, body) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  const response = await fetch(`api/${name}?${search}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify(body),
  }).catch(() => undefined);
  if (!response || response.status === 401) throw new ConnectionError(response?.status ?? 0);
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/**
 * @param {string} name
 * @param {Arguments} [query]
 * @returns {Promise<any>}
 */
export const get = async (name, query = {}) => (await call(name, query)).json();

/**
 * @param {string} name
 * @param {Arguments} [body]
 * @returns {Promise<any>}
 */
export const post = async (name, body = {}) => (await call(name, {}, body)).json();
