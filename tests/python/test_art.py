"""The game draws a Tiled map's walls on the cells that they block."""

import struct
import zlib

FLIPS_X, FLIPS_DIAGONALLY = 2**31, 2**29
# Every tile is a wall. The last has a shape on its red half, and its other half is the transparent colour.
HALF = '<objectgroup><object width="8" height="8"/></objectgroup>'
TILESETS = f"""
<tileset firstgid="1" tilewidth="8" tileheight="8" objectalignment="center">
 <tileoffset x="8" y="-8"/><tile id="0" type="wall" width="8" height="8"><image source="tiles.png"/></tile>
</tileset>
<tileset firstgid="2" tilewidth="4" tileheight="2" tilerendersize="grid">
 <tileoffset x="4" y="0"/><image source="tiles.png"/><tile id="0" type="wall"/>
</tileset>
<tileset firstgid="100" tilewidth="16" tileheight="8">
 <image source="tiles.png" trans="ff00ff"/><tile id="0">{HALF}</tile>
</tileset>"""
LAYER = [2, 0, 0, 100, 0, 0, 100 + FLIPS_X, 0, 0, 100 + FLIPS_DIAGONALLY]
MAP = f"""<map orientation="orthogonal" width="10" height="10" tilewidth="8" tileheight="8">{TILESETS}
<layer width="10" height="2"><data encoding="csv">{",".join(map(str, [0] * 10 + LAYER))}</data></layer>
<objectgroup>
 <object gid="1" x="8" y="48" width="16" height="16"/>
 <object gid="1" x="44" y="44" rotation="90"/>
 <object gid="{100 + FLIPS_X}" x="0" y="80" width="32" height="8"/>
</objectgroup></map>"""
WALLS = [[9, 0], [1, 1], [3, 1], [7, 1], [2, 3], [3, 3], [2, 4], [3, 4], [6, 6], [2, 9], [3, 9]]
PAINTED_AND_BLOCKED = """async () => {
    const { Art } = await import(new URL("art.js", document.querySelector("script[type=module][src]").src));
    const picture = await (await Art.load("yard")).paint(0, 0);
    const heights = new Int16Array(await (await fetch("terrain/yard/0/0")).arrayBuffer(), 0, 32 * 32);
    const cellPx = picture.width / 32;
    const cells = Array.from({ length: 100 }, (_, index) => [index % 10, Math.floor(index / 10)]);
    const pixel = (x, y) => picture.getContext("2d").getImageData((x + 0.5) * cellPx, (y + 0.5) * cellPx, 1, 1).data;
    return [cells.filter(([x, y]) => pixel(x, y)[3] > 0), cells.filter(([x, y]) => heights[y * 32 + x] === -32768)];
}"""


def red_and_magenta():
    """A PNG of 16 × 8 pixels."""

    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    rows = (b"\0" + b"\xff\0\0" * 8 + b"\xff\0\xff" * 8) * 8
    header = struct.pack(">IIBBBBB", 16, 8, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def test_aligned_offset_turned_and_flipped_tiles_are_drawn_where_they_block(server, visit):
    (server.directory / "tiles.png").write_bytes(red_and_magenta())
    world = 'name = "Yard"\nmaps = [{ id = "yard", tiled = "yard.tmx" }]'
    server.start({"world.toml": world, "classes.toml": 'classes = [{ id = "walker" }]', "yard.tmx": MAP})
    assert visit(server.http).evaluate(PAINTED_AND_BLOCKED) == [WALLS, WALLS]
