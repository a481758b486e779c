// Which cells are where on the screen. Places are integers of any size; only pixels are floats.

import { bits, floorDivide, max, toCell } from "./numbers.js";

/** A place is counted in this many parts of a cell, so that a pixel is a whole number of them at every zoom. */
const PARTS = 192n;
/** 64 pixels to a cell, and the 16 that fitting stops at. */
const CLOSEST = 11;
const CLOSEST_FIT = 7;
/** A little beyond the largest pattern there can be. */
const FARTHEST = -(2 ** 21);
/** Pixels this far off the screen are as good as any further. */
const FAR_OFF = 1n << 24n;

/**
 * 1, 2, 3, 4, 6, 8, 12 and so on. The server draws these scales exactly.
 * @param {number} steps
 */
const factor = (steps) => (steps <= 0 ? 1n : BigInt(3 - (steps % 2)) << BigInt((steps - 1) >> 1));

export class Camera {
  /** The middle of the screen, in parts. */
  #x = 0n;
  #y = 0n;
  /** Above 0 a cell is several pixels wide, and below 0 a pixel is several cells. */
  zoom = CLOSEST_FIT;
  width = 1;
  height = 1;
  /** The pixels that controls cover on each side. */
  margins = () => ({ left: 0, top: 0, right: 0, bottom: 0 });

  get pixelsPerCell() {
    return Number(factor(this.zoom));
  }

  get cellsPerPixel() {
    return factor(-this.zoom);
  }

  /** The parts in a pixel. */
  get #unit() {
    return (PARTS * this.cellsPerPixel) / factor(this.zoom);
  }

  /** The top left of the screen, in pixels from the cell (0,0). */
  get #corner() {
    const unit = this.#unit;
    const [x, y] = [floorDivide(this.#x, unit), floorDivide(this.#y, unit)];
    return { x: x - BigInt(this.width >> 1), y: y - BigInt(this.height >> 1) };
  }

  /** @type {(x: number, y: number) => Cell} */
  cellAt(x, y) {
    const [corner, unit] = [this.#corner, this.#unit];
    const cell = (/** @type {bigint} */ pixel) => floorDivide(pixel * unit, PARTS);
    return { x: cell(corner.x + BigInt(Math.floor(x))), y: cell(corner.y + BigInt(Math.floor(y))) };
  }

  get middle() {
    return this.cellAt(this.width >> 1, this.height >> 1);
  }

  /**
   * The left, top, right and bottom of `rect` on the screen.
   * @type {(rect: Rect) => [number, number, number, number]}
   */
  locate({ x, y, width, height }) {
    const [corner, unit] = [this.#corner, this.#unit];
    /** @type {(cell: bigint, start: bigint) => number} */
    const pixel = (cell, start) => {
      const at = floorDivide(cell * PARTS, unit) - start;
      return Number(at > FAR_OFF ? FAR_OFF : max(at, -FAR_OFF));
    };
    return [pixel(x, corner.x), pixel(y, corner.y), pixel(x + width, corner.x), pixel(y + height, corner.y)];
  }

  /** The dots that cover the screen, as the server is asked for them. */
  get view() {
    const dots = (/** @type {number} */ pixels) => Math.ceil(pixels / this.pixelsPerCell) + (this.zoom > 0 ? 1 : 0);
    return { corner: this.cellAt(0, 0), scale: this.cellsPerPixel, columns: dots(this.width), rows: dots(this.height) };
  }

  /**
   * Moves the view by whole pixels.
   * @type {(x: number, y: number) => void}
   */
  panBy(x, y) {
    this.#x += BigInt(x) * this.#unit;
    this.#y += BigInt(y) * this.#unit;
  }

  /** Zooms so that the pixel (x, y) stays where it is. */
  zoomBy(/** @type {number} */ steps, x = this.width >> 1, y = this.height >> 1) {
    const [across, down] = [Math.floor(x) - (this.width >> 1), Math.floor(y) - (this.height >> 1)];
    this.panBy(across, down);
    this.zoom = Math.max(FARTHEST, Math.min(this.zoom + steps, CLOSEST));
    this.panBy(-across, -down);
  }

  /** @param {Cell} cell */
  centreOn({ x, y }) {
    [this.#x, this.#y] = [x * PARTS + PARTS / 2n, y * PARTS + PARTS / 2n];
  }

  /**
   * Zooms as close as shows all of `rect` between the controls.
   * @param {Rect} rect
   */
  fit(rect) {
    [this.#x, this.#y] = [rect.x * PARTS + (rect.width * PARTS) / 2n, rect.y * PARTS + (rect.height * PARTS) / 2n];
    // No screen is 2^15 pixels wide, so closer zooms need not be tried.
    this.zoom = Math.min(CLOSEST_FIT, 2 * (15 - bits(max(rect.width, rect.height))) + 2);
    const margins = this.margins();
    const across = Math.max(this.width - margins.left - margins.right, this.width / 2) * 0.9;
    const down = Math.max(this.height - margins.top - margins.bottom, this.height / 2) * 0.9;
    for (; ; this.zoom--) {
      const [left, top, right, bottom] = this.locate(rect);
      if (right - left <= across && bottom - top <= down) break;
    }
    const offset = (/** @type {number} */ wanted, /** @type {number} */ spare) =>
      Math.trunc(Math.max(-spare, Math.min(wanted, spare)) / 2);
    this.panBy(
      offset(margins.right - margins.left, (this.width - across) * 0.8),
      offset(margins.bottom - margins.top, (this.height - down) * 0.8),
    );
  }

  /**
   * Whether all of `rect` is on the screen, and clear of its edges.
   * @param {Rect} rect
   */
  shows(rect) {
    const [left, top, right, bottom] = this.locate(rect);
    const [across, down] = [this.width / 50, this.height / 50];
    return left >= across && top >= down && right <= this.width - across && bottom <= this.height - down;
  }

  /** A text that `restore` takes. */
  save() {
    return JSON.stringify({ x: String(this.#x), y: String(this.#y), zoom: this.zoom });
  }

  /** @param {string} text */
  restore(text) {
    const saved = JSON.parse(text);
    ({ x: this.#x, y: this.#y } = toCell(saved));
    this.zoom = saved.zoom;
  }
}
