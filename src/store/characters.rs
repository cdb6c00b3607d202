//! Ownership of characters: the compare-and-set that gives each character one owner.

use super::accounts::{self, AccountEntry};
use super::backend::RecordSource;
use super::population::ZonePopulation;
use super::records::{CharacterIdentity, CharacterState};
use super::server_run::ServerRun;
use super::tables::Tables;
use super::trades::WaitingTrades;
use super::{StoreError, StoreResult, inventory, schema};
use crate::model::{
    Character, CharacterGrant, CharacterId, CloseReason, EntityId, Envelope, Epoch, LoginOutcome, Name,
    Owner, Ownership, SaveEntry, SavedState, SessionHandoff, SessionId, ToSession, ToZone, ZoneId,
    ZoneIncarnation,
};

/// A character's state record, and the owner that it names.
pub struct CharacterEntry {
    id: CharacterId,
    pub state: CharacterState,
    pub owner: Owner,
}

impl CharacterEntry {
    fn ownership(&self) -> Ownership {
        Ownership { character: self.id, owner: self.owner }
    }

    pub fn ownership_message_to_zone(&self, zone: ZoneId) -> Envelope {
        Envelope::Zone(zone, ToZone::Ownership(self.ownership()))
    }

    /// Returns the state that a zone has saved, unless a transaction that the zone had not yet seen has stored a later
    /// state.
    fn latest_saved_state(&self, saved: SavedState, inventory_version: u64) -> SavedState {
        if inventory_version < self.state.inventory_version { self.state.saved_state() } else { saved }
    }

    fn ownership_message_to_session(&self, session: SessionId) -> Envelope {
        Envelope::Session(session, ToSession::Ownership(self.ownership()))
    }
}

/// Decides which session and zone own each character, and holds the state that changes with ownership.
pub struct CharacterRegistry {
    pub server_run: ServerRun,
    pub population: ZonePopulation,
    pub waiting_trades: WaitingTrades,
}

impl CharacterRegistry {
    /// `may_have_players` says whether players can be online already, as when a cluster gets a new leader.
    pub fn new(server_run: ServerRun, may_have_players: bool) -> Self {
        Self {
            server_run,
            population: ZonePopulation::new(may_have_players),
            waiting_trades: WaitingTrades::default(),
        }
    }

    /// Stops counting the players whose sessions have ended with their nodes.
    pub fn forget_offline_players(&mut self, tables: &Tables<impl RecordSource>) -> StoreResult {
        for character in Vec::from_iter(self.population.characters()) {
            if self.entry(tables, character)?.owner.session.is_none() {
                self.population.set_zone(character, None);
            }
        }
        Ok(())
    }

    /// Passes a character from one session to another, and leaves the character in its zone. The epoch stays, and so do
    /// the idempotency keys, because the new session goes on with the same commands.
    pub fn hand_off(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        handoff: Box<SessionHandoff>,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let SessionHandoff { from, ticket, takeover, character, last_seen_ms, .. } = *handoff;
        let mut entry = self.entry(tables, character)?;
        if entry.owner.session == Some(from) {
            entry.owner.session = Some(takeover.session);
            entry.state.set_owner(entry.owner, self.server_run.number);
            tables.put(schema::CHARACTER_STATES, &character, &entry.state);
            inventory::transfer_login(tables, character, takeover.session)?;

            let outcome =
                LoginOutcome::TakenOver(self.build_grant(tables, &entry, handoff.entity.id)?, handoff);
            envelopes
                .push(Envelope::Session(takeover.session, ToSession::Login(takeover.request_id, outcome)));
            // A ban or a new password since the new session logged in was announced to the old session, which no
            // longer listens.
            if !accounts::of_character(tables, character)?.accepts_ticket(ticket, last_seen_ms) {
                envelopes.push(Envelope::Session(takeover.session, ToSession::Close(CloseReason::Revoked)));
            }
        }
        envelopes.push(entry.ownership_message_to_session(from));
        Ok(())
    }

    pub fn resume(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        id: CharacterId,
        session: SessionId,
        entity: EntityId,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let mut entry = self.entry(tables, id)?;
        if entry.owner.session == Some(session) {
            let grant = self.grant_to_session(tables, &mut entry, session, entity, envelopes)?;
            envelopes.push(Envelope::Session(session, ToSession::Resumed(grant)));
        } else {
            envelopes.push(entry.ownership_message_to_session(session));
        }
        Ok(())
    }

    /// Gives a character to a zone, if the epoch that the zone knows is still current.
    pub fn claim(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        zone_incarnation: ZoneIncarnation,
        saved: SaveEntry,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let mut entry = self.entry(tables, saved.character)?;
        if entry.owner.epoch == saved.epoch {
            // If the character's session has ended with its node, no zone gets the character.
            let session = entry.owner.session;
            entry.state.set_saved_state(entry.latest_saved_state(saved.saved_state, saved.inventory_version));
            self.change_owner(tables, &mut entry, session, session.and(Some(zone_incarnation)), envelopes);
            self.population.set_party(saved.character, session.and(saved.party));
        }
        envelopes.push(entry.ownership_message_to_zone(zone_incarnation.zone));
        inventory::send_if_stale(
            tables,
            zone_incarnation.zone,
            saved.character,
            saved.inventory_version,
            envelopes,
        )
    }

    /// Stores the characters that a zone still owns, and tells the zone of those that it has lost.
    pub fn save(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        zone: ZoneId,
        entries: Vec<SaveEntry>,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        for SaveEntry { character, epoch, saved_state, party, inventory_version } in entries {
            let mut entry = self.entry(tables, character)?;
            let saved_state = entry.latest_saved_state(saved_state, inventory_version);
            if entry.owner.epoch != epoch {
                envelopes.push(entry.ownership_message_to_zone(zone));
                continue;
            } else if entry.owner.session.is_none() {
                // The character's session has ended with its node, and so will never ask the zone to release it.
                self.release(tables, character, epoch, zone, saved_state, envelopes)?;
                continue;
            }
            self.population.set_zone(character, Some(zone));
            self.population.set_party(character, party);
            if entry.state.saved_state() != saved_state {
                entry.state.set_saved_state(saved_state);
                tables.put(schema::CHARACTER_STATES, &character, &entry.state);
            }
            inventory::send_if_stale(tables, zone, character, inventory_version, envelopes)?;
        }
        envelopes.push(Envelope::Zone(zone, ToZone::Saved));
        Ok(())
    }

    /// Stores a character's state as part of the transaction that raises its inventory to `inventory_version`.
    pub fn store_saved_state(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        id: CharacterId,
        saved_state: SavedState,
        inventory_version: u64,
    ) -> StoreResult {
        let mut state = self.entry(tables, id)?.state;
        state.set_saved_state(saved_state);
        state.inventory_version = inventory_version;
        tables.put(schema::CHARACTER_STATES, &id, &state);
        Ok(())
    }

    /// Saves a character that leaves the world, and clears its owner.
    pub fn release(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        id: CharacterId,
        epoch: Epoch,
        zone: ZoneId,
        saved_state: SavedState,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let mut entry = self.entry(tables, id)?;
        if entry.owner.epoch == epoch {
            entry.state.set_saved_state(saved_state);
            self.change_owner(tables, &mut entry, None, None, envelopes);
        } else {
            envelopes.push(entry.ownership_message_to_zone(zone));
        }
        Ok(())
    }

    /// Clears a character's owner without a save, if `session` still has the character.
    pub fn abandon(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        id: CharacterId,
        session: SessionId,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let mut entry = self.entry(tables, id)?;
        if entry.owner.session == Some(session) {
            self.change_owner(tables, &mut entry, None, None, envelopes);
        } else {
            envelopes.push(entry.ownership_message_to_session(session));
        }
        Ok(())
    }

    /// Raises the epoch, and tells the zone and the session that had the character if they have lost it.
    pub fn change_owner(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        entry: &mut CharacterEntry,
        session: Option<SessionId>,
        zone_incarnation: Option<ZoneIncarnation>,
        envelopes: &mut Vec<Envelope>,
    ) {
        let before = entry.owner;
        self.waiting_trades.cancel(entry.id);
        self.population.set_zone(entry.id, zone_incarnation.map(|zone_incarnation| zone_incarnation.zone));
        entry.owner = Owner { epoch: before.epoch.next(), session, zone_incarnation };
        entry.state.set_owner(entry.owner, self.server_run.number);
        tables.put(schema::CHARACTER_STATES, &entry.id, &entry.state);
        if let Some(old) = before.zone_incarnation.filter(|old| Some(*old) != zone_incarnation) {
            envelopes.push(entry.ownership_message_to_zone(old.zone));
        }
        if let Some(old) = before.session.filter(|old| Some(*old) != session) {
            envelopes.push(entry.ownership_message_to_session(old));
        }
    }

    /// Reads a character's state record. A deleted character has no owner, and an epoch that no late request can have.
    pub fn entry(
        &self,
        tables: &Tables<impl RecordSource>,
        id: CharacterId,
    ) -> Result<CharacterEntry, StoreError> {
        let deleted = || CharacterState { epoch: u64::MAX, ..CharacterState::default() };
        let state = tables.get(schema::CHARACTER_STATES, &id)?.unwrap_or_else(deleted);
        Ok(CharacterEntry { id, owner: state.owner(&self.server_run), state })
    }

    pub fn grant_to_session(
        &mut self,
        tables: &mut Tables<impl RecordSource>,
        entry: &mut CharacterEntry,
        session: SessionId,
        entity: EntityId,
        envelopes: &mut Vec<Envelope>,
    ) -> Result<Box<CharacterGrant>, StoreError> {
        let was_placed = entry.owner.zone_incarnation.is_some();
        self.change_owner(tables, entry, Some(session), None, envelopes);
        Ok(Box::new(CharacterGrant { was_placed, ..*self.build_grant(tables, entry, entity)? }))
    }

    fn build_grant(
        &self,
        tables: &Tables<impl RecordSource>,
        CharacterEntry { id, state, owner }: &CharacterEntry,
        entity: EntityId,
    ) -> Result<Box<CharacterGrant>, StoreError> {
        let CharacterIdentity { name, class, appearance, .. } =
            tables.require(schema::CHARACTER_IDENTITIES, id)?;
        Ok(Box::new(CharacterGrant {
            account: accounts::view(tables, &accounts::of_character(tables, *id)?)?,
            character: Character {
                id: *id,
                name: Name::stored(&name),
                class,
                appearance,
                saved_state: state.saved_state(),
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
        tables: &Tables<impl RecordSource>,
        account: &AccountEntry,
    ) -> Result<Vec<SessionId>, StoreError> {
        let session = |id| self.entry(tables, id).map(|entry| entry.owner.session).transpose();
        account.characters()?.into_iter().filter_map(session).collect()
    }

    pub fn close_sessions(
        &self,
        tables: &Tables<impl RecordSource>,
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
    pub fn send_ignore_list(
        &self,
        tables: &Tables<impl RecordSource>,
        account: &AccountEntry,
        envelopes: &mut Vec<Envelope>,
    ) -> StoreResult {
        let names = accounts::view(tables, account)?.ignored;
        let ignore_list_message = |session| Envelope::Session(session, ToSession::Ignore(names.clone()));
        envelopes.extend(self.sessions(tables, account)?.into_iter().map(ignore_list_message));
        Ok(())
    }
}
