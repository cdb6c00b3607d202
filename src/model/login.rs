//! Proving an account, and taking one of its characters.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::{
    Account, Character, CharacterId, Command, Credential, Digest, Entity, EntityId, Epoch, Inventory, Limit,
    Move, Name, Pass, PrivateState, RequestId, SavedState, Seq, SessionId, ZoneId,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Login {
    /// A new account takes it as its id.
    pub request_id: RequestId,
    pub session: SessionId,
    pub at_ms: u64,
    /// That of the account or of one of its characters, unless `shown` finds the account by itself.
    pub name: Option<Name>,
    pub shown: Option<Credential>,
    /// What would prove a new account, if anything ever will; or why there is to be none.
    pub sign_up: Result<Option<Credential>, LoginRefusal>,
    pub invite: Option<Digest>,
    /// A secret that is to stand in for the password for a while.
    pub remember: Option<Digest>,
    /// `None` in a protocol that tells none.
    pub client_version: Option<u32>,
    /// `None` only lists the characters.
    pub play: Option<Play>,
}

/// Which character a login wants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Play {
    /// The account's character of this name, or else the one to create. Its id is new for each attempt.
    pub draft: Character,
    /// If there are any, the draft is created in the first that has room, or else in the least crowded.
    pub start_points: Vec<StartPoint>,
    /// Whether the character last played will do, if none has the name.
    pub takes_any: bool,
    /// Why the draft cannot be created. It is no reason to turn away a character that exists.
    pub objection: Option<LoginRefusal>,
    pub most_characters: u32,
    pub starting_items: Vec<Move>,
    /// A new character needs none of the scripts' migrations.
    pub data_version: u32,
    /// Take the character even if this session holds it. A late repeat then cannot uproot the session that won.
    pub force: Option<SessionId>,
}

/// A place for a new character.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StartPoint {
    pub zone: ZoneId,
    pub soft_cap: Option<u32>,
    pub saved_state: SavedState,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LoginOutcome {
    Listed(Box<Account>),
    Granted(Box<Grant>),
    /// The player is still in the world, and now this session's.
    TakenOver(Box<Grant>, Box<SessionHandoff>),
    /// The credential is right, but this session has the character.
    Held(SessionId),
    Refused(LoginRefusal),
}

/// The right to offer a character to a zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub account: Account,
    pub character: Character,
    pub inventory: Arc<Inventory>,
    pub entity: EntityId,
    pub epoch: Epoch,
    /// Whether it was taken from a zone. If not, the last offer was only slow, and can have harmed none.
    pub was_placed: bool,
}

/// A login that is waiting for a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PendingTakeover {
    pub session: SessionId,
    pub request_id: RequestId,
}

/// All that one session knows of its player, for another to go on from. The zone notices nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionHandoff {
    pub from: SessionId,
    /// With which `from` logged in.
    pub pass: Pass,
    pub takeover: PendingTakeover,
    pub character: CharacterId,
    pub entity: Entity,
    pub state: Arc<PrivateState>,
    pub inbox: ZoneId,
    pub shown_ms: u64,
    pub acknowledged: Seq,
    pub commands: Vec<Command>,
    pub heard: Seq,
}

/// Why a login failed. The connection stays open for another try.
#[derive(Clone, Debug, PartialEq, Eq, Error, Serialize, Deserialize)]
pub enum LoginRefusal {
    #[error("a name is 1 to {} visible characters, with single spaces only between them", Name::MAX_CHARS)]
    InvalidName,
    #[error("that name is taken; give its password or secret, or pick another")]
    NameTaken,
    #[error("that character is already connected")]
    AlreadyOnline,
    #[error("this connection is logged in already")]
    AlreadyLoggedIn,
    #[error("log in first")]
    NotLoggedIn,
    #[error("this account is banned{}: {reason}", minutes.map(|it| format!(" for another {it} min")).unwrap_or_default())]
    Banned { reason: String, minutes: Option<u64> },
    #[error("{0}")]
    InvalidChoice(String),
    #[error("the name or the password is wrong")]
    WrongPassword,
    #[error("a password has at least 8 characters, and at most 256 bytes")]
    WeakPassword,
    #[error("the token is not valid: {0}")]
    InvalidToken(String),
    #[error("this server takes no new guests; sign up for an account")]
    NoGuests,
    #[error("a new account needs an invite code that is still valid")]
    NoInvite,
    #[error("only staff can log in just now: {0}")]
    StaffOnly(String),
    #[error("version {least} or later of the game is needed: {message}")]
    OldClient { least: u32, message: String },
    #[error("an account has at most {0} characters")]
    TooManyCharacters(u32),
    #[error("the server cannot reach its database just now; try again")]
    Unavailable,
    #[error(transparent)]
    Limit(#[from] Limit),
}
