//! Walks a map's tilesets, layers and objects, and gathers its walls, pictures and marks.

use std::collections::{BTreeMap, BTreeSet};

use glam::{IVec2, Vec2};

use super::art::{Art, Gallery, Layer, Sprite};
use super::node::{Fault, Node};
use super::shapes::Shape;
use super::tiles::{self, Chunk, ID_BITS};
use super::{Loaded, Mark, Role, parse};
use crate::content::checker::Checker;
use crate::content::problem::{hint, nearest};
use crate::content::source::{Size, beside};
use crate::model::Rect;
use crate::nav::Terrain;

const MAX_CELLS: u64 = 1 << 24;
/// Of the tilesets and templates that a map takes in, counted each time that it does.
const MAX_INCLUDED_MIB: usize = 64;
/// A tileset that only a template names gets this many gids, counted down from the last, where no map's own reach.
const SPARE_GIDS: u32 = 1 << 18;
const MAX_TILESETS: usize = 512;

pub struct Reader<'a, 's> {
    name: &'a str,
    collision_layer: &'a str,
    cell_m: f32,
    is_infinite: bool,
    checker: &'a mut Checker<'s>,
    /// The first gid of each tileset that has a file.
    first_gids: BTreeMap<String, u32>,
    solid_gids: BTreeSet<u32>,
    /// Each with the size of its file.
    templates: BTreeMap<String, (Node, usize)>,
    spent: Spent,
    found: Found,
}

/// What counts towards the limits.
#[derive(Default)]
struct Spent {
    tiles: u64,
    shape_steps: u64,
    included_bytes: usize,
}

#[derive(Default)]
struct Found {
    layer_names: Vec<String>,
    /// The first cell of any chunk, and the one after the last.
    extent: Option<(IVec2, IVec2)>,
    walls: Vec<IVec2>,
    gallery: Gallery,
    art: Art,
    marks: Vec<Mark>,
}

/// What a layer has from the groups that it is in.
#[derive(Clone, Copy)]
struct Setting {
    offset_px: Vec2,
    opacity: f32,
    is_solid: bool,
}

impl<'a, 's> Reader<'a, 's> {
    pub fn new(
        name: &'a str,
        map: &Node,
        collision_layer: &'a str,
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
        let (first_gids, solid_gids, templates, spent, mut found): (_, _, _, _, Found) = Default::default();
        found.art.tile_px = IVec2::new(map.side("tilewidth")?, map.side("tileheight")?).as_vec2();
        let is_infinite = matches!(map.get("infinite"), Some("1" | "true"));
        Ok(Self {
            name,
            collision_layer,
            cell_m,
            is_infinite,
            checker,
            first_gids,
            solid_gids,
            templates,
            spent,
            found,
        })
    }

    pub fn read(&mut self, map: &Node) {
        map.all("tileset").for_each(|tileset| self.attempt(|reader| reader.tileset(tileset)));
        self.layers(map, Setting { offset_px: Vec2::ZERO, opacity: 1.0, is_solid: false });
    }

    /// Reports a part's fault, and goes on to the next part.
    fn attempt(&mut self, read: impl FnOnce(&mut Self) -> Result<(), Fault>) {
        if !self.is_overfull() {
            read(self).unwrap_or_else(|(span, message)| self.checker.error(&span, message));
        }
    }

    /// Reads a file that `from`, in the file `base`, refers to, and returns its name too.
    fn include(
        &mut self,
        base: &str,
        reference: &str,
        tag: &str,
        from: &Node,
    ) -> Result<(String, Node), Fault> {
        let unread = |error| from.fault(format!("the {tag} {reference:?} cannot be read: {error}"));
        let name = beside(base, reference).map_err(unread)?;
        let text = self.checker.source.text(&name, Size::Document).map_err(unread)?;
        self.charge(text.len(), from)?;
        parse(&name, text, tag, self.checker).map(|node| (name, node))
    }

    fn charge(&mut self, bytes: usize, from: &Node) -> Result<(), Fault> {
        self.spent.included_bytes += bytes;
        if self.is_overfull() {
            return Err(from.fault(format!("the map's tilesets and templates, counted at each use, are over the limit of {MAX_INCLUDED_MIB} MiB")));
        }
        Ok(())
    }

    fn is_overfull(&self) -> bool {
        self.spent.included_bytes > MAX_INCLUDED_MIB << 20
    }

    fn tileset(&mut self, entry: &Node) -> Result<(), Fault> {
        let first_gid: u32 = entry.whole("firstgid")?.unwrap_or(1);
        let included =
            entry.get("source").map(|file| self.include(self.name, file, "tileset", entry)).transpose()?;
        let (file, tileset) = included.as_ref().map_or((self.name, entry), |(file, node)| (file, node));
        self.add_tiles(tileset, first_gid, file)
    }

    /// The first gid of a template's tileset, which the map itself need not list.
    fn borrowed_tileset(&mut self, template: &str, reference: &str, from: &Node) -> Result<u32, Fault> {
        if let Some(known) = beside(template, reference).ok().and_then(|file| self.first_gids.get(&file)) {
            return Ok(*known);
        } else if self.first_gids.len() >= MAX_TILESETS {
            return Err(
                from.fault(format!("this template's tileset is over the limit of {MAX_TILESETS} tilesets"))
            );
        }
        let (file, tileset) = self.include(template, reference, "tileset", from)?;
        let first_gid = ID_BITS - SPARE_GIDS * (self.first_gids.len() as u32 + 1);
        self.add_tiles(&tileset, first_gid, &file).map(|()| first_gid)
    }

    fn add_tiles(&mut self, tileset: &Node, first_gid: u32, file: &str) -> Result<(), Fault> {
        self.first_gids.insert(file.into(), first_gid);
        for tile in tileset.all("tile") {
            if tile.is_solid() || tile.all("objectgroup").any(|shapes| shapes.all("object").next().is_some())
            {
                self.solid_gids.insert(first_gid.saturating_add(tile.whole("id")?.unwrap_or(0)));
            }
        }
        self.found.gallery.add(tileset, first_gid, file)
    }

    fn layers(&mut self, group: &Node, around: Setting) {
        for layer in
            group.children.iter().filter(|it| matches!(it.tag.as_str(), "layer" | "objectgroup" | "group"))
        {
            self.attempt(|reader| reader.layer(layer, around));
        }
    }

    fn layer(&mut self, layer: &Node, around: Setting) -> Result<(), Fault> {
        let name = layer.get("name").unwrap_or_default().trim();
        self.found.layer_names.push(name.into());
        let is_collision = name.eq_ignore_ascii_case(self.collision_layer);
        let opacity = if layer.get("opacity").is_some() { layer.number("opacity")? } else { 1.0 };
        let setting = Setting {
            offset_px: around.offset_px + Vec2::new(layer.number("offsetx")?, layer.number("offsety")?),
            opacity: if layer.is_visible() && !is_collision { around.opacity * opacity } else { 0.0 },
            is_solid: around.is_solid || is_collision || layer.is_solid(),
        };
        match layer.tag.as_str() {
            "group" => self.layers(layer, setting),
            "layer" => self.tiles(layer, setting)?,
            _ => layer.all("object").for_each(|object| self.attempt(|reader| reader.object(object, setting))),
        }
        Ok(())
    }

    fn tiles(
        &mut self,
        layer: &Node,
        Setting { offset_px, opacity, is_solid }: Setting,
    ) -> Result<(), Fault> {
        let shift = (offset_px / self.found.art.tile_px).round().clamp_length_max(1e8).as_ivec2();
        let chunks = tiles::chunks(layer, self.is_infinite, shift, &mut self.spent.tiles)?;
        for Chunk { origin, size, .. } in &chunks {
            let (first, end) = self.found.extent.unwrap_or((*origin, *origin));
            self.found.extent = Some((first.min(*origin), end.max(origin + size)));
        }
        let is_wall = |(_, gid): &(_, u32)| is_solid || self.solid_gids.contains(&(gid & ID_BITS));
        self.found.walls.extend(chunks.iter().flat_map(Chunk::tiles).filter(is_wall).map(|(cell, _)| cell));
        self.found.art.layers.extend((opacity > 0.0).then_some(Layer { opacity, chunks }));
        Ok(())
    }

    fn object(&mut self, own: &Node, setting: Setting) -> Result<(), Fault> {
        let mut object = own.get("template").map_or(Ok(Node::default()), |file| self.template(file, own))?;
        if own.get("class").or(own.get("type")).is_some() {
            object.attributes.retain(|key, _| key != "class" && key != "type");
        }
        object.attributes.extend(own.attributes.clone());
        object.children.extend(own.children.clone());
        object.span = own.span.clone();

        let shape = Shape::of(&object, setting.offset_px, self.found.art.tile_px)?;
        let (gid, role) = (object.whole::<u32>("gid")?, Role::of(&object.class()));
        let has_solid_tile = gid.is_some_and(|gid| self.solid_gids.contains(&(gid & ID_BITS)));
        if role.is_none() && (setting.is_solid || object.is_solid() || has_solid_tile) {
            self.found
                .walls
                .extend(shape.cells(&mut self.spent.shape_steps).map_err(|why| object.fault(why))?);
        }
        if let Some(gid) = gid.filter(|_| setting.opacity > 0.0 && object.is_visible() && role.is_none()) {
            let at = Vec2::new(object.number("x")?, object.number("y")?) + setting.offset_px;
            let size = Vec2::new(object.number("width")?, object.number("height")?);
            self.found.art.sprites.push(Sprite { gid, at, size, rotation: object.number("rotation")? });
        }
        let Rect { min, max } = shape.bounds();
        self.found.marks.push(Mark {
            number: object.whole("id")?.unwrap_or(self.found.marks.len() as u32),
            name: object.get("name").unwrap_or_default().trim().into(),
            area: Rect::between(min * self.cell_m, max * self.cell_m),
            properties: object.properties().collect(),
            class: object.class(),
            span: object.span,
            role,
        });
        Ok(())
    }

    /// A template's object, with any tile numbered as this map numbers it.
    fn template(&mut self, reference: &str, from: &Node) -> Result<Node, Fault> {
        if !self.templates.contains_key(reference) {
            let before = self.spent.included_bytes;
            let (file, template) = self.include(self.name, reference, "template", from)?;
            let bytes = self.spent.included_bytes - before;
            let mut object = template.all("object").next().cloned().unwrap_or_default();
            if let (Some(gid), Some(tileset)) = (object.whole::<u32>("gid")?, template.all("tileset").next())
            {
                let first = self.borrowed_tileset(&file, tileset.get("source").unwrap_or_default(), from)?;
                let own_first = tileset.whole("firstgid")?.unwrap_or(1);
                let gid = gid.wrapping_sub(own_first).wrapping_add(first);
                object.attributes.insert("gid".into(), gid.to_string());
            }
            self.templates.insert(reference.into(), (object, bytes));
        }
        self.charge(self.templates[reference].1, from).map(|()| self.templates[reference].0.clone())
    }

    pub fn finish(self, map: &Node, is_layer_required: bool) -> Result<Loaded, Fault> {
        let (layer, names) = (self.collision_layer, &self.found.layer_names);
        if !names.iter().any(|name| name.eq_ignore_ascii_case(layer)) {
            if is_layer_required {
                return Err(map.fault(format!(
                    "this map has no layer {layer:?} for `collision_layer`{}",
                    hint(layer, names)
                )));
            } else if let Some(near) = nearest(layer, names) {
                self.checker.warn(
                    &map.span,
                    format!("the layer {near:?} blocks nothing; name it {layer:?}, or set `collision_layer`"),
                );
            }
        }
        let (first, end) = match self.found.extent.filter(|_| self.is_infinite) {
            Some(extent) => extent,
            None => (IVec2::ZERO, IVec2::new(map.side("width")?, map.side("height")?)),
        };
        let size = end - first;
        if size.as_u64vec2().element_product() > MAX_CELLS {
            return Err(map.fault(format!("{} × {} tiles are over the limit of {MAX_CELLS}", size.x, size.y)));
        }
        let mut is_wall = vec![false; size.element_product() as usize];
        for cell in self.found.walls.iter().filter(|cell| cell.cmpge(first).all() && cell.cmplt(end).all()) {
            is_wall[((cell.y - first.y) * size.x + cell.x - first.x) as usize] = true;
        }
        let art = self.found.art.finish(self.found.gallery, self.checker).unwrap_or_else(|why| {
            self.checker
                .warn_in(self.name, format!("the game draws this map without its tiles, because {why}"));
            None
        });
        Ok(Loaded {
            terrain: Terrain::from_walls(first, size, self.cell_m, &is_wall),
            art,
            marks: self.found.marks,
        })
    }
}
