//! Zones that are slow, and pauses of the whole process.

use fastrand::Rng;

use super::EventCounts;
use crate::sim::TestWorld;

/// The chance in each tick that a zone stalls.
const SLOW_ZONE_CHANCE: f32 = 0.02;
/// The chance in each tick that the whole process pauses.
const PAUSE_CHANCE: f32 = 0.02;
/// The fewest ticks from the end of one stall to the next.
const GAP_TICKS: u32 = 5;

pub struct Stalls {
    /// The longest stall. In a cluster, a stall longer than a lease is a node failure, which
    /// [`super::cluster_faults`] covers.
    longest_ticks: u32,
    slow_ticks_left: u32,
    gap_ticks_left: u32,
}

impl Stalls {
    pub fn new(is_cluster: bool) -> Self {
        Self { longest_ticks: if is_cluster { 20 } else { 120 }, slow_ticks_left: 0, gap_ticks_left: 0 }
    }

    pub fn inject(&mut self, sim: &mut TestWorld, rng: &mut Rng, counts: &mut EventCounts) {
        if self.slow_ticks_left > 0 {
            self.slow_ticks_left -= 1;
            return;
        }
        sim.resume_stalled_zones();
        if self.gap_ticks_left > 0 {
            self.gap_ticks_left -= 1;
            return;
        }
        let ticks = self.longest_ticks.min(rng.choice([3, 6, 6, 12, 35, 120]).unwrap());
        if rng.f32() < PAUSE_CHANCE {
            sim.pause(sim.world.settings.ticks_to_ms(ticks.into()));
            counts.pauses += 1;
        } else if let Some(zone) =
            rng.choice(sim.zones.keys().copied()).filter(|_| rng.f32() < SLOW_ZONE_CHANCE)
        {
            sim.stall_zone(zone);
            self.slow_ticks_left = ticks;
            counts.slow_zones += 1;
        } else {
            return;
        }
        self.gap_ticks_left = GAP_TICKS;
    }
}
