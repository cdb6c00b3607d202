// Paints one tile of terrain. Each letter of a `.map` file has a look of its own, and a unit is a cell.

import { fillEllipse } from "./canvas.js";

export const CELLS = 32;
const BLOCKED = -32768;

/** The same number from 0 to 1 for the same cell, every time. */
function noise(x, z, salt = 0) {
  const value = Math.sin(x * 127.1 + z * 311.7 + salt * 74.7) * 43758.5453;
  return value - Math.floor(value);
}

function grass({ fill, random, patch, slope }, hue = 96, light = 39) {
  fill(`hsl(${hue + patch * 10} 36% ${light + random(0) * 2 - slope}%)`, 0, 0, 1, 1);
  for (let blade = 1; blade < 5; blade++) fill("#24401a38", random(blade) * 0.9, random(-blade) * 0.9, 0.03, 0.1);
  if (random(5) > 0.93) fill(random(6) > 0.5 ? "#f3e7a4" : "#e8d0ec", random(7) * 0.9, random(8) * 0.9, 0.07, 0.07);
}

function block({ fill, random, isTop, isBottom }, colour) {
  fill(colour, 0, 0, 1, 1);
  fill("#ffffff12", random(1) * 0.6, random(2) * 0.6, 0.35, 0.2);
  if (isTop) fill("#ffffff2a", 0, 0, 1, 0.08);
  if (isBottom) fill("#00000060", 0, 0.65, 1, 0.35);
}

const PAINTERS = {
  G: grass,
  S: (cell) => grass(cell, 130, 30),
  "@": (cell) => block(cell, `hsl(16 38% ${40 + cell.random(0) * 4}%)`),
  O: (cell) => block(cell, `hsl(200 9% ${31 + cell.random(0) * 4}%)`),
  "."({ fill, random }) {
    fill(`hsl(36 26% ${50 + random(0) * 2}%)`, 0, 0, 1, 1);
    for (let stone = 1; stone < 4; stone++) fill("#3a2c1a30", random(stone) * 0.9, random(-stone) * 0.9, 0.08, 0.05);
  },
  W({ fill, random, isTop }) {
    fill(`hsl(205 48% ${42 + random(0) * 2}%)`, 0, 0, 1, 1);
    fill("#ffffff38", random(1) * 0.7, random(2) * 0.9, 0.3, 0.03);
    if (isTop) fill("#00000038", 0, 0, 1, 0.15);
  },
  T(cell) {
    grass(cell);
    fillEllipse(cell.context, "#00000040", 0.52, 0.56, 0.47, 0.43);
    fillEllipse(cell.context, `hsl(${120 + cell.random(1) * 30} 40% 24%)`, 0.5, 0.47, 0.46);
    fillEllipse(cell.context, "#ffffff18", 0.42, 0.38, 0.26);
  },
};

export function paint({ heights, letters }, firstX, firstZ, cellPx) {
  const picture = new OffscreenCanvas(CELLS * cellPx, CELLS * cellPx);
  const context = picture.getContext("2d");
  const fill = (fillStyle, ...box) => Object.assign(context, { fillStyle }).fillRect(...box);
  heights.forEach((height, index) => {
    const [column, row] = [index % CELLS, Math.floor(index / CELLS)];
    const [x, z, letter, above] = [firstX + column, firstZ + row, letters[index], heights[index - CELLS] ?? height];
    const [isTop, isBottom] = [-CELLS, CELLS].map((by) => (letters[index + by] ?? letter) !== letter);
    const slope = above === BLOCKED || height === BLOCKED ? 0 : Math.max(-8, Math.min(8, (height - above) * 0.8));
    const [random, patch] = [(salt) => noise(x, z, salt), Math.sin(x / 5) * Math.cos(z / 7)];
    context.setTransform(cellPx, 0, 0, cellPx, column * cellPx, row * cellPx);
    PAINTERS[letter]({ context, fill, random, patch, slope, isTop, isBottom });
  });
  return picture;
}
