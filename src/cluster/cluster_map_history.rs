//! The cluster maps that were in force on a node a moment ago.
//!
//! No cluster map lists the zones of instances. A node that has just been given such a zone looks in the earlier cluster
//! maps to tell whether another node had it, and may be about to send it.

use std::collections::VecDeque;
use std::sync::Arc;

use super::ClusterMap;
use super::zone_host::ZONE_TRANSFER_WAIT_MS;
use crate::model::{NodeId, ZoneId};

#[derive(Clone, Default)]
pub struct ClusterMapHistory(VecDeque<(u64, Arc<ClusterMap>)>);

impl ClusterMapHistory {
    pub fn record_replaced(&mut self, old: Arc<ClusterMap>, now_ms: u64) {
        self.0.retain(|(until_ms, _)| now_ms < *until_ms);
        self.0.push_back((now_ms + ZONE_TRANSFER_WAIT_MS, old));
    }

    /// The last node other than `local_node` that may be sending `zone`, and how long it is worth waiting for.
    /// A zone that was not running never arrives, so its first player waits for all of that time.
    pub fn recent_owner(&self, zone: ZoneId, local_node: NodeId, now_ms: u64) -> Option<(NodeId, u64)> {
        let recent = self.0.iter().rev().filter(|(until_ms, _)| now_ms < *until_ms);
        let mut owners =
            recent.filter_map(|(until_ms, cluster_map)| Some((cluster_map.node_of(zone)?, *until_ms)));
        owners.find(|(node, _)| *node != local_node)
    }
}
