//! One node's place for one zone, which may be here, elsewhere, or on its way.

use std::mem;
use std::sync::Arc;

use super::{ClusterMap, decode, encode};
use crate::content::World;
use crate::model::{Envelope, NodeId, ToZone, ZoneId};
use crate::zone::Zone;

/// A zone that has not come by then starts again from the store, as after a crash.
const ZONE_TRANSFER_WAIT_MS: u64 = 3000;

pub struct ZoneHost {
    zone: ZoneId,
    me: NodeId,
    /// Of the last post that it has acted on.
    since: u64,
    location: Location,
    /// The mail of a zone that is on its way.
    held: Vec<ToZone>,
}

#[derive(Clone, Copy, PartialEq)]
enum Location {
    Here,
    Awaited { from: NodeId, until_ms: u64 },
    Elsewhere,
}

impl ZoneHost {
    /// What `cluster_map` gives this node is here, with nothing to wait for.
    pub fn new(zone: ZoneId, me: NodeId, cluster_map: &ClusterMap) -> Self {
        let (since, is_here) = cluster_map
            .zones
            .get(&zone)
            .map_or((0, false), |assignment| (assignment.since, assignment.node == me));
        Self {
            zone,
            me,
            since,
            location: if is_here { Location::Here } else { Location::Elsewhere },
            held: Vec::new(),
        }
    }

    /// Follows the cluster map, and sorts any message. It packs the zone or unpacks it, and returns what the zone is to be
    /// given now and the mail to send on.
    pub fn sort(
        &mut self,
        zone: &mut Option<Box<Zone>>,
        message: Option<ToZone>,
        cluster_map: &ClusterMap,
        world: &Arc<World>,
        now_ms: u64,
    ) -> (Vec<ToZone>, Vec<Envelope>) {
        let Some(assignment) = cluster_map.zones.get(&self.zone) else { return Default::default() };
        if mem::replace(&mut self.since, assignment.since) != assignment.since {
            self.location = match self.location {
                Location::Here if assignment.node == self.me => Location::Here,
                _ if assignment.node == self.me => {
                    Location::Awaited { from: assignment.from, until_ms: now_ms + ZONE_TRANSFER_WAIT_MS }
                }
                Location::Here => {
                    self.held.push(ToZone::ZoneTransfer(zone.take().map(|zone| encode(&zone.pack()).into())));
                    Location::Elsewhere
                }
                _ => Location::Elsewhere,
            };
        }
        match (self.location, message) {
            (Location::Awaited { .. }, Some(ToZone::ZoneTransfer(bytes))) => {
                let luggage = bytes.and_then(|bytes| decode(&bytes));
                *zone = luggage.map(|luggage| Zone::unpack(luggage, self.zone, world.clone()).into());
                self.location = Location::Here;
            }
            (_, message) => self.held.extend(message),
        }
        if matches!(self.location, Location::Awaited { from, until_ms } if !cluster_map.has(from) || now_ms >= until_ms)
        {
            self.location = Location::Here;
        }
        match self.location {
            Location::Here => (mem::take(&mut self.held), Vec::new()),
            Location::Awaited { .. } => Default::default(),
            Location::Elsewhere => {
                (Vec::new(), self.held.drain(..).map(|it| Envelope::Zone(self.zone, it)).collect())
            }
        }
    }
}
