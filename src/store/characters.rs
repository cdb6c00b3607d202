//! Characters, and the compare-and-set that gives each of them one owner.

use super::records::{Identity, Presence};
use super::tables::{Backend, Table};
use super::{Done, KeyValueStore, StoreError};
use crate::model::{
    Character, CharacterId, CloseReason, EntityId, Envelope, Epoch, Grant, LoginOutcome, Name, Owner,
    Ownership, Saved, SavedState, SessionHandoff, SessionId, ToSession, ToZone, ZoneId, ZoneIncarnation,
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

    pub fn tell_zone(&self, zone: ZoneId) -> Envelope {
        Envelope::Zone(zone, ToZone::Ownership(self.ownership()))
    }

    /// What a zone has saved or, if the zone had yet to act on a transaction that stored a later one, that.
    fn latest_saved_state(&self, saved: SavedState, inventory_version: u64) -> SavedState {
        if inventory_version < self.presence.inventory_version { self.presence.saved_state() } else { saved }
    }

    fn tell_session(&self, session: SessionId) -> Envelope {
        Envelope::Session(session, ToSession::Ownership(self.ownership()))
    }
}

impl<B: Backend> KeyValueStore<B> {
    /// Passes a character from one session to another, and leaves it where it is. The epoch stays, and so do
    /// the idempotency keys, because the new session goes on with the same commands.
    pub(super) fn hand_off(&mut self, handoff: Box<SessionHandoff>, envelopes: &mut Vec<Envelope>) -> Done {
        let SessionHandoff { from, pass, takeover, character, shown_ms, .. } = *handoff;
        let mut entry = self.entry(character)?;
        if entry.owner.session == Some(from) {
            entry.owner.session = Some(takeover.session);
            entry.presence.set_owner(entry.owner, self.run.number);
            self.tables.put(Table::Presences, character.0.as_bytes(), &entry.presence);
            self.tables.pass_login(character, takeover.session)?;

            let outcome = LoginOutcome::TakenOver(self.grant_of(&entry, handoff.entity.id)?, handoff);
            envelopes
                .push(Envelope::Session(takeover.session, ToSession::Login(takeover.request_id, outcome)));
            // A ban or a new password since the new session was proved went to a session that no longer listens.
            if !self.tables.account_of(character)?.accepts(pass, shown_ms) {
                envelopes.push(Envelope::Session(takeover.session, ToSession::Close(CloseReason::Revoked)));
            }
        }
        envelopes.push(entry.tell_session(from));
        Ok(())
    }

    pub(super) fn resume(
        &mut self,
        id: CharacterId,
        session: SessionId,
        entity: EntityId,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        let mut entry = self.entry(id)?;
        if entry.owner.session == Some(session) {
            let grant = self.grant(&mut entry, session, entity, envelopes)?;
            envelopes.push(Envelope::Session(session, ToSession::Resumed(grant)));
        } else {
            envelopes.push(entry.tell_session(session));
        }
        Ok(())
    }

    pub(super) fn claim(
        &mut self,
        zone_incarnation: ZoneIncarnation,
        saved: Saved,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        let mut entry = self.entry(saved.character)?;
        if entry.owner.epoch == saved.epoch {
            // If its session has gone with a node, nobody gets it.
            let session = entry.owner.session;
            entry.presence.set_saved_state(entry.latest_saved_state(saved.saved_state, saved.inventory));
            self.transfer(&mut entry, session, session.and(Some(zone_incarnation)), envelopes);
        }
        envelopes.push(entry.tell_zone(zone_incarnation.zone));
        self.catch_up(zone_incarnation.zone, saved.character, saved.inventory, envelopes)
    }

    pub(super) fn save(&mut self, zone: ZoneId, entries: Vec<Saved>, envelopes: &mut Vec<Envelope>) -> Done {
        for Saved { character, epoch, saved_state, inventory } in entries {
            let mut entry = self.entry(character)?;
            let saved_state = entry.latest_saved_state(saved_state, inventory);
            if entry.owner.epoch != epoch {
                envelopes.push(entry.tell_zone(zone));
                continue;
            } else if entry.owner.session.is_none() {
                // Its session has gone with a node, and so will never tell it to leave.
                self.release(character, epoch, zone, saved_state, envelopes)?;
                continue;
            }
            self.population.note(character, Some(zone));
            if entry.presence.saved_state() != saved_state {
                entry.presence.set_saved_state(saved_state);
                self.tables.put(Table::Presences, character.0.as_bytes(), &entry.presence);
            }
            self.catch_up(zone, character, inventory, envelopes)?;
        }
        envelopes.push(Envelope::Zone(zone, ToZone::Saved));
        Ok(())
    }

    /// As part of the transaction that raises the character's inventory to `inventory_version`.
    pub(super) fn store_saved_state(
        &mut self,
        id: CharacterId,
        saved_state: SavedState,
        inventory_version: u64,
    ) -> Done {
        let mut presence = self.entry(id)?.presence;
        presence.set_saved_state(saved_state);
        presence.inventory_version = inventory_version;
        self.tables.put(Table::Presences, id.0.as_bytes(), &presence);
        Ok(())
    }

    pub(super) fn release(
        &mut self,
        id: CharacterId,
        epoch: Epoch,
        zone: ZoneId,
        saved_state: SavedState,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        let mut entry = self.entry(id)?;
        if entry.owner.epoch == epoch {
            entry.presence.set_saved_state(saved_state);
            self.transfer(&mut entry, None, None, envelopes);
        } else {
            envelopes.push(entry.tell_zone(zone));
        }
        Ok(())
    }

    pub(super) fn abandon(
        &mut self,
        id: CharacterId,
        session: SessionId,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        let mut entry = self.entry(id)?;
        if entry.owner.session == Some(session) {
            self.transfer(&mut entry, None, None, envelopes);
        } else {
            envelopes.push(entry.tell_session(session));
        }
        Ok(())
    }

    /// Raises the epoch, and tells the zone and the session that had the character if they have lost it.
    pub(super) fn transfer(
        &mut self,
        entry: &mut Entry,
        session: Option<SessionId>,
        zone_incarnation: Option<ZoneIncarnation>,
        envelopes: &mut Vec<Envelope>,
    ) {
        let before = entry.owner;
        self.waiting_halves.remove(&entry.id);
        self.population.note(entry.id, zone_incarnation.map(|zone_incarnation| zone_incarnation.zone));
        entry.owner = Owner { epoch: before.epoch.next(), session, zone_incarnation };
        entry.presence.set_owner(entry.owner, self.run.number);
        self.tables.put(Table::Presences, entry.id.0.as_bytes(), &entry.presence);
        envelopes.extend(
            before
                .zone_incarnation
                .filter(|old| Some(*old) != zone_incarnation)
                .map(|old| entry.tell_zone(old.zone)),
        );
        envelopes
            .extend(before.session.filter(|old| Some(*old) != session).map(|old| entry.tell_session(old)));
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
        envelopes: &mut Vec<Envelope>,
    ) -> Result<Box<Grant>, StoreError> {
        let was_placed = entry.owner.zone_incarnation.is_some();
        self.transfer(entry, Some(session), None, envelopes);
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
            account: self.tables.describe(&self.tables.account_of(*id)?)?,
            character: Character {
                id: *id,
                name: Name::stored(&name),
                class,
                appearance,
                saved_state: presence.saved_state(),
            },
            inventory: self.tables.inventory(*id)?.into(),
            entity,
            epoch: owner.epoch,
            was_placed: false,
        }))
    }
}
