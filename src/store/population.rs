//! How many players each zone has. The counts are only kept in memory, and every save corrects them.

use std::collections::BTreeMap;

use crate::model::{CharacterId, StartPoint, ZoneId};

#[derive(Default)]
pub struct ZonePopulation {
    zones: BTreeMap<CharacterId, ZoneId>,
    counts: BTreeMap<ZoneId, u32>,
}

impl ZonePopulation {
    /// Records which zone a character is in, if any.
    pub fn note(&mut self, character: CharacterId, zone: Option<ZoneId>) {
        let before = match zone {
            Some(zone) => self.zones.insert(character, zone),
            None => self.zones.remove(&character),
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

    /// Returns the first start point that is under its cap, or else the start point that is least far over.
    pub fn choose<'a>(&self, start_points: &'a [StartPoint]) -> Option<&'a StartPoint> {
        start_points.iter().min_by_key(|start_point| {
            let with_one_more = self.counts.get(&start_point.zone).map_or(1, |count| count + 1);
            start_point.soft_cap.map_or(0, |cap| with_one_more.saturating_sub(cap))
        })
    }
}
