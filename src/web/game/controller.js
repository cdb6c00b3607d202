// Moves the player: with prediction for the keys, and through the server to reach a place, an entity or a pile.

import { crossesFootprint, distance, distanceToFootprint, footprint, headingTo } from "./geometry.js";

const BODY_M = 0.3;
const REACH_M = 1;
const TALK_M = 2;
/** How far from an object's side the player stands to use it. */
const STAND_OFF_M = 0.6;
/** How far a goal may move before the route to it is planned again. */
const REPATH_M = 0.5;

export class PlayerController {
  /** Where the client has put its player. It is null while the server is running it. */
  predicted = null;
  #link;
  /** The run under way: to within `rangeM` of the entity `id` or of `point`, where `request` is sent. */
  #approach = null;
  /** The run to take up if the server says that the target is out of range. */
  #retry = null;
  #sentMs = 0;
  #isSteering = false;

  constructor(link) {
    this.#link = link;
    link.on("corrected", ({ x = 0, z = 0 }) => this.predicted && Object.assign(this.predicted, { x, z }));
    link.on("refused", ({ reason, action }) => {
      const isOutOfRange = reason === "REASON_OUT_OF_RANGE" && action === "ACTION_ATTACK";
      if (isOutOfRange && this.#retry && !this.#approach) this.#setApproach(this.#retry);
    });
    for (const name of ["teleported", "closed"]) link.on(name, () => this.#setApproach(null));
  }

  goTo({ x, z }) {
    this.#setApproach(null);
    this.#link.send({ goTo: { x, y: this.#link.me.y, z } });
  }

  pickUp(pile) {
    this.#setApproach({ id: pile.id, rangeM: REACH_M, request: { pickUp: pile.id } });
  }

  /** Talks to an NPC, or uses an object. */
  talk({ id, isObject, radiusM = 0 }) {
    this.#setApproach({ id, rangeM: isObject ? REACH_M : TALK_M + radiusM, request: { talk: { npc: id } } });
  }

  /** Uses an ability on the selected target, running into range if need be. The primary attack repeats. */
  act(ability) {
    const { me, entities } = this.#link;
    const target = entities.get(me?.target);
    if (!target || !ability.isAimed) return this.#actInPlace(ability, orderFor(ability));
    const order = { ...orderFor(ability), target: target.id };
    const rangeM = (ability.rangeM ?? 0) + (me.radiusM ?? 0) + (target.radiusM ?? 0);
    const isPrimary = ability.hasButton && !ability.button;
    // The keys would cancel an approach at once, so an ability that is used on the run is just sent.
    const isOnTheRun = this.#isSteering && !isPrimary;
    if (["KIND_MELEE", "KIND_SHOT"].includes(ability.kind) && !isOnTheRun) {
      return this.#setApproach({ id: target.id, rangeM, request: isPrimary ? { autoAttack: order } : { act: order } });
    }
    // Only the server knows whether this one is for the target or, like a heal with an enemy selected, for the player.
    this.#actInPlace(ability, order);
    if (distance(me, target) > rangeM) this.#retry = { id: target.id, rangeM, request: { act: order } };
  }

  /** Uses an ability with a circle on a point, or points one with a cone at it. */
  actAt(ability, { x, z }) {
    const { me } = this.#link;
    const point = { x, y: me.y, z };
    const order = { ...orderFor(ability), point };
    const rangeM = ability.rangeM ?? 0;
    if (!ability.isAimed || distance(this.predicted ?? me, point) <= rangeM) this.#actInPlace(ability, order);
    else this.#setApproach({ point, rangeM, request: { act: order } });
  }

  /** `direction` is the way that the keys point. */
  update(direction, terrain, elapsedS, nowMs) {
    const { me, world } = this.#link;
    const isSteering = Boolean(direction.x || direction.z) && !me.vitals.isDead;
    if (isSteering) this.#steer(direction, terrain, (me.build.runSpeedMps ?? 0) * elapsedS);
    if (nowMs - this.#sentMs < world.tickMs && isSteering === this.#isSteering) return;
    this.#sentMs = nowMs;
    if ((isSteering || this.#isSteering) && this.predicted) {
      const { x, z, heading } = this.predicted;
      this.#link.send({ moveTo: { x, y: me.y, z } });
      this.#link.send({ turn: heading });
      this.#link.send({ showDirection: isSteering ? direction : {} });
    } else if (this.#approach) {
      this.#continueApproach(this.#approach, terrain);
    }
    this.#isSteering = isSteering;
  }

  #actInPlace(ability, order) {
    // Running on would interrupt the cast.
    if (ability.castMs) this.#approach = null;
    this.#link.send({ act: order });
  }

  #setApproach(approach) {
    this.#approach = approach;
    this.#retry = null;
    this.predicted = null;
  }

  /** Slides along walls and blocking objects, an axis at a time. */
  #steer(direction, terrain, strideM) {
    this.#approach = null;
    this.#retry = null;
    this.predicted ??= { x: this.#link.me.x, z: this.#link.me.z };
    const at = this.predicted;
    // A player on whom a door has closed can still walk out of it.
    const isObstacle = (entity) => entity.vitals.isBlocking && distanceToFootprint(at, entity) > 0;
    const obstacles = [...this.#link.entities.values()].filter(isObstacle);
    for (const axis of ["x", "z"]) {
      const stepM = (direction[axis] / Math.hypot(direction.x, direction.z)) * strideM;
      const ahead = { ...at, [axis]: at[axis] + stepM + Math.sign(stepM) * BODY_M };
      const isBlocked = obstacles.some((object) => crossesFootprint(at, ahead, object));
      if (!isBlocked && terrain.isOpen(ahead.x, ahead.z)) at[axis] += stepM;
    }
    at.heading = headingTo({ x: 0, z: 0 }, direction);
  }

  #continueApproach(approach, terrain) {
    const { me, entities } = this.#link;
    const goal = approach.point ?? entities.get(approach.id);
    // A dead player can still be revived.
    if (!goal || (goal.vitals?.isDead && !goal.isPlayer)) {
      this.#approach = null;
    } else if ((goal.isObject ? distanceToFootprint(me, goal) : distance(me, goal)) <= approach.rangeM) {
      if (me.isMoving) this.#link.send({ steer: {} });
      this.#link.send(approach.request);
      this.#approach = null;
      this.#retry = approach.point ? null : { ...approach, routedTo: null };
    } else if (!approach.routedTo || distance(approach.routedTo, goal) > REPATH_M) {
      approach.routedTo = { x: goal.x, y: goal.y, z: goal.z };
      this.#link.send({ goTo: goal.isObject ? nearestSide(goal, me, terrain) : approach.routedTo });
    }
  }
}

/** The part of an `Order` that names an ability. */
const orderFor = ({ id, hasButton, button }) => (hasButton ? { button } : { ability: id });

/** The nearest open ground beside an object. There is no route to the middle of one that blocks. */
function nearestSide(object, from, terrain) {
  const { x, y, z } = object;
  const { minX, maxX, minZ, maxZ } = footprint(object);
  const sides = [
    { x: minX - STAND_OFF_M, y, z },
    { x: maxX + STAND_OFF_M, y, z },
    { x, y, z: minZ - STAND_OFF_M },
    { x, y, z: maxZ + STAND_OFF_M },
  ];
  const open = sides.filter((side) => terrain.isOpen(side.x, side.z));
  return open.sort((a, b) => distance(a, from) - distance(b, from))[0] ?? { x, y, z };
}
