//! Characters, and the compare-and-set that gives each of them one owner.

use super::ledger::Cause;
use super::records::{Identity, Presence, uuid};
use super::tables::{Backend, Source, Table, Tables};
use super::{Done, KeyValueStore, StoreError};
use crate::model::{
    Character, CharacterId, EntityId, Epoch, Grant, Login, LoginOutcome, Mail, Name, Owner, Ownership, Saved,
    SessionId, Standing, Tenure, ToSession, ToZone, ZoneId,
};

/// A login gives a new entity id, and so dodges whatever was aimed at the old one. In a fight, a second one this
/// soon goes unanswered until its session asks again.
const FIGHT_LOGIN_GAP_MS: u64 = 8000;

/// A character's presence record, read for a decision.
pub(super) struct Entry {
    id: CharacterId,
    presence: Presence,
    pub owner: Owner,
}

impl Entry {
    fn ownership(&self) -> Ownership {
        Ownership { character: self.id, owner: self.owner }
    }

    pub fn tell_zone(&self, zone: ZoneId) -> Mail {
        Mail::Zone(zone, ToZone::Ownership(self.ownership()))
    }

    fn tell_session(&self, session: SessionId) -> Mail {
        Mail::Session(session, ToSession::Ownership(self.ownership()))
    }
}

impl<B: Backend> KeyValueStore<B> {
    pub(super) fn login(&mut self, login: Login, mail: &mut Vec<Mail>) -> Done {
        let Login { session, shown, draft, draft_credential, force, starting_items, at_ms } = login;
        let answer = |outcome| Mail::Session(session, ToSession::Login(draft.id, outcome));
        let id = match (self.tables.named(&draft.name)?, draft_credential) {
            (Some(id), _) => id,
            (None, Some(credential)) => {
                let id = self.create(draft.clone(), (&credential).into());
                self.transact(
                    Cause { id: format!("character {}", id.0), verb: "start", at_ms },
                    &starting_items,
                    mail,
                )?;
                id
            }
            (None, None) => {
                mail.push(answer(LoginOutcome::Unknown));
                return Ok(());
            }
        };
        let mut entry = self.entry(id)?;
        let identity: Identity = self.tables.require(Table::Identities, id.0.as_bytes())?;
        let is_proven =
            id == draft.id || shown.is_some_and(|shown| identity.credential == Some((&shown).into()));
        let (is_in_fight, is_new) = (at_ms < entry.presence.calm_ms, entry.owner.session != Some(session));
        let sanctions = self.tables.sanctions(id)?;
        let outcome = match entry.owner.session {
            _ if !is_proven => LoginOutcome::WrongCredential,
            _ if at_ms < sanctions.banned_until_ms => LoginOutcome::Banned(sanctions.ban_reason),
            _ if is_in_fight && is_new && at_ms < entry.presence.fight_login_ms + FIGHT_LOGIN_GAP_MS => {
                return Ok(());
            }
            Some(holder) if holder != session && !force => LoginOutcome::Held(holder),
            _ => {
                entry.presence.fight_login_ms = if is_in_fight { at_ms } else { 0 };
                let entity = self.tables.take_entity_ids(1)?;
                self.tables.begin_login(id, self.run, session)?;
                LoginOutcome::Granted(self.grant(&mut entry, session, identity, entity, mail)?)
            }
        };
        mail.push(answer(outcome));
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
            let identity = self.tables.require(Table::Identities, id.0.as_bytes())?;
            let grant = self.grant(&mut entry, session, identity, entity, mail)?;
            mail.push(Mail::Session(session, ToSession::Resumed(grant)));
        } else {
            mail.push(entry.tell_session(session));
        }
        Ok(())
    }

    pub(super) fn claim(&mut self, tenure: Tenure, saved: Saved, mail: &mut Vec<Mail>) -> Done {
        let mut entry = self.entry(saved.character)?;
        if let session @ Some(_) = entry.owner.session
            && entry.owner.epoch == saved.epoch
        {
            entry.presence.set_standing(saved.standing);
            self.transfer(&mut entry, session, Some(tenure), mail);
        }
        mail.push(entry.tell_zone(tenure.zone));
        self.catch_up(tenure.zone, saved.character, saved.holdings, mail)
    }

    pub(super) fn save(&mut self, zone: ZoneId, entries: Vec<Saved>, mail: &mut Vec<Mail>) -> Done {
        for Saved { character, epoch, standing, holdings } in entries {
            let mut entry = self.entry(character)?;
            if entry.owner.epoch != epoch {
                mail.push(entry.tell_zone(zone));
                continue;
            }
            if entry.presence.standing() != standing {
                entry.presence.set_standing(standing);
                self.tables.put(Table::Presences, character.0.as_bytes(), &entry.presence);
            }
            self.catch_up(zone, character, holdings, mail)?;
        }
        mail.push(Mail::Zone(zone, ToZone::Saved));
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
    fn transfer(
        &mut self,
        entry: &mut Entry,
        session: Option<SessionId>,
        tenure: Option<Tenure>,
        mail: &mut Vec<Mail>,
    ) {
        let before = entry.owner;
        self.pledges.remove(&entry.id);
        entry.owner = Owner { epoch: before.epoch.next(), session, tenure };
        entry.presence.set_owner(entry.owner, self.run);
        self.tables.put(Table::Presences, entry.id.0.as_bytes(), &entry.presence);
        mail.extend(before.tenure.filter(|old| Some(*old) != tenure).map(|old| entry.tell_zone(old.zone)));
        mail.extend(before.session.filter(|old| Some(*old) != session).map(|old| entry.tell_session(old)));
    }

    fn create(
        &mut self,
        character: Character,
        credential: super::records::identity::Credential,
    ) -> CharacterId {
        let Character { id, name, class, appearance, standing } = character;
        let identity =
            Identity { name: name.text().to_string(), class, appearance, credential: Some(credential) };
        let mut presence = Presence::default();
        presence.set_standing(standing);
        self.tables.set(Table::Names, name.key().as_bytes(), Some(id.0.into()));
        self.tables.set(Table::Spellings, name.text().as_bytes(), Some(id.0.into()));
        self.tables.put(Table::Identities, id.0.as_bytes(), &identity);
        self.tables.put(Table::Presences, id.0.as_bytes(), &presence);
        id
    }

    pub(super) fn entry(&self, id: CharacterId) -> Result<Entry, StoreError> {
        let presence: Presence = self.tables.require(Table::Presences, id.0.as_bytes())?;
        Ok(Entry { id, owner: presence.owner(self.run), presence })
    }

    fn grant(
        &mut self,
        entry: &mut Entry,
        session: SessionId,
        identity: Identity,
        entity: EntityId,
        mail: &mut Vec<Mail>,
    ) -> Result<Box<Grant>, StoreError> {
        let muted_until_ms = self.tables.sanctions(entry.id)?.muted_until_ms;
        let was_placed = entry.owner.tenure.is_some();
        self.transfer(entry, Some(session), None, mail);
        let Identity { name, class, appearance, .. } = identity;
        let (name, standing) = (Name::stored(&name), entry.presence.standing());
        let (character, holdings) = (
            Character { id: entry.id, name, class, appearance, standing },
            self.tables.holdings(entry.id)?.into(),
        );
        Ok(Box::new(Grant {
            character,
            holdings,
            entity,
            epoch: entry.owner.epoch,
            was_placed,
            muted_until_ms,
        }))
    }
}

impl<B: Source> Tables<B> {
    pub fn named(&self, name: &Name) -> Result<Option<CharacterId>, StoreError> {
        // Folding follows Unicode's tables, which change. The exact spelling always finds its character.
        let id = match self.bytes(Table::Spellings, name.text().as_bytes())? {
            None => self.bytes(Table::Names, name.key().as_bytes())?,
            exact => exact,
        };
        id.map(|bytes| uuid(&bytes).map(CharacterId)).transpose()
    }
}
