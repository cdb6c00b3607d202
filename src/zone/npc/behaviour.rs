//! One NPC's state machine, across its respawns.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::chase::{self, Chase};
use super::dialogue::OpenDialogues;
use super::patrol::Patrol;
use super::roaming_lease::RoamingLease;
use super::{Spawner, attacks};
use crate::content::{World, seconds_to_ms};
use crate::model::{
    CombatState, Death, Entity, EntityId, Envelope, Life, RetryTimer, Route, ScriptData, Timer, Timers,
    ToStore, Transaction,
};
use crate::zone::combat::{self, Combatant};
use crate::zone::{EVENT_LIFE_MS, SpatialQuery, TickContext, pathing, script};

const RETURN_PATH_NODES: u32 = 20_000;

#[derive(Serialize, Deserialize)]
pub struct Npc {
    /// The NPC's index in its spawn.
    pub index: u32,
    pub life: Life,
    pub entity: Entity,
    pub combat: CombatState,
    pub home: Vec3,
    pub state: State,
    pub open_dialogues: OpenDialogues,
}

#[derive(Serialize, Deserialize)]
pub enum State {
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
    /// The NPC has left on a route, or a script has removed it.
    Away(RoamingLease),
}

impl Npc {
    pub fn new(index: u32, life: Life, id: EntityId, spawner: &Spawner) -> Self {
        let entity = spawner.new_entity(id, spawner.anchor);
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
        match self.state {
            State::Respawning { corpse_until_ms, .. } if now_ms >= corpse_until_ms => None,
            State::Away(_) => None,
            _ => Some(&self.entity),
        }
    }

    pub fn is_busy(&self) -> bool {
        !matches!(self.state, State::Respawning { .. } | State::Idle(_) | State::Away(_))
    }

    pub fn timers(&self) -> impl Iterator<Item = &Timer> {
        self.combat.script_state.timers.iter()
    }

    /// Whether a summoned NPC can be removed: its corpse has gone, or its time is up and it is idle.
    pub fn may_leave(&self, leaves_ms: u64, now_ms: u64) -> bool {
        match self.state {
            State::Respawning { corpse_until_ms, .. } => self.life.starts_ms > 0 && now_ms >= corpse_until_ms,
            State::Away(lease) => lease.is_expired(),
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
        script::sync_npc_properties(&mut self.combatant(), world);
    }

    /// Moves on to the life that the store has named. The kill may be one that this zone sent before it restarted.
    pub fn apply_kill_result(
        &mut self,
        life: Life,
        id: EntityId,
        spawner: &Spawner,
        world: &World,
        now_ms: u64,
    ) {
        if matches!(self.state, State::Away(lease) if lease.is_expired()) && life.number == self.life.number {
            // The NPC has not died, so the store has no respawn time for it.
            self.life.starts_ms = now_ms + seconds_to_ms(spawner.spawn.respawn_s);
            self.state = State::Respawning { id, corpse_until_ms: 0 };
        }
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

    /// Runs one tick. Returns the route that a script has sent the NPC on, if one has.
    pub fn tick(&mut self, spawner: &Spawner, context: &mut TickContext<'_>) -> Option<Vec<Vec3>> {
        self.entity.events.expire(|(at_ms, _)| at_ms + EVENT_LIFE_MS <= context.now_ms);
        if let State::Away(lease) = &mut self.state {
            lease.tick(spawner.slot(self.index), context);
            return None;
        }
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
        if context.world.scripts.is_empty() {
            return None;
        }
        if self.is_active() {
            script::run_npc_hooks(&mut self.combatant(), !was_active, context);
        }
        let has_effects = script::has_pending_work(&self.entity, &self.combat.script_state, context);
        has_effects.then(|| self.apply_script_effects(spawner, context)).flatten()
    }

    /// Whether the NPC is alive and can be fought.
    pub fn is_active(&self) -> bool {
        matches!(self.state, State::Idle(_) | State::Fighting(_))
    }

    pub fn combatant(&mut self) -> Combatant<'_> {
        Combatant::npc(&mut self.entity, &mut self.combat)
    }

    fn act(&mut self, spawner: &Spawner, context: &mut TickContext<'_>) {
        let Self { entity, combat, home, state, .. } = self;
        match state {
            // A summoned NPC does not respawn, and one on a route does so at its spawn.
            State::Respawning { .. }
                if spawner.is_roaming || spawner.leaves_ms.is_some() && self.life.starts_ms > 0 => {}
            State::Respawning { id, .. }
                if context.now_ms >= self.life.starts_ms && context.search_budget.has_room() =>
            {
                let mut rng = spawner.rng(self.index, self.life.number);
                let place = spawner.pick_home(&mut rng, context);
                *entity = spawner.new_entity(*id, place);
                *combat = CombatState::new(rng.u64(..));
                *home = place.position;
                *state = State::Idle(Patrol::Arrived);
                script::sync_npc_properties(&mut self.combatant(), context.world);
            }
            // The wait is cut short if the spawn's respawn time has been lowered since the death.
            State::Respawning { .. } => {
                self.life.starts_ms = self.life.starts_ms.min(spawner.next_life_ms(context))
            }
            State::Idle(patrol) => {
                combat::regenerate(entity, context.now_ms >= combat.combat_ends_ms, context);
                if combat.swing.is_some() || combat.scripted_cast.is_some() {
                    attacks::continue_swing(&mut Combatant::npc(entity, combat), context);
                }
                let is_talking = spawner.talks() && self.open_dialogues.is_waiting();
                match chase::find_enemy(entity, spawner, context) {
                    Some(enemy) => {
                        chase::add_threat(&mut combat.threats, enemy, 1);
                        *state = State::Fighting(Chase::default());
                    }
                    None if is_talking || combat.is_casting() => pathing::halt(&mut entity.motion),
                    None => patrol.tick(&mut entity.motion, *home, combat, spawner, context),
                }
            }
            State::Fighting(chase) => {
                combat::regenerate(entity, false, context);
                if !chase.tick(&mut Combatant::npc(entity, combat), spawner, context) {
                    self.end_fight(spawner, context);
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
            State::Away(_) => {}
        }
    }

    /// An NPC that has nobody left to fight heals and goes home. One on a route goes on as it is.
    fn end_fight(&mut self, spawner: &Spawner, context: &TickContext<'_>) {
        if spawner.is_roaming {
            self.stop_fighting(context.now_ms);
            self.state = State::Idle(Patrol::Arrived);
        } else {
            self.clear_combat_state(spawner, context);
            self.entity.restore();
            self.state = State::Returning(None);
        }
    }

    fn stop_fighting(&mut self, now_ms: u64) {
        self.combatant().interrupt(now_ms);
        self.combat.scripted_cast = None;
        self.combat.threats.clear();
        self.entity.target = None;
        self.entity.set_attacking(false);
        pathing::halt(&mut self.entity.motion);
    }

    /// Resets all that a fight has changed, except the NPC's resources.
    pub(super) fn clear_combat_state(&mut self, spawner: &Spawner, context: &TickContext<'_>) {
        self.stop_fighting(context.now_ms);
        let Self { entity, combat, .. } = self;
        combat.effects = Vec::new();
        combat.shots_fired = 0;
        combat.script_state.script_data = ScriptData::new();
        combat.script_state.timers = Timers::default();
        entity.apply_stats(context.world.stat_rules().npc_stats(&spawner.template, &[]), &[]);
        script::sync_npc_properties(&mut self.combatant(), context.world);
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
