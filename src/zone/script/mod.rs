//! Schedules scripts' hooks in a zone, hosts them, and applies their effects.
//!
//! A hook sees copies of the entities near it and changes nothing: it produces a `HookOutput`, or fails and
//! produces nothing. The zone then has the store commit what must last, and applies the rest.

pub mod areas;
pub mod before_hooks;
mod effects;
pub mod formulas;
mod host;
mod immediate_hooks;
pub mod player_hooks;
mod remote_effects;
mod runner;

pub use self::effects::{UnhandledEffect, apply_common_effect, has_pending_work, take_script_effects};
pub use self::immediate_hooks::{
    damage, run_death_hook, run_immediate_hook, run_npc_hooks, sync_npc_properties,
};
pub use self::remote_effects::{is_awaited, receive_effects, route_effects};
pub use self::runner::ScriptRunner;
