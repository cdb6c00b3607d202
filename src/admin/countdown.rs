//! Counting down to a restart. The server only stops, and its supervisor starts it again.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::task;
use tokio::time::{Instant, sleep_until};
use tracing::error;

use super::OperatorError;
use super::node_request::NodeRequest;
use super::nodes::{NodeResult, Nodes};
use super::settings::StartCheck;
use super::store_client::StoreClient;
use crate::actors::{Router, Shutdown};
use crate::content::Content;
use crate::model::{Broadcast, Message, NodeId, ToHub};

/// The seconds before the end at which players are reminded.
const REMINDERS_S: [u32; 10] = [3600, 1800, 900, 600, 300, 120, 60, 30, 10, 5];

/// A restart that an operator has asked for.
#[derive(Clone, Serialize, Deserialize)]
pub struct Restart {
    /// Where the countdown starts.
    pub seconds: u32,
    pub message: String,
}

pub struct Countdown {
    router: Router,
    nodes: Nodes,
    store: StoreClient,
    shutdown: Shutdown,
    start_check: StartCheck,
    pending_restart: watch::Sender<Option<Restart>>,
}

impl Countdown {
    pub fn new(router: &Router, shutdown: Shutdown, start_check: StartCheck) -> Self {
        Self {
            router: router.clone(),
            nodes: Nodes::new(router),
            store: StoreClient::new(router),
            shutdown,
            start_check,
            pending_restart: watch::Sender::default(),
        }
    }

    /// Starts a countdown on every node, unless some node would not start again.
    pub fn start(&self, restart: Restart) -> Result<(), OperatorError> {
        self.nodes.require_all_reachable()?;
        for (node, outcome) in
            self.nodes.request_from_all(&NodeRequest::CheckWorld, || self.check_world_locally())
        {
            let who = match self.router.node() {
                Some(_) => format!("the node {}", self.nodes.name_of(node)),
                None => "the server".into(),
            };
            outcome
                .map_err(|error| OperatorError::Invalid(format!("{who} would not start again:\n{error}")))?;
        }
        self.set_on_nodes(self.nodes.ids(), Some(restart)).map(drop)
    }

    /// Cancels the countdown on every node. Returns whether any node was counting down.
    pub fn cancel(&self) -> Result<bool, OperatorError> {
        self.set_on_nodes(self.nodes.ids(), None)
    }

    /// Replaces this node's countdown. Returns whether the node was counting down.
    pub fn set_locally(&self, restart: Option<Restart>) -> bool {
        self.pending_restart.send_replace(restart).is_some()
    }

    /// Fails unless this node would start again with its world's files as they now are.
    pub fn check_world_locally(&self) -> Result<(), OperatorError> {
        let Some(directory) = self.router.running_world().world().directory.clone() else { return Ok(()) };
        let content = Content::load(&directory).map_err(|error| OperatorError::Invalid(error.to_string()))?;
        (self.start_check)(&content.world, self.store.source()?).map_err(OperatorError::Invalid)
    }

    /// Runs each countdown that is set, until it ends or is replaced.
    pub async fn run(self: Arc<Self>) {
        let mut pending_restart = self.pending_restart.subscribe();
        loop {
            let restart = pending_restart.borrow_and_update().clone();
            let counting = async {
                if let Some(restart) = restart {
                    self.count_down(restart).await;
                }
                std::future::pending().await
            };
            tokio::select! {
                () = counting => {}
                _ = pending_restart.changed() => {}
            }
        }
    }

    fn set_on_nodes(&self, nodes: Vec<NodeId>, restart: Option<Restart>) -> NodeResult<bool> {
        let request = NodeRequest::Countdown(restart.clone());
        let mut was_counting = false;
        for (_, answer) in self.nodes.request_from(nodes, &request, || Ok(self.set_locally(restart.clone())))
        {
            was_counting |= answer?;
        }
        Ok(was_counting)
    }

    async fn count_down(self: &Arc<Self>, Restart { seconds, message }: Restart) {
        let end = Instant::now() + Duration::from_secs(seconds.into());
        let nodes_at_start = self.nodes.ids();
        for left_s in [seconds].into_iter().chain(REMINDERS_S.into_iter().filter(|left_s| *left_s < seconds))
        {
            let left = Duration::from_secs(left_s.into());
            sleep_until(end - left).await;
            let left = humantime::format_duration(left);
            self.show_to_local_players(format!("The server restarts in {left}. {message}").trim_end());
        }
        sleep_until(end).await;
        // The files may have been edited during the countdown.
        let countdown = self.clone();
        if let Ok(Err(error @ OperatorError::Invalid(_))) =
            task::spawn_blocking(move || countdown.check_world_locally()).await
        {
            error!(%error, "the restart is called off, because the server would not start again");
            self.set_locally(None);
            return self.show_to_local_players("The restart is called off.");
        }
        // Stop any node that has joined meanwhile too, or it would keep the old cluster alive.
        let countdown = self.clone();
        let new_nodes = self.nodes.ids().into_iter().filter(|node| !nodes_at_start.contains(node)).collect();
        let restart = Restart { seconds: 1, message };
        task::spawn_blocking(move || countdown.set_on_nodes(new_nodes, Some(restart))).await.ok();
        self.shutdown.request();
    }

    /// Shows text to the players who are connected to this node.
    fn show_to_local_players(&self, text: &str) {
        let message = Message::OnScreen(text.into());
        self.router.send_to_local_hubs(&ToHub::Broadcast(Broadcast { message, except: None }));
    }
}
