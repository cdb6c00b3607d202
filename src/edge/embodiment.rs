//! A player for the world, from what is stored of its character.

use fastrand::Rng;

use crate::content::World;
use crate::model::{Attacker, Condition, Cue, Entity, Fighter, Grant, Hook, Kit, Timed};

/// A character that was saved dead comes back rested, at the start.
pub fn embody(grant: &Grant, world: &World, rng: &mut Rng, now_ms: u64) -> (Entity, Kit) {
    let (standing, rested) = (&grant.character.standing, Condition::default());
    let (place, condition) = match standing.condition.resources.get(&world.combat.names.health) {
        Some(0) => (world.start_place(rng), &rested),
        _ => (world.place_of(standing), &standing.condition),
    };
    let source = Attacker { id: grant.entity, character: None, party: None };
    let timed = |(id, &until_ms): (&String, &u64)| {
        let effect = world.goods.effects.get(id.as_str()).filter(|_| now_ms < until_ms)?.clone();
        Some(Timed { effect, source, beat_ms: now_ms + (until_ms - now_ms) % Timed::BEAT_MS, until_ms })
    };
    let Condition { ready_ms, calm_ms, fired, .. } = *condition;
    let effects = condition.effects.iter().filter_map(timed).collect();
    let swings = grant.holdings.deeds.last_shot.unwrap_or_default();
    let fighter = Fighter { swings, effects, ready_ms, calm_ms, fired, ..Fighter::new(rng.u64(..)) };

    let look = world.look_of(&grant.character, &grant.holdings, &fighter.effects);
    let mut entity =
        Entity { epoch: grant.epoch, ..Entity::new(grant.entity, look.into(), place, standing.heading) };
    condition.resources.iter().for_each(|(name, amount)| entity.set_resource(name, *amount));
    let mut kit = Kit::new(fighter, grant.holdings.clone());
    kit.story.number = grant.holdings.deeds.last_cue.unwrap_or_default();
    kit.story.entered_ms = now_ms;
    kit.story.muted_until_ms = grant.account.muted_until_ms;
    // Its last visit ended in these areas. If it is still in one, it enters that again.
    kit.story.cues.extend(grant.holdings.areas.iter().map(|area| Cue::new(Hook::Leave, area.clone())));
    kit.story.cues.extend(world.scripts.has(Hook::Login, "").then(|| Cue::new(Hook::Login, "")));
    (entity, kit)
}
