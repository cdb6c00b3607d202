// Numbers requests, and completes each with its answer.

import { failure, SUCCESS } from "./result.js";

/** @import { ClientMessage } from "./proto-json.js" */
/** @import { Result } from "./result.js" */

const MAX_ID = 2 ** 32 - 1;

export class Requests {
  #lastId;
  /** @type {Map<number, { message: ClientMessage, resolve: (result: Result) => void }>} */
  #pending = new Map();

  /** @param {number} [lastId] The id before the first. */
  constructor(lastId = 0) {
    this.#lastId = lastId;
  }

  /**
   * Sends a request with the next id. An error from `send` is passed on, and nothing then waits for an answer.
   * @param {ClientMessage} message
   * @param {(message: ClientMessage) => void} send
   * @returns {Promise<Result>}
   */
  start(message, send) {
    // 0 means that no answer is wanted.
    const requestId = (this.#lastId % MAX_ID) + 1;
    send({ ...message, requestId });
    this.#lastId = requestId;
    return new Promise((resolve) => this.#pending.set(requestId, { message, resolve }));
  }

  /**
   * Completes a request, and returns its message. Returns undefined if no request has that id.
   * @param {number} requestId
   * @param {Result} [result]
   */
  complete(requestId, result = SUCCESS) {
    const request = this.#pending.get(requestId);
    this.#pending.delete(requestId);
    request?.resolve(result);
    return request?.message;
  }

  /** Completes every request, once the connection that would have answered them has gone. */
  failPending() {
    for (const requestId of this.#pending.keys()) this.complete(requestId, outcomeUnknown());
  }
}

/** The result of a request whose connection has gone. */
export function outcomeUnknown() {
  return failure("outcome_unknown", "the connection ended before the answer came");
}
