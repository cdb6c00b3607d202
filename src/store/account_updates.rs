//! The changes that players make to their own accounts.

use super::accounts::File;
use super::records::{Identity, Ignored, Report};
use super::tables::{Backend, Table};
use super::{Decided, Done, KeyValueStore, StoreError};
use crate::model::{
    Account, AccountChange, AccountUpdate, CharacterId, CloseReason, Digest, Envelope, Name, Refusal, Secret,
    ToSession,
};

type Changed = Decided<(), Refusal>;

impl<B: Backend> KeyValueStore<B> {
    pub(super) fn update_account(
        &mut self,
        account_update: AccountUpdate,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        let outcome = match self.tables.account_entry(account_update.pass.account)? {
            Some(mut account_entry) => match self.change(&mut account_entry, &account_update, envelopes)? {
                Ok(()) => Ok(self.tables.describe(&account_entry)?.into()),
                Err(refusal) => Err(refusal),
            },
            None => Err(Refusal::NotLoggedIn),
        };
        envelopes.push(Envelope::Session(
            account_update.session,
            ToSession::AccountUpdate(account_update.request_id, outcome),
        ));
        Ok(())
    }

    fn change(
        &mut self,
        account_entry: &mut File,
        account_update: &AccountUpdate,
        envelopes: &mut Vec<Envelope>,
    ) -> Changed {
        match &account_update.change {
            // A repeat, whose first copy has outdated its pass.
            AccountChange::Password { hash, .. } if account_entry.password().as_ref() == Some(hash) => {
                Ok(Ok(()))
            }
            _ if !account_entry.accepts(account_update.pass, account_update.at_ms) => {
                Ok(Err(Refusal::NotLoggedIn))
            }
            AccountChange::Password { hash, secret } => {
                self.set_password(account_entry, hash, *secret, account_update, envelopes)
            }
            AccountChange::DeleteCharacter(name) => {
                self.delete_own_character(account_entry, name, account_update.at_ms, envelopes)
            }
            AccountChange::Ignore(name) => self.ignore(account_entry, name, true, envelopes),
            AccountChange::Unignore(name) => self.ignore(account_entry, name, false, envelopes),
            AccountChange::Report { about, reason } => {
                self.report(account_entry, about, reason, account_update.at_ms)
            }
        }
    }

    fn set_password(
        &mut self,
        account_entry: &mut File,
        hash: &Secret,
        secret: Digest,
        account_update: &AccountUpdate,
        envelopes: &mut Vec<Envelope>,
    ) -> Changed {
        if !account_entry.set_password(hash.clone()) {
            return Ok(Err(Refusal::NoPassword));
        }
        account_entry.remember(secret, account_update.at_ms);
        self.tables.put_account(account_entry);
        self.close_sessions(account_entry, Some(account_update.session), &CloseReason::Revoked, envelopes)
            .map(Ok)
    }

    fn delete_own_character(
        &mut self,
        account_entry: &mut File,
        name: &Name,
        at_ms: u64,
        envelopes: &mut Vec<Envelope>,
    ) -> Changed {
        let own = account_entry.characters()?;
        let Some(id) = self.tables.named(name)?.filter(|id| own.contains(id)) else {
            return Ok(Err(Refusal::NotYours));
        };
        if self.entry(id)?.owner.session.is_some() {
            return Ok(Err(Refusal::InPlay));
        }
        account_entry.record.characters.retain(|other| other != id.0.as_bytes());
        self.tables.put_account(account_entry);
        self.delete_character(id, &format!("account {}", account_entry.id.0), at_ms, envelopes).map(Ok)
    }

    fn ignore(
        &mut self,
        account_entry: &File,
        name: &Name,
        is_ignored: bool,
        envelopes: &mut Vec<Envelope>,
    ) -> Changed {
        let Some(id) = self.other_character(account_entry, name)? else {
            return Ok(Err(Refusal::UnknownName));
        };
        let others =
            self.tables.ignored(account_entry.id)?.into_iter().map(|(id, _)| id).filter(|other| *other != id);
        let characters: Vec<_> = others.chain(is_ignored.then_some(id)).map(|id| id.0.into()).collect();
        if characters.len() > Account::MAX_IGNORED {
            return Ok(Err(Refusal::ListFull));
        }
        self.tables.put(Table::Ignored, account_entry.id.0.as_bytes(), &Ignored { characters });
        self.tell_ignored(account_entry, envelopes).map(Ok)
    }

    /// An account has one report about a character: its latest. Deleting the character does not close it.
    fn report(&mut self, account_entry: &File, about: &Name, reason: &str, at_ms: u64) -> Changed {
        let Some(id) = self.other_character(account_entry, about)? else {
            return Ok(Err(Refusal::UnknownName));
        };
        let reports = self.tables.under::<Report>(Table::Reports, account_entry.id.0.as_bytes())?;
        let others = reports.keys().filter(|about| *about != id.0.as_bytes()).count();
        if others >= Account::MAX_REPORTS {
            return Ok(Err(Refusal::ListFull));
        }
        let Account { name, characters, .. } = self.tables.describe(account_entry)?;
        let by = characters.into_iter().next().map_or(name, |character| character.name);
        let Identity { name: about, account, .. } =
            self.tables.require(Table::Identities, id.0.as_bytes())?;
        let report = Report { by, reason: reason.into(), at_ms, about, account };
        self.tables.put(
            Table::Reports,
            &[*account_entry.id.0.as_bytes(), *id.0.as_bytes()].concat(),
            &report,
        );
        Ok(Ok(()))
    }

    fn other_character(&self, account_entry: &File, name: &Name) -> Result<Option<CharacterId>, StoreError> {
        let own = account_entry.characters()?;
        Ok(self.tables.named(name)?.filter(|id| !own.contains(id)))
    }
}
