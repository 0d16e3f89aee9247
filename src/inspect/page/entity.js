// The selected entity and the resources, as a card for each value.

import { ConnectionError, get, messageOf, post } from "./api.js";
import { counted, dropDown, errorLine, faint, grouped, h, singleClickButton } from "./dom.js";
import { dropDrafts, fieldRows, textBox } from "./fields.js";
import {
  act,
  announce,
  canEdit,
  choices,
  entityLink,
  game,
  navigate,
  page,
  withLinks,
} from "./state.js";

/**
 * @typedef {{name: string, fields?: import("./fields.js").Field, problem?: string}} Held
 * @typedef {{id: string, name: string}} Brief
 *
 * @typedef {object} Entity
 * @property {number} tick
 * @property {string} id
 * @property {string} name
 * @property {Held[]} components
 * @property {Brief | null} parent
 * @property {Brief[]} children
 * @property {number} child_count
 * @property {{direction: string, entity: Brief, data: {name: string}, text?: string}[]} links
 * @property {number} link_count
 *
 * @typedef {{total: number, entities: Brief[]}} Dependents
 * @typedef {{entity?: Entity, problem?: string, dependents?: Dependents}} Selection With a problem, the entity is as it was last seen.
 */

/** @type {Entity | undefined} */
let lastSeen;
/** Whether Destroy is waiting to be confirmed. */
let isAsking = false;
let toAdd = "";

/**
 * @param {Held} held
 * @param {import("./dom.js").Content} rows
 * @param {import("./dom.js").Content} [button]
 */
function card(held, rows, button) {
  return h(
    "section.card",
    { key: held.name },
    h("div.bar", {}, h("h3.grows", {}, held.name), button),
    held.problem && faint(held.problem),
    rows,
  );
}

/** @param {boolean} wanted */
function askToDestroy(wanted) {
  isAsking = wanted;
  page.refresh();
}

/**
 * @param {string} id
 * @param {Dependents} dependents
 */
function destroyQuestion(id, { total, entities }) {
  const destroy = async () => {
    isAsking = false;
    const gone = await act("destroy", { id });
    if (!gone) return;
    navigate({ id: "" });
    announce(
      `Destroyed ${counted(gone.total + 1, "entity", "entities")}. Undo goes back to just before that.`,
    );
  };
  const listed = entities.slice(0, 8).map((each) => each.name || each.id);
  return h(
    "div.warning",
    { role: "alertdialog", ariaLabel: "Destroy" },
    h(
      "p",
      {},
      total === 0
        ? "Nothing else goes with it."
        : `${counted(total, "other entity goes", "other entities go")} with it: ${listed.join(", ")}${total > listed.length ? `, and ${grouped(total - listed.length)} more` : ""}.`,
    ),
    h(
      "div.bar",
      {},
      singleClickButton("button", `Destroy ${counted(total + 1, "entity", "entities")}`, destroy),
      h("button", { onclick: () => askToDestroy(false) }, "Cancel"),
    ),
  );
}

/** @param {Entity} entity */
function relations({ parent, children, child_count: childCount, links, link_count: linkCount }) {
  const row = (/** @type {string} */ label, /** @type {Brief} */ other, data = "") =>
    h(
      "div.field",
      {},
      faint(label),
      h("div", {}, entityLink(other.id, other.name), " ", withLinks(data)),
    );
  const rest = (/** @type {number} */ count, /** @type {string} */ what) =>
    count > 0 && h("p.faint", {}, `${grouped(count)} more ${what}`);
  return (
    (parent || childCount + linkCount > 0) &&
    h(
      "section.card",
      {},
      h("h3", {}, "Relations"),
      parent && row("parent", parent),
      children.map((child) => row("child", child)),
      rest(childCount - children.length, "children are in the tree."),
      links.map(({ direction, entity, data, text }) =>
        row(`${data.name} ${direction}`, entity, text?.replace(/^{}$/, "")),
      ),
      rest(linkCount - links.length, "links can be listed with SQL."),
    )
  );
}

/**
 * @param {Entity} entity
 * @param {Selection} selection
 */
function renderEntity(entity, { problem, dependents }) {
  const { id, components } = entity;
  const isGone = problem !== undefined;
  const disabled = isGone || !canEdit();
  const name = textBox(
    {
      key: `${id} name`,
      text: entity.name,
      hasLines: true,
      send: (text) => post("rename", { id, name: text }),
    },
    { ariaLabel: "Name", placeholder: "no name", readOnly: disabled },
  );
  const clone = async () => navigate({ id: (await act("clone", { id }))?.id ?? id });
  const remover = (/** @type {string} */ component) =>
    singleClickButton("button.quiet", "✕", () => act("remove", { id, component }), {
      ariaLabel: `Remove ${component}`,
      disabled,
    });
  const lacking = game.types.components.filter((each) =>
    components.every((own) => own.name !== each),
  );
  const component = lacking.includes(toAdd) ? toAdd : "";
  const choose = (/** @type {string} */ chosen) => {
    toAdd = chosen;
    page.render();
  };
  return h(
    "div",
    { key: id, className: isGone ? "dead" : "" },
    h(
      "div.bar",
      {},
      h("h2.mono", {}, id),
      name.control,
      h(
        "button.quiet",
        { ariaLabel: "Deselect", title: "Deselect", onclick: () => navigate({ id: "" }) },
        "Close",
      ),
    ),
    name.note,
    errorLine(problem && `${problem} This is what it had at tick ${grouped(entity.tick)}.`),
    h(
      "div.bar",
      {},
      singleClickButton("button", "Clone", clone, { disabled }),
      h("button", { disabled, onclick: () => askToDestroy(true) }, "Destroy"),
      h(
        "button",
        {
          title: "The events that mention it",
          onclick: () => navigate({ view: "Events", event: "", event_search: id }),
        },
        "Events",
      ),
    ),
    dependents && !disabled && destroyQuestion(id, dependents),
    components.map((held) =>
      card(held, held.fields && fieldRows(held.fields, id, isGone), remover(held.name)),
    ),
    h(
      "div.bar",
      {},
      dropDown(
        { ariaLabel: "Component to add", disabled, value: component },
        [["", "Component…"], ...lacking],
        choose,
      ),
      h(
        "button",
        { disabled: disabled || !component, onclick: () => act("add", { id, component }) },
        "Add",
      ),
    ),
    relations(entity),
  );
}

/** @type {import("./state.js").Part<Selection>} */
export const entityPanel = {
  async load({ tick }) {
    const { id } = choices;
    if (lastSeen && lastSeen.id !== id) {
      dropDrafts(lastSeen.id);
      [lastSeen, isAsking] = [undefined, false];
    }
    try {
      if (id) lastSeen = await get("entity", { tick, id, fields: true });
      return {
        entity: lastSeen,
        dependents: isAsking ? await get("dependents", { id }) : undefined,
      };
    } catch (error) {
      if (error instanceof ConnectionError) throw error;
      return { entity: lastSeen, problem: messageOf(error) };
    }
  },

  render(selection) {
    const { entity, problem } = selection;
    return entity
      ? renderEntity(entity, selection)
      : h("p.faint", {}, problem ?? "Select an entity in the tree or on the map.");
  },
};

/** @type {import("./state.js").Part<{resources: Held[]}>} */
export const resourcesView = {
  load: ({ tick }) => get("resources", { tick, fields: true }),

  render({ resources }) {
    const cards = resources.map((held) =>
      card(held, held.fields && fieldRows(held.fields, undefined)),
    );
    return cards.length > 0 ? h("div.cards", {}, cards) : "The world has no resources.";
  },
};
