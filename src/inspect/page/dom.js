// A small virtual DOM. Each part of the page describes what it should look like, and `patch` changes
// the elements in place to match. It leaves alone whatever the user is working in. Text only ever
// goes in as text, so nothing from a world can become markup.

/**
 * @typedef {Record<string, any>} Properties Those of the element, and also `key`, which tells it
 *   from its siblings, `style`, an object, and `after(element)`, which is called after each patch.
 * @typedef {{tag: string, properties: Properties, children: Content}} Description
 * @typedef {Description | string | number | false | null | undefined | ContentList} Content
 * @typedef {Content[]} ContentList
 */

/**
 * @param {string} tag With any classes, as in "div.bar.faint".
 * @param {Properties} [properties]
 * @param {...Content} children
 * @returns {Description}
 */
export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const className = [...classes, properties.className].filter(Boolean).join(" ");
  return { tag: name, properties: { ...properties, className }, children };
}

const controls = "input:not([type=checkbox], [type=range]), textarea, select";

/** @param {EventTarget | null} target */
export const isControl = (target) => target instanceof Element && target.matches(controls);

/** @type {EventTarget | null} The drop-down list that may be open. Not every browser can say. */
let openList = null;

for (const type of ["focusin", "pointerdown", "keydown", "focusout", "change"]) {
  const opens = type !== "focusout" && type !== "change";
  const listener = (/** @type {Event} */ { target }) => {
    openList = opens && target instanceof HTMLSelectElement ? target : null;
  };
  addEventListener(type, listener, true);
}

/** @type {WeakMap<Node, {key: string, properties: Properties}>} */
const patched = new WeakMap();

/**
 * Without a key, a child is known by its position, so one that comes and goes displaces no other.
 * @param {Content} content
 * @param {string} position
 * @returns {[string, Description | string][]}
 */
function keyed(content, position) {
  if (Array.isArray(content))
    return content.flatMap((child, i) => keyed(child, `${position}.${i}`));
  if (content === false || content === null || content === undefined || content === "") return [];
  if (typeof content !== "object") return [[position, String(content)]];
  return [[`${content.tag} ${content.properties.key ?? position}`, content]];
}

/**
 * @param {any} element
 * @param {Description} description
 * @param {Properties} before
 */
function update(element, { properties, children }, before) {
  const { key: _, style, value, checked, after, ...plain } = { ...before, ...properties };
  for (const name of Object.keys(plain)) {
    const wanted = properties[name];
    if (wanted === before[name]) continue;
    if (name.includes("-")) element.setAttribute(name, wanted);
    else element[name] = wanted ?? (/^(on|aria)/.test(name) ? null : "");
  }
  if (element.className !== properties.className) element.className = properties.className;
  Object.assign(element.style, style);
  if (element === openList) return;
  patch(element, children);
  if (checked !== undefined) element.checked = checked;
  if (value !== undefined && element.value !== String(value)) {
    element.value = value;
    // So that typing replaces it.
    if (element === document.activeElement && isControl(element)) element.select?.();
  }
  after?.(element);
}

/**
 * @param {Element} parent
 * @param {Content} content
 */
export function patch(parent, content) {
  const wanted = keyed(content, "");
  const keys = new Set(wanted.map(([key]) => key));
  const focused = document.activeElement;
  /** @type {Map<string, ChildNode>} */
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const key = patched.get(node)?.key ?? "";
    if (keys.has(key) && !kept.has(key)) kept.set(key, node);
    // If it went, the next keys that the user types would act as shortcuts.
    else if (node instanceof Element && node.contains(focused) && isControl(focused))
      node.classList.add("gone");
    else node.remove();
  }
  let next = parent.firstChild;
  for (const [key, child] of wanted) {
    const isText = typeof child === "string";
    const node =
      kept.get(key) ??
      (isText ? document.createTextNode(child) : document.createElement(child.tag));
    kept.delete(key);
    while (next instanceof Element && next !== node && next.matches(".gone"))
      next = next.nextSibling;
    // Moving an element would take the focus from it, so the others move round it.
    if (node === next || node.contains(focused)) next = node.nextSibling;
    else parent.insertBefore(node, next);
    if (!isText) update(node, child, patched.get(node)?.properties ?? {});
    else if (node.nodeValue !== child) node.nodeValue = child;
    patched.set(node, { key, properties: isText ? {} : child.properties });
  }
}

// What several parts of the page are made of.

/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en-US");

/**
 * @param {number} count
 * @param {string} one
 * @param {string} [many]
 */
export const counted = (count, one, many = `${one}s`) =>
  `${grouped(count)} ${count === 1 ? one : many}`;

/** @param {...Content} content */
export const faint = (...content) => h("span.faint", {}, content);

/** @param {string | undefined} message */
export const errorLine = (message) => message && h("p.error", { role: "alert" }, message);

/**
 * It ignores the second click of a double click, which would land on whatever has taken its place.
 * @param {string} tag
 * @param {Content} label
 * @param {() => unknown} action
 * @param {Properties} [properties]
 */
export function singleClickButton(tag, label, action, properties = {}) {
  return h(
    tag,
    { ...properties, onclick: (/** @type {MouseEvent} */ event) => event.detail < 2 && action() },
    label,
  );
}

/**
 * @param {Properties} properties
 * @param {(string | [string, string])[]} choices Each a value, or a value and its label.
 * @param {(value: string) => unknown} choose
 */
export function dropDown(properties, choices, choose) {
  const options = choices.map((choice) => {
    const [value, label] = typeof choice === "string" ? [choice, choice] : choice;
    return h("option", { key: value, value }, label);
  });
  return h(
    "select",
    { ...properties, onchange: (/** @type {any} */ event) => choose(event.target.value) },
    options,
  );
}

/**
 * @param {Content} label
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} change
 * @param {Properties} [properties]
 */
export function checkbox(label, checked, change, properties = {}) {
  const onchange = (/** @type {any} */ event) => change(event.target.checked);
  return h("label", {}, h("input", { type: "checkbox", ...properties, checked, onchange }), label);
}

/**
 * @param {(string | {numbers: string})[]} headings
 * @param {{key?: string, className?: string, cells: Content[]}[]} rows
 */
export function table(headings, rows) {
  const style = (/** @type {number} */ i) => ({
    className: typeof headings[i] === "string" ? "" : "number",
  });
  const head = headings.map((each, i) =>
    h("th", style(i), typeof each === "string" ? each : each.numbers),
  );
  const body = rows.map(({ cells, ...properties }) =>
    h(
      "tr",
      properties,
      cells.map((cell, i) => h("td", style(i), cell)),
    ),
  );
  return h(
    "div.table",
    {},
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}

/**
 * Clears a canvas, and gives it one pixel for each of the screen's. The context draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
