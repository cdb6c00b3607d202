//! The record of every move of items. Its oldest lines are folded into totals, so it does not grow for ever.

use super::Done;
use super::records::{End, Folded, Line};
use super::tables::{Backend, Counter, Table, Tables};
use crate::model::Move;

/// Keeps a commit small after the ledger's length has been lowered.
const MAX_FOLDS_PER_COMMIT: u64 = 10_000;

/// Why a transaction was made.
pub struct Cause<'a> {
    pub id: String,
    pub verb: &'a str,
    pub at_ms: u64,
}

/// A move, with the stacks that it turned out to be from and to.
pub type Entry<'a> = (&'a Move, [Option<End>; 2]);

impl<B: Backend> Tables<B> {
    pub fn record(&mut self, Cause { id, verb, at_ms }: Cause<'_>, entries: Vec<Entry<'_>>) -> Done {
        let transaction =
            if entries.is_empty() { return Ok(()) } else { self.count_up(Counter::Transaction)? };
        for (Move { item, count, .. }, [from, to]) in entries {
            let (number, cause, verb, item) =
                (self.count_up(Counter::Line)?, id.clone(), verb.into(), item.to_string());
            let line = Line { transaction, cause, verb, at_ms, item, count: *count, from, to };
            self.put(Table::Ledger, &number.to_be_bytes(), &line);
        }
        Ok(())
    }

    pub fn fold_ledger(&mut self, kept_lines: u64) -> Done {
        let (folded, due) =
            (self.counter(Counter::Folded)?, self.counter(Counter::Line)?.saturating_sub(kept_lines));
        for number in folded + 1..=due.min(folded + MAX_FOLDS_PER_COMMIT) {
            let line: Line = self.require(Table::Ledger, &number.to_be_bytes())?;
            let mut sums: Folded = self.get(Table::Folded, line.item.as_bytes())?.unwrap_or_default();
            sums.add(&line);
            self.put(Table::Folded, line.item.as_bytes(), &sums);
            self.set(Table::Ledger, &number.to_be_bytes(), None);
            self.set_counter(Counter::Folded, number);
        }
        Ok(())
    }
}

impl Folded {
    pub fn add(&mut self, Line { count, from, to, .. }: &Line) {
        self.created += if from.is_none() { u64::from(*count) } else { 0 };
        self.destroyed += if to.is_none() { u64::from(*count) } else { 0 };
    }
}
