import assert from "node:assert/strict";
import { test } from "node:test";
import { badLine, every, FRAME_MS } from "./line.js";
import { at, npc, player, pose, RUN_SPEED_MPS, Scene, TICK_MS } from "./scene.js";

const FULL_RATE_M = 20;

/**
 * Ada stands at the origin and watches a wolf over a bad line. `route` gives the wolf's position after some seconds.
 * Returns the wolf's speed in each frame, as a multiple of its run speed.
 */
function watch(route, seconds, { fullRateM = FULL_RATE_M, ticksApart, seed } = {}) {
  const scene = Scene.joined([player(0, 1, "Ada", at(0, 0))], { fullRateM });
  const { client, clock, server } = scene;
  const send = badLine(clock, { seed });
  // The login and its pong came with no delay, so the line is used until those samples are gone.
  server.answersPings = false;
  every(clock, TICK_MS, () => {
    const pong = { clockMs: scene.tick * TICK_MS };
    if (client.entities.size === 1) send(() => server.notify({ pong }));
  });
  clock.advance(6000);
  const startTick = scene.tick;
  send(() => server.frame({ entered: [npc(1, 2, "wolf", route(0))], tick: startTick }));

  let sent = pose(route(0));
  every(clock, TICK_MS, () => {
    const { tick } = scene;
    const [previous, position] = [tick - 1, tick].map((each) => route(((each - startTick) * TICK_MS) / 1000));
    const distanceM = Math.hypot(position.x, position.z);
    const pacing = !fullRateM || distanceM <= fullRateM ? 1 : distanceM <= 2 * fullRateM ? 2 : 4;
    const next = pose(position, previous.x === position.x && previous.z === position.z ? 0 : 1);
    if (tick % (ticksApart ?? pacing) !== 0 || JSON.stringify(next) === JSON.stringify(sent)) return;
    sent = next;
    send(() => server.frame({ updates: [{ slot: 1, pose: next }], tick }));
  });

  const speeds = [];
  let last = route(0);
  for (let frame = 0; frame < seconds * 60; frame++) {
    clock.advance(FRAME_MS);
    client.update();
    const position = client.entities.get(2)?.position ?? last;
    speeds.push(Math.hypot(position.x - last.x, position.z - last.z) / ((RUN_SPEED_MPS * FRAME_MS) / 1000));
    last = position;
  }
  return { speeds, last };
}

/** Asserts that the wolf neither jumps nor freezes from its first step to its last. */
function assertSmooth(speeds, { min = 0.6, max = 1.4 } = {}) {
  const running = speeds.slice(speeds.findIndex(Boolean) + 1, speeds.findLastIndex(Boolean));
  assert.ok(running.length > 100, `it ran for ${running.length} frames`);
  const range = [Math.min(...running), Math.max(...running)];
  assert.ok(range[0] >= min && range[1] <= max, `its speed ranged over ${range}`);
}

/** A route round Ada. */
const ring = (radiusM) => (seconds) => {
  const angle = (seconds * RUN_SPEED_MPS) / radiusM;
  return at(radiusM * Math.cos(angle), radiusM * Math.sin(angle));
};

test("an entity runs evenly under jitter, with no pacing and at 1, 2 and 4 ticks", () => {
  for (const seed of [1, 2, 3]) {
    assertSmooth(watch(ring(50), 20, { fullRateM: 0, seed }).speeds, { min: 0.85, max: 1.15 });
    for (const radiusM of [8, 30, 50]) assertSmooth(watch(ring(radiusM), 20, { seed }).speeds, { min: 0.7, max: 1.15 });
  }
});

test("an entity neither jumps nor freezes as it crosses between the rates of pacing", () => {
  for (const seed of [1, 2, 3]) {
    assertSmooth(watch((s) => at(2 + RUN_SPEED_MPS * s, 0), 12, { seed }).speeds);
    assertSmooth(watch((s) => at(62 - RUN_SPEED_MPS * s, 0), 12, { seed }).speeds);
  }
});

test("an entity starts smoothly from a long rest, and ends exactly where the server has it", () => {
  // The run begins and ends on a tick that pacing sends, so that every stretch is at full speed.
  for (const x of [5, 30, 50]) {
    const { speeds, last } = watch((s) => at(x, RUN_SPEED_MPS * Math.min(2.4, Math.max(0, s - 6.2))), 11);
    assertSmooth(speeds);
    assert.deepEqual(last, at(x, 12));
  }
});

test("the delay grows to cover moves that the bandwidth budget holds back", () => {
  assertSmooth(watch(ring(8), 20, { ticksApart: 6 }).speeds.slice(4 * 60), { min: 0.85, max: 1.15 });
});

test("a teleport is one jump, with no frame in between", () => {
  const { speeds } = watch((s) => at(s < 2 ? 5 : 18, 0), 4);
  assert.equal(speeds.filter(Boolean).length, 1);
});

test("a heading turns the shorter way, and an entity is not carried past its last position", () => {
  const scene = Scene.joined([player(0, 1, "Ada"), { ...npc(1, 2, "wolf"), pose: pose(at(8, 8), 1, 350) }]);
  const wolf = scene.client.entities.get(2);
  scene.clock.advance(TICK_MS);
  scene.server.frame({ updates: [{ slot: 1, pose: pose(at(8, 8.5), 1, 10) }], tick: scene.tick });
  const headings = new Set();
  for (let frame = 0; frame < 60; frame++) {
    scene.clock.advance(FRAME_MS);
    scene.client.update();
    headings.add(wolf.heading);
  }
  assert.ok(headings.size > 4 && [...headings].every((heading) => heading >= 350 || heading <= 10));
  assert.deepEqual([wolf.position, wolf.isMoving], [at(8, 8.5), true]);

  scene.server.drop();
  scene.client.update();
  assert.deepEqual([wolf.position, wolf.isMoving], [at(8, 8.5), false]);
});

test("after a minute with no update, an entity is shown where it is now", () => {
  const scene = Scene.joined([player(0, 1, "Ada"), npc(1, 2, "wolf", at(0, 0))]);
  for (let step = 1; step <= 600; step++) {
    scene.clock.advance(TICK_MS);
    scene.server.frame({ updates: [{ slot: 1, pose: pose(at(step / 2, 0), 1) }], tick: scene.tick });
  }
  scene.client.update();
  assert.deepEqual(scene.client.entities.get(2).position, at(299, 0));
});
