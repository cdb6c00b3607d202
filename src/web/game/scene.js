// Draws the world: the ground, entities gliding between the server's updates, hits, night and the minimap.

import { blob, drawFigure, sizeM } from "./figures.js";
import { distance } from "./pilot.js";
import { Terrain } from "./terrain.js";

const FLOAT_MS = 1100;
const SPEECH_MS = 5000;
const MINIMAP_M = 50;
const WORDS = { OUTCOME_MISSED: "miss", OUTCOME_EVADED: "evade" };
const COLOURS = { OUTCOME_HEALED: "#8ef0a0", OUTCOME_CRITICAL: "#ffc93c", OUTCOME_BLOCKED: "#a8d4ff" };

export class Scene {
  showsBorders = false;
  terrain = null;
  #link;
  #canvas;
  #minimap;
  #floats = [];
  #centre = { x: 0, z: 0 };
  #clockOffsetMs = 0;

  constructor(link, canvas, minimap) {
    [this.#link, this.#canvas, this.#minimap] = [link, canvas, minimap];
    const now = () => performance.now();
    link.on("entered", ({ map, clockMs }) => {
      this.#clockOffsetMs = Number(clockMs) - now();
      this.terrain = new Terrain(map);
    });
    link.on("teleported", ({ map }) => {
      if (map.id !== this.terrain.id) this.terrain = new Terrain(map);
    });
    link.on("reloaded", (map) => Object.assign(this, { terrain: new Terrain(map) }));
    link.on("appeared", (entity) => Object.assign(entity, { shown: { x: entity.x, z: entity.z }, arriveMs: 0 }));
    link.on("moved", (entity) => {
      // A distant entity's moves come four ticks apart, or more in a crowd. After a long gap it had stood still.
      const ticks = Math.round((now() - entity.movedMs) / link.world.tickMs);
      const glideTicks = (ticks >= 1 && ticks <= 10 ? ticks : 1) + 0.3;
      Object.assign(entity, { movedMs: now(), arriveMs: now() + link.world.tickMs * glideTicks });
    });
    link.on("swing", (swing, entity) => Object.assign(entity, { swing: { ...swing, atMs: now() } }));
    link.on("said", (text, entity) => Object.assign(entity, { speech: { text, untilMs: now() + SPEECH_MS } }));
    link.on("hit", ({ outcome, amount = 0 }, entity) => {
      const colour = COLOURS[outcome] ?? (entity === link.me ? "#ff7b6b" : "#ffffff");
      this.#floats.push({ ...entity.shown, text: WORDS[outcome] ?? `${amount}`, colour, atMs: now() });
      this.#floats = this.#floats.filter(({ atMs }) => now() < atMs + FLOAT_MS);
    });
  }

  get #scale() {
    return Math.max(24, Math.max(innerWidth, innerHeight) / 40);
  }

  /** The point of the world under a point of the page, and the entity there if there is one. */
  pick(pageX, pageY) {
    const point = {
      x: this.#centre.x + (pageX - innerWidth / 2) / this.#scale,
      z: this.#centre.z + (pageY - innerHeight / 2) / this.#scale,
    };
    const isUnder = (it) => it !== this.#link.me && !it.vitals.isDead && distance(it.shown, point) < sizeM(it) + 0.5;
    const under = [...this.#link.entities.values()].filter(isUnder);
    return { point, entity: under.sort((a, b) => distance(a.shown, point) - distance(b.shown, point))[0] };
  }

  draw(predicted, elapsedMs, nowMs) {
    const { me, entities } = this.#link;
    for (const entity of entities.values()) glide(entity, elapsedMs, nowMs);
    if (predicted) me.shown = { x: predicted.x, z: predicted.z };
    this.#centre = me.shown;
    const context = this.#frame(this.#canvas, this.#scale);
    const reachM = Math.max(innerWidth, innerHeight) / this.#scale / 2 + 2;
    this.terrain.draw(context, me.shown, reachM);
    if (this.showsBorders) this.#drawBorders(context, reachM);

    const layer = (entity) => (entity.vitals.isDead ? 0 : entity.pile ? 1 : 2);
    const visible = [...entities.values()].filter((entity) => distance(entity.shown, me.shown) < reachM * 1.5);
    visible.sort((a, b) => layer(a) - layer(b) || a.shown.z - b.shown.z);
    for (const entity of visible) this.#drawEntity(context, entity, entity === me && predicted, nowMs);
    this.#drawNight(context, reachM, nowMs);
    for (const entity of visible) this.#drawLabel(context, entity, nowMs);
    for (const { x, z, text, colour, atMs } of this.#floats.filter((it) => nowMs < it.atMs + FLOAT_MS)) {
      this.#write(context, text, x + 0.8, z - 0.4 - ((nowMs - atMs) / FLOAT_MS) * 1.6, colour, 20);
    }
    this.#drawMinimap();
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
    if (entity.id === this.#link.me.target) blob(context, "#ffd96670", x, z, sizeM(entity) * 1.7);
    const progress = entity.swing ? Math.min(1, (nowMs - entity.swing.atMs) / entity.swing.durationMs) : 1;
    const swing = Math.sin(progress * Math.PI) ** 4;
    const target = this.#link.entities.get(entity.swing?.target)?.shown;
    if (entity.swing?.kind === "KIND_SHOT" && target && progress > 0.3 && progress < 0.55) {
      const flown = (progress - 0.3) * 4;
      blob(context, "#fff3c4", x + (target.x - x) * flown, z + (target.z - z) * flown, 0.15);
    } else if (["KIND_AREA", "KIND_HEAL", "KIND_BLOCK"].includes(entity.swing?.kind) && progress < 1) {
      blob(context, "#d6ecff40", (target ?? entity.shown).x, (target ?? entity.shown).z, swing * 2.5);
    }
    context.save();
    context.translate(x, z);
    drawFigure(context, entity, {
      heading: entity.swing && progress < 1 ? entity.heading : (predicted?.heading ?? entity.heading),
      swing,
      nowMs,
    });
    context.restore();
  }

  #drawLabel(context, entity, nowMs) {
    const [{ x, z }, { health }] = [entity.shown, this.#link.world];
    const top = z - sizeM(entity) - 0.55;
    if (entity.pile) {
      const { count } = entity.pile;
      return this.#write(context, count > 1 ? `${entity.name} ×${count}` : entity.name, x, top + 0.2, "#ffe9a8", 11);
    }
    if (entity.vitals.isDead) return;
    const colour = entity.isPlayer ? "#cfe8ff" : entity.isAttackable ? "#ffd2c2" : "#e4f5c8";
    this.#write(context, entity.talks ? `${entity.name} …` : entity.name, x, top - 0.15, colour, 13);
    const { column = 0, row = 0 } = entity.owner;
    if (this.showsBorders) this.#write(context, `zone ${column},${row}`, x, z + sizeM(entity) + 0.6, "#ffe27a", 10);
    const max = entity.build.maxResources?.[health];
    if (max && (entity.isPlayer || entity.isAttackable)) {
      context.fillStyle = "#14180fcc";
      context.fillRect(x - 0.7, top, 1.4, 0.2);
      context.fillStyle = entity.isPlayer ? "#6fd06a" : "#e2574c";
      context.fillRect(x - 0.66, top + 0.04, (1.32 * (entity.vitals.resources?.[health] ?? 0)) / max, 0.12);
    }
    if (nowMs < entity.speech?.untilMs)
      this.#write(context, entity.speech.text.slice(0, 60), x, top - 0.85, "#ffffff", 14);
  }

  #write(context, text, x, z, colour, sizePx) {
    context.save();
    context.translate(x, z);
    context.scale(1 / this.#scale, 1 / this.#scale);
    const font = `600 ${sizePx}px system-ui, sans-serif`;
    Object.assign(context, { font, textAlign: "center", lineWidth: 3, lineJoin: "round" });
    Object.assign(context, { strokeStyle: "#14180fd0", fillStyle: colour });
    context.strokeText(text, 0, 0);
    context.fillText(text, 0, 0);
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

  #drawNight(context, reachM, nowMs) {
    const [{ x, z }, dayMs] = [this.#centre, Number(this.#link.world.dayLengthMs)];
    const darkness = Math.max(0, Math.cos((2 * Math.PI * ((nowMs + this.#clockOffsetMs) % dayMs)) / dayMs));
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
      const colour = entity.isPlayer ? "#8cc8ff" : entity.isAttackable ? "#ff6f5e" : "#f1e7a0";
      if (!entity.pile) blob(context, colour, entity.shown.x, entity.shown.z, 1.5);
    }
    blob(context, "#ffffff", this.#centre.x, this.#centre.z, 2.2);
  }
}

/** Covers an even share of what is left of the way, so as to arrive a little after the next update is due. */
function glide(entity, elapsedMs, nowMs) {
  const isJump = distance(entity.shown, entity) > 10;
  const share = isJump ? 1 : elapsedMs / Math.max(elapsedMs, entity.arriveMs - nowMs + elapsedMs);
  entity.shown.x += (entity.x - entity.shown.x) * share;
  entity.shown.z += (entity.z - entity.shown.z) * share;
}
