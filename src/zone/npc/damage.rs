//! What damage does to an NPC: threat, knock-backs and death.

use std::mem;

use glam::Vec2;

use super::behaviour::{Npc, State};
use super::chase::{self, Chase};
use super::{Spawner, reward};
use crate::model::{Attacker, Death, Entity, Hook, HookCall, Place, RetryTimer, Strike};
use crate::zone::combat::{self, DamageTaken};
use crate::zone::{TickContext, pathing, script};

impl Npc {
    /// Applies this tick's strikes, and the ticks of the NPC's effects.
    pub(super) fn take_damage(&mut self, spawner: &Spawner, context: &mut TickContext<'_>) {
        let before = self.entity.clone();
        let is_active = self.is_active();
        let world = context.world;
        let ghosts = context.ghosts;
        let is_evaded = |strike: &Strike| {
            let attacker = ghosts.find(strike.attacker.id).map_or(&before, |found| &found.entity);
            !is_active || !chase::can_hit_back(&before, attacker, strike.from, spawner, world)
        };
        let mut combatant = self.combatant();
        let mut hits = combatant.take_strikes(is_evaded, context);
        hits.extend(combatant.tick_effects(context));
        for damage in hits {
            self.react_to_damage(damage, spawner, context);
        }
        self.refresh_stats(spawner, context);
    }

    pub(super) fn take_script_damage(
        &mut self,
        by: Attacker,
        from: Place,
        amount: u32,
        spawner: &Spawner,
        context: &mut TickContext<'_>,
    ) {
        if !self.is_active() {
            return;
        }
        let attacker = context.ghosts.find(by.id).map_or(&self.entity, |found| &found.entity);
        let is_evaded = !chase::can_hit_back(&self.entity, attacker, from, spawner, context.world);
        if let Some(damage) = self.combatant().take_script_damage(by, from, amount, is_evaded, context) {
            self.react_to_damage(damage, spawner, context);
        }
    }

    /// Derives the NPC's stats again if its effects have changed.
    pub(super) fn refresh_stats(&mut self, spawner: &Spawner, context: &TickContext<'_>) {
        if self.combatant().take_effects_changed() {
            let stats = context.world.stat_rules().npc_stats(&spawner.template, &self.combat.effects);
            self.entity.apply_stats(stats, &self.combat.effects);
        }
    }

    /// Puts the NPC at a place, unless it could not go on with a fight there.
    pub(super) fn displace(&mut self, to: Place, spawner: &Spawner, context: &TickContext<'_>) {
        let is_allowed =
            to.space == spawner.anchor.space && spawner.is_on_leash(to.position, 0.0, context.world);
        let motion = &mut self.entity.motion;
        match &mut self.state {
            State::Fighting(chase) if is_allowed && !context.world.maps.is_safe(to) => chase.halt(motion),
            State::Idle(patrol) if is_allowed => patrol.stop(),
            _ => return,
        }
        motion.place = to;
        pathing::halt(motion);
    }

    pub(super) fn push(&mut self, offset: Vec2, spawner: &Spawner, context: &TickContext<'_>) {
        if offset != Vec2::ZERO && spawner.is_mobile() {
            self.displace(context.spatial.step(self.entity.motion.place, offset), spawner, context);
        }
    }

    /// Adds threat, applies any knock-back, and plans the kill if the damage was fatal.
    fn react_to_damage(
        &mut self,
        DamageTaken { by, loss, push, death }: DamageTaken,
        spawner: &Spawner,
        context: &mut TickContext<'_>,
    ) {
        // Damage from what the NPC cannot fight starts no fight. The NPC would give that fight up at once, and be healed.
        if by.character.is_some() || is_hostile_npc(&self.entity, by, context) {
            chase::add_damage(&mut self.combat.threats, by, loss);
            if !matches!(self.state, State::Fighting(_)) {
                self.state = State::Fighting(Chase::default());
            }
            self.push(push, spawner, context);
        }
        if let Some(death) = death {
            self.die(death, by, spawner, context);
        }
    }

    fn die(&mut self, death: Death, killer: Attacker, spawner: &Spawner, context: &mut TickContext<'_>) {
        let hook_call = HookCall::new(Hook::Death, &*spawner.template.archetype.id).with_entity(killer.id);
        let timers = script::run_death_hook(&mut self.combatant(), &hook_call, context);
        let dead_npc = reward::DeadNpc {
            index: self.index,
            life: self.life,
            threats: mem::take(&mut self.combat.threats),
            timers,
        };
        let kill = reward::kill(dead_npc, killer, &mut self.combatant(), spawner, context);
        self.clear_combat_state(spawner, context);
        self.state = State::Dying { kill: Box::new(kill), death, retry: RetryTimer::FAST };
    }
}

fn is_hostile_npc(me: &Entity, by: Attacker, context: &TickContext<'_>) -> bool {
    context.ghosts.find(by.id).is_some_and(|found| combat::is_enemy(me, &found.entity, context.world).is_ok())
}
