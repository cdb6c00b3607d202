//! Calls: requests from outside the game, which run `on.call` once for each idempotency key.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use thiserror::Error;

use super::{Digest, Json};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CallId {
    pub name: Arc<str>,
    pub idempotency_key: Arc<str>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub id: CallId,
    /// The value with its keys sorted and no spaces, so that equal values have equal text.
    pub value: Option<Json>,
}

impl Call {
    pub fn value_digest(&self) -> Digest {
        Sha256::digest(self.value.as_deref().unwrap_or_default()).into()
    }
}

/// What is stored of a call that has been made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallAnswer {
    /// Tells a repeat of the call from another call that reuses its key.
    pub value_digest: Digest,
    pub result: Option<Json>,
}

/// What the hook returned, or why there is no result.
pub type CallResult = Result<Option<Json>, CallError>;

#[derive(Clone, Debug, PartialEq, Eq, Error, Serialize, Deserialize)]
pub enum CallError {
    #[error("no script has an `on.call` of that name")]
    Unknown,
    #[error("this Idempotency-Key has been used for a call with another value")]
    KeyReused,
    #[error("the script has failed, so nothing has changed: {0}")]
    Failed(String),
    #[error(
        "the call got no answer, and may or may not have been made; repeat it with the same Idempotency-Key"
    )]
    Unavailable,
}
