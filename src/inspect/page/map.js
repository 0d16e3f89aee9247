// Entities as dots, at any field that has an x and a y. Each kind has its own colour.

import { get, select, state } from "./api.js";
import { grouped, make, setChoices } from "./dom.js";
import { selectedComponents } from "./entity.js";

/**
 * The selected entity's place at a path such as "Body.position".
 * @param {string} path
 * @returns {number[] | undefined}
 */
function selectedPlace(path) {
  const [name, ...steps] = path.split(".");
  const value = steps.reduce((part, step) => part?.[step], selectedComponents.find((each) => each.name === name)?.value);
  return value && (Array.isArray(value) ? value : [value.x ?? value.X, value.y ?? value.Y]);
}

/** @returns {import("./api.js").View} */
export function mapView() {
  const field = make("select", { ariaLabel: "Field to map" });
  const count = make("span", { className: "faint" });
  const canvas = make("canvas", { className: "map", tabIndex: 0, ariaLabel: "Map. The arrows pan, plus and minus zoom, and Enter selects what is in the middle." });
  /** @type {number[]} An x, a y and a kind for each. */
  let points = [];
  /** @type {{x: number, y: number, scale: number} | undefined} The middle, and pixels for each unit. */
  let eye;

  function fit() {
    const middleAndSpan = (/** @type {number} */ axis) => {
      const all = points.filter((_, i) => i % 3 === axis).sort((a, b) => a - b);
      // A few strays should not squeeze the rest into a corner.
      const [low, high] = [all[Math.floor(all.length / 500)], all[all.length - 1 - Math.floor(all.length / 500)]];
      return [(low + high) / 2, high - low || 1];
    };
    const [[x, width], [y, height]] = [middleAndSpan(0), middleAndSpan(1)];
    return { x, y, scale: 0.9 * Math.min(canvas.clientWidth / width, canvas.clientHeight / height) };
  }

  function draw() {
    const context = canvas.getContext("2d");
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
    if (!context || points.length === 0 || canvas.width === 0) return;
    const { x, y, scale } = (eye ??= fit());
    const onCanvas = (/** @type {number[]} */ [px, py]) => [canvas.clientWidth / 2 + (px - x) * scale, canvas.clientHeight / 2 + (py - y) * scale];
    const size = points.length > 6000 ? 2 : 6;
    context.scale(devicePixelRatio, devicePixelRatio);
    for (let i = 0; i < points.length; i += 3) {
      if (points[i + 2] !== points[i - 1]) context.fillStyle = `hsl(${(points[i + 2] * 137 + 215) % 360} 70% 52%)`;
      const [left, top] = onCanvas([points[i], points[i + 1]]);
      context.fillRect(left - size / 2, top - size / 2, size, size);
    }
    const place = selectedPlace(field.value);
    if (!place) return;
    const [left, top] = onCanvas(place);
    Object.assign(context, { strokeStyle: getComputedStyle(canvas).color, lineWidth: 2 });
    context.arc(left, top, 10, 0, 2 * Math.PI);
    context.stroke();
  }

  /**
   * The place at some pixels from the middle.
   * @param {number} right
   * @param {number} down
   */
  const placeAt = (right, down) => (eye ? { x: eye.x + right / eye.scale, y: eye.y + down / eye.scale } : { x: 0, y: 0 });
  const fromMiddle = (/** @type {MouseEvent} */ event) => /** @type {const} */ ([event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2]);
  const pick = (/** @type {{x: number, y: number}} */ place) => get("pick", { field: field.value, ...place }).then(({ id }) => select(id ?? undefined), state.refresh);

  /**
   * @param {number} right
   * @param {number} down
   * @param {number} zoom
   */
  function move(right, down, zoom = 1) {
    if (eye) eye = { ...placeAt(right, down), scale: eye.scale * zoom };
    draw();
  }

  let dragged = 0;
  canvas.onpointerdown = () => (dragged = 0);
  canvas.onpointermove = (event) => {
    if (event.buttons !== 1) return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    move(-event.movementX, -event.movementY);
  };
  canvas.onclick = (event) => dragged < 5 && pick(placeAt(...fromMiddle(event)));
  canvas.onwheel = (event) => {
    const zoom = Math.exp(-event.deltaY / 400);
    const [right, down] = fromMiddle(event);
    move(right * (1 - 1 / zoom), down * (1 - 1 / zoom), zoom);
    event.preventDefault();
  };
  canvas.onkeydown = (event) => {
    /** @type {Record<string, [number, number, number?]>} */
    const moves = { ArrowLeft: [-40, 0], ArrowRight: [40, 0], ArrowUp: [0, -40], ArrowDown: [0, 40], "+": [0, 0, 1.25], "=": [0, 0, 1.25], "-": [0, 0, 0.8] };
    if (event.key === "Enter") pick(placeAt(0, 0));
    if (event.key in moves) move(...moves[event.key]);
  };
  const refit = () => {
    [eye, points] = [undefined, []];
    state.refresh();
  };
  field.onchange = refit;

  async function refresh() {
    const likely = (/** @type {string} */ path) => Number(/pos|place|body|transform/i.test(path));
    setChoices(field, [...state.positions].sort((a, b) => likely(b) - likely(a)).map((path) => [path, path]));
    const path = field.value;
    const answer = path ? await get("map", { field: path }) : { total: 0, points: [] };
    if (path !== field.value) return;
    points = answer.points;
    count.textContent = path
      ? `${grouped(points.length / 3)} of ${grouped(answer.total)} drawn. Click to select, drag to pan, scroll to zoom.`
      : "No component has a field with an x and a y.";
    draw();
  }

  const bar = make("div", { className: "bar" }, field, make("button", { onclick: refit }, "Fit"), count);
  return { element: make("div", { className: "panel" }, bar, canvas), refresh };
}
