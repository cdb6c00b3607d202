// Paints a Tiled map with its own tilesets. `docs/browser.md` describes what the server sends.

import { CELLS } from "./ground.js";

const [FLIPS_X, FLIPS_Y, FLIPS_DIAGONALLY] = [2 ** 31, 2 ** 30, 2 ** 29];
const ID_BITS = 2 ** 28 - 1;
const MAX_CELL_PX = 48;

export class Art {
  #path;
  #facts;

  /** Gives null if the map has no art, or the browser cannot read one of its images. */
  static async load(mapId) {
    const path = `art/${encodeURIComponent(mapId)}`;
    try {
      const facts = await (await fetch(path)).json();
      const decode = async (sheet, index) => {
        sheet.image = await createImageBitmap(await (await fetch(`${path}/${index}`)).blob());
      };
      await Promise.all(facts?.sheets.map(decode) ?? []);
      return facts && new Art(path, facts);
    } catch {
      return null;
    }
  }

  constructor(path, facts) {
    [this.#path, this.#facts] = [path, facts];
  }

  /** The picture of one square of terrain. */
  async paint(column, row) {
    const layers = await (await fetch(`${this.#path}/${column}/${row}`)).json();
    const [width, height] = this.#facts.tilePx;
    const cellPx = Math.min(MAX_CELL_PX, width * Math.ceil(32 / width));
    const picture = new OffscreenCanvas(CELLS * cellPx, CELLS * cellPx);
    const context = Object.assign(picture.getContext("2d"), { imageSmoothingEnabled: cellPx < width });
    context.scale(cellPx / width, cellPx / height);
    context.translate(-column * CELLS * width, -row * CELLS * height);
    for (const [opacity, tiles] of layers) {
      context.globalAlpha = opacity;
      for (const [x, y, gid] of tiles) this.#stamp(context, { gid, at: [x * width, (y + 1) * height] });
    }
    context.globalAlpha = 1;
    for (const sprite of this.#facts.sprites) this.#stamp(context, sprite);
    return picture;
  }

  /** A tile stands with its lower left corner at `at`. */
  #stamp(context, { gid, at, size, rotation = 0 }) {
    const sheet = this.#facts.sheets.findLast(({ firstGid }) => firstGid <= (gid & ID_BITS));
    if (!sheet) return;
    const cut = cutOf(sheet, (gid & ID_BITS) - sheet.firstGid);
    const [width, height] = size?.[0] ? size : cut.slice(2);
    context.save();
    context.translate(at[0] + sheet.offset[0], at[1] + sheet.offset[1]);
    context.rotate((rotation * Math.PI) / 180);
    context.translate(width / 2, -height / 2);
    context.scale(gid & FLIPS_X ? -1 : 1, gid & FLIPS_Y ? -1 : 1);
    if (gid & FLIPS_DIAGONALLY) context.transform(0, 1, 1, 0, 0, 0);
    context.drawImage(sheet.image, ...cut, -width / 2, -height / 2, width, height);
    context.restore();
  }
}

/** The left, top, width and height of a tile in its image. */
function cutOf({ image, tilePx, margin, spacing }, index) {
  if (!tilePx) return [0, 0, image.width, image.height];
  const [across, down] = tilePx.map((px) => px + spacing);
  const columns = Math.max(1, Math.floor((image.width - margin + spacing) / across));
  return [margin + (index % columns) * across, margin + Math.floor(index / columns) * down, ...tilePx];
}
