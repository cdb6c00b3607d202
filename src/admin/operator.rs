//! The public front for changing and inspecting a running world.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::accounts::Accounts;
use super::backups::BackupWriter;
use super::calls::Calls;
use super::characters::Characters;
use super::cluster_handler::ClusterHandler;
use super::countdown::Countdown;
use super::error::check_length;
use super::guests::GuestExpiry;
use super::inspector::Inspector;
use super::instances::Instances;
use super::metrics::Metrics;
use super::node_balancer::NodeBalancer;
use super::nodes::Nodes;
use super::overview::Overview;
use super::reload::Reloader;
use super::shared_state::SharedStateAdmin;
use super::spawns::SpawnEditor;
use super::store_client::StoreClient;
use super::tokens::{TokenScope, Tokens};
use super::webhook_sender::WebhookSender;
use super::webhooks::Webhooks;
use super::{Action, AdminSettings, LoadedFiles, OperatorError, Query, QueryResult, perform, query};
use crate::actors::{Router, Shutdown, ThreadBalancer};
use crate::cluster::{ClusterChange, NodeCallbacks, NodeState};
use crate::content::Problem;
use crate::model::{AdminCommand, Call, CallResult, Envelope, Message, Spawn, ToDirectory};

/// Changes a running world. An operator can be cloned and sent to other threads.
///
/// Edits to spawns are stored as an overlay on the world's files. They outlast restarts, and whatever the
/// files later say about the same id. Each edit blocks until it is on disk.
#[derive(Clone)]
pub struct Operator(Arc<AdminServices>);

/// The services behind an [`Operator`].
pub(super) struct AdminServices {
    pub router: Router,
    pub shutdown: Shutdown,
    pub nodes: Nodes,
    pub store: StoreClient,
    pub accounts: Accounts,
    pub characters: Characters,
    pub spawns: SpawnEditor,
    pub shared_state: SharedStateAdmin,
    pub instances: Instances,
    pub calls: Calls,
    pub webhooks: Webhooks,
    pub overview: Overview,
    pub inspector: Inspector,
    pub metrics: Metrics,
    pub tokens: Arc<Tokens>,
    pub backups: Arc<BackupWriter>,
    pub reloader: Arc<Reloader>,
    pub countdown: Arc<Countdown>,
}

impl AdminServices {
    pub fn announce(&self, text: &str) -> Result<(), OperatorError> {
        check_length("an announcement", text, Message::MAX_BYTES)?;
        if self.shutdown.is_requested() {
            return Err(OperatorError::Stopped);
        }
        self.router.send(Envelope::Directory(ToDirectory::Broadcast(Message::OnScreen(text.into()))));
        Ok(())
    }
}

impl Operator {
    pub(crate) fn new(
        router: Router,
        files: LoadedFiles,
        settings: AdminSettings,
        shutdown: Shutdown,
    ) -> Self {
        let AdminSettings { data_directory, node_name, backups, dropped_log_lines, start_check } = settings;
        let backups = Arc::new(BackupWriter::new(&router, backups, data_directory.clone()));
        let reloader = Arc::new(Reloader::new(&router, files));
        Self(Arc::new(AdminServices {
            nodes: Nodes::new(&router),
            store: StoreClient::new(&router),
            accounts: Accounts::new(&router, backups.clone()),
            characters: Characters::new(&router),
            spawns: SpawnEditor::new(&router, reloader.clone()),
            shared_state: SharedStateAdmin::new(&router),
            instances: Instances::new(&router),
            calls: Calls::new(&router),
            webhooks: Webhooks::new(&router),
            overview: Overview::new(&router),
            inspector: Inspector::new(&router),
            metrics: Metrics::new(&router, backups.clone(), data_directory.clone(), dropped_log_lines),
            tokens: Arc::new(Tokens::new(&router, data_directory, node_name)),
            countdown: Arc::new(Countdown::new(&router, shutdown.clone(), start_check)),
            backups,
            reloader,
            router,
            shutdown,
        }))
    }

    /// Shows `text` on every player's screen.
    pub fn announce(&self, text: &str) -> Result<(), OperatorError> {
        self.0.announce(text)
    }

    /// Adds a spawn, or replaces the one with the same id.
    pub fn set_spawn(&self, spawn: Spawn) -> Result<(), OperatorError> {
        self.0.spawns.set(spawn)
    }

    /// Removes the spawn with this id, if there is one, whether it came from the files or an operator.
    pub fn remove_spawn(&self, id: &str) -> Result<(), OperatorError> {
        self.0.spawns.remove(id)
    }

    /// Undoes every edit to this id, so that the world's files decide again.
    pub fn reset_spawn(&self, id: &str) -> Result<(), OperatorError> {
        self.0.spawns.reset(id)
    }

    /// Reads the world's directory again, and puts all of it in force or none. Nobody is disconnected. Returns the
    /// world's warnings. The error lists every problem, and each change that needs a restart.
    ///
    /// In a cluster every node reads its own directory, and they must all find the same files.
    pub fn reload(&self) -> Result<Vec<Problem>, OperatorError> {
        self.0.reloader.reload()
    }

    /// Carries out an action, and logs that `issuer` asked for it. Returns any new secret, backup's path or reload's
    /// report. Blocks until any change is on disk.
    pub fn perform(&self, issuer: &str, action: Action) -> Result<Option<String>, OperatorError> {
        perform::perform(&self.0, issuer, action)
    }

    /// Answers a query from the holder of the token named `issuer`. Blocks on the store and on other nodes.
    pub(crate) fn query(&self, issuer: &str, query: Query) -> Result<QueryResult, OperatorError> {
        query::answer(&self.0, issuer, query)
    }

    /// Runs `on.call`, and blocks until its changes are on disk.
    pub(crate) fn call(&self, issuer: &str, call: Call) -> CallResult {
        self.0.calls.make(issuer, call)
    }

    /// The name and the scope of a token; `None` if the token is not valid.
    pub(crate) fn find_token(&self, token: &str) -> Option<(String, TokenScope)> {
        self.0.tokens.find(token)
    }

    /// This server's metrics, in Prometheus's text format.
    pub(crate) fn metrics(&self) -> String {
        self.0.metrics.render()
    }

    /// The handler for what other nodes send to this one.
    pub(crate) fn cluster_handler(&self) -> Arc<impl NodeCallbacks + use<>> {
        Arc::new(ClusterHandler::new(self.0.clone()))
    }

    /// Takes the last steps of a start, which block on the store and on other nodes.
    pub(crate) fn finish_start(&self) -> Result<(), OperatorError> {
        let AdminServices { router, store, tokens, nodes, .. } = &*self.0;
        let identity = router.running_world().world().identity().into();
        store.command("", "", AdminCommand::World { identity })?;
        tokens.ensure_initial_token()?;
        match router.node() {
            Some(node) => nodes.change_map(&ClusterChange::SetState(node.id, NodeState::Open)),
            None => Ok(()),
        }
    }

    /// Adds the work that runs in the background to `tasks`.
    pub(crate) fn spawn_tasks(&self, tasks: &mut JoinSet<()>, watches_files: bool) {
        let AdminServices { router, backups, countdown, tokens, reloader, .. } = &*self.0;
        tasks.spawn(backups.clone().run_schedule());
        tasks.spawn(GuestExpiry::new(router).run());
        tasks.spawn(WebhookSender::new(router).run());
        tasks.spawn(countdown.clone().run());
        tasks.spawn(ThreadBalancer::new(router.clone()).run());
        if router.node().is_some() {
            tasks.spawn(NodeBalancer::new(router).run());
            tasks.spawn(tokens.clone().keep_refreshing());
        }
        if watches_files {
            tasks.spawn(reloader.clone().watch_files());
        }
    }
}
