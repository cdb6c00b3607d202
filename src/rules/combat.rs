//! The settings of combat, and the formulas for levels and experience.

use serde::Deserialize;

use super::stats::DEFAULT_RANGE_M;
use crate::model::{Ability, DerivedStats};

/// The `[combat]` table of `world.toml`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CombatRules {
    pub pvp: bool,
    pub miss_percent: f32,
    pub spread_percent: f32,
    pub half_damage_defence: f32,
    pub regen_percent: f32,
    pub corpse_s: f32,
    pub fight_s: f32,
    pub linger_s: f32,
    pub level_experience: u32,
    pub max_level: u32,
    pub names: CombatNames,
}

impl Default for CombatRules {
    fn default() -> Self {
        Self {
            pvp: false,
            miss_percent: 5.0,
            spread_percent: 10.0,
            half_damage_defence: 100.0,
            regen_percent: 2.0,
            corpse_s: 5.0,
            fight_s: 10.0,
            linger_s: 60.0,
            level_experience: 100,
            max_level: 50,
            names: CombatNames::default(),
        }
    }
}

/// The names that a world gives to the resources and stats that combat reads.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CombatNames {
    pub health: String,
    pub shield: String,
    pub attack: String,
    pub defence: String,
    pub attack_speed: String,
    pub magic_attack: String,
    pub magic_defence: String,
    pub cast_speed: String,
    pub accuracy: String,
    pub evasion: String,
    pub critical: String,
    pub attack_range_m: String,
}

impl Default for CombatNames {
    fn default() -> Self {
        Self {
            health: "hp".into(),
            shield: "cp".into(),
            attack: "attack".into(),
            defence: "defence".into(),
            attack_speed: "attack_speed".into(),
            magic_attack: "magic_attack".into(),
            magic_defence: "magic_defence".into(),
            cast_speed: "cast_speed".into(),
            accuracy: "accuracy".into(),
            evasion: "evasion".into(),
            critical: "critical".into(),
            attack_range_m: "attack_range_m".into(),
        }
    }
}

impl CombatNames {
    /// The names of the stats, without the two resources.
    pub fn stats(&self) -> [&String; 10] {
        [
            &self.attack,
            &self.defence,
            &self.attack_speed,
            &self.magic_attack,
            &self.magic_defence,
            &self.cast_speed,
            &self.accuracy,
            &self.evasion,
            &self.critical,
            &self.attack_range_m,
        ]
    }
}

impl CombatRules {
    /// The total experience needed to gain `levels` levels. The nth level costs n times the first.
    pub fn experience_for(&self, levels: u32) -> u64 {
        u64::from(self.level_experience) * u64::from(levels) * (u64::from(levels) + 1) / 2
    }

    /// The level of a character whose class starts at `first`.
    pub fn level(&self, first: u32, experience: u64) -> u32 {
        (first..self.max_level)
            .find(|level| experience < self.experience_for(level - first + 1))
            .unwrap_or(self.max_level.max(first))
    }

    /// The range of an ability, measured from body to body.
    pub fn range_m(&self, derived_stats: &DerivedStats, ability: &Ability) -> f32 {
        let stat_m = || derived_stats.stats.get(&self.names.attack_range_m).copied();
        ability.range_m.or_else(stat_m).unwrap_or(DEFAULT_RANGE_M).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_level_costs_more_than_the_last_up_to_the_highest() {
        let rules = CombatRules { max_level: 5, ..CombatRules::default() };
        assert_eq!([0, 99, 100, 299, 300, u64::MAX].map(|xp| rules.level(1, xp)), [1, 1, 2, 2, 3, 5]);
        assert_eq!([rules.level(3, 100), rules.level(9, 100)], [4, 9]);
    }
}
