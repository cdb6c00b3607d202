//! Keeping this node's lease, and removing the nodes that have let theirs lapse.

use std::collections::BTreeSet;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tracing::{info, warn};

use super::lease_watch::LeaseWatch;
use super::registry::{Registry, RegistryState};
use super::{ClusterChange, ClusterMap, HealthFault, Node};
use crate::model::{NodeId, Rate, RateLimiter};
use crate::store::StoreError;

pub const LEASE_DURATION: Duration = Duration::from_millis(2500);
pub const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(250);
/// The timeout of a renewal, which leaves time to renew on a new connection if the old one was dropped silently.
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(1);
/// How far a node's clock may differ without a warning. Zones tick by the clock, so nodes that differ by more hold
/// each other up.
const MAX_SKEW_MS: u64 = 30;
const SKEW_WARNINGS: Rate = Rate::new(1, 600);

/// How long a live leader may go unheard. A dead leader loses its lease in less than this.
const PARTITION_TIMEOUT: Duration = LEASE_DURATION.saturating_add(Duration::from_secs(1));

/// Notices that NATS is partitioned between this node and the leader.
#[derive(Default)]
pub struct PartitionDetector {
    leader_silent_since: Option<Instant>,
}

impl PartitionDetector {
    /// Returns whether the leader has been alive and silent for so long that NATS must be partitioned between the two.
    pub fn is_partitioned(&mut self, is_leader_silent: bool, now: Instant) -> bool {
        self.leader_silent_since = is_leader_silent.then(|| self.leader_silent_since.unwrap_or(now));
        self.leader_silent_since.is_some_and(|since| now - since >= PARTITION_TIMEOUT)
    }
}

/// The thread that renews a node's lease. It has a connection of its own, and another thread removes nodes, so that a
/// slow disk holds up no renewal.
pub struct LeaseRenewer {
    node: Node,
    registry: Registry,
    watch: LeaseWatch,
    partition_detector: PartitionDetector,
    is_partitioned: bool,
    skew_warnings: RateLimiter,
    removal_thread: Option<JoinHandle<Result<(), StoreError>>>,
}

impl LeaseRenewer {
    pub fn new(node: Node) -> Self {
        Self {
            registry: Registry::new(&node.database, STATEMENT_TIMEOUT),
            node,
            watch: LeaseWatch::default(),
            partition_detector: PartitionDetector::default(),
            is_partitioned: false,
            skew_warnings: RateLimiter::default(),
            removal_thread: None,
        }
    }

    /// Renews the lease at every heartbeat, until the sender of `stop` is dropped.
    pub fn run(mut self, stop: &Receiver<()>) {
        loop {
            let problem = self.heartbeat().unwrap_or_else(|error| {
                Some((HealthFault::Postgres(self.registry.last_fault()), error.to_string()))
            });
            self.report_fault(problem);
            if stop.recv_timeout(HEARTBEAT_INTERVAL) != Err(RecvTimeoutError::Timeout) {
                return;
            }
        }
    }

    /// Renews the lease and checks the other nodes' leases. Returns what is wrong with NATS, if anything.
    fn heartbeat(&mut self) -> Result<Option<(HealthFault, String)>, StoreError> {
        let node = self.node.clone();
        // A node that cannot be reached must not keep its zones.
        let is_nats_reachable = node.health.is_nats_reachable();
        if is_nats_reachable && !self.is_partitioned {
            self.registry.renew(node.id)?;
        }
        let asked_at = Instant::now();
        let asked_ms = node.clock.now_ms();
        let registry_state = node.read_registry_with(&self.registry)?;
        self.check_clock(&registry_state, asked_ms);
        self.watch.observe(registry_state.renewals(), registry_state.connection_id, asked_at, Instant::now());
        let is_leader_silent = is_nats_reachable
            && self.watch.is_alive(registry_state.cluster_map.leader)
            && !node.health.is_leader_reachable();
        self.is_partitioned = self.partition_detector.is_partitioned(is_leader_silent, Instant::now());
        let is_store_down = node.is_leader() && node.health.store_fault(true).is_some();
        node.health.set_waits_for_standby(is_store_down && self.registry.waits_for_standby()?);

        let fault = match (is_nats_reachable, self.is_partitioned) {
            (false, _) => HealthFault::NatsUnreachable,
            (true, true) => HealthFault::NatsPartitioned,
            (true, false) => {
                self.remove_expired_nodes(registry_state);
                return Ok(None);
            }
        };
        Ok(Some((fault, fault.message().into())))
    }

    fn report_fault(&mut self, problem: Option<(HealthFault, String)>) {
        let fault = problem.as_ref().map(|(fault, _)| *fault);
        // In a partition, go on watching, to see whether the leader dies.
        if fault.is_some_and(|fault| fault != HealthFault::NatsPartitioned) {
            self.watch.reset();
        }
        match (self.node.health.set_lease_fault(fault), problem) {
            (None, Some((_, cause))) => warn!(cause, "this node is out of touch, and cannot renew its lease"),
            (Some(before), None) => {
                if before == HealthFault::NatsPartitioned {
                    self.watch.reset();
                }
                info!("this node is back in touch");
                self.node.request_presence();
            }
            _ => {}
        }
    }

    fn check_clock(&mut self, registry_state: &RegistryState, asked_ms: u64) {
        let skew_ms =
            registry_state.now_ms.abs_diff(registry_state.now_ms.clamp(asked_ms, self.node.clock.now_ms()));
        if skew_ms > MAX_SKEW_MS && self.skew_warnings.take(SKEW_WARNINGS, asked_ms) {
            warn!(skew_ms, "this node's clock differs from PostgreSQL's; run NTP on both");
        }
    }

    /// Starts removing the nodes whose leases have lapsed. A failed removal is tried again at the next heartbeat.
    fn remove_expired_nodes(&mut self, registry_state: RegistryState) {
        let expired = self.watch.expired();
        if !expired.is_empty()
            && !expired.contains(&self.node.id)
            && self.node.can_renew_lease()
            && registry_state.other_protocol.is_none()
            && registry_state.cluster_map.has_node(self.node.id)
            && self.removal_thread.as_ref().is_none_or(JoinHandle::is_finished)
        {
            let node = self.node.clone();
            self.removal_thread = thread::Builder::new()
                .spawn(move || remove_nodes(&node, &registry_state.cluster_map, &expired))
                .ok();
        }
    }
}

/// Removes the lapsed nodes, unless the cluster map has changed since it was read.
fn remove_nodes(node: &Node, cluster_map: &ClusterMap, expired: &BTreeSet<NodeId>) -> Result<(), StoreError> {
    if let Ok(new_map) = cluster_map.with_change(&ClusterChange::Remove(expired.clone()))
        && node.try_replace_map(cluster_map, new_map)?
    {
        for id in expired {
            warn!(node = cluster_map.name_of(*id), "a node's lease has lapsed");
        }
    }
    Ok(())
}
