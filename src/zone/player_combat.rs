//! A player's side of combat: its attack commands, its death and its respawn.

use std::sync::Arc;

use super::combat::{self, Combatant, DamageTaken, ValidatedRequest};
use super::{TickContext, movement, script};
use crate::content::seconds_to_ms;
use crate::model::{AbilityRequest, Action, Hook, HookCall, Player, Refusal};
use crate::zone::stats::recalculate_stats;

/// Uses an ability now or, if a swing is under way, straight after that swing.
pub fn act(player: &mut Player, request: AbilityRequest, context: &TickContext<'_>) -> Result<(), Refusal> {
    let request = AbilityRequest { target: request.target.or(player.entity.target), ..request };
    let validated = validate_request(player, request, context)?;
    if player.state.queued.is_some() {
        return Err(Refusal::NotReady);
    }
    let mut combatant = Combatant::of(player);
    if combatant.is_swing_over(context.now_ms) {
        combatant.begin(validated, context);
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
    if let Err(refusal) = validate_request(player, request, context)
        && !is_temporary(refusal)
    {
        return Err(refusal);
    }
    movement::stop(player);
    player.state_mut().auto_attack = Some(request);
    player.entity.set_attacking(true);
    Ok(())
}

/// Ends an auto-attack. The swing under way still lands.
pub fn stop_attacking(player: &mut Player) {
    if player.entity.vitals.is_attacking {
        player.state_mut().auto_attack = None;
        player.entity.set_attacking(false);
    }
}

pub fn respawn(player: &mut Player, context: &mut TickContext<'_>) -> Result<(), Refusal> {
    player.entity.vitals_mut().death.take().ok_or(Refusal::NotDead)?;
    player.entity.restore();
    player.entity.target = None;
    movement::teleport(
        player,
        context.world.start_areas.random_place(&context.world.maps, context.rng),
        context.now_ms,
    );
    Ok(())
}

pub fn tick(player: &mut Player, context: &mut TickContext<'_>) {
    if context.incoming.strikes.contains_key(&player.entity.id) || !player.state.combat.effects.is_empty() {
        take_damage(player, context);
    }
    combat::regenerate(&mut player.entity, context.now_ms >= player.state.combat.combat_ends_ms, context);
    let state = &player.state;
    if state.combat.swing.is_some() || state.queued.is_some() || state.auto_attack.is_some() {
        Combatant::of(player).finish_swing(context);
        begin_next_swing(player, context);
    }
    let is_corpse_expired = |at_ms| context.now_ms >= at_ms + seconds_to_ms(context.world.combat.corpse_s);
    if player.movement.auto_respawns
        && player.entity.vitals.death.as_ref().is_some_and(|death| is_corpse_expired(death.at_ms))
    {
        respawn(player, context).expect("it is dead");
    }
}

fn take_damage(player: &mut Player, context: &mut TickContext<'_>) {
    let mut combatant = Combatant::of(player);
    let mut damage = combatant.take_strikes(|_| false, context);
    damage.extend(combatant.tick_effects(context));
    for DamageTaken { by, push, death, .. } in damage {
        movement::push(player, push, context);
        if death.is_some() {
            player.entity.vitals_mut().death = death;
            player.state_mut().queued = None;
            stop_attacking(player);
            movement::stop(player);
            script::player_hooks::queue_hook(
                player,
                HookCall { other: Some(by.id), ..HookCall::new(Hook::PlayerDeath, "") },
                context,
            );
        }
    }
    if Combatant::of(player).take_effects_changed() {
        recalculate_stats(&mut player.entity, &player.state, context.world);
    }
}

/// Begins the queued order or the next auto-attack, once the last swing is over.
fn begin_next_swing(player: &mut Player, context: &TickContext<'_>) {
    if !Combatant::of(player).is_swing_over(context.now_ms) {
        return;
    }
    let queued = player.state_mut().queued.take();
    let Some(request) = queued.or(player.state.auto_attack) else { return };
    match validate_request(player, request, context) {
        Ok(validated) => Combatant::of(player).begin(validated, context),
        Err(refusal) if queued.is_some() => player.refuse(Action::Attack, refusal),
        Err(refusal) if is_temporary(refusal) => {}
        Err(Refusal::TargetDead) => stop_attacking(player),
        Err(refusal) => {
            player.refuse(Action::Attack, refusal);
            stop_attacking(player);
        }
    }
}

/// Whether an auto-attack waits for the refusal to pass, rather than stop.
fn is_temporary(refusal: Refusal) -> bool {
    matches!(refusal, Refusal::NotReady | Refusal::Stunned)
}

/// Validates an order, and checks that the player has the ammunition for it.
fn validate_request<'s>(
    player: &mut Player,
    request: AbilityRequest,
    context: &TickContext<'s>,
) -> Result<ValidatedRequest<'s>, Refusal> {
    let validated = Combatant::of(player).validate_request(request, context)?;
    let is_in_bag = |ammo: &Arc<str>| player.state.inventory.bag().any(|stack| stack.item == *ammo);
    if validated.ability.ammo.as_ref().is_none_or(is_in_bag) { Ok(validated) } else { Err(Refusal::NoAmmo) }
}
