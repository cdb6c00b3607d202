// The tiles of ground round the player, and collision with them.

import { clamp } from "./vector.js";

/** @import * as messages from "./messages.js" */
/** @import { Vector } from "./vector.js" */

/** @typedef {"x" | "z"} Axis */

/**
 * A rectangle of ground that an object blocks.
 * @typedef {{ min: Record<Axis, number>, max: Record<Axis, number> }} Obstacle
 */

/** @typedef {{ x: number, z: number }} Cell */

const TILE_CELLS = 32;
const NO_GROUND = -32768;
/** A walker keeps this far from walls, so that the straight line between two inputs does not cut a corner. */
const MARGIN_M = 0.2;
const MAX_MARGIN_CELLS = 0.4;
/** Side probes are inside the margin, so that they clear a wall which the walker is following. */
const SIDE_PROBE_MARGINS = 0.9;
const MAX_PART_M = 0.1;

/** @type {(column: number, row: number) => string} */
const tileKey = (column, row) => `${column},${row}`;

export class Terrain {
  /**
   * The tiles that the client holds, by "column,row".
   * @type {Map<string, messages.TerrainTile>}
   */
  tiles = new Map();
  /**
   * The heights of the ground that lies under other ground, by tile and then by the cell's index.
   * @type {WeakMap<messages.TerrainTile, Map<number, number[]>>}
   */
  #lowerLayers = new WeakMap();
  #cellM = 1;
  #maxStep = 0;
  /** @type {Obstacle} */
  #bounds = { min: { x: 0, z: 0 }, max: { x: 0, z: 0 } };

  /** @param {messages.Map} map */
  setMap({ cellM, min, max }) {
    this.#cellM = cellM > 0 ? cellM : 1;
    this.#bounds = { min: min ?? { x: 0, z: 0 }, max: max ?? { x: 0, z: 0 } };
  }

  /**
   * Applies a change, and returns the tiles that it dropped.
   * @param {messages.Terrain} change
   */
  apply({ isReset, maxStep, removed, added }) {
    const keys = [...removed, ...added].map(({ column, row }) => tileKey(column, row));
    const dropped = [];
    for (const key of isReset ? [...this.tiles.keys()] : keys) {
      const tile = this.tiles.get(key);
      if (tile) dropped.push(tile);
      this.tiles.delete(key);
    }
    for (const tile of added) {
      this.tiles.set(tileKey(tile.column, tile.row), tile);
      this.#lowerLayers.set(tile, groupByCell(tile.lowerLayers));
    }
    this.#maxStep = maxStep;
    return dropped;
  }

  /**
   * The height in metres of the layer of ground that is nearest to a position. It is NaN in a wall, outside the map,
   * and where the client holds no tile.
   * @param {Vector} position
   */
  groundHeight(position) {
    return contains(this.#bounds, position) ? this.#layerAt(position) * this.#cellM : Number.NaN;
  }

  /**
   * Moves a walker by an offset, along any walls in its way, and returns where it ends up on the ground.
   * @param {Vector} from
   * @param {Vector} offset Y is ignored.
   * @param {Obstacle[]} obstacles One that the walker is in does not hold it.
   */
  slide(from, offset, obstacles) {
    if (Number.isNaN(this.#layerAt(from))) return from;
    const ahead = obstacles.filter((obstacle) => !contains(obstacle, from));
    const parts = Math.ceil(Math.hypot(offset.x, offset.z) / MAX_PART_M);
    let position = from;
    for (let part = 0; part < parts; part++) {
      position = this.#advance(position, "x", offset.x / parts, ahead);
      position = this.#advance(position, "z", offset.z / parts, ahead);
    }
    return position;
  }

  /**
   * Moves a walker along one axis, as far as its margin allows.
   * @param {Vector} from
   * @param {Axis} axis
   * @param {number} moveM
   * @param {Obstacle[]} obstacles
   */
  #advance(from, axis, moveM, obstacles) {
    if (moveM === 0) return from;
    const marginM = Math.min(MARGIN_M, MAX_MARGIN_CELLS * this.#cellM);
    const sideM = SIDE_PROBE_MARGINS * marginM;
    const origins = [from];
    for (const side of [-1, 1]) {
      const { end } = this.#probe(from, otherAxis(axis), side * sideM, obstacles);
      // A side probe in a wall is left out, so that a walker which the server has put against the wall can follow it.
      if (end) origins.push(end);
    }
    const sign = Math.sign(moveM);
    const free = origins.map((origin) => this.#probe(origin, axis, moveM + sign * marginM, obstacles).lengthM);
    const lengthM = clamp(Math.min(...free) - marginM, 0, Math.abs(moveM));
    return this.#probe(from, axis, sign * lengthM, obstacles).end ?? from;
  }

  /**
   * Follows the ground along one axis, until a wall stops it or it has gone the whole way.
   * @param {Vector} from
   * @param {Axis} axis
   * @param {number} moveM
   * @param {Obstacle[]} obstacles
   * @returns {{ lengthM: number, end: Vector | null }} `end` is null if it was stopped.
   */
  #probe(from, axis, moveM, obstacles) {
    const sign = Math.sign(moveM);
    const toBoundM = sign > 0 ? this.#bounds.max[axis] - from[axis] : from[axis] - this.#bounds.min[axis];
    let lengthM = clamp(toBoundM, 0, Math.abs(moveM));
    for (const obstacle of obstacles) lengthM = Math.min(lengthM, distanceAlong(from, axis, sign, obstacle));

    let cell = this.#cellAt(from);
    let height = this.#layerAt(from);
    const lastIndex = Math.floor((from[axis] + sign * lengthM) / this.#cellM);
    while (cell[axis] !== lastIndex) {
      const next = { ...cell, [axis]: cell[axis] + sign };
      const nextHeight = this.#nearestLayer(next, height);
      // The server's rule: each layer must be the other's nearest, so that every step can be taken back.
      if (!(Math.abs(nextHeight - height) <= this.#maxStep && this.#nearestLayer(cell, nextHeight) === height)) {
        return { lengthM: Math.abs(Math.max(cell[axis], next[axis]) * this.#cellM - from[axis]), end: null };
      }
      cell = next;
      height = nextHeight;
    }
    if (lengthM < Math.abs(moveM)) return { lengthM, end: null };
    return { lengthM, end: { ...from, y: height * this.#cellM, [axis]: from[axis] + moveM } };
  }

  /** @param {Vector} position */
  #cellAt({ x, z }) {
    return { x: Math.floor(x / this.#cellM), z: Math.floor(z / this.#cellM) };
  }

  /** @param {Vector} position */
  #layerAt(position) {
    return this.#nearestLayer(this.#cellAt(position), Math.round(position.y / this.#cellM));
  }

  /**
   * The height of a cell's layer that is nearest to a height, both in cells, or NaN if the cell has no ground.
   * @param {Cell} cell
   * @param {number} height
   */
  #nearestLayer({ x, z }, height) {
    const tile = this.tiles.get(tileKey(Math.floor(x / TILE_CELLS), Math.floor(z / TILE_CELLS)));
    if (!tile) return Number.NaN;
    const index = (z - tile.row * TILE_CELLS) * TILE_CELLS + (x - tile.column * TILE_CELLS);
    let nearest = tile.heights[index] ?? NO_GROUND;
    for (const layer of this.#lowerLayers.get(tile)?.get(index) ?? []) {
      if (Math.abs(layer - height) < Math.abs(nearest - height)) nearest = layer;
    }
    return nearest === NO_GROUND ? Number.NaN : nearest;
  }
}

/** @type {(axis: Axis) => Axis} */
const otherAxis = (axis) => (axis === "x" ? "z" : "x");

/** @type {(rectangle: Obstacle, position: Vector) => boolean} */
const contains = ({ min, max }, { x, z }) => x >= min.x && x <= max.x && z >= min.z && z <= max.z;

/**
 * The distance along an axis from a position to an obstacle, which is infinite if the obstacle is not in the way.
 * @param {Vector} from
 * @param {Axis} axis
 * @param {number} sign
 * @param {Obstacle} obstacle
 */
function distanceAlong(from, axis, sign, { min, max }) {
  const across = otherAxis(axis);
  const distanceM = sign > 0 ? min[axis] - from[axis] : from[axis] - max[axis];
  const isInTheWay = from[across] >= min[across] && from[across] <= max[across] && distanceM >= 0;
  return isInTheWay ? distanceM : Number.POSITIVE_INFINITY;
}

/** @param {number[]} pairs A cell's index, a height, and so on. */
function groupByCell(pairs) {
  /** @type {Map<number, number[]>} */
  const layers = new Map();
  for (let index = 0; index + 1 < pairs.length; index += 2) {
    layers.set(pairs[index], [...(layers.get(pairs[index]) ?? []), pairs[index + 1]]);
  }
  return layers;
}
