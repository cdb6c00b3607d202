import assert from "node:assert/strict";
import { test } from "node:test";
import { at, npc, player, pose, Scene, URL } from "./scene.js";

const ENTITY_EVENTS = ["entityEntered", "entityLeft", "entityUpdated", "propertyChanged"];

test("the view follows frames with no call of update", () => {
  const scene = Scene.joined([player(0, 1, "Ada"), npc(1, 2, "rat")]);
  const rat = scene.client.entities.get(2);
  const events = scene.record(...ENTITY_EVENTS, "customReceived");
  const vitals = { cast: { endsMs: 3000 }, effectDetails: [{ id: "burning", endsMs: 5000 }] };
  scene.server.frame({ updates: [{ slot: 1, pose: pose(at(9, 8)) }], tick: scene.tick });
  scene.server.frame({
    notices: [{ custom: { name: "empty" } }, { cooldowns: { readyMs: { fire: 2000 } } }],
    updates: [{ slot: 1, vitals, properties: { level: "3", gone: "null" } }],
  });
  scene.clock.advance(500);
  assert.deepEqual(events, [
    ["customReceived", "empty", null],
    ["propertyChanged", "rat", "level", 3],
    ["entityUpdated", "rat"],
  ]);
  assert.deepEqual([rat.serverPosition, rat.properties, rat.pile], [at(9, 8), { level: 3 }, null]);
  assert.deepEqual([rat.castLeftMs(), rat.effectLeftMs("burning"), rat.effectLeftMs("wet")], [1500, 3500, 0]);
  assert.deepEqual([scene.client.cooldownLeftMs("fire"), scene.client.cooldownLeftMs("ice")], [500, 0]);
});

test("a listener sees the whole frame applied", () => {
  const { client, server } = Scene.joined();
  let seen;
  client.on("bagChanged", () => {
    seen = client.entities.size;
  });
  server.frame({ notices: [{ bag: {} }], entered: [npc(1, 2, "rat")] });
  assert.equal(seen, 2);
});

test("a resume keeps the objects, also when their ids change places, and drops the rest after 2 s", () => {
  const before = [player(0, 1, "Ada"), player(1, 2, "Bob"), npc(2, 3, "rat"), npc(3, 4, "bat"), player(4, 5, "Cy")];
  const scene = Scene.joined(before);
  const { client } = scene;
  const [ada, bob, rat] = client.entities.values();
  const events = scene.record(...ENTITY_EVENTS);
  scene.reconnect();
  assert.deepEqual([client.state, client.me, client.entities.size, events], ["resuming", ada, 5, []]);

  scene.admit([player(3, 2, "Ada", at(6, 6)), player(2, 1, "Bob"), npc(1, 3, "rat"), npc(0, 4, "wolf")]);
  assert.deepEqual(events.splice(0), [
    ["entityUpdated", "Ada"],
    ["entityUpdated", "Bob"],
    ["entityUpdated", "rat"],
    ["entityLeft", "bat"],
    ["entityEntered", "wolf"],
  ]);
  assert.ok(client.me === ada && client.entities.get(2) === ada);
  assert.ok(client.entities.get(1) === bob && client.entities.get(3) === rat);
  assert.deepEqual(ada.position, at(6, 6));
  scene.clock.advance(1999);
  assert.deepEqual(events, []);
  scene.clock.advance(1);
  assert.deepEqual(events, [["entityLeft", "Cy"]]);
});

test("NPCs with new ids take over the nearest of their kind after a restart, but not after a mere drop", () => {
  for (const [ownId, expected] of [
    [11, [13, 12]],
    [1, [2, 3]],
  ]) {
    const scene = Scene.joined([player(0, 1, "Ada"), npc(1, 2, "rat", at(2, 2)), npc(2, 3, "rat", at(9, 9))]);
    const [, ...rats] = scene.client.entities.values();
    scene.reconnect();
    scene.admit([player(0, ownId, "Ada"), npc(1, 12, "rat", at(8, 8)), npc(2, 13, "rat", at(3, 3))]);
    const ids = rats.map(({ id }) => id);
    assert.deepEqual(ids, expected);
  }
});

test("a second drop keeps the entities that the first resume had not yet been told of", () => {
  const scene = Scene.joined([player(0, 1, "Ada"), npc(1, 2, "rat")]);
  const events = scene.record("entityEntered", "entityLeft");
  scene.reconnect();
  scene.admit();
  scene.reconnect();
  scene.clock.advance(5000);
  scene.admit([player(0, 1, "Ada"), npc(1, 2, "rat")]);
  scene.clock.advance(5000);
  assert.deepEqual(events, []);
});

test("a resume raises only the properties that have changed, private ones included", () => {
  const scene = Scene.joined([player(0, 1, "Ada"), { ...npc(1, 2, "rat"), properties: { a: "[1]", b: "2" } }]);
  scene.server.frame({ updates: [{ properties: { gold: "5", quest: "true" } }] });
  const events = scene.record("propertyChanged");
  scene.reconnect();
  scene.admit([player(0, 1, "Ada"), { ...npc(1, 2, "rat"), properties: { a: "[1]" } }]);
  scene.server.frame({ updates: [{ properties: { gold: "5" } }] });
  scene.clock.advance(2000);
  assert.deepEqual(events, [
    ["propertyChanged", "rat", "b", null],
    ["propertyChanged", "Ada", "quest", null],
  ]);
});

test("windows, party and instance stand while resuming, and are emptied when the login is accepted", () => {
  const scene = Scene.joined();
  const { client } = scene;
  scene.server.notify({ window: { name: "shop", isOpen: true } }, { party: { id: 3 } }, { instance: "2" });
  const events = scene.record("windowClosed", "partyChanged", "instanceChanged", "tradeChanged");
  scene.reconnect();
  assert.deepEqual([client.windows.size, client.instance, events], [1, "2", []]);
  scene.admit();
  assert.deepEqual(events, [["partyChanged"], ["instanceChanged"], ["windowClosed", "shop"]]);
});

test("a listener that throws is reported, and stops neither the others nor the frame", (context) => {
  const reported = [];
  globalThis.reportError = ({ message }) => reported.push(message);
  context.after(() => delete globalThis.reportError);
  const scene = Scene.joined();
  const fail = ({ name }) => assert.fail(name);
  scene.client.on("entityEntered", fail).link.on("appeared", fail);
  const events = scene.record("entityEntered");
  scene.server.frame({ entered: [npc(1, 2, "rat"), npc(2, 3, "bat")] });
  scene.client.off("entityEntered", fail).link.off("appeared", fail);
  scene.server.frame({ entered: [npc(3, 4, "cat")] });
  assert.deepEqual(reported, ["rat", "bat", "rat", "bat"]);
  assert.deepEqual([events.length, scene.client.state], [3, "playing"]);
});

test("a listener can leave and join again, and the old connection is heard no more", async () => {
  const sources = [(client) => [client, "entityEntered"], (client) => [client.link, "appeared"]];
  for (const source of sources) {
    const scene = Scene.joined();
    const { client, server: old } = scene;
    const drawn = new Set([client.me]);
    client.on("entityEntered", (entity) => drawn.add(entity));
    client.on("entityLeft", (entity) => assert.ok(drawn.delete(entity)));
    const [emitter, event] = source(client);
    let joining;
    emitter.on(event, ({ name }) => {
      if (name !== "rat") return;
      client.leave();
      joining = client.join(URL, { name: "Bob" });
    });
    old.frame({ entered: [npc(1, 2, "rat"), npc(2, 3, "bat")] });
    old.frame({ entered: [npc(3, 4, "cat")] });
    scene.clock.advance(0);
    assert.deepEqual([client.state, drawn.size], ["connecting", 0]);

    scene.server.open();
    scene.admit([player(0, 7, "Bob")]);
    assert.equal((await joining).ok, true);
    assert.deepEqual([[...drawn], [...client.entities.keys()]], [[client.me], [7]]);
  }
});

test("a listener can leave as the client begins to resume", () => {
  const scene = Scene.joined();
  scene.client.on("stateChanged", (state) => state === "resuming" && scene.client.leave());
  scene.server.drop();
  scene.clock.advance(0);
  assert.deepEqual([scene.client.state, scene.clock.timerCount], ["disconnected", 0]);
});

test("the link's channels and cooldowns are the view's, which keeps them while it resumes", () => {
  const { client, server } = Scene.joined();
  server.notify({ channels: { canChat: { guild: true } } }, { cooldowns: { readyMs: { fire: 1900 } } });
  assert.equal(client.channels, client.link.channels);
  server.drop();
  assert.deepEqual([client.channels.get("guild"), client.cooldownLeftMs("fire")], [true, 900]);
  assert.deepEqual([client.link.channels.size, client.link.cooldowns.size], [0, 0]);
});
