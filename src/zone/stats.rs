//! Derives a player's stats and properties from its class, inventory and effects.

use std::sync::Arc;

use crate::content::World;
use crate::model::{Archetype, Entity, PrivateState};
use crate::rules::Audience;

/// Brings what everyone sees of a player in line with its private state. A new level or class refills its resources.
pub fn recalculate_stats(entity: &mut Entity, state: &PrivateState, world: &World) {
    let before = entity.info.clone();
    let class = world.class_of(&before.archetype.id, &state.inventory);
    if !Arc::ptr_eq(class, &before.archetype) {
        set_class(entity, class);
    }
    let derived_stats = world.player_stats(class, &state.inventory, &state.combat.effects);
    let has_levelled_up = derived_stats.level > before.derived_stats.level;
    let has_new_class = state.inventory.progression.class.is_some() && class.id != before.archetype.id;
    entity.apply_stats(derived_stats, &state.combat.effects);
    if (has_levelled_up || has_new_class) && !entity.is_dead() {
        entity.restore();
    }
    entity.set_properties(world.properties.of_player(Audience::Everyone, class, state));
}

/// Gives a player a class, or a new version of its class. A faction that a script has set stays.
fn set_class(entity: &mut Entity, class: &Arc<Archetype>) {
    if entity.vitals.faction == entity.info.archetype.faction && entity.vitals.faction != class.faction {
        entity.vitals_mut().faction = class.faction.clone();
    }
    Arc::make_mut(&mut entity.info).archetype = class.clone();
}
