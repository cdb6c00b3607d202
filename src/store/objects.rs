//! The stored state of objects. All of it is in memory too, so that a zone's share can be sent without a read.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::backend::RecordSource;
use super::counters::allocate_entity_ids;
use super::encoding::InstanceSlot;
use super::spawns::SpawnIndex;
use super::tables::Tables;
use super::{StoreResult, records, schema};
use crate::model::{Envelope, ObjectState, ObjectUpdate, Space, SpawnSlot, ToZone, WorldRules, ZoneId};

#[derive(Default)]
pub struct ObjectIndex {
    states: BTreeMap<SpawnSlot, Arc<ObjectState>>,
    zones: BTreeMap<ZoneId, ZoneObjects>,
}

#[derive(Default)]
struct ZoneObjects {
    /// How many changes the zone's objects have had since the store was opened.
    changes: u64,
    /// The objects that scripts have placed in the zone. Its other objects are those of its spawns.
    placed: BTreeSet<SpawnSlot>,
}

impl ObjectIndex {
    /// Indexes the stored objects anew. A placed object where the world no longer has a zone stays stored, and
    /// reappears if the place returns.
    pub fn load(&mut self, tables: &Tables<impl RecordSource>, rules: &dyn WorldRules) -> StoreResult {
        self.states.clear();
        for zone_objects in self.zones.values_mut() {
            zone_objects.placed.clear();
        }
        let mut insert = |slot: SpawnSlot, record: records::Object| {
            let state = ObjectState::from(record);
            if let Some(zone) = state.placement.as_ref().and_then(|it| rules.locate(&it.map, it.position)) {
                self.zones.entry(zone.in_instance(slot.instance)).or_default().placed.insert(slot.clone());
            }
            self.states.insert(slot, state.into());
            Ok(())
        };
        tables.for_each(schema::OBJECTS, &mut insert)?;
        tables.for_each(schema::INSTANCE_OBJECTS, |InstanceSlot(slot), record| insert(slot, record))
    }

    /// Deletes all the objects of an instance.
    pub fn remove_instance(&mut self, tables: &mut Tables<impl RecordSource>, space: Space) {
        let first = SpawnSlot { instance: space.instance, spawn: String::new(), index: 0 };
        let slots =
            self.states.range(first..).map(|(slot, _)| slot).take_while(|it| it.instance == space.instance);
        for slot in Vec::from_iter(slots.cloned()) {
            set_record(tables, &slot, None);
            self.states.remove(&slot);
        }
        self.zones.extract_if(ZoneId::all_in(space), |_, _| true).for_each(drop);
    }

    /// The version of one object's state; 0 if it has no record.
    pub fn version_of(&self, slot: &SpawnSlot) -> u64 {
        self.states.get(slot).map_or(0, |state| state.version)
    }

    /// Stores an object's new state, and tells its zone.
    pub fn write(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        spawns: &SpawnIndex,
        zone: ZoneId,
        slot: SpawnSlot,
        mut state: ObjectState,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let zone_objects = self.zones.entry(zone).or_default();
        zone_objects.changes += 1;
        if let Some(placement) = state.placement.as_mut().filter(|placement| placement.entity.is_none()) {
            placement.entity = Some(allocate_entity_ids(tables, 1)?);
            zone_objects.placed.insert(slot.clone());
        }
        let state = Arc::new(state);
        if state.is_removed() {
            set_record(tables, &slot, None);
            zone_objects.placed.remove(&slot);
            self.states.remove(&slot);
        } else {
            set_record(tables, &slot, Some(&state));
            self.states.insert(slot.clone(), state.clone());
        }
        let version = self.zone_version(spawns, zone);
        let update = ObjectUpdate { version, is_full_list: false, states: vec![(slot, state)] };
        envelopes.push(Envelope::Zone(zone, ToZone::Objects(update)));
        Ok(())
    }

    /// Sends a zone the state of all its objects, unless `known_version` is the current version.
    pub fn send_if_stale(
        &self,
        spawns: &SpawnIndex,
        zone: ZoneId,
        known_version: u64,
        envelopes: &mut Vec<Envelope>,
    ) {
        let version = self.zone_version(spawns, zone);
        if version == known_version {
            return;
        }
        let of_spawn = |id: &String| {
            let slot = |index| SpawnSlot { instance: zone.space.instance, spawn: id.clone(), index };
            self.states.range(slot(0)..=slot(u32::MAX))
        };
        let placed = self.zones.get(&zone).into_iter().flat_map(|zone_objects| &zone_objects.placed);
        let all = spawns
            .ids_in(zone)
            .flat_map(of_spawn)
            .chain(placed.filter_map(|slot| self.states.get_key_value(slot)));
        let states = all.map(|(slot, state)| (slot.clone(), state.clone())).collect();
        let update = ObjectUpdate { version, is_full_list: true, states };
        envelopes.push(Envelope::Zone(zone, ToZone::Objects(update)));
    }

    /// The version of a zone's objects as a whole. It also rises when the spawns change, which can move an object to
    /// another zone.
    fn zone_version(&self, spawns: &SpawnIndex, zone: ZoneId) -> u64 {
        spawns.version() + self.zones.get(&zone).map_or(0, |zone_objects| zone_objects.changes)
    }
}

fn set_record(tables: &mut Tables<impl RecordSource>, slot: &SpawnSlot, state: Option<&ObjectState>) {
    let record = state.map(records::Object::from);
    match slot.instance {
        Some(_) => tables.set(schema::INSTANCE_OBJECTS, &InstanceSlot(slot.clone()), record.as_ref()),
        None => tables.set(schema::OBJECTS, slot, record.as_ref()),
    }
}
