// Checks the arguments that the codec cannot judge by their type. Each check throws a TypeError that names the cause.

import { messageOf } from "./result.js";

/** @import { PetOrderKind } from "./proto-json.js" */
/** @import { Vector } from "./vector.js" */

/** @typedef {"follow" | "stay" | "attack" | "dismiss"} PetOrder */

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const MAX_ANIMATION_ID = 255;

/** @type {Map<PetOrder, PetOrderKind>} */
const PET_ORDERS = new Map([
  ["follow", "KIND_FOLLOW"],
  ["stay", "KIND_STAY"],
  ["attack", "KIND_ATTACK"],
  ["dismiss", "KIND_DISMISS"],
]);

/**
 * Copies a vector's three numbers, so that any engine's vector class will do.
 * @param {string} name
 * @param {Vector} vector
 * @returns {Vector}
 */
export function checkVector(name, vector) {
  const { x, y, z } = vector ?? {};
  if (![x, y, z].every(Number.isFinite)) throw new TypeError(`${name} must have finite numbers as its x, y and z`);
  return { x, y, z };
}

/**
 * The server ends the connection for a stack's id that is not a UUID.
 * @param {string} id
 */
export function checkStackId(id) {
  if (!UUID.test(id)) throw new TypeError(`"${id}" is not the id of a stack, such as bag.stacks[0].id`);
  return id;
}

/**
 * The server ends the connection for an animation's id that is out of range.
 * @param {number} id
 */
export function checkAnimationId(id) {
  if (!(id >= 0 && id <= MAX_ANIMATION_ID)) throw new TypeError(`an animation's id is from 0 to ${MAX_ANIMATION_ID}`);
  return id;
}

/** @param {string} id */
export function checkAbilityId(id) {
  if (id === "") throw new TypeError("an ability's id is empty; take one from sheet.abilities");
  return id;
}

/**
 * The codec leaves out a field with no value, and the server would take that for 0 or for empty text.
 * @param {object} message
 */
export function checkNothingMissing(message) {
  for (const [name, value] of Object.entries(message)) {
    if (value === undefined || value === null) throw new TypeError(`the argument for "${name}" is missing`);
    if (typeof value === "object") checkNothingMissing(value);
  }
}

/** @param {PetOrder} order */
export function checkPetOrder(order) {
  const kind = PET_ORDERS.get(order);
  if (!kind) throw new TypeError(`"${order}" is not one of ${[...PET_ORDERS.keys()].join(", ")}`);
  return kind;
}

/** @param {unknown} value */
export function toJson(value) {
  try {
    const text = JSON.stringify(value, (_, item) => checkJsonItem(item));
    if (text === undefined) throw new TypeError(`it is a ${typeof value}`);
    return text;
  } catch (error) {
    throw new TypeError(`the value cannot be written as JSON: ${messageOf(error)}`);
  }
}

/**
 * `JSON.stringify` alone would silently turn NaN into null, and a Map or a Set into an empty object.
 * @param {unknown} item
 */
function checkJsonItem(item) {
  if (typeof item === "number" && !Number.isFinite(item)) throw new TypeError(`it holds ${item}`);
  if (item instanceof Map) throw new TypeError("it holds a Map; use a plain object");
  if (item instanceof Set) throw new TypeError("it holds a Set; use an array");
  return item;
}
