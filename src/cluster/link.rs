//! One node's end of its conversations with all the others: cargo goes in and frames come out, and the other way round.
//!
//! Frames may be lost. One that a later frame has overtaken, as when a hung NATS server wakes, counts as lost. Nothing is resent here, because the actors
//! ask again for whatever matters. What the link does ensure is that a reader has a chart as new as the writer's, and
//! with it the same edition of the world, and that nothing is believed from a node which that chart does not have.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::delta::Delta;
use super::{Chart, decode, encode};
use crate::model::{HubId, Mail, NodeId, Snapshot, ToHub, ToZone, ZoneId};

/// More than a [`Header`] takes.
const HEADER_BYTES: usize = 32;

#[derive(Debug, Serialize, Deserialize)]
pub enum Cargo {
    Mail(Mail),
    /// An operator's business, under a number that its answer repeats.
    Call(u64, Bytes),
    Answer(u64, Bytes),
}

/// Begins each frame. An envelope takes as many frames as it needs.
#[derive(Serialize, Deserialize)]
struct Header {
    from: NodeId,
    serial: u64,
    is_first: bool,
    is_last: bool,
}

#[derive(Serialize, Deserialize)]
struct Envelope {
    /// Of the writer's chart, which is enclosed if the reader may not have it.
    version: u64,
    chart: Option<Arc<Chart>>,
    /// The writer has missed something, and has forgotten the snapshots that it was sent.
    has_missed: bool,
    pieces: Vec<Piece>,
}

#[derive(Serialize, Deserialize)]
enum Piece {
    Cargo(Cargo),
    Snapshot(Reader, ZoneId, Delta),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Reader {
    Hub(HubId),
    Neighbour(ZoneId),
}

pub struct Link {
    me: NodeId,
    chart: Arc<Chart>,
    peers: BTreeMap<NodeId, Peer>,
    /// These outlast a peer, since a node that the chart has dropped is still told so.
    frames_sent: BTreeMap<NodeId, u64>,
}

#[derive(Default)]
struct Peer {
    waiting: Vec<Piece>,
    /// The version of a chart that it has been sent, or is known to have.
    version_sent: u64,
    snapshots_sent: BTreeMap<ZoneId, Arc<Snapshot>>,
    frames_received: u64,
    /// The envelope so far.
    partial: Option<Vec<u8>>,
    snapshots_received: BTreeMap<ZoneId, Arc<Snapshot>>,
    has_missed: bool,
}

impl Link {
    pub fn new(me: NodeId) -> Self {
        Self { me, chart: Arc::default(), peers: BTreeMap::new(), frames_sent: BTreeMap::new() }
    }

    pub fn chart(&self) -> &Arc<Chart> {
        &self.chart
    }

    /// Takes a chart if it is newer. Every node on it, and every one that it drops, is then sent it.
    pub fn adopt(&mut self, chart: Arc<Chart>) {
        if chart.version > self.chart.version {
            chart
                .nodes
                .keys()
                .filter(|node| **node != self.me)
                .for_each(|node| _ = self.peers.entry(*node).or_default());
            self.chart = chart;
        }
    }

    pub fn send(&mut self, to: NodeId, cargo: Cargo) {
        let Some(peer) = self.peers.get_mut(&to).filter(|_| self.chart.has(to)) else { return };
        let (reader, snapshot) = match cargo {
            Cargo::Mail(Mail::Hub(hub, ToHub::Snapshot(snapshot))) => (Reader::Hub(hub), snapshot),
            Cargo::Mail(Mail::Zone(zone, ToZone::Ghosts(snapshot))) => (Reader::Neighbour(zone), snapshot),
            cargo => return peer.waiting.push(Piece::Cargo(cargo)),
        };
        let last = peer.snapshots_sent.insert(snapshot.zone, snapshot.clone());
        peer.waiting.push(Piece::Snapshot(reader, snapshot.zone, Delta::between(last.as_ref(), &snapshot)));
    }

    /// All that there is to say, as one envelope for each node.
    pub fn poll_frames(&mut self, max_bytes: usize) -> Vec<(NodeId, Vec<u8>)> {
        let (mut frames, version) = (Vec::new(), self.chart.version);
        for (to, peer) in &mut self.peers {
            let chart = (peer.version_sent < version).then(|| self.chart.clone());
            // One that is out asks for nothing, or it and the others would keep answering each other.
            let has_missed = self.chart.has(self.me) && mem::take(&mut peer.has_missed);
            if chart.is_none() && !has_missed && peer.waiting.is_empty() {
                continue;
            }
            peer.version_sent = version;
            let pieces = mem::take(&mut peer.waiting);
            let bytes = encode(&Envelope { version, chart, has_missed, pieces });
            let parts = bytes.chunks(max_bytes.saturating_sub(HEADER_BYTES).max(1));
            for (index, (part, count)) in parts.clone().zip(std::iter::repeat(parts.len())).enumerate() {
                let serial = self.frames_sent.entry(*to).or_default();
                *serial += 1;
                let header = Header {
                    from: self.me,
                    serial: *serial,
                    is_first: index == 0,
                    is_last: index + 1 == count,
                };
                frames.push((*to, [&encode(&header), part].concat()));
            }
        }
        self.peers.retain(|node, _| self.chart.has(*node));
        frames
    }

    /// Returns who sent it and what it completes. The chart may be newer afterwards, and that comes first.
    pub fn receive(&mut self, frame: &[u8]) -> Option<(NodeId, Vec<Cargo>)> {
        let (header @ Header { from, .. }, part) = postcard::take_from_bytes(frame).ok()?;
        let bytes = self.peers.entry(from).or_default().assemble(&header, part)?;
        let mut envelope = decode::<Envelope>(&bytes);
        envelope
            .as_mut()
            .and_then(|envelope| envelope.chart.take())
            .into_iter()
            .for_each(|chart| self.adopt(chart));

        let peer = self.peers.get_mut(&from)?;
        let Some(Envelope { version, has_missed, pieces, .. }) =
            envelope.filter(|it| it.version <= self.chart.version)
        else {
            peer.miss();
            return None;
        };
        peer.version_sent = peer.version_sent.max(version);
        if has_missed {
            (peer.version_sent, peer.snapshots_sent) = (version, BTreeMap::new());
        }
        self.chart
            .has(from)
            .then(|| (from, pieces.into_iter().filter_map(|piece| peer.open(piece)).collect()))
    }
}

impl Peer {
    fn assemble(&mut self, header: &Header, part: &[u8]) -> Option<Vec<u8>> {
        if header.serial <= self.frames_received {
            return None;
        }
        if mem::replace(&mut self.frames_received, header.serial) + 1 != header.serial {
            self.miss();
        }
        if header.is_first {
            self.partial = Some(Vec::new());
        }
        self.partial.as_mut()?.extend_from_slice(part);
        self.partial.take_if(|_| header.is_last)
    }

    fn miss(&mut self) {
        (self.partial, self.snapshots_received, self.has_missed) = (None, BTreeMap::new(), true);
    }

    fn open(&mut self, piece: Piece) -> Option<Cargo> {
        let (reader, zone, delta) = match piece {
            Piece::Cargo(cargo) => return Some(cargo),
            Piece::Snapshot(reader, zone, delta) => (reader, zone, delta),
        };
        let snapshot = delta.apply(self.snapshots_received.remove(&zone).as_ref());
        self.has_missed |= snapshot.is_none();
        self.snapshots_received.insert(zone, snapshot.clone()?);
        Some(Cargo::Mail(match reader {
            Reader::Hub(hub) => Mail::Hub(hub, ToHub::Snapshot(snapshot?)),
            Reader::Neighbour(zone) => Mail::Zone(zone, ToZone::Ghosts(snapshot?)),
        }))
    }
}
