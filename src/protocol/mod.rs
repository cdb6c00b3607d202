//! The wire protocols. Each turns bytes into a [`Request`], and replies and view changes into bytes.

pub mod l2unity;
pub mod native;

use crate::content::{Wish, World};
use crate::model::{
    Action, Channel, CloseReason, Command, Entity, EntityId, Holdings, LoginRefusal, Message, Party,
    PartyRequest, Place, Refusal, Trade,
};
use crate::view::{Changes, Encoder};

/// A protocol that the server can listen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Native,
    L2unity,
}

impl Protocol {
    /// In the order of their discriminants.
    pub const ALL: [Self; 2] = [Self::Native, Self::L2unity];

    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::L2unity => "l2unity",
        }
    }

    pub fn codec(self) -> &'static dyn Codec {
        match self {
            Self::Native => &native::Native,
            Self::L2unity => &l2unity::L2unity,
        }
    }
}

pub trait Codec: Encoder {
    /// Reads the first frame of `bytes` and returns its length too; `None` until all of it is there.
    fn decode(&self, bytes: &[u8]) -> Result<Option<(Request, usize)>, CloseReason>;

    /// Appends whole frames, or nothing if the protocol cannot say it.
    fn reply(&self, reply: Reply<'_>, world: &World, out: &mut Vec<u8>);

    /// Appends one tick's view changes as whole frames.
    fn frame(&self, changes: &Changes, out: &mut Vec<u8>);

    /// Whether clients ignore the server's word on where their own player is.
    fn is_deaf(&self) -> bool;
}

/// What a client asks of its session.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Ping(u64),
    Login(LoginRequest),
    /// Puts the character in the world, where login alone does not.
    Enter,
    Chat(Channel, String),
    Party(PartyRequest),
    Command(Command),
    /// Well formed, but from a later version of the protocol.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoginRequest {
    pub name: String,
    pub proof: Proof,
    pub wish: Wish,
    /// Enter the world as soon as the login succeeds.
    pub enters: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Proof {
    /// A guest's secret, which a new guest does not have yet.
    Secret(Option<String>),
    L2unityName,
}

/// What a session tells its client, apart from the view.
#[derive(Clone, Copy, Debug)]
pub enum Reply<'a> {
    Pong {
        nonce: u64,
        now_ms: u64,
    },
    Accepted {
        name: &'a str,
        new_secret: Option<&'a str>,
    },
    LoginRefused(&'a LoginRefusal),
    Entered {
        entity: &'a Entity,
        now_ms: u64,
    },
    /// The player is here and not where its client thinks: it was teleported, or else corrected.
    Placed {
        own: EntityId,
        place: Place,
        teleported: bool,
    },
    Refused(Action, Refusal),
    Done(Action),
    Bag(&'a Holdings),
    Sheet {
        entity: &'a Entity,
        experience: u64,
    },
    Trading {
        trade: Option<&'a Trade>,
        suitors: &'a [EntityId],
    },
    Party(Option<&'a Party>),
    Message(&'a Message),
    Closing(&'a CloseReason),
}
