//! This process's place in its cluster, for the rest of the server to use.

use std::ops::Deref;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::sync::watch;

use super::admission::JoinResult;
use super::health::Health;
use super::leader::refuse_login;
use super::registry::{Registry, RegistryState};
use super::transport::TransportCommand;
use super::{Change, ClusterMap, Fault, State};
use crate::clock::Clock;
use crate::model::{Envelope, NodeId, ToStore};
use crate::store::StoreError;
use crate::store::postgres::{Connection, Database};

/// How many commands may wait for the transport. Any more are dropped.
const MAX_QUEUED_COMMANDS: usize = 65_536;
const ADOPTION_TIMEOUT: Duration = Duration::from_secs(5);

/// The server's callbacks for what a node learns. All but `answer` are called on the transport's thread, in order.
pub trait Host: Send + Sync {
    fn deliver(&self, envelopes: Vec<Envelope>);

    /// Prepares for a cluster map that is not yet in force. If this returns false, the host is told nothing more.
    fn prepare(&self, cluster_map: &ClusterMap) -> bool;

    /// Acts on a cluster map that is now in force, before any message that was sent under it.
    fn follow(&self, old: &ClusterMap, new: &ClusterMap);

    /// Has the hubs report their players to the directory again, because messages may have been lost.
    fn request_presence(&self);

    /// Reports that the cluster has removed this node.
    fn on_removed(&self);

    /// Answers another node's call, and may block.
    fn answer(&self, auth_check: &[u8]) -> Vec<u8>;
}

#[derive(Clone)]
pub struct Node(Arc<Shared>);

pub struct Shared {
    pub id: NodeId,
    /// The cluster's clock. The first node takes it from PostgreSQL and the others from the leader, so that all tick
    /// together.
    pub clock: Clock,
    pub database: Database,
    pub traffic: Traffic,
    pub(super) registry: Registry,
    pub(super) commands: Sender<TransportCommand>,
    /// Names the cluster in NATS subjects.
    pub(super) cluster: String,
    /// What the store writes through, while this node is the leader.
    pub(super) writer: Connection,
    pub(super) health: Health,
    /// The newest cluster map that PostgreSQL has shown, on its way to the transport.
    pub(super) latest_map: watch::Sender<Arc<ClusterMap>>,
    in_force: Mutex<Arc<ClusterMap>>,
    adopted: Condvar,
}

#[derive(Default)]
pub struct Traffic {
    pub sent_bytes: AtomicU64,
    pub sent_frames: AtomicU64,
    pub received_bytes: AtomicU64,
}

impl Deref for Node {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Node {
    pub(super) fn new(
        database: Database,
        registry: Registry,
        admission: JoinResult,
    ) -> (Self, Receiver<TransportCommand>) {
        let JoinResult { id, cluster, cluster_map, clock } = admission;
        let (commands, queue) = channel(MAX_QUEUED_COMMANDS);
        let writer = database.session();
        let shared = Shared {
            id,
            clock,
            database,
            traffic: Traffic::default(),
            registry,
            commands,
            cluster,
            health: Health::new(writer.clone()),
            writer,
            latest_map: watch::Sender::new(cluster_map.clone()),
            in_force: Mutex::new(cluster_map),
            adopted: Condvar::new(),
        };
        (Self(shared.into()), queue)
    }

    /// Returns the cluster map that is in force on this node.
    pub fn cluster_map(&self) -> Arc<ClusterMap> {
        self.lock().clone()
    }

    pub fn is_leader(&self) -> bool {
        self.cluster_map().leader == self.id
    }

    /// Whether this node can renew its lease.
    pub fn is_in_touch(&self) -> bool {
        self.health.lease_fault().is_none()
    }

    /// Why a player who came now could not play, if there is a reason.
    pub fn fault(&self) -> Option<Fault> {
        self.health.lease_fault().or_else(|| self.health.store_fault(self.is_leader()).map(Fault::Postgres))
    }

    pub fn is_open(&self) -> bool {
        self.cluster_map().nodes.get(&self.id).is_some_and(|me| me.state == State::Open)
    }

    /// Sends off the messages that are for other nodes, and gives the rest to `deliver`, without ever waiting. While
    /// the store is down a login is refused here, because the store's own thread may be stuck.
    pub fn sort(&self, envelopes: impl IntoIterator<Item = Envelope>, mut deliver: impl FnMut(Envelope)) {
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
    pub fn call(&self, to: NodeId, auth_check: Bytes) -> mpsc::Receiver<Bytes> {
        let (caller, answer) = mpsc::channel();
        self.commands.try_send(TransportCommand::Call(to, auth_check, caller)).ok();
        answer
    }

    /// Changes the cluster map, and waits until the change is in force here. The inner error says why the change
    /// cannot be made.
    pub fn revise(&self, change: &Change) -> Result<Result<(), String>, StoreError> {
        loop {
            let old = self.read_registry()?.cluster_map;
            let new = match old.revised(change) {
                _ if !old.has(self.id) => return Ok(Err("this node is no longer in the cluster".into())),
                Ok(new) => new,
                Err(objection) => return Ok(Err(objection)),
            };
            let version = new.version;
            let stays = new.has(self.id);
            if self.put_in_force(&old, new)? {
                let is_behind = |cluster_map: &mut Arc<ClusterMap>| stays && cluster_map.version < version;
                drop(self.adopted.wait_timeout_while(self.lock(), ADOPTION_TIMEOUT, is_behind));
                return Ok(Ok(()));
            }
        }
    }

    pub(super) fn read_registry(&self) -> Result<RegistryState, StoreError> {
        self.read_from(&self.registry)
    }

    pub(super) fn read_from(&self, registry: &Registry) -> Result<RegistryState, StoreError> {
        let known = self.latest_map.borrow().clone();
        registry.read(&known).inspect(|seen| self.announce(seen.cluster_map.clone()))
    }

    /// Replaces the cluster map in PostgreSQL. Returns false if `old` is no longer current.
    pub(super) fn put_in_force(&self, old: &ClusterMap, new: ClusterMap) -> Result<bool, StoreError> {
        let is_swapped = self.registry.swap(old, &new, &self.cluster)?;
        if is_swapped {
            self.announce(new.into());
        }
        Ok(is_swapped)
    }

    pub(super) fn set_cluster_map(&self, cluster_map: Arc<ClusterMap>) {
        *self.lock() = cluster_map;
        self.adopted.notify_all();
    }

    pub(super) fn request_presence(&self) {
        self.commands.try_send(TransportCommand::RequestPresence).ok();
    }

    fn announce(&self, cluster_map: Arc<ClusterMap>) {
        self.latest_map.send_if_modified(|known| {
            let is_newer = cluster_map.version > known.version;
            if is_newer {
                *known = cluster_map;
            }
            is_newer
        });
    }

    fn lock(&self) -> MutexGuard<'_, Arc<ClusterMap>> {
        self.in_force.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
