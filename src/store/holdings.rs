//! Reading and writing what one character has.

use super::records::{self, Session};
use super::tables::{Backend, Source, Table, Tables};
use super::{Done, KeyValueStore, StoreError};
use crate::model::{CharacterId, Deeds, Holdings, Mail, Seq, SessionId, Stack, ToZone, ZoneId};

impl<B: Source> Tables<B> {
    /// The stacks are in the order of their ids.
    pub fn holdings(&self, character: CharacterId) -> Result<Holdings, StoreError> {
        let records::Holdings { version, experience, commands, last_shot, .. } = self.header(character)?;
        let stacks = self.under::<records::Stack>(Table::Stacks, character.0.as_bytes())?;
        let stacks = stacks.into_iter().map(|(id, stack)| stack.with_id(&id)).collect::<Result<_, _>>()?;
        let deeds =
            Deeds { commands: commands.into_iter().map(Seq).collect(), last_shot: last_shot.map(Seq) };
        Ok(Holdings { version, experience, stacks, deeds })
    }

    /// Writes only the stacks that differ from `before`.
    pub fn set_holdings(&mut self, character: CharacterId, before: &[Stack], holdings: &Holdings) -> Done {
        let key = |stack: &Stack| [*character.0.as_bytes(), *stack.id.0.as_bytes()].concat();
        for gone in before.iter().filter(|stack| holdings.stack(stack.id).is_none()) {
            self.set(Table::Stacks, &key(gone), None);
        }
        for changed in holdings.stacks.iter().filter(|stack| !before.contains(stack)) {
            self.put(Table::Stacks, &key(changed), &records::Stack::from(changed));
        }
        let header = records::Holdings {
            version: holdings.version,
            experience: holdings.experience,
            commands: holdings.deeds.commands.iter().map(|seq| seq.0).collect(),
            last_shot: holdings.deeds.last_shot.map(|seq| seq.0),
            ..self.header(character)?
        };
        self.put(Table::Holdings, character.0.as_bytes(), &header);
        Ok(())
    }

    /// A new login numbers its commands afresh, so the last one's deeds are forgotten.
    pub fn begin_login(&mut self, character: CharacterId, run: u64, session: SessionId) -> Done {
        let (old, session) = (self.header(character)?, Some(Session::from(session)));
        if (old.run, old.session) != (run, session) {
            let (version, experience) = (old.version + 1, old.experience);
            let header = records::Holdings { version, experience, run, session, ..Default::default() };
            self.put(Table::Holdings, character.0.as_bytes(), &header);
        }
        Ok(())
    }

    pub fn header(&self, character: CharacterId) -> Result<records::Holdings, StoreError> {
        Ok(self.get(Table::Holdings, character.0.as_bytes())?.unwrap_or_default())
    }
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
