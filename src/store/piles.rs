//! The piles on the ground. They are stored by position and indexed by zone in memory, so the grid can change.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::backend::RecordSource;
use super::counters::allocate_entity_ids;
use super::tables::Tables;
use super::{StoreResult, records, schema};
use crate::model::{EntityId, Envelope, GroundUpdate, InstanceId, Pile, Space, ToZone, WorldRules, ZoneId};

/// The piles of every zone.
pub struct PileIndex {
    zones: BTreeMap<ZoneId, ZonePiles>,
    /// The version of a zone's piles before their first change.
    first_version: u64,
}

struct ZonePiles {
    /// Rises with each change.
    version: u64,
    piles: BTreeMap<EntityId, Arc<Pile>>,
}

impl ZonePiles {
    fn empty(version: u64) -> Self {
        Self { version, piles: BTreeMap::new() }
    }
}

impl PileIndex {
    pub fn new(first_version: u64) -> Self {
        Self { zones: BTreeMap::new(), first_version }
    }

    /// Indexes the stored piles anew. A pile where the world no longer has a zone stays stored, and reappears if
    /// the place returns.
    pub fn load(&mut self, tables: &Tables<impl RecordSource>, rules: &dyn WorldRules) -> StoreResult {
        for zone_piles in self.zones.values_mut() {
            *zone_piles = ZonePiles::empty(zone_piles.version + 1);
        }
        tables.for_each(schema::PILES, |id, record| {
            let entity = EntityId(record.entity);
            let instance = InstanceId::from_number(record.instance);
            let pile = record.with_id(id)?;
            if let Some(zone) = rules.locate(&pile.placement.map, pile.placement.position) {
                let zone_piles = self.zone_mut(zone.in_instance(instance));
                zone_piles.version += 1;
                zone_piles.piles.insert(entity, pile.into());
            }
            Ok(())
        })
    }

    pub fn pile(&self, zone: ZoneId, id: EntityId) -> Option<&Arc<Pile>> {
        self.zones.get(&zone)?.piles.get(&id)
    }

    pub fn in_space(&self, space: Space) -> impl Iterator<Item = (ZoneId, EntityId, &Pile)> {
        let zones = self.zones.range(ZoneId::all_in(space));
        zones.flat_map(|(zone, it)| it.piles.iter().map(|(entity, pile)| (*zone, *entity, &**pile)))
    }

    /// Frees the memory for a space that has no piles, and will get none.
    pub fn forget_space(&mut self, space: Space) {
        self.zones.extract_if(ZoneId::all_in(space), |_, _| true).for_each(drop);
    }

    #[cfg(test)]
    pub fn pile_ids(&self) -> Vec<EntityId> {
        self.zones.values().flat_map(|zone_piles| zone_piles.piles.keys().copied()).collect()
    }

    /// Sends a zone all of its piles, unless `known_version` is the current version.
    pub fn send_if_stale(&self, zone: ZoneId, known_version: u64, envelopes: &mut Vec<Envelope>) {
        let empty = ZonePiles::empty(self.first_version);
        let ZonePiles { version, piles } = self.zones.get(&zone).unwrap_or(&empty);
        if *version != known_version {
            let added = piles.clone().into_iter().collect();
            let update = GroundUpdate { version: *version, is_full_list: true, added, removed: Vec::new() };
            envelopes.push(Envelope::Zone(zone, ToZone::Ground(update)));
        }
    }

    /// Removes the piles in `removed`, adds `piles`, and tells the zone.
    pub fn remove_and_add(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        zone: ZoneId,
        removed: Vec<EntityId>,
        piles: Vec<Pile>,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let zone_piles = self.zone_mut(zone);
        for pile in removed.iter().filter_map(|id| zone_piles.piles.remove(id)) {
            tables.remove(schema::PILES, &pile.stack.id);
        }
        let mut added = Vec::new();
        for pile in piles {
            let entity = allocate_entity_ids(tables, 1)?;
            tables.put(
                schema::PILES,
                &pile.stack.id,
                &records::Pile::new(entity, zone.space.instance, &pile),
            );
            added.push((entity, Arc::new(pile)));
        }
        zone_piles.piles.extend(added.clone());
        zone_piles.version += 1;
        let update = GroundUpdate { version: zone_piles.version, is_full_list: false, added, removed };
        envelopes.push(Envelope::Zone(zone, ToZone::Ground(update)));
        Ok(())
    }

    fn zone_mut(&mut self, zone: ZoneId) -> &mut ZonePiles {
        self.zones.entry(zone).or_insert(ZonePiles::empty(self.first_version))
    }
}
