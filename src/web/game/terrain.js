// A map's ground: fetched a tile at a time, and painted once.

const CELLS = 32;
const BLOCKED = -32768;
const MAX_TILES = 48;

/** The same number from 0 to 1 for the same cell, every time. */
function noise(x, z, salt = 0) {
  const value = Math.sin(x * 127.1 + z * 311.7 + salt * 74.7) * 43758.5453;
  return value - Math.floor(value);
}

export class Terrain {
  #tiles = new Map();

  constructor(map) {
    this.id = map.id;
    this.cellM = map.cellM;
  }

  /** Ground that has not arrived yet counts as open: the server has the last word anyway. */
  isOpen(x, z) {
    const [column, row] = [Math.floor(x / this.cellM), Math.floor(z / this.cellM)];
    const { heights } = this.#tile(Math.floor(column / CELLS), Math.floor(row / CELLS));
    return heights?.[(row & (CELLS - 1)) * CELLS + (column & (CELLS - 1))] !== BLOCKED;
  }

  /** Draws what is within `reachM` of a point, on a context that is measured in metres. */
  draw(context, { x, z }, reachM) {
    const sideM = CELLS * this.cellM;
    const seamM = 1 / context.getTransform().a;
    for (let row = Math.floor((z - reachM) / sideM); row * sideM < z + reachM; row++) {
      for (let column = Math.floor((x - reachM) / sideM); column * sideM < x + reachM; column++) {
        const { picture } = this.#tile(column, row);
        if (picture) context.drawImage(picture, column * sideM, row * sideM, sideM + seamM, sideM + seamM);
      }
    }
  }

  #tile(column, row) {
    const key = `${column}/${row}`;
    const tile = this.#tiles.get(key) ?? this.#fetch(key, column, row);
    // A Map keeps its order, so the first is the one least lately used.
    this.#tiles.delete(key);
    this.#tiles.set(key, tile);
    if (this.#tiles.size > MAX_TILES / Math.min(1, this.cellM) ** 2)
      this.#tiles.delete(this.#tiles.keys().next().value);
    return tile;
  }

  #fetch(key, column, row) {
    const tile = {};
    fetch(`terrain/${encodeURIComponent(this.id)}/${key}`)
      .then(async (response) => {
        tile.heights = new Int16Array(await response.arrayBuffer());
        tile.picture = paint(tile.heights, column * CELLS, row * CELLS, Math.ceil(Math.min(40, this.cellM * 20)));
      })
      .catch(() => setTimeout(() => this.#tiles.delete(key), 1000));
    return tile;
  }
}

function paint(heights, firstX, firstZ, cellPx) {
  const picture = new OffscreenCanvas(CELLS * cellPx, CELLS * cellPx);
  const context = picture.getContext("2d");
  context.scale(cellPx, cellPx);
  const fill = (colour, ...box) => {
    context.fillStyle = colour;
    context.fillRect(...box);
  };
  heights.forEach((height, index) => {
    const [x, z] = [index % CELLS, Math.floor(index / CELLS)];
    const luck = (salt) => noise(firstX + x, firstZ + z, salt);
    const [above, below] = [heights[index - CELLS] ?? height, heights[index + CELLS] ?? height];
    if (height === BLOCKED) {
      fill(`hsl(200 9% ${33 + luck(0) * 4}%)`, x, z, 1, 1);
      fill("#ffffff12", x + luck(1) * 0.6, z + luck(2) * 0.6, 0.35, 0.2);
      if (above !== BLOCKED) fill("#ffffff2a", x, z, 1, 0.08);
      if (below !== BLOCKED) fill("#00000060", x, z + 0.65, 1, 0.35);
      return;
    }
    const slope = above === BLOCKED ? 0 : Math.max(-8, Math.min(8, (height - above) * 0.8));
    const patch = Math.sin((firstX + x) / 5) * Math.cos((firstZ + z) / 7);
    fill(`hsl(${96 + patch * 10} 36% ${39 + luck(0) * 2 - slope}%)`, x, z, 1, 1);
    for (let blade = 1; blade < 5; blade++) fill("#24401a38", x + luck(blade) * 0.9, z + luck(-blade) * 0.9, 0.03, 0.1);
    if (luck(5) > 0.93) fill(luck(6) > 0.5 ? "#f3e7a4" : "#e8d0ec", x + luck(7) * 0.9, z + luck(8) * 0.9, 0.07, 0.07);
    if (above === BLOCKED) fill("#00000030", x, z, 1, 0.3);
  });
  return picture;
}
