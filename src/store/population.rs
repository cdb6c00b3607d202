//! How many players each zone has. The counts are only kept in memory, and every save corrects them.

use std::collections::BTreeMap;

use crate::model::{CharacterId, ZoneId};

#[derive(Default)]
pub struct ZonePopulation {
    character_zones: BTreeMap<CharacterId, ZoneId>,
    counts: BTreeMap<ZoneId, u32>,
}

impl ZonePopulation {
    /// Records which zone a character is in, if any.
    pub fn set_zone(&mut self, character: CharacterId, zone: Option<ZoneId>) {
        let before = match zone {
            Some(zone) => self.character_zones.insert(character, zone),
            None => self.character_zones.remove(&character),
        };
        if before != zone {
            if let Some(before) = before {
                *self.counts.entry(before).or_default() -= 1;
            }
            if let Some(zone) = zone {
                *self.counts.entry(zone).or_default() += 1;
            }
        }
    }

    pub fn count(&self, zone: ZoneId) -> u32 {
        self.counts.get(&zone).copied().unwrap_or(0)
    }
}
