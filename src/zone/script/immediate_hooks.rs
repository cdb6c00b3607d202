//! The hooks that run at once and are no transaction: all of an NPC's, and a player's hooks on damage and effects.

use super::remote_effects::route_effects;
use crate::content::World;
use crate::model::{Attacker, CharacterId, Hook, HookCall, HookOutput, TimerChange};
use crate::zone::TickContext;
use crate::zone::combat::Combatant;

/// Runs a hook that is no transaction, if the scripts have it. Returns any number that a damage hook returned.
pub fn run_immediate_hook(
    me: &mut Combatant<'_>,
    hook_call: &HookCall,
    context: &mut TickContext<'_>,
) -> Option<f64> {
    let output = run_and_keep_data(me, hook_call, context)?;
    let amount = output.number();
    route_effects(output.script_effects, me.entity.id, &mut me.combat.script_state, context);
    amount
}

/// Runs an NPC's `on.death`. Returns the changes to players' timers, which are stored with the kill, so that what
/// they pay is paid once through any crash or logout.
pub fn run_death_hook(
    me: &mut Combatant<'_>,
    hook_call: &HookCall,
    context: &mut TickContext<'_>,
) -> Vec<(CharacterId, TimerChange)> {
    let mut timers = Vec::new();
    let mut others = Vec::new();
    for (target, script_effect) in
        run_and_keep_data(me, hook_call, context).map(|output| output.script_effects).unwrap_or_default()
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
fn run_and_keep_data(
    me: &mut Combatant<'_>,
    hook_call: &HookCall,
    context: &mut TickContext<'_>,
) -> Option<HookOutput> {
    if !context.world.scripts.has(hook_call.hook, &hook_call.key) {
        return None;
    }
    let subject = me.as_subject();
    let mut output = context.scripts.run(hook_call, subject, context.rng.u64(..), context)?;
    let script_state = &mut me.combat.script_state;
    let has_changed_data = !output.update.script_data.is_empty();
    for (key, value) in std::mem::take(&mut output.update.script_data) {
        match value {
            Some(value) => script_state.script_data.insert(key, value),
            None => script_state.script_data.remove(&key),
        };
    }
    if has_changed_data {
        sync_npc_properties(me, context.world);
    }
    me.enforce_rules(&mut output.script_effects, context);
    Some(output)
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
    let hook_call = hook_call.with_entity(by.id).with_value(amount);
    run_immediate_hook(me, &hook_call, context).map_or(amount, |amount| amount.round() as u32)
}

/// Runs the hooks of a living NPC that are due in this tick. `has_appeared` is whether it has just spawned.
pub fn run_npc_hooks(me: &mut Combatant<'_>, has_appeared: bool, context: &mut TickContext<'_>) {
    let now_ms = context.now_ms;
    // Each NPC has its own tick of the second, so that they do not all think at once.
    let turn = context.tick + u64::from(me.entity.id.0.cast_unsigned());
    let thinks = turn.is_multiple_of((1000 / context.world.settings.tick_ms).into())
        && !context.scripts.is_over_budget(context.tick);
    let hook = if has_appeared { Some(Hook::Spawn) } else { thinks.then_some(Hook::Think) };
    let template = &me.entity.info.archetype.id;
    let hook = hook.filter(|hook| context.world.scripts.has(*hook, template));
    let mut hook_calls = Vec::from_iter(hook.map(|hook| HookCall::new(hook, &**template)));
    let timers = &mut me.combat.script_state.timers;
    while let Some(timer) = timers.next_due(now_ms, now_ms, |_| true).cloned() {
        timers.remove(&timer);
        hook_calls.push(timer.hook_call());
    }
    for hook_call in hook_calls {
        run_immediate_hook(me, &hook_call, context);
    }
}

/// Brings the properties that an NPC shows in line with its script data.
pub fn sync_npc_properties(me: &mut Combatant<'_>, world: &World) {
    let properties = world.properties.public(&me.entity.info.archetype, &me.combat.script_state.script_data);
    me.entity.set_properties(properties);
}
