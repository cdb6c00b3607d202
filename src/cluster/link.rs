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

use super::delta::SnapshotDelta;
use super::{ClusterMap, decode, encode};
use crate::model::{Envelope, HubId, NodeId, Snapshot, ToHub, ToZone, ZoneId};

/// An upper bound on the size of an encoded [`FrameHeader`].
const HEADER_BYTES: usize = 32;

/// A writer forgets the last snapshot of a zone that has sent none for this many ticks, as one of a closed instance
/// never will. A reader keeps it for longer, so that it never lacks one that the writer builds on.
const SENT_SNAPSHOT_TICKS: u64 = 100;
const RECEIVED_SNAPSHOT_TICKS: u64 = 3 * SENT_SNAPSHOT_TICKS;

#[derive(Debug, Serialize, Deserialize)]
pub enum Payload {
    Envelope(Envelope),
    /// An operator's request to another node, under a number that its answer repeats.
    Request(u64, Bytes),
    Response(u64, Bytes),
}

/// The start of each frame. A [`MessageBatch`] takes as many frames as it needs.
#[derive(Serialize, Deserialize)]
pub struct FrameHeader {
    from: NodeId,
    sequence: u64,
    is_first: bool,
    is_last: bool,
}

/// Everything that one node has for another at one moment.
#[derive(Serialize, Deserialize)]
pub struct MessageBatch {
    /// The version of the writer's cluster map, which is enclosed if the reader may not have it.
    map_version: u64,
    pub cluster_map: Option<Arc<ClusterMap>>,
    /// Whether the writer has missed a frame, and so has forgotten the snapshots that it was sent.
    has_missed_frame: bool,
    pub items: Vec<BatchItem>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum BatchItem {
    Payload(Payload),
    Snapshot(SnapshotRecipient, ZoneId, SnapshotDelta),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum SnapshotRecipient {
    Hub(HubId),
    Neighbour(ZoneId),
}

pub struct Link {
    local_node: NodeId,
    cluster_map: Arc<ClusterMap>,
    peers: BTreeMap<NodeId, Peer>,
    /// How many frames each node has been sent. The count outlasts the [`Peer`], because a node that the cluster map
    /// has dropped is still told so.
    frames_sent: BTreeMap<NodeId, u64>,
}

#[derive(Default)]
struct Peer {
    outgoing: Vec<BatchItem>,
    /// The version of a cluster map that the peer has been sent, or is known to have.
    map_version_sent: u64,
    snapshots_sent: LastSnapshots<SENT_SNAPSHOT_TICKS>,
    frames_received: u64,
    /// The bytes of the batch that is arriving.
    partial_batch: Option<Vec<u8>>,
    snapshots_received: LastSnapshots<RECEIVED_SNAPSHOT_TICKS>,
    has_missed_frame: bool,
}

/// The last snapshot of each zone, for `TICKS` to twice as many.
#[derive(Default)]
struct LastSnapshots<const TICKS: u64> {
    by_zone: BTreeMap<ZoneId, Arc<Snapshot>>,
    next_sweep_tick: u64,
}

impl<const TICKS: u64> LastSnapshots<TICKS> {
    /// Keeps a snapshot, and returns the one that it replaces.
    fn insert(&mut self, snapshot: Arc<Snapshot>) -> Option<Arc<Snapshot>> {
        if snapshot.tick >= self.next_sweep_tick {
            self.next_sweep_tick = snapshot.tick + TICKS;
            self.by_zone.retain(|_, last| last.tick + TICKS > snapshot.tick);
        }
        self.by_zone.insert(snapshot.zone, snapshot)
    }
}

impl Link {
    pub fn new(local_node: NodeId) -> Self {
        Self { local_node, cluster_map: Arc::default(), peers: BTreeMap::new(), frames_sent: BTreeMap::new() }
    }

    pub fn cluster_map(&self) -> &Arc<ClusterMap> {
        &self.cluster_map
    }

    /// Takes a cluster map if it is newer. The map is then sent to every node on it, and to every node that it drops.
    pub fn set_cluster_map(&mut self, cluster_map: Arc<ClusterMap>) {
        if cluster_map.version > self.cluster_map.version {
            for node in cluster_map.nodes.keys().filter(|node| **node != self.local_node) {
                self.peers.entry(*node).or_default();
            }
            self.cluster_map = cluster_map;
        }
    }

    pub fn send(&mut self, to: NodeId, payload: Payload) {
        let Some(peer) = self.peers.get_mut(&to).filter(|_| self.cluster_map.has_node(to)) else { return };
        let (recipient, snapshot) = match payload {
            Payload::Envelope(Envelope::Hub(hub, ToHub::Snapshot(snapshot))) => {
                (SnapshotRecipient::Hub(hub), snapshot)
            }
            Payload::Envelope(Envelope::Zone(zone, ToZone::Ghosts(snapshot))) => {
                (SnapshotRecipient::Neighbour(zone), snapshot)
            }
            payload => return peer.outgoing.push(BatchItem::Payload(payload)),
        };
        let last = peer.snapshots_sent.insert(snapshot.clone());
        peer.outgoing.push(BatchItem::Snapshot(
            recipient,
            snapshot.zone,
            SnapshotDelta::between(last.as_ref(), &snapshot),
        ));
    }

    /// Returns the frames to send, which hold one batch for each node.
    pub fn poll_frames(&mut self, max_bytes: usize) -> Vec<(NodeId, Vec<u8>)> {
        let mut frames = Vec::new();
        let map_version = self.cluster_map.version;
        for (to, peer) in &mut self.peers {
            let cluster_map = (peer.map_version_sent < map_version).then(|| self.cluster_map.clone());
            // A removed node asks for nothing, or it and the others would keep answering each other.
            let has_missed_frame =
                self.cluster_map.has_node(self.local_node) && mem::take(&mut peer.has_missed_frame);
            if cluster_map.is_none() && !has_missed_frame && peer.outgoing.is_empty() {
                continue;
            }
            peer.map_version_sent = map_version;
            let items = mem::take(&mut peer.outgoing);
            let bytes = encode(&MessageBatch { map_version, cluster_map, has_missed_frame, items });
            let chunks = bytes.chunks(max_bytes.saturating_sub(HEADER_BYTES).max(1));
            for (index, (chunk, count)) in chunks.clone().zip(std::iter::repeat(chunks.len())).enumerate() {
                let sequence = self.frames_sent.entry(*to).or_default();
                *sequence += 1;
                let header = FrameHeader {
                    from: self.local_node,
                    sequence: *sequence,
                    is_first: index == 0,
                    is_last: index + 1 == count,
                };
                frames.push((*to, [&encode(&header), chunk].concat()));
            }
        }
        self.peers.retain(|node, _| self.cluster_map.has_node(*node));
        frames
    }

    /// Takes in a frame, and returns its sender and the payloads that it completes. The cluster map may be newer
    /// afterwards, and the caller must act on the map before the payloads.
    pub fn receive(&mut self, frame: &[u8]) -> Option<(NodeId, Vec<Payload>)> {
        let (header @ FrameHeader { from, .. }, chunk) = postcard::take_from_bytes(frame).ok()?;
        let bytes = self.peers.entry(from).or_default().reassemble(&header, chunk)?;
        let mut batch = decode::<MessageBatch>(&bytes);
        if let Some(cluster_map) = batch.as_mut().and_then(|batch| batch.cluster_map.take()) {
            self.set_cluster_map(cluster_map);
        }

        let peer = self.peers.get_mut(&from)?;
        let Some(MessageBatch { map_version, has_missed_frame, items, .. }) =
            batch.filter(|it| it.map_version <= self.cluster_map.version)
        else {
            peer.record_missed_frame();
            return None;
        };
        peer.map_version_sent = peer.map_version_sent.max(map_version);
        if has_missed_frame {
            peer.map_version_sent = map_version;
            peer.snapshots_sent.by_zone.clear();
        }
        self.cluster_map
            .has_node(from)
            .then(|| (from, items.into_iter().filter_map(|item| peer.decode_item(item)).collect()))
    }
}

impl Peer {
    fn reassemble(&mut self, header: &FrameHeader, chunk: &[u8]) -> Option<Vec<u8>> {
        if header.sequence <= self.frames_received {
            return None;
        }
        if mem::replace(&mut self.frames_received, header.sequence) + 1 != header.sequence {
            self.record_missed_frame();
        }
        if header.is_first {
            self.partial_batch = Some(Vec::new());
        }
        self.partial_batch.as_mut()?.extend_from_slice(chunk);
        self.partial_batch.take_if(|_| header.is_last)
    }

    fn record_missed_frame(&mut self) {
        self.partial_batch = None;
        self.snapshots_received.by_zone.clear();
        self.has_missed_frame = true;
    }

    fn decode_item(&mut self, item: BatchItem) -> Option<Payload> {
        let (recipient, zone, delta) = match item {
            BatchItem::Payload(payload) => return Some(payload),
            BatchItem::Snapshot(recipient, zone, delta) => (recipient, zone, delta),
        };
        let snapshot = delta.apply(self.snapshots_received.by_zone.remove(&zone).as_ref());
        self.has_missed_frame |= snapshot.is_none();
        self.snapshots_received.insert(snapshot.clone()?);
        Some(Payload::Envelope(match recipient {
            SnapshotRecipient::Hub(hub) => Envelope::Hub(hub, ToHub::Snapshot(snapshot?)),
            SnapshotRecipient::Neighbour(zone) => Envelope::Zone(zone, ToZone::Ghosts(snapshot?)),
        }))
    }
}
