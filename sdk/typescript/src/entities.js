// The entities in view. They outlast a connection, so that a game's objects stay in place while the client resumes.

import { withDefaults } from "./codec.js";
import { copyState, Entity } from "./entity.js";
import { distance } from "./vector.js";

/** @import { JsonValue } from "./entity.js" */
/** @import { Raise } from "./events.js" */
/** @import { Link, LinkEntity } from "./link.js" */
/** @import * as json from "./proto-json.js" */

/**
 * Whether an announcement is surely of an entity from an earlier connection. A player gets a new id each time that it
 * enters, but keeps its name.
 * @param {Entity} entity
 * @param {Pick<json.Entity, "isPlayer" | "name" | "id" | "template">} announced
 */
function isSame(entity, { isPlayer = false, name = "", id, template = "" }) {
  if (entity.isPlayer !== isPlayer) return false;
  return isPlayer ? entity.name === name : entity.id === id && entity.template === template;
}

export class Entities {
  /** @type {Map<number, Entity>} */
  byId = new Map();
  /** @type {Entity | null} */
  me = null;
  #raise;
  #readClockMs;
  /**
   * The entities of an earlier connection that the current one has not announced.
   * @type {Set<Entity>}
   */
  #stale = new Set();
  /** Whether the player has come back under a new id, so that the server may have restarted. */
  #mayHaveRestarted = false;
  /**
   * What the current frame announces.
   * @type {json.Entity[]}
   */
  #announced = [];

  /**
   * @param {Raise} raise
   * @param {() => number} readClockMs
   */
  constructor(raise, readClockMs) {
    this.#raise = raise;
    this.#readClockMs = readClockMs;
  }

  /**
   * Listens for the events that concern no other part.
   * @param {Pick<Link, "on">} link
   */
  listen(link) {
    link.on("vanished", (source) => this.#remove(this.of(source)));
    link.on("updated", (source, update) => this.#update(source, update));
    link.on("swing", (swing, source) => this.#raise("entitySwung", this.of(source), withDefaults("Swing", swing)));
    link.on("hit", (hit, source) => this.#raise("entityHit", this.of(source), withDefaults("Hit", hit)));
    link.on("interrupted", (_, source) => this.#raise("entityInterrupted", this.of(source)));
    link.on("animation", (animation, source) => {
      this.#raise("entityAnimated", this.of(source), withDefaults("Animation", animation));
    });
    link.on("said", (text, source) => {
      const entity = this.of(source);
      this.#raise("chatReceived", { channel: "say", from: entity.name, to: "", text, entity });
    });
  }

  /** @param {json.ServerFrame} frame */
  beginFrame({ entered = [] }) {
    this.#announced = entered;
  }

  /**
   * Marks every entity as stale, since the player has entered on a new connection.
   * @param {json.Entered} entered
   */
  markStale({ id }) {
    this.#mayHaveRestarted = id !== this.me?.id;
    for (const entity of this.byId.values()) this.#stale.add(entity);
  }

  /**
   * The entity that stands for one of the link's.
   * @param {LinkEntity} source
   */
  of({ id }) {
    const entity = this.byId.get(id);
    if (!entity) throw new Error(`entity ${id} is not in view`);
    return entity;
  }

  /**
   * Removes what the current connection has not repeated: entities, and the player's own private properties.
   * @param {LinkEntity | undefined} ownSource
   */
  dropStale(ownSource) {
    for (const entity of this.#stale) this.#remove(entity);
    if (this.me && ownSource) this.#setProperties(this.me, ownSource, Object.keys(this.me.properties));
  }

  clear() {
    for (const entity of new Set([...this.byId.values(), ...this.#stale])) this.#remove(entity);
  }

  /**
   * Adds an announced entity, or lets it take over a stale one.
   * @param {LinkEntity} source
   * @param {boolean} isMe
   */
  add(source, isMe) {
    const kept = [...this.#stale].find((entity) => isSame(entity, source)) ?? this.#findPredecessor(source);
    if (kept) {
      this.#removeFromIndex(kept);
      this.#stale.delete(kept);
    }
    this.#freeId(source.id);

    const entity = kept ?? new Entity(this.#readClockMs);
    copyState(entity, source);
    this.byId.set(entity.id, entity);
    if (isMe) this.me = entity;
    if (kept) {
      // The player's private properties come later, so `dropStale` decides which of its own are gone.
      const earlier = isMe ? [] : Object.keys(entity.properties);
      this.#setProperties(entity, source, [...earlier, ...Object.keys(source.properties)]);
      this.#raise("entityUpdated", entity);
    } else {
      entity.properties = /** @type {Record<string, JsonValue>} */ (source.properties);
      this.#raise("entityEntered", entity);
    }
  }

  /**
   * A restart gives NPCs and objects new ids, so each takes over the nearest stale one of its template and name.
   * @param {LinkEntity} source
   */
  #findPredecessor(source) {
    if (!this.#mayHaveRestarted || source.isPlayer || source.pile) return undefined;
    const { name = "", template = "" } = source;
    const alike = [...this.#stale].filter((entity) => entity.template === template && entity.name === name);
    const free = alike.filter((entity) => !entity.isPlayer && !entity.pile && !this.#isAnnounced(entity));
    return free.sort((a, b) => distance(a.serverPosition, source) - distance(b.serverPosition, source)).at(0);
  }

  /** @param {Entity} entity */
  #isAnnounced(entity) {
    return this.#announced.some((announced) => isSame(entity, announced));
  }

  /**
   * Frees an id that a stale entity holds. That entity leaves, unless it is about to be announced under a new id.
   * @param {number} id
   */
  #freeId(id) {
    const holder = this.byId.get(id);
    if (!holder) return;
    const isExpected = holder === this.me || this.#isAnnounced(holder);
    if (isExpected && this.#stale.has(holder)) this.#removeFromIndex(holder);
    else this.#remove(holder);
  }

  /** @param {Entity} entity */
  #removeFromIndex(entity) {
    if (this.byId.get(entity.id) === entity) this.byId.delete(entity.id);
  }

  /** @param {Entity} entity */
  #remove(entity) {
    this.#removeFromIndex(entity);
    this.#stale.delete(entity);
    if (entity === this.me) this.me = null;
    this.#raise("entityLeft", entity);
  }

  /**
   * @param {LinkEntity} source
   * @param {json.Update} update
   */
  #update(source, { slot, pose, ...changes }) {
    if (Object.keys(changes).length === 0) return;
    const entity = this.of(source);
    copyState(entity, source);
    this.#setProperties(entity, source, Object.keys(changes.properties ?? {}));
    this.#raise("entityUpdated", entity);
  }

  /**
   * Copies the named properties, and raises an event for each that differs.
   * @param {Entity} entity
   * @param {LinkEntity} source
   * @param {string[]} names
   */
  #setProperties(entity, source, names) {
    if (names.length === 0) return;
    const properties = new Map(Object.entries(entity.properties));
    for (const name of names) {
      const value = /** @type {JsonValue} */ (Object.hasOwn(source.properties, name) ? source.properties[name] : null);
      if (JSON.stringify(value) === JSON.stringify(properties.get(name) ?? null)) continue;
      if (value === null) properties.delete(name);
      else properties.set(name, value);
      this.#raise("propertyChanged", entity, name, value);
    }
    entity.properties = Object.fromEntries(properties);
  }
}
