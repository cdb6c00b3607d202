//! What operators do to characters, accounts and the gate, and what they can read of chat.

use std::sync::Arc;

use serde::Serialize;

use super::{AccountId, CharacterId, Digest, Move, Name, Place, Secret, Standing};

#[derive(Clone, Debug)]
pub enum Decree {
    Character(CharacterId, CharacterDecree),
    Account(AccountId, AccountDecree),
    Gate(GateDecree),
    /// Deletes those of these guests that have still not logged in since this time.
    Expire {
        guests: Vec<AccountId>,
        since_ms: u64,
    },
}

#[derive(Clone, Debug)]
pub enum CharacterDecree {
    Kick {
        reason: String,
    },
    Follow,
    /// The same place twice: for a character that is online, and for one that is only stored.
    Teleport(Place, Standing),
    Items {
        verb: &'static str,
        moves: Vec<Move>,
    },
    Rename(Name),
}

#[derive(Clone, Debug)]
pub enum AccountDecree {
    /// A time in the past lifts it.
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

impl AccountDecree {
    /// The last moment that JavaScript can show as a date.
    pub const FOR_GOOD_MS: u64 = 8_640_000_000_000_000;
}

/// A change to who is let in.
#[derive(Clone, Debug)]
pub enum GateDecree {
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

#[derive(Clone, Debug, Serialize)]
pub struct ChatLine {
    pub at_ms: u64,
    pub from: Arc<str>,
    pub channel: &'static str,
    /// Empty except for a whisper.
    pub to: String,
    pub text: Arc<str>,
}
