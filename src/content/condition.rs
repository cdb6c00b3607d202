//! A player in the world, from what is stored of its character, and back.

use fastrand::Rng;

use super::world::World;
use crate::model::{Attacker, Condition, Cue, Entity, Fighter, Grant, Hook, Kit, Player, Standing, Timed};

impl World {
    /// A character that was saved dead comes back rested, at the start.
    pub fn embody(&self, grant: &Grant, rng: &mut Rng, now_ms: u64) -> (Entity, Kit) {
        let (standing, rested) = (&grant.character.standing, Condition::default());
        let (place, condition) = match standing.condition.resources.get(&self.combat.names.health) {
            Some(0) => (self.start_place(rng), &rested),
            _ => (self.place_of(standing), &standing.condition),
        };
        let source = Attacker { id: grant.entity, character: None, party: None };
        let timed = |(id, &until_ms): (&String, &u64)| {
            let effect = self.goods.effects.get(id.as_str()).filter(|_| now_ms < until_ms)?.clone();
            Some(Timed { effect, source, beat_ms: now_ms + (until_ms - now_ms) % Timed::BEAT_MS, until_ms })
        };
        let Condition { ready_ms, calm_ms, fired, .. } = *condition;
        let effects = condition.effects.iter().filter_map(timed).collect();
        let swings = grant.holdings.deeds.last_shot.unwrap_or_default();
        let fighter = Fighter { swings, effects, ready_ms, calm_ms, fired, ..Fighter::new(rng.u64(..)) };

        let look = self.look_of(&grant.character, &grant.holdings, &fighter.effects);
        let mut entity =
            Entity { epoch: grant.epoch, ..Entity::new(grant.entity, look.into(), place, standing.heading) };
        condition.resources.iter().for_each(|(name, amount)| entity.set_resource(name, *amount));
        let mut kit = Kit::new(fighter, grant.holdings.clone());
        kit.story.number = grant.holdings.deeds.last_cue.unwrap_or_default();
        kit.story.cues.extend(self.scripts.has(Hook::Login, "").then(|| Cue::new(Hook::Login, "")));
        (entity, kit)
    }

    pub fn standing_of(&self, player: &Player) -> Standing {
        let (entity, Fighter { effects, free_ms, ready_ms, calm_ms, fired, .. }) =
            (&player.entity, &player.kit.fighter);
        let is_short =
            |(name, amount): &(&String, &u32)| entity.look.build.resources.get(*name) > Some(amount);
        let resources = entity.vitals.resources.iter().filter(is_short);
        let condition = Condition {
            resources: resources.map(|(name, amount)| (name.clone(), *amount)).collect(),
            effects: effects.iter().map(|timed| (timed.effect.id.to_string(), timed.until_ms)).collect(),
            ready_ms: ready_ms.map(|ready_ms| ready_ms.max(*free_ms)),
            calm_ms: *calm_ms,
            fired: *fired,
        };
        let place = player.footing();
        Standing { condition, ..self.standing(place.map, place.position, entity.motion.heading) }
    }
}
