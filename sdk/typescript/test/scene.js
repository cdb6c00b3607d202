// A client on virtual time, and a server that the test speaks for. Every message goes through the binary codec.

import { decode, encode } from "../src/codec.js";
import { MarchlandClient } from "../src/index.js";
import { VirtualClock } from "./virtual-clock.js";

export const URL = "ws://game.test/ws";
export const TICK_MS = 100;
export const RUN_SPEED_MPS = 5;
export const STACK = "3f2b1c4d-0000-4000-8000-00000000abcd";
const NO_GROUND = -32768;
const MAP = { id: "yard", min: {}, max: { x: 32, z: 32 }, cellM: 1 };

export const at = (x, z, y = 0) => ({ x, y, z });

export function pose({ x, y, z }, course = 0, heading = 0) {
  return { x: Math.round(x * 64), y: Math.round(y * 64), z: Math.round(z * 64), course, heading };
}

export function player(slot, id, name, position = at(5, 5)) {
  const build = { runSpeedMps: RUN_SPEED_MPS };
  return { slot, id, name, isPlayer: true, template: "hero", pose: pose(position), build, vitals: {} };
}

export function npc(slot, id, template, position = at(8, 8)) {
  return { ...player(slot, id, template, position), isPlayer: false, template };
}

/** A tile from rows of text: `#` is a wall, and a digit a height in cells. The rest of the tile is flat. */
export function tile(rows = [], lowerLayers = []) {
  const heightOf = (letter = ".") => (letter === "#" ? NO_GROUND : Number(letter.replace(".", "0")));
  const heights = Array.from({ length: 32 * 32 }, (_, index) => heightOf(rows[index >> 5]?.[index & 31]));
  return { column: 0, row: 0, heights, letters: "", lowerLayers };
}

class Connection {
  /** The client's messages, other than pings. */
  received = [];
  pings = [];
  isOpen = false;
  isClosed = false;
  answersPings = true;
  onMessage = () => {};

  constructor(handlers, clock) {
    this.handlers = handlers;
    this.clock = clock;
    this.startedMs = clock.now();
  }

  open() {
    this.isOpen = true;
    this.handlers.onOpen();
  }

  frame(frame) {
    this.handlers.onFrame(decode("ServerFrame", encode("ServerFrame", frame)));
  }

  notify(...notices) {
    this.frame({ notices });
  }

  drop(detail = "") {
    this.isOpen = false;
    this.handlers.onClose(detail);
  }

  send(message) {
    if (!this.isOpen) return;
    const received = decode("ClientMessage", encode("ClientMessage", message));
    if (received.ping) {
      this.pings.push(received.ping);
      const pong = { nonce: received.ping, clockMs: Math.floor(this.clock.now()) };
      if (this.answersPings) this.clock.after(0, () => this.isOpen && this.notify({ pong }));
    } else {
      this.received.push(received);
      this.onMessage(received);
    }
  }

  close() {
    this.isOpen = false;
    this.isClosed = true;
    this.clock.after(0, () => this.handlers.onClose(""));
  }
}

/** The world's clock is the virtual one. */
export class Scene {
  clock = new VirtualClock();
  connections = [];
  secrets = new Map();

  connect = (_, handlers) => {
    this.connections.push(new Connection(handlers, this.clock));
    return this.server;
  };

  client = new MarchlandClient({ secretStore: this.secrets, clock: this.clock, connect: this.connect });

  /** The server's end of the latest connection. */
  get server() {
    return this.connections.at(-1);
  }

  get tick() {
    return Math.floor(this.clock.now() / TICK_MS);
  }

  /** Joins as Ada, who is the first of the entities. */
  static joined(entities, world) {
    const scene = new Scene();
    scene.client.join(URL, { name: "Ada" });
    scene.server.open();
    scene.admit(entities, world);
    return scene;
  }

  /** Answers a login with all that a player gets on entering. */
  admit(entities = [player(0, 1, "Ada")], { ground = tile(), ...world } = {}) {
    const { id, name, pose } = entities[0];
    const position = at(pose.x / 64, pose.z / 64, pose.y / 64);
    const entered = { id, position, map: MAP, tickMs: TICK_MS, clockMs: this.tick * TICK_MS, idleTimeoutS: 30 };
    this.server.notify({ account: { name, kind: "KIND_GUEST", revision: 1 } }, { accepted: { name } });
    this.server.frame({
      notices: [
        { entered: { ...entered, ...world } },
        { catalog: { isLast: true } },
        { terrain: { isReset: true, maxStep: 1, added: [ground] } },
      ],
      entered: entities,
      tick: this.tick,
    });
  }

  /** Drops the connection, and opens the client's next one. */
  reconnect() {
    const dropped = this.server;
    dropped.drop();
    while (this.server === dropped) this.clock.advance(1);
    this.server.open();
  }

  /** Returns a list that grows by each of these events, with an entity given as its name. */
  record(...names) {
    const events = [];
    const simplify = (value) => (value?.serverPosition ? value.name : (value?.reason ?? value));
    for (const name of names) this.client.on(name, (...values) => events.push([name, ...values.map(simplify)]));
    return events;
  }
}
