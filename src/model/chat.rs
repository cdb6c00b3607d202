//! Chat, and other text for players.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Text;

/// Who hears a chat line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Channel {
    Say,
    World,
    Party,
    Whisper { to: String },
}

impl Channel {
    /// The channel's name in the chat log, and to scripts.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Say => "say",
            Self::World => "world",
            Self::Party => "party",
            Self::Whisper { .. } => "whisper",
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
    pub channel: Cow<'static, str>,
    /// The recipient of a whisper; empty on other channels.
    pub to: String,
    pub text: Arc<str>,
}
