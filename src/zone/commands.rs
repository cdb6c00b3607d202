//! Applies a player's commands, each exactly once and in order.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::items::{pending_transactions, trading};
use super::script::before_hooks;
use super::{TickContext, ZonePlayer, movement, npc, player_combat, script, travel};
use crate::content::seconds_to_ms;
use crate::model::{
    Action, Answer, ClientCommand, Command, EntityId, Event, Hook, HookCall, IdempotencyKey, Input,
    ItemCommand, Notice, Player, Refusal, Seq, ServerCommand, TradeCommand,
};

/// How often a player's target is checked to be still in view.
const TARGET_CHECK_TICKS: u64 = 10;
/// A claimed position closer than this to the last is not a move.
const STILL_M: f32 = 0.05;
const SCRIPTS_PER_TICK: u8 = 3;

/// Applies one input from a session. A repeat, a command beyond a gap, and a command that must wait are all
/// ignored: the session sends them again.
pub fn receive(zone_player: &mut ZonePlayer, input: Input, context: &mut TickContext<'_>) {
    let is_due = zone_player.is_due(context.tick);
    let player = &mut zone_player.player;
    if is_due {
        pending_transactions::finish_hook_if_committed(player, context);
    }
    let must_wait = |seq: Seq, command: &Command| match command {
        _ if !player.has_room_for_answers() || script::areas::delays_commands(player, context) => true,
        Command::Client(ClientCommand::Script(_))
            if zone_player.script_commands == SCRIPTS_PER_TICK
                || context.scripts.is_over_budget(context.tick) =>
        {
            true
        }
        // Scripts may have a say in these.
        Command::Client(ClientCommand::Item(_) | ClientCommand::Trade(_) | ClientCommand::Respawn)
            if context.scripts.is_over_budget(context.tick) =>
        {
            true
        }
        Command::Client(ClientCommand::UseAbility(_)) if script::player_hooks::is_spending(player) => true,
        _ if player.state.pending_transaction.is_none() => {
            command.needs_store() && zone_player.runs_hook_before_next_command
        }
        // The replay of a committed command must not be refused as busy.
        _ if player.state.inventory.applied_keys.contains(IdempotencyKey::Command(seq)) => true,
        _ => command.needs_store() && pending_transactions::must_wait(player, context.now_ms),
    };
    match input {
        Input::NoticeAck(seq) => player.notices.acknowledge(seq),
        Input::Command(seq, command) if must_wait(seq, &command) => {}
        Input::Command(seq, command) if is_due && seq == player.applied.next() => {
            player.applied = seq;
            zone_player.script_commands +=
                u8::from(matches!(command, Command::Client(ClientCommand::Script(_))));
            let action = command.action();
            let outcome = match command {
                Command::Client(command) => apply_client_command(player, seq, command, context),
                Command::Server(command) => apply_server_command(player, seq, command, context),
            };
            if let Err(refusal) = outcome {
                player.answer(seq, Answer::Refused(action, refusal));
            }
        }
        Input::Command(..) => {}
    }
}

fn apply_client_command(
    player: &mut Player,
    seq: Seq,
    command: ClientCommand,
    context: &mut TickContext<'_>,
) -> Result<(), Refusal> {
    if !command.is_finite() {
        return Err(Refusal::NotFinite);
    }
    if player.entity.vitals.is_attacking && ends_auto_attack(&command, player) {
        player_combat::stop_attacking(player);
    }
    if command.needs_store() && is_busy(player, seq, context) {
        return Err(Refusal::Busy);
    }
    let is_replay =
        command.needs_store() && player.state.inventory.applied_keys.contains(IdempotencyKey::Command(seq));
    match command {
        ClientCommand::Steer(_) | ClientCommand::GoTo(_) if player.entity.is_dead() => {
            return Err(Refusal::Dead);
        }
        ClientCommand::MoveTo(claim) => movement::claim(player, claim, context),
        ClientCommand::MoveInput(input) => movement::apply_input(player, input, context),
        ClientCommand::Steer(direction) => movement::steer(player, direction),
        ClientCommand::GoTo(destination) => movement::go_to(player, seq, destination),
        ClientCommand::Turn(heading) => player.entity.motion.heading = heading.rem_euclid(360.0),
        ClientCommand::ShowDirection(direction) => player.entity.motion.direction = direction,
        ClientCommand::Animate { id, value } => {
            player.entity.events.push((context.now_ms, Event::Animation { id, value }))
        }
        ClientCommand::Say(text) => player.entity.events.push((context.now_ms, Event::Said(text.into()))),
        ClientCommand::Target(Some(id)) if !is_in_view(player, id, context) => {
            return Err(Refusal::UnknownTarget);
        }
        ClientCommand::Target(target) => player.entity.target = target,
        ClientCommand::UseAbility(request) => player_combat::act(player, request, context)?,
        ClientCommand::AutoAttack(request) => player_combat::auto_attack(player, request, context)?,
        ClientCommand::StopAttack => player_combat::cancel(player, context.now_ms),
        ClientCommand::Respawn => player_combat::respawn(player, Some(seq), context)?,
        ClientCommand::Pet(order) => npc::pet::order(player, order, context)?,
        ClientCommand::Script(command) => script::player_hooks::command(player, seq, command, context)?,
        ClientCommand::Item(command) if let Some(hook_call) = scripted_use(command, seq, player, context) => {
            script::player_hooks::begin(player, seq, hook_call, context)?
        }
        // A hook that refuses has answered the command.
        ClientCommand::Item(command)
            if !is_replay && !before_hooks::allow_item_command(player, seq, command, context) => {}
        ClientCommand::Trade(TradeCommand::Accept(offer))
            if !is_replay && !before_hooks::allow_trade(player, seq, offer, context) => {}
        ClientCommand::Item(command) => {
            pending_transactions::begin_item_command(player, seq, command, context.world, context.now_ms)
        }
        ClientCommand::Trade(command) => trading::apply(player, seq, command, context)?,
    }
    Ok(())
}

fn apply_server_command(
    player: &mut Player,
    seq: Seq,
    command: ServerCommand,
    context: &mut TickContext<'_>,
) -> Result<(), Refusal> {
    match command {
        ServerCommand::SetParty(party) => player.entity.vitals_mut().party = party,
        ServerCommand::Teleport(to) if to.space.instance.is_some() => movement::relocate(player, to, context),
        ServerCommand::Teleport(to) => travel::go_to(player, context.world.nearest_valid_place(to), context),
        ServerCommand::LogHandovers => player.movement.logs_handovers = true,
        ServerCommand::Mute { until_ms } => player.state_mut().player_script.muted_until_ms = until_ms,
        ServerCommand::Cancelled(Action::Move | Action::Animate | Action::Unknown) => {
            player.notices.push(Notice::Dropped(seq, Refusal::Busy))
        }
        ServerCommand::Cancelled(action)
            if player.state.inventory.applied_keys.contains(IdempotencyKey::Command(seq)) =>
        {
            player.answer(seq, Answer::Done(action))
        }
        ServerCommand::Cancelled(_) => return Err(Refusal::Busy),
        ServerCommand::AwaitReconnect(session) => {
            stop_acting(player);
            player.session = session;
            player.entity.motion.direction = Vec3::ZERO;
            player.state_mut().queued = None;
        }
        ServerCommand::Leave => leave(player, context.now_ms + seconds_to_ms(context.world.combat.linger_s)),
        ServerCommand::LeaveAtOnce => leave(player, context.now_ms),
    }
    Ok(())
}

/// The hook that using an item runs, if there is one. The replay of a committed use runs no hook, and is answered
/// like any other item command.
fn scripted_use(
    command: ItemCommand,
    seq: Seq,
    Player { state, .. }: &Player,
    context: &TickContext<'_>,
) -> Option<HookCall> {
    let ItemCommand::Use(id) = command else { return None };
    let stack = state
        .inventory
        .stack(id)
        .filter(|_| !state.inventory.applied_keys.contains(IdempotencyKey::Command(seq)))?;
    context
        .world
        .scripts
        .has(Hook::Use, &stack.item)
        .then(|| HookCall::new(Hook::Use, stack.item.clone()).with_value(stack.to_value()))
}

/// Whether a command ends an auto-attack.
fn ends_auto_attack(command: &ClientCommand, Player { entity, state, .. }: &Player) -> bool {
    match command {
        ClientCommand::MoveTo(claim) => claim.xz().distance(entity.motion.place.position.xz()) > STILL_M,
        ClientCommand::MoveInput(input) => input.offset != Vec2::ZERO,
        ClientCommand::Steer(direction) => *direction != Vec2::ZERO,
        ClientCommand::Target(target) => {
            state.auto_attack.as_ref().is_some_and(|request| request.target != *target)
        }
        ClientCommand::GoTo(_) | ClientCommand::StopAttack => true,
        _ => false,
    }
}

fn leave(player: &mut Player, by_ms: u64) {
    stop_acting(player);
    player.state_mut().logout_deadline_ms = Some(by_ms);
}

/// Ends the auto-attack and the movement of a player whose client has gone.
fn stop_acting(player: &mut Player) {
    if player.entity.vitals.is_attacking {
        player_combat::stop_attacking(player);
    }
    movement::stop(player);
}

pub fn drop_lost_target(player: &mut Player, context: &TickContext<'_>) {
    if let Some(target) = player.entity.target
        && (context.tick + u64::from(player.entity.id.0.cast_unsigned())).is_multiple_of(TARGET_CHECK_TICKS)
        && !is_in_view(player, target, context)
    {
        player.entity.target = None;
    }
}

fn is_in_view(player: &Player, id: EntityId, context: &TickContext<'_>) -> bool {
    let place = player.entity.motion.place;
    let radius_m = context.world.settings.leave_radius_m();
    context
        .ghosts
        .find(id)
        .is_some_and(|found| context.spatial.is_near(found.entity.motion.place, place, radius_m))
}

/// Whether a command that needs the store must be refused. While the store is down no transaction begins, but the
/// replay of a committed command is still recognised.
fn is_busy(player: &Player, seq: Seq, context: &TickContext<'_>) -> bool {
    player.state.pending_transaction.is_some()
        || context.is_store_down
            && !player.state.inventory.applied_keys.contains(IdempotencyKey::Command(seq))
}
