//! Forwards the strikes whose target has left for a zone that cannot see them.
//!
//! A strike is published only to its zone's neighbours. A player can get beyond those before the strike arrives, by a
//! teleport or by catching up after a stall. The zone that the player left knows where it went.

use super::Zone;
use crate::model::{Envelope, Strike, ToZone};

/// A strike normally has its receipt within two ticks. One that has none after this long may have lost its target.
const STRAY_AFTER_MS: u64 = 500;

impl Zone {
    pub(super) fn forward_stray_strikes(&mut self, now_ms: u64) {
        let is_stray = |strike: &&Strike| {
            now_ms >= strike.at_ms + STRAY_AFTER_MS && !self.players.contains_key(&strike.target)
        };
        for strike in self.ghosts.broadcast().flat_map(|broadcast| &broadcast.strikes).filter(is_stray) {
            if let Some(zone) = self.handovers.departures.destination(strike.target) {
                self.outbox.push(Envelope::Zone(zone, ToZone::StrayStrike(strike.clone().into())));
            }
        }
    }

    /// Publishes a forwarded strike as one of this zone's own, if its target is here.
    pub(super) fn receive_stray_strike(&mut self, strike: Strike) {
        let is_known = self.strikes.iter().any(|known| known.ack() == strike.ack());
        if !is_known && self.players.contains_key(&strike.target) {
            self.strikes.push(strike);
        }
    }
}
