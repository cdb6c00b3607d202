//! Stacks of items, and the inventory that holds a character's stacks.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{
    AppliedKeys, CharacterId, CharacterUpdate, Delivery, HandledEvent, Progression, ScriptData, StackData,
    Timers,
};

/// Identifies a stack for as long as any of it is left, whoever holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StackId(pub Uuid);

impl StackId {
    /// The id of the `index`th stack that `origin` creates. The same `origin` must never occur twice.
    pub fn derive(origin: impl fmt::Display, index: usize) -> Self {
        let digest = Sha256::digest(format!("{origin}/{index}"));
        Self(uuid::Builder::from_custom_bytes(std::array::from_fn(|at| digest[at])).into_uuid())
    }

    /// The id of the `index`th stack that a player's transaction creates. The id is unique, because no two transactions
    /// of one inventory version both commit.
    pub fn of_transaction(character: CharacterId, inventory_version: u64, index: usize) -> Self {
        Self::derive(format_args!("{}/{inventory_version}", character.0), index)
    }
}

/// Some or all of one stack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    pub id: StackId,
    /// The id of the item's template.
    pub item: Arc<str>,
    pub count: u32,
    /// The gear slot that the stack is in; `None` in a bag or on the ground.
    pub worn: Option<Arc<str>>,
    pub data: StackData,
}

impl Stack {
    /// The most stacks in one container.
    pub const MAX_IN_CONTAINER: usize = 256;

    /// Whether the stack holds items that could merge with these.
    pub fn is_of(&self, item: &str, data: &StackData) -> bool {
        *self.item == *item && self.data == *data
    }

    /// The stack as scripts see it.
    pub fn to_value(&self) -> Value {
        let Self { id, item, count, worn, data } = self;
        json!({ "id": id.0, "item": item, "count": count, "worn": worn, "data": data.to_value() })
    }
}

/// A character's items, experience and script data. Only the store ever creates or changes an inventory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    pub version: u64,
    pub experience: u64,
    pub stacks: Vec<Stack>,
    pub applied_keys: AppliedKeys,
    /// The data that scripts have stored for the character. Copies of the inventory share it.
    pub script_data: Arc<ScriptData>,
    /// The last of the scripts' migrations that `script_data` has had.
    pub script_data_version: u32,
    /// The number of kills of each NPC whose `on.kill` has yet to run.
    pub pending_kill_hooks: BTreeMap<Arc<str>, u32>,
    pub timers: Timers,
    /// The areas that the character has entered, and whose `on.leave` has yet to run.
    pub areas: BTreeSet<Arc<str>>,
    pub progression: Arc<Progression>,
    /// The oldest of the deliveries that wait for the character.
    pub next_delivery: Option<Delivery>,
}

impl Inventory {
    pub fn apply_update(
        &mut self,
        CharacterUpdate { script_data, experience, script_data_version, timers, progression, handled_event }: &CharacterUpdate,
    ) {
        for (key, value) in script_data {
            let stored = Arc::make_mut(&mut self.script_data);
            match value {
                Some(value) => stored.insert(key.clone(), value.clone()),
                None => stored.remove(key),
            };
        }
        self.experience = self.experience.saturating_add(*experience);
        self.script_data_version = script_data_version.unwrap_or(self.script_data_version);
        match handled_event {
            Some(HandledEvent::Kill(killed)) => self.pending_kill_hooks.retain(|npc, count| {
                *count -= u32::from(npc == killed);
                *count > 0
            }),
            Some(HandledEvent::Timer(timer)) => self.timers.remove(timer),
            Some(HandledEvent::Entered(area)) => _ = self.areas.insert(area.clone()),
            Some(HandledEvent::Left(area)) => _ = self.areas.remove(area),
            Some(HandledEvent::Level(level)) => Arc::make_mut(&mut self.progression).handled_level = *level,
            Some(HandledEvent::Cooldown(group, cooldown)) => {
                Arc::make_mut(&mut self.progression).start_cooldown(group.clone(), *cooldown)
            }
            // The store replaces `next_delivery`, because only it knows the one after.
            Some(HandledEvent::Delivery { .. }) | None => {}
        }
        for change in progression {
            Arc::make_mut(&mut self.progression).apply(change);
        }
        for change in timers {
            self.timers.apply(change);
        }
    }

    pub fn stack(&self, id: StackId) -> Option<&Stack> {
        self.stacks.iter().find(|stack| stack.id == id)
    }

    pub fn worn(&self, slot: &str) -> Option<&Stack> {
        self.stacks.iter().find(|stack| stack.worn.as_deref() == Some(slot))
    }

    pub fn bag(&self) -> impl Iterator<Item = &Stack> {
        self.stacks.iter().filter(|stack| stack.worn.is_none())
    }
}
