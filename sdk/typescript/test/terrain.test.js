import assert from "node:assert/strict";
import { test } from "node:test";
import { Terrain } from "../src/terrain.js";
import { at, tile } from "./scene.js";
import { seededRandom } from "./virtual-clock.js";

function terrainOf(ground, { cellM = 1, min = at(0, 0), max = at(64, 64) } = {}) {
  const terrain = new Terrain();
  terrain.setMap({ cellM, min, max });
  terrain.apply({ isReset: true, maxStep: 1, removed: [], added: [ground] });
  return terrain;
}

function assertAt({ x, y, z }, expected) {
  const round = (value) => Math.round(value * 1000) / 1000;
  assert.deepEqual(at(round(x), round(z), y), expected);
}

const ROOM = tile([
  "######", //
  "#....#",
  "#.#..#",
  "#....#",
  "######",
]);

test("a walker stops a margin from a wall, slides along it, and ends in the corner", () => {
  const terrain = terrainOf(ROOM);
  assertAt(terrain.slide(at(3.5, 1.5), at(9, 0), []), at(4.8, 1.5));
  assertAt(terrain.slide(at(4.5, 1.5), at(1, 1), []), at(4.8, 2.5));
  assertAt(terrain.slide(at(3.5, 2.5), at(9, 9), []), at(4.8, 3.8));
});

test("a walker goes round a pillar's corner once it is clear of it", () => {
  const terrain = terrainOf(ROOM);
  assertAt(terrain.slide(at(1.5, 1.9), at(2, 0), []), at(1.8, 1.9));
  const { x, z } = terrain.slide(at(1.5, 2.5), at(2, -2), []);
  assert.ok(x > 2.9 && z < 1.3, `${x}, ${z}`);
});

test("a walker that the server has put against a wall follows it, and is not pushed off", () => {
  assertAt(terrainOf(ROOM).slide(at(1.01, 1.5), at(-1, 2), []), at(1.01, 3.5));
});

test("the straight line of a tick's move never enters a wall", () => {
  const terrain = terrainOf(ROOM);
  const random = seededRandom(3);
  let from = at(1.5, 1.5);
  for (let input = 0; input < 5000; input++) {
    const angle = random() * 2 * Math.PI;
    const to = terrain.slide(from, at(0.5 * Math.sin(angle), 0.5 * Math.cos(angle)), []);
    for (let share = 0; share <= 1; share += 1 / 32) {
      assert.equal(terrain.groundHeight(at(from.x + (to.x - from.x) * share, from.z + (to.z - from.z) * share)), 0);
    }
    from = to;
  }
});

test("a walker climbs steps but not cliffs, and does not drop off them", () => {
  const terrain = terrainOf(tile(["01240"]));
  assertAt(terrain.slide(at(0.5, 0.5), at(9, 0), []), at(2.8, 0.5, 2));
  assertAt(terrain.slide(at(3.5, 0.5, 4), at(9, 0), []), at(3.8, 0.5, 4));
});

test("a walker stays on its own layer, over a bridge or under it", () => {
  const terrain = terrainOf(tile(["050", "555", "050"], [1, 0, 33, 0, 65, 0]));
  assertAt(terrain.slide(at(0.5, 1.5, 5), at(2, 0), []), at(2.5, 1.5, 5));
  assertAt(terrain.slide(at(1.5, 0.5, 0), at(0, 2), []), at(1.5, 2.5, 0));
  assertAt(terrain.slide(at(1.5, 1.5, 0), at(2, 0), []), at(1.8, 1.5, 0));
  assert.deepEqual([terrain.groundHeight(at(1.5, 1.5, 1)), terrain.groundHeight(at(1.5, 1.5, 4))], [0, 5]);
});

test("a step that could not be taken back is a wall", () => {
  assertAt(terrainOf(tile(["11"], [0, 0])).slide(at(0.5, 0.5, 0), at(1, 0), []), at(0.8, 0.5, 0));
});

test("a closed door blocks, but does not hold a walker that it has closed on", () => {
  const terrain = terrainOf(tile());
  const door = { min: { x: 4, z: 4.9 }, max: { x: 6, z: 5.1 } };
  assertAt(terrain.slide(at(5, 3), at(0, 4), [door]), at(5, 4.7));
  assertAt(terrain.slide(at(5, 7), at(0, -4), [door]), at(5, 5.3));
  assertAt(terrain.slide(at(5, 5), at(0, 1), [door]), at(5, 6));
  assertAt(terrain.slide(at(6.5, 3), at(0, 4), [door]), at(6.5, 7));
});

test("the map's edge and a missing tile are walls, and small cells have a small margin", () => {
  const west = { ...tile(), column: -1 };
  const terrain = terrainOf(west, { cellM: 0.25, min: at(-5.1, 0) });
  assertAt(terrain.slide(at(-2, 2), at(-9, 0), []), at(-5, 2));
  assertAt(terrain.slide(at(-2, 2), at(9, 0), []), at(-0.1, 2));
  assert.deepEqual([terrain.groundHeight(at(-6, 2)), terrain.groundHeight(at(1, 2))], [Number.NaN, Number.NaN]);
  assert.deepEqual(terrain.apply({ isReset: false, maxStep: 1, removed: [west], added: [] }), [west]);
  assertAt(terrain.slide(at(-2, 2), at(1, 0), []), at(-2, 2));
});
