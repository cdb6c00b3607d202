//! The changes that players make to their own accounts.

use super::accounts::{self, AccountEntry};
use super::backend::Source;
use super::context::CommitContext;
use super::records::{Identity, Ignored, Report};
use super::tables::Tables;
use super::{Refusable, StoreError, StoreResult, lifecycle, names, schema};
use crate::model::{
    Account, AccountChange, AccountUpdate, CharacterId, CloseReason, Digest, Envelope, Name, Refusal, Secret,
    ToSession,
};

type Changed = Refusable<(), Refusal>;

/// Makes a change to an account, and answers the session that asked.
pub fn apply(context: &mut CommitContext<'_, impl Source>, update: AccountUpdate) -> StoreResult {
    let outcome = match accounts::get(context.tables, update.ticket.account)? {
        Some(mut account) => match change(context, &mut account, &update)? {
            Ok(()) => Ok(accounts::describe(context.tables, &account)?.into()),
            Err(refusal) => Err(refusal),
        },
        None => Err(Refusal::NotLoggedIn),
    };
    context
        .envelopes
        .push(Envelope::Session(update.session, ToSession::AccountUpdate(update.request_id, outcome)));
    Ok(())
}

fn change(
    context: &mut CommitContext<'_, impl Source>,
    account: &mut AccountEntry,
    update: &AccountUpdate,
) -> Changed {
    match &update.change {
        // This is a repeat of a request that has already succeeded, and so outdated its own pass.
        AccountChange::Password { hash, .. } if account.password().as_ref() == Some(hash) => Ok(Ok(())),
        _ if !account.accepts(update.ticket, update.at_ms) => Ok(Err(Refusal::NotLoggedIn)),
        AccountChange::Password { hash, secret } => set_password(context, account, hash, *secret, update),
        AccountChange::DeleteCharacter(name) => delete_own_character(context, account, name, update.at_ms),
        AccountChange::Ignore(name) => ignore(context, account, name, true),
        AccountChange::Unignore(name) => ignore(context, account, name, false),
        AccountChange::Report { about, reason } => report(context, account, about, reason, update.at_ms),
    }
}

fn set_password(
    context: &mut CommitContext<'_, impl Source>,
    account: &mut AccountEntry,
    hash: &Secret,
    secret: Digest,
    update: &AccountUpdate,
) -> Changed {
    if !account.set_password(hash.clone()) {
        return Ok(Err(Refusal::NoPassword));
    }
    account.remember(secret, update.at_ms);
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
    context: &mut CommitContext<'_, impl Source>,
    account: &mut AccountEntry,
    name: &Name,
    at_ms: u64,
) -> Changed {
    let own = account.characters()?;
    let Some(id) = names::find_character(context.tables, name)?.filter(|id| own.contains(id)) else {
        return Ok(Err(Refusal::NotYours));
    };
    if context.characters.entry(context.tables, id)?.owner.session.is_some() {
        return Ok(Err(Refusal::InPlay));
    }
    account.record.characters.retain(|other| other != id.0.as_bytes());
    accounts::put(context.tables, account);
    lifecycle::delete_character(context, id, &format!("account {}", account.id.0), at_ms).map(Ok)
}

fn ignore(
    context: &mut CommitContext<'_, impl Source>,
    account: &AccountEntry,
    name: &Name,
    is_ignored: bool,
) -> Changed {
    let Some(id) = other_character(context.tables, account, name)? else {
        return Ok(Err(Refusal::UnknownName));
    };
    let others = accounts::ignored(context.tables, account.id)?
        .into_iter()
        .map(|(id, _)| id)
        .filter(|other| *other != id);
    let characters: Vec<_> = others.chain(is_ignored.then_some(id)).map(|id| id.0.into()).collect();
    if characters.len() > Account::MAX_IGNORED {
        return Ok(Err(Refusal::ListFull));
    }
    context.tables.put(schema::IGNORED, &account.id, &Ignored { characters });
    context.characters.tell_ignored(context.tables, account, context.envelopes).map(Ok)
}

/// Files a report. An account keeps only its latest report about a character, and deleting the character does not
/// close the report.
fn report(
    context: &mut CommitContext<'_, impl Source>,
    account: &AccountEntry,
    about: &Name,
    reason: &str,
    at_ms: u64,
) -> Changed {
    let Some(id) = other_character(context.tables, account, about)? else {
        return Ok(Err(Refusal::UnknownName));
    };
    let reports = context.tables.owned_by(schema::REPORTS, &account.id)?;
    let others = reports.iter().filter(|(about, _)| *about != id).count();
    if others >= Account::MAX_REPORTS {
        return Ok(Err(Refusal::ListFull));
    }
    let Account { name, characters, .. } = accounts::describe(context.tables, account)?;
    let by = characters.into_iter().next().map_or(name, |character| character.name);
    let Identity { name: about, account: accused, .. } = context.tables.require(schema::IDENTITIES, &id)?;
    let report = Report { by, reason: reason.into(), at_ms, about, account: accused };
    context.tables.put(schema::REPORTS, &(account.id, id), &report);
    Ok(Ok(()))
}

fn other_character(
    tables: &Tables<impl Source>,
    account: &AccountEntry,
    name: &Name,
) -> Result<Option<CharacterId>, StoreError> {
    let own = account.characters()?;
    Ok(names::find_character(tables, name)?.filter(|id| !own.contains(id)))
}
