//! What a player's kit makes of its entity.

use std::sync::Arc;

use crate::content::World;
use crate::model::{Entity, Kit};

/// Brings a player's look and vitals in line with its kit. A new level restores it fully.
pub fn refit(entity: &mut Entity, kit: &Kit, world: &World) {
    let class = &world.class_of(&entity.look.archetype.id).archetype;
    if !Arc::ptr_eq(class, &entity.look.archetype) {
        Arc::make_mut(&mut entity.look).archetype = class.clone();
    }
    let build = world.player_build(class, &kit.holdings, &kit.fighter.effects);
    let has_risen = build.level > entity.look.build.level;
    entity.fit(build, &kit.fighter.effects);
    if has_risen && !entity.is_dead() {
        entity.restore();
    }
}
