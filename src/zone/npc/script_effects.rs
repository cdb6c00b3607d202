//! Applies script effects to an NPC.

use glam::Vec3;

use super::behaviour::{Npc, State};
use super::chase::{self, Chase};
use super::roaming_lease::RoamingLease;
use super::{Spawner, patrol};
use crate::model::{Aggression, Attacker, NpcEffect};
use crate::zone::TickContext;
use crate::zone::script::{self, UnhandledEffect};

impl Npc {
    /// Applies the effects that wait for the NPC. Returns the route that the last of them sends it on, if any does.
    pub(super) fn apply_script_effects(
        &mut self,
        spawner: &Spawner,
        context: &mut TickContext<'_>,
    ) -> Option<Vec<Vec3>> {
        let mut route = None;
        for effect in script::take_script_effects(&mut self.combatant(), context) {
            match script::apply_common_effect(effect, &mut self.combatant(), context) {
                Some(UnhandledEffect::Damage { by, from, amount }) => {
                    self.take_script_damage(by, from, amount, spawner, context)
                }
                Some(UnhandledEffect::Push(offset)) => self.push(offset, spawner, context),
                Some(UnhandledEffect::Teleport(to)) => self.displace(to, spawner, context),
                Some(UnhandledEffect::Npc(effect)) => match effect {
                    NpcEffect::WalkTo(to) => self.walk_to(to, spawner, context),
                    NpcEffect::AddThreat(enemy, change) => self.add_threat(enemy, change, spawner, context),
                    NpcEffect::FollowRoute(waypoints) => route = Some(waypoints),
                    NpcEffect::Despawn if self.is_active() => {
                        self.state = State::Away(RoamingLease::expired())
                    }
                    NpcEffect::Despawn => {}
                },
                Some(UnhandledEffect::PlayerTimer(_) | UnhandledEffect::Player(_)) | None => {}
            }
        }
        if matches!(self.state, State::Returning(_)) {
            self.combat.effects.clear();
        }
        self.refresh_stats(spawner, context);
        script::sync_npc_properties(&mut self.combatant(), context.world);
        route.filter(|_| self.is_active() && spawner.has_ground)
    }

    fn walk_to(&mut self, to: Vec3, spawner: &Spawner, context: &mut TickContext<'_>) {
        if let State::Idle(patrol) = &mut self.state
            && spawner.has_ground
        {
            *patrol = patrol::towards(to, &mut self.entity.motion, spawner, context);
        }
    }

    fn add_threat(&mut self, enemy: Attacker, change: i64, spawner: &Spawner, context: &TickContext<'_>) {
        let is_fought = self.combat.threats.get(&enemy.into()).is_some_and(|entry| entry.threat > 0);
        let can_start_fight = spawner.template.aggression != Aggression::Unattackable
            && context.ghosts.find(enemy.id).is_some_and(|found| {
                chase::can_start_fight(&self.entity, &found.entity, spawner, context.world)
            });
        if self.is_active() && (is_fought || change >= 0 && can_start_fight) {
            chase::add_threat(&mut self.combat.threats, enemy, change);
            if !matches!(self.state, State::Fighting(_)) {
                self.state = State::Fighting(Chase::default());
            }
        }
    }
}
