//! What operators and the authenticator look up.

use std::collections::BTreeMap;

use serde::Serialize;

use super::StoreError;
use super::accounts::File;
use super::audit::Books;
use super::records::{self, Identity, Invite, Presence, SpawnEdit, uuid};
use super::tables::{Counter, Table};
use crate::model::{AccountId, AccountKind, Character, CharacterId, Inventory, Name, Secret, Spawn};

const MAX_FOUND: usize = 50;

#[derive(Serialize)]
pub struct Profile {
    #[serde(skip)]
    pub id: CharacterId,
    pub name: String,
    class: String,
    is_online: bool,
    /// As last saved.
    map: String,
    x: f32,
    z: f32,
    muted_until_ms: u64,
    banned_until_ms: u64,
    ban_reason: String,
    /// The name of its account, and what follows is of that.
    account: String,
    kind: AccountKind,
    is_staff: bool,
    last_login_ms: u64,
    characters: Vec<String>,
}

#[derive(Serialize)]
pub struct Report {
    at_ms: u64,
    by: String,
    about: String,
    /// The UUID, by which an operator finds it even if the character is gone.
    account: String,
    reason: String,
}

#[derive(Serialize)]
pub struct Gate {
    staff_only: Option<String>,
    requires_invites: bool,
    least_version: u32,
    /// The uses that each has left, by its name.
    invites: BTreeMap<String, u32>,
}

impl Books {
    pub(crate) fn profile(&self, name: &str) -> Result<Option<Profile>, StoreError> {
        self.0.named(&Name::stored(name))?.map(|id| self.profile_of(id)).transpose()
    }

    /// The first few characters whose names contain `text`, as login compares names.
    pub(crate) fn search(&self, text: &str) -> Result<Vec<Profile>, StoreError> {
        let (part, names) = (Name::stored(text), self.0.entries(&[Table::Names as u8])?);
        let found =
            names.iter().filter(|(key, _)| String::from_utf8_lossy(&key[1..]).contains(&**part.key()));
        found.take(MAX_FOUND).map(|(_, id)| self.profile_of(CharacterId(uuid(id)?))).collect()
    }

    /// The account that has this name, or a character of it.
    pub(crate) fn account(&self, name: &Name) -> Result<Option<AccountId>, StoreError> {
        Ok(self.0.account_named(name)?.map(|account_entry| account_entry.id))
    }

    pub(crate) fn has_account(&self, account: AccountId) -> Result<bool, StoreError> {
        Ok(self.0.account_entry(account)?.is_some())
    }

    pub(crate) fn password(&self, account: AccountId) -> Result<Option<Secret>, StoreError> {
        Ok(self.0.account_entry(account)?.and_then(|account_entry| account_entry.password()))
    }

    /// How long the server has run with guests set to expire.
    pub(crate) fn uptime_ms(&self) -> Result<u64, StoreError> {
        self.0.counter(Counter::Uptime)
    }

    pub(crate) fn abandoned_guests(
        &self,
        since_uptime_ms: u64,
        at_ms: u64,
    ) -> Result<Vec<AccountId>, StoreError> {
        let mut guests = Vec::new();
        self.0.each(Table::Accounts, |id, record| {
            let account_entry = File { id: AccountId(uuid(id)?), record };
            guests.extend(account_entry.is_abandoned(since_uptime_ms, at_ms).then_some(account_entry.id));
            Ok(())
        })?;
        Ok(guests)
    }

    pub(crate) fn each_character(
        &self,
        mut visit: impl FnMut(Character, Inventory),
    ) -> Result<(), StoreError> {
        self.0.each(Table::Identities, |id, Identity { name, class, appearance, .. }| {
            let saved_state = self.0.require::<Presence>(Table::Presences, id)?.saved_state();
            let (id, name) = (CharacterId(uuid(id)?), Name::stored(&name));
            visit(Character { id, name, class, appearance, saved_state }, self.0.inventory(id)?);
            Ok(())
        })
    }

    /// The spawns that operators have added or changed.
    pub(crate) fn edited_spawns(&self) -> Result<Vec<Spawn>, StoreError> {
        let edits = self.0.under::<SpawnEdit>(Table::SpawnEdits, &[])?;
        Ok(edits.into_values().filter_map(|edit| edit.spawn).map(Spawn::from).collect())
    }

    /// Whether the world's files or an edit has the id, even an edit that removes it.
    pub(crate) fn knows_spawn(&self, id: &str) -> Result<bool, StoreError> {
        let is_in = |table| self.0.bytes(table, id.as_bytes()).map(|record| record.is_some());
        Ok(is_in(Table::Spawns)? || is_in(Table::SpawnEdits)?)
    }

    /// Oldest first.
    pub(crate) fn reports(&self) -> Result<Vec<Report>, StoreError> {
        let mut reports = Vec::new();
        self.0.each(Table::Reports, |_, records::Report { by, reason, at_ms, about, account }| {
            reports.push(Report { at_ms, by, about, account: uuid(&account)?.to_string(), reason });
            Ok(())
        })?;
        reports.sort_by_key(|report| report.at_ms);
        Ok(reports)
    }

    pub(crate) fn gate(&self) -> Result<Gate, StoreError> {
        let records::Gate { staff_only, requires_invites, least_version, .. } = self.0.gate()?;
        let invites =
            self.0.under::<Invite>(Table::Invites, &[])?.into_values().map(|it| (it.name, it.uses_left));
        Ok(Gate { staff_only, requires_invites, least_version, invites: invites.collect() })
    }

    pub(crate) fn inventory(&self, character: CharacterId) -> Result<Inventory, StoreError> {
        self.0.inventory(character)
    }

    /// Those of the world's files, with operators' edits laid over them.
    pub(crate) fn spawns(&self) -> Result<Vec<Spawn>, StoreError> {
        let mut spawns = self.0.under::<records::Spawn>(Table::Spawns, &[])?;
        for (id, SpawnEdit { spawn }) in self.0.under(Table::SpawnEdits, &[])? {
            spawns.remove(&id);
            spawns.extend(spawn.map(|spawn| (id, spawn)));
        }
        Ok(spawns.into_values().map(Spawn::from).collect())
    }

    /// Each admin token's hash, by its name.
    pub(crate) fn tokens(&self) -> Result<BTreeMap<String, Vec<u8>>, StoreError> {
        let entries = self.0.entries(&[Table::Tokens as u8])?.into_iter();
        Ok(entries.map(|(key, hash)| (String::from_utf8_lossy(&key[1..]).into(), hash)).collect())
    }

    fn profile_of(&self, id: CharacterId) -> Result<Profile, StoreError> {
        let Identity { name, class, .. } = self.0.require(Table::Identities, id.0.as_bytes())?;
        let presence: Presence = self.0.require(Table::Presences, id.0.as_bytes())?;
        let (is_online, saved_state) =
            (presence.owner(&self.0.run()?).session.is_some(), presence.saved_state());
        let (account_entry, (map, x, z)) =
            (self.0.account_of(id)?, (saved_state.map, saved_state.position.x, saved_state.position.z));
        let characters =
            self.0.describe(&account_entry)?.characters.into_iter().map(|listing| listing.name).collect();
        let kind = account_entry.kind();
        let records::Account {
            name: account,
            muted_until_ms,
            banned_until_ms,
            ban_reason,
            is_staff,
            last_login_ms,
            ..
        } = account_entry.record;
        Ok(Profile {
            id,
            name,
            class,
            is_online,
            map,
            x,
            z,
            muted_until_ms,
            banned_until_ms,
            ban_reason,
            account,
            kind,
            is_staff,
            last_login_ms,
            characters,
        })
    }
}
