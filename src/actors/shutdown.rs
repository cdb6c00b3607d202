//! How the server is asked to stop: by its owner, or by a part that cannot go on.

use std::sync::{Arc, Mutex};
use std::thread;

use tokio_util::sync::CancellationToken;

use crate::store::StoreError;

pub enum FatalError {
    Store(StoreError),
    /// The named part panicked. A zone that panics is restarted instead.
    Panic(&'static str),
    /// This node can no longer be a member of its cluster. The text says why.
    Cluster(String),
}

#[derive(Clone, Default)]
pub struct Shutdown {
    requested: CancellationToken,
    first_failure: Arc<Mutex<Option<FatalError>>>,
}

impl Shutdown {
    pub fn request(&self) {
        self.requested.cancel();
    }

    pub fn is_requested(&self) -> bool {
        self.requested.is_cancelled()
    }

    pub async fn requested(&self) {
        self.requested.cancelled().await;
    }

    pub fn fail(&self, failure: FatalError) {
        self.first_failure.lock().expect("nothing panics while it holds the lock").get_or_insert(failure);
        self.request();
    }

    pub fn take_failure(&self) -> Option<FatalError> {
        self.first_failure.lock().expect("nothing panics while it holds the lock").take()
    }

    pub fn panic_guard(&self, part: &'static str) -> PanicGuard {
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
            self.shutdown.fail(FatalError::Panic(self.part));
        }
    }
}
