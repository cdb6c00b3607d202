//! A connection to PostgreSQL that any thread can wait on, and that reconnects whenever it has failed.
//!
//! Every statement is a transaction by itself. So a node that freezes holds no lock.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Row, Statement};

use super::database::Database;
use super::fault::{Fault, QueryFailure};
use super::hosts::{ConnectRequest, Socket};
use super::settings::{CONNECT_TIMEOUT, TargetSessionAttrs};
use crate::store::StoreError;

/// A connection that has been idle this long is pinged before it is used, in case a NAT has dropped it.
const PING_AFTER_IDLE: Duration = Duration::from_secs(2);
const PING_TIMEOUT: Duration = Duration::from_secs(1);
/// The session's settings. Whatever the database's defaults, an answer must mean that the commit is on disk, and a
/// fence must see the latest term. The keepalives let the server free the connections of a node that has vanished.
const SESSION_SETTINGS: &str = "SET default_transaction_isolation = 'read committed';
    SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

pub type Parameters = Vec<Box<dyn ToSql + Send + Sync>>;
type QueryResult = Result<Vec<Row>, StoreError>;

/// A handle to a connection, whose clones take turns on one socket. Each caller waits, which bounds the queue.
#[derive(Clone)]
pub struct Connection {
    queries: UnboundedSender<Query>,
    status: watch::Receiver<Status>,
}

#[derive(Default)]
struct Status {
    /// When the statement that is under way was begun.
    busy_since: Option<Instant>,
    last_fault: Option<Fault>,
}

impl Connection {
    /// Starts the thread that serves a new connection.
    pub(super) fn spawn(database: Database, target: TargetSessionAttrs, timeout: Duration) -> Self {
        let (queries, queue) = unbounded_channel();
        let (status_sender, status) = watch::channel(Status::default());
        let worker = Worker { database, target, timeout, session: None };
        // If the thread cannot be made, each query says so.
        thread::Builder::new()
            .name("postgres".into())
            .spawn(move || {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
                runtime.map(|runtime| runtime.block_on(worker.serve(queue, status_sender)))
            })
            .ok();
        Self { queries, status }
    }

    pub fn query(&self, sql: &'static str, parameters: Parameters) -> QueryResult {
        let (reply, rows) = mpsc::channel();
        self.queries.send(Query { sql, parameters, reply }).ok();
        rows.recv()
            .unwrap_or_else(|_| Err(StoreError::Postgres("cannot start a thread for the connection".into())))
    }

    /// Runs a statement that gives one row.
    pub fn query_one(&self, sql: &'static str, parameters: Parameters) -> Result<Row, StoreError> {
        self.query(sql, parameters)?
            .pop()
            .ok_or_else(|| StoreError::Damaged("marchland_cluster has lost its row".into()))
    }

    /// How long the statement that is under way has taken so far.
    pub fn busy_for(&self) -> Duration {
        self.status.borrow().busy_since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    /// The kind of the connection's most recent failure.
    pub fn last_fault(&self) -> Fault {
        self.status.borrow().last_fault.unwrap_or(Fault::Unreachable)
    }
}

struct Query {
    sql: &'static str,
    parameters: Parameters,
    reply: mpsc::Sender<QueryResult>,
}

/// The thread behind a [`Connection`].
struct Worker {
    database: Database,
    target: TargetSessionAttrs,
    timeout: Duration,
    session: Option<PostgresSession>,
}

impl Worker {
    async fn serve(mut self, mut queue: UnboundedReceiver<Query>, status_sender: watch::Sender<Status>) {
        let database = self.database.clone();
        while let Some(Query { sql, parameters, reply }) = queue.recv().await {
            status_sender.send_modify(|status| status.busy_since = Some(Instant::now()));
            let rows = tokio::select! {
                biased;
                () = database.deadline_passed() => {
                    Err(QueryFailure::new(Fault::Unreachable, "no answer came before the server had to stop"))
                }
                rows = self.run(sql, &parameters) => rows,
            };
            status_sender.send_modify(|status| {
                status.busy_since = None;
                status.last_fault = rows.as_ref().err().map(|failure| failure.fault).or(status.last_fault);
            });
            reply.send(rows.map_err(|failure| StoreError::Postgres(failure.cause))).ok();
        }
    }

    async fn run(&mut self, sql: &'static str, parameters: &Parameters) -> Result<Vec<Row>, QueryFailure> {
        let mut session = match self.live_session().await {
            Some(session) => session,
            None => self.connect().await?,
        };
        let primary_changed = self.database.hosts.wait_for_other_timeline(session.socket.timeline);
        let rows = tokio::select! {
            biased;
            rows = timeout(self.timeout, session.run(sql, parameters, self.timeout)) => rows.map_err(|_| {
                let waited = humantime::format_duration(self.timeout);
                QueryFailure::new(Fault::Stalled, format!("no answer came in {waited}"))
            })??,
            () = primary_changed => return Err(QueryFailure::new(Fault::Unreachable, "a standby has been promoted")),
        };
        session.last_used = Some(Instant::now());
        self.session = Some(session);
        Ok(rows)
    }

    async fn live_session(&mut self) -> Option<PostgresSession> {
        let session = self.session.take().filter(|session| !session.socket.client.is_closed())?;
        if self.database.hosts.wait_for_other_timeline(session.socket.timeline).now_or_never().is_some() {
            return None;
        }
        if session.last_used.is_some_and(|last_used| last_used.elapsed() >= PING_AFTER_IDLE) {
            timeout(PING_TIMEOUT, session.socket.client.batch_execute("")).await.ok()?.ok()?;
        }
        Some(session)
    }

    async fn connect(&self) -> Result<PostgresSession, QueryFailure> {
        let Database { hosts, is_node, .. } = &self.database;
        let settings = &hosts.settings;
        let default_name = if *is_node { "marchland node" } else { "marchland" };
        let request = ConnectRequest {
            target: self.target,
            application_name: settings.application_name.as_deref().unwrap_or(default_name),
            timeout: settings.connect_timeout.min(if *is_node { CONNECT_TIMEOUT } else { Duration::MAX }),
        };
        Ok(PostgresSession {
            socket: hosts.connect(request).await?,
            prepared: BTreeMap::new(),
            last_used: None,
        })
    }
}

struct PostgresSession {
    socket: Socket,
    prepared: BTreeMap<&'static str, Statement>,
    /// When the last statement ended.
    last_used: Option<Instant>,
}

impl PostgresSession {
    async fn run(
        &mut self,
        sql: &'static str,
        parameters: &Parameters,
        timeout: Duration,
    ) -> Result<Vec<Row>, tokio_postgres::Error> {
        let client = &self.socket.client;
        if self.last_used.is_none() {
            // Without a lock timeout, each abandoned statement would go on waiting on the server, and use up a
            // connection.
            client
                .batch_execute(&format!("SET lock_timeout = {}; {SESSION_SETTINGS}", timeout.as_millis()))
                .await?;
        }
        if !self.prepared.contains_key(sql) {
            self.prepared.insert(sql, client.prepare(sql).await?);
        }
        let parameters: Vec<_> =
            parameters.iter().map(|parameter| &**parameter as &(dyn ToSql + Sync)).collect();
        client.query(&self.prepared[sql], &parameters).await
    }
}
