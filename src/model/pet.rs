//! Pets: NPCs that are part of a player, and cross borders in its handovers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CharacterId, CombatState, Entity, EntityId, Route};

/// A pet that is in the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pet {
    pub entity: Entity,
    pub combat: CombatState,
    pub route: Route,
}

/// What lasts of a pet through a logout or a crash. The owner's zone makes the [`Pet`] from it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedPet {
    /// The id of the NPC template.
    pub template: Arc<str>,
    /// `None` for full health.
    pub health: Option<u32>,
    /// Whether the pet has been told to stay where it is.
    pub is_staying: bool,
}

/// The player that a pet belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PetOwner {
    pub entity: EntityId,
    pub character: CharacterId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PetOrder {
    /// Break off any fight, follow the owner, and join the owner's next fight.
    Follow,
    /// Stand still, and join no fight.
    Stay,
    Attack(EntityId),
    Dismiss,
}
