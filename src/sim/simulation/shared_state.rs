//! Players, jobs, deliveries and calls that race for a few records and one container, under every kind of fault.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::Vec2;

use super::cluster_faults::ClusterFaults;
use super::faults::Faults;
use super::players::RandomPlayer;
use super::serializability_checker::{SCRIPT, SerializabilityChecker};
use super::stalls::Stalls;
use super::{EventCounts, run_seeds, seeds};
use crate::client::{News, Request};
use crate::content::Content;
use crate::model::{Call, CallId, TaskId};
use crate::script::ScriptLogEntry;
use crate::sim::{NetworkFaults, TestWorld, arena, point};
use crate::store::memory::MemoryBackend;
use crate::wire::notice;

const FAULT_TICKS: u32 = 150;
const PLAYERS: usize = 4;
const CORNER: Vec2 = Vec2::splat(28.0);

struct SharedSimulation {
    rng: Rng,
    sim: TestWorld,
    players: Vec<RandomPlayer>,
    checker: SerializabilityChecker,
    /// The operation of each call that is under way.
    calls: BTreeMap<TaskId, String>,
    last_operation: u32,
}

fn content() -> Content {
    let world = "settings = { zone_size_m = 28, view_radius_m = 16, leash_m = 6, handover_margin_m = 1 }
        start = { map = 'field', area = [[26, 26], [30, 30]] }";
    arena::load(&arena::arena_files(world, 28, &[], &[], 1.0, SCRIPT))
}

impl SharedSimulation {
    /// Returns how many operations were committed.
    fn run(seed: u64, is_cluster: bool) -> usize {
        let mut rng = Rng::with_seed(seed);
        let mut cluster_faults = is_cluster.then(|| ClusterFaults::new(&mut rng));
        let faults = Faults::new(&mut rng);
        let mut stalls = Stalls::new(is_cluster);
        let sim = match is_cluster {
            true => TestWorld::cluster(content(), seed),
            false => TestWorld::with_disk(content(), MemoryBackend::default(), seed),
        };
        let players = (0..PLAYERS).map(|number| RandomPlayer::new(number, CORNER)).collect();
        let checker = SerializabilityChecker::default();
        let mut run = Self { rng, sim, players, checker, calls: BTreeMap::new(), last_operation: 0 };
        let counts = &mut EventCounts::default();
        for _ in 0..FAULT_TICKS {
            faults.inject(&mut run.sim, &mut run.rng, counts);
            stalls.inject(&mut run.sim, &mut run.rng, counts);
            if let Some(cluster_faults) = &mut cluster_faults {
                cluster_faults.inject(&mut run.sim, &mut run.rng, counts);
            }
            run.play();
            run.tick();
        }
        run.sim.network.faults = NetworkFaults::default();
        run.sim.resume_stalled_zones();
        if let Some(cluster_faults) = &mut cluster_faults {
            cluster_faults.end(&mut run.sim, counts);
        }
        run.settle();
        run.checker.check_history(&run.sim)
    }

    fn play(&mut self) {
        let Self { rng, sim, players, calls, last_operation, .. } = self;
        if rng.u32(..200) == 0 {
            sim.reload(content());
        }
        for player in players {
            let Some(client) = player.connect(sim) else { continue };
            match rng.u32(..100) {
                0 => player.disconnect(sim, rng),
                1..15 => {
                    let to = CORNER + Vec2::from_angle(rng.f32() * 7.0) * 4.0;
                    sim[client].send(Request::GoTo(point(to.x, to.y)));
                }
                15..55 => {
                    *last_operation += 1;
                    sim[client].send(Request::custom("work", &format!(r#""p{last_operation}""#)));
                }
                _ => {}
            }
        }
        if rng.u32(..4) == 0 {
            // There are few keys, so most calls repeat one that is done or under way.
            let operation = format!("c{}", rng.u32(..20));
            let id = CallId { name: "work".into(), idempotency_key: operation.as_str().into() };
            let call = Call { id, value: Some(format!("{operation:?}").into()) };
            calls.insert(sim.jobs.begin_call(call, sim.now_ms).unwrap(), operation);
        }
    }

    /// Keeps everyone logged in until every job, delivery and call is done.
    fn settle(&mut self) {
        for waited in 0.. {
            assert!(waited < 1200, "a job, a delivery or a call never came through");
            let online = self.players.iter_mut().filter_map(|player| player.connect(&mut self.sim)).count();
            self.tick();
            let lookup = self.sim.shared_lookup();
            let mut jobs = 0;
            lookup.for_each_job(|_| jobs += 1).unwrap();
            if online == PLAYERS
                && jobs == 0
                && self.calls.is_empty()
                && lookup.delivery_counts(None).unwrap().is_empty()
            {
                break;
            }
        }
    }

    fn tick(&mut self) {
        let Self { sim, players, checker, calls, .. } = self;
        sim.tick();
        let zone_logs = sim.zones.values_mut().flat_map(|zone| zone.poll_script_log());
        for entry in zone_logs.chain(sim.jobs.poll_script_log()) {
            assert!(!matches!(&entry, ScriptLogEntry::Failed(..)), "{entry:?}");
        }
        for (task, result) in Vec::from_iter(sim.jobs.poll_call_results()) {
            let operation = calls.remove(&task).unwrap();
            if let Ok(result) = result {
                checker.check_confirmation(sim, &operation, &result.unwrap());
            }
        }
        for client in players.iter().filter_map(|player| player.client) {
            for news in std::mem::take(&mut sim[client].view_events) {
                if let News::Notice(notice::Kind::Custom(custom)) = news {
                    checker.check_confirmation(sim, &custom.name, &custom.json);
                }
            }
        }
        if sim.store_has_failed {
            *sim = sim.restarted(content());
            calls.clear();
            for player in players {
                player.client = None;
            }
        }
    }
}

#[test]
fn every_seed_is_serializable() {
    let operations = run_seeds(seeds(), SharedSimulation::run);
    let total: usize = operations.iter().sum();
    println!("{total} operations");
    assert!(operations.len() < 100 || total > 50 * operations.len(), "too little happened");
}
