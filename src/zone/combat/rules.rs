//! Who may harm or help whom. Players' commands, NPCs' abilities and scripts all ask here.

use super::{Combatant, has_no_health};
use crate::content::{World, seconds_to_ms};
use crate::model::{CombatState, Entity, Kind, Place, Refusal, SnapshotEntity};
use crate::zone::TickContext;

/// Whether a fighter can use an ability or an item at all.
pub fn may_act(entity: &Entity, combat: &CombatState) -> Result<(), Refusal> {
    if entity.is_dead() {
        Err(Refusal::Dead)
    } else if combat.is_stunned() {
        Err(Refusal::Stunned)
    } else {
        Ok(())
    }
}

pub fn may_harm(attacker: &Entity, target: &Entity, world: &World) -> Result<(), Refusal> {
    is_enemy(attacker, target, world)?;
    if is_in_safe_area(attacker.motion.place, target.motion.place, world) {
        Err(Refusal::SafeArea)
    } else {
        Ok(())
    }
}

/// Makes every check of [`may_harm`] except that of safe areas.
pub fn is_enemy(attacker: &Entity, target: &Entity, world: &World) -> Result<(), Refusal> {
    let has_health = target.vitals.resources.contains_key(&world.combat.names.health);
    if !has_health || is_protected(attacker, target, world) {
        Err(Refusal::NotAttackable)
    } else if has_no_health(target, world) {
        Err(Refusal::TargetDead)
    } else {
        Ok(())
    }
}

/// Whether a safe area stops harm that passes between these two places.
pub fn is_in_safe_area(from: Place, to: Place, world: &World) -> bool {
    world.maps.is_safe(from) || world.maps.is_safe(to)
}

/// Refuses help from inside a safe area to a fight outside it, because the enemy could not strike back.
pub fn may_help(from: Place, to: Place, is_in_fight: bool, world: &World) -> Result<(), Refusal> {
    if is_in_fight && world.maps.is_safe(from) && !world.maps.is_safe(to) {
        Err(Refusal::SafeArea)
    } else {
        Ok(())
    }
}

pub fn is_in_fight(SnapshotEntity { entity, private }: &SnapshotEntity, now_ms: u64) -> bool {
    match private {
        Some(private) => now_ms < private.state.combat.combat_ends_ms,
        None => entity.target.is_some(),
    }
}

/// Whether the attacker may never harm the target where the two stand, whatever their health.
pub fn is_protected(attacker: &Entity, target: &Entity, world: &World) -> bool {
    if !is_attackable(target)
        || are_on_one_side(attacker, target)
        || world.factions.are_allied(attacker, target)
    {
        return true;
    } else if world.factions.are_hostile(attacker, target) {
        return false;
    }
    match (attacker.controlling_player(), target.controlling_player()) {
        (Some(_), Some(_)) => {
            !world.combat.pvp && ![attacker, target].iter().all(|it| world.maps.allows_pvp(it.motion.place))
        }
        (None, None) => attacker.is_npc(),
        _ => false,
    }
}

pub fn is_attackable(entity: &Entity) -> bool {
    matches!(entity.info.kind, Kind::Player | Kind::Npc { is_attackable: true, .. })
}

/// Whether an ability for friends can be used on `other`. Players are friends unless their factions are hostile.
pub fn is_friend(user: &Entity, other: &Entity, world: &World) -> bool {
    let is_alike = match (user.controlling_player(), other.controlling_player()) {
        (Some(_), Some(_)) => !world.factions.are_hostile(user, other),
        (None, None) => user.vitals.faction.is_some() && user.vitals.faction == other.vitals.faction,
        _ => world.factions.are_allied(user, other),
    };
    is_alike || are_on_one_side(user, other)
}

/// Whether two entities are the same, or a pet and its owner, or in one party.
fn are_on_one_side(a: &Entity, b: &Entity) -> bool {
    a.id == b.id
        || a.controlling_player().is_some_and(|player| Some(player) == b.controlling_player())
        || a.vitals.party.is_some_and(|party| Some(party) == b.vitals.party)
}

impl Combatant<'_> {
    pub fn enter_fight(&mut self, context: &TickContext<'_>) {
        self.combat.combat_ends_ms =
            self.combat.combat_ends_ms.max(context.now_ms + seconds_to_ms(context.world.combat.fight_s));
    }

    /// Puts the fighter in combat if the friend that it helps is in combat.
    pub(super) fn join_fight_of(&mut self, friend: &SnapshotEntity, context: &TickContext<'_>) {
        if is_in_fight(friend, context.now_ms) && !context.world.maps.is_safe(friend.entity.motion.place) {
            self.enter_fight(context);
        }
    }
}
