//! The hooks that a player's commands begin: talking, using an item, an object or a window, slash commands and custom messages.

use std::collections::BTreeMap;

use glam::Vec3Swizzles;
use serde_json::Value;

use super::queue::needs_migration;
use super::transaction::{apply_hook, run_hook};
use crate::model::{
    Action, Answer, Argument, Entity, EntityId, Hook, HookCall, HookRun, IdempotencyKey, Kind, Object, Place,
    Player, Refusal, ScriptCommand, Seq, Task, Window,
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
    let is_replay = player.state.inventory.applied_keys.contains(IdempotencyKey::Command(seq));
    let hook_call = match command {
        // The committed hook may have closed or replaced the window, whose buttons must not work a second time.
        ScriptCommand::WindowAction { window, .. } if is_replay => {
            player.state_mut().player_script.windows.remove(&window);
            None
        }
        _ if is_replay => None,
        ScriptCommand::EndTalk => None,
        ScriptCommand::CloseWindow(name) => {
            player.state_mut().player_script.windows.remove(&name);
            player.answer(seq, Answer::Done(Action::Script));
            return Ok(());
        }
        ScriptCommand::WindowAction { window, action, values } => {
            check_window_action(player, &window, &action, &values)?;
            let anchor = player.state.player_script.windows[&*window].anchor;
            let hook_call =
                HookCall::new(Hook::Window, window).with_value(action).with_value(Value::from_iter(values));
            Some(hook_call.with(anchor.map_or(Argument::Value(None), Argument::Entity)))
        }
        ScriptCommand::Talk { npc, choice } => {
            let partner = find_interactable(player, npc, context)?;
            let hook = if partner.is_npc() { Hook::Talk } else { Hook::Interact };
            let dialogue = player.state.player_script.dialogue.iter().filter(|dialogue| dialogue.npc == npc);
            let mut offered = dialogue.flat_map(|dialogue| &dialogue.choices);
            if choice.is_some() && !offered.any(|(id, _)| Some(id) == choice.as_ref()) {
                return Err(Refusal::NoScript);
            }
            Some(HookCall::new(hook, &*partner.info.archetype.id).with_entity(npc).with_value(choice))
        }
        ScriptCommand::Slash { name, text } => Some(HookCall::new(Hook::Command, name).with_value(text)),
        ScriptCommand::Custom { name, json } => {
            serde_json::from_str::<Value>(&json).or(Err(Refusal::NotJson))?;
            Some(HookCall::new(Hook::Message, name).with(Argument::Value(Some(json))))
        }
    };
    let Some(hook_call) = hook_call else {
        player.state_mut().player_script.dialogue = None;
        player.answer(seq, Answer::Done(Action::Script));
        return Ok(());
    };
    begin(player, seq, hook_call, context)
}

/// Runs a command's hook at once. Only a hook that stores something, or reads shared state, holds up the commands behind it.
pub fn begin(
    player: &mut Player,
    seq: Seq,
    hook_call: HookCall,
    context: &mut TickContext<'_>,
) -> Result<(), Refusal> {
    if !context.world.scripts.has(hook_call.hook, &hook_call.key) {
        return Err(Refusal::NoScript);
    } else if matches!(hook_call.hook, Hook::Use | Hook::Interact)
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
    let mut hook_run = HookRun { hook_call, seed: context.rng.u64(..), handled_event: None, output: None };
    let output = run_hook(&mut hook_run, player, None, context)?;
    if output.is_durable() || output.missing.is_some() {
        pending_transactions::begin(
            player,
            IdempotencyKey::Command(seq),
            Task::Script(hook_run.into()),
            context.now_ms,
        );
    } else {
        apply_hook(player, &hook_run, IdempotencyKey::Command(seq), Ok(()), context);
    }
    Ok(())
}

/// Checks that an open window offers an action, and has an input for each of the values.
fn check_window_action(
    player: &Player,
    window: &str,
    action: &str,
    values: &BTreeMap<String, String>,
) -> Result<(), Refusal> {
    let window = player.state.player_script.windows.get(window).ok_or(Refusal::NotOffered)?;
    if !window.offers(action) || !values.keys().all(|id| window.has_input(id)) {
        Err(Refusal::NotOffered)
    } else if values.values().any(|value| value.len() > Window::MAX_INPUT_BYTES) {
        Err(Refusal::TooLong)
    } else {
        Ok(())
    }
}

/// Finds an NPC or an object, and checks that the player can talk to it or use it.
pub(super) fn find_interactable<'s>(
    player: &Player,
    id: EntityId,
    context: &TickContext<'s>,
) -> Result<&'s Entity, Refusal> {
    let other = &context.ghosts.find(id).ok_or(Refusal::UnknownTarget)?.entity;
    let reach_m = context.world.item_rules.trade_m + other.info.archetype.radius_m;
    match &other.info.kind {
        _ if player.entity.is_dead() => Err(Refusal::Dead),
        _ if other.is_dead() => Err(Refusal::TargetDead),
        Kind::Object(object) => check_object(player.ground_place(), other, object, context).map(|()| other),
        _ if !context.spatial.is_near(player.ground_place(), other.motion.place, reach_m) => {
            Err(Refusal::OutOfRange)
        }
        Kind::Npc { talks: true, .. } => Ok(other),
        _ => Err(Refusal::NoScript),
    }
}

fn check_object(
    from: Place,
    entity: &Entity,
    object: &Object,
    context: &TickContext<'_>,
) -> Result<(), Refusal> {
    let spatial = context.spatial;
    let place = entity.motion.place;
    let edge = from.position.xz().clamp(object.footprint.min, object.footprint.max);
    let edge = place.with_position(place.position.with_x(edge.x).with_z(edge.y));
    // The terrain cannot say who sees an object that is set in a wall.
    let is_seen_in_wall = || spatial.ground_at(place).is_none() && !spatial.is_behind_obstacle(from, place);
    if !spatial.is_near(from, edge, context.world.item_rules.reach_m) {
        Err(Refusal::OutOfRange)
    } else if !spatial.can_see(from, place) && !is_seen_in_wall() {
        Err(Refusal::NoLineOfSight)
    } else if !object.is_usable {
        Err(Refusal::NoScript)
    } else if awaits_spawn_hook(entity, context) {
        Err(Refusal::Busy)
    } else {
        Ok(())
    }
}

/// Whether the entity is an object whose `on.object_spawn` has yet to be stored.
pub(super) fn awaits_spawn_hook(entity: &Entity, context: &TickContext<'_>) -> bool {
    entity.as_object().is_some_and(|object| !object.state.has_spawned)
        && context.world.scripts.has(Hook::ObjectSpawn, &entity.info.archetype.id)
}
