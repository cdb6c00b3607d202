import assert from "node:assert/strict";
import { test } from "node:test";
import { encode } from "../src/codec.js";
import { Requests } from "../src/requests.js";
import { at, Scene, STACK } from "./scene.js";

test("each method sends its message", () => {
  const portion = { stack: STACK, count: 2 };
  const cases = [
    ["goTo", [at(1, 2)], { goTo: { x: 1, z: 2 } }],
    ["turn", [0], { turn: 0 }],
    ["animate", [255, 0.5], { animate: { id: 255, value: 0.5 } }],
    ["animate", [1], { animate: { id: 1 } }],
    ["select", [0], { target: 0 }],
    ["act", ["bolt", 8], { act: { ability: "bolt", target: 8 } }],
    ["actAt", ["rain", at(1, 2)], { act: { ability: "rain", point: { x: 1, z: 2 } } }],
    ["autoAttack", [8], { autoAttack: { target: 8 } }],
    ["stopAttack", [], { stopAttack: true }],
    ["respawn", [], { respawn: true }],
    ["orderPet", ["attack", 8], { petOrder: { kind: "KIND_ATTACK", target: 8 } }],
    ["equip", [STACK], { equip: STACK }],
    ["unequip", [STACK], { unequip: STACK }],
    ["consume", [STACK], { consume: STACK }],
    ["pickUp", [8], { pickUp: 8 }],
    ["drop", [STACK, 2], { drop: portion }],
    ["destroy", [STACK, 2], { destroy: portion }],
    ["split", [STACK, 2], { split: portion }],
    ["merge", [STACK, STACK], { merge: { from: STACK, into: STACK } }],
    ["offerTrade", [8, [portion]], { offer: { with: 8, portions: [portion] } }],
    ["acceptTrade", [], { accept: 4 }],
    ["cancelTrade", [], { cancelTrade: true }],
    ["invite", ["Bob"], { invite: "Bob" }],
    ["joinParty", ["Bob"], { joinParty: "Bob" }],
    ["kick", ["Bob"], { kick: "Bob" }],
    ["leaveParty", [], { leaveParty: true }],
    ["say", ["Hi"], { chat: { text: "Hi" } }],
    ["shout", ["Hi"], { chat: { channel: "CHANNEL_WORLD", text: "Hi" } }],
    ["whisper", ["Bob", "Hi"], { chat: { channel: "CHANNEL_WHISPER", to: "Bob", text: "Hi" } }],
    ["tellParty", ["Hi"], { chat: { channel: "CHANNEL_PARTY", text: "Hi" } }],
    ["tellChannel", ["guild", "Hi"], { chat: { channel: "CHANNEL_JOINED", to: "guild", text: "Hi" } }],
    ["talk", [8, "buy"], { talk: { npc: 8, choice: "buy" } }],
    ["endTalk", [], { talk: {} }],
    ["pressButton", ["a", "b", { c: "" }], { windowAction: { window: "a", action: "b", values: { c: "" } } }],
    ["closeWindow", ["shop"], { closeWindow: "shop" }],
    ["sendCustom", ["n", [3, 2 ** 53 - 1, 0.5]], { custom: { name: "n", json: "[3,9007199254740991,0.5]" } }],
    ["setPassword", ["a", "b"], { setPassword: { old: "a", new: "b" } }],
    ["deleteCharacter", ["Alt"], { deleteCharacter: "Alt" }],
    ["ignore", ["Bob"], { ignore: "Bob" }],
    ["unignore", ["Bob"], { unignore: "Bob" }],
    ["report", ["Bob", "Rude"], { report: { name: "Bob", reason: "Rude" } }],
  ];
  const { client, server } = Scene.joined();
  server.notify({ trading: { with: 8, theirs: { number: 4 } } });
  for (const [index, [method, values, message]] of cases.entries()) {
    client[method](...values);
    assert.deepEqual(server.received.at(-1), { ...message, requestId: index + 1 });
  }
});

test("answers that come in another order each complete their own request", async () => {
  const scene = Scene.joined();
  const events = scene.record("refused");
  const results = Promise.all([scene.client.pickUp(8), scene.client.say("Hi")]);
  scene.server.notify(
    { done: "ACTION_CHAT", requestId: 2 },
    { refused: { reason: "REASON_INTERRUPTED" } },
    { refused: { reason: "REASON_BAG_FULL", detail: "full" }, requestId: 1 },
  );
  assert.deepEqual(await results, [
    { ok: false, reason: "bag_full", detail: "full" },
    { ok: true, reason: "", detail: "" },
  ]);
  assert.deepEqual(events, [["refused", "interrupted"]]);
});

test("a request that is cut off has an unknown outcome, and none is sent while resuming", async () => {
  const scene = Scene.joined();
  const dropped = scene.client.pickUp(8);
  scene.reconnect();
  assert.equal((await dropped).reason, "outcome_unknown");
  assert.equal((await scene.client.pickUp(8)).reason, "not_connected");
  scene.admit();
  const abandoned = scene.client.pickUp(9);
  // The answer to the first connection's request is not taken for this one's.
  scene.server.notify({ done: "ACTION_ITEM", requestId: 1 });
  scene.client.leave();
  assert.equal((await abandoned).reason, "outcome_unknown");
});

test("an argument that cannot be used is named, and nothing is sent", async () => {
  const { client, server } = Scene.joined();
  const cycle = {};
  cycle.self = cycle;
  const cases = [
    [client.goTo({ x: 1, z: 2 }), /position must have finite numbers/],
    [client.turn(Number.NaN), /turn must be a finite number/],
    [client.drop("coin", 1), /"coin" is not the id of a stack/],
    [client.drop(STACK, 0.5), /count must be a whole number/],
    [client.animate(256), /from 0 to 255/],
    [client.orderPet("sit"), /"sit" is not one of follow/],
    [client.select(), /missing/],
    [client.sendCustom("n", [Number.NaN]), /holds NaN/],
    [client.sendCustom("n", { a: new Map([["b", 1]]) }), /holds a Map/],
    [client.sendCustom("n", new Set([1])), /holds a Set/],
    [client.say(), /"text" is missing/],
    [client.drop(STACK), /"count" is missing/],
    [client.act(""), /id is empty/],
    [client.actAt("", at(1, 2)), /id is empty/],
    [client.animate(1, Number.POSITIVE_INFINITY), /value must be a finite number/],
    [client.sendCustom("n", cycle), /circular/],
  ];
  for (const [request, detail] of cases) {
    assert.equal((await request).reason, "invalid_argument");
    assert.match((await request).detail, detail);
    assert.doesNotMatch((await request).detail, /^[A-Z]|\.$/);
  }
  assert.equal(server.received.length, 1);
  assert.throws(() => client.move(at(Number.NaN, 0), 0.1), /direction must have finite numbers/);
});

test("a request over the server's limit in bytes is too long, and is not sent", async () => {
  const { client, server } = Scene.joined();
  const fitting = "é".repeat(20);
  const { length } = encode("ClientMessage", { chat: { text: fitting }, requestId: 1 });
  server.notify({ account: { revision: 1, maxMessageBytes: length } });
  assert.equal((await client.say(`${fitting}!`)).reason, "too_long");
  client.say(fitting);
  assert.deepEqual(server.received.slice(1), [{ chat: { text: fitting }, requestId: 1 }]);
});

test("the state changes before a pending request fails", async () => {
  const scene = Scene.joined();
  const events = scene.record("stateChanged");
  const request = scene.client.pickUp(8).then(({ reason }) => events.push([reason]));
  scene.server.drop();
  await request;
  assert.deepEqual(events, [["stateChanged", "resuming"], ["outcome_unknown"]]);
});

test("a trade is completed by the answer to accepting it, and not by those to offering or cancelling", () => {
  const scene = Scene.joined();
  const events = scene.record("tradeCompleted");
  scene.client.offerTrade(8, []);
  scene.client.cancelTrade();
  scene.client.acceptTrade();
  const counts = [1, 2, 3, 0].map((requestId) => {
    scene.server.notify({ done: "ACTION_TRADE", requestId });
    return events.length;
  });
  assert.deepEqual(counts, [0, 0, 1, 2]);
});

test("request ids skip 0 when they wrap", async () => {
  const requests = new Requests(2 ** 32 - 2);
  const ids = [];
  const results = [1, 2].map(() => requests.start({ respawn: true }, ({ requestId }) => ids.push(requestId)));
  assert.deepEqual(ids, [2 ** 32 - 1, 1]);
  for (const id of ids) requests.complete(id);
  assert.ok((await Promise.all(results)).every(({ ok }) => ok));
});
