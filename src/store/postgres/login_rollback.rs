//! Undoes what a login has written, if its client was told to try again while PostgreSQL hung on the commit.

use super::Postgres;
use crate::model::{
    AccountAdminCommand, AccountId, AdminCommand, Credential, Envelope, Login, Name, RequestId, SessionId,
    ToStore,
};
use crate::store::{KeyValueStore, Store, StoreError, accounts, names};

/// What a login may be about to write, that would stand in the way of the client's next try.
pub struct LoginRollback {
    pub request_id: RequestId,
    pub session: SessionId,
    /// Whether the login may create a guest whose secret is only in the login's answer.
    pub creates_guest: bool,
    /// The name of the account from which the login may take a character, if its session has none yet.
    takeover_account_name: Option<Name>,
    at_ms: u64,
}

impl LoginRollback {
    /// Notes what a login may write, and must be called before the login. A repeat of an answered login has nothing to
    /// undo.
    pub fn plan(store: &KeyValueStore<Postgres>, login: &Login) -> Result<Self, StoreError> {
        let has_server_made_secret =
            matches!(&login.sign_up, Ok(own @ Some(Credential::Secret(_))) if *own != login.credential);
        let is_repeat = accounts::get(&store.tables, AccountId(login.request_id.0))?.is_some();
        let account =
            login.name.as_ref().map_or(Ok(None), |name| names::find_account(&store.tables, name))?;
        let sessions = account
            .as_ref()
            .map_or(Ok(Vec::new()), |account| store.characters.sessions(&store.tables, account))?;
        Ok(Self {
            request_id: login.request_id,
            session: login.session,
            creates_guest: has_server_made_secret && !is_repeat && account.is_none(),
            takeover_account_name: login.name.clone().filter(|_| !sessions.contains(&login.session)),
            at_ms: login.at_ms,
        })
    }

    /// Undoes a login, and must be called before any later login. Nothing changes if the login was never committed.
    pub fn apply(&self, store: &mut KeyValueStore<Postgres>) -> Result<Vec<Envelope>, StoreError> {
        if self.creates_guest {
            let delete = AdminCommand::Account(AccountId(self.request_id.0), AccountAdminCommand::Delete);
            return Ok(store.admin_command(delete, "refused login", self.at_ms)?.1);
        }
        let account = self
            .takeover_account_name
            .as_ref()
            .map_or(Ok(None), |name| names::find_account(&store.tables, name))?;
        let mut releases = Vec::new();
        for character in account.map_or(Ok(Vec::new()), |account| account.characters())? {
            if store.characters.entry(&store.tables, character)?.owner.session == Some(self.session) {
                releases.push(ToStore::Abandon { character, session: self.session });
            }
        }
        store.execute(releases)
    }
}
