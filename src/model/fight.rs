//! The state of one fighter, and the blows that pass between fighters.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::{Ability, CharacterId, Effect, EntityId, Look, PartyId, Place, ScriptState, Seq};

/// The part of a player or an NPC that fights, and that observers do not see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fighter {
    /// Its own dice, so that its luck does not depend on which zone rolls them.
    #[serde(with = "super::dice")]
    pub dice: Rng,
    /// The number of the last swing begun.
    pub swings: Seq,
    /// The swing that has begun and not yet landed.
    pub swing: Option<Swing>,
    /// When the last swing begun is over.
    pub free_ms: u64,
    /// When each button's cooldown is over, and lastly that of consumables.
    pub ready_ms: [u64; 4],
    /// Shots since the last reload.
    pub fired: u32,
    /// Until when it blocks, and what share of damage.
    pub block: (u64, f32),
    pub effects: Vec<ActiveEffect>,
    /// An effect has been renewed with another definition, which the entity's build has yet to take on.
    pub has_redefined_effect: bool,
    /// It is in a fight until then.
    pub calm_ms: u64,
    /// When it was last knocked back.
    pub knocked_back_ms: Option<u64>,
    /// The strikes that it has taken, by attacker and swing, each with when its last copy expires.
    pub taken: BTreeMap<(EntityId, u32), u64>,
    pub script_state: ScriptState,
}

impl Fighter {
    pub const CONSUMABLES: usize = 3;
    pub const MAX_EFFECTS: usize = 8;

    pub fn new(seed: u64) -> Self {
        Self {
            dice: Rng::with_seed(seed),
            swings: Seq::default(),
            swing: None,
            free_ms: 0,
            ready_ms: [0; 4],
            fired: 0,
            block: (0, 0.0),
            effects: Vec::new(),
            has_redefined_effect: false,
            calm_ms: 0,
            knocked_back_ms: None,
            taken: BTreeMap::new(),
            script_state: ScriptState::default(),
        }
    }

    pub fn is_stunned(&self) -> bool {
        self.effects.iter().any(|active| active.effect.stuns)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Swing {
    pub number: Seq,
    pub ability: Arc<Ability>,
    pub target: Option<EntityId>,
    pub lands_ms: u64,
    /// As it began, so that one weapon's swing cannot land with another's stats.
    pub look: Arc<Look>,
    /// It cannot land until the store has taken its ammunition.
    pub owes_ammo: bool,
    /// For how much of the ticks since `lands_ms` it has waited for that.
    pub waited_ms: u64,
}

/// An effect in force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActiveEffect {
    pub effect: Arc<Effect>,
    pub source: Attacker,
    /// When it next transactions its damage.
    pub beat_ms: u64,
    pub until_ms: u64,
}

impl ActiveEffect {
    pub const BEAT_MS: u64 = 1000;

    /// The multiple of its own speed at which a fighter with these effects moves. Slows multiply, down to
    /// [`Effect::SLOWEST`] or to the strongest of them if that is slower.
    pub fn speed_of(effects: &[Self]) -> f32 {
        let speeds = effects.iter().map(|active| if active.effect.stuns { 0.0 } else { active.effect.speed });
        let slows = speeds.clone().filter(|speed| *speed < 1.0);
        let floor = slows.clone().fold(Effect::SLOWEST, f32::min);
        slows.product::<f32>().max(floor) * speeds.filter(|speed| *speed > 1.0).product::<f32>()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attacker {
    pub id: EntityId,
    /// `None` for an NPC.
    pub character: Option<CharacterId>,
    pub party: Option<PartyId>,
}

/// One swing's effect on one target, on its way to the target's owner. All its dice have been rolled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strike {
    pub attacker: Attacker,
    pub swing: Seq,
    pub target: EntityId,
    pub ability: Arc<Ability>,
    pub from: Place,
    pub at_ms: u64,
    /// The damage before defence, or the health restored.
    pub force: f32,
    pub is_critical: bool,
    /// The attacker's accuracy plus a roll of 0 to 100. It misses if evasion and bad luck come to more.
    pub aim: f32,
}

impl Strike {
    /// How long it is published for want of a receipt, and so how long its target must remember it.
    /// A target that is frozen in a handover gives none for as long as the store is down.
    pub const LIFE_MS: u64 = 60_000;

    pub fn expires_ms(&self) -> u64 {
        self.at_ms + Self::LIFE_MS
    }

    pub fn receipt(&self) -> Receipt {
        Receipt { attacker: self.attacker.id, swing: self.swing.0, target: self.target }
    }
}

/// A target's owner's word that it has dealt with a strike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Receipt {
    pub attacker: EntityId,
    pub swing: u32,
    pub target: EntityId,
}

/// What a strike, or one second of an effect, did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hit {
    pub attacker: EntityId,
    /// `None` for an effect.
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
    /// The target cannot be harmed just now, or not from there.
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
