//! Script effects, and the script state that an entity carries. All of it is plain data, so it crosses borders with
//! its player.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Attacker, Effect, EntityId, HookCall, Place, Seq, TimerChange, Timers, ZoneId};

/// A script's value, as JSON.
pub type Json = Arc<str>;
/// The values that scripts have stored for an entity, by key.
pub type ScriptData = BTreeMap<String, Json>;

/// A player's command that scripts handle.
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

/// Something that a script wants an entity to do. Only the zone that owns the entity applies the effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ScriptEffect {
    Say(Arc<str>),
    /// Puts a timed effect on the entity.
    ApplyEffect(Arc<Effect>, Attacker),
    /// Adds to the resource of this name.
    Restore(String, u32),
    /// Starts or cancels a timer.
    ChangeTimer(TimerChange),
    /// Shows text on a player's screen.
    Tell(Arc<str>),
    /// Opens a dialogue for a player.
    Ask(Arc<Dialogue>),
    Send {
        name: Arc<str>,
        json: Json,
    },
    Teleport(Place),
    WalkTo(Vec3),
    Attack(Attacker),
    /// Spawns a temporary NPC. This effect is for the zone that contains `place`, and not for an entity.
    Summon {
        npc: String,
        place: Place,
        stay_ms: u64,
    },
}

impl ScriptEffect {
    /// The change, if the effect starts or cancels a timer.
    pub fn timer_change(&self) -> Option<&TimerChange> {
        match self {
            Self::ChangeTimer(change) => Some(change),
            Self::Say(_)
            | Self::ApplyEffect(..)
            | Self::Restore(..)
            | Self::Tell(_)
            | Self::Ask(_)
            | Self::Send { .. }
            | Self::Teleport(_)
            | Self::WalkTo(_)
            | Self::Attack(_)
            | Self::Summon { .. } => None,
        }
    }

    /// The words, if the effect makes its entity speak.
    pub fn speech(&self) -> Option<&Arc<str>> {
        match self {
            Self::Say(text) => Some(text),
            Self::ApplyEffect(..)
            | Self::Restore(..)
            | Self::ChangeTimer(_)
            | Self::Tell(_)
            | Self::Ask(_)
            | Self::Send { .. }
            | Self::Teleport(_)
            | Self::WalkTo(_)
            | Self::Attack(_)
            | Self::Summon { .. } => None,
        }
    }

    /// The place whose zone applies the effect, if the effect is for a zone and not for an entity.
    pub fn target_place(&self) -> Option<Place> {
        match self {
            Self::Summon { place, .. } => Some(*place),
            Self::Say(_)
            | Self::ApplyEffect(..)
            | Self::Restore(..)
            | Self::ChangeTimer(_)
            | Self::Tell(_)
            | Self::Ask(_)
            | Self::Send { .. }
            | Self::Teleport(_)
            | Self::WalkTo(_)
            | Self::Attack(_) => None,
        }
    }
}

/// A script effect on its way to another entity. It is published for a while, and applied once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoteEffect {
    pub id: RemoteEffectId,
    /// The entity that the effect is for; `None` for [`ScriptEffect::Summon`].
    pub target: Option<EntityId>,
    pub script_effect: ScriptEffect,
}

/// Identifies a remote effect by when it expires, the zone that made it, and its index among that tick's effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RemoteEffectId {
    pub until_ms: u64,
    pub zone: ZoneId,
    pub number: usize,
}

/// The script state of a player or an NPC.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScriptState {
    /// An NPC's script data. A player's is in its inventory.
    pub script_data: ScriptData,
    /// An NPC's timers. A player's are in its inventory.
    pub timers: Timers,
    /// The effects to apply on the entity's next turn.
    pub pending_effects: Vec<ScriptEffect>,
    /// The last remote effect applied from each zone.
    pub applied_effects: BTreeSet<RemoteEffectId>,
}

/// The script state that only players have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlayerScriptState {
    /// The hooks that wait for the pending transaction to finish.
    pub hook_calls: VecDeque<HookCall>,
    /// The number of the last transaction that no command began.
    pub number: Seq,
    /// The ids of the areas that the player is in.
    pub areas: BTreeSet<Arc<str>>,
    /// The timer changes from hooks that are not this player's transactions, until a transaction stores them.
    pub timer_changes: Vec<TimerChange>,
    /// When the player entered the world.
    pub entered_ms: u64,
    pub muted_until_ms: u64,
    pub dialogue: Option<Arc<Dialogue>>,
    /// The earliest time at which a failed migration is tried again.
    pub migration_retry_ms: u64,
}

impl PlayerScriptState {
    /// With this many hooks queued, the player's moves in and out of areas are not tracked until there is room.
    pub const MAX_HOOK_CALLS: usize = 32;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dialogue {
    pub npc: EntityId,
    pub text: String,
    /// The id and the text of each choice.
    pub choices: Vec<(String, String)>,
}
