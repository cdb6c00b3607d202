//! A player's hooks. Each is a pending transaction: it runs when no other change to the player's inventory is under
//! way, and all that it stores commits together.

use std::sync::Arc;

use serde_json::Value;

use super::hook_context::Subject;
use super::remote_effects::route_effects;
use super::{areas, effects};
use crate::model::{
    Action, ChatLine, ConsumedEvent, Entity, EntityId, Envelope, Hook, HookCall, HookOutput, HookRun,
    IdempotencyKey, Kind, Message, Notice, Player, Refusal, ScriptCommand, ScriptEffect, Seq, Task, Timer,
    ToDirectory,
};
use crate::zone::combat::{self, Combatant};
use crate::zone::items::pending_transactions;
use crate::zone::{TickContext, movement};

/// How long after a migration has failed it is tried again.
const MIGRATION_RETRY_MS: u64 = 10_000;
/// The room in a player's notices that `tell` and `send` from other entities' hooks must leave for answers.
const RESERVED_NOTICES: usize = 4;

pub fn command(
    player: &mut Player,
    seq: Seq,
    command: ScriptCommand,
    context: &mut TickContext<'_>,
) -> Result<(), Refusal> {
    let text = |text: String| Value::from(text).to_string().into();
    let hook_call = match command {
        _ if player.state.inventory.applied_keys.contains(IdempotencyKey::Command(seq)) => None,
        ScriptCommand::EndTalk => None,
        ScriptCommand::Talk { npc, choice } => {
            let key = &talkable_npc(player, npc, context)?.look.archetype.id;
            let dialogue = player.state.player_script.dialogue.iter().filter(|dialogue| dialogue.npc == npc);
            let mut offered = dialogue.flat_map(|dialogue| &dialogue.choices);
            if choice.is_some() && !offered.any(|(id, _)| Some(id) == choice.as_ref()) {
                return Err(Refusal::NoScript);
            }
            Some(HookCall { other: Some(npc), value: choice.map(text), ..HookCall::new(Hook::Talk, &**key) })
        }
        ScriptCommand::Slash { name, text: rest } => {
            Some(HookCall { value: Some(text(rest)), ..HookCall::new(Hook::Command, name) })
        }
        ScriptCommand::Custom { name, json } => {
            serde_json::from_str::<Value>(&json).or(Err(Refusal::NotJson))?;
            Some(HookCall { value: Some(json), ..HookCall::new(Hook::Message, name) })
        }
    };
    let Some(hook_call) = hook_call else {
        player.state_mut().player_script.dialogue = None;
        player.notices.push(Notice::Done(Action::Script));
        return Ok(());
    };
    begin(player, seq, hook_call, context)
}

/// Runs a command's hook at once. Only a hook that stores something holds up the commands behind it.
pub fn begin(
    player: &mut Player,
    seq: Seq,
    hook_call: HookCall,
    context: &mut TickContext<'_>,
) -> Result<(), Refusal> {
    if !context.world.scripts.has(hook_call.hook, &hook_call.key) {
        return Err(Refusal::NoScript);
    } else if hook_call.hook == Hook::Use
        && let Err(refusal) = combat::may_act(&player.entity, &player.state.fighter)
    {
        return Err(refusal);
    } else if is_outdated(player, context) {
        return Err(if context.now_ms < player.state.player_script.migration_retry_ms {
            Refusal::ScriptFailed
        } else {
            Refusal::Busy
        });
    }
    let mut hook_run = HookRun { hook_call, seed: context.rng.u64(..), consumed_event: None, output: None };
    if run_hook(&mut hook_run, player, context)?.is_durable() {
        pending_transactions::begin(
            player,
            IdempotencyKey::Command(seq),
            Task::Script(hook_run.into()),
            context.now_ms,
        );
    } else {
        apply_hook(player, &hook_run, Ok(()), context);
    }
    Ok(())
}

/// Whether [`next`] may have a hook to run.
pub fn is_waiting(player: &Player, context: &TickContext<'_>) -> bool {
    let state = &player.state;
    if is_outdated(player, context) {
        context.now_ms >= state.player_script.migration_retry_ms
    } else {
        !state.player_script.hook_calls.is_empty()
            || pending_kill(player).is_some()
            || due_timer(player, context).is_some()
    }
}

/// The next kill whose hook has yet to run. Kills and timers are stored, so those of a player that is leaving wait
/// for its next login.
fn pending_kill(Player { state, .. }: &Player) -> Option<&Arc<str>> {
    state.inventory.kills.keys().next().filter(|_| state.leaves_by_ms.is_none())
}

/// A timer whose hook is gone stays stored, and runs if the hook comes back.
fn due_timer<'p>(Player { state, .. }: &'p Player, context: &TickContext<'_>) -> Option<&'p Timer> {
    let can_run = |timer: &Timer| context.world.scripts.has(Hook::Timer, &timer.name);
    let timer = state.inventory.timers.next_due(state.player_script.entered_ms, context.now_ms, can_run);
    timer.filter(|_| state.leaves_by_ms.is_none())
}

/// The next hook that no command begins. Migrations come first, so that no other hook sees old data.
pub fn next(player: &mut Player, context: &mut TickContext<'_>) -> Option<Task> {
    if !is_waiting(player, context)
        || context.scripts.is_over_budget(context.tick)
        || !player.has_room_for_answers()
    {
        return None;
    }
    let migration = context.world.scripts.migration_after(player.state.inventory.data_version);
    let (hook_call, consumed_event) = if let Some(version) = migration {
        (HookCall::new(Hook::Migrate, version.to_string()), None)
    } else if let Some(npc) = pending_kill(player) {
        (HookCall::new(Hook::Kill, npc.clone()), Some(ConsumedEvent::Kill(npc.clone())))
    } else if let Some(hook_call) = player.state_mut().player_script.hook_calls.pop_front() {
        let consumed_event = areas::consumed_event(&hook_call, player, context.world);
        (hook_call, consumed_event)
    } else {
        let timer = due_timer(player, context)?;
        let hook_call =
            HookCall { value: timer.value.clone(), ..HookCall::new(Hook::Timer, timer.name.clone()) };
        (hook_call, Some(ConsumedEvent::Timer(timer.clone())))
    };
    Some(Task::Script(HookRun { hook_call, seed: context.rng.u64(..), consumed_event, output: None }.into()))
}

/// Runs the hook against the current inventory. Reuses the last output if the inventory has not changed.
pub fn run_hook<'p>(
    hook_run: &'p mut HookRun,
    player: &Player,
    context: &TickContext<'_>,
) -> Result<&'p HookOutput, Refusal> {
    let HookRun { hook_call, seed, consumed_event, output: last } = hook_run;
    let inventory = &player.state.inventory;
    if let Some(output) = last.take().filter(|output| output.version == inventory.version) {
        return Ok(last.insert(output));
    }
    let mut asked = hook_call.clone();
    if hook_call.hook == Hook::Kill {
        asked.key =
            context.world.renames.npcs.get(&*hook_call.key).map_or(asked.key, |id| id.as_str().into());
        asked.value = Some(Value::from(&*asked.key).to_string().into());
    }
    let timer = if let Some(ConsumedEvent::Timer(timer)) = consumed_event { Some(&*timer) } else { None };
    if timer.is_some_and(|timer| !inventory.timers.iter().any(|stored| stored == timer)) {
        // Another transaction has cancelled the timer.
        return Err(Refusal::NoScript);
    }
    let subject = Subject {
        entity: &player.entity,
        script_state: &player.state.fighter.script_state,
        state: Some(&player.state),
        timer,
    };
    let mut output = match context.scripts.run(&asked, subject, *seed, context) {
        Some((output, _)) => output,
        // Consume the event of a failed hook, or it would block the player's other hooks.
        None if consumed_event.is_some() => {
            HookOutput { version: inventory.version, ..HookOutput::default() }
        }
        None => return Err(Refusal::ScriptFailed),
    };
    // The player's own timers are part of the transaction.
    output.script_effects.retain(|(target, script_effect)| {
        if let ScriptEffect::Time(change) = script_effect
            && *target == Some(player.entity.id)
        {
            output.update.timers.push(change.clone());
            return false;
        }
        true
    });
    output.update.consumed_event = consumed_event.clone();
    output.update.data_version = hook_call.key.parse().ok().filter(|_| hook_call.hook == Hook::Migrate);
    Ok(last.insert(output))
}

/// Applies the effects of a hook whose transaction is committed, or tells the player why the hook was refused.
pub fn apply_hook(
    player: &mut Player,
    HookRun { hook_call, output, .. }: &HookRun,
    outcome: Result<(), Refusal>,
    context: &mut TickContext<'_>,
) {
    let id = player.entity.id;
    let state = player.state_mut();
    match outcome {
        Ok(()) => {
            state.player_script.dialogue.take_if(|_| hook_call.hook == Hook::Talk);
            let mut script_effects: Vec<_> = output.iter().flat_map(|it| it.script_effects.clone()).collect();
            // A muted player must not be heard through a script that passes its words on.
            if context.now_ms < state.player_script.muted_until_ms
                && matches!(hook_call.hook, Hook::Command | Hook::Message)
            {
                script_effects.retain(|(target, script_effect)| match script_effect {
                    ScriptEffect::Say(_) => false,
                    ScriptEffect::Tell(_) => *target == Some(id),
                    ScriptEffect::Send { .. } => *target == Some(id) || hook_call.hook == Hook::Message,
                    ScriptEffect::Afflict(..)
                    | ScriptEffect::Restore(..)
                    | ScriptEffect::Time(_)
                    | ScriptEffect::Ask(_)
                    | ScriptEffect::Teleport(_)
                    | ScriptEffect::WalkTo(_)
                    | ScriptEffect::Attack(_)
                    | ScriptEffect::Summon { .. } => true,
                });
            }
            Combatant::of(player).enforce_rules(&mut script_effects, context);
            route_effects(script_effects, id, &mut player.state_mut().fighter.script_state, context);
            apply_effects(player, context);
        }
        Err(_) if hook_call.hook == Hook::Migrate => {
            state.player_script.migration_retry_ms = context.now_ms + MIGRATION_RETRY_MS
        }
        Err(_) => {}
    }
    if let Some(action) = requesting_action(hook_call.hook) {
        let notice = match outcome {
            Ok(()) => Notice::Done(action),
            Err(refusal) => Notice::Refused(action, refusal),
        };
        player.notices.push(notice);
    }
}

/// A copy of the player, with the healing, effects and teleports that `output` asks for it.
pub fn preview(player: &Player, output: &HookOutput, context: &TickContext<'_>) -> Player {
    let is_own = |target: Option<EntityId>| target == Some(player.entity.id);
    let saved = output
        .script_effects
        .iter()
        .filter(|(target, effect)| is_own(*target) && changes_saved_state(effect));
    let mut after = player.clone();
    apply_to_player(saved.map(|(_, effect)| effect.clone()).collect(), &mut after, context);
    after
}

fn changes_saved_state(effect: &ScriptEffect) -> bool {
    match effect {
        ScriptEffect::Afflict(..) | ScriptEffect::Restore(..) | ScriptEffect::Teleport(_) => true,
        ScriptEffect::Say(_)
        | ScriptEffect::Time(_)
        | ScriptEffect::Tell(_)
        | ScriptEffect::Ask(_)
        | ScriptEffect::Send { .. }
        | ScriptEffect::WalkTo(_)
        | ScriptEffect::Attack(_)
        | ScriptEffect::Summon { .. } => false,
    }
}

/// The kind of request that is waiting for a hook's outcome, if any is.
pub fn requesting_action(hook: Hook) -> Option<Action> {
    match hook {
        Hook::Use => Some(Action::Item),
        Hook::Talk | Hook::Command | Hook::Message => Some(Action::Script),
        _ => None,
    }
}

pub fn queue_hook(player: &mut Player, hook_call: HookCall, context: &TickContext<'_>) {
    if context.world.scripts.has(hook_call.hook, &hook_call.key) {
        player.state_mut().player_script.hook_calls.push_back(hook_call);
    }
}

pub fn tick(player: &mut Player, context: &mut TickContext<'_>) {
    if effects::has_pending_work(&player.entity, &player.state.fighter.script_state, context) {
        apply_effects(player, context);
    }
    areas::update(player, None, context);
    if let Some(dialogue) = &player.state.player_script.dialogue
        && talkable_npc(player, dialogue.npc, context).is_err()
    {
        player.state_mut().player_script.dialogue = None;
    }
}

fn apply_effects(player: &mut Player, context: &mut TickContext<'_>) {
    let mut script_effects = effects::take_script_effects(&mut Combatant::of(player), context);
    if context.now_ms < player.state.player_script.muted_until_ms {
        script_effects.retain(|script_effect| !matches!(script_effect, ScriptEffect::Say(_)));
    }
    for script_effect in &script_effects {
        if let ScriptEffect::Say(text) = script_effect {
            let line = ChatLine {
                at_ms: context.now_ms,
                from: player.entity.look.name.clone(),
                channel: "say".into(),
                to: String::new(),
                text: text.clone(),
            };
            context.outbox.push(Envelope::Directory(ToDirectory::Said(line)));
        }
    }
    apply_to_player(script_effects, player, context);
}

fn apply_to_player(script_effects: Vec<ScriptEffect>, player: &mut Player, context: &TickContext<'_>) {
    for script_effect in effects::apply_common_effects(script_effects, &mut Combatant::of(player), context) {
        match script_effect {
            ScriptEffect::Tell(_) | ScriptEffect::Send { .. }
                if player.notices.room() <= RESERVED_NOTICES => {}
            // The player is about to leave, and more to store would keep it in the world.
            ScriptEffect::Time(_) if player.state.may_leave(context.now_ms) => {}
            ScriptEffect::Time(change) => player.state_mut().player_script.timer_changes.push(change),
            ScriptEffect::Tell(text) => player.notices.push(Notice::Message(Message::OnScreen(text))),
            ScriptEffect::Send { name, json } => player.notices.push(Notice::Custom { name, json }),
            ScriptEffect::Ask(dialogue) => player.state_mut().player_script.dialogue = Some(dialogue),
            ScriptEffect::Teleport(to) => movement::relocate(player, to, context),
            // These have been applied already.
            ScriptEffect::Say(_) | ScriptEffect::Afflict(..) | ScriptEffect::Restore(..) => {}
            // These are for NPCs and zones.
            ScriptEffect::WalkTo(_) | ScriptEffect::Attack(_) | ScriptEffect::Summon { .. } => {}
        }
    }
}

/// Finds the NPC, and checks that the player can talk to it.
fn talkable_npc<'s>(
    player: &Player,
    npc: EntityId,
    context: &TickContext<'s>,
) -> Result<&'s Entity, Refusal> {
    let npc = &context.ghosts.find(npc).ok_or(Refusal::UnknownTarget)?.entity;
    let reach_m = context.world.item_rules.trade_m + npc.look.archetype.radius_m;
    match npc.look.kind {
        _ if player.entity.is_dead() => Err(Refusal::Dead),
        _ if npc.is_dead() => Err(Refusal::TargetDead),
        _ if !context.spatial.is_near(player.ground_place(), npc.motion.place, reach_m) => {
            Err(Refusal::OutOfRange)
        }
        Kind::Npc { talks: true, .. } => Ok(npc),
        _ => Err(Refusal::NoScript),
    }
}

/// Whether the player's script data needs a migration.
fn is_outdated(player: &Player, context: &TickContext<'_>) -> bool {
    player.state.inventory.data_version < context.world.scripts.data_version()
}
