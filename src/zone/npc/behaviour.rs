//! One NPC, through all its lives: what it is doing, and what makes it do something else.

use std::mem;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::audience::Audience;
use super::chase::{self, Chase};
use super::patrol::{self, Patrol};
use super::{Spawner, reward};
use crate::content::{World, millis};
use crate::model::{
    Attacker, Death, Entity, EntityId, Envelope, Fighter, Hook, HookCall, Kill, Life, Route, ScriptEffect,
    Strike, Temper, ToStore,
};
use crate::zone::combat::{self, Combatant, DamageTaken};
use crate::zone::{EVENT_LIFE_MS, TickContext, script, walker};

const HOMEWARD_NODES: u32 = 20_000;
const RESEND_MS: u64 = 300;

#[derive(Serialize, Deserialize)]
pub struct Npc {
    index: u32,
    life: Life,
    entity: Entity,
    fighter: Fighter,
    home: Vec3,
    state: State,
    audience: Audience,
}

#[derive(Serialize, Deserialize)]
enum State {
    /// Its life has yet to start, under this id. The last one's corpse may still lie there.
    Unborn {
        id: EntityId,
        corpse_until_ms: u64,
    },
    Calm(Patrol),
    Fighting(Chase),
    /// It is whole again, and evades everything until it is home. `None` until the way has been found.
    Returning(Option<Route>),
    /// It has no health left. Nobody is shown its death until the store has all that follows from it.
    Falling {
        kill: Box<Kill>,
        death: Death,
        resend_ms: u64,
    },
}

impl Npc {
    pub fn new(index: u32, life: Life, id: EntityId, spawner: &Spawner) -> Self {
        let entity = Entity::new(id, spawner.look.clone(), spawner.anchor, spawner.spawn.heading);
        let state = State::Unborn { id, corpse_until_ms: 0 };
        Self {
            index,
            life,
            entity,
            fighter: Fighter::new(0),
            home: spawner.anchor.position,
            state,
            audience: Audience::default(),
        }
    }

    pub fn shown(&self, now_ms: u64) -> Option<&Entity> {
        let is_gone =
            matches!(self.state, State::Unborn { corpse_until_ms, .. } if now_ms >= corpse_until_ms);
        (!is_gone).then_some(&self.entity)
    }

    pub fn is_busy(&self) -> bool {
        !matches!(self.state, State::Unborn { .. } | State::Calm(_))
    }

    /// Whether one that was summoned is done with.
    pub fn may_leave(&self, leaves_ms: u64, now_ms: u64) -> bool {
        match self.state {
            State::Unborn { corpse_until_ms, .. } => self.life.starts_ms > 0 && now_ms >= corpse_until_ms,
            State::Calm(_) => now_ms >= leaves_ms && !self.audience.is_waited_for(),
            _ => false,
        }
    }

    pub fn adopt(&mut self, spawner: &Spawner, world: &World) {
        let (terrain, motion) = (&world.map(spawner.anchor.map).terrain, &mut self.entity.motion);
        if terrain.ground(self.home).is_none() {
            self.home = spawner.anchor.position;
        }
        if terrain.ground(motion.place.position).is_none() {
            motion.place.position = self.home;
        }
        match &mut self.state {
            State::Calm(patrol @ Patrol::Walking(_)) => *patrol = Patrol::Arrived,
            State::Fighting(chase) => chase.halt(motion),
            State::Returning(route) => *route = None,
            _ => {}
        }
        walker::halt(motion);
    }

    /// The kill may also be one that this zone sent before it restarted.
    pub fn apply_kill_result(&mut self, life: Life, id: EntityId, world: &World) {
        if life.number <= self.life.number {
            return;
        }
        let mut corpse_until_ms = 0;
        if let State::Falling { death, .. } = &self.state {
            corpse_until_ms = death.at_ms + millis(world.combat.corpse_s);
            self.entity.vitals_mut().death = Some(death.clone());
        }
        self.fighter.effects.clear();
        (self.life, self.state) = (life, State::Unborn { id, corpse_until_ms });
    }

    pub fn tick(&mut self, spawner: &Spawner, context: &mut TickContext<'_>) {
        self.entity.events.expire(|(at_ms, _)| at_ms + EVENT_LIFE_MS <= context.now_ms);
        if matches!(self.state, State::Returning(_)) {
            // It evades scripts' effects too.
            self.fighter.effects.clear();
        }
        if context.incoming.strikes.contains_key(&self.entity.id) || !self.fighter.effects.is_empty() {
            self.take_damage(spawner, context);
        }
        let was_active = self.is_active();
        self.audience.tick(&self.entity, context);
        self.act(spawner, context);
        if !context.world.scripts.is_empty() {
            self.run_scripts(was_active, spawner, context);
        }
    }

    /// Whether it is alive and open to a fight.
    fn is_active(&self) -> bool {
        matches!(self.state, State::Calm(_) | State::Fighting(_))
    }

    fn run_scripts(&mut self, was_active: bool, spawner: &Spawner, context: &mut TickContext<'_>) {
        let (id, now_ms) = (&spawner.template.archetype.id, context.now_ms);
        if self.is_active() {
            // Each has its own tick of the second, so that they do not all think at once.
            let turn = context.tick + u64::from(self.entity.id.0.cast_unsigned());
            let thinks = turn.is_multiple_of((1000 / context.world.settings.tick_ms).into())
                && !context.scripts.is_over_budget(context.tick);
            let hook = if was_active { thinks.then_some(Hook::Think) } else { Some(Hook::Spawn) };
            let hook_call = hook
                .filter(|hook| context.world.scripts.has(*hook, id))
                .map(|hook| HookCall::new(hook, &**id));
            for hook_call in
                hook_call.into_iter().chain(script::due_timers(&mut self.fighter.script_state, now_ms))
            {
                script::react(&mut self.combatant(), &hook_call, context);
            }
        }
        if script::has_pending_work(&self.entity, &self.fighter.script_state, context) {
            script::apply_effects(&mut self.combatant(), context)
                .into_iter()
                .for_each(|script_effect| self.apply_effects(script_effect, spawner, context));
        }
    }

    fn apply_effects(
        &mut self,
        script_effect: ScriptEffect,
        spawner: &Spawner,
        context: &mut TickContext<'_>,
    ) {
        let is_prey = |enemy: Attacker| {
            let found = context.ghosts.find(enemy.id);
            spawner.template.temper != Temper::Unattackable
                && found
                    .is_some_and(|found| chase::is_prey(&self.entity, &found.entity, spawner, context.world))
        };
        match (script_effect, &mut self.state) {
            (ScriptEffect::WalkTo(to), State::Calm(patrol)) if spawner.has_ground => {
                *patrol = patrol::towards(to, &mut self.entity.motion, spawner, context)
            }
            (ScriptEffect::Attack(enemy), State::Fighting(chase)) if is_prey(enemy) => {
                chase.provoke(enemy, 0)
            }
            (ScriptEffect::Attack(enemy), State::Calm(_)) if is_prey(enemy) => {
                let mut chase = Chase::default();
                chase.provoke(enemy, 0);
                self.state = State::Fighting(chase);
            }
            _ => {}
        }
    }

    fn combatant(&mut self) -> Combatant<'_> {
        Combatant { entity: &mut self.entity, fighter: &mut self.fighter, character: None }
    }

    fn act(&mut self, spawner: &Spawner, context: &mut TickContext<'_>) {
        let Self { entity, fighter, home, state, .. } = self;
        match state {
            // One that was summoned has no next life.
            State::Unborn { .. } if spawner.leaves_ms.is_some() && self.life.starts_ms > 0 => {}
            State::Unborn { id, .. }
                if context.now_ms >= self.life.starts_ms && context.searches.are_open() =>
            {
                let mut dice = spawner.dice(self.index, self.life.number);
                let place = spawner.pick_home(&mut dice, context);
                *entity = Entity::new(*id, spawner.look.clone(), place, spawner.spawn.heading);
                (*fighter, *home, *state) =
                    (Fighter::new(dice.u64(..)), place.position, State::Calm(Patrol::Arrived));
            }
            // The wait is cut if the spawn has been given a shorter one since the death.
            State::Unborn { .. } => {
                self.life.starts_ms = self.life.starts_ms.min(spawner.next_life_ms(context))
            }
            State::Calm(patrol) => {
                combat::regenerate(entity, context.now_ms >= fighter.calm_ms, context);
                match chase::notice(entity, spawner, context) {
                    Some(chase) => *state = State::Fighting(chase),
                    None if self.audience.is_waited_for() => walker::halt(&mut entity.motion),
                    None => patrol.tick(&mut entity.motion, *home, fighter, spawner, context),
                }
            }
            State::Fighting(chase) => {
                combat::regenerate(entity, false, context);
                if !chase.tick(&mut Combatant { entity, fighter, character: None }, spawner, context) {
                    self.clear_combat_state(spawner, context.world);
                    self.entity.restore();
                    self.state = State::Returning(None);
                }
            }
            State::Returning(route) => {
                if go_home(entity, route, *home, context) {
                    *state = State::Calm(Patrol::Arrived);
                }
            }
            State::Falling { kill, resend_ms, .. } if context.now_ms >= *resend_ms => {
                *resend_ms = context.now_ms + RESEND_MS;
                context.outbox.push(Envelope::Store(ToStore::Kill(kill.clone())));
            }
            State::Falling { .. } => {}
        }
    }

    fn take_damage(&mut self, spawner: &Spawner, context: &mut TickContext<'_>) {
        let (before, world, ghosts) = (self.entity.clone(), context.world, context.ghosts);
        let is_open = self.is_active();
        let is_beyond = |strike: &Strike| {
            let attacker = ghosts.find(strike.attacker.id).map_or(&before, |found| &found.entity);
            !is_open || !chase::can_answer(&before, attacker, strike.from, spawner, world)
        };
        let mut combatant = self.combatant();
        let mut wounds = combatant.take_strikes(is_beyond, context);
        wounds.extend(combatant.tick_effects(context));
        wounds.into_iter().for_each(|damage_taken| self.answer(damage_taken, spawner, context));
        if self.combatant().take_effects_changed() {
            self.entity.fit(world.npc_build(&spawner.template, &self.fighter.effects), &self.fighter.effects);
        }
    }

    fn answer(
        &mut self,
        DamageTaken { by, loss, push, death }: DamageTaken,
        spawner: &Spawner,
        context: &mut TickContext<'_>,
    ) {
        // Damage that no player has done starts no fight. The NPC would give that up at once, and be healed.
        if by.character.is_none() && death.is_none() {
            return;
        }
        let mut chase = match mem::replace(&mut self.state, State::Returning(None)) {
            State::Fighting(chase) => chase,
            _ => Chase::default(),
        };
        chase.provoke(by, loss);
        let pushed = context.stride(self.entity.motion.place, push);
        // A knock-back never leaves an NPC where it cannot go on with the fight.
        if push != Vec2::ZERO
            && spawner.is_mobile()
            && spawner.is_on_leash(pushed.position, 0.0, context.world)
            && !context.world.is_safe(pushed)
        {
            self.entity.motion.place = pushed;
            chase.halt(&mut self.entity.motion);
        }
        self.state = match death {
            Some(death) => {
                let hook_call = HookCall {
                    other: Some(by.id),
                    ..HookCall::new(Hook::Death, &*spawner.template.archetype.id)
                };
                let timers = script::react_to_death(&mut self.combatant(), &hook_call, context);
                self.clear_combat_state(spawner, context.world);
                let dead_npc =
                    reward::DeadNpc { index: self.index, life: self.life, place: self.entity.motion.place };
                let kill = reward::kill(dead_npc, by, &chase, &mut self.fighter.dice, spawner, context);
                State::Falling { kill: Box::new(Kill { timers, ..kill }), death, resend_ms: 0 }
            }
            None => State::Fighting(chase),
        };
    }

    /// Drops all that a fight has left it with, except its wounds.
    fn clear_combat_state(&mut self, spawner: &Spawner, world: &World) {
        let Self { entity, fighter, .. } = self;
        (fighter.swing, fighter.effects, fighter.fired, entity.target) = Default::default();
        (fighter.script_state.notes, fighter.script_state.timers) = Default::default();
        entity.fit(world.npc_build(&spawner.template, &[]), &[]);
        entity.set_attacking(false);
        walker::halt(&mut entity.motion);
    }
}

/// Returns whether it is there. One that finds no way is put there.
fn go_home(
    entity: &mut Entity,
    route: &mut Option<Route>,
    home: Vec3,
    context: &mut TickContext<'_>,
) -> bool {
    let (motion, speed_mps) = (&mut entity.motion, entity.look.build.run_speed_mps);
    let terrain = context.terrain(motion.place);
    if route.is_none() && context.searches.are_open() {
        let found = context.searches.route(terrain, motion.place.position, home, HOMEWARD_NODES).0;
        *route = Some(found.ok().filter(|_| speed_mps > 0.0).unwrap_or_default());
    }
    let Some(route) = route else { return false };
    walker::advance(terrain, motion, route, speed_mps * context.elapsed_s, speed_mps);
    if route.is_empty() {
        motion.place.position = home;
    }
    route.is_empty()
}
