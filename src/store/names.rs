//! The indexes from names to characters and accounts, which keep any two owners' names from looking alike.

use super::accounts::{self, AccountEntry, LoginKey};
use super::backend::RecordSource;
use super::records::{FormerName, uuid};
use super::tables::Tables;
use super::{StoreError, schema};
use crate::model::{AccountId, CharacterId, Name};

const MAX_FORMER_NAMES: usize = 4;

/// Finds the character that has a name.
///
/// Folding follows Unicode's tables, which change. So the exact spelling is tried first, and a key that was folded
/// by older tables may have outlived its character.
pub fn find_character(
    tables: &Tables<impl RecordSource>,
    name: &Name,
) -> Result<Option<CharacterId>, StoreError> {
    let id = match tables.get(schema::CHARACTERS_BY_EXACT_NAME, name.text())? {
        None => tables.get(schema::CHARACTERS_BY_NAME_KEY, name.key())?,
        exact => exact,
    };
    let Some(id) = id else { return Ok(None) };
    Ok(tables.get(schema::CHARACTER_IDENTITIES, &id)?.map(|_| id))
}

/// Finds the account that has a name, or that has a character of that name.
pub fn find_account(
    tables: &Tables<impl RecordSource>,
    name: &Name,
) -> Result<Option<AccountEntry>, StoreError> {
    let character = find_character(tables, name)?;
    // The authenticator reads while commits are made, so a record that goes missing halfway is not damage.
    match character.map_or(Ok(None), |id| tables.get(schema::CHARACTER_IDENTITIES, &id))? {
        Some(identity) => accounts::get(tables, AccountId(uuid(&identity.account)?)),
        None => accounts::find(tables, LoginKey::of_name(name)),
    }
}

/// Whether an account other than `own_account` has this name or a name that looks like it, for itself or a character.
pub fn is_taken(
    tables: &Tables<impl RecordSource>,
    name: &Name,
    own_account: AccountId,
) -> Result<bool, StoreError> {
    let mut owners = vec![find_account(tables, name)?];
    for key in name.look_alike_key().as_deref().into_iter().chain([&**name.key()]) {
        for table in [schema::CHARACTERS_BY_NAME_KEY, schema::CHARACTERS_BY_LOOK_ALIKE_KEY] {
            if let Some(character) = tables.get(table, key)?
                && let Some(identity) = tables.get(schema::CHARACTER_IDENTITIES, &character)?
            {
                owners.push(accounts::get(tables, AccountId(uuid(&identity.account)?))?);
            }
        }
        for login_key in [LoginKey::case_folded(key), LoginKey::look_alike(key)] {
            owners.push(accounts::find(tables, [login_key])?);
        }
    }
    Ok(owners.iter().flatten().any(|owner| owner.id != own_account))
}

/// Points a name at a character, or frees the name.
pub fn set_character(tables: &mut Tables<impl RecordSource>, name: &Name, character: Option<CharacterId>) {
    tables.set(schema::CHARACTERS_BY_NAME_KEY, name.key(), character.as_ref());
    tables.set(schema::CHARACTERS_BY_EXACT_NAME, name.text(), character.as_ref());
    if let Some(key) = name.look_alike_key() {
        tables.set(schema::CHARACTERS_BY_LOOK_ALIKE_KEY, &key, character.as_ref());
    }
}

/// Takes a name from a character, and reserves it for the character's account as a former name.
pub fn reserve_former_name(
    tables: &mut Tables<impl RecordSource>,
    mut account: AccountEntry,
    name: String,
    character: CharacterId,
) {
    set_character(tables, &Name::stored(&name), None);
    accounts::remove_from_index(tables, &account);
    let former = &mut account.record.former_names;
    former.push(FormerName { name, character: character.0.into() });
    former.drain(..former.len().saturating_sub(MAX_FORMER_NAMES));
    accounts::add_to_index(tables, &account);
    accounts::put(tables, &account);
}
