//! Reading and writing what one character has.

use std::collections::BTreeMap;

use super::records::{self, Consumed, Header, Note, Session};
use super::tables::{Backend, Source, Table, Tables};
use super::{Done, KeyValueStore, StoreError};
use crate::model::{CharacterId, Deeds, Holdings, Mail, Seq, SessionId, Stack, ToZone, ZoneId};

/// What follows the character in the id of a note.
const NOTE: &str = "n";
const KILLS: &str = "k";
const TIMER: &str = "t";
const AREA: &str = "a";

impl<B: Source> Tables<B> {
    /// The stacks are in the order of their ids.
    pub fn holdings(&self, character: CharacterId) -> Result<Holdings, StoreError> {
        let records::Holdings {
            version,
            experience,
            commands,
            last_shot,
            last_cue,
            data_version,
            last_consumed,
            ..
        } = self.get(Table::Holdings, character.0.as_bytes())?.unwrap_or_default();
        let stacks = self.under::<records::Stack>(Table::Stacks, character.0.as_bytes())?;
        let stacks = stacks.into_iter().map(|(id, stack)| stack.with_id(&id)).collect::<Result<_, _>>()?;
        let deeds = Deeds {
            commands: commands.into_iter().map(Seq).collect(),
            last_shot: last_shot.map(Seq),
            last_cue: last_cue.map(Seq),
            last_consumed: last_consumed.map(|Consumed { command, item }| (Seq(command), item.into())),
        };
        let mut holdings =
            Holdings { version, experience, stacks, deeds, data_version, ..Holdings::default() };
        let mut timers = Vec::new();
        for (id, Note { json, kills, timer }) in self.under(Table::Notes, character.0.as_bytes())? {
            match String::from_utf8_lossy(&id).split_at_checked(1) {
                Some((NOTE, key)) => drop(holdings.notes.insert(key.into(), json.into())),
                Some((KILLS, npc)) => drop(holdings.kills.insert(npc.into(), kills)),
                Some((TIMER, _)) => timers.extend(timer.map(Into::into)),
                Some((AREA, area)) => _ = holdings.areas.insert(area.into()),
                _ => {
                    return Err(StoreError::Damaged(format!("the note {} is of no kind", id.escape_ascii())));
                }
            }
        }
        holdings.timers = timers.into_iter().collect();
        Ok(holdings)
    }

    /// Writes only the stacks and notes that differ from `before`.
    pub fn set_holdings(&mut self, character: CharacterId, before: &Holdings, holdings: &Holdings) -> Done {
        self.set_notes(character, before, holdings);
        let before = &before.stacks;
        let key = |stack: &Stack| [*character.0.as_bytes(), *stack.id.0.as_bytes()].concat();
        for gone in before.iter().filter(|stack| holdings.stack(stack.id).is_none()) {
            self.set(Table::Stacks, &key(gone), None);
        }
        for changed in holdings.stacks.iter().filter(|stack| !before.contains(stack)) {
            self.put(Table::Stacks, &key(changed), &records::Stack::from(changed));
        }
        let Header { run, session, .. } = self.header(character)?;
        let consumed = holdings.deeds.last_consumed.as_ref();
        let record = records::Holdings {
            version: holdings.version,
            experience: holdings.experience,
            commands: holdings.deeds.commands.iter().map(|seq| seq.0).collect(),
            last_shot: holdings.deeds.last_shot.map(|seq| seq.0),
            last_cue: holdings.deeds.last_cue.map(|seq| seq.0),
            last_consumed: consumed.map(|(seq, item)| Consumed { command: seq.0, item: item.to_string() }),
            data_version: holdings.data_version,
            run,
            session,
        };
        self.put(Table::Holdings, character.0.as_bytes(), &record);
        Ok(())
    }

    pub fn set_notes(&mut self, character: CharacterId, before: &Holdings, holdings: &Holdings) {
        if before.notes == holdings.notes
            && before.kills == holdings.kills
            && before.timers == holdings.timers
            && before.areas == holdings.areas
        {
            return;
        }
        let [old, new] = [before, holdings].map(|holdings| notes_of(character, holdings));
        old.keys().filter(|id| !new.contains_key(*id)).for_each(|id| self.set(Table::Notes, id, None));
        new.iter()
            .filter(|(id, note)| old.get(*id) != Some(note))
            .for_each(|(id, note)| self.put(Table::Notes, id, note));
    }

    /// A new login numbers its commands afresh, so the last one's deeds are forgotten.
    pub fn begin_login(&mut self, character: CharacterId, run: u64, session: SessionId) -> Done {
        let (old, session) = (self.header(character)?, Some(Session::from(session)));
        if (old.run, old.session) != (run, session) {
            let (version, experience, data_version) = (old.version + 1, old.experience, old.data_version);
            let record =
                records::Holdings { version, experience, data_version, run, session, ..Default::default() };
            self.put(Table::Holdings, character.0.as_bytes(), &record);
        }
        Ok(())
    }

    /// Another session goes on with the same login, and so keeps its deeds.
    pub fn pass_login(&mut self, character: CharacterId, heir: SessionId) -> Done {
        let id = character.0.as_bytes();
        let old = self.get(Table::Holdings, id)?.unwrap_or_default();
        self.put(Table::Holdings, id, &records::Holdings { session: Some(heir.into()), ..old });
        Ok(())
    }

    pub fn header(&self, character: CharacterId) -> Result<Header, StoreError> {
        Ok(self.get(Table::Holdings, character.0.as_bytes())?.unwrap_or_default())
    }
}

/// All that scripts have left with a character, by the id of its record.
fn notes_of(character: CharacterId, holdings: &Holdings) -> BTreeMap<Vec<u8>, Note> {
    let id = |kind: &str, name: &str| [character.0.as_bytes(), kind.as_bytes(), name.as_bytes()].concat();
    let mut notes = BTreeMap::new();
    for (key, json) in &holdings.notes {
        notes.insert(id(NOTE, key), Note { json: json.to_string(), ..Note::default() });
    }
    for (npc, kills) in &holdings.kills {
        notes.insert(id(KILLS, npc), Note { kills: *kills, ..Note::default() });
    }
    for timer in holdings.timers.iter() {
        notes.insert(
            id(TIMER, &timer.number.to_string()),
            Note { timer: Some(timer.into()), ..Note::default() },
        );
    }
    for area in &holdings.areas {
        notes.insert(id(AREA, area), Note::default());
    }
    notes
}

impl<B: Backend> KeyValueStore<B> {
    /// Sends a zone a character's holdings, unless it has their version.
    pub(super) fn catch_up(
        &self,
        zone: ZoneId,
        character: CharacterId,
        version: u64,
        mail: &mut Vec<Mail>,
    ) -> Done {
        if self.tables.header(character)?.version != version {
            mail.push(Mail::Zone(zone, ToZone::Holdings(character, self.tables.holdings(character)?.into())));
        }
        Ok(())
    }
}
