//! What the bots measure.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use tokio::time::Instant;

use crate::client::ClientError;

/// How a run of bots is going, or went. Traffic is counted from when the last bot had joined.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How many bots were asked for.
    pub players: u32,
    /// How many entered the world.
    pub joined: u32,
    /// How many could not enter.
    pub failed: u32,
    /// How many entered, and were then disconnected.
    pub dropped: u32,
    /// Why bots failed or were dropped, and how many for each reason.
    pub errors: BTreeMap<String, u32>,
    /// How long the joining took.
    pub join_seconds: f64,
    /// How long the bots have played since the joining ended.
    pub seconds: f64,
    /// The moves of entities in view that all the bots were told of.
    pub updates: u64,
    /// Everything that the server sent to all the bots.
    pub bytes: u64,
    /// The NPCs that the bots killed.
    pub kills: u64,
    /// The piles that the bots picked up.
    pub pickups: u64,
    /// The items that the bots put on.
    pub equips: u64,
    /// The items that the bots dropped.
    pub drops: u64,
    /// The trades that the bots made, counted by each side.
    pub trades: u64,
    /// The median time for a ping to be answered. The server answers at its next tick.
    pub ping_p50_ms: u64,
    /// The time within which 99 in 100 pings were answered.
    pub ping_p99_ms: u64,
}

impl Report {
    /// Whether some bots have neither joined nor failed.
    pub fn is_joining(&self) -> bool {
        self.joined + self.failed < self.players
    }
}

pub struct BotStats {
    /// Every figure except the times and the pings, which [`BotStats::report`] works out.
    pub counts: Report,
    started_at: Instant,
    playing_since: Option<Instant>,
    /// How many pings took each number of milliseconds.
    ping_histogram: BTreeMap<u64, u64>,
}

impl BotStats {
    pub fn new(players: u32) -> Self {
        let counts = Report { players, ..Report::default() };
        Self { counts, started_at: Instant::now(), playing_since: None, ping_histogram: BTreeMap::new() }
    }

    pub fn record_join(&mut self) {
        self.counts.joined += 1;
    }

    pub fn record_join_failure(&mut self, error: &ClientError) {
        self.counts.failed += 1;
        self.count_error(error);
    }

    pub fn record_disconnect(&mut self, error: &ClientError) {
        self.counts.dropped += 1;
        self.count_error(error);
    }

    pub fn record_ping(&mut self, round_trip: Duration) {
        *self.ping_histogram.entry(round_trip.as_millis() as u64).or_default() += 1;
    }

    /// The report as of `now`. The first report after the joining ends starts the measurement.
    pub fn report(&mut self, now: Instant) -> Report {
        if self.playing_since.is_none() {
            self.counts.updates = 0;
            self.counts.bytes = 0;
            self.ping_histogram.clear();
            self.playing_since = (!self.counts.is_joining()).then_some(now);
        }
        let playing_since = self.playing_since.unwrap_or(now);
        Report {
            join_seconds: (playing_since - self.started_at).as_secs_f64(),
            seconds: (now - playing_since).as_secs_f64(),
            ping_p50_ms: self.ping_percentile(50),
            ping_p99_ms: self.ping_percentile(99),
            ..self.counts.clone()
        }
    }

    fn count_error(&mut self, error: &ClientError) {
        *self.counts.errors.entry(error.to_string()).or_default() += 1;
    }

    fn ping_percentile(&self, percent: u64) -> u64 {
        let rank = (self.ping_histogram.values().sum::<u64>() * percent).div_ceil(100);
        let mut below = 0;
        let reaches_rank = |(_, count): &(&u64, &u64)| {
            below += **count;
            below >= rank
        };
        self.ping_histogram.iter().find(reaches_rank).map_or(0, |(ms, _)| *ms)
    }
}
