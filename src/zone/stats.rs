//! What a player's private state makes of its entity.

use std::sync::Arc;

use crate::content::World;
use crate::model::{Entity, PrivateState};

/// Brings a player's look and vitals in line with its private state. A new level restores it fully.
pub fn recalculate_stats(entity: &mut Entity, state: &PrivateState, world: &World) {
    let class = &world.class_of(&entity.look.archetype.id).archetype;
    if !Arc::ptr_eq(class, &entity.look.archetype) {
        Arc::make_mut(&mut entity.look).archetype = class.clone();
    }
    let build = world.player_build(class, &state.inventory, &state.fighter.effects);
    let has_risen = build.level > entity.look.build.level;
    entity.fit(build, &state.fighter.effects);
    if has_risen && !entity.is_dead() {
        entity.restore();
    }
}
