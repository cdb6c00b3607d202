//! Checks the `[combat]` and `[items]` tables of `world.toml`.

use super::checker::{Checker, Span};
use super::settings::Settings;
use crate::rules::{CombatRules, ItemRules};

/// The longest that any timer of the rules may be: a year.
pub const MAX_SECONDS: f32 = 31_536_000.0;

/// Converts a duration in seconds, as world files and scripts give it, to milliseconds.
pub fn seconds_to_ms(seconds: f32) -> u64 {
    (f64::from(seconds) * 1000.0).round() as u64
}

pub fn check_combat(rules: &CombatRules, span: &Span, checker: &mut Checker<'_>) {
    checker.check_range(span, "miss_percent", rules.miss_percent, 0.0..=100.0);
    checker.check_range(span, "spread_percent", rules.spread_percent, 0.0..=100.0);
    checker.check_range(span, "half_damage_defence", rules.half_damage_defence, 1.0..=1e9);
    checker.check_range(span, "regen_percent", rules.regen_percent, 0.0..=100.0);
    checker.check_range(span, "corpse_s", rules.corpse_s, 0.5..=3600.0);
    checker.check_range(span, "fight_s", rules.fight_s, 0.0..=600.0);
    checker.check_range(span, "linger_s", rules.linger_s, 0.0..=600.0);
    checker.check_range(span, "level_experience", rules.level_experience, 1..=u32::MAX);
    checker.check_range(span, "max_level", rules.max_level, 1..=1000);
    if rules.names.shield == rules.names.health {
        checker.error(span, "`health` and `shield` must name different resources");
    }
}

pub fn check_items(rules: &ItemRules, span: &Span, settings: &Settings, checker: &mut Checker<'_>) {
    checker.check_range(span, "bag_size", rules.bag_size, 1..=500);
    checker.check_range(span, "reach_m", rules.reach_m, 0.5..=settings.view_radius_m);
    checker.check_range(span, "trade_m", rules.trade_m, 0.5..=settings.view_radius_m);
    checker.check_range(span, "ground_s", rules.ground_s, 1.0..=MAX_SECONDS);
    checker.check_range(span, "claim_s", rules.claim_s, 0.0..=MAX_SECONDS);
    checker.check_range(span, "cool_off_s", rules.cool_off_s, 0.0..=MAX_SECONDS);
    for (index, slot) in rules.slots.iter().enumerate() {
        checker.check_name(span, "slot", slot);
        if rules.slots[..index].contains(slot) {
            checker.error(span, format!("the slot {slot:?} is listed twice"));
        }
    }
}
