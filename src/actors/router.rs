//! Routes each envelope to the mailbox that it is addressed to, or to another node.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender, SyncSender};

use actix::{Addr, Message};

use super::authenticator::AuthJob;
use super::directory::DirectoryActor;
use super::gauges::Gauges;
use super::hub::{ConnectionAccepted, HubActor};
use super::jobs::JobRequest;
use super::running_world::RunningWorld;
use super::storage::StoreJob;
use super::zone::{CheckForUpdates, InspectNpc};
use crate::clock::Clock;
use crate::cluster::Node;
use crate::model::{
    Call, CallResult, EntityId, Envelope, HubId, NodeId, ScriptState, ToDirectory, ToHub, ZoneId,
};
use crate::net::NewConnection;
use crate::store::{Store, StoreError};

/// Makes plain data an actix message.
pub struct ActorMessage<T>(pub T);

impl<T> Message for ActorMessage<T> {
    type Result = ();
}

#[derive(Clone)]
pub struct Router(Arc<Routes>);

struct Routes {
    running_world: RunningWorld,
    /// This node's hubs, by index.
    hubs: Vec<Addr<HubActor>>,
    directory: Addr<DirectoryActor>,
    authenticator: Sender<AuthJob>,
    jobs: Sender<JobRequest>,
    store: SyncSender<StoreJob>,
    last_serial: AtomicU64,
    gauges: Gauges,
    clock: Clock,
    node: Option<Node>,
}

impl Router {
    pub(super) fn new(
        running_world: RunningWorld,
        hubs: Vec<Addr<HubActor>>,
        directory: Addr<DirectoryActor>,
        authenticator: Sender<AuthJob>,
        jobs: Sender<JobRequest>,
        store: SyncSender<StoreJob>,
        node: Option<Node>,
    ) -> Self {
        Self(Arc::new(Routes {
            running_world,
            hubs,
            directory,
            authenticator,
            jobs,
            store,
            last_serial: AtomicU64::new(0),
            gauges: Gauges::default(),
            clock: node.as_ref().map_or_else(Clock::start, |node| node.clock),
            node,
        }))
    }

    /// Sends an envelope without waiting. An envelope that cannot be delivered is dropped, and its sender asks again.
    pub fn send(&self, envelope: Envelope) {
        self.send_all([envelope]);
    }

    pub fn send_all(&self, envelopes: impl IntoIterator<Item = Envelope>) {
        match self.node() {
            Some(node) => node.route(envelopes, |envelope| self.deliver(envelope)),
            None => {
                for envelope in envelopes {
                    self.deliver(envelope);
                }
            }
        }
    }

    /// Sends a message to each of this node's hubs.
    pub fn send_to_local_hubs(&self, message: &ToHub) {
        for hub in self.hubs() {
            hub.do_send(ActorMessage(message.clone()));
        }
    }

    /// Sends a message to this node's directory, whether or not it is the one in use.
    pub fn send_to_local_directory(&self, message: ToDirectory) {
        self.0.directory.do_send(ActorMessage(message));
    }

    /// Tells a zone's actor to check the cluster map again.
    pub fn refresh_zone(&self, zone: ZoneId) {
        self.running_world().with_zone(zone, |zone| zone.do_send(ActorMessage(CheckForUpdates)));
    }

    /// Asks a zone on this node for an NPC's script state. The channel disconnects if the zone does not have the NPC.
    pub fn inspect_npc(&self, zone: ZoneId, id: EntityId) -> std::sync::mpsc::Receiver<ScriptState> {
        let (sender, answer) = std::sync::mpsc::channel();
        self.running_world().with_zone(zone, |zone| zone.do_send(ActorMessage(InspectNpc(id, sender))));
        answer
    }

    /// Gives a call to this node's job runner. The channel closes without a result if the server stops first.
    pub fn call(&self, call: Call) -> mpsc::Receiver<CallResult> {
        let (caller, result) = mpsc::channel();
        self.send_to_job_runner(JobRequest::Call(call, caller));
        result
    }

    pub(super) fn send_to_job_runner(&self, request: JobRequest) {
        self.0.jobs.send(request).ok();
    }

    fn deliver(&self, envelope: Envelope) {
        match envelope {
            Envelope::Zone(id, message) => self.running_world().deliver(id, message, self),
            Envelope::Hub(id, message) => self.hub(id).do_send(ActorMessage(message)),
            Envelope::Session(id, message) => self.hub(id.hub).do_send(ActorMessage((id, message))),
            Envelope::Directory(message) => self.send_to_local_directory(message),
            Envelope::Authenticator(auth_request) => drop(self.0.authenticator.send(Some(auth_request))),
            Envelope::Jobs(message) => self.send_to_job_runner(JobRequest::Message(message)),
            Envelope::Store(request) => {
                let is_queued = self.0.store.try_send(StoreJob::Request(request.into())).is_ok();
                self.gauges().store_queue.fetch_add(is_queued.into(), Ordering::Relaxed);
            }
        }
    }

    /// Runs `task` on the store's thread between two commits, and sends the envelopes that it returns. Blocks only
    /// for room in the queue. The channel gives the task's outcome, and closes without one if the store has stopped.
    pub fn with_store<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut dyn Store) -> Result<(T, Vec<Envelope>), StoreError> + Send + 'static,
    ) -> mpsc::Receiver<Result<T, StoreError>> {
        let (done, outcome) = mpsc::channel();
        let run = move |store: &mut dyn Store| {
            let (result, envelopes) = match task(store) {
                Ok((value, envelopes)) => (Ok(value), envelopes),
                Err(error) if error.is_temporary() => (Err(error), Vec::new()),
                Err(error) => return Err(error),
            };
            done.send(result).ok();
            Ok(envelopes)
        };
        self.0.store.send(StoreJob::Task(Box::new(run))).ok();
        outcome
    }

    /// Gives the store an empty commit, unless it has work already.
    pub fn wake_store(&self) {
        self.0.store.try_send(StoreJob::Task(Box::new(|_| Ok(Vec::new())))).ok();
    }

    /// This server as a node; `None` outside a cluster.
    pub fn node(&self) -> Option<&Node> {
        self.0.node.as_ref()
    }

    pub fn node_id(&self) -> NodeId {
        self.node().map_or(NodeId::ALONE, |node| node.id)
    }

    pub(super) fn hub_ids(&self) -> impl Iterator<Item = HubId> {
        self.node_id().hubs(self.hubs().len() as u16)
    }

    pub fn gauges(&self) -> &Gauges {
        &self.0.gauges
    }

    pub fn clock(&self) -> Clock {
        self.0.clock
    }

    /// Gives a new connection to the next hub in turn.
    pub fn accept_connection(&self, connection: NewConnection) {
        let serial = self.0.last_serial.fetch_add(1, Ordering::Relaxed) + 1;
        self.hubs()[(serial % self.hubs().len() as u64) as usize]
            .do_send(ActorMessage(ConnectionAccepted(serial, connection)));
    }

    pub fn running_world(&self) -> &RunningWorld {
        &self.0.running_world
    }

    fn hub(&self, id: HubId) -> &Addr<HubActor> {
        &self.0.hubs[usize::from(id.index)]
    }

    pub(super) fn hubs(&self) -> &[Addr<HubActor>] {
        &self.0.hubs
    }

    pub(super) fn stop_authenticator(&self) {
        self.0.authenticator.send(None).ok();
    }

    pub(super) fn store(&self) -> &SyncSender<StoreJob> {
        &self.0.store
    }
}
