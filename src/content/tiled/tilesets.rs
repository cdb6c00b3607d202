//! A map's tilesets: what each tile means, and where it is drawn.

use std::collections::BTreeMap;

use glam::{Affine2, Mat2, Vec2};

use super::includes::IncludeLoader;
use super::node::{Node, ParseError};
use super::project::{ClassUsage, CustomClasses};
use super::properties::Properties;
use super::shapes::Shape;
use super::tiles::{FLIP_DIAGONAL_BIT, FLIP_X_BIT, FLIP_Y_BIT, TILE_ID_MASK};
use super::wall_names::wall_flag;

const BOTTOM_LEFT: Vec2 = Vec2::Y;

pub struct Tilesets {
    cell_px: Vec2,
    by_first_gid: BTreeMap<u32, Tileset>,
    /// Stands in for the tileset of a gid that has none.
    fallback: Tileset,
}

/// How a tileset's tiles are placed.
#[derive(Clone, Copy)]
pub struct TilesetLayout {
    pub tile_px: Vec2,
    pub offset_px: Vec2,
    /// The point of a tile object that its position gives, from (0, 0) at the top left to (1, 1).
    pub alignment: Vec2,
    /// Whether a layer draws each tile at the size of a cell.
    pub fits_grid: bool,
    /// Whether a tile that is drawn at another size keeps its proportions.
    pub keeps_aspect: bool,
}

struct Tileset {
    layout: TilesetLayout,
    /// The tiles that the tileset defines explicitly, by id.
    tiles: BTreeMap<u32, TileDefinition>,
}

pub struct TileDefinition {
    pub class: String,
    /// The tile's own properties, without its class's defaults.
    pub properties: Properties,
    is_flagged_as_wall: bool,
    shapes: Vec<Shape>,
    size: Vec2,
}

/// A tile as a layer or an object uses it.
#[derive(Clone, Copy)]
pub struct Tile<'a> {
    /// The gid, including its flip bits.
    pub gid: u32,
    pub layout: &'a TilesetLayout,
    pub definition: Option<&'a TileDefinition>,
    cell_px: Vec2,
}

impl TilesetLayout {
    fn default_for(tile_px: Vec2) -> Self {
        Self { tile_px, offset_px: Vec2::ZERO, alignment: BOTTOM_LEFT, fits_grid: false, keeps_aspect: false }
    }

    fn of(tileset: &Node, cell_px: Vec2) -> Result<Self, ParseError> {
        Ok(Self {
            tile_px: tileset.size("tilewidth", "tileheight")?.unwrap_or(cell_px),
            offset_px: tileset
                .children_with_tag("tileoffset")
                .next()
                .map_or(Ok(Vec2::ZERO), |it| it.vec2("x", "y"))?,
            alignment: alignment(tileset)?,
            fits_grid: tileset.get("tilerendersize") == Some("grid"),
            keeps_aspect: tileset.get("fillmode") == Some("preserve-aspect-fit"),
        })
    }
}

fn alignment(tileset: &Node) -> Result<Vec2, ParseError> {
    Ok(match tileset.get("objectalignment").unwrap_or("unspecified") {
        "topleft" => Vec2::new(0.0, 0.0),
        "top" => Vec2::new(0.5, 0.0),
        "topright" => Vec2::new(1.0, 0.0),
        "left" => Vec2::new(0.0, 0.5),
        "center" => Vec2::new(0.5, 0.5),
        "right" => Vec2::new(1.0, 0.5),
        "bottomleft" | "unspecified" => BOTTOM_LEFT,
        "bottom" => Vec2::new(0.5, 1.0),
        "bottomright" => Vec2::new(1.0, 1.0),
        other => {
            return Err(tileset.error(format!("`objectalignment` is {other:?}, which Tiled does not write")));
        }
    })
}

/// The size of a tile that has an image, or a part of one, to itself.
pub fn own_image_size(tile: &Node) -> Result<Option<Vec2>, ParseError> {
    Ok(tile.size("width", "height")?.or(tile.size("imagewidth", "imageheight")?))
}

impl Tilesets {
    pub fn new(cell_px: Vec2) -> Self {
        let fallback = Tileset { layout: TilesetLayout::default_for(cell_px), tiles: BTreeMap::new() };
        Self { cell_px, by_first_gid: BTreeMap::new(), fallback }
    }

    pub fn add(
        &mut self,
        tileset: &Node,
        first_gid: u32,
        classes: &CustomClasses,
        includes: &mut IncludeLoader,
    ) -> Result<TilesetLayout, ParseError> {
        let layout = TilesetLayout::of(tileset, self.cell_px)?;
        let mut tiles = BTreeMap::new();
        for tile in tileset.children_with_tag("tile") {
            let class = tile.class().unwrap_or_default();
            let properties = Properties::of(tile);
            let mut resolved = properties.clone();
            includes.inherit(&mut resolved, classes.defaults(ClassUsage::Tile, class), tile)?;
            let size = own_image_size(tile)?.unwrap_or(layout.tile_px);
            let definition = TileDefinition {
                class: class.into(),
                properties,
                is_flagged_as_wall: wall_flag(class, &resolved) == Some(true),
                shapes: collision_shapes(tile, size)?,
                size,
            };
            tiles.insert(tile.integer("id")?.unwrap_or(0), definition);
        }
        self.by_first_gid.insert(first_gid, Tileset { layout, tiles });
        Ok(layout)
    }

    pub fn tile(&self, gid: u32) -> Tile<'_> {
        let id = gid & TILE_ID_MASK;
        let (first_gid, tileset) = self.by_first_gid.range(..=id).next_back().unwrap_or((&0, &self.fallback));
        Tile {
            gid,
            layout: &tileset.layout,
            definition: tileset.tiles.get(&(id - first_gid)),
            cell_px: self.cell_px,
        }
    }
}

/// A tile's collision shapes, in the pixels of its image.
fn collision_shapes(tile: &Node, size: Vec2) -> Result<Vec<Shape>, ParseError> {
    let mut shapes = Vec::new();
    for group in tile.children_with_tag("objectgroup") {
        let offset = Affine2::from_translation(group.vec2("offsetx", "offsety")?);
        for object in group.children_with_tag("object") {
            // A template is not read here, so it stands for the whole tile.
            let shape = match object.get("template") {
                Some(_) => Shape::rectangle(size),
                None => Shape::of(object)?.transformed(offset),
            };
            shapes.push(shape);
        }
    }
    Ok(shapes)
}

impl<'a> Tile<'a> {
    /// Whether the tile blocks, whichever layer it is on.
    pub fn is_wall(self) -> bool {
        self.definition.is_some_and(|it| it.is_flagged_as_wall || !it.shapes.is_empty())
    }

    pub fn collision_shapes(self) -> &'a [Shape] {
        self.definition.map_or(&[], |it| &it.shapes)
    }

    /// The size of its image.
    pub fn size(self) -> Vec2 {
        self.definition.map_or(self.layout.tile_px, |it| it.size)
    }

    pub fn size_on_layer(self) -> Vec2 {
        if self.layout.fits_grid { self.cell_px } else { self.size() }
    }

    /// Whether a layer draws the tile within its own cell.
    pub fn fills_cell(self) -> bool {
        self.layout.offset_px == Vec2::ZERO && self.size_on_layer().cmple(self.cell_px).all()
    }

    /// How much its image is stretched to be drawn in a box of this size.
    pub fn scale(self, size: Vec2) -> Vec2 {
        let scale = size / self.size();
        if self.layout.keeps_aspect { Vec2::splat(scale.min_element()) } else { scale }
    }

    /// Where the middle of its image is drawn, from the top left of a box of this size.
    pub fn image_centre(self, size: Vec2) -> Vec2 {
        size / 2.0 + self.layout.offset_px * self.scale(size)
    }

    /// The transform from the pixels of the tile's image to those of a box of this size that it is drawn in.
    pub fn image_to_box(self, size: Vec2) -> Affine2 {
        let sign = |bit: u32| if self.gid & bit == 0 { 1.0 } else { -1.0 };
        let mut flip_matrix = Mat2::from_diagonal(Vec2::new(sign(FLIP_X_BIT), sign(FLIP_Y_BIT)));
        let mut middle = self.image_centre(size);
        if self.gid & FLIP_DIAGONAL_BIT != 0 {
            flip_matrix *= Mat2::from_cols(Vec2::Y, Vec2::X);
            // Its sides are swapped, and its lower left corner stays where it was.
            middle += (size.y - size.x) / 2.0;
        }
        Affine2::from_mat2_translation(flip_matrix * Mat2::from_diagonal(self.scale(size)), middle)
            * Affine2::from_translation(-self.size() / 2.0)
    }
}
