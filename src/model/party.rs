//! Parties, which the directory keeps.

use std::sync::Arc;

/// Never 0, and never reused while the server runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartyId(pub u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Party {
    pub id: PartyId,
    /// Their names, in the order in which they joined. The first leads.
    pub members: Vec<Arc<str>>,
}

impl Party {
    pub const MAX_MEMBERS: usize = 8;
}

/// The names are as a player typed them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PartyRequest {
    Invite(String),
    /// Takes up this player's invitation.
    Join(String),
    Kick(String),
    Leave,
    Say(Arc<str>),
}
