//! Timed effects: putting them on a fighter, their damage, and their end.

use std::mem;
use std::sync::Arc;

use super::{Combatant, Wound, is_down};
use crate::model::{Attacker, Effect, Fighter, Hit, Outcome, Timed};
use crate::zone::Scene;

impl Combatant<'_> {
    /// Puts an effect on. The same effect again lasts longer, takes the new definition, and does no more.
    pub fn afflict(&mut self, effect: &Arc<Effect>, source: Attacker, now_ms: u64) {
        let fighter = &mut *self.fighter;
        let fresh = Timed {
            effect: effect.clone(),
            source,
            beat_ms: now_ms + Timed::BEAT_MS,
            until_ms: now_ms + effect.duration_ms,
        };
        match fighter.effects.iter_mut().find(|timed| timed.effect.id == effect.id) {
            Some(timed) => {
                fighter.has_redefined_effect |= timed.effect != *effect;
                let beat_ms = if timed.effect.damage > 0 { timed.beat_ms } else { fresh.beat_ms };
                *timed = Timed { beat_ms, ..fresh };
            }
            None => add(&mut fighter.effects, fresh),
        }
        if effect.stuns {
            fighter.swing = None;
            fighter.block = (0, 0.0);
        }
    }

    /// Puts on an effect from a script. A harmful effect from another entity is an attack.
    pub fn afflict_by_script(&mut self, effect: &Arc<Effect>, source: Attacker, scene: &Scene<'_>) {
        if effect.is_harmful() && source.id != self.entity.id {
            if scene.world.is_safe(self.entity.motion.place) {
                return;
            }
            self.enter_fight(scene);
        }
        self.afflict(effect, source, scene.now_ms);
    }

    /// Deals the damage that effects have come to owe, and ends those that are over.
    pub fn bear_effects(&mut self, scene: &Scene<'_>) -> Vec<Wound> {
        let now_ms = scene.now_ms;
        let mut beats = Vec::new();
        for timed in self.fighter.effects.iter_mut().filter(|timed| timed.effect.damage > 0) {
            if timed.beat_ms <= now_ms.min(timed.until_ms) {
                // After a stall the effect goes on from where it was. Its damage all at once could not be answered.
                let late_ms = now_ms - timed.beat_ms;
                if late_ms >= Timed::BEAT_MS {
                    timed.beat_ms += late_ms;
                    timed.until_ms += late_ms;
                }
                timed.beat_ms += Timed::BEAT_MS;
                beats.push((timed.source, timed.effect.damage));
            }
            // A fighter that is being hurt is in a fight: it neither rests nor escapes by logging out.
            self.fighter.calm_ms =
                self.fighter.calm_ms.max(timed.until_ms.min(timed.beat_ms + Timed::BEAT_MS));
        }
        self.fighter.effects.retain(|timed| now_ms < timed.until_ms);
        let mut wounds = Vec::new();
        for (by, amount) in beats {
            if !is_down(self.entity, scene.world) {
                let hit = Hit { amount, ..self.untouched(by, Outcome::Wounded, scene) };
                wounds.push(self.wound(by, hit, None, scene));
            }
        }
        wounds
    }

    /// Whether the effects have changed since the entity's build was made. The caller then makes a new build.
    pub fn take_effects_changed(&mut self) -> bool {
        mem::take(&mut self.fighter.has_redefined_effect) || !self.entity.shows(&self.fighter.effects)
    }
}

/// At the limit, an effect replaces the one nearest its end among the mildest, and never a graver one. Buffs
/// would otherwise cure poisons and stuns.
fn add(effects: &mut Vec<Timed>, fresh: Timed) {
    let gravity = |timed: &Timed| (timed.effect.stuns, timed.effect.is_harmful());
    if effects.len() >= Fighter::MAX_EFFECTS {
        effects.sort_by_key(|timed| (gravity(timed), timed.until_ms));
        if gravity(&effects[0]) > gravity(&fresh) {
            return;
        }
        effects.remove(0);
    }
    effects.push(fresh);
}
