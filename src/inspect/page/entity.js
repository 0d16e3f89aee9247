// The selected entity and the resources, with an editor that fits each field. Editors stay in
// place while values change, and the one that has the focus is left alone.

import { canEdit, get, post, select, state } from "./api.js";
import { attempt, byId, entityLink, make, messageOf, rebuild, withLinks } from "./dom.js";

/**
 * @typedef {{name: string, value?: any, problem?: string}} Held A component or a resource.
 * @typedef {{element: HTMLElement, show: (value: any) => void}} Editor
 * @typedef {(path: string, change: {text?: string, json?: string}) => Promise<unknown>} Setter
 */

/**
 * @param {string} type
 * @param {string} path
 * @param {(path: string, change: {text?: string, json?: string}, control: HTMLElement) => void} set
 * @returns {Editor}
 */
function editorFor(type, path, set) {
  const about = state.manifest.types[type];
  const common = { ariaLabel: path, disabled: !canEdit(), title: type };
  if (type === "bool") {
    const box = make("input", { ...common, type: "checkbox", onchange: () => set(path, { text: String(box.checked) }, box) });
    return { element: box, show: (value) => (box.checked = value) };
  }
  if (about?.form === "enum") {
    const names = (about.names ?? []).map(([name]) => name);
    const list = make("select", { ...common, onchange: () => set(path, { text: list.value }, list) });
    const show = (/** @type {unknown} */ value) => {
      const all = [...new Set([...names, String(value)])];
      rebuild(list, all, () => all.map((name) => make("option", {}, name)));
      list.value = String(value);
    };
    return { element: list, show };
  }
  const item = about?.of?.[0] ?? "";
  if (about?.form === "array" && (about.length ?? 0) <= 4 && !state.manifest.types[item]) {
    const items = Array.from({ length: about.length ?? 0 }, (_, i) => editorFor(item, `${path}[${i}]`, set));
    return { element: make("div", { className: "bar" }, ...items.map((each) => each.element)), show: (value) => items.forEach((each, i) => each.show(value[i])) };
  }

  const isNumber = /^[iuf]\d+$/.test(type);
  const input = about ? make("textarea", { ...common, rows: 2 }) : make("input", { ...common, inputMode: isNumber ? "decimal" : "text" });
  let shown = "";
  input.onchange = () => set(path, about ? { json: input.value } : { text: input.value }, input);
  input.onkeydown = (event) => {
    if (event.key === "Escape") [input.value, input.ariaInvalid] = [shown, null];
    if (!isNumber || !["ArrowUp", "ArrowDown"].includes(event.key)) return;
    input.value = String(Number(input.value) + (event.key === "ArrowUp" ? 1 : -1));
    input.dispatchEvent(new Event("change"));
    event.preventDefault();
  };
  const links = make("span");
  const show = (/** @type {unknown} */ value) => {
    shown = about || typeof value === "object" ? JSON.stringify(value) : String(value);
    if (document.activeElement !== input && !input.ariaInvalid) input.value = shown;
    const handles = type === "string" ? [] : (shown.match(/\b\d+v\d+\b/g) ?? []).slice(0, 20);
    rebuild(links, handles, () => handles.map((id) => entityLink(id)));
  };
  return { element: make("div", { className: about ? "" : "bar" }, input, ...(isNumber ? [] : [links])), show };
}

/**
 * A row for each field, and for each field of a nested struct.
 * @param {string} type
 * @param {string} path
 * @param {string} label
 * @param {Setter} set
 * @returns {Editor}
 */
function fieldsFor(type, path, label, set) {
  const about = state.manifest.types[type];
  if (about?.form === "record") {
    const fields = (about.fields ?? []).map(([name, of]) => ({ name, ...fieldsFor(of, `${path}.${name}`, label ? `${label}.${name}` : name, set) }));
    return { element: make("div", {}, ...fields.map((each) => each.element)), show: (value) => fields.forEach((each) => each.show(value[each.name])) };
  }
  const error = make("div", { className: "error", role: "alert" });
  const editor = editorFor(type, path, async (own, change, control) => {
    control.ariaInvalid = (await attempt(error, () => set(own, change))) ? null : "true";
  });
  return { element: make("div", { className: "field" }, make("span", { className: "faint" }, label || "value"), editor.element, error), show: editor.show };
}

/** Cards for components or resources. */
class Cards {
  /** @type {Map<string, Editor>} */
  #editors = new Map();

  /**
   * @param {Held} held
   * @param {string | undefined} id The entity, or nothing for a resource.
   * @param {...Node} buttons
   */
  card(held, id, ...buttons) {
    const table = state.manifest.tables.find((each) => each.of === held.name);
    const editor = table && !held.problem ? fieldsFor(table.type, held.name, "", (path, change) => post("set", { id, path, ...change })) : undefined;
    editor ? this.#editors.set(held.name, editor) : this.#editors.delete(held.name);
    const heading = make("div", { className: "bar" }, make("h3", {}, held.name), ...buttons);
    const note = make("div", { className: "faint" }, held.problem ?? table?.description ?? "");
    return make("section", { className: "card" }, heading, note, editor?.element ?? "");
  }

  /** @param {Held[]} all */
  show(all) {
    for (const held of all) this.#editors.get(held.name)?.show(held.value);
  }
}

/** @param {Held[]} all */
const layoutOf = (all) => [canEdit(), state.manifest.tables.length, all.map((held) => [held.name, held.problem])];

const panel = byId("entity", HTMLElement);
const components = new Cards();
const nameInput = make("input", { ariaLabel: "Name", placeholder: "no name" });
const relatives = make("div");

/** @param {{id: string, components: Held[]}} entity */
function entityPanel({ id, components: held }) {
  const error = make("p", { className: "error", role: "alert" });
  const disabled = !canEdit();
  const act = (/** @type {string} */ name, body = {}) => attempt(error, async () => select((await post(name, { id, ...body })).id ?? (name === "destroy" ? undefined : id)));
  Object.assign(nameInput, { disabled, onchange: () => act("rename", { name: nameInput.value }) });

  const lacking = state.manifest.tables.filter((each) => each.holds === "values" && !held.some((own) => own.name === each.of));
  const choice = make("select", { ariaLabel: "Component to add", disabled }, ...lacking.map((each) => make("option", {}, each.of)));
  const remover = (/** @type {string} */ component) =>
    make("button", { className: "quiet faint", ariaLabel: `Remove ${component}`, disabled, onclick: () => act("remove", { component }) }, "✕");
  return [
    make("div", { className: "bar" }, make("h2", { className: "mono" }, id), nameInput),
    make("div", { className: "bar" }, make("button", { disabled, onclick: () => act("clone") }, "Clone"), make("button", { disabled, onclick: () => act("destroy") }, "Destroy")),
    error,
    ...held.map((each) => components.card(each, id, remover(each.name))),
    make("div", { className: "bar" }, choice, make("button", { disabled, onclick: () => act("add", { component: choice.value }) }, "Add")),
    relatives,
  ];
}

/**
 * @typedef {{id: string, name: string}} Brief
 * @param {{parent: Brief | null, children: Brief[], links: {direction: string, entity: Brief, data: Held}[]}} entity
 */
function relativeRows({ parent, children, links }) {
  const row = (/** @type {string} */ label, /** @type {Brief} */ other, data = "") =>
    make("div", { className: "field" }, make("span", { className: "faint" }, label), make("div", {}, entityLink(other.id, other.name), " ", ...withLinks(data)));
  const rows = [
    ...(parent ? [row("parent", parent)] : []),
    ...children.map((child) => row("child", child)),
    ...links.map(({ direction, entity, data }) => row(`${data.name} ${direction}`, entity, JSON.stringify(data.value ?? {}).replace(/^{}$/, ""))),
  ];
  return rows.length ? [make("section", { className: "card" }, make("h3", {}, "Relations"), ...rows)] : [];
}

/** @type {Held[]} The selected entity's components, for the map. */
export let selectedComponents = [];

export async function refreshEntity() {
  const id = state.selected;
  const entity = id ? await get("entity", { id }).catch(messageOf) : "Select an entity in the tree or on the map.";
  if (id !== state.selected) return;
  selectedComponents = entity.components ?? [];
  if (typeof entity === "string") return rebuild(panel, entity, () => [make("p", { className: "faint" }, entity)]);
  rebuild(panel, [id, layoutOf(entity.components)], () => entityPanel(entity));
  if (document.activeElement !== nameInput) nameInput.value = entity.name;
  components.show(entity.components);
  rebuild(relatives, [entity.parent, entity.children, entity.links], () => relativeRows(entity));
}

/** @returns {import("./api.js").View} */
export function resourcesView() {
  const element = make("div", { className: "panel" });
  const cards = new Cards();
  const refresh = async () => {
    /** @type {{resources: Held[]}} */
    const { resources } = await get("resources");
    rebuild(element, layoutOf(resources), () => (resources.length ? resources.map((each) => cards.card(each, undefined)) : ["The world has no resources."]));
    cards.show(resources);
  };
  return { element, refresh };
}
