//! The rules of a fight, which are the same for players and NPCs.
//!
//! An attacker's owner runs its swings, and turns each that lands into a strike with all dice rolled. The
//! target's owner, which may be the same zone, finds the strike in the next tick's snapshots and applies it.

mod swing;
mod wounds;

use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};

pub use self::swing::Intent;
pub use self::wounds::Wound;
use super::Scene;
use crate::content::World;
use crate::model::{Ability, Attacker, CharacterId, Entity, Fighter, Kind, Player, Refusal, bearing};

/// The parts of a player or an NPC that a fight changes.
pub struct Combatant<'a> {
    pub entity: &'a mut Entity,
    pub fighter: &'a mut Fighter,
    pub character: Option<CharacterId>,
}

impl<'a> Combatant<'a> {
    pub fn of(Player { entity, kit, character, .. }: &'a mut Player) -> Self {
        Self { entity, fighter: &mut Arc::make_mut(kit).fighter, character: Some(*character) }
    }

    pub fn attacker(&self) -> Attacker {
        Attacker { id: self.entity.id, character: self.character, party: self.entity.vitals.party }
    }
}

/// Dead, or an NPC whose death is on its way to the store.
pub fn is_down(entity: &Entity, world: &World) -> bool {
    entity.vitals.resources.get(&world.combat.names.health) == Some(&0)
}

pub fn may_harm(attacker: &Entity, target: &Entity, world: &World) -> Result<(), Refusal> {
    let is_ally =
        attacker.id == target.id || attacker.vitals.party.is_some_and(|it| Some(it) == target.vitals.party);
    let is_fair_game = match target.look.kind {
        Kind::Npc { is_attackable, .. } => is_attackable && attacker.is_player(),
        Kind::Player => !attacker.is_player() || world.combat.pvp && !is_ally,
        Kind::Item(_) => false,
    };
    if !is_fair_game || !target.vitals.resources.contains_key(&world.combat.names.health) {
        Err(Refusal::NotAttackable)
    } else if is_down(target, world) {
        Err(Refusal::TargetDead)
    } else if world.is_safe(attacker.motion.place) || world.is_safe(target.motion.place) {
        Err(Refusal::SafeArea)
    } else {
        Ok(())
    }
}

/// How far apart the centres of the two may be.
pub fn reach_m(user: &Entity, ability: &Ability, target: &Entity, world: &World) -> f32 {
    let range_m = world.range_m(&user.look.build, ability);
    (range_m + user.look.archetype.radius_m + target.look.archetype.radius_m)
        .min(world.settings.view_radius_m)
}

pub fn reaches(
    user: &Entity,
    ability: &Ability,
    target: &Entity,
    slack_m: f32,
    scene: &Scene<'_>,
) -> Result<(), Refusal> {
    let (from, to) = (user.motion.place, target.motion.place);
    let limit_m =
        (reach_m(user, ability, target, scene.world) + slack_m).min(scene.world.settings.leave_radius_m());
    if !from.is_near(to, limit_m) {
        Err(Refusal::OutOfRange)
    } else if !scene.is_clear(from, to) {
        Err(Refusal::NoLineOfSight)
    } else {
        Ok(())
    }
}

/// Gives back some of each resource: its own `_regen` stat a second, or else a share while out of a fight.
pub fn regenerate(entity: &mut Entity, fighter: &Fighter, scene: &Scene<'_>) {
    if scene.seconds.is_empty() || entity.vitals.resources == entity.look.build.resources || entity.is_dead()
    {
        return;
    }
    let (look, is_calm) = (entity.look.clone(), scene.now_ms >= fighter.calm_ms);
    for (name, max) in &look.build.resources {
        let resting = if is_calm { *max as f32 * scene.world.combat.regen_percent / 100.0 } else { 0.0 };
        let rate = f64::from(look.build.stats.get(&format!("{name}_regen")).copied().unwrap_or(resting));
        // Counted from the clock's zero, so that fractions add up with nothing to remember.
        let gain = (rate * scene.seconds.end as f64).floor() - (rate * scene.seconds.start as f64).floor();
        entity.set_resource(name, entity.resource(name).saturating_add(gain as u32));
    }
}

fn face(entity: &mut Entity, target: &Entity) {
    let towards = target.motion.place.position.xz() - entity.motion.place.position.xz();
    if towards != Vec2::ZERO {
        entity.motion.heading = bearing(towards);
    }
}
