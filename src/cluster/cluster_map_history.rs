//! The cluster maps that were in force on a node a moment ago.
//!
//! No cluster map lists the zones of instances. A node that has just been given such a zone looks in the earlier cluster
//! maps to tell whether another node had it, and may be about to send it.

use std::collections::VecDeque;
use std::sync::Arc;

use super::ClusterMap;
use crate::model::{NodeId, ZoneId};

/// How long after a change of the cluster map a zone of an instance may still arrive. A zone that was not running never
/// does, so this is also how long its first player can be kept waiting.
const TRANSFER_WINDOW_MS: u64 = 1500;

#[derive(Clone, Default)]
pub struct ClusterMapHistory(VecDeque<(u64, Arc<ClusterMap>)>);

impl ClusterMapHistory {
    pub fn record_replaced(&mut self, old: Arc<ClusterMap>, now_ms: u64) {
        self.0.retain(|(until_ms, _)| now_ms < *until_ms);
        self.0.push_back((now_ms + TRANSFER_WINDOW_MS, old));
    }

    /// The last node other than `local_node` that may be sending `zone`, and how long it is worth waiting for.
    pub fn recent_owner(&self, zone: ZoneId, local_node: NodeId, now_ms: u64) -> Option<(NodeId, u64)> {
        let recent = self.0.iter().rev().filter(|(until_ms, _)| now_ms < *until_ms);
        let mut owners =
            recent.filter_map(|(until_ms, cluster_map)| Some((cluster_map.node_of(zone)?, *until_ms)));
        owners.find(|(node, _)| *node != local_node)
    }
}
