// A map's ground: fetched a tile at a time, and painted once.

import { Art } from "./art.js";
import { BLOCKED, CELLS, paint } from "./ground.js";

const MAX_TILES = 48;

export class Terrain {
  #tiles = new Map();
  #art;

  constructor(map) {
    this.id = map.id;
    this.cellM = map.cellM;
    this.#art = Art.load(map.id);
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
        const bytes = await response.arrayBuffer();
        tile.heights = new Int16Array(bytes, 0, CELLS ** 2);
        tile.letters = new TextDecoder().decode(bytes.slice(tile.heights.byteLength));
        const cellPx = Math.ceil(Math.min(40, this.cellM * 20));
        tile.picture =
          (await (await this.#art)?.paint(column, row)) ?? paint(tile, column * CELLS, row * CELLS, cellPx);
      })
      .catch(() => setTimeout(() => this.#tiles.delete(key), 1000));
    return tile;
  }
}
