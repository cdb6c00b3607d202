//! The world's current content, and the zones' actors. A reload replaces the content, and may add zones.
//!
//! New content is published before any message can refer to it. Actors check for it before each message, so none
//! sees an unknown map.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, RwLock};

use actix::Addr;

use super::jobs::JobRequest;
use super::router::ActorMessage;
use super::threads::{Thread, Threads};
use super::zone::{CheckForUpdates, ZoneActor};
use super::{Router, mailbox, start_actor_on};
use crate::cluster::ZoneHost;
use crate::content::World;
use crate::model::{ToZone, ZoneId};
use crate::script;
use crate::zone::{Zone, ZoneState};

const LOCK_NOT_POISONED: &str = "nothing panics while it holds the lock";

pub struct RunningWorld {
    content_version: AtomicU32,
    world: RwLock<Arc<World>>,
    /// Each zone's actor. A zone that a reload has removed keeps its actor, to hand its players over. The zone of an
    /// instance has one only while it is in use.
    zones: RwLock<BTreeMap<ZoneId, (Addr<ZoneActor>, Thread)>>,
    pub(super) threads: Threads,
}

impl RunningWorld {
    pub fn new(world: Arc<World>, threads: Threads) -> Self {
        Self {
            content_version: world.content_version.into(),
            world: world.into(),
            zones: RwLock::default(),
            threads,
        }
    }

    pub fn world(&self) -> Arc<World> {
        self.world.read().expect(LOCK_NOT_POISONED).clone()
    }

    pub fn newer_than(&self, known: &World) -> Option<Arc<World>> {
        (self.content_version.load(Ordering::Acquire) != known.content_version).then(|| self.world())
    }

    pub(super) fn with_zone<T>(&self, id: ZoneId, act: impl FnOnce(&Addr<ZoneActor>) -> T) -> Option<T> {
        self.zones.read().expect(LOCK_NOT_POISONED).get(&id).map(|(address, _)| act(address))
    }

    pub(super) fn thread_of(&self, id: ZoneId) -> Option<Thread> {
        self.zones.read().expect(LOCK_NOT_POISONED).get(&id).map(|(_, thread)| *thread)
    }

    /// The zones of instances that have actors.
    pub fn instance_zones(&self) -> Vec<ZoneId> {
        self.zones
            .read()
            .expect(LOCK_NOT_POISONED)
            .keys()
            .copied()
            .filter(|id| id.space.instance.is_some())
            .collect()
    }

    /// Gives a message to a zone's actor. The zone of an instance gets an actor if the message can start it.
    pub(super) fn deliver(&self, id: ZoneId, message: ToZone, router: &Router) {
        if let Some((address, _)) = self.zones.read().expect(LOCK_NOT_POISONED).get(&id) {
            return address.do_send(ActorMessage(message));
        }
        if id.space.instance.is_some()
            && (Zone::is_started_by(&message) || matches!(message, ToZone::ZoneTransfer(_)))
        {
            let thread = self.threads.default_for(id, &self.world());
            let zone_host = router.node().map(|node| ZoneHost::in_instance(id, node.id));
            let mut zones = self.zones.write().expect(LOCK_NOT_POISONED);
            let (address, _) =
                zones.entry(id).or_insert_with(|| self.start_actor(id, thread, zone_host, None, router));
            address.do_send(ActorMessage(message));
        }
    }

    /// Gives a zone a new actor on another thread. The old actor must forward the messages that it still gets.
    pub(super) fn replace_actor(
        &self,
        id: ZoneId,
        thread: Thread,
        zone_host: Option<ZoneHost>,
        state: Option<ZoneState>,
        router: &Router,
    ) {
        let mut zones = self.zones.write().expect(LOCK_NOT_POISONED);
        zones.insert(id, self.start_actor(id, thread, zone_host, state, router));
    }

    /// Forgets a zone's actor, which must forward the messages that it still gets.
    pub(super) fn remove_actor(&self, id: ZoneId) {
        self.zones.write().expect(LOCK_NOT_POISONED).remove(&id);
    }

    /// Starts an actor for each of the world's zones that has none, and puts the world in force.
    pub fn publish(&self, world: Arc<World>, router: &Router) {
        let mut zones = self.zones.write().expect(LOCK_NOT_POISONED);
        let is_reload = !zones.is_empty();
        let cluster_map = router.node().map(|node| (node.id, node.cluster_map()));
        let removed = cluster_map.iter().flat_map(|(_, cluster_map)| cluster_map.zones.keys());
        for id in world.zones.all().iter().chain(removed).copied() {
            zones.entry(id).or_insert_with(|| {
                let zone_host =
                    cluster_map.as_ref().map(|(node, cluster_map)| ZoneHost::new(id, *node, cluster_map));
                self.start_actor(id, self.threads.default_for(id, &world), zone_host, None, router)
            });
        }
        let content_version = world.content_version;
        *self.world.write().expect(LOCK_NOT_POISONED) = world;
        self.content_version.store(content_version, Ordering::Release);
        for thread in self.threads.workers_and_dedicated() {
            let router = router.clone();
            thread.spawn_fn(move || script::preload(&router.running_world().world().scripts));
        }
        // A sleeping zone or an empty hub gets no messages, and would keep the old content version in memory.
        if is_reload {
            router.send_to_job_runner(JobRequest::Reload);
            for (zone, _) in zones.values() {
                zone.do_send(ActorMessage(CheckForUpdates));
            }
            for hub in router.hubs() {
                hub.do_send(ActorMessage(CheckForUpdates));
            }
        }
    }

    fn start_actor(
        &self,
        id: ZoneId,
        thread: Thread,
        zone_host: Option<ZoneHost>,
        state: Option<ZoneState>,
        router: &Router,
    ) -> (Addr<ZoneActor>, Thread) {
        let (address, mailbox) = mailbox();
        let router = router.clone();
        let state = state.map(Box::new);
        start_actor_on(self.threads.handle(thread), mailbox, move || {
            ZoneActor::new(id, zone_host, state, router)
        });
        (address, thread)
    }
}
