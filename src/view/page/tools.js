// The mouse, fingers and arrow keys on the canvas: panning, zooming, drawing and selecting.

import { app, camera, changed, intend, moved, selection, showError } from "./app.js";
import { toJson } from "./connection.js";
import { tell } from "./dom.js";
import { contains, spanning } from "./numbers.js";
import { canvas, shownState } from "./stage.js";

/** How far a wheel turns, and how much wider two fingers get, for one step of zoom. */
const WHEEL_STEP = 100;
const PINCH_STEP = Math.SQRT2;
/** A press that moves fewer pixels than this is a click. */
const CLICK_PIXELS = 4;
/** How long cells that were drawn are shown from memory, if no frame comes after the answer. */
const STROKE_MS = 500;

/** @typedef {[number, number]} Pixel */
/** @typedef {{move: (to: Pixel) => void, end?: (isCancelled: boolean) => void}} Gesture */

/** @type {Map<number, Pixel>} */
const pressed = new Map();
/** @type {Gesture | undefined} */
let gesture;
let wheelLeft = 0;
/** @type {Cell | undefined} The corner from which the keys are selecting. */
let anchor;
/** The tool that it was set with. */
let anchorTool = app.tool;

/** @type {(event: MouseEvent) => Pixel} */
const pixelOf = (event) => [Math.floor(event.clientX), Math.floor(event.clientY)];

/**
 * The cells of a straight line, after `from` and up to `to`.
 * @type {(from: Cell, to: Cell) => Cell[]}
 */
function line(from, to) {
  const [across, down] = [Number(to.x - from.x), Number(to.y - from.y)];
  const length = Math.min(Math.max(Math.abs(across), Math.abs(down)), 4096);
  /** @type {(all: number, index: number) => bigint} */
  const part = (all, index) => BigInt(Math.round((all * (index + 1)) / length));
  return Array.from({ length }, (_, index) => ({ x: from.x + part(across, index), y: from.y + part(down, index) }));
}

/** @type {(cells: Cell[], state: number, continues: boolean) => void} */
function draw(cells, state, continues) {
  const [origin] = cells;
  if (!origin) return;
  const stroke = { cells, state, isAnswered: false };
  const forget = () => app.strokes.delete(stroke) && changed();
  app.strokes.add(stroke);
  const offsets = cells.map(({ x, y }) => [Number(x - origin.x), Number(y - origin.y)]);
  intend("draw", { origin, cells: offsets, state, continues })
    .catch(showError)
    .finally(() => {
      stroke.isAnswered = true;
      setTimeout(forget, STROKE_MS);
    });
  changed();
}

/**
 * The state that a stroke from `cell` draws. One that starts on the chosen state erases, as in Golly.
 * @param {Cell} cell
 */
function stateFor(cell) {
  const pending = [...app.strokes].findLast((it) => it.cells.some(({ x, y }) => x === cell.x && y === cell.y));
  return app.tool === "erase" || (pending?.state ?? shownState(cell)) === app.state ? 0 : app.state;
}

function canDraw() {
  if (camera.zoom < 0) tell("zoom in until single cells show, and then draw");
  return camera.zoom >= 0;
}

/**
 * The selection is shown at once, until a frame tells what the server has made of it.
 * @param {Rect | undefined} rect
 */
export function select(rect) {
  if (app.status) app.status.selection = rect ? JSON.parse(toJson(rect)) : null;
  changed();
  return intend("select", { rect: rect ?? null });
}

/** @type {(start: Pixel) => Gesture} */
function panning(start) {
  let last = start;
  return {
    move(to) {
      camera.panBy(last[0] - to[0], last[1] - to[1]);
      last = to;
      moved();
    },
  };
}

/** @type {() => Gesture} */
function pinching() {
  const measure = () => {
    const [[ax, ay] = [0, 0], [bx, by] = [0, 0]] = pressed.values();
    return { centre: /** @type {Pixel} */ ([(ax + bx) >> 1, (ay + by) >> 1]), width: Math.hypot(ax - bx, ay - by) + 1 };
  };
  const first = measure();
  const [pan, zoom] = [panning(first.centre), camera.zoom];
  return {
    move() {
      const { centre, width } = measure();
      pan.move(centre);
      camera.zoomBy(zoom + Math.round(Math.log(width / first.width) / Math.log(PINCH_STEP)) - camera.zoom, ...centre);
    },
  };
}

/**
 * A finger draws only once it moves or lifts, as it may be the first of two.
 * @type {(start: Pixel, waits: boolean) => Gesture}
 */
function drawing(start, waits) {
  let last = camera.cellAt(...start);
  let hasBegun = false;
  const state = stateFor(last);
  const begin = () => {
    if (!hasBegun) draw([last], state, false);
    hasBegun = true;
  };
  if (!waits) begin();
  return {
    move(to) {
      if (camera.zoom < 0 || (!hasBegun && Math.hypot(to[0] - start[0], to[1] - start[1]) < 2 * CLICK_PIXELS)) return;
      begin();
      const cell = camera.cellAt(...to);
      draw(line(last, cell), state, true);
      last = cell;
    },
    end: (isCancelled) => isCancelled || begin(),
  };
}

/** @type {(start: Pixel) => Gesture} */
function selecting(start) {
  const first = camera.cellAt(...start);
  /** @type {Rect | undefined} */
  let rect;
  return {
    move(to) {
      if (!rect && Math.hypot(to[0] - start[0], to[1] - start[1]) < CLICK_PIXELS) return;
      rect = spanning(first, camera.cellAt(...to));
      app.draftSelection = rect;
    },
    end(isCancelled) {
      app.draftSelection = undefined;
      if (!isCancelled) select(rect).catch(showError);
    },
  };
}

/** @type {(start: Pixel) => Gesture} */
function dragging(start) {
  const first = camera.cellAt(...start);
  return {
    move(to) {
      const cell = camera.cellAt(...to);
      app.dragOffset = { x: cell.x - first.x, y: cell.y - first.y };
    },
    end(isCancelled) {
      const by = app.dragOffset;
      app.dragOffset = undefined;
      if (!isCancelled && (by?.x || by?.y)) intend("move", { by }).catch(showError);
    },
  };
}

/** @param {Pixel} pixel */
function isInSelection(pixel) {
  const rect = selection();
  return rect !== undefined && contains(rect, camera.cellAt(...pixel));
}

/** @param {PointerEvent} event */
function press(event) {
  const pixel = pixelOf(event);
  canvas.setPointerCapture(event.pointerId);
  getSelection()?.removeAllRanges();
  pressed.set(event.pointerId, pixel);
  gesture?.end?.(true);
  app.cursor = undefined;
  if (pressed.size > 1) gesture = pinching();
  else if (event.button !== 0) gesture = panning(pixel);
  else if (event.shiftKey) gesture = selecting(pixel);
  else if (app.tool === "pan") gesture = panning(pixel);
  else if (app.tool === "select") gesture = isInSelection(pixel) ? dragging(pixel) : selecting(pixel);
  else gesture = canDraw() ? drawing(pixel, event.pointerType === "touch") : undefined;
  changed();
}

/** @param {PointerEvent} event */
function move(event) {
  app.pointer = pixelOf(event);
  if (pressed.has(event.pointerId)) {
    pressed.set(event.pointerId, app.pointer);
    gesture?.move(app.pointer);
  }
  changed();
}

/** @param {PointerEvent} event */
function release(event) {
  if (!pressed.delete(event.pointerId)) return;
  gesture?.end?.(event.type === "pointercancel");
  gesture = undefined;
  changed();
}

/** @param {WheelEvent} event */
function wheel(event) {
  event.preventDefault();
  // A pinch on a trackpad comes as small turns with Ctrl held.
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40) * (event.ctrlKey ? 4 : 1);
  wheelLeft += Math.max(-WHEEL_STEP, Math.min(pixels, WHEEL_STEP));
  const steps = Math.trunc(wheelLeft / WHEEL_STEP);
  wheelLeft -= steps * WHEEL_STEP;
  if (steps === 0) return;
  camera.zoomBy(-steps, ...pixelOf(event));
  moved();
}

/**
 * An arrow key pans, or under any other tool moves the cursor. With Shift that draws or selects.
 * @type {(across: number, down: number, withShift: boolean) => void}
 */
export function arrow(across, down, withShift) {
  if (app.tool === "pan") {
    camera.panBy(across * (camera.width >> 3), down * (camera.height >> 3));
    moved();
    return;
  }
  const [from, stride] = [cursor(), camera.zoom < 0 ? 8n * camera.cellsPerPixel : 1n];
  const to = { x: from.x + BigInt(across) * stride, y: from.y + BigInt(down) * stride };
  if (anchorTool !== app.tool || from !== app.cursor) anchor = undefined;
  anchorTool = app.tool;
  const continues = withShift && anchor !== undefined;
  anchor = withShift ? (anchor ?? from) : undefined;
  app.cursor = to;
  if (anchor && app.tool === "select") select(spanning(anchor, to)).catch(showError);
  else if (anchor && canDraw()) draw([from, to], app.tool === "erase" ? 0 : app.state, continues);
  if (!camera.shows({ ...to, width: 1n, height: 1n })) camera.centreOn(to);
  moved();
}

/** The cell that the keys work on. It starts at the middle of the screen. */
function cursor() {
  const isInView = app.cursor && camera.shows({ ...app.cursor, width: 1n, height: 1n });
  return app.cursor && isInView ? app.cursor : camera.middle;
}

export function drawAtCursor() {
  app.cursor = cursor();
  if (canDraw()) draw([app.cursor], stateFor(app.cursor), false);
}

/** Where a paste goes: at the cursor, or under the mouse, or else in the middle. */
export const target = () => (app.cursor || !app.pointer ? cursor() : camera.cellAt(...app.pointer));

export function showCursorShape() {
  const canMove = app.tool === "select" && app.pointer && isInSelection(app.pointer);
  canvas.style.cursor = canMove ? "move" : app.tool !== "pan" ? "crosshair" : pressed.size ? "grabbing" : "grab";
}

export function startTools() {
  canvas.addEventListener("pointerdown", press);
  canvas.addEventListener("pointermove", move);
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("wheel", wheel, { passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("pointerleave", () => {
    app.pointer = undefined;
    changed();
  });
  canvas.addEventListener("dblclick", (event) => {
    if (app.tool !== "pan") return;
    camera.zoomBy(3, ...pixelOf(event));
    moved();
  });
}
