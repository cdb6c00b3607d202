//! A player as its zone holds it, and hands it over whole.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};

use super::{CharacterId, Entity, Log, Notice, Seq, SessionId};

#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    pub character: CharacterId,
    pub session: SessionId,
    pub entity: Entity,
    pub body: Body,
    /// The last command applied. Only the one after it is accepted.
    pub applied: Seq,
    /// Kept until the session acknowledges them.
    pub notices: Log<Notice>,
}

/// What the server needs to move a player and to judge the moves that it claims.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    /// The height of the ground underfoot. The entity's own Y is the client's, and may be mid-jump.
    pub ground_y: f32,
    /// The distance that the player has earned and not yet covered.
    pub allowance_m: f32,
    /// When the allowance was last topped up; 0 before the first tick.
    pub earned_ms: u64,
    /// Until then the allowance may be more than the bank holds.
    pub uncapped_until_ms: u64,
    pub drive: Drive,
    /// The client cannot be corrected, so the server follows its claims as best it legally can.
    pub deaf: bool,
    /// When a claimed position was last refused.
    pub refused_ms: u64,
    /// Until then, illegal claims are taken to predate a teleport and are dropped without a word.
    pub settles_ms: u64,
    /// No path search starts before this. The wait grows with the cost of the last one.
    pub may_search_ms: u64,
}

impl Body {
    /// How much unused running time a player keeps.
    pub const BANK_MS: u64 = 3000;
}

/// What moves a player.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Drive {
    /// The client's own claims, or nothing.
    #[default]
    Client,
    Steer(Vec2),
    /// Waiting for a search to this destination.
    Seek(Vec3),
    Route(Route),
    Pursue(Pursuit),
}

/// The waypoints still ahead.
pub type Route = VecDeque<Vec3>;

/// The server's attempt to catch up with a deaf client.
#[derive(Clone, Debug, PartialEq)]
pub struct Pursuit {
    pub claim: Vec3,
    /// `None` until the way to the latest claim has been worked out.
    pub route: Option<Route>,
    /// When the two positions were last close.
    pub close_ms: u64,
}
