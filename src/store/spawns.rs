//! The NPC and spawn lists: the world's files underneath, operators' edits on top.

use std::collections::{BTreeMap, BTreeSet};

use prost::Message;

use super::records::{self, SpawnEdit};
use super::tables::{Backend, Counter, Source, Table, Tables};
use super::{Done, KeyValueStore, Locate, StoreError};
use crate::model::{Catalog, Envelope, Life, Spawn, SpawnEntry, SpawnList, SpawnSlot, ToZone, ZoneId};

/// The spawns in force, by the zone that owns them and their id.
pub type SpawnIndex = BTreeMap<ZoneId, BTreeMap<String, Spawn>>;

#[derive(Debug, PartialEq, Eq)]
pub struct Synced {
    pub written: usize,
    pub removed: usize,
    /// The operators' spawns whose template or map the world no longer has. They are kept, but not filled.
    pub dormant: Vec<String>,
}

impl<B: Backend> KeyValueStore<B> {
    pub(super) fn sync_catalog(&mut self, files: Catalog, locate: &Locate) -> Result<Synced, StoreError> {
        let template_ids: BTreeSet<_> = files.templates.iter().map(|npc| npc.archetype.id.clone()).collect();
        let templates = files.templates.into_iter().map(records::NpcTemplate::from);
        let templates = templates.map(|record| (record.id.clone(), record.encode_to_vec()));
        let spawns = files
            .spawns
            .iter()
            .map(|spawn| (spawn.id.clone(), records::Spawn::from(spawn.clone()).encode_to_vec()));
        let (templates, spawns) =
            (self.tables.replace(Table::Templates, templates)?, self.tables.replace(Table::Spawns, spawns)?);
        let mut synced =
            Synced { written: templates.0 + spawns.0, removed: templates.1 + spawns.1, dormant: Vec::new() };

        let edits = self.tables.under::<SpawnEdit>(Table::SpawnEdits, &[])?;
        let mut in_force = files.spawns;
        in_force.retain(|spawn| !edits.contains_key(spawn.id.as_bytes()));
        in_force.extend(edits.into_values().filter_map(|edit| edit.spawn).map(Spawn::from));
        self.spawns.clear();
        self.spawn_list_version += 1;
        for mut spawn in in_force {
            spawn.npc = files.renamed.get(&spawn.npc).cloned().unwrap_or(spawn.npc);
            match locate(&spawn.map, spawn.position).filter(|_| template_ids.contains(&spawn.npc)) {
                Some(zone) => self.index(zone, spawn),
                None => synced.dormant.push(spawn.id),
            }
        }
        Ok(synced)
    }

    pub(super) fn start_zone(&mut self, zone: ZoneId, made_ms: u64, envelopes: &mut Vec<Envelope>) -> Done {
        let incarnation = self.tables.count_up(Counter::Incarnation)?;
        envelopes.push(self.spawn_list(zone, Some((made_ms, incarnation)))?);
        envelopes.extend(self.ground_since(zone, 0));
        Ok(())
    }

    pub(super) fn edit_spawn(
        &mut self,
        id: &str,
        spawn: Option<(ZoneId, Spawn)>,
        overrides_files: bool,
        envelopes: &mut Vec<Envelope>,
    ) -> Result<(), StoreError> {
        let edit = SpawnEdit { spawn: spawn.clone().map(|(_, spawn)| spawn.into()) };
        self.tables.set(Table::SpawnEdits, id.as_bytes(), overrides_files.then(|| edit.encode_to_vec()));
        let mut changed: BTreeSet<_> =
            self.spawns.iter_mut().filter_map(|(zone, spawns)| spawns.remove(id).map(|_| *zone)).collect();
        if let Some((zone, spawn)) = spawn {
            changed.insert(zone);
            self.index(zone, spawn);
        }
        self.spawn_list_version += 1;
        for zone in changed {
            envelopes.push(self.spawn_list(zone, None)?);
        }
        Ok(())
    }

    fn index(&mut self, zone: ZoneId, spawn: Spawn) {
        self.spawns.entry(zone).or_default().insert(spawn.id.clone(), spawn);
    }

    /// A reload may have removed the template since it was asked for.
    pub(super) fn summon(
        &mut self,
        zone: ZoneId,
        at_ms: u64,
        spawn: Spawn,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        if self.tables.bytes(Table::Templates, spawn.npc.as_bytes())?.is_some() {
            envelopes
                .push(Envelope::Zone(zone, ToZone::Summoned(at_ms, self.tables.spawn_entry(spawn)?.into())));
        }
        Ok(())
    }

    pub(super) fn spawn_list(
        &mut self,
        zone: ZoneId,
        incarnation: Option<(u64, u64)>,
    ) -> Result<Envelope, StoreError> {
        let spawns = self.spawns.get(&zone).into_iter().flat_map(BTreeMap::values);
        let spawn_entries =
            spawns.map(|spawn| self.tables.spawn_entry(spawn.clone())).collect::<Result<_, _>>()?;
        Ok(Envelope::Zone(
            zone,
            ToZone::SpawnList(SpawnList { version: self.spawn_list_version, incarnation, spawn_entries }),
        ))
    }
}

impl<B: Source> Tables<B> {
    fn spawn_entry(&mut self, spawn: Spawn) -> Result<SpawnEntry, StoreError> {
        let template: records::NpcTemplate = self.require(Table::Templates, spawn.npc.as_bytes())?;
        let first_id = self.take_entity_ids(spawn.count)?;
        let life = |index| self.life(&SpawnSlot { spawn: spawn.id.clone(), index });
        let lives = (0..spawn.count).map(life).collect::<Result<_, _>>()?;
        Ok(SpawnEntry { spawn, template: template.into(), first_id, lives })
    }

    pub fn life(&self, spawn_slot: &SpawnSlot) -> Result<Life, StoreError> {
        let records::Life { number, starts_ms } =
            self.get(Table::Lives, &spawn_slot_key(spawn_slot))?.unwrap_or_default();
        Ok(Life { number, starts_ms })
    }

    pub fn set_life(&mut self, spawn_slot: &SpawnSlot, Life { number, starts_ms }: Life) {
        self.put(Table::Lives, &spawn_slot_key(spawn_slot), &records::Life { number, starts_ms });
    }
}

fn spawn_slot_key(SpawnSlot { spawn, index }: &SpawnSlot) -> Vec<u8> {
    [&index.to_be_bytes(), spawn.as_bytes()].concat()
}
