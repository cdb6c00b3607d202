//! Containers: holders of items that are known only by their keys.

use super::ids::ContainerId;
use crate::model::Stack;
use crate::store::backend::RecordSource;
use crate::store::counters::Counter;
use crate::store::tables::Tables;
use crate::store::{StoreError, StoreResult, records, schema};

/// Reads a container's stacks, in the order of their ids.
pub fn stacks(tables: &Tables<impl RecordSource>, key: &str) -> Result<Vec<Stack>, StoreError> {
    let records = tables.owned_by(schema::CONTAINER_STACKS, &ContainerId::of(key))?;
    Ok(records.into_iter().map(|(id, stack)| stack.with_id(id)).collect())
}

/// Writes the stacks that have changed, and gives the container a new version. An empty container leaves no record.
pub fn write(
    tables: &mut Tables<impl RecordSource>,
    key: &str,
    before: &[Stack],
    after: &[Stack],
) -> StoreResult {
    let id = ContainerId::of(key);
    for gone in before.iter().filter(|old| after.iter().all(|stack| stack.id != old.id)) {
        tables.remove(schema::CONTAINER_STACKS, &(id, gone.id));
    }
    for changed in after.iter().filter(|stack| !before.contains(stack)) {
        tables.put(schema::CONTAINER_STACKS, &(id, changed.id), &changed.into());
    }
    let container = records::Container { version: Counter::LastVersion.add(tables, 1)? };
    tables.set(schema::CONTAINERS, key, (!after.is_empty()).then_some(&container));
    Ok(())
}
