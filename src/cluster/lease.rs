//! Keeping this node's lease, and removing the nodes that have let theirs lapse.

use std::collections::BTreeSet;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tracing::{info, warn};

use super::lease_watch::LeaseWatch;
use super::registry::{Registry, RegistryState};
use super::{Change, ClusterMap, Fault, Node};
use crate::model::{NodeId, Rate, RateLimiter};
use crate::store::StoreError;

pub const LEASE: Duration = Duration::from_millis(2500);
pub const BEAT: Duration = Duration::from_millis(250);
/// The timeout of a renewal, which leaves time to renew on a new connection if the old one was dropped silently.
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(1);
/// How far a node's clock may differ without a warning. Zones tick by the clock, so nodes that differ by more hold
/// each other up.
const MAX_SKEW_MS: u64 = 30;
const SKEW_WARNINGS: Rate = Rate::new(1, 600);

/// How long a live leader may go unheard. A dead leader loses its lease in less than this.
const PARTITION_TIMEOUT: Duration = LEASE.saturating_add(Duration::from_secs(1));

/// Notices that NATS is split between this node and the leader.
#[derive(Default)]
pub struct SplitDetector {
    unheard_since: Option<Instant>,
}

impl SplitDetector {
    /// Returns whether the leader has been alive and silent for so long that NATS must be split between the two.
    pub fn is_partitioned(&mut self, is_leader_unheard: bool, now: Instant) -> bool {
        self.unheard_since = is_leader_unheard.then(|| self.unheard_since.unwrap_or(now));
        self.unheard_since.is_some_and(|since| now - since >= PARTITION_TIMEOUT)
    }
}

/// The thread that renews a node's lease. It has a connection of its own, and another thread removes nodes, so that a
/// slow disk holds up no renewal.
pub struct LeaseKeeper {
    node: Node,
    registry: Registry,
    watch: LeaseWatch,
    split: SplitDetector,
    is_partitioned: bool,
    skew_warnings: RateLimiter,
    removal: Option<JoinHandle<Result<(), StoreError>>>,
}

impl LeaseKeeper {
    pub fn new(node: Node) -> Self {
        Self {
            registry: Registry::new(&node.database, STATEMENT_TIMEOUT),
            node,
            watch: LeaseWatch::default(),
            split: SplitDetector::default(),
            is_partitioned: false,
            skew_warnings: RateLimiter::default(),
            removal: None,
        }
    }

    /// Renews the lease at every beat, until the sender of `stop` is dropped.
    pub fn run(mut self, stop: &Receiver<()>) {
        loop {
            let problem = self.heartbeat().unwrap_or_else(|error| {
                Some((Fault::Postgres(self.registry.last_fault()), error.to_string()))
            });
            self.report(problem);
            if stop.recv_timeout(BEAT) != Err(RecvTimeoutError::Timeout) {
                return;
            }
        }
    }

    /// Renews the lease and checks the other nodes' leases. Returns what is wrong with NATS, if anything.
    fn heartbeat(&mut self) -> Result<Option<(Fault, String)>, StoreError> {
        let node = self.node.clone();
        // A node that cannot be reached must not keep its zones.
        let hears_nats = node.health.hears_nats();
        if hears_nats && !self.is_partitioned {
            self.registry.renew(node.id)?;
        }
        let asked = Instant::now();
        let asked_ms = node.clock.now_ms();
        let seen = node.read_from(&self.registry)?;
        self.check_clock(&seen, asked_ms);
        self.watch.observe(seen.renewals(), seen.connection, asked, Instant::now());
        let is_unheard =
            hears_nats && self.watch.is_alive(seen.cluster_map.leader) && !node.health.hears_leader();
        self.is_partitioned = self.split.is_partitioned(is_unheard, Instant::now());
        let is_store_down = node.is_leader() && node.health.store_fault(true).is_some();
        node.health.set_waits_for_standby(is_store_down && self.registry.waits_for_standby()?);

        let fault = match (hears_nats, self.is_partitioned) {
            (false, _) => Fault::Nats,
            (true, true) => Fault::Split,
            (true, false) => {
                self.remove_lapsed(seen);
                return Ok(None);
            }
        };
        Ok(Some((fault, fault.message().into())))
    }

    fn report(&mut self, problem: Option<(Fault, String)>) {
        let fault = problem.as_ref().map(|(fault, _)| *fault);
        // In a split, go on watching, to see whether the leader dies.
        if fault.is_some_and(|fault| fault != Fault::Split) {
            self.watch.interrupt();
        }
        match (self.node.health.set_lease_fault(fault), problem) {
            (None, Some((_, cause))) => warn!(cause, "this node is out of touch, and cannot renew its lease"),
            (Some(before), None) => {
                if before == Fault::Split {
                    self.watch.interrupt();
                }
                info!("this node is back in touch");
                self.node.request_presence();
            }
            _ => {}
        }
    }

    fn check_clock(&mut self, seen: &RegistryState, asked_ms: u64) {
        let skew_ms = seen.now_ms.abs_diff(seen.now_ms.clamp(asked_ms, self.node.clock.now_ms()));
        if skew_ms > MAX_SKEW_MS && self.skew_warnings.take(SKEW_WARNINGS, asked_ms) {
            warn!(skew_ms, "this node's clock differs from PostgreSQL's; run NTP on both");
        }
    }

    /// Starts removing the nodes whose leases have lapsed. A failed removal is tried again at the next beat.
    fn remove_lapsed(&mut self, seen: RegistryState) {
        let expired = self.watch.expired();
        if !expired.is_empty()
            && !expired.contains(&self.node.id)
            && self.node.is_in_touch()
            && seen.foreign.is_none()
            && seen.cluster_map.has(self.node.id)
            && self.removal.as_ref().is_none_or(JoinHandle::is_finished)
        {
            let node = self.node.clone();
            self.removal =
                thread::Builder::new().spawn(move || remove(&node, &seen.cluster_map, &expired)).ok();
        }
    }
}

/// Removes the lapsed nodes, unless the cluster map has changed since it was read.
fn remove(node: &Node, cluster_map: &ClusterMap, expired: &BTreeSet<NodeId>) -> Result<(), StoreError> {
    if let Ok(without) = cluster_map.revised(&Change::Remove(expired.clone()))
        && node.put_in_force(cluster_map, without)?
    {
        for id in expired {
            warn!(node = cluster_map.name_of(*id), "a node's lease has lapsed");
        }
    }
    Ok(())
}
