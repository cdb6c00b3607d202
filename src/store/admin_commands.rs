//! Operators' admin commands. They go through the store because it knows which session, if any, has a character.

use std::mem;

use serde::{Deserialize, Serialize};

use super::accounts::File;
use super::ledger::Cause;
use super::records::{Identity, Ignored, uuid};
use super::tables::{Backend, Counter, Table};
use super::transfer::Draft;
use super::{KeyValueStore, StoreError};
use crate::model::{
    AccountAdminCommand, AccountId, AdminCommand, CharacterAdminCommand, CharacterId, CloseReason, Command,
    Envelope, Name, ToSession,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AdminOutcome {
    Done,
    /// What the admin command is about does not exist.
    Missing,
    NotOnline,
    /// The items were no longer as the admin command expected.
    Conflict,
    NameTaken,
    /// The account is of a kind that has no password.
    NoPassword,
    /// The account is already muted or banned for longer.
    AlreadyLonger,
    /// This node does not have the store, and has done nothing.
    Elsewhere,
}

type CommandResult = Result<AdminOutcome, StoreError>;

impl<B: Backend> KeyValueStore<B> {
    pub(super) fn apply_command(
        &mut self,
        admin_command: AdminCommand,
        by: &str,
        at_ms: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> CommandResult {
        let by = format!("operator {by}");
        match admin_command {
            AdminCommand::Character(id, _) if self.tables.identity(id)?.is_none() => {
                Ok(AdminOutcome::Missing)
            }
            AdminCommand::Character(id, admin_command) => {
                self.apply_character_command(id, admin_command, by, at_ms, envelopes)
            }
            AdminCommand::Account(id, admin_command) => match self.tables.account_entry(id)? {
                Some(account_entry) => {
                    self.apply_account_command(account_entry, admin_command, &by, at_ms, envelopes)
                }
                None => Ok(AdminOutcome::Missing),
            },
            AdminCommand::Gate(admin_command) => self.tables.change_gate(admin_command),
            AdminCommand::Spawn { id, spawn, overrides_files } => {
                self.edit_spawn(&id, spawn, overrides_files, envelopes).map(|()| AdminOutcome::Done)
            }
            AdminCommand::Token { name, hash } => {
                self.tables.set(Table::Tokens, name.as_bytes(), hash.map(Vec::from));
                Ok(AdminOutcome::Done)
            }
            AdminCommand::World { identity } => {
                self.tables.set_world(identity);
                Ok(AdminOutcome::Done)
            }
            AdminCommand::CountUptime { length_ms } => {
                self.tables.set_counter(Counter::Uptime, self.tables.counter(Counter::Uptime)? + length_ms);
                Ok(AdminOutcome::Done)
            }
            AdminCommand::Expire { guests, since_uptime_ms } => {
                self.expire_guests(guests, since_uptime_ms, at_ms, envelopes)
            }
        }
    }

    fn expire_guests(
        &mut self,
        guests: Vec<AccountId>,
        since_uptime_ms: u64,
        at_ms: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> CommandResult {
        let mut deleted = Vec::new();
        for id in guests {
            let is_abandoned = |account_entry: &File| account_entry.is_abandoned(since_uptime_ms, at_ms);
            let Some(mut account_entry) = self.tables.account_entry(id)?.filter(is_abandoned) else {
                continue;
            };
            if self.sessions(&account_entry)?.is_empty() {
                self.delete_account(&account_entry, "expiry", at_ms, envelopes)?;
                deleted.push(id);
            } else {
                account_entry.record.last_login_uptime_ms = self.tables.counter(Counter::Uptime)?;
                self.tables.put_account(&account_entry);
            }
        }
        self.tables.remove_reports_about(&deleted)?;
        Ok(AdminOutcome::Done)
    }

    fn apply_character_command(
        &mut self,
        id: CharacterId,
        admin_command: CharacterAdminCommand,
        by: String,
        at_ms: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> CommandResult {
        let mut entry = self.entry(id)?;
        let session = entry.owner.session;
        let mut tell = |message| envelopes.extend(session.map(|session| Envelope::Session(session, message)));
        match admin_command {
            CharacterAdminCommand::Kick { .. } | CharacterAdminCommand::Follow if session.is_none() => {
                return Ok(AdminOutcome::NotOnline);
            }
            CharacterAdminCommand::Kick { reason } => tell(ToSession::Close(CloseReason::Kicked(reason))),
            CharacterAdminCommand::Follow => tell(ToSession::Command(Command::Follow)),
            CharacterAdminCommand::Teleport(place, _) if session.is_some() => {
                tell(ToSession::Command(Command::Teleport(place)))
            }
            CharacterAdminCommand::Teleport(_, mut saved_state) => {
                saved_state.condition = entry.presence.saved_state().condition;
                entry.presence.set_saved_state(saved_state);
                self.tables.put(Table::Presences, id.0.as_bytes(), &entry.presence);
            }
            CharacterAdminCommand::Items { verb, version, moves } => {
                if version.is_some() && version != Some(self.tables.header(id)?.version) {
                    return Ok(AdminOutcome::Conflict);
                }
                let mut draft = Draft::default();
                if !self.apply_moves(&mut draft, Cause { id: by, verb: &verb, at_ms }, &moves)? {
                    return Ok(AdminOutcome::Conflict);
                }
                self.write_draft(draft, envelopes)?;
            }
            CharacterAdminCommand::Rename(name) => {
                if !self.rename(id, &name, envelopes)? {
                    return Ok(AdminOutcome::NameTaken);
                }
                let reason = CloseReason::Kicked(format!("your character is now named {}", name.text()));
                envelopes.extend(session.map(|session| Envelope::Session(session, ToSession::Close(reason))));
            }
        }
        Ok(AdminOutcome::Done)
    }

    /// Returns false if the name is taken.
    fn rename(
        &mut self,
        id: CharacterId,
        name: &Name,
        envelopes: &mut Vec<Envelope>,
    ) -> Result<bool, StoreError> {
        let own = self.tables.account_of(id)?;
        if self.tables.named(name)?.is_some_and(|other| other != id) || self.tables.is_taken(name, own.id)? {
            return Ok(false);
        }
        let mut identity: Identity = self.tables.require(Table::Identities, id.0.as_bytes())?;
        self.tables.retire_name(own, mem::replace(&mut identity.name, name.text().to_string()), id);
        self.tables.set_name(name, Some(id));
        self.tables.put(Table::Identities, id.0.as_bytes(), &identity);
        for (account, ignored) in self.tables.under::<Ignored>(Table::Ignored, &[])? {
            if ignored.characters.iter().any(|other| other == id.0.as_bytes())
                && let Some(account_entry) = self.tables.account_entry(AccountId(uuid(&account)?))?
            {
                self.tell_ignored(&account_entry, envelopes)?;
            }
        }
        Ok(true)
    }

    fn apply_account_command(
        &mut self,
        mut account_entry: File,
        admin_command: AccountAdminCommand,
        by: &str,
        at_ms: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> CommandResult {
        account_entry.bound_sanctions(at_ms);
        let is_shorter = |until_ms: u64, present_ms: u64| at_ms < until_ms && until_ms < present_ms;
        let length_ms = |until_ms: u64| {
            if until_ms < AccountAdminCommand::FOR_GOOD_MS { until_ms.saturating_sub(at_ms) } else { 0 }
        };
        match admin_command {
            AccountAdminCommand::Mute { until_ms }
                if is_shorter(until_ms, account_entry.record.muted_until_ms) =>
            {
                return Ok(AdminOutcome::AlreadyLonger);
            }
            AccountAdminCommand::Ban { until_ms, .. }
                if is_shorter(until_ms, account_entry.record.banned_until_ms) =>
            {
                return Ok(AdminOutcome::AlreadyLonger);
            }
            AccountAdminCommand::Mute { until_ms } => {
                account_entry.record.mute_length_ms = length_ms(until_ms);
                account_entry.record.muted_until_ms = until_ms;
                envelopes.extend(
                    self.sessions(&account_entry)?
                        .into_iter()
                        .map(|it| Envelope::Session(it, ToSession::Mute { until_ms })),
                );
            }
            AccountAdminCommand::Ban { until_ms, reason } => {
                if until_ms > at_ms {
                    self.close_sessions(
                        &account_entry,
                        None,
                        &CloseReason::Kicked(reason.clone()),
                        envelopes,
                    )?;
                }
                account_entry.record.ban_length_ms = length_ms(until_ms);
                (account_entry.record.banned_until_ms, account_entry.record.ban_reason) = (until_ms, reason);
            }
            AccountAdminCommand::Staff(is_staff) => account_entry.record.is_staff = is_staff,
            AccountAdminCommand::Password { hash } => {
                if !account_entry.set_password(hash) {
                    return Ok(AdminOutcome::NoPassword);
                }
                self.close_sessions(&account_entry, None, &CloseReason::Revoked, envelopes)?;
            }
            AccountAdminCommand::DismissReports => self.tables.remove_reports_about(&[account_entry.id])?,
            AccountAdminCommand::Delete => {
                self.close_sessions(
                    &account_entry,
                    None,
                    &CloseReason::Kicked("your account has been deleted".into()),
                    envelopes,
                )?;
                self.delete_account(&account_entry, by, at_ms, envelopes)?;
                self.tables.remove_reports_about(&[account_entry.id])?;
                self.tables.set(Table::Erased, account_entry.id.0.as_bytes(), Some(Vec::new()));
                return Ok(AdminOutcome::Done);
            }
        }
        self.tables.put_account(&account_entry);
        Ok(AdminOutcome::Done)
    }
}
