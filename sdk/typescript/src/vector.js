// Positions and directions.

/**
 * A position in metres, or a direction. Y is up.
 * @typedef {Readonly<{ x: number, y: number, z: number }>} Vector
 */

/** @type {Vector} */
export const ZERO = Object.freeze({ x: 0, y: 0, z: 0 });

/** @type {(a: Vector, b: Vector) => Vector} */
export const add = (a, b) => ({ x: a.x + b.x, y: a.y + b.y, z: a.z + b.z });

/** @type {(a: Vector, b: Vector) => Vector} */
export const subtract = (a, b) => ({ x: a.x - b.x, y: a.y - b.y, z: a.z - b.z });

/** @type {(vector: Vector, factor: number) => Vector} */
export const scale = ({ x, y, z }, factor) => ({ x: x * factor, y: y * factor, z: z * factor });

/** @type {(a: Vector, b: Vector) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

/** @type {(from: Vector, to: Vector, share: number) => Vector} */
export const lerp = (from, to, share) => ({
  x: from.x + (to.x - from.x) * share,
  y: from.y + (to.y - from.y) * share,
  z: from.z + (to.z - from.z) * share,
});

/** @type {(value: number, min: number, max: number) => number} */
export const clamp = (value, min, max) => Math.min(max, Math.max(min, value));

/**
 * The same heading, from 0 up to 360.
 * @param {number} degrees
 */
export const wrapHeading = (degrees) => ((degrees % 360) + 360) % 360;
