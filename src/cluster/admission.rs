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

use super::lease::LEASE;
use super::lease_watch::LeaseWatch;
use super::nats::subject;
use super::registry::{RELEASE, Registry, RegistryState};
use super::{Change, ClusterMap, Member, PROTOCOL, WorldSummary, decode};
use crate::clock::Clock;
use crate::model::NodeId;

/// How long an objection to joining must last. The node that causes it may be dead, and gets this long to lose its
/// lease.
const JOIN_TIMEOUT: Duration = LEASE.saturating_add(Duration::from_millis(1500));
/// How long a node tries to learn whether the cluster is running, before it gives up.
const WATCH_TIMEOUT: Duration = Duration::from_secs(30);
const POLL_EVERY: Duration = Duration::from_millis(50);
const ECHO_TIMEOUT: Duration = Duration::from_secs(1);

/// A node's place on the cluster map.
pub struct JoinResult {
    pub id: NodeId,
    pub cluster: String,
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
        let id = self.registry.new_node().map_err(text)?;
        let join = Change::Join(id, self.member.clone(), self.summary.clone());
        let mut seen = self.registry.read(&Arc::default()).map_err(text)?;
        let mut watch = LeaseWatch::newly_connected(Instant::now());
        let mut first_objection = None;
        let began = Instant::now();
        while began.elapsed() < WATCH_TIMEOUT {
            let hears_nats = self.hears_nats().await;
            let asked = Instant::now();
            let earlier = seen;
            seen = self.registry.read(&earlier.cluster_map).map_err(text)?;
            let clock = Clock::at(seen.now_ms);
            if !hears_nats || seen.cluster != earlier.cluster {
                watch.interrupt();
            }
            watch.observe(seen.renewals(), seen.connection, asked, Instant::now());

            let plan = if hears_nats {
                self.plan(id, &join, &seen, &watch, clock).await
            } else {
                Err("NATS does not carry this node's messages; its user must be allowed the subjects marchland.>".into())
            };
            match plan {
                Ok(Some(admission)) => {
                    let input_zone =
                        self.client.subscribe(subject(&admission.cluster, id)).await.map_err(text)?;
                    // NATS has the subscription once a later message has come back.
                    if self.hears_nats().await
                        && self
                            .registry
                            .swap(&seen.cluster_map, &admission.cluster_map, &admission.cluster)
                            .map_err(text)?
                    {
                        self.registry.renew(id).map_err(text)?;
                        return Ok((admission, input_zone));
                    }
                }
                Ok(None) => {}
                Err(objection) => {
                    let since = first_objection.get_or_insert(asked);
                    if since.elapsed() > JOIN_TIMEOUT {
                        return Err(objection);
                    }
                }
            }
            sleep(POLL_EVERY).await;
        }
        Err("NATS or PostgreSQL answers too fitfully to tell whether the cluster is running".into())
    }

    /// Works out the cluster map to join with; `None` while it is not known whether any node is running. The error
    /// says what is in the way.
    async fn plan(
        &self,
        id: NodeId,
        join: &Change,
        seen: &RegistryState,
        watch: &LeaseWatch,
        clock: Clock,
    ) -> Result<Option<JoinResult>, String> {
        let renewals = seen.renewals();
        if watch.expired().len() == renewals.len() {
            let cluster_map = ClusterMap::blank(seen.cluster_map.version).revised(join)?.into();
            let cluster = format!("{:016x}", getrandom::u64().map_err(text)?);
            return Ok(Some(JoinResult { id, cluster, cluster_map, clock }));
        } else if !renewals.keys().any(|node| watch.is_alive(*node)) {
            return Ok(None);
        } else if let Some((protocol, release)) = &seen.foreign {
            return Err(format!(
                "the cluster runs Marchland {release}, whose nodes speak protocol {protocol}, and this is {RELEASE}, which speaks \
                 {PROTOCOL}; stop all of them before you start this one"
            ));
        }
        let cluster_map = seen.cluster_map.revised(join)?.into();
        let clock = self.leaders_clock(seen, clock).await.ok_or_else(|| {
            let leader = seen.cluster_map.name_of(seen.cluster_map.leader);
            format!("the node {leader} does not answer on this NATS; give every node the same --nats")
        })?;
        Ok(Some(JoinResult { id, cluster: seen.cluster.clone(), cluster_map, clock }))
    }

    /// Returns PostgreSQL's clock, moved as little as it takes to agree with the leader's. PostgreSQL's clock may have
    /// been set since the cluster started.
    async fn leaders_clock(&self, seen: &RegistryState, postgres: Clock) -> Option<Clock> {
        let asked = Instant::now();
        let answer =
            self.client.request(subject(&seen.cluster, seen.cluster_map.leader), Bytes::new()).await.ok()?;
        let earliest_ms: u64 = decode(&answer.payload)?;
        let latest_ms = earliest_ms + asked.elapsed().as_millis() as u64;
        Some(Clock::at(postgres.now_ms().clamp(earliest_ms, latest_ms)))
    }

    async fn hears_nats(&self) -> bool {
        let echo = async {
            let subject = self.client.new_inbox();
            let mut input_zone = self.client.subscribe(subject.clone()).await.ok()?;
            self.client.publish(subject, Bytes::new()).await.ok()?;
            input_zone.next().await
        };
        matches!(timeout(ECHO_TIMEOUT, echo).await, Ok(Some(_)))
    }
}

fn text(error: impl ToString) -> String {
    error.to_string()
}
