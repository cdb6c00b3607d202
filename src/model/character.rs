//! Stored characters, and who owns them.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{CharacterId, Epoch, Name, SessionId, Values, ZoneId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Character {
    pub id: CharacterId,
    pub name: Name,
    pub class: String,
    /// The choices that its race leaves open.
    pub appearance: Values<i32>,
    pub saved_state: SavedState,
}

/// The part of a character that changes in play and is saved every few seconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedState {
    pub map: String,
    pub position: Vec3,
    pub heading: f32,
    pub condition: CombatState,
}

/// What a fight leaves behind, so that logging in again is no cure. It is empty for a rested character.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CombatState {
    /// Those that are below their maximum.
    pub resources: Values<u32>,
    /// When each effect ends, by its id.
    pub effects: Values<u64>,
    pub ready_ms: [u64; 4],
    pub calm_ms: u64,
    pub fired: u32,
    /// When the waits above were saved; 0 if none was running, or if that is not known.
    pub saved_ms: u64,
}

/// One character's part of a zone's regular save.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub character: CharacterId,
    pub epoch: Epoch,
    pub saved_state: SavedState,
    /// The version of the inventory that the zone has. If it is behind, the store sends them.
    pub inventory: u64,
}

/// One life of a zone. What a zone claimed before it restarted is not its own afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ZoneIncarnation {
    pub zone: ZoneId,
    pub incarnation: u64,
}

/// Who has a character. Every change is a compare-and-set. All but a handoff raise the epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    pub epoch: Epoch,
    pub session: Option<SessionId>,
    pub zone_incarnation: Option<ZoneIncarnation>,
}

/// The store's word on a character. It answers every claim, won or lost, and goes to whoever was displaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ownership {
    pub character: CharacterId,
    pub owner: Owner,
}
