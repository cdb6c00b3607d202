//! The places where the suite keeps its records.

use std::fs::File;

use tempfile::TempDir;

use crate::store::{Backend, KeyValueStore, Sled};

pub trait TestStorage {
    type Backend: Backend + 'static;

    /// Opens the backend, as a server does when it starts.
    fn open(&self) -> Self::Backend;

    fn store(&self) -> KeyValueStore<Self::Backend> {
        KeyValueStore::new(self.open(), u64::MAX).unwrap()
    }
}

impl TestStorage for TempDir {
    type Backend = Sled;

    fn open(&self) -> Sled {
        // A process that another test is starting holds copies of all open files, and so their locks, for a moment.
        for locked in ["FORMAT", "sled/db"] {
            if let Ok(file) = File::open(self.path().join(locked)) {
                file.lock().unwrap();
                file.unlock().unwrap();
            }
        }
        Sled::open(self.path()).unwrap()
    }
}
