//! When a zone ticks: as soon as every hub that watches it has sent its batch, or has had its chance.

use std::collections::BTreeMap;
use std::mem;

use serde::{Deserialize, Serialize};

use super::stalls::Stall;
use crate::content::Settings;
use crate::model::{Batch, EntityId, HubId, Input, STALL_MS};

/// How long a hub counts as watching after its last batch.
const WATCH_MS: u64 = 2000;

#[derive(Default, Serialize, Deserialize)]
pub struct TickScheduler {
    /// The last tick simulated.
    tick: u64,
    /// Each watching hub's latest batch.
    batches: BTreeMap<HubId, Batch>,
    /// When the first batch for the coming tick arrived.
    first_batch_ms: Option<u64>,
    /// When the last tick ran.
    ran_ms: u64,
}

impl TickScheduler {
    pub fn receive(&mut self, batch: Batch, now_ms: u64) {
        if batch.tick > self.tick {
            self.first_batch_ms.get_or_insert(now_ms);
        }
        if self.batches.get(&batch.hub).is_none_or(|held| held.tick < batch.tick) {
            self.batches.insert(batch.hub, batch);
        }
    }

    pub fn due_ms(&self, settings: &Settings) -> u64 {
        let is_awaited = |batch: &Batch| batch.tick == self.tick;
        match self.first_batch_ms {
            Some(first_ms) if self.batches.values().any(is_awaited) => first_ms + settings.batch_wait_ms(),
            Some(first_ms) => first_ms,
            // No hub has asked, so the zone goes ahead at the last moment of the tick.
            None => settings.ticks_to_ms(self.tick + 2) - u64::from(settings.tick_ms / 10),
        }
    }

    /// Returns the part of the time since the last tick that exceeds any ordinary gap. Call it as a tick begins.
    pub fn take_stall(&mut self, now_ms: u64) -> Option<Stall> {
        let gap_ms = now_ms.saturating_sub(mem::replace(&mut self.ran_ms, now_ms));
        (gap_ms > STALL_MS).then(|| Stall { length_ms: gap_ms - STALL_MS, ended_ms: now_ms })
    }

    /// Moves on to the tick that is due, skipping any that were missed. Returns that tick, and the number of ticks
    /// passed.
    pub fn advance(&mut self, settings: &Settings, now_ms: u64) -> (u64, u64) {
        let asked = self.batches.values().map(|batch| batch.tick).max().filter(|tick| *tick > self.tick);
        let tick = asked.unwrap_or_else(|| settings.tick_at(now_ms).max(self.tick + 1));
        let elapsed = tick - self.tick;
        if settings.ticks_to_ms(elapsed) > STALL_MS {
            // The hubs may have stalled too, so the skipped ticks do not count as their silence.
            for batch in self.batches.values_mut().filter(|batch| batch.tick <= self.tick) {
                batch.tick += elapsed - 1;
            }
        }
        self.tick = tick;
        self.first_batch_ms = None;
        self.batches.retain(|_, batch| settings.ticks_to_ms(tick - batch.tick) < WATCH_MS);
        (tick, elapsed)
    }

    pub fn take_inputs(&mut self) -> impl Iterator<Item = (EntityId, Input)> {
        self.batches.values_mut().flat_map(|batch| batch.inputs.drain(..))
    }

    pub fn is_watched(&self) -> bool {
        !self.batches.is_empty()
    }

    pub fn watchers(&self) -> impl Iterator<Item = HubId> {
        self.batches.keys().copied()
    }
}
