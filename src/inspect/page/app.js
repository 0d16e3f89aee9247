// The frame of the page, and its loop. Each round asks which tick is shown, loads every part at that
// tick, and only then renders them together.

import { ConnectionError, get, messageOf } from "./api.js";
import { changesView } from "./changes.js";
import { chartView } from "./chart.js";
import { staleBecause, watchConnection } from "./connection.js";
import { errorLine, h, isControl, patch } from "./dom.js";
import { entityPanel, resourcesView } from "./entity.js";
import { eventsView } from "./events.js";
import { mapView, stopPlacing } from "./map.js";
import { memoryView, systemsView } from "./reports.js";
import { sqlView } from "./sql.js";
import { adjust, announce, choices, game, navigate, page } from "./state.js";
import { notices, redo, step, timeBar, togglePause, undo } from "./timebar.js";
import { entityTree } from "./tree.js";

/** @typedef {import("./state.js").Part<any>} Part */

const restMilliseconds = 400;
const typesMilliseconds = 3000;

/** @type {Record<string, Part>} */
const views = {
  Map: mapView,
  SQL: sqlView,
  Chart: chartView,
  Systems: systemsView,
  Events: eventsView,
  Memory: memoryView,
  Changes: changesView,
  Resources: resourcesView,
};

/** A narrow window has the tree as one more view. */
const narrow = matchMedia("(max-width: 699px)");
const viewNames = () => [...(narrow.matches ? ["Entities"] : []), ...Object.keys(views)];
const viewName = () => (viewNames().includes(choices.view) ? choices.view : "Map");

/** @type {Map<Part, {data?: unknown, error?: string}>} */
let loaded = new Map();
let problem = "";

/** @param {Part} part */
function renderPart(part) {
  const { data, error } = loaded.get(part) ?? {};
  return [errorLine(error), data !== undefined && part.render(data)];
}

function tabs() {
  const names = viewNames();
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const move = { ArrowLeft: names.length - 1, ArrowRight: 1 }[event.key];
    if (move === undefined) return;
    navigate({ view: names[(names.indexOf(viewName()) + move) % names.length] });
    document.getElementById(`tab-${viewName()}`)?.focus();
  };
  const tab = (/** @type {string} */ view) => {
    const isShown = view === viewName();
    return h(
      "button",
      {
        key: view,
        id: `tab-${view}`,
        role: "tab",
        ariaSelected: String(isShown),
        tabIndex: isShown ? 0 : -1,
        onclick: () => navigate({ view }),
      },
      view,
    );
  };
  return h("nav", { id: "tabs", role: "tablist", ariaLabel: "Views", onkeydown }, names.map(tab));
}

page.render = () => {
  const { text, isError, until } = page.toast;
  const tree = h("section", { id: "browser", ariaLabel: "Entities" }, renderPart(entityTree));
  const view = views[viewName()];
  patch(document.body, [
    timeBar(),
    notices(),
    errorLine(staleBecause ? "" : problem),
    h(
      "main",
      { className: `${staleBecause ? "stale" : ""} ${choices.id ? "has-selection" : ""}` },
      !narrow.matches && tree,
      h(
        "section",
        { id: "views" },
        tabs(),
        view ? h("div", { key: viewName(), id: "view", role: "tabpanel" }, renderPart(view)) : tree,
      ),
      h("aside", { id: "entity", ariaLabel: "Selected entity" }, renderPart(entityPanel)),
    ),
    Date.now() < until &&
      h("p", { id: "toast", role: "status", className: isError ? "error" : "" }, text),
  ]);
};

async function loadStatus() {
  const { tick } = choices;
  try {
    return { ...(await get("status", { tick })), isPast: tick !== "" };
  } catch (error) {
    if (error instanceof ConnectionError || tick === "") throw error;
    const status = await get("status");
    if (choices.tick === tick) {
      adjust({ tick: "" });
      announce(`Tick ${tick} is no longer kept.`);
    }
    return status;
  }
}

let typesDue = 0;

/** @param {number} tick */
async function loadTypes(tick) {
  if (Date.now() < typesDue) return;
  game.types = await get("types", { tick });
  typesDue = Date.now() + typesMilliseconds;
  // Only the game's thread can list them, and the round must not wait for a game that has stopped.
  get("blueprints").then(
    ({ blueprints }) => {
      game.blueprints = blueprints;
    },
    () => {},
  );
}

async function round() {
  const status = await loadStatus();
  await loadTypes(status.tick);
  const parts = [entityTree, entityPanel, views[viewName()]].filter(Boolean);
  const outcomes = await Promise.all(
    parts.map((part) =>
      part.load(status).then(
        (data) => ({ data }),
        (error) => {
          if (error instanceof ConnectionError) throw error;
          return { data: loaded.get(part)?.data, error: messageOf(error) };
        },
      ),
    ),
  );
  game.status = status;
  loaded = new Map(parts.map((part, i) => [part, outcomes[i]]));
}

async function keepCurrent() {
  /** @type {(() => void)[]} Those who wait for a round that has yet to begin. */
  const waiting = [];
  let wake = () => {};
  page.refresh = () =>
    new Promise((resolve) => {
      waiting.push(resolve);
      wake();
    });
  for (;;) {
    const served = waiting.splice(0);
    if (!document.hidden)
      problem = await round().then(
        () => "",
        (error) => (error instanceof ConnectionError ? "" : messageOf(error)),
      );
    page.render();
    for (const resolve of served) resolve();
    if (waiting.length > 0) continue;
    await new Promise((resolve) => {
      wake = () => resolve(undefined);
      setTimeout(resolve, restMilliseconds);
    });
  }
}

async function focusSearch() {
  if (narrow.matches) await navigate({ view: "Entities" });
  document.getElementById("search")?.focus();
}

addEventListener("keydown", (event) => {
  const isCommand = event.ctrlKey || event.metaKey;
  // An editor with no draft has no text to undo.
  const isIdle = event.target instanceof Element && event.target.matches(".no-draft, select");
  if (event.altKey || (isControl(event.target) && !(isCommand && isIdle))) return;
  const view = Object.keys(views)[Number(event.key) - 1];
  /** @type {Record<string, () => unknown>} */
  const shortcuts = isCommand
    ? { z: event.shiftKey ? redo : undo, Z: event.shiftKey ? redo : undo, y: redo }
    : {
        p: togglePause,
        ".": step,
        "/": focusSearch,
        Escape: stopPlacing,
        ...(view && { [event.key]: () => navigate({ view }) }),
      };
  if (!(event.key in shortcuts)) return;
  event.preventDefault();
  shortcuts[event.key]();
});
addEventListener("resize", () => adjust({}));
document.addEventListener("visibilitychange", () => page.refresh());

keepCurrent();
watchConnection();
