//! One node's end of its links to all other nodes. It turns payloads into frames, and frames back into payloads.
//!
//! Frames may be lost. A frame that a later frame has overtaken, as when a hung NATS server wakes, counts as lost.
//! Nothing is resent here, because the actors ask again for whatever matters. The link does ensure that a reader has a
//! cluster map as new as the writer's, and so the same content version, and that nothing is accepted from a node that
//! is not on that cluster map.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::delta::Delta;
use super::{ClusterMap, decode, encode};
use crate::model::{Envelope, HubId, NodeId, Snapshot, ToHub, ToZone, ZoneId};

/// An upper bound on the size of an encoded [`Header`].
const HEADER_BYTES: usize = 32;

#[derive(Debug, Serialize, Deserialize)]
pub enum Payload {
    Envelope(Envelope),
    /// An operator's request to another node, under a number that its answer repeats.
    Call(u64, Bytes),
    Answer(u64, Bytes),
}

/// The start of each frame. A [`Bundle`] takes as many frames as it needs.
#[derive(Serialize, Deserialize)]
pub struct Header {
    from: NodeId,
    serial: u64,
    is_first: bool,
    is_last: bool,
}

/// Everything that one node has for another at one moment.
#[derive(Serialize, Deserialize)]
pub struct Bundle {
    /// The version of the writer's cluster map, which is enclosed if the reader may not have it.
    version: u64,
    pub cluster_map: Option<Arc<ClusterMap>>,
    /// Whether the writer has missed a frame, and so has forgotten the snapshots that it was sent.
    has_missed: bool,
    pub fragments: Vec<Fragment>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Fragment {
    Payload(Payload),
    Snapshot(Reader, ZoneId, Delta),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Reader {
    Hub(HubId),
    Neighbour(ZoneId),
}

pub struct Link {
    me: NodeId,
    cluster_map: Arc<ClusterMap>,
    peers: BTreeMap<NodeId, Peer>,
    /// How many frames each node has been sent. The count outlasts the [`Peer`], because a node that the cluster map
    /// has dropped is still told so.
    frames_sent: BTreeMap<NodeId, u64>,
}

#[derive(Default)]
struct Peer {
    waiting: Vec<Fragment>,
    /// The version of a cluster map that the peer has been sent, or is known to have.
    version_sent: u64,
    snapshots_sent: BTreeMap<ZoneId, Arc<Snapshot>>,
    frames_received: u64,
    /// The bytes of the bundle that is arriving.
    partial: Option<Vec<u8>>,
    snapshots_received: BTreeMap<ZoneId, Arc<Snapshot>>,
    has_missed: bool,
}

impl Link {
    pub fn new(me: NodeId) -> Self {
        Self { me, cluster_map: Arc::default(), peers: BTreeMap::new(), frames_sent: BTreeMap::new() }
    }

    pub fn cluster_map(&self) -> &Arc<ClusterMap> {
        &self.cluster_map
    }

    /// Takes a cluster map if it is newer. The map is then sent to every node on it, and to every node that it drops.
    pub fn set_cluster_map(&mut self, cluster_map: Arc<ClusterMap>) {
        if cluster_map.version > self.cluster_map.version {
            for node in cluster_map.nodes.keys().filter(|node| **node != self.me) {
                self.peers.entry(*node).or_default();
            }
            self.cluster_map = cluster_map;
        }
    }

    pub fn send(&mut self, to: NodeId, payload: Payload) {
        let Some(peer) = self.peers.get_mut(&to).filter(|_| self.cluster_map.has(to)) else { return };
        let (reader, snapshot) = match payload {
            Payload::Envelope(Envelope::Hub(hub, ToHub::Snapshot(snapshot))) => (Reader::Hub(hub), snapshot),
            Payload::Envelope(Envelope::Zone(zone, ToZone::Ghosts(snapshot))) => {
                (Reader::Neighbour(zone), snapshot)
            }
            payload => return peer.waiting.push(Fragment::Payload(payload)),
        };
        let last = peer.snapshots_sent.insert(snapshot.zone, snapshot.clone());
        peer.waiting.push(Fragment::Snapshot(
            reader,
            snapshot.zone,
            Delta::between(last.as_ref(), &snapshot),
        ));
    }

    /// Returns the frames to send, which hold one bundle for each node.
    pub fn poll_frames(&mut self, max_bytes: usize) -> Vec<(NodeId, Vec<u8>)> {
        let mut frames = Vec::new();
        let version = self.cluster_map.version;
        for (to, peer) in &mut self.peers {
            let cluster_map = (peer.version_sent < version).then(|| self.cluster_map.clone());
            // A removed node asks for nothing, or it and the others would keep answering each other.
            let has_missed = self.cluster_map.has(self.me) && mem::take(&mut peer.has_missed);
            if cluster_map.is_none() && !has_missed && peer.waiting.is_empty() {
                continue;
            }
            peer.version_sent = version;
            let fragments = mem::take(&mut peer.waiting);
            let bytes = encode(&Bundle { version, cluster_map, has_missed, fragments });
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
        self.peers.retain(|node, _| self.cluster_map.has(*node));
        frames
    }

    /// Takes in a frame, and returns its sender and the payloads that it completes. The cluster map may be newer
    /// afterwards, and the caller must act on the map before the payloads.
    pub fn receive(&mut self, frame: &[u8]) -> Option<(NodeId, Vec<Payload>)> {
        let (header @ Header { from, .. }, part) = postcard::take_from_bytes(frame).ok()?;
        let bytes = self.peers.entry(from).or_default().assemble(&header, part)?;
        let mut bundle = decode::<Bundle>(&bytes);
        if let Some(cluster_map) = bundle.as_mut().and_then(|bundle| bundle.cluster_map.take()) {
            self.set_cluster_map(cluster_map);
        }

        let peer = self.peers.get_mut(&from)?;
        let Some(Bundle { version, has_missed, fragments, .. }) =
            bundle.filter(|it| it.version <= self.cluster_map.version)
        else {
            peer.miss();
            return None;
        };
        peer.version_sent = peer.version_sent.max(version);
        if has_missed {
            peer.version_sent = version;
            peer.snapshots_sent.clear();
        }
        self.cluster_map
            .has(from)
            .then(|| (from, fragments.into_iter().filter_map(|fragment| peer.open(fragment)).collect()))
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
        self.partial = None;
        self.snapshots_received.clear();
        self.has_missed = true;
    }

    fn open(&mut self, fragment: Fragment) -> Option<Payload> {
        let (reader, zone, delta) = match fragment {
            Fragment::Payload(payload) => return Some(payload),
            Fragment::Snapshot(reader, zone, delta) => (reader, zone, delta),
        };
        let snapshot = delta.apply(self.snapshots_received.remove(&zone).as_ref());
        self.has_missed |= snapshot.is_none();
        self.snapshots_received.insert(zone, snapshot.clone()?);
        Some(Payload::Envelope(match reader {
            Reader::Hub(hub) => Envelope::Hub(hub, ToHub::Snapshot(snapshot?)),
            Reader::Neighbour(zone) => Envelope::Zone(zone, ToZone::Ghosts(snapshot?)),
        }))
    }
}
