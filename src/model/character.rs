//! Stored characters, and who owns them.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    CharacterId, EffectSummary, Epoch, InstanceId, Name, PartyId, SavedPet, SessionId, Values, ZoneId,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Character {
    pub id: CharacterId,
    pub name: Name,
    pub class: String,
    /// The appearance options that the player chose, of those that the race leaves open.
    pub appearance: Values<i32>,
    pub saved_state: SavedState,
}

/// The part of a character that changes in play and is saved every few seconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedState {
    pub map: String,
    pub instance: Option<InstanceId>,
    pub position: Vec3,
    pub heading: f32,
    pub combat: SavedCombatState,
}

/// The combat state that is saved, so that logging in again cures nothing. It is empty for a rested character.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedCombatState {
    /// The resources that are below their maximum.
    pub resources: Values<u32>,
    pub effects: Vec<EffectSummary>,
    /// When each cooldown ends, by its group.
    pub cooldowns: Values<u64>,
    pub swing_ends_ms: u64,
    /// When the character is out of combat.
    pub combat_ends_ms: u64,
    /// The shots fired since the last reload.
    pub shots_fired: u32,
    /// When the times above were saved; 0 if none was running, or if that is not known.
    pub saved_ms: u64,
    /// The faction that a script has put the character in.
    pub faction: Option<Arc<str>>,
    pub pet: Option<SavedPet>,
}

/// One character's part of a zone's regular save.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SaveEntry {
    pub character: CharacterId,
    pub epoch: Epoch,
    pub saved_state: SavedState,
    /// The store keeps a party together when a map overflows.
    pub party: Option<PartyId>,
    /// The inventory version that the zone has. If that is out of date, the store sends the inventory.
    pub inventory_version: u64,
}

/// One run of a zone, from start to stop. A zone that restarts does not own what it claimed before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ZoneIncarnation {
    pub zone: ZoneId,
    pub incarnation: u64,
}

/// The session and the zone that own a character. Every change is a compare-and-set, and all but a handoff between
/// sessions raise the epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    pub epoch: Epoch,
    pub session: Option<SessionId>,
    pub zone_incarnation: Option<ZoneIncarnation>,
}

/// The store's notice of who owns a character. It answers every claim, won or lost, and also goes to the owner that
/// was displaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ownership {
    pub character: CharacterId,
    pub owner: Owner,
}
