// The public face of the library.

import {
  checkAbilityId,
  checkAnimationId,
  checkNothingMissing,
  checkPetOrder,
  checkStackId,
  checkVector,
  toJson,
} from "./arguments.js";
import { withDefaults } from "./codec.js";
import { Entities } from "./entities.js";
import { checkEventName } from "./events.js";
import { Emitter, SYSTEM_CLOCK } from "./link.js";
import { Movement } from "./movement.js";
import { Requests } from "./requests.js";
import { failure, messageOf, RequestError } from "./result.js";
import { defaultSecretStore } from "./secrets.js";
import { Session } from "./session.js";
import { View } from "./view.js";

/** @import { PetOrder } from "./arguments.js" */
/** @import { ClientEvents, Entity, Raise } from "./events.js" */
/** @import { Clock, Connect, Link } from "./link.js" */
/** @import { TerrainTile, Window } from "./messages.js" */
/** @import { ClientMessage } from "./proto-json.js" */
/** @import { Failure, Result } from "./result.js" */
/** @import { SecretStore } from "./secrets.js" */
/** @import { CharacterOptions, JoinOptions, State } from "./session.js" */
/** @import { Vector } from "./vector.js" */

/**
 * @typedef {object} ClientOptions
 * @property {SecretStore} [secretStore] Where guests' secrets are kept.
 * @property {Connect} [connect] For tests: replaces the transport that the URL asks for.
 * @property {Clock} [clock] For tests: replaces time and chance.
 */

/**
 * Some or all of a stack.
 * @typedef {object} Portion
 * @property {string} stack The id of the stack.
 * @property {number} count
 */

/**
 * The ground round the player.
 * @typedef {object} Terrain
 * @property {ReadonlyMap<string, TerrainTile>} tiles The tiles that the client holds, by "column,row".
 * @property {(position: Vector) => number} groundHeight The height of the nearest layer, or NaN in a wall.
 */

/** How long after a resume the server has to announce the entities that are still in view. */
const STALE_MS = 2000;

/**
 * A player's connection to a Marchland server, and its view of the world.
 * @extends {Emitter<ClientEvents>}
 */
export class MarchlandClient extends Emitter {
  /**
   * Where guests' secrets are kept: by default, a page's local storage, or memory in Node.
   * @type {SecretStore}
   */
  secretStore;

  #clock;
  #connect;
  /**
   * The latest session, which may have ended.
   * @type {Session | null}
   */
  #session = null;
  #requests = new Requests();
  #view;
  /** @type {Entities} */
  #entities;
  /** @type {Movement} */
  #movement;
  #cancelStaleTimer = () => {};
  /**
   * The events that listeners have yet to hear.
   * @type {Array<() => void>}
   */
  #queue = [];
  #isDispatching = false;
  #isApplyingFrame = false;

  /** @param {ClientOptions} [options] */
  constructor({ secretStore = defaultSecretStore(), connect, clock = SYSTEM_CLOCK } = {}) {
    super();
    this.secretStore = secretStore;
    this.#connect = connect;
    this.#clock = clock;
    this.#view = new View(this.#raise);
    this.#entities = new Entities(this.#raise, () => this.clockMs);
    this.#movement = new Movement({
      view: this.#view,
      entities: this.#entities,
      clock,
      raise: this.#raise,
      send: (message) => this.link?.send(message),
    });
  }

  /**
   * Adds a listener. An error that it throws is reported as uncaught, and the other listeners are still called.
   * @template {keyof ClientEvents} Name
   * @param {Name} name
   * @param {(...values: ClientEvents[Name]) => void} listener
   * @returns {this}
   * @throws {TypeError} If there is no such event.
   * @override
   */
  on(name, listener) {
    checkEventName(name);
    return super.on(name, listener);
  }

  /** @returns {State} */
  get state() {
    return this.#session?.state ?? "disconnected";
  }

  /**
   * The connection layer of the latest `join`, with the protocol's own messages. It is null before the first.
   * @returns {Link | null}
   */
  get link() {
    return this.#session?.link ?? null;
  }

  /** The secret with which the account can log in again, or "" if it has none. */
  get secret() {
    return this.link?.hello.secret ?? "";
  }

  /** The token to resume with. Set a new one before it expires. A session that began without one ignores that. */
  get token() {
    return this.link?.hello.token ?? "";
  }

  set token(token) {
    if (typeof token !== "string") throw new TypeError("token must be a string");
    this.#session?.replaceToken(token);
  }

  /**
   * The player's own entity, or null outside the world.
   * @returns {Entity | null}
   */
  get me() {
    return this.#entities.me;
  }

  /**
   * All the entities in view, by id.
   * @returns {ReadonlyMap<number, Entity>}
   */
  get entities() {
    return this.#entities.byId;
  }

  /** The account and its characters. */
  get account() {
    return this.#view.account;
  }

  /** The world's rules. */
  get world() {
    return this.#view.world;
  }

  /** The map that the player is on. */
  get map() {
    return this.#view.map;
  }

  /** The key of the instance that the player is in, or "" in the open world. */
  get instance() {
    return this.#view.instance;
  }

  /** All the player's items, worn ones included. */
  get bag() {
    return this.#view.bag;
  }

  /** The player's experience, stats and abilities. */
  get sheet() {
    return this.#view.sheet;
  }

  /** The player's party. Its `id` is 0 if there is none. */
  get party() {
    return this.#view.party;
  }

  /** The player's trade. Its `with` is 0 if there is none. */
  get trade() {
    return this.#view.trade;
  }

  /** What an NPC is asking the player. Its `npc` is 0 if there is none. */
  get dialogue() {
    return this.#view.dialogue;
  }

  /**
   * The open windows by name, in the order in which they were opened.
   * @returns {ReadonlyMap<string, Window>}
   */
  get windows() {
    return this.#view.windows;
  }

  /**
   * The channels that the player is in, each with whether the player can chat on it.
   * @returns {ReadonlyMap<string, boolean>}
   */
  get channels() {
    return this.#view.channels;
  }

  /** All the world's items, abilities and effects by id, in the player's language. */
  get catalog() {
    return this.#view.catalog;
  }

  /**
   * The ground round the player.
   * @returns {Terrain}
   */
  get terrain() {
    return this.#view.terrain;
  }

  /** The time on the world's clock. */
  get clockMs() {
    return this.#movement.clockMs;
  }

  /** The time that the last ping took, or 0 while disconnected. */
  get roundTripMs() {
    if (this.state === "disconnected") return 0;
    return this.#session?.heartbeat.roundTripMs ?? 0;
  }

  /**
   * The time until an ability's `cooldownGroup` is ready, or 0.
   * @param {string} group
   */
  cooldownLeftMs(group) {
    return Math.max(0, (this.#view.cooldowns.get(group) ?? 0) - this.clockMs);
  }

  /**
   * Connects and logs in. It completes once the player is in the world, or in the lobby if it asked for that.
   * @param {string | URL} url `ws://` or `wss://`, or in Node `tcp://` or `tls://`.
   * @param {JoinOptions} options
   * @returns {Promise<Result>}
   */
  join(url, options) {
    if (this.state !== "disconnected") {
      return Promise.resolve(failure("already_connected", "the client has joined already; call leave() first"));
    }
    return failingAsResult(() => {
      const session = new Session(String(url), options, {
        clock: this.#clock,
        secretStore: this.secretStore,
        connect: this.#connect,
        onState: (state, cause) => this.#handleState(state, cause),
      });
      this.#session = session;
      this.#listen(session);
      this.#handleState(session.state);
      return session.joined;
    });
  }

  /**
   * Enters the world from the lobby.
   * @param {string} name One of `account.characters`, or a free name for a new one.
   * @param {CharacterOptions} [options]
   * @returns {Promise<Result>}
   */
  play(name, options = {}) {
    const session = this.#session;
    return session?.isConnected ? failingAsResult(() => session.play(name, options)) : notConnected();
  }

  /** Logs out, and empties the view. */
  leave() {
    if (this.state === "playing") this.#movement.stop();
    this.#session?.end();
  }

  /** Moves each entity's `position`, `heading` and `isMoving` on to now. Call it once a frame, before drawing. */
  update() {
    this.#movement.update();
  }

  /**
   * Runs the player for one frame. `me.position` changes at once. Call it in every frame in which the player may steer.
   * @param {Vector} direction A length below 1 is slower, and zero stands still. Y is ignored.
   * @param {number} delta The frame's time in seconds.
   * @param {number} [heading] The way to face while running. By default, the way of travel.
   * @throws {TypeError} If a number is not finite.
   */
  move(direction, delta, heading) {
    const checked = checkVector("direction", direction);
    if (!Number.isFinite(delta)) throw new TypeError("delta must be a finite number of seconds");
    if (heading !== undefined && !Number.isFinite(heading)) throw new TypeError("heading must be a finite number");
    if (this.state === "playing") this.#movement.move(checked, Math.max(0, delta) * 1000, heading);
  }

  /**
   * Runs along a route that the server finds. It completes when the run begins.
   * @param {Vector} position
   */
  goTo(position) {
    return this.#request(() => ({ goTo: checkVector("position", position) }));
  }

  /**
   * Faces a heading.
   * @param {number} heading In degrees: 0 along +Z, and 90 along +X.
   */
  turn(heading) {
    return this.#request(() => ({ turn: heading }));
  }

  /**
   * Shows everyone in view an animation, whose meaning is the game's own.
   * @param {number} id From 0 to 255.
   * @param {number} [value]
   */
  animate(id, value = 0) {
    return this.#request(() => ({ animate: { id: checkAnimationId(id), value } }));
  }

  /**
   * Selects a target.
   * @param {number} entityId 0 clears the selection.
   */
  select(entityId) {
    return this.#request(() => ({ target: entityId }));
  }

  /**
   * Uses one of `sheet.abilities`. It completes when the action has begun, or is waiting for the swing under way.
   * @param {string} abilityId
   * @param {number} [targetId] By default, the selected target.
   */
  act(abilityId, targetId = 0) {
    return this.#request(() => ({ act: { ability: checkAbilityId(abilityId), target: targetId } }));
  }

  /**
   * Uses an ability with a circle on a position, or points one with a cone at it.
   * @param {string} abilityId
   * @param {Vector} position
   */
  actAt(abilityId, position) {
    return this.#request(() => ({
      act: { ability: checkAbilityId(abilityId), point: checkVector("position", position) },
    }));
  }

  /**
   * Stops the player, and repeats its primary attack.
   * @param {number} [targetId] By default, the selected target.
   */
  autoAttack(targetId = 0) {
    return this.#request(() => ({ autoAttack: { target: targetId } }));
  }

  /** Ends an auto-attack. */
  stopAttack() {
    return this.#request(() => ({ stopAttack: true }));
  }

  /** Brings a dead player back to life. */
  respawn() {
    return this.#request(() => ({ respawn: true }));
  }

  /**
   * Tells the player's pet what to do.
   * @param {PetOrder} order
   * @param {number} [targetId] For an attack.
   */
  orderPet(order, targetId = 0) {
    return this.#request(() => ({ petOrder: { kind: checkPetOrder(order), target: targetId } }));
  }

  /**
   * Wears a stack, in place of whatever is in its slot.
   * @param {string} stackId
   */
  equip(stackId) {
    return this.#request(() => ({ equip: checkStackId(stackId) }));
  }

  /**
   * Puts a worn stack in the bag.
   * @param {string} stackId
   */
  unequip(stackId) {
    return this.#request(() => ({ unequip: checkStackId(stackId) }));
  }

  /**
   * Uses up one item of a stack.
   * @param {string} stackId
   */
  consume(stackId) {
    return this.#request(() => ({ consume: checkStackId(stackId) }));
  }

  /**
   * Takes all of a pile.
   * @param {number} entityId
   */
  pickUp(entityId) {
    return this.#request(() => ({ pickUp: entityId }));
  }

  /**
   * Lays items on the ground.
   * @param {string} stackId
   * @param {number} count
   */
  drop(stackId, count) {
    return this.#request(() => ({ drop: { stack: checkStackId(stackId), count } }));
  }

  /**
   * Destroys items.
   * @param {string} stackId
   * @param {number} count
   */
  destroy(stackId, count) {
    return this.#request(() => ({ destroy: { stack: checkStackId(stackId), count } }));
  }

  /**
   * Makes a new stack of part of one.
   * @param {string} stackId
   * @param {number} count
   */
  split(stackId, count) {
    return this.#request(() => ({ split: { stack: checkStackId(stackId), count } }));
  }

  /**
   * Moves as many items as fit from one stack to another.
   * @param {string} fromId
   * @param {string} intoId
   */
  merge(fromId, intoId) {
    return this.#request(() => ({ merge: { from: checkStackId(fromId), into: checkStackId(intoId) } }));
  }

  /**
   * Opens a trade with a player, or replaces this side's offer.
   * @param {number} entityId
   * @param {readonly Portion[]} [portions]
   */
  offerTrade(entityId, portions = []) {
    return this.#request(() => ({
      offer: { with: entityId, portions: portions.map(({ stack, count }) => ({ stack: checkStackId(stack), count })) },
    }));
  }

  /** Accepts the offer that `trade.theirs` shows. It completes when the items have changed hands, or cannot. */
  acceptTrade() {
    return this.#request(() => ({ accept: this.trade.theirs?.number ?? 0 }));
  }

  /** Leaves the trade. */
  cancelTrade() {
    return this.#request(() => ({ cancelTrade: true }));
  }

  /**
   * Invites a player to this one's party, or to start one.
   * @param {string} name
   */
  invite(name) {
    return this.#request(() => ({ invite: name }));
  }

  /**
   * Takes up a player's invitation.
   * @param {string} name
   */
  joinParty(name) {
    return this.#request(() => ({ joinParty: name }));
  }

  /**
   * Removes a player from the party that this one leads.
   * @param {string} name
   */
  kick(name) {
    return this.#request(() => ({ kick: name }));
  }

  /** Leaves the party. */
  leaveParty() {
    return this.#request(() => ({ leaveParty: true }));
  }

  /**
   * Speaks to everyone in view. A line like `/name text` runs a script's command.
   * @param {string} text
   */
  say(text) {
    return this.#request(() => ({ chat: { text } }));
  }

  /**
   * Speaks to everyone online.
   * @param {string} text
   */
  shout(text) {
    return this.#request(() => ({ chat: { channel: "CHANNEL_WORLD", text } }));
  }

  /**
   * Speaks to one player.
   * @param {string} name
   * @param {string} text
   */
  whisper(name, text) {
    return this.#request(() => ({ chat: { channel: "CHANNEL_WHISPER", to: name, text } }));
  }

  /**
   * Speaks to the party.
   * @param {string} text
   */
  tellParty(text) {
    return this.#request(() => ({ chat: { channel: "CHANNEL_PARTY", text } }));
  }

  /**
   * Speaks on one of `channels`.
   * @param {string} channel
   * @param {string} text
   */
  tellChannel(channel, text) {
    return this.#request(() => ({ chat: { channel: "CHANNEL_JOINED", to: channel, text } }));
  }

  /**
   * Talks to an NPC, or uses an object.
   * @param {number} entityId
   * @param {string} [choice] The id of one of `dialogue.choices`. Leave it out to begin.
   */
  talk(entityId, choice = "") {
    return this.#request(() => ({ talk: { npc: entityId, choice } }));
  }

  /** Closes the dialogue. */
  endTalk() {
    return this.#request(() => ({ talk: {} }));
  }

  /**
   * Presses a button of a script's window.
   * @param {string} window The window's name.
   * @param {string} action
   * @param {Record<string, string>} [values] The text of the window's inputs, by id.
   */
  pressButton(window, action, values = {}) {
    return this.#request(() => ({ windowAction: { window, action, values } }));
  }

  /**
   * Closes a script's window.
   * @param {string} window The window's name.
   */
  closeWindow(window) {
    return this.#request(() => ({ closeWindow: window }));
  }

  /**
   * Sends a message to a script's `on.message`.
   * @param {string} name
   * @param {unknown} [value] Anything that JSON can hold.
   */
  sendCustom(name, value = null) {
    return this.#request(() => ({ custom: { name, json: toJson(value) } }));
  }

  /**
   * Changes the password, or gives a guest one.
   * @param {string} oldPassword Empty for a guest.
   * @param {string} newPassword
   */
  setPassword(oldPassword, newPassword) {
    return this.#request(() => ({ setPassword: { old: oldPassword, new: newPassword } }));
  }

  /**
   * Deletes one of the account's characters, with its items.
   * @param {string} name
   */
  deleteCharacter(name) {
    return this.#request(() => ({ deleteCharacter: name }));
  }

  /**
   * Stops a character's chat, invitations and offers.
   * @param {string} name
   */
  ignore(name) {
    return this.#request(() => ({ ignore: name }));
  }

  /**
   * Undoes `ignore`.
   * @param {string} name
   */
  unignore(name) {
    return this.#request(() => ({ unignore: name }));
  }

  /**
   * Tells the operators about a player.
   * @param {string} name
   * @param {string} reason
   */
  report(name, reason) {
    return this.#request(() => ({ report: { name, reason } }));
  }

  /**
   * @param {() => ClientMessage} build Throws if an argument cannot be used.
   * @returns {Promise<Result>}
   */
  #request(build) {
    const session = this.#session;
    if (!session?.isConnected) return notConnected();
    return failingAsResult(() => {
      const message = build();
      checkNothingMissing(message);
      this.#movement.flush();
      return this.#requests.start(message, (numbered) => session.send(numbered));
    });
  }

  /** @param {Session} session */
  #listen(session) {
    this.#view.listen(session.linkEvents, session.link);
    this.#entities.listen(session.linkEvents);
    this.#listenForSharedEvents(session);
    this.#listenForAnswers(session.linkEvents);
  }

  /**
   * Passes on the events that concern several parts. Each part may read what those before it have made of the event.
   * @param {Session} session
   */
  #listenForSharedEvents(session) {
    const link = session.linkEvents;
    link.on("frame", (frame) => {
      this.#isApplyingFrame = true;
      this.#entities.beginFrame(frame);
      this.#movement.beginFrame(frame);
    });
    link.on("account", (account) => {
      this.#view.setAccount(account);
      session.handleAccount(account);
    });
    link.on("entered", (entered) => {
      this.#view.enter(entered);
      this.#entities.markStale(entered);
      this.#movement.enter(entered);
    });
    link.on("teleported", ({ map, position }) => {
      this.#view.teleport(map);
      this.#movement.teleport(position);
    });
    link.on("appeared", (source) => {
      const isMe = source.id === this.world.id;
      this.#entities.add(source, isMe);
      this.#movement.addEntity(source);
      if (isMe) this.#startStaleTimer(session.link);
    });
    link.on("moved", (source) => this.#movement.addPose(source));
    link.on("pong", (pong) => this.#movement.handlePong(pong));
    link.on("closed", () => {
      this.#cancelStaleTimer();
      this.#movement.halt();
      session.handleClose();
    });
    // This one is heard even if the frame has ended the session, since its events are still to be dispatched.
    session.link.on("frameApplied", ({ acknowledgedInput }) => {
      if (session.state !== "disconnected") this.#movement.reconcile(session.link.me, acknowledgedInput);
      session.endFrame();
      this.#isApplyingFrame = false;
      this.#dispatch();
    });
  }

  /** @param {Pick<Link, "on">} link */
  #listenForAnswers(link) {
    link.on("done", (action, requestId = 0) => {
      const request = this.#requests.complete(requestId);
      // An offer and a cancellation are done without making the trade.
      if (action === "ACTION_TRADE" && !request?.offer && !request?.cancelTrade) this.#raise("tradeCompleted");
    });
    link.on("refused", (refused, requestId = 0) => {
      const { reason, detail } = withDefaults("Refused", refused);
      const result = failure(reason, detail);
      if (!this.#requests.complete(requestId, result)) this.#raise("refused", result);
    });
    link.on("custom", ({ name = "", json = "null" }) => this.#raise("customReceived", name, JSON.parse(json)));
  }

  /** @param {Link} link */
  #startStaleTimer(link) {
    this.#cancelStaleTimer();
    this.#cancelStaleTimer = this.#clock.after(STALE_MS, () => {
      this.#entities.dropStale(link.me);
      this.#dispatch();
    });
  }

  /**
   * @param {State} state
   * @param {Failure} [cause]
   */
  #handleState(state, cause) {
    if (state === "disconnected") {
      this.#cancelStaleTimer();
      this.#movement.clear();
      this.#entities.clear();
      this.#view.clear();
    }
    this.#raise("stateChanged", state);
    if (cause) this.#raise("disconnected", cause);
    // A promise's callbacks run later, so the listeners hear of the state before any caller has its result.
    if (state === "resuming" || state === "disconnected") this.#requests.failPending();
    this.#dispatch();
  }

  /** @type {Raise} */
  #raise = (name, ...values) => {
    this.#queue.push(() => this.emit(name, ...values));
  };

  /** Calls listeners only while the view is whole, and in the order of the events even if a listener causes more. */
  #dispatch() {
    if (this.#isDispatching || this.#isApplyingFrame) return;
    this.#isDispatching = true;
    for (const deliver of this.#queue) deliver();
    this.#queue = [];
    this.#isDispatching = false;
  }
}

function notConnected() {
  return Promise.resolve(failure("not_connected", "there is no connection to the server"));
}

/**
 * Turns an error that a request throws before it is sent into its result.
 * @param {() => Promise<Result>} start
 * @returns {Promise<Result>}
 */
function failingAsResult(start) {
  try {
    return start();
  } catch (error) {
    const reason = error instanceof RequestError ? error.reason : "invalid_argument";
    return Promise.resolve(failure(reason, messageOf(error)));
  }
}
