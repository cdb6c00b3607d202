//! A [`TestWorld`] as a cluster: the real cluster map, links and zone hosts, with one hub on each node.
//!
//! A message between nodes is encoded and decoded as it is sent, and then meets network faults like any other.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::TestWorld;
use crate::cluster::{
    ClusterChange, ClusterMap, ClusterMapHistory, Link, Member, NodeState, Payload, WorldSummary, ZoneHost,
};
use crate::content::Content;
use crate::model::{Envelope, HubId, NodeId, ToDirectory, ToHub, ToZone, ZoneId};
use crate::session::Hub;
use crate::store::memory::MemoryBackend;
use crate::store::{KeyValueStore, Store};
use crate::zone::Zone;

/// The size of a frame, small enough that many batches take several frames.
const FRAME_BYTES: usize = 2000;

#[derive(Default)]
pub struct Nodes {
    /// The cluster map as PostgreSQL would hold it.
    pub cluster_map: Arc<ClusterMap>,
    pub node_faults: BTreeMap<NodeId, NodeFault>,
    /// The chance that a frame is lost; 1 while NATS is down.
    pub frame_loss: f32,
    pub sent_bytes: usize,
    /// Every frame sent, if a test has asked for them.
    pub recorded_frames: Option<Vec<Vec<u8>>>,
    map_history: ClusterMapHistory,
    links: BTreeMap<NodeId, Link>,
    zone_hosts: BTreeMap<(NodeId, ZoneId), ZoneHost>,
    /// The nodes that have been removed and do not know it, each with the zones that it believes it has.
    zombies: Vec<(Link, Vec<Zone>)>,
    last_node_id: u32,
    leader_term: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeFault {
    /// The node is paused or dead, and does nothing.
    Frozen,
    /// The node runs, but no frame reaches it or leaves it.
    CutOff,
}

impl Nodes {
    pub fn node_named(&self, name: &str) -> NodeId {
        *self.cluster_map.nodes.iter().find(|(_, member)| member.name.to_string() == name).unwrap().0
    }

    pub fn is_running(&self, node: NodeId) -> bool {
        self.cluster_map.has_node(node) && self.node_faults.get(&node) != Some(&NodeFault::Frozen)
    }

    /// Sends every frame that `from` has queued, and returns the messages that arrive.
    fn transmit_frames(&mut self, from: NodeId, mut is_lost: impl FnMut(f32) -> bool) -> Vec<Envelope> {
        // A recorded frame holds a whole batch, so that it can be read by itself.
        let frame_bytes = if self.recorded_frames.is_some() { usize::MAX } else { FRAME_BYTES };
        let mut frames =
            self.links.get_mut(&from).map(|link| link.poll_frames(frame_bytes)).unwrap_or_default();
        self.sent_bytes += frames.iter().map(|(_, frame)| frame.len()).sum::<usize>();
        if let Some(recorded) = &mut self.recorded_frames {
            recorded.extend(frames.iter().map(|(_, frame)| frame.clone()));
        }
        frames.retain(|(to, _)| {
            !self.node_faults.contains_key(&from)
                && !self.node_faults.contains_key(to)
                && !is_lost(self.frame_loss)
        });
        let payloads = frames
            .iter()
            .filter_map(|(to, frame)| self.links.get_mut(to)?.receive(frame))
            .flat_map(|(_, payloads)| payloads);
        payloads
            .filter_map(
                |payload| if let Payload::Envelope(envelope) = payload { Some(envelope) } else { None },
            )
            .collect()
    }
}

impl TestWorld {
    /// A cluster of the nodes `a`, which is the leader, `b` and `c`.
    pub(crate) fn cluster(content: Content, seed: u64) -> Self {
        let mut sim = Self::with_disk(content, MemoryBackend::default(), seed);
        sim.nodes = Some(Nodes::default());
        sim.hubs = BTreeMap::new();
        for name in ["a", "b", "c"] {
            sim.add_node(name);
        }
        sim
    }

    pub(crate) fn nodes(&mut self) -> &mut Nodes {
        self.nodes.as_mut().expect("this world is a cluster")
    }

    pub(crate) fn add_node(&mut self, name: &str) {
        self.nodes().last_node_id += 1;
        let node = NodeId(self.nodes().last_node_id);
        let summary = WorldSummary::of(&self.world);
        self.nodes().links.insert(node, Link::new(node));
        let hub = HubId { node, index: 0 };
        self.hubs.insert(hub, Hub::new(hub, self.world.clone()));
        let member = Member { name: name.parse().unwrap(), hub_count: 1, state: NodeState::Open };
        self.change_cluster_map(&ClusterChange::Join(node, member, summary)).unwrap();
    }

    /// Removes a node, as the others do when its lease lapses. Its players' connections are gone.
    pub(crate) fn remove_node(&mut self, node: NodeId) {
        let cluster_map = self.nodes().cluster_map.clone();
        let zones = self
            .zones
            .extract_if(.., |zone, _| cluster_map.node_of(*zone) == Some(node))
            .map(|(_, zone)| zone)
            .collect();
        self.sessions.retain(|client, _| client.hub.node != node);
        self.hubs.retain(|hub, _| hub.node != node);
        let nodes = self.nodes();
        nodes.zombies.extend(nodes.links.remove(&node).map(|link| (link, zones)));
        nodes.node_faults.remove(&node);
        self.change_cluster_map(&ClusterChange::Remove([node].into())).unwrap();
    }

    /// Lets each removed node carry on as if it still had its zones. Returns how many frames those nodes tried to
    /// send.
    pub(crate) fn wake_zombies(&mut self) -> usize {
        let now_ms = self.now_ms;
        let nodes = self.nodes();
        let mut attempts = 0;
        for (mut link, mut zones) in std::mem::take(&mut nodes.zombies) {
            for zone in &mut zones {
                zone.tick(now_ms, &mut |_| {});
            }
            for envelope in zones.iter_mut().flat_map(Zone::poll_outgoing) {
                if let Some(to) = link.cluster_map().destination(&envelope) {
                    link.send(to, Payload::Envelope(envelope));
                }
            }
            for (to, frame) in link.poll_frames(FRAME_BYTES) {
                let received = nodes.links.get_mut(&to).and_then(|link| link.receive(&frame));
                assert!(received.is_none(), "a node that was removed has been believed");
                attempts += 1;
            }
        }
        attempts
    }

    /// Changes the cluster map. Every node learns of the change at once.
    pub(crate) fn change_cluster_map(&mut self, change: &ClusterChange) -> Result<(), String> {
        let old = self.nodes().cluster_map.clone();
        let new = Arc::new(old.with_change(change)?);
        let now_ms = self.now_ms;
        let nodes = self.nodes();
        nodes.cluster_map = new.clone();
        nodes.map_history.record_replaced(old.clone(), now_ms);
        for (node, link) in &mut nodes.links {
            link.set_cluster_map(new.clone());
            for zone in new.zones.keys() {
                nodes.zone_hosts.entry((*node, *zone)).or_insert_with(|| ZoneHost::new(*zone, *node, &old));
            }
        }
        if new.leader != old.leader {
            self.jobs.resign();
        }
        if new.leader != old.leader || self.store.set_node_list(&new.node_list()).is_err() {
            self.reopen_store();
        }
        for (zone, assignment) in
            new.zones.iter().filter(|(_, assignment)| assignment.since_version == new.version)
        {
            for node in
                [assignment.previous_node, assignment.node].into_iter().filter(|node| new.has_node(*node))
            {
                self.route_to_zone_host(node, *zone, None);
            }
        }
        let hosts = self.nodes().zone_hosts.keys().copied();
        let moved = hosts
            .filter(|(_, zone)| zone.space.instance.is_some() && old.node_of(*zone) != new.node_of(*zone));
        // The old node goes first, because all nodes share the one map of zones.
        let mut moved: Vec<_> = moved.filter(|(node, _)| new.has_node(*node)).collect();
        moved.sort_by_key(|(node, zone)| old.node_of(*zone) != Some(*node));
        for (node, zone) in moved {
            self.route_to_zone_host(node, zone, None);
        }
        let envelopes = self
            .directory
            .handle(ToDirectory::HubsChanged { term: new.leader_since_version, hubs: new.hubs() });
        self.send(new.leader, envelopes);
        self.request_presence();
        Ok(())
    }

    pub(crate) fn request_presence(&mut self) {
        for hub in self.hubs.values_mut() {
            hub.handle(ToHub::PresenceRequest, self.now_ms);
        }
    }

    /// Reopens the store, as a leader does when it is new or after any failure.
    pub(super) fn reopen_store(&mut self) {
        self.nodes().leader_term += 1;
        let term = self.nodes().leader_term;
        let node_list = self.nodes().cluster_map.node_list();
        let lines = self.world.item_rules.ledger_lines;
        let opened = KeyValueStore::open(self.disk.clone(), lines, term, Some(&node_list));
        match opened.and_then(|mut store| {
            store.sync_world(self.spawn_catalog.clone(), self.world.clone()).map(|()| store)
        }) {
            Ok(store) => self.store = store,
            Err(_) => self.reopen_store(),
        }
    }

    pub(super) fn send(&mut self, from: NodeId, envelopes: Vec<Envelope>) {
        let Some(nodes) = &mut self.nodes else { return self.network.send(envelopes, self.now_ms) };
        let mut arrived = Vec::new();
        for envelope in envelopes {
            match nodes.cluster_map.destination(&envelope).filter(|to| *to != from) {
                Some(to) => {
                    if let Some(link) = nodes.links.get_mut(&from) {
                        link.send(to, Payload::Envelope(envelope));
                    }
                }
                None => arrived.push(envelope),
            }
        }
        arrived.extend(nodes.transmit_frames(from, |chance| chance > 0.0 && self.rng.f32() < chance));
        self.network.send(arrived, self.now_ms);
    }

    /// Does what a zone's actor on `node` does with a message. With none, it only checks the cluster map.
    pub(super) fn route_to_zone_host(&mut self, node: NodeId, id: ZoneId, message: Option<ToZone>) {
        let mut zone = self.zones.remove(&id).map(Box::new);
        let nodes = self.nodes.as_mut().unwrap();
        let zone_host = nodes.zone_hosts.entry((node, id)).or_insert_with(|| ZoneHost::in_instance(id, node));
        let (messages, forwarded) = zone_host.route(
            &mut zone,
            message,
            (&nodes.cluster_map, &nodes.map_history),
            &self.world,
            self.now_ms,
        );
        self.zones.extend(zone.map(|zone| (id, *zone)));
        self.send(node, forwarded);
        for message in messages {
            self.deliver_to_zone(id, message);
        }
    }
}
