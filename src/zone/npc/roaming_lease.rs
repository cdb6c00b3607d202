//! The lease by which a spawn keeps the slot of an NPC that has left on a route. The NPC's heartbeats renew it.

use serde::{Deserialize, Serialize};

use crate::model::{
    Envelope, Epoch, NpcHeartbeat, Precondition, RetryTimer, SpawnSlot, ToStore, Transaction, TransactionKey,
};
use crate::zone::TickContext;

/// How long a spawn waits for a heartbeat.
const HEARTBEAT_TIMEOUT_MS: u64 = 10_000;

/// A spawn's record of an NPC that has left it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct RoamingLease {
    /// The highest epoch in any heartbeat.
    epoch: Epoch,
    silent_ms: u64,
    retry: RetryTimer,
}

impl RoamingLease {
    pub fn new(epoch: Epoch) -> Self {
        Self { epoch, silent_ms: 0, retry: RetryTimer::NORMAL }
    }

    /// The lease of an NPC that will not come back.
    pub fn expired() -> Self {
        Self { epoch: Epoch::default(), silent_ms: HEARTBEAT_TIMEOUT_MS, retry: RetryTimer::NORMAL }
    }

    pub fn is_expired(self) -> bool {
        self.silent_ms >= HEARTBEAT_TIMEOUT_MS
    }

    /// Takes a heartbeat. Returns false if it is from a copy of the NPC that must be recalled.
    pub fn receive_heartbeat(&mut self, heartbeat: &NpcHeartbeat) -> bool {
        let is_current = !self.is_expired() && heartbeat.epoch >= self.epoch;
        if is_current {
            self.epoch = heartbeat.epoch;
            self.silent_ms = if heartbeat.has_ended { HEARTBEAT_TIMEOUT_MS } else { 0 };
        }
        is_current
    }

    /// Once the NPC is gone, asks the store which life the slot is on, by a transaction that cannot commit.
    pub fn tick(&mut self, slot: SpawnSlot, context: &mut TickContext<'_>) {
        self.silent_ms += context.elapsed_ms();
        if self.is_expired() && self.retry.poll(context.now_ms) {
            let query = Transaction {
                reply_to: Some(context.zone),
                preconditions: vec![Precondition::Life(slot.clone(), u64::MAX)],
                ..Transaction::new(TransactionKey::Kill(slot, u64::MAX), "loot", context.now_ms, Vec::new())
            };
            context.outbox.push(Envelope::Store(ToStore::Transaction(query.into())));
        }
    }
}
