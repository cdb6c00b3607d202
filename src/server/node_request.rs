//! What an operator's work needs from one node or from all. A single server asks itself.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Operator, OperatorError};
use crate::cluster::{decode, encode};
use crate::model::{AdminCommand, NodeId};
use crate::store::AdminOutcome;

/// How long an admin command looks for a leader that is on the move.
const LEADER_SEARCH: Duration = Duration::from_secs(5);

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum NodeRequest {
    AdminCommand {
        admin_command: AdminCommand,
        by: String,
        at_ms: u64,
    },
    Report,
    /// The lines that contain this.
    Chat(String),
    /// Read the world's files, and keep them for the next content version.
    Stage,
    /// Check that the world's files would load at a restart.
    CheckWorld,
    Countdown(Option<(u32, String)>),
    ReadTokens,
    Nothing,
}

impl NodeRequest {
    fn timeout(&self) -> Duration {
        Duration::from_secs(match self {
            Self::Report | Self::Chat(_) | Self::ReadTokens | Self::Nothing => 1,
            Self::Countdown(_) => 5,
            Self::AdminCommand { .. } => 15,
            Self::Stage | Self::CheckWorld => 60,
        })
    }
}

type Answer<T> = Result<T, OperatorError>;

impl Operator {
    /// Has the store carry it out, wherever that runs.
    pub(super) fn send_command(&self, admin_command: AdminCommand, by: &str) -> Answer<AdminOutcome> {
        let (node_request, began) = (
            NodeRequest::AdminCommand { admin_command, by: by.into(), at_ms: self.router.clock().now_ms() },
            Instant::now(),
        );
        loop {
            let leader = self.router.node().map_or(NodeId::ALONE, |node| node.cluster_map().leader);
            match self.ask([leader], &node_request).remove(0).1 {
                Ok(AdminOutcome::Elsewhere) if began.elapsed() < LEADER_SEARCH => {
                    thread::sleep(LEADER_SEARCH / 100)
                }
                Err(OperatorError::Storage(cause)) => {
                    return Err(OperatorError::Storage(format!(
                        "{cause}; check whether the change was made before you repeat it"
                    )));
                }
                outcome => return outcome,
            }
        }
    }

    pub(super) fn nodes(&self) -> Vec<NodeId> {
        self.router
            .node()
            .map_or(vec![NodeId::ALONE], |node| node.cluster_map().nodes.keys().copied().collect())
    }

    /// A node takes up the caller's cluster map before it answers.
    pub(super) fn await_all(&self) {
        self.ask::<()>(self.nodes(), &NodeRequest::Nothing);
    }

    /// Goes before whatever every node must do, or none.
    pub(super) fn require_all(&self) -> Answer<()> {
        let mut answers = self.ask::<()>(self.nodes(), &NodeRequest::Nothing).into_iter();
        answers.try_for_each(|(_, answer)| answer).map_err(|error| match error {
            OperatorError::Storage(cause) => {
                OperatorError::Storage(format!("{cause}, so nothing has been changed"))
            }
            error => error,
        })
    }

    /// They all work at once. `T` is what [`Operator::answer`] gives for that kind of node request.
    pub(super) fn ask<T: DeserializeOwned>(
        &self,
        nodes: impl IntoIterator<Item = NodeId>,
        node_request: &NodeRequest,
    ) -> Vec<(NodeId, Answer<T>)> {
        let deadline = Instant::now() + node_request.timeout();
        let call = |to| {
            (
                to,
                self.router
                    .node()
                    .filter(|node| node.id != to)
                    .map(|node| node.call(to, encode(node_request).into())),
            )
        };
        let hear = |(from, call): (_, Option<mpsc::Receiver<_>>)| {
            let bytes = match call {
                Some(call) => call.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
                None => Some(bytes::Bytes::from(self.answer(node_request.clone()))),
            };
            let silence =
                || Err(OperatorError::Storage(format!("the node {} does not answer", self.name_of(from))));
            (from, bytes.and_then(|bytes| decode(&bytes)).unwrap_or_else(silence))
        };
        nodes.into_iter().map(call).collect::<Vec<_>>().into_iter().map(hear).collect()
    }

    pub(super) fn name_of(&self, id: NodeId) -> String {
        self.router.node().map(|node| node.cluster_map().name_of(id)).unwrap_or_default()
    }

    pub(super) fn answer(&self, node_request: NodeRequest) -> Vec<u8> {
        fn sure(value: impl Serialize) -> Vec<u8> {
            encode(&Answer::Ok(value))
        }
        match node_request {
            NodeRequest::AdminCommand { admin_command, by, at_ms } => {
                encode(&self.with_store(move |store| store.admin_command(admin_command, &by, at_ms)))
            }
            NodeRequest::Report => sure(self.report()),
            NodeRequest::Chat(part) => sure(self.own_chat(&part)),
            NodeRequest::Stage => encode(&self.stage().map(|content| content.files)),
            NodeRequest::CheckWorld => encode(&self.check_world()),
            NodeRequest::Countdown(order) => sure(self.countdown.0.send_replace(order).is_some()),
            NodeRequest::ReadTokens => encode(&self.read_tokens()),
            NodeRequest::Nothing => sure(()),
        }
    }
}
