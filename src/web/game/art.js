// Paints a Tiled map with its own tilesets. `docs/browser.md` describes what the server sends.

import { CELLS } from "./ground.js";

const [FLIPS_X, FLIPS_Y, FLIPS_DIAGONALLY] = [2 ** 31, 2 ** 30, 2 ** 29];
const ID_BITS = 2 ** 28 - 1;
const MAX_CELL_PX = 48;

export class Art {
  #path;
  #metadata;

  /** Gives null if the map has no art, or the browser cannot read one of its images. */
  static async load(mapId) {
    const path = `art/${encodeURIComponent(mapId)}`;
    try {
      const metadata = await (await fetch(path)).json();
      const decode = async (sheet, index) => {
        const image = await createImageBitmap(await (await fetch(`${path}/${index}`)).blob());
        sheet.image = sheet.transparent ? withoutColour(image, sheet.transparent) : image;
      };
      await Promise.all(metadata?.sheets.map(decode) ?? []);
      return metadata && new Art(path, metadata);
    } catch {
      return null;
    }
  }

  constructor(path, metadata) {
    [this.#path, this.#metadata] = [path, metadata];
  }

  /** The picture of one square of terrain. */
  async paint(column, row) {
    const layers = await (await fetch(`${this.#path}/${column}/${row}`)).json();
    const [width, height] = this.#metadata.tilePx;
    const cellPx = Math.min(MAX_CELL_PX, width * Math.ceil(32 / width));
    const picture = new OffscreenCanvas(CELLS * cellPx, CELLS * cellPx);
    const context = Object.assign(picture.getContext("2d"), { imageSmoothingEnabled: cellPx < width });
    context.scale(cellPx / width, cellPx / height);
    context.translate(-column * CELLS * width, -row * CELLS * height);
    let drawn = 0;
    for (const sprite of this.#metadata.sprites) {
      while (drawn < Math.min(sprite.layersBelow, layers.length)) this.#drawLayer(context, layers[drawn++]);
      this.#drawSprite(context, sprite);
    }
    for (const layer of layers.slice(drawn)) this.#drawLayer(context, layer);
    return picture;
  }

  /** A tile stands in the lower left corner of its cell. */
  #drawLayer(context, [opacity, tiles, offset]) {
    const [cellWidth, cellHeight] = this.#metadata.tilePx;
    context.globalAlpha = opacity;
    for (const [column, row, gid] of tiles) {
      const sheet = this.#sheetOf(gid);
      if (!sheet) continue;
      const own = cutOf(sheet, gid).slice(2);
      const box = sheet.fitsGrid ? this.#metadata.tilePx : own;
      const stretch = own.map((px, axis) => box[axis] / px);
      const scale = sheet.keepsAspect ? stretch.map(() => Math.min(...stretch)) : stretch;
      const size = own.map((px, axis) => px * scale[axis]);
      const x = column * cellWidth + offset[0] + sheet.offset[0] * scale[0] + (box[0] - size[0]) / 2;
      const y = (row + 1) * cellHeight + offset[1] + sheet.offset[1] * scale[1] - (box[1] - size[1]) / 2;
      drawTile(context, sheet, { gid, x, y, size, rotation: 0 });
    }
  }

  #drawSprite(context, { gid, at, size, rotation, opacity }) {
    const sheet = this.#sheetOf(gid);
    if (!sheet) return;
    context.globalAlpha = opacity;
    drawTile(context, sheet, { gid, x: at[0] + sheet.offset[0], y: at[1] + sheet.offset[1], size, rotation });
  }

  #sheetOf(gid) {
    return this.#metadata.sheets.findLast(({ firstGid }) => firstGid <= (gid & ID_BITS));
  }
}

/** Draws a tile with its lower left corner at `x` and `y`, turned about that corner. */
function drawTile(context, sheet, { gid, x, y, size: [width, height], rotation }) {
  const isDiagonal = gid & FLIPS_DIAGONALLY;
  context.save();
  context.translate(x, y);
  context.rotate((rotation * Math.PI) / 180);
  context.translate((isDiagonal ? height : width) / 2, -(isDiagonal ? width : height) / 2);
  context.scale(gid & FLIPS_X ? -1 : 1, gid & FLIPS_Y ? -1 : 1);
  if (isDiagonal) context.transform(0, 1, 1, 0, 0, 0);
  context.drawImage(sheet.image, ...cutOf(sheet, gid), -width / 2, -height / 2, width, height);
  context.restore();
}

/** A copy of an image in which one colour is transparent. */
function withoutColour(image, [red, green, blue]) {
  const copy = new OffscreenCanvas(image.width, image.height);
  const context = copy.getContext("2d");
  context.drawImage(image, 0, 0);
  const pixels = context.getImageData(0, 0, image.width, image.height);
  const { data } = pixels;
  for (let at = 0; at < data.length; at += 4) {
    if (data[at] === red && data[at + 1] === green && data[at + 2] === blue) data[at + 3] = 0;
  }
  context.putImageData(pixels, 0, 0);
  return copy;
}

/** The left, top, width and height of a tile in its image. */
function cutOf({ image, firstGid, tilePx, cut, margin, spacing }, gid) {
  if (!tilePx) return cut ?? [0, 0, image.width, image.height];
  const index = (gid & ID_BITS) - firstGid;
  const [across, down] = tilePx.map((px) => px + spacing);
  const columns = Math.max(1, Math.floor((image.width - margin + spacing) / across));
  return [margin + (index % columns) * across, margin + Math.floor(index / columns) * down, ...tilePx];
}
