//! What operators do to accounts and invites.

use uuid::Uuid;

use super::Operator;
use super::OperatorError::{self, Invalid};
use super::tokens::check_label;
use crate::actors::random_bytes;
use crate::auth::Hasher;
use crate::model::{AccountAdminCommand, AccountId, AdminCommand, GateAdminCommand, Name, Secret};

impl Operator {
    /// `player` is the account's name or UUID, or the name of any of its characters.
    pub(super) fn command_account(
        &self,
        player: &str,
        by: &str,
        admin_command: AccountAdminCommand,
    ) -> Result<(), OperatorError> {
        let account =
            self.books()?.account(&Name::stored(player))?.or(Uuid::try_parse(player).ok().map(AccountId));
        let account =
            account.ok_or_else(|| Invalid(format!("no account or character is named {player:?}")))?;
        self.admin_command(player, by, AdminCommand::Account(account, admin_command))
    }

    /// The server makes the password up, so that none is ever in a request or its log.
    pub(super) fn reset_password(&self, player: &str, by: &str) -> Result<String, OperatorError> {
        let password = short_secret();
        let hash = Hasher::default().hash(&password, &random_bytes());
        self.command_account(player, by, AccountAdminCommand::Password { hash }).map(|()| password.0)
    }

    pub(super) fn create_invite(&self, name: &str, by: &str, uses: u32) -> Result<String, OperatorError> {
        check_label(name)?;
        if uses == 0 {
            return Err(Invalid("an invite has at least 1 use".into()));
        }
        let code = short_secret();
        let invite = GateAdminCommand::Invite { name: name.into(), code: code.digest(), uses };
        self.admin_command(name, by, AdminCommand::Gate(invite)).map(|()| code.0)
    }

    /// The account is also listed beside the backups, so that restoring one does not bring it back.
    pub(super) fn delete_account(&self, player: &str, by: &str) -> Result<(), OperatorError> {
        self.command_account(player, by, AccountAdminCommand::Delete)?;
        self.list_erasures().map_err(|error| {
            OperatorError::Storage(format!("the account is erased, but not listed for restores: {error}"))
        })
    }
}

/// 80 random bits, for a person to type.
fn short_secret() -> Secret {
    Secret(Secret::random(random_bytes()).0[..20].into())
}
