//! Decodes a layer's tiles.

use std::io::{self, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::{GzDecoder, ZlibDecoder};
use glam::IVec2;
use ruzstd::decoding::StreamingDecoder;

use super::node::{Node, ParseError, parse_integer};

/// The most tiles in all of one map's layers: 128 MiB, unpacked.
const MAX_TILES: u64 = 1 << 25;
/// The bits of a gid that give the tile. The higher bits say how the tile is flipped or turned.
pub const TILE_ID_MASK: u32 = (1 << 28) - 1;
pub const FLIP_X_BIT: u32 = 1 << 31;
pub const FLIP_Y_BIT: u32 = 1 << 30;
pub const FLIP_DIAGONAL_BIT: u32 = 1 << 29;

/// A rectangle of tiles: all of a finite map's layer, or a piece of an infinite one's.
#[derive(Debug, PartialEq)]
pub struct Chunk {
    pub origin: IVec2,
    pub size: IVec2,
    pub gids: Vec<u32>,
}

impl Chunk {
    /// The cell and gid of each tile that is not empty.
    pub fn tiles(&self) -> impl Iterator<Item = (IVec2, u32)> {
        let cell = |index: i32| self.origin + IVec2::new(index % self.size.x, index / self.size.x);
        (0..)
            .zip(&self.gids)
            .filter(|(_, gid)| *gid & TILE_ID_MASK != 0)
            .map(move |(index, gid)| (cell(index), *gid))
    }
}

/// Decodes a layer's chunks, and adds their tiles to `total_tiles`, the map's running total.
pub fn decode_chunks(
    layer: &Node,
    is_infinite: bool,
    shift: IVec2,
    total_tiles: &mut u64,
) -> Result<Vec<Chunk>, ParseError> {
    let mut chunk_nodes: Vec<_> = layer.children_with_tag("chunk").collect();
    // An empty layer of an infinite map has no chunks.
    if chunk_nodes.is_empty() && !(is_infinite && layer.text.trim().is_empty()) {
        chunk_nodes.push(layer);
    }
    let chunk = |chunk_node: &Node| {
        let size = IVec2::new(chunk_node.positive_integer("width")?, chunk_node.positive_integer("height")?);
        let expected = size.as_u64vec2().element_product();
        *total_tiles += expected;
        if *total_tiles > MAX_TILES {
            return Err(
                chunk_node.error(format!("the map's layers hold more than the limit of {MAX_TILES} tiles"))
            );
        }
        let mut gids =
            decode_gids(&chunk_node.text, layer, expected as usize).map_err(|why| chunk_node.error(why))?;
        gids.shrink_to_fit();
        let origin = IVec2::new(chunk_node.number("x")? as i32, chunk_node.number("y")? as i32) + shift;
        Ok(Chunk { origin, size, gids })
    };
    chunk_nodes.into_iter().map(chunk).collect()
}

/// Decodes gids. Reads at most one tile more than `expected`, whatever the data would unpack to.
fn decode_gids(text: &str, layer: &Node, expected: usize) -> Result<Vec<u32>, String> {
    let gids: Vec<u32> = match layer.get("encoding") {
        None | Some("csv") => {
            let gid = |text: &str| {
                parse_integer(text).map_err(|_| format!("found {text:?} among this layer's tiles"))
            };
            let numbers = text.split([',', '\n']).map(str::trim).filter(|text| !text.is_empty());
            numbers.take(expected + 1).map(gid).collect::<Result<_, _>>()?
        }
        Some("base64") => {
            let packed = STANDARD.decode(text.split_whitespace().collect::<String>());
            let packed = packed.map_err(|error| format!("this layer is not valid base64: {error}"))?;
            let bytes = decompress(&packed, layer.get("compression"), 4 * (expected as u64 + 1));
            let bytes = bytes.map_err(|error| format!("this layer cannot be unpacked: {error}"))?;
            bytes.as_chunks().0.iter().map(|gid| u32::from_le_bytes(*gid)).collect()
        }
        Some(other) => return Err(format!("the encoding {other:?} is not csv or base64")),
    };
    match gids.len() {
        found if found > expected => {
            Err(format!("this layer has more than the {expected} tiles that its size holds"))
        }
        found if found < expected => {
            Err(format!("this layer has {found} tiles, and its size needs {expected}"))
        }
        _ => Ok(gids),
    }
}

fn decompress(packed: &[u8], compression: Option<&str>, max_bytes: u64) -> io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = match compression {
        None => Box::new(packed),
        Some("zlib") => Box::new(ZlibDecoder::new(packed)),
        Some("gzip") => Box::new(GzDecoder::new(packed)),
        Some("zstd") => Box::new(StreamingDecoder::new(packed).map_err(io::Error::other)?),
        Some(other) => return Err(io::Error::other(format!("{other:?} is not zlib, gzip or zstd"))),
    };
    let mut bytes = Vec::new();
    reader.take(max_bytes).read_to_end(&mut bytes).map(|_| bytes)
}
