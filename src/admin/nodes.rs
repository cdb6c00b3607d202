//! Sending requests to nodes, and changing the cluster map. A single server counts as one node.

use std::time::Instant;

use serde::de::DeserializeOwned;

use super::OperatorError;
use super::node_request::NodeRequest;
use crate::actors::Router;
use crate::cluster::{ClusterChange, decode, encode};
use crate::model::{NodeId, NodeName};

/// One node's answer to a [`NodeRequest`].
pub type NodeResult<T> = Result<T, OperatorError>;

#[derive(Clone)]
pub struct Nodes {
    router: Router,
}

impl Nodes {
    pub fn new(router: &Router) -> Self {
        Self { router: router.clone() }
    }

    pub fn ids(&self) -> Vec<NodeId> {
        self.router
            .node()
            .map_or(vec![NodeId::ALONE], |node| node.cluster_map().nodes.keys().copied().collect())
    }

    pub fn name_of(&self, id: NodeId) -> String {
        self.router.node().map(|node| node.cluster_map().name_of(id)).unwrap_or_default()
    }

    pub fn leader(&self) -> NodeId {
        self.router.node().map_or(NodeId::ALONE, |node| node.cluster_map().leader)
    }

    /// Whether this server does the work that only one server must do, such as scheduled backups.
    pub fn is_leader(&self) -> bool {
        self.router.node().is_none_or(|node| node.is_leader())
    }

    /// Sends `request` to all of `nodes` at once, and waits for their answers.
    ///
    /// This node's own answer comes from `local_response`, which must do what `ClusterHandler::handle_request` does for the request.
    pub fn request_from<T: DeserializeOwned>(
        &self,
        nodes: impl IntoIterator<Item = NodeId>,
        request: &NodeRequest,
        local_response: impl Fn() -> NodeResult<T>,
    ) -> Vec<(NodeId, NodeResult<T>)> {
        let deadline = Instant::now() + request.timeout();
        let mut calls = Vec::new();
        for id in nodes {
            let link = self.router.node().filter(|node| node.id != id);
            calls.push((id, link.map(|node| node.send_request(id, encode(request).into()))));
        }
        let mut answers = Vec::new();
        for (id, call) in calls {
            let answer = match call {
                Some(call) => {
                    let bytes = call.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
                    bytes.and_then(|bytes| decode(&bytes)).unwrap_or_else(|| {
                        Err(OperatorError::Storage(format!("the node {} does not answer", self.name_of(id))))
                    })
                }
                None => local_response(),
            };
            answers.push((id, answer));
        }
        answers
    }

    /// Like [`Nodes::request_from`], for every node.
    pub fn request_from_all<T: DeserializeOwned>(
        &self,
        request: &NodeRequest,
        local_response: impl Fn() -> NodeResult<T>,
    ) -> Vec<(NodeId, NodeResult<T>)> {
        self.request_from(self.ids(), request, local_response)
    }

    /// Fails unless every node answers. Call this before a change that every node must make, or none.
    pub fn require_all_reachable(&self) -> Result<(), OperatorError> {
        for (_, answer) in self.ping_all() {
            answer.map_err(|error| match error {
                OperatorError::Storage(cause) => {
                    OperatorError::Storage(format!("{cause}, so nothing has been changed"))
                }
                error => error,
            })?;
        }
        Ok(())
    }

    /// Changes the cluster map. Returns once every node that answers has the new map.
    pub fn change_map(&self, change: &ClusterChange) -> Result<(), OperatorError> {
        let alone = || OperatorError::Invalid("this server is not a node of a cluster".into());
        self.router.node().ok_or_else(alone)?.change_cluster_map(change)?.map_err(OperatorError::Invalid)?;
        // A node adopts the caller's cluster map before it answers.
        self.ping_all();
        Ok(())
    }

    pub fn move_zone(&self, zone: &str, to: Option<&str>) -> Result<(), OperatorError> {
        let world = self.router.running_world().world();
        let unknown = || {
            OperatorError::Invalid(format!(
                "no zone is named {zone:?}; a name is like \"map:column,row\", and `admin nodes` lists them"
            ))
        };
        let zone = *world.zones.all().iter().find(|id| world.zones.name(**id) == zone).ok_or_else(unknown)?;
        self.change_map(&ClusterChange::Move(zone, to.map(parse_name).transpose()?))
    }

    pub fn drain(&self, node: &str) -> Result<(), OperatorError> {
        self.change_map(&ClusterChange::Drain(parse_name(node)?))
    }

    pub fn undrain(&self, node: &str) -> Result<(), OperatorError> {
        self.change_map(&ClusterChange::Undrain(parse_name(node)?))
    }

    fn ping_all(&self) -> Vec<(NodeId, NodeResult<()>)> {
        self.request_from_all(&NodeRequest::Ping, || Ok(()))
    }
}

fn parse_name(text: &str) -> Result<NodeName, OperatorError> {
    text.parse().map_err(OperatorError::Invalid)
}
