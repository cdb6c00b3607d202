// The live map, the plot of an instance's entities, and the charts. The charts start when the page is opened.

import { $, make } from "./dom.js";

const POINTS = 120;
/** The plot of entities covers whole squares of this size, so that it does not shift with every step. */
const GRID_M = 16;
/** The room around that plot, for its labels. */
const MARGIN_PX = 18;
const playersOf = ({ zones }) => zones.flatMap((zone) => zone.players);
const perSecond = (key) => (now, before) =>
  ((now[key] - before[key]) * 1000) / Math.max(1, now.clock_ms - before.clock_ms);
const MEASURES = {
  Players: (now) => new Set(playersOf(now).map(({ name }) => name)).size + now.instance_players,
  "Awake zones": (now) => now.zones.length + now.instance_zones,
  "Slowest zone's tick, ms": (now) => Math.max(now.instance_tick_ms, ...now.zones.map((zone) => zone.tick_ms)),
  "Handovers a second": perSecond("handovers"),
  "Commit, ms": (now, before) => (now.commit_ms - before.commit_ms) / Math.max(1, now.commits - before.commits),
  "Sent, kB a second": (now, before) => perSecond("sent_bytes")(now, before) / 1000,
};

/** Clears a canvas, and makes its unit a pixel of the page. */
function prepare(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return { context, width, height };
}

const charts = Object.entries(MEASURES).map(([title, measure]) => {
  const [number, canvas] = [make("b", {}, "–"), make("canvas", {})];
  $("charts").append(make("figure", {}, make("small", {}, title), number, canvas));
  return { measure, number, canvas, values: [] };
});

export function drawCharts(now, before) {
  for (const { measure, number, canvas, values } of charts) {
    // The counters start again when the server does.
    if (values.push(Math.max(0, measure(now, before))) > POINTS) values.shift();
    number.textContent = values.at(-1).toLocaleString("en", { maximumFractionDigits: values.at(-1) < 10 ? 2 : 0 });
    const { context, width, height } = prepare(canvas);
    const [top, step] = [Math.max(...values) * 1.1 || 1, width / Math.max(20, values.length - 1)];
    for (const [index, value] of values.entries()) context.lineTo(index * step, (height - 1) * (1 - value / top));
    Object.assign(context, { strokeStyle: "#7cc4f0", lineWidth: 1.5, fillStyle: "#7cc4f022" }).stroke();
    context.lineTo((values.length - 1) * step, height);
    context.lineTo(0, height);
    context.fill();
  }
}

export function drawMap({ maps, zones, zone_size_m: sideM, tick_ms: tickMs }, mapId, selectedPlayer) {
  const { context, width, height } = prepare($("map"));
  const { min, max } = maps.find(({ id }) => id === mapId);
  const [first, last] = [min.map((at) => Math.floor(at / sideM)), max.map((at) => Math.ceil(at / sideM))];
  const side = Math.min(width / (last[0] - first[0]), height / (last[1] - first[1]));
  context.translate((width - (last[0] + first[0]) * side) / 2, (height - (last[1] + first[1]) * side) / 2);
  const square = (column, row, colour) => {
    context.fillStyle = colour;
    context.fillRect(column * side + 0.5, row * side + 0.5, side - 1, side - 1);
  };
  for (let column = first[0]; column < last[0]; column++) {
    for (let row = first[1]; row < last[1]; row++) square(column, row, "#232b32");
  }
  const awake = zones.filter(({ map }) => map === mapId);
  context.font = "11px system-ui, sans-serif";
  for (const { column, row, tick_ms: tookMs, players, soft_cap: cap, node } of awake) {
    square(column, row, `hsl(${130 * (1 - Math.min(1, Math.sqrt((4 * tookMs) / tickMs)))} 38% 30%)`);
    Object.assign(context, { fillStyle: "#ffffffb0", strokeStyle: "#ff6b5e", lineWidth: 3 });
    if (cap && players.length >= cap) context.strokeRect(column * side + 2, row * side + 2, side - 4, side - 4);
    if (node && side > 36) context.fillText(node, column * side + 5, (row + 1) * side - 6, side - 10);
    const label = `${column},${row}${side > 110 ? ` · ${players.length} · ${tookMs.toFixed(1)} ms` : ""}`;
    if (side > 36) context.fillText(label, column * side + 5, row * side + 14);
  }
  for (const { name, x, z } of playersOf({ zones: awake }).sort(
    (a, b) => (a.name === selectedPlayer) - (b.name === selectedPlayer),
  )) {
    const size = name === selectedPlayer ? 9 : 3;
    context.fillStyle = name === selectedPlayer ? "#ffd24d" : "#dff0ff";
    context.fillRect((x / sideM) * side - size / 2, (z / sideM) * side - size / 2, size, size);
  }
}

/** The grid lines on either side of all the coordinates. */
function gridRange(coordinates) {
  const first = Math.floor(Math.min(...coordinates) / GRID_M);
  const last = Math.floor(Math.max(...coordinates) / GRID_M) + 1;
  return [first * GRID_M, last * GRID_M];
}

function entityColour({ name, is_player: isPlayer, is_dead: isDead }, selectedPlayer) {
  if (isPlayer && name === selectedPlayer) return "#ffd24d";
  if (isDead) return "#6b767d";
  return isPlayer ? "#dff0ff" : "#f0955a";
}

/** Plots the area that the entities are in, with the coordinates of two of its corners. */
export function drawEntities(canvas, entities, selectedPlayer) {
  const { context, width, height } = prepare(canvas);
  if (entities.length === 0) return;
  const [minX, maxX] = gridRange(entities.map(({ x }) => x));
  const [minZ, maxZ] = gridRange(entities.map(({ z }) => z));
  const pxPerM = Math.min((width - 2 * MARGIN_PX) / (maxX - minX), (height - 2 * MARGIN_PX) / (maxZ - minZ));
  const [areaWidth, areaHeight] = [(maxX - minX) * pxPerM, (maxZ - minZ) * pxPerM];
  context.translate((width - areaWidth) / 2, (height - areaHeight) / 2);
  context.fillStyle = "#232b32";
  context.fillRect(0, 0, areaWidth, areaHeight);
  Object.assign(context, { font: "11px system-ui, sans-serif", fillStyle: "#93a0a8" });
  context.fillText(`${minX}, ${minZ}`, 0, -5);
  context.textAlign = "right";
  context.fillText(`${maxX}, ${maxZ}`, areaWidth, areaHeight + 13);
  // Players are drawn last, so that nothing hides them.
  for (const entity of entities.toSorted((a, b) => a.is_player - b.is_player)) {
    const size = entity.is_player ? 7 : 4;
    context.fillStyle = entityColour(entity, selectedPlayer);
    context.fillRect((entity.x - minX) * pxPerM - size / 2, (entity.z - minZ) * pxPerM - size / 2, size, size);
  }
}
