//! Typed tables over a key-value backend, with writes held back until one commit.

use std::collections::BTreeMap;
use std::ops::Bound::{Included, Unbounded};

use prost::Message;

use super::{Done, StoreError, records};
use crate::model::EntityId;

/// Keys with their new values; `None` deletes.
pub type Writes = BTreeMap<Vec<u8>, Option<Vec<u8>>>;
pub type Visitor<'a> = dyn FnMut(&[u8], &[u8]) -> Done + 'a;

/// Somewhere to read records from.
pub trait Source: Send {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError>;

    /// Shows `visit` each key that begins with `prefix`, and its value, in order.
    fn scan(&self, prefix: &[u8], visit: &mut Visitor<'_>) -> Done;
}

pub trait Backend: Source {
    /// How much memory it is worth to save reading it again.
    const CACHE_BYTES: usize = 0;

    /// For another thread. It sees commits as they are made, so two of its reads need not agree.
    fn share(&self) -> Box<dyn Source>;

    /// Applies all of the writes or none, and returns once they would survive a power cut.
    fn commit(&mut self, writes: Writes) -> Result<(), StoreError>;
}

impl Source for Box<dyn Source> {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        (**self).get(key)
    }

    fn scan(&self, prefix: &[u8], visit: &mut Visitor<'_>) -> Done {
        (**self).scan(prefix, visit)
    }
}

/// Every record at one moment.
pub type Records = BTreeMap<Vec<u8>, Vec<u8>>;

impl Source for Records {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(BTreeMap::get(self, key).cloned())
    }

    fn scan(&self, prefix: &[u8], visit: &mut Visitor<'_>) -> Done {
        let mut entries = self.range(prefix.to_vec()..).take_while(|(key, _)| key.starts_with(prefix));
        entries.try_for_each(|(key, value)| visit(key, value))
    }
}

/// For changing a backup before it is restored.
impl Backend for Records {
    fn share(&self) -> Box<dyn Source> {
        Box::new(self.clone())
    }

    fn commit(&mut self, writes: Writes) -> Done {
        for (key, value) in writes {
            match value {
                Some(value) => self.insert(key, value),
                None => self.remove(&key),
            };
        }
        Ok(())
    }
}

/// The first byte of a key. `proto/store.proto` lists what each table holds.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Table {
    Counters = b'#',
    Names = b'n',
    Spellings = b'e',
    LookAlikes = b'u',
    Identities = b'c',
    Presences = b'p',
    Templates = b't',
    Spawns = b's',
    SpawnEdits = b'o',
    Inventory = b'h',
    Stacks = b'i',
    ScriptData = b'd',
    Piles = b'g',
    Lives = b'b',
    Ledger = b'l',
    Folded = b'f',
    Accounts = b'a',
    Logins = b'm',
    Ignored = b'x',
    Reports = b'r',
    Erased = b'z',
    Gate = b'w',
    Invites = b'v',
    Tokens = b'k',
}

impl Table {
    pub fn key(self, id: &[u8]) -> Vec<u8> {
        [&[self as u8], id].concat()
    }

    fn decode<T: Message + Default>(self, bytes: &[u8]) -> Result<T, StoreError> {
        T::decode(bytes).map_err(|error| StoreError::Damaged(format!("a record in {self:?}: {error}")))
    }
}

#[derive(Clone, Copy)]
pub enum Counter {
    Run,
    Entity,
    Incarnation,
    Transaction,
    /// The ledger's last line.
    Line,
    /// The last line that it no longer has.
    Folded,
    Format,
    Uptime,
}

impl Counter {
    pub fn id(self) -> &'static [u8] {
        match self {
            Self::Run => b"run",
            Self::Entity => b"entity",
            Self::Incarnation => b"incarnation",
            Self::Transaction => b"transaction",
            Self::Line => b"line",
            Self::Folded => b"folded",
            Self::Format => b"format",
            Self::Uptime => b"uptime",
        }
    }
}

pub struct Tables<B> {
    backend: B,
    pending: Writes,
}

impl<B: Backend> Tables<B> {
    pub fn commit(&mut self) -> Done {
        if self.pending.is_empty() { Ok(()) } else { self.backend.commit(std::mem::take(&mut self.pending)) }
    }

    pub fn share(&self) -> Box<dyn Source> {
        self.backend.share()
    }
}

impl<B: Source> Tables<B> {
    pub fn new(backend: B) -> Self {
        Self { backend, pending: Writes::new() }
    }

    pub fn bytes(&self, table: Table, id: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        let key = table.key(id);
        self.pending.get(&key).map_or_else(|| self.backend.get(&key), |value| Ok(value.clone()))
    }

    pub fn get<T: Message + Default>(&self, table: Table, id: &[u8]) -> Result<Option<T>, StoreError> {
        self.bytes(table, id)?.map(|bytes| table.decode(&bytes)).transpose()
    }

    /// A record that another one refers to.
    pub fn require<T: Message + Default>(&self, table: Table, id: &[u8]) -> Result<T, StoreError> {
        let missing =
            || StoreError::Damaged(format!("the record {} is missing from {table:?}", id.escape_ascii()));
        self.get(table, id)?.ok_or_else(missing)
    }

    /// Shows `visit` every committed id and record of a table, however large it is.
    pub fn each<T: Message + Default>(&self, table: Table, mut visit: impl FnMut(&[u8], T) -> Done) -> Done {
        self.backend.scan(&[table as u8], &mut |key, value| visit(&key[1..], table.decode(value)?))
    }

    /// The records whose ids begin with `prefix`, by the rest of their ids.
    pub fn under<T: Message + Default>(
        &self,
        table: Table,
        prefix: &[u8],
    ) -> Result<BTreeMap<Vec<u8>, T>, StoreError> {
        let prefix = table.key(prefix);
        let entry =
            |(key, value): (Vec<u8>, Vec<u8>)| Ok((key[prefix.len()..].to_vec(), table.decode(&value)?));
        self.entries(&prefix)?.into_iter().map(entry).collect()
    }

    pub fn set(&mut self, table: Table, id: &[u8], bytes: Option<Vec<u8>>) {
        self.pending.insert(table.key(id), bytes);
    }

    pub fn put(&mut self, table: Table, id: &[u8], record: &impl Message) {
        self.set(table, id, Some(record.encode_to_vec()));
    }

    /// Makes a table hold exactly `records`, and returns how many were written and how many removed.
    pub fn replace(
        &mut self,
        table: Table,
        records: impl Iterator<Item = (String, Vec<u8>)>,
    ) -> Result<(usize, usize), StoreError> {
        let mut stored = self.entries(&[table as u8])?;
        let mut written = 0;
        for (id, bytes) in records {
            if stored.remove(&table.key(id.as_bytes())).as_ref() != Some(&bytes) {
                self.set(table, id.as_bytes(), Some(bytes));
                written += 1;
            }
        }
        let removed = stored.len();
        self.pending.extend(stored.into_keys().map(|key| (key, None)));
        Ok((written, removed))
    }

    pub fn count_up(&mut self, counter: Counter) -> Result<u64, StoreError> {
        let value = self.counter(counter)? + 1;
        self.set_counter(counter, value);
        Ok(value)
    }

    /// The first of `count` consecutive ids. After `i32::MAX` they start again from 1.
    pub fn take_entity_ids(&mut self, count: u32) -> Result<EntityId, StoreError> {
        let (last, count) = (self.counter(Counter::Entity)?, u64::from(count.max(1)));
        let last = if last + count > i32::MAX as u64 { 0 } else { last };
        self.set_counter(Counter::Entity, last + count);
        Ok(EntityId(last as i32 + 1))
    }

    pub fn set_counter(&mut self, counter: Counter, value: u64) {
        self.put(Table::Counters, counter.id(), &records::Counter { value });
    }

    pub fn entries(&self, prefix: &[u8]) -> Result<Records, StoreError> {
        let mut entries = Records::new();
        self.backend.scan(prefix, &mut |key, value| {
            entries.insert(key.into(), value.into());
            Ok(())
        })?;
        let pending = self.pending.range::<[u8], _>((Included(prefix), Unbounded));
        for (key, value) in pending.take_while(|(key, _)| key.starts_with(prefix)) {
            match value {
                Some(value) => entries.insert(key.clone(), value.clone()),
                None => entries.remove(key),
            };
        }
        Ok(entries)
    }

    pub fn counter(&self, counter: Counter) -> Result<u64, StoreError> {
        Ok(self.get::<records::Counter>(Table::Counters, counter.id())?.unwrap_or_default().value)
    }
}
