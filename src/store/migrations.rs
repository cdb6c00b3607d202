//! Brings the records of an older format up to date, in the first commit after they are opened.

use std::iter;

use tracing::info;

use super::accounts::AccountEntry;
use super::backend::{RecordSource, Records};
use super::counters::Counter;
use super::data_directory::{FORMAT_VERSION, OLDEST_FORMAT_VERSION};
use super::records::uuid;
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

/// Format 2 did not note its number among the records.
pub fn is_of_format_2(records: &Records) -> bool {
    !records.contains_key(&schema::COUNTERS.key(&Counter::FormatVersion))
}
