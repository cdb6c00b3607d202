//! The stored counters, which number runs, entities, zone incarnations and the ledger.

use super::backend::Source;
use super::encoding::Id;
use super::tables::Tables;
use super::{StoreError, records, schema};
use crate::model::EntityId;

/// A stored number, which is 0 until it is first set.
#[derive(Clone, Copy)]
pub enum Counter {
    Run,
    Entity,
    Incarnation,
    Transaction,
    /// The number of the ledger's last line.
    Line,
    /// The number of the last line that has been folded into the totals.
    Folded,
    /// The format that the records have been migrated to.
    Format,
    /// The milliseconds that have counted towards the expiry of guests.
    Uptime,
}

impl Id for Counter {
    fn encode(&self, write: &mut impl FnMut(&[u8])) {
        write(match self {
            Self::Run => b"run",
            Self::Entity => b"entity",
            Self::Incarnation => b"incarnation",
            Self::Transaction => b"transaction",
            Self::Line => b"line",
            Self::Folded => b"folded",
            Self::Format => b"format",
            Self::Uptime => b"uptime",
        });
    }
}

impl Counter {
    pub fn get(self, tables: &Tables<impl Source>) -> Result<u64, StoreError> {
        Ok(tables.get(schema::COUNTERS, &self)?.unwrap_or_default().value)
    }

    pub fn set(self, tables: &mut Tables<impl Source>, value: u64) {
        tables.put(schema::COUNTERS, &self, &records::Counter { value });
    }

    /// Adds to the counter, and returns its new value.
    pub fn add(self, tables: &mut Tables<impl Source>, amount: u64) -> Result<u64, StoreError> {
        let value = self.get(tables)? + amount;
        self.set(tables, value);
        Ok(value)
    }
}

/// Reserves `count` consecutive entity ids, and returns the first. After `i32::MAX` ids start again from 1.
pub fn take_entity_ids(tables: &mut Tables<impl Source>, count: u32) -> Result<EntityId, StoreError> {
    let count = u64::from(count.max(1));
    let last = Counter::Entity.get(tables)?;
    let last = if last + count > i32::MAX as u64 { 0 } else { last };
    Counter::Entity.set(tables, last + count);
    Ok(EntityId(last as i32 + 1))
}
