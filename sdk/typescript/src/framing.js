// Cuts a TCP stream into messages. Each is preceded by its length as a varint.

import { Writer } from "./wire.js";

const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
/** Enough for any length up to the limit. */
const MAX_LENGTH_BYTES = 4;

/**
 * Throws if the server's message is too long to accept.
 * @param {number} length
 */
export function checkMessageLength(length) {
  if (length > MAX_MESSAGE_BYTES) throw new RangeError(`a message is longer than ${MAX_MESSAGE_BYTES} bytes`);
}

/**
 * Puts a message's length before it.
 * @param {Uint8Array} message
 */
export function withLength(message) {
  const writer = new Writer();
  writer.delimited(message);
  return writer.finish();
}

/** Collects a stream's bytes, however they are split, into whole messages. */
export class MessageSplitter {
  #length = 0;
  #lengthBytes = 0;
  /**
   * The message that is being filled, or null while its length is being read.
   * @type {Uint8Array | null}
   */
  #message = null;
  #filled = 0;

  /**
   * Gives the messages that a chunk completes.
   * @param {Uint8Array} chunk
   * @returns {Generator<Uint8Array, void, void>}
   */
  *split(chunk) {
    let offset = 0;
    while (offset < chunk.length) {
      if (this.#message) {
        const part = chunk.subarray(offset, offset + this.#message.length - this.#filled);
        this.#message.set(part, this.#filled);
        this.#filled += part.length;
        offset += part.length;
      } else {
        this.#readLengthByte(chunk[offset++]);
      }
      const message = this.#message;
      if (message?.length === this.#filled) {
        this.#message = null;
        yield message;
      }
    }
  }

  /** @param {number} byte */
  #readLengthByte(byte) {
    this.#length |= (byte & 0x7f) << (7 * this.#lengthBytes);
    this.#lengthBytes++;
    const hasMore = byte >= 0x80;
    checkMessageLength(hasMore && this.#lengthBytes === MAX_LENGTH_BYTES ? Number.POSITIVE_INFINITY : this.#length);
    if (hasMore) return;
    this.#message = new Uint8Array(this.#length);
    this.#filled = 0;
    this.#length = 0;
    this.#lengthBytes = 0;
  }
}
