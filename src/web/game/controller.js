// Moves the player: by the keys, or through the server to reach a place, an entity or a pile.

import { distance, distanceToFootprint, footprint } from "./geometry.js";
import { onNotice } from "./notices.js";

const REACH_M = 1;
const TALK_M = 2;
/** How far from an object's side the player stands to use it. */
const STAND_OFF_M = 0.6;
/** How far a goal may move before the route to it is planned again. */
const REPATH_M = 0.5;

export class PlayerController {
  #client;
  /** The run under way: to within `rangeM` of the entity `id` or of `point`, where `request` is called. */
  #approach = null;
  /** The run to take up if the server says that the target is out of range. */
  #retry = null;
  #approachedMs = 0;
  #isSteering = false;

  constructor(client) {
    this.#client = client;
    // An auto-attack can be refused long after its request, and only the notice tells that from the end of a trade.
    onNotice(client, "refused", ({ reason, action }) => {
      const isOutOfRange = reason === "REASON_OUT_OF_RANGE" && action === "ACTION_ATTACK";
      if (isOutOfRange && this.#retry && !this.#approach) this.#setApproach(this.#retry);
    });
    for (const name of ["teleported", "stateChanged"]) client.on(name, () => this.#setApproach(null));
  }

  goTo({ x, z }) {
    this.#setApproach(null);
    this.#client.goTo({ x, y: this.#client.me.position.y, z });
  }

  pickUp({ id }) {
    this.#setApproach({ id, rangeM: REACH_M, request: () => this.#client.pickUp(id) });
  }

  /** Talks to an NPC, or uses an object. */
  talk({ id, isObject, radiusM }) {
    this.#setApproach({ id, rangeM: isObject ? REACH_M : TALK_M + radiusM, request: () => this.#client.talk(id) });
  }

  /** Uses an ability on the selected target, running into range if need be. The primary attack repeats. */
  act(ability) {
    const client = this.#client;
    const { me } = client;
    const target = client.entities.get(me.target);
    if (!target || !ability.isAimed) return this.#actInPlace(ability, () => client.act(ability.id));
    const { id } = target;
    const act = () => client.act(ability.id, id);
    const rangeM = ability.rangeM + me.radiusM + target.radiusM;
    const isPrimary = ability.hasButton && ability.button === "primary";
    // The keys would cancel an approach at once, so an ability that is used on the run is just sent.
    const isOnTheRun = this.#isSteering && !isPrimary;
    if (["melee", "shot"].includes(ability.kind) && !isOnTheRun) {
      return this.#setApproach({ id, rangeM, request: isPrimary ? () => client.autoAttack(id) : act });
    }
    // Only the server knows whether this one is for the target or, like a heal with an enemy selected, for the player.
    this.#actInPlace(ability, act);
    if (distance(me.serverPosition, target.serverPosition) > rangeM) this.#retry = { id, rangeM, request: act };
  }

  /** Uses an ability with a circle on a point, or points one with a cone at it. */
  actAt(ability, { x, z }) {
    const { position } = this.#client.me;
    const point = { x, y: position.y, z };
    const request = () => this.#client.actAt(ability.id, point);
    if (!ability.isAimed || distance(position, point) <= ability.rangeM) this.#actInPlace(ability, request);
    else this.#setApproach({ point, rangeM: ability.rangeM, request });
  }

  /** `direction` is the way that the keys point. */
  update(direction, elapsedS, nowMs) {
    const { me, world } = this.#client;
    this.#client.move(direction, elapsedS);
    this.#isSteering = Boolean(direction.x || direction.z) && !me.vitals.isDead;
    if (this.#isSteering) this.#setApproach(null);
    if (!this.#approach || nowMs - this.#approachedMs < world.tickMs) return;
    this.#approachedMs = nowMs;
    this.#continueApproach(this.#approach);
  }

  #actInPlace(ability, request) {
    // Running on would interrupt the cast.
    if (ability.castMs) this.#approach = null;
    request();
  }

  #setApproach(approach) {
    this.#approach = approach;
    this.#retry = null;
  }

  /** The server judges ranges, so an approach goes by its positions and not by those that are drawn. */
  #continueApproach(approach) {
    const { me, entities, terrain, link } = this.#client;
    const from = me.serverPosition;
    const entity = entities.get(approach.id);
    const goal = approach.point ?? entity?.serverPosition;
    // A dead player can still be revived.
    if (!goal || (entity?.vitals.isDead && !entity.isPlayer)) {
      this.#approach = null;
    } else if ((entity?.isObject ? distanceToFootprint(from, entity) : distance(from, goal)) <= approach.rangeM) {
      if (link.me?.isMoving) link.send({ steer: {} });
      approach.request();
      this.#approach = null;
      this.#retry = approach.point ? null : { ...approach, routedTo: null };
    } else if (!approach.routedTo || distance(approach.routedTo, goal) > REPATH_M) {
      approach.routedTo = goal;
      this.#client.goTo(entity?.isObject ? nearestSide(entity, from, terrain) : goal);
    }
  }
}

/** The nearest open ground beside an object. There is no route to the middle of one that blocks. */
function nearestSide(object, from, terrain) {
  const { x, y, z } = object.position;
  const { minX, maxX, minZ, maxZ } = footprint(object);
  const sides = [
    { x: minX - STAND_OFF_M, y, z },
    { x: maxX + STAND_OFF_M, y, z },
    { x, y, z: minZ - STAND_OFF_M },
    { x, y, z: maxZ + STAND_OFF_M },
  ];
  const open = sides.filter((side) => !Number.isNaN(terrain.groundHeight(side)));
  return open.sort((a, b) => distance(a, from) - distance(b, from))[0] ?? object.position;
}
