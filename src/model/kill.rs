//! An NPC's lives, and the store's answer to its death.

use serde::{Deserialize, Serialize};

use super::{EntityId, InstanceId};

/// Identifies one of a spawn's NPCs or objects, across its respawns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SpawnSlot {
    pub instance: Option<InstanceId>,
    pub spawn: String,
    pub index: u32,
}

/// One life of an NPC, from spawn to death: its number, and when it begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Life {
    pub number: u64,
    pub starts_ms: u64,
}

/// The store's answer to a kill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KillResult {
    pub spawn_slot: SpawnSlot,
    pub life: Life,
    /// The NPC's entity id in that life.
    pub entity: EntityId,
}
