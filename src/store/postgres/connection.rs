//! A connection to PostgreSQL that any thread can wait on, and that is made again whenever it has failed.
//!
//! Every statement is a transaction by itself. So a node that freezes holds no lock.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::mpsc;
use std::time::Duration;
use std::{iter, thread};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, Config, Row, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::net::Endpoint;
use crate::store::StoreError;

const CONNECT_PATIENCE: Duration = Duration::from_secs(3);
/// What a node's connections are called in `pg_stat_activity`.
pub const NODE_APPLICATION: &str = "marchland node";
/// An answer must mean that the commit is on disk, and a fence must see the latest term, whatever the database's defaults.
const SETTINGS: &str = "SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

pub type Parameters = Vec<Box<dyn ToSql + Send + Sync>>;
type Rows = Result<Vec<Row>, StoreError>;

/// All that it takes to connect.
#[derive(Clone)]
pub struct Database {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Database {
    pub fn new(endpoint: &Endpoint) -> Result<Self, StoreError> {
        // A certificate is always verified in full, which is what these two ask for.
        let url = endpoint
            .url
            .replace("sslmode=verify-full", "sslmode=require")
            .replace("sslmode=verify-ca", "sslmode=require");
        let unusable = |cause| {
            StoreError::Postgres(format!(
                "the URL must be like postgres://user:password@host/database{cause}"
            ))
        };
        if !["postgres://", "postgresql://"].iter().any(|scheme| url.starts_with(scheme)) {
            return Err(unusable(String::new()));
        }
        let mut config: Config = url.parse().map_err(|error| unusable(format!(": {}", explain(&error))))?;
        let is_secure = endpoint.authorities.is_some() || config.get_ssl_mode() == SslMode::Require;
        config.ssl_mode(if is_secure { SslMode::Require } else { SslMode::Disable });
        config.connect_timeout(CONNECT_PATIENCE).application_name("marchland");
        Ok(Self { config, tls: MakeRustlsConnect::new(endpoint.tls().map_err(StoreError::Postgres)?) })
    }

    pub fn for_node(mut self) -> Self {
        self.config.application_name(NODE_APPLICATION);
        self
    }

    /// It connects when it is first used. A statement that takes longer than `patience` fails, and may still take effect.
    pub fn connection(&self, patience: Duration) -> Connection {
        let ((queries, queue), database) = (unbounded_channel(), self.clone());
        // If the thread cannot be made, each query says so.
        thread::Builder::new()
            .name("postgres".into())
            .spawn(move || {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
                runtime.map(|runtime| runtime.block_on(database.serve(queue, patience)))
            })
            .ok();
        Connection(queries)
    }

    async fn serve(self, mut queue: UnboundedReceiver<Query>, patience: Duration) {
        let mut kept = None;
        while let Some(Query { sql, parameters, answer }) = queue.recv().await {
            let run = async {
                let mut session = match kept.take().filter(|session: &Session| !session.client.is_closed()) {
                    Some(session) => session,
                    None => self.connect(patience).await?,
                };
                let rows = session.run(sql, &parameters).await?;
                kept = Some(session);
                Ok(rows)
            };
            let rows = match tokio::time::timeout(patience, run).await {
                Ok(rows) => rows.map_err(|error| explain(&error)),
                Err(_) => Err(format!("no answer came in {}", humantime::format_duration(patience))),
            };
            answer.send(rows.map_err(StoreError::Postgres)).ok();
        }
    }

    async fn connect(&self, patience: Duration) -> Result<Session, tokio_postgres::Error> {
        let ((client, socket), mut driver) = (self.config.connect(self.tls.clone()).await?, JoinSet::new());
        driver.spawn(async { drop(socket.await) });
        // Otherwise each statement that was given up on would go on waiting there, and use up a connection.
        client.batch_execute(&format!("SET lock_timeout = {}; {SETTINGS}", patience.as_millis())).await?;
        Ok(Session { client, prepared: BTreeMap::new(), _driver: driver })
    }
}

/// Its clones take turns on one socket. Each caller waits, which bounds the queue.
#[derive(Clone)]
pub struct Connection(UnboundedSender<Query>);

impl Connection {
    pub fn query(&self, sql: &'static str, parameters: Parameters) -> Rows {
        let (answer, rows) = mpsc::channel();
        self.0.send(Query { sql, parameters, answer }).ok();
        rows.recv()
            .unwrap_or_else(|_| Err(StoreError::Postgres("cannot start a thread for the connection".into())))
    }

    /// For a statement that gives one row.
    pub fn query_one(&self, sql: &'static str, parameters: Parameters) -> Result<Row, StoreError> {
        self.query(sql, parameters)?
            .pop()
            .ok_or_else(|| StoreError::Damaged("marchland_cluster has lost its row".into()))
    }
}

struct Query {
    sql: &'static str,
    parameters: Parameters,
    answer: mpsc::Sender<Rows>,
}

struct Session {
    client: Client,
    prepared: BTreeMap<&'static str, Statement>,
    /// Dropping it closes the socket.
    _driver: JoinSet<()>,
}

impl Session {
    async fn run(
        &mut self,
        sql: &'static str,
        parameters: &Parameters,
    ) -> Result<Vec<Row>, tokio_postgres::Error> {
        if !self.prepared.contains_key(sql) {
            self.prepared.insert(sql, self.client.prepare(sql).await?);
        }
        let parameters: Vec<_> =
            parameters.iter().map(|parameter| &**parameter as &(dyn ToSql + Sync)).collect();
        self.client.query(&self.prepared[sql], &parameters).await
    }
}

fn explain(error: &tokio_postgres::Error) -> String {
    match error.as_db_error() {
        Some(error) if *error.code() == SqlState::UNDEFINED_TABLE => {
            "the database has no Marchland data".into()
        }
        Some(error) => error.message().into(),
        None => {
            let causes = iter::successors(Some(error as &dyn Error), |error| (*error).source());
            causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
        }
    }
}
