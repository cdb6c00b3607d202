//! The rules of combat, which are the same for players and NPCs.
//!
//! The attacker's zone runs its swings, and turns each swing that lands into a strike with all random rolls made.
//! The target's zone, which may be the same, finds the strike in the next tick's snapshots and applies it.

mod damage;
mod effects;
mod rules;
mod script_rules;
mod speed;
mod swing;
mod targeting;

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

pub use self::damage::DamageTaken;
pub use self::effects::has_ticks;
pub use self::rules::{is_enemy, may_act, may_harm};
pub use self::swing::{SwingEnd, ValidatedRequest};
pub use self::targeting::START_SLACK_M;
use super::TickContext;
use crate::content::World;
use crate::model::{Ability, Attacker, CharacterId, CombatState, Entity, Player, Refusal, bearing};
use crate::script::Subject;

/// The parts of a player or an NPC that a fight changes.
pub struct Combatant<'a> {
    pub entity: &'a mut Entity,
    pub combat: &'a mut CombatState,
    pub character: Option<CharacterId>,
}

impl<'a> Combatant<'a> {
    /// The combatant as the entity of a hook that is no transaction.
    pub fn as_subject(&self) -> Subject<'_> {
        Subject {
            entity: self.entity,
            character: self.character,
            combat: Some(self.combat),
            state: None,
            timer: None,
        }
    }

    pub fn of(Player { entity, state, character, .. }: &'a mut Player) -> Self {
        Self { entity, combat: &mut Arc::make_mut(state).combat, character: Some(*character) }
    }

    pub fn npc(entity: &'a mut Entity, combat: &'a mut CombatState) -> Self {
        Self { entity, combat, character: None }
    }

    pub fn attacker(&self) -> Attacker {
        Attacker::new(self.entity, self.character)
    }
}

/// Whether the entity has no health left: it is dead, or is an NPC whose death is on its way to the store.
pub fn has_no_health(entity: &Entity, world: &World) -> bool {
    entity.vitals.resources.get(&world.combat.names.health) == Some(&0)
}

/// Whether the user has the resources that the ability costs. Health cannot be spent to the last point.
pub fn can_pay(user: &Entity, ability: &Ability, world: &World) -> bool {
    ability.cost.iter().all(|(name, cost)| {
        let left = user.resource(name).checked_sub(*cost);
        left.is_some_and(|left| left > 0 || *name != world.combat.names.health)
    })
}

/// The greatest distance between the centres of the user and the target at which the ability works.
pub fn reach_m(user: &Entity, ability: &Ability, target: &Entity, world: &World) -> f32 {
    let range_m = if ability.is_aimed() {
        world.combat.range_m(&user.info.derived_stats, ability)
    } else {
        ability.radius_m.unwrap_or(0.0)
    };
    (range_m + user.info.archetype.radius_m + target.info.archetype.radius_m)
        .min(world.settings.view_radius_m)
}

/// Checks the range, with `slack_m` added, and the line of sight.
pub fn reaches(
    user: &Entity,
    ability: &Ability,
    target: &Entity,
    slack_m: f32,
    context: &TickContext<'_>,
) -> Result<(), Refusal> {
    let from = user.motion.place;
    let to = target.motion.place;
    let limit_m = (reach_m(user, ability, target, context.world) + slack_m)
        .min(context.world.settings.leave_radius_m());
    if !context.spatial.is_near(from, to, limit_m) {
        Err(Refusal::OutOfRange)
    } else if !context.spatial.can_see(from, to) {
        Err(Refusal::NoLineOfSight)
    } else {
        Ok(())
    }
}

/// Regenerates each resource by its `_regen` stat per second. If the class or the template lacks that stat, a share
/// of the maximum is added while the entity rests, so that a bonus to the stat adds to the share.
pub fn regenerate(entity: &mut Entity, is_resting: bool, context: &TickContext<'_>) {
    if context.seconds.is_empty()
        || entity.vitals.resources == entity.info.derived_stats.resources
        || entity.is_dead()
    {
        return;
    }
    let info = entity.info.clone();
    for (name, max) in &info.derived_stats.resources {
        let stat = format!("{name}_regen");
        let has_share = is_resting && !info.archetype.stats.contains_key(&stat);
        let share = if has_share { *max as f32 * context.world.combat.regen_percent / 100.0 } else { 0.0 };
        let rate = f64::from(share + info.derived_stats.stat(&stat));
        // The gain is counted from the clock's zero, so that fractions add up with no remainder to store.
        let gain =
            (rate * context.seconds.end as f64).floor() - (rate * context.seconds.start as f64).floor();
        entity.set_resource(name, entity.resource(name).saturating_add(gain as u32));
    }
}

fn face(entity: &mut Entity, point: Vec3) {
    let towards = point.xz() - entity.motion.place.position.xz();
    if towards != Vec2::ZERO {
        entity.motion.heading = bearing(towards);
    }
}
