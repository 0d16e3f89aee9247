// Systems and memory. No kept state has these, so of a running game they show the present.

import { get } from "./api.js";
import { checkbox, faint, freshContext, grouped, h, table } from "./dom.js";
import { act, game } from "./state.js";

/**
 * @typedef {{name: string, stage: string, wave: number, on: boolean, runs: number, total: number, last: number, waits: {system: string, reasons: string[]}[]}} System
 * @typedef {{name: string, count: number, resource: boolean, size: number, bytes: number, blocks: number, pooled_blocks: number, indirect: boolean, indirect_would_save: number}} Column
 */

const samplesKept = 40;

/** @param {number} tick */
function presentOnly(tick) {
  const isOther = game.status.live && game.status.isPast;
  return (
    isOther &&
    h(
      "p.warning",
      {},
      `This is of the present, tick ${grouped(tick)}. It is not kept for past ticks.`,
    )
  );
}

/** @param {number} seconds */
const duration = (seconds) =>
  seconds >= 1e-3 ? `${(seconds * 1e3).toFixed(2)} ms` : `${(seconds * 1e6).toFixed(1)} µs`;

/** @type {Map<string, {seen: System, samples: number[]}>} The mean time of a run, between one look and the next. */
const timings = new Map();

/** @param {System} system */
function noteTiming(system) {
  const { seen, samples } = timings.get(system.name) ?? { seen: system, samples: [system.last] };
  if (system.runs > seen.runs)
    samples.push((system.total - seen.total) / (system.runs - seen.runs));
  timings.set(system.name, { seen: system, samples: samples.slice(-samplesKept) });
}

/**
 * @param {number[]} samples
 * @param {number} longest What fills its height.
 */
function sparkline(samples, longest) {
  const after = (/** @type {HTMLCanvasElement} */ canvas) => {
    const context = freshContext(canvas);
    const [width, height] = [canvas.clientWidth / samplesKept, canvas.clientHeight];
    context.fillStyle = getComputedStyle(canvas).accentColor;
    for (const [i, seconds] of samples.entries())
      context.fillRect(
        width * (i + samplesKept - samples.length),
        height,
        width,
        -Math.max((height * seconds) / longest, 1),
      );
  };
  return h("canvas.spark", { after });
}

/** @type {import("./state.js").Part<{systems: System[], tick: number}>} */
export const systemsView = {
  async load() {
    const answer = await get("systems");
    answer.systems.forEach(noteTiming);
    return answer;
  },

  render({ systems, tick }) {
    if (systems.length === 0) return "There is no schedule to show.";
    const longest = Math.max(
      ...[...timings.values()].map(({ samples }) => Math.max(...samples)),
      1e-9,
    );
    const rows = systems.flatMap(({ name, stage, wave, on, waits }, i) => {
      const samples = timings.get(name)?.samples ?? [];
      const beside = systems
        .filter((other) => other.wave === wave && other.name !== name)
        .map((other) => other.name);
      const cells = [
        checkbox(name, on, (wanted) => act("system", { name, on: wanted }), {
          disabled: game.status.read_only,
        }),
        on ? duration(samples.at(-1) ?? 0) : "off",
        sparkline(samples, longest),
        [wave + 1, beside.length > 0 && faint(`, beside ${beside.join(", ")}`)],
        waits.map((wait) =>
          h("div", {}, wait.system, faint(` (${wait.reasons.join("; ").replace(/\w+::/g, "")})`)),
        ),
      ];
      const heading =
        stage === systems[i - 1]?.stage
          ? []
          : [{ key: `stage ${stage}`, className: "stage", cells: [`Stage: ${stage}`] }];
      return [...heading, { key: `system ${name}`, cells }];
    });
    const cost = game.status.recording
      ? " The game is being recorded: while a system is switched off, the recording takes the whole world on every tick."
      : "";
    return [
      presentOnly(tick),
      faint(`Systems of one wave can run side by side. The charts share one scale.${cost}`),
      table(["System", { numbers: "Time" }, "Lately", "Wave", "Waits for"], rows),
    ];
  },
};

/** @param {number} bytes */
const byteSize = (bytes) =>
  bytes >= 2 ** 20 ? `${(bytes / 2 ** 20).toFixed(1)} MiB` : `${(bytes / 1024).toFixed(1)} KiB`;

/** @param {Column} column */
function memoryNote({
  count,
  resource,
  size,
  blocks,
  pooled_blocks: pooled,
  indirect,
  indirect_would_save: saving,
}) {
  if (count === 0) return faint(resource ? "resource" : "held, but no entity has it");
  if (saving > 0)
    return h(
      "span.error",
      {},
      `Its arrays are mostly empty. Make it indirect, to save ${byteSize(saving)}`,
    );
  return faint(
    indirect
      ? "indirect"
      : pooled > 0
        ? `${Math.ceil((100 * pooled) / blocks)}% of blocks pooled`
        : size === 0 && "tag",
  );
}

/** @type {import("./state.js").Part<{columns: Column[], tick: number}>} */
export const memoryView = {
  load: ({ tick }) => get("memory", { tick }),

  render({ columns, tick }) {
    const rows = columns.map((column) => {
      const { name, count, size, bytes, blocks } = column;
      const fill = count / (64 * blocks);
      const cells = [
        [name.replace(/\w+::/g, ""), h("p", {}, memoryNote(column))],
        grouped(count),
        `${size} B`,
        byteSize(bytes),
        count > 0 && `${Math.round(100 * fill)}%`,
      ];
      return { cells };
    });
    const total = columns.reduce((sum, column) => sum + column.bytes, 0);
    const headings = [
      "Type",
      { numbers: "Entities" },
      { numbers: "Each" },
      { numbers: "Memory" },
      { numbers: "Block fill" },
    ];
    return [
      presentOnly(tick),
      faint(
        `${byteSize(total)} in all at tick ${grouped(tick)}, without what values own on the heap.`,
      ),
      table(headings, rows),
    ];
  },
};
