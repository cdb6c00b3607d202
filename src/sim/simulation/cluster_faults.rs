//! Faults and changes that hit the nodes of a cluster, one at a time.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::EventCounts;
use crate::cluster::{Balancer, ClusterChange, HostLoad, NodeState, ZoneLoad};
use crate::model::NodeId;
use crate::sim::TestWorld;
use crate::sim::nodes::NodeFault;

const LEASE_TICKS: u32 = 25;
/// The chance in each tick that a fault or a change begins.
const FAULT_CHANCE: f32 = 0.05;
const LOAD_PER_ENTITY: f32 = 0.08;

/// The cluster faults of one run.
pub struct ClusterFaults {
    /// Whether the run only moves zones. Every command and hit must then arrive.
    is_graceful: bool,
    /// The current fault, with the ticks that it has left.
    active_fault: Option<(u32, Fault)>,
    balancer: Balancer<NodeId>,
}

#[derive(Clone, Copy)]
enum Fault {
    Transient(NodeId),
    /// A fault that outlasts the node's lease.
    Fatal(NodeId),
    FrameLoss,
}

impl ClusterFaults {
    pub fn new(rng: &mut Rng) -> Self {
        Self { is_graceful: rng.u8(..3) == 0, active_fault: None, balancer: Balancer::default() }
    }

    pub fn is_graceful(&self) -> bool {
        self.is_graceful
    }

    /// Advances the faults by one tick. Returns whether a zone may have been lost.
    pub fn inject(&mut self, sim: &mut TestWorld, rng: &mut Rng, counts: &mut EventCounts) -> bool {
        match &mut self.active_fault {
            Some((0, _)) => self.end(sim, counts),
            Some((ticks, _)) => *ticks -= 1,
            None if rng.f32() < FAULT_CHANCE => self.begin(sim, rng, counts),
            None => {}
        }
        if self.active_fault.is_none() && rng.u8(..10) == 0 {
            self.balance(sim, counts);
        }
        !self.is_graceful
    }

    /// Does the leader's round of balancing. A zone's load is taken from how many entities it has.
    fn balance(&mut self, sim: &mut TestWorld, counts: &mut EventCounts) {
        let cluster_map = sim.nodes().cluster_map.clone();
        let open = cluster_map.nodes.iter().filter(|(_, member)| member.state == NodeState::Open);
        let hosts: BTreeMap<_, _> =
            open.map(|(node, _)| (*node, HostLoad { threads: 1, fixed: 0.0 })).collect();
        let mut zones = BTreeMap::new();
        for (id, zone) in sim.zones.iter().filter(|(id, _)| cluster_map.may_balance(**id)) {
            let host = cluster_map.zones[id].node;
            let load =
                zone.snapshot().map_or(0, |snapshot| snapshot.entities().len()) as f32 * LOAD_PER_ENTITY;
            zones.extend(hosts.contains_key(&host).then_some((*id, ZoneLoad { host, load })));
        }
        let moves = self.balancer.plan(&hosts, zones, sim.world.placement.overloaded_at, sim.now_ms);
        if !moves.is_empty() {
            counts.load_moves += moves.len();
            let change =
                moves.iter().map(|it| (it.zone, Some(cluster_map.nodes[&it.to].name.clone()))).collect();
            sim.change_cluster_map(&ClusterChange::Balance(change)).unwrap();
        }
    }

    pub fn end(&mut self, sim: &mut TestWorld, counts: &mut EventCounts) {
        match self.active_fault.take().map(|(_, fault)| fault) {
            Some(Fault::Transient(node)) => drop(sim.nodes().node_faults.remove(&node)),
            Some(Fault::Fatal(node)) => {
                sim.remove_node(node);
                counts.failovers += 1;
            }
            Some(Fault::FrameLoss) => sim.nodes().frame_loss = 0.0,
            None => {}
        }
        sim.request_presence();
    }

    fn begin(&mut self, sim: &mut TestWorld, rng: &mut Rng, counts: &mut EventCounts) {
        sim.wake_zombies();
        let cluster_map = sim.nodes().cluster_map.clone();
        let (&node, member) = rng.choice(&cluster_map.nodes).unwrap();
        let name = member.name.clone();
        let zone = *rng.choice(cluster_map.zones.keys()).unwrap();
        match rng.u8(..if self.is_graceful { 4 } else { 9 }) {
            _ if cluster_map.nodes.len() < 2 => sim.add_node(&format!("n{}", cluster_map.version)),
            0 if cluster_map.nodes.len() < 4 => sim.add_node(&format!("n{}", cluster_map.version)),
            // The cluster map may refuse these.
            1 if member.state == NodeState::Open => drop(sim.change_cluster_map(&ClusterChange::Drain(name))),
            1 => drop(sim.change_cluster_map(&ClusterChange::Undrain(name))),
            0..4 => drop(sim.change_cluster_map(&ClusterChange::Move(zone, Some(name)))),
            4 => {
                sim.nodes().frame_loss = rng.choice([0.05, 0.3, 1.0]).unwrap();
                sim.change_cluster_map(&ClusterChange::Move(zone, Some(name))).ok();
                self.active_fault = Some((rng.u32(..2 * LEASE_TICKS), Fault::FrameLoss));
            }
            _ => {
                sim.nodes()
                    .node_faults
                    .insert(node, if rng.bool() { NodeFault::Frozen } else { NodeFault::CutOff });
                self.active_fault = Some(if rng.bool() {
                    (LEASE_TICKS, Fault::Fatal(node))
                } else {
                    (rng.u32(..LEASE_TICKS), Fault::Transient(node))
                });
            }
        }
        let after = &sim.nodes().cluster_map;
        counts.zone_moves +=
            after.zones.values().filter(|assignment| assignment.since_version > cluster_map.version).count();
    }
}
