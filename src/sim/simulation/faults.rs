//! Network faults, zone crashes, failed commits and moves between threads, at random times.

use fastrand::Rng;

use super::EventCounts;
use crate::sim::{NetworkFaults, TestWorld};
use crate::store::memory::CommitFailure;

/// The chance in each tick that the network's faults change. The next three are also chances per tick.
const NETWORK_CHANGE_CHANCE: f32 = 0.04;
const ZONE_CRASH_CHANCE: f32 = 0.012;
const FAILED_COMMIT_CHANCE: f32 = 0.006;
const THREAD_MOVE_CHANCE: f32 = 0.03;

/// The kinds of fault that one run has. Some runs have no crashes, because only then must every command and hit
/// arrive. Some lose no messages either, and then no player may have to rejoin.
pub struct Faults {
    pub loses_messages: bool,
    crashes_zones: bool,
    fails_commits: bool,
}

impl Faults {
    pub fn new(rng: &mut Rng) -> Self {
        let loses_messages = rng.u8(..5) > 0;
        Self {
            loses_messages,
            crashes_zones: loses_messages && rng.bool(),
            fails_commits: loses_messages && rng.u8(..3) == 0,
        }
    }

    /// Injects this tick's faults. Returns whether a zone crashed.
    pub fn inject(&self, sim: &mut TestWorld, rng: &mut Rng, counts: &mut EventCounts) -> bool {
        if let Some(zone) = rng.choice(sim.zones.keys().copied()).filter(|_| rng.f32() < THREAD_MOVE_CHANCE) {
            sim.move_zone_to_other_thread(zone);
            counts.load_moves += 1;
        }
        if rng.f32() < NETWORK_CHANGE_CHANCE {
            sim.network.faults = NetworkFaults {
                delay_ms: rng.choice([0, 0, 30, 80, 250]).unwrap(),
                loss_rate: rng.choice([0.0, 0.02, 0.1, 0.25]).unwrap(),
                store_delay_ms: rng.choice([0, 0, 0, 100, 500]).unwrap(),
                store_is_down: rng.u8(..15) == 0,
            };
            if !self.loses_messages {
                sim.network.faults.loss_rate = 0.0;
                sim.network.faults.store_is_down = false;
            }
        }
        if self.fails_commits && rng.f32() < FAILED_COMMIT_CHANCE {
            sim.disk.fail_next_commit(if rng.bool() {
                CommitFailure::BeforeWriting
            } else {
                CommitFailure::AfterWriting
            });
        }
        let victim = rng
            .choice(sim.zones.keys().copied())
            .filter(|_| self.crashes_zones && rng.f32() < ZONE_CRASH_CHANCE);
        victim.is_some_and(|zone| sim.zones.remove(&zone).is_some())
    }
}
