//! World files, checked and turned into immutable data.

mod abilities;
mod access;
mod assembly;
mod character_changes;
mod checker;
mod classes;
mod csv_reader;
pub mod entity_info;
mod factions;
mod files;
mod global_host;
mod identity;
pub mod import;
mod instances;
mod items;
mod line_index;
mod locale_checks;
mod locales;
mod manifest;
mod map;
mod map_image;
mod map_loading;
mod memory;
mod objects;
mod placement;
mod places;
mod problem;
mod properties;
mod renames;
mod rule_checks;
mod schema;
mod scripts;
mod settings;
mod shared_state;
mod sheet;
mod source;
mod spawns;
mod start;
mod stat_names;
mod templates;
mod tiled;
mod toml_reader;
mod world;
mod zone_grid;
mod zone_settings;

use std::iter;
use std::path::Path;

use glam::Vec3;
use serde::Serialize;

pub use self::access::Limits;
pub use self::character_changes::{describe_character_changes, describe_item_changes};
use self::checker::Checker;
pub use self::classes::{CharacterOptions, Class};
use self::files::ParsedFiles;
pub(crate) use self::global_host::GlobalHost;
pub use self::locales::expected_message_ids;
pub use self::manifest::{Fingerprints, WorldManifest};
pub use self::map::Maps;
pub use self::map::WarpInstance;
pub use self::objects::object_place;
pub use self::problem::{Problem, WorldError};
pub use self::rule_checks::seconds_to_ms;
pub use self::scripts::{load_tests, type_errors};
pub use self::settings::Settings;
use self::source::FileSource;
pub use self::source::{FileTimestamps, read_text};
pub use self::spawns::check_operator_spawn;
pub use self::start::start_points;
pub use self::tiled::MapArt;
pub use self::world::World;
use crate::model::{Spawn, SpawnCatalog};
use crate::nav::Terrain;

/// A world directory that has been read and has passed every check.
#[derive(Debug)]
pub struct Content {
    pub(crate) world: World,
    /// The spawns. The store imports them at start, and zones read them from the store.
    pub(crate) spawn_catalog: SpawnCatalog,
    pub(crate) file_timestamps: FileTimestamps,
    warnings: Vec<Problem>,
}

/// Counts of what a world holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// Maps.
    pub maps: usize,
    /// Zones, over all maps.
    pub zones: usize,
    /// Places to stand, as [`Terrain::walkable_cells`] counts them.
    pub walkable_cells: u64,
    /// Kinds of NPC.
    pub npc_templates: usize,
    /// Kinds of item.
    pub item_templates: usize,
    /// Spawns. A spawn may hold many NPCs.
    pub spawns: usize,
    /// Warps, including those that lead to a missing map.
    pub warps: usize,
}

impl Content {
    /// Reads a world directory. The error lists every problem found.
    pub fn load(directory: &Path) -> Result<Self, WorldError> {
        Self::read(&FileSource::new(Some(directory)), None)
    }

    /// Reads a directory to replace `running`. Also returns the files that it looked for, even if the load fails.
    pub(crate) fn reload(directory: &Path, running: &World) -> (Result<Self, WorldError>, FileTimestamps) {
        let source = FileSource::new(Some(directory));
        let content = Self::read(&source, Some(running));
        // Reloads run on any thread of a pool, and each thread would otherwise keep the memory that its last reload
        // freed.
        mimalloc::collect(true);
        (content, source.file_timestamps())
    }

    /// The world that is built into the binary.
    pub fn demo() -> Self {
        Self::read(&FileSource::new(None), None).expect("a test loads the built-in world")
    }

    /// The problems that do not stop the world from running.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The world's name.
    pub fn name(&self) -> &str {
        &self.world.name
    }

    /// Counts what the world holds.
    pub fn totals(&self) -> Totals {
        let maps = self.world.maps.all();
        Totals {
            maps: maps.len(),
            zones: self.world.zones.all().len(),
            walkable_cells: maps.iter().map(|map| map.terrain.walkable_cells()).sum(),
            npc_templates: self.world.npc_templates.len(),
            item_templates: self.world.item_catalog.items.len(),
            spawns: self.spawn_catalog.spawns.len(),
            warps: maps.iter().map(|map| map.warps.len() + map.broken_warps.len()).sum(),
        }
    }

    /// Each map's id and terrain, beginning with the map that new characters start on.
    pub fn maps(&self) -> impl Iterator<Item = (&str, &Terrain)> {
        let start = &self.world.maps[self.world.start_areas.fallback_place().space];
        let others = self.world.maps.all().iter().filter(|map| map.id != start.id);
        iter::once(start).chain(others).map(|map| (map.id.as_str(), &*map.terrain))
    }

    /// The spawns in the world's files, each with the point where its NPCs stand.
    pub fn spawns(&self) -> impl Iterator<Item = (&Spawn, Vec3)> {
        let placed = |spawn| Some((spawn, self.world.maps.spawn_place(spawn)?.0.position));
        self.spawn_catalog.spawns.iter().filter_map(placed)
    }

    /// Gives the world the content version and map numbers of `manifest`, which describes the same files as another
    /// node has been running, and perhaps reloading, them.
    pub(crate) fn with_numbering_of(mut self, manifest: &WorldManifest) -> Result<Self, WorldError> {
        self.world.content_version = manifest.content_version;
        if WorldManifest::of(&self.world) == *manifest {
            return Ok(self);
        }
        Self::assemble(&FileSource::new(self.world.directory.as_deref()), Some(manifest), None)
    }

    fn read(source: &FileSource, running: Option<&World>) -> Result<Self, WorldError> {
        let inherited_manifest = running.map(|running| WorldManifest {
            content_version: running.content_version + 1,
            ..WorldManifest::of(running)
        });
        Self::assemble(source, inherited_manifest.as_ref(), running)
    }

    fn assemble(
        source: &FileSource,
        inherited_manifest: Option<&WorldManifest>,
        running: Option<&World>,
    ) -> Result<Self, WorldError> {
        let mut checker = Checker::new(source);
        match assembly::assemble(ParsedFiles::read(&mut checker), inherited_manifest, running, &mut checker) {
            Some((world, spawn_catalog)) => {
                if let Some(running) = running {
                    assembly::check_reloadable(&world, running, &mut checker);
                }
                Ok(Self {
                    world,
                    spawn_catalog,
                    warnings: checker.finish()?,
                    file_timestamps: source.file_timestamps(),
                })
            }
            None => Err(checker.into_error()),
        }
    }
}

#[cfg(test)]
impl Content {
    /// A world made of the given file names and texts.
    pub(crate) fn from_files(files: &[(&str, &str)]) -> Result<Self, WorldError> {
        Self::from_bytes(files, None)
    }

    /// A world made of the given file names and bytes. With `running`, the files are read as a reload of that world.
    pub(crate) fn from_bytes(
        files: &[(&str, impl AsRef<[u8]>)],
        running: Option<&World>,
    ) -> Result<Self, WorldError> {
        let directory = tempfile::tempdir().unwrap();
        for (path, bytes) in files.iter().map(|(name, bytes)| (directory.path().join(name), bytes)) {
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
        Self::read(&FileSource::new(Some(directory.path())), running)
    }
}

#[cfg(test)]
mod tests;
