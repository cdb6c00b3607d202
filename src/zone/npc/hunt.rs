//! An NPC's fight: whom it takes for foes, which it goes for, and when it gives up.

use std::collections::BTreeMap;

use glam::Vec3Swizzles;
use serde::{Deserialize, Serialize};

use super::Den;
use crate::content::World;
use crate::model::{
    Ability, AbilityKind, Attacker, Button, CharacterId, Cry, Entity, Motion, Order, Place, Published, Route,
    Temper,
};
use crate::zone::combat::{self, Combatant};
use crate::zone::{Scene, walker};

const NOTICE_EVERY_TICKS: u64 = 5;
const CHASE_NODES: u32 = 2000;
/// A chase is planned again when the foe is this far from where it leads.
const STRAYED_M: f32 = 1.0;
/// How long a foe may be in no snapshot, as when its zone restarts or it logs in again.
const MISSING_MS: u64 = 2000;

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
    seen_ms: u64,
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
    let is_prey = |found: &Published| is_game(me, &found.entity, den, scene.world);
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
    hunt.provoke(identify(found), 0, scene.now_ms);
    Some(hunt)
}

/// Whether an NPC could hit back at a foe that stands at `place`. It takes no harm from anywhere else.
pub fn can_answer(me: &Entity, foe: &Entity, place: Place, den: &Den, world: &World) -> bool {
    let reach_m = combat::reach_m(me, primary(me), foe, world);
    if den.has_ground && den.template.archetype.run_speed_mps > 0.0 {
        place.map == den.anchor.map && den.is_on_leash(place.position, reach_m, world)
    } else {
        place.is_near(me.motion.place, reach_m)
    }
}

fn is_game(me: &Entity, foe: &Entity, den: &Den, world: &World) -> bool {
    combat::may_harm(me, foe, world).is_ok() && can_answer(me, foe, foe.motion.place, den, world)
}

fn primary(entity: &Entity) -> &Ability {
    entity.look.build.abilities[0].as_ref().expect("bare hands stand in")
}

fn identify(found: &Published) -> Attacker {
    Attacker { id: found.entity.id, character: found.character(), party: found.entity.vitals.party }
}

impl Hunt {
    pub fn provoke(&mut self, who: Attacker, damage: u32, now_ms: u64) {
        let Some(character) = who.character else { return };
        let foe = self.foes.entry(character).or_insert(Foe { who, damage: 0, threat: 0, seen_ms: now_ms });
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
        let is_close = combat::reaches(me.entity, primary(me.entity), foe, 0.0, scene).is_ok();
        me.entity.set_attacking(is_close);
        if me.is_free(scene.now_ms) {
            swing(me, is_close, scene);
        }
        if is_close || me.fighter.swing.is_some() || me.entity.look.build.run_speed_mps == 0.0 {
            self.halt(&mut me.entity.motion);
        } else if !self.chase(me.entity, foe.motion.place, den, scene) {
            self.halt(&mut me.entity.motion);
            self.foes.entry(character).and_modify(|foe| foe.threat = 0);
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
                    (foe.who, foe.seen_ms) = (identify(found), scene.now_ms);
                    if best.is_none_or(|(threat, ..)| foe.threat > threat) {
                        best = Some((foe.threat, *character, &found.entity));
                    }
                }
                None if scene.now_ms < foe.seen_ms + MISSING_MS => {}
                _ => foe.threat = 0,
            }
        }
        best.map(|(_, character, entity)| (character, entity))
    }

    /// Returns false if there is no way to the foe on the leash.
    fn chase(&mut self, me: &mut Entity, foe: Place, den: &Den, scene: &mut Scene<'_>) -> bool {
        let (terrain, from, speed_mps) =
            (scene.terrain(foe), me.motion.place.position, me.look.build.run_speed_mps);
        let is_stale = self.route.back().is_none_or(|end| end.xz().distance(foe.position.xz()) > STRAYED_M);
        if is_stale && scene.searches.are_open() {
            let Ok(route) = scene.searches.route(terrain, from, foe.position, CHASE_NODES).0 else {
                return false;
            };
            self.route = route;
        }
        walker::advance(terrain, &mut me.motion, &mut self.route, speed_mps * scene.elapsed_s, speed_mps);
        let is_on_leash = den.is_on_leash(me.motion.place.position, 0.0, scene.world);
        if !is_on_leash {
            me.motion.place.position = from;
        }
        is_on_leash
    }
}

/// Uses the last of its abilities that is ready and of some use.
fn swing(me: &mut Combatant<'_>, is_close: bool, scene: &Scene<'_>) {
    let (entity, health) = (&*me.entity, &scene.world.combat.names.health);
    let is_useful = |ability: &Ability| match ability.kind {
        AbilityKind::Reload => primary(entity).clip.is_some_and(|clip| me.fighter.fired >= clip),
        AbilityKind::Heal => {
            entity.look.build.resources.get(health).is_some_and(|max| entity.resource(health) < max / 2)
        }
        AbilityKind::Block => is_close && ability.cooldown_ms > 0,
        AbilityKind::Melee | AbilityKind::Area if ability.range_m.is_none() => is_close,
        _ => true,
    };
    let mut intents =
        Button::ALL.into_iter().rev().filter_map(|button| me.intend(Order::new(button, None), scene).ok());
    if let Some(intent) = intents.find(|intent| is_useful(&intent.ability)) {
        me.begin(intent, scene);
    }
}
