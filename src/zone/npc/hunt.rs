//! An NPC's fight: whom it takes for foes, which it goes for, and when it gives up.

use std::collections::BTreeMap;

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Den, attacks};
use crate::content::World;
use crate::model::{Attacker, CharacterId, Cry, Entity, Motion, Place, Published, Route, Temper};
use crate::zone::combat::{self, Combatant, START_SLACK_M};
use crate::zone::{Scene, walker};

const NOTICE_EVERY_TICKS: u64 = 5;
const CHASE_NODES: u32 = 2000;
/// A chase is planned again when the foe is this far from where it leads.
const STRAYED_M: f32 = 1.0;
/// How long a foe may be in no snapshot, as when its zone restarts or it logs in again.
const MISSING_MS: u64 = 2000;
/// How long a foe that has been knocked out of reach has to come back.
const KNOCKED_BACK_MS: u64 = 10_000;
/// An NPC stops this far short of the end of its leash, so that rounding does not take it over.
const LEASH_MARGIN_M: f32 = 0.05;

#[derive(Default, Serialize, Deserialize)]
pub struct Hunt {
    pub foes: BTreeMap<CharacterId, Foe>,
    route: Route,
}

#[derive(Serialize, Deserialize)]
pub struct Foe {
    pub who: Attacker,
    /// The health that it has taken, which decides its share of the experience.
    pub damage: u64,
    /// 0 once the NPC has given it up.
    threat: u64,
    /// For how long it has been in no snapshot.
    missing_ms: u64,
    /// For how long it has been out of reach since a knock-back put it there.
    knocked_away_ms: u64,
}

/// The fight that a calm NPC starts or joins, if it does.
pub fn notice(me: &Entity, den: &Den, scene: &Scene<'_>) -> Option<Hunt> {
    let (place, template) = (me.motion.place, &den.template);
    if template.temper == Temper::Unattackable || !scene.tick.is_multiple_of(NOTICE_EVERY_TICKS) {
        return None;
    }
    let is_heard = |cry: &&&Cry| {
        Some(&cry.faction) == template.faction.as_ref()
            && place.is_near(cry.from, cry.radius_m)
            && scene.is_clear(place, cry.from)
    };
    let is_prey = |found: &Published| is_prey(me, &found.entity, den, scene.world);
    let cries = scene.heard.cries.iter().filter(is_heard);
    let found =
        cries.filter_map(|cry| scene.sight.find(cry.foe)).find(|found| is_prey(found)).or_else(|| {
            let is_seen = |near: &Published| is_prey(near) && scene.is_clear(place, near.entity.motion.place);
            (template.temper == Temper::Aggressive)
                .then(|| scene.sight.near(place, template.notice_m, is_seen))?
                .first()
                .copied()
        })?;
    let mut hunt = Hunt::default();
    hunt.provoke(identify(found), 0);
    Some(hunt)
}

/// Whether an NPC could hit back at a foe that stands at `place`. It takes no harm from anywhere else.
pub fn can_answer(me: &Entity, foe: &Entity, place: Place, den: &Den, world: &World) -> bool {
    let reach_m = attacks::longest_reach_m(me, foe, den, world) + START_SLACK_M;
    if den.is_mobile() {
        place.map == den.anchor.map && den.is_on_leash(place.position, reach_m - 2.0 * LEASH_MARGIN_M, world)
    } else {
        place.is_near(me.motion.place, reach_m)
    }
}

/// Whether an NPC can fight this foe. One that is crossing a safe area can, once it has come out.
fn is_game(me: &Entity, foe: &Entity, den: &Den, world: &World) -> bool {
    combat::is_enemy(me, foe, world).is_ok()
        && !world.is_safe(foe.motion.place)
        && can_answer(me, foe, foe.motion.place, den, world)
}

/// Whether an NPC can start a fight with this foe.
pub fn is_prey(me: &Entity, foe: &Entity, den: &Den, world: &World) -> bool {
    combat::may_harm(me, foe, world).is_ok() && is_game(me, foe, den, world)
}

/// Where a chase leads: to the foe or, if the foe is beyond the leash, to the nearest point from which it is seen.
fn destination(foe: Place, den: &Den, scene: &Scene<'_>) -> Vec3 {
    let anchor = den.anchor.position.xz();
    let offset = foe.position.xz() - anchor;
    let within = offset.clamp_length_max((scene.world.settings.leash_m - LEASH_MARGIN_M).max(0.0));
    if within == offset { foe.position } else { scene.stride(foe, within - offset).position }
}

fn identify(found: &Published) -> Attacker {
    Attacker { id: found.entity.id, character: found.character(), party: found.entity.vitals.party }
}

impl Foe {
    /// Whether the NPC waits for a foe that is out of reach. One that the fight has thrown there has not fled.
    fn is_awaited(&self, found: &Published, scene: &Scene<'_>) -> bool {
        let at_ms = found.private.as_ref().and_then(|private| private.kit.fighter.knocked_back_ms);
        let is_just_knocked = at_ms.is_some_and(|at_ms| scene.now_ms < at_ms + MISSING_MS);
        (is_just_knocked || self.knocked_away_ms > 0)
            && self.knocked_away_ms < KNOCKED_BACK_MS
            && !combat::is_down(&found.entity, scene.world)
    }
}

impl Hunt {
    pub fn provoke(&mut self, who: Attacker, damage: u32) {
        let Some(character) = who.character else { return };
        let foe = self.foes.entry(character).or_insert(Foe {
            who,
            damage: 0,
            threat: 0,
            missing_ms: 0,
            knocked_away_ms: 0,
        });
        foe.damage += u64::from(damage);
        foe.threat += u64::from(damage).max(1);
    }

    pub fn halt(&mut self, motion: &mut Motion) {
        self.route.clear();
        walker::halt(motion);
    }

    /// Returns false once there is nobody left to fight.
    pub fn tick(&mut self, me: &mut Combatant<'_>, den: &Den, scene: &mut Scene<'_>) -> bool {
        me.follow_through(scene);
        let Some((character, foe)) = self.choose(me.entity, den, scene) else {
            self.halt(&mut me.entity.motion);
            return self.foes.values().any(|foe| foe.threat > 0);
        };
        me.entity.target = Some(foe.id);
        if let Some(faction) =
            den.template.faction.clone().filter(|_| self.foes.values().any(|it| it.damage > 0))
        {
            let (from, radius_m) = (me.entity.motion.place, den.template.call_m);
            scene.signals.cries.push(Cry { faction, from, radius_m, foe: foe.id });
        }
        let can_close_in = me.entity.look.build.run_speed_mps > 0.0 && den.is_mobile();
        let is_beyond_leash = !den.is_on_leash(foe.motion.place.position, 0.0, scene.world);
        let slack_m = if can_close_in && !is_beyond_leash { 0.0 } else { START_SLACK_M };
        // It runs on during a swing, and swings as it catches up. It would otherwise never hit a foe that flees.
        let mut is_close = attacks::is_close(me.entity, foe, slack_m, scene);
        if is_close || !can_close_in {
            self.halt(&mut me.entity.motion);
        } else if self.chase(me.entity, foe.motion.place, den, scene) {
            is_close = attacks::is_close(me.entity, foe, slack_m, scene);
        } else {
            self.halt(&mut me.entity.motion);
            self.foes.entry(character).and_modify(|foe| foe.threat = 0);
        }
        me.entity.set_attacking(is_close);
        if me.is_free(scene.now_ms) {
            attacks::swing(me, foe, slack_m, scene);
        }
        true
    }

    /// The foe with the most threat. It gives up those that are dead, safe, gone or too far.
    fn choose<'s>(&mut self, me: &Entity, den: &Den, scene: &Scene<'s>) -> Option<(CharacterId, &'s Entity)> {
        let mut best: Option<(u64, CharacterId, &Entity)> = None;
        for (character, foe) in self.foes.iter_mut().filter(|(_, foe)| foe.threat > 0) {
            let is_same = |near: &Published| near.character() == Some(*character);
            let reborn =
                || scene.sight.near(me.motion.place, scene.world.settings.view_radius_m, is_same).pop();
            match scene.sight.find(foe.who.id).or_else(reborn) {
                Some(found) if is_game(me, &found.entity, den, scene.world) => {
                    foe.who = identify(found);
                    foe.missing_ms = 0;
                    foe.knocked_away_ms = 0;
                    if best.is_none_or(|(threat, ..)| foe.threat > threat) {
                        best = Some((foe.threat, *character, &found.entity));
                    }
                }
                Some(found) if foe.is_awaited(found, scene) => foe.knocked_away_ms += scene.elapsed_ms(),
                None if foe.missing_ms + scene.elapsed_ms() < MISSING_MS => {
                    foe.missing_ms += scene.elapsed_ms()
                }
                _ => foe.threat = 0,
            }
        }
        best.map(|(_, character, entity)| (character, entity))
    }

    /// Returns false if there is no way to the foe on the leash.
    fn chase(&mut self, me: &mut Entity, foe: Place, den: &Den, scene: &mut Scene<'_>) -> bool {
        let (terrain, from, speed_mps) =
            (scene.terrain(foe), me.motion.place.position, me.look.build.run_speed_mps);
        let to = destination(foe, den, scene);
        let stride_m = speed_mps * scene.elapsed_s;
        let is_stale = self.route.back().is_none_or(|end| {
            end.xz().distance(to.xz()) > STRAYED_M || end.xz().distance(from.xz()) <= stride_m
        });
        if is_stale && scene.searches.are_open() {
            let Ok(route) = scene.searches.route(terrain, from, to, CHASE_NODES).0 else {
                return false;
            };
            self.route = route;
        }
        walker::advance(terrain, &mut me.motion, &mut self.route, stride_m, speed_mps);
        let is_on_leash = den.is_on_leash(me.motion.place.position, 0.0, scene.world);
        if !is_on_leash {
            me.motion.place.position = from;
        }
        is_on_leash
    }
}
