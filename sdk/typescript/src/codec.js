// Turns messages from their ProtoJSON form into bytes and back, and into the form that the view holds.

import { enumScalar, SCALARS } from "./scalars.js";
import { ENUMS, MESSAGES } from "./schema.js";
import { DELIMITED, Reader, Writer } from "./wire.js";

/** @import * as messages from "./messages.js" */
/** @import * as json from "./proto-json.js" */
/** @import { Scalar } from "./scalars.js" */

/**
 * @typedef {object} Field
 * @property {number} number
 * @property {string} name As ProtoJSON spells it.
 * @property {string} type A scalar, an enum or a message. For a map, the type of its values.
 * @property {"optional" | "repeated" | "map"} [label] An optional field's absence differs from its zero.
 */

/** @typedef {Record<string, unknown>} Fields */

/** @type {Record<string, Scalar | undefined>} */
const SCALARS_AND_ENUMS = { ...SCALARS, ...mapValues(ENUMS, enumScalar) };

/**
 * Writes a message. Like the server, it takes any form that ProtoJSON allows, and ignores unknown fields.
 * @template {keyof json.ByName} Name
 * @param {Name} name
 * @param {json.ByName[Name]} message
 * @throws {TypeError} If a field has a value that its type does not allow. The error names the field.
 */
export function encode(name, message) {
  return writeMessage(MESSAGES[name], message, name);
}

/**
 * Reads a message, and skips unknown fields.
 * @template {keyof json.ByName} Name
 * @param {Name} name
 * @param {Uint8Array} bytes
 * @returns {json.ByName[Name]}
 * @throws {Error} If the bytes are not such a message.
 */
export function decode(name, bytes) {
  return readMessage(MESSAGES[name], new Reader(bytes));
}

/**
 * Copies a message into the form that the view holds, in which every field is present.
 * @template {keyof messages.ByName} Name
 * @param {Name} name
 * @param {json.ByName[Name]} [message]
 */
export function withDefaults(name, message = {}) {
  return /** @type {messages.ByName[Name]} */ (fillValue(name, message));
}

/**
 * @param {Field[]} fields
 * @param {unknown} message
 * @param {string} path Names the message in an error.
 */
function writeMessage(fields, message, path) {
  const writer = new Writer();
  for (const [key, value] of entriesOf(message, path)) {
    const name = key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
    const field = fields.find((field) => field.name === name);
    if (field && value !== null && value !== undefined) writeField(writer, field, value, `${path}.${name}`);
  }
  return writer.finish();
}

/**
 * @param {Writer} writer
 * @param {Field} field
 * @param {unknown} value
 * @param {string} path
 */
function writeField(writer, field, value, path) {
  if (field.label === "map") {
    for (const [key, item] of entriesOf(value, path)) {
      const entry = new Writer();
      const [keyField, valueField] = entryFields(field);
      writeValue(entry, keyField, key, path);
      writeValue(entry, valueField, item, `${path}.${key}`);
      writer.tag(field.number, DELIMITED);
      writer.delimited(entry.finish());
    }
  } else if (field.label === "repeated") {
    if (!Array.isArray(value)) throw new TypeError(`the field ${path} must be an array`);
    for (const [index, item] of value.entries()) writeValue(writer, field, item, `${path}[${index}]`);
  } else if (field.label === "optional" || value !== SCALARS_AND_ENUMS[field.type]?.zero) {
    writeValue(writer, field, value, path);
  }
}

/**
 * @param {Writer} writer
 * @param {Field} field
 * @param {unknown} value
 * @param {string} path
 */
function writeValue(writer, { number, type }, value, path) {
  const scalar = SCALARS_AND_ENUMS[type];
  // The error leaves the value out, since it may be a password.
  if (scalar && !scalar.accepts(value)) throw new TypeError(`the field ${path} must be ${scalar.expected}`);
  writer.tag(number, scalar?.wireType ?? DELIMITED);
  if (scalar) scalar.write(writer, value);
  else writer.delimited(writeMessage(MESSAGES[type], value, path));
}

/**
 * @param {Field[]} fields
 * @param {Reader} reader
 */
function readMessage(fields, reader) {
  /** @type {Fields} */
  const message = {};
  while (!reader.isAtEnd) {
    const tag = reader.uint32();
    const field = fields.find(({ number }) => number === tag >>> 3);
    if (field) readField(reader, field, tag & 7, message);
    else reader.skip(tag & 7);
  }
  return message;
}

/**
 * @param {Reader} reader
 * @param {Field} field
 * @param {number} wireType
 * @param {Fields} message
 */
function readField(reader, field, wireType, message) {
  const { name, type, label } = field;
  const scalar = SCALARS_AND_ENUMS[type];
  const expected = label === "map" || !scalar ? DELIMITED : scalar.wireType;
  const isPacked = label === "repeated" && expected !== DELIMITED && wireType === DELIMITED;
  if (wireType !== expected && !isPacked) throw new TypeError(`${name} has wire type ${wireType}, not ${expected}`);

  if (label === "map") {
    const { key = "", value = scalar ? scalar.zero : {} } = readMessage(entryFields(field), reader.delimited());
    message[name] ??= {};
    // Assigning would lose a key such as "__proto__".
    Object.defineProperty(message[name], String(key), { value, enumerable: true, writable: true, configurable: true });
  } else if (label === "repeated") {
    message[name] ??= [];
    const list = /** @type {unknown[]} */ (message[name]);
    const items = isPacked ? reader.delimited() : null;
    if (!items) list.push(readValue(reader, type));
    while (items && !items.isAtEnd) list.push(readValue(items, type));
  } else {
    message[name] = readValue(reader, type);
    if (label !== "optional" && message[name] === scalar?.zero) delete message[name];
  }
}

/**
 * @param {Reader} reader
 * @param {string} type
 */
function readValue(reader, type) {
  const scalar = SCALARS_AND_ENUMS[type];
  return scalar ? scalar.read(reader) : readMessage(MESSAGES[type], reader.delimited());
}

/**
 * @param {string} type
 * @param {unknown} value
 * @returns {unknown}
 */
function fillValue(type, value) {
  if (type === "uint64") return Number(value);
  if (type in SCALARS) return value;
  if (type in ENUMS) return typeof value === "string" ? value.replace(/^[^_]*_/, "").toLowerCase() : "unspecified";
  const message = /** @type {Fields} */ (value);
  return Object.fromEntries(MESSAGES[type].map((field) => [field.name, fillField(field, message[field.name])]));
}

/**
 * @param {Field} field
 * @param {unknown} value
 */
function fillField({ type, label }, value) {
  if (label === "map") return mapValues(/** @type {Fields} */ (value ?? {}), (item) => fillValue(type, item));
  if (label === "repeated") return /** @type {unknown[]} */ (value ?? []).map((item) => fillValue(type, item));
  if (label === "optional" && value === undefined) return null;
  return fillValue(type, value ?? SCALARS_AND_ENUMS[type]?.zero);
}

/**
 * The fields of one entry of a map, which is a message on the wire.
 * @param {Field} map
 * @returns {Field[]}
 */
function entryFields({ type }) {
  return [
    { number: 1, name: "key", type: "string" },
    { number: 2, name: "value", type },
  ];
}

/**
 * @param {unknown} value
 * @param {string} path
 * @returns {Array<[string, unknown]>}
 */
function entriesOf(value, path) {
  // An array or a Map would pass for an object with no fields.
  if (typeof value !== "object" || value === null || Symbol.iterator in value) {
    throw new TypeError(`the field ${path} must be a plain object`);
  }
  return Object.entries(value);
}

/**
 * @template From, To
 * @param {Record<string, From>} record
 * @param {(value: From) => To} convert
 * @returns {Record<string, To>}
 */
function mapValues(record, convert) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, convert(value)]));
}
