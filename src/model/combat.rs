//! The combat state of one fighter, and the strikes that pass between fighters.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Ability, AbilityRequest, ActiveEffect, CharacterId, Cooldowns, Entity, EntityId, EntityInfo, PartyId,
    Place, ScriptState, Seq, ThreatTable,
};

/// The combat state of a player or an NPC, which observers do not see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CombatState {
    /// The fighter's own random numbers, so that its luck does not depend on which zone owns it.
    #[serde(with = "super::rng_seed")]
    pub rng: Rng,
    /// The number of the last swing begun.
    pub swings: Seq,
    /// The swing that has begun and not yet landed.
    pub swing: Option<Box<Swing>>,
    /// When the last swing begun is over.
    pub swing_ends_ms: u64,
    /// The ability that a script has asked for, which begins when the swing under way is over.
    pub scripted_cast: Option<Box<AbilityRequest>>,
    pub cooldowns: Cooldowns,
    /// The shots fired since the last reload.
    pub shots_fired: u32,
    /// When the current block ends, and the share of damage that it stops.
    pub block: (u64, f32),
    pub effects: Vec<ActiveEffect>,
    /// Whether an effect has been renewed with another definition, which the entity's build does not reflect yet.
    pub has_redefined_effect: bool,
    /// When the fighter is out of combat.
    pub combat_ends_ms: u64,
    /// When the fighter was last knocked back.
    pub knocked_back_ms: Option<u64>,
    /// The strikes already applied, by attacker and swing, each with the time when its last copy expires.
    pub applied_strikes: BTreeMap<(EntityId, u32), u64>,
    /// An NPC's enemies. A player has none.
    pub threats: ThreatTable,
    pub script_state: ScriptState,
}

impl CombatState {
    pub const MAX_EFFECTS: usize = 8;

    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            swings: Seq::default(),
            swing: None,
            swing_ends_ms: 0,
            scripted_cast: None,
            cooldowns: Cooldowns::default(),
            shots_fired: 0,
            block: (0, 0.0),
            effects: Vec::new(),
            has_redefined_effect: false,
            combat_ends_ms: 0,
            knocked_back_ms: None,
            applied_strikes: BTreeMap::new(),
            threats: ThreatTable::new(),
            script_state: ScriptState::default(),
        }
    }

    pub fn is_casting(&self) -> bool {
        self.swing.as_ref().is_some_and(|swing| swing.ability.is_cast())
    }

    pub fn is_stunned(&self) -> bool {
        self.effects.iter().any(|active| active.effect.stuns)
    }
}

/// One use of an ability, from when it begins until it lands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swing {
    pub number: Seq,
    pub ability: Arc<Ability>,
    pub target: Option<EntityId>,
    /// Where the ability is aimed, if it is aimed at the ground.
    pub point: Option<Vec3>,
    /// Where the user stood when the swing began.
    pub from: Place,
    pub lands_ms: u64,
    /// The attacker's look when the swing began, so that one weapon's swing cannot land with another's stats.
    pub info: Arc<EntityInfo>,
    /// Whether the store has yet to take the ammunition. The swing cannot land until then.
    pub is_ammo_pending: bool,
    /// Whether the swing is a cast that has yet to ask for its ammunition, which it does at its end.
    pub is_ammo_deferred: bool,
    /// How long the swing has waited for the store since `lands_ms`, counted in ticks that have run.
    pub waited_ms: u64,
}

/// What everyone in view is shown of a cast under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cast {
    pub ability: Arc<str>,
    pub duration_ms: u32,
    pub ends_ms: u64,
}

/// Who is behind a hit or an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attacker {
    pub id: EntityId,
    /// The character that gets the credit: the attacker's own, or its owner's. `None` for any other NPC.
    pub character: Option<CharacterId>,
    pub party: Option<PartyId>,
    pub is_pet: bool,
}

impl Attacker {
    /// `character` is the entity's own, if it is a player.
    pub fn new(entity: &Entity, character: Option<CharacterId>) -> Self {
        let owner = entity.vitals.pet_owner;
        Self {
            id: entity.id,
            character: character.or(owner.map(|owner| owner.character)),
            party: entity.vitals.party,
            is_pet: owner.is_some(),
        }
    }
}

/// One swing's effect on one target, on its way to the zone that owns the target. All its random rolls are made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strike {
    pub attacker: Attacker,
    pub swing: Seq,
    pub target: EntityId,
    pub ability: Arc<Ability>,
    pub from: Place,
    pub at_ms: u64,
    /// The damage before defence, or the health restored.
    pub base_amount: f32,
    pub is_critical: bool,
    /// The attacker's accuracy plus a roll of 0 to 100. The strike misses if the target's evasion plus the world's
    /// miss chance is higher.
    pub accuracy_roll: f32,
}

impl Strike {
    /// How long a strike is published while it has no receipt, and so how long its target must remember it. A
    /// target that is frozen in a handover gives no receipt for as long as the store is down.
    pub const DEDUPLICATION_MS: u64 = 60_000;

    pub fn expires_ms(&self) -> u64 {
        self.at_ms + Self::DEDUPLICATION_MS
    }

    pub fn ack(&self) -> StrikeAck {
        StrikeAck { attacker: self.attacker.id, swing: self.swing.0, target: self.target }
    }
}

/// The acknowledgement of a strike, from the zone that owns its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StrikeAck {
    pub attacker: EntityId,
    pub swing: u32,
    pub target: EntityId,
}

/// What a strike, or one second of an effect, did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hit {
    pub attacker: EntityId,
    /// The number of the attacker's swing; `None` for an effect or a script.
    pub swing: Option<Seq>,
    pub outcome: Outcome,
    pub amount: u32,
    /// The part of the amount that the shield resource took.
    pub absorbed: u32,
    /// The target's health afterwards.
    pub health: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Wounded,
    Critical,
    Blocked,
    Missed,
    /// The target cannot be harmed just now, or not from where the attacker stands.
    Evaded,
    Healed,
}

/// A wounded NPC's call to others of its faction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallForHelp {
    pub faction: Arc<str>,
    pub from: Place,
    pub radius_m: f32,
    pub enemy: EntityId,
}
