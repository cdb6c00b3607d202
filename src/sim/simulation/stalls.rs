//! Zones that are slow, and pauses of the whole process.

use fastrand::Rng;

use super::Counts;
use crate::sim::TestWorld;

/// The chance of each in a tick.
const SLOW_ZONE: f32 = 0.02;
const PAUSE: f32 = 0.02;
/// The fewest ticks from the end of one stall to the next.
const RESPITE_TICKS: u32 = 5;

pub struct Stalls {
    /// In a cluster, a longer stall than a lease is a node's failure. [`super::cluster_faults`] has those.
    longest_ticks: u32,
    slow_ticks_left: u32,
    respite_ticks_left: u32,
}

impl Stalls {
    pub fn new(is_cluster: bool) -> Self {
        Self { longest_ticks: if is_cluster { 20 } else { 120 }, slow_ticks_left: 0, respite_ticks_left: 0 }
    }

    pub fn strike(&mut self, sim: &mut TestWorld, rng: &mut Rng, counts: &mut Counts) {
        if self.slow_ticks_left > 0 {
            self.slow_ticks_left -= 1;
            return;
        }
        sim.release_zones();
        if self.respite_ticks_left > 0 {
            self.respite_ticks_left -= 1;
            return;
        }
        let ticks = self.longest_ticks.min(rng.choice([3, 6, 6, 12, 35, 120]).unwrap());
        if rng.f32() < PAUSE {
            sim.pause(sim.world.settings.start_of(ticks.into()));
            counts.pauses += 1;
        } else if let Some(zone) = rng.choice(sim.zones.keys().copied()).filter(|_| rng.f32() < SLOW_ZONE) {
            sim.stall_zone(zone);
            self.slow_ticks_left = ticks;
            counts.slow_zones += 1;
        } else {
            return;
        }
        self.respite_ticks_left = RESPITE_TICKS;
    }
}
