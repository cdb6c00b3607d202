//! Maps from the Tiled editor, in XML or JSON. A tile is one cell of terrain.
//!
//! The `tiled` crate reads only the XML, with no line numbers and no limit on what a layer unpacks to.

mod art;
mod images;
mod includes;
mod json;
mod map_objects;
mod node;
mod objects;
mod project;
mod properties;
mod reader;
mod shapes;
mod tiles;
mod tilesets;
mod wall_names;
mod walls;
mod xml;

use std::rc::Rc;

pub use self::art::MapArt;
pub use self::images::{ImageCache, ImageFiles};
pub use self::map_objects::{MapObject, ObjectRole};
use self::node::{Node, ParseError, check_attribute_count};
use self::reader::MapReader;
use super::checker::Checker;
use super::source::FileKind;
use crate::nav::Terrain;

pub struct LoadedMap {
    pub terrain: Terrain,
    pub art: Option<MapArt>,
    pub objects: Vec<MapObject>,
}

/// Loads a map. Returns `None` after reporting an error that makes the map unusable.
pub fn load(
    name: &str,
    collision_layer: Option<&str>,
    cell_m: f32,
    images: &mut ImageCache<'_>,
    checker: &mut Checker<'_>,
) -> Option<LoadedMap> {
    let text = checker.source.text(name, FileKind::Tiled);
    let text = text.map_err(|error| checker.error_in_file(name, format!("cannot be read: {error}"))).ok()?;
    let loaded = parse(name, text, "map", checker).and_then(|map| {
        let mut reader = MapReader::new(name, &map, collision_layer, cell_m, checker)?;
        reader.read(&map);
        reader.finish(&map, images)
    });
    loaded.map_err(|(span, message)| checker.error(&span, message)).ok()
}

fn parse(name: &str, text: String, tag: &str, checker: &mut Checker<'_>) -> Result<Node, ParseError> {
    let text = Rc::<str>::from(text);
    let start = checker.register_file(name, text.clone());
    check_attribute_count(&text, start)?;
    let root = match text.trim_start().chars().next() {
        Some('<') => xml::parse(&text, start)?,
        Some('{') => json::parse(&text, start, tag)?,
        _ => return Err((start..start, format!("this is not a Tiled {tag}, in XML or JSON"))),
    };
    if root.tag == tag {
        Ok(root)
    } else {
        Err(root.error(format!("this is a {}, not a Tiled {tag}", root.tag)))
    }
}
