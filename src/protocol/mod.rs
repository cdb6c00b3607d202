//! The wire protocols. Each turns bytes into a [`Request`], and replies and view changes into bytes.

pub mod l2unity;
pub mod native;
pub mod zelands;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec2;
use unic_langid::LanguageIdentifier;

use crate::content::{CharacterOptions, World};
use crate::model::{
    Account, Action, Answer, Channel, ClientCommand, ClientRequestId, CloseReason, Cooldowns, Dialogue,
    Entity, EntityId, Inventory, Json, LoginRefusal, MapId, Message, MoveInput, Party, PartyRequest, Place,
    Secret, Trade, Window,
};
use crate::rules::LanguageIndex;
use crate::view::{EncodedChanges, EntityTable, Slot, ViewEncoder};

/// A protocol that the server can listen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Native,
    L2unity,
    Zelands,
}

impl Protocol {
    /// Every protocol, in the order of the discriminants.
    pub const ALL: [Self; 3] = [Self::Native, Self::L2unity, Self::Zelands];

    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::L2unity => "l2unity",
            Self::Zelands => "zelands",
        }
    }

    pub fn codec(self) -> Box<dyn Codec> {
        match self {
            Self::Native => Box::<native::NativeCodec>::default(),
            Self::L2unity => Box::new(l2unity::L2unityCodec),
            Self::Zelands => Box::<zelands::ZelandsCodec>::default(),
        }
    }

    /// The bytes of a reply that is the same for every client.
    pub fn encode(self, reply: Reply<'_>, world: &World) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.codec().encode_reply(reply, world, &mut bytes);
        bytes
    }

    /// The bytes that tell a client why it is being disconnected.
    pub fn encode_goodbye(self, reason: &CloseReason, world: &World) -> Vec<u8> {
        self.encode(Reply::Disconnecting(reason), world)
    }
}

/// A kind of client. All clients of one kind are sent the same view bytes, and have the same limitations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientKind {
    Native,
    L2unity,
    Zelands,
    StockZelands,
}

impl ClientKind {
    /// Every kind of client, in the order of the discriminants.
    pub const ALL: [Self; 4] = [Self::Native, Self::L2unity, Self::Zelands, Self::StockZelands];

    pub fn encoder(self, world: &Arc<World>) -> Box<dyn ViewEncoder> {
        match self {
            Self::Native => Box::new(native::NativeEncoder::new(world, LanguageIndex::default())),
            Self::L2unity => Box::new(l2unity::L2unityCodec),
            Self::Zelands => Box::new(zelands::ZelandsEncoder(world.clone())),
            Self::StockZelands => Box::new(zelands::StockEncoder),
        }
    }

    /// Whether the client reports where its player is, and ignores the server's corrections.
    pub fn ignores_corrections(self) -> bool {
        self == Self::L2unity
    }

    pub fn can_ask_to_respawn(self) -> bool {
        self == Self::Native
    }

    pub fn can_ping(self) -> bool {
        matches!(self, Self::Native | Self::L2unity)
    }

    /// Whether the client has a secret to come back with, and a logout that tells leaving from being cut off.
    pub fn can_resume(self) -> bool {
        matches!(self, Self::Native | Self::Zelands)
    }
}

/// One connection's decoder and encoder.
pub trait Codec {
    fn client_kind(&self) -> ClientKind;

    /// The language that the client reads. Only the native protocol can ask for one.
    fn language(&self, _: &World) -> LanguageIndex {
        LanguageIndex::default()
    }

    /// Reads the first frame of `bytes` and returns its length too; `None` until all of it is there.
    fn decode(
        &mut self,
        bytes: &[u8],
        context: DecodeContext<'_>,
    ) -> Result<Option<(Request, usize)>, CloseReason>;

    /// Appends whole frames, or nothing if the protocol cannot say it.
    fn encode_reply(&mut self, reply: Reply<'_>, world: &World, out: &mut Vec<u8>);

    /// Appends one tick's view changes, which may be none, as whole frames.
    fn frame_view_changes(&mut self, changes: &EncodedChanges, stamp: FrameStamp, out: &mut Vec<u8>);
}

/// The moment that a tick's view changes show.
#[derive(Clone, Copy, Debug)]
pub struct FrameStamp {
    pub tick: u64,
    /// The number of the client's last applied movement input, if the client has yet to hear of it.
    pub acknowledged_input: Option<u32>,
}

/// The state that a codec may need in order to decode a frame.
pub struct DecodeContext<'a> {
    pub world: &'a World,
    pub table: &'a EntityTable,
    /// The player as last seen, once it is logged in.
    pub player: Option<(&'a Entity, &'a Inventory)>,
    /// The buffer for answers that the protocol itself gives.
    pub out: &'a mut Vec<u8>,
}

/// What a client asks of its session.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    NoOp,
    /// An answer to something that the server sent. It does not count against the client's rate limit.
    AnswerToServer,
    Ping(u64),
    Login(Box<LoginRequest>),
    /// Chooses a character from the lobby.
    SelectCharacter {
        name: String,
        options: CharacterOptions,
    },
    /// Puts the character in the world, where login alone does not.
    EnterWorld,
    LogOut,
    Account(AccountRequest),
    Chat(Channel, String),
    Party(PartyRequest),
    Command(ClientCommand),
    Commands(Vec<ClientCommand>),
    /// A movement input, whose number is to be acknowledged.
    MoveInput(u32, MoveInput),
    /// A request that gets exactly one answer, which repeats the id.
    WithId(ClientRequestId, Box<Request>),
    /// Well formed, but from a later version of the protocol.
    Unknown,
}

impl Request {
    /// The action that a refusal of this request names.
    pub fn action(&self) -> Action {
        match self {
            Self::Command(command) => command.action(),
            Self::Commands(commands) => commands.first().map_or(Action::Unknown, ClientCommand::action),
            Self::MoveInput(..) => Action::Move,
            Self::Chat(..) => Action::Chat,
            Self::Party(_) => Action::Party,
            Self::Account(_) => Action::Account,
            _ => Action::Unknown,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoginRequest {
    pub name: String,
    pub credential: ClientCredential,
    pub options: CharacterOptions,
    pub target_stage: LoginStage,
    pub invite: Option<Secret>,
    pub client_version: Option<u32>,
    pub language: Option<LanguageIdentifier>,
    pub wants_catalog: bool,
    pub wants_terrain: bool,
    pub wants_ticks: bool,
    /// A number that the client keeps from a login through every resume of it, or 0.
    pub client_id: u64,
    pub is_resuming: bool,
}

impl LoginRequest {
    pub fn new(name: String, credential: ClientCredential, target_stage: LoginStage) -> Self {
        Self {
            name,
            credential,
            options: CharacterOptions::default(),
            target_stage,
            invite: None,
            client_version: None,
            language: None,
            wants_catalog: false,
            wants_terrain: false,
            wants_ticks: false,
            client_id: 0,
            is_resuming: false,
        }
    }
}

/// How far a login goes before the client has to send another request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoginStage {
    Lobby,
    Character,
    World,
}

/// What a client presents to prove that an account is its own.
#[derive(Clone, Debug, PartialEq)]
pub enum ClientCredential {
    /// A secret from an earlier login. A new guest may not have one yet.
    Secret(Option<Secret>),
    Password {
        password: Secret,
        signs_up: bool,
    },
    Token(Secret),
    L2unityName,
    /// A Zelands client id. This credential and `None` come with no name.
    ZelandsId(Secret),
    /// A guest that cannot come back.
    None,
}

/// A request to change an account. The names are as the player typed them.
#[derive(Clone, Debug, PartialEq)]
pub enum AccountRequest {
    SetPassword { old: Secret, new: Secret },
    DeleteCharacter(String),
    Ignore(String),
    Unignore(String),
    Report { reported_name: String, reason: String },
}

/// What a session tells its client, apart from the view.
#[derive(Clone, Copy, Debug)]
pub enum Reply<'a> {
    Pong {
        nonce: u64,
        now_ms: u64,
    },
    Account {
        account: &'a Account,
        new_secret: Option<&'a str>,
    },
    LoginAccepted {
        name: &'a str,
        new_secret: Option<&'a str>,
    },
    LoginRefused(&'a LoginRefusal),
    EnteredWorld {
        entity: &'a Entity,
        now_ms: u64,
    },
    /// The player is here and not where its client thinks: it was teleported, or else corrected.
    Repositioned {
        own_entity: &'a Entity,
        place: Place,
        teleported: bool,
    },
    Answer(&'a Answer, Option<ClientRequestId>),
    Cooldowns(&'a Cooldowns),
    /// The joined channels, each with whether the player may chat on it.
    Channels(&'a BTreeMap<Arc<str>, bool>),
    /// The key of the instance that the player is now in.
    Instance(Option<&'a str>),
    /// A window has opened or changed, or has closed.
    Window {
        name: &'a str,
        window: Option<&'a Window>,
    },
    /// The changes to the properties that only the player sees. `slot` is that of its own entity.
    OwnProperties {
        slot: Slot,
        changes: &'a [(&'a String, Option<&'a Json>)],
    },
    Inventory(&'a Inventory),
    CharacterSheet {
        entity: &'a Entity,
        experience: u64,
    },
    TradeState {
        trade: Option<&'a Trade>,
        trade_requesters: &'a [EntityId],
    },
    Party(Option<&'a Party>),
    Dialogue(Option<&'a Dialogue>),
    Custom {
        name: &'a str,
        json: &'a str,
    },
    /// The world has a new content version, and the player is here.
    WorldReloaded(Place),
    /// The part of the world's catalog with this number.
    CatalogPart(u32),
    Terrain(&'a TerrainChange),
    Message(&'a Message),
    Disconnecting(&'a CloseReason),
}

/// A change to the tiles of terrain that a client holds.
#[derive(Debug)]
pub struct TerrainChange {
    pub map: MapId,
    /// Whether the client drops all its tiles first.
    pub is_reset: bool,
    pub removed: Vec<IVec2>,
    pub added: Vec<IVec2>,
}
