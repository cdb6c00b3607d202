//! Cooldowns, which abilities and consumables share by group.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// When each cooldown group can be used again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cooldowns(BTreeMap<Arc<str>, u64>);

impl Cooldowns {
    /// The group of all consumable items.
    pub const CONSUMABLES: &str = "consumables";
    /// An ability's cooldown that is this long is stored by a transaction. Shorter ones go in the regular save.
    pub const LONG_MS: u64 = 60_000;

    pub fn ready_ms(&self, group: &str) -> u64 {
        self.0.get(group).copied().unwrap_or(0)
    }

    pub fn is_ready(&self, group: &str, now_ms: u64) -> bool {
        now_ms >= self.ready_ms(group)
    }

    /// Holds a group up until at least `ready_ms`, and forgets the cooldowns that are over.
    pub fn extend_to(&mut self, group: Arc<str>, ready_ms: u64, now_ms: u64) {
        let ready_ms = ready_ms.max(self.ready_ms(&group));
        self.0.retain(|_, ready_ms| now_ms < *ready_ms);
        if now_ms < ready_ms {
            self.0.insert(group, ready_ms);
        }
    }

    /// Holds up each group that has a stored cooldown still running.
    pub fn restore(&mut self, stored: &BTreeMap<Arc<str>, LongCooldown>, now_ms: u64) {
        for (group, cooldown) in stored {
            self.extend_to(group.clone(), cooldown.ready_ms(now_ms), now_ms);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Arc<str>, u64)> {
        self.0.iter().map(|(group, ready_ms)| (group, *ready_ms))
    }
}

/// A cooldown that is stored with a character's inventory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LongCooldown {
    pub started_ms: u64,
    pub length_ms: u64,
}

impl LongCooldown {
    /// When the cooldown is over. It never has more than its length left, even if the clock has been set back.
    pub fn ready_ms(self, now_ms: u64) -> u64 {
        self.started_ms.min(now_ms) + self.length_ms
    }
}
