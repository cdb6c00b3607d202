//! The hooks that a player's commands begin: talking, using an item, slash commands and custom messages.

use serde_json::Value;

use super::queue::needs_migration;
use super::transaction::{apply_hook, run_hook};
use crate::model::{
    Action, Entity, EntityId, Hook, HookCall, HookRun, IdempotencyKey, Kind, Notice, Player, Refusal,
    ScriptCommand, Seq, Task,
};
use crate::zone::items::pending_transactions;
use crate::zone::{TickContext, combat};

/// Begins the hook that a command asks for, or closes the player's dialogue if the command needs no hook.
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
            let key = &talkable_npc(player, npc, context)?.info.archetype.id;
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
        && let Err(refusal) = combat::may_act(&player.entity, &player.state.combat)
    {
        return Err(refusal);
    } else if needs_migration(player, context) {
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

/// Finds the NPC, and checks that the player can talk to it.
pub(super) fn talkable_npc<'s>(
    player: &Player,
    npc: EntityId,
    context: &TickContext<'s>,
) -> Result<&'s Entity, Refusal> {
    let npc = &context.ghosts.find(npc).ok_or(Refusal::UnknownTarget)?.entity;
    let reach_m = context.world.item_rules.trade_m + npc.info.archetype.radius_m;
    match npc.info.kind {
        _ if player.entity.is_dead() => Err(Refusal::Dead),
        _ if npc.is_dead() => Err(Refusal::TargetDead),
        _ if !context.spatial.is_near(player.ground_place(), npc.motion.place, reach_m) => {
            Err(Refusal::OutOfRange)
        }
        Kind::Npc { talks: true, .. } => Ok(npc),
        _ => Err(Refusal::NoScript),
    }
}
