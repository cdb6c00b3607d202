//! Works out which nodes are alive from repeated reads of their leases, without any wall clock.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use super::lease::LEASE_DURATION;
use crate::model::NodeId;
use crate::store::postgres::CONNECT_TIMEOUT;

/// For each node, a value that every renewal of its lease changes. `None` if it has no lease.
pub type LeaseRenewals = BTreeMap<NodeId, Option<i64>>;

/// A watcher of leases. A lease has lapsed once the watcher has seen it unchanged for its whole length. That proves
/// nothing unless the lease could have been renewed, so the watcher must itself have been awake, and in touch with
/// both services, all that time.
#[derive(Default)]
pub struct LeaseWatch {
    leases: BTreeMap<NodeId, ObservedLease>,
    /// When the last read was asked for.
    last_read_at: Option<Instant>,
    connection_id: Option<i32>,
    /// When the connection was last replaced. That may mean a new server, which the other nodes get time to find too.
    reconnected_at: Option<Instant>,
}

struct ObservedLease {
    renewal_id: Option<i64>,
    /// When that renewal was first seen.
    first_seen_at: Instant,
    has_renewed: bool,
}

impl LeaseWatch {
    /// Creates the watcher of a node that has just started, which may have found a new server before the running nodes
    /// have.
    pub fn for_new_node(now: Instant) -> Self {
        Self { reconnected_at: Some(now), ..Self::default() }
    }

    /// Takes in a read that was asked for at `asked_at`, and answered by `now`.
    pub fn observe(&mut self, renewals: LeaseRenewals, connection_id: i32, asked_at: Instant, now: Instant) {
        if self.connection_id.replace(connection_id).is_some_and(|old| old != connection_id) {
            self.reconnected_at = Some(now);
            self.reset();
        }
        if self.last_read_at.replace(asked_at).is_some_and(|last| asked_at - last >= LEASE_DURATION / 2) {
            self.reset();
        }
        self.leases.retain(|node, _| renewals.contains_key(node));
        for (node, renewal_id) in renewals {
            let lease = self.leases.entry(node).or_insert(ObservedLease {
                renewal_id,
                first_seen_at: now,
                has_renewed: false,
            });
            if lease.renewal_id != renewal_id {
                *lease = ObservedLease { renewal_id, first_seen_at: now, has_renewed: renewal_id.is_some() };
            }
        }
    }

    /// Forgets everything seen so far, because the watcher is out of touch.
    pub fn reset(&mut self) {
        self.leases.clear();
    }

    pub fn expired(&self) -> BTreeSet<NodeId> {
        let is_in_reconnect_grace = self
            .reconnected_at
            .is_some_and(|at| !self.has_observed_until(at + CONNECT_TIMEOUT + LEASE_DURATION));
        let expired = self.leases.iter().filter(|(_, it)| {
            !is_in_reconnect_grace && self.has_observed_until(it.first_seen_at + LEASE_DURATION)
        });
        expired.map(|(node, _)| *node).collect()
    }

    /// Whether the node has been seen to renew its lease, and that still holds.
    pub fn is_alive(&self, node: NodeId) -> bool {
        self.leases
            .get(&node)
            .is_some_and(|it| it.has_renewed && !self.has_observed_until(it.first_seen_at + LEASE_DURATION))
    }

    fn has_observed_until(&self, moment: Instant) -> bool {
        self.last_read_at.is_some_and(|last_read_at| last_read_at >= moment)
    }
}
