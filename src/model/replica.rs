//! Replicas of small tables, from which the hooks that cannot wait for the store read with `peek`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Envelope, HubId, Json, RetryTimer, ToStore, ZoneId};

/// A copy of one table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableReplica {
    /// Rises with each change.
    pub version: u64,
    /// The value of each key; `None` if the table is too large to replicate.
    pub rows: Option<Arc<BTreeMap<Arc<str>, Json>>>,
}

impl TableReplica {
    pub const MAX_ROWS: usize = 1024;
    pub const MAX_BYTES: usize = 256 << 10;
}

/// Copies of tables, by id.
pub type TableReplicas = BTreeMap<Arc<str>, TableReplica>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReplicaOwner {
    Zone(ZoneId),
    Hub(HubId),
}

/// A zone's or a hub's copies of the replicated tables. It asks the store for changes a few times a second.
#[derive(Serialize, Deserialize)]
pub struct Replica {
    /// `None` until the store has first answered.
    tables: Option<Arc<TableReplicas>>,
    is_current: bool,
    poll_timer: RetryTimer,
}

impl Default for Replica {
    fn default() -> Self {
        Self { tables: None, is_current: false, poll_timer: RetryTimer::FAST }
    }
}

impl Replica {
    pub fn tables(&self) -> Option<&Arc<TableReplicas>> {
        self.tables.as_ref()
    }

    /// Whether the store has answered since the owner last woke.
    pub fn is_current(&self) -> bool {
        self.is_current
    }

    /// Notes that the owner has not polled for a while, or is about to stop.
    pub fn mark_stale(&mut self) {
        self.is_current = false;
        self.poll_timer = RetryTimer::FAST;
    }

    pub fn poll_request(&mut self, owner: ReplicaOwner, now_ms: u64) -> Option<Envelope> {
        if !self.poll_timer.poll(now_ms) {
            return None;
        }
        let tables = self.tables.iter().flat_map(|tables| tables.iter());
        let versions = tables.map(|(id, table)| (id.clone(), table.version)).collect();
        Some(Envelope::Store(ToStore::Replicate { owner, versions }))
    }

    /// Takes the tables that the store has found to be out of date.
    pub fn apply(&mut self, changed: TableReplicas) {
        self.is_current = true;
        let tables = self.tables.get_or_insert_default();
        for (id, table) in changed {
            if tables.get(&id).is_none_or(|known| known.version < table.version) {
                Arc::make_mut(tables).insert(id, table);
            }
        }
    }
}
