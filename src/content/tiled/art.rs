//! What a client needs to draw a Tiled map as the editor does.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec4};
use serde::Serialize;

use super::images::ImageCache;
use super::node::{Node, ParseError};
use super::tiles::{Chunk, TILE_ID_MASK};
use super::tilesets::{TilesetLayout, own_image_size};
use crate::content::checker::{Checker, Span};
use crate::world_path;

/// The farthest from its cell that a tile is looked for when a square is drawn, in cells.
const MAX_OVERHANG_CELLS: f32 = 64.0;

/// The images, tile layers and sprites of a map. `docs/browser.md` describes its JSON.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MapArt {
    pub tile_px: Vec2,
    /// The sheets, in the order of their gids.
    sheets: Vec<SpriteSheet>,
    /// The sprites, in drawing order.
    pub sprites: Vec<Sprite>,
    #[serde(skip)]
    pub layers: Vec<Arc<Layer>>,
    /// The image of each sheet.
    #[serde(skip)]
    pub images: Vec<Arc<[u8]>>,
    /// The way that a layer's tiles are drawn along each axis: 1 or -1.
    #[serde(skip)]
    render_order: IVec2,
    /// How many cells a tile may reach beyond its own, in any direction.
    #[serde(skip)]
    overhang_cells: i32,
}

/// An image, and how it is cut into tiles.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct SpriteSheet {
    first_gid: u32,
    /// The size of a tile, or `None` if the image is a single tile.
    tile_px: Option<Vec2>,
    /// The left, top, width and height of that one tile, if it is a part of the image.
    cut: Option<Vec4>,
    margin: f32,
    spacing: f32,
    offset: Vec2,
    /// The colour that is not drawn.
    transparent: Option<[u8; 3]>,
    fits_grid: bool,
    keeps_aspect: bool,
}

/// An object that shows a tile, measured in pixels.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sprite {
    pub gid: u32,
    /// The sprite's lower left corner, before its sheet's offset is added. The sprite turns about this corner.
    pub at: Vec2,
    pub size: Vec2,
    pub rotation: f32,
    pub opacity: f32,
    /// How many of the layers are drawn before it.
    pub layers_below: usize,
}

#[derive(Debug, PartialEq)]
pub struct Layer {
    pub opacity: f32,
    /// The part of the layer's offset that is left once its chunks are moved by whole cells.
    pub offset_px: Vec2,
    pub chunks: Vec<Chunk>,
}

/// A column, a row and a gid.
type TileAtCell = (i32, i32, u32);

/// The images that a map's tilesets name, by the first gid of each.
#[derive(Default)]
pub struct TilesetImages(BTreeMap<u32, TilesetImage>);

struct TilesetImage {
    sheet: SpriteSheet,
    /// The size of its tiles.
    tile_px: Vec2,
    /// The name of its file, or why it has none.
    file: Result<String, String>,
}

impl TilesetImages {
    /// Adds the images of a tileset, which is written in `file`.
    pub fn add(
        &mut self,
        tileset: &Node,
        layout: TilesetLayout,
        first_gid: u32,
        file: &str,
    ) -> Result<(), ParseError> {
        let sheet = |node: &Node, first_gid| {
            Ok::<_, ParseError>(SpriteSheet {
                first_gid,
                tile_px: None,
                cut: None,
                margin: tileset.number("margin")?,
                spacing: tileset.number("spacing")?,
                offset: layout.offset_px,
                transparent: transparent_colour(node)?,
                fits_grid: layout.fits_grid,
                keeps_aspect: layout.keeps_aspect,
            })
        };
        if let Some(file) = image_file(tileset, file) {
            let sheet = SpriteSheet { tile_px: Some(layout.tile_px), ..sheet(tileset, first_gid)? };
            self.0.insert(first_gid, TilesetImage { sheet, tile_px: layout.tile_px, file });
        }
        for tile in tileset.children_with_tag("tile") {
            let Some(file) = image_file(tile, file) else { continue };
            let gid = first_gid.saturating_add(tile.integer("id")?.unwrap_or(0));
            let tile_px = own_image_size(tile)?.unwrap_or(layout.tile_px);
            let corner = tile.vec2("x", "y")?;
            let cut = tile.size("width", "height")?.map(|size| Vec4::from((corner, size)));
            self.0
                .insert(gid, TilesetImage { sheet: SpriteSheet { cut, ..sheet(tile, gid)? }, tile_px, file });
        }
        Ok(())
    }
}

/// The image file of a tileset or a tile, or `None` if it has no image.
fn image_file(node: &Node, base: &str) -> Option<Result<String, String>> {
    if node.is_true("embeddedimage") {
        return Some(Err("an image is embedded in its tileset; save it as a file".into()));
    }
    let written = node.get("image")?;
    Some(
        world_path::resolve(base, written)
            .map_err(|_| format!("the image {written:?} is outside the world's directory")),
    )
}

fn transparent_colour(node: &Node) -> Result<Option<[u8; 3]>, ParseError> {
    let Some(text) = node.get("transparentcolor") else { return Ok(None) };
    let colour = u32::from_str_radix(text.trim_start_matches('#'), 16)
        .map_err(|_| node.error(format!("the transparent colour {text:?} must be like \"ff00ff\"")))?;
    let [_, red, green, blue] = colour.to_be_bytes();
    Ok(Some([red, green, blue]))
}

impl MapArt {
    pub(super) fn new(map: &Node) -> Result<Self, ParseError> {
        let tile_px =
            IVec2::new(map.positive_integer("tilewidth")?, map.positive_integer("tileheight")?).as_vec2();
        let render_order = map.get("renderorder").unwrap_or_default();
        let sign = |is_reversed| if is_reversed { -1 } else { 1 };
        let render_order =
            IVec2::new(sign(render_order.starts_with("left")), sign(render_order.ends_with("up")));
        Ok(Self { tile_px, render_order, ..Self::default() })
    }

    /// Loads the images that the map shows, and returns `None` if it shows none. The error names an image that cannot
    /// be read.
    pub(super) fn finish(
        mut self,
        TilesetImages(tileset_images): TilesetImages,
        images: &mut ImageCache<'_>,
        span: &Span,
        checker: &mut Checker<'_>,
    ) -> Result<Option<Self>, String> {
        let tiles =
            self.layers.iter().flat_map(|layer| &layer.chunks).flat_map(Chunk::tiles).map(|(_, gid)| gid);
        let mut used_first_gids = BTreeSet::new();
        for gid in tiles.chain(self.sprites.iter().map(|sprite| sprite.gid)) {
            used_first_gids
                .extend(tileset_images.range(..=gid & TILE_ID_MASK).next_back().map(|(first, _)| *first));
        }
        // Record unused images too, so that a copy of the map has all that the editor needs.
        for file in tileset_images.values().filter_map(|picture| picture.file.as_ref().ok()) {
            checker.source.record_dependency(file);
        }
        for TilesetImage { sheet, tile_px, file } in tileset_images.into_values() {
            if !used_first_gids.contains(&sheet.first_gid) {
                continue;
            }
            let file = file?;
            let image = images.get(&file, span, checker);
            self.images.push(image.map_err(|cause| format!("the image {file:?} cannot be read: {cause}"))?);
            let overhang_px = tile_px.max_element() + sheet.offset.abs().max_element();
            self.overhang_cells = self
                .overhang_cells
                .max((overhang_px / self.tile_px.min_element()).ceil().min(MAX_OVERHANG_CELLS) as i32);
            self.sheets.push(sheet);
        }
        Ok(Some(self).filter(|art| !art.sheets.is_empty()))
    }

    /// Shares each layer of an older content version that is unchanged.
    pub(in crate::content) fn share_unchanged_with(&mut self, old: &Self) {
        for (layer, old) in self.layers.iter_mut().zip(&old.layers) {
            if layer == old {
                *layer = old.clone();
            }
        }
    }

    /// The estimated memory of the art, without its images.
    pub(in crate::content) fn memory_bytes(&self) -> usize {
        let chunks = self.layers.iter().flat_map(|layer| &layer.chunks);
        let tiles: usize = chunks.map(|chunk| size_of::<Chunk>() + size_of_val(&chunk.gids[..])).sum();
        tiles + 2 * (size_of_val(&self.sheets[..]) + size_of_val(&self.sprites[..]) + 64 * self.layers.len())
    }

    /// For each layer from the bottom: its opacity, the tiles that may show between two cells, and its offset.
    pub fn tiles(&self, first: IVec2, last: IVec2) -> Vec<(f32, Vec<TileAtCell>, Vec2)> {
        let first = first - self.overhang_cells;
        let last = last + self.overhang_cells;
        let mut layers = Vec::new();
        for layer in &self.layers {
            let mut tiles = Vec::new();
            for chunk in &layer.chunks {
                let from = first.max(chunk.origin);
                let to = last.min(chunk.origin + chunk.size - 1);
                for y in from.y..=to.y {
                    let row = &chunk.gids[((y - chunk.origin.y) * chunk.size.x) as usize..];
                    let cells = (from.x..=to.x).map(|x| (x, y, row[(x - chunk.origin.x) as usize]));
                    tiles.extend(cells.filter(|(.., gid)| gid & TILE_ID_MASK != 0));
                }
            }
            tiles.sort_unstable_by_key(|(x, y, _)| (y * self.render_order.y, x * self.render_order.x));
            layers.push((layer.opacity, tiles, layer.offset_px));
        }
        layers
    }
}
