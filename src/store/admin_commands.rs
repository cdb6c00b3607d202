//! Operators' commands. They go through the store because it knows which session, if any, has a character.

use std::mem;

use serde::{Deserialize, Serialize};

use super::accounts::{self, AccountEntry};
use super::backend::RecordSource;
use super::context::CommitContext;
use super::counters::Counter;
use super::encoding::RawBytes;
use super::transactions::{self, TransactionOutcome};
use super::{StoreError, lifecycle, login_policy, names, records, schema, world};
use crate::model::{
    AccountAdminCommand, AccountId, AdminCommand, CharacterAdminCommand, CharacterId, CloseReason, Envelope,
    Name, Precondition, ServerCommand, ToSession, Transaction, TransactionKey,
};

/// The result of an operator's command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AdminOutcome {
    Done,
    /// What the command is about does not exist.
    NotFound,
    NotOnline,
    /// The items or the job were no longer as the command expected.
    Conflict,
    NameTaken,
    /// The account is of a kind that has no password.
    NoPassword,
    /// The account is already muted or banned for longer.
    LongerMuteOrBanExists,
    /// This node does not have the store, and has done nothing.
    NotLeader,
}

type CommandResult = Result<AdminOutcome, StoreError>;

/// Carries out an operator's command. `by` goes in the ledger.
pub fn apply(
    context: &mut CommitContext<'_, impl RecordSource>,
    command: AdminCommand,
    by: &str,
    at_ms: u64,
) -> CommandResult {
    let by = format!("operator {by}");
    match command {
        AdminCommand::Character(id, _)
            if context.tables.get(schema::CHARACTER_IDENTITIES, &id)?.is_none() =>
        {
            Ok(AdminOutcome::NotFound)
        }
        AdminCommand::Character(id, command) => apply_character_command(context, id, command, by, at_ms),
        AdminCommand::Account(id, command) => match accounts::get(context.tables, id)? {
            Some(account) => apply_account_command(context, account, command, &by, at_ms),
            None => Ok(AdminOutcome::NotFound),
        },
        AdminCommand::LoginPolicy(command) => login_policy::apply_command(context.tables, command),
        AdminCommand::Spawn { id, spawn, overrides_files } => context
            .spawns
            .edit(context.tables, context.instances, &id, spawn, overrides_files, context.envelopes)
            .map(|()| AdminOutcome::Done),
        AdminCommand::Token { name, hash } => {
            context.tables.set(schema::ADMIN_TOKENS, &name, hash.map(|hash| RawBytes(hash.into())).as_ref());
            Ok(AdminOutcome::Done)
        }
        AdminCommand::CallToken { name, hash } => {
            context.tables.set(schema::CALL_TOKENS, &name, hash.map(|hash| RawBytes(hash.into())).as_ref());
            Ok(AdminOutcome::Done)
        }
        AdminCommand::Webhook { name, endpoint } => {
            let record =
                endpoint.map(|it| records::Webhook { url: it.url.0, signing_key: it.signing_key.into() });
            context.tables.set(schema::WEBHOOKS, &name, record.as_ref());
            Ok(AdminOutcome::Done)
        }
        AdminCommand::Shared(changes) => {
            let transaction = Transaction {
                preconditions: changes.preconditions().collect(),
                writes: changes.transaction_writes().collect(),
                ..Transaction::new(TransactionKey::Internal(by), "edit", at_ms, Vec::new())
            };
            let is_committed = transactions::execute(context, transaction)? == TransactionOutcome::Committed;
            Ok(if is_committed { AdminOutcome::Done } else { AdminOutcome::Conflict })
        }
        AdminCommand::World { identity } => {
            world::set_identity(context.tables, identity);
            Ok(AdminOutcome::Done)
        }
        AdminCommand::CountUptime { length_ms } => {
            Counter::UptimeMs.add(context.tables, length_ms)?;
            Ok(AdminOutcome::Done)
        }
        AdminCommand::Expire { guests, since_uptime_ms } => {
            expire_guests(context, guests, since_uptime_ms, at_ms)
        }
    }
}

fn expire_guests(
    context: &mut CommitContext<'_, impl RecordSource>,
    guests: Vec<AccountId>,
    since_uptime_ms: u64,
    at_ms: u64,
) -> CommandResult {
    let mut deleted = Vec::new();
    for id in guests {
        let is_abandoned_guest = |account: &AccountEntry| account.is_abandoned_guest(since_uptime_ms, at_ms);
        let Some(mut account) = accounts::get(context.tables, id)?.filter(is_abandoned_guest) else {
            continue;
        };
        if context.characters.sessions(context.tables, &account)?.is_empty() {
            lifecycle::delete_account(context, &account, "expiry", at_ms)?;
            deleted.push(id);
        } else {
            account.record.last_login_uptime_ms = Counter::UptimeMs.get(context.tables)?;
            accounts::put(context.tables, &account);
        }
    }
    accounts::remove_reports_about(context.tables, &deleted)?;
    Ok(AdminOutcome::Done)
}

fn apply_character_command(
    context: &mut CommitContext<'_, impl RecordSource>,
    id: CharacterId,
    command: CharacterAdminCommand,
    by: String,
    at_ms: u64,
) -> CommandResult {
    let mut entry = context.characters.entry(context.tables, id)?;
    let session = entry.owner.session;
    let mut send_to_session = |message| {
        if let Some(session) = session {
            context.envelopes.push(Envelope::Session(session, message));
        }
    };
    match command {
        CharacterAdminCommand::Kick { .. } | CharacterAdminCommand::LogHandovers if session.is_none() => {
            return Ok(AdminOutcome::NotOnline);
        }
        CharacterAdminCommand::Kick { reason } => {
            send_to_session(ToSession::Close(CloseReason::Kicked(reason)))
        }
        CharacterAdminCommand::LogHandovers => {
            send_to_session(ToSession::Command(ServerCommand::LogHandovers))
        }
        CharacterAdminCommand::Teleport(place, _) if session.is_some() => {
            send_to_session(ToSession::Command(ServerCommand::Teleport(place)))
        }
        CharacterAdminCommand::Teleport(_, mut saved_state) => {
            saved_state.combat = entry.state.saved_state().combat;
            entry.state.set_saved_state(*saved_state);
            context.tables.put(schema::CHARACTER_STATES, &id, &entry.state);
        }
        CharacterAdminCommand::Items { verb, version, moves } => {
            let mut transaction = Transaction::new(TransactionKey::Internal(by), verb, at_ms, moves);
            transaction
                .preconditions
                .extend(version.map(|version| Precondition::InventoryVersion(id, version)));
            if transactions::execute(context, transaction)? != TransactionOutcome::Committed {
                return Ok(AdminOutcome::Conflict);
            }
        }
        CharacterAdminCommand::Rename(name) => {
            if !rename(context, id, &name)? {
                return Ok(AdminOutcome::NameTaken);
            }
            let reason = CloseReason::Kicked(format!("your character is now named {}", name.text()));
            if let Some(session) = session {
                context.envelopes.push(Envelope::Session(session, ToSession::Close(reason)));
            }
        }
    }
    Ok(AdminOutcome::Done)
}

/// Renames a character. Returns false if the name is taken.
fn rename(
    context: &mut CommitContext<'_, impl RecordSource>,
    id: CharacterId,
    name: &Name,
) -> Result<bool, StoreError> {
    let own_account = accounts::of_character(context.tables, id)?;
    if names::find_character(context.tables, name)?.is_some_and(|other| other != id)
        || names::is_taken(context.tables, name, own_account.id)?
    {
        return Ok(false);
    }
    let mut identity = context.tables.require(schema::CHARACTER_IDENTITIES, &id)?;
    names::reserve_former_name(
        context.tables,
        own_account,
        mem::replace(&mut identity.name, name.text().to_string()),
        id,
    );
    names::set_character(context.tables, name, Some(id));
    context.tables.put(schema::CHARACTER_IDENTITIES, &id, &identity);
    for (account, ignored) in context.tables.read_all(schema::IGNORE_LISTS)? {
        if ignored.characters.iter().any(|other| other == id.0.as_bytes())
            && let Some(account) = accounts::get(context.tables, account)?
        {
            context.characters.send_ignore_list(context.tables, &account, context.envelopes)?;
        }
    }
    Ok(true)
}

fn apply_account_command(
    context: &mut CommitContext<'_, impl RecordSource>,
    mut account: AccountEntry,
    command: AccountAdminCommand,
    by: &str,
    at_ms: u64,
) -> CommandResult {
    account.clamp_mute_and_ban(at_ms);
    let is_shorter = |until_ms: u64, current_until_ms: u64| at_ms < until_ms && until_ms < current_until_ms;
    let length_ms = |until_ms: u64| {
        if until_ms < AccountAdminCommand::FOREVER_MS { until_ms.saturating_sub(at_ms) } else { 0 }
    };
    match command {
        AccountAdminCommand::Mute { until_ms } if is_shorter(until_ms, account.record.muted_until_ms) => {
            return Ok(AdminOutcome::LongerMuteOrBanExists);
        }
        AccountAdminCommand::Ban { until_ms, .. } if is_shorter(until_ms, account.record.banned_until_ms) => {
            return Ok(AdminOutcome::LongerMuteOrBanExists);
        }
        AccountAdminCommand::Mute { until_ms } => {
            account.record.mute_length_ms = length_ms(until_ms);
            account.record.muted_until_ms = until_ms;
            for session in context.characters.sessions(context.tables, &account)? {
                context.envelopes.push(Envelope::Session(session, ToSession::Mute { until_ms }));
            }
        }
        AccountAdminCommand::Ban { until_ms, reason } => {
            if until_ms > at_ms {
                context.characters.close_sessions(
                    context.tables,
                    &account,
                    None,
                    &CloseReason::Kicked(reason.clone()),
                    context.envelopes,
                )?;
            }
            account.record.ban_length_ms = length_ms(until_ms);
            account.record.banned_until_ms = until_ms;
            account.record.ban_reason = reason;
        }
        AccountAdminCommand::Staff(is_staff) => account.record.is_staff = is_staff,
        AccountAdminCommand::Password { hash } => {
            if !account.set_password(hash) {
                return Ok(AdminOutcome::NoPassword);
            }
            context.characters.close_sessions(
                context.tables,
                &account,
                None,
                &CloseReason::Revoked,
                context.envelopes,
            )?;
        }
        AccountAdminCommand::DismissReports => accounts::remove_reports_about(context.tables, &[account.id])?,
        AccountAdminCommand::Delete => {
            context.characters.close_sessions(
                context.tables,
                &account,
                None,
                &CloseReason::Kicked("your account has been deleted".into()),
                context.envelopes,
            )?;
            lifecycle::delete_account(context, &account, by, at_ms)?;
            accounts::remove_reports_about(context.tables, &[account.id])?;
            context.tables.put(schema::ERASED_ACCOUNTS, &account.id, &());
            return Ok(AdminOutcome::Done);
        }
    }
    accounts::put(context.tables, &account);
    Ok(AdminOutcome::Done)
}
