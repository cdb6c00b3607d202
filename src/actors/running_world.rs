//! The world's current content, and the zones' actors. A reload replaces the content, and may add zones.
//!
//! New content is published before any message can refer to it. Actors check for it before each message, so none
//! sees an unknown map.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, RwLock};

use actix::{Addr, ArbiterHandle};

use super::jobs::JobRequest;
use super::router::ActorMessage;
use super::zone::{CheckForUpdates, ZoneActor};
use super::{Router, mailbox, start_actor_on, zone_thread_index};
use crate::cluster::ZoneHost;
use crate::content::World;
use crate::model::ZoneId;
use crate::script;

const LOCK_NOT_POISONED: &str = "nothing panics while it holds the lock";

pub struct RunningWorld {
    content_version: AtomicU32,
    world: RwLock<Arc<World>>,
    /// Each zone's actor. A zone that a reload has removed keeps its actor, to hand its players over.
    zones: RwLock<BTreeMap<ZoneId, Addr<ZoneActor>>>,
    /// The shared threads, and then the threads that the world dedicates to some zones.
    threads: Vec<ArbiterHandle>,
}

impl RunningWorld {
    pub fn new(world: Arc<World>, threads: Vec<ArbiterHandle>) -> Self {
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
        self.zones.read().expect(LOCK_NOT_POISONED).get(&id).map(act)
    }

    /// Starts an actor for each of the world's zones that has none, and puts the world in force.
    pub fn publish(&self, world: Arc<World>, router: &Router) {
        let mut zones = self.zones.write().expect(LOCK_NOT_POISONED);
        let is_reload = !zones.is_empty();
        let cluster_map = router.node().map(|node| (node.id, node.cluster_map()));
        let removed = cluster_map.iter().flat_map(|(_, cluster_map)| cluster_map.zones.keys());
        for id in world.zones.all().iter().chain(removed).copied() {
            zones.entry(id).or_insert_with(|| {
                let (address, mailbox) = mailbox();
                let router = router.clone();
                let zone_host =
                    cluster_map.as_ref().map(|(node, cluster_map)| ZoneHost::new(id, *node, cluster_map));
                let thread =
                    zone_thread_index(id, &world, self.threads.len() - world.zone_settings.threads.len());
                start_actor_on(&self.threads[thread], mailbox, move || ZoneActor::new(id, zone_host, router));
                address
            });
        }
        let content_version = world.content_version;
        *self.world.write().expect(LOCK_NOT_POISONED) = world;
        self.content_version.store(content_version, Ordering::Release);
        for thread in &self.threads {
            let router = router.clone();
            thread.spawn_fn(move || script::preload(&router.running_world().world().scripts));
        }
        // A sleeping zone or an empty hub gets no messages, and would keep the old content version in memory.
        if is_reload {
            router.send_to_job_runner(JobRequest::Reload);
            for zone in zones.values() {
                zone.do_send(ActorMessage(CheckForUpdates));
            }
            for hub in router.hubs() {
                hub.do_send(ActorMessage(CheckForUpdates));
            }
        }
    }
}
