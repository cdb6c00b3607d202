//! The state with which the server moves a player, and checks the moves that its client claims.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::Seq;

/// What the server needs to move a player and to judge the moves that it claims.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MovementState {
    /// The height of the ground underfoot. The entity's own Y is the client's, and may be mid-jump.
    pub ground_y: f32,
    /// The distance that the player has earned and not yet covered.
    pub allowance_m: f32,
    /// When the allowance was last topped up; 0 before the first tick.
    pub allowance_updated_ms: u64,
    /// Until this time the allowance may exceed the cap of [`MovementState::MAX_ALLOWANCE_MS`].
    pub uncapped_until_ms: u64,
    pub mode: MovementMode,
    /// The number of the `GoTo` command whose route has yet to be searched for.
    pub pending_route: Option<Seq>,
    /// Whether the client's protocol has no position corrections. The server then follows the client's claims as
    /// closely as the rules allow.
    pub ignores_corrections: bool,
    /// Whether the server respawns the player by itself, because the client has no way to ask.
    pub auto_respawns: bool,
    /// When a claimed position was last refused.
    pub refused_ms: u64,
    /// When a search for a way round a corner last failed. No other is made in that tick.
    pub detour_failed_ms: u64,
    /// Until this time, illegal claims are taken to predate a teleport and are dropped silently.
    pub teleport_grace_until_ms: u64,
    /// The tick of the last teleport. An input that the client made before it saw that tick moves nothing.
    pub teleported_tick: u64,
    /// The server's last forced move of the player, until the client shows that it knows of the move.
    pub displacement: Option<Displacement>,
    /// No path search starts before this time. The wait grows with the cost of the last search.
    pub may_search_ms: u64,
    /// Whether an operator wants all the player's handovers in the log.
    pub logs_handovers: bool,
    /// The content version against which the player's stats and position were last checked.
    pub content_version: u32,
    /// The last tick in which the player had a turn. A player can change zones between one zone's run of a tick and
    /// the other's.
    pub tick: u64,
}

impl MovementState {
    /// How much unused running time a player keeps.
    pub const MAX_ALLOWANCE_MS: u64 = 3000;
}

/// A short move that a predicting client has already shown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MoveInput {
    pub offset: Vec2,
    pub heading: f32,
    /// Whether the player stands still after the move.
    pub stops: bool,
    /// The last tick that the client had been shown.
    pub last_received_tick: u64,
}

/// A teleport or a knock-back that a client may not have heard of yet.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Displacement {
    pub at_ms: u64,
    /// Where the client last believed itself to be.
    pub client_position: Vec2,
}

/// What moves a player.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum MovementMode {
    /// The client's own claims, or nothing.
    #[default]
    Client,
    Steer(Vec2),
    /// Waiting for a search to this destination.
    Seek(Vec3),
    Route(Route),
    FollowClient(ClientFollowing),
}

/// The waypoints still ahead.
pub type Route = VecDeque<Vec3>;

/// The server's attempt to catch up with a client that cannot be corrected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClientFollowing {
    pub claim: Vec3,
    /// The route to the latest claim; `None` until it has been found.
    pub route: Option<Route>,
    /// When the server's position and the client's were last close.
    pub last_in_sync_ms: u64,
}
