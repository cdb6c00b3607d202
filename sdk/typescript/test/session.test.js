import assert from "node:assert/strict";
import { test } from "node:test";
import { player, Scene, URL } from "./scene.js";

function begin(options = { name: "Ada" }) {
  const scene = new Scene();
  const events = scene.record("stateChanged", "disconnected");
  const joining = scene.client.join(URL, options);
  scene.server.open();
  return { scene, client: scene.client, joining, events };
}

test("a player is in once its entity and the whole catalog have come", async () => {
  const { scene, client, joining } = begin();
  scene.server.frame({
    notices: [{ entered: { id: 1, tickMs: 100 } }, { catalog: { items: { coin: { name: "Coin" } } } }],
    entered: [player(0, 1, "Ada")],
  });
  assert.deepEqual([client.state, client.catalog.items], ["connecting", {}]);
  scene.server.notify({ catalog: { part: 1, isLast: true, items: { tea: {} } } });
  assert.equal((await joining).ok, true);
  assert.deepEqual(Object.keys(client.catalog.items), ["coin", "tea"]);
  assert.equal((await client.join(URL, { name: "Bob" })).reason, "already_connected");
});

test("a guest's secret is stored before it connects, under its host and name, and is never replaced", () => {
  const scene = new Scene();
  scene.client.join(URL, { name: "Ada" });
  const secret = scene.secrets.get("game.test/ada");
  assert.match(secret, /^[0-9a-f]{32}$/);
  scene.client.leave();

  scene.client.join("tcp://GAME.test:7777", { name: "ADA" });
  scene.server.open();
  const hello = { version: 1, name: "ADA", secret, wantsCatalog: true, wantsTerrain: true, wantsTicks: true };
  const { clientId, ...sent } = scene.server.received[0].hello;
  assert.deepEqual(sent, hello);
  scene.admit();
  scene.server.notify({ account: { kind: "KIND_PASSWORD", secret: "new", revision: 1 } });
  assert.deepEqual([scene.client.secret, [...scene.secrets.values()]], ["new", [secret]]);
});

test("a guest's secret is stored for each character with no entry, unless it came as an option", () => {
  const characters = [{ name: "Ada" }, { name: "Alt" }, { name: "Bob" }];
  const storedAfter = (options) => {
    const { scene } = begin(options);
    scene.secrets.set("game.test/bob", "another world's");
    scene.server.notify({ account: { kind: "KIND_GUEST", characters, revision: 1 } });
    return characters.map(({ name }) => scene.secrets.get(`game.test/${name.toLowerCase()}`));
  };
  const [ada, alt, bob] = storedAfter({ name: "Ada" });
  assert.match(ada, /^[0-9a-f]{32}$/);
  assert.deepEqual([alt, bob], [ada, "another world's"]);
  assert.deepEqual(storedAfter({ name: "Ada", secret: "given" }), [undefined, undefined, "another world's"]);
});

test("a store that cannot be read or written fails the join, and is not overwritten", async () => {
  const written = [];
  const set = (key) => written.push(key);
  const fail = () => {
    throw new Error("the disk is broken");
  };
  for (const store of [
    { get: fail, set },
    { get: () => "", set },
    { get: async () => "secret", set },
    { get: () => null, set: fail },
  ]) {
    const { client, connections } = new Scene();
    client.secretStore = store;
    assert.equal((await client.join(URL, { name: "Ada" })).reason, "secret_store_failed");
    assert.deepEqual([client.state, connections, written], ["disconnected", [], []]);
  }
});

test("a resume has its join's client id, and gives way to a login elsewhere", () => {
  const scene = Scene.joined();
  const events = scene.record("disconnected");
  scene.reconnect();
  scene.server.notify({ loginRefused: { reason: "REASON_REPLACED" } });
  scene.client.join(URL, { name: "Ada" });
  scene.server.open();
  const [first, resume, next] = scene.connections.map(({ received }) => received[0].hello);
  assert.deepEqual([first.isResuming, resume.isResuming, next.isResuming], [undefined, true, undefined]);
  assert.equal(resume.clientId, first.clientId);
  assert.notEqual(next.clientId, first.clientId);
  assert.deepEqual(events, [["disconnected", "replaced"]]);
});

test("a resume has the latest token, unless the session began without one", () => {
  for (const [options, token] of [
    [{ token: "first" }, "fresh"],
    [{ name: "Ada" }, undefined],
  ]) {
    const { scene, client } = begin(options);
    scene.admit();
    client.token = "fresh";
    scene.reconnect();
    assert.equal(scene.server.received[0].hello.token, token);
  }
});

test("the lobby's account comes before its state, a second play is refused, and leaving cancels a play", async () => {
  const { scene, client } = begin({ name: "Ada", lobby: true });
  const events = scene.record("accountChanged", "stateChanged");
  scene.server.notify({ account: { revision: 1 } });
  assert.deepEqual(events, [["accountChanged"], ["stateChanged", "lobby"]]);
  const playing = client.play("Ada");
  assert.equal((await client.play("Alt")).reason, "already_connected");
  client.leave();
  assert.equal((await playing).reason, "cancelled");
});

test("a listener for an event that does not exist is an error", () => {
  assert.throws(() => new Scene().client.on("entity_entered", () => {}), /no event "entity_entered".*entityEntered/);
});

test("a password is used once and never stored", () => {
  const { scene } = begin({ name: "ada", password: "correct horse", signUp: true });
  scene.server.notify({ account: { kind: "KIND_PASSWORD", secret: "issued", revision: 1 } });
  scene.admit();
  scene.reconnect();
  const [{ hello }] = scene.server.received;
  assert.deepEqual([hello.name, hello.secret], ["Ada", "issued"]);
  assert.deepEqual([hello.password, hello.signUp, scene.secrets.size], [undefined, undefined, 0]);
});

test("the lobby outlasts a refused choice and a drop, and a resume from the world skips it", async () => {
  const { scene, client, joining } = begin({ name: "Ada", lobby: true });
  const account = { characters: [{ name: "Ada" }], revision: 1 };
  scene.server.notify({ account });
  assert.deepEqual([(await joining).ok, client.state], [true, "lobby"]);

  const refused = client.play("Bob");
  scene.server.notify({ loginRefused: { reason: "REASON_NAME_TAKEN" } });
  assert.deepEqual([(await refused).reason, client.state], ["name_taken", "lobby"]);
  const dropped = client.play("Ada");
  scene.reconnect();
  scene.server.notify({ account });
  assert.deepEqual([(await dropped).reason, client.state], ["outcome_unknown", "lobby"]);

  const playing = client.play("Ada");
  scene.admit();
  assert.deepEqual([(await playing).ok, client.state], [true, "playing"]);
  scene.reconnect();
  assert.equal(scene.server.received[0].hello.lobby, undefined);
});

test("what join cannot use is named, and nothing is sent or stored", async () => {
  const cases = [
    ["http://game.test/ws", { name: "Ada" }, /must be like ws:/],
    ["game.test", { name: "Ada" }, /must be like ws:/],
    ["tcp://game.test", { name: "Ada" }, /needs a port/],
    ["tls://game.test:1", { name: "Ada", certificate: "cert.pem" }, /PEM/],
    ["wss://game.test", { name: "Ada", certificate: "-----BEGIN CERTIFICATE-----" }, /NODE_EXTRA_CA_CERTS/],
    [URL, { name: "Ada", sign_up: true }, /no option "sign_up"/],
    [URL, { name: "Ada", password: 12345678 }, /^the field Hello.password must be a string$/],
    [URL, { name: "Ada", signUp: true }, /needs a password/],
    [URL, {}, /needs a name/],
    [URL, undefined, /must be an object/],
  ];
  const { client, connections, secrets } = new Scene();
  for (const [url, options, detail] of cases) {
    const result = await client.join(url, options);
    assert.equal(result.reason, "invalid_argument");
    assert.match(result.detail, detail);
    assert.doesNotMatch(result.detail, /^[A-Z]|\.$/);
  }
  assert.deepEqual([client.state, connections.length, secrets.size], ["disconnected", 0, 0]);
});

test("a first login is tried once, and its result says why it failed", async () => {
  const saying = (notice) => (scene) => scene.server.notify(notice);
  const cases = [
    ["connection_failed", (scene) => scene.server.drop()],
    ["cancelled", (scene) => scene.client.leave()],
    ["unavailable", saying({ loginRefused: { reason: "REASON_UNAVAILABLE" } })],
    ["client_too_old", saying({ loginRefused: { reason: "REASON_OLD_CLIENT" } })],
    ["client_too_old", saying({ goodbye: { reason: "REASON_VERSION", version: 2 } })],
    ["server_too_old", saying({ goodbye: { reason: "REASON_VERSION" } })],
    ["server_too_old", saying({ account: { name: "Ada" } })],
    [
      "limit",
      (scene) => {
        scene.server.notify({ goodbye: { reason: "REASON_LIMIT" } });
        scene.server.drop();
      },
    ],
  ];
  for (const [reason, fail] of cases) {
    const { scene, client, joining, events } = begin();
    fail(scene);
    assert.equal((await joining).reason, reason);
    scene.clock.advance(60_000);
    assert.deepEqual(events.flat(), ["stateChanged", "connecting", "stateChanged", "disconnected"]);
    assert.deepEqual([scene.connections.length, scene.clock.timerCount, client.account.name], [1, 0, ""]);
  }
});

test("waits double from 250 ms to 5 s, are cut by up to half, and start again after a success", () => {
  const scene = Scene.joined();
  const measureWait = () => {
    const droppedMs = scene.clock.now();
    scene.reconnect();
    return scene.server.startedMs - droppedMs;
  };
  const shares = [250, 500, 1000, 2000, 4000, 5000, 5000, 5000].map((fullMs) => measureWait() / fullMs);
  assert.ok(Math.min(...shares) >= 0.5 && Math.max(...shares) <= 1, String(shares));
  assert.equal(new Set(shares).size, shares.length);
  scene.admit();
  assert.ok(measureWait() <= 250);
});

test("a resume goes on after a temporary refusal, and ends after any other", () => {
  const scene = Scene.joined();
  const events = scene.record("stateChanged", "disconnected");
  scene.server.notify({ goodbye: { reason: "REASON_STOPPING" } });
  scene.reconnect();
  for (const reason of ["REASON_UNAVAILABLE", "REASON_LIMIT", "REASON_ALREADY_ONLINE", "REASON_BANNED"]) {
    scene.server.notify({ loginRefused: { reason } });
    scene.clock.advance(5000);
    scene.server.open();
  }
  assert.equal(scene.connections.length, 5);
  assert.deepEqual(events, [
    ["stateChanged", "resuming"],
    ["stateChanged", "disconnected"],
    ["disconnected", "banned"],
  ]);
});

test("a final goodbye or an unreadable frame ends the session and empties the view", () => {
  const cases = [
    ["kicked", (server) => server.notify({ goodbye: { reason: "REASON_KICKED" } })],
    ["replaced", (server) => server.notify({ goodbye: { reason: "REASON_REPLACED" } })],
    ["malformed", (server) => server.handlers.onUnreadable(new Error("no"))],
    ["malformed", (server) => server.frame({ steps: [36, 0, 0] })],
    ["malformed", (server) => server.frame({ steps: [0, 2] })],
    ["malformed", (server) => server.notify({ custom: { name: "x", json: "{" } })],
  ];
  for (const [reason, fail] of cases) {
    const scene = Scene.joined();
    const events = scene.record("entityLeft", "disconnected");
    fail(scene.server);
    scene.clock.advance(60_000);
    assert.deepEqual(events.flat(), ["entityLeft", "Ada", "disconnected", reason]);
    assert.deepEqual([scene.client.me, scene.connections.length, scene.clock.timerCount], [null, 1, 0]);
  }
});

test("pings go out every 2 s or every third of the idle timeout, and time the round trip", () => {
  for (const [idleTimeoutS, count] of [
    [30, 4],
    [3, 7],
  ]) {
    const { client, clock, server } = Scene.joined(undefined, { idleTimeoutS });
    server.answersPings = false;
    clock.advance(6080);
    server.notify({ pong: { nonce: server.pings.at(-1) } });
    assert.deepEqual([server.pings.length, client.roundTripMs], [count, 80]);
    client.leave();
    assert.equal(client.roundTripMs, 0);
  }
});

test("a connection is dropped 10 s after a ping that gets no answer", () => {
  const { client, clock, server } = Scene.joined();
  server.answersPings = false;
  clock.advance(2000 + 9999);
  assert.equal(client.state, "playing");
  clock.advance(1);
  assert.deepEqual([client.state, server.isClosed, server.received.at(-1).logOut], ["resuming", true, undefined]);
});

test("a join fails if the connection takes 10 s to open, or the Hello has no answer in 60 s", async () => {
  for (const [opens, limitMs] of [
    [false, 10_000],
    [true, 60_000],
  ]) {
    const scene = new Scene();
    const joining = scene.client.join(URL, { name: "Ada" });
    scene.server.answersPings = false;
    if (opens) scene.server.open();
    scene.clock.advance(limitMs - 1);
    assert.equal(scene.client.state, "connecting");
    scene.clock.advance(1);
    assert.equal((await joining).reason, "connection_failed");
  }
});

test("a Play may go unanswered for 60 s", () => {
  const { scene, client } = begin({ name: "Ada", lobby: true });
  scene.server.notify({ account: { revision: 1 } });
  scene.server.answersPings = false;
  client.play("Ada");
  scene.clock.advance(59_999);
  assert.equal(client.state, "lobby");
  scene.clock.advance(1);
  assert.equal(client.state, "resuming");
});

test("a hidden tab keeps its connection, even if a timer runs before the answer that has been waiting", () => {
  const { client, clock, server } = Scene.joined();
  server.answersPings = false;
  for (let minute = 0; minute < 20; minute++) {
    clock.freeze(60_000);
    clock.advance(0);
    if (minute % 2) server.notify({ pong: { nonce: server.pings.at(-1) } });
  }
  assert.equal(client.state, "playing");
});

test("leaving logs out, raises no disconnected, and leaves no timer, also through the link", () => {
  for (const leave of [(client) => client.leave(), (client) => client.link.close()]) {
    const scene = Scene.joined();
    const events = scene.record("stateChanged", "disconnected");
    leave(scene.client);
    scene.clock.advance(0);
    assert.deepEqual(scene.server.received.at(-1), { logOut: true });
    assert.deepEqual([events, scene.clock.timerCount], [[["stateChanged", "disconnected"]], 0]);
  }
});
