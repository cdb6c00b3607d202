//! The plain data that every other part shares: ids, entities, commands, snapshots and messages.
//!
//! Units are metres, seconds and degrees, with Y up. Times are milliseconds on the world's one clock.
//! Nodes send these types to each other as they are declared: see `cluster::PROTOCOL`.

mod ability;
mod account;
mod admin_command;
mod answer;
mod call;
mod character;
mod chat;
mod close_reason;
mod combat;
mod command;
mod cooldowns;
mod delivery;
mod effect;
mod entity;
mod envelope;
mod fetcher;
mod ground;
mod hook;
mod idempotency;
mod ids;
mod instance;
mod inventory;
mod item_move;
mod job;
mod kill;
mod limit;
mod login;
mod movement;
mod name;
mod object;
mod party;
mod pet;
mod place;
mod player;
mod progression;
mod query;
mod rate_limiter;
mod record;
mod refusal;
mod replica;
mod retry;
pub mod rng_seed;
mod script;
mod script_effect;
mod sequence_buffer;
mod shared;
mod snapshot;
mod spawn;
mod stack_data;
mod text;
mod threat;
mod timer;
mod trade;
mod transaction;
mod window;
mod world_rules;

pub use ability::{Ability, AbilityChoice, AbilityKind, AbilityRequest, Button, TargetFilter};
pub use account::{
    Account, AccountChange, AccountKind, AccountUpdate, AuthCheck, AuthRequest, AuthTicket, CharacterSummary,
    Credential, Digest, RequestId, Secret,
};
pub use admin_command::{
    AccountAdminCommand, AdminCommand, CharacterAdminCommand, LoginPolicyCommand, WebhookEndpoint,
};
pub use answer::{Answer, ClientRequestId};
pub use call::{Call, CallAnswer, CallError, CallId, CallResult};
pub use character::{Character, Owner, Ownership, SaveEntry, SavedCombatState, SavedState, ZoneIncarnation};
pub use chat::{Channel, ChatLine, Message, Publication};
pub use close_reason::CloseReason;
pub use combat::{Attacker, CallForHelp, Cast, CombatState, Hit, Outcome, Strike, StrikeAck, Swing};
pub use command::{Action, ClientCommand, Command, ItemCommand, Notice, ServerCommand, TradeCommand};
pub use cooldowns::{Cooldowns, LongCooldown};
pub use delivery::Delivery;
pub use effect::{ActiveEffect, Effect, EffectSummary};
pub use entity::{
    Archetype, Death, DerivedStats, Entity, EntityInfo, Event, Goal, Kind, Motion, Properties, Values,
    Vitals, clone_if_changed,
};
pub use envelope::{
    Batch, Broadcast, Envelope, Input, NpcHeartbeat, PlayerLocation, PlayerQuery, ToDirectory, ToHub, ToJobs,
    ToSession, ToStore, ToZone, ZoneVersions,
};
pub use fetcher::Fetcher;
pub use ground::{GroundUpdate, Pile, PilePlacement};
pub use hook::{Argument, CharacterUpdate, HandledEvent, Hook, HookCall, HookOutput, HookRun, ObjectWrite};
pub use idempotency::{AppliedKeys, IdempotencyKey};
pub use ids::{
    AccountId, CharacterId, EntityId, Epoch, HubId, InstanceId, MapId, NodeId, NodeName, Seq, SessionId,
    Space, ZoneId,
};
pub use instance::{
    Instance, InstanceChange, InstanceLimit, InstanceName, InstanceRules, InstanceTeleport, InstanceTemplate,
    TemplateKind,
};
pub use inventory::{Inventory, Stack, StackId};
pub use item_move::{Holder, Move};
pub use job::{DueJobs, Job, JobId, JobKind, next_cron_ms};
pub use kill::{KillResult, Life, SpawnSlot};
pub use limit::{Limit, address_group};
pub use login::{
    CharacterGrant, CharacterSelection, Login, LoginOutcome, LoginRefusal, PendingTakeover, SessionHandoff,
    StartPoint,
};
pub use movement::{ClientFollowing, Displacement, MoveInput, MovementMode, MovementState, Route};
pub use name::Name;
pub use object::{Object, ObjectPlacement, ObjectState, ObjectTemplate, ObjectUpdate};
pub use party::{OnlinePlayer, Party, PartyId, PartyRequest};
pub use pet::{Pet, PetOrder, PetOwner, SavedPet};
pub use place::{Cell, Place, Rect, bearing, forward};
pub use player::{PendingTransaction, Player, PrivateState, Task};
pub use progression::{Progression, ProgressionChange};
pub use query::{Query, Row, index_position, index_prefix};
pub use rate_limiter::{KeyedRateLimiter, Rate, RateLimiter};
pub use record::{
    MAX_EXACT_NUMBER, MAX_KEY_BYTES, MAX_VALUE_BYTES, RecordChange, RecordKey, TableDefinition,
    TableDefinitions, check_plain_name, check_shared_key,
};
pub use refusal::Refusal;
pub use replica::{Replica, ReplicaOwner, TableReplica, TableReplicas};
pub use retry::RetryTimer;
pub use script::{Dialogue, Json, PlayerScriptState, ScriptCommand, ScriptData, ScriptState};
pub use script_effect::{
    CombatEffect, NpcEffect, ObjectEffect, PlayerEffect, RemoteEffect, RemoteEffectId, ScriptEffect,
    VitalsEffect,
};
pub use sequence_buffer::SequenceBuffer;
pub use shared::{
    CharacterPresence, Read, ReadRequest, ReadResponse, ReadResult, ReadSet, ReadValue, Requester,
    SharedChanges, SharedKey, SharedWrite, TaskId,
};
pub use snapshot::{HandoverMarker, OwnerOnlyState, Snapshot, SnapshotEntity, ZoneBroadcast};
pub use spawn::{Aggression, NpcTemplate, Spawn, SpawnCatalog, SpawnEntry, SpawnList};
pub use stack_data::StackData;
pub use text::{Text, TextArgument, TextMessage};
pub use threat::{ThreatEntry, ThreatKey, ThreatTable};
pub use timer::{Timer, TimerChange, Timers};
pub use trade::{Acceptance, Offer, OfferedStack, Trade};
pub use transaction::{Precondition, TradeHalf, Transaction, TransactionKey, Write};
pub use window::{Widget, Window};
pub use world_rules::{SharedStateRules, WorldRules};

/// The longest possible tick. No more than this much of a gap between two ticks counts towards any timeout, because
/// the rest is the server's own stall.
pub const STALL_MS: u64 = 250;
