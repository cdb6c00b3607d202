//! Measures the load of this server's zones and hubs, and moves zones between its threads.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tracing::info;

use super::Router;
use super::gauges::LoadSample;
use super::router::ActorMessage;
use super::threads::Thread;
use super::zone::MoveToThread;
use crate::cluster::{Balancer, HostLoad, ZoneLoad, ZoneMove};
use crate::model::ZoneId;

const SAMPLE_EVERY: Duration = Duration::from_secs(1);
/// A zone whose own load is over this share of `overloaded_at` delays the hub of any worker, so it gets a spare thread.
const HEAVY_ZONE: f32 = 0.5;
/// It goes back to a worker once its load has been under this share for this many samples.
const LIGHT_ZONE: f32 = 0.2;
const LIGHT_SAMPLES: u32 = 30;

pub struct ThreadBalancer {
    router: Router,
    balancer: Balancer<usize>,
    sampled_at: Instant,
    /// The zones that were heavy in the last sample. One sample alone may be a spike.
    heavy_zones: BTreeSet<ZoneId>,
    /// The zones on spare threads, each with the number of samples in a row in which it has been light.
    isolated_zones: BTreeMap<ZoneId, u32>,
}

impl ThreadBalancer {
    pub fn new(router: Router) -> Self {
        Self {
            router,
            balancer: Balancer::default(),
            sampled_at: Instant::now(),
            heavy_zones: BTreeSet::new(),
            isolated_zones: BTreeMap::new(),
        }
    }

    pub async fn run(mut self) {
        loop {
            tokio::time::sleep(SAMPLE_EVERY).await;
            let elapsed = mem::replace(&mut self.sampled_at, Instant::now()).elapsed();
            let sample = self.router.gauges().sample_load(elapsed);
            let rules = self.router.running_world().world().placement;
            if rules.by_load {
                self.return_light_zones(&sample, rules.overloaded_at);
                self.isolate_heavy_zones(&sample, rules.overloaded_at);
                self.balance_workers(&sample, rules.overloaded_at);
            }
        }
    }

    fn isolate_heavy_zones(&mut self, sample: &LoadSample, limit: f32) {
        let running_world = self.router.running_world();
        let mut heavy: Vec<_> = sample.zones.iter().filter(|(_, load)| **load > limit * HEAVY_ZONE).collect();
        heavy.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let heavy_before =
            mem::replace(&mut self.heavy_zones, heavy.iter().map(|(zone, _)| **zone).collect());

        let in_use: Vec<_> =
            self.isolated_zones.keys().filter_map(|zone| running_world.thread_of(*zone)).collect();
        let free =
            (0..running_world.threads.worker_count()).map(Thread::Spare).filter(|it| !in_use.contains(it));
        let is_due = |zone: &ZoneId| heavy_before.contains(zone) && self.worker_of(*zone).is_some();
        let due: Vec<_> = heavy.into_iter().filter(|(zone, _)| is_due(zone)).collect();
        for ((&zone, &load), spare) in due.into_iter().zip(free) {
            self.move_zone(zone, spare, load, "the zone is too heavy to share a thread with a hub".into());
            self.isolated_zones.insert(zone, 0);
            self.heavy_zones.remove(&zone);
        }
    }

    fn return_light_zones(&mut self, sample: &LoadSample, limit: f32) {
        let running_world = self.router.running_world();
        let is_on_spare = |zone: &ZoneId| matches!(running_world.thread_of(*zone), Some(Thread::Spare(_)));
        let before = mem::take(&mut self.isolated_zones);
        // A zone of an instance can lose its actor, and get a new one on a worker. A move can also be slow to take effect.
        let isolated: BTreeSet<_> =
            before.keys().chain(sample.zones.keys()).copied().filter(is_on_spare).collect();
        for zone in isolated {
            let load = sample.zones.get(&zone).copied().unwrap_or(0.0);
            let light_samples =
                if load < limit * LIGHT_ZONE { before.get(&zone).unwrap_or(&0) + 1 } else { 0 };
            if light_samples < LIGHT_SAMPLES {
                self.isolated_zones.insert(zone, light_samples);
            } else {
                let home = running_world.threads.default_for(zone, &running_world.world());
                self.move_zone(zone, home, load, "the zone no longer needs a thread of its own".into());
            }
        }
    }

    fn balance_workers(&mut self, sample: &LoadSample, limit: f32) {
        let hub_load = |index: usize| sample.hubs.get(&(index as u16)).copied().unwrap_or(0.0);
        let workers = 0..self.router.running_world().threads.worker_count();
        let hosts = workers.map(|index| (index, HostLoad { threads: 1, fixed: hub_load(index) })).collect();
        let on_workers = sample
            .zones
            .iter()
            .filter_map(|(&zone, &load)| Some((zone, ZoneLoad { host: self.worker_of(zone)?, load })));
        let zones = on_workers.collect();
        for ZoneMove { zone, to, zone_load, from_load, .. } in
            self.balancer.plan(&hosts, zones, limit, self.router.clock().now_ms())
        {
            let reason = format!("its thread is busy for {:.0}% of the time", from_load * 100.0);
            self.move_zone(zone, Thread::Worker(to), zone_load, reason);
        }
    }

    /// The worker that runs a zone; `None` if the zone is pinned, or has a spare thread.
    fn worker_of(&self, zone: ZoneId) -> Option<usize> {
        match self.router.running_world().thread_of(zone)? {
            Thread::Worker(index) if !self.isolated_zones.contains_key(&zone) => Some(index),
            _ => None,
        }
    }

    fn move_zone(&self, zone: ZoneId, to: Thread, load: f32, reason: String) {
        let running_world = self.router.running_world();
        let Some(from) = running_world.thread_of(zone) else { return };
        running_world.with_zone(zone, |actor| actor.do_send(ActorMessage(MoveToThread(to))));
        self.router.gauges().thread_moves.fetch_add(1, Relaxed);
        let zone = running_world.world().zones.name(zone);
        info!(zone, from = %from, to = %to, load = format_args!("{load:.2}"), reason, "zone moved");
    }
}
