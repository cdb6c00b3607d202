//! A player that a zone owns, and its turn in a tick.

use std::mem;

use serde::{Deserialize, Serialize};

use super::handover::HandoverState;
use super::items::pending_transactions::{self, SentTransaction};
use super::items::trading;
use super::script::player_hooks::HookReads;
use super::{EVENT_LIFE_MS, TickContext, commands, movement, npc, player_combat, script, travel};
use crate::model::{Hook, HookCall, OwnerOnlyState, Player, RetryTimer, ZoneId};
use crate::zone::stats::recalculate_stats;

#[derive(Serialize, Deserialize)]
pub struct ZonePlayer {
    pub player: Player,
    pub handover: HandoverState,
    pub sent_transaction: Option<SentTransaction>,
    pub hook_reads: HookReads,
    /// Whether the player was already over the border at the end of the last tick.
    pub is_over_border: bool,
    /// The inventory version that was last searched for renamed items.
    pub rename_checked_version: Option<u64>,
    /// Whether a queued hook goes before the next command. The two take turns, so that a client cannot starve its
    /// hooks.
    pub runs_hook_before_next_command: bool,
    /// Whether the last transaction stored timers. Those take turns with hooks too, so that other entities cannot
    /// starve the hooks.
    pub has_just_stored_timers: bool,
    /// The number of the player's script commands in this tick.
    pub script_commands: u8,
}

impl ZonePlayer {
    pub fn new(player: Player, handover: HandoverState) -> Self {
        Self {
            player,
            handover,
            sent_transaction: None,
            hook_reads: HookReads::default(),
            is_over_border: false,
            rename_checked_version: None,
            runs_hook_before_next_command: false,
            has_just_stored_timers: false,
            script_commands: 0,
        }
    }

    pub fn is_held(&self) -> bool {
        matches!(self.handover, HandoverState::Held { .. })
    }

    /// Whether the player has yet to take its turn in this tick, and is not frozen.
    pub fn is_due(&self, tick: u64) -> bool {
        self.is_held() && self.player.movement.tick < tick
    }

    pub fn tick(&mut self, context: &mut TickContext<'_>) {
        self.player.entity.events.expire(|(at_ms, _)| at_ms + EVENT_LIFE_MS <= context.now_ms);
        if !self.is_due(context.tick) {
            return;
        }
        self.script_commands = 0;
        let player = &mut self.player;
        player.movement.tick = context.tick;
        if mem::replace(&mut player.movement.content_version, context.world.content_version)
            != context.world.content_version
        {
            recalculate_stats(&mut player.entity, &player.state, context.world);
            movement::fix_position(player, context);
            npc::pet::apply_reload(player, context);
            self.rename_checked_version = None;
            player.state_mut().player_script.migration_retry_ms = 0;
        }
        travel::leave_closed_instance(player, context);
        player_combat::tick(player, context);
        movement::advance(player, context);
        commands::drop_lost_target(player, context);
        script::player_hooks::tick(player, context);
        pending_transactions::tick(self, context);
        trading::tick(&mut self.player, context);
        npc::pet::tick(&mut self.player, context);
        if self.player.state.may_leave(context.now_ms) && !self.player.state.player_script.has_logged_out {
            self.player.state_mut().player_script.has_logged_out = true;
            script::player_hooks::queue_hook(&mut self.player, HookCall::new(Hook::Logout, ""), context);
        }

        let state = &self.player.state;
        if state.may_leave(context.now_ms)
            && state.pending_transaction.is_none()
            && state.player_script.timer_changes.is_empty()
            && !script::player_hooks::is_waiting(&self.player, context)
        {
            self.handover = HandoverState::Releasing { retry: RetryTimer::NORMAL };
        }
    }

    /// Whether snapshots show the player. They do not once it has left and only its last save is outstanding.
    pub fn is_in_world(&self) -> bool {
        !matches!(self.handover, HandoverState::Releasing { .. })
    }

    /// The part of the player that a snapshot of the zone `here` holds for its own client.
    pub fn owner_only_state(&self, here: ZoneId) -> OwnerOnlyState {
        let Player { character, state, applied, movement, notices, .. } = &self.player;
        OwnerOnlyState {
            character: *character,
            state: state.clone(),
            applied: *applied,
            pending_route: movement.pending_route,
            notices: notices.clone(),
            input_zone: self.handover.input_zone(here),
        }
    }
}
