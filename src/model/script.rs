//! What scripts are asked, what they answer, and what they leave with an entity. All of it is plain data, so it
//! crosses borders with its player.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Attacker, Effect, EntityId, Place, Seq, Timer, TimerChange, Timers, ZoneId};

/// A script's value, as JSON.
pub type Json = Arc<str>;
pub type ScriptData = BTreeMap<String, Json>;

/// The occasions on which scripts run. `docs/scripts.md` describes each.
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

/// One occasion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HookCall {
    pub hook: Hook,
    /// Which NPC, item, area or name it is about; empty if the hook has none.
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

/// What a player asks of scripts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ScriptCommand {
    Talk {
        npc: EntityId,
        choice: Option<String>,
    },
    EndTalk,
    /// A line of chat like `/name text`.
    Slash {
        name: Arc<str>,
        text: String,
    },
    Custom {
        name: Arc<str>,
        json: Json,
    },
}

/// Something that a script wants an entity to do. Only the entity's owner carries it out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ScriptEffect {
    Say(Arc<str>),
    Afflict(Arc<Effect>, Attacker),
    Restore(String, u32),
    Time(TimerChange),
    Tell(Arc<str>),
    Ask(Arc<Dialogue>),
    Send {
        name: Arc<str>,
        json: Json,
    },
    Teleport(Place),
    WalkTo(Vec3),
    Attack(Attacker),
    /// This one is for the zone that has the place.
    Summon {
        npc: String,
        place: Place,
        stay_ms: u64,
    },
}

/// A script effect on its way to another entity. It is published for a while, and obeyed once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoteEffect {
    pub id: RemoteEffectId,
    /// `None` for a summons.
    pub target: Option<EntityId>,
    pub script_effect: ScriptEffect,
}

/// When it expires, where it was made, and its place among those of that tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RemoteEffectId {
    pub until_ms: u64,
    pub zone: ZoneId,
    pub number: usize,
}

/// All that one run of a hook comes to. None of it has happened yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HookOutput {
    /// Of the inventory that the script saw.
    pub version: u64,
    /// How many of each item are gained, or lost.
    pub items: BTreeMap<Arc<str>, i64>,
    pub update: CharacterUpdate,
    pub script_effects: Vec<(Option<EntityId>, ScriptEffect)>,
}

impl HookOutput {
    /// Whether the store has to agree first.
    pub fn is_durable(&self) -> bool {
        self.items.values().any(|count| *count != 0) || self.update != CharacterUpdate::default()
    }
}

/// What a transaction changes about a character, besides its items.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CharacterUpdate {
    /// `None` removes one.
    pub notes: BTreeMap<String, Option<Json>>,
    pub experience: u64,
    pub data_version: Option<u32>,
    pub timers: Vec<TimerChange>,
    pub consumed_event: Option<ConsumedEvent>,
}

/// A stored event that scripts have now heard of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ConsumedEvent {
    /// One kill of this NPC.
    Kill(Arc<str>),
    Timer(Timer),
    /// These two name an area.
    Entered(Arc<str>),
    Left(Arc<str>),
}

/// What scripts have left with a player or an NPC.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScriptState {
    /// These two are an NPC's. A player's are in its inventory.
    pub notes: ScriptData,
    pub timers: Timers,
    /// To be carried out on its turn.
    pub pending_effects: Vec<ScriptEffect>,
    /// The last that it has heard from each zone.
    pub applied_effects: BTreeSet<RemoteEffectId>,
}

/// Where a player is in its dealings with scripts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlayerScriptState {
    /// Those that wait for the pending transaction before them.
    pub hook_calls: VecDeque<HookCall>,
    /// Of the last pending transaction that no command began.
    pub number: Seq,
    /// The ids of the areas that it is in.
    pub areas: BTreeSet<Arc<str>>,
    /// Those that hooks other than its own transactions have asked for, until a pending transaction stores them.
    pub timer_changes: Vec<TimerChange>,
    /// When it entered the world.
    pub entered_ms: u64,
    pub muted_until_ms: u64,
    pub dialogue: Option<Arc<Dialogue>>,
    /// A migration has failed, and is not tried again before this.
    pub stuck_until_ms: u64,
}

impl PlayerScriptState {
    /// With this many waiting, the player's moves in and out of areas are not followed until there is room.
    pub const MAX_HOOK_CALLS: usize = 32;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dialogue {
    pub npc: EntityId,
    pub text: String,
    /// The id and the text of each.
    pub choices: Vec<(String, String)>,
}
