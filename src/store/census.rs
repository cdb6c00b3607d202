//! How many players each zone has. It is only kept in memory, and every save puts it right.

use std::collections::BTreeMap;

use crate::model::{CharacterId, Haven, ZoneId};

#[derive(Default)]
pub struct Census {
    whereabouts: BTreeMap<CharacterId, ZoneId>,
    counts: BTreeMap<ZoneId, u32>,
}

impl Census {
    pub fn note(&mut self, character: CharacterId, zone: Option<ZoneId>) {
        let before = match zone {
            Some(zone) => self.whereabouts.insert(character, zone),
            None => self.whereabouts.remove(&character),
        };
        if before != zone {
            before.into_iter().for_each(|zone| *self.counts.entry(zone).or_default() -= 1);
            zone.into_iter().for_each(|zone| *self.counts.entry(zone).or_default() += 1);
        }
    }

    /// The first that is under its cap, or else the one that is least far over.
    pub fn choose<'a>(&self, havens: &'a [Haven]) -> Option<&'a Haven> {
        havens.iter().min_by_key(|haven| {
            let with_one_more = self.counts.get(&haven.zone).map_or(1, |count| count + 1);
            haven.soft_cap.map_or(0, |cap| with_one_more.saturating_sub(cap))
        })
    }
}
