//! Abilities: attacks, heals, spells, and whatever else a character or an NPC can use.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Effect, EntityId, Values};

/// Names one of the three abilities that a character's gear gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Button {
    Primary,
    Secondary,
    Tertiary,
}

impl Button {
    /// Every button, in the order of the discriminants.
    pub const ALL: [Self; 3] = [Self::Primary, Self::Secondary, Self::Tertiary];

    /// The button's key in an item's entry. It is also the cooldown group of the actions written under that key.
    pub fn name(self) -> &'static str {
        match self {
            Self::Primary => "primary",
            Self::Secondary => "secondary",
            Self::Tertiary => "tertiary",
        }
    }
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
    /// The ability only picks its targets, and leaves the outcome to `on.ability`.
    Script,
}

/// Whom an ability can reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetFilter {
    #[default]
    Enemies,
    /// The user, and those on its side.
    Friends,
    /// Any living player or NPC.
    All,
    /// Dead players on the user's side.
    Dead,
}

/// What an ability does, whom it reaches, and what it takes to use.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ability {
    pub id: Arc<str>,
    /// The id of the item that gives the ability, if the item's entry defines it.
    pub item: Option<Arc<str>>,
    pub kind: AbilityKind,
    pub affects: TargetFilter,
    pub is_magical: bool,
    /// A multiple of the attack stat or, for a block, the share of damage that the block stops.
    pub power: f32,
    /// The range, from the edge of one body to the edge of the other. For a melee, `None` is the user's own reach.
    pub range_m: Option<f32>,
    /// The radius of the circle, or the length of the cone, in which the ability reaches everyone.
    pub radius_m: Option<f32>,
    /// The width of the cone; `None` for a circle.
    pub angle_deg: Option<f32>,
    /// The cast time. An ability with none takes `swings`, and lands halfway through.
    pub cast_ms: Option<u64>,
    /// The duration, as a multiple of the user's swing time.
    pub swings: f32,
    pub cooldown_ms: u64,
    /// The abilities of one group share a cooldown.
    pub cooldown_group: Arc<str>,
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
        Self {
            id: "bare_hands".into(),
            power: 1.0,
            swings: 1.0,
            cooldown_group: Button::Primary.name().into(),
            ..Self::default()
        }
    }

    /// Whether the ability deals damage by itself.
    pub fn is_harmful(&self) -> bool {
        matches!(self.kind, AbilityKind::Melee | AbilityKind::Shot | AbilityKind::Area)
    }

    /// Whether the ability is used on a target or a point. Otherwise it is used on its user, or round it.
    pub fn is_aimed(&self) -> bool {
        self.range_m.is_some() || matches!(self.kind, AbilityKind::Melee | AbilityKind::Shot)
    }

    /// Whether the ability can be used against an enemy.
    pub fn is_attack(&self) -> bool {
        matches!(self.affects, TargetFilter::Enemies | TargetFilter::All)
            && (self.is_aimed() || self.radius_m.is_some())
    }

    /// Whether the ability has a cast time. Moving interrupts a cast, and a cast is paid for only when it lands.
    pub fn is_cast(&self) -> bool {
        self.cast_ms.is_some_and(|cast_ms| cast_ms > 0)
    }
}

/// A request to use an ability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AbilityRequest {
    pub ability: AbilityChoice,
    /// The target; `None` for whatever the user has selected.
    pub target: Option<EntityId>,
    /// Where to aim an ability that has a radius, in place of the target.
    pub point: Option<Vec3>,
    /// Whether, with no target, the ability aims at the nearest enemy ahead, or else at nothing.
    pub is_free_aimed: bool,
}

impl AbilityRequest {
    pub fn new(ability: impl Into<AbilityChoice>, target: Option<EntityId>) -> Self {
        Self { ability: ability.into(), target, point: None, is_free_aimed: false }
    }
}

/// How a request names its ability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AbilityChoice {
    Button(Button),
    /// The id of an ability that the user must have.
    Id(Arc<str>),
    /// An ability that the server or a script has chosen, whether or not the user has it. No protocol decodes this.
    ServerChosen(Arc<Ability>),
}

impl From<Button> for AbilityChoice {
    fn from(button: Button) -> Self {
        Self::Button(button)
    }
}
