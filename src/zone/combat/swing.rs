//! Using an ability: the checks, the swing or the cast, and the strikes that it ends in.

use std::sync::Arc;

use serde_json::json;

use super::rules::is_enemy;
use super::targeting::{self, Aim, Landing};
use super::{Combatant, can_pay, face, may_act};
use crate::content::World;
use crate::model::{
    Ability, AbilityKind, AbilityRequest, Argument, Button, Cast, Cooldowns, EntityId, Event, Hook, HookCall,
    Refusal, Strike, Swing,
};
use crate::zone::TickContext;

/// A swing that has waited this long for the store to take its ammunition is given up.
const MAX_AMMO_WAIT_MS: u64 = 2000;
/// A swing that is this late is given up, before its strike would expire.
const MAX_DELAY_MS: u64 = Strike::DEDUPLICATION_MS / 2;
/// Moving farther than this interrupts a cast.
const CAST_SLACK_M: f32 = 0.1;
const CRITICAL_MULTIPLIER: f32 = 2.0;

/// A request that has passed the checks.
pub struct ValidatedRequest<'a> {
    pub ability: Arc<Ability>,
    aim: Aim<'a>,
}

/// The end of a swing that the user's own code must act on.
pub enum SwingEnd {
    /// The ability has landed, and has an `on.ability` to run or a long cooldown to store.
    Landed(HookCall),
    /// A cast has come to nothing, and has cost nothing.
    Failed(Refusal),
}

impl Combatant<'_> {
    pub fn is_swing_over(&self, now_ms: u64) -> bool {
        self.combat.swing.is_none() && now_ms >= self.combat.swing_ends_ms
    }

    /// Validates a request. The caller checks whether the last swing is over.
    pub fn validate_request<'s>(
        &self,
        request: &AbilityRequest,
        context: &TickContext<'s>,
    ) -> Result<ValidatedRequest<'s>, Refusal> {
        let entity = &*self.entity;
        if entity.is_dead() {
            return Err(Refusal::Dead);
        }
        let ability = context
            .world
            .abilities
            .resolve(&request.ability, &entity.info.derived_stats)
            .ok_or(Refusal::NoSuchAction)?;
        let aim = targeting::aim(entity, &ability, request, context)?;
        may_act(entity, self.combat)?;
        if !self.combat.cooldowns.is_ready(&ability.cooldown_group, context.now_ms) {
            Err(Refusal::NotReady)
        } else if !can_pay(entity, &ability, context.world) {
            Err(Refusal::CannotPay)
        } else if ability.clip.is_some_and(|clip| self.combat.shots_fired >= clip) {
            Err(Refusal::NotLoaded)
        } else {
            Ok(ValidatedRequest { ability, aim })
        }
    }

    /// Begins a swing, and shows it to observers. Unless it is a cast, it is paid for now.
    pub fn begin(
        &mut self,
        ValidatedRequest { ability, aim }: ValidatedRequest<'_>,
        context: &TickContext<'_>,
    ) {
        let now_ms = context.now_ms;
        let tick_ms = u64::from(context.world.settings.tick_ms);
        // One swing follows another without a gap, so that speeds are not rounded to ticks.
        let follows = now_ms < self.combat.swing_ends_ms + tick_ms;
        let start_ms = if follows { self.combat.swing_ends_ms } else { now_ms };
        let (duration_ms, lands_ms) = match ability.cast_ms {
            Some(cast_ms) => (cast_ms as u32, start_ms + cast_ms),
            None => {
                let duration_ms = self.swing_ms(&ability, start_ms, context.world);
                (duration_ms, start_ms + u64::from(duration_ms / 2))
            }
        };
        self.turn_to(aim, &ability, context);
        self.combat.swing_ends_ms =
            start_ms + u64::from(duration_ms).max(ability.cast_ms.map_or(0, |_| tick_ms));
        if ability.is_cast() {
            self.entity.vitals_mut().cast =
                Some(Cast { ability: ability.id.clone(), duration_ms, ends_ms: lands_ms });
        } else {
            self.pay(&ability, start_ms);
        }
        if ability.kind == AbilityKind::Block {
            self.combat.block = (self.combat.swing_ends_ms, ability.power);
        }

        let target = if let Aim::Target(target) = aim { Some(target.entity.id) } else { None };
        let point = if let Aim::Ground(point) = aim { Some(point) } else { None };
        let buttons = &self.entity.info.derived_stats.buttons;
        let button = Button::ALL
            .into_iter()
            .find(|it| buttons[*it as usize].as_ref().is_some_and(|own| own.id == ability.id));
        let event = Event::Swing { button, ability: ability.clone(), target, point, duration_ms };
        self.entity.events.push((now_ms, event));
        let takes_ammo = ability.ammo.is_some() && self.character.is_some();
        self.combat.swings = self.combat.swings.next();
        self.combat.swing = Some(Box::new(Swing {
            number: self.combat.swings,
            info: self.entity.info.clone(),
            lands_ms,
            is_ammo_pending: takes_ammo && !ability.is_cast(),
            is_ammo_deferred: takes_ammo && ability.is_cast(),
            waited_ms: 0,
            ability,
            target,
            point,
            from: self.entity.motion.place,
        }));
    }

    /// Lands the swing under way, if its time has come. Also ends a cast whose user has moved.
    pub fn finish_swing(&mut self, context: &mut TickContext<'_>) -> Option<SwingEnd> {
        let now_ms = context.now_ms;
        let swing = self.combat.swing.as_mut()?;
        if swing.is_ammo_pending && now_ms > swing.lands_ms {
            swing.waited_ms += context.elapsed_ms();
        }
        // A cast that has gone on to take its ammunition is past interrupting.
        let is_taking_ammo =
            swing.ability.ammo.is_some() && self.character.is_some() && !swing.is_ammo_deferred;
        let has_moved = swing.ability.is_cast()
            && !is_taking_ammo
            && !swing.from.is_near(self.entity.motion.place, CAST_SLACK_M);
        if has_moved || swing.waited_ms >= MAX_AMMO_WAIT_MS || now_ms >= swing.lands_ms + MAX_DELAY_MS {
            return self.interrupt(now_ms).then_some(SwingEnd::Failed(Refusal::Interrupted));
        } else if now_ms < swing.lands_ms || swing.is_ammo_pending {
            return None;
        }
        let swing = swing.clone();
        let mut landing = targeting::land(self.entity, &swing, context);
        if swing.ability.is_cast() {
            if !can_pay(self.entity, &swing.ability, context.world) {
                landing = Err(Refusal::CannotPay);
            }
            if let Err(refusal) = landing {
                self.interrupt(now_ms);
                return Some(SwingEnd::Failed(refusal));
            }
            if swing.is_ammo_deferred {
                self.combat.swing =
                    Some(Box::new(Swing { is_ammo_deferred: false, is_ammo_pending: true, ..*swing }));
                return None;
            }
            self.pay(&swing.ability, swing.lands_ms);
        }
        self.clear_swing();
        self.land(&swing, landing.ok()?, context).map(SwingEnd::Landed)
    }

    /// Ends the swing under way without landing it. Returns whether it was a cast, after which the user is free at once.
    pub fn interrupt(&mut self, now_ms: u64) -> bool {
        let was_casting = self.combat.is_casting();
        self.clear_swing();
        if was_casting {
            self.combat.swing_ends_ms = now_ms;
            self.entity.events.push((now_ms, Event::Interrupted));
        }
        was_casting
    }

    /// Forgets the swing under way, and stops showing it if it is a cast.
    pub fn clear_swing(&mut self) {
        self.combat.swing = None;
        if self.entity.vitals.cast.is_some() {
            self.entity.vitals_mut().cast = None;
        }
    }

    /// Faces what an ability is aimed at, and enters the fight that using it amounts to.
    fn turn_to(&mut self, aim: Aim<'_>, ability: &Ability, context: &TickContext<'_>) {
        match aim {
            Aim::Target(target)
                if ability.is_attack() && is_enemy(self.entity, &target.entity, context.world).is_ok() =>
            {
                self.enter_fight(context)
            }
            Aim::Target(friend) => self.join_fight_of(friend, context),
            Aim::Here if ability.is_aimed() => {}
            _ if ability.is_harmful() => self.enter_fight(context),
            _ => {}
        }
        match aim {
            Aim::Target(target) => face(self.entity, target.entity.motion.place.position),
            Aim::Towards(point) | Aim::Ground(point) => face(self.entity, point),
            Aim::Here => {}
        }
    }

    /// Takes an ability's cost, and starts its cooldown.
    pub fn pay(&mut self, ability: &Ability, at_ms: u64) {
        if ability.cooldown_ms > 0 {
            self.combat.cooldowns.extend_to(
                ability.cooldown_group.clone(),
                at_ms + ability.cooldown_ms,
                at_ms,
            );
        }
        self.combat.shots_fired += u32::from(ability.clip.is_some());
        for (name, cost) in &ability.cost {
            self.entity.set_resource(name, self.entity.resource(name).saturating_sub(*cost));
        }
    }

    /// Publishes a swing's strikes. Returns the call of its `on.ability`, if there is anything for one to do.
    fn land(
        &mut self,
        swing: &Swing,
        Landing { centre, targets }: Landing,
        context: &mut TickContext<'_>,
    ) -> Option<HookCall> {
        let ability = &swing.ability;
        if ability.kind == AbilityKind::Reload {
            self.combat.shots_fired = 0;
        }
        for &target in targets.iter().filter(|_| ability.kind != AbilityKind::Script) {
            // The friend's fight may have begun during the swing.
            if !ability.is_harmful()
                && target != self.entity.id
                && let Some(friend) = context.ghosts.find(target)
            {
                self.join_fight_of(friend, context);
            }
            let strike = self.roll_strike(swing, target, context.world);
            context.broadcast.strikes.push(strike);
        }
        let has_long_cooldown = self.character.is_some() && ability.cooldown_ms >= Cooldowns::LONG_MS;
        (has_long_cooldown || context.world.scripts.has(Hook::Ability, &ability.id)).then(|| {
            HookCall::new(Hook::Ability, ability.id.clone())
                .with(Argument::Entities(targets))
                .with_value(json!({ "x": centre.position.x, "z": centre.position.z }))
        })
    }

    fn roll_strike(&mut self, swing: &Swing, target: EntityId, world: &World) -> Strike {
        let rules = &world.combat;
        let derived_stats = &swing.info.derived_stats;
        let ability = &swing.ability;
        let [spread, luck, accuracy] = [(); 3].map(|()| self.combat.rng.f32());
        let attack = derived_stats.stat(if ability.is_magical {
            &rules.names.magic_attack
        } else {
            &rules.names.attack
        });
        let is_critical = ability.is_harmful() && luck * 100.0 < derived_stats.stat(&rules.names.critical);
        let amount =
            attack.max(0.0) * ability.power * (1.0 + (spread * 2.0 - 1.0) * rules.spread_percent / 100.0);
        Strike {
            attacker: self.attacker(),
            swing: swing.number,
            target,
            ability: ability.clone(),
            from: self.entity.motion.place,
            at_ms: swing.lands_ms,
            base_amount: if is_critical { amount * CRITICAL_MULTIPLIER } else { amount },
            is_critical,
            accuracy_roll: derived_stats.stat(&rules.names.accuracy) + accuracy * 100.0,
        }
    }
}
