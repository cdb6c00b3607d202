//! The store of a node. Only the leader's store is open, and any other node passes its requests on.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{mem, thread};

use tracing::{info, warn};

use super::Node;
use crate::model::{
    AdminCommand, Envelope, LoginOutcome, LoginRefusal, RequestId, SessionId, SpawnCatalog, ToSession,
    ToStore, WorldRules,
};
use crate::store::postgres::{Connection, LoginRollback, Postgres};
use crate::store::{
    AdminOutcome, Backend, KeyValueStore, NodeList, RecordPages, RecordSource, Store, StoreError,
};

/// How long requests are dropped after a failure. Their senders ask again.
const RETRY_PAUSE: Duration = Duration::from_millis(200);
/// A leader that has been fenced off gives its cluster map this long to catch up.
const FENCED_PAUSE: Duration = Duration::from_millis(10);
/// How often an empty commit shows whether PostgreSQL takes one, even if nobody is playing.
const PROBE_EVERY: Duration = Duration::from_secs(1);
/// The timeout of one read by the authenticator or an operator. A login waits for such a read.
const READ_TIMEOUT: Duration = Duration::from_secs(3);

pub struct LeaderStore {
    node: Node,
    ledger_lines: u64,
    reader: Connection,
    /// The world's NPCs and spawns, to sync whenever the store opens.
    spawn_content: Option<(SpawnCatalog, Arc<dyn WorldRules>)>,
    open_store: Option<OpenStore>,
    /// The cluster map's `leader_since_version` when the store was last used.
    leader_since_version: u64,
    /// The last failure, while it lasts.
    last_failure: Option<(Instant, String)>,
    /// Logins that were refused, and may have been committed all the same.
    logins_to_undo: Vec<LoginRollback>,
    /// The messages that undoing those logins has produced.
    undo_envelopes: Vec<Envelope>,
}

struct OpenStore {
    store: KeyValueStore<Postgres>,
    /// The store's own backend, for the empty commits.
    probe_backend: Postgres,
    last_probe_at: Instant,
    /// The list of nodes that the store was last given.
    node_list: NodeList,
    is_synced: bool,
}

/// Tells a session that the store is down, and to try again.
pub(super) fn refuse_login(session: SessionId, request_id: RequestId) -> Envelope {
    Envelope::Session(session, ToSession::Login(request_id, LoginOutcome::Refused(LoginRefusal::Unavailable)))
}

impl LeaderStore {
    pub fn new(node: Node, ledger_lines: u64) -> Self {
        Self {
            reader: node.database.reader(READ_TIMEOUT),
            node,
            ledger_lines,
            spawn_content: None,
            open_store: None,
            leader_since_version: 0,
            last_failure: None,
            logins_to_undo: Vec::new(),
            undo_envelopes: Vec::new(),
        }
    }

    /// Runs `act` on the store, and opens the store first if need be. A store's memory cannot be trusted after a
    /// failure, so the next use begins a new term.
    fn with_open_store<T>(
        &mut self,
        act: impl FnOnce(&mut KeyValueStore<Postgres>) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let cluster_map = self.node.cluster_map();
        if mem::replace(&mut self.leader_since_version, cluster_map.leader_since_version)
            != cluster_map.leader_since_version
        {
            // Another leader may have let those logins in since.
            self.logins_to_undo.clear();
            self.open_store = None;
            self.last_failure = None;
            self.node.health.set_store_failing(false);
        }
        if cluster_map.leader != self.node.id {
            return Err(StoreError::Fenced);
        } else if let Some((_, cause)) =
            self.last_failure.as_ref().filter(|(at, _)| at.elapsed() < RETRY_PAUSE)
        {
            return Err(StoreError::Postgres(cause.clone()));
        }
        let outcome = self
            .ensure_store_open(cluster_map.node_list())
            .and_then(|mut open| Ok((act(&mut open.store)?, open)));
        match &outcome {
            Err(StoreError::Postgres(cause)) => {
                self.last_failure = Some((Instant::now(), cause.clone()));
                if !self.node.health.set_store_failing(true) {
                    warn!(
                        cause,
                        "the store is down; logins are refused, and item changes wait or are refused"
                    );
                }
            }
            Err(_) => thread::sleep(FENCED_PAUSE),
            Ok(_) => {
                self.last_failure = None;
                self.node.health.set_store_failing(false);
            }
        }
        outcome.map(|(value, open)| {
            self.open_store = Some(open);
            value
        })
    }

    fn ensure_store_open(&mut self, node_list: NodeList) -> Result<OpenStore, StoreError> {
        let mut open = match self.open_store.take() {
            Some(open) => open,
            None => {
                let probe_backend = Postgres::begin_term(self.node.writer.clone(), self.node.id)?;
                let term = probe_backend.term;
                let store =
                    KeyValueStore::open(probe_backend.clone(), self.ledger_lines, term, Some(&node_list))?;
                info!(term, "this node runs the store");
                OpenStore {
                    store,
                    probe_backend,
                    last_probe_at: Instant::now(),
                    node_list: node_list.clone(),
                    is_synced: false,
                }
            }
        };
        if open.node_list != node_list {
            open.store.set_node_list(&node_list)?;
        }
        if let Some((catalog, rules)) = self.spawn_content.as_ref().filter(|_| !open.is_synced) {
            open.store.sync_world(catalog.clone(), rules.clone())?;
        }
        while let Some(undo) = self.logins_to_undo.last() {
            self.undo_envelopes.extend(undo.apply(&mut open.store)?);
            self.logins_to_undo.pop();
        }
        if open.last_probe_at.elapsed() >= PROBE_EVERY {
            // An empty commit locks the fence's row, and the lock is written to the log and to a synchronous standby.
            open.probe_backend.commit([].into())?;
            open.last_probe_at = Instant::now();
        }
        Ok(OpenStore { node_list, is_synced: true, ..open })
    }

    /// Refuses the new guests of a commit that was so slow that their sessions may have been refused already. If
    /// such a guest stayed, its name would be taken by an account whose secret nobody knows.
    fn refuse_late_guests(&mut self, undos: Vec<LoginRollback>, envelopes: &mut Vec<Envelope>) {
        for undo in undos.into_iter().filter(|undo| undo.creates_guest) {
            envelopes.retain(|envelope| !matches!(envelope, Envelope::Session(_, ToSession::Login(request_id, _)) if *request_id == undo.request_id));
            envelopes.push(refuse_login(undo.session, undo.request_id));
            self.logins_to_undo.push(undo);
        }
    }
}

impl Store for LeaderStore {
    /// Keeps the catalog, to be synced before the next commit.
    fn sync_world(&mut self, catalog: SpawnCatalog, rules: Arc<dyn WorldRules>) -> Result<(), StoreError> {
        self.spawn_content = Some((catalog, rules));
        if let Some(open) = &mut self.open_store {
            open.is_synced = false;
        }
        Ok(())
    }

    fn execute(&mut self, mut requests: Vec<ToStore>) -> Result<Vec<Envelope>, StoreError> {
        // Drop the logins that were waiting when some were refused, because they may be among those. If not, their
        // sessions ask again.
        let refusal_ms = self.node.health.last_login_refusal_ms();
        requests
            .retain(|request| !matches!(request, ToStore::Login(login) if Some(login.at_ms) <= refusal_ms));

        let mut undos = Vec::new();
        let outcome = self.with_open_store(|store| {
            for request in &requests {
                if let ToStore::Login(login) = request {
                    undos.push(LoginRollback::plan(store, login)?);
                }
            }
            store.execute(requests.clone())
        });
        let mut envelopes = mem::take(&mut self.undo_envelopes);
        match outcome {
            Ok(answers) => {
                envelopes.extend(answers);
                if self.node.health.last_login_refusal_ms() != refusal_ms {
                    self.refuse_late_guests(undos, &mut envelopes);
                }
            }
            Err(StoreError::Fenced) => envelopes.extend(requests.into_iter().map(Envelope::Store)),
            // Sending a login again has the node refuse it, now that the store is known to be down.
            Err(error) if error.is_temporary() => {
                self.logins_to_undo.extend(undos);
                let logins = requests.into_iter().filter(|request| matches!(request, ToStore::Login(_)));
                envelopes.extend(logins.map(Envelope::Store));
            }
            Err(error) => return Err(error),
        }
        Ok(envelopes)
    }

    fn admin_command(
        &mut self,
        command: AdminCommand,
        by: &str,
        at_ms: u64,
    ) -> Result<(AdminOutcome, Vec<Envelope>), StoreError> {
        match self.with_open_store(|store| store.admin_command(command, by, at_ms)) {
            Err(StoreError::Fenced) => Ok((AdminOutcome::NotLeader, Vec::new())),
            outcome => outcome,
        }
    }

    fn instance_count(&self) -> usize {
        self.open_store.as_ref().map_or(0, |open| open.store.instance_count())
    }

    fn reader(&self) -> Box<dyn RecordSource> {
        Box::new(self.reader.clone())
    }

    fn snapshot(&self) -> Result<RecordPages, StoreError> {
        self.node.database.snapshot()
    }
}
