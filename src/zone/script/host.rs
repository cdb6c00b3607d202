//! A zone as the host of a hook.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::content::World;
use crate::model::{
    Entity, EntityId, Instance, MapId, Place, ReadSet, SnapshotEntity, Space, TableReplicas, ZoneId,
};
use crate::script::{Host, Surroundings, WorldData};
use crate::zone::ghosts::Ghosts;
use crate::zone::spatial::SpatialQuery;
use crate::zone::{TickContext, combat};

/// What a hook can see of its zone during one tick.
pub struct ZoneView {
    world: Arc<World>,
    ghosts: Ghosts,
    space: Space,
    instance: Option<Arc<Instance>>,
    now_ms: u64,
    remote_effect_count: usize,
    fetched: Option<ReadSet>,
    replicas: Option<Arc<TableReplicas>>,
}

impl ZoneView {
    pub fn new(world: Arc<World>, fetched: Option<ReadSet>, context: &TickContext<'_>) -> Self {
        Self {
            world,
            ghosts: context.ghosts.clone(),
            space: context.zone.space,
            instance: context.instance.open().cloned(),
            now_ms: context.now_ms,
            remote_effect_count: context.broadcast.remote_effects.len(),
            fetched,
            replicas: context.replica.tables().cloned(),
        }
    }
}

impl Host for ZoneView {
    fn now_ms(&self) -> u64 {
        self.now_ms
    }

    fn world(&self) -> WorldData<'_> {
        self.world.for_scripts()
    }

    fn surroundings(&self) -> Option<&dyn Surroundings> {
        Some(self)
    }

    fn fetched(&self) -> Option<&ReadSet> {
        self.fetched.as_ref()
    }

    fn instance(&self) -> Option<&Instance> {
        self.instance.as_deref()
    }

    fn replicas(&self) -> Option<&TableReplicas> {
        self.replicas.as_deref()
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

    fn can_see(&self, from: Place, to: Place) -> bool {
        SpatialQuery::new(&self.world).with_obstacles(self.space, self.ghosts.obstacles()).can_see(from, to)
    }

    fn may_harm(&self, attacker: &Entity, target: &Entity) -> bool {
        combat::may_harm(attacker, target, &self.world).is_ok()
    }

    fn zone_at(&self, place: Place) -> ZoneId {
        self.world.zones.at(place)
    }

    fn placed_object_count(&self, zone: ZoneId) -> usize {
        let entities = self.ghosts.latest(zone).into_iter().flat_map(|snapshot| snapshot.entities());
        entities
            .filter(|it| it.entity.as_object().is_some_and(|object| object.state.placement.is_some()))
            .count()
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
