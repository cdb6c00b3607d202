// The outcome of a request.

/** @import { GoodbyeReason, LoginRefusedReason, RefusedReason } from "./messages.js" */

/**
 * Why something failed: one of the protocol's reasons, or one of the library's own.
 * @typedef {RefusedReason | LoginRefusedReason | GoodbyeReason | "outcome_unknown" | "not_connected"
 *   | "connection_failed" | "already_connected" | "cancelled" | "secret_store_failed" | "invalid_argument"
 *   | "client_too_old" | "server_too_old"} Reason
 */

/**
 * @typedef {object} Failure
 * @property {false} ok
 * @property {Reason} reason For the program.
 * @property {string} detail For the player. Show it as plain text.
 */

/** @typedef {{ ok: true, reason: "", detail: "" }} Success */

/**
 * How a request or a login ended. The promise of one is never rejected.
 * @typedef {Readonly<Success> | Readonly<Failure>} Result
 */

/** @type {Result} */
export const SUCCESS = Object.freeze({ ok: true, reason: "", detail: "" });

/**
 * @param {Reason} reason
 * @param {string} detail
 * @returns {Failure}
 */
export function failure(reason, detail) {
  return { ok: false, reason, detail };
}

/** Stops a request before it is sent, for a reason other than `invalid_argument`. */
export class RequestError extends Error {
  /**
   * @param {Reason} reason
   * @param {string} detail
   */
  constructor(reason, detail) {
    super(detail);
    this.reason = reason;
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
