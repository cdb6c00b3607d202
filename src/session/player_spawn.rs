//! Builds a player's entity and private state from its stored character.

use fastrand::Rng;

use crate::content::{World, entity_info, seconds_to_ms};
use crate::model::{
    ActiveEffect, Attacker, CharacterGrant, CombatState, Entity, Hook, HookCall, PrivateState,
    SavedCombatState,
};

/// Builds the player for a granted character. A character that was saved dead comes back with full resources, at the
/// start, and keeps its cooldowns.
pub fn spawn_player(
    grant: &CharacterGrant,
    world: &World,
    rng: &mut Rng,
    now_ms: u64,
) -> (Entity, PrivateState) {
    let saved_state = &grant.character.saved_state;
    let mut saved = restore_combat_state(&saved_state.combat, world, now_ms);
    let is_dead = saved.resources.get(&world.combat.names.health) == Some(&0);
    if is_dead {
        saved.resources.clear();
    }
    let place = if is_dead {
        world.start_areas.random_place(&world.maps, rng)
    } else {
        world.restored_place(saved_state)
    };
    let source = Attacker { id: grant.entity, character: None, party: None };
    let restore_effect = |(id, &until_ms): (&String, &u64)| {
        let effect = world.item_catalog.effects.get(id.as_str()).filter(|_| now_ms < until_ms)?.clone();
        let until_ms = until_ms.min(now_ms + effect.duration_ms);
        Some(ActiveEffect {
            effect,
            source,
            next_damage_ms: now_ms + (until_ms - now_ms) % ActiveEffect::DAMAGE_INTERVAL_MS,
            until_ms,
        })
    };
    let SavedCombatState { ready_ms, combat_ends_ms, shots_fired, .. } = saved;
    let effects = saved.effects.iter().filter_map(restore_effect).collect();
    let swings = grant.inventory.applied_keys.last_shot.unwrap_or_default();
    let combat = CombatState {
        swings,
        effects,
        ready_ms,
        combat_ends_ms,
        shots_fired,
        ..CombatState::new(rng.u64(..))
    };

    let info = entity_info::player(world, &grant.character, &grant.inventory, &combat.effects);
    let mut entity =
        Entity { epoch: grant.epoch, ..Entity::new(grant.entity, info.into(), place, saved_state.heading) };
    for (name, amount) in &saved.resources {
        entity.set_resource(name, *amount);
    }
    let mut state = PrivateState::new(combat, grant.inventory.clone());
    state.player_script.number = grant.inventory.applied_keys.last_hook_call.unwrap_or_default();
    state.player_script.entered_ms = now_ms;
    state.player_script.muted_until_ms = grant.account.muted_until_ms;
    // The character logged out inside these areas. It leaves them now, and re-enters any that it is still in.
    state
        .player_script
        .hook_calls
        .extend(grant.inventory.areas.iter().map(|area| HookCall::new(Hook::Leave, area.clone())));
    if world.scripts.has(Hook::Login, "") {
        state.player_script.hook_calls.push_back(HookCall::new(Hook::Login, ""));
    }
    (entity, state)
}

/// Restores stored combat state. No timer gets more time than it had left when saved, even if the clock was set back.
fn restore_combat_state(stored: &SavedCombatState, world: &World, now_ms: u64) -> SavedCombatState {
    let mut combat = stored.clone();
    let set_back_ms = stored.saved_ms.saturating_sub(now_ms);
    let SavedCombatState { effects, ready_ms, combat_ends_ms, .. } = &mut combat;
    for until_ms in effects.values_mut().chain(ready_ms).chain([combat_ends_ms]) {
        *until_ms = until_ms.saturating_sub(set_back_ms);
    }
    combat.combat_ends_ms = combat.combat_ends_ms.min(now_ms + seconds_to_ms(world.combat.fight_s));
    // With no time of saving, all that is known of a cooldown is the longest that the world has.
    if stored.saved_ms == 0 && stored.ready_ms.iter().any(|ready_ms| *ready_ms > now_ms) {
        for (ready_ms, longest_ms) in
            combat.ready_ms.iter_mut().zip(world.item_catalog.longest_cooldowns_ms())
        {
            *ready_ms = (*ready_ms).min(now_ms + longest_ms);
        }
    }
    combat
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Content;

    #[test]
    fn waits_that_were_stored_with_no_time_of_saving_are_cut_to_the_longest_that_the_world_has() {
        let files = [
            ("world.toml", "name = 'A'\nmaps = [{ id = 'field', flat = [8, 8] }]"),
            ("classes.toml", "classes = [{ id = 'cook' }]"),
            ("items.toml", "items = [{ id = 'pie', use = { cooldown_s = 3 } }]"),
        ];
        let world = Content::from_files(&files).unwrap().world;
        let stored = SavedCombatState {
            ready_ms: [3_600_000; 4],
            combat_ends_ms: 3_600_000,
            ..SavedCombatState::default()
        };
        let resumed = restore_combat_state(&stored, &world, 1000);
        assert_eq!((resumed.ready_ms, resumed.combat_ends_ms), ([1000, 1000, 1000, 4000], 11_000));
    }
}
