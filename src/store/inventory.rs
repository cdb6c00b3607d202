//! Reading and writing what one character has.

use std::collections::BTreeMap;

use super::records::{self, Consumed, Header, Note, Session};
use super::tables::{Backend, Source, Table, Tables};
use super::{Done, KeyValueStore, StoreError};
use crate::model::{AppliedKeys, CharacterId, Envelope, Inventory, Seq, SessionId, Stack, ToZone, ZoneId};

/// What follows the character in the id of a note.
const NOTE: &str = "n";
const KILLS: &str = "k";
const TIMER: &str = "t";
const AREA: &str = "a";

impl<B: Source> Tables<B> {
    /// The stacks are in the order of their ids.
    pub fn inventory(&self, character: CharacterId) -> Result<Inventory, StoreError> {
        let records::Inventory {
            version,
            experience,
            commands,
            last_shot,
            last_hook_call,
            data_version,
            last_consumed,
            ..
        } = self.get(Table::Inventory, character.0.as_bytes())?.unwrap_or_default();
        let stacks = self.under::<records::Stack>(Table::Stacks, character.0.as_bytes())?;
        let stacks = stacks.into_iter().map(|(id, stack)| stack.with_id(&id)).collect::<Result<_, _>>()?;
        let applied_keys = AppliedKeys {
            commands: commands.into_iter().map(Seq).collect(),
            last_shot: last_shot.map(Seq),
            last_hook_call: last_hook_call.map(Seq),
            last_consumed: last_consumed.map(|Consumed { command, item }| (Seq(command), item.into())),
        };
        let mut inventory =
            Inventory { version, experience, stacks, applied_keys, data_version, ..Inventory::default() };
        let mut timers = Vec::new();
        for (id, Note { json, kills, timer }) in self.under(Table::ScriptData, character.0.as_bytes())? {
            match String::from_utf8_lossy(&id).split_at_checked(1) {
                Some((NOTE, key)) => drop(inventory.notes.insert(key.into(), json.into())),
                Some((KILLS, npc)) => drop(inventory.kills.insert(npc.into(), kills)),
                Some((TIMER, _)) => timers.extend(timer.map(Into::into)),
                Some((AREA, area)) => _ = inventory.areas.insert(area.into()),
                _ => {
                    return Err(StoreError::Damaged(format!("the note {} is of no kind", id.escape_ascii())));
                }
            }
        }
        inventory.timers = timers.into_iter().collect();
        Ok(inventory)
    }

    /// Writes only the stacks and notes that differ from `before`.
    pub fn set_inventory(
        &mut self,
        character: CharacterId,
        before: &Inventory,
        inventory: &Inventory,
    ) -> Done {
        self.set_notes(character, before, inventory);
        let before = &before.stacks;
        let key = |stack: &Stack| [*character.0.as_bytes(), *stack.id.0.as_bytes()].concat();
        for gone in before.iter().filter(|stack| inventory.stack(stack.id).is_none()) {
            self.set(Table::Stacks, &key(gone), None);
        }
        for changed in inventory.stacks.iter().filter(|stack| !before.contains(stack)) {
            self.put(Table::Stacks, &key(changed), &records::Stack::from(changed));
        }
        let Header { run, session, .. } = self.header(character)?;
        let consumed = inventory.applied_keys.last_consumed.as_ref();
        let record = records::Inventory {
            version: inventory.version,
            experience: inventory.experience,
            commands: inventory.applied_keys.commands.iter().map(|seq| seq.0).collect(),
            last_shot: inventory.applied_keys.last_shot.map(|seq| seq.0),
            last_hook_call: inventory.applied_keys.last_hook_call.map(|seq| seq.0),
            last_consumed: consumed.map(|(seq, item)| Consumed { command: seq.0, item: item.to_string() }),
            data_version: inventory.data_version,
            run,
            session,
        };
        self.put(Table::Inventory, character.0.as_bytes(), &record);
        Ok(())
    }

    pub fn set_notes(&mut self, character: CharacterId, before: &Inventory, inventory: &Inventory) {
        if before.notes == inventory.notes
            && before.kills == inventory.kills
            && before.timers == inventory.timers
            && before.areas == inventory.areas
        {
            return;
        }
        let [old, new] = [before, inventory].map(|inventory| notes_of(character, inventory));
        old.keys().filter(|id| !new.contains_key(*id)).for_each(|id| self.set(Table::ScriptData, id, None));
        new.iter()
            .filter(|(id, note)| old.get(*id) != Some(note))
            .for_each(|(id, note)| self.put(Table::ScriptData, id, note));
    }

    /// A new login numbers its commands afresh, so the last one's idempotency keys are forgotten.
    pub fn begin_login(&mut self, character: CharacterId, run: u64, session: SessionId) -> Done {
        let (old, session) = (self.header(character)?, Some(Session::from(session)));
        if (old.run, old.session) != (run, session) {
            let (version, experience, data_version) = (old.version + 1, old.experience, old.data_version);
            let record =
                records::Inventory { version, experience, data_version, run, session, ..Default::default() };
            self.put(Table::Inventory, character.0.as_bytes(), &record);
        }
        Ok(())
    }

    /// Another session goes on with the same login, and so keeps its idempotency keys.
    pub fn pass_login(&mut self, character: CharacterId, takeover: SessionId) -> Done {
        let id = character.0.as_bytes();
        let old = self.get(Table::Inventory, id)?.unwrap_or_default();
        self.put(Table::Inventory, id, &records::Inventory { session: Some(takeover.into()), ..old });
        Ok(())
    }

    pub fn header(&self, character: CharacterId) -> Result<Header, StoreError> {
        Ok(self.get(Table::Inventory, character.0.as_bytes())?.unwrap_or_default())
    }
}

/// All that scripts have left with a character, by the id of its record.
fn notes_of(character: CharacterId, inventory: &Inventory) -> BTreeMap<Vec<u8>, Note> {
    let id = |kind: &str, name: &str| [character.0.as_bytes(), kind.as_bytes(), name.as_bytes()].concat();
    let mut notes = BTreeMap::new();
    for (key, json) in &inventory.notes {
        notes.insert(id(NOTE, key), Note { json: json.to_string(), ..Note::default() });
    }
    for (npc, kills) in &inventory.kills {
        notes.insert(id(KILLS, npc), Note { kills: *kills, ..Note::default() });
    }
    for timer in inventory.timers.iter() {
        notes.insert(
            id(TIMER, &timer.number.to_string()),
            Note { timer: Some(timer.into()), ..Note::default() },
        );
    }
    for area in &inventory.areas {
        notes.insert(id(AREA, area), Note::default());
    }
    notes
}

impl<B: Backend> KeyValueStore<B> {
    /// Sends a zone a character's inventory, unless it has their version.
    pub(super) fn catch_up(
        &self,
        zone: ZoneId,
        character: CharacterId,
        version: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        if self.tables.header(character)?.version != version {
            envelopes.push(Envelope::Zone(
                zone,
                ToZone::Inventory(character, self.tables.inventory(character)?.into()),
            ));
        }
        Ok(())
    }
}
