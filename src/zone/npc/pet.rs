//! A player's pet. It takes its turn after its owner's, in whichever zone has the owner.

use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};

use super::attacks;
use crate::content::{World, entity_info, seconds_to_ms};
use crate::model::{
    Aggression, CombatState, Entity, EntityId, Event, Hook, HookCall, NpcEffect, NpcTemplate, Outcome, Pet,
    PetOrder, PetOwner, Place, Player, Refusal, Route, SavedPet, Seq, SequenceBuffer, forward,
};
use crate::zone::combat::{self, Combatant, DamageTaken};
use crate::zone::script::{self, UnhandledEffect};
use crate::zone::{EVENT_LIFE_MS, TickContext, pathing};

/// A pet that follows stops this far from its owner.
const FOLLOW_M: f32 = 2.0;
/// The time between one pet's leaving and the next one's coming.
const REPLACEMENT_MS: u64 = 1000;
/// A new route is found when the goal is this far from the end of the current route.
const REPATH_M: f32 = 1.0;
const ROUTE_NODES: u32 = 2000;

/// Gives the player a new pet of this template, or none.
pub fn replace(player: &mut Player, template: Option<Arc<str>>, now_ms: u64) {
    remove_from_world(player, now_ms);
    player.state_mut().pet = template.map(|template| SavedPet { template, health: None, is_staying: false });
}

pub fn order(player: &mut Player, order: PetOrder, context: &TickContext<'_>) -> Result<(), Refusal> {
    let pet = player.pet.as_mut().filter(|pet| !pet.entity.is_dead()).ok_or(Refusal::NoPet)?;
    pet.entity.target = match order {
        PetOrder::Dismiss => {
            replace(player, None, context.now_ms);
            return Ok(());
        }
        PetOrder::Attack(id) => {
            check_enemy(&pet.entity, &player.entity, id, context)?;
            Some(id)
        }
        PetOrder::Follow | PetOrder::Stay => None,
    };
    if let Some(saved) = &mut player.state_mut().pet {
        saved.is_staying = order == PetOrder::Stay;
    }
    Ok(())
}

/// Takes a pet whose template has changed out of the world, so that it comes back as the new template has it.
pub fn apply_reload(player: &mut Player, context: &TickContext<'_>) {
    let Some((pet, saved)) = player.pet.as_mut().zip(player.state.pet.as_ref()) else { return };
    script::sync_npc_properties(&mut Combatant::npc(&mut pet.entity, &mut pet.combat), context.world);
    let is_unchanged =
        template_of(saved, context.world).is_some_and(|it| it.archetype == pet.entity.info.archetype);
    if !is_unchanged || context.spatial.ground_at(pet.entity.motion.place).is_none() {
        remove_from_world(player, context.now_ms);
    }
}

pub fn tick(player: &mut Player, context: &mut TickContext<'_>) {
    if player.pet.is_none() && player.state.pet.is_none() {
        return;
    }
    let world = context.world;
    let template = player.state.pet.as_ref().and_then(|saved| template_of(saved, world));
    let has_appeared = player.pet.is_none();
    let Some(mut pet) = player.pet.take().or_else(|| spawn(player, template?, context)) else { return };
    pet.entity.events.expire(|(at_ms, _)| at_ms + EVENT_LIFE_MS <= context.now_ms);
    let is_corpse_gone = |at_ms| context.now_ms >= at_ms + seconds_to_ms(world.combat.corpse_s);
    let stays_in_world = match (template, &pet.entity.vitals.death) {
        (_, Some(death)) => {
            !is_corpse_gone(death.at_ms)
                && pet.entity.motion.place.is_near(player.ground_place(), pet_leash_m(world))
        }
        (Some(template), None) => take_turn(&mut pet, player, template, has_appeared, context),
        (None, None) => false,
    };
    save(&pet, stays_in_world, player, world);
    player.pet = Some(pet);
    if !stays_in_world {
        remove_from_world(player, context.now_ms);
    }
}

fn template_of<'w>(SavedPet { template, .. }: &SavedPet, world: &'w World) -> Option<&'w NpcTemplate> {
    world.npc_templates.get(world.renames.npcs.get(&**template).map_or(&**template, String::as_str))
}

/// The farthest that a pet is from its owner. Within it, the pet sees all that the owner's zone would let an NPC see.
fn pet_leash_m(world: &World) -> f32 {
    (world.settings.leash_m - world.settings.handover_margin_m).max(2.0 * FOLLOW_M)
}

fn remove_from_world(player: &mut Player, now_ms: u64) {
    if player.pet.take().is_some() {
        player.state_mut().pet_appears_ms = now_ms + REPLACEMENT_MS;
    }
}

fn spawn(player: &Player, template: &NpcTemplate, context: &mut TickContext<'_>) -> Option<Box<Pet>> {
    let health = player.state.pet.as_ref().filter(|_| context.now_ms >= player.state.pet_appears_ms)?.health;
    let owner = &player.entity;
    let info = entity_info::npc(context.world, template).into();
    let mut entity = Entity::new(owner.id.pet(), info, place_behind(player, context), owner.motion.heading);
    entity.epoch = owner.epoch;
    entity.vitals_mut().pet_owner = Some(PetOwner { entity: owner.id, character: player.character });
    entity.set_resource(&context.world.combat.names.health, health.unwrap_or(u32::MAX));
    // The last pet had the same entity id. Numbering from the tick keeps this one's swings and events after its.
    let first_number = Seq((context.tick as u32).wrapping_mul(16));
    entity.events = SequenceBuffer::after(first_number);
    let mut combat =
        CombatState { swings: first_number, ..CombatState::new(player.state.combat.rng.get_seed()) };
    // The effects that are still published for this id were meant for the last pet.
    script::receive_effects(Some(entity.id), &mut combat.script_state.applied_effects, context);
    script::sync_npc_properties(&mut Combatant::npc(&mut entity, &mut combat), context.world);
    Some(Box::new(Pet { entity, combat, route: Route::new() }))
}

fn place_behind(player: &Player, context: &TickContext<'_>) -> Place {
    context.spatial.step(player.ground_place(), -forward(player.entity.motion.heading) * FOLLOW_M / 2.0)
}

/// Keeps what lasts of the pet in the owner's state. A pet that has died, or that a script has removed, does not last.
fn save(pet: &Pet, stays_in_world: bool, player: &mut Player, world: &World) {
    let name = &world.combat.names.health;
    let health = Some(pet.entity.resource(name))
        .filter(|left| pet.entity.info.derived_stats.resources.get(name) > Some(left));
    let lasts = stays_in_world && !pet.entity.is_dead();
    let saved = player.state.pet.clone().filter(|_| lasts).map(|saved| SavedPet { health, ..saved });
    if saved != player.state.pet {
        player.state_mut().pet = saved;
    }
}

/// Runs the turn of a living pet. Returns false if a script has removed it.
fn take_turn(
    pet: &mut Pet,
    player: &mut Player,
    template: &NpcTemplate,
    has_appeared: bool,
    context: &mut TickContext<'_>,
) -> bool {
    let owner = &player.entity.vitals;
    if (pet.entity.vitals.party, &pet.entity.vitals.faction) != (owner.party, &owner.faction) {
        let vitals = pet.entity.vitals_mut();
        vitals.party = owner.party;
        vitals.faction = owner.faction.clone();
    }
    let mut me = Combatant::npc(&mut pet.entity, &mut pet.combat);
    let mut damage = me.take_strikes(|_| false, context);
    damage.extend(me.tick_effects(context));
    react_to_damage(pet, damage, context);
    if !pet.entity.is_dead() {
        combat::regenerate(&mut pet.entity, context.now_ms >= pet.combat.combat_ends_ms, context);
        act(pet, player, template, context);
        script::run_npc_hooks(&mut Combatant::npc(&mut pet.entity, &mut pet.combat), has_appeared, context);
    }
    let has_effects = script::has_pending_work(&pet.entity, &pet.combat.script_state, context);
    let is_removed = has_effects && !apply_script_effects(pet, &player.entity, context);
    if Combatant::npc(&mut pet.entity, &mut pet.combat).take_effects_changed() {
        pet.entity.apply_stats(
            context.world.stat_rules().npc_stats(template, &pet.combat.effects),
            &pet.combat.effects,
        );
    }
    // An owner whose pet fights is in the fight too, and cannot rest or log out of it.
    if pet.combat.combat_ends_ms > player.state.combat.combat_ends_ms.max(context.now_ms)
        && !player.entity.is_dead()
    {
        player.state_mut().combat.combat_ends_ms = pet.combat.combat_ends_ms;
    }
    !is_removed
}

fn react_to_damage(
    pet: &mut Pet,
    damage: impl IntoIterator<Item = DamageTaken>,
    context: &mut TickContext<'_>,
) {
    for DamageTaken { by, push, death, .. } in damage {
        push_by(pet, push, context);
        if death.is_some() {
            let hook_call = HookCall::new(Hook::Death, &*pet.entity.info.archetype.id).with_entity(by.id);
            script::run_immediate_hook(
                &mut Combatant::npc(&mut pet.entity, &mut pet.combat),
                &hook_call,
                context,
            );
            pet.entity.vitals_mut().death = death;
            pet.entity.target = None;
            pet.entity.set_attacking(false);
            halt(pet);
        }
    }
}

/// Applies the effects that wait for the pet. Returns false if one of them removes it.
fn apply_script_effects(pet: &mut Pet, owner: &Entity, context: &mut TickContext<'_>) -> bool {
    for effect in script::take_script_effects(&mut Combatant::npc(&mut pet.entity, &mut pet.combat), context)
    {
        let mut me = Combatant::npc(&mut pet.entity, &mut pet.combat);
        match script::apply_common_effect(effect, &mut me, context) {
            Some(UnhandledEffect::Damage { by, from, amount }) => {
                let damage = me.take_script_damage(by, from, amount, false, context);
                react_to_damage(pet, damage, context);
            }
            Some(UnhandledEffect::Push(offset)) => push_by(pet, offset, context),
            Some(UnhandledEffect::Teleport(to))
                if to.is_near(owner.motion.place, pet_leash_m(context.world)) =>
            {
                move_to(pet, to)
            }
            Some(UnhandledEffect::Npc(NpcEffect::AddThreat(enemy, 0..))) => {
                pet.entity.target = Some(enemy.id)
            }
            Some(UnhandledEffect::Npc(NpcEffect::Despawn)) => return false,
            // A pet goes only where its owner does.
            Some(
                UnhandledEffect::Teleport(_)
                | UnhandledEffect::Npc(
                    NpcEffect::WalkTo(_) | NpcEffect::FollowRoute(_) | NpcEffect::AddThreat(..),
                ),
            ) => {}
            Some(UnhandledEffect::PlayerTimer(_) | UnhandledEffect::Player(_)) | None => {}
        }
    }
    script::sync_npc_properties(&mut Combatant::npc(&mut pet.entity, &mut pet.combat), context.world);
    true
}

/// Fights, follows or stays.
fn act(pet: &mut Pet, player: &Player, template: &NpcTemplate, context: &mut TickContext<'_>) {
    let owner = player.ground_place();
    if !pet.entity.motion.place.is_near(owner, pet_leash_m(context.world)) {
        move_to(pet, place_behind(player, context));
    }
    attacks::continue_swing(&mut Combatant::npc(&mut pet.entity, &mut pet.combat), context);
    let is_staying = player.state.pet.as_ref().is_some_and(|saved| saved.is_staying);
    let assist_targets = assist_targets(pet, player, context.now_ms).filter(|_| !is_staying);
    let enemy = pet
        .entity
        .target
        .into_iter()
        .chain(assist_targets)
        .find_map(|id| check_enemy(&pet.entity, &player.entity, id, context).ok());
    let enemy = enemy.filter(|_| template.aggression != Aggression::Unattackable);
    pet.entity.target = enemy.map(|enemy| enemy.id);
    let is_close = |pet: &Pet, context: &TickContext<'_>| {
        enemy.is_some_and(|enemy| attacks::is_close(&pet.entity, enemy, 0.0, context))
    };
    match enemy {
        _ if pet.combat.is_casting() || is_close(pet, context) => halt(pet),
        Some(enemy) => walk_towards(pet, enemy.motion.place, context),
        None if is_staying || pet.entity.motion.place.is_near(owner, FOLLOW_M) => halt(pet),
        None => walk_towards(pet, owner, context),
    }
    pet.entity.set_attacking(is_close(pet, context));
    let mut me = Combatant::npc(&mut pet.entity, &mut pet.combat);
    if let Some(enemy) = enemy
        && me.is_swing_over(context.now_ms)
    {
        attacks::swing(&mut me, enemy, 0.0, context);
    }
}

/// Those that the owner has just begun to attack, and those that have just attacked the owner or the pet.
fn assist_targets<'a>(pet: &'a Pet, player: &'a Player, now_ms: u64) -> impl Iterator<Item = EntityId> + 'a {
    let events = player.entity.events.iter().chain(pet.entity.events.iter());
    events.filter(move |(at_ms, _)| *at_ms == now_ms).filter_map(move |(_, event)| match event {
        Event::Swing { ability, target, .. } if ability.is_attack() => *target,
        Event::Hit(hit) if hit.outcome != Outcome::Healed => Some(hit.attacker),
        _ => None,
    })
}

/// Finds an entity, and checks that the pet may fight it without leaving its owner.
fn check_enemy<'s>(
    pet: &Entity,
    owner: &Entity,
    id: EntityId,
    context: &TickContext<'s>,
) -> Result<&'s Entity, Refusal> {
    let enemy = &context.ghosts.find(id).ok_or(Refusal::UnknownTarget)?.entity;
    combat::may_harm(owner, enemy, context.world)?;
    combat::is_enemy(pet, enemy, context.world)?;
    let is_near = context.spatial.is_near(enemy.motion.place, owner.motion.place, pet_leash_m(context.world));
    if is_near { Ok(enemy) } else { Err(Refusal::OutOfRange) }
}

/// Takes a step towards a place. A pet that finds no way waits, until its owner is far enough to pull it along.
fn walk_towards(pet: &mut Pet, to: Place, context: &mut TickContext<'_>) {
    let motion = &mut pet.entity.motion;
    let is_stale = pet.route.back().is_none_or(|end| end.xz().distance(to.position.xz()) > REPATH_M);
    if is_stale && context.search_budget.has_room() {
        pet.route = context
            .search_budget
            .route(context.spatial, motion.place, to.position, ROUTE_NODES)
            .0
            .unwrap_or_default();
    }
    let speed_mps = pet.entity.info.derived_stats.run_speed_mps;
    pathing::advance(context.spatial, motion, &mut pet.route, speed_mps * context.elapsed_s, speed_mps);
}

fn push_by(pet: &mut Pet, offset: Vec2, context: &TickContext<'_>) {
    if offset != Vec2::ZERO {
        move_to(pet, context.spatial.step(pet.entity.motion.place, offset));
    }
}

fn move_to(pet: &mut Pet, to: Place) {
    pet.entity.motion.place = to;
    halt(pet);
}

fn halt(pet: &mut Pet) {
    pet.route.clear();
    pathing::halt(&mut pet.entity.motion);
}
