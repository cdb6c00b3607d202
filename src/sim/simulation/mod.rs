//! Whole worlds played at random, under faults, and watched by checkers that share no logic with them.
//!
//! One seed picks the grid, the terrain, what the players do and what goes wrong. Each runs on a single server, and
//! then on a cluster. `SEEDS=17` replays one, and `SEEDS=0..10000` runs a range.

mod cluster_faults;
mod entity_checker;
mod faults;
mod instance_checker;
mod instances;
mod item_checker;
mod object_checker;
mod players;
mod recordings;
mod request_checker;
mod serializability_checker;
mod settling;
mod shared_state;
mod stalls;
mod view_checker;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{iter, panic, thread};

use fastrand::Rng;
use glam::Vec2;

use self::cluster_faults::ClusterFaults;
use self::entity_checker::EntityChecker;
use self::faults::Faults;
pub use self::instances::recorded_frames as recorded_instance_frames;
use self::item_checker::ItemChecker;
use self::players::RandomPlayer;
pub use self::recordings::{recorded_frames, recorded_requests};
use self::settling::{Settling, stop_faults};
use self::stalls::Stalls;
use super::recorder::Record;
use super::{TestWorld, arena, gameplay_arena};
use crate::client::News;
use crate::content::Content;
use crate::store::memory::MemoryBackend;

const QUICK_SEEDS: Range<u64> = 0..120;
const FAULT_TICKS: u32 = 300;
/// How long NPCs and objects take to come back.
const RESPAWN_S: f32 = 2.0;

/// The script of every other seed's world. `item_checker` checks `kills` against the deaths on disk.
const SCRIPT: &str = r#"
    local function add(entity, key) entity:set(key, (entity:get(key) or 0) + 1) end
    on.command("bet", function(player)
        add(player, "bets")
        if player:count("coin") > 0 then
            player:take("coin")
            player:give("arrow", math.random(0, 2))
        end
        player:after(math.random(), "sulk")
    end)
    on.timer("sulk", function(player) add(player, "sulks") player:say(`{player:get("sulks")} at {os.time()}`) end)
    on.kill("*", function(player) add(player, "kills") end)
    on.enter("middle", function(player) add(player, "visits") end)
    on.damage("*", function(npc, _, amount) add(npc, "blows") return amount + npc:get("blows") end)
    on.think("wolf", function(wolf)
        for _, player in wolf:players_near(4) do player:after(math.random(3), "sulk") end
    end)
    on.death("boss", function(boss) boss:spawn("rat", nil, nil, 3) end)
    on.player_death(function() error("a script may fail") end)"#;

/// Sends an NPC to and fro over the borders, in the worlds of every fourth seed.
const ROUTE_SCRIPT: &str = r#"
    on.spawn("escort", function(escort)
        local x, z = escort.x, escort.z
        escort:follow_route({ { x = x + 10, z = z + 10 }, { x = x - 10, z = z - 10 }, { x = x, z = z } })
    end)"#;

/// The result of a run, and how much happened in it.
#[derive(Clone, Debug, Default, PartialEq)]
struct RunResult {
    /// A hash of everything that any client was told, and of the disk.
    digest: u64,
    counts: EventCounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct EventCounts {
    hits: usize,
    /// The hits that had to arrive, and did.
    hits_verified: usize,
    handovers: usize,
    rejoins: usize,
    transactions: usize,
    trades: usize,
    kills: usize,
    script_data_writes: usize,
    zone_crashes: usize,
    restarts: usize,
    zone_moves: usize,
    load_moves: usize,
    failovers: usize,
    slow_zones: usize,
    pauses: usize,
    casts: usize,
    pet_handovers: usize,
    npc_handovers: usize,
    object_uses: usize,
}

impl EventCounts {
    fn to_array(self) -> [usize; 19] {
        [
            self.hits,
            self.hits_verified,
            self.handovers,
            self.rejoins,
            self.transactions,
            self.trades,
            self.kills,
            self.script_data_writes,
            self.zone_crashes,
            self.restarts,
            self.zone_moves,
            self.load_moves,
            self.failovers,
            self.slow_zones,
            self.pauses,
            self.casts,
            self.pet_handovers,
            self.npc_handovers,
            self.object_uses,
        ]
    }
}

struct Simulation {
    seed: u64,
    rng: Rng,
    sim: TestWorld,
    players: Vec<RandomPlayer>,
    faults: Faults,
    stalls: Stalls,
    /// `None` on a single server.
    cluster_faults: Option<ClusterFaults>,
    entity_checker: EntityChecker,
    item_checker: ItemChecker,
    digest: DefaultHasher,
    counts: EventCounts,
}

/// The world of a seed, and the centre of play, which is usually a corner of four zones.
fn world_for_seed(seed: u64) -> (Content, Vec2) {
    let mut rng = Rng::with_seed(!seed);
    let zone_m = rng.choice([28, 28, 32, 40, 100]).unwrap();
    let margin_m = rng.u32(1..=4);
    let lines = rng.choice([20, 1000, 1000]).unwrap();
    let pvp = rng.bool();
    let centre = Vec2::splat(zone_m.min(40) as f32);
    let mut near = |within_m: f32| centre + (Vec2::new(rng.f32(), rng.f32()) * 2.0 - 1.0) * within_m;
    let spawns = ["rat", "rat", "rat", "boss", "wolf", "ant", "ant"].map(|npc| (npc, near(7.0).to_array()));
    let mut walls: Vec<_> =
        (0..seed % 3 * 3).map(|_| (near(10.0) / 2.0).to_array().map(|at| at as usize)).collect();
    walls.retain(|wall| spawns.iter().all(|(_, at)| at.map(|at| at as usize / 2) != *wall));
    let world = format!(
        "settings = {{ zone_size_m = {zone_m}, view_radius_m = 16, leash_m = {leash_m}, handover_margin_m = {margin_m}{pacing} }}
        combat = {{ pvp = {pvp}, corpse_s = 1, fight_s = 1, linger_s = 3 }}
        items = {{ bag_size = 9, ground_s = 12, claim_s = 1, cool_off_s = 0.5, ledger_lines = {lines} }}
        start = {{ map = 'field', area = [{0}, {1}] }}
        areas = [{{ id = 'middle', map = 'field', area = [{0}, {1}] }}]",
        centre - 5.0,
        centre + 5.0,
        pacing = if seed % 5 == 4 { ", view_bytes_per_s = 3000" } else { "" },
        leash_m = (zone_m - 22).min(12),
    );
    let script = if seed % 2 == 1 { SCRIPT } else { "" };
    let mut files = arena::arena_files(&world, 40, &walls, &spawns, RESPAWN_S, script);
    if seed % 4 == 3 {
        let mut extras =
            ["guard", "escort", "vein", "lever", "door"].map(|id| (id, near(6.0).to_array())).to_vec();
        extras.retain(|(_, at)| !walls.contains(&at.map(|at| at as usize / 2)));
        gameplay_arena::extend(
            &mut files,
            &extras,
            RESPAWN_S,
            &[gameplay_arena::RULES, ROUTE_SCRIPT].concat(),
        );
    }
    (arena::load(&files), centre)
}

impl Simulation {
    fn run(seed: u64, is_cluster: bool) -> RunResult {
        let mut rng = Rng::with_seed(seed);
        let (content, centre) = world_for_seed(seed);
        let cluster_faults = is_cluster.then(|| ClusterFaults::new(&mut rng));
        let sim = if is_cluster {
            TestWorld::cluster(content, seed)
        } else {
            TestWorld::with_disk(content, MemoryBackend::default(), seed)
        };
        let players = (0..rng.usize(3..=6))
            .map(|number| RandomPlayer::new(number, centre).with_mixed_clients())
            .collect();
        let faults = Faults::new(&mut rng);
        let stalls = Stalls::new(is_cluster);
        let mut simulation = Self {
            seed,
            rng,
            sim,
            players,
            faults,
            stalls,
            cluster_faults,
            entity_checker: EntityChecker::default(),
            item_checker: ItemChecker::default(),
            digest: DefaultHasher::new(),
            counts: EventCounts::default(),
        };
        for _ in 0..FAULT_TICKS {
            simulation.tick_with_faults();
        }
        simulation.settle_and_check();
        format!("{:?}", simulation.sim.disk.contents()).hash(&mut simulation.digest);
        RunResult { digest: simulation.digest.finish(), counts: simulation.counts }
    }

    /// Plays one tick, with faults.
    fn tick_with_faults(&mut self) {
        let has_crashed = self.faults.inject(&mut self.sim, &mut self.rng, &mut self.counts);
        self.counts.zone_crashes += usize::from(has_crashed);
        self.stalls.inject(&mut self.sim, &mut self.rng, &mut self.counts);
        if let Some(cluster_faults) = &mut self.cluster_faults {
            self.entity_checker.has_crashed |=
                cluster_faults.inject(&mut self.sim, &mut self.rng, &mut self.counts);
        }
        if self.rng.u32(..200) == 0 {
            self.sim.reload(world_for_seed(self.seed).0);
        }
        for player in &mut self.players {
            player.play(&mut self.sim, &mut self.rng);
        }
        self.tick();
    }

    /// Stops the faults, lets everyone log in, and checks that everything converges.
    fn settle_and_check(&mut self) {
        stop_faults(&mut self.sim, self.cluster_faults.as_mut(), &mut self.counts);
        let mut settling = Settling::default();
        while !settling.is_done() {
            settling.step(&mut self.sim, &mut self.players, &self.entity_checker);
            self.tick();
        }
        for player in &self.players {
            let mock_client = &self.sim[player.client.expect("it has settled")];
            self.item_checker.check_bag(player.number, mock_client.view.bag());
            self.item_checker.check_confirmations(player.number);
            view_checker::check_view(mock_client, &self.entity_checker.snapshots, &self.sim.world);
        }
        if !self.faults.loses_messages && self.cluster_faults.as_ref().is_none_or(ClusterFaults::is_graceful)
        {
            assert_eq!(self.counts.rejoins, 0, "nothing was lost, and yet a player rejoined");
        }
        view_checker::check_world(&self.entity_checker.snapshots, self.players.len(), &self.sim);
        self.entity_checker.check_hits(self.sim.now_ms, &mut self.counts);
        self.item_checker.check_audit(&self.sim.disk);
    }

    fn tick(&mut self) {
        self.sim.recorder.is_enabled = true;
        self.sim.tick();
        for record in self.sim.recorder.records.drain(..) {
            match record {
                Record::Published(snapshot) => {
                    self.item_checker.check_deaths(&snapshot);
                    self.entity_checker.check_snapshot(snapshot, &mut self.counts);
                }
                Record::JoinRequested(player) => self.entity_checker.record_rejoin(&player, &mut self.counts),
                Record::Stored(request, disk) => {
                    self.item_checker.check_request(*request, disk, &mut self.counts)
                }
            }
        }
        for player in &mut self.players {
            if let Some(client) = player.client {
                view_checker::check_privacy(&self.sim[client]);
            }
            for news in
                player.client.iter().flat_map(|client| std::mem::take(&mut self.sim[*client].view_events))
            {
                format!("{news:?}").hash(&mut self.digest);
                self.item_checker.check_client_event(player.number, &news);
                if let (News::Answer(id, outcome), Some(requests)) = (&news, &mut player.requests)
                    && requests.check_answer(*id, outcome)
                {
                    self.item_checker.check_confirmation(player.number);
                }
            }
        }
        self.entity_checker.has_crashed |= self.counts.zone_crashes > 0;
        if self.sim.store_has_failed {
            self.sim = self.sim.restarted(world_for_seed(self.seed).0);
            for player in &mut self.players {
                player.client = None;
            }
            self.entity_checker = EntityChecker::default();
            self.counts.restarts += 1;
        }
    }
}

fn seeds() -> Range<u64> {
    std::env::var("SEEDS").map_or(QUICK_SEEDS, |text| parse_seeds(&text))
}

/// Reads a seed or a range of seeds. An empty range is refused, because a run of no seeds would pass.
fn parse_seeds(text: &str) -> Range<u64> {
    let number = |text: &str| text.parse::<u64>().expect("SEEDS is a number, or a range like 0..100");
    let seeds = match text.split_once("..") {
        Some((from, to)) => number(from)..number(to),
        None => number(text)..number(text) + 1,
    };
    assert!(!seeds.is_empty(), "SEEDS={text} holds no seed: a range leaves out its end, so 5..6 is seed 5");
    seeds
}

#[test]
#[should_panic(expected = "holds no seed")]
fn an_empty_range_of_seeds_is_refused() {
    parse_seeds("5..5");
}

/// Runs each seed on a single server and on a cluster, on every core. Fails if any run does.
fn run_seeds<T: Send>(seeds: Range<u64>, run_seed: fn(u64, bool) -> T) -> Vec<T> {
    let threads = thread::available_parallelism().map_or(1, usize::from);
    // Seeds differ widely in their work, so each thread takes the next that is free.
    let next_seed = AtomicU64::new(seeds.start);
    let run_batch = || {
        let run = |seed| {
            [false, true]
                .map(|is_cluster| panic::catch_unwind(|| run_seed(seed, is_cluster)).map_err(|_| seed))
        };
        iter::repeat_with(|| next_seed.fetch_add(1, Ordering::Relaxed))
            .take_while(|seed| *seed < seeds.end)
            .flat_map(run)
            .collect::<Vec<_>>()
    };
    let outcomes: Vec<_> = thread::scope(|scope| {
        let batches: Vec<_> = (0..threads).map(|_| scope.spawn(run_batch)).collect();
        batches.into_iter().flat_map(|batch| batch.join().unwrap()).collect()
    });
    let failed: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    assert!(failed.is_empty(), "the seeds {failed:?} failed; replay one with SEEDS=n cargo test every_seed");

    outcomes.into_iter().flatten().collect()
}

#[test]
fn every_seed_holds_the_invariants() {
    let seeds = seeds();
    let all = run_seeds(seeds.clone(), Simulation::run).into_iter().map(|result| result.counts.to_array());
    let sums = all.fold([0; 19], |sums, counts| std::array::from_fn(|at| sums[at] + counts[at]));
    println!(
        "hits, hits verified, handovers, rejoins, transactions, trades, kills, scripts, zone crashes, restarts, zone moves, moves by load, failovers, slow zones, pauses, casts, pet handovers, NPC handovers, object uses: {sums:?}"
    );
    assert!(
        seeds.clone().count() < 50 || sums.iter().all(|sum| *sum >= seeds.clone().count() / 4),
        "too little happened"
    );
}

#[test]
fn the_same_seed_gives_the_same_history() {
    let [first, second] = [(); 2].map(|()| [1, 2, 3, 4].map(|seed| Simulation::run(seed, seed > 2)));
    assert_eq!(first, second);
    assert!(first[0].counts.script_data_writes > 0 && first[2].counts.script_data_writes > 0);
    assert_ne!(first[0].digest, first[1].digest);
}
