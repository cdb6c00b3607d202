// Decides where each entity is shown: others by interpolation, and the player by prediction while it steers.

import { withDefaults } from "./codec.js";
import { Interpolator, pacingInterval } from "./interpolator.js";
import { MAX_FRAME_MS, Predictor } from "./predictor.js";
import { ServerClock } from "./server-clock.js";
import { add, distance, scale, subtract, ZERO } from "./vector.js";

/** @import { Entities } from "./entities.js" */
/** @import { Entity } from "./entity.js" */
/** @import { Raise } from "./events.js" */
/** @import { PoseTiming, Pose } from "./interpolator.js" */
/** @import { Clock, LinkEntity } from "./link.js" */
/** @import * as json from "./proto-json.js" */
/** @import { Obstacle } from "./terrain.js" */
/** @import { Vector } from "./vector.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} MovementContext
 * @property {View} view
 * @property {Entities} entities
 * @property {Clock} clock
 * @property {Raise} raise
 * @property {(message: json.ClientMessage) => void} send
 */

export class Movement {
  #view;
  #entities;
  #clock;
  #raise;
  #serverClock = new ServerClock();
  #predictor;
  /** @type {WeakMap<Entity, Interpolator>} */
  #interpolators = new WeakMap();
  /** The last tick that the server has sent. */
  #tick = 0;
  /** The `tick` of the frame that is being applied, or 0 if it has none. */
  #frameTick = 0;
  #isInWorld = false;
  /** The local time of the last `update`. */
  #updatedMs;
  /**
   * The player's pose from the server or its interpolator, before the prediction and its smoothing offset.
   * @type {Pose}
   */
  #ownPose = { position: ZERO, heading: 0, isMoving: false };
  #hasOwnPoseChanged = false;
  #cancelStop = () => {};

  /** @param {MovementContext} context */
  constructor({ view, entities, clock, raise, send }) {
    this.#view = view;
    this.#entities = entities;
    this.#clock = clock;
    this.#raise = raise;
    this.#updatedMs = clock.now();
    this.#predictor = new Predictor(
      {
        slide: (from, offset) => view.terrain.slide(from, offset, this.#obstacles()),
        snapToGround(position) {
          const y = view.terrain.groundHeight(position);
          return Number.isNaN(y) ? position : { ...position, y };
        },
      },
      (input) => send({ moveInput: { ...input, lastReceivedTick: this.#tick } }),
    );
  }

  get clockMs() {
    return this.#serverClock.clockMs(this.#clock.now());
  }

  get #tickMs() {
    return Math.max(1, this.#view.world.tickMs);
  }

  /** @param {json.ServerFrame} frame */
  beginFrame({ tick }) {
    this.#frameTick = Number(tick ?? 0);
    if (!this.#frameTick || !this.#isInWorld) return;
    this.#tick = this.#frameTick;
    this.#addClockSample(this.#tick * this.#tickMs);
  }

  /** @param {json.Pong} pong */
  handlePong({ clockMs }) {
    if (this.#isInWorld) this.#addClockSample(Number(clockMs ?? 0));
  }

  /**
   * Starts the world's clock anew, and puts the player where it has entered.
   * @param {json.Entered} entered
   */
  enter({ clockMs, position }) {
    const serverMs = Number(clockMs ?? 0);
    this.#isInWorld = true;
    this.#tick = this.#frameTick || Math.floor(serverMs / this.#tickMs);
    this.#serverClock.reset();
    this.#addClockSample(serverMs);
    this.teleport(position);
  }

  /**
   * Drops the prediction, and puts the player at a position at once.
   * @param {json.Point | undefined} point
   */
  teleport(point) {
    const { me } = this.#entities;
    this.#predictor.reset();
    if (me) this.#place(me, { position: withDefaults("Point", point), heading: me.heading, isMoving: false });
  }

  /**
   * Puts an entity that has just been announced at its first pose.
   * @param {LinkEntity} source
   */
  addEntity(source) {
    this.#place(this.#entities.of(source), poseOf(source));
  }

  /**
   * Queues an entity's latest pose.
   * @param {LinkEntity} source
   */
  addPose(source) {
    const entity = this.#entities.of(source);
    const pose = poseOf(source);
    entity.serverPosition = pose.position;
    this.#interpolators.get(entity)?.add(this.#withTime(pose), this.#timingOf(entity));
    if (entity === this.#entities.me) this.#hasOwnPoseChanged = true;
  }

  /**
   * Compares the prediction with what a whole frame has said of the player.
   * @param {LinkEntity | undefined} ownSource
   * @param {number | undefined} acknowledgedInput
   */
  reconcile(ownSource, acknowledgedInput) {
    const { me } = this.#entities;
    const hasUpdate = this.#hasOwnPoseChanged || acknowledgedInput !== undefined;
    this.#hasOwnPoseChanged = false;
    if (!me || !ownSource || !this.#predictor.pose || !hasUpdate) return;
    const correctionM = this.#predictor.reconcile(me.serverPosition, acknowledgedInput, this.#clock.now());
    if (correctionM > 0) this.#raise("corrected", correctionM);
    // The heading is the server's, since a `turn` may have followed the last input.
    if (!this.#predictor.pose) this.#place(me, { ...poseOf(ownSource), position: me.serverPosition });
  }

  /** Moves every entity to where it is shown now. */
  update() {
    const nowMs = this.#clock.now();
    const elapsedMs = nowMs - this.#updatedMs;
    const playbackMs = this.#serverClock.playbackMs(nowMs);
    this.#updatedMs = nowMs;
    for (const entity of this.#entities.byId.values()) {
      const pose = this.#interpolators.get(entity)?.advance(elapsedMs, playbackMs);
      if (pose) this.#show(entity, pose);
    }
  }

  /**
   * Runs the player for one frame.
   * @param {Vector} direction
   * @param {number} durationMs
   * @param {number} [heading]
   */
  move({ x, z }, durationMs, heading = (Math.atan2(x, z) * 180) / Math.PI) {
    const { me } = this.#entities;
    if (!me) return;
    const speedMps = me.vitals.isDead ? 0 : me.build.runSpeedMps;
    if (speedMps === 0 || (x === 0 && z === 0)) return this.stop();
    if (durationMs === 0) return;
    const nowMs = this.#clock.now();
    if (!this.#predictor.pose) this.#predictor.start(me.serverPosition, this.#ownPose, nowMs);
    const velocity = scale({ x, y: 0, z }, speedMps / Math.max(1, Math.hypot(x, z)));
    this.#predictor.run({ velocity, heading, durationMs }, this.#tickMs, nowMs);
    this.#show(me, this.#ownPose);
    this.#cancelStop();
    this.#cancelStop = this.#clock.after(MAX_FRAME_MS, () => this.stop());
  }

  /** Sends the movement that the server has not been told of. */
  flush() {
    this.#predictor.flush();
  }

  /** Ends the player's own run, if there is one. */
  stop() {
    this.#cancelStop();
    this.#predictor.stop();
    if (this.#entities.me && this.#predictor.pose) this.#entities.me.isMoving = false;
  }

  /** Forgets the prediction and the world's clock, once the session has ended. */
  clear() {
    this.#isInWorld = false;
    this.#cancelStop();
    this.#predictor.reset();
    this.#serverClock.reset();
  }

  /** Has everyone stand still, since the connection has gone. */
  halt() {
    this.#isInWorld = false;
    this.#cancelStop();
    this.#predictor.halt();
    for (const entity of this.#entities.byId.values()) this.#interpolators.get(entity)?.halt();
  }

  /** @param {number} serverMs */
  #addClockSample(serverMs) {
    this.#serverClock.addSample(serverMs, this.#clock.now());
  }

  /**
   * Puts an entity at a pose at once, with no earlier pose to come from.
   * @param {Entity} entity
   * @param {Pose} pose
   */
  #place(entity, pose) {
    entity.serverPosition = pose.position;
    this.#interpolators.set(entity, new Interpolator(this.#withTime(pose), this.#timingOf(entity)));
    this.#show(entity, pose);
  }

  /**
   * @param {Entity} entity
   * @param {Pose} pose
   */
  #show(entity, pose) {
    const isMe = entity === this.#entities.me;
    if (isMe) this.#ownPose = pose;
    const { position, heading, isMoving } = isMe ? (this.#predictor.pose ?? pose) : pose;
    entity.position = isMe ? add(position, this.#predictor.smoothingOffsetAt(this.#clock.now())) : position;
    entity.heading = heading;
    entity.isMoving = isMoving;
  }

  /** @param {Pose} pose */
  #withTime({ position, heading, isMoving }) {
    return { position, heading, isMoving, timeMs: this.#tick * this.#tickMs };
  }

  /**
   * @param {Entity} entity
   * @returns {PoseTiming}
   */
  #timingOf({ serverPosition, build }) {
    const distanceM = distance(serverPosition, this.#entities.me?.serverPosition ?? serverPosition);
    return {
      // The cursors stand at the last update, and the next one moves them on from there.
      playbackMs: this.#serverClock.playbackMs(Math.max(this.#updatedMs, this.#clock.now() - MAX_FRAME_MS)),
      tickMs: this.#tickMs,
      intervalTicks: pacingInterval(distanceM, this.#view.world.fullRateM),
      runSpeedMps: build.runSpeedMps,
    };
  }

  /** @returns {Obstacle[]} */
  #obstacles() {
    const obstacles = [];
    for (const { vitals, serverPosition, size } of this.#entities.byId.values()) {
      if (!vitals.isBlocking) continue;
      const half = scale(size, 0.5);
      obstacles.push({ min: subtract(serverPosition, half), max: add(serverPosition, half) });
    }
    return obstacles;
  }
}

/**
 * @param {LinkEntity} source
 * @returns {Pose}
 */
function poseOf({ x, y, z, heading, isMoving }) {
  return { position: { x, y, z }, heading, isMoving };
}
