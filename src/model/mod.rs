//! The plain data that every other part speaks: ids, entities, commands, snapshots and mail.
//!
//! Units are metres, seconds and degrees, with Y up. Times are milliseconds on the world's one clock.
//! Nodes send these types to each other as they are declared: see `cluster::PROTOCOL`.

mod ability;
mod account;
mod catalog;
mod character;
mod closing;
mod command;
mod decree;
pub mod dice;
mod entity;
mod fight;
mod ids;
mod item;
mod limit;
mod log;
mod login;
mod mail;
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
    Account, AccountChange, AccountKind, Chore, Credential, Digest, Inquiry, Listing, Pass, Question, Secret,
    Ticket,
};
pub use catalog::{Catalog, NpcTemplate, Posting, Roster, Spawn, Temper};
pub use character::{Character, Condition, Owner, Ownership, Saved, Standing, Tenure};
pub use closing::CloseReason;
pub use command::{Action, Channel, Command, ItemCommand, Message, Notice, Order, TradeCommand};
pub use decree::{AccountDecree, CharacterDecree, ChatLine, Decree, GateDecree};
pub use entity::{Archetype, Build, Death, Entity, Event, Goal, Kind, Look, Motion, Values, Vitals, share};
pub use fight::{Attacker, Cry, Fighter, Hit, Outcome, Receipt, Strike, Swing, Timed};
pub use ids::{
    AccountId, CharacterId, EntityId, Epoch, HubId, MapId, NodeId, NodeName, Seq, SessionId, ZoneId,
};
pub use item::{Deed, Deeds, GroundNews, Holdings, Pile, Site, Stack, StackId};
pub use limit::{Limit, Rate, Ration, Rations, household};
pub use log::Log;
pub use login::{Bequest, Grant, Haven, Heir, Login, LoginOutcome, LoginRefusal, Play};
pub use mail::{
    Batch, Bulletin, Input, Mail, PlayerQuery, ToDirectory, ToHub, ToSession, ToStore, ToZone, Whereabouts,
};
pub use name::Name;
pub use party::{Attendee, Party, PartyId, PartyRequest};
pub use player::{Body, Displacement, Drive, Errand, Kit, Performance, Player, Pursuit, Route, Task};
pub use refusal::Refusal;
pub use script::{
    Amendment, Bid, Bidding, BiddingId, ConsumedEvent, Cue, Dialogue, Hook, Json, Mind, Notes, ScriptCommand,
    Story, Upshot,
};
pub use snapshot::{Marker, Private, Published, Signals, Snapshot};
pub use space::{Cell, Place, Rect, bearing, forward};
pub use timer::{Timer, TimerChange, Timers};
pub use trade::{Consent, Lot, Offer, Trade};
pub use transaction::{Berth, Deal, Destination, Fate, Kill, Life, Move, Origin, Pact};

/// Of a gap between two ticks, no more than this counts towards any timeout. The rest is the server's own stall.
/// It is the longest tick there can be.
pub const STALL_MS: u64 = 250;
