//! Scripting: the Luau sandbox, and the API that scripts call.
//!
//! The sandbox compiles scripts, runs them within budgets, and keeps their hooks from leaving state behind. A
//! [`HookRunner`] runs a hook against a [`Host`]. The hook changes nothing: it produces a `HookOutput` for the caller
//! to apply, or fails and produces nothing.
//!
//! Nothing here knows of files, zones or the store. `content` reads the files and checks their hooks against the world.

mod api;
mod bytecode;
mod cache;
mod compile;
pub mod fault;
mod freeze;
mod handlers;
mod holders;
mod hook_context;
mod hook_limits;
mod host;
mod instances;
mod instrument;
pub mod json;
mod library;
mod log;
mod modules;
mod references;
mod require;
mod runner;
mod sandbox;
mod shared_access;
mod standard_modules;
#[cfg(test)]
mod tests;
mod type_check;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use self::api::{HookMode, KeyKind, MAX_DATA_BYTES, ReturnedDrop, declaration_of, mode_of, whole_number};
pub use self::cache::preload;
pub use self::compile::{compile, compile_uninstrumented};
pub use self::fault::Fault;
pub use self::hook_context::Subject;
pub use self::host::{Host, Surroundings, WorldData};
pub use self::json::JsonValue;
pub use self::log::{ScriptLog, ScriptLogEntry};
pub use self::modules::Modules;
pub use self::references::{Reference, ReferenceKind};
pub use self::runner::HookRunner;
pub use self::sandbox::Sandbox;
pub use self::standard_modules::{standard_module_source, standard_modules};
pub use self::type_check::type_errors;
use crate::model::Hook;

/// The module that scripts require to reach the server. The file of this name holds only types, for editors.
pub const API_FILE: &str = "scripts/marchland.luau";
/// The same for a world's tests.
pub const TEST_API_FILE: &str = "tests/marchland.luau";
/// The module that scripts require to reach shared state. A world's own file of this name holds only types.
pub const WORLD_API_FILE: &str = "scripts/marchland/world.luau";
/// The key that makes a hook apply to every NPC, object, ability or item.
pub const ANY: &str = "*";

/// Compiled files, by name.
pub type Bytecode = BTreeMap<String, Vec<u8>>;

/// A world's compiled scripts, and the hooks that they set.
#[derive(Debug, Default)]
pub struct Scripts {
    modules: Arc<Bytecode>,
    keys: BTreeMap<Hook, BTreeSet<String>>,
}

impl Scripts {
    /// Wraps the output of [`compile()`] for each file. No hooks are known until [`Scripts::add_key`] records them.
    pub fn new(modules: Bytecode) -> Self {
        Self { modules: modules.into(), keys: BTreeMap::new() }
    }

    /// Records that a script sets `hook` for `key`. Returns whether it is the first to do so.
    pub fn add_key(&mut self, hook: Hook, key: String) -> bool {
        self.keys.entry(hook).or_default().insert(key)
    }

    /// Whether the scripts set no hooks.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn has(&self, hook: Hook, key: &str) -> bool {
        self.keys.get(&hook).is_some_and(|keys| keys.contains(key) || keys.contains(ANY))
    }

    pub fn keys(&self, hook: Hook) -> impl Iterator<Item = &String> {
        self.keys.get(&hook).into_iter().flatten()
    }

    /// The version that data has after every migration.
    pub fn script_data_version(&self) -> u32 {
        self.migrations().max().unwrap_or(0)
    }

    pub fn migration_after(&self, version: u32) -> Option<u32> {
        self.migrations().filter(|next| *next > version).min()
    }

    fn migrations(&self) -> impl Iterator<Item = u32> {
        self.keys(Hook::Migrate).filter_map(|key| key.parse().ok())
    }
}
