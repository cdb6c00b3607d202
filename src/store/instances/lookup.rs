//! Reads the stored instances for operators, on any thread.

use std::collections::BTreeMap;

use crate::model::InstanceId;
use crate::store::backend::RecordSource;
use crate::store::encoding::DecodeRecordId;
use crate::store::tables::{Page, Tables};
use crate::store::{StoreError, records, schema};

const RECORDS_PER_READ: usize = 1024;

pub struct InstanceLookup(Tables<Box<dyn RecordSource>>);

pub struct StoredInstance {
    pub id: InstanceId,
    /// The id that the map had when the instance last changed.
    pub map: String,
    pub key: String,
    pub opened_ms: u64,
    pub is_persistent: bool,
    /// JSON, by key.
    pub data: BTreeMap<String, String>,
    pub spawn_groups: Vec<String>,
}

impl StoredInstance {
    fn new(id: InstanceId, record: records::Instance) -> Self {
        let records::Instance { map, key, opened_ms, is_persistent, data, spawn_groups, .. } = record;
        Self { id, map, key, opened_ms, is_persistent, data, spawn_groups }
    }
}

impl InstanceLookup {
    pub fn new(source: impl RecordSource + 'static) -> Self {
        Self(Tables::new(Box::new(source)))
    }

    pub fn get(&self, id: InstanceId) -> Result<Option<StoredInstance>, StoreError> {
        Ok(self.0.get(schema::INSTANCES, &id)?.map(|record| StoredInstance::new(id, record)))
    }

    /// Up to `limit` of the instances that pass `is_wanted`, in the order of their ids, from those above `after`.
    pub fn page(
        &self,
        after: Option<InstanceId>,
        limit: usize,
        is_wanted: impl Fn(&StoredInstance) -> bool,
    ) -> Result<Vec<StoredInstance>, StoreError> {
        let mut found = Vec::new();
        let mut last_id = after.map(|id| id.0.get().to_be_bytes().to_vec());
        while found.len() < limit {
            let records =
                self.0.page(schema::INSTANCES, &(), Page::after(last_id.as_deref(), RECORDS_PER_READ))?;
            if records.is_empty() {
                break;
            }
            for (id, record) in records {
                found.extend(Some(StoredInstance::new(InstanceId::decode(&id)?, record)).filter(&is_wanted));
                last_id = Some(id);
            }
        }
        found.truncate(limit);
        Ok(found)
    }
}
