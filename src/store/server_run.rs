//! Which stored sessions are still valid: those of this run, on nodes that are still in the cluster.

use super::backend::RecordSource;
use super::counters::Counter;
use super::records::NodeList;
use super::tables::Tables;
use super::{StoreError, schema};
use crate::model::{NodeId, SessionId};

/// The time from one start of a single server, or of a whole cluster, to its stop.
pub struct ServerRun {
    /// How many starts there have been. Sessions of an earlier run are void, so nobody is online after a start.
    pub number: u64,
    nodes: Vec<u32>,
}

impl ServerRun {
    pub fn read(tables: &Tables<impl RecordSource>) -> Result<Self, StoreError> {
        let nodes =
            tables.get(schema::NODE_LIST, &())?.map_or(vec![NodeId::ALONE.0], |node_list| node_list.nodes);
        Ok(Self { number: Counter::ServerRun.get(tables)?, nodes })
    }

    /// Continues the stored run if `node_list` has the same `cluster_start_id`, and otherwise begins the next run.
    pub fn continue_or_begin(
        tables: &mut Tables<impl RecordSource>,
        node_list: Option<&NodeList>,
    ) -> Result<Self, StoreError> {
        let stored = tables.get(schema::NODE_LIST, &())?;
        if stored
            .zip(node_list)
            .is_none_or(|(stored, node_list)| stored.cluster_start_id != node_list.cluster_start_id)
        {
            Counter::ServerRun.add(tables, 1)?;
        }
        tables.set(schema::NODE_LIST, &(), node_list);
        Self::read(tables)
    }

    /// Whether the session's node is still part of the run.
    pub fn includes_node_of(&self, session: SessionId) -> bool {
        self.nodes.contains(&session.hub.node.0)
    }
}
