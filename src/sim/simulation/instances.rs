//! Players who enter, fight in, leave and close instances at random, under every fault.

use fastrand::Rng;
use glam::Vec2;

use super::cluster_faults::ClusterFaults;
use super::entity_checker::EntityChecker;
use super::faults::Faults;
use super::instance_checker::{self, InstanceChecker};
use super::players::RandomPlayer;
use super::settling::{Settling, stop_faults};
use super::stalls::Stalls;
use super::{EventCounts, run_seeds, seeds, view_checker};
use crate::client::Request;
use crate::content::Content;
use crate::sim::recorder::Record;
use crate::sim::{TestWorld, arena, gameplay_arena, instance_arena, point};
use crate::store::memory::MemoryBackend;
use crate::wire::Button;

const FAULT_TICKS: u32 = 250;
const WORLD: &str = "settings = { zone_size_m = 40, view_radius_m = 16, leash_m = 12 }
    combat = { pvp = true, corpse_s = 1, fight_s = 1, linger_s = 3 }
    items = { bag_size = 12, ground_s = 12, claim_s = 1, ledger_lines = 100000 }
    limits = { instances = 7, instances_per_account = 3 }
    start = { map = 'field', area = [[14, 14], [16, 16]] }";

fn content() -> Content {
    let mut files = arena::arena_files(WORLD, 20, &[], &[], 2.0, "");
    gameplay_arena::extend(&mut files, &[], 2.0, gameplay_arena::RULES);
    instance_arena::extend(&mut files);
    arena::load(&files)
}

struct Simulation {
    rng: Rng,
    sim: TestWorld,
    players: Vec<RandomPlayer>,
    faults: Faults,
    stalls: Stalls,
    cluster_faults: Option<ClusterFaults>,
    entity_checker: EntityChecker,
    instance_checker: InstanceChecker,
    counts: EventCounts,
}

impl Simulation {
    fn new(seed: u64, is_cluster: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        let sim = if is_cluster {
            TestWorld::cluster(content(), seed)
        } else {
            TestWorld::with_disk(content(), MemoryBackend::default(), seed)
        };
        Self {
            sim,
            players: (0..rng.usize(3..=5))
                .map(|number| RandomPlayer::new(number, Vec2::splat(17.0)))
                .collect(),
            faults: Faults::new(&mut rng),
            stalls: Stalls::new(is_cluster),
            cluster_faults: is_cluster.then(|| ClusterFaults::new(&mut rng)),
            entity_checker: EntityChecker::default(),
            instance_checker: InstanceChecker::default(),
            counts: EventCounts::default(),
            rng,
        }
    }

    /// Returns how many instances were entered, how many bosses paid, and how many zones moved because of their load.
    fn run(seed: u64, is_cluster: bool) -> [usize; 3] {
        let mut simulation = Self::new(seed, is_cluster);
        for _ in 0..FAULT_TICKS {
            simulation.tick_with_faults();
        }
        simulation.settle_and_check();
        simulation.leave_and_check();
        let bosses_paid = instance_checker::check_ledger(&simulation.sim);
        [simulation.instance_checker.instance_count(), bosses_paid, simulation.counts.load_moves]
    }

    fn tick_with_faults(&mut self) {
        let Self { sim, rng, counts, .. } = self;
        self.entity_checker.has_crashed |= self.faults.inject(sim, rng, counts);
        self.stalls.inject(sim, rng, counts);
        if let Some(cluster_faults) = &mut self.cluster_faults {
            self.entity_checker.has_crashed |= cluster_faults.inject(sim, rng, counts);
        }
        if rng.u32(..200) == 0 {
            sim.reload(content());
        }
        for player in &mut self.players {
            player.play(sim, rng);
            let Some(client) = player.client.filter(|client| sim[*client].view.me().is_some()) else {
                continue;
            };
            let boss = sim[client].view.named("boss").map(|boss| boss.id);
            let key = rng.choice(["a", "b", "c"]).unwrap();
            sim[client].send(match (rng.u8(..120), boss) {
                (0..5, _) => Request::say(&format!("/enter {key}")),
                (5, _) => Request::say(&format!("/close {key}")),
                (6 | 7, _) => {
                    Request::say(rng.choice(["/enter", "/home", "/town", "/town", "/out", "/plant"]).unwrap())
                }
                (8 | 9, _) => Request::GoTo(point(11.0, rng.choice([11.0, 21.0, 31.0]).unwrap())),
                (10..50, Some(boss)) => Request::auto_attack(Button::Primary, boss),
                _ => continue,
            });
        }
        self.tick();
    }

    /// Stops the faults, lets everyone log in, and checks each view.
    fn settle_and_check(&mut self) {
        stop_faults(&mut self.sim, self.cluster_faults.as_mut(), &mut self.counts);
        let mut settling = Settling::default();
        while !settling.is_done() {
            settling.step(&mut self.sim, &mut self.players, &self.entity_checker);
            self.tick();
        }
        for client in self.players.iter().filter_map(|player| player.client) {
            view_checker::check_view(&self.sim[client], &self.entity_checker.snapshots, &self.sim.world);
            self.instance_checker.check_location(&self.sim, client);
        }
        if !self.faults.loses_messages && self.cluster_faults.as_ref().is_none_or(ClusterFaults::is_graceful)
        {
            assert_eq!(self.counts.rejoins, 0, "nothing was lost, and yet a player rejoined");
        }
    }

    /// Logs everyone out, and checks that only the homes remain.
    fn leave_and_check(&mut self) {
        self.sim.disk.cancel_commit_failure();
        for client in self.players.iter_mut().filter_map(|player| player.client.take()) {
            self.sim[client].log_out();
        }
        self.sim.until(|sim| sim.sessions.is_empty());
        self.sim.ticks(12);
        self.sim.pause(200_000);
        self.sim.until(|sim| sim.zones.keys().all(|zone| zone.space.instance.is_none()));
        self.sim.ticks(12);
        instance_checker::check_all_closed(&mut self.sim);
    }

    fn tick(&mut self) {
        self.sim.recorder.is_enabled = true;
        self.sim.recorder.skips_commits = true;
        self.sim.tick();
        self.sim.recorder.is_enabled = false;
        for record in self.sim.recorder.records.drain(..) {
            match record {
                Record::Published(snapshot) => {
                    self.instance_checker.check_snapshot(&snapshot);
                    self.entity_checker.check_snapshot(snapshot, &mut self.counts);
                }
                Record::JoinRequested(player) => self.entity_checker.record_rejoin(&player, &mut self.counts),
                Record::Stored(..) => {}
            }
        }
        for client in self.players.iter().filter_map(|player| player.client) {
            self.instance_checker.check_view(&self.sim[client]);
        }
        if self.sim.store_has_failed {
            self.sim = self.sim.restarted(content());
            for player in &mut self.players {
                player.client = None;
            }
            self.entity_checker = EntityChecker::default();
        }
    }
}

/// Every frame that the nodes of one run have sent each other.
pub fn recorded_frames() -> Vec<Vec<u8>> {
    let mut simulation = Simulation::new(0, true);
    simulation.sim.nodes().recorded_frames = Some(Vec::new());
    for _ in 0..FAULT_TICKS {
        simulation.tick_with_faults();
    }
    simulation.sim.nodes().recorded_frames.take().unwrap_or_default()
}

#[test]
fn every_seed_keeps_instances_apart() {
    let seeds = seeds();
    let all = run_seeds(seeds.clone(), Simulation::run);
    let sums: [usize; 3] = std::array::from_fn(|at| all.iter().map(|counts| counts[at]).sum());
    println!("instances entered, bosses that paid, zones moved by load: {sums:?}");
    let count = seeds.count();
    assert!(count < 50 || sums.iter().all(|sum| *sum >= count / 2), "too little happened");
}
