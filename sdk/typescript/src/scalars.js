// How each of protobuf's scalar types and enums goes between its wire form and ProtoJSON.

import { DELIMITED, FIXED32, VARINT } from "./wire.js";

/** @import { Reader, Writer } from "./wire.js" */

/**
 * @typedef {object} Scalar
 * @property {number} wireType
 * @property {unknown} zero The value of a field that is left out.
 * @property {string} expected What `accepts` takes, for an error message.
 * @property {(value: unknown) => boolean} accepts
 * @property {(reader: Reader) => unknown} read
 * @property {(writer: Writer, value: unknown) => void} write Takes only what `accepts` does.
 */

const MIN_INT32 = -(2n ** 31n);
const MAX_INT32 = 2n ** 31n - 1n;
/** Nine digits tell any two 32-bit floats apart. */
const MAX_FLOAT_DIGITS = 9;

/** @type {Record<string, Scalar>} */
export const SCALARS = {
  bool: {
    wireType: VARINT,
    zero: false,
    expected: "true or false",
    accepts: (value) => typeof value === "boolean",
    read: (reader) => reader.uint32() !== 0,
    write: (writer, value) => writer.varint(value ? 1 : 0),
  },
  string: {
    wireType: DELIMITED,
    zero: "",
    expected: "a string",
    accepts: (value) => typeof value === "string",
    read: (reader) => reader.string(),
    write: (writer, value) => writer.string(String(value)),
  },
  float: {
    wireType: FIXED32,
    zero: 0,
    expected: "a finite number",
    accepts: (value) => Number.isFinite(Math.fround(toNumber(value))),
    read: (reader) => shortestDecimal(reader.float()),
    write: (writer, value) => writer.float(toNumber(value)),
  },
  uint32: integer(0n, 2n ** 32n - 1n, (reader) => reader.uint32()),
  int32: integer(MIN_INT32, MAX_INT32, (reader) => reader.uint32() | 0),
  uint64: { ...integer(0n, 2n ** 64n - 1n, (reader) => String(reader.uint64())), zero: "0" },
  sint32: {
    ...integer(MIN_INT32, MAX_INT32, (reader) => {
      const zigzag = reader.uint32();
      return (zigzag >>> 1) ^ -(zigzag & 1);
    }),
    write: (writer, value) => writer.varint(((Number(value) << 1) ^ (Number(value) >> 31)) >>> 0),
  },
};

/**
 * An enum, whose values are names. A value with no name stays a number.
 * @param {Record<number, string>} names
 * @returns {Scalar}
 */
export function enumScalar(names) {
  /** @type {Map<unknown, number>} */
  const numbers = new Map(Object.entries(names).map(([number, name]) => [name, Number(number)]));
  return {
    wireType: VARINT,
    zero: names[0],
    expected: `one of ${Object.values(names).join(", ")}`,
    accepts: (value) => numbers.has(value) || SCALARS.int32.accepts(value),
    read(reader) {
      const number = reader.uint32() | 0;
      return names[number] ?? number;
    },
    write: (writer, value) => SCALARS.int32.write(writer, numbers.get(value) ?? value),
  };
}

/**
 * @param {bigint} min
 * @param {bigint} max
 * @param {Scalar["read"]} read
 * @returns {Scalar}
 */
function integer(min, max, read) {
  return {
    wireType: VARINT,
    zero: 0,
    expected: `a whole number from ${min} to ${max}`,
    accepts: (value) => Number.isInteger(toNumber(value)) && toBigInt(value) >= min && toBigInt(value) <= max,
    read,
    write: (writer, value) => writer.varint(toBigInt(value)),
  };
}

/**
 * ProtoJSON allows any number to be in quotes. Anything else gives NaN.
 * @param {unknown} value
 */
function toNumber(value) {
  if (typeof value === "string" && value.trim()) return Number(value);
  return typeof value === "number" ? value : Number.NaN;
}

/** @param {unknown} value A whole number, perhaps in quotes. */
function toBigInt(value) {
  return BigInt(typeof value === "string" && /^\d+$/.test(value) ? value : toNumber(value));
}

/**
 * The shortest decimal that stands for a 32-bit float, as JSON has it: 0.1, and not 0.10000000149.
 * @param {number} float
 */
function shortestDecimal(float) {
  for (let digits = 1; digits <= MAX_FLOAT_DIGITS; digits++) {
    const decimal = Number(float.toPrecision(digits));
    if (Math.fround(decimal) === float) return decimal;
  }
  return float;
}
