//! A stage that is a cluster: the real chart, links and lodgings, with one hub on each node.
//!
//! Mail between nodes is encoded and decoded as it is sent, and then meets the weather like any other.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Stage;
use crate::cluster::{Cargo, Change, Chart, Layout, Link, Lodging, Member, State};
use crate::content::Content;
use crate::edge::Hub;
use crate::model::{HubId, Mail, NodeId, ToDirectory, ToHub, ToZone, ZoneId};
use crate::store::memory::Memory;
use crate::store::{KeyValueStore, Store};
use crate::zone::Zone;

/// So that many envelopes take several.
const FRAME_BYTES: usize = 2000;

#[derive(Default)]
pub struct Nodes {
    /// As PostgreSQL has it.
    pub chart: Arc<Chart>,
    pub mishaps: BTreeMap<NodeId, Mishap>,
    /// The chance that a frame is lost; 1 while NATS is down.
    pub frame_loss: f32,
    pub sent_bytes: usize,
    links: BTreeMap<NodeId, Link>,
    lodgings: BTreeMap<(NodeId, ZoneId), Lodging>,
    /// The nodes that have been removed and do not know it, each with the zones that it believes it has.
    zombies: Vec<(Link, Vec<Zone>)>,
    last_node: u32,
    term: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    /// Paused or dead: it does nothing.
    Frozen,
    /// It runs, and no frame reaches it or leaves it.
    CutOff,
}

impl Nodes {
    pub fn named(&self, name: &str) -> NodeId {
        *self.chart.nodes.iter().find(|(_, member)| member.name.to_string() == name).unwrap().0
    }

    pub fn is_running(&self, node: NodeId) -> bool {
        self.chart.has(node) && self.mishaps.get(&node) != Some(&Mishap::Frozen)
    }

    /// Passes on all that `from` has to say, and returns the mail that arrives.
    fn carry(&mut self, from: NodeId, mut is_lost: impl FnMut(f32) -> bool) -> Vec<Mail> {
        let mut frames =
            self.links.get_mut(&from).map(|link| link.poll_frames(FRAME_BYTES)).unwrap_or_default();
        self.sent_bytes += frames.iter().map(|(_, frame)| frame.len()).sum::<usize>();
        frames.retain(|(to, _)| {
            !self.mishaps.contains_key(&from) && !self.mishaps.contains_key(to) && !is_lost(self.frame_loss)
        });
        let cargo = frames
            .iter()
            .filter_map(|(to, frame)| self.links.get_mut(to)?.receive(frame))
            .flat_map(|(_, cargo)| cargo);
        cargo.filter_map(|cargo| if let Cargo::Mail(mail) = cargo { Some(mail) } else { None }).collect()
    }
}

impl Stage {
    /// Its nodes are `a`, which is the steward, `b` and `c`.
    pub fn cluster(content: Content, seed: u64) -> Self {
        let mut stage = Self::on(content, Memory::default(), seed);
        (stage.nodes, stage.hubs) = (Some(Nodes::default()), BTreeMap::new());
        ["a", "b", "c"].into_iter().for_each(|name| stage.add_node(name));
        stage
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
        let chart = self.nodes().chart.clone();
        let zones = chart.zones_of(node).filter_map(|zone| self.zones.remove(&zone)).collect();
        self.sessions.retain(|who, _| who.hub.node != node);
        self.hubs.retain(|hub, _| hub.node != node);
        let nodes = self.nodes();
        nodes.zombies.extend(nodes.links.remove(&node).map(|link| (link, zones)));
        nodes.mishaps.remove(&node);
        self.revise(&Change::Remove([node].into())).unwrap();
    }

    /// Each node that was removed comes back, and carries on as if it had its zones. Returns how much it tried to send.
    pub fn wake_zombies(&mut self) -> usize {
        let (now_ms, nodes, mut attempts) = (self.now_ms, self.nodes(), 0);
        for (mut link, mut zones) in std::mem::take(&mut nodes.zombies) {
            zones.iter_mut().for_each(|zone| zone.tick(now_ms, &mut |_| {}));
            for mail in zones.iter_mut().flat_map(Zone::poll_mail) {
                link.chart()
                    .destination(&mail)
                    .into_iter()
                    .for_each(|to| link.send(to, Cargo::Mail(mail.clone())));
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
        let old = self.nodes().chart.clone();
        let new = Arc::new(old.revised(change)?);
        let nodes = self.nodes();
        nodes.chart = new.clone();
        for (node, link) in &mut nodes.links {
            link.adopt(new.clone());
            for zone in new.zones.keys() {
                nodes.lodgings.entry((*node, *zone)).or_insert_with(|| Lodging::new(*zone, *node, &old));
            }
        }
        if new.steward != old.steward || self.store.set_roll(&new.roll()).is_err() {
            self.reopen_store();
        }
        for (zone, post) in new.zones.iter().filter(|(_, post)| post.since == new.version) {
            [post.from, post.node]
                .into_iter()
                .filter(|node| new.has(*node))
                .for_each(|node| self.lodge(node, *zone, None));
        }
        let mail = self.directory.handle(ToDirectory::Regroup { term: new.steward_since, hubs: new.hubs() });
        self.send(new.steward, mail);
        self.call_roll();
        Ok(())
    }

    pub fn call_roll(&mut self) {
        self.hubs.values_mut().for_each(|hub| hub.handle(ToHub::RollCall, self.now_ms));
    }

    /// What a steward does when it is new, or after any failure.
    pub(super) fn reopen_store(&mut self) {
        self.nodes().term += 1;
        let (term, roll, lines) =
            (self.nodes().term, self.nodes().chart.roll(), self.world.item_rules.ledger_lines);
        let opened = KeyValueStore::open(self.disk.clone(), lines, term, Some(&roll));
        match opened
            .and_then(|mut store| store.sync(self.catalog.clone(), self.world.locator()).map(|()| store))
        {
            Ok(store) => self.store = store,
            Err(_) => self.reopen_store(),
        }
    }

    pub(super) fn send(&mut self, from: NodeId, mail: Vec<Mail>) {
        let Some(nodes) = &mut self.nodes else { return self.post.send(mail, self.now_ms) };
        let mut arrived = Vec::new();
        for mail in mail {
            match nodes.chart.destination(&mail).filter(|to| *to != from) {
                Some(to) => nodes
                    .links
                    .get_mut(&from)
                    .into_iter()
                    .for_each(|link| link.send(to, Cargo::Mail(mail.clone()))),
                None => arrived.push(mail),
            }
        }
        arrived.extend(nodes.carry(from, |chance| chance > 0.0 && self.rng.f32() < chance));
        self.post.send(arrived, self.now_ms);
    }

    /// What a zone's actor on `node` does with a message or a nudge.
    pub(super) fn lodge(&mut self, node: NodeId, id: ZoneId, message: Option<ToZone>) {
        let (mut zone, nodes) = (self.zones.remove(&id).map(Box::new), self.nodes.as_mut().unwrap());
        let lodging = nodes.lodgings.get_mut(&(node, id)).unwrap();
        let (messages, onward) = lodging.sort(&mut zone, message, &nodes.chart, &self.world, self.now_ms);
        self.zones.extend(zone.map(|zone| (id, *zone)));
        self.send(node, onward);
        messages.into_iter().for_each(|message| self.tell_zone(id, message));
    }
}
