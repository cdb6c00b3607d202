//! What operators do to characters, accounts, the gate and spawns, and what they can read of chat.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{AccountId, CharacterId, Digest, Move, Name, Place, SavedState, Secret, Spawn, ZoneId};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum AdminCommand {
    Character(CharacterId, CharacterAdminCommand),
    Account(AccountId, AccountAdminCommand),
    Gate(GateAdminCommand),
    /// Makes `spawn` what is in force under this id.
    Spawn {
        id: String,
        spawn: Option<(ZoneId, Spawn)>,
        /// False if that is just what the world's files say, so that they have the last word again.
        overrides_files: bool,
    },
    /// Stores or removes the hash of an admin token.
    Token {
        name: String,
        hash: Option<Digest>,
    },
    /// Notes which world the data belongs to.
    World {
        identity: String,
    },
    /// Adds to the running time by which guests expire.
    CountUptime {
        length_ms: u64,
    },
    /// Deletes those of these guests that have still not logged in since the uptime was this.
    Expire {
        guests: Vec<AccountId>,
        since_uptime_ms: u64,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum CharacterAdminCommand {
    Kick {
        reason: String,
    },
    Follow,
    /// The same place twice: for a character that is online, and for one that is only stored.
    Teleport(Place, SavedState),
    Items {
        verb: String,
        /// The version of the inventory that the moves need, if they fill its stacks.
        version: Option<u64>,
        moves: Vec<Move>,
    },
    Rename(Name),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum AccountAdminCommand {
    /// A time in the past lifts it. One that would only shorten it is refused, and so is such a ban.
    Mute {
        until_ms: u64,
    },
    Ban {
        until_ms: u64,
        reason: String,
    },
    Staff(bool),
    Password {
        hash: Secret,
    },
    DismissReports,
    Delete,
}

impl AccountAdminCommand {
    /// The last moment that JavaScript can show as a date.
    pub const FOR_GOOD_MS: u64 = 8_640_000_000_000_000;
}

/// A change to who is let in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum GateAdminCommand {
    /// With the message for everyone else.
    StaffOnly(Option<String>),
    RequireInvites(bool),
    RequireVersion {
        least: u32,
        message: String,
    },
    Invite {
        name: String,
        code: Digest,
        uses: u32,
    },
    RevokeInvite {
        name: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChatLine {
    pub at_ms: u64,
    pub from: Arc<str>,
    pub channel: Cow<'static, str>,
    /// Empty except for a whisper.
    pub to: String,
    pub text: Arc<str>,
}
