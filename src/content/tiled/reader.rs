//! Walks a map's tilesets, layers and objects, and gathers its walls, art and objects.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};

use super::art::{Layer, MapArt, Sprite, TilesetImages};
use super::images::ImageCache;
use super::includes::{IncludeLoader, IncludedFile};
use super::node::{Node, ParseError};
use super::objects::{self, ResolvedObject};
use super::project::{self, ClassUsage, CustomClasses};
use super::properties::Properties;
use super::tiles::{self, Chunk, TILE_ID_MASK};
use super::tilesets::Tilesets;
use super::wall_names::{LayerNameHint, wall_flag};
use super::walls::Walls;
use super::{LoadedMap, MapObject, ObjectRole};
use crate::content::checker::Checker;
use crate::model::Rect;
use crate::nav::Terrain;
use crate::spelling::did_you_mean;
use crate::world_path;

const MAX_CELLS: u64 = 1 << 24;
/// The number of gids given to a tileset that only a template names. They count down from the last gid, which no
/// map's own tilesets reach.
const GIDS_PER_TEMPLATE_TILESET: u32 = 1 << 18;
const MAX_TILESETS: usize = 512;

pub struct MapReader<'a, 's> {
    name: &'a str,
    /// The layer that `world.toml` names as the walls. If it is given, no other layer blocks because of its name.
    collision_layer: Option<&'a str>,
    cell_m: f32,
    is_infinite: bool,
    checker: &'a mut Checker<'s>,
    includes: IncludeLoader,
    classes: CustomClasses,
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
    art: MapArt,
    objects: Vec<MapObject>,
}

/// A layer's offset, opacity and blocking, combined with those of the groups that hold it.
#[derive(Clone, Copy)]
struct InheritedLayerState {
    offset_px: Vec2,
    opacity: f32,
    is_blocking: bool,
}

impl<'a, 's> MapReader<'a, 's> {
    pub fn new(
        name: &'a str,
        map: &Node,
        collision_layer: Option<&'a str>,
        cell_m: f32,
        checker: &'a mut Checker<'s>,
    ) -> Result<Self, ParseError> {
        match map.get("orientation") {
            Some("orthogonal") => {}
            Some("staggered") => {
                return Err(map.error("this map is staggered isometric; only orthogonal maps can be used"));
            }
            Some(other) => {
                return Err(map.error(format!("this map is {other}; only orthogonal maps can be used")));
            }
            None => return Err(map.error("this has no `orientation`, so it is not a Tiled map")),
        }
        let art = MapArt::new(map)?;
        let mut includes = IncludeLoader::default();
        let classes = match project::find(name, checker) {
            Some(file) => CustomClasses::of(&includes.read("", &file, "project", map, checker)?.root)?,
            None => CustomClasses::default(),
        };
        Ok(Self {
            name,
            collision_layer,
            cell_m,
            is_infinite: map.is_true("infinite"),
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
        for tileset in map.children_with_tag("tileset") {
            self.try_and_report(|reader| reader.read_tileset(tileset));
        }
        self.read_layers(
            map,
            InheritedLayerState { offset_px: Vec2::ZERO, opacity: 1.0, is_blocking: false },
        );
    }

    /// Reads one part of the map. An error is reported, and does not stop the other parts.
    fn try_and_report(&mut self, read: impl FnOnce(&mut Self) -> Result<(), ParseError>) {
        if !self.includes.is_exceeded() && !self.checker.source.memory.is_exceeded() {
            read(self).unwrap_or_else(|(span, message)| self.checker.error(&span, message));
        }
    }

    fn read_tileset(&mut self, entry: &Node) -> Result<(), ParseError> {
        let first_gid: u32 = entry.integer("firstgid")?.unwrap_or(1);
        let Some(file) = entry.get("source") else { return self.add_tileset(entry, first_gid, self.name) };
        let IncludedFile { name, root, .. } =
            self.includes.read(self.name, file, "tileset", entry, self.checker)?;
        self.add_tileset(&root, first_gid, &name)
    }

    /// The first gid of a template's tileset, which the map itself need not list.
    fn template_tileset_first_gid(
        &mut self,
        template: &str,
        reference: &str,
        from: &Node,
    ) -> Result<u32, ParseError> {
        if let Some(known) =
            world_path::resolve(template, reference).ok().and_then(|file| self.first_gids.get(&file))
        {
            return Ok(*known);
        } else if self.first_gids.len() >= MAX_TILESETS {
            return Err(
                from.error(format!("this template's tileset is over the limit of {MAX_TILESETS} tilesets"))
            );
        }
        let IncludedFile { name, root, .. } =
            self.includes.read(template, reference, "tileset", from, self.checker)?;
        let first_gid = TILE_ID_MASK - GIDS_PER_TEMPLATE_TILESET * (self.first_gids.len() as u32 + 1);
        self.add_tileset(&root, first_gid, &name).map(|()| first_gid)
    }

    fn add_tileset(&mut self, tileset: &Node, first_gid: u32, file: &str) -> Result<(), ParseError> {
        self.first_gids.insert(file.into(), first_gid);
        let layout = self.tilesets.add(tileset, first_gid, &self.classes, &mut self.includes)?;
        self.tileset_images.add(tileset, layout, first_gid, file)
    }

    fn read_layers(&mut self, group: &Node, parent: InheritedLayerState) {
        for layer in &group.children {
            if matches!(layer.tag.as_str(), "layer" | "objectgroup" | "imagelayer" | "group") {
                self.try_and_report(|reader| reader.read_layer(layer, parent));
            }
        }
    }

    fn read_layer(&mut self, layer: &Node, parent: InheritedLayerState) -> Result<(), ParseError> {
        let name = layer.get("name").unwrap_or_default().trim();
        self.layer_names.push(name.into());
        let is_collision_layer = is_same_name(name, self.collision_layer.unwrap_or("Collision"));
        let name_hint =
            if self.collision_layer.is_none() { LayerNameHint::of(name) } else { LayerNameHint::Other };
        let wall_flag = self.wall_flag_of(layer)?;
        let layer_state = InheritedLayerState {
            offset_px: parent.offset_px + layer.vec2("offsetx", "offsety")?,
            opacity: if is_collision_layer { 0.0 } else { parent.opacity * layer.opacity()? },
            is_blocking: is_collision_layer
                || wall_flag.unwrap_or(parent.is_blocking || name_hint == LayerNameHint::Walls),
        };
        let walls_before = self.walls.added_count;
        match layer.tag.as_str() {
            "group" => self.read_layers(layer, layer_state),
            "layer" => self.read_tile_layer(layer, layer_state)?,
            "objectgroup" => self.read_object_layer(layer, layer_state),
            _ if layer_state.is_blocking || layer_state.opacity > 0.0 => {
                let problem =
                    format!("the image layer {name:?} blocks nothing, and the game does not draw it");
                self.checker.warn(&layer.span, problem + "; use tiles or tile objects, or hide it");
                return Ok(());
            }
            _ => {}
        }
        if name_hint == LayerNameHint::Unclear
            && wall_flag.is_none()
            && !layer_state.is_blocking
            && self.walls.added_count == walls_before
        {
            let problem = format!("the layer {name:?} blocks nothing");
            self.checker.warn(&layer.span, problem + "; give it the property `collision`, true or false");
        }
        Ok(())
    }

    /// Whether a layer's class and properties say that it blocks. The class's defaults can only turn blocking on.
    fn wall_flag_of(&mut self, layer: &Node) -> Result<Option<bool>, ParseError> {
        let class = layer.class().unwrap_or_default();
        let mut properties = Properties::of(layer);
        let own_flag = wall_flag(class, &properties);
        self.includes.inherit(&mut properties, self.classes.defaults(ClassUsage::Layer, class), layer)?;
        Ok(wall_flag(class, &properties).filter(|blocks| *blocks).or(own_flag))
    }

    fn read_tile_layer(&mut self, layer: &Node, layer_state: InheritedLayerState) -> Result<(), ParseError> {
        let offset = layer_state.offset_px / self.art.tile_px;
        let shift = offset.round().clamp_length_max(1e8).as_ivec2();
        let chunks = tiles::decode_chunks(layer, self.is_infinite, shift, &mut self.tile_count)?;
        for Chunk { origin, size, .. } in &chunks {
            let (first, end) = self.extent.unwrap_or((*origin, *origin));
            self.extent = Some((first.min(*origin), end.max(origin + size)));
        }
        let mut misplaced_class = None;
        for (cell, gid) in chunks.iter().flat_map(Chunk::tiles) {
            let tile = self.tilesets.tile(gid);
            if layer_state.is_blocking || tile.is_wall() {
                self.walls.add_tile(cell, tile).map_err(|why| layer.error(why))?;
            }
            let class = tile.definition.map(|it| &it.class);
            misplaced_class = misplaced_class.or(class.filter(|class| ObjectRole::of(class).is_some()));
        }
        if let Some(class) = misplaced_class {
            let problem = format!("a tile of the class {class:?} means nothing on a tile layer");
            self.checker.warn(&layer.span, problem + "; place it as an object");
        }
        if layer_state.opacity > 0.0 {
            let offset_px = layer_state.offset_px - offset.round() * self.art.tile_px;
            self.art.layers.push(Layer { opacity: layer_state.opacity, offset_px, chunks }.into());
        }
        Ok(())
    }

    fn read_object_layer(&mut self, layer: &Node, layer_state: InheritedLayerState) {
        let mut sprites = Vec::new();
        for object in layer.children_with_tag("object") {
            self.try_and_report(|reader| reader.read_object(object, layer_state, &mut sprites));
        }
        if layer.get("draworder") != Some("index") {
            sprites.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        }
        self.art.sprites.extend(sprites.into_iter().map(|(_, sprite)| sprite));
    }

    /// Adds what the object shows to `sprites`, with the object's Y.
    fn read_object(
        &mut self,
        own_node: &Node,
        layer_state: InheritedLayerState,
        sprites: &mut Vec<(f32, Sprite)>,
    ) -> Result<(), ParseError> {
        let instance = match own_node.get("template") {
            Some(file) => {
                Some(objects::instantiate_template(self.template_object(file, own_node)?, own_node)?)
            }
            None => None,
        };
        let node = instance.as_ref().unwrap_or(own_node);
        let object = ResolvedObject::resolve(
            node,
            layer_state.offset_px,
            &self.tilesets,
            &self.classes,
            &mut self.includes,
        )?;
        let role = ObjectRole::of(&object.class);
        if role.is_none() {
            // Text on a layer of walls is a label.
            for shape in object.wall_shapes(layer_state.is_blocking && !node.is_true("text")) {
                self.walls.add_shape(shape).map_err(|why| node.error(why))?;
            }
            let opacity = layer_state.opacity * node.opacity()?;
            if opacity > 0.0
                && let Some(sprite) = object.sprite(node.number("rotation")?, opacity, self.art.layers.len())
            {
                sprites.push((node.number("y")?, sprite));
            }
        }
        let Rect { min, max } = object.outline.in_cells(self.art.tile_px).bounds();
        let map_object = MapObject {
            span: node.span.clone(),
            id: node.integer("id")?.unwrap_or(self.objects.len() as u32),
            name: node.get("name").unwrap_or_default().trim().into(),
            class: object.class.trim().to_lowercase(),
            role,
            area: Rect::between(min * self.cell_m, max * self.cell_m),
            properties: if role.is_some() { object.properties } else { Properties::default() },
        };
        self.checker.charge_memory(&map_object.span, map_object.memory_bytes());
        self.objects.push(map_object);
        Ok(())
    }

    /// A template's object, with any tile numbered as this map numbers it.
    fn template_object(&mut self, reference: &str, from: &Node) -> Result<Node, ParseError> {
        if !self.templates.contains_key(reference) {
            let IncludedFile { name, root, bytes } =
                self.includes.read(self.name, reference, "template", from, self.checker)?;
            let object = root.children_with_tag("object").next().cloned();
            let mut object = object.ok_or_else(|| root.error("this template has no object"))?;
            if let (Some(gid), Some(tileset)) =
                (object.integer::<u32>("gid")?, root.children_with_tag("tileset").next())
            {
                let first =
                    self.template_tileset_first_gid(&name, tileset.get("source").unwrap_or_default(), from)?;
                let own_first = tileset.integer("firstgid")?.unwrap_or(1);
                let gid = gid.wrapping_sub(own_first).wrapping_add(first);
                object.attributes.insert("gid".into(), gid.to_string());
            }
            self.templates.insert(reference.into(), (object, bytes));
        }
        let (object, bytes) = &self.templates[reference];
        self.includes.charge_bytes(*bytes, from)?;
        Ok(object.clone())
    }

    pub fn finish(self, map: &Node, images: &mut ImageCache<'_>) -> Result<LoadedMap, ParseError> {
        if let Some(layer) = self.collision_layer
            && !self.layer_names.iter().any(|name| is_same_name(name, layer))
        {
            let hint = did_you_mean(layer, &self.layer_names);
            return Err(map.error(format!("this map has no layer {layer:?} for `collision_layer`{hint}")));
        }
        let (first, end) = match self.extent.filter(|_| self.is_infinite) {
            Some(extent) => extent,
            None => {
                (IVec2::ZERO, IVec2::new(map.positive_integer("width")?, map.positive_integer("height")?))
            }
        };
        let size = end - first;
        if size.as_u64vec2().element_product() > MAX_CELLS {
            return Err(map.error(format!("{} × {} tiles are over the limit of {MAX_CELLS}", size.x, size.y)));
        }
        let art =
            self.art.finish(self.tileset_images, images, &map.span, self.checker).unwrap_or_else(|why| {
                self.checker.warn_in_file(
                    self.name,
                    format!("the game draws this map without its tiles, because {why}"),
                );
                None
            });
        let terrain = Terrain::from_walls(first, size, self.cell_m, self.walls.cells());
        Ok(LoadedMap { terrain, art, objects: self.objects })
    }
}

fn is_same_name(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.trim().to_lowercase()
}
