//! Operators' commands for characters, accounts, login restrictions and spawns.

use serde::{Deserialize, Serialize};

use super::{
    AccountId, CharacterId, Digest, Move, Name, Place, SavedState, Secret, SharedChanges, Spawn, ZoneId,
};

/// A change that an operator, or the server's own upkeep, asks the store to make.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum AdminCommand {
    Character(CharacterId, CharacterAdminCommand),
    Account(AccountId, AccountAdminCommand),
    LoginPolicy(LoginPolicyCommand),
    /// Sets or removes the spawn with this id.
    Spawn {
        id: String,
        spawn: Option<(ZoneId, Spawn)>,
        /// False if `spawn` is just what the world's files say, so that later changes to the files apply again.
        overrides_files: bool,
    },
    /// Stores or removes the hash of an admin token.
    Token {
        name: String,
        hash: Option<Digest>,
    },
    /// Stores or removes the hash of a token that can only make calls.
    CallToken {
        name: String,
        hash: Option<Digest>,
    },
    /// Sets or removes where a webhook's messages go.
    Webhook {
        name: String,
        endpoint: Option<WebhookEndpoint>,
    },
    /// Changes records or jobs, if the versions are current.
    Shared(SharedChanges),
    /// Records which world the data belongs to.
    World {
        identity: String,
    },
    /// Adds to the server's total uptime, by which guest accounts expire.
    CountUptime {
        length_ms: u64,
    },
    /// Deletes each of these guest accounts that has still not logged in since the uptime was `since_uptime_ms`.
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
    /// Logs every handover of the character.
    LogHandovers,
    /// Moves the character. The `Place` is used if it is online, and the `SavedState`, of the same place, if not.
    Teleport(Place, Box<SavedState>),
    Items {
        verb: String,
        /// The inventory version that the moves require, if they add to existing stacks.
        version: Option<u64>,
        moves: Vec<Move>,
    },
    Rename(Name),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum AccountAdminCommand {
    /// Mutes the account. A time in the past lifts the mute. A mute or a ban that would only shorten the current
    /// one is refused.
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
    /// The end of a permanent ban or mute: the last moment that JavaScript can show as a date.
    pub const FOREVER_MS: u64 = 8_640_000_000_000_000;
}

/// A change to who may log in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum LoginPolicyCommand {
    /// Admits only staff, and shows everyone else this message. `None` admits everyone again.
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
pub struct WebhookEndpoint {
    /// A secret, because the URL is often all that a service asks of a sender.
    pub url: Secret,
    /// The key that signs the messages.
    pub signing_key: [u8; 32],
}
