//! The store's own copies of the replicated tables. A table is read when a zone first asks for it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::reads;
use crate::model::{Json, Query, RecordKey, TableDefinitions, TableReplica, TableReplicas};
use crate::store::StoreError;
use crate::store::backend::RecordSource;
use crate::store::tables::Tables;

const ROWS_PER_READ: usize = 32;

pub struct Replicas {
    copies: BTreeMap<Arc<str>, TableCopy>,
    last_version: u64,
}

/// A table's rows, up to twice what a replica may have. Of a larger table, these rows prove that it is too large, so it
/// is read again only after half of them have gone.
#[derive(Default)]
struct TableCopy {
    version: u64,
    rows: Arc<BTreeMap<Arc<str>, Json>>,
    bytes: usize,
    is_partial: bool,
}

impl Replicas {
    pub fn new(first_version: u64) -> Self {
        Self { copies: BTreeMap::new(), last_version: first_version }
    }

    /// Notes a change to a record.
    pub fn update(&mut self, RecordKey { table, key }: &RecordKey, value: Option<Json>) {
        let Some(copy) = self.copies.get_mut(table) else { return };
        if copy.is_partial && !copy.rows.contains_key(key) {
            return;
        }
        let was_small = copy.is_small();
        copy.set(key, value);
        if was_small || copy.is_small() {
            self.last_version += 1;
            copy.version = self.last_version;
        }
        if copy.is_partial && copy.is_small() {
            self.copies.remove(table);
        }
    }

    /// The replicated tables that are not at the `known` versions.
    pub fn changed_since(
        &mut self,
        tables: &Tables<impl RecordSource>,
        definitions: &TableDefinitions,
        known: &BTreeMap<Arc<str>, u64>,
    ) -> Result<TableReplicas, StoreError> {
        let mut changed = TableReplicas::new();
        for (id, _) in definitions.iter().filter(|(_, definition)| definition.is_replicated) {
            if !self.copies.contains_key(id) {
                self.last_version += 1;
                self.copies.insert(id.clone(), TableCopy::read(tables, id, self.last_version)?);
            }
            let copy = &self.copies[id];
            if known.get(id) != Some(&copy.version) {
                let rows = copy.is_small().then(|| copy.rows.clone());
                changed.insert(id.clone(), TableReplica { version: copy.version, rows });
            }
        }
        Ok(changed)
    }
}

impl TableCopy {
    fn read(tables: &Tables<impl RecordSource>, table: &Arc<str>, version: u64) -> Result<Self, StoreError> {
        let mut copy = Self { version, ..Self::default() };
        let mut query = Query::by_key(table.clone(), ROWS_PER_READ);
        while !copy.is_partial {
            let rows = reads::rows_by_key(tables, &query)?;
            query.after = rows.last().map(|row| row.key.as_bytes().into());
            let is_last_page = rows.len() < ROWS_PER_READ;
            for row in rows {
                copy.set(&row.key, Some(row.value));
            }
            if is_last_page {
                break;
            }
        }
        Ok(copy)
    }

    fn set(&mut self, key: &Arc<str>, value: Option<Json>) {
        let size = |value: &Option<Json>| value.as_ref().map_or(0, |value| key.len() + value.len());
        self.bytes += size(&value);
        let rows = Arc::make_mut(&mut self.rows);
        let old = match value {
            Some(value) => rows.insert(key.clone(), value),
            None => rows.remove(key),
        };
        self.bytes -= size(&old);
        self.is_partial |=
            rows.len() > 2 * TableReplica::MAX_ROWS || self.bytes > 2 * TableReplica::MAX_BYTES;
    }

    fn is_small(&self) -> bool {
        self.rows.len() <= TableReplica::MAX_ROWS && self.bytes <= TableReplica::MAX_BYTES
    }
}
