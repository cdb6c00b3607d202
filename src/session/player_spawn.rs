//! Builds a player's entity and private state from its stored character.

use fastrand::Rng;

use crate::content::{World, entity_info, seconds_to_ms};
use crate::model::{
    ActiveEffect, Attacker, CharacterGrant, CombatState, Death, EffectSummary, Entity, Hook, HookCall,
    PrivateState, SavedCombatState,
};
use crate::rules::Audience;

/// Builds the player for a granted character. A character that was saved dead comes back with full resources, at the
/// start, and keeps its cooldowns. If scripts have a say in that, it enters dead, and its zone asks them.
pub fn spawn_player(
    grant: &CharacterGrant,
    world: &World,
    rng: &mut Rng,
    now_ms: u64,
) -> (Entity, PrivateState) {
    let saved_state = &grant.character.saved_state;
    let mut saved = restore_combat_state(&saved_state.combat, world, now_ms);
    let is_dead = saved.resources.get(&world.combat.names.health) == Some(&0);
    let is_revived = is_dead && !world.scripts.has(Hook::Respawn, "");
    if is_revived {
        saved.resources.clear();
    }
    let place = if is_revived {
        world.start_areas.random_place(&world.maps, rng)
    } else {
        world.restored_place(saved_state)
    };
    let source = Attacker { id: grant.entity, character: None, party: None, is_pet: false };
    let effects =
        saved.effects.iter().filter_map(|it| restore_effect(it, saved.saved_ms, source, world, now_ms));
    let mut combat = CombatState {
        swings: grant.inventory.applied_keys.last_shot.unwrap_or_default(),
        swing_ends_ms: saved.swing_ends_ms,
        effects: effects.collect(),
        combat_ends_ms: saved.combat_ends_ms,
        shots_fired: saved.shots_fired,
        ..CombatState::new(rng.u64(..))
    };
    for (group, ready_ms) in &saved.cooldowns {
        combat.cooldowns.extend_to(group.as_str().into(), *ready_ms, now_ms);
    }
    combat.cooldowns.restore(&grant.inventory.progression.cooldowns, now_ms);

    let info = entity_info::player(world, &grant.character, &grant.inventory, &combat.effects);
    let mut entity =
        Entity { epoch: grant.epoch, ..Entity::new(grant.entity, info.into(), place, saved_state.heading) };
    for (name, amount) in &saved.resources {
        entity.set_resource(name, *amount);
    }
    if let Some(faction) = saved.faction.filter(|faction| world.factions.0.contains_key(faction)) {
        entity.vitals_mut().faction = Some(faction);
    }
    let mut state = PrivateState::new(combat, grant.inventory.clone());
    state.pet = saved.pet;
    if is_dead && !is_revived {
        entity.vitals_mut().death = Some(Death::without_killer(entity.id, now_ms));
        state.player_script.asks_to_respawn = true;
    }
    entity.set_properties(world.properties.of_player(Audience::Everyone, &entity.info.archetype, &state));
    state.player_script.last_transaction_seq =
        grant.inventory.applied_keys.last_hook_call.unwrap_or_default();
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

/// Restores an effect that has time left. The time of a persistent effect has stood still since `saved_ms`.
fn restore_effect(
    saved: &EffectSummary,
    saved_ms: u64,
    source: Attacker,
    world: &World,
    now_ms: u64,
) -> Option<ActiveEffect> {
    let effect = world.item_catalog.effects.get(&saved.id)?.clone();
    let counted_to_ms = if effect.is_persistent && saved_ms > 0 { saved_ms.min(now_ms) } else { now_ms };
    let left_ms = saved.until_ms.saturating_sub(counted_to_ms).min(effect.duration_ms);
    (left_ms > 0).then(|| ActiveEffect {
        source,
        stacks: saved.stacks.min(effect.max_stacks),
        next_tick_ms: now_ms + left_ms % effect.tick_ms,
        until_ms: now_ms + left_ms,
        effect,
    })
}

/// Restores stored combat state. No timer gets more time than it had left when saved, even if the clock was set back.
fn restore_combat_state(stored: &SavedCombatState, world: &World, now_ms: u64) -> SavedCombatState {
    let mut combat = stored.clone();
    let set_back_ms = stored.saved_ms.saturating_sub(now_ms);
    let SavedCombatState { effects, cooldowns, swing_ends_ms, combat_ends_ms, .. } = &mut combat;
    let effect_ends = effects.iter_mut().map(|effect| &mut effect.until_ms);
    for until_ms in effect_ends.chain(cooldowns.values_mut()).chain([swing_ends_ms, combat_ends_ms]) {
        *until_ms = until_ms.saturating_sub(set_back_ms);
    }
    combat.combat_ends_ms = combat.combat_ends_ms.min(now_ms + seconds_to_ms(world.combat.fight_s));
    // With no time of saving, all that is known of a cooldown is the longest that the world has.
    if stored.saved_ms == 0 {
        for (group, ready_ms) in &mut combat.cooldowns {
            *ready_ms = (*ready_ms).min(now_ms + world.item_catalog.longest_cooldown_ms(group));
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
            cooldowns: [("primary".into(), 3_600_000), ("consumables".into(), 3_600_000)].into(),
            combat_ends_ms: 3_600_000,
            ..SavedCombatState::default()
        };
        let resumed = restore_combat_state(&stored, &world, 1000);
        assert_eq!(resumed.cooldowns, [("primary".into(), 1000), ("consumables".into(), 4000)].into());
        assert_eq!(resumed.combat_ends_ms, 11_000);
    }
}
