// Draws the circle or cone of an ability on the ground: while it is being cast, and while the player aims it.

import { TAU } from "./canvas.js";
import { castOf } from "./casts.js";
import { attitudeOf } from "./factions.js";
import { distance, headingTo } from "./geometry.js";

const DANGER = "#ff4a36";
const FRIENDLY = "#7cc8ff";
const OUT_OF_RANGE = "#ffd966";

/** Draws the area of the caster's cast, if it has one. `swing` began that cast. The area fills up as it goes on. */
export function drawTelegraph(context, caster, swing, { me, entities }) {
  const cast = castOf(caster);
  if (!cast || !swing?.isCast || !swing.radiusM) return;
  const body = entities.get(swing.target) ?? caster;
  // An area round a body is measured from the body's edge.
  const area = swing.point
    ? { ...swing.point, radiusM: swing.radiusM }
    : { ...body.position, radiusM: swing.radiusM + body.radiusM };
  const colour = attitudeOf(caster, me) === "friendly" ? FRIENDLY : DANGER;
  drawArea(context, { ...area, heading: caster.heading, angleDeg: swing.angleDeg }, colour, cast.progress);
}

/** Draws where an ability would land if the player clicked `point`. */
export function drawAim(context, { isAimed, radiusM, angleDeg, rangeM }, { position }, point) {
  const centre = isAimed ? point : position;
  const colour = distance(position, centre) > rangeM ? OUT_OF_RANGE : FRIENDLY;
  drawArea(context, { ...centre, radiusM, angleDeg, heading: headingTo(position, point) }, colour, 0);
}

function drawArea(context, area, colour, progress) {
  context.save();
  Object.assign(context, { fillStyle: `${colour}48`, strokeStyle: colour, lineWidth: 0.08 });
  traceArea(context, area, area.radiusM);
  context.fill();
  context.stroke();
  traceArea(context, area, area.radiusM * progress);
  context.fill();
  context.restore();
}

function traceArea(context, { x, z, heading, angleDeg }, radiusM) {
  // A heading turns from +Z towards +X, and a canvas's angle from +X towards +Z.
  const middle = ((90 - heading) / 360) * TAU;
  const width = ((angleDeg || 360) / 360) * TAU;
  context.beginPath();
  if (angleDeg) context.moveTo(x, z);
  context.arc(x, z, radiusM, middle - width / 2, middle + width / 2);
  context.closePath();
}
