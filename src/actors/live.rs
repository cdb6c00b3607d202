//! The edition of the world that is in force, and the zones' actors, which a reload may add to.
//!
//! Every actor looks for a new edition before it acts on a message. An edition is published before anything is made
//! from it, so no actor meets a place on a map that it does not know.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, RwLock};

use actix::{Addr, ArbiterHandle};

use super::router::Letter;
use super::zone::{Nudge, ZoneActor};
use super::{Router, launch, mailbox, thread_of};
use crate::cluster::Lodging;
use crate::content::World;
use crate::model::ZoneId;

const UNPOISONED: &str = "nothing panics while it holds the lock";

pub struct Live {
    edition: AtomicU32,
    world: RwLock<Arc<World>>,
    /// One that a reload has removed stays, to hand its players over.
    zones: RwLock<BTreeMap<ZoneId, Addr<ZoneActor>>>,
    /// The shared ones, and then those that the world sets apart.
    threads: Vec<ArbiterHandle>,
}

impl Live {
    pub fn new(world: Arc<World>, threads: Vec<ArbiterHandle>) -> Self {
        Self { edition: world.edition.into(), world: world.into(), zones: RwLock::default(), threads }
    }

    pub fn world(&self) -> Arc<World> {
        self.world.read().expect(UNPOISONED).clone()
    }

    pub fn newer_than(&self, known: &World) -> Option<Arc<World>> {
        (self.edition.load(Ordering::Acquire) != known.edition).then(|| self.world())
    }

    pub(super) fn with_zone<T>(&self, id: ZoneId, act: impl FnOnce(&Addr<ZoneActor>) -> T) -> Option<T> {
        self.zones.read().expect(UNPOISONED).get(&id).map(act)
    }

    /// Starts an actor for each of its zones that has none, and puts it in force.
    pub fn publish(&self, world: Arc<World>, router: &Router) {
        let mut zones = self.zones.write().expect(UNPOISONED);
        let is_reload = !zones.is_empty();
        let chart = router.node().map(|node| (node.id, node.chart()));
        let removed = chart.iter().flat_map(|(_, chart)| chart.zones.keys());
        for id in world.zones.iter().chain(removed).copied() {
            zones.entry(id).or_insert_with(|| {
                let ((address, mailbox), router) = (mailbox(), router.clone());
                let lodging = chart.as_ref().map(|(node, chart)| Lodging::new(id, *node, chart));
                let thread = thread_of(id, &world, self.threads.len() - world.zoning.threads.len());
                launch(&self.threads[thread], mailbox, move || ZoneActor::new(id, lodging, router));
                address
            });
        }
        let edition = world.edition;
        *self.world.write().expect(UNPOISONED) = world;
        self.edition.store(edition, Ordering::Release);
        // A sleeping zone or an empty hub gets no mail, and would keep the old edition in memory.
        if is_reload {
            for zone in zones.values() {
                zone.do_send(Letter(Nudge));
            }
            for hub in router.hubs() {
                hub.do_send(Letter(Nudge));
            }
        }
    }
}
