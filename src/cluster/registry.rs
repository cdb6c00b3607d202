//! The chart and the leases, as PostgreSQL holds them.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::lease::LEASE;
use super::{Chart, PROTOCOL, decode, encode};
use crate::model::NodeId;
use crate::store::StoreError;
use crate::store::postgres::{Connection, Database};

pub const RELEASE: &str = env!("CARGO_PKG_VERSION");
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Registry(Connection);

/// The cluster at one moment.
pub struct Sighting {
    /// Blank if it was written in another protocol.
    pub chart: Arc<Chart>,
    /// That protocol, and the release that speaks it.
    pub foreign: Option<(u32, String)>,
    /// The nodes whose leases hold.
    pub leased: BTreeSet<NodeId>,
    /// By PostgreSQL's clock.
    pub now_ms: u64,
    /// Tells this connection from those before and after it.
    pub connection: i32,
}

impl Sighting {
    pub fn lapsed(&self) -> BTreeSet<NodeId> {
        self.chart.nodes.keys().copied().filter(|node| !self.leased.contains(node)).collect()
    }
}

impl Registry {
    pub fn new(database: &Database) -> Self {
        Self(database.connection(PATIENCE))
    }

    pub fn new_node(&self) -> Result<NodeId, StoreError> {
        Ok(NodeId(self.0.query_one("SELECT nextval('marchland_nodes')", vec![])?.get::<_, i64>(0) as u32))
    }

    pub fn renew(&self, node: NodeId) -> Result<(), StoreError> {
        const RENEW: &str = "INSERT INTO marchland_leases VALUES ($1, now() + make_interval(secs => $2))
            ON CONFLICT (node) DO UPDATE SET expires = excluded.expires";
        self.0.query(RENEW, vec![Box::new(i64::from(node.0)), Box::new(LEASE.as_secs_f64())]).map(drop)
    }

    /// The chart is fetched only if it is not `known`.
    pub fn look(&self, known: &Arc<Chart>) -> Result<Sighting, StoreError> {
        const LOOK: &str = "SELECT version, protocol, release, CASE WHEN version <> $1 THEN chart END,
                ARRAY(SELECT node FROM marchland_leases WHERE expires > now()),
                (extract(epoch FROM clock_timestamp()) * 1000)::bigint, pg_backend_pid()
            FROM marchland_cluster";
        let row = self.0.query_one(LOOK, vec![Box::new(known.version.cast_signed())])?;
        let (version, protocol) =
            (row.get::<_, i64>(0).cast_unsigned(), row.get::<_, i32>(1).cast_unsigned());
        let chart = match row.get::<_, Option<&[u8]>>(3) {
            None => known.clone(),
            Some(bytes) if bytes.is_empty() || protocol != PROTOCOL => Chart::blank(version).into(),
            Some(bytes) => decode(bytes)
                .ok_or_else(|| StoreError::Damaged("the cluster's chart cannot be read".into()))?,
        };
        Ok(Sighting {
            chart,
            foreign: (version > 0 && protocol != PROTOCOL).then(|| (protocol, row.get(2))),
            leased: row.get::<_, Vec<i64>>(4).into_iter().map(|node| NodeId(node as u32)).collect(),
            now_ms: row.get::<_, i64>(5).cast_unsigned(),
            connection: row.get(6),
        })
    }

    /// Returns false if `old` is no longer the chart. From here on, only the steward of `new` can write a record.
    pub fn swap(&self, old: &Chart, new: &Chart) -> Result<bool, StoreError> {
        const SWAP: &str = "WITH swapped AS (
                UPDATE marchland_cluster SET version = $1::bigint + 1, chart = $2, steward = $3, protocol = $4, release = $5
                WHERE version = $1 RETURNING 1
            ), ended AS (
                DELETE FROM marchland_leases
                WHERE EXISTS (SELECT FROM swapped) AND (node = ANY($6) OR expires < now() - interval '1 minute')
            ) SELECT 1 FROM swapped";
        let ended: Vec<_> =
            old.nodes.keys().filter(|node| !new.has(**node)).map(|node| i64::from(node.0)).collect();
        let (version, steward) = (Box::new(old.version.cast_signed()), Box::new(i64::from(new.steward.0)));
        let (protocol, release) = (Box::new(PROTOCOL.cast_signed()), Box::new(RELEASE));
        let rows = self
            .0
            .query(SWAP, vec![version, Box::new(encode(new)), steward, protocol, release, Box::new(ended)])?;
        Ok(!rows.is_empty())
    }
}
