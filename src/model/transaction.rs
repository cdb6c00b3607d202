//! Transactions, which change who holds what. The store commits each transaction whole or not at all.
//!
//! A transaction that is sent as a message may arrive twice. Its preconditions make it count once: its own commit
//! must make one of them false.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    CharacterId, CharacterUpdate, EntityId, Epoch, Holder, IdempotencyKey, InstanceId, Life, Move,
    ObjectState, SavedState, Seq, SharedKey, SharedWrite, SpawnSlot, TaskId, ZoneId,
};

/// Item moves and writes that the store makes together, if every precondition holds and every move is possible.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transaction {
    pub key: TransactionKey,
    /// The name of the action in the ledger.
    pub verb: Cow<'static, str>,
    pub at_ms: u64,
    /// The zone that is told the current value behind a precondition that fails.
    pub reply_to: Option<ZoneId>,
    /// The store checks these in order. If one fails, the transaction changes nothing.
    pub preconditions: Vec<Precondition>,
    pub moves: Vec<Move>,
    pub writes: Vec<Write>,
    /// Set if the transaction is one half of a trade, which waits for the other half.
    pub trade_half: Option<TradeHalf>,
}

/// The idempotency key of a transaction. Every copy of the transaction has the same key, and the ledger shows the
/// key as the cause of the moves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TransactionKey {
    /// A player's action, whose key the store lists in the inventory on commit. `None` withdraws an earlier
    /// transaction.
    ///
    /// If the preconditions hold, the inventory's version rises whether or not the moves are possible. So no copy
    /// of the transaction can take effect once its outcome is known.
    Player(CharacterId, Option<IdempotencyKey>),
    /// The end of the life with this number.
    Kill(SpawnSlot, u64),
    /// The expiry of a pile.
    Expiry(EntityId),
    /// A change that an object's own zone makes to it. The number is the version that the change replaces.
    Object(SpawnSlot, u64),
    /// One attempt at a job or a call. `cause` names it in the ledger.
    Task { task: TaskId, attempt: u32, cause: String },
    /// A transaction that the store makes as part of another request, such as an operator's gift. The text says
    /// who asked.
    Internal(String),
}

/// A stored value that must be as the transaction's sender last saw it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Precondition {
    Epoch(CharacterId, Epoch),
    InventoryVersion(CharacterId, u64),
    /// The number of the life that a spawn slot is on. The zone gets a [`KillResult`](super::KillResult) whether
    /// or not this holds.
    Life(SpawnSlot, u64),
    /// The pile is still on the ground. A zone hears of its piles' changes anyway, so a failure has no answer.
    PileExists(ZoneId, EntityId),
    /// The version of an object's state. A player's transaction that fails here still raises the version of its
    /// inventory, so that its zone plans it again.
    ObjectVersion(SpawnSlot, u64),
    /// The version of a shared value. A failure raises the version of a player's inventory too.
    Shared(SharedKey, u64),
}

/// A change to stored data other than items. A write to a character that has been deleted is skipped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Write {
    Update(CharacterId, CharacterUpdate),
    /// One more kill of this NPC template for which `on.kill` has yet to run.
    KillCredit(CharacterId, Arc<str>),
    /// The command that has used a consumable, and the item's id.
    Consumed(CharacterId, Seq, Arc<str>),
    /// The player as it will be after the transaction's healing, effects or teleport. The state is stored with the
    /// moves, so that a crash cannot keep the price and lose what was paid for.
    SavedState(CharacterId, SavedState),
    Life(SpawnSlot, Life),
    /// The new state of an object, for the zone that has it.
    Object(ZoneId, SpawnSlot, ObjectState),
    Shared(SharedWrite),
}

impl Transaction {
    /// A transaction that only moves items, and answers nobody.
    pub fn new(
        key: TransactionKey,
        verb: impl Into<Cow<'static, str>>,
        at_ms: u64,
        moves: Vec<Move>,
    ) -> Self {
        Self {
            key,
            verb: verb.into(),
            at_ms,
            reply_to: None,
            preconditions: Vec::new(),
            moves,
            writes: Vec::new(),
            trade_half: None,
        }
    }

    /// The character whose action this is, if it is a player's.
    pub fn character(&self) -> Option<CharacterId> {
        if let TransactionKey::Player(character, _) = self.key { Some(character) } else { None }
    }

    /// The instances whose NPCs, objects or ground the transaction adds to or changes.
    pub fn instances(&self) -> impl Iterator<Item = InstanceId> {
        let of_piles = self.moves.iter().filter_map(|it| match &it.to {
            Holder::NewPile { zone, .. } => zone.space.instance,
            _ => None,
        });
        let of_slots = self.preconditions.iter().filter_map(|it| match it {
            Precondition::Life(slot, _) | Precondition::ObjectVersion(slot, _) => slot.instance,
            _ => None,
        });
        of_piles.chain(of_slots)
    }

    /// The key that a commit adds to the player's inventory; `None` if the transaction is withdrawn or no player's.
    pub fn player_key(&self) -> Option<IdempotencyKey> {
        if let TransactionKey::Player(_, key) = self.key { key } else { None }
    }

    /// Empties a player's transaction, so that it only raises the version and keeps any earlier copy from taking
    /// effect.
    pub fn withdraw(&mut self) {
        if let TransactionKey::Player(_, key) = &mut self.key {
            *key = None;
        }
        self.trade_half = None;
        self.moves = Vec::new();
        self.writes = Vec::new();
    }
}

/// The two offers of a trade, as one side has accepted them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TradeHalf {
    pub with: CharacterId,
    pub mine: Seq,
    pub theirs: Seq,
}

impl TradeHalf {
    /// The half that the other side must send, if `character` has sent this one.
    pub fn counterpart(self, character: CharacterId) -> Self {
        Self { with: character, mine: self.theirs, theirs: self.mine }
    }
}
