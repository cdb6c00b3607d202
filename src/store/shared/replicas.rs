//! The store's own copies of the replicated tables. A table is read when a zone first asks for it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::reads;
use crate::model::{Json, Query, RecordKey, TableDefinitions, TableReplica, TableReplicas};
use crate::store::StoreError;
use crate::store::backend::RecordSource;
use crate::store::tables::Tables;

type Rows = BTreeMap<Arc<str>, Json>;

pub struct Replicas {
    tables: TableReplicas,
    last_version: u64,
}

impl Replicas {
    pub fn new(first_version: u64) -> Self {
        Self { tables: TableReplicas::new(), last_version: first_version }
    }

    /// Notes a change to a record.
    pub fn update(&mut self, RecordKey { table: id, key }: &RecordKey, value: Option<Json>) {
        let Some(table) = self.tables.get_mut(id) else { return };
        let Some(rows) = &mut table.rows else {
            // The table may now be small enough, so it is read again when it is next asked for.
            if value.is_none() {
                self.tables.remove(id);
            }
            return;
        };
        match value {
            Some(value) => Arc::make_mut(rows).insert(key.clone(), value),
            None => Arc::make_mut(rows).remove(key),
        };
        table.rows.take_if(|rows| !is_small(rows));
        self.last_version += 1;
        table.version = self.last_version;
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
            if !self.tables.contains_key(id) {
                self.last_version += 1;
                let rows = Some(first_rows(tables, id)?).filter(is_small).map(Arc::new);
                self.tables.insert(id.clone(), TableReplica { version: self.last_version, rows });
            }
            let table = &self.tables[id];
            if known.get(id) != Some(&table.version) {
                changed.insert(id.clone(), table.clone());
            }
        }
        Ok(changed)
    }
}

/// Reads one row more than a replica may have.
fn first_rows(tables: &Tables<impl RecordSource>, table: &Arc<str>) -> Result<Rows, StoreError> {
    let rows = reads::rows_by_key(tables, &Query::by_key(table.clone(), TableReplica::MAX_ROWS + 1))?;
    Ok(rows.into_iter().map(|row| (row.key, row.value)).collect())
}

fn is_small(rows: &Rows) -> bool {
    let bytes: usize = rows.iter().map(|(key, value)| key.len() + value.len()).sum();
    rows.len() <= TableReplica::MAX_ROWS && bytes <= TableReplica::MAX_BYTES
}
