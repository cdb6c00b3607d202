// Draws what floats over an entity: its name, title, health, cast bar and speech.

import { drawBar, drawText } from "./canvas.js";
import { castOf } from "./casts.js";
import { attitudeOf } from "./factions.js";
import { describeData, itemLabel } from "./items.js";
import { sizeM } from "./sprites.js";

const MAX_CHARACTERS = 60;
const LINE_M = 0.5;
const NAME_COLOURS = { friendly: "#e4f5c8", neutral: "#ffeeb0", hostile: "#ffd2c2" };
const HEALTH_COLOURS = { friendly: "#6fd06a", neutral: "#e3c04c", hostile: "#e2574c" };

/** The entity's `title` property if that is text, or else its template's title. */
export function titleOf({ properties, title }) {
  return typeof properties.title === "string" ? properties.title : title;
}

function drawPileLabel(context, { name, pile }, x, baseline) {
  const description = describeData(pile).slice(0, MAX_CHARACTERS);
  if (description) drawText(context, description, x, baseline, "#b9d8ff", 10);
  drawText(context, itemLabel(pile, { name }), x, description ? baseline - LINE_M : baseline, "#ffe9a8", 11);
}

/** `speech` is what the entity has just said, if anything. */
export function drawNameplate(context, entity, { me, world }, speech) {
  const { x, z } = entity.position;
  const top = z - (entity.isObject ? entity.size.z / 2 : sizeM(entity)) - 0.55;
  if (entity.pile) return drawPileLabel(context, entity, x, top + 0.2);
  if (entity.vitals.isDead || (entity.isObject && !entity.talks)) return;

  const attitude = attitudeOf(entity, me);
  const maxHealth = entity.build.maxResources[world.health];
  if (maxHealth && (entity.isPlayer || entity.isAttackable)) {
    drawBar(context, x, top, (entity.vitals.resources[world.health] ?? 0) / maxHealth, HEALTH_COLOURS[attitude]);
  }

  let baseline = top - 0.15;
  const addLine = (text, colour, sizePx) => {
    drawText(context, text.slice(0, MAX_CHARACTERS), x, baseline, colour, sizePx);
    baseline -= LINE_M;
  };
  const { name } = entity;
  const isFriendlyPlayer = entity.isPlayer && attitude === "friendly";
  addLine(entity.talks ? `${name} …` : name, isFriendlyPlayer ? "#cfe8ff" : NAME_COLOURS[attitude], 13);
  if (titleOf(entity)) addLine(titleOf(entity), "#f0d98c", 11);
  const cast = castOf(entity);
  if (cast) {
    drawBar(context, x, baseline - 0.15, cast.progress, "#ffb13c");
    baseline -= 0.3;
    addLine(cast.name, "#ffd9a0", 11);
  }
  baseline -= 0.2;
  if (speech) addLine(speech, "#ffffff", 14);
}
