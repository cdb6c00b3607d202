//! Loads each map's terrain.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::rc::Rc;

use toml::Spanned;

use super::WorldManifest;
use super::checker::{Checker, Span};
use super::map::{Map, Maps};
use super::schema::{self, Id};
use super::source::FileKind;
use super::tiled::{self, ImageCache, MapArt, MapObject};
use super::world::World;
use crate::model::{MapId, Rect};
use crate::nav::{GeodataBuilder, Terrain};

/// The largest coordinate. Beyond it, an `f32` no longer resolves a centimetre.
pub const MAX_COORDINATE_M: f32 = 65_536.0;
const MAX_MAPS: usize = 4096;

/// The objects of each Tiled map.
pub type ObjectsByMap = Vec<(MapId, Vec<MapObject>)>;

/// Loads every map. Players and messages between actors hold a map's number, so the maps of a running world keep
/// their numbers.
pub fn load(
    entries: &[Spanned<schema::Map>],
    renames: BTreeMap<String, String>,
    inherited: Option<&WorldManifest>,
    running: Option<&World>,
    images: &mut ImageCache<'_>,
    checker: &mut Checker<'_>,
) -> (Maps, ObjectsByMap) {
    checker.check_ids("map", entries.iter().map(|map| &map.get_ref().id));
    let mut maps: Vec<_> =
        inherited.iter().flat_map(|world| &world.maps).map(|id| Map::removed_placeholder(id)).collect();
    let mut objects_by_map = ObjectsByMap::new();
    for (span, entry) in entries.iter().take(MAX_MAPS).map(|entry| (entry.span(), entry.get_ref())) {
        let Some((mut map, objects)) = load_map(entry, &span, images, checker) else {
            checker.invalid_ids.insert(entry.id.get_ref().clone());
            continue;
        };
        let inherited_index_of =
            |id: &Id| maps.iter().position(|old| old.is_removed && old.id == *id.get_ref());
        let index =
            [&entry.id].into_iter().chain(&entry.was).find_map(inherited_index_of).unwrap_or(maps.len());
        if let Some(old) = running.and_then(|world| world.maps.all().get(index)) {
            map.share_unchanged_with(old);
        }
        maps.splice(index..maps.len().min(index + 1), [map]);
        objects_by_map.push((MapId(index as u16), objects));
    }
    // Maps that reloads have removed count towards the limit too.
    let count = if entries.is_empty() { 0 } else { maps.len().max(entries.len()) };
    checker.check_range(&(0..0), "maps count", count, 1..=MAX_MAPS);
    (Maps::new(maps, renames), objects_by_map)
}

pub fn resolve_map(id: &Id, maps: &Maps, checker: &mut Checker<'_>) -> Option<MapId> {
    let known = maps.active().map(|(_, map)| &map.id);
    checker.check_reference("map", id, maps.find(id.get_ref()), known)
}

fn load_map(
    map: &schema::Map,
    span: &Span,
    images: &mut ImageCache<'_>,
    checker: &mut Checker<'_>,
) -> Option<(Map, Vec<MapObject>)> {
    let errors_before = checker.error_count();
    let cell_m = checker.check_range(span, "cell_m", map.cell_m.unwrap_or(1.0), 0.25..=16.0).max(0.25);
    let mut art = None;
    let mut objects = Vec::new();
    let terrain = match (
        &map.tiled,
        &map.grid,
        map.flat,
        &map.geodata,
        (map.cell_m, map.max_step_m, &map.collision_layer),
    ) {
        (Some(file), None, None, None, (_, None, layer)) => {
            let loaded = tiled::load(file.as_str(), layer.as_deref(), cell_m, images, checker)?;
            art = loaded.art;
            objects = loaded.objects;
            loaded.terrain
        }
        (None, Some(file), None, None, (_, None, None)) => load_grid(file, cell_m, checker)?,
        (None, None, Some(size), None, (None, None, None)) => {
            let side = |side| checker.check_range(span, "flat", side, 1.0..=MAX_COORDINATE_M);
            Terrain::flat(size.to_array().map(side).into())
        }
        (None, None, None, Some(files), (None, max_step_m, None)) if !files.is_empty() => {
            let max_step_m = checker.check_range(span, "max_step_m", max_step_m.unwrap_or(1.0), 0.0..=100.0);
            load_geodata(files, max_step_m, span, checker)?
        }
        _ => {
            checker.error_missing(
                span,
                "a map has one of `flat`, `grid` (with `cell_m`), `tiled` (with `cell_m` and `collision_layer`) \
                 or `geodata` (with `max_step_m`)",
            );
            return None;
        }
    };
    checker.charge_memory(span, terrain.memory_bytes() + art.as_ref().map_or(0, MapArt::memory_bytes));
    if checker.error_count() == errors_before {
        let Rect { min, max } = terrain.bounds();
        let extent = min.abs().max(max.abs()).max_element();
        checker.check_range(span, "the terrain's farthest coordinate", extent, 0.0..=MAX_COORDINATE_M);
    }
    (checker.error_count() == errors_before).then(|| {
        (
            Map {
                art,
                is_instanced: map.instanced,
                is_persistent: map.persistent,
                ..Map::new(map.id.get_ref(), terrain)
            },
            objects,
        )
    })
}

fn load_grid(file: &str, cell_m: f32, checker: &mut Checker<'_>) -> Option<Terrain> {
    let text = checker.source.text_with_unix_newlines(file, FileKind::Terrain);
    let text = text.map_err(|error| checker.error_in_file(file, format!("cannot be read: {error}"))).ok()?;
    let report = |error: crate::nav::MapError| {
        checker.register_file(file, Rc::from(text.as_str()));
        checker.error(&checker.line_span(file, error.line).unwrap_or_default(), error.problem);
    };
    Terrain::from_map(&text, cell_m).map_err(report).ok()
}

fn load_geodata(
    files: &[schema::GeodataFile],
    max_step_m: f32,
    span: &Span,
    checker: &mut Checker<'_>,
) -> Option<Terrain> {
    let origins: Vec<_> = files.iter().map(|file| file.origin).collect();
    if let Some(origin) =
        origins.iter().find(|at| !at.is_finite() || at.abs().max_element() > MAX_COORDINATE_M)
    {
        checker.error(span, format!("the origin {origin} must be within {MAX_COORDINATE_M} m of 0"));
        return None;
    }
    if checker.source.memory.is_exceeded() {
        return None;
    }
    let mut builder = GeodataBuilder::new(&origins).map_err(|error| checker.error(span, error)).ok()?;
    for schema::GeodataFile { file, origin } in files {
        let added = match checker.source.bytes(file, FileKind::Terrain) {
            Ok(bytes) => builder.add(*origin, Cursor::new(bytes)).map_err(|error| error.to_string()),
            Err(error) => Err(format!("cannot be read: {error}")),
        };
        added.unwrap_or_else(|problem| checker.error_in_file(file, problem));
    }
    builder.finish(max_step_m).map_err(|error| checker.error(span, error)).ok()
}
