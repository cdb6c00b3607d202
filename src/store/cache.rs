//! A cache of the records that the writer has used lately. There is only one writer, so no record goes stale.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem;

use super::backend::{Backend, KeyScan, Source, Visitor, Writes};
use super::schema::group_key_bytes;
use super::{StoreError, StoreResult};

/// Roughly the memory that the containers of a group or a record take.
const OVERHEAD_BYTES: usize = 96;

/// Records that are read together, sorted by the rest of their keys. An empty group records that there are none.
type Group = Vec<(Box<[u8]>, Vec<u8>)>;

/// Splits a record's key into the key of its group, and the rest.
fn split(key: &[u8]) -> (&[u8], &[u8]) {
    key.split_at(group_key_bytes(key).map_or(key.len(), |length| length.min(key.len())))
}

fn find(group: &Group, rest: &[u8]) -> Result<usize, usize> {
    group.binary_search_by(|(other, _)| (**other).cmp(rest))
}

/// A backend with a cache in front.
pub struct Cached<B> {
    backend: B,
    groups: RefCell<Groups>,
}

/// Two generations of groups. When `fresh` is full it replaces `stale`, so a group stays for as long as it is used.
#[derive(Default)]
struct Groups {
    fresh: HashMap<Box<[u8]>, Group>,
    fresh_bytes: usize,
    stale: HashMap<Box<[u8]>, Group>,
}

impl<B: Backend> Cached<B> {
    pub fn new(backend: B) -> Self {
        Self { backend, groups: RefCell::default() }
    }

    fn with_group<T>(&self, key: &[u8], read: impl FnOnce(&Group) -> T) -> Result<T, StoreError> {
        let Groups { fresh, fresh_bytes, stale } = &mut *self.groups.borrow_mut();
        if let Some(group) = fresh.get(key) {
            return Ok(read(group));
        }
        let group = stale.remove(key).map_or_else(|| self.fetch(key), Ok)?;
        if *fresh_bytes > B::CACHE_BYTES / 2 {
            *stale = mem::take(fresh);
            *fresh_bytes = 0;
        }
        *fresh_bytes += OVERHEAD_BYTES + group.iter().map(|(_, it)| OVERHEAD_BYTES + it.len()).sum::<usize>();
        Ok(read(fresh.entry(key.into()).or_insert(group)))
    }

    fn fetch(&self, key: &[u8]) -> Result<Group, StoreError> {
        if group_key_bytes(key) != Some(key.len()) {
            return Ok(self.backend.get(key)?.into_iter().map(|value| (Box::default(), value)).collect());
        }
        let mut group = Group::new();
        self.backend.scan(key, &mut |whole, value| {
            group.push((whole[key.len()..].into(), value.into()));
            Ok(())
        })?;
        Ok(group)
    }
}

impl Groups {
    fn write(&mut self, key: &[u8], value: Option<&Vec<u8>>) {
        let (key, rest) = split(key);
        let Some(group) = self.fresh.get_mut(key).or_else(|| self.stale.get_mut(key)) else { return };
        match (find(group, rest), value) {
            (Ok(at), Some(value)) => {
                self.fresh_bytes += value.len().saturating_sub(group[at].1.capacity());
                group[at].1.clone_from(value);
            }
            (Err(at), Some(value)) => {
                self.fresh_bytes += OVERHEAD_BYTES + value.len();
                group.insert(at, (rest.into(), value.clone()));
            }
            (Ok(at), None) => drop(group.remove(at)),
            (Err(_), None) => {}
        }
    }
}

impl<B: Backend> Source for Cached<B> {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        let (key, rest) = split(key);
        self.with_group(key, |group| find(group, rest).ok().map(|at| group[at].1.clone()))
    }

    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut Visitor<'_>) -> StoreResult {
        let prefix = scan.prefix;
        if group_key_bytes(prefix) != Some(prefix.len()) {
            return self.backend.scan_keys(scan, visit);
        }
        // Copy the group, because `visit` may read other records.
        let group = self.with_group(prefix, Group::clone)?;
        let records = group.iter().map(|(rest, value)| ([prefix, rest].concat(), value));
        for (key, value) in scan.arrange(records.filter(|(key, _)| scan.has_started_by(key))) {
            visit(&key, value)?;
        }
        Ok(())
    }
}

impl<B: Backend> Backend for Cached<B> {
    fn reader(&self) -> Box<dyn Source> {
        self.backend.reader()
    }

    fn commit(&mut self, writes: Writes) -> StoreResult {
        let groups = self.groups.get_mut();
        for (key, value) in &writes {
            groups.write(key, value.as_ref());
        }
        self.backend.commit(writes).inspect_err(|_| *groups = Groups::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::memory::{Failure, Memory};
    use crate::store::schema;
    use crate::store::tables::Tables;

    #[test]
    fn it_reads_as_its_backend_does_through_evictions_and_failed_commits() {
        let disk = Memory::default();
        let mut rng = fastrand::Rng::with_seed(0);
        let mut cached = Cached::new(disk.clone());
        let key = |rng: &mut fastrand::Rng| {
            let layouts =
                [(schema::STACKS.layout, 16), (schema::LEDGER.layout, 7), (schema::NAMES.layout, 3)];
            let (layout, length) = rng.choice(layouts).unwrap();
            [vec![layout.letter], vec![rng.u8(..8); length], vec![rng.u8(..4)]].concat()
        };
        for round in 0..3000 {
            if round % 100 == 99 {
                disk.fail_next_commit(rng.choice([Failure::BeforeWriting, Failure::AfterWriting]).unwrap());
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
