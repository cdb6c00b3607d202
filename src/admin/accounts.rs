//! Moderation of accounts, and invites.

use std::sync::Arc;

use uuid::Uuid;

use super::OperatorError::{self, Invalid};
use super::backups::BackupWriter;
use super::error::check_token_or_invite_name;
use super::store_client::StoreClient;
use crate::actors::{Router, random_bytes};
use crate::auth::Argon2Hasher;
use crate::model::{AccountAdminCommand, AccountId, AdminCommand, LoginPolicyCommand, Name, Secret};

pub struct Accounts {
    store: StoreClient,
    backups: Arc<BackupWriter>,
}

impl Accounts {
    pub fn new(router: &Router, backups: Arc<BackupWriter>) -> Self {
        Self { store: StoreClient::new(router), backups }
    }

    /// Runs a command on an account. `player` is the account's name or UUID, or the name of any of its characters.
    pub fn command(
        &self,
        player: &str,
        issuer: &str,
        command: AccountAdminCommand,
    ) -> Result<(), OperatorError> {
        let account = self
            .store
            .lookup()?
            .find_account(&Name::stored(player))?
            .or(Uuid::try_parse(player).ok().map(AccountId));
        let account =
            account.ok_or_else(|| Invalid(format!("no account or character is named {player:?}")))?;
        self.store.command(player, issuer, AdminCommand::Account(account, command))
    }

    /// Sets and returns a random password. The server chooses it, so that no password is in a request or the log.
    pub fn reset_password(&self, player: &str, issuer: &str) -> Result<String, OperatorError> {
        let password = short_secret();
        let hash = Argon2Hasher::default().hash(&password, &random_bytes());
        self.command(player, issuer, AccountAdminCommand::Password { hash })?;
        Ok(password.0)
    }

    pub fn create_invite(&self, name: &str, issuer: &str, uses: u32) -> Result<String, OperatorError> {
        check_token_or_invite_name(name)?;
        if uses == 0 {
            return Err(Invalid("an invite has at least 1 use".into()));
        }
        let code = short_secret();
        let invite = LoginPolicyCommand::Invite { name: name.into(), code: code.digest(), uses };
        self.store.command(name, issuer, AdminCommand::LoginPolicy(invite))?;
        Ok(code.0)
    }

    /// Erases an account, and lists it beside the backups, so that a restore does not bring it back.
    pub fn delete(&self, player: &str, issuer: &str) -> Result<(), OperatorError> {
        self.command(player, issuer, AccountAdminCommand::Delete)?;
        self.backups.update_erasure_list().map_err(|error| {
            OperatorError::Storage(format!("the account is erased, but not listed for restores: {error}"))
        })
    }
}

/// A secret of 80 random bits, short enough for a person to type.
fn short_secret() -> Secret {
    Secret(Secret::random(random_bytes()).0[..20].into())
}
