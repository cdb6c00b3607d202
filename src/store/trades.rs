//! Pairs the two halves of a trade, which arrive as separate transactions.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::Occupied;

use crate::model::{CharacterId, Transaction};

/// The halves of trades that are waiting for their other halves. They are only kept in memory.
#[derive(Default)]
pub struct WaitingTrades(BTreeMap<CharacterId, Transaction>);

impl WaitingTrades {
    /// Returns the transactions to carry out together; `None` if `transaction` has to wait for its other half.
    pub fn pair_or_hold(&mut self, transaction: Transaction) -> Option<Vec<Transaction>> {
        let Some((character, half)) = transaction.character().zip(transaction.trade_half) else {
            return Some(vec![transaction]);
        };
        if let Occupied(other) = self.0.entry(half.with)
            && other.get().trade_half == Some(half.counterpart(character))
        {
            return Some(vec![transaction, other.remove()]);
        }
        self.0.insert(character, transaction);
        None
    }

    /// Drops a character's waiting half. This must follow every rise of the character's epoch or inventory
    /// version, so that a half that is still waiting is still valid.
    pub fn cancel(&mut self, character: CharacterId) {
        self.0.remove(&character);
    }
}
