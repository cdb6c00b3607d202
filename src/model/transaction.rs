//! The requests that change who holds what. The store carries out each one whole, once, or not at all.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    CharacterId, CharacterUpdate, EntityId, Epoch, IdempotencyKey, SavedState, Seq, Site, StackId,
    TimerChange, ZoneId,
};

/// The only thing that ever happens to items. What leaves one end arrives at the other, so no transaction
/// can change a total except through a move that says so.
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
    /// Into this stack, which is made if the character does not have it.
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

/// A player's transaction. If the epoch and the version are as expected, the store raises the version
/// whether or not the moves can be made. So no copy of it can take effect once its outcome is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transaction {
    pub character: CharacterId,
    pub epoch: Epoch,
    pub version: u64,
    /// Who asks.
    pub zone: ZoneId,
    /// `None` only raises the version, which withdraws an earlier deal that is still waiting.
    pub idempotency_key: Option<IdempotencyKey>,
    /// One word for the ledger.
    pub verb: Cow<'static, str>,
    pub at_ms: u64,
    pub moves: Vec<Move>,
    pub update: CharacterUpdate,
    /// The id of the consumable that it uses.
    pub consumed: Option<Arc<str>>,
    /// The player as it will be once the deal's healing, effects or teleport have happened. It is stored with the
    /// moves, so that a crash cannot keep the price and lose what was paid for.
    pub saved_state: Option<SavedState>,
    /// Makes it one half of a trade, which waits for the other.
    pub trade_half: Option<TradeHalf>,
}

impl Transaction {
    /// Makes it the deal that keeps any copy of itself from taking effect.
    pub fn withdraw(&mut self) {
        (self.idempotency_key, self.trade_half, self.moves, self.update) = Default::default();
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

/// Names one of a spawn's NPCs, through all its lives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpawnSlot {
    pub spawn: String,
    pub index: u32,
}

/// Which of its lives an NPC is on, and when that begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Life {
    pub number: u64,
    pub starts_ms: u64,
}

/// An NPC's death with all that follows from it. It is carried out if `next` is the life after the stored one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kill {
    pub zone: ZoneId,
    pub spawn_slot: SpawnSlot,
    pub next: Life,
    pub at_ms: u64,
    pub experience: Vec<(CharacterId, u64)>,
    /// The id of the NPC, if scripts are to hear of it from each of those.
    pub credit: Option<Arc<str>>,
    /// What its `on.death` does to players' timers.
    pub timers: Vec<(CharacterId, TimerChange)>,
    pub loot: Vec<Move>,
}

/// The store's answer to a kill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KillResult {
    pub spawn_slot: SpawnSlot,
    pub life: Life,
    /// The id for that life.
    pub entity: EntityId,
}
