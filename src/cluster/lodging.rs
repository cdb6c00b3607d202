//! One node's place for one zone, which may be here, elsewhere, or on its way.

use std::mem;
use std::sync::Arc;

use super::{Chart, decode, encode};
use crate::content::World;
use crate::model::{Mail, NodeId, ToZone, ZoneId};
use crate::zone::Zone;

/// A zone that has not come by then starts again from the store, as after a crash.
const PARCEL_WAIT_MS: u64 = 3000;

pub struct Lodging {
    zone: ZoneId,
    me: NodeId,
    /// Of the last post that it has acted on.
    since: u64,
    stay: Stay,
    /// The mail of a zone that is on its way.
    held: Vec<ToZone>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stay {
    Here,
    Awaited { from: NodeId, until_ms: u64 },
    Elsewhere,
}

impl Lodging {
    /// What `chart` gives this node is here, with nothing to wait for.
    pub fn new(zone: ZoneId, me: NodeId, chart: &Chart) -> Self {
        let (since, is_here) =
            chart.zones.get(&zone).map_or((0, false), |post| (post.since, post.node == me));
        Self { zone, me, since, stay: if is_here { Stay::Here } else { Stay::Elsewhere }, held: Vec::new() }
    }

    /// Follows the chart, and sorts any message. It packs the zone or unpacks it, and returns what the zone is to be
    /// given now and the mail to send on.
    pub fn sort(
        &mut self,
        zone: &mut Option<Box<Zone>>,
        message: Option<ToZone>,
        chart: &Chart,
        world: &Arc<World>,
        now_ms: u64,
    ) -> (Vec<ToZone>, Vec<Mail>) {
        let Some(post) = chart.zones.get(&self.zone) else { return Default::default() };
        if mem::replace(&mut self.since, post.since) != post.since {
            self.stay = match self.stay {
                Stay::Here if post.node == self.me => Stay::Here,
                _ if post.node == self.me => {
                    Stay::Awaited { from: post.from, until_ms: now_ms + PARCEL_WAIT_MS }
                }
                Stay::Here => {
                    self.held.push(ToZone::Parcel(zone.take().map(|zone| encode(&zone.pack()).into())));
                    Stay::Elsewhere
                }
                _ => Stay::Elsewhere,
            };
        }
        match (self.stay, message) {
            (Stay::Awaited { .. }, Some(ToZone::Parcel(bytes))) => {
                let luggage = bytes.and_then(|bytes| decode(&bytes));
                *zone = luggage.map(|luggage| Zone::unpack(luggage, self.zone, world.clone()).into());
                self.stay = Stay::Here;
            }
            (_, message) => self.held.extend(message),
        }
        if matches!(self.stay, Stay::Awaited { from, until_ms } if !chart.has(from) || now_ms >= until_ms) {
            self.stay = Stay::Here;
        }
        match self.stay {
            Stay::Here => (mem::take(&mut self.held), Vec::new()),
            Stay::Awaited { .. } => Default::default(),
            Stay::Elsewhere => {
                (Vec::new(), self.held.drain(..).map(|it| Mail::Zone(self.zone, it)).collect())
            }
        }
    }
}
