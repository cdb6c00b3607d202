//! A player's side of a fight: its orders, its death and its return.

use std::sync::Arc;

use super::combat::{self, Combatant, DamageTaken, Intent};
use super::{TickContext, movement, script};
use crate::content::millis;
use crate::model::{Action, Hook, HookCall, Order, Player, Refusal};
use crate::zone::stats::recalculate_stats;

/// Starts now or, if a swing is under way, straight after it.
pub fn act(player: &mut Player, order: Order, context: &TickContext<'_>) -> Result<(), Refusal> {
    let order = Order { target: order.target.or(player.entity.target), ..order };
    let intent = intend(player, order, context)?;
    if player.state.queued.is_some() {
        return Err(Refusal::NotReady);
    }
    let mut combatant = Combatant::of(player);
    if combatant.is_free(context.now_ms) {
        combatant.begin(intent, context);
    } else {
        player.state_mut().queued = Some(order);
    }
    Ok(())
}

pub fn auto_attack(player: &mut Player, order: Order, context: &TickContext<'_>) -> Result<(), Refusal> {
    let order = Order { target: order.target.or(player.entity.target), ..order };
    if let Err(refusal) = intend(player, order, context)
        && !is_temporary(refusal)
    {
        return Err(refusal);
    }
    movement::stop(player);
    player.state_mut().auto_attack = Some(order);
    player.entity.set_attacking(true);
    Ok(())
}

/// The swing under way still lands.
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
    movement::teleport(player, context.world.start_place(context.rng), context.now_ms);
    Ok(())
}

pub fn tick(player: &mut Player, context: &mut TickContext<'_>) {
    if context.incoming.strikes.contains_key(&player.entity.id) || !player.state.fighter.effects.is_empty() {
        take_damage(player, context);
    }
    combat::regenerate(&mut player.entity, context.now_ms >= player.state.fighter.calm_ms, context);
    let state = &player.state;
    if state.fighter.swing.is_some() || state.queued.is_some() || state.auto_attack.is_some() {
        Combatant::of(player).finish_swing(context);
        swing_again(player, context);
    }
    let has_lain = |at_ms| context.now_ms >= at_ms + millis(context.world.combat.corpse_s);
    if player.body.respawns_unasked
        && player.entity.vitals.death.as_ref().is_some_and(|death| has_lain(death.at_ms))
    {
        respawn(player, context).expect("it is dead");
    }
}

fn take_damage(player: &mut Player, context: &mut TickContext<'_>) {
    let mut combatant = Combatant::of(player);
    let mut wounds = combatant.take_strikes(|_| false, context);
    wounds.extend(combatant.tick_effects(context));
    for DamageTaken { by, push, death, .. } in wounds {
        movement::push(player, push, context);
        if death.is_some() {
            player.entity.vitals_mut().death = death;
            player.state_mut().queued = None;
            stop_attacking(player);
            movement::stop(player);
            script::player::queue_hook(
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

fn swing_again(player: &mut Player, context: &TickContext<'_>) {
    if !Combatant::of(player).is_free(context.now_ms) {
        return;
    }
    let queued = player.state_mut().queued.take();
    let Some(order) = queued.or(player.state.auto_attack) else { return };
    match intend(player, order, context) {
        Ok(intent) => Combatant::of(player).begin(intent, context),
        Err(refusal) if queued.is_some() => player.refuse(Action::Attack, refusal),
        Err(refusal) if is_temporary(refusal) => {}
        Err(Refusal::TargetDead) => stop_attacking(player),
        Err(refusal) => {
            player.refuse(Action::Attack, refusal);
            stop_attacking(player);
        }
    }
}

/// An auto-attack waits these out.
fn is_temporary(refusal: Refusal) -> bool {
    matches!(refusal, Refusal::NotReady | Refusal::Stunned)
}

fn intend<'s>(player: &mut Player, order: Order, context: &TickContext<'s>) -> Result<Intent<'s>, Refusal> {
    let intent = Combatant::of(player).intend(order, context)?;
    let is_in_bag = |ammo: &Arc<str>| player.state.inventory.bag().any(|stack| stack.item == *ammo);
    if intent.ability.ammo.as_ref().is_none_or(is_in_bag) { Ok(intent) } else { Err(Refusal::NoAmmo) }
}
