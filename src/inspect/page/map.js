// Entities as dots, at any field that has an x and a y. Each kind has its own colour, and rare kinds
// are drawn larger, on top.

import { get } from "./api.js";
import { dropDown, faint, freshContext, grouped, h } from "./dom.js";
import { act, canEdit, choices, entityLink, game, navigate, page } from "./state.js";

/**
 * @typedef {{id: number, components: string[], total: number}} Kind
 * @typedef {{field: string, total: number, points: number[], ids: string[], kinds: Kind[], non_finite?: {total: number, first: string | null}, bounds: number[] | null}} Points
 * @typedef {{id: string, kind: number, left: number, top: number, radius: number}} Dot In pixels from the middle.
 */

const mostInLegend = 12;
/** How far from a dot a click may land, in pixels. */
const reach = 12;

/** The middle of the view, and pixels for each unit. */
let camera = { x: 0, y: 0, scale: 1 };
/** Whether the camera keeps every entity in view, as it does until the user moves it. */
let isFitting = true;
/** The field and the size that it was last fitted to. */
let fittedTo = "";
let size = { width: 0, height: 0 };
/** @type {Dot[]} What is on the canvas, from the bottom up. */
let dots = [];
/** @type {{x: number, y: number, hasMoved: boolean, id: string | undefined} | undefined} */
let press;
/** @type {string | undefined} The blueprint that the next click spawns. */
let placing;

/** @param {string} blueprint */
export function startPlacing(blueprint) {
  placing = blueprint;
  navigate({ view: "Map" });
}

export function stopPlacing() {
  placing = undefined;
  page.render();
}

function fields() {
  const likely = (/** @type {string} */ path) => Number(/pos|place|body|transform/i.test(path));
  return [...game.types.positions].sort((a, b) => likely(b) - likely(a) || a.length - b.length);
}

const mappedField = () => choices.map || fields()[0] || "";

/** @type {Map<number, string[]>} Each kind's components, in the order that the kinds were first seen. */
const seenKinds = new Map();
const hues = [215, 25, 130, 325, 50, 180, 275, 0, 85];

/** @param {number} kind */
function colourOf(kind) {
  const place = [...seenKinds.keys()].indexOf(kind);
  return `hsl(${hues[place % hues.length]} 70% ${[54, 36, 72][Math.floor(place / hues.length) % 3]}%)`;
}

/**
 * @param {number} left
 * @param {number} top
 */
const placeAt = (left, top) => ({
  x: camera.x + left / camera.scale,
  y: camera.y + top / camera.scale,
});

/**
 * It moves only when it must, so that dots stay where the user is aiming.
 * @param {Points} points
 */
function keepFitted({ field, bounds }) {
  if (!isFitting || !bounds) return;
  const [left, top, right, bottom] = bounds;
  const [low, high] = [
    placeAt(-size.width / 2, -size.height / 2),
    placeAt(size.width / 2, size.height / 2),
  ];
  const subject = `${field} ${size.width} ${size.height}`;
  if (fittedTo === subject && left > low.x && top > low.y && right < high.x && bottom < high.y)
    return;
  fittedTo = subject;
  const scale = 0.9 * Math.min(size.width / (right - left || 1), size.height / (bottom - top || 1));
  camera = { x: (left + right) / 2, y: (top + bottom) / 2, scale };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Points} data
 */
function draw(canvas, data) {
  const context = freshContext(canvas);
  size = { width: canvas.clientWidth, height: canvas.clientHeight };
  keepFitted(data);
  const totals = new Map(data.kinds.map((kind) => [kind.id, kind.total]));
  const totalOf = (/** @type {number} */ kind) => totals.get(kind) ?? 0;
  dots = data.ids.map((id, i) => {
    const [x, y, kind] = data.points.slice(3 * i, 3 * i + 3);
    const radius = totalOf(kind) > 2000 ? 1 : totalOf(kind) > 20 ? 2.5 : 5;
    return {
      id,
      kind,
      left: (x - camera.x) * camera.scale,
      top: (y - camera.y) * camera.scale,
      radius,
    };
  });
  dots.sort((a, b) => totalOf(b.kind) - totalOf(a.kind) || a.kind - b.kind);
  context.translate(size.width / 2, size.height / 2);
  context.strokeStyle = getComputedStyle(canvas).color;
  dots.forEach(({ kind, left, top, radius }, i) => {
    if (kind !== dots[i - 1]?.kind) context.fillStyle = colourOf(kind);
    context.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
    if (radius > 4) context.strokeRect(left - radius, top - radius, 2 * radius, 2 * radius);
  });
  const selected = dots.find((dot) => dot.id === choices.id);
  if (!selected) return;
  context.lineWidth = 2;
  context.arc(selected.left, selected.top, 12, 0, 2 * Math.PI);
  context.stroke();
}

/**
 * The top dot under a point, or else the nearest within reach.
 * @param {number} left
 * @param {number} top
 */
function dotAt(left, top) {
  const distance = (/** @type {Dot} */ dot) =>
    Math.max(Math.abs(dot.left - left), Math.abs(dot.top - top));
  const near = dots
    .filter((dot) => distance(dot) <= reach)
    .reverse()
    .sort((a, b) => distance(a) - distance(b));
  const under = near
    .filter((dot) => distance(dot) <= dot.radius + 0.5)
    .sort((a, b) => b.radius - a.radius);
  return (under[0] ?? near[0])?.id;
}

/**
 * @param {number} left
 * @param {number} top
 * @param {string | undefined} id
 */
async function choose(left, top, id) {
  if (placing === undefined || !canEdit()) return id && navigate({ id });
  const blueprint = placing;
  stopPlacing();
  const answer = await act("spawn", { blueprint, field: mappedField(), ...placeAt(left, top) });
  return answer && navigate({ id: answer.id });
}

/**
 * @param {number} left
 * @param {number} top
 * @param {number} zoom
 */
function move(left, top, zoom = 1) {
  camera = { ...placeAt(left, top), scale: camera.scale * zoom };
  isFitting = false;
  page.render();
}

/**
 * @param {MouseEvent} event
 * @returns {[number, number]}
 */
const fromMiddle = (event) => [event.offsetX - size.width / 2, event.offsetY - size.height / 2];

const handlers = {
  /** @param {PointerEvent & {target: Element}} event */
  onpointerdown(event) {
    if (event.button !== 0) return;
    // The dots may have moved by the time that the button comes up.
    press = {
      x: event.clientX,
      y: event.clientY,
      hasMoved: false,
      id: dotAt(...fromMiddle(event)),
    };
    event.target.setPointerCapture(event.pointerId);
  },
  /** @param {PointerEvent} event */
  onpointermove({ clientX: x, clientY: y, buttons }) {
    if (!press || buttons !== 1 || (!press.hasMoved && Math.hypot(x - press.x, y - press.y) < 5))
      return;
    move(press.x - x, press.y - y);
    Object.assign(press, { x, y, hasMoved: true });
  },
  /** @param {PointerEvent} event */
  onpointerup(event) {
    if (press && !press.hasMoved) choose(...fromMiddle(event), press.id);
    press = undefined;
  },
  /** @param {WheelEvent} event */
  onwheel(event) {
    const zoom = Math.exp(-event.deltaY / 400);
    const [left, top] = fromMiddle(event);
    move(left * (1 - 1 / zoom), top * (1 - 1 / zoom), zoom);
    event.preventDefault();
  },
  /** @param {KeyboardEvent} event */
  onkeydown({ key }) {
    /** @type {Record<string, [number, number, number?]>} */
    const moves = {
      ArrowLeft: [-40, 0],
      ArrowRight: [40, 0],
      ArrowUp: [0, -40],
      ArrowDown: [0, 40],
      "+": [0, 0, 1.25],
      "=": [0, 0, 1.25],
      "-": [0, 0, 0.8],
    };
    if (key === "Enter") choose(0, 0, dotAt(0, 0));
    if (key in moves) move(...moves[key]);
  },
};

/**
 * Each kind is named by those of its components that the fewest other kinds have.
 * @param {Points} data
 */
function legend({ kinds, non_finite: nonFinite }) {
  const sharers = (/** @type {string} */ name) =>
    [...seenKinds.values()].filter((components) => components.includes(name)).length;
  const entries = kinds.slice(0, mostInLegend).map(({ id, components, total }) => {
    const names = [...components].sort((a, b) => sharers(a) - sharers(b));
    const label = names
      .filter((name) => sharers(name) === sharers(names[0]))
      .slice(0, 3)
      .join(" ");
    return h(
      "span",
      { key: id, title: components.join(", ") },
      h("i", { style: { background: colourOf(id) } }),
      label,
      " ",
      faint(grouped(total)),
    );
  });
  return h(
    "div.legend",
    {},
    nonFinite?.first &&
      h(
        "span.error",
        {},
        `${grouped(nonFinite.total)} at no finite place, as is `,
        entityLink(nonFinite.first),
      ),
    entries,
    kinds.length > mostInLegend && faint(`and ${kinds.length - mostInLegend} more kinds`),
  );
}

/** @type {import("./state.js").Part<Points>} */
export const mapView = {
  async load({ tick }) {
    const field = mappedField();
    if (!field) return { field, total: 0, points: [], ids: [], kinds: [], bounds: null };
    // With a margin, so that a drag has dots to bring in.
    const [low, high] = [
      placeAt(-0.6 * size.width, -0.6 * size.height),
      placeAt(0.6 * size.width, 0.6 * size.height),
    ];
    const box = isFitting ? {} : { left: low.x, top: low.y, right: high.x, bottom: high.y };
    return { field, ...(await get("map", { tick, field, id: choices.id, ...box })) };
  },

  render(data) {
    if (!data.field) return "No entity has a field with an x and a y.";
    for (const { id, components } of data.kinds) seenKinds.set(id, components);
    const fit = (map = choices.map) => {
      [isFitting, fittedTo] = [true, ""];
      navigate({ map });
    };
    const isPlacing = placing !== undefined && canEdit();
    const ariaLabel =
      "Map. The arrows pan, plus and minus zoom, and Enter selects what is in the middle.";
    return [
      h(
        "div.bar",
        {},
        dropDown(
          { ariaLabel: "Field to map", value: mappedField() },
          [...new Set([...fields(), data.field])],
          fit,
        ),
        h("button", { onclick: () => fit() }, "Fit"),
        h(
          "span.grows.faint",
          {},
          `${grouped(data.ids.length)} of ${grouped(data.total)} drawn. Click to select, drag to pan, scroll to zoom.`,
        ),
      ),
      isPlacing
        ? h("div.legend.prompt", {}, `Click to place ${placing || "an entity"}, or press Esc.`)
        : legend(data),
      h("canvas.plot", {
        id: "map",
        tabIndex: 0,
        ariaLabel,
        ...handlers,
        after: (/** @type {HTMLCanvasElement} */ canvas) => draw(canvas, data),
      }),
    ];
  },
};
