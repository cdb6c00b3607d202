//! Operators' decrees. They go through the store because it knows which session, if any, has a character.

use std::mem;

use serde::{Deserialize, Serialize};

use super::accounts::File;
use super::ledger::Cause;
use super::records::{Identity, Ignored, uuid};
use super::tables::{Backend, Counter, Table};
use super::transfer::Draft;
use super::{KeyValueStore, StoreError};
use crate::model::{
    AccountDecree, AccountId, CharacterDecree, CharacterId, CloseReason, Command, Decree, Mail, Name,
    ToSession,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Done,
    /// What the decree is about does not exist.
    Missing,
    NotOnline,
    /// The items were no longer as the decree expected.
    Conflict,
    NameTaken,
    /// The account is of a kind that has no password.
    NoPassword,
    /// The account is already muted or banned for longer.
    AlreadyLonger,
    /// This node does not have the store, and has done nothing.
    Elsewhere,
}

type Judged = Result<Verdict, StoreError>;

impl<B: Backend> KeyValueStore<B> {
    pub(super) fn enforce(&mut self, decree: Decree, by: &str, at_ms: u64, mail: &mut Vec<Mail>) -> Judged {
        let by = format!("operator {by}");
        match decree {
            Decree::Character(id, _) if self.tables.identity(id)?.is_none() => Ok(Verdict::Missing),
            Decree::Character(id, decree) => self.enforce_on_character(id, decree, by, at_ms, mail),
            Decree::Account(id, decree) => match self.tables.file(id)? {
                Some(file) => self.enforce_on_account(file, decree, &by, at_ms, mail),
                None => Ok(Verdict::Missing),
            },
            Decree::Gate(decree) => self.tables.change_gate(decree),
            Decree::Spawn { id, spawn, overrides_files } => {
                self.edit_spawn(&id, spawn, overrides_files, mail).map(|()| Verdict::Done)
            }
            Decree::Token { name, hash } => {
                self.tables.set(Table::Tokens, name.as_bytes(), hash.map(Vec::from));
                Ok(Verdict::Done)
            }
            Decree::World { identity } => {
                self.tables.set_world(identity);
                Ok(Verdict::Done)
            }
            Decree::CountUptime { length_ms } => {
                self.tables.set_counter(Counter::Uptime, self.tables.counter(Counter::Uptime)? + length_ms);
                Ok(Verdict::Done)
            }
            Decree::Expire { guests, since_uptime_ms } => {
                self.expire_guests(guests, since_uptime_ms, at_ms, mail)
            }
        }
    }

    fn expire_guests(
        &mut self,
        guests: Vec<AccountId>,
        since_uptime_ms: u64,
        at_ms: u64,
        mail: &mut Vec<Mail>,
    ) -> Judged {
        let mut deleted = Vec::new();
        for id in guests {
            let is_abandoned = |file: &File| file.is_abandoned(since_uptime_ms, at_ms);
            let Some(mut file) = self.tables.file(id)?.filter(is_abandoned) else { continue };
            if self.sessions(&file)?.is_empty() {
                self.delete_account(&file, "expiry", at_ms, mail)?;
                deleted.push(id);
            } else {
                file.record.last_login_uptime_ms = self.tables.counter(Counter::Uptime)?;
                self.tables.put_file(&file);
            }
        }
        self.tables.remove_reports_about(&deleted)?;
        Ok(Verdict::Done)
    }

    fn enforce_on_character(
        &mut self,
        id: CharacterId,
        decree: CharacterDecree,
        by: String,
        at_ms: u64,
        mail: &mut Vec<Mail>,
    ) -> Judged {
        let mut entry = self.entry(id)?;
        let session = entry.owner.session;
        let mut tell = |message| mail.extend(session.map(|session| Mail::Session(session, message)));
        match decree {
            CharacterDecree::Kick { .. } | CharacterDecree::Follow if session.is_none() => {
                return Ok(Verdict::NotOnline);
            }
            CharacterDecree::Kick { reason } => tell(ToSession::Close(CloseReason::Kicked(reason))),
            CharacterDecree::Follow => tell(ToSession::Command(Command::Follow)),
            CharacterDecree::Teleport(place, _) if session.is_some() => {
                tell(ToSession::Command(Command::Teleport(place)))
            }
            CharacterDecree::Teleport(_, mut standing) => {
                standing.condition = entry.presence.standing().condition;
                entry.presence.set_standing(standing);
                self.tables.put(Table::Presences, id.0.as_bytes(), &entry.presence);
            }
            CharacterDecree::Items { verb, version, moves } => {
                if version.is_some() && version != Some(self.tables.header(id)?.version) {
                    return Ok(Verdict::Conflict);
                }
                let mut draft = Draft::default();
                if !self.carry_out(&mut draft, Cause { id: by, verb: &verb, at_ms }, &moves)? {
                    return Ok(Verdict::Conflict);
                }
                self.settle(draft, mail)?;
            }
            CharacterDecree::Rename(name) => {
                if !self.rename(id, &name, mail)? {
                    return Ok(Verdict::NameTaken);
                }
                let reason = CloseReason::Kicked(format!("your character is now named {}", name.text()));
                mail.extend(session.map(|session| Mail::Session(session, ToSession::Close(reason))));
            }
        }
        Ok(Verdict::Done)
    }

    /// Returns false if the name is taken.
    fn rename(&mut self, id: CharacterId, name: &Name, mail: &mut Vec<Mail>) -> Result<bool, StoreError> {
        let own = self.tables.file_of(id)?;
        if self.tables.named(name)?.is_some_and(|other| other != id) || self.tables.is_taken(name, own.id)? {
            return Ok(false);
        }
        let mut identity: Identity = self.tables.require(Table::Identities, id.0.as_bytes())?;
        self.tables.retire_name(own, mem::replace(&mut identity.name, name.text().to_string()), id);
        self.tables.set_name(name, Some(id));
        self.tables.put(Table::Identities, id.0.as_bytes(), &identity);
        for (account, ignored) in self.tables.under::<Ignored>(Table::Ignored, &[])? {
            if ignored.characters.iter().any(|other| other == id.0.as_bytes())
                && let Some(file) = self.tables.file(AccountId(uuid(&account)?))?
            {
                self.tell_ignored(&file, mail)?;
            }
        }
        Ok(true)
    }

    fn enforce_on_account(
        &mut self,
        mut file: File,
        decree: AccountDecree,
        by: &str,
        at_ms: u64,
        mail: &mut Vec<Mail>,
    ) -> Judged {
        file.bound_sanctions(at_ms);
        let is_shorter = |until_ms: u64, present_ms: u64| at_ms < until_ms && until_ms < present_ms;
        let length_ms = |until_ms: u64| {
            if until_ms < AccountDecree::FOR_GOOD_MS { until_ms.saturating_sub(at_ms) } else { 0 }
        };
        match decree {
            AccountDecree::Mute { until_ms } if is_shorter(until_ms, file.record.muted_until_ms) => {
                return Ok(Verdict::AlreadyLonger);
            }
            AccountDecree::Ban { until_ms, .. } if is_shorter(until_ms, file.record.banned_until_ms) => {
                return Ok(Verdict::AlreadyLonger);
            }
            AccountDecree::Mute { until_ms } => {
                file.record.mute_length_ms = length_ms(until_ms);
                file.record.muted_until_ms = until_ms;
                mail.extend(
                    self.sessions(&file)?
                        .into_iter()
                        .map(|it| Mail::Session(it, ToSession::Mute { until_ms })),
                );
            }
            AccountDecree::Ban { until_ms, reason } => {
                if until_ms > at_ms {
                    self.close_sessions(&file, None, &CloseReason::Kicked(reason.clone()), mail)?;
                }
                file.record.ban_length_ms = length_ms(until_ms);
                (file.record.banned_until_ms, file.record.ban_reason) = (until_ms, reason);
            }
            AccountDecree::Staff(is_staff) => file.record.is_staff = is_staff,
            AccountDecree::Password { hash } => {
                if !file.set_password(hash) {
                    return Ok(Verdict::NoPassword);
                }
                self.close_sessions(&file, None, &CloseReason::Revoked, mail)?;
            }
            AccountDecree::DismissReports => self.tables.remove_reports_about(&[file.id])?,
            AccountDecree::Delete => {
                self.close_sessions(
                    &file,
                    None,
                    &CloseReason::Kicked("your account has been deleted".into()),
                    mail,
                )?;
                self.delete_account(&file, by, at_ms, mail)?;
                self.tables.remove_reports_about(&[file.id])?;
                self.tables.set(Table::Erased, file.id.0.as_bytes(), Some(Vec::new()));
                return Ok(Verdict::Done);
            }
        }
        self.tables.put_file(&file);
        Ok(Verdict::Done)
    }
}
