//! Admin tokens. Only their hashes are stored, except that the first is also left in a file for its owner.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use tempfile::NamedTempFile;
use tracing::info;

use super::Operator;
use super::OperatorError::{self, Invalid};
use crate::actors::random_bytes;
use crate::audit::Books;
use crate::model::Secret;
use crate::store::{Store, StoreError, TOKEN_FILE};

const FIRST: &str = "first";

/// Each token's hash, by its name.
pub struct Tokens(Mutex<BTreeMap<String, Vec<u8>>>);

impl Tokens {
    /// Makes the first token anew if its file is missing, which is how an owner who is locked out gets back in.
    pub fn load(store: &mut dyn Store, data: &Path) -> Result<Self, StoreError> {
        let path = data.join(TOKEN_FILE);
        if !path.exists() {
            let token = generate();
            store.set_token(FIRST, Some(hash(&token)))?;
            let write = || {
                let mut file = NamedTempFile::new_in(data)?;
                writeln!(file, "{token}")?;
                file.as_file().sync_all()?;
                Ok(file.persist(&path).map(drop)?)
            };
            write().map_err(|error| StoreError::Io(data.into(), error))?;
            info!(file = %path.display(), "made the first admin token");
        }
        Books::on(store.share()).tokens().map(|tokens| Self(tokens.into()))
    }

    /// Hashes are compared, so the time that this takes tells nothing about a token.
    pub fn name_of(&self, token: &str) -> Option<String> {
        let shown = hash(token);
        self.lock().iter().find(|(_, hash)| **hash == shown).map(|(name, _)| name.clone())
    }

    pub fn names(&self) -> Vec<String> {
        self.lock().keys().cloned().collect()
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<String, Vec<u8>>> {
        self.0.lock().expect("nothing panics while it holds the lock")
    }
}

impl Operator {
    pub(super) fn create_token(&self, name: &str) -> Result<String, OperatorError> {
        check_label(name)?;
        if self.tokens.lock().contains_key(name) {
            return Err(Invalid(format!("a token is already named {name:?}")));
        }
        let token = generate();
        self.set_token(name, Some(hash(&token))).map(|()| token)
    }

    pub(super) fn revoke_token(&self, name: &str) -> Result<(), OperatorError> {
        match self.tokens.names() {
            names if !names.iter().any(|known| known == name) => {
                Err(Invalid(format!("no token is named {name:?}")))
            }
            names if names.len() == 1 => {
                Err(Invalid(format!("{name:?} is the last token; create another first")))
            }
            _ => self.set_token(name, None),
        }
    }

    /// The copy in memory changes on the store's thread, so that it follows the same order.
    fn set_token(&self, name: &str, hash: Option<Vec<u8>>) -> Result<(), OperatorError> {
        let (name, tokens) = (name.to_owned(), self.tokens.clone());
        self.with_store(move |store| {
            store.set_token(&name, hash.clone())?;
            let mut tokens = tokens.lock();
            tokens.remove(&name);
            tokens.extend(hash.map(|hash| (name, hash)));
            Ok(((), Vec::new()))
        })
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

fn generate() -> String {
    Secret::random(random_bytes()).0
}

fn hash(token: &str) -> Vec<u8> {
    Secret(token.into()).digest().into()
}
