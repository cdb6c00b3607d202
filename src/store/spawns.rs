//! The spawn list: the spawns of the world's files, overridden by operators' edits.

use std::collections::{BTreeMap, BTreeSet};

use super::backend::RecordSource;
use super::counters::allocate_entity_ids;
use super::encoding::{DecodeRecordId, InstanceSlot};
use super::instances::InstanceIndex;
use super::records::{self, SpawnEdit};
use super::tables::{Page, Tables};
use super::{StoreError, StoreResult, schema};
use crate::model::{
    Envelope, InstanceId, Life, Spawn, SpawnCatalog, SpawnEntry, SpawnList, SpawnSlot, ToZone, WorldRules,
    ZoneId,
};

/// The spawns in force.
pub struct SpawnIndex {
    /// The spawns by the zone that owns them, then by id. The zones of instances have those of their maps, and hear of
    /// changes to them when they next save.
    zones: BTreeMap<ZoneId, BTreeMap<String, Spawn>>,
    /// Rises with each sync and each edit.
    version: u64,
}

/// What a sync of the world's files changed.
#[derive(Debug, PartialEq, Eq)]
pub struct SyncReport {
    pub written: usize,
    pub removed: usize,
    /// The operators' spawns whose template or map the world no longer has. They stay stored, and spawn nothing.
    pub orphaned_spawns: Vec<String>,
}

impl SpawnIndex {
    pub fn new(first_version: u64) -> Self {
        Self { zones: BTreeMap::new(), version: first_version }
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    /// The version of one zone's list.
    pub fn list_version(&self, instances: &InstanceIndex, zone: ZoneId) -> u64 {
        self.version + instances.of_space(zone.space).map_or(0, |open| open.spawn_changes)
    }

    pub fn ids_in(&self, zone: ZoneId) -> impl Iterator<Item = &String> {
        self.zones.get(&zone.in_instance(None)).into_iter().flat_map(BTreeMap::keys)
    }

    /// Stores the spawns of the world's files, and indexes them anew with operators' edits.
    pub fn sync(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        catalog: SpawnCatalog,
        rules: &dyn WorldRules,
    ) -> Result<SyncReport, StoreError> {
        let spawns = catalog.spawns.iter().map(|spawn| (spawn.id.clone(), spawn.clone().into()));
        let (written, removed) = tables.replace(schema::SPAWNS, spawns)?;
        let mut report = SyncReport { written, removed, orphaned_spawns: Vec::new() };

        let edits = tables.read_all(schema::SPAWN_EDITS)?;
        let mut active_spawns = catalog.spawns;
        active_spawns.retain(|spawn| !edits.contains_key(&spawn.id));
        active_spawns.extend(edits.into_values().filter_map(|edit| edit.spawn).map(Spawn::from));
        self.zones.clear();
        self.version += 1;
        for mut spawn in active_spawns {
            spawn.npc = catalog.renamed.get(&spawn.npc).cloned().unwrap_or(spawn.npc);
            match rules.locate(&spawn.map, spawn.position).filter(|_| catalog.npc_ids.contains(&spawn.npc)) {
                Some(zone) => self.insert(zone, spawn),
                None => report.orphaned_spawns.push(spawn.id),
            }
        }
        Ok(report)
    }

    /// Sets or removes a spawn for an operator, and sends each zone that this affects its new list.
    pub fn edit(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        instances: &InstanceIndex,
        id: &str,
        spawn: Option<(ZoneId, Spawn)>,
        overrides_files: bool,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let edit = SpawnEdit { spawn: spawn.clone().map(|(_, spawn)| spawn.into()) };
        tables.set(schema::SPAWN_EDITS, id, overrides_files.then_some(&edit));
        let mut changed: BTreeSet<_> =
            self.zones.iter_mut().filter_map(|(zone, spawns)| spawns.remove(id).map(|_| *zone)).collect();
        if let Some((zone, spawn)) = spawn {
            changed.insert(zone);
            self.insert(zone, spawn);
        }
        self.version += 1;
        for zone in changed {
            envelopes.push(self.spawn_list(tables, instances, zone, None)?);
        }
        Ok(())
    }

    /// Turns a spawn group on or off, and sends each zone that this affects its new list.
    pub fn set_group(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        instances: &InstanceIndex,
        group: &str,
        is_on: bool,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        if tables.contains(schema::SPAWN_GROUPS, group)? == is_on {
            return Ok(());
        }
        tables.set(schema::SPAWN_GROUPS, group, is_on.then_some(&()));
        self.version += 1;
        for (zone, spawns) in &self.zones {
            if spawns.values().any(|spawn| spawn.group.as_deref() == Some(group)) {
                envelopes.push(self.spawn_list(tables, instances, *zone, None)?);
            }
        }
        Ok(())
    }

    /// Builds the message that gives a zone its spawns, and reserves entity ids for their NPCs.
    pub fn spawn_list(
        &self,
        tables: &mut Tables<impl RecordSource>,
        instances: &InstanceIndex,
        zone: ZoneId,
        incarnation: Option<(u64, u64)>,
    ) -> Result<Envelope, StoreError> {
        let instance = instances.of_space(zone.space).map(|open| open.instance.clone());
        let spawns = self.zones.get(&zone.in_instance(None)).filter(|_| !instances.is_closed(zone.space));
        let mut spawn_entries = Vec::new();
        for spawn in spawns.into_iter().flat_map(BTreeMap::values) {
            let is_on = match &spawn.group {
                Some(group) if instance.as_ref().is_some_and(|it| it.spawn_groups.contains(group)) => true,
                Some(group) => tables.contains(schema::SPAWN_GROUPS, group)?,
                None => true,
            };
            if is_on {
                spawn_entries.push(spawn_entry(tables, zone, spawn.clone())?);
            }
        }
        let list =
            SpawnList { version: self.list_version(instances, zone), incarnation, spawn_entries, instance };
        Ok(Envelope::Zone(zone, ToZone::SpawnList(list)))
    }

    fn insert(&mut self, zone: ZoneId, spawn: Spawn) {
        self.zones.entry(zone).or_default().insert(spawn.id.clone(), spawn);
    }
}

/// Answers a script's request for NPCs.
pub fn spawn_for_script(
    tables: &mut Tables<impl RecordSource>,
    zone: ZoneId,
    at_ms: u64,
    spawn: Spawn,
    envelopes: &mut Vec<Envelope>,
) -> StoreResult {
    envelopes.push(Envelope::Zone(zone, ToZone::Summoned(at_ms, spawn_entry(tables, zone, spawn)?.into())));
    Ok(())
}

fn spawn_entry(
    tables: &mut Tables<impl RecordSource>,
    zone: ZoneId,
    spawn: Spawn,
) -> Result<SpawnEntry, StoreError> {
    let instance = zone.space.instance;
    let first_id = allocate_entity_ids(tables, spawn.count)?;
    let life_at = |index| life(tables, &SpawnSlot { instance, spawn: spawn.id.clone(), index });
    let lives = (0..spawn.count).map(life_at).collect::<Result<_, _>>()?;
    Ok(SpawnEntry { spawn, instance, first_id, lives })
}

/// Reads which life the NPC in a spawn slot is on.
pub fn life(tables: &Tables<impl RecordSource>, slot: &SpawnSlot) -> Result<Life, StoreError> {
    let record = match slot.instance {
        Some(_) => tables.get(schema::INSTANCE_LIVES, &InstanceSlot(slot.clone()))?,
        None => tables.get(schema::LIVES, slot)?,
    };
    let records::Life { number, starts_ms } = record.unwrap_or_default();
    Ok(Life { number, starts_ms })
}

pub fn set_life(tables: &mut Tables<impl RecordSource>, slot: &SpawnSlot, Life { number, starts_ms }: Life) {
    let record = records::Life { number, starts_ms };
    match slot.instance {
        Some(_) => tables.put(schema::INSTANCE_LIVES, &InstanceSlot(slot.clone()), &record),
        None => tables.put(schema::LIVES, slot, &record),
    }
}

pub fn remove_lives(tables: &mut Tables<impl RecordSource>, instance: InstanceId) -> StoreResult {
    for (id, _) in tables.page(schema::INSTANCE_LIVES, &instance, Page::first(usize::MAX))? {
        tables.remove(schema::INSTANCE_LIVES, &InstanceSlot::decode(&id)?);
    }
    Ok(())
}
