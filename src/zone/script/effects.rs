//! Applies the script effects that players and NPCs have in common.

use glam::Vec2;

use super::receive_effects;
use crate::model::{
    Attacker, CombatEffect, Entity, Event, NpcEffect, Place, PlayerEffect, ScriptEffect, ScriptState,
    TimerChange,
};
use crate::zone::TickContext;
use crate::zone::combat::Combatant;

/// A script effect that a player, an NPC and a pet each apply in their own way.
pub enum UnhandledEffect {
    Damage { by: Attacker, from: Place, amount: u32 },
    Push(Vec2),
    Teleport(Place),
    PlayerTimer(TimerChange),
    Player(PlayerEffect),
    Npc(NpcEffect),
}

/// Whether [`take_script_effects`] or [`super::run_npc_hooks`] may have effects or timers to take.
pub fn has_pending_work(entity: &Entity, script_state: &ScriptState, context: &TickContext<'_>) -> bool {
    !script_state.pending_effects.is_empty()
        || script_state.timers.next_due(context.now_ms, context.now_ms, |_| true).is_some()
        || context.incoming.remote_effects.contains_key(&Some(entity.id))
}

/// Takes the effects of the entity's own hooks, and then those that other entities' hooks have sent it.
pub fn take_script_effects(me: &mut Combatant<'_>, context: &mut TickContext<'_>) -> Vec<ScriptEffect> {
    let script_state = &mut me.combat.script_state;
    let mut script_effects = std::mem::take(&mut script_state.pending_effects);
    script_effects.append(&mut receive_effects(
        Some(me.entity.id),
        &mut script_state.applied_effects,
        context,
    ));
    script_effects
}

/// Applies an effect if it means the same to a player and an NPC, and otherwise returns it.
pub fn apply_common_effect(
    script_effect: ScriptEffect,
    me: &mut Combatant<'_>,
    context: &TickContext<'_>,
) -> Option<UnhandledEffect> {
    let script_state = &mut me.combat.script_state;
    match script_effect {
        ScriptEffect::Say(text) => me.entity.events.push((context.now_ms, Event::Said(text))),
        ScriptEffect::ChangeTimer(change) if me.character.is_none() => script_state.timers.apply(&change),
        ScriptEffect::ChangeTimer(change) => return Some(UnhandledEffect::PlayerTimer(change)),
        ScriptEffect::SetData(key, Some(json)) => _ = script_state.script_data.insert(key, json),
        ScriptEffect::SetData(key, None) => _ = script_state.script_data.remove(&key),
        ScriptEffect::Combat(effect) => match effect {
            CombatEffect::Vitals(effect) => me.apply_vitals_effect(effect, context),
            CombatEffect::Cast(request) => me.combat.scripted_cast = Some(request.into()),
            CombatEffect::Damage { by, from, amount } => {
                return Some(UnhandledEffect::Damage { by, from, amount });
            }
            CombatEffect::Push(offset) => return Some(UnhandledEffect::Push(offset)),
            CombatEffect::Teleport(to) => return Some(UnhandledEffect::Teleport(to)),
        },
        ScriptEffect::Player(effect) => return Some(UnhandledEffect::Player(effect)),
        ScriptEffect::Npc(effect) => return Some(UnhandledEffect::Npc(effect)),
        // These are for objects, zones and the directory.
        ScriptEffect::Object(_) | ScriptEffect::SpawnNpc { .. } | ScriptEffect::Publish(_) => {}
    }
    None
}
