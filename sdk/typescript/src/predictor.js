// Moves the player at once, and reconciles that with the server.

import { add, distance, scale, subtract, wrapHeading, ZERO } from "./vector.js";

/** @import { Pose } from "./interpolator.js" */
/** @import { MoveInput } from "./proto-json.js" */
/** @import { Vector } from "./vector.js" */

/**
 * The ground that the player runs on.
 * @typedef {object} Ground
 * @property {(from: Vector, offset: Vector) => Vector} slide
 * @property {(position: Vector) => Vector} settle Puts a position on the nearest layer, if there is one.
 */

/**
 * A move that the server has not acknowledged.
 * @typedef {object} Input
 * @property {number} number
 * @property {Vector} offset
 * @property {number} durationMs
 * @property {Vector} position Where it is predicted to lead.
 */

/** The most time that one call covers, and the longest wait for the next call before the player stops. */
export const MAX_FRAME_MS = 250;
/** The server banks no more running time than this. */
const MAX_UNACKNOWLEDGED_MS = 3000;
/** The server's positions are rounded, so a smaller difference is not a disagreement. */
const ROUNDING_M = 0.02;
/** The error that is shown shrinks by e in this time. */
const SMOOTHING_MS = 100;
const NEGLIGIBLE_M = 0.0001;
const NEGLIGIBLE_MS = 1e-6;

export class Predictor {
  /**
   * The predicted pose, or null while the player is interpolated like any other entity.
   * @type {Pose | null}
   */
  pose = null;
  #ground;
  #send;
  #lastNumber;
  /** @type {Input[]} */
  #sent = [];
  /** The input that is being filled. */
  #open = { offset: ZERO, durationMs: 0 };
  /** The position that was predicted for the last acknowledged input. */
  #acknowledged = ZERO;
  /** What was added to the shown position at `#errorMs`, to hide corrections and steps. */
  #error = ZERO;
  #errorMs = 0;

  /**
   * @param {Ground} ground
   * @param {(input: MoveInput) => void} send
   * @param {number} [lastNumber] The input number before the first.
   */
  constructor(ground, send, lastNumber = 0) {
    this.#ground = ground;
    this.#send = send;
    this.#lastNumber = lastNumber;
  }

  /**
   * Starts to predict from the server's latest position.
   * @param {Vector} serverPosition
   * @param {Pose} base The interpolated pose, which the prediction replaces.
   * @param {number} nowMs
   */
  start(serverPosition, base, nowMs) {
    this.#acknowledged = this.#ground.settle(serverPosition);
    this.pose = { position: this.#acknowledged, heading: base.heading, isMoving: false };
    this.#addError(subtract(base.position, this.#acknowledged), nowMs);
  }

  /**
   * Runs for one frame, and sends an input for each whole tick.
   * @param {{ velocity: Vector, heading: number, durationMs: number }} run `velocity` is in metres a second.
   * @param {number} tickMs
   * @param {number} nowMs
   */
  run({ velocity, heading, durationMs }, tickMs, nowMs) {
    let leftMs = Math.min(durationMs, MAX_FRAME_MS);
    while (this.pose && leftMs > NEGLIGIBLE_MS) {
      if (this.#sent.reduce((sum, input) => sum + input.durationMs, 0) >= MAX_UNACKNOWLEDGED_MS) return this.stop();
      const partMs = Math.min(leftMs, tickMs - this.#open.durationMs);
      const from = this.pose.position;
      const position = this.#ground.slide(from, scale(velocity, partMs / 1000));
      this.pose = { position, heading: wrapHeading(heading), isMoving: true };
      this.#addError({ x: 0, y: from.y - position.y, z: 0 }, nowMs);
      this.#open.offset = add(this.#open.offset, subtract(position, from));
      this.#open.durationMs += partMs;
      leftMs -= partMs;
      if (this.#open.durationMs >= tickMs - NEGLIGIBLE_MS) this.flush();
    }
  }

  /** Sends the open input, if it holds anything. */
  flush() {
    if (this.pose && this.#open.durationMs > 0) this.#sendOpenInput(this.pose);
  }

  /** Tells the server that the player has stopped, if it was running. */
  stop() {
    if (!this.pose?.isMoving) return;
    this.pose = { ...this.pose, isMoving: false };
    this.#sendOpenInput(this.pose);
  }

  /**
   * Compares the server's position with the prediction, and moves the prediction if they differ. The prediction ends
   * if the player has stopped and every input is acknowledged.
   * @param {Vector} serverPosition
   * @param {number | undefined} acknowledgedNumber
   * @param {number} nowMs
   * @returns {number} The distance by which the prediction moved.
   */
  reconcile(serverPosition, acknowledgedNumber, nowMs) {
    if (!this.pose) return 0;
    // Searching by number works when the numbers wrap, and ignores the inputs that a teleport has dropped.
    const count = this.#sent.findIndex(({ number }) => number === acknowledgedNumber) + 1;
    this.#acknowledged = this.#sent.splice(0, count).at(-1)?.position ?? this.#acknowledged;

    const predicted = this.pose.position;
    const actual = this.#ground.settle(serverPosition);
    const position = distance(actual, this.#acknowledged) > ROUNDING_M ? this.#replayFrom(actual) : predicted;
    const isOver = !this.pose.isMoving && this.#sent.length === 0;
    this.pose = isOver ? null : { ...this.pose, position };
    this.#addError(subtract(predicted, isOver ? serverPosition : position), nowMs);
    const movedM = distance(predicted, position);
    return movedM > NEGLIGIBLE_M ? movedM : 0;
  }

  /** Drops the prediction, its inputs and the error. */
  reset() {
    this.pose = null;
    this.#sent = [];
    this.#open = { offset: ZERO, durationMs: 0 };
    this.#error = ZERO;
  }

  /** Has the player stand where it is and sends nothing more, since there is no connection. */
  halt() {
    if (this.pose) this.pose = { ...this.pose, isMoving: false };
    this.#open = { offset: ZERO, durationMs: 0 };
  }

  /**
   * What to add to the predicted or interpolated position, so that the player never snaps.
   * @param {number} nowMs
   */
  errorAt(nowMs) {
    const error = scale(this.#error, Math.exp((this.#errorMs - nowMs) / SMOOTHING_MS));
    return distance(error, ZERO) > NEGLIGIBLE_M ? error : ZERO;
  }

  /**
   * @param {Vector} error
   * @param {number} nowMs
   */
  #addError(error, nowMs) {
    this.#error = add(this.errorAt(nowMs), error);
    this.#errorMs = nowMs;
  }

  /** @param {Pose} pose */
  #sendOpenInput({ position, heading, isMoving }) {
    const { offset, durationMs } = this.#open;
    this.#lastNumber = (this.#lastNumber + 1) >>> 0;
    this.#sent.push({ number: this.#lastNumber, offset, durationMs, position });
    this.#open = { offset: ZERO, durationMs: 0 };
    this.#send({ number: this.#lastNumber, offset: { x: offset.x, z: offset.z }, heading, stops: !isMoving });
  }

  /**
   * Slides the unacknowledged inputs again, and returns where they now lead.
   * @param {Vector} start
   */
  #replayFrom(start) {
    this.#acknowledged = start;
    let position = start;
    for (const input of this.#sent) {
      position = this.#ground.slide(position, input.offset);
      input.position = position;
    }
    const end = this.#ground.slide(position, this.#open.offset);
    this.#open.offset = subtract(end, position);
    return end;
  }
}
