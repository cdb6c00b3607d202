//! Timed effects: applying them, running their ticks, and ending them.

use std::mem;
use std::sync::Arc;

use super::{Combatant, DamageTaken, has_no_health};
use crate::content::World;
use crate::model::{ActiveEffect, Attacker, CombatState, Effect, Hit, Hook, HookCall, Outcome, VitalsEffect};
use crate::zone::{TickContext, script};

/// Whether anything happens at an effect's ticks.
pub fn has_ticks(effect: &Effect, world: &World) -> bool {
    effect.damage > 0 || world.scripts.has(Hook::EffectTick, &effect.id)
}

impl Combatant<'_> {
    /// Applies an effect. An effect that is already active starts its time again, takes the new definition and source,
    /// and gains a stack if it has room for one.
    pub fn apply_effect(&mut self, effect: &Arc<Effect>, source: Attacker, now_ms: u64) {
        let combat = &mut *self.combat;
        let fresh = ActiveEffect {
            effect: effect.clone(),
            source,
            stacks: 1,
            next_tick_ms: now_ms + effect.tick_ms,
            until_ms: now_ms + effect.duration_ms,
        };
        match combat.effects.iter_mut().find(|active| active.effect.id == effect.id) {
            Some(active) => {
                let is_redefined = active.effect != *effect;
                combat.has_redefined_effect |= is_redefined;
                let has_gained_damage = is_redefined && active.effect.damage == 0;
                let next_tick_ms = if has_gained_damage { fresh.next_tick_ms } else { active.next_tick_ms };
                let stacks = effect.max_stacks.min(active.stacks + 1);
                *active = ActiveEffect { next_tick_ms, stacks, ..fresh };
            }
            None => add(&mut combat.effects, fresh),
        }
        if effect.stuns {
            self.combat.block = (0, 0.0);
            self.interrupt(now_ms);
        }
    }

    /// Applies a script's change to the entity's resources, effects or faction. The dead change only their faction.
    pub fn apply_vitals_effect(&mut self, vitals_effect: VitalsEffect, context: &TickContext<'_>) {
        let entity = &mut *self.entity;
        match vitals_effect {
            VitalsEffect::SetFaction(faction) => {
                entity.vitals_mut().faction = faction.or(entity.info.archetype.faction.clone())
            }
            _ if entity.is_dead() || has_no_health(entity, context.world) => {}
            // A harmful effect from another entity is an attack.
            VitalsEffect::ApplyEffect(effect, source) if effect.is_harmful && source.id != entity.id => {
                if !context.world.maps.is_safe(entity.motion.place) {
                    self.enter_fight(context);
                    self.apply_effect(&effect, source, context.now_ms);
                }
            }
            VitalsEffect::ApplyEffect(effect, source) => self.apply_effect(&effect, source, context.now_ms),
            VitalsEffect::RemoveEffect(id) => self.combat.effects.retain(|active| active.effect.id != id),
            VitalsEffect::Restore(name, amount) => {
                entity.set_resource(&name, entity.resource(&name).saturating_add(amount))
            }
            VitalsEffect::Spend(name, amount) => {
                let last_point = u32::from(name == context.world.combat.names.health);
                entity.set_resource(&name, entity.resource(&name).saturating_sub(amount).max(last_point));
            }
            VitalsEffect::Heal(by, amount) => {
                self.heal(Hit { amount, ..self.empty_hit(by, Outcome::Healed, context) }, context)
            }
        }
    }

    /// Runs the effects' ticks that are due, and ends the effects that have expired.
    pub fn tick_effects(&mut self, context: &mut TickContext<'_>) -> Vec<DamageTaken> {
        let mut damage = Vec::new();
        for ActiveEffect { effect, source, stacks, .. } in self.take_due_ticks(context) {
            if effect.damage > 0 && !has_no_health(self.entity, context.world) {
                let amount = effect.damage.saturating_mul(stacks);
                let hit = Hit { amount, ..self.empty_hit(source, Outcome::Wounded, context) };
                damage.push(self.apply_damage(source, hit, None, context));
            }
            if !has_no_health(self.entity, context.world)
                && context.world.scripts.has(Hook::EffectTick, &effect.id)
            {
                let hook_call = HookCall::new(Hook::EffectTick, effect.id.clone());
                script::run_immediate_hook(
                    self,
                    &hook_call.with_entity(source.id).with_value(stacks),
                    context,
                );
            }
        }
        damage
    }

    fn take_due_ticks(&mut self, context: &TickContext<'_>) -> Vec<ActiveEffect> {
        let now_ms = context.now_ms;
        let mut due = Vec::new();
        for active in &mut self.combat.effects {
            let tick_ms = active.effect.tick_ms;
            if !has_ticks(&active.effect, context.world) {
                active.next_tick_ms = active.next_tick_ms.max(now_ms);
                continue;
            }
            if active.next_tick_ms <= now_ms.min(active.until_ms) {
                // After a stall the effect goes on from where it was. Nobody could react to all its damage at once.
                let late_ms = now_ms - active.next_tick_ms;
                if late_ms >= tick_ms {
                    active.next_tick_ms += late_ms;
                    active.until_ms += late_ms;
                }
                active.next_tick_ms += tick_ms;
                due.push(active.clone());
            }
            // An entity that is being hurt is in a fight: it neither rests nor escapes by logging out.
            if active.effect.is_harmful || active.effect.damage > 0 {
                let hurt_until_ms = active.until_ms.min(active.next_tick_ms + tick_ms);
                self.combat.combat_ends_ms = self.combat.combat_ends_ms.max(hurt_until_ms);
            }
        }
        self.combat.effects.retain(|active| now_ms < active.until_ms);
        due
    }

    /// Whether the effects have changed since the entity's stats were derived. The caller then derives them again.
    pub fn take_effects_changed(&mut self) -> bool {
        mem::take(&mut self.combat.has_redefined_effect) || !self.entity.lists_effects(&self.combat.effects)
    }
}

/// Adds an effect. At the limit, it replaces the effect nearest its end among the least severe, and never a more
/// severe effect. Buffs would otherwise cure poisons and stuns.
fn add(effects: &mut Vec<ActiveEffect>, fresh: ActiveEffect) {
    let severity = |active: &ActiveEffect| (active.effect.stuns, active.effect.is_harmful);
    if effects.len() >= CombatState::MAX_EFFECTS {
        effects.sort_by_key(|active| (severity(active), active.until_ms));
        if severity(&effects[0]) > severity(&fresh) {
            return;
        }
        effects.remove(0);
    }
    effects.push(fresh);
}
