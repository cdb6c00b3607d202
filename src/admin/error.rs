//! Why an operator's request fails, and the checks of its text that several services share.

use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::store::StoreError;

/// Why an operator's change was not made.
#[derive(Clone, Debug, PartialEq, Eq, Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum OperatorError {
    /// The request is wrong. The text says what was found, and what would be right.
    #[error("{0}")]
    Invalid(String),
    /// The disk, the database, the stored data or another node is at fault.
    #[error("{0}")]
    Storage(String),
    /// The server is no longer running.
    #[error("the server has stopped")]
    Stopped,
}

impl From<StoreError> for OperatorError {
    fn from(error: StoreError) -> Self {
        Self::Storage(error.to_string())
    }
}

pub fn check_length(what: &str, text: &str, max_bytes: usize) -> Result<(), OperatorError> {
    match text.len() {
        length if (1..=max_bytes).contains(&length) => Ok(()),
        length => {
            Err(OperatorError::Invalid(format!("{what} has {length} bytes; it must have 1 to {max_bytes}")))
        }
    }
}

/// Checks the name of a token or an invite.
pub fn check_token_or_invite_name(name: &str) -> Result<(), OperatorError> {
    let is_plain = (1..=32).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if is_plain {
        Ok(())
    } else {
        Err(OperatorError::Invalid(format!(
            "{name:?} must be 1 to 32 letters, digits, dots, dashes or underscores"
        )))
    }
}
