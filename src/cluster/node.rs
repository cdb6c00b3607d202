//! This process's place in its cluster, for the rest of the server to use.

use std::ops::Deref;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::sync::watch;

use super::admission::JoinResult;
use super::carrier::Errand;
use super::health::Health;
use super::registry::{Registry, Sighting};
use super::steward::refuse_login;
use super::{Change, Chart, Fault, State};
use crate::clock::Clock;
use crate::model::{Mail, NodeId, ToStore};
use crate::store::StoreError;
use crate::store::postgres::{Connection, Database};

/// With this many errands waiting for the carrier, new ones are dropped.
const MAX_ERRANDS: usize = 65_536;
const ADOPTION_TIMEOUT: Duration = Duration::from_secs(5);

/// What a node does with what it learns. All but `answer` are called on the carrier's thread, in order.
pub trait Host: Send + Sync {
    fn deliver(&self, mail: Vec<Mail>);

    /// Comes before a chart is in force. If it returns false, the host is told nothing more.
    fn prepare(&self, chart: &Chart) -> bool;

    /// Comes after it, and before any mail that was sent under it.
    fn follow(&self, old: &Chart, new: &Chart);

    /// Mail may have been lost.
    fn call_roll(&self);

    /// The cluster has gone on without this node.
    fn oust(&self);

    /// Another node's call. It may block.
    fn answer(&self, question: &[u8]) -> Vec<u8>;
}

#[derive(Clone)]
pub struct Node(Arc<Shared>);

pub struct Shared {
    pub id: NodeId,
    /// The first node takes it from PostgreSQL and the others from the steward, so that all tick together.
    pub clock: Clock,
    pub database: Database,
    pub traffic: Traffic,
    pub(super) registry: Registry,
    pub(super) errands: Sender<Errand>,
    /// Names the cluster in NATS subjects.
    pub(super) cluster: String,
    /// What the store writes through, while this node is the steward.
    pub(super) writer: Connection,
    pub(super) health: Health,
    /// The newest chart that PostgreSQL has shown, on its way to the carrier.
    pub(super) news: watch::Sender<Arc<Chart>>,
    in_force: Mutex<Arc<Chart>>,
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
    ) -> (Self, Receiver<Errand>) {
        let JoinResult { id, cluster, chart, clock } = admission;
        let (errands, queue) = channel(MAX_ERRANDS);
        let writer = database.session();
        let shared = Shared {
            id,
            clock,
            database,
            traffic: Traffic::default(),
            registry,
            errands,
            cluster,
            health: Health::new(writer.clone()),
            writer,
            news: watch::Sender::new(chart.clone()),
            in_force: Mutex::new(chart),
            adopted: Condvar::new(),
        };
        (Self(shared.into()), queue)
    }

    /// The one in force here.
    pub fn chart(&self) -> Arc<Chart> {
        self.lock().clone()
    }

    pub fn is_steward(&self) -> bool {
        self.chart().steward == self.id
    }

    /// Whether it can renew its lease.
    pub fn is_in_touch(&self) -> bool {
        self.health.lease_fault().is_none()
    }

    /// Why a player who came now could not play, if there is a reason.
    pub fn fault(&self) -> Option<Fault> {
        self.health.lease_fault().or_else(|| self.health.store_fault(self.is_steward()).map(Fault::Postgres))
    }

    pub fn is_open(&self) -> bool {
        self.chart().nodes.get(&self.id).is_some_and(|me| me.state == State::Open)
    }

    /// Never waits. Sends off the mail that is for other nodes, and gives the rest to `deliver`.
    /// While the store is down a login is refused here, since the store's own thread may be stuck.
    pub fn sort(&self, mail: impl IntoIterator<Item = Mail>, mut deliver: impl FnMut(Mail)) {
        let (mut chart, mut away) = (None, Vec::new());
        for mail in mail {
            let mail = match mail {
                Mail::Store(ToStore::Login(login))
                    if self.health.refuses_login(self.is_steward(), self.clock.now_ms()) =>
                {
                    refuse_login(login.session, login.ticket)
                }
                mail => mail,
            };
            match chart.get_or_insert_with(|| self.chart()).destination(&mail).filter(|to| *to != self.id) {
                Some(to) => away.push((to, mail)),
                None => deliver(mail),
            }
        }
        if !away.is_empty() {
            self.errands.try_send(Errand::Post(away)).ok();
        }
    }

    /// The answer may never come. The channel closes if the node leaves the cluster first.
    pub fn call(&self, to: NodeId, question: Bytes) -> mpsc::Receiver<Bytes> {
        let (caller, answer) = mpsc::channel();
        self.errands.try_send(Errand::Call(to, question, caller)).ok();
        answer
    }

    /// Changes the chart, and waits until that is in force here. The inner error says why it cannot be changed so.
    pub fn revise(&self, change: &Change) -> Result<Result<(), String>, StoreError> {
        loop {
            let old = self.look()?.chart;
            let new = match old.revised(change) {
                _ if !old.has(self.id) => return Ok(Err("this node is no longer in the cluster".into())),
                Ok(new) => new,
                Err(objection) => return Ok(Err(objection)),
            };
            let (version, stays) = (new.version, new.has(self.id));
            if self.put_in_force(&old, new)? {
                let is_behind = |chart: &mut Arc<Chart>| stays && chart.version < version;
                drop(self.adopted.wait_timeout_while(self.lock(), ADOPTION_TIMEOUT, is_behind));
                return Ok(Ok(()));
            }
        }
    }

    pub(super) fn look(&self) -> Result<Sighting, StoreError> {
        self.look_in(&self.registry)
    }

    pub(super) fn look_in(&self, registry: &Registry) -> Result<Sighting, StoreError> {
        let known = self.news.borrow().clone();
        registry.look(&known).inspect(|seen| self.spread(seen.chart.clone()))
    }

    /// Returns false if `old` is no longer the chart.
    pub(super) fn put_in_force(&self, old: &Chart, new: Chart) -> Result<bool, StoreError> {
        self.registry
            .swap(old, &new, &self.cluster)
            .inspect(|is_swapped| is_swapped.then(|| self.spread(new.into())).unwrap_or(()))
    }

    pub(super) fn set_chart(&self, chart: Arc<Chart>) {
        *self.lock() = chart;
        self.adopted.notify_all();
    }

    pub(super) fn call_roll(&self) {
        self.errands.try_send(Errand::CallRoll).ok();
    }

    fn spread(&self, chart: Arc<Chart>) {
        self.news.send_if_modified(|known| {
            let is_newer = chart.version > known.version;
            if is_newer {
                *known = chart;
            }
            is_newer
        });
    }

    fn lock(&self) -> MutexGuard<'_, Arc<Chart>> {
        self.in_force.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
