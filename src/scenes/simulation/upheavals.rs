//! What happens to the nodes of a cluster, one thing at a time.

use fastrand::Rng;

use super::Counts;
use crate::cluster::{Change, State};
use crate::model::NodeId;
use crate::scenes::Stage;
use crate::scenes::nodes::Mishap;

const LEASE_TICKS: u32 = 25;
/// The chance of one in a tick.
const UPHEAVAL: f32 = 0.05;

/// Some runs only move zones, and then every command and hit must arrive.
pub struct Upheavals {
    is_gentle: bool,
    /// With the ticks that it has left.
    under_way: Option<(u32, Trouble)>,
}

#[derive(Clone, Copy)]
enum Trouble {
    Passing(NodeId),
    /// It outlasts the node's lease.
    Fatal(NodeId),
    NatsLoses,
}

impl Upheavals {
    pub fn new(rng: &mut Rng) -> Self {
        Self { is_gentle: rng.u8(..3) == 0, under_way: None }
    }

    pub fn is_gentle(&self) -> bool {
        self.is_gentle
    }

    /// Returns whether a zone may have been lost.
    pub fn strike(&mut self, stage: &mut Stage, rng: &mut Rng, counts: &mut Counts) -> bool {
        match &mut self.under_way {
            Some((0, _)) => self.end(stage, counts),
            Some((ticks, _)) => *ticks -= 1,
            None if rng.f32() < UPHEAVAL => self.begin(stage, rng, counts),
            None => {}
        }
        !self.is_gentle
    }

    pub fn end(&mut self, stage: &mut Stage, counts: &mut Counts) {
        match self.under_way.take().map(|(_, trouble)| trouble) {
            Some(Trouble::Passing(node)) => drop(stage.nodes().mishaps.remove(&node)),
            Some(Trouble::Fatal(node)) => {
                stage.remove_node(node);
                counts.failovers += 1;
            }
            Some(Trouble::NatsLoses) => stage.nodes().frame_loss = 0.0,
            None => {}
        }
        stage.call_roll();
    }

    fn begin(&mut self, stage: &mut Stage, rng: &mut Rng, counts: &mut Counts) {
        stage.wake_zombies();
        let chart = stage.nodes().chart.clone();
        let (&node, member) = rng.choice(&chart.nodes).unwrap();
        let (name, zone) = (member.name.clone(), *rng.choice(chart.zones.keys()).unwrap());
        match rng.u8(..if self.is_gentle { 4 } else { 9 }) {
            _ if chart.nodes.len() < 2 => stage.add_node(&format!("n{}", chart.version)),
            0 if chart.nodes.len() < 4 => stage.add_node(&format!("n{}", chart.version)),
            // The chart may refuse these.
            1 if member.state == State::Open => drop(stage.revise(&Change::Drain(name))),
            1 => drop(stage.revise(&Change::Undrain(name))),
            0..4 => drop(stage.revise(&Change::Move(zone, Some(name)))),
            4 => {
                stage.nodes().frame_loss = rng.choice([0.05, 0.3, 1.0]).unwrap();
                stage.revise(&Change::Move(zone, Some(name))).ok();
                self.under_way = Some((rng.u32(..2 * LEASE_TICKS), Trouble::NatsLoses));
            }
            _ => {
                stage.nodes().mishaps.insert(node, if rng.bool() { Mishap::Frozen } else { Mishap::CutOff });
                self.under_way = Some(if rng.bool() {
                    (LEASE_TICKS, Trouble::Fatal(node))
                } else {
                    (rng.u32(..LEASE_TICKS), Trouble::Passing(node))
                });
            }
        }
        let after = &stage.nodes().chart;
        counts.zone_moves += after.zones.values().filter(|post| post.since > chart.version).count();
    }
}
