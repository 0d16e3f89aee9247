// An editor for each field of a value. What is typed is a draft, which only Enter sends. Values stay
// text all the way, so that none is rounded.

import { get, messageOf, post } from "./api.js";
import {
  checkbox,
  counted,
  dropDown,
  errorLine,
  faint,
  grouped,
  h,
  singleClickButton,
} from "./dom.js";
import { act, announce, canEdit, entityLink, game, navigate, page } from "./state.js";

/**
 * @typedef {object} Field A node of the tree that the API gives for `fields=true`.
 * @property {string} label
 * @property {string} path
 * @property {string} type
 * @property {string} form
 * @property {string} [text]
 * @property {boolean} [is_json]
 * @property {Field[]} [parts]
 * @property {number} [size]
 * @property {string[]} [options]
 * @property {string} [alternative]
 * @property {[string, string]} [range]
 * @property {string} [unit]
 * @property {string} [description]
 * @property {boolean} [read_only]
 * @property {boolean} [has_handles]
 * @property {string} [name] That of the entity that it refers to.
 * @property {boolean} [dead]
 *
 * @typedef {{id: string | undefined, locked: boolean}} Owner Without an id, it is a resource.
 * @typedef {{text: string, message?: string, isWarned?: boolean}} Draft
 * @typedef {import("./dom.js").Content} Content
 */

/** @type {Map<string, Draft>} */
const drafts = new Map();
/** @type {Map<string, boolean>} The containers that the user has opened or closed, by path. */
const opened = new Map();

/** @param {string} id */
export function dropDrafts(id) {
  for (const key of drafts.keys()) if (key.startsWith(`${id} `)) drafts.delete(key);
}

/** @param {string} text */
const numberIn = (text) => Number(text.trim().replace(",", "."));

/**
 * Adds a whole number to decimal text, exactly. Other text stays as it is.
 * @param {string} text
 * @param {number} amount
 */
function stepped(text, amount) {
  const [, whole, mark = "", fraction = ""] =
    text.trim().match(/^([-+]?\d*)(?:([.,])(\d*))?$/) ?? [];
  if (!/\d/.test(`${whole ?? ""}${fraction}`)) return text;
  const sum = BigInt(whole + fraction) + BigInt(amount) * 10n ** BigInt(fraction.length);
  const digits = String(sum < 0n ? -sum : sum).padStart(fraction.length + 1, "0");
  const point = digits.length - fraction.length;
  return `${sum < 0n ? "-" : ""}${digits.slice(0, point)}${fraction && mark}${digits.slice(point)}`;
}

/**
 * @typedef {object} TextBox
 * @property {string} key
 * @property {string} text What it shows while there is no draft.
 * @property {(text: string) => Promise<unknown>} send
 * @property {(text: string) => Promise<string>} [warn] Gives why the text needs a second Enter.
 * @property {string} [verb] What Enter does, if it does not write.
 * @property {boolean} [isNumber]
 * @property {boolean} [hasLines]
 */

/**
 * @param {TextBox} box
 * @param {HTMLInputElement} input
 */
async function confirm(box, input) {
  const draft = drafts.get(box.key) ?? { text: input.value };
  drafts.set(box.key, draft);
  input.select();
  try {
    const warning = draft.isWarned ? "" : await box.warn?.(draft.text);
    if (warning) {
      Object.assign(draft, {
        message: `${warning} Press Enter again to write it anyway.`,
        isWarned: true,
      });
    } else {
      await box.send(draft.text);
      await page.refresh();
      // The user may have begun another draft meanwhile.
      if (drafts.get(box.key) === draft) drafts.delete(box.key);
    }
  } catch (error) {
    draft.message = messageOf(error);
  }
  page.render();
}

/** @param {KeyboardEvent} event */
function explainLock({ key, ctrlKey, metaKey }) {
  if (game.status.isPast && key.length === 1 && !ctrlKey && !metaKey)
    announce("A past tick cannot be edited.");
}

/**
 * @param {TextBox} box
 * @param {import("./dom.js").Properties} properties
 */
export function textBox(box, properties) {
  const draft = drafts.get(box.key);
  const value = draft?.text ?? box.text;
  /** @param {KeyboardEvent & {target: HTMLInputElement}} event */
  const onkeydown = (event) => {
    const input = event.target;
    const direction = box.isNumber ? { ArrowUp: 1, ArrowDown: -1 }[event.key] : undefined;
    if (event.isComposing) return;
    if (event.key === "Escape") drafts.delete(box.key) || input.blur();
    else if (input.readOnly) return explainLock(event);
    else if (event.key === "Enter" && !(event.shiftKey && box.hasLines)) confirm(box, input);
    else if (direction) {
      input.value = stepped(input.value, direction * (event.shiftKey ? 10 : 1));
      drafts.set(box.key, { text: input.value });
    } else return;
    event.preventDefault();
    page.render();
  };
  const oninput = (/** @type {any} */ event) => {
    drafts.set(box.key, { text: event.target.value });
    page.render();
  };
  const rows = Math.min(value.split("\n").length, 8);
  const control = h(box.hasLines ? "textarea" : "input", {
    ...properties,
    ...(box.hasLines && { rows }),
    className: draft ? "draft" : "no-draft",
    ariaInvalid: draft?.message ? "true" : undefined,
    spellcheck: false,
    value,
    onkeydown,
    oninput,
  });
  const hint = `Enter ${box.verb ?? "writes"} it, and Esc drops it.${box.hasLines ? " Shift+Enter adds a line." : ""}`;
  return { control, note: draft && (errorLine(draft.message) || h("p.hint", {}, hint)) };
}

/** @param {string} text */
const handlesIn = (text) =>
  [...new Set(text.replace(/"(\\.|[^"\\])*"/g, "").match(/\b\d+v\d+\b/g))].slice(0, 20);

/**
 * @param {Field} field
 * @param {string} text
 */
async function warningAbout(field, text) {
  const [low, high] = field.range ?? [];
  if (field.form === "real" && /nan|inf/i.test(text)) return "It is not a finite number.";
  if (field.form === "real" && /^\s*-?[1-9]\d{0,2},\d{3}\s*$/.test(text))
    return "The comma is read as a decimal point.";
  if (numberIn(text) < Number(low) || numberIn(text) > Number(high))
    return `It is outside the range of ${low} to ${high}.`;
  for (const id of field.has_handles ? handlesIn(text) : []) {
    const problem = await get("entity", { id }).then(() => "", messageOf);
    if (problem) return problem;
  }
  return "";
}

/** @param {Field} field */
const isNumber = (field) => field.form === "integer" || field.form === "real";

/**
 * @param {Field} field
 * @param {Owner} owner
 */
function textEditor(field, { id, locked }) {
  const { path, text = "" } = field;
  return textBox(
    {
      key: `${id} ${path}`,
      text,
      isNumber: isNumber(field),
      hasLines: !isNumber(field) && field.form !== "entity" && field.form !== "flags",
      warn: (typed) => warningAbout(field, typed),
      send: (typed) => post("set", { id, path, [field.is_json ? "json" : "text"]: typed }),
    },
    {
      ariaLabel: path,
      readOnly: locked,
      title: field.form === "flags" ? field.options?.join("|") : field.type,
    },
  );
}

/**
 * @param {Field} field
 * @param {Owner} owner
 */
function chartButton({ path }, { id = "" }) {
  return h(
    "button.quiet",
    {
      ariaLabel: `Chart ${path}`,
      title: "Chart it over time",
      onclick: () => navigate({ view: "Chart", chart: path, chart_id: id }),
    },
    "∿",
  );
}

/**
 * What chooses the value, or what an optional or a variant holds.
 * @param {Field} field
 * @param {Owner} owner
 * @returns {Content}
 */
function chooser({ form, path, text = "", options, alternative, size }, { id, locked }) {
  const set = (/** @type {unknown} */ value) => act("set", { id, path, text: String(value) });
  const insert = (value = "") => act("insert", { id, path, text: value });
  const common = { ariaLabel: path, disabled: locked };
  if (form === "bool") return checkbox("", text === "true", set, common);
  if (form === "enum" && options)
    return dropDown({ ...common, value: text }, [...new Set([...options, text])], set);
  if (form === "optional")
    return checkbox("", size !== 0, (has) => (has ? insert() : set("none")), {
      ...common,
      ariaLabel: `${path} has a value`,
    });
  if (form === "variant")
    return dropDown(
      { ...common, ariaLabel: `${path} holds`, value: alternative },
      options ?? [],
      insert,
    );
  return undefined;
}

/**
 * The rows of a container's elements, and a box that adds one.
 * @param {Field} field
 * @param {Owner} owner
 * @returns {Content}
 */
function elementRows(field, owner) {
  const { path, form, parts = [], size = 0 } = field;
  const { id } = owner;
  const resizes = !owner.locked && ["list", "set", "map"].includes(form);
  const eraser = (/** @type {Field} */ part) =>
    resizes &&
    singleClickButton("button.quiet", "✕", () => act("erase", { id, path, text: part.label }), {
      ariaLabel: `Remove ${part.label} from ${path}`,
    });
  const adder = textBox(
    {
      key: `${id} add to ${path}`,
      text: "",
      warn: (text) => warningAbout(field, text),
      send: (text) => post("insert", { id, path, text }),
    },
    {
      ariaLabel: `Add to ${path}`,
      placeholder: form === "map" ? "new key, then Enter" : "new element, then Enter",
    },
  );
  return [
    parts.map((part) => fieldRow(part, owner, eraser(part))),
    form !== "record" &&
      parts.length < size &&
      form !== "optional" &&
      form !== "variant" &&
      h(
        "p.faint",
        {},
        `The first ${grouped(parts.length)} of ${grouped(size)}. SQL reaches the rest.`,
      ),
    resizes && h("div.field", {}, faint("add"), h("div.bar", {}, adder.control), adder.note),
  ];
}

/** @param {Field} field */
function hintOf({ description, range, unit, is_json: isJson, dead }) {
  const hints = [
    description,
    unit,
    range && `${range[0]} to ${range[1]}`,
    isJson && "As JSON, since it holds bytes that a text box cannot.",
  ];
  const text = hints.filter(Boolean).join(" · ");
  return [text && h("p.faint", {}, text), dead && h("p.error", {}, "That entity is dead.")];
}

/**
 * @param {Field} field
 * @param {Owner} outer
 * @param {Content} [button]
 * @returns {Content}
 */
function fieldRow(field, outer, button) {
  const { label, path, form, text, parts, size = 0 } = field;
  if (form === "key")
    return h(
      "div.field",
      { key: label },
      h("span"),
      h("div.bar", {}, h("span.mono.grows", {}, label), button),
    );
  const owner = { ...outer, locked: outer.locked || Boolean(field.read_only) };
  const choice = chooser(field, owner);
  const isChosen = form === "bool" || (form === "enum" && choice);
  const editor = text !== undefined && !isChosen ? textEditor(field, owner) : undefined;
  const wraps = form === "optional" || form === "variant";
  const isOpen = opened.get(path) ?? (wraps || (form === "record" && !button));
  const onclick = () => {
    opened.set(path, !isOpen);
    page.render();
  };
  const summary =
    form === "record" && !isOpen
      ? parts?.map((part) => part.text ?? "…").join("; ")
      : !parts
        ? "Too long to show. SQL can reach it."
        : form !== "record" && !wraps && counted(size, "element");
  const links =
    field.has_handles && !field.dead && !(parts && isOpen)
      ? handlesIn(text ?? "").map((id) => entityLink(id, field.name))
      : [];
  return h(
    "div",
    { key: label },
    h(
      "div.field",
      {},
      parts
        ? h(
            "button.quiet.label",
            { ariaExpanded: String(isOpen), ariaLabel: `Parts of ${path}`, onclick },
            `${isOpen ? "▾" : "▸"} ${label}`,
          )
        : h("span.faint", { title: field.type }, label),
      h(
        "div.bar",
        {},
        choice,
        editor?.control ?? h("span.faint.grows", {}, !isChosen && summary),
        isNumber(field) && chartButton(field, owner),
        button,
      ),
      editor?.note,
      links.length > 0 && h("p.bar.wraps", {}, links),
      hintOf(field),
    ),
    parts && isOpen && h("div.parts", {}, elementRows(field, owner)),
  );
}

/**
 * @param {Field} root
 * @param {string | undefined} id
 * @param {boolean} [isGone] The entity has died, and this is what it last had.
 * @returns {Content}
 */
export function fieldRows(root, id, isGone = false) {
  const owner = { id, locked: isGone || !canEdit() };
  if (root.form !== "record") return fieldRow(root, owner);
  return [
    root.description && h("p.faint", {}, root.description),
    root.parts?.map((part) => fieldRow(part, owner)),
  ];
}
