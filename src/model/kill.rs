//! An NPC's lives, and the request that stores its death with the rewards.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CharacterId, EntityId, Move, TimerChange, ZoneId};

/// Identifies one of a spawn's NPCs, across its respawns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpawnSlot {
    pub spawn: String,
    pub index: u32,
}

/// One life of an NPC, from spawn to death: its number, and when it begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Life {
    pub number: u64,
    pub starts_ms: u64,
}

/// An NPC's death with its rewards. The store commits the kill only if `next` is the life after the stored life.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kill {
    pub zone: ZoneId,
    pub spawn_slot: SpawnSlot,
    pub next: Life,
    pub at_ms: u64,
    pub experience: Vec<(CharacterId, u64)>,
    /// The id of the NPC's template, if `on.kill` is to run for each character in `experience`.
    pub credit: Option<Arc<str>>,
    /// The changes that the NPC's `on.death` makes to players' timers.
    pub timers: Vec<(CharacterId, TimerChange)>,
    pub loot: Vec<Move>,
}

/// The store's answer to a kill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KillResult {
    pub spawn_slot: SpawnSlot,
    pub life: Life,
    /// The NPC's entity id in that life.
    pub entity: EntityId,
}
