//! Many processes as one server: who is in the cluster, which node has which zone, and the mail between them.
//!
//! PostgreSQL holds one [`ClusterMap`] and a lease for each node, and every decision is a compare-and-set there. NATS
//! carries the mail. The cluster map, the link and a zone's zone host are plain values, which scenes run on virtual time.

mod admission;
mod cluster_map;
mod delta;
mod health;
mod leader;
mod lease;
mod lease_watch;
mod link;
mod membership;
mod nats;
mod node;
mod placement;
mod registry;
mod transport;
mod zone_host;

pub use self::cluster_map::{Change, ClusterMap, Layout, Member, State};
pub use self::health::Fault;
pub use self::leader::Leader;
#[cfg(test)]
pub use self::link::{Link, Payload};
pub use self::membership::{JoinRequest, Membership};
pub use self::node::{Host, Node};
pub use self::zone_host::ZoneHost;

/// Nodes mix only if they have the same. They send each other the types of `model`, `zone` and this module as those
/// are declared, so it rises whenever one of those changes its shape or meaning. A test watches the shapes.
pub const PROTOCOL: u32 = 2;

/// The form in which plain data passes between nodes.
pub fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every collection knows its length")
}

pub fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

#[cfg(test)]
mod tests;
