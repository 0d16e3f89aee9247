// A number field, or a query's value, over the kept ticks.

import { post } from "./api.js";
import { errorLine, faint, freshContext, grouped, h } from "./dom.js";
import { textBox } from "./fields.js";
import { choices, entityLink, game, navigate, page } from "./state.js";
import { showTick } from "./timebar.js";

/**
 * @typedef {{tick: number, value: number | string | null, problem?: string}} Sample
 * @typedef {{samples: Sample[], missing: number}} Series
 */

const margin = { left: 72, right: 14, top: 14, bottom: 26 };

/** The chart that the cache is for. */
let subject = "";
/** @type {Map<number, Sample>} By the serial of each state, so that none is read twice. */
let cache = new Map();
/** @type {Sample | undefined} */
let pointedAt;

/** @param {string} text */
const isQuery = (text) => /^\s*(\w+\s+\S|--|\/\*)/.test(text);

/** @param {Sample} sample */
const isDrawn = ({ value }) => value !== null && Number.isFinite(Number(value));

/**
 * About five round numbers that span a range.
 * @param {number} low
 * @param {number} high
 * @param {number} [leastStep]
 */
function gridLines(low, high, leastStep = 0) {
  const rough = Math.max((high - low) / 5, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((each) => each * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return [0, 1, 2, 3, 4, 5]
    .map((i) => Number(((first + i) * step).toPrecision(12)))
    .filter((each) => each <= high);
}

/**
 * @param {HTMLElement} canvas
 * @param {Sample[]} samples
 */
function tickScale(canvas, samples) {
  const [first, last] = [samples[0].tick, samples[samples.length - 1].tick];
  const width = canvas.clientWidth - margin.left - margin.right;
  return (/** @type {number} */ tick) =>
    margin.left + (width * (tick - first)) / (last - first || 1);
}

/**
 * A line across far more ticks than usual would make up values, as while the page was closed.
 * @param {Sample[]} samples
 */
function widestJoinedGap(samples) {
  const gaps = samples
    .slice(1)
    .map(({ tick }, i) => tick - samples[i].tick)
    .sort((a, b) => a - b);
  return 4 * Math.max(gaps[(gaps.length - 1) >> 1] ?? 0, game.status.history_every);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Sample[]} samples
 */
function draw(canvas, samples) {
  const context = freshContext(canvas);
  const values = samples.filter(isDrawn).map(({ value }) => Number(value));
  if (values.length === 0) return;
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const padding = (most - least) / 20 || Math.abs(most) / 20 || 1;
  const [low, high] = [least - padding, most + padding];
  const bottom = canvas.clientHeight - margin.bottom;
  const xOf = tickScale(canvas, samples);
  const yOf = (/** @type {unknown} */ value) =>
    bottom - ((bottom - margin.top) * (Number(value) - low)) / (high - low);
  const style = getComputedStyle(canvas);

  Object.assign(context, { font: "11px system-ui, sans-serif", textBaseline: "middle" });
  for (const value of gridLines(low, high)) {
    context.fillStyle = style.borderTopColor;
    context.fillRect(margin.left, yOf(value), canvas.clientWidth - margin.left - margin.right, 1);
    Object.assign(context, { fillStyle: style.color, textAlign: "right" });
    context.fillText(String(value), margin.left - 6, yOf(value), margin.left - 8);
  }
  context.textAlign = "center";
  for (const tick of gridLines(samples[0].tick, samples[samples.length - 1].tick, 1))
    context.fillText(grouped(tick), xOf(tick), bottom + 14);
  context.fillRect(xOf(game.status.tick), margin.top, 1, bottom - margin.top);

  Object.assign(context, {
    strokeStyle: style.accentColor,
    fillStyle: style.accentColor,
    lineWidth: 2,
    lineJoin: "round",
  });
  const widest = widestJoinedGap(samples);
  samples.forEach((sample, i) => {
    if (!isDrawn(sample)) return;
    const [x, y] = [xOf(sample.tick), yOf(sample.value)];
    const joins = i > 0 && isDrawn(samples[i - 1]) && sample.tick - samples[i - 1].tick <= widest;
    context[joins ? "lineTo" : "moveTo"](x, y);
    const radius = sample.tick === pointedAt?.tick ? 5 : samples.length < 100 ? 2.5 : 1;
    context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  });
  context.stroke();
  context.fillStyle = "#e5484d";
  for (const { tick } of samples.filter((sample) => !isDrawn(sample)))
    context.fillRect(xOf(tick) - 1, bottom - 4, 2, 8);
}

/** @param {Sample[]} samples */
function plot(samples) {
  /** @param {MouseEvent & {target: HTMLElement}} event */
  const nearest = ({ target, offsetX }) => {
    const xOf = tickScale(target, samples);
    return samples.reduce((best, each) =>
      Math.abs(xOf(each.tick) - offsetX) < Math.abs(xOf(best.tick) - offsetX) ? each : best,
    );
  };
  const point = (/** @type {Sample | undefined} */ sample) => {
    pointedAt = sample;
    page.render();
  };
  return h("canvas.plot", {
    id: "chart",
    role: "img",
    ariaLabel: `Chart of ${choices.chart}`,
    onpointermove: (/** @type {any} */ event) => point(nearest(event)),
    onpointerleave: () => point(undefined),
    onclick: (/** @type {any} */ event) => showTick(nearest(event).tick),
    after: (/** @type {HTMLCanvasElement} */ canvas) => draw(canvas, samples),
  });
}

/** @param {string} chart */
function chartTyped(chart) {
  const [, id = "", rest] = /** @type {string[]} */ (chart.match(/^\s*(?:(\d+v\d+)\s+)?(.*)$/s));
  return navigate({ chart: rest.trim(), chart_id: id });
}

/** @type {import("./state.js").Part<Series>} */
export const chartView = {
  async load({ ticks, serials }) {
    const { chart, chart_id: id } = choices;
    if (!chart) return { samples: [], missing: 0 };
    const known = subject === `${id} ${chart}` ? [...cache] : [];
    const kept = new Set(serials);
    [subject, cache] = [`${id} ${chart}`, new Map(known.filter(([serial]) => kept.has(serial)))];
    const wanted = ticks.filter((_, i) => !cache.has(serials[i]));
    if (wanted.length > 0) {
      const what = isQuery(chart) ? { sql: chart } : { path: chart, id: id || undefined };
      const { points, complete } = await post("series", { ticks: wanted.join(), ...what });
      for (const point of points) cache.set(serials[ticks.indexOf(point.tick)], point);
      if (!complete) page.refresh();
    }
    const samples = serials.flatMap((serial) => cache.get(serial) ?? []);
    return { samples, missing: serials.length - samples.length };
  },

  render({ samples, missing }) {
    const text = `${choices.chart_id} ${choices.chart}`.trim();
    const box = textBox(
      { key: "chart", text, hasLines: true, verb: "charts", send: chartTyped },
      {
        ariaLabel: "What to chart",
        placeholder: "41v3 Health.points, a resource's field, or a SELECT",
      },
    );
    const read = pointedAt ?? samples.find(({ tick }) => tick === game.status.tick);
    const hasValues = samples.some(isDrawn);
    return [
      h("div.bar", {}, box.control, choices.chart_id && entityLink(choices.chart_id)),
      box.note,
      !choices.chart &&
        faint(
          "Press ∿ beside a number, or Chart in the SQL view. A click on the chart then shows that tick.",
        ),
      !hasValues && errorLine(samples.at(-1)?.problem),
      hasValues &&
        h(
          "p.one-line",
          { id: "reading" },
          read && [h("b.mono", {}, read.value ?? read.problem), ` at tick ${grouped(read.tick)}. `],
          faint(
            missing > 0
              ? `Reading ${grouped(missing)} more ticks…`
              : samples.every(isDrawn)
                ? "A click shows that tick."
                : "Red marks have no finite value.",
          ),
        ),
      hasValues && plot(samples),
    ];
  },
};
