//! An NPC in combat: its threat table, which enemy it chases, and when it gives up.

use std::collections::BTreeMap;

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Spawner, attacks};
use crate::content::World;
use crate::model::{
    Aggression, Attacker, CallForHelp, CharacterId, Entity, Motion, Place, Route, SnapshotEntity,
};
use crate::zone::combat::{self, Combatant, START_SLACK_M};
use crate::zone::{SpatialQuery, TickContext, pathing};

const NOTICE_EVERY_TICKS: u64 = 5;
const CHASE_NODES: u32 = 2000;
/// A new route is found when the enemy is this far from the end of the current route.
const REPATH_M: f32 = 1.0;
/// How long an enemy may be in no snapshot, as when its zone restarts or it logs in again.
const MISSING_MS: u64 = 2000;
/// How long an enemy that has been knocked out of reach has to come back.
const KNOCKED_BACK_MS: u64 = 10_000;
/// An NPC stops this far short of the end of its leash, so that rounding does not take it over.
const LEASH_MARGIN_M: f32 = 0.05;

/// An NPC's threat table, and its route to the enemy that it is after.
#[derive(Default, Serialize, Deserialize)]
pub struct Chase {
    pub threats: BTreeMap<CharacterId, ThreatEntry>,
    route: Route,
}

#[derive(Serialize, Deserialize)]
pub struct ThreatEntry {
    pub attacker: Attacker,
    /// The damage that the enemy has dealt, which decides its share of the experience.
    pub damage: u64,
    /// The enemy's threat; 0 once the NPC has given the enemy up.
    threat: u64,
    /// How long the enemy has been in no snapshot.
    missing_ms: u64,
    /// How long the enemy has been out of reach since a knock-back put it there.
    knocked_away_ms: u64,
}

/// The fight that an idle NPC joins on a call for help, or starts on seeing a player; `None` if there is none.
pub fn find_enemy(me: &Entity, spawner: &Spawner, context: &TickContext<'_>) -> Option<Chase> {
    let place = me.motion.place;
    let template = &spawner.template;
    if template.aggression == Aggression::Unattackable || !context.tick.is_multiple_of(NOTICE_EVERY_TICKS) {
        return None;
    }
    let is_heard = |call: &&&CallForHelp| {
        Some(&call.faction) == template.faction.as_ref()
            && context.spatial.is_near(place, call.from, call.radius_m)
            && context.spatial.can_see(place, call.from)
    };
    let can_start_fight = |found: &SnapshotEntity| can_start_fight(me, &found.entity, spawner, context.world);
    let calls_for_help = context.incoming.calls_for_help.iter().filter(is_heard);
    let found = calls_for_help
        .filter_map(|call| context.ghosts.find(call.enemy))
        .find(|found| can_start_fight(found))
        .or_else(|| {
            let is_seen = |near: &SnapshotEntity| {
                can_start_fight(near) && context.spatial.can_see(place, near.entity.motion.place)
            };
            (template.aggression == Aggression::Aggressive)
                .then(|| context.ghosts.near(place, template.notice_m, is_seen))?
                .first()
                .copied()
        })?;
    let mut chase = Chase::default();
    chase.add_threat(attacker_of(found), 0);
    Some(chase)
}

/// Whether an NPC could hit back at an enemy that stands at `place`. The NPC takes no harm from anywhere else.
pub fn can_hit_back(me: &Entity, enemy: &Entity, place: Place, spawner: &Spawner, world: &World) -> bool {
    let reach_m = attacks::longest_reach_m(me, enemy, spawner, world) + START_SLACK_M;
    if spawner.is_mobile() {
        place.space == spawner.anchor.space
            && spawner.is_on_leash(place.position, reach_m - 2.0 * LEASH_MARGIN_M, world)
    } else {
        SpatialQuery::new(world).is_near(place, me.motion.place, reach_m)
    }
}

/// Whether an NPC can go on fighting this enemy. An NPC that is crossing a safe area can, once it has come out.
fn can_keep_fighting(me: &Entity, enemy: &Entity, spawner: &Spawner, world: &World) -> bool {
    combat::is_enemy(me, enemy, world).is_ok()
        && !world.maps.is_safe(enemy.motion.place)
        && can_hit_back(me, enemy, enemy.motion.place, spawner, world)
}

/// Whether an NPC can start a fight with this enemy.
pub fn can_start_fight(me: &Entity, enemy: &Entity, spawner: &Spawner, world: &World) -> bool {
    combat::may_harm(me, enemy, world).is_ok() && can_keep_fighting(me, enemy, spawner, world)
}

/// Where a chase leads: to the enemy or, if the enemy is beyond the leash, to the nearest point with a line of
/// sight.
fn destination(enemy: Place, spawner: &Spawner, context: &TickContext<'_>) -> Vec3 {
    let anchor = spawner.anchor.position.xz();
    let offset = enemy.position.xz() - anchor;
    let within = offset.clamp_length_max((context.world.settings.leash_m - LEASH_MARGIN_M).max(0.0));
    if within == offset { enemy.position } else { context.spatial.step(enemy, within - offset).position }
}

fn attacker_of(found: &SnapshotEntity) -> Attacker {
    Attacker { id: found.entity.id, character: found.character(), party: found.entity.vitals.party }
}

impl ThreatEntry {
    /// Whether the NPC waits for an enemy that is out of reach. An enemy that was knocked there has not fled.
    fn is_awaited(&self, found: &SnapshotEntity, context: &TickContext<'_>) -> bool {
        let at_ms = found.private.as_ref().and_then(|private| private.state.combat.knocked_back_ms);
        let is_just_knocked = at_ms.is_some_and(|at_ms| context.now_ms < at_ms + MISSING_MS);
        (is_just_knocked || self.knocked_away_ms > 0)
            && self.knocked_away_ms < KNOCKED_BACK_MS
            && !combat::has_no_health(&found.entity, context.world)
    }
}

impl Chase {
    pub fn add_threat(&mut self, attacker: Attacker, damage: u32) {
        let Some(character) = attacker.character else { return };
        let enemy = self.threats.entry(character).or_insert(ThreatEntry {
            attacker,
            damage: 0,
            threat: 0,
            missing_ms: 0,
            knocked_away_ms: 0,
        });
        enemy.damage += u64::from(damage);
        enemy.threat += u64::from(damage).max(1);
    }

    pub fn halt(&mut self, motion: &mut Motion) {
        self.route.clear();
        pathing::halt(motion);
    }

    /// Runs one tick of the fight. Returns false once there is nobody left to fight.
    pub fn tick(&mut self, me: &mut Combatant<'_>, spawner: &Spawner, context: &mut TickContext<'_>) -> bool {
        me.finish_swing(context);
        let Some((character, enemy)) = self.choose(me.entity, spawner, context) else {
            self.halt(&mut me.entity.motion);
            return self.threats.values().any(|enemy| enemy.threat > 0);
        };
        me.entity.target = Some(enemy.id);
        if let Some(faction) =
            spawner.template.faction.clone().filter(|_| self.threats.values().any(|it| it.damage > 0))
        {
            let from = me.entity.motion.place;
            let radius_m = spawner.template.call_m;
            context.broadcast.calls_for_help.push(CallForHelp { faction, from, radius_m, enemy: enemy.id });
        }
        let can_close_in = me.entity.info.derived_stats.run_speed_mps > 0.0 && spawner.is_mobile();
        let is_beyond_leash = !spawner.is_on_leash(enemy.motion.place.position, 0.0, context.world);
        let slack_m = if can_close_in && !is_beyond_leash { 0.0 } else { START_SLACK_M };
        // The NPC runs on during a swing, and swings as it catches up. It would otherwise never hit a fleeing
        // enemy.
        let mut is_close = attacks::is_close(me.entity, enemy, slack_m, context);
        if is_close || !can_close_in {
            self.halt(&mut me.entity.motion);
        } else if self.move_towards(me.entity, enemy.motion.place, spawner, context) {
            is_close = attacks::is_close(me.entity, enemy, slack_m, context);
        } else {
            self.halt(&mut me.entity.motion);
            self.threats.entry(character).and_modify(|enemy| enemy.threat = 0);
        }
        me.entity.set_attacking(is_close);
        if me.is_swing_over(context.now_ms) {
            attacks::swing(me, enemy, slack_m, context);
        }
        true
    }

    /// Picks the enemy with the most threat, and gives up the enemies that are dead, safe, gone or too far.
    fn choose<'s>(
        &mut self,
        me: &Entity,
        spawner: &Spawner,
        context: &TickContext<'s>,
    ) -> Option<(CharacterId, &'s Entity)> {
        let mut best: Option<(u64, CharacterId, &Entity)> = None;
        for (character, enemy) in self.threats.iter_mut().filter(|(_, enemy)| enemy.threat > 0) {
            let is_same = |near: &SnapshotEntity| near.character() == Some(*character);
            let logged_in_again =
                || context.ghosts.near(me.motion.place, context.world.settings.view_radius_m, is_same).pop();
            match context.ghosts.find(enemy.attacker.id).or_else(logged_in_again) {
                Some(found) if can_keep_fighting(me, &found.entity, spawner, context.world) => {
                    enemy.attacker = attacker_of(found);
                    enemy.missing_ms = 0;
                    enemy.knocked_away_ms = 0;
                    if best.is_none_or(|(threat, ..)| enemy.threat > threat) {
                        best = Some((enemy.threat, *character, &found.entity));
                    }
                }
                Some(found) if enemy.is_awaited(found, context) => {
                    enemy.knocked_away_ms += context.elapsed_ms()
                }
                None if enemy.missing_ms + context.elapsed_ms() < MISSING_MS => {
                    enemy.missing_ms += context.elapsed_ms()
                }
                _ => enemy.threat = 0,
            }
        }
        best.map(|(_, character, entity)| (character, entity))
    }

    /// Takes one step towards the enemy. Returns false if there is no way there within the leash.
    fn move_towards(
        &mut self,
        me: &mut Entity,
        enemy: Place,
        spawner: &Spawner,
        context: &mut TickContext<'_>,
    ) -> bool {
        let from = me.motion.place.position;
        let speed_mps = me.info.derived_stats.run_speed_mps;
        let to = destination(enemy, spawner, context);
        let stride_m = speed_mps * context.elapsed_s;
        let is_stale = self.route.back().is_none_or(|end| {
            end.xz().distance(to.xz()) > REPATH_M || end.xz().distance(from.xz()) <= stride_m
        });
        if is_stale && context.search_budget.has_room() {
            let Ok(route) = context.search_budget.route(context.spatial, me.motion.place, to, CHASE_NODES).0
            else {
                return false;
            };
            self.route = route;
        }
        pathing::advance(context.spatial, &mut me.motion, &mut self.route, stride_m, speed_mps);
        let is_on_leash = spawner.is_on_leash(me.motion.place.position, 0.0, context.world);
        if !is_on_leash {
            me.motion.place.position = from;
        }
        is_on_leash
    }
}
