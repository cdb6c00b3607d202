//! Where new characters appear, and dead ones respawn.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::Vec3;

use super::map::Maps;
use super::world::World;
use crate::model::{MapId, Place, Rect, StartPoint};
use crate::nav::{Budget, NoPath, ObstructedTerrain};

/// How many more start places are drawn, in case the start covers other zones.
const EXTRA_START_SAMPLES: usize = 16;

/// A world's start areas, of which there is at least one.
#[derive(Debug)]
pub struct StartAreas(pub(super) Vec<StartArea>);

#[derive(Clone, Copy, Debug)]
pub struct StartArea {
    pub map: MapId,
    pub area: Rect,
    /// A point of the area that is known to be walkable.
    pub known_ground: Vec3,
}

impl StartAreas {
    /// A random place in one of the areas.
    pub fn random_place(&self, maps: &Maps, rng: &mut Rng) -> Place {
        let StartArea { map, area, known_ground } = self.0[rng.usize(..self.0.len())];
        Place::on(map, maps[map].terrain.random_ground(area, rng).unwrap_or(known_ground))
    }

    /// A fixed place in the first area, for a character whose own place is gone.
    pub fn fallback_place(&self) -> Place {
        Place::on(self.0[0].map, self.0[0].known_ground)
    }
}

/// The places where a new character may appear if the zone of `start` has a soft cap, best first: `start`, the
/// start areas' other zones, then the neighbouring zones. Each zone comes once.
pub fn start_points(world: &World, start: Place, rng: &mut Rng) -> Vec<StartPoint> {
    let start_zone = world.zones.at(start);
    if !world.zone_settings.soft_caps.contains_key(&start_zone) {
        return Vec::new();
    }
    let mut places = vec![start];
    places.extend((0..EXTRA_START_SAMPLES).map(|_| world.start_areas.random_place(&world.maps, rng)));
    let terrain = &world.maps[start.space].terrain;
    let mut nearby: Vec<_> = world
        .zones
        .neighbours(start_zone)
        .filter_map(|zone| terrain.random_ground(world.zones.area(zone), rng))
        .collect();
    // Only a search that could succeed runs out of budget.
    nearby.retain(|to| {
        matches!(
            ObstructedTerrain { terrain, obstacles: &[] }.route(start.position, *to, &mut Budget::new(1)),
            Ok(_) | Err(NoPath::OverBudget)
        )
    });
    nearby.sort_by_key(|to| to.distance(start.position) as u32);
    places.extend(nearby.into_iter().map(|position| Place { position, ..start }));

    let mut seen = BTreeSet::new();
    let start_point = |place: Place| {
        let zone = world.zones.at(place);
        let saved_state = world.maps.saved_state(place, 0.0);
        seen.insert(zone).then(|| StartPoint {
            zone,
            soft_cap: world.zone_settings.soft_caps.get(&zone).copied(),
            saved_state,
        })
    };
    places.into_iter().filter_map(start_point).collect()
}
