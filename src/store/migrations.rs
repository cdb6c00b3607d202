//! Brings the records of an older format up to date, in the first commit after they are opened.

use super::Done;
use super::accounts::File;
use super::directory::{FORMAT, OLDEST_FORMAT};
use super::records::{Identity, Report, uuid};
use super::tables::{Counter, Source, Table, Tables};
use crate::model::{AccountId, CharacterId, Name};

pub fn migrate<B: Source>(tables: &mut Tables<B>) -> Done {
    let format = tables.counter(Counter::Format)?.max(OLDEST_FORMAT.into());
    if format < 3 {
        index_look_alikes(tables)?;
        remove_reports_about_nobody(tables)?;
        tables.set_counter(Counter::Format, FORMAT.into());
    }
    Ok(())
}

/// Twins that format 2 let in both keep their names.
fn index_look_alikes<B: Source>(tables: &mut Tables<B>) -> Done {
    let mut characters = Vec::new();
    tables.each(Table::Identities, |id, identity: Identity| {
        if let Some(key) = Name::stored(&identity.name).look_alike_key() {
            characters.push((key, CharacterId(uuid(id)?)));
        }
        Ok(())
    })?;
    for (key, character) in characters {
        tables.set(Table::LookAlikes, key.as_bytes(), Some(character.0.into()));
    }
    let mut accounts = Vec::new();
    tables.each(Table::Accounts, |id, record| {
        let account_entry = File { id: AccountId(uuid(id)?), record };
        accounts.extend(account_entry.look_alike_keys().map(|key| (key, account_entry.id)));
        Ok(())
    })?;
    for (key, account) in accounts {
        tables.set(Table::Logins, &key, Some(account.0.into()));
    }
    Ok(())
}

/// Format 2 kept the reports about an account that was deleted, and only hid them.
fn remove_reports_about_nobody<B: Source>(tables: &mut Tables<B>) -> Done {
    for (key, report) in tables.under::<Report>(Table::Reports, &[])? {
        if tables.bytes(Table::Accounts, &report.account)?.is_none() {
            tables.set(Table::Reports, &key, None);
        }
    }
    Ok(())
}
