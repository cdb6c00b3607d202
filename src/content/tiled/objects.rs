//! An object of a map, with all that it has from its template, its tile and its class.

use glam::{Affine2, Vec2};

use super::art::Sprite;
use super::includes::Includes;
use super::node::{Fault, Node};
use super::project::{Classes, Usage};
use super::properties::Properties;
use super::shapes::{SHAPE_KEYS, Shape, placement};
use super::tiles::ID_BITS;
use super::tilesets::{Tile, Tilesets};
use super::wall_names::wall_flag;

pub struct Object<'a> {
    pub class: String,
    pub properties: Properties,
    /// The outline, in the map's pixels. A tile object's outline is the edge of its image.
    pub outline: Shape,
    shown: Option<ShownTile<'a>>,
}

#[derive(Clone, Copy)]
struct ShownTile<'a> {
    tile: Tile<'a>,
    size: Vec2,
    /// From the top left of the object's box to the map's pixels.
    to_map: Affine2,
}

/// An instance of a template: the template's object, less what the instance overrides.
pub fn instance(mut template: Node, own: &Node) -> Result<Node, Fault> {
    let mut hidden = vec!["id", "x", "y"];
    if own.class().is_some() {
        hidden.extend(["class", "type"]);
    }
    if SHAPE_KEYS.iter().any(|key| own.get(key).is_some_and(|value| value != "false")) {
        hidden.extend(SHAPE_KEYS);
    }
    template.attributes.retain(|key, _| !hidden.contains(&key.as_str()));
    let has_size = own.size("width", "height")?.is_some();
    for (key, value) in &own.attributes {
        let is_unset = match key.as_str() {
            "width" | "height" => !has_size,
            "gid" => value == "0",
            _ => value.is_empty(),
        };
        if !is_unset {
            template.attributes.insert(key.clone(), value.clone());
        }
    }
    template.children.extend(own.children.iter().cloned());
    template.span = own.span.clone();
    Ok(template)
}

impl<'a> Object<'a> {
    /// Resolves an object on a layer with the offset `offset_px`. The object's own properties win over its tile's,
    /// and its tile's over its class's.
    pub fn resolve(
        node: &Node,
        offset_px: Vec2,
        tilesets: &'a Tilesets,
        classes: &Classes,
        includes: &mut Includes,
    ) -> Result<Self, Fault> {
        let tile = node.whole::<u32>("gid")?.filter(|gid| gid & ID_BITS != 0).map(|gid| tilesets.tile(gid));
        let definition = tile.and_then(|tile| tile.definition);
        let class = node.class().or(definition.map(|it| it.class.as_str())).unwrap_or_default();
        includes.count(class.len(), node)?;
        let mut properties = Properties::of(node);
        includes.inherit(&mut properties, definition.map(|it| &it.properties), node)?;
        includes.inherit(&mut properties, classes.defaults(Usage::Object, class), node)?;
        includes.inherit(
            &mut properties,
            definition.and_then(|it| classes.defaults(Usage::Tile, &it.class)),
            node,
        )?;

        let layer = Affine2::from_translation(offset_px);
        let Some(tile) = tile else {
            return Ok(Self {
                class: class.into(),
                properties,
                outline: Shape::of(node)?.moved(layer),
                shown: None,
            });
        };
        let given = node.pair("width", "height")?;
        let size = Vec2::select(given.cmpeq(Vec2::ZERO), tile.size(), given);
        let to_map = layer * placement(node)? * Affine2::from_translation(-tile.layout.alignment * size);
        let outline = Shape::rectangle(tile.size()).moved(to_map * tile.fit(size));
        Ok(Self { class: class.into(), properties, outline, shown: Some(ShownTile { tile, size, to_map }) })
    }

    /// The shapes that the object blocks: its tile's collision shapes, or else its outline if it is a wall or its
    /// layer blocks.
    pub fn walls(&self, does_layer_block: bool) -> Vec<Shape> {
        if let Some(ShownTile { tile, size, to_map }) = self.shown
            && !tile.collision_shapes().is_empty()
        {
            let to_map = to_map * tile.fit(size);
            return tile.collision_shapes().iter().map(|shape| shape.clone().moved(to_map)).collect();
        }
        let is_wall = does_layer_block || wall_flag(&self.class, &self.properties) == Some(true);
        Vec::from_iter(is_wall.then(|| self.outline.clone()))
    }

    /// The object's sprite, or `None` if it shows no tile.
    pub fn sprite(&self, rotation: f32, opacity: f32, layers_below: usize) -> Option<Sprite> {
        let ShownTile { tile, size, to_map } = self.shown?;
        let drawn = tile.size() * tile.scale(size);
        let corner = to_map.transform_point2(tile.middle(size) + Vec2::new(-drawn.x, drawn.y) / 2.0);
        let at = corner - tile.layout.offset_px;
        Some(Sprite { gid: tile.gid, at, size: drawn, rotation, opacity, layers_below })
    }
}
