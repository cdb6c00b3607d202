//! Admin tokens. Only their hashes are stored, except that the first is also left in a file for its owner.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::sync::PoisonError;
use std::time::Duration;

use tempfile::NamedTempFile;
use tracing::info;

use super::Operator;
use super::OperatorError::{self, Invalid};
use super::node_request::NodeRequest;
use crate::actors::random_bytes;
use crate::model::{AdminCommand, Digest, Secret};
use crate::store::{StoreError, TOKEN_FILE};

const READ_EVERY: Duration = Duration::from_secs(2);

/// Each token's hash, by its name.
pub type Tokens = BTreeMap<String, Vec<u8>>;

impl Operator {
    /// Makes the first token anew if its file is missing, which is how an owner who is locked out gets back in.
    ///
    /// Each node has one of its own. A restore cannot reach its file, so it is also made anew if it no longer works.
    pub(super) fn ensure_token(&self) -> Result<(), OperatorError> {
        let (data, cluster) = (&self.config.data, &self.config.cluster);
        self.read_tokens()?;
        let path = data.join(TOKEN_FILE);
        let works =
            || fs::read_to_string(&path).is_ok_and(|token| self.name_of_token(token.trim()).is_some());
        if path.exists() && (cluster.is_none() || works()) {
            return Ok(());
        }
        let name = cluster.as_ref().map_or("first".into(), |cluster| format!("node-{}", cluster.node));
        let token = self.issue_token(&name)?;
        let write = || {
            let mut file = NamedTempFile::new_in(data)?;
            writeln!(file, "{token}")?;
            file.as_file().sync_all()?;
            Ok(file.persist(&path).map(drop)?)
        };
        write().map_err(|error| StoreError::Io(data.into(), error))?;
        info!(file = %path.display(), "made the first admin token");
        Ok(())
    }

    /// As last read, so that a request never waits for the database to be let in or refused.
    pub(crate) fn tokens(&self) -> Tokens {
        self.tokens.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn read_tokens(&self) -> Result<(), OperatorError> {
        let _in_order = self.reading_tokens.lock().unwrap_or_else(PoisonError::into_inner);
        let stored = self.books()?.tokens()?;
        *self.tokens.lock().unwrap_or_else(PoisonError::into_inner) = stored;
        Ok(())
    }

    /// Every node is told of a change at once. This is for when that is lost.
    pub(super) async fn keep_reading_tokens(self) {
        loop {
            tokio::time::sleep(READ_EVERY).await;
            let operator = self.clone();
            tokio::task::spawn_blocking(move || operator.read_tokens()).await.ok();
        }
    }

    /// Hashes are compared, so the time that this takes tells nothing about a token.
    pub(crate) fn name_of_token(&self, token: &str) -> Option<String> {
        let shown = hash(token);
        self.tokens().into_iter().find(|(_, hash)| *hash == shown).map(|(name, _)| name)
    }

    pub(super) fn create_token(&self, name: &str) -> Result<String, OperatorError> {
        check_label(name)?;
        if self.tokens().contains_key(name) {
            return Err(Invalid(format!("a token is already named {name:?}")));
        }
        self.issue_token(name)
    }

    pub(super) fn revoke_token(&self, name: &str) -> Result<(), OperatorError> {
        match self.tokens() {
            tokens if !tokens.contains_key(name) => Err(Invalid(format!("no token is named {name:?}"))),
            tokens if tokens.len() == 1 => {
                Err(Invalid(format!("{name:?} is the last token; create another first")))
            }
            _ => self.set_token(name, None),
        }
    }

    fn issue_token(&self, name: &str) -> Result<String, OperatorError> {
        let token = Secret::random(random_bytes());
        self.set_token(name, Some(token.digest())).map(|()| token.0)
    }

    fn set_token(&self, name: &str, hash: Option<Digest>) -> Result<(), OperatorError> {
        self.admin_command(name, "", AdminCommand::Token { name: name.into(), hash })?;
        self.ask::<()>(self.nodes(), &NodeRequest::ReadTokens);
        Ok(())
    }
}

/// For the name of a token or an invite.
pub(super) fn check_label(name: &str) -> Result<(), OperatorError> {
    let is_plain = (1..=32).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if is_plain {
        Ok(())
    } else {
        Err(Invalid(format!("{name:?} must be 1 to 32 letters, digits, dots, dashes or underscores")))
    }
}

fn hash(token: &str) -> Digest {
    Secret(token.into()).digest()
}
