//! A backend for the simulation. Its clones share their data, as two runs of a server share a disk.

#![cfg_attr(not(test), allow(dead_code, reason = "only tests inspect the disk and make it fail"))]

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::{Arc, Mutex};

use super::backend::{Backend, KeyScan, RecordPages, RecordSource, ScanVisitor, WriteBatch, single_page};
use super::counters::Counter;
use super::tables::Tables;
use super::{StoreError, StoreResult, inventory, schema};
use crate::model::{CharacterId, EntityId, Inventory, ObjectState, Pile, SpawnSlot};

#[derive(Clone, Default)]
pub struct MemoryBackend {
    data: Arc<Mutex<BTreeMap<Vec<u8>, Vec<u8>>>>,
    next_failure: Arc<Mutex<Option<CommitFailure>>>,
}

/// How a commit goes wrong. The store cannot tell the two apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CommitFailure {
    BeforeWriting,
    AfterWriting,
}

/// Everything that the stored records say about items and deaths.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredContents {
    pub inventory: BTreeMap<CharacterId, Inventory>,
    pub piles: BTreeMap<EntityId, Pile>,
    /// How many NPCs have died.
    pub deaths: u64,
    /// The same for each spawn slot.
    pub deaths_by_slot: BTreeMap<SpawnSlot, u64>,
    pub objects: BTreeMap<SpawnSlot, ObjectState>,
}

impl MemoryBackend {
    pub fn contents(&self) -> StoredContents {
        let tables = Tables::new(self.clone());
        let mut contents = StoredContents::default();
        for character in tables.read_all(schema::INVENTORIES).unwrap().into_keys() {
            contents.inventory.insert(character, inventory::read(&tables, character).unwrap());
        }
        for (id, pile) in tables.read_all(schema::PILES).unwrap() {
            contents.piles.insert(EntityId(pile.entity), pile.with_id(id).unwrap());
        }
        for (slot, record) in tables.read_all(schema::OBJECTS).unwrap() {
            contents.objects.insert(slot, record.into());
        }

        for (slot, life) in tables.read_all(schema::LIVES).unwrap() {
            contents.deaths += life.number;
            contents.deaths_by_slot.insert(slot, life.number);
        }
        contents
    }

    /// The keys and values of a table's records, in the order in which they were last written.
    pub fn records_in_commit_order(&self, table: &str) -> Vec<(Arc<str>, String)> {
        let mut records = Vec::from_iter(Tables::new(self.clone()).read_all(schema::TABLE_RECORDS).unwrap());
        records.retain(|(id, _)| *id.table == *table);
        records.sort_by_key(|(_, record)| record.version);
        records.into_iter().map(|(id, record)| (id.key, record.json)).collect()
    }

    /// How many records belong to instances: their own, and those of their lives, objects and piles.
    pub fn instance_record_count(&self) -> usize {
        let tables = Tables::new(self.clone());
        let piles = tables.read_all(schema::PILES).unwrap().into_values().filter(|pile| pile.instance != 0);
        let layouts =
            [schema::INSTANCES.layout, schema::INSTANCE_LIVES.layout, schema::INSTANCE_OBJECTS.layout];
        piles.count()
            + layouts.iter().map(|layout| tables.entries(&[layout.letter]).unwrap().len()).sum::<usize>()
    }

    /// Returns the total bytes of all keys and values.
    pub fn size_bytes(&self) -> usize {
        self.data.lock().unwrap().iter().map(|(key, value)| key.len() + value.len()).sum()
    }

    /// Returns a backend on which every entity id up to `last` has been given out.
    pub fn after_entity_id(last: i32) -> Self {
        let memory = Self::default();
        let mut tables = Tables::new(memory.clone());
        Counter::LastEntityId.set(&mut tables, last as u64);
        tables.commit().unwrap();
        memory
    }

    pub fn cancel_commit_failure(&self) {
        *self.next_failure.lock().unwrap() = None;
    }

    pub fn fail_next_commit(&self, failure: CommitFailure) {
        *self.next_failure.lock().unwrap() = Some(failure);
    }
}

impl RecordSource for MemoryBackend {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.data.lock().unwrap().get(key).cloned())
    }

    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut ScanVisitor<'_>) -> StoreResult {
        let data = self.data.lock().unwrap();
        let entries = scan.order_and_limit(data.range(scan.range()));
        let entries: Vec<_> = entries.map(|(key, value)| (key.clone(), value.clone())).collect();
        drop(data);
        for (key, value) in &entries {
            visit(key, value)?;
        }
        Ok(())
    }
}

impl Backend for MemoryBackend {
    /// The cache is so small that every test evicts records.
    const CACHE_BYTES: usize = 16 << 10;

    fn reader(&self) -> Box<dyn RecordSource> {
        Box::new(self.clone())
    }

    fn snapshot(&self) -> Result<RecordPages, StoreError> {
        Ok(single_page(self.data.lock().unwrap().clone()))
    }

    fn commit(&mut self, writes: WriteBatch) -> StoreResult {
        let mut data = self.data.lock().unwrap();
        let failure = self.next_failure.lock().unwrap().take();
        for (key, value) in writes.into_iter().filter(|_| failure != Some(CommitFailure::BeforeWriting)) {
            match value {
                Some(value) => data.insert(key, value),
                None => data.remove(&key),
            };
        }
        failure.map_or(Ok(()), |_| Err(StoreError::Io("memory".into(), ErrorKind::StorageFull.into())))
    }
}
