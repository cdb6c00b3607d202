//! The piles on the ground. They are stored by position and indexed by zone in memory, so the grid can change.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::backend::Source;
use super::counters::take_entity_ids;
use super::tables::Tables;
use super::{StoreResult, records, schema};
use crate::model::{EntityId, Envelope, GroundUpdate, Pile, ToZone, WorldRules, ZoneId};

/// The piles of every zone.
pub struct Ground {
    zones: BTreeMap<ZoneId, ZoneGround>,
    /// The version of a zone's ground before its first change.
    first_version: u64,
}

struct ZoneGround {
    /// Rises with each change.
    version: u64,
    piles: BTreeMap<EntityId, Arc<Pile>>,
}

impl ZoneGround {
    fn empty(version: u64) -> Self {
        Self { version, piles: BTreeMap::new() }
    }
}

impl Ground {
    pub fn new(first_version: u64) -> Self {
        Self { zones: BTreeMap::new(), first_version }
    }

    /// Indexes the stored piles anew. A pile where the world no longer has a zone stays stored, and reappears if
    /// the place returns.
    pub fn load(&mut self, tables: &Tables<impl Source>, rules: &dyn WorldRules) -> StoreResult {
        for ground in self.zones.values_mut() {
            *ground = ZoneGround::empty(ground.version + 1);
        }
        tables.each(schema::PILES, |id, record| {
            let entity = EntityId(record.entity);
            let pile = record.with_id(id)?;
            if let Some(zone) = rules.locate(&pile.placement.map, pile.placement.position) {
                let ground = self.zone_mut(zone);
                ground.version += 1;
                ground.piles.insert(entity, pile.into());
            }
            Ok(())
        })
    }

    pub fn pile(&self, zone: ZoneId, id: EntityId) -> Option<&Arc<Pile>> {
        self.zones.get(&zone)?.piles.get(&id)
    }

    #[cfg(test)]
    pub fn pile_ids(&self) -> Vec<EntityId> {
        self.zones.values().flat_map(|ground| ground.piles.keys().copied()).collect()
    }

    /// Sends a zone all of its piles, unless `known_version` is the current version.
    pub fn catch_up(&self, zone: ZoneId, known_version: u64, envelopes: &mut Vec<Envelope>) {
        let empty = ZoneGround::empty(self.first_version);
        let ZoneGround { version, piles } = self.zones.get(&zone).unwrap_or(&empty);
        if *version != known_version {
            let added = piles.clone().into_iter().collect();
            let update = GroundUpdate { version: *version, is_whole: true, added, removed: Vec::new() };
            envelopes.push(Envelope::Zone(zone, ToZone::Ground(update)));
        }
    }

    /// Removes the piles in `removed`, adds `piles`, and tells the zone.
    pub fn change(
        &mut self,
        tables: &mut Tables<impl Source>,
        zone: ZoneId,
        removed: Vec<EntityId>,
        piles: Vec<Pile>,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let ground = self.zone_mut(zone);
        for pile in removed.iter().filter_map(|id| ground.piles.remove(id)) {
            tables.remove(schema::PILES, &pile.stack.id);
        }
        let mut added = Vec::new();
        for pile in piles {
            let entity = take_entity_ids(tables, 1)?;
            tables.put(schema::PILES, &pile.stack.id, &records::Pile::new(entity, &pile));
            added.push((entity, Arc::new(pile)));
        }
        ground.piles.extend(added.clone());
        ground.version += 1;
        let update = GroundUpdate { version: ground.version, is_whole: false, added, removed };
        envelopes.push(Envelope::Zone(zone, ToZone::Ground(update)));
        Ok(())
    }

    fn zone_mut(&mut self, zone: ZoneId) -> &mut ZoneGround {
        self.zones.entry(zone).or_insert(ZoneGround::empty(self.first_version))
    }
}
