//! One NPC's state machine, across its respawns.

use std::mem;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::chase::{self, Chase};
use super::dialogue::OpenDialogues;
use super::patrol::{self, Patrol};
use super::{Spawner, reward};
use crate::content::{World, seconds_to_ms};
use crate::model::{
    Aggression, Attacker, CombatState, Death, Entity, EntityId, Envelope, Hook, HookCall, Life, RetryTimer,
    Route, ScriptData, ScriptEffect, Strike, Timer, Timers, ToStore, Transaction,
};
use crate::zone::combat::{self, Combatant, DamageTaken};
use crate::zone::{EVENT_LIFE_MS, SpatialQuery, TickContext, pathing, script};

const RETURN_PATH_NODES: u32 = 20_000;

#[derive(Serialize, Deserialize)]
pub struct Npc {
    /// The NPC's index in its spawn.
    index: u32,
    life: Life,
    entity: Entity,
    combat: CombatState,
    home: Vec3,
    state: State,
    open_dialogues: OpenDialogues,
}

#[derive(Serialize, Deserialize)]
enum State {
    /// The NPC is waiting to spawn under this id. The corpse of its last life may still lie there.
    Respawning {
        id: EntityId,
        corpse_until_ms: u64,
    },
    Idle(Patrol),
    Fighting(Chase),
    /// The NPC is healed, and evades everything until it is home. The route is `None` until it has been found.
    Returning(Option<Route>),
    /// The NPC has no health left. Its death is not shown until the store has committed the kill.
    Dying {
        kill: Box<Transaction>,
        death: Death,
        retry: RetryTimer,
    },
}

impl Npc {
    pub fn new(index: u32, life: Life, id: EntityId, spawner: &Spawner) -> Self {
        let entity = Entity::new(id, spawner.info.clone(), spawner.anchor, spawner.spawn.heading);
        let state = State::Respawning { id, corpse_until_ms: 0 };
        Self {
            index,
            life,
            entity,
            combat: CombatState::new(0),
            home: spawner.anchor.position,
            state,
            open_dialogues: OpenDialogues::default(),
        }
    }

    pub fn shown(&self, now_ms: u64) -> Option<&Entity> {
        let is_gone =
            matches!(self.state, State::Respawning { corpse_until_ms, .. } if now_ms >= corpse_until_ms);
        (!is_gone).then_some(&self.entity)
    }

    pub fn is_busy(&self) -> bool {
        !matches!(self.state, State::Respawning { .. } | State::Idle(_))
    }

    pub fn timers(&self) -> impl Iterator<Item = &Timer> {
        self.combat.script_state.timers.iter()
    }

    /// Whether a summoned NPC can be removed: its corpse has gone, or its time is up and it is idle.
    pub fn may_leave(&self, leaves_ms: u64, now_ms: u64) -> bool {
        match self.state {
            State::Respawning { corpse_until_ms, .. } => self.life.starts_ms > 0 && now_ms >= corpse_until_ms,
            State::Idle(_) => now_ms >= leaves_ms && !self.open_dialogues.is_waiting(),
            _ => false,
        }
    }

    /// Drops the NPC's route after a reload, and moves the NPC or its home out of any new wall.
    pub fn apply_reload(&mut self, spawner: &Spawner, world: &World) {
        let spatial = SpatialQuery::new(world);
        let motion = &mut self.entity.motion;
        if spatial.ground_at(motion.place.with_position(self.home)).is_none() {
            self.home = spawner.anchor.position;
        }
        if spatial.ground_at(motion.place).is_none() {
            motion.place.position = self.home;
        }
        match &mut self.state {
            State::Idle(patrol @ Patrol::Walking(_)) => *patrol = Patrol::Arrived,
            State::Fighting(chase) => chase.halt(motion),
            State::Returning(route) => *route = None,
            _ => {}
        }
        pathing::halt(motion);
    }

    /// Moves on to the life that the store has named. The kill may be one that this zone sent before it restarted.
    pub fn apply_kill_result(&mut self, life: Life, id: EntityId, world: &World) {
        if life.number <= self.life.number {
            return;
        }
        let mut corpse_until_ms = 0;
        if let State::Dying { death, .. } = &self.state {
            corpse_until_ms = death.at_ms + seconds_to_ms(world.combat.corpse_s);
            self.entity.vitals_mut().death = Some(death.clone());
        }
        self.combat.effects.clear();
        self.life = life;
        self.state = State::Respawning { id, corpse_until_ms };
    }

    pub fn tick(&mut self, spawner: &Spawner, context: &mut TickContext<'_>) {
        self.entity.events.expire(|(at_ms, _)| at_ms + EVENT_LIFE_MS <= context.now_ms);
        if matches!(self.state, State::Returning(_)) {
            // A returning NPC evades scripts' effects too.
            self.combat.effects.clear();
        }
        if context.incoming.strikes.contains_key(&self.entity.id) || !self.combat.effects.is_empty() {
            self.take_damage(spawner, context);
        }
        let was_active = self.is_active();
        if spawner.talks() {
            self.open_dialogues.tick(self.entity.id, context);
        }
        self.act(spawner, context);
        if !context.world.scripts.is_empty() {
            self.run_scripts(was_active, spawner, context);
        }
    }

    /// Whether the NPC is alive and can be fought.
    fn is_active(&self) -> bool {
        matches!(self.state, State::Idle(_) | State::Fighting(_))
    }

    fn run_scripts(&mut self, was_active: bool, spawner: &Spawner, context: &mut TickContext<'_>) {
        let id = &spawner.template.archetype.id;
        let now_ms = context.now_ms;
        if self.is_active() {
            // Each NPC has its own tick of the second, so that they do not all think at once.
            let turn = context.tick + u64::from(self.entity.id.0.cast_unsigned());
            let thinks = turn.is_multiple_of((1000 / context.world.settings.tick_ms).into())
                && !context.scripts.is_over_budget(context.tick);
            let hook = if was_active { thinks.then_some(Hook::Think) } else { Some(Hook::Spawn) };
            let hook_call = hook
                .filter(|hook| context.world.scripts.has(*hook, id))
                .map(|hook| HookCall::new(hook, &**id));
            for hook_call in
                hook_call.into_iter().chain(script::due_timers(&mut self.combat.script_state, now_ms))
            {
                script::react(&mut self.combatant(), &hook_call, context);
            }
        }
        if script::has_pending_work(&self.entity, &self.combat.script_state, context) {
            for effect in script::apply_effects(&mut self.combatant(), context) {
                self.apply_effect(effect, spawner, context);
            }
        }
    }

    /// Applies a script effect that [`script::apply_effects`] has left to the NPC.
    fn apply_effect(
        &mut self,
        script_effect: ScriptEffect,
        spawner: &Spawner,
        context: &mut TickContext<'_>,
    ) {
        let can_start_fight = |enemy: Attacker| {
            let found = context.ghosts.find(enemy.id);
            spawner.template.aggression != Aggression::Unattackable
                && found.is_some_and(|found| {
                    chase::can_start_fight(&self.entity, &found.entity, spawner, context.world)
                })
        };
        match (script_effect, &mut self.state) {
            (ScriptEffect::WalkTo(to), State::Idle(patrol)) if spawner.has_ground => {
                *patrol = patrol::towards(to, &mut self.entity.motion, spawner, context)
            }
            (ScriptEffect::Attack(enemy), State::Fighting(chase)) if can_start_fight(enemy) => {
                chase.add_threat(enemy, 0)
            }
            (ScriptEffect::Attack(enemy), State::Idle(_)) if can_start_fight(enemy) => {
                let mut chase = Chase::default();
                chase.add_threat(enemy, 0);
                self.state = State::Fighting(chase);
            }
            // The NPC is in no state to walk or to attack.
            (ScriptEffect::WalkTo(_) | ScriptEffect::Attack(_), _) => {}
            // These have been applied already.
            (
                ScriptEffect::Say(_)
                | ScriptEffect::ApplyEffect(..)
                | ScriptEffect::Restore(..)
                | ScriptEffect::ChangeTimer(_),
                _,
            ) => {}
            // These are for players and zones.
            (
                ScriptEffect::Tell(_)
                | ScriptEffect::Ask(_)
                | ScriptEffect::Send { .. }
                | ScriptEffect::Teleport(_)
                | ScriptEffect::Summon { .. },
                _,
            ) => {}
        }
    }

    fn combatant(&mut self) -> Combatant<'_> {
        Combatant { entity: &mut self.entity, combat: &mut self.combat, character: None }
    }

    fn act(&mut self, spawner: &Spawner, context: &mut TickContext<'_>) {
        let Self { entity, combat, home, state, .. } = self;
        match state {
            // A summoned NPC does not respawn.
            State::Respawning { .. } if spawner.leaves_ms.is_some() && self.life.starts_ms > 0 => {}
            State::Respawning { id, .. }
                if context.now_ms >= self.life.starts_ms && context.search_budget.has_room() =>
            {
                let mut rng = spawner.rng(self.index, self.life.number);
                let place = spawner.pick_home(&mut rng, context);
                *entity = Entity::new(*id, spawner.info.clone(), place, spawner.spawn.heading);
                *combat = CombatState::new(rng.u64(..));
                *home = place.position;
                *state = State::Idle(Patrol::Arrived);
            }
            // The wait is cut short if the spawn's respawn time has been lowered since the death.
            State::Respawning { .. } => {
                self.life.starts_ms = self.life.starts_ms.min(spawner.next_life_ms(context))
            }
            State::Idle(patrol) => {
                combat::regenerate(entity, context.now_ms >= combat.combat_ends_ms, context);
                match chase::find_enemy(entity, spawner, context) {
                    Some(chase) => *state = State::Fighting(chase),
                    None if spawner.talks() && self.open_dialogues.is_waiting() => {
                        pathing::halt(&mut entity.motion)
                    }
                    None => patrol.tick(&mut entity.motion, *home, combat, spawner, context),
                }
            }
            State::Fighting(chase) => {
                combat::regenerate(entity, false, context);
                if !chase.tick(&mut Combatant { entity, combat, character: None }, spawner, context) {
                    self.clear_combat_state(spawner, context.world);
                    self.entity.restore();
                    self.state = State::Returning(None);
                }
            }
            State::Returning(route) => {
                if go_home(entity, route, *home, context) {
                    *state = State::Idle(Patrol::Arrived);
                }
            }
            State::Dying { kill, retry, .. } => {
                if retry.poll(context.now_ms) {
                    context.outbox.push(Envelope::Store(ToStore::Transaction(kill.clone())));
                }
            }
        }
    }

    fn take_damage(&mut self, spawner: &Spawner, context: &mut TickContext<'_>) {
        let before = self.entity.clone();
        let world = context.world;
        let ghosts = context.ghosts;
        let is_open = self.is_active();
        let is_evaded = |strike: &Strike| {
            let attacker = ghosts.find(strike.attacker.id).map_or(&before, |found| &found.entity);
            !is_open || !chase::can_hit_back(&before, attacker, strike.from, spawner, world)
        };
        let mut combatant = self.combatant();
        let mut hits = combatant.take_strikes(is_evaded, context);
        hits.extend(combatant.tick_effects(context));
        for damage in hits {
            self.react_to_damage(damage, spawner, context);
        }
        if self.combatant().take_effects_changed() {
            self.entity.apply_stats(
                world.stat_rules().npc_stats(&spawner.template, &self.combat.effects),
                &self.combat.effects,
            );
        }
    }

    /// Adds threat, applies any knock-back, and plans the kill if the damage was fatal.
    fn react_to_damage(
        &mut self,
        DamageTaken { by, loss, push, death }: DamageTaken,
        spawner: &Spawner,
        context: &mut TickContext<'_>,
    ) {
        // Damage that no player has done starts no fight. The NPC would give that fight up at once, and be healed.
        if by.character.is_none() && death.is_none() {
            return;
        }
        let mut chase = match mem::replace(&mut self.state, State::Returning(None)) {
            State::Fighting(chase) => chase,
            _ => Chase::default(),
        };
        chase.add_threat(by, loss);
        let pushed = context.spatial.step(self.entity.motion.place, push);
        // A knock-back never leaves an NPC where it cannot go on with the fight.
        if push != Vec2::ZERO
            && spawner.is_mobile()
            && spawner.is_on_leash(pushed.position, 0.0, context.world)
            && !context.world.maps.is_safe(pushed)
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
                let dead_npc = reward::DeadNpc {
                    index: self.index,
                    life: self.life,
                    place: self.entity.motion.place,
                    timers,
                };
                let kill = reward::kill(dead_npc, by, &chase, &mut self.combat.rng, spawner, context);
                State::Dying { kill: Box::new(kill), death, retry: RetryTimer::FAST }
            }
            None => State::Fighting(chase),
        };
    }

    /// Resets all that a fight has changed, except the NPC's resources.
    fn clear_combat_state(&mut self, spawner: &Spawner, world: &World) {
        let Self { entity, combat, .. } = self;
        combat.swing = None;
        combat.effects = Vec::new();
        combat.shots_fired = 0;
        combat.script_state.script_data = ScriptData::new();
        combat.script_state.timers = Timers::default();
        entity.target = None;
        entity.apply_stats(world.stat_rules().npc_stats(&spawner.template, &[]), &[]);
        entity.set_attacking(false);
        pathing::halt(&mut entity.motion);
    }
}

/// Walks the NPC towards its home, and returns whether it has arrived. An NPC that finds no way is put there.
fn go_home(
    entity: &mut Entity,
    route: &mut Option<Route>,
    home: Vec3,
    context: &mut TickContext<'_>,
) -> bool {
    let motion = &mut entity.motion;
    let speed_mps = entity.info.derived_stats.run_speed_mps;
    if route.is_none() && context.search_budget.has_room() {
        let found = context.search_budget.route(context.spatial, motion.place, home, RETURN_PATH_NODES).0;
        *route = Some(found.ok().filter(|_| speed_mps > 0.0).unwrap_or_default());
    }
    let Some(route) = route else { return false };
    pathing::advance(context.spatial, motion, route, speed_mps * context.elapsed_s, speed_mps);
    if route.is_empty() {
        motion.place.position = home;
    }
    route.is_empty()
}
