//! The record of every move of items. The oldest lines are folded into totals, so the ledger does not grow for ever.

use super::backend::Source;
use super::counters::Counter;
use super::records::{End, LedgerTotals, Line};
use super::tables::Tables;
use super::{StoreResult, schema};
use crate::model::Move;

/// The most lines that one commit folds, which keeps commits small after the ledger's length has been lowered.
const MAX_FOLDS_PER_COMMIT: u64 = 10_000;

/// Why a transaction was made.
pub struct Cause<'a> {
    pub id: String,
    pub verb: &'a str,
    pub at_ms: u64,
}

/// A move, with the stacks that it turned out to be from and to.
pub type Entry<'a> = (&'a Move, [Option<End>; 2]);

/// Appends the lines of one transaction.
pub fn record(tables: &mut Tables<impl Source>, cause: Cause<'_>, entries: Vec<Entry<'_>>) -> StoreResult {
    let transaction = Counter::Transaction.add(tables, 1)?;
    for (Move { item, count, .. }, [from, to]) in entries {
        let number = Counter::Line.add(tables, 1)?;
        let line = Line {
            transaction,
            cause: cause.id.clone(),
            verb: cause.verb.into(),
            at_ms: cause.at_ms,
            item: item.to_string(),
            count: *count,
            from,
            to,
        };
        tables.put(schema::LEDGER, &number, &line);
    }
    Ok(())
}

/// Folds all but the newest `kept_lines` lines into the totals of their items.
pub fn fold(tables: &mut Tables<impl Source>, kept_lines: u64) -> StoreResult {
    let folded = Counter::Folded.get(tables)?;
    let due = Counter::Line.get(tables)?.saturating_sub(kept_lines);
    for number in folded + 1..=due.min(folded + MAX_FOLDS_PER_COMMIT) {
        let line = tables.require(schema::LEDGER, &number)?;
        let mut sums = tables.get(schema::FOLDED, &line.item)?.unwrap_or_default();
        sums.add(&line);
        tables.put(schema::FOLDED, &line.item, &sums);
        tables.remove(schema::LEDGER, &number);
        Counter::Folded.set(tables, number);
    }
    Ok(())
}

impl LedgerTotals {
    pub fn add(&mut self, Line { count, from, to, .. }: &Line) {
        self.created += if from.is_none() { u64::from(*count) } else { 0 };
        self.destroyed += if to.is_none() { u64::from(*count) } else { 0 };
    }
}
