//! Ownership of characters: the compare-and-set that gives each character one owner.

use super::accounts::{self, AccountEntry};
use super::backend::Source;
use super::population::ZonePopulation;
use super::records::{Identity, Presence};
use super::run::Run;
use super::tables::Tables;
use super::trades::WaitingTrades;
use super::{StoreError, StoreResult, inventory, schema};
use crate::model::{
    Character, CharacterGrant, CharacterId, CloseReason, EntityId, Envelope, Epoch, LoginOutcome, Name,
    Owner, Ownership, SaveEntry, SavedState, SessionHandoff, SessionId, ToSession, ToZone, ZoneId,
    ZoneIncarnation,
};

/// A character's presence record, and the owner that it names.
pub struct CharacterEntry {
    id: CharacterId,
    pub presence: Presence,
    pub owner: Owner,
}

impl CharacterEntry {
    fn ownership(&self) -> Ownership {
        Ownership { character: self.id, owner: self.owner }
    }

    pub fn tell_zone(&self, zone: ZoneId) -> Envelope {
        Envelope::Zone(zone, ToZone::Ownership(self.ownership()))
    }

    /// Returns the state that a zone has saved, unless a transaction that the zone had not yet seen has stored a later
    /// state.
    fn latest_saved_state(&self, saved: SavedState, inventory_version: u64) -> SavedState {
        if inventory_version < self.presence.inventory_version { self.presence.saved_state() } else { saved }
    }

    fn tell_session(&self, session: SessionId) -> Envelope {
        Envelope::Session(session, ToSession::Ownership(self.ownership()))
    }
}

/// Decides which session and zone own each character, and holds the state that changes with ownership.
pub struct Characters {
    pub run: Run,
    pub population: ZonePopulation,
    pub waiting_trades: WaitingTrades,
}

impl Characters {
    pub fn new(run: Run) -> Self {
        Self { run, population: ZonePopulation::default(), waiting_trades: WaitingTrades::default() }
    }

    /// Passes a character from one session to another, and leaves the character in its zone. The epoch stays, and so do
    /// the idempotency keys, because the new session goes on with the same commands.
    pub fn hand_off(
        &mut self,
        tables: &mut Tables<impl Source>,
        handoff: Box<SessionHandoff>,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let SessionHandoff { from, ticket, takeover, character, last_seen_ms, .. } = *handoff;
        let mut entry = self.entry(tables, character)?;
        if entry.owner.session == Some(from) {
            entry.owner.session = Some(takeover.session);
            entry.presence.set_owner(entry.owner, self.run.number);
            tables.put(schema::PRESENCES, &character, &entry.presence);
            inventory::pass_login(tables, character, takeover.session)?;

            let outcome = LoginOutcome::TakenOver(self.grant_of(tables, &entry, handoff.entity.id)?, handoff);
            envelopes
                .push(Envelope::Session(takeover.session, ToSession::Login(takeover.request_id, outcome)));
            // A ban or a new password since the new session logged in was announced to the old session, which no
            // longer listens.
            if !accounts::of_character(tables, character)?.accepts(ticket, last_seen_ms) {
                envelopes.push(Envelope::Session(takeover.session, ToSession::Close(CloseReason::Revoked)));
            }
        }
        envelopes.push(entry.tell_session(from));
        Ok(())
    }

    pub fn resume(
        &mut self,
        tables: &mut Tables<impl Source>,
        id: CharacterId,
        session: SessionId,
        entity: EntityId,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let mut entry = self.entry(tables, id)?;
        if entry.owner.session == Some(session) {
            let grant = self.grant(tables, &mut entry, session, entity, envelopes)?;
            envelopes.push(Envelope::Session(session, ToSession::Resumed(grant)));
        } else {
            envelopes.push(entry.tell_session(session));
        }
        Ok(())
    }

    /// Gives a character to a zone, if the epoch that the zone knows is still current.
    pub fn claim(
        &mut self,
        tables: &mut Tables<impl Source>,
        zone_incarnation: ZoneIncarnation,
        saved: SaveEntry,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let mut entry = self.entry(tables, saved.character)?;
        if entry.owner.epoch == saved.epoch {
            // If the character's session has ended with its node, no zone gets the character.
            let session = entry.owner.session;
            entry.presence.set_saved_state(entry.latest_saved_state(saved.saved_state, saved.inventory));
            self.transfer(tables, &mut entry, session, session.and(Some(zone_incarnation)), envelopes);
        }
        envelopes.push(entry.tell_zone(zone_incarnation.zone));
        inventory::catch_up(tables, zone_incarnation.zone, saved.character, saved.inventory, envelopes)
    }

    /// Stores the characters that a zone still owns, and tells the zone of those that it has lost.
    pub fn save(
        &mut self,
        tables: &mut Tables<impl Source>,
        zone: ZoneId,
        entries: Vec<SaveEntry>,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        for SaveEntry { character, epoch, saved_state, inventory } in entries {
            let mut entry = self.entry(tables, character)?;
            let saved_state = entry.latest_saved_state(saved_state, inventory);
            if entry.owner.epoch != epoch {
                envelopes.push(entry.tell_zone(zone));
                continue;
            } else if entry.owner.session.is_none() {
                // The character's session has ended with its node, and so will never ask the zone to release it.
                self.release(tables, character, epoch, zone, saved_state, envelopes)?;
                continue;
            }
            self.population.note(character, Some(zone));
            if entry.presence.saved_state() != saved_state {
                entry.presence.set_saved_state(saved_state);
                tables.put(schema::PRESENCES, &character, &entry.presence);
            }
            inventory::catch_up(tables, zone, character, inventory, envelopes)?;
        }
        envelopes.push(Envelope::Zone(zone, ToZone::Saved));
        Ok(())
    }

    /// Stores a character's state as part of the transaction that raises its inventory to `inventory_version`.
    pub fn store_saved_state(
        &mut self,
        tables: &mut Tables<impl Source>,
        id: CharacterId,
        saved_state: SavedState,
        inventory_version: u64,
    ) -> StoreResult {
        let mut presence = self.entry(tables, id)?.presence;
        presence.set_saved_state(saved_state);
        presence.inventory_version = inventory_version;
        tables.put(schema::PRESENCES, &id, &presence);
        Ok(())
    }

    /// Saves a character that leaves the world, and clears its owner.
    pub fn release(
        &mut self,
        tables: &mut Tables<impl Source>,
        id: CharacterId,
        epoch: Epoch,
        zone: ZoneId,
        saved_state: SavedState,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let mut entry = self.entry(tables, id)?;
        if entry.owner.epoch == epoch {
            entry.presence.set_saved_state(saved_state);
            self.transfer(tables, &mut entry, None, None, envelopes);
        } else {
            envelopes.push(entry.tell_zone(zone));
        }
        Ok(())
    }

    /// Clears a character's owner without a save, if `session` still has the character.
    pub fn abandon(
        &mut self,
        tables: &mut Tables<impl Source>,
        id: CharacterId,
        session: SessionId,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let mut entry = self.entry(tables, id)?;
        if entry.owner.session == Some(session) {
            self.transfer(tables, &mut entry, None, None, envelopes);
        } else {
            envelopes.push(entry.tell_session(session));
        }
        Ok(())
    }

    /// Raises the epoch, and tells the zone and the session that had the character if they have lost it.
    pub fn transfer(
        &mut self,
        tables: &mut Tables<impl Source>,
        entry: &mut CharacterEntry,
        session: Option<SessionId>,
        zone_incarnation: Option<ZoneIncarnation>,
        envelopes: &mut Vec<Envelope>,
    ) {
        let before = entry.owner;
        self.waiting_trades.cancel(entry.id);
        self.population.note(entry.id, zone_incarnation.map(|zone_incarnation| zone_incarnation.zone));
        entry.owner = Owner { epoch: before.epoch.next(), session, zone_incarnation };
        entry.presence.set_owner(entry.owner, self.run.number);
        tables.put(schema::PRESENCES, &entry.id, &entry.presence);
        if let Some(old) = before.zone_incarnation.filter(|old| Some(*old) != zone_incarnation) {
            envelopes.push(entry.tell_zone(old.zone));
        }
        if let Some(old) = before.session.filter(|old| Some(*old) != session) {
            envelopes.push(entry.tell_session(old));
        }
    }

    /// Reads a character's presence. A deleted character has no owner, and an epoch that no late request can have.
    pub fn entry(&self, tables: &Tables<impl Source>, id: CharacterId) -> Result<CharacterEntry, StoreError> {
        let deleted = || Presence { epoch: u64::MAX, ..Presence::default() };
        let presence = tables.get(schema::PRESENCES, &id)?.unwrap_or_else(deleted);
        Ok(CharacterEntry { id, owner: presence.owner(&self.run), presence })
    }

    pub fn grant(
        &mut self,
        tables: &mut Tables<impl Source>,
        entry: &mut CharacterEntry,
        session: SessionId,
        entity: EntityId,
        envelopes: &mut Vec<Envelope>,
    ) -> Result<Box<CharacterGrant>, StoreError> {
        let was_placed = entry.owner.zone_incarnation.is_some();
        self.transfer(tables, entry, Some(session), None, envelopes);
        Ok(Box::new(CharacterGrant { was_placed, ..*self.grant_of(tables, entry, entity)? }))
    }

    fn grant_of(
        &self,
        tables: &Tables<impl Source>,
        CharacterEntry { id, presence, owner }: &CharacterEntry,
        entity: EntityId,
    ) -> Result<Box<CharacterGrant>, StoreError> {
        let Identity { name, class, appearance, .. } = tables.require(schema::IDENTITIES, id)?;
        Ok(Box::new(CharacterGrant {
            account: accounts::describe(tables, &accounts::of_character(tables, *id)?)?,
            character: Character {
                id: *id,
                name: Name::stored(&name),
                class,
                appearance,
                saved_state: presence.saved_state(),
            },
            inventory: inventory::read(tables, *id)?.into(),
            entity,
            epoch: owner.epoch,
            was_placed: false,
        }))
    }

    /// Lists the sessions that have one of the account's characters.
    pub fn sessions(
        &self,
        tables: &Tables<impl Source>,
        account: &AccountEntry,
    ) -> Result<Vec<SessionId>, StoreError> {
        let session = |id| self.entry(tables, id).map(|entry| entry.owner.session).transpose();
        account.characters()?.into_iter().filter_map(session).collect()
    }

    pub fn close_sessions(
        &self,
        tables: &Tables<impl Source>,
        account: &AccountEntry,
        except: Option<SessionId>,
        reason: &CloseReason,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let sessions = self.sessions(tables, account)?.into_iter().filter(|session| Some(*session) != except);
        envelopes
            .extend(sessions.map(|session| Envelope::Session(session, ToSession::Close(reason.clone()))));
        Ok(())
    }

    /// Sends the account's sessions the names that it ignores, because sessions filter by name.
    pub fn tell_ignored(
        &self,
        tables: &Tables<impl Source>,
        account: &AccountEntry,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let names = accounts::describe(tables, account)?.ignored;
        let tell = |session| Envelope::Session(session, ToSession::Ignore(names.clone()));
        envelopes.extend(self.sessions(tables, account)?.into_iter().map(tell));
        Ok(())
    }
}
