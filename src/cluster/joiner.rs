//! Gets a new node onto the cluster map: that of the running cluster, or a new map if no node is running.
//!
//! The database may be a copy, whose cluster map lists nodes that run on the original. So a new node says nothing on the
//! cluster's subjects until it has seen one of its members renew a lease in this very database. If none does, it
//! starts a cluster under a new name.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::{Client, Subscriber};
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::time::{sleep, timeout};

use super::lease::LEASE_DURATION;
use super::lease_watch::LeaseWatch;
use super::nats::subject;
use super::registry::{RELEASE, Registry, RegistryState};
use super::{ClusterChange, ClusterMap, Member, PROTOCOL, WorldSummary, decode};
use crate::clock::Clock;
use crate::model::NodeId;

/// How long a reason to refuse the join must last. The node that causes it may be dead, and gets this long to lose its
/// lease.
const JOIN_TIMEOUT: Duration = LEASE_DURATION.saturating_add(Duration::from_millis(1500));
/// How long a node tries to learn whether the cluster is running, before it gives up.
const LIVENESS_CHECK_TIMEOUT: Duration = Duration::from_secs(30);
const POLL_EVERY: Duration = Duration::from_millis(50);
const ECHO_TIMEOUT: Duration = Duration::from_secs(1);

/// A node's place on the cluster map.
pub struct JoinResult {
    pub id: NodeId,
    pub cluster_id: String,
    pub cluster_map: Arc<ClusterMap>,
    pub clock: Clock,
}

pub struct Joiner<'a> {
    pub registry: &'a Registry,
    pub client: &'a Client,
    pub member: Member,
    pub summary: WorldSummary,
}

impl Joiner<'_> {
    /// Puts this node on the cluster map, and also returns the node's subscription. This blocks on PostgreSQL, so its
    /// runtime must have no other work.
    pub async fn join(&self) -> Result<(JoinResult, Subscriber), String> {
        let id = self.registry.allocate_node_id().map_err(error_text)?;
        let join = ClusterChange::Join(id, self.member.clone(), self.summary.clone());
        let mut registry_state = self.registry.read(&Arc::default()).map_err(error_text)?;
        let mut watch = LeaseWatch::for_new_node(Instant::now());
        let mut first_refusal_at = None;
        let started_at = Instant::now();
        while started_at.elapsed() < LIVENESS_CHECK_TIMEOUT {
            let is_nats_reachable = self.is_nats_reachable().await;
            let asked_at = Instant::now();
            let previous_state = registry_state;
            registry_state = self.registry.read(&previous_state.cluster_map).map_err(error_text)?;
            let clock = Clock::at(registry_state.now_ms);
            if !is_nats_reachable || registry_state.cluster_id != previous_state.cluster_id {
                watch.reset();
            }
            watch.observe(registry_state.renewals(), registry_state.connection_id, asked_at, Instant::now());

            let plan = if is_nats_reachable {
                self.plan_join(id, &join, &registry_state, &watch, clock).await
            } else {
                Err("NATS does not carry this node's messages; its user must be allowed the subjects marchland.>".into())
            };
            match plan {
                Ok(Some(join_result)) => {
                    let subscription = self
                        .client
                        .subscribe(subject(&join_result.cluster_id, id))
                        .await
                        .map_err(error_text)?;
                    // NATS has the subscription once a later message has come back.
                    if self.is_nats_reachable().await
                        && self
                            .registry
                            .compare_and_swap(
                                &registry_state.cluster_map,
                                &join_result.cluster_map,
                                &join_result.cluster_id,
                            )
                            .map_err(error_text)?
                    {
                        self.registry.renew(id).map_err(error_text)?;
                        return Ok((join_result, subscription));
                    }
                }
                Ok(None) => {}
                Err(refusal) => {
                    let since = first_refusal_at.get_or_insert(asked_at);
                    if since.elapsed() > JOIN_TIMEOUT {
                        return Err(refusal);
                    }
                }
            }
            sleep(POLL_EVERY).await;
        }
        Err("NATS or PostgreSQL answers too fitfully to tell whether the cluster is running".into())
    }

    /// Works out the cluster map to join with; `None` while it is not known whether any node is running. The error
    /// says what is in the way.
    async fn plan_join(
        &self,
        id: NodeId,
        join: &ClusterChange,
        registry_state: &RegistryState,
        watch: &LeaseWatch,
        clock: Clock,
    ) -> Result<Option<JoinResult>, String> {
        let renewals = registry_state.renewals();
        if watch.expired().len() == renewals.len() {
            let cluster_map = ClusterMap::empty(registry_state.cluster_map.version).with_change(join)?.into();
            let cluster_id = format!("{:016x}", getrandom::u64().map_err(error_text)?);
            return Ok(Some(JoinResult { id, cluster_id, cluster_map, clock }));
        } else if !renewals.keys().any(|node| watch.is_alive(*node)) {
            return Ok(None);
        } else if let Some((protocol, release)) = &registry_state.other_protocol {
            return Err(format!(
                "the cluster runs Marchland {release}, whose nodes speak protocol {protocol}, and this is {RELEASE}, which speaks \
                 {PROTOCOL}; stop all of them before you start this one"
            ));
        }
        let cluster_map = registry_state.cluster_map.with_change(join)?.into();
        let clock = self.leaders_clock(registry_state, clock).await.ok_or_else(|| {
            let leader = registry_state.cluster_map.name_of(registry_state.cluster_map.leader);
            format!("the node {leader} does not answer on this NATS; give every node the same --nats")
        })?;
        Ok(Some(JoinResult { id, cluster_id: registry_state.cluster_id.clone(), cluster_map, clock }))
    }

    /// Returns PostgreSQL's clock, moved as little as it takes to agree with the leader's. PostgreSQL's clock may have
    /// been set since the cluster started.
    async fn leaders_clock(&self, registry_state: &RegistryState, postgres: Clock) -> Option<Clock> {
        let asked_at = Instant::now();
        let answer = self
            .client
            .request(subject(&registry_state.cluster_id, registry_state.cluster_map.leader), Bytes::new())
            .await
            .ok()?;
        let earliest_ms: u64 = decode(&answer.payload)?;
        let latest_ms = earliest_ms + asked_at.elapsed().as_millis() as u64;
        Some(Clock::at(postgres.now_ms().clamp(earliest_ms, latest_ms)))
    }

    async fn is_nats_reachable(&self) -> bool {
        let echo = async {
            let subject = self.client.new_inbox();
            let mut subscription = self.client.subscribe(subject.clone()).await.ok()?;
            self.client.publish(subject, Bytes::new()).await.ok()?;
            subscription.next().await
        };
        matches!(timeout(ECHO_TIMEOUT, echo).await, Ok(Some(_)))
    }
}

fn error_text(error: impl ToString) -> String {
    error.to_string()
}
