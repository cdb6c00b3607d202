//! The actors: thin shells that give zones, sessions, hubs, the directory, the authenticator, the job runner and the
//! store a thread, a clock and a mailbox. They hold no game rules.
//!
//! actix's mailboxes have no bound, so each kind of message is limited where it is made: a hub sends a zone one
//! batch per tick, a zone answers with one snapshot, and chat is rate-limited per connection.

mod authenticator;
mod directory;
mod gauges;
mod hub;
mod hub_runtime;
mod jobs;
mod router;
mod running_world;
mod session;
mod shutdown;
mod storage;
mod thread_balancer;
mod threads;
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
pub use self::gauges::ScriptError;
pub use self::gauges::{DurationHistogram, LoadSample, ZoneStats};
use self::hub::{CloseAllSessions, HubActor};
use self::router::ActorMessage;
pub use self::router::Router;
use self::running_world::RunningWorld;
pub use self::shutdown::{FatalError, PanicGuard, Shutdown};
use self::storage::Storage;
pub use self::thread_balancer::ThreadBalancer;
use self::threads::{Thread, Threads};
use crate::auth::{Argon2Hasher, Authenticator, JwtVerifier};
use crate::cluster::Node;
use crate::content::World;

use crate::net::IdlePoller;
use crate::session::Hub;
use crate::store::Lookup;
use crate::store::Store;

/// A running world: every actor, and the threads that they run on.
pub struct Actors {
    router: Router,
    threads: Vec<Arbiter>,
    authenticator: JoinHandle<()>,
    job_runner: JoinHandle<()>,
    storage: Storage,
}

impl Actors {
    /// Starts every actor. Must be called inside an actix system, whose thread also runs the directory.
    pub fn start(
        world: Arc<World>,
        store: Box<dyn Store>,
        login_service: JwtVerifier,
        has_login_service: bool,
        workers: NonZeroU16,
        node: Option<Node>,
        shutdown: Shutdown,
    ) -> io::Result<Self> {
        let idle_pollers = (0..workers.get()).map(|_| IdlePoller::new()).collect::<io::Result<Vec<_>>>()?;
        let (thread_handles, threads) = Threads::start(workers.get().into(), &world);
        let running_world = RunningWorld::new(world.clone(), thread_handles);
        // Every address exists before any actor does, so that each can be given all the others.
        let (hubs, hub_mailboxes): (Vec<_>, Vec<_>) = (0..workers.get()).map(|_| mailbox()).unzip();
        let (directory, directory_mailbox) = mailbox();
        let (store_jobs, store_job_queue) = storage::queue();
        let (auth_jobs, auth_job_queue) = std::sync::mpsc::channel();
        let (job_requests, job_request_queue) = std::sync::mpsc::channel();
        let router = Router::new(running_world, hubs, directory, auth_jobs, job_requests, store_jobs, node);
        router.running_world().publish(world.clone(), &router);

        let authenticator = Authenticator::new(
            Lookup::new(store.reader()),
            Argon2Hasher::default(),
            login_service,
            &world.limits,
        );
        let authenticator =
            authenticator::start(authenticator, auth_job_queue, router.clone(), shutdown.clone())?;
        let storage = Storage::start(store, store_job_queue, router.clone(), shutdown.clone())?;
        let job_runner = jobs::start(job_request_queue, router.clone(), shutdown.clone())?;
        let directory = DirectoryActor::new(&world, router.clone(), &shutdown);
        Context::with_receiver(directory_mailbox).run(directory);

        for ((id, mailbox), idle_poller) in router.hub_ids().zip(hub_mailboxes).zip(idle_pollers) {
            let thread = router.running_world().threads.handle(Thread::Worker(id.index.into()));
            let world = world.clone();
            let router = router.clone();
            let shutdown = shutdown.clone();
            start_actor_on(thread, mailbox, move || {
                let mut hub = Hub::new(id, world);
                hub.set_login_service(has_login_service);
                HubActor::new(hub, idle_poller, router, shutdown)
            });
        }
        Ok(Self { router, threads, authenticator, job_runner, storage })
    }

    pub fn router(&self) -> &Router {
        &self.router
    }

    /// Tells every client that the server is stopping. Returns whether all were saved and gone in time.
    pub async fn disconnect_players(&self, timeout: Duration) -> bool {
        let (done_guard, mut all_gone) = mpsc::channel(1);
        for hub in self.router.hubs() {
            hub.do_send(ActorMessage(CloseAllSessions(done_guard.clone())));
        }
        drop(done_guard);
        tokio::time::timeout(timeout, all_gone.recv()).await.is_ok()
    }

    /// Ends every thread, and closes the store. Returns whether the store closed in time.
    pub fn join(self, timeout: Duration) -> bool {
        self.router.stop_authenticator();
        self.router.send_to_job_runner(jobs::JobRequest::Stop);
        for thread in self.threads {
            thread.stop();
            // A panic has been reported already, by the actor that it unwound through.
            thread.join().ok();
        }
        self.authenticator.join().ok();
        self.job_runner.join().ok();
        self.storage.finish(&self.router, timeout)
    }
}

fn mailbox<A: Actor>() -> (Addr<A>, AddressReceiver<A>) {
    let (sender, receiver) = channel(0);
    (Addr::new(sender), receiver)
}

fn start_actor_on<A>(
    thread: &ArbiterHandle,
    mailbox: AddressReceiver<A>,
    make: impl FnOnce() -> A + Send + 'static,
) where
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
