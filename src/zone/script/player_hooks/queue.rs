//! Picks the next of a player's hooks that no command begins: a migration, a kill, a queued hook, a level, a
//! timer or a delivery.

use std::sync::Arc;

use crate::content::World;
use crate::model::{
    AbilityChoice, Cooldowns, Delivery, HandledEvent, Hook, HookCall, HookRun, LongCooldown, Player, Task,
    Timer,
};
use crate::zone::script::areas;
use crate::zone::{TickContext, travel};

/// Queues a hook to run as a transaction, if the scripts have it.
pub fn queue_hook(player: &mut Player, hook_call: HookCall, context: &TickContext<'_>) {
    if context.world.scripts.has(hook_call.hook, &hook_call.key) {
        player.state_mut().player_script.hook_calls.push_back(hook_call);
    }
}

/// Whether [`next`] may have a hook to run.
pub fn is_waiting(player: &Player, context: &TickContext<'_>) -> bool {
    let state = &player.state;
    if needs_migration(player, context) {
        context.now_ms >= state.player_script.migration_retry_ms
    } else {
        !state.player_script.hook_calls.is_empty()
            || pending_kill(player).is_some()
            || pending_level(player, context).is_some()
            || due_timer(player, context).is_some()
            || next_delivery(player).is_some()
    }
}

/// The next kill whose hook has yet to run. Kills and timers are stored, so those of a player that is leaving wait
/// for its next login.
fn pending_kill(Player { state, .. }: &Player) -> Option<&Arc<str>> {
    state.inventory.pending_kill_hooks.keys().next().filter(|_| state.logout_deadline_ms.is_none())
}

fn next_delivery(Player { state, .. }: &Player) -> Option<&Delivery> {
    state.inventory.next_delivery.as_ref().filter(|_| state.logout_deadline_ms.is_none())
}

/// The next level whose hook has yet to run.
fn pending_level(Player { entity, state, .. }: &Player, context: &TickContext<'_>) -> Option<u32> {
    let level = state.inventory.progression.handled_level.max(entity.info.archetype.level) + 1;
    let is_pending = level <= entity.info.derived_stats.level && state.logout_deadline_ms.is_none();
    (is_pending && context.world.scripts.has(Hook::Level, "")).then_some(level)
}

/// The long cooldown that an ability's hook must store, if the ability has one.
fn long_cooldown(hook_call: &HookCall, player: &Player, world: &World) -> Option<HandledEvent> {
    let id = (hook_call.hook == Hook::Ability).then(|| AbilityChoice::Id(hook_call.key.clone()))?;
    let own = world.abilities.resolve(&id, &player.entity.info.derived_stats);
    let ability = own.as_ref().or(world.abilities.get(&hook_call.key))?;
    let length_ms = Some(ability.cooldown_ms).filter(|length_ms| *length_ms >= Cooldowns::LONG_MS)?;
    let started_ms =
        player.state.combat.cooldowns.ready_ms(&ability.cooldown_group).checked_sub(length_ms)?;
    Some(HandledEvent::Cooldown(ability.cooldown_group.clone(), LongCooldown { started_ms, length_ms }))
}

/// A timer whose hook is gone stays stored, and runs if the hook comes back.
fn due_timer<'p>(Player { state, .. }: &'p Player, context: &TickContext<'_>) -> Option<&'p Timer> {
    let can_run = |timer: &Timer| context.world.scripts.has(Hook::Timer, &timer.name);
    let timer = state.inventory.timers.next_due(state.player_script.entered_ms, context.now_ms, can_run);
    timer.filter(|_| state.logout_deadline_ms.is_none())
}

/// The next hook that no command begins. Migrations come first, so that no other hook sees old data.
pub fn next(player: &mut Player, context: &mut TickContext<'_>) -> Option<Task> {
    if !is_waiting(player, context)
        || context.scripts.is_over_budget(context.tick)
        || !player.has_room_for_answers()
        || travel::is_arriving_in_instance(player, context)
    {
        return None;
    }
    let migration = context.world.scripts.migration_after(player.state.inventory.script_data_version);
    let (hook_call, handled_event) = if let Some(version) = migration {
        (HookCall::new(Hook::Migrate, version.to_string()), None)
    } else if let Some(npc) = pending_kill(player) {
        (HookCall::new(Hook::Kill, npc.clone()), Some(HandledEvent::Kill(npc.clone())))
    } else if let Some(hook_call) = player.state_mut().player_script.hook_calls.pop_front() {
        let handled_event = areas::handled_event(&hook_call, player, context.world)
            .or_else(|| long_cooldown(&hook_call, player, context.world));
        (hook_call, handled_event)
    } else if let Some(level) = pending_level(player, context) {
        (HookCall::new(Hook::Level, "").with_value(level), Some(HandledEvent::Level(level)))
    } else if let Some(timer) =
        due_timer(player, context).filter(|_| next_delivery(player).is_none() || context.rng.bool())
    {
        // Chance picks between a timer and a delivery, so that a stream of either cannot starve the other.
        (timer.hook_call(), Some(HandledEvent::Timer(timer.clone())))
    } else {
        let Delivery { number, name, value } = next_delivery(player)?.clone();
        (
            HookCall::new(Hook::Delivery, name).with_json(value),
            Some(HandledEvent::Delivery { number, has_failed: false }),
        )
    };
    Some(Task::Script(HookRun { hook_call, seed: context.rng.u64(..), handled_event, output: None }.into()))
}

/// Whether the player's script data needs a migration.
pub(super) fn needs_migration(player: &Player, context: &TickContext<'_>) -> bool {
    player.state.inventory.script_data_version < context.world.scripts.script_data_version()
}
