//! Taking strikes.

use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};

use super::rules::{is_sheltered, may_help};
use super::{Combatant, is_down};
use crate::model::{Attacker, Death, Event, Hit, Outcome, Strike};
use crate::zone::{TickContext, script};

/// What a fighter's owner must follow up after a harmful strike, or a second of an effect.
pub struct DamageTaken {
    pub by: Attacker,
    /// The health lost.
    pub loss: u32,
    pub push: Vec2,
    pub death: Option<Death>,
}

impl Combatant<'_> {
    /// Applies each strike that is new, and receipts them all. `is_beyond` says which it evades.
    pub fn take_strikes(
        &mut self,
        is_beyond: impl Fn(&Strike) -> bool,
        context: &mut TickContext<'_>,
    ) -> Vec<DamageTaken> {
        let mut wounds = Vec::new();
        self.fighter.taken.retain(|_, until_ms| context.now_ms < *until_ms);
        for strike in context.incoming.strikes.remove(&self.entity.id).unwrap_or_default() {
            context.signals.receipts.push(strike.receipt());
            let key = (strike.attacker.id, strike.swing.0);
            let is_new = !self.fighter.taken.contains_key(&key);
            let until_ms = self.fighter.taken.entry(key).or_default();
            *until_ms = strike.expires_ms().max(*until_ms);
            if is_new {
                wounds.extend(self.take(strike, is_beyond(strike), context));
            }
        }
        wounds
    }

    fn take(
        &mut self,
        strike: &Strike,
        is_beyond: bool,
        context: &mut TickContext<'_>,
    ) -> Option<DamageTaken> {
        let (world, place, Strike { attacker: by, ability, .. }) =
            (context.world, self.entity.motion.place, strike);
        let mut hit = Hit { swing: Some(strike.swing), ..self.untouched(*by, Outcome::Evaded, context) };
        let is_gone = is_down(self.entity, world) || !place.is_near(strike.from, world.settings.reach_m());
        let is_sheltered = is_sheltered(strike.from, place, world);
        let is_stopped = if ability.is_harmful() {
            is_beyond || is_sheltered
        } else {
            let is_in_fight = context.now_ms < self.fighter.calm_ms;
            by.id != self.entity.id && may_help(strike.from, place, is_in_fight, world).is_err()
        };
        if is_gone || is_stopped {
            self.entity.events.push((context.now_ms, Event::Hit(hit)));
            return None;
        }
        (hit.outcome, hit.amount) = self.weigh(strike, context);
        if !matches!(hit.outcome, Outcome::Missed | Outcome::Healed) {
            hit.amount = script::damage(self, *by, hit.amount, context);
        }
        let is_square = !matches!(hit.outcome, Outcome::Missed | Outcome::Blocked);
        if let Some(effect) = ability.effect.as_ref().filter(|_| is_square) {
            // A heal can carry a harmful effect too.
            let is_attack = effect.is_harmful() && by.id != self.entity.id;
            if !(is_attack && is_sheltered) {
                self.afflict(effect, *by, context.now_ms);
            }
        }
        if hit.outcome == Outcome::Healed {
            let name = &world.combat.names.health;
            self.entity.set_resource(name, hit.health.saturating_add(hit.amount));
            (hit.amount, hit.health) = (self.entity.resource(name) - hit.health, self.entity.resource(name));
            self.entity.events.push((context.now_ms, Event::Hit(hit)));
            return None;
        }
        self.enter_fight(context);
        let away = (place.position.xz() - strike.from.position.xz()).normalize_or_zero();
        let push = if is_square { away * ability.knockback_m } else { Vec2::ZERO };
        if push != Vec2::ZERO {
            self.fighter.knocked_back_ms = Some(context.now_ms);
        }
        Some(DamageTaken { push, ..self.damage_taken(*by, hit, ability.item.clone(), context) })
    }

    /// What a strike comes to against this fighter's evasion, defence and block.
    fn weigh(&self, strike: &Strike, context: &TickContext<'_>) -> (Outcome, u32) {
        let (rules, build) = (&context.world.combat, &self.entity.look.build);
        let defence =
            if strike.ability.is_magical { &rules.names.magic_defence } else { &rules.names.defence };
        let through = rules.half_damage_defence / (rules.half_damage_defence + build.stat(defence).max(0.0));
        let damage = (strike.force * through).max(1.0);
        let (outcome, amount) = match self.fighter.block {
            _ if !strike.ability.is_harmful() => (Outcome::Healed, strike.force),
            _ if strike.aim < rules.miss_percent + build.stat(&rules.names.evasion) => (Outcome::Missed, 0.0),
            (until_ms, share) if context.now_ms < until_ms => (Outcome::Blocked, damage * (1.0 - share)),
            _ if strike.is_critical => (Outcome::Critical, damage),
            _ => (Outcome::Wounded, damage),
        };
        (outcome, amount.round() as u32)
    }

    pub(super) fn damage_taken(
        &mut self,
        by: Attacker,
        mut hit: Hit,
        item: Option<Arc<str>>,
        context: &TickContext<'_>,
    ) -> DamageTaken {
        let (names, entity) = (&context.world.combat.names, &mut *self.entity);
        if by.character.is_some() && self.character.is_some() {
            hit.absorbed = hit.amount.min(entity.resource(&names.shield));
            entity.set_resource(&names.shield, entity.resource(&names.shield) - hit.absorbed);
        }
        let loss = (hit.amount - hit.absorbed).min(hit.health);
        hit.health -= loss;
        entity.set_resource(&names.health, hit.health);
        entity.events.push((context.now_ms, Event::Hit(hit)));
        let death =
            is_down(entity, context.world).then_some(Death { blow: hit, item, at_ms: context.now_ms });
        if death.is_some() {
            (self.fighter.swing, self.fighter.effects, self.fighter.calm_ms) = (None, Vec::new(), 0);
        }
        DamageTaken { by, loss, push: Vec2::ZERO, death }
    }

    pub(super) fn untouched(&self, by: Attacker, outcome: Outcome, context: &TickContext<'_>) -> Hit {
        let health = self.entity.resource(&context.world.combat.names.health);
        Hit { attacker: by.id, swing: None, outcome, amount: 0, absorbed: 0, health }
    }
}
