//! What operators do to characters, and what they can read of them.

use std::sync::Arc;

use serde::Serialize;

use super::{Move, Place, Standing};

#[derive(Clone, Debug)]
pub enum Decree {
    Kick {
        reason: String,
    },
    Follow,
    /// A time in the past lifts it.
    Mute {
        until_ms: u64,
    },
    Ban {
        until_ms: u64,
        reason: String,
    },
    /// The same place twice: for a character that is online, and for one that is only stored.
    Teleport(Place, Standing),
    Items {
        verb: &'static str,
        moves: Vec<Move>,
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
