// What the parts of the page share. The pattern is the server's; the camera and the tools are this tab's.

import { Camera } from "./camera.js";
import { Connection } from "./connection.js";
import { complain, tell } from "./dom.js";
import { toRect } from "./numbers.js";

export const connection = new Connection();
export const camera = new Camera();

export const app = {
  /** @type {Status | undefined} */
  status: undefined,
  /** @type {About} */
  about: { name: null, comments: "", rule: "", states: 2, colours: [], width: null, height: null },
  /** @type {Tool} */
  tool: "pan",
  /** The state to draw. */
  state: 1,
  follows: false,
  hasGridLines: true,
  showsDetails: false,
  /** @type {"light" | "dark"} */
  theme: "dark",
  /** @type {[number, number] | undefined} The pixel under the mouse. */
  pointer: undefined,
  /** @type {Cell | undefined} The cell that the keys work on, once they have been used. */
  cursor: undefined,
  /** @type {Rect | undefined} A selection that the server does not have yet. */
  draftSelection: undefined,
  /** @type {Cell | undefined} How far the selection is being dragged. */
  dragOffset: undefined,
  /** @type {Set<{cells: Cell[], state: number, isAnswered: boolean}>} Cells drawn that no frame has yet. */
  strokes: new Set(),
};

/** @type {(() => void)[]} */
const painters = [];
let isScheduled = false;

/**
 * Has `paint` called once for each change, at the screen's rate.
 * @param {() => void} paint
 */
export const onChange = (paint) => painters.push(paint);

/** Says that something in `app` or the camera has changed. */
export function changed() {
  if (isScheduled) return;
  isScheduled = true;
  requestAnimationFrame(() => {
    isScheduled = false;
    for (const paint of painters) paint();
  });
}

/** Says that the user has moved the camera, which then stops following. */
export function moved() {
  app.follows = false;
  changed();
}

export function selection() {
  const area = app.status?.selection;
  return app.draftSelection ?? (area ? toRect(area) : undefined);
}

/** The live cells, and the whole of each side that the grid bounds. */
export function extent() {
  const { width, height } = app.about;
  const rect = toRect(app.status?.numbers.bounds ?? { x: "0", y: "0", width: "1", height: "1" });
  if (width) Object.assign(rect, { x: 0n, width: BigInt(width) });
  if (height) Object.assign(rect, { y: 0n, height: BigInt(height) });
  return rect;
}

/**
 * Sends an intent, and shows any warning in its answer.
 * @param {string} name
 * @param {object} [more]
 */
export const intend = (name, more) => connection.request({ do: name, ...more }).then(showWarnings);

/** @param {Answer["value"]} value */
export function showWarnings(value) {
  if (value?.warnings?.length) tell(value.warnings.join("; "));
  return value;
}

/** @param {Error} error */
export const showError = (error) => (error.message === "stopped" ? tell(error.message) : complain(error.message));
