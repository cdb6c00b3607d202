//! Tracks, on one node, whether a zone is here, elsewhere or on its way, and moves the zone between nodes.

use std::mem;
use std::sync::Arc;

use super::{ClusterMap, ClusterMapHistory, decode, encode};
use crate::content::World;
use crate::model::{Envelope, NodeId, ToZone, ZoneId};
use crate::zone::Zone;

/// How long to wait for a zone from another node. After that the zone starts again from the store, as after a crash.
/// It is longer than a lease, so a node that is only slow loses no zone.
pub const ZONE_TRANSFER_WAIT_MS: u64 = 3000;

pub struct ZoneHost {
    zone: ZoneId,
    local_node: NodeId,
    /// The version of the last assignment that this host has acted on.
    assignment_version: u64,
    location: Location,
    /// The messages for a zone that is on its way.
    queued_messages: Vec<ToZone>,
}

#[derive(Clone, Copy, PartialEq)]
enum Location {
    Here,
    Incoming { from: NodeId, until_ms: u64 },
    Elsewhere,
}

impl ZoneHost {
    /// Creates the host of a zone. If `cluster_map` gives the zone to this node, the zone is here at once.
    pub fn new(zone: ZoneId, local_node: NodeId, cluster_map: &ClusterMap) -> Self {
        let assignment = cluster_map.zones.get(&zone);
        let assignment_version = assignment.map_or(0, |assignment| assignment.since_version);
        let is_here = assignment.is_some_and(|assignment| assignment.node == local_node);
        Self {
            zone,
            local_node,
            assignment_version,
            location: if is_here { Location::Here } else { Location::Elsewhere },
            queued_messages: Vec::new(),
        }
    }

    /// Creates the host of an instance's zone, when the first message for it comes.
    pub fn in_instance(zone: ZoneId, local_node: NodeId) -> Self {
        Self {
            zone,
            local_node,
            assignment_version: 0,
            location: Location::Elsewhere,
            queued_messages: Vec::new(),
        }
    }

    /// Whether the zone is on its way here.
    pub fn is_waiting(&self, now_ms: u64) -> bool {
        matches!(self.location, Location::Incoming { until_ms, .. } if now_ms < until_ms)
    }

    /// Follows the cluster map, which may pack or unpack the zone, and routes any message. Returns the messages to
    /// give the zone now, and the messages to forward.
    pub fn route(
        &mut self,
        zone: &mut Option<Box<Zone>>,
        message: Option<ToZone>,
        (cluster_map, history): (&ClusterMap, &ClusterMapHistory),
        world: &Arc<World>,
        now_ms: u64,
    ) -> (Vec<ToZone>, Vec<Envelope>) {
        let assignment = cluster_map.zones.get(&self.zone);
        let version = match assignment {
            Some(assignment) => assignment.since_version,
            None if self.zone.space.instance.is_some() => cluster_map.version,
            None => return (Vec::new(), Vec::new()),
        };
        if mem::replace(&mut self.assignment_version, version) != version {
            let is_local = cluster_map.node_of(self.zone) == Some(self.local_node);
            self.location = match self.location {
                Location::Here if is_local => Location::Here,
                _ if is_local => {
                    let sender = match assignment {
                        Some(assignment) => Some((assignment.previous_node, now_ms + ZONE_TRANSFER_WAIT_MS)),
                        None => history.recent_owner(self.zone, self.local_node, now_ms),
                    };
                    sender.map_or(Location::Here, |(from, until_ms)| Location::Incoming { from, until_ms })
                }
                Location::Here => {
                    self.queued_messages
                        .push(ToZone::ZoneTransfer(zone.take().map(|zone| encode(&zone.pack()).into())));
                    Location::Elsewhere
                }
                _ => Location::Elsewhere,
            };
        }
        match (self.location, message) {
            (Location::Incoming { .. }, Some(ToZone::ZoneTransfer(bytes))) => {
                let state = bytes.and_then(|bytes| decode(&bytes));
                *zone = state.map(|state| Zone::unpack(state, self.zone, world.clone()).into());
                self.location = Location::Here;
            }
            (_, message) => self.queued_messages.extend(message),
        }
        if matches!(self.location, Location::Incoming { from, until_ms } if !cluster_map.has_node(from) || now_ms >= until_ms)
        {
            self.location = Location::Here;
        }
        match self.location {
            Location::Here => (mem::take(&mut self.queued_messages), Vec::new()),
            Location::Incoming { .. } => (Vec::new(), Vec::new()),
            Location::Elsewhere => {
                (Vec::new(), self.queued_messages.drain(..).map(|it| Envelope::Zone(self.zone, it)).collect())
            }
        }
    }
}
