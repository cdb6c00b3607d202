//! The messages between actors: plain data, addressed by id.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{
    Account, AccountUpdate, Answer, AuthRequest, CharacterGrant, CharacterId, ChatLine, ClientRequestId,
    CloseReason, Command, Credential, DueJobs, EntityId, Epoch, GroundUpdate, HubId, Instance, Inventory,
    KillResult, Login, LoginOutcome, LoginRefusal, Message, Name, Notice, ObjectUpdate, OnlinePlayer,
    Ownership, Party, PartyRequest, PendingTakeover, Place, Player, Publication, ReadRequest, ReadResponse,
    Refusal, ReplicaOwner, RequestId, Requester, SaveEntry, SavedState, Seq, ServerCommand, SessionHandoff,
    SessionId, Snapshot, Spawn, SpawnEntry, SpawnList, SpawnSlot, Strike, TableReplicas, TaskId, Transaction,
    ZoneId, ZoneIncarnation,
};

/// A message with the address of the actor that it is for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Envelope {
    Zone(ZoneId, ToZone),
    Hub(HubId, ToHub),
    Session(SessionId, ToSession),
    Directory(ToDirectory),
    Authenticator(Box<AuthRequest>),
    Store(ToStore),
    Jobs(ToJobs),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ToZone {
    Batch(Batch),
    /// Offers the zone a player: from a neighbour at a border, or from a session that is logging in.
    Offer {
        player: Box<Player>,
        from: Option<ZoneId>,
    },
    Locate(PlayerQuery),
    /// A neighbour's latest snapshot.
    Ghosts(Arc<Snapshot>),
    SpawnList(SpawnList),
    Ownership(Ownership),
    /// The store has written the zone's regular save.
    Saved,
    Inventory(CharacterId, Arc<Inventory>),
    Ground(GroundUpdate),
    Objects(ObjectUpdate),
    KillResult(KillResult),
    /// An NPC on a route that has crossed into the zone, packed by the zone that had it.
    RoamingNpc(Bytes),
    NpcHeartbeat(NpcHeartbeat),
    /// Answers the heartbeat of an NPC that its spawn has replaced.
    RecallNpc {
        entity: EntityId,
        epoch: Epoch,
    },
    /// The answer to the [`ToStore::Summon`] that had this `at_ms`.
    Summoned(u64, Box<SpawnEntry>),
    /// The zone's own state, packed by the node that ran it; `None` if the zone had not started there.
    ZoneTransfer(Option<Bytes>),
    /// A strike on a player that has come from a zone too far away for its snapshots to be seen.
    StrayStrike(Box<Strike>),
    /// Shared state that this player's hook has asked for.
    Read(EntityId, ReadResponse),
    Replica(TableReplicas),
    /// The zone's instance has changed or, with `None`, closed.
    Instance(Option<Arc<Instance>>),
}

/// Tells the zone of an NPC's spawn that the NPC is still on its route, or no longer is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NpcHeartbeat {
    pub slot: SpawnSlot,
    pub entity: EntityId,
    pub epoch: Epoch,
    pub from: ZoneId,
    pub has_ended: bool,
}

/// A session's question about a player that it cannot see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerQuery {
    pub session: SessionId,
    pub character: CharacterId,
    pub entity: EntityId,
    /// The highest epoch that the session has seen.
    pub epoch: Epoch,
    /// When the search began, so that a late answer to an earlier search can be told apart.
    pub since_ms: u64,
}

/// The answer of a zone that does not have the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PlayerLocation {
    Moved { to: ZoneId, epoch: Epoch },
    Unknown,
}

/// One hub's commands for one tick. Even an empty batch keeps the zone awake and asks for its snapshot.
///
/// A batch holds every command not yet acknowledged, so a newer batch replaces an older one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Batch {
    pub hub: HubId,
    pub tick: u64,
    pub inputs: Vec<(EntityId, Input)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Input {
    Command(Seq, Command),
    /// The session has passed on the player's notices up to this one.
    NoticeAck(Seq),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ToHub {
    Snapshot(Arc<Snapshot>),
    Broadcast(Broadcast),
    /// Asks the hub to send the directory its players, because messages between nodes may have been lost.
    PresenceRequest,
    Publication(Publication),
    Replica(TableReplicas),
}

/// A message for everyone who is logged in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Broadcast {
    pub message: Message,
    pub except: Option<SessionId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ToSession {
    AuthResult(RequestId, Result<Credential, LoginRefusal>),
    Login(RequestId, LoginOutcome),
    AccountUpdate(RequestId, Result<Box<Account>, Refusal>),
    Located(PlayerQuery, PlayerLocation),
    Resumed(Box<CharacterGrant>),
    /// The player has been teleported here, which no snapshot shows yet. It is only a hint.
    Approaching(Place),
    Ownership(Ownership),
    /// The character's owner has authenticated on another connection, and is waiting to take over.
    Yield(PendingTakeover),
    Notice(Notice),
    /// The directory's answer to a whisper or a party request that has this id.
    Answer(ClientRequestId, Answer),
    Close(CloseReason),
    /// The names of the characters that the account now ignores.
    Ignore(Vec<Arc<str>>),
    /// A mute from an operator.
    Mute {
        until_ms: u64,
    },
    /// A command from an operator.
    Command(ServerCommand),
    /// The player's party. Of two such messages, the one with the higher number is the later.
    Party(u64, Option<Party>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ToDirectory {
    Online {
        name: Name,
        session: SessionId,
    },
    Offline {
        name: Name,
        session: SessionId,
    },
    /// A presence report: all the players that a hub has.
    PresenceReport(HubId, Vec<OnlinePlayer>),
    /// The cluster's hubs are now these. With a new term the directory has moved, and starts empty.
    HubsChanged {
        term: u64,
        hubs: Vec<HubId>,
    },
    Broadcast(Message),
    Publish(Publication),
    /// A line of chat, to be kept for operators to search.
    Said(ChatLine),
    Whisper {
        session: SessionId,
        request_id: Option<ClientRequestId>,
        from: Arc<str>,
        to: Name,
        text: Arc<str>,
    },
    Party {
        session: SessionId,
        request_id: Option<ClientRequestId>,
        from: Name,
        request: PartyRequest,
    },
}

/// The versions of what the store has sent a zone. The store sends again whichever is behind.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ZoneVersions {
    pub ground: u64,
    pub objects: u64,
    /// 0 outside an instance, and in one that has closed.
    pub instance: u64,
    /// `None` until the zone has started.
    pub spawn_list: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ToStore {
    Login(Box<Login>),
    SessionHandoff(Box<SessionHandoff>),
    AccountUpdate(Box<AccountUpdate>),
    /// A session can no longer find its player, and takes it back from whichever zone may have it.
    Resume {
        character: CharacterId,
        session: SessionId,
        entity: EntityId,
    },
    /// A zone takes a character that is still at the epoch given.
    Claim(ZoneIncarnation, Box<SaveEntry>),
    /// A zone's regular save. Entries whose epoch has moved on are not written.
    Save {
        zone: ZoneId,
        entries: Vec<SaveEntry>,
        versions: ZoneVersions,
    },
    /// A zone saves a character for the last time and gives it up.
    Release {
        character: CharacterId,
        epoch: Epoch,
        zone: ZoneId,
        saved_state: Box<SavedState>,
    },
    /// A session gives up a character that it never offered to a zone.
    Abandon {
        character: CharacterId,
        session: SessionId,
    },
    StartZone {
        zone: ZoneId,
        /// When the zone was created, so that a late answer to the zone that it replaces can be told apart.
        created_ms: u64,
    },
    Transaction(Box<Transaction>),
    /// Transactions that travel as one request, and commit or fail independently.
    Transactions(Vec<Transaction>),
    /// Asks for the [`SpawnEntry`] of a spawn that a script has made, and that is not stored.
    Summon {
        zone: ZoneId,
        at_ms: u64,
        spawn: Spawn,
    },
    Read(Box<ReadRequest>),
    /// A hook that had asked for a turn has ended with no transaction.
    EndTurn(Requester),
    /// Asks for each replicated table that is not at the version given.
    Replicate {
        owner: ReplicaOwner,
        versions: BTreeMap<Arc<str>, u64>,
    },
    /// Asks for the jobs that are due. The store also does its upkeep of shared state then.
    PollJobs {
        at_ms: u64,
        /// How many jobs have long been under way. The answer has room for them, so that they block no others.
        stalled_jobs: usize,
    },
}

/// A message from the store to the job runner.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ToJobs {
    Due(DueJobs),
    /// A job has been scheduled for this time.
    Scheduled {
        due_ms: u64,
    },
    Read(TaskId, ReadResponse),
    /// What has become of one copy of a task's transaction.
    Outcome {
        task: TaskId,
        attempt: u32,
        is_committed: bool,
    },
}
