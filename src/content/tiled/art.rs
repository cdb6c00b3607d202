//! What a client needs to draw a Tiled map as the editor does.

use std::collections::{BTreeMap, BTreeSet};

use glam::{IVec2, Vec2};
use serde::Serialize;

use super::node::{Fault, Node};
use super::tiles::{Chunk, ID_BITS};
use crate::content::checker::Checker;
use crate::content::source::{Size, beside};

/// `docs/browser.md` describes it as JSON.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Art {
    pub tile_px: Vec2,
    /// In the order of their gids.
    sheets: Vec<Sheet>,
    pub sprites: Vec<Sprite>,
    #[serde(skip)]
    pub layers: Vec<Layer>,
    /// By sheet.
    #[serde(skip)]
    pub images: Vec<Vec<u8>>,
}

/// An image, and how it is cut into tiles.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Sheet {
    first_gid: u32,
    /// `None` if it is all one tile.
    tile_px: Option<Vec2>,
    margin: f32,
    spacing: f32,
    offset: Vec2,
}

/// An object that shows a tile. It is in pixels.
#[derive(Debug, Serialize)]
pub struct Sprite {
    pub gid: u32,
    pub at: Vec2,
    pub size: Vec2,
    pub rotation: f32,
}

#[derive(Debug)]
pub struct Layer {
    pub opacity: f32,
    pub chunks: Vec<Chunk>,
}

/// A column, a row and a gid.
type Tile = (i32, i32, u32);

/// The images that a map's tilesets name, by the first gid of each.
#[derive(Default)]
pub struct Gallery(BTreeMap<u32, (Sheet, String, Option<String>)>);

impl Gallery {
    pub fn add(&mut self, tileset: &Node, first_gid: u32, file: &str) -> Result<(), Fault> {
        let pair = |node: &Node, x, y| Ok::<_, Fault>(Vec2::new(node.number(x)?, node.number(y)?));
        let offset = tileset.all("tileoffset").next().map_or(Ok(Vec2::ZERO), |it| pair(it, "x", "y"))?;
        let (margin, spacing) = (tileset.number("margin")?, tileset.number("spacing")?);
        let mut add = |node: &Node, first_gid, tile_px| {
            if let Some(image) = node.get("image") {
                let sheet = Sheet { first_gid, tile_px, margin, spacing, offset };
                self.0.insert(first_gid, (sheet, image.into(), beside(file, image).ok()));
            }
        };
        add(tileset, first_gid, Some(pair(tileset, "tilewidth", "tileheight")?));
        for tile in tileset.all("tile") {
            add(tile, first_gid.saturating_add(tile.whole("id")?.unwrap_or(0)), None);
        }
        Ok(())
    }
}

impl Art {
    /// `None` if it shows nothing, or an image that it shows is missing. The error names that image.
    pub(super) fn finish(
        mut self,
        Gallery(mut gallery): Gallery,
        checker: &Checker<'_>,
    ) -> Result<Option<Self>, String> {
        let tiles =
            self.layers.iter().flat_map(|layer| &layer.chunks).flat_map(Chunk::tiles).map(|(_, gid)| gid);
        let mut shown = BTreeSet::new();
        for gid in tiles.chain(self.sprites.iter().map(|sprite| sprite.gid)) {
            shown.extend(gallery.range(..=gid & ID_BITS).next_back().map(|(first, _)| *first));
        }
        let mut missing = None;
        // Those that are not shown are read too, so that a copy of the map has all that the editor needs.
        while let Some((first_gid, (sheet, written, name))) = gallery.pop_first() {
            let name = name.ok_or("it is outside the world's directory".to_owned());
            match name
                .and_then(|name| checker.source.bytes(&name, Size::Image).map_err(|error| error.to_string()))
            {
                _ if !shown.contains(&first_gid) => {}
                Ok(bytes) => {
                    self.sheets.push(sheet);
                    self.images.push(bytes.into());
                }
                Err(cause) => {
                    missing = missing.or(Some(format!("the image {written:?} cannot be read: {cause}")))
                }
            }
        }
        missing.map_or(Ok(Some(self).filter(|art| !art.sheets.is_empty())), Err)
    }

    /// For each layer from the bottom, its opacity and its tiles between two cells.
    pub fn tiles(&self, first: IVec2, last: IVec2) -> Vec<(f32, Vec<Tile>)> {
        let within = |chunk: &Chunk| {
            let (from, to) = (first.max(chunk.origin), last.min(chunk.origin + chunk.size - 1));
            let gid = |x: i32, y: i32| {
                chunk.gids[((y - chunk.origin.y) * chunk.size.x + x - chunk.origin.x) as usize]
            };
            let cells = (from.y..=to.y).flat_map(|y| (from.x..=to.x).map(move |x| (x, y)));
            cells.map(|(x, y)| (x, y, gid(x, y))).filter(|(.., gid)| gid & ID_BITS != 0).collect::<Vec<_>>()
        };
        let layer = |layer: &Layer| {
            let mut tiles: Vec<_> = layer.chunks.iter().flat_map(within).collect();
            tiles.sort_unstable_by_key(|(x, y, _)| (*y, *x));
            (layer.opacity, tiles)
        };
        self.layers.iter().map(layer).collect()
    }
}
