//! An NPC in combat: its threat table, which enemy it chases, and when it gives up.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Spawner, attacks};
use crate::content::World;
use crate::model::{
    Aggression, Attacker, CallForHelp, Entity, Motion, Place, Route, SnapshotEntity, ThreatEntry, ThreatKey,
    ThreatTable,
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

/// An NPC's route to the enemy that it is after.
#[derive(Default, Serialize, Deserialize)]
pub struct Chase {
    route: Route,
}

/// The enemy that an idle NPC takes on, after a call for help or on sight; `None` if there is none.
pub fn find_enemy(me: &Entity, spawner: &Spawner, context: &TickContext<'_>) -> Option<Attacker> {
    let place = me.motion.place;
    let template = &spawner.template;
    if template.aggression == Aggression::Unattackable || !context.tick.is_multiple_of(NOTICE_EVERY_TICKS) {
        return None;
    }
    let is_heard = |call: &&&CallForHelp| {
        Some(&call.faction) == me.vitals.faction.as_ref()
            && context.spatial.is_near(place, call.from, call.radius_m)
            && context.spatial.can_see(place, call.from)
    };
    let calls_for_help = context.incoming.calls_for_help.iter().filter(is_heard);
    let mut called_against = calls_for_help.filter_map(|call| context.ghosts.find(call.enemy));
    let found = called_against.find(|found| can_start_fight(me, &found.entity, spawner, context.world));
    found.or_else(|| enemy_in_sight(me, spawner, context)).map(SnapshotEntity::attacker)
}

/// The nearest entity that the NPC attacks unprovoked. NPCs start no fights among themselves where no player is near,
/// so that such a zone can fall asleep.
fn enemy_in_sight<'s>(
    me: &Entity,
    spawner: &Spawner,
    context: &TickContext<'s>,
) -> Option<&'s SnapshotEntity> {
    let factions = &context.world.factions;
    let is_aggressive = spawner.template.aggression == Aggression::Aggressive;
    if !is_aggressive && !factions.has_enemies(me) {
        return None;
    }
    let is_wanted = |SnapshotEntity { entity, .. }: &SnapshotEntity| {
        let is_provocation = match entity.controlling_player() {
            Some(_) => is_aggressive || factions.attacks_on_sight(me, entity),
            None => context.is_watched && factions.attacks_on_sight(me, entity),
        };
        is_provocation
            && can_start_fight(me, entity, spawner, context.world)
            && context.spatial.can_see(me.motion.place, entity.motion.place)
    };
    context.ghosts.near(me.motion.place, spawner.template.notice_m, is_wanted).first().copied()
}

/// Counts an enemy's damage, which is threat too. A hit that does no damage is one point of threat.
pub fn add_damage(threats: &mut ThreatTable, attacker: Attacker, damage: u32) {
    let enemy = threats.entry(attacker.into()).or_insert(ThreatEntry::new(attacker));
    enemy.damage += u64::from(damage);
    enemy.threat += u64::from(damage).max(1);
}

/// Changes an enemy's threat, to no less than the one point that keeps it in the fight.
pub fn add_threat(threats: &mut ThreatTable, attacker: Attacker, change: i64) {
    let enemy = threats.entry(attacker.into()).or_insert(ThreatEntry::new(attacker));
    enemy.threat = enemy.threat.saturating_add_signed(change).max(1);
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

/// Whether the NPC waits for an enemy that is out of reach. An enemy that was knocked there has not fled.
fn is_awaited(enemy: &ThreatEntry, found: &SnapshotEntity, context: &TickContext<'_>) -> bool {
    let at_ms = found.private.as_ref().and_then(|private| private.state.combat.knocked_back_ms);
    let is_just_knocked = at_ms.is_some_and(|at_ms| context.now_ms < at_ms + MISSING_MS);
    (is_just_knocked || enemy.knocked_away_ms > 0)
        && enemy.knocked_away_ms < KNOCKED_BACK_MS
        && !combat::has_no_health(&found.entity, context.world)
}

/// Picks the enemy with the most threat, and gives up the enemies that are dead, safe, gone or too far.
fn choose_enemy<'s>(
    me: &mut Combatant<'_>,
    spawner: &Spawner,
    context: &TickContext<'s>,
) -> Option<(ThreatKey, &'s Entity)> {
    let entity = &*me.entity;
    let mut best: Option<(u64, ThreatKey, &Entity)> = None;
    for (key, enemy) in me.combat.threats.iter_mut().filter(|(_, enemy)| enemy.threat > 0) {
        let is_same = |near: &SnapshotEntity| near.character().map(ThreatKey::Player) == Some(*key);
        let logged_in_again =
            || context.ghosts.near(entity.motion.place, context.world.settings.view_radius_m, is_same).pop();
        match context.ghosts.find(enemy.attacker.id).or_else(logged_in_again) {
            Some(found) if can_keep_fighting(entity, &found.entity, spawner, context.world) => {
                enemy.attacker = found.attacker();
                enemy.missing_ms = 0;
                enemy.knocked_away_ms = 0;
                if best.is_none_or(|(threat, ..)| enemy.threat > threat) {
                    best = Some((enemy.threat, *key, &found.entity));
                }
            }
            Some(found) if is_awaited(enemy, found, context) => enemy.knocked_away_ms += context.elapsed_ms(),
            None if enemy.missing_ms + context.elapsed_ms() < MISSING_MS => {
                enemy.missing_ms += context.elapsed_ms()
            }
            _ => enemy.threat = 0,
        }
    }
    best.map(|(_, key, entity)| (key, entity))
}

impl Chase {
    pub fn halt(&mut self, motion: &mut Motion) {
        self.route.clear();
        pathing::halt(motion);
    }

    /// Runs one tick of the fight. Returns false once there is nobody left to fight.
    pub fn tick(&mut self, me: &mut Combatant<'_>, spawner: &Spawner, context: &mut TickContext<'_>) -> bool {
        attacks::continue_swing(me, context);
        let Some((key, enemy)) = choose_enemy(me, spawner, context) else {
            self.halt(&mut me.entity.motion);
            return me.combat.threats.values().any(|enemy| enemy.threat > 0);
        };
        me.entity.target = Some(enemy.id);
        if let Some(faction) =
            me.entity.vitals.faction.clone().filter(|_| me.combat.threats.values().any(|it| it.damage > 0))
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
        if is_close || !can_close_in || me.combat.is_casting() {
            self.halt(&mut me.entity.motion);
        } else if self.move_towards(me.entity, enemy.motion.place, spawner, context) {
            is_close = attacks::is_close(me.entity, enemy, slack_m, context);
        } else {
            self.halt(&mut me.entity.motion);
            me.combat.threats.entry(key).and_modify(|enemy| enemy.threat = 0);
        }
        me.entity.set_attacking(is_close);
        if me.is_swing_over(context.now_ms) {
            attacks::swing(me, enemy, slack_m, context);
        }
        true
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
