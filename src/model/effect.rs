//! Timed effects: buffs, poisons, slows and stuns.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Attacker, Values};

/// A buff, a poison, a slow or a stun, or several in one. Its stats and damage count once for each stack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub id: Arc<str>,
    pub name: Arc<str>,
    pub duration_ms: u64,
    /// The time between two ticks.
    pub tick_ms: u64,
    pub max_stacks: u32,
    /// Whether the effect's time stands still while its player is logged out.
    pub is_persistent: bool,
    /// The amounts added to the stats, or to the maximum resources, of the same names.
    pub stats: Values<f32>,
    /// A multiple of the run speed.
    pub speed: f32,
    pub stuns: bool,
    /// The damage dealt at each tick, whatever the defence.
    pub damage: u32,
    /// Whether applying the effect to another entity is an attack.
    pub is_harmful: bool,
}

impl Effect {
    /// The smallest share of an entity's own running, attack or casting speed that stacked slows leave.
    pub const SLOWEST: f32 = 0.25;

    /// Whether the effect stuns or damages, or has penalties and no bonus.
    pub fn looks_harmful(&self) -> bool {
        let has_penalty = self.speed < 1.0 || self.stats.values().any(|change| *change < 0.0);
        let has_bonus = self.speed > 1.0 || self.stats.values().any(|change| *change > 0.0);
        self.stuns || self.damage > 0 || has_penalty && !has_bonus
    }
}

/// An effect that is active on a player or an NPC.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActiveEffect {
    pub effect: Arc<Effect>,
    /// Whoever applied the effect last.
    pub source: Attacker,
    pub stacks: u32,
    pub next_tick_ms: u64,
    pub until_ms: u64,
}

impl ActiveEffect {
    /// The multiple of its own speed at which an entity with these effects moves. Slows multiply, down to
    /// [`Effect::SLOWEST`] or to the strongest of them if that is slower.
    pub fn speed_of(effects: &[Self]) -> f32 {
        let speeds = effects.iter().map(|active| if active.effect.stuns { 0.0 } else { active.effect.speed });
        let slows = speeds.clone().filter(|speed| *speed < 1.0);
        let floor = slows.clone().fold(Effect::SLOWEST, f32::min);
        slows.product::<f32>().max(floor) * speeds.filter(|speed| *speed > 1.0).product::<f32>()
    }

    /// What the effect adds to each stat, with all its stacks.
    pub fn stats(&self) -> impl Iterator<Item = (&String, f32)> {
        self.effect.stats.iter().map(|(name, amount)| (name, amount * self.stacks as f32))
    }

    pub fn summary(&self) -> EffectSummary {
        EffectSummary { id: self.effect.id.clone(), stacks: self.stacks, until_ms: self.until_ms }
    }
}

/// An active effect as observers see it, and as it is saved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EffectSummary {
    pub id: Arc<str>,
    pub stacks: u32,
    pub until_ms: u64,
}
