// The canvas. It asks for a frame only when it has drawn the last, and until the next comes it moves
// and scales the one that it has.

import { app, camera, changed, connection, extent, onChange, selection } from "./app.js";
import { toJson } from "./connection.js";
import { byId, complain, setting } from "./dom.js";
import { toCell, toRect } from "./numbers.js";

/** @typedef {[number, number, number]} Colour */

/** The same as in the pictures of `render`. The shades run from the faintest to the fullest. */
const THEMES = {
  dark: { dead: 0x0d1117, shades: [0x3763b8, 0x368fe0, 0x4cc0ec, 0xa5e7f2, 0xf4fbff], outside: 0x181e27 },
  light: { dead: 0xffffff, shades: [0x8db6e4, 0x5593d6, 0x2b68b3, 0x183f7a, 0x0f1c33], outside: 0xeef1f5 },
};
const ACCENT = "#3ba7e0";
/** @type {Colour} */
const FOUND = [255, 138, 30];
/** Grid lines need cells of this many pixels. Every tenth is stronger. */
const GRID_PIXELS = 6;
/** The width up to which the style sheet lays the page out for a phone. */
const NARROW = 760;
const CAMERA_KEY = `camera ${location.pathname}`;

export const canvas = byId("stage", HTMLCanvasElement);
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
/** A pixel for each dot of the last frame. */
const picture = document.createElement("canvas");

/** @type {{dots: Dots, planes: Uint8Array, rect: Rect, theme?: string} | undefined} */
let frame;
/** The number of the look that is being waited for, and what was last asked under it. */
const look = { number: 1, text: "", again: false, isReceiving: false };

/** @type {(colour: number) => Colour} */
const rgb = (colour) => [colour >> 16, (colour >> 8) & 255, colour & 255];
/** @type {(from: Colour, to: Colour, part: number) => Colour} */
const mix = (from, to, part) =>
  /** @type {Colour} */ (from.map((it, at) => Math.round(it + ((to[at] ?? 0) - it) * part)));
/** @type {(colour: Colour) => string} */
export const css = (colour) => `rgb(${colour.join(" ")})`;
/** @type {(colour: Colour) => boolean} */
export const isLight = ([red, green, blue]) => 2 * red + 5 * green + blue > 1100;

/** The colour of a state at a shade from 1 to 255. */
export function colourOf(/** @type {number} */ state, shade = 255) {
  const [{ colours }, { dead, shades }] = [app.about, THEMES[app.theme]];
  const background = colours[0] ?? rgb(dead);
  const own = colours[state];
  if (state === 0) return background;
  if (own) return mix(background, own, 0.5 + shade / 510);
  const place = ((shade - 1) / 254) * (shades.length - 1);
  return mix(rgb(shades[Math.floor(place)] ?? 0), rgb(shades[Math.ceil(place)] ?? 0), place % 1);
}

/**
 * The state of a cell, if the last frame shows single cells and has it.
 * @param {Cell} cell
 */
export function shownState({ x, y }) {
  if (frame?.dots.scale !== "1") return undefined;
  const { dots, planes, rect } = frame;
  const [column, row] = [Number(x - rect.x), Number(y - rect.y)];
  if (column < 0 || row < 0 || column >= dots.columns || row >= dots.rows) return undefined;
  const at = row * dots.columns + column;
  return dots.has_states ? planes[dots.columns * dots.rows + at] : Number(planes[at] !== 0);
}

/** @param {ArrayBuffer} message */
async function receive(message) {
  look.isReceiving = true;
  const answered = [...app.strokes].filter((stroke) => stroke.isAnswered);
  const end = 4 + new DataView(message).getUint32(0, true);
  /** @type {Status} */
  const status = JSON.parse(new TextDecoder().decode(message.slice(4, end)));
  const { dots } = status;
  const packed = dots && new Response(message.slice(end)).body?.pipeThrough(new DecompressionStream("deflate-raw"));
  const planes = packed && new Uint8Array(await new Response(packed).arrayBuffer());

  const before = app.status;
  Object.assign(app, { status, about: status.about ?? app.about });
  if (app.about.states <= Math.max(app.state, 2)) app.state = 1;
  if (status.failure && before && status.failure[0] !== before.failure?.[0]) complain(status.failure[1]);
  if (status.dots_error) complain(`this view cannot be drawn: ${status.dots_error}`);
  Object.assign(look, { number: look.number + 1, text: "", again: aim(status, before), isReceiving: false });
  // The same generation is about to come for the new view.
  if (look.again) return ask();

  if (dots && planes) {
    const [width, height] = [BigInt(dots.columns) * BigInt(dots.scale), BigInt(dots.rows) * BigInt(dots.scale)];
    frame = { dots, planes, rect: { ...toCell(dots.corner), width, height } };
  }
  for (const stroke of answered) app.strokes.delete(stroke);
  changed();
}

/**
 * Fits a pattern that is new, or that is followed and has left the screen. Tells whether the view has changed.
 * @type {(status: Status, before: Status | undefined) => boolean}
 */
function aim(status, before) {
  const [view, saved, first] = [
    toJson(camera.view),
    !before && setting("sessionStorage", CAMERA_KEY),
    connection.hello?.rect,
  ];
  if (saved) {
    camera.restore(saved);
  } else if (!before || status.openings !== before.openings) {
    camera.fit(!before && first ? toRect(first) : extent());
  } else if (app.follows && status.numbers.bounds) {
    const hasGoneBack = BigInt(status.numbers.generation) < BigInt(before.numbers.generation);
    if (hasGoneBack || !camera.shows(extent())) camera.fit(extent());
  }
  return toJson(camera.view) !== view;
}

function ask() {
  const message = { ask: "look", number: look.number, view: camera.view, again: look.again };
  const text = toJson(message);
  if (look.isReceiving || text === look.text) return;
  look.text = text;
  connection.send(message);
}

/** Makes the picture of the frame, with its dead cells clear. */
function colourDots(/** @type {Dots} */ { columns, rows, has_states, has_found }, /** @type {Uint8Array} */ planes) {
  const image = new ImageData(columns, rows);
  const [pixels, count] = [new Uint32Array(image.data.buffer), columns * rows];
  const pack = (/** @type {Colour} */ [red, green, blue]) => (255 << 24) | (blue << 16) | (green << 8) | red;
  // By state and shade. Few of them occur, so each is worked out when it is first met.
  const palette = new Uint32Array(256 * app.about.states);
  const found = has_found ? planes.subarray(planes.length - count) : undefined;
  for (let at = 0; at < count; at++) {
    const shade = planes[at];
    if (!shade) continue;
    const state = has_states ? (planes[count + at] ?? 1) : 1;
    palette[state * 256 + shade] ||= pack(colourOf(state, shade));
    pixels[at] = found?.[at] ? pack(FOUND) : (palette[state * 256 + shade] ?? 0);
  }
  if (picture.width !== columns || picture.height !== rows) Object.assign(picture, { width: columns, height: rows });
  picture.getContext("2d")?.putImageData(image, 0, 0);
}

/**
 * The x, y, width and height of `rect` in the canvas's own pixels.
 * @type {(rect: Rect, clips?: boolean) => [number, number, number, number]}
 */
function box(rect, clips = true) {
  const ratio = canvas.width / camera.width;
  const most = Math.max(canvas.width, canvas.height) + 8;
  const pixel = (/** @type {number} */ at) => Math.round(clips ? Math.max(-8, Math.min(at * ratio, most)) : at * ratio);
  const [left = 0, top = 0, right = 0, bottom = 0] = camera.locate(rect).map(pixel);
  return [left, top, Math.max(right - left, 1), Math.max(bottom - top, 1)];
}

/** @type {(cell: Cell) => Rect} */
const single = (cell) => ({ ...cell, width: 1n, height: 1n });

function paint() {
  const size = {
    width: Math.round(camera.width * devicePixelRatio),
    height: Math.round(camera.height * devicePixelRatio),
  };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  const grid = gridBox();
  context.fillStyle = css(rgb(THEMES[app.theme].outside));
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.fillStyle = css(colourOf(0));
  context.fillRect(...grid);

  paintCells();
  if (app.hasGridLines && camera.pixelsPerCell >= GRID_PIXELS) paintGridLines(grid);
  context.lineWidth = Math.round(devicePixelRatio);
  context.strokeStyle = "#7d8999";
  outline(grid);
  paintSelection();
  const hovered = app.pointer && ["draw", "erase"].includes(app.tool) ? camera.cellAt(...app.pointer) : undefined;
  const cursor = app.cursor ?? (camera.zoom > 2 ? hovered : undefined);
  context.strokeStyle = ACCENT;
  context.lineWidth *= 2;
  if (cursor) outline(box(single(cursor)));
}

/** The grid on the canvas. A side that it does not bound lies off the screen. */
function gridBox() {
  const [[x, y, width, height], about] = [box(extent()), app.about];
  const across = about.width ? [x, width] : [-8, canvas.width + 16];
  const down = about.height ? [y, height] : [-8, canvas.height + 16];
  return /** @type {ReturnType<typeof box>} */ ([across[0], down[0], across[1], down[1]]);
}

/** A line just outside a box. */
function outline(/** @type {ReturnType<typeof box>} */ [x, y, width, height]) {
  const half = context.lineWidth / 2;
  context.strokeRect(x - half, y - half, width + 2 * half, height + 2 * half);
}

function paintCells() {
  if (!frame) return;
  if (frame.theme !== app.theme) colourDots(frame.dots, frame.planes);
  frame.theme = app.theme;
  const place = box(frame.rect, false);
  context.imageSmoothingEnabled = place[2] < picture.width;
  // A frame from a far coarser zoom would only be one blot.
  if (place[2] < 64 * canvas.width) context.drawImage(picture, ...place);

  const [rect, offset] = [selection(), app.dragOffset];
  if (rect && offset) {
    const shifted = (/** @type {Rect} */ it) => ({ ...it, x: it.x + offset.x, y: it.y + offset.y });
    context.fillStyle = css(colourOf(0));
    context.fillRect(...box(rect));
    context.save();
    context.beginPath();
    context.rect(...box(shifted(rect)));
    context.clip();
    context.drawImage(picture, ...box(shifted(frame.rect), false));
    context.restore();
  }
  for (const { cells, state } of app.strokes) {
    context.fillStyle = css(colourOf(state));
    for (const cell of cells) context.fillRect(...box(single(cell)));
  }
}

function paintGridLines(/** @type {ReturnType<typeof box>} */ [x, y, width, height]) {
  const { corner, columns, rows } = camera.view;
  const [left, top] = camera.locate(single(corner));
  const [ratio, pitch] = [canvas.width / camera.width, camera.pixelsPerCell];
  const background = colourOf(0);
  const [weak = "", strong = ""] = [0.11, 0.24].map((part) => css(mix(background, [111, 127, 150], part)));
  /** @type {(first: bigint, start: number, count: number, line: (at: number) => void) => void} */
  const lines = (first, start, count, line) => {
    const tenth = Number(first % 10n);
    for (let index = 0; index <= count; index++) {
      context.fillStyle = (tenth + index) % 10 === 0 ? strong : weak;
      line(Math.round((start + index * pitch) * ratio));
    }
  };
  lines(corner.x, left, columns, (at) => at > x && at < x + width && context.fillRect(at, y, 1, height));
  lines(corner.y, top, rows, (at) => at > y && at < y + height && context.fillRect(x, at, width, 1));
}

function paintSelection() {
  const [rect, offset] = [selection(), app.dragOffset ?? { x: 0n, y: 0n }];
  if (!rect) return;
  const place = box({ ...rect, x: rect.x + offset.x, y: rect.y + offset.y });
  context.fillStyle = `${ACCENT}24`;
  context.fillRect(...place);
  context.strokeStyle = ACCENT;
  outline(place);
}

function resize() {
  Object.assign(camera, { width: Math.max(innerWidth, 1), height: Math.max(innerHeight, 1) });
  changed();
}

/** The card counts only if it is open, or spans a narrow screen. */
function margins() {
  const [card, view, transport] = ["card", "view", "transport"].map((id) => byId(id).getBoundingClientRect());
  const [isNarrow, side] = [camera.width <= NARROW, camera.width - (view?.left ?? 0)];
  const left = isNarrow ? 0 : app.showsDetails ? (card?.right ?? 0) : side;
  const bottom = camera.height - (transport?.top ?? 0) + 54;
  return { left, right: side, top: isNarrow ? 140 : bottom, bottom };
}

/** A new connection has been asked nothing yet. */
export function askAgain() {
  Object.assign(look, { text: "", again: false });
  changed();
}

export function startStage() {
  connection.onFrame = receive;
  camera.margins = margins;
  addEventListener("resize", resize);
  addEventListener("pagehide", () => app.status && setting("sessionStorage", CAMERA_KEY, camera.save()));
  // Asking first lets the server work while this paints.
  onChange(ask);
  onChange(paint);
  resize();
}
