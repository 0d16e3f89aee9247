// The frame of the page: time, tabs, and the loop that keeps everything current.

import { call, canEdit, get, post, select, state } from "./api.js";
import { byId, grouped, make, messageOf, setChoices } from "./dom.js";
import { refreshEntity, resourcesView } from "./entity.js";
import { mapView } from "./map.js";
import { changesView, eventsView, memoryView, sqlView } from "./panels.js";
import { systemsView } from "./systems.js";
import { refreshTree } from "./tree.js";

const refreshMilliseconds = 400;

const button = (/** @type {string} */ id) => byId(id, HTMLButtonElement);
const slider = byId("slider", HTMLInputElement);
const blueprint = byId("spawn", HTMLSelectElement);
const problem = byId("problem", HTMLElement);

const views = { Map: mapView(), SQL: sqlView(), Systems: systemsView(), Events: eventsView(), Memory: memoryView(), Changes: changesView(), Resources: resourcesView() };
let view = views.Map;
let paused = false;
/** When the latest complaint about an action may go. */
let problemUntil = 0;

/** @param {() => Promise<unknown>} action */
const reporting = (action) => () =>
  action().catch((error) => {
    Object.assign(problem, { hidden: false, textContent: messageOf(error) });
    problemUntil = Date.now() + 5000;
  });

// Tabs

const tabs = Object.entries(views).map(([name, own]) => {
  const tab = make("button", { role: "tab" }, name);
  tab.onclick = () => {
    for (const each of tabs) Object.assign(each, { ariaSelected: String(each === tab), tabIndex: each === tab ? 0 : -1 });
    byId("view", HTMLElement).replaceChildren((view = own).element);
    state.refresh();
  };
  tab.onkeydown = (event) => {
    const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[event.key];
    if (step === undefined) return;
    const next = tabs[(tabs.indexOf(tab) + step) % tabs.length];
    next.click();
    next.focus();
  };
  return tab;
});
byId("tabs", HTMLElement).append(...tabs);

// Time

/** @param {number | undefined} tick */
function showTick(tick) {
  state.tick = tick;
  state.refresh();
}

slider.oninput = reporting(async () => {
  const position = slider.valueAsNumber;
  showTick(position === state.ticks.length - 1 ? undefined : state.ticks[position]);
  if (!paused && !state.readOnly) await post("pause", { paused: (paused = true) });
});
button("present").onclick = () => showTick(undefined);
button("restore").onclick = reporting(async () => {
  await post("restore", { tick: state.tick });
  showTick(undefined);
  await post("pause", { paused: false });
});
button("pause").onclick = reporting(async () => {
  showTick(undefined);
  await post("pause", { paused: !paused });
});
button("step").onclick = reporting(() => (showTick(undefined), post("step")));

async function refreshStatus() {
  // A tick that is no longer kept gives way to the present.
  const status = await get("status").catch(() => get("status", { tick: (state.tick = undefined) }));
  Object.assign(state, { ticks: status.ticks, readOnly: status.read_only, historyEvery: status.history_every });
  paused = status.paused;
  const isPast = state.tick !== undefined;
  slider.max = String(state.ticks.length - 1);
  slider.value = String(state.tick === undefined ? slider.max : state.ticks.indexOf(state.tick));
  slider.ariaValueText = `tick ${status.tick}`;
  byId("moment", HTMLElement).textContent = `tick ${grouped(status.tick)} · ${grouped(status.entities)} entities${status.read_only ? " · read-only" : ""}`;
  document.body.classList.toggle("past", isPast);
  button("pause").textContent = paused ? "Resume" : "Pause";
  button("pause").disabled = button("step").disabled = state.readOnly;
  button("spawn-go").disabled = blueprint.disabled = !canEdit();
  button("present").hidden = !isPast || !status.live;
  button("restore").hidden = !isPast || state.readOnly;
}

// The rest of the frame

button("spawn-go").onclick = reporting(async () => select((await post("spawn", { blueprint: blueprint.value })).id));
button("download").onclick = reporting(async () => {
  const href = URL.createObjectURL(await (await call("save", { tick: state.tick })).blob());
  make("a", { href, download: "world.inlay" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
button("theme").onclick = () => {
  const root = document.documentElement;
  const isDark = root.className ? root.className === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.className = isDark ? "light" : "dark";
};
document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input:not([type=range], [type=checkbox]), textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = { p: button("pause"), ".": button("step") }[event.key] ?? tabs[Number(event.key) - 1];
  if (event.key === "/") byId("search", HTMLElement).focus();
  if (event.key === "/" || target) event.preventDefault();
  target?.click();
});

async function refreshTypes() {
  const [{ manifest, positions }, { blueprints }] = await Promise.all([get("types"), get("blueprints")]);
  Object.assign(state, { manifest, positions });
  setChoices(blueprint, [["", "(empty)"], ...blueprints.map((/** @type {string} */ name) => [name, name])]);
}

/** Reads again after a short rest, or at once if something has asked for that. */
async function keepCurrent() {
  for (let round = 0; ; ++round) {
    const asked = new Promise((resolve) => (state.refresh = () => resolve(undefined)));
    try {
      if (!document.hidden) {
        await refreshStatus();
        if (round % 10 === 0 || state.manifest.tables.length === 0) await refreshTypes();
        await Promise.all([refreshTree(), refreshEntity()]);
        await view.refresh();
      }
      if (Date.now() > problemUntil) problem.hidden = true;
    } catch (error) {
      Object.assign(problem, { hidden: false, textContent: messageOf(error) });
    }
    await Promise.race([asked, new Promise((resolve) => setTimeout(resolve, refreshMilliseconds))]);
  }
}

tabs[0].click();
keepCurrent();
