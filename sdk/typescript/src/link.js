// A connection to a Marchland server, and all that it has said. It imports nothing and touches no page, so it can
// be copied into any game. `proto/native.proto` describes the messages, and `docs/browser.md` this module.

// Only a type checker reads this comment.
/** @import * as json from "./proto-json.js" */

/**
 * Carries whole messages, in their ProtoJSON form, over one connection.
 * @typedef {object} Transport
 * @property {(message: json.ClientMessage) => void} send Does nothing unless the connection is open.
 * @property {() => void} close Closes the connection after what has been sent. `onClose` follows later.
 */

/**
 * What a transport calls. It calls none of them before it has been returned.
 * @typedef {object} TransportHandlers
 * @property {() => void} onOpen
 * @property {(frame: json.ServerFrame) => void} onFrame
 * @property {(error: unknown) => void} onUnreadable The server has sent something that is not a frame.
 * @property {(detail: string) => void} onClose `detail` says what went wrong, if that is known.
 */

/**
 * Begins to open a connection.
 * @typedef {(url: string, handlers: TransportHandlers) => Transport} Connect
 */

/**
 * Time and chance. A test replaces them.
 * @typedef {object} Clock
 * @property {() => number} now Milliseconds that never go back.
 * @property {(waitMs: number, callback: () => void) => () => void} after Sets a timer, and returns what cancels it.
 * @property {() => number} random From 0 up to 1.
 */

/**
 * How messages are written in a WebSocket.
 * @typedef {object} WebSocketFormat
 * @property {string} subprotocol
 * @property {(message: json.ClientMessage) => string | Uint8Array} encode
 * @property {(data: string | ArrayBuffer) => json.ServerFrame} decode
 */

/**
 * A message with every field present.
 * @template Message
 * @typedef {{ [Name in keyof Message]-?: NonNullable<Message[Name]> }} Complete
 */

/**
 * An `Entity` with its latest state. `x`, `y` and `z` are in metres, and `properties` are parsed from their JSON.
 * @typedef {Omit<json.Entity, "id" | "pose" | "properties"> & {
 *   id: number, pose: Complete<json.Pose>, properties: Record<string, unknown>,
 *   x: number, y: number, z: number, heading: number, isMoving: boolean,
 * }} LinkEntity
 */

/**
 * Why a link has ended. Nothing is set if `close` was called.
 * @typedef {object} EndCause
 * @property {json.LoginRefused} [loginRefused]
 * @property {json.Goodbye} [goodbye]
 * @property {unknown} [unreadable] The error from a frame that could not be read.
 */

/** @typedef {Complete<Omit<json.Notice, "requestId">>} Notices */
/** @typedef {Complete<Omit<json.Event, "slot">>} EntityEvents */

/**
 * The events of a `Link`, with their arguments. Each kind of `Notice` and of `Event` is one.
 * @typedef {{ [Name in keyof Notices]: [value: Notices[Name], requestId?: number] }
 *   & { [Name in keyof EntityEvents]: [value: EntityEvents[Name], entity: LinkEntity] }
 *   & {
 *     appeared: [entity: LinkEntity],
 *     vanished: [entity: LinkEntity],
 *     moved: [entity: LinkEntity],
 *     updated: [entity: LinkEntity, update: json.Update],
 *     frame: [frame: json.ServerFrame],
 *     frameApplied: [frame: json.ServerFrame],
 *     connecting: [],
 *     opened: [],
 *     closed: [isRetrying: boolean],
 *     ended: [cause: EndCause],
 *   }} LinkEvents
 */

/** The version of the protocol that this file speaks. */
export const PROTOCOL_VERSION = 1;

const UNITS_PER_M = 64;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 5000;
const NORMAL_CLOSURE = 1000;
/**
 * After these goodbyes, connecting again would not help.
 * @type {Set<json.GoodbyeReason | undefined>}
 */
const FINAL_GOODBYES = new Set(["REASON_REPLACED", "REASON_VERSION", "REASON_MALFORMED", "REASON_KICKED"]);
/**
 * A resume that is refused for one of these reasons may succeed later.
 * @type {Set<json.LoginRefusedReason | undefined>}
 */
const RETRYABLE_REFUSALS = new Set(["REASON_UNAVAILABLE", "REASON_LIMIT", "REASON_ALREADY_ONLINE"]);

/** @type {WebSocketFormat} */
const JSON_FORMAT = {
  subprotocol: "marchland.v1.json",
  encode: (message) => JSON.stringify(message),
  decode: (data) => JSON.parse(String(data)),
};

/** @type {Clock} */
export const SYSTEM_CLOCK = {
  now: () => performance.now(),
  after(waitMs, callback) {
    const timer = setTimeout(callback, waitMs);
    return () => clearTimeout(timer);
  },
  random: () => Math.random(),
};

/**
 * Calls listeners by the name of an event.
 * @template {{ [Name in keyof Events]: unknown[] }} Events
 */
export class Emitter {
  /** @type {{ [Name in keyof Events]?: Array<(...values: Events[Name]) => void> }} */
  #listeners = Object.create(null);

  /**
   * Adds a listener. An error that it throws is reported as uncaught, and the other listeners are still called.
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(...values: Events[Name]) => void} listener
   * @returns {this}
   */
  on(name, listener) {
    this.#listeners[name] = [...(this.#listeners[name] ?? []), listener];
    return this;
  }

  /**
   * Removes a listener.
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(...values: Events[Name]) => void} listener
   * @returns {this}
   */
  off(name, listener) {
    this.#listeners[name] = this.#listeners[name]?.filter((other) => other !== listener);
    return this;
  }

  /**
   * @protected
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {Events[Name]} values
   */
  emit(name, ...values) {
    for (const listener of this.#listeners[name] ?? []) {
      try {
        listener(...values);
      } catch (error) {
        reportUncaught(error);
      }
    }
  }
}

/**
 * Logs in, applies the server's frames, and connects again when the connection drops.
 * @extends {Emitter<LinkEvents>}
 */
export class Link extends Emitter {
  /**
   * The `Entered` notice; null until the player is in the world.
   * @type {json.Entered | null}
   */
  world = null;
  /**
   * Every entity in view, by id.
   * @type {Map<number, LinkEntity>}
   */
  entities = new Map();
  /**
   * What it logs in with the next time. Replace its `token` before that expires.
   * @type {json.Hello}
   */
  hello;
  /** @type {json.Account} */
  account = {};
  /** @type {json.Bag} */
  bag = {};
  /** @type {json.Sheet} */
  sheet = {};
  /** @type {json.Trading} */
  trading = {};
  /** @type {json.Party} */
  party = {};
  /** @type {json.Dialogue} */
  dialogue = {};
  /**
   * Every open `Window`, by name, in the order in which they were opened.
   * @type {Map<string, json.Window>}
   */
  windows = new Map();
  /**
   * When each cooldown group is ready, on the world's clock.
   * @type {Map<string, number>}
   */
  cooldowns = new Map();
  /**
   * The channels that scripts have put the player in, each with whether the player can chat on it.
   * @type {Map<string, boolean>}
   */
  channels = new Map();
  /** The key of the instance that the player is in. It is empty in the open world. */
  instance = "";
  /** What went wrong with the last connection that closed, if its transport knew. */
  closeDetail = "";

  #url;
  #openTransport;
  #clock;
  /** @type {Transport | null} */
  #transport = null;
  /** @type {Map<number, LinkEntity>} */
  #slots = new Map();
  #cancelRetry = () => {};
  #failures = 0;
  #isOver = false;
  #isInLobby = false;
  #hasLoggedIn = false;
  #clockOffsetMs = 0;

  /**
   * @param {string | URL} url
   * @param {json.Hello} hello The secret that the server answers with takes the place of any password in it.
   * @param {{ connect?: Connect, clock?: Clock }} [options] By default, it speaks JSON over a WebSocket.
   */
  constructor(url, hello, { connect = connectWebSocket, clock = SYSTEM_CLOCK } = {}) {
    super();
    this.hello = { version: PROTOCOL_VERSION, ...hello };
    this.#url = String(url);
    this.#openTransport = connect;
    this.#clock = clock;
    this.#connect();
  }

  /** Whether it has ended for good, and will not connect again. */
  get isOver() {
    return this.#isOver;
  }

  /** The player's own entity. */
  get me() {
    return this.entities.get(this.world?.id ?? 0);
  }

  /** The player's pet, if it has one. */
  get pet() {
    const { world, entities } = this;
    return world ? [...entities.values()].find(({ vitals }) => vitals?.petOwner === world.id) : undefined;
  }

  /** The time on the world's clock, on which effects and cooldowns end. Each `Pong` corrects it. */
  get clockMs() {
    return this.#clock.now() + this.#clockOffsetMs;
  }

  /**
   * The time until an ability's `cooldownGroup` is ready, or 0 if it is.
   * @param {string} group
   */
  cooldownLeftMs(group) {
    return Math.max(0, (this.cooldowns.get(group) ?? 0) - this.clockMs);
  }

  /**
   * Sends a `ClientMessage`, like `{ pickUp: 17 }`. It is dropped while there is no connection.
   * @param {json.ClientMessage} message
   */
  send(message) {
    this.#transport?.send(message);
  }

  /** Logs out. */
  close() {
    this.#end({});
  }

  /**
   * Gives up the connection without logging out, and connects again after the usual wait.
   * @param {string} [detail] Becomes `closeDetail`.
   */
  reconnect(detail = "") {
    if (!this.#transport || this.#isOver) return;
    this.#transport.close();
    // A dead connection can take minutes to confirm that it has closed.
    this.#handleClose(detail);
  }

  #connect() {
    /** @type {Transport} */
    const transport = this.#openTransport(this.#url, {
      onOpen: () => {
        if (this.#transport === transport) this.#handleOpen();
      },
      onFrame: (frame) => {
        if (this.#transport === transport) this.#handleFrame(frame);
      },
      onUnreadable: (error) => {
        if (this.#transport === transport) this.#end({ unreadable: error });
      },
      onClose: (detail) => {
        if (this.#transport === transport) this.#handleClose(detail);
      },
    });
    this.#transport = transport;
    this.emit("connecting");
  }

  #handleOpen() {
    this.send({ hello: this.hello });
    this.emit("opened");
  }

  /** @param {string} detail */
  #handleClose(detail) {
    this.closeDetail = detail;
    this.world = null;
    this.trading = {};
    this.party = {};
    this.dialogue = {};
    this.instance = "";
    this.#transport = null;
    this.#isInLobby = false;
    this.entities.clear();
    this.#slots.clear();
    this.windows.clear();
    // These two are replaced and never changed, so whoever holds one keeps it as it was.
    this.cooldowns = new Map();
    this.channels = new Map();
    this.emit("closed", !this.#isOver);
    if (this.#isOver) return;
    // Cut at random, so that a whole world does not come back in the same instant.
    const waitMs = Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures) * (0.5 + this.#clock.random() / 2);
    this.#failures++;
    this.#cancelRetry = this.#clock.after(waitMs, () => this.#connect());
  }

  /** @param {EndCause} cause */
  #end(cause) {
    if (this.#isOver) return;
    this.send({ logOut: true });
    this.#isOver = true;
    this.#cancelRetry();
    this.#transport?.close();
    this.emit("ended", cause);
  }

  /** @param {json.ServerFrame} frame */
  #handleFrame(frame) {
    if (this.#isOver) return;
    this.emit("frame", frame);
    try {
      this.#apply(frame);
    } catch (error) {
      // A frame that breaks off half applied leaves every later one wrong.
      if (this.#transport) this.#end({ unreadable: error });
    }
    this.emit("frameApplied", frame);
  }

  /** @param {json.ServerFrame} frame */
  #apply({ notices = [], steps = [], left = [], entered = [], updates = [], events = [] }) {
    for (const notice of notices) {
      this.#applyNotice(notice);
      if (!this.#transport) return;
    }
    this.#applySteps(steps);
    for (const slot of left) {
      const entity = this.#entityIn(slot);
      this.#slots.delete(slot);
      this.entities.delete(entity.id);
      this.emit("vanished", entity);
    }
    for (const announced of entered) {
      const properties = mergeProperties({}, announced.properties);
      const entity = applyPose(/** @type {LinkEntity} */ ({ ...announced, properties }));
      this.#slots.set(entity.slot ?? 0, entity);
      this.entities.set(entity.id, entity);
      this.emit("appeared", entity);
    }
    for (const update of updates) {
      const { slot = 0, properties, ...changes } = update;
      const entity = this.#entityIn(slot);
      Object.assign(entity, changes);
      if (properties) entity.properties = mergeProperties(entity.properties, properties);
      if (changes.pose) this.emit("moved", applyPose(entity));
      this.emit("updated", entity, update);
    }
    for (const { slot = 0, ...event } of events) {
      for (const [name, value] of Object.entries(event)) this.#emitByName(name, value, this.#entityIn(slot));
    }
  }

  /** @param {number[]} steps */
  #applySteps(steps) {
    let index = 0;
    const next = () => {
      if (index === steps.length) throw new RangeError("the last step is incomplete");
      return steps[index++];
    };
    const nextSigned = () => {
      const zigzag = next();
      return (zigzag >>> 1) ^ -(zigzag & 1);
    };
    while (index < steps.length) {
      const head = next();
      const entity = this.#entityIn(head >>> 2);
      entity.pose.x += nextSigned();
      entity.pose.z += nextSigned();
      if (head & 1) entity.pose.y += nextSigned();
      if (head & 2) {
        const turn = next();
        Object.assign(entity.pose, { heading: turn % 360, course: Math.floor(turn / 360) });
      }
      this.emit("moved", applyPose(entity));
    }
  }

  /** @param {json.Notice} notice */
  #applyNotice({ requestId, ...notice }) {
    const { loginRefused, goodbye } = notice;
    const isLoginOver = loginRefused && !this.#isInLobby;
    const isRetryable = isLoginOver && this.#hasLoggedIn && RETRYABLE_REFUSALS.has(loginRefused.reason);
    if (isLoginOver && !isRetryable) this.#end({ loginRefused });
    if (goodbye && FINAL_GOODBYES.has(goodbye.reason)) this.#end({ goodbye });
    this.#updateState(notice);
    for (const [name, value] of Object.entries(notice)) {
      if (requestId) this.#emitByName(name, value, requestId);
      else this.#emitByName(name, value);
    }
    if (isRetryable) this.reconnect(loginRefused.detail);
  }

  /** @param {json.Notice} notice */
  #updateState(notice) {
    const { account, accepted, entered, pong, cooldowns, channels, window, teleported, reloaded } = notice;
    if (account) {
      this.account = account;
      if (account.secret) Object.assign(this.hello, { secret: account.secret, password: "", signUp: false });
      if (this.hello.lobby) this.#failures = 0;
      this.#isInLobby = !this.world;
      this.#hasLoggedIn = true;
    } else if (accepted) {
      Object.assign(this.hello, { name: accepted.name, lobby: false });
    } else if (entered) {
      this.world = entered;
      this.#failures = 0;
      this.#setClock(entered);
    } else if (pong) {
      this.#setClock(pong);
    } else if (cooldowns) {
      this.cooldowns = new Map(Object.entries(cooldowns.readyMs ?? {}).map(([group, ms]) => [group, Number(ms)]));
    } else if (channels) {
      this.channels = new Map(Object.entries(channels.canChat ?? {}));
    } else if (window?.isOpen) {
      this.windows.set(window.name ?? "", window);
    } else if (window) {
      this.windows.delete(window.name ?? "");
    } else if (this.world && (teleported || reloaded)) {
      this.world.map = teleported?.map ?? reloaded;
    } else if (["bag", "sheet", "trading", "party", "dialogue", "instance"].some((name) => name in notice)) {
      Object.assign(this, notice);
    }
  }

  /** @param {{ clockMs?: string }} notice */
  #setClock({ clockMs }) {
    this.#clockOffsetMs = Number(clockMs ?? 0) - this.#clock.now();
  }

  /** @param {number} slot */
  #entityIn(slot) {
    const entity = this.#slots.get(slot);
    if (!entity) throw new RangeError(`no entity is in slot ${slot}`);
    return entity;
  }

  /**
   * Raises a notice or an entity's event under its own name, which may be newer than this file.
   * @param {string} name
   * @param {unknown[]} values
   */
  #emitByName(name, ...values) {
    this.emit(/** @type {keyof LinkEvents} */ (name), .../** @type {LinkEvents[keyof LinkEvents]} */ (values));
  }
}

/**
 * Begins to open a WebSocket.
 * @param {string} url
 * @param {TransportHandlers} handlers
 * @param {WebSocketFormat} [format]
 * @returns {Transport}
 */
export function connectWebSocket(url, handlers, format = JSON_FORMAT) {
  // The server's pings keep the connection alive. A browser answers them even in a hidden tab, whose timers it slows.
  const socket = new WebSocket(`${url}${url.includes("?") ? "&" : "?"}ping`, format.subprotocol);
  let detail = "";
  socket.binaryType = "arraybuffer";
  socket.onopen = () => handlers.onOpen();
  socket.onmessage = ({ data }) => {
    try {
      handlers.onFrame(format.decode(data));
    } catch (error) {
      handlers.onUnreadable(error);
    }
  };
  socket.onerror = (event) => {
    // Browsers keep the cause from a page.
    detail = "message" in event ? String(event.message) : "";
    // Node 22 raises no close event for a socket that never opened.
    if (socket.readyState !== WebSocket.OPEN) queueMicrotask(() => handlers.onClose(detail));
  };
  socket.onclose = ({ reason }) => handlers.onClose(reason || detail);
  return {
    send(message) {
      if (socket.readyState === WebSocket.OPEN) socket.send(format.encode(message));
    },
    close: () => socket.close(NORMAL_CLOSURE),
  };
}

/**
 * Reports an error as if nothing had caught it, without unwinding the caller.
 * @param {unknown} error
 */
function reportUncaught(error) {
  if (typeof reportError === "function") {
    reportError(error);
  } else {
    queueMicrotask(() => {
      throw error;
    });
  }
}

/**
 * Returns `properties` with `changes` applied. Each change is JSON text, and `null` removes its property.
 * @param {Record<string, unknown>} properties
 * @param {Record<string, string>} [changes]
 */
function mergeProperties(properties, changes = {}) {
  const parsed = Object.entries(changes).map(([name, text]) => [name, JSON.parse(text)]);
  const merged = Object.entries({ ...properties, ...Object.fromEntries(parsed) });
  return Object.fromEntries(merged.filter(([, value]) => value !== null));
}

/**
 * Sets an entity's position from its pose. JSON leaves zeros out, so they are put back.
 * @param {LinkEntity} entity
 */
function applyPose(entity) {
  const { x = 0, y = 0, z = 0, heading = 0, course = 0 } = entity.pose ?? {};
  entity.pose = { x, y, z, heading, course };
  const metres = { x: x / UNITS_PER_M, y: y / UNITS_PER_M, z: z / UNITS_PER_M };
  return Object.assign(entity, metres, { heading, isMoving: course > 0 });
}
