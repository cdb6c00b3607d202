//! The changes that players make to their own accounts.

use super::accounts::{self, AccountEntry};
use super::backend::Backend;
use super::records::{Identity, Ignored, Report};
use super::{Decided, Done, KeyValueStore, StoreError, names, schema};
use crate::model::{
    Account, AccountChange, AccountUpdate, CharacterId, CloseReason, Digest, Envelope, Name, Refusal, Secret,
    ToSession,
};

type Changed = Decided<(), Refusal>;

impl<B: Backend> KeyValueStore<B> {
    pub(super) fn update_account(&mut self, update: AccountUpdate, envelopes: &mut Vec<Envelope>) -> Done {
        let outcome = match accounts::get(&self.tables, update.pass.account)? {
            Some(mut account) => match self.change(&mut account, &update, envelopes)? {
                Ok(()) => Ok(accounts::describe(&self.tables, &account)?.into()),
                Err(refusal) => Err(refusal),
            },
            None => Err(Refusal::NotLoggedIn),
        };
        envelopes
            .push(Envelope::Session(update.session, ToSession::AccountUpdate(update.request_id, outcome)));
        Ok(())
    }

    fn change(
        &mut self,
        account: &mut AccountEntry,
        update: &AccountUpdate,
        envelopes: &mut Vec<Envelope>,
    ) -> Changed {
        match &update.change {
            // This is a repeat of a request that has already succeeded, and so outdated its own pass.
            AccountChange::Password { hash, .. } if account.password().as_ref() == Some(hash) => Ok(Ok(())),
            _ if !account.accepts(update.pass, update.at_ms) => Ok(Err(Refusal::NotLoggedIn)),
            AccountChange::Password { hash, secret } => {
                self.set_password(account, hash, *secret, update, envelopes)
            }
            AccountChange::DeleteCharacter(name) => {
                self.delete_own_character(account, name, update.at_ms, envelopes)
            }
            AccountChange::Ignore(name) => self.ignore(account, name, true, envelopes),
            AccountChange::Unignore(name) => self.ignore(account, name, false, envelopes),
            AccountChange::Report { about, reason } => self.report(account, about, reason, update.at_ms),
        }
    }

    fn set_password(
        &mut self,
        account: &mut AccountEntry,
        hash: &Secret,
        secret: Digest,
        update: &AccountUpdate,
        envelopes: &mut Vec<Envelope>,
    ) -> Changed {
        if !account.set_password(hash.clone()) {
            return Ok(Err(Refusal::NoPassword));
        }
        account.remember(secret, update.at_ms);
        accounts::put(&mut self.tables, account);
        self.characters
            .close_sessions(&self.tables, account, Some(update.session), &CloseReason::Revoked, envelopes)
            .map(Ok)
    }

    fn delete_own_character(
        &mut self,
        account: &mut AccountEntry,
        name: &Name,
        at_ms: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> Changed {
        let own = account.characters()?;
        let Some(id) = names::find_character(&self.tables, name)?.filter(|id| own.contains(id)) else {
            return Ok(Err(Refusal::NotYours));
        };
        if self.characters.entry(&self.tables, id)?.owner.session.is_some() {
            return Ok(Err(Refusal::InPlay));
        }
        account.record.characters.retain(|other| other != id.0.as_bytes());
        accounts::put(&mut self.tables, account);
        self.delete_character(id, &format!("account {}", account.id.0), at_ms, envelopes).map(Ok)
    }

    fn ignore(
        &mut self,
        account: &AccountEntry,
        name: &Name,
        is_ignored: bool,
        envelopes: &mut Vec<Envelope>,
    ) -> Changed {
        let Some(id) = self.other_character(account, name)? else {
            return Ok(Err(Refusal::UnknownName));
        };
        let others = accounts::ignored(&self.tables, account.id)?
            .into_iter()
            .map(|(id, _)| id)
            .filter(|other| *other != id);
        let characters: Vec<_> = others.chain(is_ignored.then_some(id)).map(|id| id.0.into()).collect();
        if characters.len() > Account::MAX_IGNORED {
            return Ok(Err(Refusal::ListFull));
        }
        self.tables.put(schema::IGNORED, &account.id, &Ignored { characters });
        self.characters.tell_ignored(&self.tables, account, envelopes).map(Ok)
    }

    /// Files a report. An account keeps only its latest report about a character, and deleting the character does not
    /// close the report.
    fn report(&mut self, account: &AccountEntry, about: &Name, reason: &str, at_ms: u64) -> Changed {
        let Some(id) = self.other_character(account, about)? else {
            return Ok(Err(Refusal::UnknownName));
        };
        let reports = self.tables.owned_by(schema::REPORTS, &account.id)?;
        let others = reports.iter().filter(|(about, _)| *about != id).count();
        if others >= Account::MAX_REPORTS {
            return Ok(Err(Refusal::ListFull));
        }
        let Account { name, characters, .. } = accounts::describe(&self.tables, account)?;
        let by = characters.into_iter().next().map_or(name, |character| character.name);
        let Identity { name: about, account: accused, .. } = self.tables.require(schema::IDENTITIES, &id)?;
        let report = Report { by, reason: reason.into(), at_ms, about, account: accused };
        self.tables.put(schema::REPORTS, &(account.id, id), &report);
        Ok(Ok(()))
    }

    fn other_character(
        &self,
        account: &AccountEntry,
        name: &Name,
    ) -> Result<Option<CharacterId>, StoreError> {
        let own = account.characters()?;
        Ok(names::find_character(&self.tables, name)?.filter(|id| !own.contains(id)))
    }
}
