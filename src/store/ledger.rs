//! The record of every move of items. The oldest lines are compacted into totals, so the ledger does not grow for ever.

use super::backend::RecordSource;
use super::counters::Counter;
use super::records::{LedgerLine, LedgerTotals, MoveEndpoint};
use super::tables::Tables;
use super::{StoreResult, schema};
use crate::model::Move;

/// The most lines that one commit compacts, which keeps commits small after the ledger's length has been lowered.
const MAX_COMPACTED_LINES_PER_COMMIT: u64 = 10_000;

/// Why a transaction was made.
pub struct TransactionCause<'a> {
    pub id: String,
    pub verb: &'a str,
    pub at_ms: u64,
}

/// A move, with the stacks that it turned out to be from and to.
pub type AppliedMove<'a> = (&'a Move, [Option<MoveEndpoint>; 2]);

/// Appends the lines of one transaction.
pub fn append(
    tables: &mut Tables<impl RecordSource>,
    cause: TransactionCause<'_>,
    applied_moves: Vec<AppliedMove<'_>>,
) -> StoreResult {
    let transaction = Counter::LastTransaction.add(tables, 1)?;
    for (Move { item, count, .. }, [from, to]) in applied_moves {
        let number = Counter::LastLedgerLine.add(tables, 1)?;
        let line = LedgerLine {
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

/// Compacts all but the newest `kept_lines` lines into the totals of their items.
pub fn compact(tables: &mut Tables<impl RecordSource>, kept_lines: u64) -> StoreResult {
    let last_compacted = Counter::LastCompactedLine.get(tables)?;
    let last_to_compact = Counter::LastLedgerLine.get(tables)?.saturating_sub(kept_lines);
    for number in last_compacted + 1..=last_to_compact.min(last_compacted + MAX_COMPACTED_LINES_PER_COMMIT) {
        let line = tables.require(schema::LEDGER, &number)?;
        let mut sums = tables.get(schema::COMPACTED_TOTALS, &line.item)?.unwrap_or_default();
        sums.add(&line);
        tables.put(schema::COMPACTED_TOTALS, &line.item, &sums);
        tables.remove(schema::LEDGER, &number);
        Counter::LastCompactedLine.set(tables, number);
    }
    Ok(())
}

impl LedgerTotals {
    pub fn add(&mut self, LedgerLine { count, from, to, .. }: &LedgerLine) {
        self.created += if from.is_none() { u64::from(*count) } else { 0 };
        self.destroyed += if to.is_none() { u64::from(*count) } else { 0 };
    }
}
