//! What goes wrong, and when.

use fastrand::Rng;

use crate::sim::{NetworkFaults, TestWorld};
use crate::store::memory::Failure;

/// The chance of each in a tick.
const CHANGE_OF_FAULTS: f32 = 0.04;
const ZONE_CRASH: f32 = 0.012;
const FAILED_COMMIT: f32 = 0.006;

/// Some runs have no crashes, because only without them must every command and hit arrive.
/// Some lose no mail either, and then nobody may have to rejoin.
pub struct Faults {
    pub loses_mail: bool,
    crashes_zones: bool,
    fails_commits: bool,
}

impl Faults {
    pub fn new(rng: &mut Rng) -> Self {
        let loses_mail = rng.u8(..5) > 0;
        Self {
            loses_mail,
            crashes_zones: loses_mail && rng.bool(),
            fails_commits: loses_mail && rng.u8(..3) == 0,
        }
    }

    /// Returns whether a zone crashed.
    pub fn strike(&self, sim: &mut TestWorld, rng: &mut Rng) -> bool {
        if rng.f32() < CHANGE_OF_FAULTS {
            sim.network.faults = NetworkFaults {
                delay_ms: rng.choice([0, 0, 30, 80, 250]).unwrap(),
                loss_rate: rng.choice([0.0, 0.02, 0.1, 0.25]).unwrap(),
                store_delay_ms: rng.choice([0, 0, 0, 100, 500]).unwrap(),
                store_is_down: rng.u8(..15) == 0,
            };
            if !self.loses_mail {
                sim.network.faults.loss_rate = 0.0;
                sim.network.faults.store_is_down = false;
            }
        }
        if self.fails_commits && rng.f32() < FAILED_COMMIT {
            sim.disk.fail_next_commit(if rng.bool() {
                Failure::BeforeWriting
            } else {
                Failure::AfterWriting
            });
        }
        let victim =
            rng.choice(sim.zones.keys().copied()).filter(|_| self.crashes_zones && rng.f32() < ZONE_CRASH);
        victim.is_some_and(|zone| sim.zones.remove(&zone).is_some())
    }
}
