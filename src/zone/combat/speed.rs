//! How long a swing takes.

use super::Combatant;
use crate::content::World;
use crate::model::{Ability, Effect};
use crate::rules::DEFAULT_SWINGS_PER_MIN;

const MINUTE_MS: f32 = 60_000.0;

impl Combatant<'_> {
    /// The duration of a swing that begins at `start_ms`. A slow delays the swing only until the slow ends, and all
    /// penalties together leave at least a share of the class's or the template's own speed.
    pub(super) fn swing_ms(&self, ability: &Ability, start_ms: u64, world: &World) -> u32 {
        let names = &world.combat.names;
        let stat = if ability.is_magical { &names.cast_speed } else { &names.attack_speed };
        let info = &self.entity.info;
        let own_speed = info.archetype.stats.get(stat).copied().unwrap_or(DEFAULT_SWINGS_PER_MIN);
        let floor = (own_speed * Effect::SLOWEST).max(1.0);
        let mut speed = info.derived_stats.stats.get(stat).copied().unwrap_or(DEFAULT_SWINGS_PER_MIN);

        let mut swings_left = ability.swings;
        let mut elapsed_ms = 0.0;
        for (until_ms, penalty) in self.penalties(stat) {
            let span_ms = until_ms.saturating_sub(start_ms) as f32 - elapsed_ms;
            let swings_done = speed.max(floor) * span_ms / MINUTE_MS;
            if swings_done >= swings_left {
                break;
            }
            swings_left -= swings_done;
            elapsed_ms += span_ms;
            speed += penalty;
        }
        (elapsed_ms + MINUTE_MS / speed.max(floor) * swings_left) as u32
    }

    /// The end time and the size of each effect's penalty to `stat` in the current stats, soonest first.
    fn penalties(&self, stat: &str) -> Vec<(u64, f32)> {
        let mut penalties = Vec::new();
        for active in &self.combat.effects {
            let change = active.effect.stats.get(stat).copied().unwrap_or(0.0) * active.stacks as f32;
            if change < 0.0 && self.entity.vitals.effects.iter().any(|shown| shown.id == active.effect.id) {
                penalties.push((active.until_ms, -change));
            }
        }
        penalties.sort_by_key(|(until_ms, _)| *until_ms);
        penalties
    }
}
