//! The stored counters, which number runs, entities, zone incarnations and the ledger.

use super::backend::RecordSource;
use super::encoding::RecordId;
use super::tables::Tables;
use super::{StoreError, records, schema};
use crate::model::EntityId;

/// A stored number, which is 0 until it is first set.
#[derive(Clone, Copy)]
pub enum Counter {
    ServerRun,
    LastEntityId,
    LastZoneIncarnation,
    LastTransaction,
    /// The number of the ledger's last line.
    LastLedgerLine,
    /// The number of the last line that has been compacted into the totals.
    LastCompactedLine,
    /// The format that the records have been migrated to.
    FormatVersion,
    /// The milliseconds that have counted towards the expiry of guests.
    UptimeMs,
    /// The last version given to a record, a container, a job or an instance.
    LastVersion,
    LastInstanceId,
}

impl RecordId for Counter {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        write(match self {
            Self::ServerRun => b"run",
            Self::LastEntityId => b"entity",
            Self::LastZoneIncarnation => b"incarnation",
            Self::LastTransaction => b"transaction",
            Self::LastLedgerLine => b"line",
            Self::LastCompactedLine => b"folded",
            Self::FormatVersion => b"format",
            Self::UptimeMs => b"uptime",
            Self::LastVersion => b"version",
            Self::LastInstanceId => b"instance",
        });
    }
}

impl Counter {
    pub fn get(self, tables: &Tables<impl RecordSource>) -> Result<u64, StoreError> {
        Ok(tables.get(schema::COUNTERS, &self)?.unwrap_or_default().value)
    }

    pub fn set(self, tables: &mut Tables<impl RecordSource>, value: u64) {
        tables.put(schema::COUNTERS, &self, &records::Counter { value });
    }

    /// Adds to the counter, and returns its new value.
    pub fn add(self, tables: &mut Tables<impl RecordSource>, amount: u64) -> Result<u64, StoreError> {
        let value = self.get(tables)? + amount;
        self.set(tables, value);
        Ok(value)
    }
}

/// Reserves `count` consecutive entity ids, and returns the first. After the highest, ids start again from 1.
pub fn allocate_entity_ids(
    tables: &mut Tables<impl RecordSource>,
    count: u32,
) -> Result<EntityId, StoreError> {
    let count = u64::from(count.max(1));
    let last = Counter::LastEntityId.get(tables)?;
    let last = if last + count > EntityId::MAX_ALLOCATED as u64 { 0 } else { last };
    Counter::LastEntityId.set(tables, last + count);
    Ok(EntityId(last as i32 + 1))
}
