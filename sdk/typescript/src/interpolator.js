// Moves one entity along the positions that the server has sent.

import { clamp, distance, lerp, wrapHeading } from "./vector.js";

/** @import { Vector } from "./vector.js" */

/** @typedef {Readonly<{ position: Vector, heading: number, isMoving: boolean }>} Pose */

/** @typedef {Pose & { timeMs: number }} TimedPose A pose at a time on the world's clock. */

/**
 * What decides when a new pose is shown.
 * @typedef {object} PoseTiming
 * @property {number} playbackMs
 * @property {number} tickMs
 * @property {number} intervalTicks How many ticks pacing may leave between the entity's poses.
 * @property {number} runSpeedMps
 */

const MAX_INTERVAL_TICKS = 4;
/** After a longer gap between two poses, the entity is taken to have stood still. */
const MAX_GAP_TICKS = 20;
const GAP_DECAY = 0.95;
const MIN_TELEPORT_M = 10;
/** The cursor closes the distance to its goal in about this time. */
const CATCH_UP_MS = 500;
const MAX_SPEED_CHANGE = 0.5;
const MAX_LAG_MS = 2000;
/** Bounds the queue of a program that never draws. */
const MAX_POSES = 128;

/**
 * How many ticks pacing may leave between the poses of an entity this far from the player. It rises ahead of the
 * server's own steps, so that the delay has grown before it is needed.
 * @param {number} distanceM
 * @param {number} fullRateM 0 if there is no pacing.
 */
export function pacingInterval(distanceM, fullRateM) {
  return fullRateM > 0 ? clamp((2 * distanceM) / fullRateM, 1, MAX_INTERVAL_TICKS) : 1;
}

/**
 * A queue of poses, and a cursor on the world's clock. The cursor never passes the newest pose, so nothing is
 * extrapolated through a wall. It changes speed to follow its goal, so nothing jumps when the delay changes.
 */
export class Interpolator {
  /** @type {TimedPose[]} */
  #poses;
  #cursorMs;
  #delayMs;
  #recentGapTicks = 0;

  /**
   * @param {TimedPose} pose
   * @param {PoseTiming} timing
   */
  constructor(pose, { playbackMs, tickMs, intervalTicks }) {
    this.#poses = [pose];
    this.#delayMs = (intervalTicks + 1) * tickMs;
    this.#cursorMs = Math.min(pose.timeMs, playbackMs - this.#delayMs);
  }

  get #newest() {
    return this.#poses[this.#poses.length - 1];
  }

  /**
   * @param {TimedPose} pose
   * @param {PoseTiming} timing
   */
  add(pose, { playbackMs, tickMs, intervalTicks, runSpeedMps }) {
    const last = this.#newest;
    if (pose.timeMs <= last.timeMs) {
      this.#poses[this.#poses.length - 1] = { ...pose, timeMs: last.timeMs };
      return;
    }
    const gapTicks = (pose.timeMs - last.timeMs) / tickMs;
    const wasStanding = !last.isMoving || gapTicks > MAX_GAP_TICKS;
    const departureMs = wasStanding ? Math.max(last.timeMs, pose.timeMs - intervalTicks * tickMs) : last.timeMs;
    if (!wasStanding) this.#recentGapTicks = Math.max(gapTicks, GAP_DECAY * this.#recentGapTicks);
    this.#delayMs = (Math.max(intervalTicks, this.#recentGapTicks) + 1) * tickMs;
    const goalMs = playbackMs - this.#delayMs;

    const reachM = Math.max(MIN_TELEPORT_M, (2 * runSpeedMps * (pose.timeMs - departureMs)) / 1000);
    if (distance(last.position, pose.position) > reachM) {
      this.#poses = [pose];
      this.#cursorMs = Math.min(goalMs, pose.timeMs);
      return;
    }
    if (wasStanding && this.#cursorMs >= last.timeMs) this.#cursorMs = Math.min(goalMs, departureMs);
    if (departureMs > last.timeMs) this.#poses.push({ ...last, timeMs: departureMs });
    this.#poses.push(pose);
    while (this.#poses.length > MAX_POSES) this.#poses.shift();
  }

  /** Has the entity stand still at its newest pose, since no more are coming. */
  halt() {
    this.#poses[this.#poses.length - 1] = { ...this.#newest, isMoving: false };
  }

  /**
   * Moves the cursor on by one frame, and gives the pose to show.
   * @param {number} elapsedMs
   * @param {number} playbackMs
   * @returns {Pose}
   */
  advance(elapsedMs, playbackMs) {
    const goalMs = playbackMs - this.#delayMs;
    const steadyMs = this.#cursorMs + elapsedMs;
    const speedChange = clamp((goalMs - steadyMs) / CATCH_UP_MS, -MAX_SPEED_CHANGE, MAX_SPEED_CHANGE);
    const cursorMs = goalMs - this.#cursorMs > MAX_LAG_MS ? goalMs : steadyMs + elapsedMs * speedChange;
    this.#cursorMs = Math.min(cursorMs, this.#newest.timeMs);
    while (this.#poses.length > 1 && this.#poses[1].timeMs <= this.#cursorMs) this.#poses.shift();

    const [from, to] = this.#poses;
    if (!to || this.#cursorMs <= from.timeMs) return from;
    const share = (this.#cursorMs - from.timeMs) / (to.timeMs - from.timeMs);
    const turn = wrapHeading(to.heading - from.heading + 180) - 180;
    return {
      position: lerp(from.position, to.position, share),
      heading: wrapHeading(from.heading + turn * share),
      isMoving: (from.isMoving || to.isMoving) && distance(from.position, to.position) > 0,
    };
  }
}
