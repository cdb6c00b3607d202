//! The reasons for which a connection ends.

use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::Limit;

/// Why a connection ended.
#[derive(Clone, Debug, PartialEq, Eq, Error, Serialize, Deserialize)]
pub enum CloseReason {
    #[error("the client left")]
    Left,
    #[error("the client logged out")]
    LoggedOut,
    #[error("the connection failed: {0}")]
    Broken(String),
    #[error("malformed frame: {0}")]
    Malformed(String),
    #[error(
        "this server speaks protocol version {supported}, not {asked}: the {} is too old",
        if .asked < .supported { "client" } else { "server" }
    )]
    Version { asked: u32, supported: u32 },
    #[error("nothing was received for {0} s")]
    Idle(u32),
    #[error(transparent)]
    Limit(Limit),
    #[error("this login has ended: the account's password was changed, or it is banned or deleted")]
    Revoked,
    #[error("the character logged in on another connection")]
    Replaced,
    #[error("the client's position stayed apart from the server's")]
    Desynchronized,
    #[error("the character was teleported, and this protocol must log in again to follow")]
    Teleported,
    #[error("the server is stopping")]
    Stopping,
    #[error("an operator removed you: {0}")]
    Kicked(String),
}

impl CloseReason {
    /// Whether the network may be to blame, so that the client may soon be back.
    pub fn is_connection_loss(&self) -> bool {
        matches!(
            self,
            Self::Left
                | Self::Broken(_)
                | Self::Idle(_)
                | Self::Limit(Limit::UnsentBytes(_) | Limit::Stall(_))
        )
    }

    /// Whether the player leaves the world at once, even in a fight.
    pub fn leaves_at_once(&self) -> bool {
        matches!(self, Self::Replaced | Self::Stopping | Self::Kicked(_))
    }

    /// Whether the client is still connected and does not know the reason yet, and so should be told.
    pub fn should_tell_client(&self) -> bool {
        !matches!(self, Self::Left | Self::Broken(_) | Self::LoggedOut)
    }

    /// The reason as a label for metrics.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Left | Self::LoggedOut => "left",
            Self::Broken(_) => "broken",
            Self::Malformed(_) => "malformed",
            Self::Version { .. } => "version",
            Self::Idle(_) => "idle",
            Self::Limit(Limit::UnsentBytes(_) | Limit::Stall(_)) => "too_slow",
            Self::Limit(_) => "limit",
            Self::Replaced | Self::Revoked => "replaced",
            Self::Desynchronized => "out_of_step",
            Self::Teleported => "teleported",
            Self::Stopping => "stopping",
            Self::Kicked(_) => "kicked",
        }
    }
}
