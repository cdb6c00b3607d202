//! What a player asks for and is told, whatever the protocol.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use thiserror::Error;

use super::{EntityId, Name, Place};

/// An order for the zone that owns the player. Its numbers are unchecked.
#[derive(Clone, Debug, PartialEq)]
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
    Attack,
    Leave,
}

impl Command {
    pub fn action(&self) -> Action {
        match self {
            Self::MoveTo(_) | Self::Steer(_) | Self::GoTo(_) | Self::Turn(_) | Self::ShowDirection(_) => {
                Action::Move
            }
            Self::Animate { .. } => Action::Animate,
            Self::Say(_) => Action::Chat,
            Self::Target(_) => Action::Target,
            Self::Attack => Action::Attack,
            Self::Leave => Action::Leave,
        }
    }

    pub fn is_finite(&self) -> bool {
        match self {
            Self::MoveTo(point) | Self::GoTo(point) | Self::ShowDirection(point) => point.is_finite(),
            Self::Steer(direction) => direction.is_finite(),
            Self::Turn(value) | Self::Animate { value, .. } => value.is_finite(),
            Self::Say(_) | Self::Target(_) | Self::Attack | Self::Leave => true,
        }
    }
}

/// The kind of request that a refusal answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move,
    Animate,
    Chat,
    Target,
    Attack,
    Leave,
    Unknown,
}

/// Something that only one player is told.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// The claimed position was not legal; this is the real one.
    Corrected(Place),
    Teleported(Place),
    Refused(Action, Refusal),
    Message(Message),
    /// The client keeps claiming to be where the server cannot follow.
    OutOfStep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum Refusal {
    #[error("log in and enter the world first")]
    NotLoggedIn,
    #[error("a number was NaN or infinite")]
    NotFinite,
    #[error("there is no way to that place")]
    Unreachable,
    #[error("that place is too far to find a way in one go")]
    TooFar,
    #[error("no such entity is in view")]
    UnknownTarget,
    #[error("nothing here can be attacked")]
    NotAttackable,
    #[error("no player of that name is online")]
    NotOnline,
    #[error("a message holds at most {} bytes", Message::MAX_BYTES)]
    TooLong,
    #[error("too many messages; wait a moment")]
    TooFast,
    #[error("this server does not know that request")]
    Unsupported,
}

/// Who hears a chat line.
#[derive(Clone, Debug, PartialEq)]
pub enum Channel {
    Say,
    World,
    Whisper { to: String },
}

/// Text that does not depend on where its reader is.
#[derive(Clone, Debug, PartialEq)]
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
    LoggedIn(Arc<str>),
    LoggedOff(Arc<str>),
    OnScreen(Arc<str>),
}

impl Message {
    pub const MAX_BYTES: usize = 1024;
}

/// Why a login failed. The connection stays open for another try.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum LoginRefusal {
    #[error("a name is 1 to {} visible characters, with single spaces only between them", Name::MAX_CHARS)]
    InvalidName,
    #[error("that name belongs to another character; give its secret or pick another")]
    NameTaken,
    #[error("that character is already connected")]
    AlreadyOnline,
    #[error("this connection is logged in already")]
    AlreadyLoggedIn,
    #[error("{0}")]
    InvalidChoice(String),
}

/// Why a connection ended.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum CloseReason {
    #[error("the client left")]
    Left,
    #[error("the connection failed: {0}")]
    Broken(String),
    #[error("malformed frame: {0}")]
    Malformed(String),
    #[error("this server speaks protocol version {supported}, not {asked}")]
    Version { asked: u32, supported: u32 },
    #[error("nothing was received for {0} s")]
    Idle(u32),
    #[error("the client does not read what it is sent")]
    TooSlow,
    #[error("the character logged in on another connection")]
    Replaced,
    #[error("the client's position stayed apart from the server's")]
    OutOfStep,
    #[error("the character was teleported, and this protocol must log in again to follow")]
    Teleported,
    #[error("the server is stopping")]
    Stopping,
}
