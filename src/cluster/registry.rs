//! The cluster map and the leases, as PostgreSQL holds them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::lease::LEASE_DURATION;
use super::lease_watch::LeaseRenewals;
use super::{ClusterMap, PROTOCOL, decode, encode};
use crate::model::NodeId;
use crate::store::StoreError;
use crate::store::postgres::{Connection, Database, Fault};

pub const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// The timeout for changes to the cluster map, which wait for the disk.
pub const MAP_CHANGE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Registry(Connection);

/// The cluster at one moment.
pub struct RegistryState {
    /// The cluster map, which is empty if it was written in another protocol.
    pub cluster_map: Arc<ClusterMap>,
    /// The other protocol, if there is one, and the release that speaks it.
    pub other_protocol: Option<(u32, String)>,
    /// Names the cluster in NATS subjects.
    pub cluster_id: String,
    /// For each lease, the transaction that last renewed it.
    leases: BTreeMap<NodeId, i64>,
    /// The time by PostgreSQL's clock.
    pub now_ms: u64,
    /// The backend's process id, which tells this connection from those before and after it.
    pub connection_id: i32,
}

impl RegistryState {
    /// The lease of each node on the cluster map. If the cluster map cannot be read, every lease counts.
    pub fn renewals(&self) -> LeaseRenewals {
        match self.other_protocol {
            None => {
                self.cluster_map.nodes.keys().map(|node| (*node, self.leases.get(node).copied())).collect()
            }
            // A crash empties the table, so the entry that no node has keeps a watcher waiting for a whole lease.
            Some(_) => {
                let leases = self.leases.iter().map(|(node, renewal_id)| (*node, Some(*renewal_id)));
                leases.chain([(NodeId::ALONE, None)]).collect()
            }
        }
    }
}

impl Registry {
    pub fn new(database: &Database, timeout: Duration) -> Self {
        Self(database.connection(timeout))
    }

    pub fn last_fault(&self) -> Fault {
        self.0.last_fault()
    }

    /// Whether some commit to this database is waiting for a synchronous standby.
    pub fn waits_for_standby(&self) -> Result<bool, StoreError> {
        const WAITING: &str =
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'SyncRep'";
        Ok(!self.0.query(WAITING, vec![])?.is_empty())
    }

    pub fn allocate_node_id(&self) -> Result<NodeId, StoreError> {
        Ok(NodeId(self.0.query_one("SELECT nextval('marchland_nodes')", vec![])?.get::<_, i64>(0) as u32))
    }

    pub fn renew(&self, node: NodeId) -> Result<(), StoreError> {
        const RENEW: &str = "INSERT INTO marchland_leases VALUES ($1, now() + make_interval(secs => $2))
            ON CONFLICT (node) DO UPDATE SET expires = excluded.expires";
        self.0
            .query(RENEW, vec![Box::new(i64::from(node.0)), Box::new(LEASE_DURATION.as_secs_f64())])
            .map(drop)
    }

    /// Reads the cluster's state. The cluster map is fetched only if its version is not that of `cached_map`.
    pub fn read(&self, cached_map: &Arc<ClusterMap>) -> Result<RegistryState, StoreError> {
        const READ: &str = "SELECT version, protocol, release, CASE WHEN version <> $1 THEN chart END,
                ARRAY(SELECT node FROM marchland_leases ORDER BY node),
                (extract(epoch FROM clock_timestamp()) * 1000)::bigint, pg_backend_pid(),
                ARRAY(SELECT xmin::text::bigint FROM marchland_leases ORDER BY node), id
            FROM marchland_cluster";
        let row = self.0.query_one(READ, vec![Box::new(cached_map.version.cast_signed())])?;
        let version = row.get::<_, i64>(0).cast_unsigned();
        let protocol = row.get::<_, i32>(1).cast_unsigned();
        let cluster_map = match row.get::<_, Option<&[u8]>>(3) {
            None => cached_map.clone(),
            Some(bytes) if bytes.is_empty() || protocol != PROTOCOL => ClusterMap::empty(version).into(),
            Some(bytes) => decode(bytes)
                .ok_or_else(|| StoreError::Damaged("the cluster's chart cannot be read".into()))?,
        };
        let leased = row.get::<_, Vec<i64>>(4).into_iter().map(|node| NodeId(node as u32));
        Ok(RegistryState {
            cluster_map,
            other_protocol: (version > 0 && protocol != PROTOCOL).then(|| (protocol, row.get(2))),
            cluster_id: row.get(8),
            leases: leased.zip(row.get::<_, Vec<i64>>(7)).collect(),
            now_ms: row.get::<_, i64>(5).cast_unsigned(),
            connection_id: row.get(6),
        })
    }

    /// Replaces the cluster map, or returns false if `old` is no longer current. Afterwards only the leader of `new`
    /// can write a record.
    pub fn compare_and_swap(
        &self,
        old: &ClusterMap,
        new: &ClusterMap,
        cluster_id: &str,
    ) -> Result<bool, StoreError> {
        const SWAP: &str = "WITH swapped AS (
                UPDATE marchland_cluster
                SET version = $1::bigint + 1, chart = $2, steward = $3, protocol = $4, release = $5, id = $6
                WHERE version = $1 RETURNING 1
            ), ended AS (
                DELETE FROM marchland_leases WHERE EXISTS (SELECT FROM swapped) AND node <> ALL($7)
            ) SELECT 1 FROM swapped";
        let members: Vec<_> = new.nodes.keys().map(|node| i64::from(node.0)).collect();
        let rows = self.0.query(
            SWAP,
            vec![
                Box::new(old.version.cast_signed()),
                Box::new(encode(new)),
                Box::new(i64::from(new.leader.0)),
                Box::new(PROTOCOL.cast_signed()),
                Box::new(RELEASE),
                Box::new(cluster_id.to_owned()),
                Box::new(members),
            ],
        )?;
        Ok(!rows.is_empty())
    }
}
