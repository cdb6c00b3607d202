//! The queries of operators and of the authenticator.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::accounts::{self, AccountEntry};
use super::backend::RecordSource;
use super::counters::Counter;
use super::encoding::Record;
use super::records::{self, CharacterIdentity, SpawnEdit, uuid};
use super::server_run::ServerRun;
use super::tables::{Table, Tables};
use super::{StoreError, inventory, login_policy, names, schema};
use crate::model::{
    AccountId, AccountKind, Character, CharacterId, InstanceId, Inventory, Name, Secret, Spawn,
};

const MAX_SEARCH_RESULTS: usize = 50;

/// What an operator sees of a character and its account.
#[derive(Serialize)]
pub struct CharacterProfile {
    #[serde(skip)]
    pub id: CharacterId,
    pub name: String,
    class: String,
    is_online: bool,
    /// The character's map and position, as last saved.
    map: String,
    #[serde(skip)]
    pub instance: Option<InstanceId>,
    x: f32,
    z: f32,
    muted_until_ms: u64,
    banned_until_ms: u64,
    ban_reason: String,
    /// The name of the character's account. The fields below describe the account.
    account: String,
    kind: AccountKind,
    is_staff: bool,
    last_login_ms: u64,
    characters: Vec<String>,
}

#[derive(Serialize)]
pub struct ReportView {
    at_ms: u64,
    #[serde(rename = "by")]
    reporter_name: String,
    #[serde(rename = "about")]
    accused_name: String,
    /// The UUID of the accused account, by which an operator finds it even if the character is gone.
    account: String,
    reason: String,
}

#[derive(Serialize)]
pub struct LoginPolicyView {
    #[serde(rename = "staff_only")]
    staff_only_message: Option<String>,
    requires_invites: bool,
    #[serde(rename = "least_version")]
    min_version: u32,
    /// The uses that each invite has left, by the invite's name.
    invites: BTreeMap<String, u32>,
}

/// Reads stored data for operators and the authenticator, on any thread.
pub struct Lookup(Tables<Box<dyn RecordSource>>);

impl Lookup {
    pub fn new(source: impl RecordSource + 'static) -> Self {
        Self(Tables::new(Box::new(source)))
    }

    pub fn profile(&self, name: &str) -> Result<Option<CharacterProfile>, StoreError> {
        names::find_character(&self.0, &Name::stored(name))?.map(|id| self.profile_of(id)).transpose()
    }

    /// Finds the first few characters whose names contain `text`, compared as login compares names.
    pub fn search_characters(&self, text: &str) -> Result<Vec<CharacterProfile>, StoreError> {
        let part = Name::stored(text);
        let mut found = Vec::new();
        self.0.for_each(schema::CHARACTERS_BY_NAME_KEY, |key, id| {
            if found.len() < MAX_SEARCH_RESULTS && key.contains(&**part.key()) {
                found.push(id);
            }
            Ok(())
        })?;
        found.into_iter().map(|id| self.profile_of(id)).collect()
    }

    /// Finds the account that has this name, or that has a character of this name.
    pub fn find_account(&self, name: &Name) -> Result<Option<AccountId>, StoreError> {
        Ok(names::find_account(&self.0, name)?.map(|account| account.id))
    }

    pub fn has_account(&self, account: AccountId) -> Result<bool, StoreError> {
        Ok(accounts::get(&self.0, account)?.is_some())
    }

    pub fn password_hash(&self, account: AccountId) -> Result<Option<Secret>, StoreError> {
        Ok(accounts::get(&self.0, account)?.and_then(|account| account.password()))
    }

    /// How long the server has run with guests set to expire.
    pub fn uptime_ms(&self) -> Result<u64, StoreError> {
        Counter::UptimeMs.get(&self.0)
    }

    pub fn abandoned_guests(&self, since_uptime_ms: u64, at_ms: u64) -> Result<Vec<AccountId>, StoreError> {
        let mut guests = Vec::new();
        self.0.for_each(schema::ACCOUNTS, |id, record| {
            let account = AccountEntry { id, record };
            if account.is_abandoned_guest(since_uptime_ms, at_ms) {
                guests.push(id);
            }
            Ok(())
        })?;
        Ok(guests)
    }

    pub fn for_each_character(&self, mut visit: impl FnMut(Character, Inventory)) -> Result<(), StoreError> {
        self.0.for_each(
            schema::CHARACTER_IDENTITIES,
            |id, CharacterIdentity { name, class, appearance, .. }| {
                let saved_state = self.0.require(schema::CHARACTER_STATES, &id)?.saved_state();
                let name = Name::stored(&name);
                visit(Character { id, name, class, appearance, saved_state }, inventory::read(&self.0, id)?);
                Ok(())
            },
        )
    }

    /// The spawns that operators have added or changed.
    pub fn edited_spawns(&self) -> Result<Vec<Spawn>, StoreError> {
        let edits = self.0.read_all(schema::SPAWN_EDITS)?;
        Ok(edits.into_values().filter_map(|edit| edit.spawn).map(Spawn::from).collect())
    }

    /// Whether the world's files or an edit has a spawn of this id, even an edit that removes the spawn.
    pub fn knows_spawn(&self, id: &str) -> Result<bool, StoreError> {
        Ok(self.0.contains(schema::SPAWNS, id)? || self.0.contains(schema::SPAWN_EDITS, id)?)
    }

    /// Lists all reports, oldest first.
    pub fn reports(&self) -> Result<Vec<ReportView>, StoreError> {
        let mut reports = Vec::new();
        self.0.for_each_record(
            schema::REPORTS,
            |records::Report { reporter_name, reason, at_ms, accused_name, accused_account }| {
                reports.push(ReportView {
                    at_ms,
                    reporter_name,
                    accused_name,
                    account: uuid(&accused_account)?.to_string(),
                    reason,
                });
                Ok(())
            },
        )?;
        reports.sort_by_key(|report| report.at_ms);
        Ok(reports)
    }

    pub fn login_policy(&self) -> Result<LoginPolicyView, StoreError> {
        let records::LoginPolicy { staff_only_message, requires_invites, min_version, .. } =
            login_policy::read(&self.0)?;
        let invites = self.0.read_all(schema::INVITES)?.into_values().map(|it| (it.name, it.uses_left));
        Ok(LoginPolicyView { staff_only_message, requires_invites, min_version, invites: invites.collect() })
    }

    pub fn inventory(&self, character: CharacterId) -> Result<Inventory, StoreError> {
        inventory::read(&self.0, character)
    }

    /// Lists the spawns of the world's files, with operators' edits laid over them.
    pub fn spawns(&self) -> Result<Vec<Spawn>, StoreError> {
        let mut spawns = self.0.read_all(schema::SPAWNS)?;
        for (id, SpawnEdit { spawn }) in self.0.read_all(schema::SPAWN_EDITS)? {
            spawns.remove(&id);
            spawns.extend(spawn.map(|spawn| (id, spawn)));
        }
        Ok(spawns.into_values().map(Spawn::from).collect())
    }

    /// Each admin token's hash, by its name.
    pub fn admin_token_hashes(&self) -> Result<BTreeMap<String, Vec<u8>>, StoreError> {
        Ok(self.0.read_all(schema::ADMIN_TOKENS)?.into_iter().map(|(name, hash)| (name, hash.0)).collect())
    }

    /// The hash of each token that can only make calls, by its name.
    pub fn call_token_hashes(&self) -> Result<BTreeMap<String, Vec<u8>>, StoreError> {
        Ok(self.0.read_all(schema::CALL_TOKENS)?.into_iter().map(|(name, hash)| (name, hash.0)).collect())
    }

    pub fn erased_accounts(&self) -> Result<BTreeSet<AccountId>, StoreError> {
        self.account_ids(schema::ERASED_ACCOUNTS)
    }

    pub fn existing_accounts(&self) -> Result<BTreeSet<AccountId>, StoreError> {
        self.account_ids(schema::ACCOUNTS)
    }

    fn account_ids(&self, table: Table<AccountId, impl Record>) -> Result<BTreeSet<AccountId>, StoreError> {
        let keys = self.0.entries(&[table.layout.letter])?.into_keys();
        keys.map(|key| uuid(&key[1..]).map(AccountId)).collect()
    }

    fn profile_of(&self, id: CharacterId) -> Result<CharacterProfile, StoreError> {
        let CharacterIdentity { name, class, .. } = self.0.require(schema::CHARACTER_IDENTITIES, &id)?;
        let state = self.0.require(schema::CHARACTER_STATES, &id)?;
        let is_online = state.owner(&ServerRun::read(&self.0)?).session.is_some();
        let saved_state = state.saved_state();
        let account = accounts::of_character(&self.0, id)?;
        let characters =
            accounts::view(&self.0, &account)?.characters.into_iter().map(|summary| summary.name).collect();
        let kind = account.kind();
        let records::Account {
            name: account,
            muted_until_ms,
            banned_until_ms,
            ban_reason,
            is_staff,
            last_login_ms,
            ..
        } = account.record;
        Ok(CharacterProfile {
            id,
            name,
            class,
            is_online,
            instance: saved_state.instance,
            map: saved_state.map,
            x: saved_state.position.x,
            z: saved_state.position.z,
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
