//! Brings the records of an older format up to date, by one numbered step for each format.
//!
//! All the steps and the new format number are written in one commit, the first after the records are opened. A crash
//! therefore leaves the data wholly old or wholly new. Sled, PostgreSQL and restored backups all come through here.

use std::{iter, mem};

use tracing::info;

use super::accounts::AccountEntry;
use super::backend::{RecordSource, Records};
use super::counters::Counter;
use super::data_directory::{FORMAT_VERSION, OLDEST_FORMAT_VERSION};
use super::records::{Effect, uuid};
use super::tables::Tables;
use super::{StoreResult, schema};
use crate::model::{AccountId, Name};

pub fn migrate(tables: &mut Tables<impl RecordSource>) -> StoreResult {
    let format = Counter::FormatVersion.get(tables)?.max(OLDEST_FORMAT_VERSION.into());
    let is_new = Counter::ServerRun.get(tables)? == 0;
    if format < FORMAT_VERSION.into() && !is_new {
        info!(from = format, to = FORMAT_VERSION, "migrating the data");
    }
    if format < 3 {
        index_look_alikes(tables)?;
        remove_reports_about_deleted_accounts(tables)?;
    }
    if format < 4 {
        name_cooldowns_and_stack_effects(tables)?;
    }
    // Formats 5 and 6 only add tables and fields.
    if format < FORMAT_VERSION.into() {
        Counter::FormatVersion.set(tables, FORMAT_VERSION.into());
    }
    remove_templates(tables)
}

/// Removes the stored NPC templates. The format stays, because a version that reads them writes them at every start.
fn remove_templates(tables: &mut Tables<impl RecordSource>) -> StoreResult {
    tables.replace(schema::LEGACY_NPC_TEMPLATES, iter::empty()).map(drop)
}

/// Indexes names by their look-alike keys. Where format 2 let in two names that look alike, both are kept.
fn index_look_alikes(tables: &mut Tables<impl RecordSource>) -> StoreResult {
    let mut characters = Vec::new();
    tables.for_each(schema::CHARACTER_IDENTITIES, |id, identity| {
        if let Some(key) = Name::stored(&identity.name).look_alike_key() {
            characters.push((key, id));
        }
        Ok(())
    })?;
    for (key, character) in characters {
        tables.put(schema::CHARACTERS_BY_LOOK_ALIKE_KEY, &key, &character);
    }
    let mut accounts = Vec::new();
    tables.for_each(schema::ACCOUNTS, |id, record| {
        accounts.extend(AccountEntry { id, record }.look_alike_keys().map(|key| (key, id)));
        Ok(())
    })?;
    for (key, account) in accounts {
        tables.put(schema::ACCOUNTS_BY_LOGIN_KEY, &key, &account);
    }
    Ok(())
}

/// Removes the reports about deleted accounts, which format 2 kept and only hid.
fn remove_reports_about_deleted_accounts(tables: &mut Tables<impl RecordSource>) -> StoreResult {
    for (id, report) in tables.read_all(schema::REPORTS)? {
        let account_exists = match uuid(&report.accused_account) {
            Ok(account) => tables.contains(schema::ACCOUNTS, &AccountId(account))?,
            Err(_) => false,
        };
        if !account_exists {
            tables.remove(schema::REPORTS, &id);
        }
    }
    Ok(())
}

/// Gives each saved cooldown the name of its group in place of a position, and each saved effect one stack.
fn name_cooldowns_and_stack_effects(tables: &mut Tables<impl RecordSource>) -> StoreResult {
    const GROUPS: [&str; 4] = ["primary", "secondary", "tertiary", "consumables"];
    let mut changed = Vec::new();
    tables.for_each(schema::CHARACTER_STATES, |id, mut state| {
        let cooldowns = GROUPS.map(String::from).into_iter().zip(mem::take(&mut state.legacy_cooldowns));
        state.cooldowns.extend(cooldowns.filter(|(_, ready_ms)| *ready_ms > 0));
        let effects = mem::take(&mut state.legacy_effects).into_iter();
        state.effects.extend(effects.map(|(id, until_ms)| Effect { id, stacks: 1, until_ms }));
        if !state.cooldowns.is_empty() || !state.effects.is_empty() {
            changed.push((id, state));
        }
        Ok(())
    })?;
    for (id, state) in changed {
        tables.put(schema::CHARACTER_STATES, &id, &state);
    }
    Ok(())
}

/// Format 2 did not note its number among the records.
pub fn is_of_format_2(records: &Records) -> bool {
    !records.contains_key(&schema::COUNTERS.key(&Counter::FormatVersion))
}
