//! The indexes of the world's tables. An index is built, or removed, a step at a time while the world runs.
//!
//! An index is known by its table and fields, and not by its name. So renaming one costs nothing, and changing its fields
//! builds another.

use std::collections::BTreeMap;

use tracing::info;

use super::ids::NamePrefix;
use crate::model::{RecordKey, TableDefinitions, index_position};
use crate::store::backend::RecordSource;
use crate::store::encoding::{DecodeRecordId, RawBytes};
use crate::store::records::Index;
use crate::store::tables::{Page, Tables};
use crate::store::{StoreError, StoreResult, schema};

/// How many rows one step adds to an index or removes from it. That keeps a commit to a few milliseconds.
const ROWS_PER_STEP: usize = 500;

/// Every index, by number.
pub struct Indexes(BTreeMap<u64, Index>);

impl Indexes {
    pub fn load(tables: &Tables<impl RecordSource>) -> Result<Self, StoreError> {
        tables.read_all(schema::INDEXES).map(Self)
    }

    /// Starts the indexes that are newly declared, and drops the others. A small table's index is whole at once.
    pub fn sync(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        definitions: &TableDefinitions,
    ) -> StoreResult {
        for (number, index) in self.0.iter_mut().filter(|(_, index)| !index.is_dropped) {
            let definition = definitions.get(index.table.as_str());
            if !definition.is_some_and(|it| it.indexes.values().any(|fields| *fields == index.fields)) {
                index.is_dropped = true;
                tables.put(schema::INDEXES, number, index);
            }
        }
        for (table, definition) in definitions {
            for fields in definition.indexes.values() {
                if self.find(table, fields).is_none() {
                    let number = self.0.last_key_value().map_or(1, |(last, _)| last + 1);
                    let built_through = Some(String::new());
                    let mut index = Index {
                        table: table.to_string(),
                        fields: fields.clone(),
                        built_through,
                        is_dropped: false,
                    };
                    build_step(tables, number, &mut index)?;
                    self.0.insert(number, index);
                }
            }
        }
        Ok(())
    }

    /// The number of an index, once it has every row.
    pub fn find_built(&self, table: &str, fields: &[String]) -> Option<u64> {
        self.find(table, fields).filter(|(_, index)| index.built_through.is_none()).map(|(number, _)| *number)
    }

    /// Moves a row's entries from where its `old` value put them to where its `new` value does.
    pub fn update(
        &self,
        tables: &mut Tables<impl RecordSource>,
        RecordKey { table, key }: &RecordKey,
        old: Option<&str>,
        new: Option<&str>,
    ) {
        for (number, index) in self.0.iter().filter(|(_, index)| *index.table == **table && !index.is_dropped)
        {
            let [old, new] = [old, new].map(|value| index_position(&index.fields, key, value?));
            if old == new {
                continue;
            }
            if let Some(position) = old {
                tables.remove(schema::INDEX_ENTRIES, &(*number, position));
            }
            if let Some(position) = new {
                tables.put(schema::INDEX_ENTRIES, &(*number, position), &RawBytes(key.as_bytes().into()));
            }
        }
    }

    /// Takes one step of building an index, or else of removing one. Returns false if there was nothing to do.
    pub fn work(&mut self, tables: &mut Tables<impl RecordSource>) -> Result<bool, StoreError> {
        let is_unbuilt = |index: &Index| index.built_through.is_some() && !index.is_dropped;
        if let Some((number, index)) = self.0.iter_mut().find(|(_, index)| is_unbuilt(index)) {
            build_step(tables, *number, index)?;
            if !is_unbuilt(index) {
                info!(table = index.table, fields = index.fields.join(","), "an index has been built");
            }
            return Ok(true);
        }
        let Some((&number, _)) = self.0.iter().find(|(_, index)| index.is_dropped) else { return Ok(false) };
        let entries = tables.page(schema::INDEX_ENTRIES, &number, Page::first(ROWS_PER_STEP))?;
        if entries.is_empty() {
            tables.remove(schema::INDEXES, &number);
            self.0.remove(&number);
        }
        for (id, _) in entries {
            tables.remove(schema::INDEX_ENTRIES, &(number, id[size_of::<u64>()..].into()));
        }
        Ok(true)
    }

    fn find(&self, table: &str, fields: &[String]) -> Option<(&u64, &Index)> {
        self.0.iter().find(|(_, index)| index.table == table && index.fields == fields && !index.is_dropped)
    }
}

fn build_step(tables: &mut Tables<impl RecordSource>, number: u64, index: &mut Index) -> StoreResult {
    let page = Page::after(index.built_through.as_deref().map(str::as_bytes), ROWS_PER_STEP);
    let rows = tables.page(schema::TABLE_RECORDS, &NamePrefix(&index.table), page)?;
    let is_last_step = rows.len() < ROWS_PER_STEP;
    for (id, record) in rows {
        let RecordKey { key, .. } = RecordKey::decode(&id)?;
        if let Some(position) = index_position(&index.fields, &key, &record.json) {
            tables.put(schema::INDEX_ENTRIES, &(number, position), &RawBytes(key.as_bytes().into()));
        }
        index.built_through = Some(key.to_string());
    }
    index.built_through.take_if(|_| is_last_step);
    tables.put(schema::INDEXES, &number, index);
    Ok(())
}
