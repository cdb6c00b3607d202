import assert from "node:assert/strict";
import { test } from "node:test";
import { Predictor } from "../src/predictor.js";
import { add, distance } from "../src/vector.js";
import { badLine, every, FRAME_MS } from "./line.js";
import { at, npc, player, pose, RUN_SPEED_MPS, Scene, TICK_MS, tile } from "./scene.js";

const EAST = at(1, 0);
const STILL = at(0, 0);
const STRIDE_M = (RUN_SPEED_MPS * FRAME_MS) / 1000;

/** Ada, and a server on a bad line that takes each of her inputs as it comes. */
class Run {
  position = at(5, 5);
  /** The length of the player's move on the screen in each frame. */
  strides = [];
  #notices = [];
  #acknowledgedInput;
  #teleportTick = 0;

  constructor(ground, others = []) {
    this.scene = Scene.joined([player(0, 1, "Ada", this.position), ...others], { ground });
    const { client, clock, server } = this.scene;
    this.client = client;
    this.corrections = [];
    client.on("corrected", (distanceM) => this.corrections.push(distanceM));
    const [up, down] = [1, 2].map((seed) => badLine(clock, { seed }));
    server.onMessage = ({ moveInput }) => moveInput && up(() => this.#apply(moveInput));
    every(clock, TICK_MS, () => {
      const { tick } = this.scene;
      if (this.#notices.length > 0) this.#teleportTick = tick;
      const frame = { notices: this.#notices.splice(0), updates: [{ pose: pose(this.position) }], tick };
      frame.acknowledgedInput = this.#acknowledgedInput;
      this.#acknowledgedInput = undefined;
      down(() => server.frame(frame));
    });
  }

  hold(direction, seconds) {
    for (let frame = 0; frame < Math.round(seconds * 60); frame++) {
      const before = this.client.me.position;
      this.scene.clock.advance(FRAME_MS);
      this.client.update();
      this.client.move(direction, FRAME_MS / 1000);
      this.strides.push(distance(before, this.client.me.position));
    }
  }

  teleport(position) {
    this.position = position;
    this.#teleportTick = Number.POSITIVE_INFINITY;
    this.#notices.push({ teleported: { map: this.scene.client.link.world.map, position } });
  }

  #apply({ number, offset, lastReceivedTick }) {
    if (Number(lastReceivedTick) >= this.#teleportTick) this.position = add(this.position, { ...STILL, ...offset });
    this.#acknowledgedInput = number;
  }
}

const inputsOf = (server) => server.received.flatMap(({ moveInput }) => moveInput ?? []);
const assertNear = (actual, expected) => assert.ok(distance(actual, expected) < 0.02, JSON.stringify(actual));

test("the player moves in the very call, and each input holds exactly one tick", () => {
  const { client, server } = Scene.joined();
  client.move(at(3, 0), 0.07);
  assertNear(client.me.position, at(5.35, 5));
  assert.deepEqual([client.me.heading, client.me.isMoving, inputsOf(server)], [90, true, []]);
  client.move(at(0, 0.5), 0.07, 45);
  client.move(STILL, 0.07);
  assert.deepEqual(inputsOf(server), [
    { number: 1, offset: { x: 0.35, z: 0.075 }, heading: 45, lastReceivedTick: "10" },
    { number: 2, offset: { z: 0.1 }, heading: 45, stops: true, lastReceivedTick: "10" },
  ]);
});

test("a request follows the movement before it, and a route or an attack sends no stop of its own", () => {
  const { client, server } = Scene.joined();
  client.move(EAST, 0.02);
  client.pickUp(8);
  client.move(EAST, 0.02);
  client.goTo(at(9, 9));
  client.autoAttack(8);
  client.move(STILL, 0.02);
  const kinds = server.received.map((message) => (message.moveInput?.stops ? "stop" : Object.keys(message)[0]));
  assert.deepEqual(kinds, ["hello", "moveInput", "pickUp", "moveInput", "goTo", "autoAttack", "stop"]);
  assert.deepEqual(inputsOf(server).at(-1).offset, {});
});

test("a turn that the server makes in the tick of the stop is kept", () => {
  const scene = Scene.joined();
  const { client, clock, server } = scene;
  client.move(EAST, 0.05);
  client.move(STILL, 0.02);
  client.turn(180);
  clock.advance(TICK_MS);
  server.frame({ updates: [{ pose: pose(at(5.25, 5), 0, 180) }], acknowledgedInput: 1, tick: scene.tick });
  client.update();
  assert.equal(client.me.heading, 180);
});

test("leaving sends the last movement first", () => {
  const { client, server } = Scene.joined();
  client.move(EAST, 0.05);
  client.leave();
  const [{ moveInput }, last] = server.received.slice(-2);
  assert.deepEqual([moveInput.offset, last], [{ x: 0.25 }, { logOut: true }]);
});

test("a negative delta counts as 0", () => {
  const { client, server } = Scene.joined();
  client.move(EAST, -1);
  assert.deepEqual([client.me.position, inputsOf(server)], [at(5, 5), []]);
});

test("a long frame covers 250 ms, and the player stops 250 ms after the last one", () => {
  const { client, clock, server } = Scene.joined();
  client.move(EAST, 60);
  assertNear(client.me.position, at(6.25, 5));
  clock.advance(250);
  assert.deepEqual([inputsOf(server).at(-1).stops, client.me.isMoving], [true, false]);
});

test("the player stands still with 3 s unacknowledged, with no connection, and while dead", () => {
  const stalled = Scene.joined();
  for (let frame = 0; frame < 50; frame++) stalled.client.move(EAST, 0.1);
  assertNear(stalled.client.me.position, at(20, 5));
  assert.equal(inputsOf(stalled.server).length, 31);

  for (const disable of [
    (server) => server.drop(),
    (server) => server.frame({ updates: [{ vitals: { isDead: true } }] }),
  ]) {
    const { client, server } = Scene.joined();
    disable(server);
    client.move(EAST, 0.1);
    assert.deepEqual([client.me.position, inputsOf(server)], [at(5, 5), []]);
  }
});

test("a minute of running along walls on a bad line needs no correction", () => {
  const run = new Run(tile(["#########", ...Array(7).fill("#.......#"), "#########"]));
  for (let lap = 0; lap < 10; lap++) {
    for (const direction of [at(1, 0.6), at(0.3, -1), at(-1, -0.6), at(-0.3, 1)]) run.hold(direction, 1.5);
  }
  run.hold(STILL, 2);
  assert.deepEqual(run.corrections, []);
  assert.ok(Math.max(...run.strides) < STRIDE_M + 0.001);
  assertNear(run.client.me.position, run.position);
});

test("a door blocks the prediction until it opens", () => {
  const door = { ...npc(1, 2, "door", at(7, 5)), size: { x: 0.5, z: 3 }, vitals: { isBlocking: true } };
  const run = new Run(tile(), [door]);
  run.hold(EAST, 1);
  assertNear(run.client.me.position, at(6.55, 5));
  run.scene.server.frame({ updates: [{ slot: 1, vitals: {} }] });
  run.hold(EAST, 1);
  assertNear(run.client.me.position, at(11.55, 5));
});

test("a knock-back is one correction, which is blended in", () => {
  const run = new Run(tile());
  run.hold(EAST, 1);
  run.position = add(run.position, at(0, 3));
  run.hold(EAST, 1);
  assert.equal(run.corrections.length, 1);
  assert.ok(Math.abs(run.corrections[0] - 3) < 0.02);
  assert.ok(Math.max(...run.strides) < 0.5);
  run.hold(STILL, 1);
  assertNear(run.client.me.position, at(15, 8));
});

test("a teleport drops the inputs in flight, and the run goes on from the new place", () => {
  const run = new Run(tile());
  let arrival;
  run.client.on("teleported", () => {
    arrival = run.client.me.position;
  });
  run.hold(EAST, 1);
  run.teleport(at(5, 8));
  run.hold(EAST, 1);
  run.hold(STILL, 1);
  assert.deepEqual([arrival, run.corrections], [at(5, 8), []]);
  assert.equal(run.strides.filter((strideM) => strideM > STRIDE_M + 0.001).length, 1);
  assertNear(run.client.me.position, run.position);
});

test("a step's height is smoothed", () => {
  const { client, clock } = Scene.joined(undefined, { ground: tile(Array(9).fill("0000001111")) });
  client.move(EAST, 0.25);
  assert.equal(client.me.position.y, 0);
  clock.advance(100);
  client.update();
  assert.ok(Math.abs(client.me.position.y - (1 - 1 / Math.E)) < 0.001);
});

test("once the player has stopped, the server's own moves are interpolated", () => {
  const run = new Run(tile());
  run.hold(EAST, 1);
  run.hold(STILL, 1);
  run.position = at(10, 5.5);
  run.hold(STILL, 2);
  assert.deepEqual([run.client.me.position, run.corrections], [at(10, 5.5), []]);
  assert.ok(Math.max(...run.strides) < 1.5 * STRIDE_M);
});

test("input numbers wrap", () => {
  const numbers = [];
  const ground = { slide: add, snapToGround: (position) => position };
  const predictor = new Predictor(ground, ({ number }) => numbers.push(number), 2 ** 32 - 2);
  predictor.start(STILL, { position: STILL, heading: 0 }, 0);
  predictor.run({ velocity: at(10, 0), heading: 0, durationMs: 250 }, TICK_MS, 0);
  predictor.stop();
  assert.deepEqual(numbers, [2 ** 32 - 1, 0, 1]);
  assert.deepEqual([predictor.reconcile(at(2, 0), 0, 0), predictor.pose.position], [0, at(2.5, 0)]);
  assert.deepEqual([predictor.reconcile(at(2.5, 0), 1, 0), predictor.pose], [0, null]);
});
