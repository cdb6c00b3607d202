//! Script effects: what a hook asks an entity to do. Only the zone that owns the entity applies an effect.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    AbilityRequest, Attacker, Dialogue, Effect, EntityId, InstanceTeleport, Json, Place, Publication, Text,
    TimerChange, Window, ZoneId,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ScriptEffect {
    Say(Text),
    /// Starts or cancels a timer.
    ChangeTimer(TimerChange),
    /// Sets or removes script data that is not in a player's inventory.
    SetData(String, Option<Json>),
    Combat(CombatEffect),
    Player(PlayerEffect),
    Npc(NpcEffect),
    Object(ObjectEffect),
    /// Spawns a temporary NPC. This effect is for the zone that contains `place`, and not for an entity.
    SpawnNpc {
        npc: String,
        place: Place,
        stay_ms: u64,
    },
    /// Sends a notice to a channel. This effect is for the directory.
    Publish(Box<Publication>),
}

/// An effect for a player or an NPC.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CombatEffect {
    Vitals(VitalsEffect),
    /// Takes exactly this much health, as a hit by `by` from `from`.
    Damage {
        by: Attacker,
        from: Place,
        amount: u32,
    },
    Cast(AbilityRequest),
    Push(Vec2),
    Teleport(Place),
}

/// A change to an entity's resources, timed effects or faction, which means the same to a player and an NPC.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum VitalsEffect {
    ApplyEffect(Arc<Effect>, Attacker),
    RemoveEffect(Arc<str>),
    /// Adds to the resource of this name.
    Restore(String, u32),
    /// Takes from the resource of this name.
    Spend(String, u32),
    Heal(Attacker, u32),
    /// `None` goes back to the faction of the class or the template.
    SetFaction(Option<Arc<str>>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PlayerEffect {
    /// Shows text on the player's screen.
    Tell(Text),
    /// Opens a dialogue.
    Ask(Arc<Dialogue>),
    Send {
        name: Arc<str>,
        json: Json,
    },
    /// Opens or replaces the window of this name, or closes it.
    SetWindow(Arc<str>, Option<Arc<Window>>),
    /// Brings a dead player back where it lies, with this share of its resources.
    Revive(f32),
    /// Replaces the player's pet with an NPC of this template, or with none.
    SetPet(Option<Arc<str>>),
    JoinChannel {
        channel: Arc<str>,
        may_chat: bool,
    },
    LeaveChannel(Arc<str>),
    /// Begins a transaction of the player that takes it into an instance.
    EnterInstance(Box<InstanceTeleport>),
    Chat {
        channel: Arc<str>,
        text: Arc<str>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum NpcEffect {
    WalkTo(Vec3),
    /// Changes an enemy's threat, and starts a fight with it unless the change is negative.
    AddThreat(Attacker, i64),
    /// Walks through these points, however far they are from the NPC's spawn.
    FollowRoute(Vec<Vec3>),
    Despawn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ObjectEffect {
    Deplete,
    SetBlocking(bool),
}

impl ScriptEffect {
    /// The change, if the effect starts or cancels a timer.
    pub fn timer_change(&self) -> Option<&TimerChange> {
        if let Self::ChangeTimer(change) = self { Some(change) } else { None }
    }

    /// Whether the effect changes an object's stored state, if it is applied to an object.
    pub fn changes_object(&self) -> bool {
        match self {
            Self::ChangeTimer(_) | Self::SetData(..) | Self::Object(_) => true,
            Self::Say(_)
            | Self::Combat(_)
            | Self::Player(_)
            | Self::Npc(_)
            | Self::SpawnNpc { .. }
            | Self::Publish(_) => false,
        }
    }
}

impl From<CombatEffect> for ScriptEffect {
    fn from(effect: CombatEffect) -> Self {
        Self::Combat(effect)
    }
}

impl From<VitalsEffect> for ScriptEffect {
    fn from(effect: VitalsEffect) -> Self {
        Self::Combat(CombatEffect::Vitals(effect))
    }
}

impl From<PlayerEffect> for ScriptEffect {
    fn from(effect: PlayerEffect) -> Self {
        Self::Player(effect)
    }
}

impl From<NpcEffect> for ScriptEffect {
    fn from(effect: NpcEffect) -> Self {
        Self::Npc(effect)
    }
}

impl From<ObjectEffect> for ScriptEffect {
    fn from(effect: ObjectEffect) -> Self {
        Self::Object(effect)
    }
}

/// A script effect on its way to another entity. It is published for a while, and applied once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoteEffect {
    pub id: RemoteEffectId,
    /// The entity that the effect is for; `None` for [`ScriptEffect::SpawnNpc`].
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
