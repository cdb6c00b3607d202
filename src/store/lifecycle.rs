//! Creating and deleting characters and accounts.

use super::accounts::{self, AccountEntry};
use super::backend::RecordSource;
use super::context::CommitContext;
use super::instances::lifecycle::close_own_instances;
use super::records::{CharacterIdentity, CharacterState};
use super::shared::{deliveries, jobs};
use super::tables::Tables;
use super::{StoreResult, inventory, names, schema, transactions};
use crate::model::{AccountId, Character, CharacterId, Inventory, Job, JobId, JobKind, Move, Name};

pub fn create_character(tables: &mut Tables<impl RecordSource>, character: Character, account: AccountId) {
    let Character { id, name, class, appearance, saved_state } = character;
    let mut state = CharacterState::default();
    state.set_saved_state(saved_state);
    names::set_character(tables, &name, Some(id));
    let identity =
        CharacterIdentity { name: name.text().to_string(), class, appearance, account: account.0.into() };
    tables.put(schema::CHARACTER_IDENTITIES, &id, &identity);
    tables.put(schema::CHARACTER_STATES, &id, &state);
}

/// Deletes a character. Its items are destroyed through the ledger, so that the totals still add up.
pub fn delete_character(
    context: &mut CommitContext<'_, impl RecordSource>,
    id: CharacterId,
    cause: &str,
    at_ms: u64,
) -> StoreResult {
    let mut entry = context.characters.entry(context.tables, id)?;
    context.characters.change_owner(context.tables, &mut entry, None, None, context.envelopes);
    let inventory = inventory::read(context.tables, id)?;
    inventory::write_script_data(context.tables, id, &inventory, &Inventory::default());
    let moves = inventory.stacks.iter().map(|stack| Move::destroy(id, stack)).collect();
    transactions::execute_moves(context, cause.into(), "delete", at_ms, moves)?;
    let CharacterIdentity { name, .. } = context.tables.require(schema::CHARACTER_IDENTITIES, &id)?;
    names::set_character(context.tables, &Name::stored(&name), None);
    context.tables.remove(schema::CHARACTER_IDENTITIES, &id);
    context.tables.remove(schema::CHARACTER_STATES, &id);
    context.tables.remove(schema::INVENTORIES, &id);
    deliveries::remove_all(context.tables, id)?;
    close_own_instances(context, id, at_ms)?;
    // A restore erases accounts with no world at hand, so it always leaves the job.
    if context.rules.is_none_or(|rules| rules.shared_state().has_deletion_hook) {
        let job_id = JobId::new(JobKind::CharacterDeleted, "", id.0.to_string());
        jobs::write(context.tables, &job_id, Some(Job::new(at_ms, None)), context.envelopes)?;
    }
    Ok(())
}

/// Deletes an account and its characters. The caller removes the reports about the account, because that takes a
/// scan that several accounts can share.
pub fn delete_account(
    context: &mut CommitContext<'_, impl RecordSource>,
    account: &AccountEntry,
    cause: &str,
    at_ms: u64,
) -> StoreResult {
    for character in account.characters()? {
        delete_character(context, character, cause, at_ms)?;
    }
    for (about, _) in context.tables.owned_by(schema::REPORTS, &account.id)? {
        context.tables.remove(schema::REPORTS, &(account.id, about));
    }
    accounts::remove_from_index(context.tables, account);
    context.tables.remove(schema::ACCOUNTS, &account.id);
    context.tables.remove(schema::IGNORE_LISTS, &account.id);
    Ok(())
}
