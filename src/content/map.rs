//! A world's maps: their terrain, warps and areas.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::tiled::MapArt;
use crate::model::{MapId, Place, Rect, SavedState, Space, Spawn, Text};
use crate::nav::Terrain;

/// Every map of a world, by number. A map keeps its number through reloads.
#[derive(Debug)]
pub struct Maps {
    all: Vec<Map>,
    /// The present id of each map that has been renamed, by its former id.
    renames: BTreeMap<String, String>,
}

impl Maps {
    pub(super) fn new(all: Vec<Map>, renames: BTreeMap<String, String>) -> Self {
        Self { all, renames }
    }

    /// Every map in the order of its number, including those that a reload has removed.
    pub fn all(&self) -> &[Map] {
        &self.all
    }

    pub fn active(&self) -> impl Iterator<Item = (MapId, &Map)> + Clone {
        (0..).map(MapId).zip(&self.all).filter(|(_, map)| !map.is_removed)
    }

    /// The map that has this id now.
    pub(super) fn find(&self, id: &str) -> Option<MapId> {
        self.active().find(|(_, map)| map.id == id).map(|(number, _)| number)
    }

    /// The map that has this id, or used to.
    pub fn find_following_renames(&self, id: &str) -> Option<MapId> {
        self.find(self.renames.get(id).map_or(id, String::as_str))
    }

    pub fn is_safe(&self, place: Place) -> bool {
        self[place.space].safe_areas.iter().any(|area| area.contains(place.position.xz()))
    }

    pub fn allows_pvp(&self, place: Place) -> bool {
        self[place.space].trigger_areas.iter().any(|it| it.is_pvp && it.area.contains(place.position.xz()))
    }

    /// Where a spawn's NPCs stand, and whether there is ground there. `None` if its map is gone.
    pub fn spawn_place(&self, spawn: &Spawn) -> Option<(Place, bool)> {
        let map = self.find_following_renames(&spawn.map)?;
        let highest_ground = self[map].terrain.highest_ground(spawn.position.xz());
        Some((Place::on(map, highest_ground.unwrap_or(spawn.position)), highest_ground.is_some()))
    }

    /// The saved state of a fully rested character at a place.
    pub fn saved_state(&self, place: Place, heading: f32) -> SavedState {
        let map = self[place.space].id.clone();
        SavedState {
            map,
            instance: place.space.instance,
            position: place.position,
            heading,
            ..SavedState::default()
        }
    }

    /// The highest ground at a point of the map with this id, where an operator puts a player.
    pub fn highest_ground(&self, id: &str, point: Vec2) -> Result<Place, String> {
        let map = self
            .find_following_renames(id)
            .ok_or_else(|| format!("the world has no map with the id {id:?}"))?;
        let Some(ground) = self[map].terrain.highest_ground(point).filter(|_| point.is_finite()) else {
            return Err(format!("there is no ground at {point}"));
        };
        Ok(Place::on(map, Vec3::new(point.x, ground.y, point.y)))
    }
}

impl Index<MapId> for Maps {
    type Output = Map;

    fn index(&self, id: MapId) -> &Map {
        &self.all[usize::from(id.0)]
    }
}

impl IndexMut<MapId> for Maps {
    fn index_mut(&mut self, id: MapId) -> &mut Map {
        &mut self.all[usize::from(id.0)]
    }
}

impl Index<Space> for Maps {
    type Output = Map;

    fn index(&self, space: Space) -> &Map {
        &self[space.map]
    }
}

#[derive(Debug)]
pub struct Map {
    pub id: String,
    /// The terrain, which content versions share for as long as it does not change.
    pub terrain: Arc<Terrain>,
    pub warps: Vec<Warp>,
    /// The areas of the warps whose target maps are missing.
    pub broken_warps: Vec<Rect>,
    pub safe_areas: Vec<Rect>,
    pub trigger_areas: Vec<TriggerArea>,
    pub art: Option<MapArt>,
    /// Whether the map exists only as instances.
    pub is_instanced: bool,
    /// Whether its instances stay open for good.
    pub is_persistent: bool,
    /// Whether a reload has removed the map. The entry stays so that its number is not used again.
    pub is_removed: bool,
}

impl Map {
    pub(super) fn new(id: &str, terrain: Terrain) -> Self {
        Self {
            id: id.into(),
            terrain: terrain.into(),
            warps: Vec::new(),
            broken_warps: Vec::new(),
            safe_areas: Vec::new(),
            trigger_areas: Vec::new(),
            art: None,
            is_instanced: false,
            is_persistent: false,
            is_removed: false,
        }
    }

    /// Shares the terrain and tile layers of an older content version, where they are unchanged.
    pub(super) fn share_unchanged_with(&mut self, old: &Self) {
        if self.terrain == old.terrain {
            self.terrain = old.terrain.clone();
        }
        if let Some((art, old)) = self.art.as_mut().zip(old.art.as_ref()) {
            art.share_unchanged_with(old);
        }
    }

    pub(super) fn removed_placeholder(id: &str) -> Self {
        Self { is_removed: true, ..Self::new(id, Terrain::flat(Vec2::ONE)) }
    }
}

/// A trigger area: scripts are told when a player enters or leaves it. Several areas may share an id.
#[derive(Debug)]
pub struct TriggerArea {
    /// Whether players in the area can fight each other.
    pub is_pvp: bool,
    pub id: Arc<str>,
    pub area: Rect,
}

#[derive(Debug)]
pub struct Warp {
    pub area: Rect,
    pub to: Place,
    /// `None` unless the warp leads from another space into an instanced map.
    pub instance: Option<WarpInstance>,
    pub message: Option<Text>,
}

/// Which instance a warp leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarpInstance {
    Party,
    Player,
    /// The one with the key of the instance that the warp is in.
    Same,
}
