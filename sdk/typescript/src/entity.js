// One entity in view, as a game sees it.

import { withDefaults } from "./codec.js";
import { ZERO } from "./vector.js";

/** @import { LinkEntity } from "./link.js" */
/** @import { Stack } from "./messages.js" */

/**
 * Any value that JSON can hold.
 * @typedef {null | boolean | number | string | JsonArray | JsonObject} JsonValue
 */
/** @typedef {JsonValue[]} JsonArray */
/** @typedef {{ [key: string]: JsonValue }} JsonObject */

/** A player, an NPC, an object, or a pile of items. It is the same object for as long as it stays in view. */
export class Entity {
  /** Unique in the world. A player's can change when the client resumes. */
  id = 0;
  /** Show it as plain text. */
  name = "";
  /** Shown with the name; often empty. */
  title = "";
  /** The id of its class, NPC template, object or item. */
  template = "";
  /** The id of its race; may be empty. */
  race = "";
  /**
   * What to draw, under the names that the world gives the parts.
   * @type {Record<string, number>}
   */
  appearance = {};
  /** False for an NPC, an object or a pile. */
  isPlayer = false;
  /** True for an object, such as a chest or a door. */
  isObject = false;
  /** True for an NPC that players can fight. */
  isAttackable = false;
  /** True for an NPC or an object that answers `talk`. */
  talks = false;
  /**
   * The stack, if the entity is an item on the ground.
   * @type {Stack | null}
   */
  pile = null;
  /** Where to draw it, as of the client's last `update`. */
  position = ZERO;
  /** The way to draw it facing, in degrees: 0 along +Z, and 90 along +X. */
  heading = 0;
  /** Whether to draw it running. */
  isMoving = false;
  /** The server's latest word on where it is. This needs no `update`. */
  serverPosition = ZERO;
  /** The zone that runs it. */
  zone = withDefaults("Zone");
  /** The radius of its body. */
  radiusM = 0;
  /** The height of its body. */
  heightM = 0;
  /** For an object: the size along X and Z of the ground that it covers. */
  size = ZERO;
  /** The id of the entity that it has selected, or 0. */
  target = 0;
  /** What gear, levels and effects change. */
  build = withDefaults("Build");
  /** How it is faring. */
  vitals = withDefaults("Vitals");
  /**
   * The scripts' properties, parsed from their JSON.
   * @type {Record<string, JsonValue | undefined>}
   */
  properties = {};

  #readClockMs;

  /** @param {() => number} readClockMs Gives the time on the world's clock. */
  constructor(readClockMs) {
    this.#readClockMs = readClockMs;
  }

  /** The time left on `vitals.cast`, or 0. */
  castLeftMs() {
    return this.#timeLeftMs(this.vitals.cast);
  }

  /**
   * The time left on an effect, or 0.
   * @param {string} id
   */
  effectLeftMs(id) {
    return this.#timeLeftMs(this.vitals.effectDetails.find((effect) => effect.id === id));
  }

  /** @param {{ endsMs: number } | null | undefined} timed */
  #timeLeftMs(timed) {
    return timed ? Math.max(0, timed.endsMs - this.#readClockMs()) : 0;
  }
}

/**
 * Copies all but the pose and the properties from the link's record of an entity.
 * @param {Entity} entity
 * @param {LinkEntity} source
 */
export function copyState(entity, source) {
  const { slot, pose, properties, owner, size, build, vitals, ...plain } = withDefaults("Entity", {
    ...source,
    properties: {},
  });
  Object.assign(entity, plain);
  entity.zone = owner ?? entity.zone;
  entity.size = size ?? entity.size;
  entity.build = build ?? entity.build;
  entity.vitals = vitals ?? entity.vitals;
}
