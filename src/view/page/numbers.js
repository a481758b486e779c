// Integers of any size: arithmetic that BigInt lacks, rectangles, and text that is short enough to read.

/** @type {(a: bigint, b: bigint) => bigint} */
export const floorDivide = (a, b) => a / b - (a % b < 0n ? 1n : 0n);

/** @type {(a: bigint, b: bigint) => bigint} */
// biome-ignore lint/complexity/useMathMinMax: Math takes no BigInt
export const min = (a, b) => (a < b ? a : b);

/** @type {(a: bigint, b: bigint) => bigint} */
// biome-ignore lint/complexity/useMathMinMax: Math takes no BigInt
export const max = (a, b) => (a > b ? a : b);

/** @param {bigint} positive */
export const bits = (positive) => positive.toString(2).length;

/** @type {(place: Place) => Cell} */
export const toCell = ({ x, y }) => ({ x: BigInt(x), y: BigInt(y) });

/** @type {(area: Area) => Rect} */
export const toRect = (area) => ({ ...toCell(area), width: BigInt(area.width), height: BigInt(area.height) });

/**
 * The rectangle with these two cells at its corners.
 * @type {(a: Cell, b: Cell) => Rect}
 */
export function spanning(a, b) {
  const [x, y] = [min(a.x, b.x), min(a.y, b.y)];
  return { x, y, width: max(a.x, b.x) - x + 1n, height: max(a.y, b.y) - y + 1n };
}

/** @type {(rect: Rect, cell: Cell) => boolean} */
export const contains = (rect, { x, y }) =>
  x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;

/** @type {(rect: Rect) => Cell} */
export const middle = (rect) => ({ x: rect.x + rect.width / 2n, y: rect.y + rect.height / 2n });

/**
 * `846,909`, or `1.67e99` for a number of more than `most` digits.
 * @param {string | bigint} number
 */
export function short(number, most = 11) {
  const [, sign = "", digits = ""] = String(number).match(/(-?)(.*)/) ?? [];
  if (digits.length <= most) return sign + digits.replace(/\B(?=(\d{3})+$)/g, ",");
  const [leading, carry] = Number(digits.slice(0, 4)).toExponential(2).split("e+");
  return `${sign}${leading}e${digits.length - 4 + Number(carry)}`;
}

/**
 * A coordinate, which has no commas. Of a long one the last digits are what tells it from its neighbours.
 * @param {bigint} number
 */
export function coordinate(number) {
  const text = String(number);
  const length = text.replace("-", "").length;
  return length <= 18 ? text : `${text.slice(0, 5)}…${text.slice(-6)} (${length} digits)`;
}

/**
 * Like `short`, but a large power of two is written as one.
 * @param {bigint} number
 */
export function power(number) {
  return number > 99_999n && (number & (number - 1n)) === 0n ? `2^${bits(number) - 1}` : short(number, 6);
}

/** @param {number} count */
export function bytes(count) {
  const unit = count >= 2 ** 30 ? 3 : 2;
  return `${Number((count / 1024 ** unit).toFixed(1))} ${unit === 3 ? "GiB" : "MiB"}`;
}
