import assert from "node:assert/strict";
import { test } from "node:test";
import { decode, encode, withDefaults } from "../src/codec.js";
import { MessageSplitter, withLength } from "../src/framing.js";
import { seededRandom } from "./virtual-clock.js";

const bytes = (hex) => Uint8Array.from(Buffer.from(hex.replaceAll(" ", ""), "hex"));
const roundTrip = (name, message) => decode(name, encode(name, message));

test("messages have the bytes that protobuf specifies", () => {
  const cases = [
    ["ClientMessage", { target: -1, requestId: 300 }, "50 ffffffffffffffffff01 a006 ac02"],
    ["ClientMessage", { target: 0 }, "50 00"],
    ["ClientMessage", { ping: "18446744073709551615" }, "10 ffffffffffffffffff01"],
    ["ClientMessage", { goTo: { x: 1.5, z: -0.1 } }, "2a 0a 0d0000c03f 1dcdccccbd"],
    ["ClientMessage", { chat: { channel: "CHANNEL_PARTY", text: "é" } }, "4a 06 0803 1202c3a9"],
    ["Pose", { x: -2147483648, y: 2147483647, z: -1 }, "08 ffffffff0f 10 feffffff0f 18 01"],
    ["Play", { appearance: { a: -2 } }, "1a 05 0a0161 1003"],
  ];
  for (const [name, message, hex] of cases) {
    assert.deepEqual(encode(name, message), bytes(hex));
    assert.deepEqual(decode(name, bytes(hex)), message);
  }
});

test("text survives at every length boundary and beyond ASCII", () => {
  for (const letter of ["a", "ж", "界", "🌍", "\ufeff"]) {
    for (const length of [1, 127, 128, 254, 255, 256, 20_000]) {
      const chat = { text: letter.repeat(length) };
      assert.deepEqual(roundTrip("Chat", chat), chat);
    }
  }
  assert.deepEqual(roundTrip("Notice", { instance: "" }), { instance: "" });
});

test("zeros are left out as in ProtoJSON, but not from maps or optional fields", () => {
  assert.deepEqual(decode("Pong", bytes("0800 1000")), {});
  assert.deepEqual(roundTrip("Update", { slot: 0, target: 0 }), { target: 0 });
  assert.deepEqual(roundTrip("Cooldowns", { readyMs: { "": 0 } }), { readyMs: { "": "0" } });
  assert.deepEqual(roundTrip("Bag", { items: { coin: {} } }), { items: { coin: {} } });
});

test("a list of numbers is read packed or not", () => {
  assert.deepEqual(decode("ServerFrame", bytes("12 03 16 c203  10 07")), { steps: [22, 450, 7] });
});

test("a map keeps a key that objects treat specially", () => {
  const { items } = withDefaults("Bag", roundTrip("Bag", JSON.parse('{"items": {"__proto__": {"name": "X"}}}')));
  assert.deepEqual(Object.keys(items), ["__proto__"]);
  assert.equal(items.name, undefined);
});

test("unknown fields are skipped, and an unknown enum value is harmless", () => {
  const unknown = "f801 ffffffffffffffffff01  f901 0102030405060708  fa01 02 0801  fd01 01020304";
  const chat = decode("Chat", bytes(`${unknown} 08 63 12 01 61`));
  assert.deepEqual(chat, { channel: 99, text: "a" });
  assert.equal(withDefaults("Chat", chat).channel, "unspecified");
});

test("the other forms that ProtoJSON allows are written", () => {
  const loose = { pet_order: { kind: 2, target: "8e0" }, chat: null, newer: 1 };
  assert.deepEqual(roundTrip("ClientMessage", loose), { petOrder: { kind: "KIND_ATTACK", target: 8 } });
});

test("a value of the wrong type is an error that names its field", () => {
  const cases = [
    [{ target: 1.5 }, /target must be a whole number/],
    [{ drop: { count: -1 } }, /drop\.count must be a whole number from 0/],
    [{ turn: 1e39 }, /turn must be a finite number/],
    [{ chat: { text: 7 } }, /chat\.text must be a string/],
    [{ chat: { channel: "LOUD" } }, /chat\.channel must be one of CHANNEL_SAY/],
    [{ windowAction: { values: new Map() } }, /values must be a plain object/],
    [{ offer: { portions: {} } }, /portions must be an array/],
  ];
  for (const [message, error] of cases) assert.throws(() => encode("ClientMessage", message), error);
});

test("bytes that are not a message are an error", () => {
  for (const hex of ["12 05 61", "08", "08 ffffffffffffffffffff01", "12 01 ff", "10 01", "7b"]) {
    assert.throws(() => decode("Chat", bytes(hex)), hex);
  }
});

test("the view's form has every field", () => {
  assert.deepEqual(withDefaults("Trading", { mine: {} }), {
    with: 0,
    mine: { number: 0, stacks: [], isAccepted: false },
    theirs: null,
    suitors: [],
    items: {},
  });
  assert.deepEqual(withDefaults("Cooldowns", { readyMs: { fire: "900" } }), { readyMs: { fire: 900 } });
  assert.equal(withDefaults("Refused", { reason: "REASON_OUT_OF_RANGE" }).reason, "out_of_range");
  assert.equal(withDefaults("Party", { id: "1800000000000001" }).id, 1_800_000_000_000_001);
  assert.equal(withDefaults("Swing").button, "primary");
});

test("a stream gives the same messages a byte at a time and in random chunks", () => {
  const messages = [0, 1, 127, 128, 0, 255, 16_384, 0].map((length) => new Uint8Array(length).fill(length));
  const stream = Uint8Array.from(messages.flatMap((message) => [...withLength(message)]));
  const random = seededRandom(7);
  for (const chunkLength of [() => 1, () => 1 + Math.floor(random() * 300), () => stream.length]) {
    const splitter = new MessageSplitter();
    const split = [];
    for (let offset = 0, length = 0; offset < stream.length; offset += length) {
      length = chunkLength();
      split.push(...splitter.split(stream.subarray(offset, offset + length)));
    }
    assert.deepEqual(split, messages);
  }
});

test("a message over 16 MiB is refused from its length alone", () => {
  assert.deepEqual([...new MessageSplitter().split(bytes("80808008"))], []);
  for (const hex of ["81808008", "80808080"]) {
    assert.throws(() => [...new MessageSplitter().split(bytes(hex))], /longer than 16777216 bytes/);
  }
});
