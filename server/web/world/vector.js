/** @typedef {number[]} Vector three numbers */

/** @type {(a: Vector, b: Vector) => Vector} */
export const add = (a, b) => a.map((value, axis) => value + b[axis]);

/** @type {(a: Vector, b: Vector) => Vector} */
export const subtract = (a, b) => a.map((value, axis) => value - b[axis]);

/** @type {(a: Vector, factor: number) => Vector} */
export const scale = (a, factor) => a.map((value) => value * factor);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** @type {(a: Vector) => number} */
export const length = (a) => Math.hypot(...a);

/** @type {(a: Vector) => Vector} */
export const unit = (a) => scale(a, 1 / (length(a) || 1));

/**
 * Turns `a` about a unit axis, by Rodrigues' formula.
 * @param {Vector} a
 * @param {Vector} axis
 * @param {number} angle
 */
export function rotate(a, axis, angle) {
  const along = scale(axis, dot(axis, a) * (1 - Math.cos(angle)));
  return add(add(scale(a, Math.cos(angle)), scale(cross(axis, a), Math.sin(angle))), along);
}

/**
 * Drops the digits that would only make a URL or a command hard to read.
 * @param {Vector} a
 */
export function tidy(a) {
  return a.map((value) => Number(value.toFixed(4)));
}
