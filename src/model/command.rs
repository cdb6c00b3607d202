//! The commands that a player gives and the notices that it gets, in any protocol.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    AbilityRequest, Answer, EntityId, Json, Message, MoveInput, PartyId, PetOrder, Place, Refusal,
    ScriptCommand, Seq, SessionId, StackId,
};

/// An entry of the numbered stream that a session sends to the zone that owns its player.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    Client(ClientCommand),
    Server(ServerCommand),
}

/// A command that a client may send. Its numbers have not been validated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClientCommand {
    /// The client moved itself, and claims to be here.
    MoveTo(Vec3),
    /// The client has moved itself by an offset, which the server applies as far as the rules allow.
    MoveInput(MoveInput),
    /// The server runs the player in this direction until told otherwise. Zero stops the player.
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
    UseAbility(AbilityRequest),
    /// Keeps using an ability until the player moves, or the ability cannot be used.
    AutoAttack(AbilityRequest),
    StopAttack,
    Respawn,
    Item(ItemCommand),
    Trade(TradeCommand),
    Script(ScriptCommand),
    Pet(PetOrder),
}

/// A privileged command, which only the server makes. No protocol can decode one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ServerCommand {
    /// The directory has put the player in this party.
    SetParty(Option<PartyId>),
    /// From an operator: moves the player.
    Teleport(Place),
    /// From an operator: logs every handover of this player.
    LogHandovers,
    /// From an operator: scripts cannot make the player speak until then.
    Mute { until_ms: u64 },
    /// A placeholder for an abandoned command of this kind. It takes that command's number, and gets its answer.
    Cancelled(Action),
    /// The client has disconnected. The player stops whatever it was doing, and waits under this session.
    AwaitReconnect(SessionId),
    /// Leaves the world once any fight is over.
    Leave,
    /// Leaves now: the server is stopping, or the character's owner is waiting to play it.
    LeaveAtOnce,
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
    /// Moves as many items as fit from one stack into another.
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
        stacks: Vec<(StackId, u32)>,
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
            Self::Client(command) => command.action(),
            Self::Server(command) => command.action(),
        }
    }

    /// Whether the command may need a transaction, and so must wait until the store has answered the one before.
    pub fn needs_store(&self) -> bool {
        matches!(self, Self::Client(command) if command.needs_store())
    }
}

impl From<ClientCommand> for Command {
    fn from(command: ClientCommand) -> Self {
        Self::Client(command)
    }
}

impl From<ServerCommand> for Command {
    fn from(command: ServerCommand) -> Self {
        Self::Server(command)
    }
}

impl ClientCommand {
    pub fn action(&self) -> Action {
        match self {
            Self::MoveTo(_)
            | Self::MoveInput(_)
            | Self::Steer(_)
            | Self::GoTo(_)
            | Self::Turn(_)
            | Self::ShowDirection(_) => Action::Move,
            Self::Animate { .. } => Action::Animate,
            Self::Say(_) => Action::Chat,
            Self::Target(_) => Action::Target,
            Self::UseAbility(_) | Self::AutoAttack(_) | Self::StopAttack => Action::Attack,
            Self::Respawn => Action::Respawn,
            Self::Item(_) => Action::Item,
            Self::Trade(_) => Action::Trade,
            Self::Script(_) => Action::Script,
            Self::Pet(_) => Action::Pet,
        }
    }

    pub fn needs_store(&self) -> bool {
        matches!(self, Self::Item(_) | Self::Trade(_) | Self::Script(_))
    }

    /// Whether the command is free of NaN and infinity.
    pub fn is_finite(&self) -> bool {
        match self {
            Self::MoveTo(point) | Self::GoTo(point) | Self::ShowDirection(point) => point.is_finite(),
            Self::MoveInput(input) => input.offset.is_finite() && input.heading.is_finite(),
            Self::Steer(direction) => direction.is_finite(),
            Self::Turn(value) | Self::Animate { value, .. } => value.is_finite(),
            Self::UseAbility(request) | Self::AutoAttack(request) => {
                request.point.is_none_or(Vec3::is_finite)
            }
            Self::Say(_)
            | Self::Target(_)
            | Self::Pet(_)
            | Self::StopAttack
            | Self::Respawn
            | Self::Item(_)
            | Self::Trade(_)
            | Self::Script(_) => true,
        }
    }
}

impl ServerCommand {
    pub fn action(self) -> Action {
        match self {
            Self::SetParty(_) => Action::Party,
            Self::Cancelled(action) => action,
            Self::Teleport(_) | Self::LogHandovers | Self::Mute { .. } => Action::Unknown,
            Self::AwaitReconnect(_) | Self::Leave | Self::LeaveAtOnce => Action::Leave,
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
    Pet,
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
    /// The end of the command with this number or, with `None`, of something that no command is waiting for. A zone
    /// reports success only for items, scripts and completed trades.
    Answer(Option<Seq>, Answer),
    /// The command with this number has had no effect. Only a client that gave the command an id is told.
    Dropped(Seq, Refusal),
    Message(Message),
    /// A message from a script to the client.
    Custom {
        name: Arc<str>,
        json: Json,
    },
    /// A script speaks for the player on a joined channel. The session treats the line as if the client had sent it.
    Chat {
        channel: Arc<str>,
        text: Arc<str>,
    },
    /// The client keeps claiming to be where the server cannot follow.
    Desynchronized,
}

impl Notice {
    /// The most bytes of JSON in a script's message to a client.
    pub const MAX_CUSTOM_BYTES: usize = 4096;

    /// The number of the command whose end the notice reports, if it does.
    pub fn command(&self) -> Option<Seq> {
        match self {
            Self::Answer(command, _) => *command,
            Self::Dropped(command, _) => Some(*command),
            _ => None,
        }
    }
}
