//! The actors: thin shells that give zones, sessions, hubs, the directory, the porter and the store a thread, a clock
//! and a mailbox. They hold no game rules.
//!
//! actix's mailboxes have no bound, so each kind of mail is rationed where it is made: a hub sends a zone one
//! batch per tick, a zone answers with one snapshot, and chat is rationed per connection.

mod desk;
mod directory;
mod gauges;
mod halt;
mod hub;
mod live;
mod porter;
mod router;
mod session;
mod storage;
mod zone;

use std::io;
use std::num::NonZeroU16;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use actix::dev::channel::{AddressReceiver, channel};
use actix::{Actor, Addr, Arbiter, ArbiterHandle, Context};
use tokio::sync::mpsc;

use self::directory::DirectoryActor;
pub use self::gauges::{Timing, ZoneGauge};
pub use self::halt::{Failure, Halt, Tripwire};
use self::hub::{HubActor, Stop};
use self::live::Live;
use self::router::Letter;
pub use self::router::Router;
use self::storage::Storage;
use crate::audit::Books;
use crate::cluster::Node;
use crate::content::World;
use crate::edge::Hub;
use crate::model::ZoneId;
use crate::net::Bell;
use crate::porter::{Hasher, LoginService, Porter};
use crate::store::Store;

/// A running world: every actor, and the threads that they run on.
pub struct Actors {
    router: Router,
    threads: Vec<Arbiter>,
    porter: JoinHandle<()>,
    storage: Storage,
}

impl Actors {
    /// Must be called inside an actix system, whose thread also runs the directory.
    pub fn start(
        world: Arc<World>,
        store: Box<dyn Store>,
        service: LoginService,
        has_login_service: bool,
        workers: NonZeroU16,
        node: Option<Node>,
        halt: Halt,
    ) -> io::Result<Self> {
        let bells = (0..workers.get()).map(|_| Bell::new()).collect::<io::Result<Vec<_>>>()?;
        let threads: Vec<_> =
            (0..usize::from(workers.get()) + world.zoning.threads.len()).map(|_| Arbiter::new()).collect();
        let live = Live::new(world.clone(), threads.iter().map(Arbiter::handle).collect());
        // Every address exists before any actor does, so that each can be given all the others.
        let (hubs, hub_mailboxes): (Vec<_>, Vec<_>) = (0..workers.get()).map(|_| mailbox()).unzip();
        let (directory, directory_mailbox) = mailbox();
        let (jobs, job_queue) = storage::queue();
        let (calls, call_queue) = std::sync::mpsc::channel();
        let router = Router::new(live, hubs, directory, calls, jobs, node);
        router.live().publish(world.clone(), &router);

        let porter = Porter::new(Books::on(store.share()), Hasher::default(), service, &world.limits);
        let porter = porter::start(porter, call_queue, router.clone(), halt.clone())?;
        let storage = Storage::start(store, job_queue, router.clone(), halt.clone())?;
        let directory = DirectoryActor::new(&world, router.clone(), &halt);
        Context::with_receiver(directory_mailbox).run(directory);

        for (((id, mailbox), bell), thread) in router.hub_ids().zip(hub_mailboxes).zip(bells).zip(&threads) {
            let (world, router, halt) = (world.clone(), router.clone(), halt.clone());
            launch(&thread.handle(), mailbox, move || {
                let mut hub = Hub::new(id, world);
                hub.set_login_service(has_login_service);
                HubActor::new(hub, bell, router, halt)
            });
        }
        Ok(Self { router, threads, porter, storage })
    }

    pub fn router(&self) -> &Router {
        &self.router
    }

    /// Tells every client that the server is stopping. Returns whether all were saved and gone in time.
    pub async fn dismiss_players(&self, patience: Duration) -> bool {
        let (alive, mut all_gone) = mpsc::channel(1);
        self.router.hubs().iter().for_each(|hub| hub.do_send(Letter(Stop(alive.clone()))));
        drop(alive);
        tokio::time::timeout(patience, all_gone.recv()).await.is_ok()
    }

    /// Ends every thread, and closes the store. Returns whether it closed in time.
    pub fn join(self, patience: Duration) -> bool {
        self.router.dismiss_porter();
        for thread in self.threads {
            thread.stop();
            // A panic has been reported already, by the actor that it unwound through.
            thread.join().ok();
        }
        self.porter.join().ok();
        self.storage.finish(&self.router, patience)
    }
}

/// Zones that the world sets apart come after the shared threads. The rest are dealt out along diagonals, so
/// that the zones round any corner, where a crowd would load them all, are on different threads.
fn thread_of(zone: ZoneId, world: &World, shared: usize) -> usize {
    match world.zoning.threads.values().position(|group| group.contains(&zone)) {
        Some(group) => shared + group,
        None => {
            let rows_apart = if shared > 2 { 2 } else { 1 };
            (zone.column + zone.row * rows_apart + i32::from(zone.map.0)).rem_euclid(shared as i32) as usize
        }
    }
}

fn mailbox<A: Actor>() -> (Addr<A>, AddressReceiver<A>) {
    let (sender, receiver) = channel(0);
    (Addr::new(sender), receiver)
}

fn launch<A>(thread: &ArbiterHandle, mailbox: AddressReceiver<A>, make: impl FnOnce() -> A + Send + 'static)
where
    A: Actor<Context = Context<A>>,
{
    thread.spawn_fn(move || drop(Context::with_receiver(mailbox).run(make())));
}

pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system provides randomness");
    bytes
}

#[cfg(test)]
mod tests;
