//! A backend for tests. Its clones share their data, as two runs of a server share a disk.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::StoreError;
use super::tables::{Backend, Counter, Entries, Tables, Writes};

#[derive(Clone, Default)]
pub struct Memory(Arc<Mutex<BTreeMap<Vec<u8>, Vec<u8>>>>);

impl Memory {
    /// A disk on which every entity id up to `last` has been given out.
    pub fn after_entity_id(last: i32) -> Self {
        let memory = Self::default();
        let mut tables = Tables::new(memory.clone());
        tables.set_counter(Counter::Entity, last as u64);
        tables.commit().unwrap();
        memory
    }
}

impl Backend for Memory {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.0.lock().unwrap().get(key).cloned())
    }

    fn scan(&self, prefix: &[u8]) -> Result<Entries, StoreError> {
        Ok(self.0.lock().unwrap().clone().into_iter().filter(|(key, _)| key.starts_with(prefix)).collect())
    }

    fn commit(&mut self, writes: Writes) -> Result<(), StoreError> {
        let mut data = self.0.lock().unwrap();
        for (key, value) in writes {
            match value {
                Some(value) => data.insert(key, value),
                None => data.remove(&key),
            };
        }
        Ok(())
    }
}
