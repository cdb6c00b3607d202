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
use super::fault::{Failure, Fault};
use super::hosts::{Request, Socket};
use super::settings::{CONNECT_TIMEOUT, Target};
use crate::store::StoreError;

/// A connection that has been idle this long is pinged before it is used, in case a NAT has dropped it.
const IDLE: Duration = Duration::from_secs(2);
const PING_TIMEOUT: Duration = Duration::from_secs(1);
/// The session's settings. Whatever the database's defaults, an answer must mean that the commit is on disk, and a
/// fence must see the latest term. The keepalives let the server free the connections of a node that has vanished.
const SETTINGS: &str = "SET default_transaction_isolation = 'read committed';
    SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

pub type Parameters = Vec<Box<dyn ToSql + Send + Sync>>;
type Rows = Result<Vec<Row>, StoreError>;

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
    pub(super) fn spawn(database: Database, target: Target, timeout: Duration) -> Self {
        let (queries, queue) = unbounded_channel();
        let (report, status) = watch::channel(Status::default());
        let worker = Worker { database, target, timeout, session: None };
        // If the thread cannot be made, each query says so.
        thread::Builder::new()
            .name("postgres".into())
            .spawn(move || {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
                runtime.map(|runtime| runtime.block_on(worker.serve(queue, report)))
            })
            .ok();
        Self { queries, status }
    }

    pub fn query(&self, sql: &'static str, parameters: Parameters) -> Rows {
        let (answer, rows) = mpsc::channel();
        self.queries.send(Query { sql, parameters, answer }).ok();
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
    answer: mpsc::Sender<Rows>,
}

/// The thread behind a [`Connection`].
struct Worker {
    database: Database,
    target: Target,
    timeout: Duration,
    session: Option<Session>,
}

impl Worker {
    async fn serve(mut self, mut queue: UnboundedReceiver<Query>, report: watch::Sender<Status>) {
        let database = self.database.clone();
        while let Some(Query { sql, parameters, answer }) = queue.recv().await {
            report.send_modify(|status| status.busy_since = Some(Instant::now()));
            let rows = tokio::select! {
                biased;
                () = database.given_up() => {
                    Err(Failure::new(Fault::Unreachable, "no answer came before the server had to stop"))
                }
                rows = self.run(sql, &parameters) => rows,
            };
            report.send_modify(|status| {
                status.busy_since = None;
                status.last_fault = rows.as_ref().err().map(|failure| failure.fault).or(status.last_fault);
            });
            answer.send(rows.map_err(|failure| StoreError::Postgres(failure.cause))).ok();
        }
    }

    async fn run(&mut self, sql: &'static str, parameters: &Parameters) -> Result<Vec<Row>, Failure> {
        let mut session = match self.live_session().await {
            Some(session) => session,
            None => self.connect().await?,
        };
        let superseded = self.database.hosts.superseded(session.socket.timeline);
        let rows = tokio::select! {
            biased;
            rows = timeout(self.timeout, session.run(sql, parameters, self.timeout)) => rows.map_err(|_| {
                let waited = humantime::format_duration(self.timeout);
                Failure::new(Fault::Stalled, format!("no answer came in {waited}"))
            })??,
            () = superseded => return Err(Failure::new(Fault::Unreachable, "a standby has been promoted")),
        };
        session.used = Some(Instant::now());
        self.session = Some(session);
        Ok(rows)
    }

    async fn live_session(&mut self) -> Option<Session> {
        let session = self.session.take().filter(|session| !session.socket.client.is_closed())?;
        if self.database.hosts.superseded(session.socket.timeline).now_or_never().is_some() {
            return None;
        }
        if session.used.is_some_and(|used| used.elapsed() >= IDLE) {
            timeout(PING_TIMEOUT, session.socket.client.batch_execute("")).await.ok()?.ok()?;
        }
        Some(session)
    }

    async fn connect(&self) -> Result<Session, Failure> {
        let Database { hosts, is_node, .. } = &self.database;
        let settings = &hosts.settings;
        let usual_name = if *is_node { "marchland node" } else { "marchland" };
        let request = Request {
            target: self.target,
            application_name: settings.application_name.as_deref().unwrap_or(usual_name),
            timeout: settings.connect_timeout.min(if *is_node { CONNECT_TIMEOUT } else { Duration::MAX }),
        };
        Ok(Session { socket: hosts.connect(request).await?, prepared: BTreeMap::new(), used: None })
    }
}

struct Session {
    socket: Socket,
    prepared: BTreeMap<&'static str, Statement>,
    /// When the last statement ended.
    used: Option<Instant>,
}

impl Session {
    async fn run(
        &mut self,
        sql: &'static str,
        parameters: &Parameters,
        timeout: Duration,
    ) -> Result<Vec<Row>, tokio_postgres::Error> {
        let client = &self.socket.client;
        if self.used.is_none() {
            // Without a lock timeout, each abandoned statement would go on waiting on the server, and use up a
            // connection.
            client.batch_execute(&format!("SET lock_timeout = {}; {SETTINGS}", timeout.as_millis())).await?;
        }
        if !self.prepared.contains_key(sql) {
            self.prepared.insert(sql, client.prepare(sql).await?);
        }
        let parameters: Vec<_> =
            parameters.iter().map(|parameter| &**parameter as &(dyn ToSql + Sync)).collect();
        client.query(&self.prepared[sql], &parameters).await
    }
}
