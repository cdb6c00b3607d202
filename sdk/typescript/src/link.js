// A connection to a Marchland server, and all that it has said. It imports nothing and touches no page, so it can
// be copied into any game. `proto/native.proto` describes the messages, and `docs/browser.md` this module.

const UNITS_PER_M = 64;
const MAX_RETRY_MS = 5000;
const NORMAL_CLOSURE = 1000;
/** After these, connecting again would not help. */
const FINAL = new Set(["REASON_REPLACED", "REASON_VERSION", "REASON_MALFORMED", "REASON_KICKED"]);

export class Link {
  /** The `Entered` notice; null until the player is in the world. */
  world = null;
  /**
   * Every entity in view, by id. Each has `x`, `y` and `z` in metres, `heading` and `isMoving` added. Its `properties`
   * are parsed from their JSON.
   */
  entities = new Map();
  /** What it logs in with the next time. Replace its `token` before that expires. */
  hello;
  account = {};
  bag = {};
  sheet = {};
  trading = {};
  party = {};
  dialogue = {};
  /** Every open `Window`, by name, in the order in which they were opened. */
  windows = new Map();
  /** When each cooldown group is ready, on the world's clock. */
  cooldowns = new Map();
  /** The channels that scripts have put the player in, each with whether the player can chat on it. */
  channels = new Map();
  /** The key of the instance that the player is in. It is empty in the open world. */
  instance = "";

  #slots = new Map();
  #listeners = new Map();
  #socket;
  #timer;
  #failures = 0;
  #isOver = false;
  #isInLobby = false;
  #clockOffsetMs = 0;

  /** `hello` is a `Hello`. The secret that the server answers with takes the place of any password in it. */
  constructor(url, hello) {
    this.hello = { version: 1, ...hello };
    // The server's pings keep the connection alive. A browser answers them even in a hidden tab, whose timers it slows.
    this.#connect(`${url}${String(url).includes("?") ? "&" : "?"}ping`);
  }

  get me() {
    return this.entities.get(this.world?.id);
  }

  /** The player's pet, if it has one. */
  get pet() {
    return this.world ? [...this.entities.values()].find(({ vitals }) => vitals.petOwner === this.world.id) : undefined;
  }

  /** The time on the world's clock, on which effects and cooldowns end. Each `Pong` corrects it. */
  get clockMs() {
    return performance.now() + this.#clockOffsetMs;
  }

  /** The time until an ability's `cooldownGroup` is ready, or 0 if it is. */
  cooldownLeftMs(group) {
    return Math.max(0, (this.cooldowns.get(group) ?? 0) - this.clockMs);
  }

  /**
   * `name` is that of any notice, such as "bag" or "refused", or one of these:
   * "appeared", "vanished", "moved", "updated" (entity); "said", "swing", "interrupted", "hit", "animation"
   * (value, entity); "closed" (whether it will connect again).
   */
  on(name, listener) {
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
    return this;
  }

  /** Sends a `ClientMessage`, like `{ pickUp: 17 }`. It is dropped while there is no connection. */
  send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  /** Logs out. */
  close() {
    this.send({ logOut: true });
    this.#isOver = true;
    clearTimeout(this.#timer);
    this.#socket.close(NORMAL_CLOSURE);
  }

  #connect(url) {
    this.#socket = new WebSocket(url, "marchland.v1.json");
    this.#socket.onopen = () => this.send({ hello: this.hello });
    this.#socket.onmessage = ({ data }) => this.#apply(JSON.parse(data));
    this.#socket.onclose = () => {
      Object.assign(this, { world: null, trading: {}, party: {}, dialogue: {}, instance: "" });
      this.#isInLobby = false;
      this.entities.clear();
      this.#slots.clear();
      this.windows.clear();
      this.cooldowns.clear();
      this.channels.clear();
      this.#emit("closed", !this.#isOver);
      // At random, so that a whole world does not come back in the same instant.
      const waitMs = Math.min(MAX_RETRY_MS, 250 * 2 ** this.#failures++) * (0.5 + Math.random() / 2);
      if (!this.#isOver) this.#timer = setTimeout(() => this.#connect(url), waitMs);
    };
  }

  #apply({ notices = [], steps = [], left = [], entered = [], updates = [], events = [] }) {
    for (const notice of notices) this.#note(...Object.entries(notice)[0]);
    this.#step(steps);
    for (const slot of left) {
      const entity = this.#slots.get(slot);
      this.#slots.delete(slot);
      this.entities.delete(entity.id);
      this.#emit("vanished", entity);
    }
    for (const entity of entered) {
      entity.properties = mergeProperties({}, entity.properties);
      this.#slots.set(entity.slot ?? 0, entity);
      this.entities.set(entity.id, place(entity));
      this.#emit("appeared", entity);
    }
    for (const { slot = 0, properties, ...changes } of updates) {
      const entity = Object.assign(this.#slots.get(slot), changes);
      if (properties) entity.properties = mergeProperties(entity.properties, properties);
      if (changes.pose) this.#emit("moved", place(entity));
      this.#emit("updated", entity);
    }
    for (const { slot = 0, ...event } of events) {
      for (const [name, value] of Object.entries(event)) this.#emit(name, value, this.#slots.get(slot));
    }
  }

  #step(steps) {
    const numbers = steps.values();
    const next = () => numbers.next().value;
    const signed = (n = next()) => (n >>> 1) ^ -(n & 1);
    for (const head of numbers) {
      const entity = this.#slots.get(head >>> 2);
      entity.pose.x += signed();
      entity.pose.z += signed();
      if (head & 1) entity.pose.y += signed();
      if (head & 2) {
        const turn = next();
        Object.assign(entity.pose, { heading: turn % 360, course: Math.floor(turn / 360) });
      }
      this.#emit("moved", place(entity));
    }
  }

  #note(name, value) {
    if (name === "account") {
      this.account = value;
      if (value.secret) Object.assign(this.hello, { secret: value.secret, password: "", signUp: false });
      this.#isInLobby = !this.world;
    } else if (name === "accepted") {
      Object.assign(this.hello, { name: value.name, lobby: false });
    } else if (name === "entered") {
      this.world = value;
      this.#failures = 0;
      this.#setClock(value);
    } else if (name === "pong") {
      this.#setClock(value);
    } else if (name === "cooldowns") {
      this.cooldowns = new Map(Object.entries(value.readyMs ?? {}).map(([group, ms]) => [group, Number(ms)]));
    } else if (name === "channels") {
      this.channels = new Map(Object.entries(value.canChat ?? {}));
    } else if (name === "window") {
      if (value.isOpen) this.windows.set(value.name, value);
      else this.windows.delete(value.name);
    } else if (name === "teleported") {
      this.world.map = value.map;
    } else if (name === "reloaded") {
      this.world.map = value;
    } else if (["bag", "sheet", "trading", "party", "dialogue", "instance"].includes(name)) {
      this[name] = value;
    } else if ((name === "loginRefused" && !this.#isInLobby) || (name === "goodbye" && FINAL.has(value.reason))) {
      this.close();
    }
    this.#emit(name, value);
  }

  #setClock({ clockMs = 0 }) {
    this.#clockOffsetMs = Number(clockMs) - performance.now();
  }

  #emit(name, ...values) {
    for (const listener of this.#listeners.get(name) ?? []) listener(...values);
  }
}

/** Returns `properties` with `changes` applied. Each change is JSON text, and `null` removes its property. */
function mergeProperties(properties, changes = {}) {
  const parsed = Object.entries(changes).map(([name, json]) => [name, JSON.parse(json)]);
  const merged = Object.entries({ ...properties, ...Object.fromEntries(parsed) });
  return Object.fromEntries(merged.filter(([, value]) => value !== null));
}

/** JSON leaves zeros out, so they are put back. */
function place(entity) {
  entity.pose = { x: 0, y: 0, z: 0, heading: 0, course: 0, ...entity.pose };
  const { x, y, z, heading, course } = entity.pose;
  const metres = { x: x / UNITS_PER_M, y: y / UNITS_PER_M, z: z / UNITS_PER_M };
  return Object.assign(entity, metres, { heading, isMoving: course > 0 });
}
