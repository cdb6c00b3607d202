//! Teleports whose destination may be in an instance: warps, respawns, and the way out of an instance that has closed.

use super::{TickContext, movement, player_combat};
use crate::content::WarpInstance;
use crate::model::{
    Argument, CombatEffect, Hook, HookCall, HookOutput, InstanceName, InstanceTeleport, Message, Notice,
    Place, Player, ScriptEffect, Task, TemplateKind, Text,
};

/// Takes a player to a point of a map. On its own map the player stays in its space.
pub fn go_to(player: &mut Player, to: Place, context: &TickContext<'_>) {
    take_warp(player, to, None, None, context);
}

/// Brings a dead player back to life at a point of a map. It stays dead until it can go there.
pub fn respawn_at(player: &mut Player, to: Place, context: &TickContext<'_>) {
    if !needs_overflow_space(player, to, context) {
        player_combat::revive(player, 1.0);
        go_to(player, to, context);
    } else if !is_teleport_under_way(player) {
        queue_instance_teleport(player, InstanceTeleport { to, key: None, message: None, is_respawn: true });
    }
}

/// Takes a player to where a warp leads, and shows it the warp's message.
pub fn take_warp(
    player: &mut Player,
    to: Place,
    instance: Option<WarpInstance>,
    message: Option<Text>,
    context: &TickContext<'_>,
) {
    let party_key = || InstanceName::party_key(player.character, player.entity.vitals.party).into();
    let key = instance.map(|instance| match instance {
        WarpInstance::Party => party_key(),
        WarpInstance::Player => InstanceName::player_key(player.character).into(),
        WarpInstance::Same => context.instance.open().map_or_else(party_key, |it| it.key.clone()),
    });
    if key.is_some() || needs_overflow_space(player, to, context) {
        movement::stop(player);
        return queue_instance_teleport(player, InstanceTeleport { to, key, message, is_respawn: false });
    }
    let instance = player.entity.motion.place.space.instance.filter(|_| stays_in_space(player, to, context));
    movement::teleport(player, to.in_instance(instance), context);
    if let Some(text) = message {
        player.notices.push(Notice::Message(Message::OnScreen(text)));
    }
}

/// Queues the transaction that takes a player into an instance. It replaces any that is still queued.
pub fn queue_instance_teleport(player: &mut Player, entry: InstanceTeleport) {
    let hook_call = HookCall::new(Hook::EnterInstance, "").with(Argument::InstanceTeleport(entry.into()));
    if running_hook(player) != Some(&hook_call) {
        let hook_calls = &mut player.state_mut().player_script.hook_calls;
        hook_calls.retain(|queued| queued.hook != Hook::EnterInstance);
        hook_calls.push_back(hook_call);
    }
}

/// Sends a player that is in a closed instance to the exit or, on a map that overflows, to another of its spaces.
pub fn leave_closed_instance(player: &mut Player, context: &TickContext<'_>) {
    let place = player.ground_place();
    if context.instance.is_closed() && place.space == context.zone.space && !is_teleport_under_way(player) {
        go_to(player, context.world.nearest_valid_place(place.in_instance(None)), context);
    }
}

/// Whether a player has been teleported into an instance, and has yet to be handed over. Its hooks wait meanwhile,
/// because only the instance's own zones know its key and data.
pub fn is_arriving_in_instance(player: &Player, context: &TickContext<'_>) -> bool {
    let space = player.entity.motion.place.space;
    space.instance.is_some() && space != context.zone.space
}

/// Whether a hook takes its player into an instance, and has no effect that would need a tick to be published.
pub fn may_finish_between_ticks(output: &HookOutput, player: &Player) -> bool {
    let own_effects = || output.effects_on(player.entity.id);
    let is_entry = |effect: &ScriptEffect| matches!(effect, ScriptEffect::Combat(CombatEffect::Teleport(to)) if to.space.instance.is_some());
    let is_private = |effect: &&ScriptEffect| is_entry(effect) || matches!(effect, ScriptEffect::Player(_));
    own_effects().any(is_entry)
        && own_effects().filter(is_private).count() == output.script_effects.len()
        && player.state.combat.script_state.pending_effects.is_empty()
}

fn stays_in_space(player: &Player, to: Place, context: &TickContext<'_>) -> bool {
    player.entity.motion.place.space.map == to.space.map && !context.instance.is_closed()
}

/// Whether the store has to pick the player a space of the map that it is going to.
fn needs_overflow_space(player: &Player, to: Place, context: &TickContext<'_>) -> bool {
    let overflows =
        matches!(context.world.instances.kind_of(to.space.map), Some(TemplateKind::Overflow { .. }));
    overflows && !stays_in_space(player, to, context)
}

fn is_teleport_under_way(player: &Player) -> bool {
    let queued = &player.state.player_script.hook_calls;
    running_hook(player).into_iter().chain(queued).any(|hook_call| hook_call.hook == Hook::EnterInstance)
}

fn running_hook(player: &Player) -> Option<&HookCall> {
    match &player.state.pending_transaction.as_ref()?.task {
        Task::Script(run) => Some(&run.hook_call),
        _ => None,
    }
}
