//! Using an ability: whether one may, the swing, and the strikes that it ends in.

use std::sync::Arc;

use glam::Vec3Swizzles;

use super::{Combatant, face, is_down, may_harm, reaches};
use crate::content::{DEFAULT_SWINGS_PER_MIN, World, millis};
use crate::model::{
    Ability, AbilityKind, Entity, EntityId, Event, Order, Published, Refusal, Strike, Swing, forward,
};
use crate::zone::Scene;

/// The target is seen a tick late, and by a client later still.
const START_SLACK_M: f32 = 0.5;
/// A target that has only begun to run is still hit.
const LANDING_SLACK_M: f32 = 2.0;
/// A swing that cannot land within this long of its time is given up.
const MAX_DELAY_MS: u64 = 2000;
/// Up to 60° to either side is ahead, so that four ways to face leave no gap.
const AHEAD_COSINE: f32 = 0.5;
const MAX_AREA_TARGETS: usize = 32;
const CRITICAL_FORCE: f32 = 2.0;

/// An order that has been found possible.
pub struct Intent<'a> {
    order: Order,
    pub ability: Arc<Ability>,
    target: Option<&'a Entity>,
}

impl Combatant<'_> {
    /// Whether the last swing is over.
    pub fn is_free(&self, now_ms: u64) -> bool {
        self.fighter.swing.is_none() && now_ms >= self.fighter.free_ms
    }

    /// Checks all but whether it is free.
    pub fn intend<'s>(&self, order: Order, scene: &Scene<'s>) -> Result<Intent<'s>, Refusal> {
        let (entity, fighter, button) = (&*self.entity, &*self.fighter, order.button as usize);
        if entity.is_dead() {
            return Err(Refusal::Dead);
        }
        let ability = entity.look.build.abilities[button].clone().ok_or(Refusal::NoSuchAction)?;
        let target = match order.target.or(entity.target) {
            None if order.is_free_aimed && ability.needs_enemy() => enemy_ahead(entity, &ability, scene),
            chosen => aim(entity, &ability, chosen, scene)?,
        };
        let can_pay = |(name, cost): (&String, &u32)| {
            let left = entity.resource(name).checked_sub(*cost);
            left.is_some_and(|left| left > 0 || *name != scene.world.combat.names.health)
        };
        if fighter.is_stunned() {
            Err(Refusal::Stunned)
        } else if scene.now_ms < fighter.ready_ms[button] {
            Err(Refusal::NotReady)
        } else if !ability.cost.iter().all(can_pay) {
            Err(Refusal::CannotPay)
        } else if ability.clip.is_some_and(|clip| fighter.fired >= clip) {
            Err(Refusal::NotLoaded)
        } else {
            Ok(Intent { order, ability, target })
        }
    }

    pub fn begin(&mut self, Intent { order, ability, target }: Intent<'_>, scene: &Scene<'_>) {
        let (entity, fighter, now_ms) = (&mut *self.entity, &mut *self.fighter, scene.now_ms);
        // One swing follows another without a gap, so that speeds are not rounded to ticks.
        let follows = now_ms < fighter.free_ms + u64::from(scene.world.settings.tick_ms);
        let start_ms = if follows { fighter.free_ms } else { now_ms };
        let duration_ms = duration_ms(entity, &ability, scene.world);
        fighter.free_ms = start_ms + u64::from(duration_ms);
        fighter.ready_ms[order.button as usize] = start_ms + ability.cooldown_ms;
        fighter.fired += u32::from(ability.clip.is_some());
        if ability.is_harmful() && (target.is_some() || !ability.needs_enemy()) {
            fighter.calm_ms = now_ms + millis(scene.world.combat.fight_s);
        } else if ability.kind == AbilityKind::Block {
            fighter.block = (fighter.free_ms, ability.power);
        }
        ability.cost.iter().for_each(|(name, cost)| entity.set_resource(name, entity.resource(name) - cost));
        target.into_iter().for_each(|target| face(entity, target));

        let target = target.map(|target| target.id);
        let event = Event::Swing { button: order.button, ability: ability.clone(), target, duration_ms };
        entity.events.push((now_ms, event));
        fighter.swings = fighter.swings.next();
        fighter.swing = Some(Swing {
            number: fighter.swings,
            look: entity.look.clone(),
            lands_ms: start_ms + u64::from(duration_ms / 2),
            owes_ammo: ability.ammo.is_some() && self.character.is_some(),
            ability,
            target,
        });
    }

    /// Lands the swing under way, if its time has come.
    pub fn follow_through(&mut self, scene: &mut Scene<'_>) {
        let now_ms = scene.now_ms;
        self.fighter.swing.take_if(|swing| now_ms >= swing.lands_ms + MAX_DELAY_MS);
        let Some(swing) = self.fighter.swing.take_if(|swing| now_ms >= swing.lands_ms && !swing.owes_ammo)
        else {
            return;
        };
        if swing.ability.kind == AbilityKind::Reload {
            self.fighter.fired = 0;
        }
        for target in self.targets(&swing, scene) {
            let strike = self.roll(&swing, target, scene.world);
            scene.signals.strikes.push(strike);
        }
    }

    fn targets(&self, Swing { ability, target, .. }: &Swing, scene: &Scene<'_>) -> Vec<EntityId> {
        let me = &*self.entity;
        let in_reach =
            |found: &&Published| reaches(me, ability, &found.entity, LANDING_SLACK_M, scene).is_ok();
        let aimed_at = target.map(|id| scene.sight.find(id).filter(in_reach).map(|found| &found.entity));
        match (ability.kind, aimed_at) {
            (AbilityKind::Reload | AbilityKind::Block, _) | (_, Some(None)) => Vec::new(),
            (_, None) if ability.needs_enemy() => Vec::new(),
            (AbilityKind::Area, centre) => {
                let centre = centre.flatten().unwrap_or(me).motion.place;
                let is_caught = |near: &Published| {
                    may_harm(me, &near.entity, scene.world).is_ok()
                        && scene.is_clear(centre, near.entity.motion.place)
                };
                let caught = scene.sight.near(centre, ability.radius_m, is_caught);
                caught.iter().take(MAX_AREA_TARGETS).map(|near| near.entity.id).collect()
            }
            (_, target) => vec![target.flatten().unwrap_or(me).id],
        }
    }

    fn roll(&mut self, swing: &Swing, target: EntityId, world: &World) -> Strike {
        let (rules, build, ability) = (&world.combat, &swing.look.build, &swing.ability);
        let [spread, luck, aim] = [(); 3].map(|()| self.fighter.dice.f32());
        let attack =
            build.stat(if ability.is_magical { &rules.names.magic_attack } else { &rules.names.attack });
        let is_critical = ability.is_harmful() && luck * 100.0 < build.stat(&rules.names.critical);
        let force =
            attack.max(0.0) * ability.power * (1.0 + (spread * 2.0 - 1.0) * rules.spread_percent / 100.0);
        Strike {
            attacker: self.attacker(),
            swing: swing.number,
            target,
            ability: ability.clone(),
            from: self.entity.motion.place,
            at_ms: swing.lands_ms,
            force: if is_critical { force * CRITICAL_FORCE } else { force },
            is_critical,
            aim: build.stat(&rules.names.accuracy) + aim * 100.0,
        }
    }
}

/// Whom an ability is used on; `None` for its user. A heal with a range goes to a chosen player.
fn aim<'s>(
    user: &Entity,
    ability: &Ability,
    chosen: Option<EntityId>,
    scene: &Scene<'s>,
) -> Result<Option<&'s Entity>, Refusal> {
    let find = |id| scene.sight.find(id).map(|found| &found.entity);
    let target = if ability.needs_enemy() {
        let enemy = find(chosen.ok_or(Refusal::NoTarget)?).ok_or(Refusal::UnknownTarget)?;
        may_harm(user, enemy, scene.world)?;
        Some(enemy)
    } else if ability.is_harmful() && scene.world.is_safe(user.motion.place) {
        return Err(Refusal::SafeArea);
    } else if ability.kind == AbilityKind::Heal && ability.range_m.is_some() && user.is_player() {
        chosen.and_then(find).filter(|friend| friend.is_player() && friend.id != user.id)
    } else {
        None
    };
    match target {
        Some(target) if is_down(target, scene.world) => Err(Refusal::TargetDead),
        Some(target) => reaches(user, ability, target, START_SLACK_M, scene).map(|()| Some(target)),
        None => Ok(None),
    }
}

fn enemy_ahead<'s>(user: &Entity, ability: &Ability, scene: &Scene<'s>) -> Option<&'s Entity> {
    let (place, ahead) = (user.motion.place, forward(user.motion.heading));
    let is_in_the_way = |Published { entity, .. }: &Published| {
        let offset = entity.motion.place.position.xz() - place.position.xz();
        offset.dot(ahead) >= offset.length() * AHEAD_COSINE
            && may_harm(user, entity, scene.world).is_ok()
            && reaches(user, ability, entity, START_SLACK_M, scene).is_ok()
    };
    scene
        .sight
        .near(place, scene.world.settings.leave_radius_m(), is_in_the_way)
        .first()
        .map(|near| &near.entity)
}

fn duration_ms(user: &Entity, ability: &Ability, world: &World) -> u32 {
    let names = &world.combat.names;
    let speed =
        user.look.build.stats.get(if ability.is_magical { &names.cast_speed } else { &names.attack_speed });
    (60_000.0 / speed.map_or(DEFAULT_SWINGS_PER_MIN, |speed| speed.max(1.0)) * ability.swings) as u32
}
