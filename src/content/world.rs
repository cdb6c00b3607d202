//! A checked world, and its zone grid.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::access::{AccountRules, Limits};
use super::characters::{Class, Start};
use super::manifest::Fingerprints;
use super::renames::Renames;
use super::settings::Settings;
use super::tiled::{Art, ImageFiles};
use super::zoning::Zoning;
use crate::model::{MapId, NpcTemplate, Place, Rect, SavedState, Spawn, ZoneId};
use crate::nav::Terrain;
use crate::rules::{CombatRules, ItemCatalog, ItemRules};
use crate::script::Scripts;

/// A world's checked, immutable data: one content version of its settings, maps, templates and scripts.
#[derive(Debug)]
pub struct World {
    /// The number of reloads that led to this version.
    pub content_version: u32,
    /// The world's directory, or `None` for the built-in demo.
    pub directory: Option<PathBuf>,
    pub files: Fingerprints,
    /// The `id` of `world.toml`, if it has one. See [`World::identity`].
    pub id: Option<String>,
    pub name: String,
    /// The message shown on screen to each player who enters.
    pub welcome: Option<Arc<str>>,
    /// The other sites whose pages may connect.
    pub origins: Vec<String>,
    pub settings: Settings,
    pub limits: Limits,
    pub accounts: AccountRules,
    pub zelands: ZelandsRules,
    pub combat: CombatRules,
    pub item_rules: ItemRules,
    pub item_catalog: ItemCatalog,
    pub npc_ids: BTreeSet<String>,
    /// The NPC templates by id. The loader fills this after the scripts, which it checks against `npc_ids`.
    pub npc_templates: BTreeMap<String, NpcTemplate>,
    pub renames: Renames,
    pub scripts: Scripts,
    pub maps: Vec<Map>,
    /// The images that the maps show.
    pub(super) images: ImageFiles,
    /// The zones over terrain, and any others that hold a spawn.
    pub zones: BTreeSet<ZoneId>,
    pub zoning: Zoning,
    pub(super) classes: BTreeMap<String, Class>,
    pub(super) start: Start,
}

/// Settings for Zelands clients, which choose no class and measure in pixels.
#[derive(Debug)]
pub struct ZelandsRules {
    pub class: String,
    pub pixels_per_m: f32,
}

#[derive(Debug)]
pub struct Map {
    pub id: String,
    /// The terrain, which content versions share for as long as it does not change.
    pub terrain: Arc<Terrain>,
    pub warps: Vec<Warp>,
    /// The areas of the warps whose target maps are missing.
    pub dead_ends: Vec<Rect>,
    pub safe_areas: Vec<Rect>,
    pub areas: Vec<Area>,
    pub art: Option<Art>,
    /// Whether a reload has removed the map. The entry stays so that its number is not used again.
    pub is_gone: bool,
}

impl Map {
    pub(super) fn new(id: &str, terrain: Terrain) -> Self {
        Self {
            id: id.into(),
            terrain: terrain.into(),
            warps: Vec::new(),
            dead_ends: Vec::new(),
            safe_areas: Vec::new(),
            areas: Vec::new(),
            art: None,
            is_gone: false,
        }
    }

    /// Shares the terrain and tile layers of an older content version, where they are unchanged.
    pub(super) fn share_with(&mut self, old: &Self) {
        if self.terrain == old.terrain {
            self.terrain = old.terrain.clone();
        }
        if let Some((art, old)) = self.art.as_mut().zip(old.art.as_ref()) {
            art.share_with(old);
        }
    }

    pub(super) fn gone(id: &str) -> Self {
        Self { is_gone: true, ..Self::new(id, Terrain::flat(Vec2::ONE)) }
    }
}

/// A trigger area: scripts are told when a player enters or leaves it. Several areas may share an id.
#[derive(Debug)]
pub struct Area {
    pub id: Arc<str>,
    pub area: Rect,
}

#[derive(Debug)]
pub struct Warp {
    pub area: Rect,
    pub to: Place,
    pub message: Option<Arc<str>>,
}

impl World {
    /// The key that ties stored data to this world: its `id`, or else its name.
    pub fn identity(&self) -> &str {
        self.id.as_deref().unwrap_or(&self.name)
    }

    pub fn map(&self, id: MapId) -> &Map {
        &self.maps[usize::from(id.0)]
    }

    pub fn present_maps(&self) -> impl Iterator<Item = (MapId, &Map)> {
        (0..).map(MapId).zip(&self.maps).filter(|(_, map)| !map.is_gone)
    }

    /// The map that has this id, or used to.
    pub fn map_named(&self, id: &str) -> Option<MapId> {
        find_map(&self.maps, self.renames.maps.get(id).map_or(id, String::as_str))
    }

    /// The folder of the world's own files for the HTTP port. The folder need not exist.
    pub fn web(&self) -> Option<PathBuf> {
        self.directory.as_ref().map(|directory| directory.join("web"))
    }

    /// The zone whose square holds `place`. The terrain's far edges belong to the last zone over it.
    pub fn zone_at(&self, place: Place) -> ZoneId {
        let point = place.position.xz();
        let bounds = self.map(place.map).terrain.bounds();
        let square = self.square(point);
        zone(place.map, if bounds.contains(point) { square.min(self.last_square(bounds)) } else { square })
    }

    /// The zones that come within `radius_m` of `place` along both axes.
    pub fn zones_near(&self, place: Place, radius_m: f32) -> impl Iterator<Item = ZoneId> {
        let [first, last] = self.corner_zones(place, radius_m);
        self.zones_between(first, last)
    }

    /// The corners of the block that [`World::zones_near`] covers, whether or not they exist.
    pub fn corner_zones(&self, place: Place, radius_m: f32) -> [ZoneId; 2] {
        [-radius_m, radius_m].map(|offset| zone(place.map, self.square(place.position.xz() + offset)))
    }

    pub fn zones_between(&self, first: ZoneId, last: ZoneId) -> impl Iterator<Item = ZoneId> {
        (first.column..=last.column)
            .flat_map(move |column| self.zones.range(ZoneId { column, ..first }..=ZoneId { column, ..last }))
            .copied()
    }

    pub fn neighbours(&self, of: ZoneId) -> impl Iterator<Item = ZoneId> {
        let [first, last] = [-1, 1].map(|by| ZoneId { column: of.column + by, row: of.row + by, ..of });
        self.zones_between(first, last).filter(move |zone| *zone != of)
    }

    pub fn zone_area(&self, zone: ZoneId) -> Rect {
        let corner = IVec2::new(zone.column, zone.row).as_vec2() * self.settings.zone_size_m;
        Rect::between(corner, corner + self.settings.zone_size_m)
    }

    /// How logs name a zone: `map:column,row`.
    pub fn zone_name(&self, zone: ZoneId) -> String {
        format!("{}:{},{}", self.map(zone.map).id, zone.column, zone.row)
    }

    /// Where a spawn's NPCs stand, and whether there is ground there. `None` if its map is gone.
    pub fn spawn_place(&self, spawn: &Spawn) -> Option<(Place, bool)> {
        let map = self.map_named(&spawn.map)?;
        let summit = self.map(map).terrain.summit(spawn.position.xz());
        Some((Place { map, position: summit.unwrap_or(spawn.position) }, summit.is_some()))
    }

    /// The zone that owns a spawn's NPCs for life.
    pub fn spawn_zone(&self, spawn: &Spawn) -> Option<ZoneId> {
        Some(self.zone_at(Place { map: self.map_named(&spawn.map)?, position: spawn.position }))
    }

    /// The zone that holds a stored position, if the world still has a zone there.
    pub fn locate(&self, map: &str, position: Vec3) -> Option<ZoneId> {
        Some(self.zone_at(Place { map: self.map_named(map)?, position })).filter(|it| self.zones.contains(it))
    }

    /// The saved state of a fully rested character at a position.
    pub fn saved_state(&self, map: MapId, position: Vec3, heading: f32) -> SavedState {
        SavedState { map: self.map(map).id.clone(), position, heading, ..SavedState::default() }
    }

    pub fn is_safe(&self, place: Place) -> bool {
        self.map(place.map).safe_areas.iter().any(|area| area.contains(place.position.xz()))
    }

    /// The corners of the block of zones over a map's terrain.
    pub(super) fn terrain_zones(&self, map: MapId) -> [IVec2; 2] {
        let bounds = self.map(map).terrain.bounds();
        [self.square(bounds.min), self.last_square(bounds)]
    }

    fn square(&self, point: Vec2) -> IVec2 {
        (point / self.settings.zone_size_m).floor().as_ivec2()
    }

    fn last_square(&self, bounds: Rect) -> IVec2 {
        (bounds.max / self.settings.zone_size_m).ceil().as_ivec2() - 1
    }
}

pub fn zone(map: MapId, square: IVec2) -> ZoneId {
    ZoneId { map, column: square.x, row: square.y }
}

pub fn find_map(maps: &[Map], id: &str) -> Option<MapId> {
    maps.iter().position(|map| map.id == id && !map.is_gone).map(|index| MapId(index as u16))
}
