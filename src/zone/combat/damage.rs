//! Damage: applying strikes to their target.

use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};

use super::rules::{is_in_safe_area, may_help};
use super::{Combatant, has_no_health};
use crate::model::{Attacker, Death, Event, Hit, Outcome, Place, Strike};
use crate::zone::script::formulas;
use crate::zone::{TickContext, script};

/// The result of a harmful strike, or of one second of an effect, for the player's or the NPC's own code to act on.
pub struct DamageTaken {
    pub by: Attacker,
    /// The health lost.
    pub loss: u32,
    /// The knock-back.
    pub push: Vec2,
    pub death: Option<Death>,
}

impl Combatant<'_> {
    /// Applies each new strike, and publishes an acknowledgement of every strike. `is_evaded` picks those that do no harm.
    pub fn take_strikes(
        &mut self,
        is_evaded: impl Fn(&Strike) -> bool,
        context: &mut TickContext<'_>,
    ) -> Vec<DamageTaken> {
        let mut damage = Vec::new();
        self.combat.applied_strikes.retain(|_, until_ms| context.now_ms < *until_ms);
        for strike in context.incoming.strikes.remove(&self.entity.id).unwrap_or_default() {
            context.broadcast.strike_acks.push(strike.ack());
            let key = (strike.attacker.id, strike.swing.0);
            let is_new = !self.combat.applied_strikes.contains_key(&key);
            let until_ms = self.combat.applied_strikes.entry(key).or_default();
            *until_ms = strike.expires_ms().max(*until_ms);
            if is_new {
                damage.extend(self.take(strike, is_evaded(strike), context));
            }
        }
        damage
    }

    fn take(
        &mut self,
        strike: &Strike,
        is_evaded: bool,
        context: &mut TickContext<'_>,
    ) -> Option<DamageTaken> {
        let world = context.world;
        let place = self.entity.motion.place;
        let Strike { attacker: by, ability, .. } = strike;
        let mut hit = Hit { swing: Some(strike.swing), ..self.empty_hit(*by, Outcome::Evaded, context) };
        let is_gone = has_no_health(self.entity, world)
            || !context.spatial.is_near(place, strike.from, world.settings.zone_interest_radius_m());
        let is_in_safe_area = is_in_safe_area(strike.from, place, world);
        let is_stopped = if ability.is_harmful() {
            is_evaded || is_in_safe_area
        } else {
            let is_in_fight = context.now_ms < self.combat.combat_ends_ms;
            by.id != self.entity.id && may_help(strike.from, place, is_in_fight, world).is_err()
        };
        if is_gone || is_stopped {
            self.entity.events.push((context.now_ms, Event::Hit(hit)));
            return None;
        }
        let (outcome, amount) = self.mitigate(strike, context);
        hit.outcome = outcome;
        hit.amount = amount;
        if !matches!(hit.outcome, Outcome::Missed | Outcome::Healed) {
            hit.amount = script::damage(self, *by, hit.amount, context);
        }
        let is_clean_hit = !matches!(hit.outcome, Outcome::Missed | Outcome::Blocked);
        if let Some(effect) = ability.effect.as_ref().filter(|_| is_clean_hit) {
            // A heal can carry a harmful effect too.
            let is_attack = effect.is_harmful && by.id != self.entity.id;
            if !(is_attack && is_in_safe_area) {
                self.apply_effect(effect, *by, context.now_ms);
            }
        }
        if hit.outcome == Outcome::Healed {
            self.heal(hit, context);
            return None;
        }
        self.enter_fight(context);
        let away = (place.position.xz() - strike.from.position.xz()).normalize_or_zero();
        let push = if is_clean_hit { away * ability.knockback_m } else { Vec2::ZERO };
        if push != Vec2::ZERO {
            self.combat.knocked_back_ms = Some(context.now_ms);
        }
        Some(DamageTaken { push, ..self.apply_damage(*by, hit, ability.item.clone(), context) })
    }

    /// Applies a script's hit, which neither misses nor is lessened by defence or a block.
    pub fn take_script_damage(
        &mut self,
        by: Attacker,
        from: Place,
        amount: u32,
        is_evaded: bool,
        context: &mut TickContext<'_>,
    ) -> Option<DamageTaken> {
        let hit = self.empty_hit(by, Outcome::Evaded, context);
        let is_stopped = is_evaded || is_in_safe_area(from, self.entity.motion.place, context.world);
        if hit.health == 0 || is_stopped && by.id != self.entity.id {
            self.entity.events.push((context.now_ms, Event::Hit(hit)));
            return None;
        }
        let amount = script::damage(self, by, amount, context);
        self.enter_fight(context);
        Some(self.apply_damage(by, Hit { outcome: Outcome::Wounded, amount, ..hit }, None, context))
    }

    /// Adds a hit's amount to health, and shows how much of it there was room for.
    pub(super) fn heal(&mut self, hit: Hit, context: &TickContext<'_>) {
        let name = &context.world.combat.names.health;
        self.entity.set_resource(name, hit.health.saturating_add(hit.amount));
        let health = self.entity.resource(name);
        let hit = Hit { amount: health - hit.health, health, ..hit };
        self.entity.events.push((context.now_ms, Event::Hit(hit)));
    }

    /// The outcome and the amount of a strike after this entity's evasion, defence and block.
    fn mitigate(&mut self, strike: &Strike, context: &TickContext<'_>) -> (Outcome, u32) {
        if !strike.ability.is_harmful() {
            return (Outcome::Healed, strike.base_amount.round() as u32);
        }
        let rules = &context.world.combat;
        let stats = &self.entity.info.derived_stats;
        let defence =
            if strike.ability.is_magical { &rules.names.magic_defence } else { &rules.names.defence };
        let damage_multiplier =
            rules.half_damage_defence / (rules.half_damage_defence + stats.stat(defence).max(0.0));
        let hits = strike.accuracy_roll >= rules.miss_percent + stats.stat(&rules.names.evasion);
        if !formulas::hit(self, strike, hits, context) {
            return (Outcome::Missed, 0);
        }
        let damage =
            formulas::damage(self, strike, (strike.base_amount * damage_multiplier).max(1.0), context);
        let (outcome, amount) = match self.combat.block {
            (until_ms, share) if context.now_ms < until_ms => (Outcome::Blocked, damage * (1.0 - share)),
            _ if strike.is_critical => (Outcome::Critical, damage),
            _ => (Outcome::Wounded, damage),
        };
        (outcome, amount.round() as u32)
    }

    /// Takes a hit's amount from the shield, if both sides are players, and then from health.
    pub(super) fn apply_damage(
        &mut self,
        by: Attacker,
        mut hit: Hit,
        item: Option<Arc<str>>,
        context: &TickContext<'_>,
    ) -> DamageTaken {
        let names = &context.world.combat.names;
        let entity = &mut *self.entity;
        if by.character.is_some() && self.character.is_some() {
            hit.absorbed = hit.amount.min(entity.resource(&names.shield));
            entity.set_resource(&names.shield, entity.resource(&names.shield) - hit.absorbed);
        }
        let loss = (hit.amount - hit.absorbed).min(hit.health);
        hit.health -= loss;
        entity.set_resource(&names.health, hit.health);
        entity.events.push((context.now_ms, Event::Hit(hit)));
        let death =
            has_no_health(entity, context.world).then_some(Death { blow: hit, item, at_ms: context.now_ms });
        if death.is_some() {
            self.interrupt(context.now_ms);
            self.combat.scripted_cast = None;
            self.combat.effects = Vec::new();
            self.combat.combat_ends_ms = 0;
        }
        DamageTaken { by, loss, push: Vec2::ZERO, death }
    }

    /// A hit that does nothing, for the caller to fill in.
    pub(super) fn empty_hit(&self, by: Attacker, outcome: Outcome, context: &TickContext<'_>) -> Hit {
        let health = self.entity.resource(&context.world.combat.names.health);
        Hit { attacker: by.id, swing: None, outcome, amount: 0, absorbed: 0, health }
    }
}
