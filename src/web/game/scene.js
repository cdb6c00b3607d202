// Draws the world: the ground, entities interpolated between the server's updates, hits, night and the minimap.

import { drawText, fillEllipse } from "./canvas.js";
import { attitudeOf } from "./factions.js";
import { distance, distanceToFootprint } from "./geometry.js";
import { drawNameplate } from "./nameplates.js";
import { drawObject } from "./objects.js";
import { drawBody, sizeM } from "./sprites.js";
import { drawAim, drawTelegraph } from "./telegraphs.js";
import { Terrain } from "./terrain.js";

const COMBAT_TEXT_MS = 1100;
const SPEECH_MS = 5000;
const MINIMAP_M = 50;
const OUTCOME_TEXTS = { OUTCOME_MISSED: "miss", OUTCOME_EVADED: "evade" };
const OUTCOME_COLOURS = { OUTCOME_HEALED: "#8ef0a0", OUTCOME_CRITICAL: "#ffc93c", OUTCOME_BLOCKED: "#a8d4ff" };
const MINIMAP_COLOURS = { friendly: "#f1e7a0", neutral: "#e3c04c", hostile: "#ff6f5e" };
/** How far outside an entity a click still picks it. */
const PICK_MARGIN_M = 0.5;

export class Scene {
  showsBorders = false;
  /** The point of the page that the mouse was last over. */
  pointer = { x: innerWidth / 2, y: innerHeight / 2 };
  terrain = null;
  #link;
  #canvas;
  #minimap;
  #combatTexts = [];
  #centre = { x: 0, z: 0 };

  constructor(link, canvas, minimap) {
    this.#link = link;
    this.#canvas = canvas;
    this.#minimap = minimap;
    const now = () => performance.now();
    link.on("entered", ({ map }) => {
      this.terrain = new Terrain(map);
    });
    link.on("teleported", ({ map }) => {
      if (map.id !== this.terrain.id) this.terrain = new Terrain(map);
    });
    link.on("instance", () => {
      this.#combatTexts = [];
    });
    link.on("reloaded", (map) => Object.assign(this, { terrain: new Terrain(map) }));
    link.on("appeared", (entity) => Object.assign(entity, { shown: { x: entity.x, z: entity.z }, arriveMs: 0 }));
    link.on("moved", (entity) => {
      // A distant entity's moves come four ticks apart, or more in a crowd. After a long gap it had stood still.
      const ticks = Math.round((now() - entity.movedMs) / link.world.tickMs);
      const interpolationTicks = (ticks >= 1 && ticks <= 10 ? ticks : 1) + 0.3;
      Object.assign(entity, { movedMs: now(), arriveMs: now() + link.world.tickMs * interpolationTicks });
    });
    link.on("swing", (swing, entity) => Object.assign(entity, { swing: { ...swing, atMs: now() } }));
    link.on("interrupted", (_, entity) => Object.assign(entity, { swing: null }));
    link.on("said", (text, entity) => Object.assign(entity, { speech: { text, untilMs: now() + SPEECH_MS } }));
    link.on("hit", ({ outcome, amount = 0 }, entity) => {
      const colour = OUTCOME_COLOURS[outcome] ?? (entity === link.me ? "#ff7b6b" : "#ffffff");
      this.#combatTexts.push({ ...entity.shown, text: OUTCOME_TEXTS[outcome] ?? `${amount}`, colour, atMs: now() });
      this.#combatTexts = this.#combatTexts.filter(({ atMs }) => now() < atMs + COMBAT_TEXT_MS);
    });
  }

  get #scale() {
    return Math.max(24, Math.max(innerWidth, innerHeight) / 40);
  }

  /** The point of the world under a point of the page, and the entity there if there is one. */
  pick(pageX, pageY) {
    const point = this.#toWorld(pageX, pageY);
    const isUnder = (entity) => {
      if (entity.isObject) return entity.talks && distanceToFootprint(point, entity) < PICK_MARGIN_M;
      const isSelectable = entity !== this.#link.me && (entity.isPlayer || !entity.vitals.isDead);
      return isSelectable && distance(entity.shown, point) < sizeM(entity) + PICK_MARGIN_M;
    };
    const under = [...this.#link.entities.values()].filter(isUnder);
    return { point, entity: under.sort((a, b) => distance(a.shown, point) - distance(b.shown, point))[0] };
  }

  /** `aiming` is the ability for which the player is choosing a point, or null. */
  draw(predicted, aiming, elapsedMs, nowMs) {
    const { me, entities } = this.#link;
    for (const entity of entities.values()) interpolate(entity, elapsedMs, nowMs);
    if (predicted) me.shown = { x: predicted.x, z: predicted.z };
    this.#centre = me.shown;
    const context = this.#frame(this.#canvas, this.#scale);
    const reachM = Math.max(innerWidth, innerHeight) / this.#scale / 2 + 2;
    this.terrain.draw(context, me.shown, reachM);
    if (this.showsBorders) this.#drawBorders(context, reachM);

    const layer = (entity) => (entity.vitals.isDead || entity.isObject ? 0 : entity.pile ? 1 : 2);
    const visible = [...entities.values()].filter((entity) => distance(entity.shown, me.shown) < reachM * 1.5);
    visible.sort((a, b) => layer(a) - layer(b) || a.shown.z - b.shown.z);
    for (const entity of entities.values()) drawTelegraph(context, entity, this.#link, nowMs);
    if (aiming) drawAim(context, aiming, me, this.#toWorld(this.pointer.x, this.pointer.y));
    for (const entity of visible) this.#drawEntity(context, entity, entity === me && predicted, nowMs);
    this.#drawNight(context, reachM);
    for (const entity of visible) {
      drawNameplate(context, entity, this.#link, nowMs);
      if (this.showsBorders) drawOwner(context, entity);
    }
    for (const { x, z, text, colour, atMs } of this.#combatTexts.filter((it) => nowMs < it.atMs + COMBAT_TEXT_MS)) {
      drawText(context, text, x + 0.8, z - 0.4 - ((nowMs - atMs) / COMBAT_TEXT_MS) * 1.6, colour, 20);
    }
    this.#drawMinimap();
  }

  #toWorld(pageX, pageY) {
    return {
      x: this.#centre.x + (pageX - innerWidth / 2) / this.#scale,
      z: this.#centre.z + (pageY - innerHeight / 2) / this.#scale,
    };
  }

  /** Clears a canvas, and makes its unit a metre with the player in the middle. */
  #frame(canvas, cssPxPerM) {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((px) => Math.round(px * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const [context, scale] = [canvas.getContext("2d"), cssPxPerM * devicePixelRatio];
    context.reset();
    context.setTransform(scale, 0, 0, scale, width / 2 - this.#centre.x * scale, height / 2 - this.#centre.z * scale);
    return context;
  }

  #drawEntity(context, entity, predicted, nowMs) {
    const { x, z } = entity.shown;
    if (entity.id === this.#link.me.target) fillEllipse(context, "#ffd96670", x, z, sizeM(entity) * 1.7);
    const progress = entity.swing ? Math.min(1, (nowMs - entity.swing.atMs) / entity.swing.durationMs) : 1;
    const swing = Math.sin(progress * Math.PI) ** 4;
    const target = this.#link.entities.get(entity.swing?.target)?.shown;
    const hasTelegraph = entity.swing?.isCast && entity.swing.radiusM;
    // A missile flies just before its swing lands: halfway through, or at the end of a cast.
    const flown = (progress - (entity.swing?.isCast ? 0.75 : 0.3)) * 4;
    if (entity.swing?.kind === "KIND_SHOT" && target && flown > 0 && flown < 1) {
      fillEllipse(context, "#fff3c4", x + (target.x - x) * flown, z + (target.z - z) * flown, 0.15);
    } else if (["KIND_AREA", "KIND_HEAL", "KIND_BLOCK"].includes(entity.swing?.kind) && progress < 1 && !hasTelegraph) {
      const centre = entity.swing.point ?? target ?? entity.shown;
      fillEllipse(context, "#d6ecff40", centre.x ?? 0, centre.z ?? 0, swing * 2.5);
    }
    context.save();
    context.translate(x, z);
    const heading = progress < 1 ? entity.heading : (predicted?.heading ?? entity.heading);
    if (entity.isObject) drawObject(context, entity);
    else drawBody(context, entity, { heading, swing, nowMs });
    context.restore();
  }

  #drawBorders(context, reachM) {
    const [{ x, z }, sideM] = [this.#centre, this.#link.world.zoneSizeM];
    const thickM = 2 / context.getTransform().a;
    const lines = (at) =>
      Array.from(
        { length: Math.ceil((2 * reachM) / sideM) + 1 },
        (_, n) => (Math.floor((at - reachM) / sideM) + n + 1) * sideM,
      );
    context.fillStyle = "#ffe27ad0";
    for (const line of lines(x)) context.fillRect(line - thickM / 2, z - reachM, thickM, 2 * reachM);
    for (const line of lines(z)) context.fillRect(x - reachM, line - thickM / 2, 2 * reachM, thickM);
  }

  #drawNight(context, reachM) {
    const [{ x, z }, dayMs] = [this.#centre, Number(this.#link.world.dayLengthMs)];
    const darkness = Math.max(0, Math.cos((2 * Math.PI * (this.#link.clockMs % dayMs)) / dayMs));
    const shade = context.createRadialGradient(x, z, 3, x, z, reachM);
    shade.addColorStop(0, `rgb(12 16 52 / ${darkness * 0.1})`);
    shade.addColorStop(1, `rgb(12 16 52 / ${0.15 + darkness * 0.55})`);
    context.fillStyle = shade;
    context.fillRect(x - reachM, z - reachM, 2 * reachM, 2 * reachM);
  }

  #drawMinimap() {
    const context = this.#frame(this.#minimap, this.#minimap.clientWidth / MINIMAP_M / 2);
    this.terrain.draw(context, this.#centre, MINIMAP_M);
    if (this.showsBorders) this.#drawBorders(context, MINIMAP_M);
    for (const entity of this.#link.entities.values()) {
      if (entity.pile || entity.isObject) continue;
      const attitude = attitudeOf(entity, this.#link.me);
      const colour = entity.isPlayer && attitude === "friendly" ? "#8cc8ff" : MINIMAP_COLOURS[attitude];
      fillEllipse(context, colour, entity.shown.x, entity.shown.z, 1.5);
    }
    fillEllipse(context, "#ffffff", this.#centre.x, this.#centre.z, 2.2);
  }
}

/** Names the zone that runs an entity. */
function drawOwner(context, entity) {
  if (entity.pile || entity.vitals.isDead) return;
  const { column = 0, row = 0 } = entity.owner;
  drawText(context, `zone ${column},${row}`, entity.shown.x, entity.shown.z + sizeM(entity) + 0.6, "#ffe27a", 10);
}

/** Covers an even share of what is left of the way, so as to arrive a little after the next update is due. */
function interpolate(entity, elapsedMs, nowMs) {
  const isJump = distance(entity.shown, entity) > 10;
  const share = isJump ? 1 : elapsedMs / Math.max(elapsedMs, entity.arriveMs - nowMs + elapsedMs);
  entity.shown.x += (entity.x - entity.shown.x) * share;
  entity.shown.z += (entity.z - entity.shown.z) * share;
}
