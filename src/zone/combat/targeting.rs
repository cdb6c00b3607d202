//! Where an ability is aimed when it begins, and whom it reaches when it lands.

use glam::Vec3;

use super::rules::{is_enemy, is_friend, is_in_fight, may_help};
use super::{has_no_health, may_harm, reaches};
use crate::model::{
    Ability, AbilityKind, AbilityRequest, Entity, EntityId, Place, Refusal, SnapshotEntity, Swing,
    TargetFilter,
};
use crate::zone::TickContext;

/// Extra range when a swing starts, because the zone sees the target a tick late, and a client later still.
pub const START_SLACK_M: f32 = 0.5;
/// Extra range when a swing lands, so that a target that has only begun to run is still hit.
const LANDING_SLACK_M: f32 = 2.0;
/// The width of what counts as ahead. At 120°, a client with four ways to face has no blind spot.
const AHEAD_DEG: f32 = 120.0;
const MAX_AREA_TARGETS: usize = 32;

/// What an ability is used on.
#[derive(Clone, Copy)]
pub enum Aim<'s> {
    /// The user, the ground round it, or thin air.
    Here,
    /// Like `Here`, and the user turns towards this point first.
    Towards(Vec3),
    Target(&'s SnapshotEntity),
    Ground(Vec3),
}

/// The outcome of a swing that has found its mark.
pub struct Landing {
    pub centre: Place,
    pub targets: Vec<EntityId>,
}

/// Checks what a request aims an ability at.
pub fn aim<'s>(
    user: &Entity,
    ability: &Ability,
    request: &AbilityRequest,
    context: &TickContext<'s>,
) -> Result<Aim<'s>, Refusal> {
    let chosen = request.target.or(user.target);
    let found = chosen.and_then(|id| context.ghosts.find(id));
    let point = request.point.filter(|_| ability.radius_m.is_some());
    if !ability.is_aimed() || point.is_some() {
        if ability.is_harmful() && context.world.maps.is_safe(user.motion.place) {
            return Err(Refusal::SafeArea);
        }
        return match point {
            Some(point) if ability.is_aimed() => aim_at_ground(user, ability, point, context),
            _ if ability.angle_deg.is_none() => Ok(Aim::Here),
            _ => {
                Ok(point.or(found.map(|it| it.entity.motion.place.position)).map_or(Aim::Here, Aim::Towards))
            }
        };
    }
    let target = match ability.affects {
        TargetFilter::Friends => match found.filter(|it| is_other_friend(user, &it.entity, context)) {
            Some(friend) => friend,
            None => return Ok(Aim::Here),
        },
        TargetFilter::Enemies | TargetFilter::All if chosen.is_none() && request.is_free_aimed => {
            return Ok(enemy_ahead(user, ability, context).map_or(Aim::Here, Aim::Target));
        }
        _ if chosen.is_none() => return Err(Refusal::NoTarget),
        _ => found.ok_or(Refusal::UnknownTarget)?,
    };
    check_target(user, ability, target, context)?;
    reaches(user, ability, &target.entity, START_SLACK_M, context).map(|()| Aim::Target(target))
}

/// Finds those that a swing reaches as it lands. The error says why it has lost its target.
pub fn land(user: &Entity, swing: &Swing, context: &TickContext<'_>) -> Result<Landing, Refusal> {
    let ability = &swing.ability;
    let centre = match swing.target {
        Some(id) => {
            let target = context.ghosts.find(id).ok_or(Refusal::UnknownTarget)?;
            // During a cast the target may have changed sides, and a hook must not get one that has died.
            if ability.is_cast() || ability.kind == AbilityKind::Script {
                check_target(user, ability, target, context)?;
            }
            reaches(user, ability, &target.entity, LANDING_SLACK_M, context)?;
            &target.entity
        }
        None if swing.point.is_none() && ability.is_aimed() && ability.is_attack() => {
            return Err(Refusal::NoTarget);
        }
        None => user,
    };
    let place = swing.point.map_or(centre.motion.place, |point| swing.from.with_position(point));
    let targets = match (ability.kind, ability.radius_m) {
        (AbilityKind::Reload | AbilityKind::Block, _) => Vec::new(),
        (_, Some(radius_m)) => {
            let body_m = if swing.point.is_some() { 0.0 } else { centre.info.archetype.radius_m };
            caught_in_area(user, place, radius_m + body_m, ability, context)
        }
        (_, None) => vec![centre.id],
    };
    Ok(Landing { centre: place, targets })
}

fn aim_at_ground<'s>(
    user: &Entity,
    ability: &Ability,
    point: Vec3,
    context: &TickContext<'s>,
) -> Result<Aim<'s>, Refusal> {
    let from = user.motion.place;
    let range_m = context.world.combat.range_m(&user.info.derived_stats, ability);
    if !context.spatial.is_near(
        from,
        from.with_position(point),
        range_m + user.info.archetype.radius_m + START_SLACK_M,
    ) {
        return Err(Refusal::OutOfRange);
    }
    let ground = context.spatial.ground_at(from.with_position(point));
    let visible = ground.filter(|ground| context.spatial.can_see(from, from.with_position(*ground)));
    visible.map(Aim::Ground).ok_or(Refusal::NoLineOfSight)
}

fn is_other_friend(user: &Entity, other: &Entity, context: &TickContext<'_>) -> bool {
    other.id != user.id && (other.is_player() || other.is_npc()) && is_friend(user, other, context.world)
}

/// Checks that an ability may be used on a target, wherever the two stand.
fn check_target(
    user: &Entity,
    ability: &Ability,
    target: &SnapshotEntity,
    context: &TickContext<'_>,
) -> Result<(), Refusal> {
    let world = context.world;
    let entity = &target.entity;
    let is_dead = has_no_health(entity, world);
    match ability.affects {
        TargetFilter::Enemies => may_harm(user, entity, world),
        _ if !entity.is_player() && !entity.is_npc() => Err(Refusal::NotAttackable),
        TargetFilter::Dead if !entity.is_player() || !is_friend(user, entity, world) => {
            Err(Refusal::UnknownTarget)
        }
        TargetFilter::Dead if !is_dead => Err(Refusal::NotDead),
        TargetFilter::Dead => Ok(()),
        _ if is_dead => Err(Refusal::TargetDead),
        TargetFilter::All if is_enemy(user, entity, world).is_ok() => may_harm(user, entity, world),
        TargetFilter::Friends | TargetFilter::All => {
            may_help(user.motion.place, entity.motion.place, is_in_fight(target, context.now_ms), world)
        }
    }
}

/// The nearest entities that an ability affects, of those whose bodies are in its circle or cone.
fn caught_in_area(
    user: &Entity,
    centre: Place,
    radius_m: f32,
    ability: &Ability,
    context: &TickContext<'_>,
) -> Vec<EntityId> {
    // Farther from the user, whether an entity is among the ghosts would depend on the layout of the zones.
    let view_m = context.world.settings.leave_radius_m();
    // Where players can fight, help that is spread over an area does not go to a possible enemy.
    let is_helped = |entity: &Entity| {
        is_friend(user, entity, context.world) && is_enemy(user, entity, context.world).is_err()
    };
    let is_caught = |near: &SnapshotEntity| {
        let entity = &near.entity;
        context.spatial.is_near(centre, entity.motion.place, radius_m + entity.info.archetype.radius_m)
            && context.spatial.is_near(user.motion.place, entity.motion.place, view_m)
            && ability.angle_deg.is_none_or(|angle_deg| entity.is_ahead_of(&user.motion, angle_deg))
            && (ability.affects != TargetFilter::Friends || is_helped(entity))
            && check_target(user, ability, near, context).is_ok()
            && context.spatial.can_see(centre, entity.motion.place)
    };
    let caught = context.ghosts.near(centre, radius_m + context.ghosts.max_radius_m(), is_caught);
    caught.iter().take(MAX_AREA_TARGETS).map(|near| near.entity.id).collect()
}

/// The nearest enemy in reach with any part of its body ahead.
fn enemy_ahead<'s>(
    user: &Entity,
    ability: &Ability,
    context: &TickContext<'s>,
) -> Option<&'s SnapshotEntity> {
    let is_in_the_way = |SnapshotEntity { entity, .. }: &SnapshotEntity| {
        may_harm(user, entity, context.world).is_ok()
            && entity.is_ahead_of(&user.motion, AHEAD_DEG)
            && reaches(user, ability, entity, START_SLACK_M, context).is_ok()
    };
    context
        .ghosts
        .near(user.motion.place, context.world.settings.leave_radius_m(), is_in_the_way)
        .first()
        .copied()
}
