//! Accounts, their credentials, and the changes that their owners can ask for.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use uuid::Uuid;

use super::{AccountId, Name, SessionId, Values};

/// A SHA-256 hash.
pub type Digest = [u8; 32];

/// Text that must not reach a log, and is stored only as a hash.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret(pub String);

impl Secret {
    /// The length of the secrets that the server generates.
    pub const BYTES: usize = 32;

    pub fn random(bits: [u8; 16]) -> Self {
        Self(Uuid::from_bytes(bits).simple().to_string())
    }

    /// Hashes the secret. This fast hash is enough for random bits, but not for a password.
    pub fn digest(&self) -> Digest {
        Sha256::digest(&self.0).into()
    }

    pub fn is_valid_password(&self) -> bool {
        self.0.chars().count() >= 8 && self.0.len() <= 256
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret")
    }
}

/// Identifies one request of a session, so that a late answer to an earlier request is not mistaken for its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestId(pub Uuid);

/// Proof of identity, which the store compares with an account. The authenticator has already done any slow checks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Credential {
    Secret(Digest),
    /// The stored hash that a password was found to match, or the hash of a new password.
    Password(Secret),
    /// The subject of a token from the login service.
    Subject(String),
    /// The name alone, which is all that the l2unity protocol has.
    L2unityName,
    ZelandsId(Digest),
    Ticket(AuthTicket),
}

/// Proof that a session has authenticated since the account's password last changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuthTicket {
    pub account: AccountId,
    pub generation: u64,
}

/// An account as its owner's session knows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub ticket: AuthTicket,
    pub name: String,
    pub kind: AccountKind,
    /// The account's characters, with the last one played first.
    pub characters: Vec<CharacterSummary>,
    /// The names of the characters whose chat the account ignores.
    pub ignored: Vec<Arc<str>>,
    pub muted_until_ms: u64,
}

impl Account {
    pub const MAX_IGNORED: usize = 100;
    pub const MAX_REPORTS: usize = 20;
    pub const MAX_SUBJECT_BYTES: usize = 255;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AccountKind {
    Guest,
    Password,
    Token,
}

/// A character as the character selection shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CharacterSummary {
    pub name: String,
    pub class: String,
    pub appearance: Values<i32>,
    pub experience: u64,
}

/// A session's request to change its account. The request is resent until it is answered, and the first answer
/// counts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AccountUpdate {
    pub request_id: RequestId,
    pub session: SessionId,
    pub ticket: AuthTicket,
    pub at_ms: u64,
    pub change: AccountChange,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AccountChange {
    /// Sets the password. `secret` replaces all the secrets that the account had.
    Password {
        hash: Secret,
        secret: Digest,
    },
    DeleteCharacter(Name),
    Ignore(Name),
    Unignore(Name),
    Report {
        about: Name,
        reason: String,
    },
}

/// A request for the authenticator to turn a password or a token into a [`Credential`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AuthRequest {
    pub request_id: RequestId,
    pub session: SessionId,
    pub address: IpAddr,
    pub auth_check: AuthCheck,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum AuthCheck {
    Password {
        name: Name,
        password: Secret,
        signs_up: bool,
    },
    /// A change of password. `old` is checked only if the account has a password.
    NewPassword {
        account: AccountId,
        old: Secret,
        new: Secret,
    },
    Token(Secret),
}
