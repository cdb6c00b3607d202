//! The hooks that run at once and are no transaction: all of an NPC's, and a player's damage hook.

use super::remote_effects::route_effects;
use crate::model::{Attacker, CharacterId, Hook, HookCall, HookOutput, ScriptState, TimerChange};
use crate::script::Subject;
use crate::zone::TickContext;
use crate::zone::combat::Combatant;

/// Runs a hook that is no transaction, if the scripts have it. Returns any number that a damage hook returned.
pub fn react(me: &mut Combatant<'_>, hook_call: &HookCall, context: &mut TickContext<'_>) -> Option<f64> {
    let (output, amount) = run_reaction(me, hook_call, context)?;
    route_effects(output.script_effects, me.entity.id, &mut me.combat.script_state, context);
    amount
}

/// Runs an NPC's `on.death`. Returns the changes to players' timers, which are stored with the kill, so that what
/// they pay is paid once through any crash or logout.
pub fn react_to_death(
    me: &mut Combatant<'_>,
    hook_call: &HookCall,
    context: &mut TickContext<'_>,
) -> Vec<(CharacterId, TimerChange)> {
    let mut timers = Vec::new();
    let mut others = Vec::new();
    for (target, script_effect) in
        run_reaction(me, hook_call, context).map(|(output, _)| output.script_effects).unwrap_or_default()
    {
        let character = target.and_then(|id| context.ghosts.find(id)?.character());
        match character.zip(script_effect.timer_change()) {
            Some((character, change)) => timers.push((character, change.clone())),
            None => others.push((target, script_effect)),
        }
    }
    route_effects(others, me.entity.id, &mut me.combat.script_state, context);
    timers
}

/// Runs a hook that is no transaction, keeps the data that it sets, and leaves its effects to the caller.
fn run_reaction(
    me: &mut Combatant<'_>,
    hook_call: &HookCall,
    context: &mut TickContext<'_>,
) -> Option<(HookOutput, Option<f64>)> {
    if !context.world.scripts.has(hook_call.hook, &hook_call.key) {
        return None;
    }
    let script_state = &mut me.combat.script_state;
    let subject = Subject { entity: me.entity, script_state, state: None, timer: None };
    let (mut output, amount) = context.scripts.run(hook_call, subject, context.rng.u64(..), context)?;
    for (key, value) in std::mem::take(&mut output.update.script_data) {
        match value {
            Some(value) => script_state.script_data.insert(key, value),
            None => script_state.script_data.remove(&key),
        };
    }
    me.enforce_rules(&mut output.script_effects, context);
    Some((output, amount))
}

/// The amount of a hit after the scripts' damage hooks have adjusted it.
pub fn damage(me: &mut Combatant<'_>, by: Attacker, amount: u32, context: &mut TickContext<'_>) -> u32 {
    if context.world.scripts.is_empty() {
        return amount;
    }
    let hook_call = if me.character.is_some() {
        HookCall::new(Hook::PlayerDamage, "")
    } else {
        HookCall::new(Hook::Damage, &*me.entity.info.archetype.id)
    };
    let hook_call = HookCall { other: Some(by.id), value: Some(amount.to_string().into()), ..hook_call };
    react(me, &hook_call, context).map_or(amount, |amount| amount.round() as u32)
}

/// Takes an NPC's timers that are due.
pub fn due_timers(script_state: &mut ScriptState, now_ms: u64) -> Vec<HookCall> {
    let mut hook_calls = Vec::new();
    while let Some(timer) = script_state.timers.next_due(now_ms, now_ms, |_| true).cloned() {
        script_state.timers.remove(&timer);
        hook_calls.push(HookCall { value: timer.value, ..HookCall::new(Hook::Timer, timer.name) });
    }
    hook_calls
}
