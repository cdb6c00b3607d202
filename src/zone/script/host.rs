//! A zone as the host of a hook.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::content::World;
use crate::model::{EntityId, MapId, Place, SnapshotEntity, Space};
use crate::script::{Host, Surroundings, WorldData};
use crate::zone::TickContext;
use crate::zone::ghosts::Ghosts;
use crate::zone::spatial::SpatialQuery;

/// What a hook can see of its zone during one tick.
pub struct ZoneView {
    world: Arc<World>,
    ghosts: Ghosts,
    now_ms: u64,
    remote_effect_count: usize,
}

impl ZoneView {
    pub fn new(world: Arc<World>, context: &TickContext<'_>) -> Self {
        Self {
            world,
            ghosts: context.ghosts.clone(),
            now_ms: context.now_ms,
            remote_effect_count: context.broadcast.remote_effects.len(),
        }
    }
}

impl Host for ZoneView {
    fn now_ms(&self) -> u64 {
        self.now_ms
    }

    fn world(&self) -> WorldData<'_> {
        WorldData {
            scripts: &self.world.scripts,
            combat: &self.world.combat,
            item_catalog: &self.world.item_catalog,
            item_renames: &self.world.renames.items,
            npc_ids: &self.world.npc_ids,
        }
    }

    fn surroundings(&self) -> Option<&dyn Surroundings> {
        Some(self)
    }
}

impl Surroundings for ZoneView {
    fn view_radius_m(&self) -> f32 {
        self.world.settings.view_radius_m
    }

    fn find(&self, id: EntityId) -> Option<&SnapshotEntity> {
        self.ghosts.find(id)
    }

    fn near(
        &self,
        centre: Place,
        radius_m: f32,
        is_wanted: &dyn Fn(&SnapshotEntity) -> bool,
    ) -> Vec<&SnapshotEntity> {
        self.ghosts.near(centre, radius_m, is_wanted)
    }

    fn remote_effect_count(&self) -> usize {
        self.remote_effect_count
    }

    fn map_id(&self, map: MapId) -> &str {
        &self.world.maps[map].id
    }

    fn map_ids(&self) -> Vec<&str> {
        self.world.maps.active().map(|(_, map)| map.id.as_str()).collect()
    }

    fn map_named(&self, id: &str) -> Option<MapId> {
        self.world.maps.find_following_renames(id)
    }

    fn highest_ground(&self, space: Space, point: Vec2) -> Option<Vec3> {
        SpatialQuery::new(&self.world).highest_ground(space, point)
    }

    fn ground_near(&self, place: Place, radius_m: f32) -> Option<Vec3> {
        SpatialQuery::new(&self.world).ground_near(place, radius_m)
    }
}
