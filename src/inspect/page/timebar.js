// The bar at the top, which controls time, and the notices below it.

import { call, messageOf } from "./api.js";
import { staleBecause } from "./connection.js";
import { counted, grouped, h, singleClickButton } from "./dom.js";
import { act, adjust, announce, choices, game } from "./state.js";

/** @type {number[] | undefined} The slider keeps these stops for as long as it is dragged. */
let draggedTicks;

for (const type of ["pointerup", "pointercancel"])
  addEventListener(type, () =>
    setTimeout(() => {
      draggedTicks = undefined;
    }),
  );

/** What the user has asked for. `status.isPast` follows once that has loaded. */
const wantsPast = () => choices.tick !== "";

/**
 * Pauses the game, or the tick might soon be forgotten.
 * @param {number} tick
 */
export function showTick(tick) {
  const { status } = game;
  if (!status.paused && !status.read_only) {
    status.paused = true;
    act("pause", { paused: true });
  }
  adjust({ tick: tick === (draggedTicks ?? status.ticks).at(-1) ? "" : String(tick) });
}

export async function togglePause() {
  if (game.status.read_only) return;
  adjust({ tick: "" });
  await act("pause", { paused: !game.status.paused });
}

/** From the past, it shows the next tick if that is kept, and otherwise has the game run it again. */
export async function step() {
  const { ticks, read_only: readOnly } = game.status;
  const tick = Number(choices.tick);
  const next = wantsPast() ? ticks.find((each) => each > tick) : undefined;
  if (next !== undefined && (readOnly || next === tick + 1)) return showTick(next);
  if (readOnly || (wantsPast() && !(await goBack(true)))) return;
  await act("step");
}

/** @param {boolean} paused Whether the game stays paused there. */
async function goBack(paused) {
  const tick = choices.tick;
  if (!(await act("pause", { paused: true })) || !(await act("restore", { tick }))) return false;
  adjust({ tick: "" });
  announce(
    `The game has gone back to tick ${grouped(Number(tick))}. Undo brings the later state back.`,
  );
  return paused || act("pause", { paused });
}

/** @param {import("./state.js").UndoPoint | undefined} point */
export async function undo(point = game.status.undo?.at(-1)) {
  if (!point) return;
  adjust({ tick: "" });
  await act("undo", { id: point.id });
}

export async function redo() {
  if (!game.status.redo?.length) return;
  adjust({ tick: "" });
  await act("redo");
}

async function download() {
  try {
    const { tick } = game.status;
    const href = URL.createObjectURL(await (await call("save", { tick: choices.tick })).blob());
    Object.assign(document.createElement("a"), {
      href,
      download: wantsPast() ? `world-${tick}.inlay` : "world.inlay",
    }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    announce(messageOf(error), true);
  }
}

// In a cookie, because other storage is by port, and the game may get a new one on each run.
const root = document.documentElement;
root.className = document.cookie.match(/\binlay_theme=(light|dark)/)?.[1] ?? "";

function switchTheme() {
  const isDark = root.className
    ? root.className === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.className = isDark ? "light" : "dark";
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS.
  document.cookie = `inlay_theme=${root.className}; max-age=31536000; samesite=strict`;
  adjust({});
}

function slider() {
  const ticks = draggedTicks ?? game.status.ticks;
  const last = Math.max(ticks.length - 1, 0);
  return h("input", {
    id: "slider",
    type: "range",
    ariaLabel: "Tick to show",
    ariaValueText: `tick ${game.status.tick}`,
    max: last,
    value: wantsPast() ? ticks.findIndex((tick) => tick >= Number(choices.tick)) : last,
    onpointerdown: () => {
      draggedTicks = ticks;
    },
    oninput: (/** @type {any} */ event) => showTick(ticks[event.target.valueAsNumber]),
  });
}

function stateName() {
  if (staleBecause) return "stale";
  if (game.status.isAwaited) return "loading";
  if (game.status.isPast) return "past";
  if (game.status.read_only) return "read-only";
  return game.status.paused ? "paused" : "running";
}

/** Nothing in it changes size, so the slider stays under the mouse. */
export function timeBar() {
  const { tick, entities, live, paused, read_only: readOnly } = game.status;
  const point = game.status.undo?.at(-1);
  return h(
    "header",
    { className: game.status.isPast ? "past" : "" },
    h(
      "div.bar",
      {},
      h("h1", {}, "Inlay"),
      h(
        "button",
        {
          id: "pause",
          title: "Pause or resume the game (p)",
          disabled: readOnly,
          onclick: togglePause,
        },
        paused ? "Resume" : "Pause",
      ),
      h(
        "button",
        {
          title: "Move on from the tick that is shown (.)",
          disabled: readOnly && !wantsPast(),
          onclick: step,
        },
        "Step",
      ),
      singleClickButton("button", "Undo", undo, {
        disabled: !point,
        title: point ? `Go back to tick ${point.tick}, before ${point.change} (Ctrl+Z)` : "",
      }),
    ),
    h(
      "div.bar",
      { id: "time" },
      slider(),
      h(
        "output",
        { id: "moment", ariaLive: "off" },
        h("b", {}, `tick ${grouped(tick)}`),
        ` ${stateName()}`,
        h("br"),
        counted(entities, "entity", "entities"),
      ),
    ),
    h(
      "div.bar",
      { id: "past" },
      h(
        "button",
        { disabled: !wantsPast(), onclick: () => adjust({ tick: "" }) },
        live ? "Present" : "Last",
      ),
      h(
        "button",
        {
          disabled: !wantsPast() || readOnly,
          title: "Take the game itself back to this tick",
          onclick: () => goBack(false),
        },
        "Resume from here",
      ),
    ),
    h(
      "div.bar",
      { id: "extras" },
      h(
        "button",
        { title: "Download the tick that is shown as a save", onclick: download },
        "Save",
      ),
      h("button", { ariaLabel: "Switch between light and dark", onclick: switchTheme }, "◐"),
    ),
  );
}

export function notices() {
  const { failure, undo: points = [], recording, switched = [], live, ticks } = game.status;
  const whole = points.filter((point) => !point.half_run).slice(-2);
  const ways = whole.map((point, i) => {
    const place = i === 0 ? `before ${point.change}` : `after ${whole[0].change}`;
    return singleClickButton(
      "button",
      `Go back to tick ${grouped(point.tick)}, ${place}`,
      () => undo(point),
      { key: point.id },
    );
  });
  const undone = game.status.redo?.at(-1);
  return h(
    "div",
    { id: "notices" },
    staleBecause && h("p.warning", { role: "alert" }, staleBecause),
    failure &&
      h(
        "div.warning",
        { role: "alert" },
        h("p", {}, h("b", {}, "A tick failed, and is half run: "), failure),
        h(
          "p",
          {},
          "Resume runs it again, on top of what it has done. Going back drops any later edits.",
        ),
        h(
          "div.bar.wraps",
          {},
          ways.length > 0 ? ways : "No earlier state is kept, since this page was not open.",
        ),
      ),
    undone &&
      h(
        "p",
        {},
        `Paused before ${undone.change}. `,
        singleClickButton("button.link", `Redo, to tick ${grouped(undone.tick)}`, redo),
      ),
    recording &&
      switched.length > 0 &&
      h(
        "p.warning",
        { role: "alert" },
        `The recording takes the whole world on every tick until you switch back: ${switched.join(", ")}.`,
      ),
    !live &&
      ticks.length > 1 &&
      h(
        "p",
        {},
        `This recording stops only at its ${ticks.length} keyframes. The ticks between them need the game's own systems.`,
      ),
  );
}
