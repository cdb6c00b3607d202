//! Teleports whose destination may be in an instance: warps, respawns, and the way out of an instance that has closed.

use super::{TickContext, movement};
use crate::content::WarpInstance;
use crate::model::{
    Argument, Hook, HookCall, InstanceEntry, InstanceName, Message, Notice, Place, Player, Task,
    TemplateKind, Text,
};

/// Takes a player to a point of a map. On its own map the player stays in its space.
pub fn go_to(player: &mut Player, to: Place, context: &TickContext<'_>) {
    take_warp(player, to, None, None, context);
}

/// Takes a player to where a warp leads, and shows it the warp's message.
pub fn take_warp(
    player: &mut Player,
    to: Place,
    instance: Option<WarpInstance>,
    message: Option<Text>,
    context: &TickContext<'_>,
) {
    let from = player.entity.motion.place.space;
    let party_key = || InstanceName::party_key(player.character, player.entity.vitals.party).into();
    let key = instance.map(|instance| match instance {
        WarpInstance::Party => party_key(),
        WarpInstance::Player => InstanceName::player_key(player.character).into(),
        WarpInstance::Same => context.instance.open().map_or_else(party_key, |it| it.key.clone()),
    });
    let stays = from.map == to.space.map && !context.instance.is_closed();
    let overflows =
        matches!(context.world.instances.kind_of(to.space.map), Some(TemplateKind::Overflow { .. }));
    if key.is_some() || overflows && !stays {
        movement::stop(player);
        return begin_entry(player, InstanceEntry { to, key, message });
    }
    movement::teleport(player, to.in_instance(from.instance.filter(|_| stays)), context.now_ms);
    if let Some(text) = message {
        player.notices.push(Notice::Message(Message::OnScreen(text)));
    }
}

/// Queues the transaction that takes a player into an instance. It replaces any that is still queued.
pub fn begin_entry(player: &mut Player, entry: InstanceEntry) {
    let hook_call = HookCall::new(Hook::EnterInstance, "").with(Argument::InstanceEntry(entry.into()));
    let pending = player.state.pending_transaction.as_ref();
    if !pending.is_some_and(|it| matches!(&it.task, Task::Script(run) if run.hook_call == hook_call)) {
        let hook_calls = &mut player.state_mut().player_script.hook_calls;
        hook_calls.retain(|queued| queued.hook != Hook::EnterInstance);
        hook_calls.push_back(hook_call);
    }
}

/// Sends a player that is in a closed instance to the exit or, on a map that overflows, to another of its spaces.
pub fn leave_closed_instance(player: &mut Player, context: &TickContext<'_>) {
    let place = player.ground_place();
    if context.instance.is_closed() && place.space == context.zone.space {
        go_to(player, context.world.nearest_valid_place(place.in_instance(None)), context);
    }
}

/// Whether a player has been teleported into an instance, and has yet to be handed over. Its hooks wait meanwhile,
/// because only the instance's own zones know its key and data.
pub fn is_arriving_in_instance(player: &Player, context: &TickContext<'_>) -> bool {
    let space = player.entity.motion.place.space;
    space.instance.is_some() && space != context.zone.space
}
