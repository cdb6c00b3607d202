//! Creating and deleting characters and accounts.

use super::accounts::{self, AccountEntry};
use super::backend::Source;
use super::context::CommitContext;
use super::records::{Identity, Presence};
use super::tables::Tables;
use super::{StoreResult, inventory, names, schema, transactions};
use crate::model::{AccountId, Character, CharacterId, Inventory, Move, Name};

pub fn create_character(tables: &mut Tables<impl Source>, character: Character, account: AccountId) {
    let Character { id, name, class, appearance, saved_state } = character;
    let mut presence = Presence::default();
    presence.set_saved_state(saved_state);
    names::set(tables, &name, Some(id));
    let identity = Identity { name: name.text().to_string(), class, appearance, account: account.0.into() };
    tables.put(schema::IDENTITIES, &id, &identity);
    tables.put(schema::PRESENCES, &id, &presence);
}

/// Deletes a character. Its items are destroyed through the ledger, so that the totals still add up.
pub fn delete_character(
    context: &mut CommitContext<'_, impl Source>,
    id: CharacterId,
    by: &str,
    at_ms: u64,
) -> StoreResult {
    let mut entry = context.characters.entry(context.tables, id)?;
    context.characters.transfer(context.tables, &mut entry, None, None, context.envelopes);
    let inventory = inventory::read(context.tables, id)?;
    inventory::write_script_data(context.tables, id, &inventory, &Inventory::default());
    let moves = inventory.stacks.iter().map(|stack| Move::destroy(id, stack)).collect();
    transactions::execute_moves(context, by.into(), "delete", at_ms, moves)?;
    let Identity { name, .. } = context.tables.require(schema::IDENTITIES, &id)?;
    names::set(context.tables, &Name::stored(&name), None);
    context.tables.remove(schema::IDENTITIES, &id);
    context.tables.remove(schema::PRESENCES, &id);
    context.tables.remove(schema::INVENTORIES, &id);
    Ok(())
}

/// Deletes an account and its characters. The caller removes the reports about the account, because that takes a
/// scan that several accounts can share.
pub fn delete_account(
    context: &mut CommitContext<'_, impl Source>,
    account: &AccountEntry,
    by: &str,
    at_ms: u64,
) -> StoreResult {
    for character in account.characters()? {
        delete_character(context, character, by, at_ms)?;
    }
    for (about, _) in context.tables.owned_by(schema::REPORTS, &account.id)? {
        context.tables.remove(schema::REPORTS, &(account.id, about));
    }
    accounts::unindex(context.tables, account);
    context.tables.remove(schema::ACCOUNTS, &account.id);
    context.tables.remove(schema::IGNORED, &account.id);
    Ok(())
}
