// Moves the player at once, and reconciles that with the server.

import { add, distance, scale, subtract, wrapHeading, ZERO } from "./vector.js";

/** @import { Pose } from "./interpolator.js" */
/** @import { MoveInput } from "./proto-json.js" */
/** @import { Vector } from "./vector.js" */

/**
 * The ground that the player runs on.
 * @typedef {object} Ground
 * @property {(from: Vector, offset: Vector) => Vector} slide
 * @property {(position: Vector) => Vector} snapToGround Puts a position on the nearest layer, if there is one.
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
/** The smoothing offset shrinks by e in this time. */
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
  #pendingInput = { offset: ZERO, durationMs: 0 };
  /** The position that was predicted for the last acknowledged input. */
  #acknowledgedPosition = ZERO;
  /** What was added to the shown position at `#smoothingStartMs`, to hide corrections and steps. */
  #smoothingOffset = ZERO;
  #smoothingStartMs = 0;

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

  get #unacknowledgedMs() {
    return this.#sent.reduce((sum, input) => sum + input.durationMs, 0);
  }

  /**
   * Starts to predict from the server's latest position.
   * @param {Vector} serverPosition
   * @param {Pose} base The interpolated pose, which the prediction replaces.
   * @param {number} nowMs
   */
  start(serverPosition, base, nowMs) {
    this.#acknowledgedPosition = this.#ground.snapToGround(serverPosition);
    this.pose = { position: this.#acknowledgedPosition, heading: base.heading, isMoving: false };
    this.#addSmoothingOffset(subtract(base.position, this.#acknowledgedPosition), nowMs);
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
      if (this.#unacknowledgedMs >= MAX_UNACKNOWLEDGED_MS) return this.stop();
      const partMs = Math.min(leftMs, tickMs - this.#pendingInput.durationMs);
      const from = this.pose.position;
      const position = this.#ground.slide(from, scale(velocity, partMs / 1000));
      this.pose = { position, heading: wrapHeading(heading), isMoving: true };
      this.#addSmoothingOffset({ x: 0, y: from.y - position.y, z: 0 }, nowMs);
      this.#pendingInput.offset = add(this.#pendingInput.offset, subtract(position, from));
      this.#pendingInput.durationMs += partMs;
      leftMs -= partMs;
      if (this.#pendingInput.durationMs >= tickMs - NEGLIGIBLE_MS) this.flush();
    }
  }

  /** Sends the pending input, if it holds anything. */
  flush() {
    if (this.pose && this.#pendingInput.durationMs > 0) this.#sendPendingInput(this.pose);
  }

  /** Tells the server that the player has stopped, if it was running. */
  stop() {
    if (!this.pose?.isMoving) return;
    this.pose = { ...this.pose, isMoving: false };
    this.#sendPendingInput(this.pose);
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
    this.#acknowledge(acknowledgedNumber);

    const predicted = this.pose.position;
    const actual = this.#ground.snapToGround(serverPosition);
    const position = distance(actual, this.#acknowledgedPosition) > ROUNDING_M ? this.#replayFrom(actual) : predicted;
    const isOver = !this.pose.isMoving && this.#sent.length === 0;
    this.pose = isOver ? null : { ...this.pose, position };
    this.#addSmoothingOffset(subtract(predicted, isOver ? serverPosition : position), nowMs);
    const movedM = distance(predicted, position);
    return movedM > NEGLIGIBLE_M ? movedM : 0;
  }

  /** Drops the prediction, its inputs and the smoothing offset. */
  reset() {
    this.pose = null;
    this.#sent = [];
    this.#pendingInput = { offset: ZERO, durationMs: 0 };
    this.#smoothingOffset = ZERO;
  }

  /** Has the player stand where it is and sends nothing more, since there is no connection. */
  halt() {
    if (this.pose) this.pose = { ...this.pose, isMoving: false };
    this.#pendingInput = { offset: ZERO, durationMs: 0 };
  }

  /**
   * What to add to the predicted or interpolated position, so that the player never snaps.
   * @param {number} nowMs
   */
  smoothingOffsetAt(nowMs) {
    const offset = scale(this.#smoothingOffset, Math.exp((this.#smoothingStartMs - nowMs) / SMOOTHING_MS));
    return distance(offset, ZERO) > NEGLIGIBLE_M ? offset : ZERO;
  }

  /**
   * @param {Vector} offset
   * @param {number} nowMs
   */
  #addSmoothingOffset(offset, nowMs) {
    this.#smoothingOffset = add(this.smoothingOffsetAt(nowMs), offset);
    this.#smoothingStartMs = nowMs;
  }

  /**
   * Drops the inputs up to and including the one of this number.
   * @param {number | undefined} number
   */
  #acknowledge(number) {
    // Searching by number works when the numbers wrap, and ignores the inputs that a teleport has dropped.
    const index = this.#sent.findIndex((input) => input.number === number);
    if (index < 0) return;
    this.#acknowledgedPosition = this.#sent[index].position;
    this.#sent = this.#sent.slice(index + 1);
  }

  /** @param {Pose} pose */
  #sendPendingInput({ position, heading, isMoving }) {
    const { offset, durationMs } = this.#pendingInput;
    this.#lastNumber = (this.#lastNumber + 1) >>> 0;
    this.#sent.push({ number: this.#lastNumber, offset, durationMs, position });
    this.#pendingInput = { offset: ZERO, durationMs: 0 };
    this.#send({ number: this.#lastNumber, offset: { x: offset.x, z: offset.z }, heading, stops: !isMoving });
  }

  /**
   * Slides the unacknowledged inputs again, and returns where they now lead.
   * @param {Vector} start
   */
  #replayFrom(start) {
    this.#acknowledgedPosition = start;
    let position = start;
    for (const input of this.#sent) {
      position = this.#ground.slide(position, input.offset);
      input.position = position;
    }
    const end = this.#ground.slide(position, this.#pendingInput.offset);
    this.#pendingInput.offset = subtract(end, position);
    return end;
  }
}
