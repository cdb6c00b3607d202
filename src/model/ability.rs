//! The abilities that items give their wearers, and the timed effects that abilities can apply.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Values;

/// Selects one of a fighter's three abilities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Button {
    Primary,
    Secondary,
    Tertiary,
}

impl Button {
    /// Every button, in the order of the discriminants.
    pub const ALL: [Self; 3] = [Self::Primary, Self::Secondary, Self::Tertiary];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AbilityKind {
    #[default]
    Melee,
    Shot,
    Reload,
    Block,
    Heal,
    Area,
}

/// An attack, a heal or another action that is bound to a button.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ability {
    /// The id of the item that gives the ability; `None` for bare hands.
    pub item: Option<Arc<str>>,
    pub kind: AbilityKind,
    pub is_magical: bool,
    /// A multiple of the attack stat or, for a block, the share of damage that the block stops.
    pub power: f32,
    /// The range, from the edge of one body to the edge of the other. `None` is the fighter's own reach.
    pub range_m: Option<f32>,
    pub radius_m: f32,
    /// The duration, as a multiple of the fighter's swing time.
    pub swings: f32,
    pub cooldown_ms: u64,
    pub cost: Values<u32>,
    /// The id of the item that each shot uses up.
    pub ammo: Option<Arc<str>>,
    /// The number of shots between two reloads.
    pub clip: Option<u32>,
    pub knockback_m: f32,
    pub effect: Option<Arc<Effect>>,
}

impl Ability {
    pub fn bare_hands() -> Self {
        Self { power: 1.0, swings: 1.0, ..Self::default() }
    }

    pub fn is_harmful(&self) -> bool {
        matches!(self.kind, AbilityKind::Melee | AbilityKind::Shot | AbilityKind::Area)
    }

    /// Whether the ability needs an enemy as its target. An area with no range is centred on its user instead.
    pub fn needs_enemy(&self) -> bool {
        self.is_harmful() && (self.kind != AbilityKind::Area || self.range_m.is_some())
    }
}

/// A buff, a poison, a slow or a stun, or several in one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub id: Arc<str>,
    pub duration_ms: u64,
    /// The amounts added to the stats, or to the maximum resources, of the same names.
    pub stats: Values<f32>,
    /// A multiple of the run speed.
    pub speed: f32,
    pub stuns: bool,
    /// The damage dealt each second, whatever the defence.
    pub damage: u32,
}

impl Effect {
    /// The smallest share of a fighter's own running, attack or casting speed that stacked slows leave.
    pub const SLOWEST: f32 = 0.25;

    /// Whether the effect stuns or damages, or has penalties and no bonus.
    pub fn is_harmful(&self) -> bool {
        let has_penalty = self.speed < 1.0 || self.stats.values().any(|change| *change < 0.0);
        let has_bonus = self.speed > 1.0 || self.stats.values().any(|change| *change > 0.0);
        self.stuns || self.damage > 0 || has_penalty && !has_bonus
    }
}
