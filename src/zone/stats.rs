//! Derives a player's stats from its class, inventory and effects.

use std::sync::Arc;

use crate::content::World;
use crate::model::{Entity, PrivateState};

/// Brings a player's look and vitals in line with its private state. A new level refills its resources.
pub fn recalculate_stats(entity: &mut Entity, state: &PrivateState, world: &World) {
    let class = &world.classes.get(&entity.info.archetype.id).archetype;
    if !Arc::ptr_eq(class, &entity.info.archetype) {
        Arc::make_mut(&mut entity.info).archetype = class.clone();
    }
    let derived_stats = world.player_stats(class, &state.inventory, &state.combat.effects);
    let has_levelled_up = derived_stats.level > entity.info.derived_stats.level;
    entity.apply_stats(derived_stats, &state.combat.effects);
    if has_levelled_up && !entity.is_dead() {
        entity.restore();
    }
}
