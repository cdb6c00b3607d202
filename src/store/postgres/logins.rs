//! Takes back what a login has written, if its client was told to try again while PostgreSQL hung on the commit.

use super::Postgres;
use crate::model::{
    AccountDecree, AccountId, Credential, Decree, Login, Mail, Name, SessionId, Ticket, ToStore,
};
use crate::store::{KeyValueStore, Store, StoreError};

/// What a login may be about to write, that would stand in the way of the client's next try.
pub struct LoginUndo {
    pub ticket: Ticket,
    pub session: SessionId,
    /// It may create a guest whose secret only its answer tells.
    pub creates_guest: bool,
    /// The account of which it may take a character, if its session has none yet.
    takes_from: Option<Name>,
    at_ms: u64,
}

impl KeyValueStore<Postgres> {
    /// Comes before the login. A repeat of one that has been answered has nothing to undo.
    pub fn plan_undo(&self, login: &Login) -> Result<LoginUndo, StoreError> {
        let has_untold_secret =
            matches!(&login.sign_up, Ok(own @ Some(Credential::Secret(_))) if *own != login.shown);
        let is_repeat = self.tables.file(AccountId(login.ticket.0))?.is_some();
        let file = login.name.as_ref().map_or(Ok(None), |name| self.tables.file_named(name))?;
        let sessions = file.as_ref().map_or(Ok(Vec::new()), |file| self.sessions(file))?;
        Ok(LoginUndo {
            ticket: login.ticket,
            session: login.session,
            creates_guest: has_untold_secret && !is_repeat && file.is_none(),
            takes_from: login.name.clone().filter(|_| !sessions.contains(&login.session)),
            at_ms: login.at_ms,
        })
    }

    /// Must come before any later login. It changes nothing if the login was never committed.
    pub fn undo(&mut self, undo: &LoginUndo) -> Result<Vec<Mail>, StoreError> {
        if undo.creates_guest {
            let delete = Decree::Account(AccountId(undo.ticket.0), AccountDecree::Delete);
            return Ok(self.decree(delete, "refused login", undo.at_ms)?.1);
        }
        let file = undo.takes_from.as_ref().map_or(Ok(None), |name| self.tables.file_named(name))?;
        let mut releases = Vec::new();
        for character in file.map_or(Ok(Vec::new()), |file| file.characters())? {
            if self.entry(character)?.owner.session == Some(undo.session) {
                releases.push(ToStore::Abandon { character, session: undo.session });
            }
        }
        self.execute(releases)
    }
}
