//! Chat, and other text for players.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Notice, Text};

/// Who hears a chat line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Channel {
    Say,
    World,
    Party,
    Whisper {
        to: String,
    },
    /// The players that scripts have put in the channel of this name.
    Joined(String),
}

impl Channel {
    /// The most channels that one player is in.
    pub const MAX_JOINED: usize = 32;
    /// The names that `on.chat` gets for chat that is on no joined channel.
    pub const RESERVED_NAMES: [&str; 5] = ["say", "world", "party", "whisper", "name"];

    /// The channel's name in the chat log, and to scripts.
    pub fn name(&self) -> &str {
        match self {
            Self::Say => "say",
            Self::World => "world",
            Self::Party => "party",
            Self::Whisper { .. } => "whisper",
            Self::Joined(name) => name,
        }
    }
}

/// Text for a player that does not depend on where the player is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Message {
    World {
        from: Arc<str>,
        text: Arc<str>,
    },
    /// A private message, which both the sender and the recipient get.
    Whisper {
        from: Arc<str>,
        to: Arc<str>,
        text: Arc<str>,
    },
    Party {
        from: Arc<str>,
        text: Arc<str>,
    },
    Joined {
        channel: Arc<str>,
        from: Arc<str>,
        text: Arc<str>,
    },
    /// An invitation to the party of the player with this name.
    Invited(Arc<str>),
    LoggedIn(Arc<str>),
    LoggedOff(Arc<str>),
    OnScreen(Text),
}

impl Message {
    pub const MAX_BYTES: usize = 1024;

    /// The name of the player who sent the message or the invitation.
    pub fn sender(&self) -> Option<&Arc<str>> {
        match self {
            Self::World { from, .. }
            | Self::Whisper { from, .. }
            | Self::Party { from, .. }
            | Self::Joined { from, .. }
            | Self::Invited(from) => Some(from),
            Self::LoggedIn(_) | Self::LoggedOff(_) | Self::OnScreen(_) => None,
        }
    }
}

/// A line of chat, as it is kept for operators to search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChatLine {
    pub at_ms: u64,
    pub from: Arc<str>,
    pub channel: String,
    /// The recipient of a whisper; empty on other channels.
    pub to: String,
    pub text: Arc<str>,
}

/// A notice for the players in a joined channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Publication {
    /// `None` for everyone online.
    pub channel: Option<Arc<str>>,
    pub notice: Notice,
}
