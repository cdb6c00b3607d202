//! Holds scripts' effects to the rules of combat.

use super::rules::{is_attackable, is_in_fight, is_in_safe_area, is_protected, may_help};
use super::{Combatant, has_no_health};
use crate::content::World;
use crate::model::{CombatEffect, Entity, EntityId, PlayerEffect, ScriptEffect, VitalsEffect};
use crate::zone::TickContext;

/// What an effect on another entity amounts to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Intent {
    Attack,
    /// A harmful timed effect. An NPC may put one on an NPC that it cannot otherwise fight.
    Debuff,
    Help,
}

impl Combatant<'_> {
    /// Drops the effects of this entity's hook that the combat rules forbid. Range is not checked, and what an entity
    /// does to itself is always kept.
    pub fn enforce_rules(
        &mut self,
        script_effects: &mut Vec<(Option<EntityId>, ScriptEffect)>,
        context: &TickContext<'_>,
    ) {
        script_effects.retain(|(target, script_effect)| match (*target, intent_of(script_effect)) {
            (Some(target), Some(intent)) => {
                let source = source_of(script_effect).unwrap_or(self.entity.id);
                source == target || self.try_to_affect(source, target, intent, context)
            }
            _ => true,
        });
    }

    /// Returns whether `source` may harm or help `target`. If the source is this entity, that can put it in combat.
    fn try_to_affect(
        &mut self,
        source: EntityId,
        target: EntityId,
        intent: Intent,
        context: &TickContext<'_>,
    ) -> bool {
        let me = &*self.entity;
        let find =
            |id| if id == me.id { Some(me) } else { context.ghosts.find(id).map(|found| &found.entity) };
        let Some((source, target)) = find(source).zip(find(target)) else { return false };
        let published = context.ghosts.find(target.id);
        let is_target_in_fight = published.is_some_and(|found| is_in_fight(found, context.now_ms));
        if !is_allowed(source, target, intent, is_target_in_fight, context.world) {
            return false;
        } else if source.id != me.id {
            return true;
        } else if self.combat.is_stunned() {
            return false;
        }
        match (intent, published) {
            (Intent::Help, Some(friend)) => self.join_fight_of(friend, context),
            (Intent::Help, None) => {}
            _ if has_no_health(self.entity, context.world) => {}
            (Intent::Attack | Intent::Debuff, _) => self.enter_fight(context),
        }
        true
    }
}

fn is_allowed(
    source: &Entity,
    target: &Entity,
    intent: Intent,
    is_target_in_fight: bool,
    world: &World,
) -> bool {
    let from = source.motion.place;
    let to = target.motion.place;
    let are_unrelated_npcs = [source, target].iter().all(|it| it.controlling_player().is_none())
        && !world.factions.are_allied(source, target);
    match intent {
        Intent::Help => may_help(from, to, is_target_in_fight, world).is_ok(),
        _ if is_in_safe_area(from, to, world) => false,
        Intent::Debuff if are_unrelated_npcs => is_attackable(target),
        Intent::Attack | Intent::Debuff => !is_protected(source, target, world),
    }
}

/// `None` for an effect that is no matter of combat.
fn intent_of(script_effect: &ScriptEffect) -> Option<Intent> {
    match script_effect {
        ScriptEffect::Combat(CombatEffect::Vitals(effect)) => match effect {
            VitalsEffect::ApplyEffect(effect, _) if effect.is_harmful => Some(Intent::Debuff),
            VitalsEffect::Spend(..) => Some(Intent::Attack),
            VitalsEffect::ApplyEffect(..) | VitalsEffect::Restore(..) | VitalsEffect::Heal(..) => {
                Some(Intent::Help)
            }
            VitalsEffect::RemoveEffect(_) | VitalsEffect::SetFaction(_) => None,
        },
        ScriptEffect::Combat(CombatEffect::Damage { .. } | CombatEffect::Push(_)) => Some(Intent::Attack),
        ScriptEffect::Player(effect) => matches!(effect, PlayerEffect::Revive(_)).then_some(Intent::Help),
        ScriptEffect::Combat(CombatEffect::Cast(_) | CombatEffect::Teleport(_))
        | ScriptEffect::Say(_)
        | ScriptEffect::ChangeTimer(_)
        | ScriptEffect::SetData(..)
        | ScriptEffect::Npc(_)
        | ScriptEffect::Object(_)
        | ScriptEffect::SpawnNpc { .. }
        | ScriptEffect::Publish(_) => None,
    }
}

/// The entity that a hit or a heal names as its source, which need not be the hook's own.
fn source_of(script_effect: &ScriptEffect) -> Option<EntityId> {
    match script_effect {
        ScriptEffect::Combat(
            CombatEffect::Damage { by, .. } | CombatEffect::Vitals(VitalsEffect::Heal(by, _)),
        ) => Some(by.id),
        _ => None,
    }
}
