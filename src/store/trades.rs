//! Pairs the two halves of a trade, which arrive as separate transactions.

use std::collections::BTreeMap;

use crate::model::{CharacterId, TradeHalf, Transaction};

/// The halves of trades that are waiting for their other halves. They are only kept in memory.
#[derive(Default)]
pub struct WaitingTrades(BTreeMap<CharacterId, Transaction>);

impl WaitingTrades {
    /// Returns the transactions to carry out together; `None` if `transaction` has to wait for its other half.
    pub fn pair(&mut self, transaction: Transaction) -> Option<Vec<Transaction>> {
        let Some(TradeHalf { with, mine, theirs }) = transaction.trade_half else {
            return Some(vec![transaction]);
        };
        let mirror = Some(TradeHalf { with: transaction.character, mine: theirs, theirs: mine });
        if let Some(other) = self.0.get(&with).filter(|other| other.trade_half == mirror) {
            return Some(vec![transaction, other.clone()]);
        }
        self.0.insert(transaction.character, transaction);
        None
    }

    /// Drops a character's waiting half. This must follow every rise of the character's epoch or inventory
    /// version, so that a half that is still waiting is still valid.
    pub fn cancel(&mut self, character: CharacterId) {
        self.0.remove(&character);
    }
}
