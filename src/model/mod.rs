//! The plain data that every other part speaks: ids, entities, commands, snapshots and mail.
//!
//! Units are metres, seconds and degrees, with Y up. Times are milliseconds on the world's one clock.
//! Nodes send these types to each other as they are declared: see `cluster::PROTOCOL`.

mod ability;
mod account;
mod admin_command;
mod catalog;
mod character;
mod closing;
mod command;
pub mod dice;
mod entity;
mod envelope;
mod fight;
mod ids;
mod item;
mod limit;
mod log;
mod login;
mod name;
mod party;
mod player;
mod refusal;
mod script;
mod snapshot;
mod space;
mod timer;
mod trade;
mod transaction;

pub use ability::{Ability, AbilityKind, Button, Effect};
pub use account::{
    Account, AccountChange, AccountKind, AccountUpdate, AuthCheck, AuthRequest, CharacterSummary, Credential,
    Digest, Pass, RequestId, Secret,
};
pub use admin_command::{
    AccountAdminCommand, AdminCommand, CharacterAdminCommand, ChatLine, GateAdminCommand,
};
pub use catalog::{Catalog, NpcTemplate, Spawn, SpawnEntry, SpawnList, Temper};
pub use character::{Character, CombatState, Owner, Ownership, Saved, SavedState, ZoneIncarnation};
pub use closing::CloseReason;
pub use command::{Action, Channel, Command, ItemCommand, Message, Notice, Order, TradeCommand};
pub use entity::{Archetype, Build, Death, Entity, Event, Goal, Kind, Look, Motion, Values, Vitals, share};
pub use envelope::{
    Batch, Broadcast, Envelope, Input, PlayerQuery, ToDirectory, ToHub, ToSession, ToStore, ToZone,
    Whereabouts,
};
pub use fight::{ActiveEffect, Attacker, CallForHelp, Fighter, Hit, Outcome, Receipt, Strike, Swing};
pub use ids::{
    AccountId, CharacterId, EntityId, Epoch, HubId, MapId, NodeId, NodeName, Seq, SessionId, ZoneId,
};
pub use item::{AppliedKeys, GroundUpdate, IdempotencyKey, Inventory, Pile, Site, Stack, StackId};
pub use limit::{KeyedRateLimiter, Limit, Rate, RateLimiter, address_group};
pub use log::Log;
pub use login::{
    Grant, Login, LoginOutcome, LoginRefusal, PendingTakeover, Play, SessionHandoff, StartPoint,
};
pub use name::Name;
pub use party::{OnlinePlayer, Party, PartyId, PartyRequest};
pub use player::{
    Body, Displacement, Drive, HookRun, PendingTransaction, Player, PrivateState, Pursuit, Route, Task,
};
pub use refusal::Refusal;
pub use script::{
    CharacterUpdate, ConsumedEvent, Dialogue, Hook, HookCall, HookOutput, Json, PlayerScriptState,
    RemoteEffect, RemoteEffectId, ScriptCommand, ScriptData, ScriptEffect, ScriptState,
};
pub use snapshot::{Marker, Private, Published, Signals, Snapshot};
pub use space::{Cell, Place, Rect, bearing, forward};
pub use timer::{Timer, TimerChange, Timers};
pub use trade::{Consent, Lot, Offer, Trade};
pub use transaction::{Destination, Kill, KillResult, Life, Move, Origin, SpawnSlot, TradeHalf, Transaction};

/// Of a gap between two ticks, no more than this counts towards any timeout. The rest is the server's own stall.
/// It is the longest tick there can be.
pub const STALL_MS: u64 = 250;
