//! Parties, which the directory keeps.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Name, SessionId};

/// Never 0, and never reused while the server runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PartyId(pub u64);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Party {
    pub id: PartyId,
    /// Their names, in the order in which they joined. The first leads.
    pub members: Vec<Arc<str>>,
}

impl Party {
    pub const MAX_MEMBERS: usize = 8;
}

/// A session's answer to a roll call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OnlinePlayer {
    pub name: Name,
    pub session: SessionId,
    /// As it was last told.
    pub party: Option<Party>,
}

/// The names are as a player typed them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PartyRequest {
    Invite(String),
    /// Takes up this player's invitation.
    Join(String),
    Kick(String),
    Leave,
    Say(Arc<str>),
}
