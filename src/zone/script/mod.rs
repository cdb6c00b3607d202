//! Schedules scripts' hooks in a zone, hosts them, and applies their effects.
//!
//! A hook sees copies of the entities near it and changes nothing: it produces a `HookOutput`, or fails and
//! produces nothing. The zone then has the store commit what must last, and applies the rest.

pub mod areas;
mod effects;
mod host;
pub mod player_hooks;
mod reaction_hooks;
mod remote_effects;
mod runner;

pub use self::effects::{apply_effects, has_pending_work};
pub use self::reaction_hooks::{damage, due_timers, react, react_to_death};
pub use self::remote_effects::{is_awaited, receive_effects};
pub use self::runner::{ScriptLogEntry, ScriptRunner};
