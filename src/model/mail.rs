//! Everything that actors say to each other: plain data, addressed by id.

use std::sync::Arc;

use super::{
    CharacterId, Command, EntityId, Epoch, Grant, HubId, Login, LoginOutcome, Message, Name, Notice,
    Ownership, Player, Roster, Seq, SessionId, Snapshot, Spawn, Standing, Tenure, ZoneId,
};

#[derive(Clone, Debug)]
pub enum Mail {
    Zone(ZoneId, ToZone),
    Hub(HubId, ToHub),
    Session(SessionId, ToSession),
    Directory(ToDirectory),
    Store(ToStore),
}

#[derive(Clone, Debug)]
pub enum ToZone {
    Batch(Batch),
    /// Take this player: from a neighbour at a border, or from a session that is logging in.
    Offer {
        player: Box<Player>,
        from: Option<ZoneId>,
    },
    Ghosts(Arc<Snapshot>),
    Roster(Roster),
    Ownership(Ownership),
    Saved,
}

/// One hub's commands for one tick. Even an empty batch keeps the zone awake and asks for its snapshot.
///
/// It holds every command not yet acknowledged, so a newer batch replaces an older one.
#[derive(Clone, Debug)]
pub struct Batch {
    pub hub: HubId,
    pub tick: u64,
    pub inputs: Vec<(EntityId, Input)>,
}

#[derive(Clone, Debug)]
pub enum Input {
    Command(Seq, Command),
    /// The session has passed on the player's notices up to this one.
    Heard(Seq),
}

#[derive(Clone, Debug)]
pub enum ToHub {
    Snapshot(Arc<Snapshot>),
    Bulletin(Bulletin),
}

/// A message for everyone who is logged in.
#[derive(Clone, Debug)]
pub struct Bulletin {
    pub message: Message,
    pub except: Option<SessionId>,
}

#[derive(Clone, Debug)]
pub enum ToSession {
    /// With the id of the draft that it answers.
    Login(CharacterId, LoginOutcome),
    Resumed(Box<Grant>),
    Ownership(Ownership),
    /// The character's proven owner is waiting on another connection.
    Yield,
    Notice(Notice),
}

impl ToSession {
    /// The character that this hands to its session, if it does.
    pub fn into_grant(self) -> Option<Box<Grant>> {
        match self {
            Self::Login(_, LoginOutcome::Granted(grant)) | Self::Resumed(grant) => Some(grant),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum ToDirectory {
    Online { name: Name, session: SessionId },
    Offline { name: Name, session: SessionId },
    Broadcast(Message),
    Whisper { session: SessionId, from: Arc<str>, to: Name, text: Arc<str> },
}

#[derive(Clone, Debug)]
pub enum ToStore {
    Login(Box<Login>),
    /// A session has lost sight of its player, and takes it back from whichever zone may have it.
    Resume {
        character: CharacterId,
        session: SessionId,
        entity: EntityId,
    },
    /// A zone takes a character that is still at `epoch`.
    Claim {
        character: CharacterId,
        epoch: Epoch,
        tenure: Tenure,
        standing: Standing,
    },
    /// A zone's regular save. Entries whose epoch has moved on are not written.
    Save {
        zone: ZoneId,
        entries: Vec<(CharacterId, Epoch, Standing)>,
    },
    /// A zone saves a character for the last time and gives it up.
    Release {
        character: CharacterId,
        epoch: Epoch,
        zone: ZoneId,
        standing: Standing,
    },
    /// A session gives up a character that it never offered to a zone.
    Abandon {
        character: CharacterId,
        session: SessionId,
    },
    StartZone(ZoneId),
    /// Makes `spawn` what is in force under this id.
    EditSpawn {
        id: String,
        spawn: Option<(ZoneId, Spawn)>,
        /// False if that is just what the world's files say, so that they have the last word again.
        overrides_files: bool,
    },
}
