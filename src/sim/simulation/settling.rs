//! The end of a run: the faults stop, and play goes on until every player is in the world with nothing under way.

use super::EventCounts;
use super::cluster_faults::ClusterFaults;
use super::entity_checker::EntityChecker;
use super::players::RandomPlayer;
use crate::sim::{NetworkFaults, TestWorld};

/// How long a run must stay settled at its end: longer than the longest wait for a lost answer.
const SETTLED_TICKS: u32 = 60;
const MAX_TICKS: u32 = 1200;

pub fn stop_faults(
    sim: &mut TestWorld,
    cluster_faults: Option<&mut ClusterFaults>,
    counts: &mut EventCounts,
) {
    sim.network.faults = NetworkFaults::default();
    sim.resume_stalled_zones();
    if let Some(cluster_faults) = cluster_faults {
        cluster_faults.end(sim, counts);
    }
}

#[derive(Default)]
pub struct Settling {
    waited_ticks: u32,
    settled_ticks: u32,
}

impl Settling {
    pub fn is_done(&self) -> bool {
        self.settled_ticks > SETTLED_TICKS
    }

    /// Lets the players log in, and notes whether all their commands have been applied. Called before each tick.
    pub fn step(&mut self, sim: &mut TestWorld, players: &mut [RandomPlayer], checker: &EntityChecker) {
        assert!(self.waited_ticks < MAX_TICKS, "a login, a logout or a command never came through");
        self.waited_ticks += 1;
        let mut is_settled = sim.sessions.len() == players.len();
        for player in players {
            let id = player.settle(sim);
            is_settled &= id.is_some_and(|id| checker.has_applied(id, player.last_command));
        }
        self.settled_ticks = if is_settled { self.settled_ticks + 1 } else { 0 };
    }
}
