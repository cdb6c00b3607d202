//! Brings the records of an older format up to date, in the first commit after they are opened.

use std::iter;

use tracing::info;

use super::accounts::AccountEntry;
use super::backend::{Records, Source};
use super::counters::Counter;
use super::directory::{FORMAT, OLDEST_FORMAT};
use super::records::uuid;
use super::tables::Tables;
use super::{StoreResult, schema};
use crate::model::{AccountId, Name};

pub fn migrate(tables: &mut Tables<impl Source>) -> StoreResult {
    let format = Counter::Format.get(tables)?.max(OLDEST_FORMAT.into());
    let is_new = Counter::Run.get(tables)? == 0;
    if format < FORMAT.into() && !is_new {
        info!(from = format, to = FORMAT, "migrating the data");
    }
    if format < 3 {
        index_look_alikes(tables)?;
        remove_reports_about_deleted_accounts(tables)?;
        Counter::Format.set(tables, FORMAT.into());
    }
    remove_templates(tables)
}

/// Removes the stored NPC templates. The format stays, because a version that reads them writes them at every start.
fn remove_templates(tables: &mut Tables<impl Source>) -> StoreResult {
    tables.replace(schema::OLD_TEMPLATES, iter::empty()).map(drop)
}

/// Indexes names by their look-alike keys. Where format 2 let in two names that look alike, both are kept.
fn index_look_alikes(tables: &mut Tables<impl Source>) -> StoreResult {
    let mut characters = Vec::new();
    tables.each(schema::IDENTITIES, |id, identity| {
        if let Some(key) = Name::stored(&identity.name).look_alike_key() {
            characters.push((key, id));
        }
        Ok(())
    })?;
    for (key, character) in characters {
        tables.put(schema::LOOK_ALIKES, &key, &character);
    }
    let mut accounts = Vec::new();
    tables.each(schema::ACCOUNTS, |id, record| {
        accounts.extend(AccountEntry { id, record }.look_alike_keys().map(|key| (key, id)));
        Ok(())
    })?;
    for (key, account) in accounts {
        tables.put(schema::LOGINS, &key, &account);
    }
    Ok(())
}

/// Removes the reports about deleted accounts, which format 2 kept and only hid.
fn remove_reports_about_deleted_accounts(tables: &mut Tables<impl Source>) -> StoreResult {
    for (id, report) in tables.all(schema::REPORTS)? {
        let account_exists = match uuid(&report.account) {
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
    !records.contains_key(&schema::COUNTERS.key(&Counter::Format))
}
