//! What the rules may use, and where they put what they produce, during one tick.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;

use super::ghosts::Ghosts;
use super::instance::InstanceState;
use super::pathing::SearchBudget;
use super::script::ScriptRunner;
use super::spatial::SpatialQuery;
use crate::content::World;
use crate::model::{CallForHelp, EntityId, Envelope, RemoteEffect, Replica, Strike, ZoneBroadcast, ZoneId};

pub struct TickContext<'a> {
    pub zone: ZoneId,
    pub world: &'a World,
    pub spatial: SpatialQuery<'a>,
    pub tick: u64,
    /// The clock's time, not the tick's start: when the server is late, its players have had longer to run.
    pub now_ms: u64,
    /// The time since the tick before.
    pub elapsed_s: f32,
    /// The whole seconds of the clock that have ended in that time.
    pub seconds: Range<u64>,
    pub is_store_down: bool,
    /// Whether any player is near enough to see the zone.
    pub is_watched: bool,
    pub ghosts: &'a Ghosts,
    pub incoming: IncomingBroadcasts<'a>,
    /// The signals to publish in this tick's snapshot.
    pub broadcast: ZoneBroadcast,
    pub search_budget: SearchBudget,
    pub scripts: &'a ScriptRunner,
    pub replica: &'a Replica,
    pub instance: &'a InstanceState,
    /// Set while a hook runs again on an answer from the store. Nothing that it adds to `broadcast` would be published.
    pub is_between_ticks: bool,
    pub rng: &'a mut Rng,
    pub outbox: &'a mut Vec<Envelope>,
}

/// The signals in the ghosts' snapshots, grouped by recipient.
#[derive(Default)]
pub struct IncomingBroadcasts<'a> {
    /// The strikes on each target, in an order that does not depend on which zones they come from.
    pub strikes: BTreeMap<EntityId, Vec<&'a Strike>>,
    /// The players that offer each player a trade.
    pub trade_requesters: BTreeMap<EntityId, Vec<EntityId>>,
    pub calls_for_help: Vec<&'a CallForHelp>,
    pub remote_effects: BTreeMap<Option<EntityId>, Vec<&'a RemoteEffect>>,
}

impl<'a> IncomingBroadcasts<'a> {
    pub fn new(ghosts: &'a Ghosts, now_ms: u64) -> Self {
        let mut incoming = Self::default();
        for ZoneBroadcast { strikes, calls_for_help, trade_offers, remote_effects, .. } in ghosts.broadcast()
        {
            for strike in strikes.iter().filter(|strike| now_ms < strike.expires_ms()) {
                incoming.strikes.entry(strike.target).or_default().push(strike);
            }
            for (from, to) in trade_offers {
                incoming.trade_requesters.entry(*to).or_default().push(*from);
            }
            incoming.calls_for_help.extend(calls_for_help);
            for effect in remote_effects.iter().filter(|effect| now_ms < effect.id.until_ms) {
                incoming.remote_effects.entry(effect.target).or_default().push(effect);
            }
        }
        for strikes in incoming.strikes.values_mut() {
            strikes.sort_by_key(|strike| (strike.at_ms, strike.ack()));
        }
        for trade_requesters in incoming.trade_requesters.values_mut() {
            trade_requesters.sort_unstable();
            trade_requesters.dedup();
        }
        for effects in incoming.remote_effects.values_mut() {
            effects.sort_by_key(|effect| effect.id);
        }
        incoming.calls_for_help.sort_by_key(|call| call.enemy);
        incoming
    }
}

impl TickContext<'_> {
    /// The time since the last tick, of which a stall counts for only a few ticks. Timeouts add this up.
    pub fn elapsed_ms(&self) -> u64 {
        (self.elapsed_s * 1000.0).round() as u64
    }
}
