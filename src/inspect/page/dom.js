// Builds elements. Text only ever goes in as text, so nothing from a world can become markup.

import { select } from "./api.js";

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no ${id}.`);
  return element;
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Shows in an element why some work failed, or clears it. Returns whether it succeeded.
 * @param {HTMLElement} place
 * @param {() => Promise<unknown>} work
 */
export async function attempt(place, work) {
  try {
    await work();
    place.textContent = "";
    return true;
  } catch (error) {
    place.textContent = messageOf(error);
    return false;
  }
}

/**
 * @param {string} id
 * @param {string} [name]
 */
export function entityLink(id, name = "") {
  return make("button", { className: "link", onclick: () => select(id) }, name ? `${name} ${id}` : id);
}

/**
 * With each handle in it as a link.
 * @param {string} text
 * @returns {Child[]}
 */
export const withLinks = (text) => text.split(/\b(\d+v\d+)\b/).map((part, i) => (i % 2 ? entityLink(part) : part));

/**
 * A heading that starts with ">" is of a column of numbers.
 * @param {string[]} headings
 * @param {(Child | Child[])[][]} rows
 */
export function table(headings, rows) {
  const style = (/** @type {number} */ i) => ({ className: headings[i].startsWith(">") ? "number" : "" });
  const head = make("tr", {}, ...headings.map((text, i) => make("th", style(i), text.replace(/^[> ]/, ""))));
  const body = rows.map((row) => make("tr", {}, ...row.map((cell, i) => make("td", style(i), ...[cell].flat()))));
  return make("table", {}, make("thead", {}, head), make("tbody", {}, ...body));
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Replaces an element's children, unless they were built from the same data. That keeps the focus.
 * @param {Element} element
 * @param {unknown} data
 * @param {() => Child[]} build
 */
export function rebuild(element, data, build) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(element) !== key) element.replaceChildren(...build());
  drawnFrom.set(element, key);
}

/**
 * @param {HTMLSelectElement} list
 * @param {string[][]} choices Each a value and its label.
 */
export function setChoices(list, choices) {
  const chosen = list.value;
  rebuild(list, choices, () => choices.map(([value, label]) => make("option", { value, selected: value === chosen }, label)));
}

/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en-US");
