//! Which areas a player is in, and the hooks that entering and leaving them run.
//!
//! An area that has an `on.leave` is stored with the transaction of its `on.enter`. So every entry has its exit,
//! even after a logout or a crash.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};

use crate::content::World;
use crate::model::{HandledEvent, Hook, HookCall, Player, PlayerScriptState, Rect, Task};
use crate::zone::TickContext;
use crate::zone::items::pending_transactions;

/// Queues `on.leave` for every area that a player is in. An area of the same id in another instance is another area.
pub fn leave_all(player_script: &mut PlayerScriptState) {
    for id in mem::take(&mut player_script.areas) {
        player_script.hook_calls.push_back(HookCall::new(Hook::Leave, id));
    }
}

/// Queues the hooks for a player that has just moved in a straight line from `from`, or else appeared where it is.
pub fn update(player: &mut Player, from: Option<Vec2>, context: &TickContext<'_>) {
    let place = player.entity.motion.place;
    let areas = &context.world.maps[place.space].trigger_areas;
    let before = &player.state.player_script.areas;
    if areas.is_empty() && before.is_empty() {
        return;
    }
    let ids = |is_wanted: &dyn Fn(Rect) -> bool| -> BTreeSet<Arc<str>> {
        areas.iter().filter(|it| is_wanted(it.area)).map(|it| it.id.clone()).collect()
    };
    let to = place.position.xz();
    let inside = ids(&|area| area.contains(to));
    let crossed = ids(&|area| from.is_some_and(|from| area.is_crossed(from, to)));

    let mut hook_calls: Vec<_> =
        before.difference(&inside).map(|id| HookCall::new(Hook::Leave, id.clone())).collect();
    for id in crossed.iter().filter(|id| !before.contains(*id) && !inside.contains(*id)) {
        hook_calls.extend([Hook::Enter, Hook::Leave].map(|hook| HookCall::new(hook, id.clone())));
    }
    hook_calls.extend(inside.difference(before).map(|id| HookCall::new(Hook::Enter, id.clone())));
    // With the queue full nothing changes, so the difference is found again once there is room.
    if hook_calls.is_empty()
        || player.state.player_script.hook_calls.len() >= PlayerScriptState::MAX_HOOK_CALLS
    {
        return;
    }
    hook_calls.retain(|hook_call| {
        context.world.scripts.has(hook_call.hook, &hook_call.key)
            || handled_event(hook_call, player, context.world).is_some()
    });
    let player_script = &mut player.state_mut().player_script;
    player_script.areas = inside;
    player_script.hook_calls.extend(hook_calls);
}

/// What the hook's transaction must store about the area, if anything.
pub fn handled_event(hook_call: &HookCall, player: &Player, world: &World) -> Option<HandledEvent> {
    match hook_call.hook {
        Hook::Enter if world.scripts.has(Hook::Leave, &hook_call.key) => {
            Some(HandledEvent::Entered(hook_call.key.clone()))
        }
        Hook::Leave if player.state.inventory.areas.contains(&hook_call.key) => {
            Some(HandledEvent::Left(hook_call.key.clone()))
        }
        _ => None,
    }
}

/// Whether the player's commands should wait for an area's hook, so that commands that arrive in a bunch have the
/// outcome that they would have had on time. They do not wait long for a slow store.
pub fn delays_commands(player: &Player, context: &TickContext<'_>) -> bool {
    let is_about_area = |hook_call: &HookCall| matches!(hook_call.hook, Hook::Enter | Hook::Leave);
    let is_queued = player.state.player_script.hook_calls.iter().any(is_about_area);
    match player.state.pending_transaction.as_ref().map(|pending| &pending.task) {
        None => is_queued && super::player_hooks::is_waiting(player, context),
        Some(Task::Script(run)) if is_about_area(&run.hook_call) => {
            pending_transactions::must_wait(player, context.now_ms)
        }
        Some(_) => {
            is_queued
                && super::player_hooks::is_waiting(player, context)
                && pending_transactions::must_wait(player, context.now_ms)
        }
    }
}

/// Resets the areas of a player that has gone back to an earlier state: the stored areas override those in memory.
pub fn restore(player: &mut Player, world: &World) {
    let state = player.state_mut();
    state.player_script.areas.retain(|id| !world.scripts.has(Hook::Leave, id));
    state.player_script.areas.extend(state.inventory.areas.iter().cloned());
}
