//! How many players each zone has. It is only kept in memory, and every save puts it right.

use std::collections::BTreeMap;

use crate::model::{CharacterId, StartPoint, ZoneId};

#[derive(Default)]
pub struct ZonePopulation {
    whereabouts: BTreeMap<CharacterId, ZoneId>,
    counts: BTreeMap<ZoneId, u32>,
}

impl ZonePopulation {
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
    pub fn choose<'a>(&self, start_points: &'a [StartPoint]) -> Option<&'a StartPoint> {
        start_points.iter().min_by_key(|start_point| {
            let with_one_more = self.counts.get(&start_point.zone).map_or(1, |count| count + 1);
            start_point.soft_cap.map_or(0, |cap| with_one_more.saturating_sub(cap))
        })
    }
}
