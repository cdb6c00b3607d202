//! The changes that players make to their own accounts.

use super::accounts::File;
use super::records::{Identity, Ignored, Report};
use super::tables::{Backend, Table};
use super::{Decided, Done, KeyValueStore, StoreError};
use crate::model::{
    Account, AccountChange, CharacterId, Chore, CloseReason, Digest, Mail, Name, Refusal, Secret, ToSession,
};

type Changed = Decided<(), Refusal>;

impl<B: Backend> KeyValueStore<B> {
    pub(super) fn chore(&mut self, chore: Chore, mail: &mut Vec<Mail>) -> Done {
        let outcome = match self.tables.file(chore.pass.account)? {
            Some(mut file) => match self.change(&mut file, &chore, mail)? {
                Ok(()) => Ok(self.tables.describe(&file)?.into()),
                Err(refusal) => Err(refusal),
            },
            None => Err(Refusal::NotLoggedIn),
        };
        mail.push(Mail::Session(chore.session, ToSession::Chore(chore.ticket, outcome)));
        Ok(())
    }

    fn change(&mut self, file: &mut File, chore: &Chore, mail: &mut Vec<Mail>) -> Changed {
        match &chore.change {
            // A repeat, whose first copy has outdated its pass.
            AccountChange::Password { hash, .. } if file.password().as_ref() == Some(hash) => Ok(Ok(())),
            _ if !file.honours(chore.pass, chore.at_ms) => Ok(Err(Refusal::NotLoggedIn)),
            AccountChange::Password { hash, secret } => self.set_password(file, hash, *secret, chore, mail),
            AccountChange::DeleteCharacter(name) => self.retire(file, name, chore.at_ms, mail),
            AccountChange::Ignore(name) => self.ignore(file, name, true, mail),
            AccountChange::Unignore(name) => self.ignore(file, name, false, mail),
            AccountChange::Report { about, reason } => self.report(file, about, reason, chore.at_ms),
        }
    }

    fn set_password(
        &mut self,
        file: &mut File,
        hash: &Secret,
        secret: Digest,
        chore: &Chore,
        mail: &mut Vec<Mail>,
    ) -> Changed {
        if !file.set_password(hash.clone()) {
            return Ok(Err(Refusal::NoPassword));
        }
        file.remember(secret, chore.at_ms);
        self.tables.put_file(file);
        self.close_sessions(file, Some(chore.session), &CloseReason::Revoked, mail).map(Ok)
    }

    fn retire(&mut self, file: &mut File, name: &Name, at_ms: u64, mail: &mut Vec<Mail>) -> Changed {
        let own = file.characters()?;
        let Some(id) = self.tables.named(name)?.filter(|id| own.contains(id)) else {
            return Ok(Err(Refusal::NotYours));
        };
        if self.entry(id)?.owner.session.is_some() {
            return Ok(Err(Refusal::InPlay));
        }
        file.record.characters.retain(|other| other != id.0.as_bytes());
        self.tables.put_file(file);
        self.delete_character(id, &format!("account {}", file.id.0), at_ms, mail).map(Ok)
    }

    fn ignore(&mut self, file: &File, name: &Name, is_ignored: bool, mail: &mut Vec<Mail>) -> Changed {
        let Some(id) = self.stranger(file, name)? else { return Ok(Err(Refusal::UnknownName)) };
        let others = self.tables.ignored(file.id)?.into_iter().map(|(id, _)| id).filter(|other| *other != id);
        let characters: Vec<_> = others.chain(is_ignored.then_some(id)).map(|id| id.0.into()).collect();
        if characters.len() > Account::MAX_IGNORED {
            return Ok(Err(Refusal::ListFull));
        }
        self.tables.put(Table::Ignored, file.id.0.as_bytes(), &Ignored { characters });
        self.tell_ignored(file, mail).map(Ok)
    }

    /// An account has one report about a character: its latest. Deleting the character does not close it.
    fn report(&mut self, file: &File, about: &Name, reason: &str, at_ms: u64) -> Changed {
        let Some(id) = self.stranger(file, about)? else { return Ok(Err(Refusal::UnknownName)) };
        let reports = self.tables.under::<Report>(Table::Reports, file.id.0.as_bytes())?;
        let others = reports.keys().filter(|about| *about != id.0.as_bytes()).count();
        if others >= Account::MAX_REPORTS {
            return Ok(Err(Refusal::ListFull));
        }
        let Account { name, characters, .. } = self.tables.describe(file)?;
        let by = characters.into_iter().next().map_or(name, |character| character.name);
        let Identity { name: about, account, .. } =
            self.tables.require(Table::Identities, id.0.as_bytes())?;
        let report = Report { by, reason: reason.into(), at_ms, about, account };
        self.tables.put(Table::Reports, &[*file.id.0.as_bytes(), *id.0.as_bytes()].concat(), &report);
        Ok(Ok(()))
    }

    fn stranger(&self, file: &File, name: &Name) -> Result<Option<CharacterId>, StoreError> {
        let own = file.characters()?;
        Ok(self.tables.named(name)?.filter(|id| !own.contains(id)))
    }
}
