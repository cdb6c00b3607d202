//! Who may harm or help whom. Players' commands, NPCs' abilities and scripts all ask here.

use super::{Combatant, has_no_health};
use crate::content::{World, seconds_to_ms};
use crate::model::{CombatState, Entity, EntityId, Kind, Place, Refusal, ScriptEffect, SnapshotEntity};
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
    let are_both_npcs = !attacker.is_player() && !target.is_player();
    let has_health = target.vitals.resources.contains_key(&world.combat.names.health);
    if are_both_npcs || !has_health || is_protected(attacker, target, world) {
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

fn is_protected(attacker: &Entity, target: &Entity, world: &World) -> bool {
    let is_ally =
        attacker.id == target.id || attacker.vitals.party.is_some_and(|it| Some(it) == target.vitals.party);
    match target.info.kind {
        Kind::Npc { is_attackable, .. } => !is_attackable,
        Kind::Player => attacker.is_player() && (is_ally || !world.combat.pvp),
        Kind::Item(_) => true,
    }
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

    /// Drops the script's `afflict` and `restore` effects that the combat rules forbid. Range is not checked, and
    /// effects on the script's own entity are always kept.
    pub fn enforce_rules(
        &mut self,
        script_effects: &mut Vec<(Option<EntityId>, ScriptEffect)>,
        context: &TickContext<'_>,
    ) {
        script_effects.retain(|(target, script_effect)| {
            let is_harmful = match script_effect {
                ScriptEffect::ApplyEffect(effect, _) => effect.is_harmful(),
                ScriptEffect::Restore(..) => false,
                ScriptEffect::Say(_)
                | ScriptEffect::ChangeTimer(_)
                | ScriptEffect::Tell(_)
                | ScriptEffect::Ask(_)
                | ScriptEffect::Send { .. }
                | ScriptEffect::Teleport(_)
                | ScriptEffect::WalkTo(_)
                | ScriptEffect::Attack(_)
                | ScriptEffect::Summon { .. } => return true,
            };
            match *target {
                Some(id) if id != self.entity.id => context
                    .ghosts
                    .find(id)
                    .is_some_and(|target| self.try_to_affect(target, is_harmful, context)),
                _ => true,
            }
        });
    }

    /// Returns whether the fighter may harm or help the target. If it may, this can put the fighter in combat.
    fn try_to_affect(
        &mut self,
        target: &SnapshotEntity,
        is_harmful: bool,
        context: &TickContext<'_>,
    ) -> bool {
        let from = self.entity.motion.place;
        let to = target.entity.motion.place;
        let is_forbidden = if is_harmful {
            is_protected(self.entity, &target.entity, context.world)
                || is_in_safe_area(from, to, context.world)
        } else {
            may_help(from, to, is_in_fight(target, context.now_ms), context.world).is_err()
        };
        if is_forbidden || self.combat.is_stunned() {
            return false;
        } else if !is_harmful {
            self.join_fight_of(target, context);
        } else if !has_no_health(self.entity, context.world) {
            self.enter_fight(context);
        }
        true
    }
}
