//! The rules of a fight, which are the same for players and NPCs.
//!
//! An attacker's owner runs its swings, and turns each that lands into a strike with all dice rolled. The
//! target's owner, which may be the same zone, finds the strike in the next tick's snapshots and applies it.

mod effects;
mod rules;
mod speed;
mod swing;
mod wounds;

use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};

pub use self::rules::{is_enemy, may_act, may_harm};
pub use self::swing::{Intent, START_SLACK_M};
pub use self::wounds::DamageTaken;
use super::TickContext;
use crate::content::World;
use crate::model::{Ability, Attacker, CharacterId, Entity, Fighter, Player, Refusal, bearing};

/// The parts of a player or an NPC that a fight changes.
pub struct Combatant<'a> {
    pub entity: &'a mut Entity,
    pub fighter: &'a mut Fighter,
    pub character: Option<CharacterId>,
}

impl<'a> Combatant<'a> {
    pub fn of(Player { entity, state, character, .. }: &'a mut Player) -> Self {
        Self { entity, fighter: &mut Arc::make_mut(state).fighter, character: Some(*character) }
    }

    pub fn attacker(&self) -> Attacker {
        Attacker { id: self.entity.id, character: self.character, party: self.entity.vitals.party }
    }
}

/// Dead, or an NPC whose death is on its way to the store.
pub fn is_down(entity: &Entity, world: &World) -> bool {
    entity.vitals.resources.get(&world.combat.names.health) == Some(&0)
}

/// Health cannot be spent to the last point.
pub fn can_pay(user: &Entity, ability: &Ability, world: &World) -> bool {
    ability.cost.iter().all(|(name, cost)| {
        let left = user.resource(name).checked_sub(*cost);
        left.is_some_and(|left| left > 0 || *name != world.combat.names.health)
    })
}

/// How far apart the centres of the two may be.
pub fn reach_m(user: &Entity, ability: &Ability, target: &Entity, world: &World) -> f32 {
    let is_round_user = ability.is_harmful() && !ability.needs_enemy();
    let range_m = if is_round_user { ability.radius_m } else { world.range_m(&user.look.build, ability) };
    (range_m + user.look.archetype.radius_m + target.look.archetype.radius_m)
        .min(world.settings.view_radius_m)
}

pub fn reaches(
    user: &Entity,
    ability: &Ability,
    target: &Entity,
    slack_m: f32,
    context: &TickContext<'_>,
) -> Result<(), Refusal> {
    let (from, to) = (user.motion.place, target.motion.place);
    let limit_m = (reach_m(user, ability, target, context.world) + slack_m)
        .min(context.world.settings.leave_radius_m());
    if !from.is_near(to, limit_m) {
        Err(Refusal::OutOfRange)
    } else if !context.is_clear(from, to) {
        Err(Refusal::NoLineOfSight)
    } else {
        Ok(())
    }
}

/// Gives back some of each resource: its `_regen` stat a second. If the class or the template lacks that stat, a
/// share of the maximum is added while it rests, so that a bonus to the stat adds to the share.
pub fn regenerate(entity: &mut Entity, is_resting: bool, context: &TickContext<'_>) {
    if context.seconds.is_empty()
        || entity.vitals.resources == entity.look.build.resources
        || entity.is_dead()
    {
        return;
    }
    let look = entity.look.clone();
    for (name, max) in &look.build.resources {
        let stat = format!("{name}_regen");
        let has_share = is_resting && !look.archetype.stats.contains_key(&stat);
        let share = if has_share { *max as f32 * context.world.combat.regen_percent / 100.0 } else { 0.0 };
        let rate = f64::from(share + look.build.stat(&stat));
        // Counted from the clock's zero, so that fractions add up with nothing to remember.
        let gain =
            (rate * context.seconds.end as f64).floor() - (rate * context.seconds.start as f64).floor();
        entity.set_resource(name, entity.resource(name).saturating_add(gain as u32));
    }
}

fn face(entity: &mut Entity, target: &Entity) {
    let towards = target.motion.place.position.xz() - entity.motion.place.position.xz();
    if towards != Vec2::ZERO {
        entity.motion.heading = bearing(towards);
    }
}
