//! Keeps time in which a zone did not run from counting against the store, its neighbours or its players.

use super::Zone;
use super::handover::HandoverState;
use crate::model::MovementMode;

/// A stretch of time, just ended, in which the zone did not run: it was overloaded, or the process was paused.
#[derive(Clone, Copy)]
pub struct Stall {
    pub length_ms: u64,
    pub ended_ms: u64,
}

impl Stall {
    /// Moves the start of a wait later, so that the stall is not part of the wait.
    pub fn exclude_from(self, since_ms: &mut u64) {
        *since_ms = self.ended_ms.min(*since_ms + self.length_ms);
    }
}

impl Zone {
    pub(super) fn exclude_stall(&mut self, stall: Stall) {
        self.saving.exclude_stall(stall);
        self.handovers.exclude_stall(stall);
        for zone_player in self.players.values_mut() {
            if let HandoverState::Offered { at_ms, .. } = &mut zone_player.handover {
                stall.exclude_from(at_ms);
            }
            if let Some(sent_transaction) = &mut zone_player.sent_transaction {
                stall.exclude_from(&mut sent_transaction.since_ms);
            }
            let player = &mut zone_player.player;
            if let MovementMode::FollowClient(following) = &mut player.movement.mode {
                stall.exclude_from(&mut following.last_in_sync_ms);
            }
            if let Some(moved) = &mut player.movement.displacement {
                stall.exclude_from(&mut moved.at_ms);
            }
            if player.state.pending_transaction.is_some()
                && let Some(pending_transaction) = &mut player.state_mut().pending_transaction
            {
                stall.exclude_from(&mut pending_transaction.since_ms);
            }
        }
    }
}
