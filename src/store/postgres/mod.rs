//! PostgreSQL as a backend. One node writes at a time, and each of its commits is fenced by its term.

mod certificate;
mod connection;
mod fault;
mod hosts;
mod logins;
mod passfile;
mod settings;
#[cfg(test)]
mod tests;
mod url;

use std::thread;
use std::time::{Duration, Instant};

use tokio_postgres::Row;

pub use self::connection::{Connection, Database};
pub use self::fault::Fault;
pub use self::logins::LoginUndo;
pub use self::settings::CONNECT_TIMEOUT;
use super::backend::{Backend, Direction, KeyScan, Records, Source, Visitor, Writes};
use super::directory::{FORMAT, OLDEST_FORMAT};
use super::{Done, StoreError};
use crate::model::NodeId;

const TIMEOUT: Duration = Duration::from_secs(10);
/// The timeout of a statement that reads or writes every record.
const LONG_TIMEOUT: Duration = Duration::from_secs(1800);
/// How long to watch for a running node, which touches the leases far more often than this.
const IDLE_WATCH: Duration = Duration::from_secs(3);
const ROWS_PER_PAGE: usize = 5000;

impl Database {
    /// Creates the SQL tables if they are missing, and checks the data's format.
    pub fn prepare(&self) -> Done {
        self.check_target_is_writable()?;
        let connection = self.connection(TIMEOUT);
        connection.query(include_str!("schema.sql"), vec![])?;
        check_format(&connection)
    }

    /// A connection for everyday statements.
    pub fn session(&self) -> Connection {
        self.connection(TIMEOUT)
    }

    /// Copies every record at one moment. Commits go on meanwhile.
    pub fn copy(&self) -> Result<Records, StoreError> {
        let connection = self.reader(LONG_TIMEOUT);
        check_format(&connection)?;
        let rows = connection.query("SELECT key, value FROM marchland_records", vec![])?;
        Ok(rows.into_iter().map(|row| (row.get(0), row.get(1))).collect())
    }

    /// Makes these the only records, unless a node has taken a lease since [`Database::check_idle`].
    /// A node that was only paused finds itself replaced.
    pub fn replace(&self, records: Records) -> Done {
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
            .connection(LONG_TIMEOUT)
            .query(REPLACE, vec![Box::new(keys), Box::new(values), Box::new(FORMAT.cast_signed())])?;
        if rows.is_empty() { Err(in_use()) } else { Ok(()) }
    }

    /// Fails if a node is running, and otherwise removes the leases of those that died. It goes by what changes while
    /// it watches, since the server's clock may have been set. A node that has lost NATS renews no lease, but still
    /// reads them.
    pub fn check_idle(&self) -> Done {
        const SIGNS: &str = "SELECT 'lease ' || xmin::text FROM marchland_leases
            UNION SELECT 'query ' || pid || query_start::text FROM pg_stat_activity
            WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename = session_user
                AND query LIKE '%FROM marchland_cluster%' AND query LIKE '%FROM marchland_leases%'";
        const CLEAR: &str = "DELETE FROM marchland_leases WHERE 'lease ' || xmin::text = ANY($1)";
        let connection = self.session();
        let signs = || -> Result<Vec<String>, StoreError> {
            Ok(connection.query(SIGNS, vec![])?.iter().map(|row| row.get(0)).collect())
        };
        let first = signs()?;
        let began = Instant::now();
        while !first.is_empty() && began.elapsed() < IDLE_WATCH {
            thread::sleep(IDLE_WATCH / 30);
            if signs()?.iter().any(|sign| !first.contains(sign)) {
                return Err(in_use());
            }
        }
        connection.query(CLEAR, vec![Box::new(first)]).map(drop)
    }
}

fn in_use() -> StoreError {
    StoreError::Postgres("a cluster is running on this database; stop all of its nodes first".into())
}

fn check_format(connection: &Connection) -> Done {
    let row = connection.query_one("SELECT format FROM marchland_cluster", vec![])?;
    let readable = OLDEST_FORMAT.cast_signed()..=FORMAT.cast_signed();
    match row.get::<_, Option<i32>>(0).filter(|found| !readable.contains(found)) {
        Some(found) => Err(StoreError::Postgres(format!(
            "the data has format {found}, and this version reads up to {FORMAT}; upgrade Marchland"
        ))),
        None => Ok(()),
    }
}

impl Source for Connection {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        let rows =
            self.query("SELECT value FROM marchland_records WHERE key = $1", vec![Box::new(key.to_vec())])?;
        Ok(rows.first().map(|row| row.get(0)))
    }

    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut Visitor<'_>) -> Done {
        const ASCENDING: &str =
            "SELECT key, value FROM marchland_records WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3";
        const DESCENDING: &str = "SELECT key, value FROM marchland_records WHERE key >= $1 AND key < $2 ORDER BY key DESC LIMIT $3";
        let statement = match scan.direction {
            Direction::Ascending => ASCENDING,
            Direction::Descending => DESCENDING,
        };
        let (mut low, high) = scan.bounds();
        // No table's letter is 0xFF.
        let mut high = high.unwrap_or_else(|| vec![u8::MAX]);
        let mut left = scan.limit;
        while left > 0 {
            let page_rows = left.min(ROWS_PER_PAGE);
            let rows = self.query(
                statement,
                vec![Box::new(low.clone()), Box::new(high.clone()), Box::new(page_rows as i64)],
            )?;
            for row in &rows {
                visit(row.get(0), row.get(1))?;
            }
            let Some(last): Option<&Row> = rows.get(page_rows - 1) else { break };
            match scan.direction {
                Direction::Ascending => low = [last.get(0), &[0][..]].concat(),
                Direction::Descending => high = last.get(0),
            }
            left -= page_rows;
        }
        Ok(())
    }
}

/// The backend of the one node that writes.
#[derive(Clone)]
pub struct Postgres {
    connection: Connection,
    node: NodeId,
    pub term: u64,
}

impl Postgres {
    /// Begins a term, if `node` is the leader. This waits for any commit of an earlier term and bars all later commits
    /// of that term, so it also settles a commit whose outcome is unknown.
    pub fn begin_term(connection: Connection, node: NodeId) -> Result<Self, StoreError> {
        const BEGIN: &str =
            "UPDATE marchland_cluster SET term = term + 1, format = $2 WHERE steward = $1 RETURNING term";
        let rows =
            connection.query(BEGIN, vec![Box::new(i64::from(node.0)), Box::new(FORMAT.cast_signed())])?;
        let term = rows.first().ok_or(StoreError::Fenced)?.get::<_, i64>(0).cast_unsigned();
        Ok(Self { connection, node, term })
    }
}

impl Source for Postgres {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        self.connection.get(key)
    }

    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut Visitor<'_>) -> Done {
        self.connection.scan_keys(scan, visit)
    }
}

impl Backend for Postgres {
    const CACHE_BYTES: usize = 128 << 20;

    fn share(&self) -> Box<dyn Source> {
        Box::new(self.connection.clone())
    }

    fn commit(&mut self, writes: Writes) -> Done {
        const COMMIT: &str = "WITH fence AS (
                SELECT 1 FROM marchland_cluster WHERE steward = $1 AND term = $2 FOR SHARE
            ), deleted AS (
                DELETE FROM marchland_records WHERE key = ANY($3) AND EXISTS (SELECT FROM fence)
            ), written AS (
                INSERT INTO marchland_records SELECT * FROM unnest($4::bytea[], $5::bytea[]) WHERE EXISTS (SELECT FROM fence)
                ON CONFLICT (key) DO UPDATE SET value = excluded.value
            ) SELECT 1 FROM fence";
        let deleted: Vec<_> =
            writes.iter().filter(|(_, value)| value.is_none()).map(|(key, _)| key.clone()).collect();
        let (keys, values): (Vec<_>, Vec<_>) =
            writes.iter().filter_map(|(key, value)| Some((key.clone(), value.clone()?))).unzip();
        let node = Box::new(i64::from(self.node.0));
        let term = Box::new(self.term.cast_signed());
        let rows = self
            .connection
            .query(COMMIT, vec![node, term, Box::new(deleted), Box::new(keys), Box::new(values)])?;
        rows.first().map(drop).ok_or(StoreError::Fenced)
    }
}
