//! What the API needs from the part of the server that runs a hook.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};

use super::Scripts;
use crate::model::{
    Entity, EntityId, Instance, InstanceRules, MapId, NpcTemplate, ObjectTemplate, Place, ReadSet,
    SnapshotEntity, Space, TableDefinitions, TableReplicas, ZoneId,
};
use crate::rules::{AbilityCatalog, CombatRules, Factions, ItemCatalog, PropertyRules, Translations};

/// A read-only view of the server for one run of a hook. A zone is one kind of host.
///
/// The Luau VM keeps the host during the run, so a host owns or shares its data and borrows none.
pub trait Host: 'static {
    /// The time on the world's clock.
    fn now_ms(&self) -> u64;

    fn world(&self) -> WorldData<'_>;

    /// The entities and terrain around the hook; `None` if the host has no place in the world.
    fn surroundings(&self) -> Option<&dyn Surroundings>;

    /// The shared state that has been fetched for this hook.
    fn fetched(&self) -> Option<&ReadSet> {
        None
    }

    /// The open instance that the hook runs in.
    fn instance(&self) -> Option<&Instance> {
        None
    }

    /// The tables that `peek` reads outside a transaction.
    fn replicas(&self) -> Option<&TableReplicas> {
        None
    }
}

/// The parts of a world's content that the API reads.
#[derive(Clone, Copy)]
pub struct WorldData<'a> {
    pub scripts: &'a Scripts,
    pub combat: &'a CombatRules,
    pub item_catalog: &'a ItemCatalog,
    pub bag_size: usize,
    pub tables: &'a TableDefinitions,
    pub spawn_groups: &'a BTreeSet<String>,
    pub instances: &'a InstanceRules,
    /// The current id of each item that has been renamed, by its former id.
    pub item_renames: &'a BTreeMap<String, String>,
    pub class_ids: &'a BTreeSet<String>,
    pub npc_templates: &'a BTreeMap<String, NpcTemplate>,
    pub object_templates: &'a BTreeMap<String, ObjectTemplate>,
    pub abilities: &'a AbilityCatalog,
    pub factions: &'a Factions,
    pub properties: &'a PropertyRules,
    pub translations: &'a Translations,
}

/// The entities and terrain that a hook can see.
pub trait Surroundings {
    fn view_radius_m(&self) -> f32;

    fn find(&self, id: EntityId) -> Option<&SnapshotEntity>;

    /// The entities within `radius_m` that pass `is_wanted`, the nearest first.
    fn near(
        &self,
        centre: Place,
        radius_m: f32,
        is_wanted: &dyn Fn(&SnapshotEntity) -> bool,
    ) -> Vec<&SnapshotEntity>;

    fn can_see(&self, from: Place, to: Place) -> bool;

    /// Whether the combat rules let one entity harm another, where they both stand now.
    fn may_harm(&self, attacker: &Entity, target: &Entity) -> bool;

    fn zone_at(&self, place: Place) -> ZoneId;

    /// How many objects scripts have placed in a zone.
    fn placed_object_count(&self, zone: ZoneId) -> usize;

    /// How many effects earlier hooks have asked of other entities in this tick.
    fn remote_effect_count(&self) -> usize;

    /// The id that world files give a map.
    fn map_id(&self, map: MapId) -> &str;

    /// The ids of all the maps.
    fn map_ids(&self) -> Vec<&str>;

    /// The map that has this id, or used to.
    fn map_named(&self, id: &str) -> Option<MapId>;

    /// The highest ground at a point.
    fn highest_ground(&self, space: Space, point: Vec2) -> Option<Vec3>;

    /// The ground that is nearest to `place`, within `radius_m`.
    fn ground_near(&self, place: Place, radius_m: f32) -> Option<Vec3>;
}
