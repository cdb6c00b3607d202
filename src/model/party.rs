//! Parties, which the directory keeps.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Name, SessionId};

/// Identifies a party. The number is never 0, and is not used again, even after a restart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PartyId(pub u64);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Party {
    pub id: PartyId,
    /// The members' names, in the order in which they joined. The first member leads.
    pub members: Vec<Arc<str>>,
}

impl Party {
    pub const MAX_MEMBERS: usize = 8;
}

/// One player in a hub's presence report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OnlinePlayer {
    pub name: Name,
    pub session: SessionId,
    /// The player's party, as the session was last told.
    pub party: Option<Party>,
}

/// A player's request about its party. The names are as the player typed them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PartyRequest {
    Invite(String),
    /// Accepts the invitation of the player with this name.
    Join(String),
    Kick(String),
    Leave,
    Say(Arc<str>),
}
