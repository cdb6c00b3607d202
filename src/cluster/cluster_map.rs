//! All that a cluster has decided: its nodes, its leader, its world, and the node of each zone.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::placement;
use crate::content::{World, WorldManifest};
use crate::model::{Envelope, HubId, MapId, NodeId, NodeName, ZoneId};
use crate::store::NodeList;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClusterMap {
    pub version: u64,
    /// The version at which the first node joined an empty cluster.
    cluster_start_id: u64,
    pub nodes: BTreeMap<NodeId, Member>,
    /// The node that runs the store and the directory.
    pub leader: NodeId,
    /// The version at which the leader was appointed.
    pub leader_since_version: u64,
    pub world: WorldManifest,
    /// The node of each zone. A zone that a reload has removed stays listed, to hand its players over.
    pub zones: BTreeMap<ZoneId, ZoneAssignment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub name: NodeName,
    pub hub_count: u16,
    pub state: NodeState,
}

/// How ready a node is for zones. A node has zones only while no other node is in an earlier state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeState {
    /// The node takes its share of the zones.
    Open,
    /// The node has been drained, or is still starting.
    Drained,
    /// The node is saving its players.
    Stopping,
    /// The node's players are gone.
    Leaving,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ZoneAssignment {
    pub node: NodeId,
    /// The version at which that node got the zone.
    pub since_version: u64,
    /// The node that had the zone before. If that node is still a member, it sends the zone over.
    pub previous_node: NodeId,
    /// The node that the world's files pin the zone to.
    pub pinned_to: Option<NodeName>,
    /// The node that an operator has moved the zone to.
    pub moved_to: Option<NodeName>,
    /// The node that the zone has been moved to because of its load.
    pub balanced_to: Option<NodeName>,
    /// Whether the zone's map is instanced. Such a zone never runs, and is listed only for its pin.
    pub is_template: bool,
}

/// What a cluster map needs to know of a world.
#[derive(Clone, Debug)]
pub struct WorldSummary {
    manifest: WorldManifest,
    pins: BTreeMap<ZoneId, Option<NodeName>>,
    instanced_maps: BTreeSet<MapId>,
}

impl WorldSummary {
    pub fn of(world: &World) -> Self {
        let pins = world
            .zones
            .all()
            .iter()
            .map(|zone| (*zone, world.zone_settings.nodes.get(zone).cloned()))
            .collect();
        let instanced_maps =
            world.maps.active().filter(|(_, map)| map.is_instanced).map(|(id, _)| id).collect();
        Self { manifest: WorldManifest::of(world), pins, instanced_maps }
    }
}

#[derive(Clone, Debug)]
pub enum ClusterChange {
    Join(NodeId, Member, WorldSummary),
    /// Removes nodes that have left, or whose leases have lapsed.
    Remove(BTreeSet<NodeId>),
    /// A node changes its own state.
    SetState(NodeId, NodeState),
    Drain(NodeName),
    Undrain(NodeName),
    /// Moves a zone to a node or, with no node, back to its default place.
    Move(ZoneId, Option<NodeName>),
    /// Moves zones because of their load: each to a node or, with no node, back to its default place.
    Balance(BTreeMap<ZoneId, Option<NodeName>>),
    /// A new content version, and the nodes that have read it.
    Reload(WorldSummary, BTreeSet<NodeId>),
}

impl ClusterMap {
    /// Returns a cluster map with no nodes.
    pub fn empty(version: u64) -> Self {
        Self { version, ..Self::default() }
    }

    pub fn has_node(&self, node: NodeId) -> bool {
        self.nodes.contains_key(&node)
    }

    pub fn name_of(&self, node: NodeId) -> String {
        self.nodes.get(&node).map_or_else(|| format!("#{}", node.0), |member| member.name.to_string())
    }

    pub fn hubs(&self) -> Vec<HubId> {
        self.nodes.iter().flat_map(|(node, member)| node.hubs(member.hub_count)).collect()
    }

    pub fn node_list(&self) -> NodeList {
        NodeList {
            cluster_start_id: self.cluster_start_id,
            nodes: self.nodes.keys().map(|node| node.0).collect(),
        }
    }

    pub fn zones_of(&self, node: NodeId) -> impl Iterator<Item = ZoneId> {
        let is_its = move |assignment: &ZoneAssignment| assignment.node == node && !assignment.is_template;
        self.zones.iter().filter(move |(_, assignment)| is_its(assignment)).map(|(zone, _)| *zone)
    }

    /// The node of a zone. An instance's zones go to the node that its id picks, unless the world pins the map's zones.
    pub fn node_of(&self, zone: ZoneId) -> Option<NodeId> {
        let assignment = self.zones.get(&zone.in_instance(None))?;
        match zone.space.instance {
            Some(instance) => {
                placement::place_instance(instance, assignment.pinned_to.as_ref(), self.eligible_nodes())
            }
            None => Some(assignment.node),
        }
    }

    /// Whether a zone may be moved because of its load. One that the world or an operator has placed may not.
    pub fn may_balance(&self, zone: ZoneId) -> bool {
        self.zones.get(&zone).is_some_and(|it| it.pinned_to.is_none() && it.moved_to.is_none())
    }

    /// The nodes that are in the readiest state. Only these have zones.
    fn eligible_nodes(&self) -> impl Iterator<Item = (&NodeName, NodeId)> {
        let readiest_state = self.nodes.values().map(|member| member.state).min();
        let eligible = self.nodes.iter().filter(move |(_, member)| Some(member.state) == readiest_state);
        eligible.map(|(node, member)| (&member.name, *node))
    }

    /// Returns the node that a message is for; `None` for a message that stays on the node where it is.
    pub fn destination(&self, envelope: &Envelope) -> Option<NodeId> {
        match envelope {
            Envelope::Zone(zone, _) => self.node_of(*zone),
            Envelope::Hub(hub, _) => Some(hub.node),
            Envelope::Session(session, _) => Some(session.hub.node),
            Envelope::Directory(_) | Envelope::Store(_) | Envelope::Jobs(_) => Some(self.leader),
            Envelope::Authenticator(_) => None,
        }
    }

    /// Returns the next version of the cluster map, or why the change cannot be made.
    pub fn with_change(&self, change: &ClusterChange) -> Result<Self, String> {
        let mut cluster_map = Self { version: self.version + 1, ..self.clone() };
        match change {
            ClusterChange::Join(node, member, summary) => cluster_map.add_node(*node, member, summary)?,
            ClusterChange::Remove(nodes) => cluster_map.nodes.retain(|node, _| !nodes.contains(node)),
            ClusterChange::SetState(node, state) => {
                if let Some(member) = cluster_map.nodes.get_mut(node) {
                    member.state = *state;
                }
            }
            ClusterChange::Drain(name) => {
                cluster_map.member_named_mut(name)?.state = NodeState::Drained;
                if cluster_map.nodes.values().all(|member| member.state != NodeState::Open) {
                    return Err(format!("no other node is open to take the zones of {name}"));
                }
            }
            ClusterChange::Undrain(name) => cluster_map.member_named_mut(name)?.state = NodeState::Open,
            ClusterChange::Move(zone, to) => {
                if let Some(name) = to
                    && cluster_map.member_named_mut(name)?.state != NodeState::Open
                {
                    return Err(format!("the node {name} is drained; undrain it first"));
                }
                let assignment = cluster_map.zones.get_mut(zone).ok_or("the cluster has no such zone")?;
                assignment.moved_to.clone_from(to);
                assignment.balanced_to = None;
            }
            ClusterChange::Balance(moves) => {
                for (zone, to) in moves {
                    cluster_map
                        .zones
                        .get_mut(zone)
                        .ok_or("the cluster has no such zone")?
                        .balanced_to
                        .clone_from(to);
                }
            }
            ClusterChange::Reload(summary, staged_nodes) => {
                if summary.manifest.content_version != self.world.content_version + 1 {
                    return Err("another reload came first".into());
                } else if !self.nodes.keys().all(|node| staged_nodes.contains(node)) {
                    return Err("a node has just joined; try again".into());
                }
                cluster_map.set_world(summary);
            }
        }
        cluster_map.rebalance();
        Ok(cluster_map)
    }

    fn add_node(&mut self, node: NodeId, member: &Member, summary: &WorldSummary) -> Result<(), String> {
        if self.nodes.is_empty() {
            *self = Self { cluster_start_id: self.version, ..Self::empty(self.version) };
            self.set_world(summary);
        } else if self.nodes.iter().any(|(other, it)| *other != node && it.name == member.name) {
            return Err(format!("a node named {} is running already; choose another --node", member.name));
        } else if let Some(names) = self.world.files.differences(&summary.manifest.files) {
            return Err(format!(
                "this node's world differs from the one that the cluster runs, in {names}; give every node the same files, \
                 and change them with `marchland admin reload`"
            ));
        }
        self.nodes.insert(node, member.clone());
        Ok(())
    }

    fn member_named_mut(&mut self, name: &NodeName) -> Result<&mut Member, String> {
        let known: Vec<_> = self.nodes.values().map(|member| member.name.to_string()).collect();
        match self.nodes.values_mut().find(|member| member.name == *name) {
            Some(member) if member.state >= NodeState::Stopping => {
                Err(format!("the node {name} is stopping"))
            }
            Some(member) => Ok(member),
            None => Err(format!("no node is named {name}; there are {}", known.join(", "))),
        }
    }

    fn set_world(&mut self, WorldSummary { manifest, pins, instanced_maps }: &WorldSummary) {
        self.world = manifest.clone();
        for (zone, pin) in pins {
            let assignment = self.zones.entry(*zone).or_default();
            assignment.pinned_to.clone_from(pin);
            assignment.is_template = instanced_maps.contains(&zone.space.map);
        }
    }

    /// Gives the zones and the leadership to the nodes that are in the readiest state.
    fn rebalance(&mut self) {
        let Some(readiest_state) = self.nodes.values().map(|member| member.state).min() else {
            *self = Self::empty(self.version);
            return;
        };
        let eligible = self.nodes.iter().filter(|(_, member)| member.state == readiest_state);
        let eligible: BTreeMap<_, _> = eligible.map(|(node, member)| (&member.name, *node)).collect();
        let is_eligible = |node| eligible.values().any(|other| *other == node);
        if let Some(oldest) = eligible.values().min().filter(|_| !is_eligible(self.leader)) {
            self.leader = *oldest;
            self.leader_since_version = self.version;
        }
        for (zone, node) in placement::place_zones(&self.zones, &eligible) {
            let assignment = self.zones.get_mut(&zone).expect("only these were placed");
            // When all nodes are starting or stopping, evenness is not worth a move.
            if assignment.node != node && (readiest_state == NodeState::Open || !is_eligible(assignment.node))
            {
                assignment.previous_node = assignment.node;
                assignment.node = node;
                assignment.since_version = self.version;
            }
        }
    }
}
