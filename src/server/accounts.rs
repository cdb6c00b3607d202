//! What operators do to accounts and invites, and the expiry of guests.

use std::time::Duration;

use tracing::{error, info};
use uuid::Uuid;

use super::Operator;
use super::OperatorError::{self, Invalid};
use super::tokens::check_label;
use crate::actors::random_bytes;
use crate::model::{AccountDecree, AccountId, Decree, GateDecree, Name, Secret};
use crate::porter::Hasher;

/// Other commits get their turn after this many.
const EXPIRED_PER_COMMIT: usize = 100;
const SWEEP_MS: u64 = 3_600_000;

impl Operator {
    /// `player` is the account's name or UUID, or the name of any of its characters.
    pub(super) fn rule_on_account(
        &self,
        player: &str,
        by: &str,
        decree: AccountDecree,
    ) -> Result<(), OperatorError> {
        let account =
            self.books()?.account(&Name::stored(player))?.or(Uuid::try_parse(player).ok().map(AccountId));
        let account =
            account.ok_or_else(|| Invalid(format!("no account or character is named {player:?}")))?;
        self.decree(player, by, Decree::Account(account, decree))
    }

    /// The server makes the password up, so that none is ever in a request or its log.
    pub(super) fn reset_password(&self, player: &str, by: &str) -> Result<String, OperatorError> {
        let password = short_secret();
        let hash = Hasher::default().hash(&password, &random_bytes());
        self.rule_on_account(player, by, AccountDecree::Password { hash }).map(|()| password.0)
    }

    pub(super) fn create_invite(&self, name: &str, by: &str, uses: u32) -> Result<String, OperatorError> {
        check_label(name)?;
        if uses == 0 {
            return Err(Invalid("an invite has at least 1 use".into()));
        }
        let code = short_secret();
        let invite = GateDecree::Invite { name: name.into(), code: code.digest(), uses };
        self.decree(name, by, Decree::Gate(invite)).map(|()| code.0)
    }

    /// The first sweep waits like any other, which leaves time to change the setting after a long stop.
    pub(super) async fn keep_expiring_guests(self) {
        let life_ms = self.world().accounts.guest_life_ms();
        loop {
            tokio::time::sleep(Duration::from_millis(life_ms.unwrap_or(SWEEP_MS).clamp(1000, SWEEP_MS)))
                .await;
            let since_ms = life_ms.map_or(0, |life_ms| self.router.clock().now_ms().saturating_sub(life_ms));
            let operator = self.clone();
            if self.is_in_charge()
                && let Ok(Err(error)) =
                    tokio::task::spawn_blocking(move || operator.expire_guests(since_ms)).await
            {
                error!(%error, "cannot expire guests");
            }
        }
    }

    fn expire_guests(&self, since_ms: u64) -> Result<(), OperatorError> {
        let (books, mut deleted) = (self.books()?, 0);
        for guests in books.abandoned_guests(since_ms)?.chunks(EXPIRED_PER_COMMIT) {
            self.decree("", "", Decree::Expire { guests: guests.into(), since_ms })?;
            deleted += guests.iter().filter(|id| books.has_account(**id).is_ok_and(|has| !has)).count();
        }
        if deleted > 0 {
            info!(accounts = deleted, "guests expired");
        }
        Ok(())
    }
}

/// 80 random bits, for a person to type.
fn short_secret() -> Secret {
    Secret(Secret::random(random_bytes()).0[..20].into())
}
