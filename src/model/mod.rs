//! The plain data that every other part speaks: ids, entities, commands, snapshots and mail.
//!
//! Units are metres, seconds and degrees, with Y up. Times are milliseconds on the world's one clock.

mod catalog;
mod character;
mod command;
mod entity;
mod ids;
mod log;
mod mail;
mod name;
mod player;
mod snapshot;
mod space;

pub use catalog::{Catalog, NpcTemplate, Posting, Roster, Spawn};
pub use character::{Character, Credential, Grant, Login, LoginOutcome, Owner, Ownership, Standing, Tenure};
pub use command::{Action, Channel, CloseReason, Command, LoginRefusal, Message, Notice, Refusal};
pub use entity::{Archetype, Entity, Event, Goal, Kind, Look, Motion, Values};
pub use ids::{CharacterId, EntityId, Epoch, HubId, MapId, Seq, SessionId, ZoneId};
pub use log::Log;
pub use mail::{Batch, Bulletin, Input, Mail, ToDirectory, ToHub, ToSession, ToStore, ToZone};
pub use name::Name;
pub use player::{Body, Drive, Player, Pursuit, Route};
pub use snapshot::{Marker, Private, Published, Snapshot};
pub use space::{Cell, Place, Rect, bearing};
