//! This process's place in its cluster, for the rest of the server to use.

use std::ops::Deref;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::sync::watch;

use super::health::Health;
use super::joiner::JoinResult;
use super::leader::refuse_login;
use super::registry::{Registry, RegistryState};
use super::transport::TransportCommand;
use super::{ClusterChange, ClusterMap, ClusterMapHistory, HealthFault, NodeState};
use crate::clock::Clock;
use crate::model::{Envelope, NodeId, ToStore};
use crate::store::StoreError;
use crate::store::postgres::{Connection, Database};

/// How many commands may wait for the transport. Any more are dropped.
const MAX_QUEUED_COMMANDS: usize = 65_536;
const MAP_APPLY_TIMEOUT: Duration = Duration::from_secs(5);

/// The server's callbacks for what a node learns. All but `handle_request` are called on the transport's thread, in order.
pub trait NodeCallbacks: Send + Sync {
    fn deliver(&self, envelopes: Vec<Envelope>);

    /// Prepares for a cluster map that is not yet in force. If this returns false, no callback is called again.
    fn prepare_for_map(&self, cluster_map: &ClusterMap) -> bool;

    /// Acts on a cluster map that is now in force, before any message that was sent under it.
    fn on_map_changed(&self, old: &ClusterMap, new: &ClusterMap);

    /// Has the hubs report their players to the directory again, because messages may have been lost.
    fn request_presence(&self);

    /// Reports that the cluster has removed this node.
    fn on_removed(&self);

    /// Answers another node's request, and may block.
    fn handle_request(&self, request: &[u8]) -> Vec<u8>;
}

#[derive(Clone)]
pub struct Node(Arc<NodeInner>);

pub struct NodeInner {
    pub id: NodeId,
    /// The cluster's clock. The first node takes it from PostgreSQL and the others from the leader, so that all tick
    /// together.
    pub clock: Clock,
    pub database: Database,
    pub traffic: Traffic,
    pub(super) registry: Registry,
    pub(super) commands: Sender<TransportCommand>,
    /// Names the cluster in NATS subjects.
    pub(super) cluster_id: String,
    /// What the store writes through, while this node is the leader.
    pub(super) writer: Connection,
    pub(super) health: Health,
    /// The newest cluster map that PostgreSQL has shown, on its way to the transport.
    pub(super) latest_map: watch::Sender<Arc<ClusterMap>>,
    current_map: Mutex<Arc<ClusterMap>>,
    map_history: Mutex<Arc<ClusterMapHistory>>,
    map_changed: Condvar,
}

#[derive(Default)]
pub struct Traffic {
    pub sent_bytes: AtomicU64,
    pub sent_frames: AtomicU64,
    pub received_bytes: AtomicU64,
}

impl Deref for Node {
    type Target = NodeInner;

    fn deref(&self) -> &NodeInner {
        &self.0
    }
}

impl Node {
    pub(super) fn new(
        database: Database,
        registry: Registry,
        join_result: JoinResult,
    ) -> (Self, Receiver<TransportCommand>) {
        let JoinResult { id, cluster_id, cluster_map, clock } = join_result;
        let (commands, queue) = channel(MAX_QUEUED_COMMANDS);
        let writer = database.default_connection();
        let inner = NodeInner {
            id,
            clock,
            database,
            traffic: Traffic::default(),
            registry,
            commands,
            cluster_id,
            health: Health::new(writer.clone()),
            writer,
            latest_map: watch::Sender::new(cluster_map.clone()),
            current_map: Mutex::new(cluster_map),
            map_history: Mutex::default(),
            map_changed: Condvar::new(),
        };
        (Self(inner.into()), queue)
    }

    /// Returns the cluster map that is in force on this node.
    pub fn cluster_map(&self) -> Arc<ClusterMap> {
        self.lock().clone()
    }

    /// Returns the cluster maps that were lately in force. Read this after the current one.
    pub fn map_history(&self) -> Arc<ClusterMapHistory> {
        self.map_history.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn is_leader(&self) -> bool {
        self.cluster_map().leader == self.id
    }

    /// Whether this node can renew its lease.
    pub fn can_renew_lease(&self) -> bool {
        self.health.lease_fault().is_none()
    }

    /// Why a player who came now could not play, if there is a reason.
    pub fn fault(&self) -> Option<HealthFault> {
        self.health
            .lease_fault()
            .or_else(|| self.health.store_fault(self.is_leader()).map(HealthFault::Postgres))
    }

    pub fn is_open(&self) -> bool {
        self.cluster_map().nodes.get(&self.id).is_some_and(|me| me.state == NodeState::Open)
    }

    /// Sends off the messages that are for other nodes, and gives the rest to `deliver`, without ever waiting. While
    /// the store is down a login is refused here, because the store's own thread may be stuck.
    pub fn route(&self, envelopes: impl IntoIterator<Item = Envelope>, mut deliver: impl FnMut(Envelope)) {
        let mut cluster_map = None;
        let mut remote = Vec::new();
        for envelope in envelopes {
            let envelope = match envelope {
                Envelope::Store(ToStore::Login(login))
                    if self.health.refuses_login(self.is_leader(), self.clock.now_ms()) =>
                {
                    refuse_login(login.session, login.request_id)
                }
                other => other,
            };
            match cluster_map
                .get_or_insert_with(|| self.cluster_map())
                .destination(&envelope)
                .filter(|to| *to != self.id)
            {
                Some(to) => remote.push((to, envelope)),
                None => deliver(envelope),
            }
        }
        if !remote.is_empty() {
            self.commands.try_send(TransportCommand::Send(remote)).ok();
        }
    }

    /// Sends a request to another node. The answer may never come, and the channel closes if that node leaves the
    /// cluster first.
    pub fn send_request(&self, to: NodeId, request: Bytes) -> mpsc::Receiver<Bytes> {
        let (caller, answer) = mpsc::channel();
        self.commands.try_send(TransportCommand::Request(to, request, caller)).ok();
        answer
    }

    /// Changes the cluster map, and waits until the change is in force here. The inner error says why the change
    /// cannot be made.
    pub fn change_cluster_map(&self, change: &ClusterChange) -> Result<Result<(), String>, StoreError> {
        loop {
            let old = self.read_registry()?.cluster_map;
            let new = match old.with_change(change) {
                _ if !old.has_node(self.id) => {
                    return Ok(Err("this node is no longer in the cluster".into()));
                }
                Ok(new) => new,
                Err(refusal) => return Ok(Err(refusal)),
            };
            let version = new.version;
            let is_still_member = new.has_node(self.id);
            if self.try_replace_map(&old, new)? {
                let is_behind =
                    |cluster_map: &mut Arc<ClusterMap>| is_still_member && cluster_map.version < version;
                drop(self.map_changed.wait_timeout_while(self.lock(), MAP_APPLY_TIMEOUT, is_behind));
                return Ok(Ok(()));
            }
        }
    }

    pub(super) fn read_registry(&self) -> Result<RegistryState, StoreError> {
        self.read_registry_with(&self.registry)
    }

    pub(super) fn read_registry_with(&self, registry: &Registry) -> Result<RegistryState, StoreError> {
        let known = self.latest_map.borrow().clone();
        registry
            .read(&known)
            .inspect(|registry_state| self.publish_latest_map(registry_state.cluster_map.clone()))
    }

    /// Replaces the cluster map in PostgreSQL. Returns false if `old` is no longer current.
    pub(super) fn try_replace_map(&self, old: &ClusterMap, new: ClusterMap) -> Result<bool, StoreError> {
        let is_swapped = self.registry.compare_and_swap(old, &new, &self.cluster_id)?;
        if is_swapped {
            self.publish_latest_map(new.into());
        }
        Ok(is_swapped)
    }

    pub(super) fn set_cluster_map(&self, cluster_map: Arc<ClusterMap>) {
        let mut history = self.map_history.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::make_mut(&mut history).record_replaced(self.cluster_map(), self.clock.now_ms());
        *self.lock() = cluster_map;
        self.map_changed.notify_all();
    }

    pub(super) fn request_presence(&self) {
        self.commands.try_send(TransportCommand::RequestPresence).ok();
    }

    fn publish_latest_map(&self, cluster_map: Arc<ClusterMap>) {
        self.latest_map.send_if_modified(|known| {
            let is_newer = cluster_map.version > known.version;
            if is_newer {
                *known = cluster_map;
            }
            is_newer
        });
    }

    fn lock(&self) -> MutexGuard<'_, Arc<ClusterMap>> {
        self.current_map.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
