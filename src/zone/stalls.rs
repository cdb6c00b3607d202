//! Keeps time in which a zone did not run from counting against the store, its neighbours or its players.

use super::Zone;
use super::border::Custody;
use crate::model::Drive;

/// A stretch of time, just ended, in which the zone did not run: it was overloaded, or the process was paused.
#[derive(Clone, Copy)]
pub struct Stall {
    pub length_ms: u64,
    pub ended_ms: u64,
}

impl Stall {
    /// Moves the start of a wait later, so that the stall is not part of the wait.
    pub fn discount(self, since_ms: &mut u64) {
        *since_ms = self.ended_ms.min(*since_ms + self.length_ms);
    }
}

impl Zone {
    pub(super) fn discount_stall(&mut self, stall: Stall) {
        self.saving.discount_stall(stall);
        self.border.discount_stall(stall);
        for resident in self.residents.values_mut() {
            if let Custody::Offered { at_ms, .. } = &mut resident.custody {
                stall.discount(at_ms);
            }
            if let Some(pending) = &mut resident.pending {
                stall.discount(&mut pending.since_ms);
            }
            let player = &mut resident.player;
            if let Drive::Pursue(pursuit) = &mut player.body.drive {
                stall.discount(&mut pursuit.close_ms);
            }
            if let Some(moved) = &mut player.body.displacement {
                stall.discount(&mut moved.at_ms);
            }
            if player.kit.errand.is_some()
                && let Some(errand) = &mut player.kit_mut().errand
            {
                stall.discount(&mut errand.since_ms);
            }
        }
    }
}
