//! The numbers and names that govern fights and items in a whole world.

use serde::Deserialize;

use super::checker::{Checker, Span};
use super::settings::Settings;

/// The longest that any timer of the rules may be: a year.
pub const MAX_SECONDS: f32 = 31_536_000.0;

pub fn millis(seconds: f32) -> u64 {
    (f64::from(seconds) * 1000.0).round() as u64
}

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
    pub names: Names,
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
            names: Names::default(),
        }
    }
}

/// Which of the world's resources and stats plays each part in a fight.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Names {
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

impl Default for Names {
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

impl Names {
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
    /// The experience with which a character has gained `levels`. The nth costs n times the first.
    pub fn experience_for(&self, levels: u32) -> u64 {
        u64::from(self.level_experience) * u64::from(levels) * (u64::from(levels) + 1) / 2
    }

    /// The level of a character whose class starts at `first`.
    pub fn level(&self, first: u32, experience: u64) -> u32 {
        (first..self.max_level)
            .find(|level| experience < self.experience_for(level - first + 1))
            .unwrap_or(self.max_level.max(first))
    }

    pub(super) fn check(&self, span: &Span, checker: &mut Checker<'_>) {
        checker.within(span, "miss_percent", self.miss_percent, 0.0..=100.0);
        checker.within(span, "spread_percent", self.spread_percent, 0.0..=100.0);
        checker.within(span, "half_damage_defence", self.half_damage_defence, 1.0..=1e9);
        checker.within(span, "regen_percent", self.regen_percent, 0.0..=100.0);
        checker.within(span, "corpse_s", self.corpse_s, 0.5..=3600.0);
        checker.within(span, "fight_s", self.fight_s, 0.0..=600.0);
        checker.within(span, "linger_s", self.linger_s, 0.0..=600.0);
        checker.within(span, "level_experience", self.level_experience, 1..=u32::MAX);
        checker.within(span, "max_level", self.max_level, 1..=1000);
        if self.names.shield == self.names.health {
            checker.error(span, "`health` and `shield` must name different resources");
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ItemRules {
    /// Where two worn items have the same action, the earlier slot's counts.
    pub slots: Vec<String>,
    pub bag_size: usize,
    pub reach_m: f32,
    pub trade_m: f32,
    pub ground_s: f32,
    pub claim_s: f32,
    pub cool_off_s: f32,
    pub ledger_lines: u64,
}

impl Default for ItemRules {
    fn default() -> Self {
        Self {
            slots: ["right_hand", "left_hand", "head", "chest", "legs", "gloves", "feet"]
                .map(Into::into)
                .into(),
            bag_size: 24,
            reach_m: 3.0,
            trade_m: 10.0,
            ground_s: 120.0,
            claim_s: 30.0,
            cool_off_s: 3.0,
            ledger_lines: 100_000,
        }
    }
}

impl ItemRules {
    pub(super) fn check(&self, span: &Span, settings: &Settings, checker: &mut Checker<'_>) {
        checker.within(span, "bag_size", self.bag_size, 1..=500);
        checker.within(span, "reach_m", self.reach_m, 0.5..=settings.view_radius_m);
        checker.within(span, "trade_m", self.trade_m, 0.5..=settings.view_radius_m);
        checker.within(span, "ground_s", self.ground_s, 1.0..=MAX_SECONDS);
        checker.within(span, "claim_s", self.claim_s, 0.0..=MAX_SECONDS);
        checker.within(span, "cool_off_s", self.cool_off_s, 0.0..=MAX_SECONDS);
        for (index, slot) in self.slots.iter().enumerate() {
            checker.name(span, "slot", slot);
            if self.slots[..index].contains(slot) {
                checker.error(span, format!("the slot {slot:?} is listed twice"));
            }
        }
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
