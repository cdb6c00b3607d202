//! Hooks: the events on which scripts run, and what one run asks for.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{EntityId, Json, ScriptEffect, Timer, TimerChange};

/// The events on which scripts run. The table in `script/api/` declares and describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Hook {
    Talk,
    Use,
    Command,
    Message,
    Enter,
    Leave,
    Kill,
    Login,
    Migrate,
    PlayerDamage,
    PlayerDeath,
    Spawn,
    Think,
    Damage,
    Death,
    Timer,
}

/// A request to run one hook, with its arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HookCall {
    pub hook: Hook,
    /// The NPC, item, area or name that the hook is registered for; empty if the hook has no key.
    pub key: Arc<str>,
    /// The NPC spoken to, or the attacker.
    pub other: Option<EntityId>,
    pub value: Option<Json>,
}

impl HookCall {
    pub fn new(hook: Hook, key: impl Into<Arc<str>>) -> Self {
        Self { hook, key: key.into(), other: None, value: None }
    }
}

/// A player's hook in progress. If the inventory changes before the commit, the hook runs again with the same seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HookRun {
    pub hook_call: HookCall,
    pub seed: u64,
    /// The event that the transaction must mark as consumed, even if the hook fails.
    pub consumed_event: Option<ConsumedEvent>,
    /// The output of the last run.
    pub output: Option<HookOutput>,
}

/// The changes that one run of a hook asks for. None of them has been applied yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HookOutput {
    /// The version of the inventory that the script saw.
    pub version: u64,
    /// How many of each item are gained, or lost.
    pub items: BTreeMap<Arc<str>, i64>,
    pub update: CharacterUpdate,
    pub script_effects: Vec<(Option<EntityId>, ScriptEffect)>,
}

impl HookOutput {
    /// Whether the output changes stored data, so that the store must commit it first.
    pub fn is_durable(&self) -> bool {
        self.items.values().any(|count| *count != 0) || self.update != CharacterUpdate::default()
    }
}

/// What a transaction changes about a character, besides its items.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CharacterUpdate {
    /// The changes to script data, by key. `None` removes the key.
    pub script_data: BTreeMap<String, Option<Json>>,
    pub experience: u64,
    pub data_version: Option<u32>,
    pub timers: Vec<TimerChange>,
    pub consumed_event: Option<ConsumedEvent>,
}

/// A stored event whose hook has now run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ConsumedEvent {
    /// One kill of this NPC.
    Kill(Arc<str>),
    Timer(Timer),
    /// The entry into the area with this id.
    Entered(Arc<str>),
    /// The exit from the area with this id.
    Left(Arc<str>),
}
