//! When each empty instance is to close. The times are only in memory, so time in which no server ran never counts.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use crate::model::InstanceId;

#[derive(Default)]
pub struct EmptyTimeouts {
    /// The instances whose timeouts must be worked out again.
    changed: BTreeSet<InstanceId>,
    by_id: BTreeMap<InstanceId, Timeout>,
    by_due_ms: BTreeSet<(u64, InstanceId)>,
    /// The time before which an instance does not close, however long it has been empty.
    held_until_ms: BTreeMap<InstanceId, u64>,
}

#[derive(Clone, Copy)]
struct Timeout {
    empty_since_ms: u64,
    due_ms: u64,
}

impl EmptyTimeouts {
    pub fn mark_changed(&mut self, id: InstanceId) {
        self.changed.insert(id);
    }

    pub fn take_changed(&mut self) -> BTreeSet<InstanceId> {
        mem::take(&mut self.changed)
    }

    /// Keeps an instance open until at least this time.
    pub fn hold(&mut self, id: InstanceId, until_ms: u64) {
        let held_until_ms = self.held_until_ms.entry(id).or_default();
        *held_until_ms = until_ms.max(*held_until_ms);
        self.mark_changed(id);
    }

    /// Starts an empty instance's timeout, or gives the one that is running a new length.
    pub fn start(&mut self, id: InstanceId, length_ms: u64, now_ms: u64) {
        let empty_since_ms = self.by_id.get(&id).map_or(now_ms, |running| running.empty_since_ms);
        let due_ms = self.held_until_ms.get(&id).copied().unwrap_or(0).max(empty_since_ms + length_ms);
        self.stop(id);
        self.by_id.insert(id, Timeout { empty_since_ms, due_ms });
        self.by_due_ms.insert((due_ms, id));
    }

    pub fn stop(&mut self, id: InstanceId) {
        if let Some(timeout) = self.by_id.remove(&id) {
            self.by_due_ms.remove(&(timeout.due_ms, id));
        }
    }

    /// Forgets an instance that has closed, or that never closes by itself.
    pub fn forget(&mut self, id: InstanceId) {
        self.stop(id);
        self.held_until_ms.remove(&id);
    }

    /// The instance that is to close first, and when.
    pub fn next(&self) -> Option<(u64, InstanceId)> {
        self.by_due_ms.first().copied()
    }
}
