//! The NPC and spawn lists: the world's files underneath, operators' edits on top.

use std::collections::{BTreeMap, BTreeSet};

use prost::Message;

use super::records::{self, SpawnEdit};
use super::tables::{Backend, Counter, Source, Table, Tables};
use super::{Done, KeyValueStore, Locate, StoreError};
use crate::model::{Berth, Catalog, Life, Mail, Posting, Roster, Spawn, ToZone, ZoneId};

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
        self.roster_version += 1;
        for mut spawn in in_force {
            spawn.npc = files.renamed.get(&spawn.npc).cloned().unwrap_or(spawn.npc);
            match locate(&spawn.map, spawn.position).filter(|_| template_ids.contains(&spawn.npc)) {
                Some(zone) => self.index(zone, spawn),
                None => synced.dormant.push(spawn.id),
            }
        }
        Ok(synced)
    }

    pub(super) fn start_zone(&mut self, zone: ZoneId, made_ms: u64, mail: &mut Vec<Mail>) -> Done {
        let incarnation = self.tables.count_up(Counter::Incarnation)?;
        mail.push(self.roster(zone, Some((made_ms, incarnation)))?);
        mail.extend(self.ground_since(zone, 0));
        Ok(())
    }

    pub(super) fn edit_spawn(
        &mut self,
        id: &str,
        spawn: Option<(ZoneId, Spawn)>,
        overrides_files: bool,
        mail: &mut Vec<Mail>,
    ) -> Result<(), StoreError> {
        let edit = SpawnEdit { spawn: spawn.clone().map(|(_, spawn)| spawn.into()) };
        self.tables.set(Table::SpawnEdits, id.as_bytes(), overrides_files.then(|| edit.encode_to_vec()));
        let mut changed: BTreeSet<_> =
            self.spawns.iter_mut().filter_map(|(zone, spawns)| spawns.remove(id).map(|_| *zone)).collect();
        if let Some((zone, spawn)) = spawn {
            changed.insert(zone);
            self.index(zone, spawn);
        }
        self.roster_version += 1;
        for zone in changed {
            mail.push(self.roster(zone, None)?);
        }
        Ok(())
    }

    fn index(&mut self, zone: ZoneId, spawn: Spawn) {
        self.spawns.entry(zone).or_default().insert(spawn.id.clone(), spawn);
    }

    /// A reload may have removed the template since it was asked for.
    pub(super) fn summon(&mut self, zone: ZoneId, at_ms: u64, spawn: Spawn, mail: &mut Vec<Mail>) -> Done {
        if self.tables.bytes(Table::Templates, spawn.npc.as_bytes())?.is_some() {
            mail.push(Mail::Zone(zone, ToZone::Summoned(at_ms, self.tables.posting(spawn)?.into())));
        }
        Ok(())
    }

    pub(super) fn roster(
        &mut self,
        zone: ZoneId,
        incarnation: Option<(u64, u64)>,
    ) -> Result<Mail, StoreError> {
        let spawns = self.spawns.get(&zone).into_iter().flat_map(BTreeMap::values);
        let postings = spawns.map(|spawn| self.tables.posting(spawn.clone())).collect::<Result<_, _>>()?;
        Ok(Mail::Zone(zone, ToZone::Roster(Roster { version: self.roster_version, incarnation, postings })))
    }
}

impl<B: Source> Tables<B> {
    fn posting(&mut self, spawn: Spawn) -> Result<Posting, StoreError> {
        let template: records::NpcTemplate = self.require(Table::Templates, spawn.npc.as_bytes())?;
        let first_id = self.take_entity_ids(spawn.count)?;
        let life = |index| self.life(&Berth { spawn: spawn.id.clone(), index });
        let lives = (0..spawn.count).map(life).collect::<Result<_, _>>()?;
        Ok(Posting { spawn, template: template.into(), first_id, lives })
    }

    pub fn life(&self, berth: &Berth) -> Result<Life, StoreError> {
        let records::Life { number, starts_ms } =
            self.get(Table::Lives, &berth_key(berth))?.unwrap_or_default();
        Ok(Life { number, starts_ms })
    }

    pub fn set_life(&mut self, berth: &Berth, Life { number, starts_ms }: Life) {
        self.put(Table::Lives, &berth_key(berth), &records::Life { number, starts_ms });
    }
}

fn berth_key(Berth { spawn, index }: &Berth) -> Vec<u8> {
    [&index.to_be_bytes(), spawn.as_bytes()].concat()
}
