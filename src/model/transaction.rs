//! Transactions, which change who holds what. The store commits each transaction whole, once, or not at all.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    CharacterId, CharacterUpdate, EntityId, Epoch, IdempotencyKey, SavedState, Seq, Site, StackId, ZoneId,
};

/// A transfer of items, which is the only way that items ever change. What leaves one end arrives at the other, so
/// a total changes only through a move from or to `Nowhere`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub item: Arc<str>,
    pub count: u32,
    pub from: Origin,
    pub to: Destination,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// The items are created.
    Nowhere,
    Held(CharacterId, StackId),
    Ground(ZoneId, EntityId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Destination {
    /// The items are destroyed.
    Nowhere,
    /// The items go into this stack, which is created if the character does not have it.
    Held {
        character: CharacterId,
        stack: StackId,
        worn: Option<Arc<str>>,
    },
    Ground {
        zone: ZoneId,
        stack: StackId,
        site: Site,
    },
}

/// A player's transaction. If the epoch and the version are as expected, the store raises the version whether or
/// not the moves can be made. So no copy of the transaction can take effect once its outcome is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transaction {
    pub character: CharacterId,
    pub epoch: Epoch,
    pub version: u64,
    /// The zone that sent the transaction.
    pub zone: ZoneId,
    /// The cause of the transaction. `None` only raises the version, which withdraws an earlier transaction that is
    /// still waiting.
    pub idempotency_key: Option<IdempotencyKey>,
    /// The name of the action in the ledger.
    pub verb: Cow<'static, str>,
    pub at_ms: u64,
    pub moves: Vec<Move>,
    pub update: CharacterUpdate,
    /// The id of the consumable that the transaction uses.
    pub consumed: Option<Arc<str>>,
    /// The player as it will be after the transaction's healing, effects or teleport. The state is stored with the
    /// moves, so that a crash cannot keep the price and lose what was paid for.
    pub saved_state: Option<SavedState>,
    /// Set if the transaction is one half of a trade, which waits for the other half.
    pub trade_half: Option<TradeHalf>,
}

impl Transaction {
    /// Empties the transaction, so that it only raises the version and keeps any earlier copy from taking effect.
    pub fn withdraw(&mut self) {
        self.idempotency_key = None;
        self.trade_half = None;
        self.moves = Vec::new();
        self.update = CharacterUpdate::default();
        self.consumed = None;
        self.saved_state = None;
    }
}

/// The two offers of a trade, as one side has accepted them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TradeHalf {
    pub with: CharacterId,
    pub mine: Seq,
    pub theirs: Seq,
}
