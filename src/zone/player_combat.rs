//! A player's side of combat: its attack commands, its death and its respawn.

use std::sync::Arc;

use super::combat::{self, Combatant, DamageTaken, SwingEnd, ValidatedRequest};
use super::script::before_hooks;
use super::{TickContext, movement, script, travel};
use crate::content::seconds_to_ms;
use crate::model::{AbilityRequest, Action, Hook, HookCall, Player, PlayerScriptState, Refusal, Seq};
use crate::zone::stats::recalculate_stats;

/// Uses an ability now or, if a swing is under way, straight after that swing.
pub fn act(player: &mut Player, request: AbilityRequest, context: &TickContext<'_>) -> Result<(), Refusal> {
    let request = AbilityRequest { target: request.target.or(player.entity.target), ..request };
    let validated = validate_request(player, &request, context)?;
    if player.state.queued.is_some() {
        return Err(Refusal::NotReady);
    }
    if Combatant::of(player).is_swing_over(context.now_ms) {
        begin_swing(player, validated, context);
    } else {
        player.state_mut().queued = Some(request);
    }
    Ok(())
}

pub fn auto_attack(
    player: &mut Player,
    request: AbilityRequest,
    context: &TickContext<'_>,
) -> Result<(), Refusal> {
    let request = AbilityRequest { target: request.target.or(player.entity.target), ..request };
    if let Err(refusal) = validate_request(player, &request, context)
        && !is_temporary(refusal)
    {
        return Err(refusal);
    }
    movement::stop(player);
    player.state_mut().auto_attack = Some(request);
    player.entity.set_attacking(true);
    Ok(())
}

/// Drops the queued ability, and ends any cast.
pub fn cancel(player: &mut Player, now_ms: u64) {
    player.state_mut().queued = None;
    if player.state.combat.is_casting() {
        Combatant::of(player).interrupt(now_ms);
    }
}

/// Ends an auto-attack. The swing under way still lands.
pub fn stop_attacking(player: &mut Player) {
    if player.entity.vitals.is_attacking {
        player.state_mut().auto_attack = None;
        player.entity.set_attacking(false);
    }
}

/// Brings a dead player back at the start. `command` is the number of the command that asks for it, if one does.
pub fn respawn(
    player: &mut Player,
    command: Option<Seq>,
    context: &mut TickContext<'_>,
) -> Result<(), Refusal> {
    if !player.entity.is_dead() {
        return Err(Refusal::NotDead);
    } else if !before_hooks::allow_respawn(player, command, context) {
        return Ok(());
    }
    player.entity.target = None;
    travel::respawn_at(
        player,
        context.world.start_areas.random_place(&context.world.maps, context.rng),
        context,
    );
    Ok(())
}

/// Brings a dead player back to life where it lies, with `share` of each resource and at least one point of each.
pub fn revive(player: &mut Player, share: f32) {
    if player.entity.is_dead() {
        let info = player.entity.info.clone();
        player.entity.vitals_mut().death = None;
        for (name, max) in &info.derived_stats.resources {
            player.entity.set_resource(name, ((f64::from(*max) * f64::from(share)).round() as u32).max(1));
        }
    }
}

pub fn tick(player: &mut Player, context: &mut TickContext<'_>) {
    if player.state.player_script.asks_to_respawn {
        player.state_mut().player_script.asks_to_respawn = false;
        respawn(player, None, context).expect("it has entered dead");
    }
    if context.incoming.strikes.contains_key(&player.entity.id) || !player.state.combat.effects.is_empty() {
        take_damage(player, context);
    }
    combat::regenerate(&mut player.entity, context.now_ms >= player.state.combat.combat_ends_ms, context);
    let state = &player.state;
    let combat = &state.combat;
    let has_ability_to_use = combat.swing.is_some()
        || combat.scripted_cast.is_some()
        || state.queued.is_some()
        || state.auto_attack.is_some();
    if has_ability_to_use && !script::player_hooks::is_spending(player) {
        finish_swing(player, context);
        begin_next_swing(player, context);
    }
    let is_corpse_expired = |at_ms| context.now_ms >= at_ms + seconds_to_ms(context.world.combat.corpse_s);
    // A script that refuses the respawn is asked again each second.
    let is_first_try = |at_ms| !is_corpse_expired(at_ms + context.elapsed_ms());
    let is_due = |at_ms| is_corpse_expired(at_ms) && (is_first_try(at_ms) || !context.seconds.is_empty());
    if player.movement.auto_respawns
        && player.entity.vitals.death.as_ref().is_some_and(|death| is_due(death.at_ms))
    {
        respawn(player, None, context).expect("it is dead");
    }
}

fn take_damage(player: &mut Player, context: &mut TickContext<'_>) {
    let mut combatant = Combatant::of(player);
    let was_casting = combatant.combat.is_casting();
    let mut damage = combatant.take_strikes(|_| false, context);
    damage.extend(combatant.tick_effects(context));
    if was_casting && !combatant.combat.is_casting() {
        player.refuse(Action::Attack, Refusal::Interrupted);
    }
    react_to_damage(player, damage, context);
    if Combatant::of(player).take_effects_changed() {
        recalculate_stats(&mut player.entity, &player.state, context.world);
    }
}

/// Applies knock-backs, and the death if a hit was fatal.
pub fn react_to_damage(
    player: &mut Player,
    damage: impl IntoIterator<Item = DamageTaken>,
    context: &TickContext<'_>,
) {
    for DamageTaken { by, push, death, .. } in damage {
        movement::push(player, push, context);
        if death.is_some() {
            player.entity.vitals_mut().death = death;
            player.state_mut().queued = None;
            stop_attacking(player);
            movement::stop(player);
            script::player_hooks::queue_hook(
                player,
                HookCall::new(Hook::PlayerDeath, "").with_entity(by.id),
                context,
            );
        }
    }
}

fn finish_swing(player: &mut Player, context: &mut TickContext<'_>) {
    match Combatant::of(player).finish_swing(context) {
        Some(SwingEnd::Landed(hook_call)) => player.state_mut().player_script.hook_calls.push_back(hook_call),
        Some(SwingEnd::Failed(refusal)) => player.refuse(Action::Attack, refusal),
        None => {}
    }
}

/// Begins a script's cast, the queued ability or the next auto-attack, once the last swing is over.
fn begin_next_swing(player: &mut Player, context: &TickContext<'_>) {
    if !Combatant::of(player).is_swing_over(context.now_ms) {
        return;
    }
    let state = player.state_mut();
    let queued = state.combat.scripted_cast.take().map(|request| *request).or_else(|| state.queued.take());
    let is_queued = queued.is_some();
    let Some(request) = queued.or_else(|| state.auto_attack.clone()) else { return };
    match validate_request(player, &request, context) {
        Ok(validated) => begin_swing(player, validated, context),
        Err(refusal) if is_queued => player.refuse(Action::Attack, refusal),
        Err(refusal) if is_temporary(refusal) => {}
        Err(Refusal::TargetDead) => stop_attacking(player),
        Err(refusal) => {
            player.refuse(Action::Attack, refusal);
            stop_attacking(player);
        }
    }
}

/// Begins a swing. A cast stops the player, whose next step would interrupt it.
fn begin_swing(player: &mut Player, validated: ValidatedRequest<'_>, context: &TickContext<'_>) {
    if validated.ability.is_cast() {
        movement::stop(player);
    }
    Combatant::of(player).begin(validated, context);
}

/// Whether an auto-attack waits for the refusal to pass, rather than stop.
fn is_temporary(refusal: Refusal) -> bool {
    matches!(refusal, Refusal::NotReady | Refusal::Stunned | Refusal::Busy)
}

/// Validates a request, and checks that the player has the ammunition for it.
fn validate_request<'s>(
    player: &mut Player,
    request: &AbilityRequest,
    context: &TickContext<'s>,
) -> Result<ValidatedRequest<'s>, Refusal> {
    let validated = Combatant::of(player).validate_request(request, context)?;
    let is_in_bag = |ammo: &Arc<str>| player.state.inventory.bag().any(|stack| stack.item == *ammo);
    if player.state.player_script.hook_calls.len() >= PlayerScriptState::MAX_HOOK_CALLS
        && context.world.scripts.has(Hook::Ability, &validated.ability.id)
    {
        Err(Refusal::Busy)
    } else if validated.ability.ammo.as_ref().is_none_or(is_in_bag) {
        Ok(validated)
    } else {
        Err(Refusal::NoAmmo)
    }
}
