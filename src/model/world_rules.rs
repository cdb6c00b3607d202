//! The decisions that the store leaves to the world.

use std::collections::BTreeSet;

use glam::Vec3;

use super::{InstanceRules, Space, StartPoint, TableDefinitions, ZoneId};

/// What the store asks of the world, because it knows neither the maps nor the game's rules.
pub trait WorldRules: Send + Sync {
    /// The zone that a position on a map is in, if the world has a zone there.
    fn locate(&self, map: &str, position: Vec3) -> Option<ZoneId>;

    fn zones_of(&self, space: Space) -> Vec<ZoneId>;

    fn shared_state(&self) -> &SharedStateRules;

    fn instances(&self) -> &InstanceRules;

    /// Picks where a new character starts. `population` gives the number of players in a zone.
    fn choose_start_point<'a>(
        &self,
        start_points: &'a [StartPoint],
        population: &dyn Fn(ZoneId) -> u32,
    ) -> Option<&'a StartPoint>;
}

/// The shared state that a world declares.
#[derive(Debug, Default)]
pub struct SharedStateRules {
    pub tables: TableDefinitions,
    /// The expressions of `on.cron`.
    pub cron_schedules: BTreeSet<String>,
    /// Whether the scripts have an `on.character_deleted`.
    pub has_deletion_hook: bool,
    /// Whether any script may call `peek`. If none does, no table is replicated.
    pub may_peek: bool,
    /// Whether the world has instances, or its scripts use shared state at all. If not, the job runner sleeps.
    pub is_used_by_scripts: bool,
}
