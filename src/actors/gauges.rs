//! What the actors measure as they run, for `/metrics` and the console to read.

use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::sync::atomic::{AtomicI64, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::jobs::JobCounts;
use crate::model::{ChatLine, Snapshot, ZoneId};
use crate::script::{Fault, ScriptLogEntry};

const MAX_CHAT_LINES: usize = 5000;
const MAX_SCRIPT_ERRORS: usize = 100;

#[derive(Default)]
pub struct Gauges {
    /// The zones that have ever been awake, less those of instances that have lost their actors.
    zones: Mutex<BTreeMap<ZoneId, ZoneStats>>,
    /// The totals of the instances' zones that have lost their actors, by the matching zone of the map itself.
    removed_zones: Mutex<BTreeMap<ZoneId, ZoneStats>>,
    /// How long each hub has been busy since the last sample of the load, by its index.
    hub_busy: Mutex<BTreeMap<u16, Duration>>,
    load: Mutex<LoadSample>,
    /// The zones that have been moved because of their load, between threads and between nodes.
    pub thread_moves: AtomicU64,
    pub node_moves: AtomicU64,
    pub open_instances: AtomicU64,
    commits: Mutex<DurationHistogram>,
    disconnects: Mutex<BTreeMap<&'static str, u64>>,
    chat: Mutex<VecDeque<ChatLine>>,
    script_errors: Mutex<VecDeque<ScriptError>>,
    jobs: Mutex<JobCounts>,
    pub connections: AtomicI64,
    pub failed_webhook_posts: AtomicU64,
    pub sent_bytes: AtomicU64,
    pub failed_backups: AtomicU64,
    /// The requests that are waiting for the store.
    pub store_queue: AtomicI64,
}

#[derive(Clone, Default)]
pub struct ZoneStats {
    pub ticks: DurationHistogram,
    pub handovers: u64,
    /// How many commands were waiting for the zone's last tick.
    pub queued_commands: usize,
    pub snapshot: Option<Arc<Snapshot>>,
    /// How long the zone has been busy since the last sample of the load.
    pub busy: Duration,
}

impl ZoneStats {
    /// Adds the counters of another zone.
    pub fn add_totals(&mut self, other: &Self) {
        self.ticks.merge(&other.ticks);
        self.handovers += other.handovers;
    }
}

/// The share of one thread's time that each hub and each awake zone has lately taken.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LoadSample {
    pub hubs: BTreeMap<u16, f32>,
    pub zones: BTreeMap<ZoneId, f32>,
}

/// A failure of a hook, for the console.
#[derive(Clone, Serialize, Deserialize)]
pub struct ScriptError {
    /// When it last happened.
    pub at_ms: u64,
    /// How many times the same line has failed with the same message.
    pub count: u64,
    /// Empty for `on.chat`, jobs and calls, which run in no zone.
    pub zone: String,
    /// The name of the hook's own entity, or of its job or call.
    pub entity: Arc<str>,
    pub file: String,
    pub line: usize,
    pub message: String,
    /// The calls that were under way, the innermost first, each as a file and a line.
    pub stack: Vec<(String, usize)>,
}

/// A histogram of durations.
#[derive(Clone, Copy, Default)]
pub struct DurationHistogram {
    pub count: u64,
    pub total: Duration,
    pub last: Duration,
    /// How many took at most each of [`DurationHistogram::BUCKET_BOUNDS_MS`].
    pub bucket_counts: [u64; Self::BUCKET_BOUNDS_MS.len()],
}

impl DurationHistogram {
    pub const BUCKET_BOUNDS_MS: [u64; 5] = [1, 5, 25, 100, 500];

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.total += other.total;
        for (count, more) in self.bucket_counts.iter_mut().zip(other.bucket_counts) {
            *count += more;
        }
    }

    pub fn add(&mut self, duration: Duration) {
        self.count += 1;
        self.total += duration;
        self.last = duration;
        for (count, bound_ms) in self.bucket_counts.iter_mut().zip(Self::BUCKET_BOUNDS_MS) {
            *count += u64::from(duration <= Duration::from_millis(bound_ms));
        }
    }
}

impl Gauges {
    pub fn zones(&self) -> MutexGuard<'_, BTreeMap<ZoneId, ZoneStats>> {
        lock(&self.zones)
    }

    /// The stats of the zones that have actors, and the totals of the instances' zones that no longer have, at one moment.
    pub fn zones_and_removed(&self) -> [BTreeMap<ZoneId, ZoneStats>; 2] {
        let zones = self.zones();
        [zones.clone(), lock(&self.removed_zones).clone()]
    }

    pub fn remove_zone(&self, zone: ZoneId) {
        let mut zones = self.zones();
        if let Some(stats) = zones.remove(&zone) {
            lock(&self.removed_zones).entry(zone.in_instance(None)).or_default().add_totals(&stats);
        }
    }

    pub fn add_hub_busy(&self, hub: u16, busy: Duration) {
        *lock(&self.hub_busy).entry(hub).or_default() += busy;
    }

    /// Turns the busy times of the last `elapsed` into loads, and keeps those for [`Gauges::load`].
    pub fn sample_load(&self, elapsed: Duration) -> LoadSample {
        let take_load = |busy: &mut Duration| mem::take(busy).div_duration_f32(elapsed);
        let hubs = lock(&self.hub_busy).iter_mut().map(|(hub, busy)| (*hub, take_load(busy))).collect();
        let mut zones = self.zones();
        let busy_zones = zones.iter_mut().filter(|(_, stats)| !stats.busy.is_zero());
        let sample = LoadSample {
            hubs,
            zones: busy_zones.map(|(zone, stats)| (*zone, take_load(&mut stats.busy))).collect(),
        };
        lock(&self.load).clone_from(&sample);
        sample
    }

    /// The latest sample of the load.
    pub fn load(&self) -> LoadSample {
        lock(&self.load).clone()
    }

    pub fn commits(&self) -> MutexGuard<'_, DurationHistogram> {
        lock(&self.commits)
    }

    pub fn disconnects(&self) -> MutexGuard<'_, BTreeMap<&'static str, u64>> {
        lock(&self.disconnects)
    }

    pub fn jobs(&self) -> MutexGuard<'_, JobCounts> {
        lock(&self.jobs)
    }

    pub fn record_chat(&self, line: ChatLine) {
        let mut chat = lock(&self.chat);
        if chat.len() == MAX_CHAT_LINES {
            chat.pop_front();
        }
        chat.push_back(line);
    }

    /// Keeps the failures among `entries`. `zone` gives the name of the zone that they are from.
    pub fn record_script_log(
        &self,
        entries: impl Iterator<Item = ScriptLogEntry>,
        zone: impl Fn() -> String,
        at_ms: u64,
    ) {
        for entry in entries {
            if let ScriptLogEntry::Failed(Fault { file, line, message, stack }, entity) = entry {
                self.record_script_error(ScriptError {
                    at_ms,
                    count: 1,
                    zone: zone(),
                    entity,
                    file,
                    line,
                    message,
                    stack,
                });
            }
        }
    }

    fn record_script_error(&self, mut error: ScriptError) {
        let mut errors = lock(&self.script_errors);
        let is_same = |old: &ScriptError| {
            (&old.file, old.line, &old.message) == (&error.file, error.line, &error.message)
        };
        if let Some(earlier) = errors.iter().position(is_same).and_then(|index| errors.remove(index)) {
            error.count += earlier.count;
        }
        errors.truncate(MAX_SCRIPT_ERRORS - 1);
        errors.push_front(error);
    }

    /// The latest failures of hooks, newest first.
    pub fn script_errors(&self) -> Vec<ScriptError> {
        lock(&self.script_errors).iter().cloned().collect()
    }

    /// The latest chat lines, oldest first.
    pub fn chat(&self) -> Vec<ChatLine> {
        lock(&self.chat).iter().cloned().collect()
    }
}

/// Locks a gauge even after a panic, since a half-updated count does no harm.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
