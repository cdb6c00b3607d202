//! Characters, and the compare-and-set that gives each of them one owner.

use super::records::{Identity, Presence};
use super::tables::{Backend, Table};
use super::{Done, KeyValueStore, StoreError};
use crate::model::{
    Bequest, Character, CharacterId, CloseReason, EntityId, Epoch, Grant, LoginOutcome, Mail, Name, Owner,
    Ownership, Saved, SessionId, Standing, Tenure, ToSession, ToZone, ZoneId,
};

/// A character's presence record, read for a decision.
pub(super) struct Entry {
    id: CharacterId,
    pub presence: Presence,
    pub owner: Owner,
}

impl Entry {
    fn ownership(&self) -> Ownership {
        Ownership { character: self.id, owner: self.owner }
    }

    pub fn tell_zone(&self, zone: ZoneId) -> Mail {
        Mail::Zone(zone, ToZone::Ownership(self.ownership()))
    }

    /// What a zone has saved or, if the zone had yet to act on a transaction that stored a later one, that.
    fn latest_standing(&self, saved: Standing, holdings_version: u64) -> Standing {
        if holdings_version < self.presence.holdings_version { self.presence.standing() } else { saved }
    }

    fn tell_session(&self, session: SessionId) -> Mail {
        Mail::Session(session, ToSession::Ownership(self.ownership()))
    }
}

impl<B: Backend> KeyValueStore<B> {
    /// Passes a character from one session to another, and leaves it where it is. The epoch stays, and so do
    /// the deeds, because the heir goes on with the same commands.
    pub(super) fn bequeath(&mut self, bequest: Box<Bequest>, mail: &mut Vec<Mail>) -> Done {
        let Bequest { from, pass, heir, character, shown_ms, .. } = *bequest;
        let mut entry = self.entry(character)?;
        if entry.owner.session == Some(from) {
            entry.owner.session = Some(heir.session);
            entry.presence.set_owner(entry.owner, self.run.number);
            self.tables.put(Table::Presences, character.0.as_bytes(), &entry.presence);
            self.tables.pass_login(character, heir.session)?;

            let outcome = LoginOutcome::Inherited(self.grant_of(&entry, bequest.entity.id)?, bequest);
            mail.push(Mail::Session(heir.session, ToSession::Login(heir.ticket, outcome)));
            // A ban or a new password since the heir was proved went to a session that no longer listens.
            if !self.tables.file_of(character)?.honours(pass, shown_ms) {
                mail.push(Mail::Session(heir.session, ToSession::Close(CloseReason::Revoked)));
            }
        }
        mail.push(entry.tell_session(from));
        Ok(())
    }

    pub(super) fn resume(
        &mut self,
        id: CharacterId,
        session: SessionId,
        entity: EntityId,
        mail: &mut Vec<Mail>,
    ) -> Done {
        let mut entry = self.entry(id)?;
        if entry.owner.session == Some(session) {
            let grant = self.grant(&mut entry, session, entity, mail)?;
            mail.push(Mail::Session(session, ToSession::Resumed(grant)));
        } else {
            mail.push(entry.tell_session(session));
        }
        Ok(())
    }

    pub(super) fn claim(&mut self, tenure: Tenure, saved: Saved, mail: &mut Vec<Mail>) -> Done {
        let mut entry = self.entry(saved.character)?;
        if entry.owner.epoch == saved.epoch {
            // If its session has gone with a node, nobody gets it.
            let session = entry.owner.session;
            entry.presence.set_standing(entry.latest_standing(saved.standing, saved.holdings));
            self.transfer(&mut entry, session, session.and(Some(tenure)), mail);
        }
        mail.push(entry.tell_zone(tenure.zone));
        self.catch_up(tenure.zone, saved.character, saved.holdings, mail)
    }

    pub(super) fn save(&mut self, zone: ZoneId, entries: Vec<Saved>, mail: &mut Vec<Mail>) -> Done {
        for Saved { character, epoch, standing, holdings } in entries {
            let mut entry = self.entry(character)?;
            let standing = entry.latest_standing(standing, holdings);
            if entry.owner.epoch != epoch {
                mail.push(entry.tell_zone(zone));
                continue;
            } else if entry.owner.session.is_none() {
                // Its session has gone with a node, and so will never tell it to leave.
                self.release(character, epoch, zone, standing, mail)?;
                continue;
            }
            self.census.note(character, Some(zone));
            if entry.presence.standing() != standing {
                entry.presence.set_standing(standing);
                self.tables.put(Table::Presences, character.0.as_bytes(), &entry.presence);
            }
            self.catch_up(zone, character, holdings, mail)?;
        }
        mail.push(Mail::Zone(zone, ToZone::Saved));
        Ok(())
    }

    /// As part of the transaction that raises the character's holdings to `holdings_version`.
    pub(super) fn store_standing(
        &mut self,
        id: CharacterId,
        standing: Standing,
        holdings_version: u64,
    ) -> Done {
        let mut presence = self.entry(id)?.presence;
        presence.set_standing(standing);
        presence.holdings_version = holdings_version;
        self.tables.put(Table::Presences, id.0.as_bytes(), &presence);
        Ok(())
    }

    pub(super) fn release(
        &mut self,
        id: CharacterId,
        epoch: Epoch,
        zone: ZoneId,
        standing: Standing,
        mail: &mut Vec<Mail>,
    ) -> Done {
        let mut entry = self.entry(id)?;
        if entry.owner.epoch == epoch {
            entry.presence.set_standing(standing);
            self.transfer(&mut entry, None, None, mail);
        } else {
            mail.push(entry.tell_zone(zone));
        }
        Ok(())
    }

    pub(super) fn abandon(&mut self, id: CharacterId, session: SessionId, mail: &mut Vec<Mail>) -> Done {
        let mut entry = self.entry(id)?;
        if entry.owner.session == Some(session) {
            self.transfer(&mut entry, None, None, mail);
        } else {
            mail.push(entry.tell_session(session));
        }
        Ok(())
    }

    /// Raises the epoch, and tells the zone and the session that had the character if they have lost it.
    pub(super) fn transfer(
        &mut self,
        entry: &mut Entry,
        session: Option<SessionId>,
        tenure: Option<Tenure>,
        mail: &mut Vec<Mail>,
    ) {
        let before = entry.owner;
        self.pledges.remove(&entry.id);
        self.census.note(entry.id, tenure.map(|tenure| tenure.zone));
        entry.owner = Owner { epoch: before.epoch.next(), session, tenure };
        entry.presence.set_owner(entry.owner, self.run.number);
        self.tables.put(Table::Presences, entry.id.0.as_bytes(), &entry.presence);
        mail.extend(before.tenure.filter(|old| Some(*old) != tenure).map(|old| entry.tell_zone(old.zone)));
        mail.extend(before.session.filter(|old| Some(*old) != session).map(|old| entry.tell_session(old)));
    }

    /// One that has been deleted is nobody's, at an epoch that no late request can have.
    pub(super) fn entry(&self, id: CharacterId) -> Result<Entry, StoreError> {
        let deleted = || Presence { epoch: u64::MAX, ..Presence::default() };
        let presence = self.tables.get(Table::Presences, id.0.as_bytes())?.unwrap_or_else(deleted);
        Ok(Entry { id, owner: presence.owner(&self.run), presence })
    }

    pub(super) fn grant(
        &mut self,
        entry: &mut Entry,
        session: SessionId,
        entity: EntityId,
        mail: &mut Vec<Mail>,
    ) -> Result<Box<Grant>, StoreError> {
        let was_placed = entry.owner.tenure.is_some();
        self.transfer(entry, Some(session), None, mail);
        Ok(Box::new(Grant { was_placed, ..*self.grant_of(entry, entity)? }))
    }

    fn grant_of(
        &self,
        Entry { id, presence, owner }: &Entry,
        entity: EntityId,
    ) -> Result<Box<Grant>, StoreError> {
        let Identity { name, class, appearance, .. } =
            self.tables.require(Table::Identities, id.0.as_bytes())?;
        Ok(Box::new(Grant {
            account: self.tables.describe(&self.tables.file_of(*id)?)?,
            character: Character {
                id: *id,
                name: Name::stored(&name),
                class,
                appearance,
                standing: presence.standing(),
            },
            holdings: self.tables.holdings(*id)?.into(),
            entity,
            epoch: owner.epoch,
            was_placed: false,
        }))
    }
}
