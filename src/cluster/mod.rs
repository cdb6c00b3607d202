//! Many processes as one server: which nodes are in the cluster, which node has which zone, and the messages between
//! them.
//!
//! PostgreSQL holds one [`ClusterMap`] and a lease for each node, and every decision is a compare-and-set there. NATS
//! carries the messages. The cluster map, the link and the zone hosts are plain values, which the simulation runs on
//! virtual time.

mod balancer;
mod cluster_map;
mod cluster_map_history;
mod delta;
mod health;
mod joiner;
mod leader;
mod lease;
mod lease_watch;
mod link;
mod membership;
mod nats;
mod node;
mod placement;
mod private_delta;
mod registry;
mod transport;
mod zone_host;

pub use self::balancer::{Balancer, HostLoad, ZoneLoad, ZoneMove};
pub use self::cluster_map::{ClusterChange, ClusterMap, Member, NodeState, WorldSummary};
pub use self::cluster_map_history::ClusterMapHistory;
pub use self::health::HealthFault;
pub use self::leader::LeaderStore;
#[cfg(test)]
pub use self::link::{BatchItem, FrameHeader, MessageBatch};
pub use self::link::{Link, Payload};
pub use self::membership::{JoinRequest, Membership};
pub use self::node::{Node, NodeCallbacks};
pub use self::zone_host::ZoneHost;

/// The version of the protocol between nodes, which must be the same on all of them. Nodes send each other the types
/// of `model`, `zone` and this module as those are declared, so the version rises whenever such a type changes its
/// shape or meaning. A test replays messages that were recorded under this version.
pub const PROTOCOL: u32 = 6;

/// Encodes plain data in the form in which it passes between nodes.
pub fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every collection knows its length")
}

pub fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

#[cfg(test)]
mod tests;
