//! Operators' decrees. They go through the store because it knows which session, if any, has a character.

use super::ledger::Cause;
use super::records::{Presence, Sanctions};
use super::tables::{Backend, Source, Table, Tables};
use super::transfer::Draft;
use super::{KeyValueStore, StoreError};
use crate::model::{CharacterId, Command, Decree, Mail, ToSession};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Done,
    NotOnline,
    /// The items were no longer as the decree expected.
    Conflict,
}

impl<B: Source> Tables<B> {
    pub fn sanctions(&self, character: CharacterId) -> Result<Sanctions, StoreError> {
        Ok(self.get(Table::Sanctions, character.0.as_bytes())?.unwrap_or_default())
    }
}

impl<B: Backend> KeyValueStore<B> {
    pub(super) fn enforce(
        &mut self,
        character: CharacterId,
        decree: Decree,
        by: &str,
        at_ms: u64,
        mail: &mut Vec<Mail>,
    ) -> Result<Verdict, StoreError> {
        let (key, session, sanctions) =
            (character.0.as_bytes(), self.entry(character)?.owner.session, self.tables.sanctions(character)?);
        let mut tell = |message| mail.extend(session.map(|session| Mail::Session(session, message)));
        match decree {
            Decree::Kick { .. } | Decree::Follow if session.is_none() => return Ok(Verdict::NotOnline),
            Decree::Kick { reason } => tell(ToSession::Kick(reason)),
            Decree::Follow => tell(ToSession::Command(Command::Follow)),
            Decree::Mute { until_ms } => {
                self.tables.put(Table::Sanctions, key, &Sanctions { muted_until_ms: until_ms, ..sanctions });
                tell(ToSession::Mute { until_ms });
            }
            Decree::Ban { until_ms, reason } => {
                let banned = Sanctions { banned_until_ms: until_ms, ban_reason: reason.clone(), ..sanctions };
                self.tables.put(Table::Sanctions, key, &banned);
                if until_ms > at_ms {
                    tell(ToSession::Kick(reason));
                }
            }
            Decree::Teleport(place, _) if session.is_some() => {
                tell(ToSession::Command(Command::Teleport(place)))
            }
            Decree::Teleport(_, mut standing) => {
                let mut presence: Presence = self.tables.require(Table::Presences, key)?;
                standing.condition = presence.standing().condition;
                presence.set_standing(standing);
                self.tables.put(Table::Presences, key, &presence);
            }
            Decree::Items { verb, moves } => {
                let (mut draft, cause) =
                    (Draft::default(), Cause { id: format!("operator {by}"), verb, at_ms });
                if !self.carry_out(&mut draft, cause, &moves)? {
                    return Ok(Verdict::Conflict);
                }
                self.settle(draft, mail)?;
            }
        }
        Ok(Verdict::Done)
    }
}
