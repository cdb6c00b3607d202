//! An NPC's threat table: whom it is fighting, and how much each has provoked it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Attacker, CharacterId, EntityId};

pub type ThreatTable = BTreeMap<ThreatKey, ThreatEntry>;

/// Identifies an enemy. A player is known by its character, because a new login gives it a new entity id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ThreatKey {
    Player(CharacterId),
    Npc(EntityId),
}

impl From<Attacker> for ThreatKey {
    fn from(attacker: Attacker) -> Self {
        attacker.character.filter(|_| !attacker.is_pet).map_or(Self::Npc(attacker.id), Self::Player)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThreatEntry {
    pub attacker: Attacker,
    /// The damage that the enemy has dealt, which decides its share of the experience.
    pub damage: u64,
    /// The enemy's threat; 0 once the NPC has given the enemy up.
    pub threat: u64,
    /// How long the enemy has been in no snapshot.
    pub missing_ms: u64,
    /// How long the enemy has been out of reach since a knock-back put it there.
    pub knocked_away_ms: u64,
}

impl ThreatEntry {
    pub fn new(attacker: Attacker) -> Self {
        Self { attacker, damage: 0, threat: 0, missing_ms: 0, knocked_away_ms: 0 }
    }
}
