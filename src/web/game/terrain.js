// The picture of a map's ground: fetched a tile at a time, and painted once.

import { Art } from "./art.js";
import { CELLS, paint } from "./ground.js";

const MAX_TILES = 48;

export class Terrain {
  #tiles = new Map();
  #oldTiles = new Map();
  #art;

  constructor(map) {
    this.id = map.id;
    this.cellM = map.cellM;
    this.#art = Art.load(map.id);
  }

  /** Fetches everything again, since the world may have changed. The old pictures are drawn until the new ones come. */
  refresh() {
    this.#art = Art.load(this.id);
    this.#oldTiles = this.#tiles;
    this.#tiles = new Map();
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
    const tile = { picture: this.#oldTiles.get(key)?.picture };
    this.#oldTiles.delete(key);
    fetch(`terrain/${encodeURIComponent(this.id)}/${key}`)
      .then(async (response) => {
        const bytes = await response.arrayBuffer();
        const heights = new Int16Array(bytes, 0, CELLS ** 2);
        const letters = new TextDecoder().decode(bytes.slice(heights.byteLength));
        const cellPx = Math.ceil(Math.min(40, this.cellM * 20));
        tile.picture =
          (await (await this.#art)?.paint(column, row)) ??
          paint({ heights, letters }, column * CELLS, row * CELLS, cellPx);
      })
      .catch(() => setTimeout(() => this.#tiles.delete(key), 1000));
    return tile;
  }
}
