//! A cache of the records that the writer has used lately. There is only one writer, so no record goes stale.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem;

use super::backend::{Backend, KeyScan, RecordPages, RecordSource, ScanVisitor, WriteBatch};
use super::schema::group_key_bytes;
use super::{StoreError, StoreResult};

/// Roughly the memory that the containers of a group or a record take.
const OVERHEAD_BYTES: usize = 96;

/// Records that are read together, sorted by the rest of their keys. An empty group records that there are none.
type RecordGroup = Vec<(Box<[u8]>, Vec<u8>)>;

/// Splits a record's key into the key of its group, and the rest.
fn split_group_key(key: &[u8]) -> (&[u8], &[u8]) {
    key.split_at(group_key_bytes(key).map_or(key.len(), |length| length.min(key.len())))
}

fn find(group: &RecordGroup, rest: &[u8]) -> Result<usize, usize> {
    group.binary_search_by(|(other, _)| (**other).cmp(rest))
}

/// A backend with a cache in front.
pub struct CachedBackend<B> {
    backend: B,
    groups: RefCell<GroupCache>,
}

/// Two generations of groups. When `current` is full it replaces `previous`, so a group stays while it is in use.
#[derive(Default)]
struct GroupCache {
    current: HashMap<Box<[u8]>, RecordGroup>,
    current_bytes: usize,
    previous: HashMap<Box<[u8]>, RecordGroup>,
}

impl<B: Backend> CachedBackend<B> {
    pub fn new(backend: B) -> Self {
        Self { backend, groups: RefCell::default() }
    }

    fn with_group<T>(&self, key: &[u8], read: impl FnOnce(&RecordGroup) -> T) -> Result<T, StoreError> {
        let GroupCache { current, current_bytes, previous } = &mut *self.groups.borrow_mut();
        if let Some(group) = current.get(key) {
            return Ok(read(group));
        }
        let group = previous.remove(key).map_or_else(|| self.fetch(key), Ok)?;
        if *current_bytes > B::CACHE_BYTES / 2 {
            *previous = mem::take(current);
            *current_bytes = 0;
        }
        *current_bytes +=
            OVERHEAD_BYTES + group.iter().map(|(_, it)| OVERHEAD_BYTES + it.len()).sum::<usize>();
        Ok(read(current.entry(key.into()).or_insert(group)))
    }

    fn fetch(&self, key: &[u8]) -> Result<RecordGroup, StoreError> {
        if group_key_bytes(key) != Some(key.len()) {
            return Ok(self.backend.get(key)?.into_iter().map(|value| (Box::default(), value)).collect());
        }
        let mut group = RecordGroup::new();
        self.backend.scan(key, &mut |full_key, value| {
            group.push((full_key[key.len()..].into(), value.into()));
            Ok(())
        })?;
        Ok(group)
    }
}

impl GroupCache {
    fn write(&mut self, key: &[u8], value: Option<&Vec<u8>>) {
        let (key, rest) = split_group_key(key);
        let Some(group) = self.current.get_mut(key).or_else(|| self.previous.get_mut(key)) else { return };
        match (find(group, rest), value) {
            (Ok(at), Some(value)) => {
                self.current_bytes += value.len().saturating_sub(group[at].1.capacity());
                group[at].1.clone_from(value);
            }
            (Err(at), Some(value)) => {
                self.current_bytes += OVERHEAD_BYTES + value.len();
                group.insert(at, (rest.into(), value.clone()));
            }
            (Ok(at), None) => drop(group.remove(at)),
            (Err(_), None) => {}
        }
    }
}

impl<B: Backend> RecordSource for CachedBackend<B> {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        let (key, rest) = split_group_key(key);
        self.with_group(key, |group| find(group, rest).ok().map(|at| group[at].1.clone()))
    }

    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut ScanVisitor<'_>) -> StoreResult {
        let prefix = scan.prefix;
        if group_key_bytes(prefix) != Some(prefix.len()) {
            return self.backend.scan_keys(scan, visit);
        }
        // Copy the group, because `visit` may read other records.
        let group = self.with_group(prefix, RecordGroup::clone)?;
        let records = group.iter().map(|(rest, value)| ([prefix, rest].concat(), value));
        for (key, value) in scan.order_and_limit(records.filter(|(key, _)| scan.is_at_or_past_start(key))) {
            visit(&key, value)?;
        }
        Ok(())
    }
}

impl<B: Backend> Backend for CachedBackend<B> {
    fn reader(&self) -> Box<dyn RecordSource> {
        self.backend.reader()
    }

    fn snapshot(&self) -> Result<RecordPages, StoreError> {
        self.backend.snapshot()
    }

    fn commit(&mut self, writes: WriteBatch) -> StoreResult {
        let groups = self.groups.get_mut();
        for (key, value) in &writes {
            groups.write(key, value.as_ref());
        }
        self.backend.commit(writes).inspect_err(|_| *groups = GroupCache::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::memory::{CommitFailure, MemoryBackend};
    use crate::store::schema;
    use crate::store::tables::Tables;

    #[test]
    fn it_reads_as_its_backend_does_through_evictions_and_failed_commits() {
        let disk = MemoryBackend::default();
        let mut rng = fastrand::Rng::with_seed(0);
        let mut cached = CachedBackend::new(disk.clone());
        let key = |rng: &mut fastrand::Rng| {
            let layouts = [
                (schema::STACKS.layout, 16),
                (schema::LEDGER.layout, 7),
                (schema::CHARACTERS_BY_NAME_KEY.layout, 3),
            ];
            let (layout, length) = rng.choice(layouts).unwrap();
            [vec![layout.letter], vec![rng.u8(..8); length], vec![rng.u8(..4)]].concat()
        };
        for round in 0..3000 {
            if round % 100 == 99 {
                disk.fail_next_commit(
                    rng.choice([CommitFailure::BeforeWriting, CommitFailure::AfterWriting]).unwrap(),
                );
            }
            let write = (key(&mut rng), rng.bool().then(|| vec![rng.u8(..); 200]));
            assert_eq!(cached.commit([write].into()).is_err(), round % 100 == 99);

            let key = key(&mut rng);
            assert_eq!(cached.get(&key).unwrap(), disk.get(&key).unwrap());
            let prefix = &key[..key.len() - rng.usize(..3)];
            let mut seen = Vec::new();
            let mut visit = |key: &[u8], value: &[u8]| {
                seen.push((key.to_vec(), value.to_vec()));
                Ok(())
            };
            cached.scan(prefix, &mut visit).unwrap();
            assert_eq!(seen, Vec::from_iter(Tables::new(disk.clone()).entries(prefix).unwrap()));
        }
    }
}
