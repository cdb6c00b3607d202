// Draws a player, an NPC or a pile: with the world's sprite, or else from shapes, so that any world has a look.
// The origin is the entity's centre, and a unit is a metre.

import { fillEllipse, TAU } from "./canvas.js";

/** The world's own pictures, by template. */
const sprites = new Map();

/** A file is named after its template, and fetched when that is first drawn. */
export function registerSprites(files) {
  for (const file of files) sprites.set(file.replace(/\.[^.]*$/, ""), { file, image: null });
}

/** The image of a template, or null if there is none or it has not loaded yet. */
export function spriteOf(template) {
  const sprite = sprites.get(template);
  if (sprite) sprite.image ??= Object.assign(new Image(), { src: `sprites/${encodeURIComponent(sprite.file)}` });
  return sprite?.image.naturalWidth ? sprite.image : null;
}

/** The same hue for the same text, every time. */
export function hue(text) {
  return [...text].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 7);
}

export const sizeM = (entity) => (entity.pile ? 0.35 : Math.max(0.4, entity.radiusM * 1.7));

function outlinedEllipse(context, ...shape) {
  fillEllipse(context, ...shape);
  context.stroke();
}

/** `swing` runs from 0 to 1 and back during an action. */
export function drawBody(context, entity, swing, nowMs) {
  const { heading } = entity;
  const tint = hue(entity.template);
  context.scale(sizeM(entity), sizeM(entity));
  Object.assign(context, { lineWidth: 0.09, strokeStyle: "#14180f", lineCap: "round" });
  fillEllipse(context, "#00000038", 0.1, 0.25, 1, 0.85);
  if (entity.vitals.isDead) context.globalAlpha = 0.45;
  const sprite = spriteOf(entity.template);
  if (sprite) return drawSprite(context, sprite, heading, swing);
  if (entity.pile) return drawPile(context, tint, nowMs);
  context.rotate((-heading * Math.PI) / 180);
  const stride = entity.isMoving ? Math.sin(nowMs / 70) * 0.35 : 0;
  const hasGear = Object.keys(entity.build.gear).length > 0;
  const isPersonLike = !entity.isAttackable || entity.talks || hasGear || entity.vitals.faction;
  const isUpright = entity.heightM > 2.5 * entity.radiusM && isPersonLike;
  const draw = entity.isPlayer || isUpright ? drawHumanoid : drawQuadruped;
  draw(context, entity, tint, stride, swing);
}

/** It stands upright, and is mirrored while it faces west. */
function drawSprite(context, image, heading, swing) {
  const height = (2.6 * image.naturalHeight) / image.naturalWidth;
  context.scale(Math.sin((heading * Math.PI) / 180) < 0 ? -1 : 1, 1);
  context.drawImage(image, swing * 0.4 - 1.3, 1 - height, 2.6, height);
}

function drawPile(context, tint, nowMs) {
  context.translate(0, Math.sin(nowMs / 300) * 0.15 - 0.2);
  fillEllipse(context, "#ffeb9640", 0, 0, 1.5);
  context.rotate(TAU / 8);
  context.fillStyle = `hsl(${tint} 75% 62%)`;
  context.fillRect(-0.6, -0.6, 1.2, 1.2);
  context.strokeRect(-0.6, -0.6, 1.2, 1.2);
}

function drawHumanoid(context, { build, name }, tint, stride, swing) {
  const { gear } = build;
  for (const side of [-1, 1]) outlinedEllipse(context, "#4a3826", side * 0.35, side * stride, 0.24, 0.4);
  context.rotate(-swing * 0.9);
  if ("right_hand" in gear) {
    context.fillStyle = `hsl(${hue(`${gear.right_hand}`)} 25% 78%)`;
    context.fillRect(-0.92, 0.2, 0.2, 1.5);
    context.strokeRect(-0.92, 0.2, 0.2, 1.5);
  }
  for (const side of [-1, 1]) outlinedEllipse(context, "#e9bf98", side * 0.82, 0.3, 0.22);
  if ("left_hand" in gear) outlinedEllipse(context, "#9a6b36", 0.8, 0.55, 0.5, 0.22);
  outlinedEllipse(context, "chest" in gear ? "#aab4bd" : `hsl(${tint} 55% 48%)`, 0, 0, 0.88, 0.5);
  outlinedEllipse(context, "#e9bf98", 0, 0.14, 0.44);
  fillEllipse(context, "head" in gear ? "#e3c04c" : `hsl(${hue(name) % 50} 45% 26%)`, 0, 0, 0.43, 0.38);
}

function drawQuadruped(context, _, tint, stride, swing) {
  const [coat, dark] = [`hsl(${tint} 26% 46%)`, `hsl(${tint} 26% 30%)`];
  context.translate(0, swing * 0.5);
  for (const side of [-1, 1]) {
    for (const end of [-1, 1])
      outlinedEllipse(context, dark, side * 0.55, end * 0.45 + side * end * stride * 0.6, 0.18, 0.26);
  }
  outlinedEllipse(context, dark, 0, -1, 0.14, 0.32);
  outlinedEllipse(context, coat, 0, -0.1, 0.6, 0.85);
  for (const side of [-1, 1]) outlinedEllipse(context, dark, side * 0.36, 0.5, 0.15, 0.22);
  outlinedEllipse(context, coat, 0, 0.75, 0.4, 0.45);
  for (const side of [-1, 1]) fillEllipse(context, "#14180f", side * 0.17, 0.9, 0.07);
}
