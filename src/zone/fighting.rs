//! A player's side of a fight: its orders, its death and its return.

use std::sync::Arc;

use super::combat::{self, Combatant, Intent, Wound};
use super::{Scene, movement, script};
use crate::content::millis;
use crate::model::{Action, Cue, Hook, Order, Player, Refusal};
use crate::zone::fitting::refit;

/// Starts now or, if a swing is under way, straight after it.
pub fn act(player: &mut Player, order: Order, scene: &Scene<'_>) -> Result<(), Refusal> {
    let order = Order { target: order.target.or(player.entity.target), ..order };
    let intent = intend(player, order, scene)?;
    if player.kit.queued.is_some() {
        return Err(Refusal::NotReady);
    }
    let mut combatant = Combatant::of(player);
    if combatant.is_free(scene.now_ms) {
        combatant.begin(intent, scene);
    } else {
        player.kit_mut().queued = Some(order);
    }
    Ok(())
}

pub fn auto_attack(player: &mut Player, order: Order, scene: &Scene<'_>) -> Result<(), Refusal> {
    let order = Order { target: order.target.or(player.entity.target), ..order };
    if let Err(refusal) = intend(player, order, scene)
        && !is_passing(refusal)
    {
        return Err(refusal);
    }
    movement::stop(player);
    player.kit_mut().auto_attack = Some(order);
    player.entity.set_attacking(true);
    Ok(())
}

/// The swing under way still lands.
pub fn stand_down(player: &mut Player) {
    if player.entity.vitals.is_attacking {
        player.kit_mut().auto_attack = None;
        player.entity.set_attacking(false);
    }
}

pub fn respawn(player: &mut Player, scene: &mut Scene<'_>) -> Result<(), Refusal> {
    player.entity.vitals_mut().death.take().ok_or(Refusal::NotDead)?;
    player.entity.restore();
    player.entity.target = None;
    movement::teleport(player, scene.world.start_place(scene.rng), scene.now_ms);
    Ok(())
}

pub fn tick(player: &mut Player, scene: &mut Scene<'_>) {
    if scene.heard.strikes.contains_key(&player.entity.id) || !player.kit.fighter.effects.is_empty() {
        suffer(player, scene);
    }
    combat::regenerate(&mut player.entity, scene.now_ms >= player.kit.fighter.calm_ms, scene);
    let kit = &player.kit;
    if kit.fighter.swing.is_some() || kit.queued.is_some() || kit.auto_attack.is_some() {
        Combatant::of(player).follow_through(scene);
        swing_again(player, scene);
    }
    let has_lain = |at_ms| scene.now_ms >= at_ms + millis(scene.world.combat.corpse_s);
    if player.body.respawns_unasked
        && player.entity.vitals.death.as_ref().is_some_and(|death| has_lain(death.at_ms))
    {
        respawn(player, scene).expect("it is dead");
    }
}

fn suffer(player: &mut Player, scene: &mut Scene<'_>) {
    let mut combatant = Combatant::of(player);
    let mut wounds = combatant.take_strikes(|_| false, scene);
    wounds.extend(combatant.bear_effects(scene));
    for Wound { by, push, death, .. } in wounds {
        movement::push(player, push, scene);
        if death.is_some() {
            player.entity.vitals_mut().death = death;
            player.kit_mut().queued = None;
            stand_down(player);
            movement::stop(player);
            script::player::cue(player, Cue { other: Some(by.id), ..Cue::new(Hook::PlayerDeath, "") }, scene);
        }
    }
    if Combatant::of(player).take_effects_changed() {
        refit(&mut player.entity, &player.kit, scene.world);
    }
}

fn swing_again(player: &mut Player, scene: &Scene<'_>) {
    if !Combatant::of(player).is_free(scene.now_ms) {
        return;
    }
    let queued = player.kit_mut().queued.take();
    let Some(order) = queued.or(player.kit.auto_attack) else { return };
    match intend(player, order, scene) {
        Ok(intent) => Combatant::of(player).begin(intent, scene),
        Err(refusal) if queued.is_some() => player.refuse(Action::Attack, refusal),
        Err(refusal) if is_passing(refusal) => {}
        Err(Refusal::TargetDead) => stand_down(player),
        Err(refusal) => {
            player.refuse(Action::Attack, refusal);
            stand_down(player);
        }
    }
}

/// An auto-attack waits these out.
fn is_passing(refusal: Refusal) -> bool {
    matches!(refusal, Refusal::NotReady | Refusal::Stunned)
}

fn intend<'s>(player: &mut Player, order: Order, scene: &Scene<'s>) -> Result<Intent<'s>, Refusal> {
    let intent = Combatant::of(player).intend(order, scene)?;
    let is_in_bag = |ammo: &Arc<str>| player.kit.holdings.bag().any(|stack| stack.item == *ammo);
    if intent.ability.ammo.as_ref().is_none_or(is_in_bag) { Ok(intent) } else { Err(Refusal::NoAmmo) }
}
