//! Tells for how long nothing will happen in a zone, so that a test can move the clock past that time.

use super::{Zone, combat};
use crate::content::World;
use crate::model::{Player, Timer};

/// How long a player counts as busy after a fight, which is long enough for its regeneration to begin.
const AFTER_FIGHT_MS: u64 = 2000;

impl Zone {
    /// The time until which the zone's NPCs would only patrol and think. That is `now_ms` if anything else is under
    /// way, the time of the next timer if there is one, and otherwise `u64::MAX`.
    pub fn idle_until_ms(&self, now_ms: u64) -> u64 {
        if !self.is_awake() {
            return u64::MAX;
        }
        let players = || self.players.values().map(|zone_player| &zone_player.player);
        if self.has_work() || players().any(|player| is_busy(player, &self.world, now_ms)) {
            return now_ms;
        }
        let timers = players().flat_map(|player| player.state.inventory.timers.iter());
        let due_times = timers.chain(self.npcs.timers()).chain(self.objects.timers()).map(Timer::due_ms);
        due_times.min().unwrap_or(u64::MAX).max(now_ms)
    }
}

fn is_busy(Player { state, pet, .. }: &Player, world: &World, now_ms: u64) -> bool {
    now_ms < state.combat.combat_ends_ms + AFTER_FIGHT_MS
        || state.pending_transaction.is_some()
        || state.combat.swing.is_some()
        || state.combat.effects.iter().any(|active| combat::has_ticks(&active.effect, world))
        || pet.as_ref().is_some_and(|pet| pet.entity.target.is_some())
        || !state.inventory.pending_kill_hooks.is_empty()
        || state.inventory.next_delivery.is_some()
        || !state.player_script.hook_calls.is_empty()
        || !state.player_script.timer_changes.is_empty()
        || !state.combat.script_state.pending_effects.is_empty()
}
