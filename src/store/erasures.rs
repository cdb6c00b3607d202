//! The accounts that operators have erased, by id alone, so that restoring an older backup does not bring them back.
//!
//! The data lists these accounts. So does a file beside the backups, which outlasts the data and has one UUID on each
//! line.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use uuid::Uuid;

use super::backend::{Records, collect_pages};
use super::backup::write_atomically;
use super::lookup::Lookup;
use super::migrations;
use super::tables::Tables;
use super::{KeyValueStore, Store, StoreError, schema};
use crate::model::{AccountAdminCommand, AccountId, AdminCommand};

/// The name of the file in a directory of backups that lists the erased accounts.
pub const ERASURES_FILE: &str = "erased-accounts";

/// The accounts that are present or erased in the data that a restore replaces.
pub struct KnownAccounts {
    pub erased: BTreeSet<AccountId>,
    existing: BTreeSet<AccountId>,
}

impl KnownAccounts {
    pub fn read(lookup: &Lookup) -> Result<Self, StoreError> {
        Ok(Self { erased: lookup.erased_accounts()?, existing: lookup.existing_accounts()? })
    }

    /// Names the accounts of a backup that are neither present nor among `erased`, if the backup is of format 2. That
    /// format recorded no erasures.
    pub fn unrecorded_deletions(
        &self,
        backup: &Records,
        erased: &BTreeSet<AccountId>,
    ) -> Result<Vec<String>, StoreError> {
        let mut names = Vec::new();
        if !migrations::is_of_format_2(backup) {
            return Ok(names);
        }
        Tables::new(backup.clone()).for_each(schema::ACCOUNTS, |id, account| {
            if !self.existing.contains(&id) && !erased.contains(&id) {
                names.push(if account.name.is_empty() { id.0.to_string() } else { account.name });
            }
            Ok(())
        })?;
        names.sort();
        Ok(names)
    }
}

/// Reads a directory's list of erased accounts; `None` if it has no list.
pub fn read_list(directory: &Path) -> io::Result<Option<BTreeSet<AccountId>>> {
    let text = match fs::read_to_string(directory.join(ERASURES_FILE)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        text => text?,
    };
    let mut accounts = BTreeSet::new();
    for (line, number) in text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..) {
        match Uuid::try_parse(line) {
            Ok(id) => _ = accounts.insert(AccountId(id)),
            Err(_) if line.is_empty() => {}
            Err(_) => return Err(io::Error::other(format!("line {number} is not an account's UUID"))),
        }
    }
    Ok(Some(accounts))
}

/// Adds accounts to a directory's list, and creates the list if there is none.
pub fn extend_list(directory: &Path, erased: BTreeSet<AccountId>) -> io::Result<()> {
    let listed = read_list(directory)?;
    if listed.as_ref().is_some_and(|listed| listed.is_superset(&erased)) {
        return Ok(());
    }
    let text: String = listed.unwrap_or_default().union(&erased).map(|id| format!("{}\n", id.0)).collect();
    write_atomically(&directory.join(ERASURES_FILE), text.as_bytes())
}

/// Erases from a backup any of `accounts` that it has, as `delete-account` would. Also returns how many it had.
pub fn erase_from_backup(
    records: Records,
    accounts: &BTreeSet<AccountId>,
    at_ms: u64,
) -> Result<(Records, u64), StoreError> {
    let is_present = |id: &&AccountId| records.contains_key(&schema::ACCOUNTS.key(id));
    let existing: Vec<_> = accounts.iter().filter(is_present).copied().collect();
    let mut records = if existing.is_empty() {
        records
    } else {
        let mut store = KeyValueStore::new(records, u64::MAX)?;
        for account in &existing {
            store.admin_command(
                AdminCommand::Account(*account, AccountAdminCommand::Delete),
                "restore",
                at_ms,
            )?;
        }
        collect_pages(store.snapshot()?)?
    };
    records.extend(accounts.iter().map(|id| (schema::ERASED_ACCOUNTS.key(id), Vec::new())));
    Ok((records, existing.len() as u64))
}
