//! The one thread that waits for the disk. Whatever arrives during a commit goes into the next, together.

use std::convert::Infallible;
use std::io;
use std::iter;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use tracing::trace;

use super::router::Router;
use super::shutdown::{FatalError, Shutdown};
use crate::model::{Envelope, ToStore};
use crate::store::{Store, StoreError};

/// With this many requests waiting, the router drops new ones.
const MAX_QUEUED_JOBS: usize = 16_384;
const MAX_PER_COMMIT: usize = 2048;
/// A node's store is called this often when it has no work, so that it finds out whether it can commit.
const IDLE_PROBE_EVERY: Duration = Duration::from_millis(250);

pub type Task = Box<dyn FnOnce(&mut dyn Store) -> Result<Vec<Envelope>, StoreError> + Send>;

pub enum StoreJob {
    Request(Box<ToStore>),
    Task(Task),
    Finish,
}

pub fn queue() -> (SyncSender<StoreJob>, Receiver<StoreJob>) {
    mpsc::sync_channel(MAX_QUEUED_JOBS)
}

/// A handle on the store's thread. The channel disconnects when the thread has closed the store.
pub struct Storage(Receiver<Infallible>);

impl Storage {
    pub fn start(
        store: Box<dyn Store>,
        jobs: Receiver<StoreJob>,
        router: Router,
        shutdown: Shutdown,
    ) -> io::Result<Self> {
        let (exit_guard, has_ended) = mpsc::channel();
        let run = move || {
            let _exit_guard = exit_guard;
            let _panic_guard = shutdown.panic_guard("the store");
            if let Err(error) = serve(store, jobs, &router) {
                shutdown.fail(FatalError::Store(error));
            }
        };
        thread::Builder::new().name("storage".into()).spawn(run).map(|_| Self(has_ended))
    }

    /// Commits what is waiting, and closes the store. Returns false if the disk takes too long.
    pub fn finish(self, router: &Router, timeout: Duration) -> bool {
        // If the job cannot be queued, the thread has either failed or is stuck, and the wait shows which.
        router.store().try_send(StoreJob::Finish).ok();
        self.0.recv_timeout(timeout) == Err(RecvTimeoutError::Disconnected)
    }
}

fn serve(mut store: Box<dyn Store>, jobs: Receiver<StoreJob>, router: &Router) -> Result<(), StoreError> {
    let mut is_finishing = false;
    let idle_probe_every = router.node().map_or(Duration::MAX, |_| IDLE_PROBE_EVERY);
    while !is_finishing {
        let first = match jobs.recv_timeout(idle_probe_every) {
            Ok(first) => first,
            Err(RecvTimeoutError::Timeout) => {
                router.send_all(store.execute(Vec::new())?);
                continue;
            }
            Err(RecvTimeoutError::Disconnected) => break,
        };
        let mut requests = Vec::new();
        let mut next_task = None;
        for job in iter::once(first).chain(jobs.try_iter()).take(MAX_PER_COMMIT) {
            match job {
                StoreJob::Request(request) => requests.push(*request),
                // A task ends the group, because later requests may depend on the task.
                StoreJob::Task(task) => {
                    next_task = Some(task);
                    break;
                }
                StoreJob::Finish => is_finishing = true,
            }
        }
        let count = requests.len();
        let began = Instant::now();
        router.send_all(store.execute(requests)?);
        trace!(requests = count, took_ms = began.elapsed().as_millis(), "commit");
        router.gauges().store_queue.fetch_sub(count as i64, Ordering::Relaxed);
        router.gauges().commits().add(began.elapsed());
        router.gauges().open_instances.store(store.instance_count() as u64, Ordering::Relaxed);
        if let Some(task) = next_task {
            router.send_all(task(&mut *store)?);
        }
    }
    Ok(())
}
