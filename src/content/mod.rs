//! World files, checked and turned into immutable data.

mod access;
mod builds;
mod characters;
mod checker;
mod condition;
pub mod import;
mod items;
mod maps;
mod names;
mod problem;
mod rules;
mod schema;
mod settings;
mod source;
mod tables;
mod world;

use std::iter;
use std::path::Path;

use glam::Vec3;
use serde::Serialize;

pub use self::access::Limits;
pub use self::builds::{DEFAULT_RANGE_M, DEFAULT_SPEED};
pub use self::characters::{Wish, random_ground};
use self::checker::Checker;
pub use self::problem::{Problem, WorldError};
pub use self::rules::millis;
pub use self::settings::Settings;
use self::source::Source;
pub use self::source::read_text;
pub use self::world::World;
use crate::model::{Catalog, Spawn};
use crate::nav::Terrain;

/// A world directory, read and found sound.
#[derive(Debug)]
pub struct Content {
    pub(crate) world: World,
    /// The store takes these over at start; zones read them from there.
    pub(crate) catalog: Catalog,
    warnings: Vec<Problem>,
}

/// How much a world has of everything.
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
    /// Spawns. One may hold many NPCs.
    pub spawns: usize,
    /// Warps.
    pub warps: usize,
}

impl Content {
    /// Reads a world directory. The error lists the problems found; one fault can hide others.
    pub fn load(directory: &Path) -> Result<Self, WorldError> {
        Self::read(Source::Directory(directory.into()))
    }

    /// The world that is built into the binary.
    pub fn demo() -> Self {
        Self::read(Source::Demo).expect("a test loads the built-in world")
    }

    /// What is odd about the world but does not stop it from running.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The world's name.
    pub fn name(&self) -> &str {
        &self.world.name
    }

    /// How much there is of everything.
    pub fn totals(&self) -> Totals {
        let (maps, Catalog { templates, spawns }) = (&self.world.maps, &self.catalog);
        Totals {
            maps: maps.len(),
            zones: self.world.zones.len(),
            walkable_cells: maps.iter().map(|map| map.terrain.walkable_cells()).sum(),
            npc_templates: templates.len(),
            item_templates: self.world.goods.items.len(),
            spawns: spawns.len(),
            warps: maps.iter().map(|map| map.warps.len()).sum(),
        }
    }

    /// Each map's id and terrain, beginning with the map that new characters start on.
    pub fn maps(&self) -> impl Iterator<Item = (&str, &Terrain)> {
        let start = self.world.map(self.world.start_map());
        let others = self.world.maps.iter().filter(|map| map.id != start.id);
        iter::once(start).chain(others).map(|map| (map.id.as_str(), &map.terrain))
    }

    /// The spawns in the world's files, each with the point where its NPCs stand.
    pub fn spawns(&self) -> impl Iterator<Item = (&Spawn, Vec3)> {
        let placed = |spawn| Some((spawn, self.world.spawn_place(spawn)?.0.position));
        self.catalog.spawns.iter().filter_map(placed)
    }

    fn read(source: Source) -> Result<Self, WorldError> {
        let mut checker = Checker::new(source);
        let files = (
            checker.parse::<schema::WorldFile>("world.toml"),
            checker.parse::<schema::ClassesFile>("classes.toml"),
            checker.parse_optional::<schema::NpcsFile>("npcs.toml"),
            checker.parse_optional::<schema::SpawnsFile>("spawns.toml"),
            checker.parse_optional::<schema::ItemsFile>("items.toml"),
            checker.parse_optional::<schema::LootFile>("loot.toml"),
        );
        let (Some(mut world), Some(classes), Some(npcs), Some(spawns), Some(items), Some(loot)) = files
        else {
            return Err(checker.into_error());
        };
        let rules = maps::rules(&mut world, &mut checker.file("world.toml"));
        names::check(&rules.combat.names, &classes.classes, &npcs.npcs, &items, &mut checker);
        let mut goods = items::goods(items, &rules.items, &rules.settings, &mut checker.file("items.toml"));
        goods.loot = items::loot(loot, &goods, &mut checker.file("loot.toml"));
        let classes = tables::classes(classes, &goods, &rules.items, &mut checker.file("classes.toml"));
        let Some(mut world) = maps::world(world, rules, classes, goods, &mut checker.file("world.toml"))
        else {
            return Err(checker.into_error());
        };
        let templates = tables::npcs(npcs, &world, &mut checker.file("npcs.toml"));
        let spawns = tables::spawns(spawns, &templates, &mut world, &mut checker.file("spawns.toml"));
        Ok(Self { world, catalog: Catalog { templates, spawns }, warnings: checker.finish()? })
    }
}

#[cfg(test)]
impl Content {
    /// A world made of the given file names and texts.
    pub(crate) fn from_files(files: &[(&str, &str)]) -> Result<Self, WorldError> {
        let directory = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::write(directory.path().join(name), text).unwrap();
        }
        Self::load(directory.path())
    }
}

#[cfg(test)]
mod tests;
