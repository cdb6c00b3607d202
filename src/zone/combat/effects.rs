//! Timed effects: applying them to a fighter, dealing their damage, and ending them.

use std::mem;
use std::sync::Arc;

use super::{Combatant, DamageTaken, has_no_health};
use crate::model::{ActiveEffect, Attacker, CombatState, Effect, Hit, Outcome};
use crate::zone::TickContext;

impl Combatant<'_> {
    /// Applies an effect. An effect that is already active does not stack: it is extended, and takes the new
    /// definition.
    pub fn apply_effect(&mut self, effect: &Arc<Effect>, source: Attacker, now_ms: u64) {
        let combat = &mut *self.combat;
        let fresh = ActiveEffect {
            effect: effect.clone(),
            source,
            next_damage_ms: now_ms + ActiveEffect::DAMAGE_INTERVAL_MS,
            until_ms: now_ms + effect.duration_ms,
        };
        match combat.effects.iter_mut().find(|active| active.effect.id == effect.id) {
            Some(active) => {
                combat.has_redefined_effect |= active.effect != *effect;
                let next_damage_ms =
                    if active.effect.damage > 0 { active.next_damage_ms } else { fresh.next_damage_ms };
                *active = ActiveEffect { next_damage_ms, ..fresh };
            }
            None => add(&mut combat.effects, fresh),
        }
        if effect.stuns {
            combat.swing = None;
            combat.block = (0, 0.0);
        }
    }

    /// Applies an effect from a script. A harmful effect from another entity is an attack.
    pub fn apply_script_effect(&mut self, effect: &Arc<Effect>, source: Attacker, context: &TickContext<'_>) {
        if effect.is_harmful() && source.id != self.entity.id {
            if context.world.maps.is_safe(self.entity.motion.place) {
                return;
            }
            self.enter_fight(context);
        }
        self.apply_effect(effect, source, context.now_ms);
    }

    /// Deals the effects' damage that is due, and ends the effects that have expired.
    pub fn tick_effects(&mut self, context: &TickContext<'_>) -> Vec<DamageTaken> {
        let now_ms = context.now_ms;
        let mut due_damage = Vec::new();
        for active in self.combat.effects.iter_mut().filter(|active| active.effect.damage > 0) {
            if active.next_damage_ms <= now_ms.min(active.until_ms) {
                // After a stall the effect goes on from where it was. Nobody could react to all its damage at once.
                let late_ms = now_ms - active.next_damage_ms;
                if late_ms >= ActiveEffect::DAMAGE_INTERVAL_MS {
                    active.next_damage_ms += late_ms;
                    active.until_ms += late_ms;
                }
                active.next_damage_ms += ActiveEffect::DAMAGE_INTERVAL_MS;
                due_damage.push((active.source, active.effect.damage));
            }
            // A fighter that is being hurt is in a fight: it neither rests nor escapes by logging out.
            self.combat.combat_ends_ms = self
                .combat
                .combat_ends_ms
                .max(active.until_ms.min(active.next_damage_ms + ActiveEffect::DAMAGE_INTERVAL_MS));
        }
        self.combat.effects.retain(|active| now_ms < active.until_ms);
        let mut damage = Vec::new();
        for (by, amount) in due_damage {
            if !has_no_health(self.entity, context.world) {
                let hit = Hit { amount, ..self.empty_hit(by, Outcome::Wounded, context) };
                damage.push(self.apply_damage(by, hit, None, context));
            }
        }
        damage
    }

    /// Whether the effects have changed since the entity's build was made. The caller then makes a new build.
    pub fn take_effects_changed(&mut self) -> bool {
        mem::take(&mut self.combat.has_redefined_effect) || !self.entity.lists_effects(&self.combat.effects)
    }
}

/// Adds an effect. At the limit, it replaces the effect nearest its end among the least severe, and never a more
/// severe effect. Buffs would otherwise cure poisons and stuns.
fn add(effects: &mut Vec<ActiveEffect>, fresh: ActiveEffect) {
    let severity = |active: &ActiveEffect| (active.effect.stuns, active.effect.is_harmful());
    if effects.len() >= CombatState::MAX_EFFECTS {
        effects.sort_by_key(|active| (severity(active), active.until_ms));
        if severity(&effects[0]) > severity(&fresh) {
            return;
        }
        effects.remove(0);
    }
    effects.push(fresh);
}
