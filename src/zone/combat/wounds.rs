//! Taking strikes and bearing effects.

use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};

use super::{Combatant, is_down};
use crate::content::millis;
use crate::model::{Attacker, Death, Effect, Event, Fighter, Hit, Outcome, Strike, Timed};
use crate::zone::{Scene, script};

/// What a fighter's owner must follow up after a harmful strike, or a second of an effect.
pub struct Wound {
    pub by: Attacker,
    /// The health lost.
    pub loss: u32,
    pub push: Vec2,
    pub death: Option<Death>,
}

impl Combatant<'_> {
    /// Applies each strike that is new, and receipts them all. `is_beyond` says which it evades.
    pub fn take_strikes(&mut self, is_beyond: impl Fn(&Strike) -> bool, scene: &mut Scene<'_>) -> Vec<Wound> {
        let mut wounds = Vec::new();
        self.fighter.taken.retain(|_, until_ms| scene.now_ms < *until_ms);
        for strike in scene.heard.strikes.remove(&self.entity.id).unwrap_or_default() {
            scene.signals.receipts.push(strike.receipt());
            let key = (strike.attacker.id, strike.swing.0);
            let is_new = !self.fighter.taken.contains_key(&key);
            let until_ms = self.fighter.taken.entry(key).or_default();
            *until_ms = strike.expires_ms().max(*until_ms);
            if is_new {
                wounds.extend(self.take(strike, is_beyond(strike), scene));
            }
        }
        wounds
    }

    /// Deals the damage that effects have come to owe, and ends those that are over.
    pub fn bear_effects(&mut self, scene: &Scene<'_>) -> Vec<Wound> {
        let (now_ms, mut beats) = (scene.now_ms, Vec::new());
        for timed in self.fighter.effects.iter_mut().filter(|timed| timed.effect.damage > 0) {
            while timed.beat_ms <= now_ms.min(timed.until_ms) {
                timed.beat_ms += Timed::BEAT_MS;
                beats.push((timed.source, timed.effect.damage));
            }
        }
        self.fighter.effects.retain(|timed| now_ms < timed.until_ms);
        let beat = |(by, amount): (Attacker, u32)| {
            let hit = Hit { amount, ..self.untouched(by, Outcome::Wounded, scene) };
            (!is_down(self.entity, scene.world)).then(|| self.wound(by, hit, None, scene))
        };
        beats.into_iter().filter_map(beat).collect()
    }

    /// The same effect again lasts longer, and does no more.
    pub fn afflict(&mut self, effect: &Arc<Effect>, source: Attacker, now_ms: u64) {
        let (effects, until_ms) = (&mut self.fighter.effects, now_ms + effect.duration_ms);
        if let Some(timed) = effects.iter_mut().find(|timed| timed.effect.id == effect.id) {
            (timed.source, timed.until_ms) = (source, until_ms);
        } else {
            if effects.len() == Fighter::MAX_EFFECTS {
                effects.sort_by_key(|timed| timed.until_ms);
                effects.remove(0);
            }
            effects.push(Timed {
                effect: effect.clone(),
                source,
                beat_ms: now_ms + Timed::BEAT_MS,
                until_ms,
            });
        }
        if effect.stuns {
            (self.fighter.swing, self.fighter.block) = (None, (0, 0.0));
        }
    }

    fn take(&mut self, strike: &Strike, is_beyond: bool, scene: &mut Scene<'_>) -> Option<Wound> {
        let (world, place, Strike { attacker: by, ability, .. }) =
            (scene.world, self.entity.motion.place, strike);
        let mut hit = Hit { swing: Some(strike.swing), ..self.untouched(*by, Outcome::Evaded, scene) };
        let is_gone = is_down(self.entity, world) || !place.is_near(strike.from, world.settings.reach_m());
        if is_gone
            || ability.is_harmful() && (is_beyond || world.is_safe(place) || world.is_safe(strike.from))
        {
            self.entity.events.push((scene.now_ms, Event::Hit(hit)));
            return None;
        }
        (hit.outcome, hit.amount) = self.weigh(strike, scene);
        if !matches!(hit.outcome, Outcome::Missed | Outcome::Healed) {
            hit.amount = script::damage(self, *by, hit.amount, scene);
        }
        let is_square = !matches!(hit.outcome, Outcome::Missed | Outcome::Blocked);
        ability
            .effect
            .iter()
            .filter(|_| is_square)
            .for_each(|effect| self.afflict(effect, *by, scene.now_ms));
        if hit.outcome == Outcome::Healed {
            let name = &world.combat.names.health;
            self.entity.set_resource(name, hit.health.saturating_add(hit.amount));
            (hit.amount, hit.health) = (self.entity.resource(name) - hit.health, self.entity.resource(name));
            self.entity.events.push((scene.now_ms, Event::Hit(hit)));
            return None;
        }
        self.fighter.calm_ms = scene.now_ms + millis(world.combat.fight_s);
        let away = (place.position.xz() - strike.from.position.xz()).normalize_or_zero();
        let push = if is_square { away * ability.knockback_m } else { Vec2::ZERO };
        Some(Wound { push, ..self.wound(*by, hit, ability.item.clone(), scene) })
    }

    /// What a strike comes to against this fighter's evasion, defence and block.
    fn weigh(&self, strike: &Strike, scene: &Scene<'_>) -> (Outcome, u32) {
        let (rules, build) = (&scene.world.combat, &self.entity.look.build);
        let defence =
            if strike.ability.is_magical { &rules.names.magic_defence } else { &rules.names.defence };
        let through = rules.half_damage_defence / (rules.half_damage_defence + build.stat(defence).max(0.0));
        let damage = (strike.force * through).max(1.0);
        let (outcome, amount) = match self.fighter.block {
            _ if !strike.ability.is_harmful() => (Outcome::Healed, strike.force),
            _ if strike.aim < rules.miss_percent + build.stat(&rules.names.evasion) => (Outcome::Missed, 0.0),
            (until_ms, share) if scene.now_ms < until_ms => (Outcome::Blocked, damage * (1.0 - share)),
            _ if strike.is_critical => (Outcome::Critical, damage),
            _ => (Outcome::Wounded, damage),
        };
        (outcome, amount.round() as u32)
    }

    fn wound(&mut self, by: Attacker, mut hit: Hit, item: Option<Arc<str>>, scene: &Scene<'_>) -> Wound {
        let (names, entity) = (&scene.world.combat.names, &mut *self.entity);
        if by.character.is_some() && self.character.is_some() {
            hit.absorbed = hit.amount.min(entity.resource(&names.shield));
            entity.set_resource(&names.shield, entity.resource(&names.shield) - hit.absorbed);
        }
        let loss = (hit.amount - hit.absorbed).min(hit.health);
        hit.health -= loss;
        entity.set_resource(&names.health, hit.health);
        entity.events.push((scene.now_ms, Event::Hit(hit)));
        let death = is_down(entity, scene.world).then_some(Death { blow: hit, item, at_ms: scene.now_ms });
        if death.is_some() {
            (self.fighter.swing, self.fighter.effects, self.fighter.calm_ms) = (None, Vec::new(), 0);
        }
        Wound { by, loss, push: Vec2::ZERO, death }
    }

    fn untouched(&self, by: Attacker, outcome: Outcome, scene: &Scene<'_>) -> Hit {
        let health = self.entity.resource(&scene.world.combat.names.health);
        Hit { attacker: by.id, swing: None, outcome, amount: 0, absorbed: 0, health }
    }
}
