//! Random play as a source of realistic messages for other tests.

use fastrand::Rng;
use glam::Vec2;

use super::players::RandomPlayer;
use super::world_for_seed;
use crate::cluster::ClusterChange;
use crate::content::Content;
use crate::model::ToStore;
use crate::sim::recorder::Record;
use crate::sim::{NetworkFaults, TestWorld};
use crate::store::memory::MemoryBackend;

/// A seed whose world has scripts, abilities, pets and objects.
const SEED: u64 = 3;
const TICKS: u32 = 600;

/// A world, and every request that its zones and sessions sent to the store in a minute of play with network faults.
pub fn recorded_requests() -> (Content, Vec<ToStore>) {
    let (content, centre) = world_for_seed(SEED);
    let mut sim = TestWorld::with_disk(content, MemoryBackend::default(), SEED);
    sim.recorder.is_enabled = true;
    play(&mut sim, centre, |_, _| {});
    let request = |record| if let Record::Stored(request, _) = record { Some(*request) } else { None };
    (world_for_seed(SEED).0, sim.recorder.records.into_iter().filter_map(request).collect())
}

/// Every frame that three nodes sent each other in a minute of play, in which each node is drained in turn.
pub fn recorded_frames() -> Vec<Vec<u8>> {
    let (content, centre) = world_for_seed(SEED);
    let mut sim = TestWorld::cluster(content, SEED);
    sim.nodes().recorded_frames = Some(Vec::new());
    play(&mut sim, centre, |sim, tick| {
        let node = ["a", "b", "c"][(tick / 200) as usize].parse().unwrap();
        match tick % 200 {
            100 => sim.change_cluster_map(&ClusterChange::Drain(node)).unwrap(),
            150 => sim.change_cluster_map(&ClusterChange::Undrain(node)).unwrap(),
            _ => {}
        }
    });
    sim.nodes().recorded_frames.take().unwrap()
}

fn play(sim: &mut TestWorld, centre: Vec2, before_tick: impl Fn(&mut TestWorld, u32)) {
    let mut rng = Rng::with_seed(SEED);
    let mut players: Vec<_> =
        (0..5).map(|number| RandomPlayer::new(number, centre).with_mixed_clients()).collect();
    sim.network.faults = NetworkFaults { delay_ms: 30, loss_rate: 0.05, ..NetworkFaults::default() };
    for tick in 0..TICKS {
        before_tick(sim, tick);
        for player in &mut players {
            player.play(sim, &mut rng);
        }
        sim.tick();
    }
}
