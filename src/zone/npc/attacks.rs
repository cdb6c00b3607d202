//! An NPC's attacks: how far they reach, and which ability it uses next.

use std::sync::Arc;

use super::Spawner;
use crate::content::World;
use crate::model::{Ability, AbilityKind, AbilityRequest, Button, Entity};
use crate::zone::TickContext;
use crate::zone::combat::{self, Combatant, START_SLACK_M};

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
        let lost_m = if ability.needs_enemy() {
            own_m - world.combat.range_m(&me.info.derived_stats, ability)
        } else {
            0.0
        };
        combat::reach_m(me, ability, enemy, world) - margin_m(ability) + lost_m.max(0.0)
    };
    let longest_m = affordable(me, world).map(reach_m).reduce(f32::max);
    longest_m.unwrap_or_else(|| reach_m(&Ability::bare_hands()))
}

/// Uses the NPC's last ability that is ready and useful. An NPC with no attack that it can pay for uses its bare
/// hands.
pub fn swing(me: &mut Combatant<'_>, enemy: &Entity, slack_m: f32, context: &TickContext<'_>) {
    let entity = &*me.entity;
    let health = &context.world.combat.names.health;
    let is_empty = |ability: &Arc<Ability>| ability.clip.is_some_and(|clip| me.combat.shots_fired >= clip);
    let is_useful = |ability: &Ability| match ability.kind {
        AbilityKind::Reload => entity.info.derived_stats.abilities.iter().flatten().any(is_empty),
        AbilityKind::Heal => entity
            .info
            .derived_stats
            .resources
            .get(health)
            .is_some_and(|max| entity.resource(health) < max / 2),
        AbilityKind::Block => ability.cooldown_ms > 0 && is_close(entity, enemy, slack_m, context),
        _ => ability.range_m.is_some() || reaches(entity, ability, enemy, slack_m, context),
    };
    let own = Button::ALL
        .into_iter()
        .rev()
        .map(|button| me.validate_request(AbilityRequest::new(button, None), context));
    let bare_hands = affordable(entity, context.world).next().is_none().then(|| {
        me.validate_with(Ability::bare_hands().into(), AbilityRequest::new(Button::Primary, None), context)
    });
    if let Some(validated) = own.chain(bare_hands).flatten().find(|validated| is_useful(&validated.ability)) {
        me.begin(validated, context);
    }
}

/// The attacks that the NPC can pay for.
fn affordable<'a>(me: &'a Entity, world: &'a World) -> impl Iterator<Item = &'a Ability> {
    let abilities = me.info.derived_stats.abilities.iter().flatten().map(Arc::as_ref);
    abilities.filter(|ability| ability.is_harmful() && combat::can_pay(me, ability, world))
}

fn reaches(me: &Entity, ability: &Ability, enemy: &Entity, slack_m: f32, context: &TickContext<'_>) -> bool {
    combat::reaches(me, ability, enemy, slack_m - margin_m(ability), context).is_ok()
}

/// How much closer the NPC steps for an ability. An area round its user has no slack when it lands.
fn margin_m(ability: &Ability) -> f32 {
    if ability.needs_enemy() { 0.0 } else { START_SLACK_M.min(ability.radius_m) }
}
