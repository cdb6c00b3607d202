//! Typed tables over a key-value backend, with writes held back until one commit. Reads see the pending writes.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Bound::{Included, Unbounded};

use super::backend::{
    Backend, Direction, KeyScan, RecordPages, RecordSource, Records, ScanVisitor, WriteBatch,
};
use super::encoding::{DecodeRecordId, Record, RecordId};
use super::{StoreError, StoreResult};

/// Where a table's records lie among the keys. A key is the table's letter, then the record's id.
#[derive(Clone, Copy)]
pub struct TableLayout {
    pub letter: u8,
    /// The table's name in errors.
    name: &'static str,
    /// Text between the letter and the id.
    infix: &'static str,
    /// How many leading bytes the keys of one group share, if the cache reads the table in groups.
    pub group_key_bytes: Option<usize>,
    /// Whether the letter belongs to another table.
    pub shares_letter: bool,
}

impl TableLayout {
    pub const fn new(letter: u8, name: &'static str) -> Self {
        Self { letter, name, infix: "", group_key_bytes: None, shares_letter: false }
    }

    /// Makes the cache read together all records whose ids agree in their first `id_bytes`.
    pub const fn grouped_by(self, id_bytes: usize) -> Self {
        Self { group_key_bytes: Some(1 + id_bytes), ..self }
    }

    /// Returns the layout of one record of another type, which is kept under this letter and a fixed id.
    pub const fn single_record(self, id: &'static str) -> Self {
        Self { infix: id, shares_letter: true, ..self }
    }

    /// Returns the layout of a table that decodes these records as another type.
    pub const fn same_records(self) -> Self {
        Self { shares_letter: true, ..self }
    }

    /// Returns the key of an id, or the prefix of all ids that begin with `id`.
    fn key(self, id: &(impl RecordId + ?Sized)) -> Vec<u8> {
        let mut length = self.id_offset();
        id.encode(&mut |piece| length += piece.len());
        let mut key = Vec::with_capacity(length);
        key.push(self.letter);
        key.extend_from_slice(self.infix.as_bytes());
        id.encode(&mut |piece| key.extend_from_slice(piece));
        key
    }

    fn id_offset(self) -> usize {
        1 + self.infix.len()
    }
}

/// A table with ids of type `I` and records of type `R`. [`super::schema`] declares them all.
pub struct Table<I: ?Sized, R> {
    pub layout: TableLayout,
    types: PhantomData<fn(&I) -> R>,
}

impl<I: ?Sized, R> Clone for Table<I, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I: ?Sized, R> Copy for Table<I, R> {}

impl<I: RecordId + ?Sized, R: Record> Table<I, R> {
    pub const fn new(layout: TableLayout) -> Self {
        Self { layout, types: PhantomData }
    }

    pub fn key(self, id: &I) -> Vec<u8> {
        self.layout.key(id)
    }

    fn decode(self, bytes: &[u8]) -> Result<R, StoreError> {
        R::from_bytes(bytes, self.layout.name)
    }
}

/// A selection of one table's records.
pub struct Scan<'a, I: ?Sized> {
    /// The id to begin at, which need not exist. `None` begins at the table's end that `direction` leaves from.
    pub start: Option<&'a I>,
    /// The most records to visit.
    pub limit: usize,
    pub direction: Direction,
}

impl<I: ?Sized> Scan<'_, I> {
    /// Selects every record.
    pub fn all(direction: Direction) -> Self {
        Self { start: None, limit: usize::MAX, direction }
    }
}

/// A selection for [`Tables::page`].
#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub after: Option<&'a [u8]>,
    pub limit: usize,
    pub direction: Direction,
}

impl<'a> Page<'a> {
    pub fn first(limit: usize) -> Self {
        Self::after(None, limit)
    }

    pub fn after(after: Option<&'a [u8]>, limit: usize) -> Self {
        Self { after, limit, direction: Direction::Ascending }
    }
}

/// A backend, and the writes that await its next commit.
pub struct Tables<B> {
    backend: B,
    pending: WriteBatch,
}

impl<B: Backend> Tables<B> {
    pub fn commit(&mut self) -> StoreResult {
        if self.pending.is_empty() { Ok(()) } else { self.backend.commit(std::mem::take(&mut self.pending)) }
    }

    pub fn reader(&self) -> Box<dyn RecordSource> {
        self.backend.reader()
    }

    pub fn snapshot(&self) -> Result<RecordPages, StoreError> {
        self.backend.snapshot()
    }
}

impl<B: RecordSource> Tables<B> {
    pub fn new(backend: B) -> Self {
        Self { backend, pending: WriteBatch::new() }
    }

    pub fn get<I: RecordId + ?Sized, R: Record>(
        &self,
        table: Table<I, R>,
        id: &I,
    ) -> Result<Option<R>, StoreError> {
        self.value(&table.key(id))?.map(|bytes| table.decode(&bytes)).transpose()
    }

    pub fn contains<I: RecordId + ?Sized, R: Record>(
        &self,
        table: Table<I, R>,
        id: &I,
    ) -> Result<bool, StoreError> {
        Ok(self.value(&table.key(id))?.is_some())
    }

    /// Reads a record that another record refers to. If it is missing, the data is damaged.
    pub fn require<I: RecordId + ?Sized, R: Record>(
        &self,
        table: Table<I, R>,
        id: &I,
    ) -> Result<R, StoreError> {
        self.get(table, id)?.ok_or_else(|| {
            let key = table.key(id);
            let name = table.layout.name;
            StoreError::Damaged(format!("the record {} is missing from {name}", key[1..].escape_ascii()))
        })
    }

    pub fn put<I: RecordId + ?Sized, R: Record>(&mut self, table: Table<I, R>, id: &I, record: &R) {
        self.set(table, id, Some(record));
    }

    pub fn remove<I: RecordId + ?Sized, R: Record>(&mut self, table: Table<I, R>, id: &I) {
        self.set(table, id, None);
    }

    /// Writes the record, or removes it if there is none.
    pub fn set<I: RecordId + ?Sized, R: Record>(&mut self, table: Table<I, R>, id: &I, record: Option<&R>) {
        self.pending.insert(table.key(id), record.map(R::to_bytes));
    }

    /// Makes a table hold exactly `records`, and returns how many were written and how many removed.
    pub fn replace<R: Record>(
        &mut self,
        table: Table<str, R>,
        records: impl Iterator<Item = (String, R)>,
    ) -> Result<(usize, usize), StoreError> {
        let mut stored = self.entries(&table.layout.key(&()))?;
        let mut written = 0;
        for (id, record) in records {
            let key = table.key(&id);
            let bytes = record.to_bytes();
            if stored.remove(&key).as_ref() != Some(&bytes) {
                self.pending.insert(key, Some(bytes));
                written += 1;
            }
        }
        let removed = stored.len();
        self.pending.extend(stored.into_keys().map(|key| (key, None)));
        Ok((written, removed))
    }

    /// Visits the ids and records that `scan` selects, one at a time, so the table may be of any size.
    pub fn scan<I: DecodeRecordId + ?Sized, R: Record>(
        &self,
        table: Table<I, R>,
        scan: Scan<'_, I>,
        mut visit: impl FnMut(I::Owned, R) -> StoreResult,
    ) -> StoreResult {
        self.scan_table(table, scan, |id, record| visit(I::decode(id)?, record))
    }

    /// Visits the records that `scan` selects, without decoding their ids.
    pub fn scan_records<I: RecordId + ?Sized, R: Record>(
        &self,
        table: Table<I, R>,
        scan: Scan<'_, I>,
        mut visit: impl FnMut(R) -> StoreResult,
    ) -> StoreResult {
        self.scan_table(table, scan, |_, record| visit(record))
    }

    /// Visits every id and record of a table, in ascending order.
    pub fn for_each<I: DecodeRecordId + ?Sized, R: Record>(
        &self,
        table: Table<I, R>,
        visit: impl FnMut(I::Owned, R) -> StoreResult,
    ) -> StoreResult {
        self.scan(table, Scan::all(Direction::Ascending), visit)
    }

    /// Visits every record of a table, in ascending order of their ids.
    pub fn for_each_record<I: RecordId + ?Sized, R: Record>(
        &self,
        table: Table<I, R>,
        visit: impl FnMut(R) -> StoreResult,
    ) -> StoreResult {
        self.scan_records(table, Scan::all(Direction::Ascending), visit)
    }

    /// Reads a whole table into memory.
    pub fn read_all<I: DecodeRecordId<Owned: Ord> + ?Sized, R: Record>(
        &self,
        table: Table<I, R>,
    ) -> Result<BTreeMap<I::Owned, R>, StoreError> {
        let mut records = BTreeMap::new();
        self.for_each(table, |id, record| {
            records.insert(id, record);
            Ok(())
        })?;
        Ok(records)
    }

    /// Reads the records of one owner, each with the rest of its id, in ascending order.
    pub fn owned_by<Owner: RecordId, Rest: DecodeRecordId, R: Record>(
        &self,
        table: Table<(Owner, Rest), R>,
        owner: &Owner,
    ) -> Result<Vec<(Rest::Owned, R)>, StoreError> {
        let prefix = table.layout.key(owner);
        let mut records = Vec::new();
        self.scan_keys(KeyScan::of_prefix(&prefix), &mut |key, value| {
            records.push((Rest::decode(&key[prefix.len()..])?, table.decode(value)?));
            Ok(())
        })?;
        Ok(records)
    }

    /// Reads up to `limit` of the records whose ids begin with the bytes of `prefix`, each with its whole id in bytes.
    /// `after` is what follows the prefix in the last id of the page before.
    pub fn page<I: RecordId + ?Sized, R: Record>(
        &self,
        table: Table<I, R>,
        prefix: &(impl RecordId + ?Sized),
        Page { after, limit, direction }: Page<'_>,
    ) -> Result<Vec<(Vec<u8>, R)>, StoreError> {
        let prefix = table.layout.key(prefix);
        let start = after.map(|after| [&prefix, after].concat());
        let scan =
            KeyScan { prefix: &prefix, start: start.as_deref(), limit: limit.saturating_add(1), direction };
        let mut records = Vec::new();
        self.scan_keys(scan, &mut |key, value| {
            if Some(key) != scan.start && records.len() < limit {
                records.push((key[table.layout.id_offset()..].to_vec(), table.decode(value)?));
            }
            Ok(())
        })?;
        Ok(records)
    }

    /// Copies the keys that begin with `prefix`, and their values, whatever their tables.
    pub fn entries(&self, prefix: &[u8]) -> Result<Records, StoreError> {
        let mut entries = Records::new();
        self.scan_keys(KeyScan::of_prefix(prefix), &mut |key, value| {
            entries.insert(key.into(), value.into());
            Ok(())
        })?;
        Ok(entries)
    }

    fn value(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        self.pending.get(key).map_or_else(|| self.backend.get(key), |value| Ok(value.clone()))
    }

    fn scan_table<I: RecordId + ?Sized, R: Record>(
        &self,
        table: Table<I, R>,
        Scan { start, limit, direction }: Scan<'_, I>,
        mut visit: impl FnMut(&[u8], R) -> StoreResult,
    ) -> StoreResult {
        let prefix = table.layout.key(&());
        let start = start.map(|id| table.key(id));
        let scan = KeyScan { prefix: &prefix, start: start.as_deref(), limit, direction };
        self.scan_keys(scan, &mut |key, value| visit(&key[prefix.len()..], table.decode(value)?))
    }

    /// Scans the backend, with the pending writes merged in.
    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut ScanVisitor<'_>) -> StoreResult {
        let mut pending: Vec<_> = self
            .pending
            .range::<[u8], _>((Included(scan.prefix), Unbounded))
            .take_while(|(key, _)| key.starts_with(scan.prefix))
            .filter(|(key, _)| scan.is_at_or_past_start(key))
            .collect();
        if scan.direction == Direction::Descending {
            pending.reverse();
        }
        // Each pending write may hide one stored record.
        let stored = KeyScan { limit: scan.limit.saturating_add(pending.len()), ..scan };
        let mut pending = pending.into_iter().peekable();
        let mut remaining = scan.limit;
        let mut visit_within_limit = |key: &[u8], value: Option<&[u8]>| match value {
            Some(value) if remaining > 0 => {
                remaining -= 1;
                visit(key, value)
            }
            _ => Ok(()),
        };
        self.backend.scan_keys(stored, &mut |key, value| {
            while let Some((written, new_value)) =
                pending.next_if(|(next, _)| !scan.direction.is_before(key, next))
            {
                visit_within_limit(written, new_value.as_deref())?;
                if written == key {
                    return Ok(());
                }
            }
            visit_within_limit(key, Some(value))
        })?;
        for (key, value) in pending {
            visit_within_limit(key, value.as_deref())?;
        }
        Ok(())
    }
}
