// Runs a .jslib as Emscripten links it, against a server: node jslib.mjs PLUGIN URL
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { runInNewContext } from "node:vm";

const [plugin, serverUrl] = process.argv.slice(2);
const [CONNECTING, OPEN, CLOSED, UNREADABLE] = [0, 1, 2, 3];
const [URL_ADDRESS, SEND_ADDRESS, RECEIVE_ADDRESS] = [16, 1024, 8192];
const TIMEOUT_MS = 60_000;
const heap = Buffer.alloc(1 << 20);

/** Emscripten keeps only the text of each member, so one that leans on anything else in its file fails here too. */
function link(WebSocket) {
  const library = {};
  runInNewContext(readFileSync(plugin, "utf8"), {
    LibraryManager: { library },
    mergeInto: Object.assign,
    autoAddDeps: (members, name) => assert(name in members),
  });
  const text = (value) =>
    typeof value === "object"
      ? `{${Object.entries(value).map(([name, member]) => `${name}: ${text(member)}`)}}`
      : String(value);
  const { $Marchland, ...functions } = library;
  return runInNewContext(`var Marchland = ${text($Marchland)}; (${text(functions)})`, {
    WebSocket,
    console: { error() {} },
    HEAPU8: new Uint8Array(heap.buffer),
    UTF8ToString: (address) => heap.toString("utf8", address, heap.indexOf(0, address)),
  });
}

function open(bridge, url) {
  heap.write(`${url}\0`, URL_ADDRESS);
  return bridge.MarchlandOpen(URL_ADDRESS);
}

function send(bridge, id, message) {
  const offset = 3;
  heap.set(message, SEND_ADDRESS + offset);
  bridge.MarchlandSend(id, SEND_ADDRESS, offset, message.length);
  heap.fill(0, SEND_ADDRESS, RECEIVE_ADDRESS);
}

async function until(condition) {
  for (const deadline = Date.now() + TIMEOUT_MS; !condition(); await sleep(10)) {
    assert(Date.now() < deadline, `never true: ${condition}`);
  }
}

async function receiveUntil(bridge, id, text) {
  await until(() => {
    const length = bridge.MarchlandNextLength(id);
    if (length < 0) return false;
    bridge.MarchlandReceive(id, RECEIVE_ADDRESS);
    return heap.subarray(RECEIVE_ADDRESS, RECEIVE_ADDRESS + length).includes(text);
  });
}

/** One short protobuf field of bytes. */
const field = (number, content) => [(number << 3) | 2, Buffer.from(content).length, ...Buffer.from(content)];
const HELLO = field(1, [1 << 3, 1, ...field(2, "Zoë")]);
const SAY = field(9, field(2, "Grüße 🌍"));
const LOG_OUT = [0xf8, 0x01, 1];

async function playsAndLogsOut() {
  const bridge = link(WebSocket);
  const id = open(bridge, serverUrl);
  assert.equal(bridge.MarchlandState(id), CONNECTING);
  assert.equal(bridge.MarchlandNextLength(id), -1);
  await until(() => bridge.MarchlandState(id) === OPEN);
  send(bridge, id, HELLO);
  await receiveUntil(bridge, id, "Thornvale");
  send(bridge, id, SAY);
  await receiveUntil(bridge, id, "Grüße 🌍");
  send(bridge, id, LOG_OUT);
  await until(() => bridge.MarchlandState(id) === CLOSED);
  bridge.MarchlandClose(id);
  bridge.MarchlandClose(id);
  assert.equal(bridge.MarchlandNextLength(id), -1);
}

async function failsOnBadUrls() {
  const bridge = link(WebSocket);
  assert.equal(open(bridge, "no URL"), 0);
  const id = open(bridge, `${serverUrl}/missing`);
  await until(() => bridge.MarchlandState(id) === CLOSED);
}

function boundsWhatItHolds() {
  let socket;
  const bridge = link(
    class {
      constructor() {
        socket = this;
      }
      close() {}
    },
  );
  const stateAfter = (...messages) => {
    const id = open(bridge, serverUrl);
    socket.onopen();
    for (const data of messages) socket.onmessage({ data });
    return bridge.MarchlandState(id);
  };
  const largest = new ArrayBuffer(16 << 20);
  assert.equal(stateAfter(largest, largest), OPEN);
  assert.equal(stateAfter(largest, largest, new ArrayBuffer(1)), CLOSED);
  assert.equal(stateAfter(new ArrayBuffer(largest.byteLength + 1)), UNREADABLE);
  assert.equal(stateAfter("text"), UNREADABLE);
}

await playsAndLogsOut();
await failsOnBadUrls();
boundsWhatItHolds();
console.log(JSON.stringify(Object.entries(link(WebSocket)).map(([name, member]) => [name, member.length])));
