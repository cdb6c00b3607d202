//! Works out which nodes are alive from repeated reads of their leases, without any wall clock.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use super::lease::LEASE;
use crate::model::NodeId;
use crate::store::postgres::CONNECT_TIMEOUT;

/// For each node, a value that every renewal of its lease changes. `None` if it has no lease.
pub type LeaseRenewals = BTreeMap<NodeId, Option<i64>>;

/// A watcher of leases. A lease has lapsed once the watcher has seen it unchanged for its whole length. That proves
/// nothing unless the lease could have been renewed, so the watcher must itself have been awake, and in touch with
/// both services, all that time.
#[derive(Default)]
pub struct LeaseWatch {
    leases: BTreeMap<NodeId, Watched>,
    /// When the last read was asked for.
    last_read: Option<Instant>,
    connection: Option<i32>,
    /// When the connection was last replaced. That may mean a new server, which the other nodes get time to find too.
    reconnected: Option<Instant>,
}

struct Watched {
    stamp: Option<i64>,
    /// When that stamp was first seen.
    since: Instant,
    has_renewed: bool,
}

impl LeaseWatch {
    /// Creates the watcher of a node that has just started, which may have found a new server before the running nodes
    /// have.
    pub fn newly_connected(now: Instant) -> Self {
        Self { reconnected: Some(now), ..Self::default() }
    }

    /// Takes in a read that was asked for at `asked`, and answered by `now`.
    pub fn observe(&mut self, renewals: LeaseRenewals, connection: i32, asked: Instant, now: Instant) {
        if self.connection.replace(connection).is_some_and(|old| old != connection) {
            self.reconnected = Some(now);
            self.interrupt();
        }
        if self.last_read.replace(asked).is_some_and(|last| asked - last >= LEASE / 2) {
            self.interrupt();
        }
        self.leases.retain(|node, _| renewals.contains_key(node));
        for (node, stamp) in renewals {
            let watched =
                self.leases.entry(node).or_insert(Watched { stamp, since: now, has_renewed: false });
            if watched.stamp != stamp {
                *watched = Watched { stamp, since: now, has_renewed: stamp.is_some() };
            }
        }
    }

    /// Forgets everything seen so far, because the watcher is out of touch.
    pub fn interrupt(&mut self) {
        self.leases.clear();
    }

    pub fn expired(&self) -> BTreeSet<NodeId> {
        let is_settling = self.reconnected.is_some_and(|at| !self.has_passed(at + CONNECT_TIMEOUT + LEASE));
        let expired = self.leases.iter().filter(|(_, it)| !is_settling && self.has_passed(it.since + LEASE));
        expired.map(|(node, _)| *node).collect()
    }

    /// Whether the node has been seen to renew its lease, and that still holds.
    pub fn is_alive(&self, node: NodeId) -> bool {
        self.leases.get(&node).is_some_and(|it| it.has_renewed && !self.has_passed(it.since + LEASE))
    }

    fn has_passed(&self, moment: Instant) -> bool {
        self.last_read.is_some_and(|last_read| last_read >= moment)
    }
}
