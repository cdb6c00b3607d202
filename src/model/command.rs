//! What a player asks for and is told, whatever the protocol.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{Button, EntityId, Json, PartyId, Place, Refusal, ScriptCommand, Seq, SessionId, StackId};

/// An order for the zone that owns the player. Its numbers are unchecked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// The client moved itself, and claims to be here.
    MoveTo(Vec3),
    /// The server runs the player this way until told otherwise. Zero stops it.
    Steer(Vec2),
    /// The server finds a route and runs the player along it.
    GoTo(Vec3),
    Turn(f32),
    /// Tells observers which way a client is moving itself. It moves nobody.
    ShowDirection(Vec3),
    Animate {
        id: u8,
        value: f32,
    },
    Say(Arc<str>),
    Target(Option<EntityId>),
    /// Uses an ability once.
    Act(Order),
    /// Keeps using an ability until the player moves, or it cannot be used.
    AutoAttack(Order),
    StopAttack,
    Respawn,
    Item(ItemCommand),
    Trade(TradeCommand),
    Script(ScriptCommand),
    /// The directory has put the player in this party.
    Enlist(Option<PartyId>),
    /// An operator's.
    Teleport(Place),
    /// An operator's: log every handover of this player.
    Follow,
    /// An operator's: scripts cannot make the player speak until then.
    Mute {
        until_ms: u64,
    },
    /// Takes the number of a command of this kind that was given up, and gets its answer.
    Pass(Action),
    /// Its client has gone, so it stops whatever it was doing, and waits on this session.
    StandBy(SessionId),
    /// Leaves the world once any fight is over.
    Leave,
    /// Leaves now: the server is stopping, or the character's owner is waiting to play it.
    LeaveAtOnce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    pub button: Button,
    /// `None` is whatever the player has selected.
    pub target: Option<EntityId>,
    /// Whether, with no target, it goes to the nearest enemy ahead, or else into thin air.
    pub is_free_aimed: bool,
}

impl Order {
    pub fn new(button: Button, target: Option<EntityId>) -> Self {
        Self { button, target, is_free_aimed: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ItemCommand {
    Equip(StackId),
    Unequip(StackId),
    Use(StackId),
    PickUp(EntityId),
    Drop(StackId, u32),
    Destroy(StackId, u32),
    Split(StackId, u32),
    /// Moves as many as fit.
    Merge {
        from: StackId,
        into: StackId,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TradeCommand {
    /// Opens a trade, or replaces this side's offer.
    Offer {
        with: EntityId,
        lots: Vec<(StackId, u32)>,
    },
    /// Accepts the other side's offer of this number.
    Accept(Seq),
    Cancel,
}

impl Command {
    /// The most commands that a session sends beyond the last one acknowledged.
    pub const MAX_IN_FLIGHT: usize = 256;

    pub fn action(&self) -> Action {
        match self {
            Self::MoveTo(_) | Self::Steer(_) | Self::GoTo(_) | Self::Turn(_) | Self::ShowDirection(_) => {
                Action::Move
            }
            Self::Animate { .. } => Action::Animate,
            Self::Say(_) => Action::Chat,
            Self::Target(_) => Action::Target,
            Self::Act(_) | Self::AutoAttack(_) | Self::StopAttack => Action::Attack,
            Self::Respawn => Action::Respawn,
            Self::Item(_) => Action::Item,
            Self::Trade(_) => Action::Trade,
            Self::Script(_) => Action::Script,
            Self::Enlist(_) => Action::Party,
            Self::Pass(action) => *action,
            Self::Teleport(_) | Self::Follow | Self::Mute { .. } => Action::Unknown,
            Self::StandBy(_) | Self::Leave | Self::LeaveAtOnce => Action::Leave,
        }
    }

    /// Whether it must wait until the store has answered the one before.
    pub fn is_slow(&self) -> bool {
        matches!(self, Self::Item(_) | Self::Trade(_) | Self::Script(_))
    }

    pub fn is_finite(&self) -> bool {
        match self {
            Self::MoveTo(point) | Self::GoTo(point) | Self::ShowDirection(point) => point.is_finite(),
            Self::Steer(direction) => direction.is_finite(),
            Self::Turn(value) | Self::Animate { value, .. } => value.is_finite(),
            _ => true,
        }
    }
}

/// The kind of request that a refusal answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    Move,
    Animate,
    Chat,
    Target,
    Attack,
    Respawn,
    Item,
    Trade,
    Script,
    Party,
    Account,
    Leave,
    Unknown,
}

/// Something that only one player is told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notice {
    /// The claimed position was not legal; this is the real one.
    Corrected(Place),
    Teleported(Place),
    Refused(Action, Refusal),
    /// An item command, a trade or a script is on disk.
    Done(Action),
    Message(Message),
    /// From a script.
    Custom {
        name: Arc<str>,
        json: Json,
    },
    /// The client keeps claiming to be where the server cannot follow.
    OutOfStep,
}

/// Who hears a chat line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Channel {
    Say,
    World,
    Party,
    Whisper { to: String },
}

/// Text that does not depend on where its reader is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Message {
    World {
        from: Arc<str>,
        text: Arc<str>,
    },
    /// Both the sender and the recipient get it.
    Whisper {
        from: Arc<str>,
        to: Arc<str>,
        text: Arc<str>,
    },
    Party {
        from: Arc<str>,
        text: Arc<str>,
    },
    /// To this player's party.
    Invited(Arc<str>),
    LoggedIn(Arc<str>),
    LoggedOff(Arc<str>),
    OnScreen(Arc<str>),
}

impl Message {
    pub const MAX_BYTES: usize = 1024;

    /// The player who is asking for the reader's attention.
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
