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
use crate::model::{MapId, Place, Rect, SavedState, Spawn, ZoneId};
use crate::nav::Terrain;
use crate::rules::{CombatRules, ItemCatalog, ItemRules};
use crate::script::Scripts;

#[derive(Debug)]
pub struct World {
    /// Counts the reloads.
    pub content_version: u32,
    /// `None` for the built-in demo.
    pub directory: Option<PathBuf>,
    pub files: Fingerprints,
    /// The `id` of `world.toml`, if it has one. See [`World::identity`].
    pub id: Option<String>,
    pub name: String,
    /// Shown on screen to each player who enters.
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
    pub renames: Renames,
    pub scripts: Scripts,
    pub maps: Vec<Map>,
    /// The images that its maps show.
    pub(super) images: ImageFiles,
    /// The zones over terrain, and any others that hold a spawn.
    pub zones: BTreeSet<ZoneId>,
    pub zoning: Zoning,
    pub(super) classes: BTreeMap<String, Class>,
    pub(super) start: Start,
}

/// Zelands clients choose no class, and count in pixels.
#[derive(Debug)]
pub struct ZelandsRules {
    pub class: String,
    pub pixels_per_m: f32,
}

#[derive(Debug)]
pub struct Map {
    pub id: String,
    /// Content versions share it for as long as it does not change.
    pub terrain: Arc<Terrain>,
    pub warps: Vec<Warp>,
    /// The warps whose maps are missing.
    pub dead_ends: Vec<Rect>,
    pub safe_areas: Vec<Rect>,
    pub areas: Vec<Area>,
    pub art: Option<Art>,
    /// A reload has removed it, and it only keeps its number from being used again.
    pub is_gone: bool,
}

impl Map {
    pub(super) fn new(id: &str, terrain: Terrain) -> Self {
        let (warps, dead_ends, safe_areas, areas, art, is_gone) = Default::default();
        Self { id: id.into(), terrain: terrain.into(), warps, dead_ends, safe_areas, areas, art, is_gone }
    }

    /// Takes the terrain and tile layers of an older content version in place of its own, where they are the same.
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

/// Scripts hear of players who enter or leave. Several may have one id.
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
    /// What stored data knows this world by: its `id`, or else its name.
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

    /// The folder of its own files for the HTTP port, which need not exist.
    pub fn web(&self) -> Option<PathBuf> {
        self.directory.as_ref().map(|directory| directory.join("web"))
    }

    /// The zone whose square holds `place`. The terrain's far edges belong to the last zone over it.
    pub fn zone_at(&self, place: Place) -> ZoneId {
        let (point, bounds) = (place.position.xz(), self.map(place.map).terrain.bounds());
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

    /// The zone that has something stored at this position, if the world still has one there.
    pub fn locate(&self, map: &str, position: Vec3) -> Option<ZoneId> {
        Some(self.zone_at(Place { map: self.map_named(map)?, position })).filter(|it| self.zones.contains(it))
    }

    /// [`World::locate`], for the store to keep.
    pub fn locator(self: &Arc<Self>) -> Arc<impl Fn(&str, Vec3) -> Option<ZoneId> + use<>> {
        let world = self.clone();
        Arc::new(move |map: &str, position| world.locate(map, position))
    }

    /// The standing of a rested character.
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
