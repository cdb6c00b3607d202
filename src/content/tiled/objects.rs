//! An object of a map, with all that it has from its template, its tile and its class.

use glam::{Affine2, Vec2};

use super::art::Sprite;
use super::includes::IncludeLoader;
use super::node::{Node, ParseError};
use super::project::{ClassUsage, CustomClasses};
use super::properties::Properties;
use super::shapes::{SHAPE_KEYS, Shape, object_transform};
use super::tiles::TILE_ID_MASK;
use super::tilesets::{Tile, Tilesets};
use super::wall_names::wall_flag;

pub struct ResolvedObject<'a> {
    pub class: String,
    pub properties: Properties,
    /// The outline, in the map's pixels. A tile object's outline is the edge of its image.
    pub outline: Shape,
    placed_tile: Option<PlacedTile<'a>>,
}

#[derive(Clone, Copy)]
struct PlacedTile<'a> {
    tile: Tile<'a>,
    size: Vec2,
    /// From the top left of the object's box to the map's pixels.
    to_map: Affine2,
}

/// An instance of a template: the template's object, less what the instance overrides.
pub fn instantiate_template(mut template: Node, instance: &Node) -> Result<Node, ParseError> {
    let mut overridden_keys = vec!["id", "x", "y"];
    if instance.class().is_some() {
        overridden_keys.extend(["class", "type"]);
    }
    if SHAPE_KEYS.iter().any(|key| instance.get(key).is_some_and(|value| value != "false")) {
        overridden_keys.extend(SHAPE_KEYS);
    }
    template.attributes.retain(|key, _| !overridden_keys.contains(&key.as_str()));
    let has_size = instance.size("width", "height")?.is_some();
    for (key, value) in &instance.attributes {
        let is_unset = match key.as_str() {
            "width" | "height" => !has_size,
            "gid" => value == "0",
            _ => value.is_empty(),
        };
        if !is_unset {
            template.attributes.insert(key.clone(), value.clone());
        }
    }
    template.children.extend(instance.children.iter().cloned());
    template.span = instance.span.clone();
    Ok(template)
}

impl<'a> ResolvedObject<'a> {
    /// Resolves an object on a layer with the offset `offset_px`. The object's own properties win over its tile's,
    /// and its tile's over its class's.
    pub fn resolve(
        node: &Node,
        offset_px: Vec2,
        tilesets: &'a Tilesets,
        classes: &CustomClasses,
        includes: &mut IncludeLoader,
    ) -> Result<Self, ParseError> {
        let tile =
            node.integer::<u32>("gid")?.filter(|gid| gid & TILE_ID_MASK != 0).map(|gid| tilesets.tile(gid));
        let definition = tile.and_then(|tile| tile.definition);
        let class = node.class().or(definition.map(|it| it.class.as_str())).unwrap_or_default();
        includes.charge_bytes(class.len(), node)?;
        let mut properties = Properties::of(node);
        includes.inherit(&mut properties, definition.map(|it| &it.properties), node)?;
        includes.inherit(&mut properties, classes.defaults(ClassUsage::Object, class), node)?;
        includes.inherit(
            &mut properties,
            definition.and_then(|it| classes.defaults(ClassUsage::Tile, &it.class)),
            node,
        )?;

        let layer = Affine2::from_translation(offset_px);
        let Some(tile) = tile else {
            return Ok(Self {
                class: class.into(),
                properties,
                outline: Shape::of(node)?.transformed(layer),
                placed_tile: None,
            });
        };
        let given = node.vec2("width", "height")?;
        let size = Vec2::select(given.cmpeq(Vec2::ZERO), tile.size(), given);
        let to_map =
            layer * object_transform(node)? * Affine2::from_translation(-tile.layout.alignment * size);
        let outline = Shape::rectangle(tile.size()).transformed(to_map * tile.image_to_box(size));
        Ok(Self {
            class: class.into(),
            properties,
            outline,
            placed_tile: Some(PlacedTile { tile, size, to_map }),
        })
    }

    /// The shapes that the object blocks: its tile's collision shapes, or else its outline if it is a wall or its
    /// layer blocks.
    pub fn wall_shapes(&self, does_layer_block: bool) -> Vec<Shape> {
        if let Some(PlacedTile { tile, size, to_map }) = self.placed_tile
            && !tile.collision_shapes().is_empty()
        {
            let to_map = to_map * tile.image_to_box(size);
            return tile.collision_shapes().iter().map(|shape| shape.clone().transformed(to_map)).collect();
        }
        let is_wall = does_layer_block || wall_flag(&self.class, &self.properties) == Some(true);
        Vec::from_iter(is_wall.then(|| self.outline.clone()))
    }

    /// The object's sprite, or `None` if it shows no tile.
    pub fn sprite(&self, rotation: f32, opacity: f32, layers_below: usize) -> Option<Sprite> {
        let PlacedTile { tile, size, to_map } = self.placed_tile?;
        let drawn = tile.size() * tile.scale(size);
        let corner = to_map.transform_point2(tile.image_centre(size) + Vec2::new(-drawn.x, drawn.y) / 2.0);
        let at = corner - tile.layout.offset_px;
        Some(Sprite { gid: tile.gid, at, size: drawn, rotation, opacity, layers_below })
    }
}
