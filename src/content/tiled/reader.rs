//! Walks a map's tilesets, layers and objects, and gathers its walls, art and objects.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};

use super::art::{Art, Layer, Sprite, TilesetImages};
use super::images::Images;
use super::includes::{Included, Includes};
use super::node::{Fault, Node};
use super::objects::{self, Object};
use super::project::{self, Classes, Usage};
use super::properties::Properties;
use super::tiles::{self, Chunk, ID_BITS};
use super::tilesets::Tilesets;
use super::wall_names::{LayerName, wall_flag};
use super::walls::Walls;
use super::{Loaded, MapObject, Role};
use crate::content::checker::Checker;
use crate::model::Rect;
use crate::nav::Terrain;
use crate::spelling::hint;
use crate::world_path;

const MAX_CELLS: u64 = 1 << 24;
/// The number of gids given to a tileset that only a template names. They count down from the last gid, which no
/// map's own tilesets reach.
const SPARE_GIDS: u32 = 1 << 18;
const MAX_TILESETS: usize = 512;

pub struct Reader<'a, 's> {
    name: &'a str,
    /// The layer that `world.toml` names as the walls. If it is given, no other layer blocks because of its name.
    collision_layer: Option<&'a str>,
    cell_m: f32,
    is_infinite: bool,
    checker: &'a mut Checker<'s>,
    includes: Includes,
    classes: Classes,
    tilesets: Tilesets,
    /// The first gid of each tileset that has a file.
    first_gids: BTreeMap<String, u32>,
    /// Each template's object, with the size of its file.
    templates: BTreeMap<String, (Node, usize)>,
    /// The number of tiles in all layers so far.
    tile_count: u64,
    layer_names: Vec<String>,
    /// The lowest cell of any chunk, and the cell after the highest.
    extent: Option<(IVec2, IVec2)>,
    walls: Walls,
    tileset_images: TilesetImages,
    art: Art,
    objects: Vec<MapObject>,
}

/// A layer's offset, opacity and blocking, combined with those of the groups that hold it.
#[derive(Clone, Copy)]
struct LayerStyle {
    offset_px: Vec2,
    opacity: f32,
    blocks: bool,
}

impl<'a, 's> Reader<'a, 's> {
    pub fn new(
        name: &'a str,
        map: &Node,
        collision_layer: Option<&'a str>,
        cell_m: f32,
        checker: &'a mut Checker<'s>,
    ) -> Result<Self, Fault> {
        match map.get("orientation") {
            Some("orthogonal") => {}
            Some("staggered") => {
                return Err(map.fault("this map is staggered isometric; only orthogonal maps can be used"));
            }
            Some(other) => {
                return Err(map.fault(format!("this map is {other}; only orthogonal maps can be used")));
            }
            None => return Err(map.fault("this has no `orientation`, so it is not a Tiled map")),
        }
        let art = Art::new(map)?;
        let mut includes = Includes::default();
        let classes = match project::find(name, checker) {
            Some(file) => Classes::of(&includes.read("", &file, "project", map, checker)?.root)?,
            None => Classes::default(),
        };
        Ok(Self {
            name,
            collision_layer,
            cell_m,
            is_infinite: map.is("infinite"),
            checker,
            includes,
            classes,
            tilesets: Tilesets::new(art.tile_px),
            first_gids: BTreeMap::new(),
            templates: BTreeMap::new(),
            tile_count: 0,
            layer_names: Vec::new(),
            extent: None,
            walls: Walls::new(art.tile_px),
            tileset_images: TilesetImages::default(),
            art,
            objects: Vec::new(),
        })
    }

    pub fn read(&mut self, map: &Node) {
        for tileset in map.all("tileset") {
            self.attempt(|reader| reader.tileset(tileset));
        }
        self.layers(map, LayerStyle { offset_px: Vec2::ZERO, opacity: 1.0, blocks: false });
    }

    /// Reads one part of the map. An error is reported, and does not stop the other parts.
    fn attempt(&mut self, read: impl FnOnce(&mut Self) -> Result<(), Fault>) {
        if !self.includes.is_exceeded() && !self.checker.source.memory.is_exceeded() {
            read(self).unwrap_or_else(|(span, message)| self.checker.error(&span, message));
        }
    }

    fn tileset(&mut self, entry: &Node) -> Result<(), Fault> {
        let first_gid: u32 = entry.whole("firstgid")?.unwrap_or(1);
        let Some(file) = entry.get("source") else { return self.add_tiles(entry, first_gid, self.name) };
        let Included { name, root, .. } =
            self.includes.read(self.name, file, "tileset", entry, self.checker)?;
        self.add_tiles(&root, first_gid, &name)
    }

    /// The first gid of a template's tileset, which the map itself need not list.
    fn borrowed_tileset(&mut self, template: &str, reference: &str, from: &Node) -> Result<u32, Fault> {
        if let Some(known) =
            world_path::resolve(template, reference).ok().and_then(|file| self.first_gids.get(&file))
        {
            return Ok(*known);
        } else if self.first_gids.len() >= MAX_TILESETS {
            return Err(
                from.fault(format!("this template's tileset is over the limit of {MAX_TILESETS} tilesets"))
            );
        }
        let Included { name, root, .. } =
            self.includes.read(template, reference, "tileset", from, self.checker)?;
        let first_gid = ID_BITS - SPARE_GIDS * (self.first_gids.len() as u32 + 1);
        self.add_tiles(&root, first_gid, &name).map(|()| first_gid)
    }

    fn add_tiles(&mut self, tileset: &Node, first_gid: u32, file: &str) -> Result<(), Fault> {
        self.first_gids.insert(file.into(), first_gid);
        let layout = self.tilesets.add(tileset, first_gid, &self.classes, &mut self.includes)?;
        self.tileset_images.add(tileset, layout, first_gid, file)
    }

    fn layers(&mut self, group: &Node, parent: LayerStyle) {
        for layer in &group.children {
            if matches!(layer.tag.as_str(), "layer" | "objectgroup" | "imagelayer" | "group") {
                self.attempt(|reader| reader.layer(layer, parent));
            }
        }
    }

    fn layer(&mut self, layer: &Node, parent: LayerStyle) -> Result<(), Fault> {
        let name = layer.get("name").unwrap_or_default().trim();
        self.layer_names.push(name.into());
        let is_collision_layer = is_same_name(name, self.collision_layer.unwrap_or("Collision"));
        let named = if self.collision_layer.is_none() { LayerName::of(name) } else { LayerName::Other };
        let wall_flag = self.wall_flag_of(layer)?;
        let style = LayerStyle {
            offset_px: parent.offset_px + layer.pair("offsetx", "offsety")?,
            opacity: if is_collision_layer { 0.0 } else { parent.opacity * layer.opacity()? },
            blocks: is_collision_layer || wall_flag.unwrap_or(parent.blocks || named == LayerName::Walls),
        };
        let walls_before = self.walls.count;
        match layer.tag.as_str() {
            "group" => self.layers(layer, style),
            "layer" => self.tiles(layer, style)?,
            "objectgroup" => self.objects(layer, style),
            _ if style.blocks || style.opacity > 0.0 => {
                let problem =
                    format!("the image layer {name:?} blocks nothing, and the game does not draw it");
                self.checker.warn(&layer.span, problem + "; use tiles or tile objects, or hide it");
                return Ok(());
            }
            _ => {}
        }
        if named == LayerName::Unclear
            && wall_flag.is_none()
            && !style.blocks
            && self.walls.count == walls_before
        {
            let problem = format!("the layer {name:?} blocks nothing");
            self.checker.warn(&layer.span, problem + "; give it the property `collision`, true or false");
        }
        Ok(())
    }

    /// Whether a layer's class and properties say that it blocks. The class's defaults can only turn blocking on.
    fn wall_flag_of(&mut self, layer: &Node) -> Result<Option<bool>, Fault> {
        let class = layer.class().unwrap_or_default();
        let mut properties = Properties::of(layer);
        let own = wall_flag(class, &properties);
        self.includes.inherit(&mut properties, self.classes.defaults(Usage::Layer, class), layer)?;
        Ok(wall_flag(class, &properties).filter(|blocks| *blocks).or(own))
    }

    fn tiles(&mut self, layer: &Node, style: LayerStyle) -> Result<(), Fault> {
        let offset = style.offset_px / self.art.tile_px;
        let shift = offset.round().clamp_length_max(1e8).as_ivec2();
        let chunks = tiles::chunks(layer, self.is_infinite, shift, &mut self.tile_count)?;
        for Chunk { origin, size, .. } in &chunks {
            let (first, end) = self.extent.unwrap_or((*origin, *origin));
            self.extent = Some((first.min(*origin), end.max(origin + size)));
        }
        let mut misplaced_class = None;
        for (cell, gid) in chunks.iter().flat_map(Chunk::tiles) {
            let tile = self.tilesets.tile(gid);
            if style.blocks || tile.is_wall() {
                self.walls.add_tile(cell, tile).map_err(|why| layer.fault(why))?;
            }
            let class = tile.definition.map(|it| &it.class);
            misplaced_class = misplaced_class.or(class.filter(|class| Role::of(class).is_some()));
        }
        if let Some(class) = misplaced_class {
            let problem = format!("a tile of the class {class:?} means nothing on a tile layer");
            self.checker.warn(&layer.span, problem + "; place it as an object");
        }
        if style.opacity > 0.0 {
            let offset_px = style.offset_px - offset.round() * self.art.tile_px;
            self.art.layers.push(Layer { opacity: style.opacity, offset_px, chunks }.into());
        }
        Ok(())
    }

    fn objects(&mut self, layer: &Node, style: LayerStyle) {
        let mut sprites = Vec::new();
        for object in layer.all("object") {
            self.attempt(|reader| reader.object(object, style, &mut sprites));
        }
        if layer.get("draworder") != Some("index") {
            sprites.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        }
        self.art.sprites.extend(sprites.into_iter().map(|(_, sprite)| sprite));
    }

    /// Adds what the object shows to `sprites`, with the object's Y.
    fn object(
        &mut self,
        own: &Node,
        style: LayerStyle,
        sprites: &mut Vec<(f32, Sprite)>,
    ) -> Result<(), Fault> {
        let instance = match own.get("template") {
            Some(file) => Some(objects::instance(self.template(file, own)?, own)?),
            None => None,
        };
        let node = instance.as_ref().unwrap_or(own);
        let object =
            Object::resolve(node, style.offset_px, &self.tilesets, &self.classes, &mut self.includes)?;
        let role = Role::of(&object.class);
        if role.is_none() {
            // Text on a layer of walls is a label.
            for shape in object.walls(style.blocks && !node.is("text")) {
                self.walls.add_shape(shape).map_err(|why| node.fault(why))?;
            }
            let opacity = style.opacity * node.opacity()?;
            if opacity > 0.0
                && let Some(sprite) = object.sprite(node.number("rotation")?, opacity, self.art.layers.len())
            {
                sprites.push((node.number("y")?, sprite));
            }
        }
        let Rect { min, max } = object.outline.in_cells(self.art.tile_px).bounds();
        let map_object = MapObject {
            span: node.span.clone(),
            number: node.whole("id")?.unwrap_or(self.objects.len() as u32),
            name: node.get("name").unwrap_or_default().trim().into(),
            class: object.class.trim().to_lowercase(),
            role,
            area: Rect::between(min * self.cell_m, max * self.cell_m),
            properties: if role.is_some() { object.properties } else { Properties::default() },
        };
        self.checker.spend(&map_object.span, map_object.memory_bytes());
        self.objects.push(map_object);
        Ok(())
    }

    /// A template's object, with any tile numbered as this map numbers it.
    fn template(&mut self, reference: &str, from: &Node) -> Result<Node, Fault> {
        if !self.templates.contains_key(reference) {
            let Included { name, root, bytes } =
                self.includes.read(self.name, reference, "template", from, self.checker)?;
            let object = root.all("object").next().cloned();
            let mut object = object.ok_or_else(|| root.fault("this template has no object"))?;
            if let (Some(gid), Some(tileset)) = (object.whole::<u32>("gid")?, root.all("tileset").next()) {
                let first = self.borrowed_tileset(&name, tileset.get("source").unwrap_or_default(), from)?;
                let own_first = tileset.whole("firstgid")?.unwrap_or(1);
                let gid = gid.wrapping_sub(own_first).wrapping_add(first);
                object.attributes.insert("gid".into(), gid.to_string());
            }
            self.templates.insert(reference.into(), (object, bytes));
        }
        let (object, bytes) = &self.templates[reference];
        self.includes.count(*bytes, from)?;
        Ok(object.clone())
    }

    pub fn finish(self, map: &Node, images: &mut Images<'_>) -> Result<Loaded, Fault> {
        if let Some(layer) = self.collision_layer
            && !self.layer_names.iter().any(|name| is_same_name(name, layer))
        {
            let hint = hint(layer, &self.layer_names);
            return Err(map.fault(format!("this map has no layer {layer:?} for `collision_layer`{hint}")));
        }
        let (first, end) = match self.extent.filter(|_| self.is_infinite) {
            Some(extent) => extent,
            None => (IVec2::ZERO, IVec2::new(map.side("width")?, map.side("height")?)),
        };
        let size = end - first;
        if size.as_u64vec2().element_product() > MAX_CELLS {
            return Err(map.fault(format!("{} × {} tiles are over the limit of {MAX_CELLS}", size.x, size.y)));
        }
        let art =
            self.art.finish(self.tileset_images, images, &map.span, self.checker).unwrap_or_else(|why| {
                self.checker
                    .warn_in(self.name, format!("the game draws this map without its tiles, because {why}"));
                None
            });
        let terrain = Terrain::from_walls(first, size, self.cell_m, self.walls.cells());
        Ok(Loaded { terrain, art, objects: self.objects })
    }
}

fn is_same_name(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.trim().to_lowercase()
}
