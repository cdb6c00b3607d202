//! An NPC's attacks: how far they reach, and which ability it uses next.

use std::sync::Arc;

use super::Spawner;
use crate::content::World;
use crate::model::{Ability, AbilityChoice, AbilityKind, AbilityRequest, Entity};
use crate::zone::combat::{self, Combatant, START_SLACK_M, SwingEnd};
use crate::zone::{TickContext, script};

/// Whether the NPC is near enough to stop and use its first attack. `slack_m` is at most [`START_SLACK_M`].
pub fn is_close(me: &Entity, enemy: &Entity, slack_m: f32, context: &TickContext<'_>) -> bool {
    let bare_hands = Ability::bare_hands();
    let first = affordable(me, context.world).next().unwrap_or(&bare_hands);
    !context.world.maps.is_safe(me.motion.place) && reaches(me, first, enemy, slack_m, context)
}

/// The greatest distance, from centre to centre, at which the NPC can hit the enemy. Effects that shorten its range
/// are ignored, as are those that hold it still.
pub fn longest_reach_m(me: &Entity, enemy: &Entity, spawner: &Spawner, world: &World) -> f32 {
    let reach_m = |ability: &Ability| {
        let own_m = world.combat.range_m(&spawner.info.derived_stats, ability);
        let lost_m = if ability.is_aimed() {
            own_m - world.combat.range_m(&me.info.derived_stats, ability)
        } else {
            0.0
        };
        combat::reach_m(me, ability, enemy, world) - margin_m(ability) + lost_m.max(0.0)
    };
    let longest_m = affordable(me, world).map(reach_m).reduce(f32::max);
    longest_m.unwrap_or_else(|| reach_m(&Ability::bare_hands()))
}

/// Lands the swing under way and runs its hook, and then begins any cast that a script has asked for.
pub fn continue_swing(me: &mut Combatant<'_>, context: &mut TickContext<'_>) {
    if let Some(SwingEnd::Landed(hook_call)) = me.finish_swing(context) {
        script::run_immediate_hook(me, &hook_call, context);
    }
    if me.is_swing_over(context.now_ms)
        && let Some(request) = me.combat.scripted_cast.take()
        && let Ok(validated) = me.validate_request(&request, context)
    {
        me.begin(validated, context);
    }
}

/// Uses the first ability that is ready and useful: those that the NPC's template lists, in that order, and then its
/// weapon's, the last button first. An NPC with no attack that it can pay for uses its bare hands.
pub fn swing(me: &mut Combatant<'_>, enemy: &Entity, slack_m: f32, context: &TickContext<'_>) {
    let entity = &*me.entity;
    let stats = &entity.info.derived_stats;
    let health = &context.world.combat.names.health;
    let is_empty = |ability: &Arc<Ability>| ability.clip.is_some_and(|clip| me.combat.shots_fired >= clip);
    let is_useful = |ability: &&Arc<Ability>| match ability.kind {
        AbilityKind::Reload => abilities(entity, context.world).any(is_empty),
        AbilityKind::Heal => stats.resources.get(health).is_some_and(|max| entity.resource(health) < max / 2),
        AbilityKind::Block => ability.cooldown_ms > 0 && is_close(entity, enemy, slack_m, context),
        _ if !ability.is_attack() => ability.cooldown_ms > 0,
        _ => ability.range_m.is_some() || reaches(entity, ability, enemy, slack_m, context),
    };
    let request = |ability: &Arc<Ability>| AbilityRequest {
        // A cast on an area is aimed at the ground, so that its target can step out of it.
        point: (ability.is_cast() && ability.is_attack()).then_some(enemy.motion.place.position),
        ..AbilityRequest::new(AbilityChoice::ServerChosen(ability.clone()), None)
    };
    let bare_hands =
        affordable(entity, context.world).next().is_none().then(|| Arc::new(Ability::bare_hands()));
    let in_order =
        context.world.abilities.known(stats).chain(stats.buttons.iter().rev().flatten()).chain(&bare_hands);
    let chosen =
        in_order.filter(is_useful).find_map(|ability| me.validate_request(&request(ability), context).ok());
    if let Some(validated) = chosen {
        me.begin(validated, context);
    }
}

fn abilities<'a>(me: &'a Entity, world: &'a World) -> impl Iterator<Item = &'a Arc<Ability>> {
    let stats = &me.info.derived_stats;
    stats.buttons.iter().flatten().chain(world.abilities.known(stats))
}

/// The attacks that the NPC can pay for.
fn affordable<'a>(me: &'a Entity, world: &'a World) -> impl Iterator<Item = &'a Ability> {
    abilities(me, world)
        .map(Arc::as_ref)
        .filter(|ability| ability.is_attack() && combat::can_pay(me, ability, world))
}

fn reaches(me: &Entity, ability: &Ability, enemy: &Entity, slack_m: f32, context: &TickContext<'_>) -> bool {
    combat::reaches(me, ability, enemy, slack_m - margin_m(ability), context).is_ok()
}

/// How much closer the NPC steps for an ability. An area round its user has no slack when it lands.
fn margin_m(ability: &Ability) -> f32 {
    if ability.is_aimed() { 0.0 } else { START_SLACK_M.min(ability.radius_m.unwrap_or(0.0)) }
}
