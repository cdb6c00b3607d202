//! Logins: authenticating an account, and taking ownership of one of its characters.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::{
    Account, AuthTicket, Character, CharacterId, Command, Credential, Digest, Entity, EntityId, Epoch,
    Inventory, Limit, Move, Name, PrivateState, RequestId, SavedState, Seq, SessionId, Text, ZoneId,
};

/// A session's request to the store to log in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Login {
    /// The id of the request, which also becomes the id of a new account.
    pub request_id: RequestId,
    pub session: SessionId,
    pub at_ms: u64,
    /// The name of the account or of one of its characters, unless `credential` finds the account by itself.
    pub name: Option<Name>,
    /// The credential that the client presented.
    pub credential: Option<Credential>,
    /// The credential for a new account, if it is to have one; or the reason why no account may be created.
    pub sign_up: Result<Option<Credential>, LoginRefusal>,
    pub invite: Option<Digest>,
    /// The hash of a secret that is to stand in for the password for a while.
    pub remember: Option<Digest>,
    /// The client's version; `None` in a protocol that does not send one.
    pub client_version: Option<u32>,
    /// The character to play; `None` only lists the characters.
    pub play: Option<CharacterSelection>,
}

/// Which character a login wants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CharacterSelection {
    /// The character to create, if the account has none of this name. Its id is new for each attempt.
    pub draft: Character,
    /// If there are any start points, the draft is created at the one that the world's rules choose.
    pub start_points: Vec<StartPoint>,
    /// Whether the character last played will do, if none has the name.
    pub accepts_last_played: bool,
    /// Why the draft cannot be created. This does not turn away a character that exists.
    pub draft_refusal: Option<LoginRefusal>,
    pub max_characters: u32,
    pub starting_items: Vec<Move>,
    /// The scripts' current data version, because a new character needs none of their migrations.
    pub script_data_version: u32,
    /// The least time since the character's last login during a fight, if that fight is still on. An earlier login
    /// goes unanswered until its session asks again.
    pub combat_login_interval_ms: u64,
    /// The session from which the character may be taken by force. Naming that session keeps a late repeat of the
    /// login from displacing the session that won.
    pub force: Option<SessionId>,
}

/// A place where a new character can start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StartPoint {
    pub zone: ZoneId,
    pub soft_cap: Option<u32>,
    pub saved_state: SavedState,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LoginOutcome {
    InLobby(Box<Account>),
    Granted(Box<CharacterGrant>),
    /// The player is still in the world, and now belongs to this session.
    TakenOver(Box<CharacterGrant>, Box<SessionHandoff>),
    /// The credential is right, but the given session holds the character.
    Held(SessionId),
    Refused(LoginRefusal),
}

/// The right to offer a character to a zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CharacterGrant {
    pub account: Account,
    pub character: Character,
    pub inventory: Arc<Inventory>,
    pub entity: EntityId,
    pub epoch: Epoch,
    /// Whether the character was taken from a zone. If not, the last offer was only slow, and cannot have harmed a
    /// zone.
    pub was_placed: bool,
}

/// A login that is waiting to take a character over from another session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PendingTakeover {
    pub session: SessionId,
    pub request_id: RequestId,
    /// The id of the client, if it is resuming by itself. Such a login never replaces another client's.
    pub resuming_client: Option<u64>,
}

/// All that a session knows of its player, for another session to continue from. The zone notices nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionHandoff {
    pub from: SessionId,
    /// The pass with which `from` logged in.
    pub ticket: AuthTicket,
    pub takeover: PendingTakeover,
    pub character: CharacterId,
    pub entity: Entity,
    pub state: Arc<PrivateState>,
    pub input_zone: ZoneId,
    pub last_seen_ms: u64,
    pub acknowledged: Seq,
    pub commands: Vec<Command>,
    pub last_notice: Seq,
}

/// Why a login failed. The connection stays open for another try.
#[derive(Clone, Debug, PartialEq, Error, Serialize, Deserialize)]
pub enum LoginRefusal {
    #[error("a name is 1 to {} visible characters, with single spaces only between them", Name::MAX_CHARS)]
    InvalidName,
    #[error("{}", .0.as_deref().unwrap_or("the game does not allow that name"))]
    NameDenied(Option<Text>),
    #[error("that name is taken; give its password or secret, or pick another")]
    NameTaken,
    #[error("that character is already connected")]
    AlreadyOnline,
    #[error("that character has logged in on another client")]
    Replaced,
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
