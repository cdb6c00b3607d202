//! A stage that is a cluster: the real cluster map, links and zone hosts, with one hub on each node.
//!
//! Mail between nodes is encoded and decoded as it is sent, and then meets the weather like any other.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::TestWorld;
use crate::cluster::{Change, ClusterMap, Layout, Link, Member, Payload, State, ZoneHost};
use crate::content::Content;
use crate::model::{Envelope, HubId, NodeId, ToDirectory, ToHub, ToZone, ZoneId};
use crate::session::Hub;
use crate::store::memory::Memory;
use crate::store::{KeyValueStore, Store};
use crate::zone::Zone;

/// So that many envelopes take several.
const FRAME_BYTES: usize = 2000;

#[derive(Default)]
pub struct Nodes {
    /// As PostgreSQL has it.
    pub cluster_map: Arc<ClusterMap>,
    pub node_faults: BTreeMap<NodeId, NodeFault>,
    /// The chance that a frame is lost; 1 while NATS is down.
    pub frame_loss: f32,
    pub sent_bytes: usize,
    links: BTreeMap<NodeId, Link>,
    zone_hosts: BTreeMap<(NodeId, ZoneId), ZoneHost>,
    /// The nodes that have been removed and do not know it, each with the zones that it believes it has.
    zombies: Vec<(Link, Vec<Zone>)>,
    last_node: u32,
    term: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeFault {
    /// Paused or dead: it does nothing.
    Frozen,
    /// It runs, and no frame reaches it or leaves it.
    CutOff,
}

impl Nodes {
    pub fn named(&self, name: &str) -> NodeId {
        *self.cluster_map.nodes.iter().find(|(_, member)| member.name.to_string() == name).unwrap().0
    }

    pub fn is_running(&self, node: NodeId) -> bool {
        self.cluster_map.has(node) && self.node_faults.get(&node) != Some(&NodeFault::Frozen)
    }

    /// Passes on all that `from` has to say, and returns the mail that arrives.
    fn carry(&mut self, from: NodeId, mut is_lost: impl FnMut(f32) -> bool) -> Vec<Envelope> {
        let mut frames =
            self.links.get_mut(&from).map(|link| link.poll_frames(FRAME_BYTES)).unwrap_or_default();
        self.sent_bytes += frames.iter().map(|(_, frame)| frame.len()).sum::<usize>();
        frames.retain(|(to, _)| {
            !self.node_faults.contains_key(&from)
                && !self.node_faults.contains_key(to)
                && !is_lost(self.frame_loss)
        });
        let payload = frames
            .iter()
            .filter_map(|(to, frame)| self.links.get_mut(to)?.receive(frame))
            .flat_map(|(_, payload)| payload);
        payload
            .filter_map(
                |payload| if let Payload::Envelope(envelope) = payload { Some(envelope) } else { None },
            )
            .collect()
    }
}

impl TestWorld {
    /// Its nodes are `a`, which is the leader, `b` and `c`.
    pub fn cluster(content: Content, seed: u64) -> Self {
        let mut sim = Self::on(content, Memory::default(), seed);
        (sim.nodes, sim.hubs) = (Some(Nodes::default()), BTreeMap::new());
        ["a", "b", "c"].into_iter().for_each(|name| sim.add_node(name));
        sim
    }

    pub fn nodes(&mut self) -> &mut Nodes {
        self.nodes.as_mut().expect("this stage is a cluster")
    }

    pub fn add_node(&mut self, name: &str) {
        self.nodes().last_node += 1;
        let (node, layout) = (NodeId(self.nodes().last_node), Layout::of(&self.world));
        self.nodes().links.insert(node, Link::new(node));
        let hub = HubId { node, index: 0 };
        self.hubs.insert(hub, Hub::new(hub, self.world.clone()));
        let member = Member { name: name.parse().unwrap(), hubs: 1, state: State::Open };
        self.revise(&Change::Join(node, member, layout)).unwrap();
    }

    /// What the others do when its lease lapses. Its players' connections are gone.
    pub fn remove_node(&mut self, node: NodeId) {
        let cluster_map = self.nodes().cluster_map.clone();
        let zones = cluster_map.zones_of(node).filter_map(|zone| self.zones.remove(&zone)).collect();
        self.sessions.retain(|client, _| client.hub.node != node);
        self.hubs.retain(|hub, _| hub.node != node);
        let nodes = self.nodes();
        nodes.zombies.extend(nodes.links.remove(&node).map(|link| (link, zones)));
        nodes.node_faults.remove(&node);
        self.revise(&Change::Remove([node].into())).unwrap();
    }

    /// Each node that was removed comes back, and carries on as if it had its zones. Returns how much it tried to send.
    pub fn wake_zombies(&mut self) -> usize {
        let (now_ms, nodes, mut attempts) = (self.now_ms, self.nodes(), 0);
        for (mut link, mut zones) in std::mem::take(&mut nodes.zombies) {
            zones.iter_mut().for_each(|zone| zone.tick(now_ms, &mut |_| {}));
            for envelope in zones.iter_mut().flat_map(Zone::poll_outgoing) {
                link.cluster_map()
                    .destination(&envelope)
                    .into_iter()
                    .for_each(|to| link.send(to, Payload::Envelope(envelope.clone())));
            }
            for (to, frame) in link.poll_frames(FRAME_BYTES) {
                let heard = nodes.links.get_mut(&to).and_then(|link| link.receive(&frame));
                assert!(heard.is_none(), "a node that was removed has been believed");
                attempts += 1;
            }
        }
        attempts
    }

    /// Every node hears of it at once.
    pub fn revise(&mut self, change: &Change) -> Result<(), String> {
        let old = self.nodes().cluster_map.clone();
        let new = Arc::new(old.revised(change)?);
        let nodes = self.nodes();
        nodes.cluster_map = new.clone();
        for (node, link) in &mut nodes.links {
            link.adopt(new.clone());
            for zone in new.zones.keys() {
                nodes.zone_hosts.entry((*node, *zone)).or_insert_with(|| ZoneHost::new(*zone, *node, &old));
            }
        }
        if new.leader != old.leader || self.store.set_roll(&new.roll()).is_err() {
            self.reopen_store();
        }
        for (zone, network) in new.zones.iter().filter(|(_, network)| network.since == new.version) {
            [network.from, network.node]
                .into_iter()
                .filter(|node| new.has(*node))
                .for_each(|node| self.route_to_zone_host(node, *zone, None));
        }
        let envelopes =
            self.directory.handle(ToDirectory::HubsChanged { term: new.leader_since, hubs: new.hubs() });
        self.send(new.leader, envelopes);
        self.request_presence();
        Ok(())
    }

    pub fn request_presence(&mut self) {
        self.hubs.values_mut().for_each(|hub| hub.handle(ToHub::PresenceRequest, self.now_ms));
    }

    /// What a leader does when it is new, or after any failure.
    pub(super) fn reopen_store(&mut self) {
        self.nodes().term += 1;
        let (term, roll, lines) =
            (self.nodes().term, self.nodes().cluster_map.roll(), self.world.item_rules.ledger_lines);
        let opened = KeyValueStore::open(self.disk.clone(), lines, term, Some(&roll));
        match opened
            .and_then(|mut store| store.sync(self.catalog.clone(), self.world.locator()).map(|()| store))
        {
            Ok(store) => self.store = store,
            Err(_) => self.reopen_store(),
        }
    }

    pub(super) fn send(&mut self, from: NodeId, envelopes: Vec<Envelope>) {
        let Some(nodes) = &mut self.nodes else { return self.network.send(envelopes, self.now_ms) };
        let mut arrived = Vec::new();
        for envelopes in envelopes {
            match nodes.cluster_map.destination(&envelopes).filter(|to| *to != from) {
                Some(to) => nodes
                    .links
                    .get_mut(&from)
                    .into_iter()
                    .for_each(|link| link.send(to, Payload::Envelope(envelopes.clone()))),
                None => arrived.push(envelopes),
            }
        }
        arrived.extend(nodes.carry(from, |chance| chance > 0.0 && self.rng.f32() < chance));
        self.network.send(arrived, self.now_ms);
    }

    /// What a zone's actor on `node` does with a message or a nudge.
    pub(super) fn route_to_zone_host(&mut self, node: NodeId, id: ZoneId, message: Option<ToZone>) {
        let (mut zone, nodes) = (self.zones.remove(&id).map(Box::new), self.nodes.as_mut().unwrap());
        let zone_host = nodes.zone_hosts.get_mut(&(node, id)).unwrap();
        let (messages, onward) =
            zone_host.sort(&mut zone, message, &nodes.cluster_map, &self.world, self.now_ms);
        self.zones.extend(zone.map(|zone| (id, *zone)));
        self.send(node, onward);
        messages.into_iter().for_each(|message| self.tell_zone(id, message));
    }
}
