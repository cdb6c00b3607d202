//! Stacks of items, and who holds them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{CharacterId, CharacterUpdate, Command, ConsumedEvent, EntityId, ScriptData, Seq, Timers};

/// Names a stack for as long as any of it is left, whoever holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StackId(pub Uuid);

impl StackId {
    /// The id of the `index`th stack that something makes. `origin` must never occur twice.
    pub fn derive(origin: impl fmt::Display, index: usize) -> Self {
        let digest = Sha256::digest(format!("{origin}/{index}"));
        Self(uuid::Builder::from_custom_bytes(std::array::from_fn(|at| digest[at])).into_uuid())
    }
}

/// Some or all of one stack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    pub id: StackId,
    /// The id of its template.
    pub item: Arc<str>,
    pub count: u32,
    /// The gear slot that it is in; `None` in a bag or on the ground.
    pub worn: Option<Arc<str>>,
}

/// What the store says that a character has. Nothing else ever makes or changes one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inventory {
    pub version: u64,
    pub experience: u64,
    pub stacks: Vec<Stack>,
    pub applied_keys: AppliedKeys,
    /// Scripts' data, and the last of their migrations that it has had.
    pub notes: ScriptData,
    pub data_version: u32,
    /// How many kills of each NPC scripts have yet to hear of.
    pub kills: BTreeMap<Arc<str>, u32>,
    pub timers: Timers,
    /// The areas that it has entered, and whose `on.leave` has yet to run.
    pub areas: BTreeSet<Arc<str>>,
}

impl Inventory {
    pub fn apply_update(
        &mut self,
        CharacterUpdate { notes, experience, data_version, timers, consumed_event }: &CharacterUpdate,
    ) {
        for (key, value) in notes {
            match value {
                Some(value) => self.notes.insert(key.clone(), value.clone()),
                None => self.notes.remove(key),
            };
        }
        self.experience = self.experience.saturating_add(*experience);
        self.data_version = data_version.unwrap_or(self.data_version);
        match consumed_event {
            Some(ConsumedEvent::Kill(killed)) => self.kills.retain(|npc, count| {
                *count -= u32::from(npc == killed);
                *count > 0
            }),
            Some(ConsumedEvent::Timer(timer)) => self.timers.remove(timer),
            Some(ConsumedEvent::Entered(area)) => _ = self.areas.insert(area.clone()),
            Some(ConsumedEvent::Left(area)) => _ = self.areas.remove(area),
            None => {}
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

/// What causes a player's transaction. With the login, it is the transaction's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IdempotencyKey {
    Command(Seq),
    /// The ammunition of a swing.
    Shot(Seq),
    /// A script that no command began, or a rename.
    HookCall(Seq),
}

/// The idempotency keys of this login that have been carried out, as far back as any can be replayed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AppliedKeys {
    /// Oldest first.
    pub commands: Vec<Seq>,
    pub last_shot: Option<Seq>,
    pub last_hook_call: Option<Seq>,
    /// The last command that used a consumable, and the item. A replay of it finds the stack gone.
    pub last_consumed: Option<(Seq, Arc<str>)>,
}

impl AppliedKeys {
    pub fn contains(&self, idempotency_key: IdempotencyKey) -> bool {
        match idempotency_key {
            IdempotencyKey::Command(seq) => self.commands.contains(&seq),
            IdempotencyKey::Shot(seq) => self.last_shot.is_some_and(|last| !seq.is_after(last)),
            IdempotencyKey::HookCall(seq) => self.last_hook_call.is_some_and(|last| !seq.is_after(last)),
        }
    }

    /// Not always the last: a trade is carried out under the number of an earlier consent.
    pub fn highest_command(&self) -> Option<Seq> {
        self.commands.iter().copied().reduce(|highest, seq| if seq.is_after(highest) { seq } else { highest })
    }

    /// A session can replay the commands that it has in flight, and the one pending transaction that was open before them.
    pub fn add(&mut self, idempotency_key: IdempotencyKey) {
        match idempotency_key {
            IdempotencyKey::Command(seq) => {
                let horizon = Seq(seq.0.wrapping_sub(Command::MAX_IN_FLIGHT as u32));
                let is_old = |old: &&Seq| !old.is_after(horizon);
                let old = self.commands.iter().take_while(is_old).count();
                self.commands.drain(..old.saturating_sub(1));
                self.commands.push(seq);
            }
            IdempotencyKey::Shot(seq) => self.last_shot = Some(seq),
            IdempotencyKey::HookCall(seq) => self.last_hook_call = Some(seq),
        }
    }
}

/// A stack on the ground. It never changes: it is taken whole, or expires.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pile {
    pub stack: Stack,
    pub site: Site,
}

impl Pile {
    /// The most that one player can have lying near it.
    pub const MAX_DROPPED: usize = 32;
}

/// Where and on what terms a stack lies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub map: String,
    pub position: Vec3,
    pub expires_ms: u64,
    /// Until `free_ms` only these may take it, if there are any.
    pub claimants: Vec<CharacterId>,
    /// Until `free_ms` this one may not.
    pub dropper: Option<CharacterId>,
    pub free_ms: u64,
}

/// The store's word on one zone's ground.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GroundUpdate {
    pub version: u64,
    /// Whether `laid` is all that there is. Otherwise this is the change from the version before.
    pub is_whole: bool,
    pub laid: Vec<(EntityId, Arc<Pile>)>,
    pub taken: Vec<EntityId>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn applied_keys_keep_what_can_be_replayed_and_no_more() {
        let (mut applied_keys, start) = (AppliedKeys::default(), Seq::default().0);
        let command = |offset: u32| IdempotencyKey::Command(Seq(start.wrapping_add(offset)));
        (0..1000).for_each(|offset| applied_keys.add(command(offset)));
        assert_eq!(applied_keys.commands.len(), Command::MAX_IN_FLIGHT + 1);

        applied_keys.add(command(5000));
        assert_eq!(
            [998, 999, 5000].map(|offset| applied_keys.contains(command(offset))),
            [false, true, true]
        );

        applied_keys.add(command(4990));
        assert_eq!(applied_keys.highest_command().map(IdempotencyKey::Command), Some(command(5000)));
    }
}
