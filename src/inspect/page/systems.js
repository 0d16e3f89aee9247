// The systems in order: what each costs, what runs beside it, and why the rest must wait.

import { get, post, state } from "./api.js";
import { attempt, make, rebuild } from "./dom.js";

/**
 * @typedef {object} System
 * @property {string} name
 * @property {string} stage
 * @property {number} wave
 * @property {boolean} on
 * @property {number} runs
 * @property {number} total
 * @property {number} last
 * @property {{system: string, reasons: string[]}[]} waits
 */

const samplesKept = 40;

/** @param {number} seconds */
const duration = (seconds) => (seconds >= 1e-3 ? `${(seconds * 1e3).toFixed(2)} ms` : `${(seconds * 1e6).toFixed(1)} µs`);

class SystemRow {
  box = make("input", { type: "checkbox" });
  time = make("td", { className: "number" });
  chart = make("canvas", { className: "spark", width: 2 * samplesKept, height: 22 });
  /** @type {number[]} Seconds for each run, between one look and the next. */
  samples = [];

  /** @param {System} system */
  constructor(system) {
    this.seen = system;
    this.samples.push(system.last);
  }

  /** @param {System} system */
  update(system) {
    if (system.runs > this.seen.runs) this.samples = [...this.samples, (system.total - this.seen.total) / (system.runs - this.seen.runs)].slice(-samplesKept);
    this.seen = system;
    Object.assign(this.box, { checked: system.on, disabled: state.readOnly, ariaLabel: system.name });
    this.time.textContent = duration(this.samples[this.samples.length - 1]);
  }

  /** @param {number} longest What fills the chart's height. */
  draw(longest) {
    const context = this.chart.getContext("2d");
    if (!context) return;
    context.clearRect(0, 0, this.chart.width, this.chart.height);
    context.fillStyle = "#5585f0";
    this.samples.forEach((seconds, i) => context.fillRect(2 * i, 22, 2, -Math.max((22 * seconds) / longest, 1)));
  }
}

/** @returns {import("./api.js").View} */
export function systemsView() {
  const body = make("div");
  const error = make("p", { className: "error", role: "alert" });
  /** @type {Map<string, SystemRow>} */
  const rows = new Map();

  /** @param {System[]} systems */
  function build(systems) {
    const headings = ["On", "System", "Time", "Lately", "Wave", "Waits for"];
    const lines = [make("tr", {}, ...headings.map((text) => make("th", { className: text === "Time" ? "number" : "" }, text)))];
    systems.forEach((system, i) => {
      const row = /** @type {SystemRow} */ (rows.get(system.name));
      row.box.onchange = () => attempt(error, () => post("system", { name: system.name, on: row.box.checked }));
      if (system.stage !== systems[i - 1]?.stage) lines.push(make("tr", { className: "stage" }, make("th", { colSpan: 6 }, `Stage: ${system.stage}`)));
      const beside = systems.filter((other) => other.wave === system.wave && other !== system).map((other) => other.name);
      const wave = make("td", {}, String(system.wave + 1), make("span", { className: "faint" }, beside.length ? `, beside ${beside.join(", ")}` : ""));
      const waits = system.waits.map((wait) => make("div", {}, wait.system, make("span", { className: "faint" }, ` (${wait.reasons.join("; ").replace(/\w+::/g, "")})`)));
      lines.push(make("tr", {}, make("td", {}, row.box), make("td", {}, system.name), row.time, make("td", {}, row.chart), wave, make("td", {}, ...waits)));
    });
    return systems.length
      ? [make("p", { className: "faint" }, "Systems of one wave can run side by side. The charts share one scale."), make("table", {}, ...lines)]
      : ["There is no schedule to show."];
  }

  async function refresh() {
    /** @type {{systems: System[]}} */
    const { systems } = await get("systems");
    for (const system of systems) {
      if (!rows.has(system.name)) rows.set(system.name, new SystemRow(system));
      rows.get(system.name)?.update(system);
    }
    rebuild(body, systems.map(({ name, stage, wave, waits }) => [name, stage, wave, waits]), () => build(systems));
    const longest = Math.max(...[...rows.values()].flatMap((row) => row.samples), 1e-9);
    for (const row of rows.values()) row.draw(longest);
  }

  return { element: make("div", { className: "panel" }, error, body), refresh };
}
