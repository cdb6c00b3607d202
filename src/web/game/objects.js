// Draws an object, such as a door, a chest or ore. The origin is its centre, and a unit is a metre.

import { fillEllipse } from "./canvas.js";
import { hue, spriteOf } from "./sprites.js";

/** An object that is at least this many times as long as it is wide is drawn as a door. */
const DOOR_RATIO = 2;
/** An object with one of these words in its id is drawn as a boulder. */
const BOULDER_WORDS = /(^|[_-])(ore|vein|rock|stone|boulder)($|[_-])/;
const MIN_SIDE_M = 0.3;
const POST_M = 0.3;
const PLANK_M = 0.5;
/** The corners of a boulder that is one unit across. */
const BOULDER = [
  [-0.5, 0.15],
  [-0.35, -0.35],
  [0.1, -0.5],
  [0.5, -0.15],
  [0.42, 0.4],
  [-0.2, 0.5],
];

export function drawObject(context, { template, size, vitals: { isBlocking } }) {
  const width = Math.max(MIN_SIDE_M, size.x);
  const depth = Math.max(MIN_SIDE_M, size.z);
  const sprite = (!isBlocking && spriteOf(`${template}.open`)) || spriteOf(template);
  Object.assign(context, { lineWidth: 0.05, strokeStyle: "#14180f", lineJoin: "round" });
  if (sprite) {
    const height = (width * sprite.naturalHeight) / sprite.naturalWidth;
    context.drawImage(sprite, -width / 2, depth / 2 - height, width, height);
  } else if (width >= DOOR_RATIO * depth) {
    drawDoor(context, width, depth, isBlocking);
  } else if (depth >= DOOR_RATIO * width) {
    context.rotate(Math.PI / 2);
    drawDoor(context, depth, width, isBlocking);
  } else if (BOULDER_WORDS.test(template)) {
    drawBoulder(context, width, depth, hue(template));
  } else {
    drawCrate(context, width, depth, hue(template));
  }
}

function drawBox(context, colour, ...box) {
  context.fillStyle = colour;
  context.fillRect(...box);
  context.strokeRect(...box);
}

/** A closed door fills its footprint. An open one has its two leaves swung back at the posts. */
function drawDoor(context, length, thickness, isClosed) {
  if (isClosed) {
    const planks = Math.ceil(length / PLANK_M);
    for (let plank = 0; plank < planks; plank++) {
      drawBox(context, "#8a5a2b", (plank / planks - 0.5) * length, -thickness / 2, length / planks, thickness);
    }
    drawBox(context, "#e3c04c", -0.15, -0.15, 0.3, 0.3);
  }
  for (const side of [-1, 1]) {
    const x = (side * (length - POST_M)) / 2;
    if (!isClosed) drawBox(context, "#8a5a2b", x - 0.1, -length / 2, 0.2, length / 2);
    drawBox(context, "#4a4f52", x - POST_M / 2, -thickness / 2, POST_M, thickness);
  }
}

function drawCrate(context, width, depth, tint) {
  drawBox(context, "#9a6b36", -width / 2, -depth / 2, width, depth);
  for (const x of [-0.35, 0.2]) drawBox(context, `hsl(${tint} 35% 55%)`, x * width, -depth / 2, 0.15 * width, depth);
}

function drawBoulder(context, width, depth, tint) {
  fillEllipse(context, "#00000038", 0.05 * width, 0.12 * depth, 0.55 * width, 0.48 * depth);
  context.beginPath();
  for (const [x, z] of BOULDER) context.lineTo(x * width, z * depth);
  context.closePath();
  context.fillStyle = `hsl(${tint} 10% 50%)`;
  context.fill();
  context.stroke();
  for (const [x, z] of BOULDER.slice(1, 5)) {
    fillEllipse(context, `hsl(${tint} 75% 68%)`, 0.45 * x * width, 0.45 * z * depth, 0.07 * width, 0.07 * depth);
  }
}
