//! Hooks: the events on which scripts run, and what one run asks for.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    EntityId, InstanceLimit, InstanceTeleport, Json, LongCooldown, Move, ObjectState, PlayerEffect,
    ProgressionChange, Read, ScriptEffect, SharedChanges, SpawnSlot, Text, Timer, TimerChange, ZoneId,
};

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
    Ability,
    EffectTick,
    Level,
    Equip,
    Unequip,
    PickUp,
    Trade,
    Chat,
    Respawn,
    Logout,
    Interact,
    ObjectSpawn,
    Window,
    Arrive,
    HitFormula,
    DamageFormula,
    ExperienceFormula,
    LootFormula,
    Delivery,
    Job,
    Cron,
    Call,
    CharacterDeleted,
    InstanceOpen,
    InstanceClose,
    /// Takes a player into an instance. The server is the only handler, so no section of the API declares it.
    EnterInstance,
}

/// A request to run one hook, with its arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HookCall {
    pub hook: Hook,
    /// The NPC, item, area or name that the hook is registered for; empty if the hook has no key.
    pub key: Arc<str>,
    /// What the hook's functions get after the subject.
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Argument {
    /// An entity, which is nil to the script if it is out of sight.
    Entity(EntityId),
    /// A list of entities, less those that are out of sight.
    Entities(Vec<EntityId>),
    Value(Option<Json>),
    /// The argument of [`Hook::EnterInstance`].
    InstanceTeleport(Box<InstanceTeleport>),
}

impl HookCall {
    pub fn new(hook: Hook, key: impl Into<Arc<str>>) -> Self {
        Self { hook, key: key.into(), arguments: Vec::new() }
    }

    pub fn with(mut self, argument: Argument) -> Self {
        self.arguments.push(argument);
        self
    }

    pub fn with_entity(self, id: EntityId) -> Self {
        self.with(Argument::Entity(id))
    }

    pub fn with_value(self, value: impl Into<Value>) -> Self {
        self.with(Argument::Value(Some(value.into().to_string().into())))
    }

    pub fn with_json(self, json: Option<Json>) -> Self {
        self.with(Argument::Value(json))
    }

    pub fn instance_teleport(&self) -> Option<&InstanceTeleport> {
        if let [Argument::InstanceTeleport(entry)] = &self.arguments[..] { Some(entry) } else { None }
    }

    /// The first argument, if it is an entity: the NPC spoken to, the object used, or the attacker.
    pub fn other(&self) -> Option<EntityId> {
        self.arguments
            .iter()
            .find_map(|argument| if let Argument::Entity(id) = argument { Some(*id) } else { None })
    }
}

/// A player's hook in progress. If the inventory changes before the commit, the hook runs again with the same seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HookRun {
    pub hook_call: HookCall,
    pub seed: u64,
    /// The event that the transaction must mark as consumed, even if the hook fails.
    pub handled_event: Option<HandledEvent>,
    /// The output of the last run.
    pub output: Option<HookOutput>,
}

/// The changes that one run of a hook asks for. None of them has been applied yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HookOutput {
    /// The version of the inventory that the script saw.
    pub version: u64,
    /// Set if the run was dropped because it needs this from the store. The rest of the output is then empty.
    pub missing: Option<Read>,
    pub moves: Vec<Move>,
    /// How many stacks the player's bag has after the moves; 0 if the moves leave the bag alone, and `usize::MAX` if no
    /// bag could hold them.
    pub bag_stacks: usize,
    pub shared: SharedChanges,
    pub update: CharacterUpdate,
    pub script_effects: Vec<(Option<EntityId>, ScriptEffect)>,
    /// The objects that a player's transaction changes, places or depends on.
    pub objects: Vec<ObjectWrite>,
    /// What the hook returned in place of its last argument, if it is a hook that may.
    pub result: Option<Json>,
    /// Set if the hook has refused the action that it comes before, with the script's reason if it gave one.
    pub denial: Option<Option<Text>>,
    /// Set if [`Hook::EnterInstance`] could not open its instance.
    pub instance_limit: Option<InstanceLimit>,
}

impl HookOutput {
    /// Whether the output changes stored data, so that the store must commit it first.
    pub fn is_durable(&self) -> bool {
        !self.moves.is_empty()
            || self.bag_stacks > 0
            || !self.shared.writes.is_empty()
            || self.update != CharacterUpdate::default()
            || self.objects.iter().any(|object| object.state.is_some())
            || self
                .script_effects
                .iter()
                .any(|(_, effect)| matches!(effect, ScriptEffect::Player(PlayerEffect::SetPet(_))))
    }

    /// The effects that the hook has asked of one entity, in order.
    pub fn effects_on(&self, id: EntityId) -> impl DoubleEndedIterator<Item = &ScriptEffect> {
        self.script_effects.iter().filter(move |(target, _)| *target == Some(id)).map(|(_, effect)| effect)
    }

    /// The hook's result as a number.
    pub fn number(&self) -> Option<f64> {
        self.result.as_ref()?.parse().ok()
    }
}

/// What a transaction changes about a character, besides its items.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CharacterUpdate {
    /// The changes to script data, by key. `None` removes the key.
    pub script_data: BTreeMap<String, Option<Json>>,
    pub experience: u64,
    pub script_data_version: Option<u32>,
    pub timers: Vec<TimerChange>,
    pub progression: Vec<ProgressionChange>,
    pub handled_event: Option<HandledEvent>,
}

/// An object that a transaction requires to be unchanged, and perhaps changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObjectWrite {
    /// The zone that has the object.
    pub zone: ZoneId,
    pub slot: SpawnSlot,
    /// The version that the hook saw.
    pub version: u64,
    /// The new state; `None` if the hook has only read the object.
    pub state: Option<ObjectState>,
}

/// An event whose hook has now run, which the store records with the hook's transaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum HandledEvent {
    /// One kill of this NPC.
    Kill(Arc<str>),
    Timer(Timer),
    /// The entry into the area with this id.
    Entered(Arc<str>),
    /// The exit from the area with this id.
    Left(Arc<str>),
    /// The gain of this level.
    Level(u32),
    /// The use of an ability that starts a long cooldown of this group.
    Cooldown(Arc<str>, LongCooldown),
    /// The delivery with this number. One whose hook has failed is set aside for an operator.
    Delivery {
        number: u64,
        has_failed: bool,
    },
}

impl HandledEvent {
    /// What to store if the event's hook has failed.
    pub fn failed(&self) -> Self {
        match self {
            Self::Delivery { number, .. } => Self::Delivery { number: *number, has_failed: true },
            other => other.clone(),
        }
    }
}
