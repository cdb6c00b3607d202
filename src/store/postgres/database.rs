//! A PostgreSQL database as a whole: opening connections to it, and preparing, copying or replacing its data.

use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, thread};

use tokio::sync::watch;
use tokio::time::sleep_until;

use super::connection::Connection;
use super::hosts::Hosts;
use super::settings::{Settings, TargetSessionAttrs};
use super::url::Environment;
use crate::endpoint::Endpoint;
use crate::store::backend::{RecordPages, collect_pages};
use crate::store::data_directory::{FORMAT_VERSION, OLDEST_FORMAT_VERSION};
use crate::store::{Records, StoreError, StoreResult};

const STATEMENT_TIMEOUT: Duration = Duration::from_secs(10);
/// The timeout of a statement that reads or writes every record.
const BULK_STATEMENT_TIMEOUT: Duration = Duration::from_secs(1800);
/// How long to watch for a running node, which touches the leases far more often than this.
const ACTIVITY_WATCH_PERIOD: Duration = Duration::from_secs(3);

/// Everything that is needed to connect to a database.
#[derive(Clone)]
pub struct Database {
    pub(super) hosts: Arc<Hosts>,
    pub(super) is_node: bool,
    /// The time after which every statement fails.
    deadline: watch::Sender<Option<Instant>>,
}

impl Database {
    pub fn new(endpoint: &Endpoint) -> Result<Self, StoreError> {
        Self::with_environment(endpoint, &|name| env::var(name).ok())
    }

    pub fn with_environment(endpoint: &Endpoint, environment: Environment<'_>) -> Result<Self, StoreError> {
        let settings = Settings::new(endpoint, environment).map_err(StoreError::Postgres)?;
        Ok(Self { hosts: Arc::new(Hosts::new(settings)), is_node: false, deadline: watch::Sender::new(None) })
    }

    /// Limits the wait for a host to `CONNECT_TIMEOUT`, because other nodes wait no longer for this node's lease.
    pub fn for_node(self) -> Self {
        Self { is_node: true, ..self }
    }

    /// Sets a deadline after which every statement of every connection fails at once.
    pub fn set_deadline(&self, deadline: Instant) {
        self.deadline.send_replace(Some(deadline));
    }

    /// A connection to a server that takes writes. It connects when it is first used. A statement that takes longer
    /// than `timeout` fails, and may still take effect.
    pub fn connection(&self, timeout: Duration) -> Connection {
        Connection::spawn(self.clone(), TargetSessionAttrs::ReadWrite, timeout)
    }

    /// Returns a connection for reading. A process that writes reads from its primary, and any other reads where the
    /// URL says.
    pub fn reader(&self, timeout: Duration) -> Connection {
        let target =
            if self.hosts.knows_primary() { TargetSessionAttrs::Primary } else { self.hosts.settings.target };
        Connection::spawn(self.clone(), target, timeout)
    }

    fn check_target_is_writable(&self) -> Result<(), StoreError> {
        match self.hosts.settings.target {
            TargetSessionAttrs::Any | TargetSessionAttrs::ReadWrite | TargetSessionAttrs::Primary => Ok(()),
            TargetSessionAttrs::ReadOnly
            | TargetSessionAttrs::Standby
            | TargetSessionAttrs::PreferStandby => Err(StoreError::Postgres(
                "this writes to the database, so target_session_attrs must be any, read-write or primary"
                    .into(),
            )),
        }
    }

    pub(super) async fn deadline_passed(&self) {
        let deadline = self.deadline.subscribe().wait_for(Option::is_some).await.ok().and_then(|it| *it);
        sleep_until(deadline.expect("the sender is this database's own").into()).await;
    }

    /// Creates the SQL tables if they are missing, and checks the data's format.
    pub fn ensure_schema(&self) -> StoreResult {
        self.check_target_is_writable()?;
        let connection = self.connection(STATEMENT_TIMEOUT);
        connection.query(include_str!("schema.sql"), vec![])?;
        check_format(&connection)
    }

    /// A connection for everyday statements.
    pub fn default_connection(&self) -> Connection {
        self.connection(STATEMENT_TIMEOUT)
    }

    /// Begins a copy of every record at one moment, on a connection of its own.
    pub fn snapshot(&self) -> Result<RecordPages, StoreError> {
        let connection = self.reader(BULK_STATEMENT_TIMEOUT);
        check_format(&connection)?;
        connection.snapshot()
    }

    /// Reads every record at one moment into memory.
    pub fn copy(&self) -> Result<Records, StoreError> {
        collect_pages(self.snapshot()?)
    }

    /// Makes these the only records, unless a node has taken a lease since [`Database::check_no_node_is_running`].
    /// A node that was only paused finds itself replaced.
    pub fn replace(&self, records: Records) -> StoreResult {
        const REPLACE: &str = "WITH idle AS (
                UPDATE marchland_cluster SET format = $3, steward = 0, version = version + 1, chart = ''
                WHERE NOT EXISTS (SELECT FROM marchland_leases) RETURNING 1
            ), new AS (
                SELECT * FROM unnest($1::bytea[], $2::bytea[]) AS new (key, value) WHERE EXISTS (SELECT FROM idle)
            ), deleted AS (
                DELETE FROM marchland_records old
                WHERE EXISTS (SELECT FROM idle) AND NOT EXISTS (SELECT FROM new WHERE new.key = old.key)
            ), written AS (
                INSERT INTO marchland_records SELECT * FROM new ON CONFLICT (key) DO UPDATE SET value = excluded.value
            ) SELECT 1 FROM idle";
        let (keys, values): (Vec<_>, Vec<_>) = records.into_iter().unzip();
        let rows = self
            .connection(BULK_STATEMENT_TIMEOUT)
            .query(REPLACE, vec![Box::new(keys), Box::new(values), Box::new(FORMAT_VERSION.cast_signed())])?;
        if rows.is_empty() { Err(cluster_running_error()) } else { Ok(()) }
    }

    /// Fails if a node is running, and otherwise removes the leases of those that died. It goes by what changes while
    /// it watches, since the server's clock may have been set. A node that has lost NATS renews no lease, but still
    /// reads them.
    pub fn check_no_node_is_running(&self) -> StoreResult {
        const NODE_ACTIVITY: &str = "SELECT 'lease ' || xmin::text FROM marchland_leases
            UNION SELECT 'query ' || pid || query_start::text FROM pg_stat_activity
            WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename = session_user
                AND query LIKE '%FROM marchland_cluster%' AND query LIKE '%FROM marchland_leases%'";
        const DELETE_DEAD_LEASES: &str =
            "DELETE FROM marchland_leases WHERE 'lease ' || xmin::text = ANY($1)";
        let connection = self.default_connection();
        let read_activity = || -> Result<Vec<String>, StoreError> {
            Ok(connection.query(NODE_ACTIVITY, vec![])?.iter().map(|row| row.get(0)).collect())
        };
        let initial_activity = read_activity()?;
        let began = Instant::now();
        while !initial_activity.is_empty() && began.elapsed() < ACTIVITY_WATCH_PERIOD {
            thread::sleep(ACTIVITY_WATCH_PERIOD / 30);
            if read_activity()?.iter().any(|activity| !initial_activity.contains(activity)) {
                return Err(cluster_running_error());
            }
        }
        connection.query(DELETE_DEAD_LEASES, vec![Box::new(initial_activity)]).map(drop)
    }
}

fn cluster_running_error() -> StoreError {
    StoreError::Postgres("a cluster is running on this database; stop all of its nodes first".into())
}

fn check_format(connection: &Connection) -> StoreResult {
    let row = connection.query_one("SELECT format FROM marchland_cluster", vec![])?;
    let readable = OLDEST_FORMAT_VERSION.cast_signed()..=FORMAT_VERSION.cast_signed();
    match row.get::<_, Option<i32>>(0).filter(|found| !readable.contains(found)) {
        Some(found) => Err(StoreError::Postgres(format!(
            "the data has format {found}, and this version reads up to {FORMAT_VERSION}; upgrade Marchland"
        ))),
        None => Ok(()),
    }
}
