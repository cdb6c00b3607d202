//! The records that the one writer has used lately. Nobody else writes while it does, so none goes stale.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem;

use super::tables::{Backend, Source, Table, Visitor, Writes};
use super::{Done, StoreError};

/// About what the containers of a shelf or a record take.
const OVERHEAD_BYTES: usize = 96;

/// Records that are read together, by the rest of their keys and in order. An empty shelf says that there are none.
type Block = Vec<(Box<[u8]>, Vec<u8>)>;

/// How long the keys of a table's shelves are; `None` if each record has its own.
fn block_key_length(key: &[u8]) -> Option<usize> {
    const STACKS: u8 = Table::Stacks as u8;
    const NOTES: u8 = Table::ScriptData as u8;
    const LEDGER: u8 = Table::Ledger as u8;
    match *key.first()? {
        // One character's.
        STACKS | NOTES => Some(1 + 16),
        // 256 lines, since they are folded in order.
        LEDGER => Some(1 + 7),
        _ => None,
    }
}

/// The key of a record's shelf, and the rest of its own.
fn split(key: &[u8]) -> (&[u8], &[u8]) {
    key.split_at(block_key_length(key).map_or(key.len(), |length| length.min(key.len())))
}

fn find(block: &Block, rest: &[u8]) -> Result<usize, usize> {
    block.binary_search_by(|(other, _)| (**other).cmp(rest))
}

pub struct Cached<B> {
    backend: B,
    blocks: RefCell<Blocks>,
}

/// When `fresh` is full it takes the place of `stale`, so a shelf stays for as long as it is used.
#[derive(Default)]
struct Blocks {
    fresh: HashMap<Box<[u8]>, Block>,
    fresh_bytes: usize,
    stale: HashMap<Box<[u8]>, Block>,
}

impl<B: Backend> Cached<B> {
    pub fn new(backend: B) -> Self {
        Self { backend, blocks: RefCell::default() }
    }

    fn with_block<T>(&self, key: &[u8], read: impl FnOnce(&Block) -> T) -> Result<T, StoreError> {
        let Blocks { fresh, fresh_bytes, stale } = &mut *self.blocks.borrow_mut();
        if let Some(block) = fresh.get(key) {
            return Ok(read(block));
        }
        let block = stale.remove(key).map_or_else(|| self.fetch(key), Ok)?;
        if *fresh_bytes > B::CACHE_BYTES / 2 {
            (*stale, *fresh_bytes) = (mem::take(fresh), 0);
        }
        *fresh_bytes += OVERHEAD_BYTES + block.iter().map(|(_, it)| OVERHEAD_BYTES + it.len()).sum::<usize>();
        Ok(read(fresh.entry(key.into()).or_insert(block)))
    }

    fn fetch(&self, key: &[u8]) -> Result<Block, StoreError> {
        if block_key_length(key) != Some(key.len()) {
            return Ok(self.backend.get(key)?.into_iter().map(|value| (Box::default(), value)).collect());
        }
        let mut block = Block::new();
        self.backend.scan(key, &mut |whole, value| {
            block.push((whole[key.len()..].into(), value.into()));
            Ok(())
        })?;
        Ok(block)
    }
}

impl Blocks {
    fn write(&mut self, key: &[u8], value: Option<&Vec<u8>>) {
        let (key, rest) = split(key);
        let Some(block) = self.fresh.get_mut(key).or_else(|| self.stale.get_mut(key)) else { return };
        match (find(block, rest), value) {
            (Ok(at), Some(value)) => {
                self.fresh_bytes += value.len().saturating_sub(block[at].1.capacity());
                block[at].1.clone_from(value);
            }
            (Err(at), Some(value)) => {
                self.fresh_bytes += OVERHEAD_BYTES + value.len();
                block.insert(at, (rest.into(), value.clone()));
            }
            (Ok(at), None) => drop(block.remove(at)),
            (Err(_), None) => {}
        }
    }
}

impl<B: Backend> Source for Cached<B> {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        let (key, rest) = split(key);
        self.with_block(key, |block| find(block, rest).ok().map(|at| block[at].1.clone()))
    }

    fn scan(&self, prefix: &[u8], visit: &mut Visitor<'_>) -> Done {
        if block_key_length(prefix) != Some(prefix.len()) {
            return self.backend.scan(prefix, visit);
        }
        // A copy, because `visit` may read other records.
        let block = self.with_block(prefix, Block::clone)?;
        block.iter().try_for_each(|(rest, value)| visit(&[prefix, rest].concat(), value))
    }
}

impl<B: Backend> Backend for Cached<B> {
    fn share(&self) -> Box<dyn Source> {
        self.backend.share()
    }

    fn commit(&mut self, writes: Writes) -> Done {
        let blocks = self.blocks.get_mut();
        writes.iter().for_each(|(key, value)| blocks.write(key, value.as_ref()));
        self.backend.commit(writes).inspect_err(|_| *blocks = Blocks::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::memory::{Failure, Memory};
    use crate::store::tables::Tables;

    #[test]
    fn it_reads_as_its_backend_does_through_evictions_and_failed_commits() {
        let (disk, mut rng) = (Memory::default(), fastrand::Rng::with_seed(0));
        let mut cached = Cached::new(disk.clone());
        let key = |rng: &mut fastrand::Rng| {
            let (table, length) =
                rng.choice([(Table::Stacks, 16), (Table::Ledger, 7), (Table::Names, 3)]).unwrap();
            table.key(&[vec![rng.u8(..8); length], vec![rng.u8(..4)]].concat())
        };
        for round in 0..3000 {
            if round % 100 == 99 {
                disk.fail_next_commit(rng.choice([Failure::BeforeWriting, Failure::AfterWriting]).unwrap());
            }
            let write = (key(&mut rng), rng.bool().then(|| vec![rng.u8(..); 200]));
            assert_eq!(cached.commit([write].into()).is_err(), round % 100 == 99);

            let key = key(&mut rng);
            assert_eq!(cached.get(&key).unwrap(), disk.get(&key).unwrap());
            let (prefix, mut seen) = (&key[..key.len() - rng.usize(..3)], Vec::new());
            let mut visit = |key: &[u8], value: &[u8]| {
                seen.push((key.to_vec(), value.to_vec()));
                Ok(())
            };
            cached.scan(prefix, &mut visit).unwrap();
            assert_eq!(seen, Vec::from_iter(Tables::new(disk.clone()).entries(prefix).unwrap()));
        }
    }
}
