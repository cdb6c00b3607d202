//! A player that a zone owns, and its turn in a tick.

use std::mem;

use serde::{Deserialize, Serialize};

use super::border::HandoverState;
use super::items::pending_transactions::{self, SentTransaction};
use super::items::trading;
use super::{EVENT_LIFE_MS, TickContext, commands, fighting, movement, script};
use crate::model::{Player, Private, Published, ZoneId};
use crate::zone::stats::recalculate_stats;

#[derive(Serialize, Deserialize)]
pub struct ZonePlayer {
    pub player: Player,
    pub handover: HandoverState,
    pub sent_transaction: Option<SentTransaction>,
    /// Whether it was already over the border at the end of the last tick.
    pub is_over_border: bool,
    /// Of the inventory that were last searched for items that have been renamed.
    pub renamed_version: Option<u64>,
    /// Commands and waiting hooks take turns, so that a client cannot hold its hooks off.
    pub is_owed_a_hook: bool,
    /// So do hooks and the storing of timers, so that other entities cannot hold them off either.
    pub has_just_stored_timers: bool,
    /// How many of its commands have been for scripts in this tick.
    pub script_commands: u8,
}

impl ZonePlayer {
    pub fn new(player: Player, handover: HandoverState) -> Self {
        Self {
            player,
            handover,
            sent_transaction: None,
            is_over_border: false,
            renamed_version: None,
            is_owed_a_hook: false,
            has_just_stored_timers: false,
            script_commands: 0,
        }
    }

    pub fn is_held(&self) -> bool {
        matches!(self.handover, HandoverState::Held { .. })
    }

    /// Whether it has a turn in this tick.
    pub fn is_due(&self, tick: u64) -> bool {
        self.is_held() && self.player.body.tick < tick
    }

    pub fn tick(&mut self, context: &mut TickContext<'_>) {
        self.player.entity.events.expire(|(at_ms, _)| at_ms + EVENT_LIFE_MS <= context.now_ms);
        if !self.is_due(context.tick) {
            return;
        }
        self.script_commands = 0;
        let player = &mut self.player;
        player.body.tick = context.tick;
        if mem::replace(&mut player.body.content_version, context.world.content_version)
            != context.world.content_version
        {
            recalculate_stats(&mut player.entity, &player.state, context.world);
            movement::fix_position(player, context);
            (self.renamed_version, player.state_mut().player_script.stuck_until_ms) = (None, 0);
        }
        fighting::tick(player, context);
        movement::drive(player, context);
        commands::drop_lost_target(player, context);
        script::player::tick(player, context);
        pending_transactions::tick(self, context);
        trading::tick(&mut self.player, context);

        let state = &self.player.state;
        if state.may_leave(context.now_ms)
            && state.pending_transaction.is_none()
            && state.player_script.timer_changes.is_empty()
            && !script::player::is_waiting(&self.player, context)
        {
            self.handover = HandoverState::Releasing { asked_ms: None };
        }
    }

    /// `None` once it has left the world.
    pub fn publish(&self, owner: ZoneId) -> Option<Published> {
        let (Player { character, entity, state, applied, notices, .. }, inbox) =
            (&self.player, self.handover.inbox(owner)?);
        let (state, notices) = (state.clone(), notices.clone());
        let private = Private { character: *character, state, applied: *applied, notices, inbox };
        Some(Published { entity: entity.clone(), private: Some(private) })
    }
}
