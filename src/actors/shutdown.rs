//! How the server is asked to stop: by its owner, or by a part that cannot go on.

use std::sync::{Arc, Mutex};
use std::thread;

use tokio_util::sync::CancellationToken;

use crate::store::StoreError;

pub enum Failure {
    Store(StoreError),
    /// The named part panicked. A zone that panics is restarted instead.
    Panic(&'static str),
    /// This node can no longer be a member of its cluster. The text says why.
    Cluster(String),
}

#[derive(Clone, Default)]
pub struct Shutdown {
    asked: CancellationToken,
    first_failure: Arc<Mutex<Option<Failure>>>,
}

impl Shutdown {
    pub fn ask(&self) {
        self.asked.cancel();
    }

    pub fn is_asked(&self) -> bool {
        self.asked.is_cancelled()
    }

    pub async fn asked(&self) {
        self.asked.cancelled().await;
    }

    pub fn fail(&self, failure: Failure) {
        self.first_failure.lock().expect("nothing panics while it holds the lock").get_or_insert(failure);
        self.ask();
    }

    pub fn take_failure(&self) -> Option<Failure> {
        self.first_failure.lock().expect("nothing panics while it holds the lock").take()
    }

    pub fn on_panic_in(&self, part: &'static str) -> PanicGuard {
        PanicGuard { shutdown: self.clone(), part }
    }
}

/// Shuts the server down if a panic unwinds through its holder. Otherwise the actor would just vanish.
pub struct PanicGuard {
    shutdown: Shutdown,
    part: &'static str,
}

impl Drop for PanicGuard {
    fn drop(&mut self) {
        if thread::panicking() {
            self.shutdown.fail(Failure::Panic(self.part));
        }
    }
}
