//! Applies the script effects that players and NPCs have in common.

use super::receive_effects;
use crate::model::{Entity, Event, ScriptEffect, ScriptState};
use crate::zone::TickContext;
use crate::zone::combat::{self, Combatant};

/// Whether [`apply_effects`] or [`super::due_timers`] may have anything to do.
pub fn has_pending_work(entity: &Entity, script_state: &ScriptState, context: &TickContext<'_>) -> bool {
    !script_state.pending_effects.is_empty()
        || script_state.timers.next_due(context.now_ms, context.now_ms, |_| true).is_some()
        || context.incoming.remote_effects.contains_key(&Some(entity.id))
}

/// Applies the entity's pending effects that mean the same to a player and an NPC, and returns the others.
pub fn apply_effects(me: &mut Combatant<'_>, context: &mut TickContext<'_>) -> Vec<ScriptEffect> {
    let script_effects = take_script_effects(me, context);
    apply_common_effects(script_effects, me, context)
}

/// Takes the effects of the entity's own hooks, and then those that other entities' hooks have sent it.
pub(super) fn take_script_effects(
    me: &mut Combatant<'_>,
    context: &mut TickContext<'_>,
) -> Vec<ScriptEffect> {
    let script_state = &mut me.combat.script_state;
    let mut script_effects = std::mem::take(&mut script_state.pending_effects);
    script_effects.append(&mut receive_effects(
        Some(me.entity.id),
        &mut script_state.applied_effects,
        context,
    ));
    script_effects
}

/// Applies the effects that mean the same to a player and an NPC, and returns the others.
pub(super) fn apply_common_effects(
    mut script_effects: Vec<ScriptEffect>,
    me: &mut Combatant<'_>,
    context: &TickContext<'_>,
) -> Vec<ScriptEffect> {
    let is_alive = !me.entity.is_dead() && !combat::has_no_health(me.entity, context.world);
    script_effects.retain(|script_effect| {
        match script_effect {
            ScriptEffect::Say(text) => me.entity.events.push((context.now_ms, Event::Said(text.clone()))),
            ScriptEffect::ApplyEffect(..) | ScriptEffect::Restore(..) if !is_alive => {}
            ScriptEffect::ApplyEffect(effect, source) => me.apply_script_effect(effect, *source, context),
            ScriptEffect::Restore(name, amount) => {
                me.entity.set_resource(name, me.entity.resource(name).saturating_add(*amount))
            }
            ScriptEffect::ChangeTimer(change) if me.character.is_none() => {
                me.combat.script_state.timers.apply(change)
            }
            ScriptEffect::ChangeTimer(_)
            | ScriptEffect::Tell(_)
            | ScriptEffect::Ask(_)
            | ScriptEffect::Send { .. }
            | ScriptEffect::Teleport(_)
            | ScriptEffect::WalkTo(_)
            | ScriptEffect::Attack(_)
            | ScriptEffect::Summon { .. } => return true,
        }
        false
    });
    script_effects
}
