// Draws the world: the ground, entities, hits, night and the minimap.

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
const OUTCOME_TEXTS = { missed: "miss", evaded: "evade" };
const OUTCOME_COLOURS = { healed: "#8ef0a0", critical: "#ffc93c", blocked: "#a8d4ff" };
const MINIMAP_COLOURS = { friendly: "#f1e7a0", neutral: "#e3c04c", hostile: "#ff6f5e" };
/** How far outside an entity a click still picks it. */
const PICK_MARGIN_M = 0.5;

export class Scene {
  showsBorders = false;
  /** The point of the page that the mouse was last over. */
  pointer = { x: innerWidth / 2, y: innerHeight / 2 };
  #client;
  #canvas;
  #minimap;
  #terrain = null;
  /** Each entity's latest `Swing`, and what it last said, each with `atMs` added. */
  #swings = new WeakMap();
  #speeches = new WeakMap();
  #combatTexts = [];
  #centre = { x: 0, z: 0 };

  constructor(client, canvas, minimap) {
    this.#client = client;
    this.#canvas = canvas;
    this.#minimap = minimap;
    const now = () => performance.now();
    // The catalog comes again after each resume and each reload of the world.
    client.on("catalogChanged", () => this.#terrain?.refresh());
    client.on("instanceChanged", () => {
      this.#combatTexts = [];
    });
    client.on("entitySwung", (entity, swing) => this.#swings.set(entity, { ...swing, atMs: now() }));
    client.on("entityInterrupted", (entity) => this.#swings.delete(entity));
    client.on("chatReceived", ({ entity, text }) => entity && this.#speeches.set(entity, { text, atMs: now() }));
    client.on("entityHit", (entity, { outcome, amount }) => {
      const colour = OUTCOME_COLOURS[outcome] ?? (entity === client.me ? "#ff7b6b" : "#ffffff");
      this.#combatTexts.push({ ...entity.position, text: OUTCOME_TEXTS[outcome] ?? `${amount}`, colour, atMs: now() });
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
      const isSelectable = entity !== this.#client.me && (entity.isPlayer || !entity.vitals.isDead);
      return isSelectable && distance(entity.position, point) < sizeM(entity) + PICK_MARGIN_M;
    };
    const under = [...this.#client.entities.values()].filter(isUnder);
    return { point, entity: under.sort((a, b) => distance(a.position, point) - distance(b.position, point))[0] };
  }

  /** `aiming` is the ability for which the player is choosing a point, or null. */
  draw(aiming, nowMs) {
    const { me, entities, map } = this.#client;
    if (map.id !== this.#terrain?.id || map.cellM !== this.#terrain.cellM) this.#terrain = new Terrain(map);
    this.#centre = me.position;
    const context = this.#frame(this.#canvas, this.#scale);
    const reachM = Math.max(innerWidth, innerHeight) / this.#scale / 2 + 2;
    this.#terrain.draw(context, me.position, reachM);
    if (this.showsBorders) this.#drawBorders(context, reachM);

    const layer = (entity) => (entity.vitals.isDead || entity.isObject ? 0 : entity.pile ? 1 : 2);
    const visible = [...entities.values()].filter((entity) => distance(entity.position, me.position) < reachM * 1.5);
    visible.sort((a, b) => layer(a) - layer(b) || a.position.z - b.position.z);
    for (const entity of entities.values()) drawTelegraph(context, entity, this.#swings.get(entity), this.#client);
    if (aiming) drawAim(context, aiming, me, this.#toWorld(this.pointer.x, this.pointer.y));
    for (const entity of visible) this.#drawEntity(context, entity, nowMs);
    this.#drawNight(context, reachM);
    for (const entity of visible) {
      const speech = this.#speeches.get(entity);
      drawNameplate(context, entity, this.#client, nowMs < speech?.atMs + SPEECH_MS && speech.text);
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

  #drawEntity(context, entity, nowMs) {
    const { x, z } = entity.position;
    if (entity.id === this.#client.me.target) fillEllipse(context, "#ffd96670", x, z, sizeM(entity) * 1.7);
    const swing = this.#swings.get(entity);
    const progress = swing ? Math.min(1, (nowMs - swing.atMs) / swing.durationMs) : 1;
    const reach = Math.sin(progress * Math.PI) ** 4;
    const target = this.#client.entities.get(swing?.target)?.position;
    const hasTelegraph = swing?.isCast && swing.radiusM;
    // A missile flies just before its swing lands: halfway through, or at the end of a cast.
    const flown = (progress - (swing?.isCast ? 0.75 : 0.3)) * 4;
    if (swing?.kind === "shot" && target && flown > 0 && flown < 1) {
      fillEllipse(context, "#fff3c4", x + (target.x - x) * flown, z + (target.z - z) * flown, 0.15);
    } else if (["area", "heal", "block"].includes(swing?.kind) && progress < 1 && !hasTelegraph) {
      const centre = swing.point ?? target ?? entity.position;
      fillEllipse(context, "#d6ecff40", centre.x, centre.z, reach * 2.5);
    }
    context.save();
    context.translate(x, z);
    if (entity.isObject) drawObject(context, entity);
    else drawBody(context, entity, reach, nowMs);
    context.restore();
  }

  #drawBorders(context, reachM) {
    const [{ x, z }, sideM] = [this.#centre, this.#client.world.zoneSizeM];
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
    const [{ x, z }, dayMs] = [this.#centre, this.#client.world.dayLengthMs];
    const darkness = Math.max(0, Math.cos((2 * Math.PI * (this.#client.clockMs % dayMs)) / dayMs));
    const shade = context.createRadialGradient(x, z, 3, x, z, reachM);
    shade.addColorStop(0, `rgb(12 16 52 / ${darkness * 0.1})`);
    shade.addColorStop(1, `rgb(12 16 52 / ${0.15 + darkness * 0.55})`);
    context.fillStyle = shade;
    context.fillRect(x - reachM, z - reachM, 2 * reachM, 2 * reachM);
  }

  #drawMinimap() {
    const context = this.#frame(this.#minimap, this.#minimap.clientWidth / MINIMAP_M / 2);
    this.#terrain.draw(context, this.#centre, MINIMAP_M);
    if (this.showsBorders) this.#drawBorders(context, MINIMAP_M);
    for (const entity of this.#client.entities.values()) {
      if (entity.pile || entity.isObject) continue;
      const attitude = attitudeOf(entity, this.#client.me);
      const colour = entity.isPlayer && attitude === "friendly" ? "#8cc8ff" : MINIMAP_COLOURS[attitude];
      fillEllipse(context, colour, entity.position.x, entity.position.z, 1.5);
    }
    fillEllipse(context, "#ffffff", this.#centre.x, this.#centre.z, 2.2);
  }
}

/** Names the zone that runs an entity. */
function drawOwner(context, entity) {
  if (entity.pile || entity.vitals.isDead) return;
  const { column, row } = entity.zone;
  drawText(context, `zone ${column},${row}`, entity.position.x, entity.position.z + sizeM(entity) + 0.6, "#ffe27a", 10);
}
