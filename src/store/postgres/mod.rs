//! PostgreSQL as a backend. One node writes at a time, and each of its commits is fenced by its term.

mod certificate;
mod connection;
mod database;
mod fault;
mod hosts;
mod login_rollback;
mod passfile;
mod settings;
#[cfg(test)]
mod tests;
mod url;

use tokio_postgres::Row;

pub use self::connection::Connection;
pub use self::database::Database;
pub use self::fault::Fault;
pub use self::login_rollback::LoginRollback;
pub use self::settings::CONNECT_TIMEOUT;
use super::backend::{Backend, Direction, KeyScan, RecordPages, RecordSource, ScanVisitor, WriteBatch};
use super::data_directory::FORMAT_VERSION;
use super::{StoreError, StoreResult};
use crate::model::NodeId;

const ROWS_PER_PAGE: usize = 5000;

impl Connection {
    /// Copies every record at one moment into a cursor on the server, which holds no lock. A connection has one cursor.
    fn snapshot(&self) -> Result<RecordPages, StoreError> {
        const DECLARE: &str = "DECLARE snapshot NO SCROLL CURSOR WITH HOLD FOR SELECT key, value FROM marchland_records ORDER BY key";
        self.query("CLOSE ALL", vec![])?;
        self.query(DECLARE, vec![])?;
        let connection = self.clone();
        let next_page = move || match connection.query("FETCH 500 FROM snapshot", vec![]) {
            Ok(rows) if rows.is_empty() => None,
            rows => Some(rows.map(|rows| rows.iter().map(|row| (row.get(0), row.get(1))).collect())),
        };
        Ok(Box::new(std::iter::from_fn(next_page)))
    }
}

impl RecordSource for Connection {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        let rows =
            self.query("SELECT value FROM marchland_records WHERE key = $1", vec![Box::new(key.to_vec())])?;
        Ok(rows.first().map(|row| row.get(0)))
    }

    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut ScanVisitor<'_>) -> StoreResult {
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
        let mut remaining = scan.limit;
        while remaining > 0 {
            let page_rows = remaining.min(ROWS_PER_PAGE);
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
            remaining -= page_rows;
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
        let rows = connection
            .query(BEGIN, vec![Box::new(i64::from(node.0)), Box::new(FORMAT_VERSION.cast_signed())])?;
        let term = rows.first().ok_or(StoreError::Fenced)?.get::<_, i64>(0).cast_unsigned();
        Ok(Self { connection, node, term })
    }
}

impl RecordSource for Postgres {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        self.connection.get(key)
    }

    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut ScanVisitor<'_>) -> StoreResult {
        self.connection.scan_keys(scan, visit)
    }
}

impl Backend for Postgres {
    const CACHE_BYTES: usize = 128 << 20;

    fn reader(&self) -> Box<dyn RecordSource> {
        Box::new(self.connection.clone())
    }

    fn snapshot(&self) -> Result<RecordPages, StoreError> {
        self.connection.snapshot()
    }

    fn commit(&mut self, writes: WriteBatch) -> StoreResult {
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
