//! What scripts have made of a character: its learned abilities, base stats and class.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LongCooldown, Values};

/// A character's stored departures from its class. Only transactions change them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progression {
    /// The ids of the abilities that scripts have taught the character.
    pub abilities: BTreeSet<Arc<str>>,
    /// The stats and maximum resources that replace those of the class.
    pub base_stats: Values<f32>,
    /// The class that a script has given the character, in place of the one that it was created with.
    pub class: Option<Arc<str>>,
    /// The highest level for which `on.level` has run.
    pub handled_level: u32,
    /// The long cooldowns, by group.
    pub cooldowns: BTreeMap<Arc<str>, LongCooldown>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ProgressionChange {
    Learn(Arc<str>),
    Forget(Arc<str>),
    /// `None` goes back to the class's value.
    SetBaseStat(String, Option<f32>),
    SetClass(Arc<str>),
}

impl Progression {
    pub const MAX_BASE_STATS: usize = 64;

    pub fn apply(&mut self, change: &ProgressionChange) {
        match change.clone() {
            ProgressionChange::Learn(ability) => _ = self.abilities.insert(ability),
            ProgressionChange::Forget(ability) => _ = self.abilities.remove(&ability),
            ProgressionChange::SetBaseStat(name, Some(value)) => _ = self.base_stats.insert(name, value),
            ProgressionChange::SetBaseStat(name, None) => _ = self.base_stats.remove(&name),
            ProgressionChange::SetClass(class) => self.class = Some(class),
        }
    }

    /// Stores a cooldown, and forgets those that were over when it started.
    pub fn start_cooldown(&mut self, group: Arc<str>, cooldown: LongCooldown) {
        let now_ms = cooldown.started_ms;
        self.cooldowns.retain(|_, other| now_ms < other.ready_ms(now_ms));
        self.cooldowns.insert(group, cooldown);
    }
}
