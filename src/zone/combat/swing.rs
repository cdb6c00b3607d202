//! Using an ability: the checks, the swing, and the strikes that the swing ends in.

use std::f32::consts::FRAC_PI_3;
use std::sync::Arc;

use glam::Vec3Swizzles;

use super::rules::{is_in_fight, may_help};
use super::{Combatant, can_pay, face, has_no_health, may_act, may_harm, reaches};
use crate::content::World;
use crate::model::{
    Ability, AbilityKind, AbilityRequest, Entity, EntityId, Event, Refusal, SnapshotEntity, Strike, Swing,
    forward,
};
use crate::zone::TickContext;

/// Extra range when a swing starts, because the zone sees the target a tick late, and a client later still.
pub const START_SLACK_M: f32 = 0.5;
/// Extra range when a swing lands, so that a target that has only begun to run is still hit.
const LANDING_SLACK_M: f32 = 2.0;
/// A swing that has waited this long for the store to take its ammunition is given up.
const MAX_AMMO_WAIT_MS: u64 = 2000;
/// A swing that is this late is given up, before its strike would expire.
const MAX_DELAY_MS: u64 = Strike::DEDUPLICATION_MS / 2;
/// The angle to either side that counts as ahead. At 60°, a client with four ways to face has no blind spot.
const AHEAD_RADIANS: f32 = FRAC_PI_3;
const MAX_AREA_TARGETS: usize = 32;
const CRITICAL_FORCE: f32 = 2.0;

/// An order that has passed the checks.
pub struct ValidatedRequest<'a> {
    request: AbilityRequest,
    pub ability: Arc<Ability>,
    target: Option<&'a SnapshotEntity>,
}

impl Combatant<'_> {
    /// Whether the last swing is over.
    pub fn is_swing_over(&self, now_ms: u64) -> bool {
        self.combat.swing.is_none() && now_ms >= self.combat.swing_ends_ms
    }

    /// Validates an order. The caller checks whether the last swing is over.
    pub fn validate_request<'s>(
        &self,
        request: AbilityRequest,
        context: &TickContext<'s>,
    ) -> Result<ValidatedRequest<'s>, Refusal> {
        if self.entity.is_dead() {
            return Err(Refusal::Dead);
        }
        let ability = self.entity.info.derived_stats.abilities[request.button as usize]
            .clone()
            .ok_or(Refusal::NoSuchAction)?;
        self.validate_with(ability, request, context)
    }

    /// Like [`Self::validate_request`], with `ability` in place of the button's own.
    pub fn validate_with<'s>(
        &self,
        ability: Arc<Ability>,
        request: AbilityRequest,
        context: &TickContext<'s>,
    ) -> Result<ValidatedRequest<'s>, Refusal> {
        let entity = &*self.entity;
        let combat = &*self.combat;
        let target = match request.target.or(entity.target) {
            None if request.is_free_aimed && ability.needs_enemy() => enemy_ahead(entity, &ability, context),
            chosen => aim(entity, &ability, chosen, context)?,
        };
        may_act(entity, combat)?;
        if context.now_ms < combat.ready_ms[request.button as usize] {
            Err(Refusal::NotReady)
        } else if !can_pay(entity, &ability, context.world) {
            Err(Refusal::CannotPay)
        } else if ability.clip.is_some_and(|clip| combat.shots_fired >= clip) {
            Err(Refusal::NotLoaded)
        } else {
            Ok(ValidatedRequest { request, ability, target })
        }
    }

    /// Begins a swing: pays its cost, starts its cooldown, and shows it to observers.
    pub fn begin(
        &mut self,
        ValidatedRequest { request, ability, target }: ValidatedRequest<'_>,
        context: &TickContext<'_>,
    ) {
        let now_ms = context.now_ms;
        // One swing follows another without a gap, so that speeds are not rounded to ticks.
        let follows = now_ms < self.combat.swing_ends_ms + u64::from(context.world.settings.tick_ms);
        let start_ms = if follows { self.combat.swing_ends_ms } else { now_ms };
        let duration_ms = self.swing_ms(&ability, start_ms, context.world);
        if ability.is_harmful() && (target.is_some() || !ability.needs_enemy()) {
            self.enter_fight(context);
        } else if let Some(friend) = target {
            self.join_fight_of(friend, context);
        }
        let target = target.map(|found| &found.entity);
        let entity = &mut *self.entity;
        let combat = &mut *self.combat;
        combat.swing_ends_ms = start_ms + u64::from(duration_ms);
        combat.ready_ms[request.button as usize] = start_ms + ability.cooldown_ms;
        combat.shots_fired += u32::from(ability.clip.is_some());
        if ability.kind == AbilityKind::Block {
            combat.block = (combat.swing_ends_ms, ability.power);
        }
        for (name, cost) in &ability.cost {
            entity.set_resource(name, entity.resource(name) - cost);
        }
        if let Some(target) = target {
            face(entity, target);
        }

        let target = target.map(|target| target.id);
        let event = Event::Swing { button: request.button, ability: ability.clone(), target, duration_ms };
        entity.events.push((now_ms, event));
        combat.swings = combat.swings.next();
        combat.swing = Some(Swing {
            number: combat.swings,
            info: entity.info.clone(),
            lands_ms: start_ms + u64::from(duration_ms / 2),
            is_ammo_pending: ability.ammo.is_some() && self.character.is_some(),
            waited_ms: 0,
            ability,
            target,
        });
    }

    /// Lands the swing under way, if its time has come.
    pub fn finish_swing(&mut self, context: &mut TickContext<'_>) {
        let now_ms = context.now_ms;
        if let Some(swing) =
            self.combat.swing.as_mut().filter(|it| it.is_ammo_pending && now_ms > it.lands_ms)
        {
            swing.waited_ms += context.elapsed_ms();
        }
        self.combat
            .swing
            .take_if(|swing| swing.waited_ms >= MAX_AMMO_WAIT_MS || now_ms >= swing.lands_ms + MAX_DELAY_MS);
        let Some(swing) =
            self.combat.swing.take_if(|swing| now_ms >= swing.lands_ms && !swing.is_ammo_pending)
        else {
            return;
        };
        if swing.ability.kind == AbilityKind::Reload {
            self.combat.shots_fired = 0;
        }
        for target in self.targets(&swing, context) {
            // The friend's fight may have begun during the swing.
            if !swing.ability.is_harmful()
                && target != self.entity.id
                && let Some(friend) = context.ghosts.find(target)
            {
                self.join_fight_of(friend, context);
            }
            let strike = self.roll_strike(&swing, target, context.world);
            context.broadcast.strikes.push(strike);
        }
    }

    /// The entities that a landing swing hits.
    fn targets(&self, Swing { ability, target, .. }: &Swing, context: &TickContext<'_>) -> Vec<EntityId> {
        let me = &*self.entity;
        let in_reach =
            |found: &&SnapshotEntity| reaches(me, ability, &found.entity, LANDING_SLACK_M, context).is_ok();
        let aimed_at = target.map(|id| context.ghosts.find(id).filter(in_reach).map(|found| &found.entity));
        match (ability.kind, aimed_at) {
            (AbilityKind::Reload | AbilityKind::Block, _) | (_, Some(None)) => Vec::new(),
            (_, None) if ability.needs_enemy() => Vec::new(),
            (AbilityKind::Area, centre) => {
                caught_in_area(me, centre.flatten().unwrap_or(me), ability, context)
            }
            (_, target) => vec![target.flatten().unwrap_or(me).id],
        }
    }

    fn roll_strike(&mut self, swing: &Swing, target: EntityId, world: &World) -> Strike {
        let rules = &world.combat;
        let derived_stats = &swing.info.derived_stats;
        let ability = &swing.ability;
        let [spread, luck, aim] = [(); 3].map(|()| self.combat.rng.f32());
        let attack = derived_stats.stat(if ability.is_magical {
            &rules.names.magic_attack
        } else {
            &rules.names.attack
        });
        let is_critical = ability.is_harmful() && luck * 100.0 < derived_stats.stat(&rules.names.critical);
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
            aim: derived_stats.stat(&rules.names.accuracy) + aim * 100.0,
        }
    }
}

/// The target of an ability; `None` for its user. A heal with a range goes to a chosen player.
fn aim<'s>(
    user: &Entity,
    ability: &Ability,
    chosen: Option<EntityId>,
    context: &TickContext<'s>,
) -> Result<Option<&'s SnapshotEntity>, Refusal> {
    let find = |id| context.ghosts.find(id);
    let target = if ability.needs_enemy() {
        let enemy = find(chosen.ok_or(Refusal::NoTarget)?).ok_or(Refusal::UnknownTarget)?;
        may_harm(user, &enemy.entity, context.world)?;
        enemy
    } else if ability.is_harmful() && context.world.maps.is_safe(user.motion.place) {
        return Err(Refusal::SafeArea);
    } else if ability.kind == AbilityKind::Heal
        && ability.range_m.is_some()
        && user.is_player()
        && let Some(friend) =
            chosen.and_then(find).filter(|it| it.entity.is_player() && it.entity.id != user.id)
    {
        let to = friend.entity.motion.place;
        may_help(user.motion.place, to, is_in_fight(friend, context.now_ms), context.world)?;
        friend
    } else {
        return Ok(None);
    };
    if has_no_health(&target.entity, context.world) {
        return Err(Refusal::TargetDead);
    }
    reaches(user, ability, &target.entity, START_SLACK_M, context).map(|()| Some(target))
}

/// The nearest enemies whose bodies are within the ability's radius of the body of `centre`.
fn caught_in_area(
    user: &Entity,
    centre: &Entity,
    ability: &Ability,
    context: &TickContext<'_>,
) -> Vec<EntityId> {
    let place = centre.motion.place;
    let radius_m = ability.radius_m + centre.info.archetype.radius_m;
    // Farther from the user, whether an entity is among the ghosts would depend on the layout of the zones.
    let view_m = context.world.settings.leave_radius_m();
    let is_caught = |SnapshotEntity { entity, .. }: &SnapshotEntity| {
        context.spatial.is_near(place, entity.motion.place, radius_m + entity.info.archetype.radius_m)
            && context.spatial.is_near(user.motion.place, entity.motion.place, view_m)
            && may_harm(user, entity, context.world).is_ok()
            && context.spatial.can_see(place, entity.motion.place)
    };
    let caught = context.ghosts.near(place, radius_m + context.ghosts.max_radius_m(), is_caught);
    caught.iter().take(MAX_AREA_TARGETS).map(|near| near.entity.id).collect()
}

/// The nearest enemy in reach with any part of its body ahead.
fn enemy_ahead<'s>(
    user: &Entity,
    ability: &Ability,
    context: &TickContext<'s>,
) -> Option<&'s SnapshotEntity> {
    let place = user.motion.place;
    let ahead = forward(user.motion.heading);
    let is_ahead = |entity: &Entity| {
        let offset = entity.motion.place.position.xz() - place.position.xz();
        let radius_m = entity.info.archetype.radius_m;
        offset.length() <= radius_m
            || ahead.angle_to(offset).abs() <= AHEAD_RADIANS + (radius_m / offset.length()).asin()
    };
    let is_in_the_way = |SnapshotEntity { entity, .. }: &SnapshotEntity| {
        may_harm(user, entity, context.world).is_ok()
            && is_ahead(entity)
            && reaches(user, ability, entity, START_SLACK_M, context).is_ok()
    };
    context.ghosts.near(place, context.world.settings.leave_radius_m(), is_in_the_way).first().copied()
}
