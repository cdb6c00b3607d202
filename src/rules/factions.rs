//! Factions, and which of them are hostile to each other.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::model::Entity;

/// The declared factions, each with the factions that it attacks on sight.
#[derive(Debug, Default)]
pub struct Factions(pub BTreeMap<Arc<str>, BTreeSet<Arc<str>>>);

impl Factions {
    /// The faction of the players, and of their pets, that have been put in no other.
    pub const PLAYERS: &str = "players";

    /// Whether the faction of `attacker` lists that of `target` in its `hostile_to`.
    pub fn attacks_on_sight(&self, attacker: &Entity, target: &Entity) -> bool {
        faction_of(attacker).zip(faction_of(target)).is_some_and(|(own, other)| self.lists_enemy(own, other))
    }

    /// Whether the entity's faction attacks any other on sight.
    pub fn has_enemies(&self, entity: &Entity) -> bool {
        faction_of(entity).and_then(|faction| self.0.get(faction)).is_some_and(|enemies| !enemies.is_empty())
    }

    /// Whether either entity's faction is hostile to the other's.
    pub fn are_hostile(&self, a: &Entity, b: &Entity) -> bool {
        self.attacks_on_sight(a, b) || self.attacks_on_sight(b, a)
    }

    /// Whether either of two factions is hostile to the other.
    pub fn are_hostile_factions(&self, a: &str, b: &str) -> bool {
        self.lists_enemy(a, b) || self.lists_enemy(b, a)
    }

    fn lists_enemy(&self, faction: &str, enemy: &str) -> bool {
        self.0.get(faction).is_some_and(|enemies| enemies.contains(enemy))
    }

    /// Whether two entities are in one declared faction. Two players that are in none are not allies for that.
    pub fn are_allied(&self, a: &Entity, b: &Entity) -> bool {
        let is_declared = faction_of(a).is_some_and(|faction| self.0.contains_key(faction));
        is_declared
            && faction_of(a) == faction_of(b)
            && (a.vitals.faction.is_some() || b.vitals.faction.is_some())
    }
}

fn faction_of(entity: &Entity) -> Option<&str> {
    entity.vitals.faction.as_deref().or(entity.controlling_player().map(|_| Factions::PLAYERS))
}
