import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Link } from "../src/link.js";
import { player, Scene, URL } from "./scene.js";

function start() {
  const scene = new Scene();
  const link = new Link(URL, { name: "Ada" }, { connect: scene.connect, clock: scene.clock });
  const events = [];
  for (const name of ["appeared", "moved", "updated", "vanished", "said", "done", "loginRefused", "closed"]) {
    link.on(name, (...values) => events.push([name, ...values.map((value) => value.name ?? value)]));
  }
  return { scene, link, events };
}

test("link.js works alone, and speaks JSON over a WebSocket that the server pings", async (context) => {
  const sockets = [];
  const { WebSocket } = globalThis;
  context.after(() => Object.assign(globalThis, { WebSocket }));
  globalThis.WebSocket = class {
    static OPEN = 1;
    readyState = 1;
    sent = [];
    constructor(...target) {
      sockets.push(Object.assign(this, { target }));
    }
    send(text) {
      this.sent.push(text);
    }
  };
  // A module with no address of its own cannot import a neighbour.
  const source = readFileSync(`${import.meta.dirname}/../src/link.js`, "base64");
  const alone = await import(`data:text/javascript;base64,${source}`);
  const link = new alone.Link(URL, { name: "Ada" });
  const [socket] = sockets;
  socket.onopen();
  socket.onmessage({ data: '{"notices": [{"bag": {"size": 4}}]}' });
  assert.deepEqual(socket.target, [`${URL}?ping`, "marchland.v1.json"]);
  assert.deepEqual(socket.sent, ['{"hello":{"version":1,"name":"Ada"}}']);
  assert.deepEqual(link.bag, { size: 4 });
});

test("a frame's steps, updates and events reach the entity in their slot", () => {
  const { scene, link, events } = start();
  scene.server.open();
  scene.admit([player(0, 1, "Ada"), player(5, 2, "Bob")]);
  const bob = link.entities.get(2);
  scene.server.frame({
    steps: [22, 3, 64, 450],
    updates: [{ slot: 5, properties: { title: '"Sir"' } }],
    events: [{ slot: 5, said: "Hi" }],
  });
  scene.server.frame({ left: [5] });
  assert.deepEqual([bob.x, bob.z, bob.heading, bob.isMoving], [5 - 2 / 64, 5.5, 90, true]);
  assert.deepEqual(bob.properties, { title: "Sir" });
  assert.deepEqual(
    events.map(([name]) => name),
    ["appeared", "appeared", "moved", "updated", "said", "vanished"],
  );
});

test("a notice's listener gets its request id only if it has one, and an unknown notice is ignored", () => {
  const { scene, events } = start();
  scene.server.open();
  scene.server.notify({ done: "ACTION_ITEM" }, { requestId: 3 }, {}, { requestId: 4, done: "ACTION_CHAT" });
  assert.deepEqual(events, [
    ["done", "ACTION_ITEM"],
    ["done", "ACTION_CHAT", 4],
  ]);
});

test("a link keeps trying its first connection, sends no pings, and ends at a refusal", () => {
  const { scene, events } = start();
  scene.reconnect();
  scene.clock.advance(60_000);
  assert.deepEqual(scene.server.pings, []);
  const refusal = { reason: "REASON_LIMIT" };
  scene.server.notify({ loginRefused: refusal });
  scene.clock.advance(60_000);
  assert.deepEqual(events, [
    ["closed", true],
    ["loginRefused", refusal],
    ["closed", false],
  ]);
  assert.equal(scene.connections.length, 2);
});

test("a link's second Hello has neither a client id nor isResuming", () => {
  const { scene } = start();
  scene.server.open();
  scene.admit();
  scene.reconnect();
  assert.deepEqual(scene.server.received, [{ hello: { version: 1, name: "Ada" } }]);
});

test("a link that is closed by a listener for its drop does not connect again", () => {
  const { scene, link } = start();
  link.on("closed", () => link.close());
  scene.server.drop();
  scene.clock.advance(60_000);
  assert.equal(scene.connections.length, 1);
});
