// Protobuf's wire format: varints, floats and fields with a length.

export const VARINT = 0;
export const FIXED64 = 1;
export const DELIMITED = 2;
export const FIXED32 = 5;

const MAX_VARINT_BYTES = 10;
const TEXT_ENCODER = new TextEncoder();
const TEXT_DECODER = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Reads values from bytes, and throws if the bytes run out. */
export class Reader {
  #bytes;
  #offset = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  get isAtEnd() {
    return this.#offset === this.#bytes.length;
  }

  /** Reads a varint, and gives its low 32 bits. */
  uint32() {
    let value = 0;
    for (let index = 0; index < MAX_VARINT_BYTES; index++) {
      const byte = this.#byte();
      if (index < 5) value |= (byte & 0x7f) << (7 * index);
      if (byte < 0x80) return value >>> 0;
    }
    throw new RangeError(`a varint is longer than ${MAX_VARINT_BYTES} bytes`);
  }

  uint64() {
    let value = 0n;
    for (let index = 0; index < MAX_VARINT_BYTES; index++) {
      const byte = this.#byte();
      value |= BigInt(byte & 0x7f) << BigInt(7 * index);
      if (byte < 0x80) return BigInt.asUintN(64, value);
    }
    throw new RangeError(`a varint is longer than ${MAX_VARINT_BYTES} bytes`);
  }

  float() {
    const { buffer, byteOffset } = this.#take(4);
    return new DataView(buffer, byteOffset).getFloat32(0, true);
  }

  string() {
    return TEXT_DECODER.decode(this.#take(this.uint32()));
  }

  /** Reads a length, and gives a reader of that many bytes. */
  delimited() {
    return new Reader(this.#take(this.uint32()));
  }

  /** @param {number} wireType */
  skip(wireType) {
    if (wireType === VARINT) this.uint32();
    else if (wireType === FIXED64) this.#take(8);
    else if (wireType === DELIMITED) this.#take(this.uint32());
    else if (wireType === FIXED32) this.#take(4);
    else throw new RangeError(`there is no wire type ${wireType}`);
  }

  #byte() {
    if (this.isAtEnd) throw new RangeError("the message ends inside a number");
    return this.#bytes[this.#offset++];
  }

  /** @param {number} length */
  #take(length) {
    if (length > this.#bytes.length - this.#offset) throw new RangeError("the message ends inside a field");
    this.#offset += length;
    return this.#bytes.subarray(this.#offset - length, this.#offset);
  }
}

/** Collects values as bytes. */
export class Writer {
  /** @type {number[]} */
  #bytes = [];

  /**
   * @param {number} number
   * @param {number} wireType
   */
  tag(number, wireType) {
    this.varint(number * 8 + wireType);
  }

  /** @param {number | bigint} value A negative one takes ten bytes. */
  varint(value) {
    let rest = BigInt.asUintN(64, BigInt(value));
    while (rest >= 0x80n) {
      this.#bytes.push(Number(rest & 0x7fn) | 0x80);
      rest >>= 7n;
    }
    this.#bytes.push(Number(rest));
  }

  /** @param {number} value */
  float(value) {
    const bytes = new Uint8Array(4);
    new DataView(bytes.buffer).setFloat32(0, value, true);
    this.#bytes.push(...bytes);
  }

  /** @param {string} text */
  string(text) {
    this.delimited(TEXT_ENCODER.encode(text));
  }

  /** @param {Uint8Array} bytes */
  delimited(bytes) {
    this.varint(bytes.length);
    for (const byte of bytes) this.#bytes.push(byte);
  }

  /** @returns {Uint8Array} */
  finish() {
    return Uint8Array.from(this.#bytes);
  }
}
