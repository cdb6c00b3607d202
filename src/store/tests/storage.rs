//! The places where the suite keeps its records.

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
        Sled::open(self.path()).unwrap()
    }
}
