// Moves the player: at once for the keys, and through the server for a place, an NPC or a pile.

const BODY_M = 0.3;
const REACH_M = 1;
const TALK_M = 2;

export const distance = (a, b) => Math.hypot(a.x - b.x, a.z - b.z);

export class Pilot {
  /** Where the client has put its player. It is null while the server is running it. */
  predicted = null;
  #link;
  #errand = null;
  /** The last one, which is taken up again if its foe has got away. */
  #finished = null;
  #sentMs = 0;
  #isSteering = false;

  constructor(link) {
    this.#link = link;
    link.on("corrected", ({ x = 0, z = 0 }) => this.predicted && Object.assign(this.predicted, { x, z }));
    link.on("refused", ({ reason, action }) => {
      if (reason === "REASON_OUT_OF_RANGE" && action === "ACTION_ATTACK") this.#errand ??= this.#finished;
    });
    for (const name of ["teleported", "closed"]) link.on(name, () => this.#follow(null));
  }

  goTo({ x, z }) {
    this.#follow(null);
    this.#link.send({ goTo: { x, y: this.#link.me.y, z } });
  }

  pickUp(pile) {
    this.#follow({ id: pile.id, rangeM: REACH_M, request: { pickUp: pile.id } });
  }

  talk(npc) {
    this.#follow({ id: npc.id, rangeM: TALK_M + (npc.radiusM ?? 0), request: { talk: { npc: npc.id } } });
  }

  /** The primary action repeats. Any action that needs a foe first runs into range. */
  act({ button, kind, rangeM = 0 }) {
    const { me, entities } = this.#link;
    const foe = entities.get(me?.target);
    if (!foe || !["KIND_MELEE", "KIND_SHOT"].includes(kind)) return this.#link.send({ act: { button } });
    const order = { button, target: foe.id };
    const request = button ? { act: order } : { autoAttack: order };
    this.#follow({ id: foe.id, rangeM: rangeM + (me.radiusM ?? 0) + (foe.radiusM ?? 0), request });
  }

  /** `course` is the way that the keys point. */
  update(course, terrain, elapsedS, nowMs) {
    const { me, world } = this.#link;
    const isSteering = Boolean(course.x || course.z) && !me.vitals.isDead;
    if (isSteering) this.#steer(course, terrain, (me.build.runSpeedMps ?? 0) * elapsedS);
    if (nowMs - this.#sentMs < world.tickMs && isSteering === this.#isSteering) return;
    this.#sentMs = nowMs;
    if ((isSteering || this.#isSteering) && this.predicted) {
      const { x, z, heading } = this.predicted;
      this.#link.send({ moveTo: { x, y: me.y, z } });
      this.#link.send({ turn: heading });
      this.#link.send({ showDirection: isSteering ? course : {} });
    } else if (this.#errand) {
      this.#pursue(this.#errand);
    }
    this.#isSteering = isSteering;
  }

  #follow(errand) {
    [this.#errand, this.#finished] = [errand, null];
    this.predicted = null;
  }

  /** Slides along walls, an axis at a time. */
  #steer(course, terrain, strideM) {
    [this.#errand, this.#finished] = [null, null];
    this.predicted ??= { x: this.#link.me.x, z: this.#link.me.z };
    const at = this.predicted;
    const length = Math.hypot(course.x, course.z);
    const [dx, dz] = [(course.x / length) * strideM, (course.z / length) * strideM];
    if (terrain.isOpen(at.x + dx + Math.sign(dx) * BODY_M, at.z)) at.x += dx;
    if (terrain.isOpen(at.x, at.z + dz + Math.sign(dz) * BODY_M)) at.z += dz;
    at.heading = (Math.atan2(course.x, course.z) * 180) / Math.PI;
  }

  #pursue(errand) {
    const { me, entities } = this.#link;
    const goal = entities.get(errand.id);
    if (!goal || goal.vitals.isDead) {
      this.#errand = null;
    } else if (distance(me, goal) <= errand.rangeM) {
      if (me.isMoving) this.#link.send({ steer: {} });
      this.#link.send(errand.request);
      [this.#errand, this.#finished] = [null, { ...errand, aim: null }];
    } else if (!errand.aim || distance(errand.aim, goal) > 0.5) {
      errand.aim = { x: goal.x, y: goal.y, z: goal.z };
      this.#link.send({ goTo: errand.aim });
    }
  }
}
