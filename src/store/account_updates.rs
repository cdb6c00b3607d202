//! The changes that players make to their own accounts.

use super::accounts::{self, AccountEntry};
use super::backend::RecordSource;
use super::context::CommitContext;
use super::records::{CharacterIdentity, IgnoreList, Report};
use super::tables::Tables;
use super::{ResultOrRefusal, StoreError, StoreResult, lifecycle, names, schema};
use crate::model::{
    Account, AccountChange, AccountUpdate, CharacterId, CloseReason, Digest, Envelope, Name, Refusal, Secret,
    ToSession,
};

type ChangeResult = ResultOrRefusal<(), Refusal>;

/// Makes a change to an account, and answers the session that asked.
pub fn apply(context: &mut CommitContext<'_, impl RecordSource>, update: AccountUpdate) -> StoreResult {
    let outcome = match accounts::get(context.tables, update.ticket.account)? {
        Some(mut account) => match apply_change(context, &mut account, &update)? {
            Ok(()) => Ok(accounts::view(context.tables, &account)?.into()),
            Err(refusal) => Err(refusal),
        },
        None => Err(Refusal::NotLoggedIn),
    };
    context
        .envelopes
        .push(Envelope::Session(update.session, ToSession::AccountUpdate(update.request_id, outcome)));
    Ok(())
}

fn apply_change(
    context: &mut CommitContext<'_, impl RecordSource>,
    account: &mut AccountEntry,
    update: &AccountUpdate,
) -> ChangeResult {
    match &update.change {
        // This is a repeat of a request that has already succeeded, and so outdated its own ticket.
        AccountChange::Password { hash, .. } if account.password().as_ref() == Some(hash) => Ok(Ok(())),
        _ if !account.accepts_ticket(update.ticket, update.at_ms) => Ok(Err(Refusal::NotLoggedIn)),
        AccountChange::Password { hash, secret } => set_password(context, account, hash, *secret, update),
        AccountChange::DeleteCharacter(name) => delete_own_character(context, account, name, update.at_ms),
        AccountChange::Ignore(name) => set_ignored(context, account, name, true),
        AccountChange::Unignore(name) => set_ignored(context, account, name, false),
        AccountChange::Report { about, reason } => file_report(context, account, about, reason, update.at_ms),
    }
}

fn set_password(
    context: &mut CommitContext<'_, impl RecordSource>,
    account: &mut AccountEntry,
    hash: &Secret,
    secret: Digest,
    update: &AccountUpdate,
) -> ChangeResult {
    if !account.set_password(hash.clone()) {
        return Ok(Err(Refusal::NoPassword));
    }
    account.add_login_secret(secret, update.at_ms);
    accounts::put(context.tables, account);
    context
        .characters
        .close_sessions(
            context.tables,
            account,
            Some(update.session),
            &CloseReason::Revoked,
            context.envelopes,
        )
        .map(Ok)
}

fn delete_own_character(
    context: &mut CommitContext<'_, impl RecordSource>,
    account: &mut AccountEntry,
    name: &Name,
    at_ms: u64,
) -> ChangeResult {
    let own_characters = account.characters()?;
    let Some(id) = names::find_character(context.tables, name)?.filter(|id| own_characters.contains(id))
    else {
        return Ok(Err(Refusal::NotYours));
    };
    if context.characters.entry(context.tables, id)?.owner.session.is_some() {
        return Ok(Err(Refusal::InPlay));
    }
    account.record.characters.retain(|other| other != id.0.as_bytes());
    accounts::put(context.tables, account);
    lifecycle::delete_character(context, id, &format!("account {}", account.id.0), at_ms).map(Ok)
}

fn set_ignored(
    context: &mut CommitContext<'_, impl RecordSource>,
    account: &AccountEntry,
    name: &Name,
    is_ignored: bool,
) -> ChangeResult {
    let Some(id) = find_character_of_another_account(context.tables, account, name)? else {
        return Ok(Err(Refusal::UnknownName));
    };
    let others = accounts::ignored_characters(context.tables, account.id)?
        .into_iter()
        .map(|(id, _)| id)
        .filter(|other| *other != id);
    let characters: Vec<_> = others.chain(is_ignored.then_some(id)).map(|id| id.0.into()).collect();
    if characters.len() > Account::MAX_IGNORED {
        return Ok(Err(Refusal::ListFull));
    }
    context.tables.put(schema::IGNORE_LISTS, &account.id, &IgnoreList { characters });
    context.characters.send_ignore_list(context.tables, account, context.envelopes).map(Ok)
}

/// Files a report. An account keeps only its latest report about a character, and deleting the character does not
/// close the report.
fn file_report(
    context: &mut CommitContext<'_, impl RecordSource>,
    account: &AccountEntry,
    about: &Name,
    reason: &str,
    at_ms: u64,
) -> ChangeResult {
    let Some(id) = find_character_of_another_account(context.tables, account, about)? else {
        return Ok(Err(Refusal::UnknownName));
    };
    let reports = context.tables.owned_by(schema::REPORTS, &account.id)?;
    let others = reports.iter().filter(|(about, _)| *about != id).count();
    if others >= Account::MAX_REPORTS {
        return Ok(Err(Refusal::ListFull));
    }
    let Account { name, characters, .. } = accounts::view(context.tables, account)?;
    let reporter_name = characters.into_iter().next().map_or(name, |character| character.name);
    let CharacterIdentity { name: accused_name, account: accused_account, .. } =
        context.tables.require(schema::CHARACTER_IDENTITIES, &id)?;
    let report = Report { reporter_name, reason: reason.into(), at_ms, accused_name, accused_account };
    context.tables.put(schema::REPORTS, &(account.id, id), &report);
    Ok(Ok(()))
}

fn find_character_of_another_account(
    tables: &Tables<impl RecordSource>,
    account: &AccountEntry,
    name: &Name,
) -> Result<Option<CharacterId>, StoreError> {
    let own_characters = account.characters()?;
    Ok(names::find_character(tables, name)?.filter(|id| !own_characters.contains(id)))
}
