//! When each empty instance is to close. The times are only in memory, so time in which no server ran never counts.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use crate::model::InstanceId;

#[derive(Default)]
pub struct EmptyTimeouts {
    /// The instances that may have been entered, left or changed since the last check.
    changed: BTreeSet<InstanceId>,
    /// When each empty instance became empty, and when it is to close.
    by_id: BTreeMap<InstanceId, Timeout>,
    by_due_ms: BTreeSet<(u64, InstanceId)>,
    /// Whether the store has had a check since it last lost track of where players are.
    pub has_checked: bool,
}

#[derive(Clone, Copy)]
pub struct Timeout {
    pub empty_since_ms: u64,
    /// The instance stays open at least until then, whatever its map says.
    pub earliest_ms: u64,
    pub due_ms: u64,
}

impl EmptyTimeouts {
    pub fn mark_changed(&mut self, id: InstanceId) {
        self.changed.insert(id);
    }

    pub fn take_changed(&mut self) -> BTreeSet<InstanceId> {
        mem::take(&mut self.changed)
    }

    pub fn set(&mut self, id: InstanceId, timeout: Timeout) {
        self.cancel(id);
        self.by_id.insert(id, timeout);
        self.by_due_ms.insert((timeout.due_ms, id));
    }

    pub fn cancel(&mut self, id: InstanceId) -> Option<Timeout> {
        let timeout = self.by_id.remove(&id)?;
        self.by_due_ms.remove(&(timeout.due_ms, id));
        Some(timeout)
    }

    /// The instance that is to close first, and when.
    pub fn next(&self) -> Option<(u64, InstanceId)> {
        self.by_due_ms.first().copied()
    }
}
