//! Runs a player's hook as a transaction, and finishes the hook once the store has answered.

use super::commands::awaits_spawn_hook;
use super::effects::apply_effects;
use crate::model::{
    Action, Answer, CombatEffect, HandledEvent, Hook, HookOutput, HookRun, IdempotencyKey, Notice,
    PendingTransaction, Player, PlayerEffect, Read, ReadSet, Refusal, ScriptEffect, Task, VitalsEffect,
};
use crate::script::Subject;
use crate::zone::TickContext;
use crate::zone::combat::Combatant;
use crate::zone::script::remote_effects::route_effects;

/// How long after a migration has failed it is tried again.
const MIGRATION_RETRY_MS: u64 = 10_000;

/// Runs the hook against the current inventory. Reuses the last output if the inventory has not changed,
/// unless that run was dropped for a value that is now among the `fetched`, or for a query, whose index a reload
/// may have removed.
pub fn run_hook<'p>(
    hook_run: &'p mut HookRun,
    player: &Player,
    fetched: Option<&ReadSet>,
    context: &TickContext<'_>,
) -> Result<&'p HookOutput, Refusal> {
    let HookRun { hook_call, seed, handled_event, output: last } = hook_run;
    let inventory = &player.state.inventory;
    let needs_new_run = |missing: &Read| {
        matches!(missing, Read::Query(_)) || fetched.is_some_and(|fetched| fetched.contains_key(missing))
    };
    let can_reuse = last.as_ref().is_some_and(|last| {
        last.version == inventory.version && !last.missing.as_ref().is_some_and(needs_new_run)
    });
    if let Some(output) = last.take().filter(|_| can_reuse) {
        return Ok(last.insert(output));
    }
    // A stored kill names its NPC by the id of that time, which may have been renamed since.
    let mut current_call = hook_call.clone();
    if hook_call.hook == Hook::Kill {
        current_call.key =
            context.world.renames.npcs.get(&*hook_call.key).map_or(current_call.key, |id| id.as_str().into());
        let template = current_call.key.clone();
        current_call = current_call.with_value(&*template);
    }
    let is_gone =
        |id| context.ghosts.find(id).is_none_or(|object| awaits_spawn_hook(&object.entity, context));
    if matches!(hook_call.hook, Hook::Interact | Hook::Window) && hook_call.other().is_some_and(is_gone) {
        // Someone else has depleted the object.
        return Err(Refusal::UnknownTarget);
    }
    let timer = if let Some(HandledEvent::Timer(timer)) = &*handled_event { Some(timer) } else { None };
    if timer.is_some_and(|timer| !inventory.timers.iter().any(|stored| stored == timer)) {
        // Another transaction has cancelled the timer.
        return Err(Refusal::NoScript);
    }
    if let Some(HandledEvent::Delivery { number, .. }) = *handled_event
        && inventory.next_delivery.as_ref().is_none_or(|next| next.number != number)
    {
        // The player has gone back to before this delivery's commit.
        return Err(Refusal::NoScript);
    }
    let subject = Subject { timer, ..Subject::player(player.character, &player.entity, &player.state) };
    let has_handler =
        hook_call.hook == Hook::EnterInstance || context.world.scripts.has(hook_call.hook, &current_call.key);
    let run = || context.scripts.run_with_reads(&current_call, subject, *seed, fetched, context);
    let (mut output, handled_event) = match has_handler.then(run).flatten() {
        Some(output) if output.missing.is_some() => return Ok(last.insert(output)),
        Some(output) => (output, handled_event.clone()),
        // Consume the event of a failed hook, or it would block the player's other hooks.
        None if handled_event.is_some() || !has_handler => (
            HookOutput { version: inventory.version, ..HookOutput::default() },
            handled_event.as_ref().map(HandledEvent::failed),
        ),
        None => return Err(Refusal::ScriptFailed),
    };
    // The player's own timers are part of the transaction.
    output.script_effects.retain(|(target, script_effect)| {
        if let Some(change) = script_effect.timer_change()
            && *target == Some(player.entity.id)
        {
            output.update.timers.push(change.clone());
            return false;
        }
        true
    });
    output.update.handled_event = handled_event;
    output.update.script_data_version =
        hook_call.key.parse().ok().filter(|_| hook_call.hook == Hook::Migrate);
    Ok(last.insert(output))
}

/// Applies the effects of a hook whose transaction is committed, or tells the player why the hook was refused.
pub fn apply_hook(
    player: &mut Player,
    HookRun { hook_call, output, .. }: &HookRun,
    key: IdempotencyKey,
    outcome: Result<(), Refusal>,
    context: &mut TickContext<'_>,
) {
    let id = player.entity.id;
    let state = player.state_mut();
    match outcome {
        Ok(()) => {
            state.player_script.dialogue.take_if(|_| matches!(hook_call.hook, Hook::Talk | Hook::Interact));
            let mut script_effects: Vec<_> = output.iter().flat_map(|it| it.script_effects.clone()).collect();
            // A muted player must not be heard through a script that passes its words on.
            if context.now_ms < state.player_script.muted_until_ms
                && matches!(hook_call.hook, Hook::Command | Hook::Message | Hook::Window)
            {
                script_effects.retain(|(target, effect)| {
                    is_allowed_while_muted(effect, *target == Some(id), hook_call.hook)
                });
            }
            Combatant::of(player).enforce_rules(&mut script_effects, context);
            route_effects(script_effects, id, &mut player.state_mut().combat.script_state, context);
            apply_effects(player, context);
        }
        Err(_) if hook_call.hook == Hook::Migrate => {
            state.player_script.migration_retry_ms = context.now_ms + MIGRATION_RETRY_MS
        }
        Err(_) => {}
    }
    if let Some(limit) = output.as_ref().and_then(|output| output.instance_limit) {
        player.refuse(Action::Move, Refusal::TooManyInstances(limit));
    }
    if let Some(action) = awaiting_request(hook_call.hook) {
        player.answer(key.command(), Answer::new(action, outcome));
    }
}

/// Whether a hook that spends the player's resources awaits its commit. Until then no ability may pay with them.
pub fn is_spending(player: &Player) -> bool {
    let Some(PendingTransaction { task: Task::Script(hook_run), .. }) = &player.state.pending_transaction
    else {
        return false;
    };
    let mut effects = hook_run.output.iter().flat_map(|output| output.effects_on(player.entity.id));
    effects
        .any(|effect| matches!(effect, ScriptEffect::Combat(CombatEffect::Vitals(VitalsEffect::Spend(..)))))
}

/// Whether a muted player's command or message may have an effect, on the player itself or on another entity.
fn is_allowed_while_muted(effect: &ScriptEffect, is_own: bool, hook: Hook) -> bool {
    match effect {
        ScriptEffect::Say(_) => false,
        ScriptEffect::Player(
            PlayerEffect::Tell(_) | PlayerEffect::SetWindow(..) | PlayerEffect::Chat { .. },
        ) => is_own,
        ScriptEffect::Player(PlayerEffect::Send { .. }) => is_own || hook == Hook::Message,
        ScriptEffect::Publish(publication) => {
            hook == Hook::Message && matches!(publication.notice, Notice::Custom { .. })
        }
        ScriptEffect::Player(
            PlayerEffect::Ask(_)
            | PlayerEffect::Revive(_)
            | PlayerEffect::SetPet(_)
            | PlayerEffect::EnterInstance(_)
            | PlayerEffect::JoinChannel { .. }
            | PlayerEffect::LeaveChannel(_),
        )
        | ScriptEffect::ChangeTimer(_)
        | ScriptEffect::SetData(..)
        | ScriptEffect::Combat(_)
        | ScriptEffect::Npc(_)
        | ScriptEffect::Object(_)
        | ScriptEffect::SpawnNpc { .. } => true,
    }
}

/// The kind of request that is waiting for a hook's outcome, if any is.
pub fn awaiting_request(hook: Hook) -> Option<Action> {
    match hook {
        Hook::Use => Some(Action::Item),
        Hook::Talk | Hook::Interact | Hook::Window | Hook::Command | Hook::Message => Some(Action::Script),
        _ => None,
    }
}
