//! One NPC, through all its lives: what it is doing, and what makes it do something else.

use std::mem;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::audience::Audience;
use super::hunt::{self, Hunt};
use super::stroll::{self, Stroll};
use super::{Den, reward};
use crate::content::{World, millis};
use crate::model::{
    Attacker, Bid, Cue, Death, Entity, EntityId, Fighter, Hook, Kill, Life, Mail, Route, Strike, Temper,
    ToStore,
};
use crate::zone::combat::{self, Combatant, Wound};
use crate::zone::{EVENT_LIFE_MS, Scene, script, walker};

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
    Calm(Stroll),
    Fighting(Hunt),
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
    pub fn new(index: u32, life: Life, id: EntityId, den: &Den) -> Self {
        let entity = Entity::new(id, den.look.clone(), den.anchor, den.spawn.heading);
        let state = State::Unborn { id, corpse_until_ms: 0 };
        Self {
            index,
            life,
            entity,
            fighter: Fighter::new(0),
            home: den.anchor.position,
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

    pub fn adopt(&mut self, den: &Den, world: &World) {
        let (terrain, motion) = (&world.map(den.anchor.map).terrain, &mut self.entity.motion);
        if terrain.ground(self.home).is_none() {
            self.home = den.anchor.position;
        }
        if terrain.ground(motion.place.position).is_none() {
            motion.place.position = self.home;
        }
        match &mut self.state {
            State::Calm(stroll @ Stroll::Walking(_)) => *stroll = Stroll::Arrived,
            State::Fighting(hunt) => hunt.halt(motion),
            State::Returning(route) => *route = None,
            _ => {}
        }
        walker::halt(motion);
    }

    /// The kill may also be one that this zone sent before it restarted.
    pub fn meet_fate(&mut self, life: Life, id: EntityId, world: &World) {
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

    pub fn tick(&mut self, den: &Den, scene: &mut Scene<'_>) {
        self.entity.events.expire(|(at_ms, _)| at_ms + EVENT_LIFE_MS <= scene.now_ms);
        if matches!(self.state, State::Returning(_)) {
            // It evades scripts' effects too.
            self.fighter.effects.clear();
        }
        if scene.heard.strikes.contains_key(&self.entity.id) || !self.fighter.effects.is_empty() {
            self.suffer(den, scene);
        }
        let was_about = self.is_about();
        self.audience.tick(&self.entity, scene);
        self.act(den, scene);
        if !scene.world.scripts.is_empty() {
            self.heed_scripts(was_about, den, scene);
        }
    }

    /// Whether it is alive and open to a fight.
    fn is_about(&self) -> bool {
        matches!(self.state, State::Calm(_) | State::Fighting(_))
    }

    fn heed_scripts(&mut self, was_about: bool, den: &Den, scene: &mut Scene<'_>) {
        let (id, now_ms) = (&den.template.archetype.id, scene.now_ms);
        if self.is_about() {
            // Each has its own tick of the second, so that they do not all think at once.
            let turn = scene.tick + u64::from(self.entity.id.0.cast_unsigned());
            let thinks = turn.is_multiple_of((1000 / scene.world.settings.tick_ms).into())
                && !scene.scripts.is_weary(scene.tick);
            let hook = if was_about { thinks.then_some(Hook::Think) } else { Some(Hook::Spawn) };
            let cue =
                hook.filter(|hook| scene.world.scripts.has(*hook, id)).map(|hook| Cue::new(hook, &**id));
            for cue in cue.into_iter().chain(script::due_timers(&mut self.fighter.mind, now_ms)) {
                script::react(&mut self.combatant(), &cue, scene);
            }
        }
        if script::has_business(&self.entity, &self.fighter.mind, scene) {
            script::obey(&mut self.combatant(), scene).into_iter().for_each(|bid| self.obey(bid, den, scene));
        }
    }

    fn obey(&mut self, bid: Bid, den: &Den, scene: &mut Scene<'_>) {
        let is_prey = |foe: Attacker| {
            let found = scene.sight.find(foe.id);
            den.template.temper != Temper::Unattackable
                && found.is_some_and(|found| hunt::is_prey(&self.entity, &found.entity, den, scene.world))
        };
        match (bid, &mut self.state) {
            (Bid::WalkTo(to), State::Calm(stroll)) if den.has_ground => {
                *stroll = stroll::towards(to, &mut self.entity.motion, den, scene)
            }
            (Bid::Attack(foe), State::Fighting(hunt)) if is_prey(foe) => hunt.provoke(foe, 0),
            (Bid::Attack(foe), State::Calm(_)) if is_prey(foe) => {
                let mut hunt = Hunt::default();
                hunt.provoke(foe, 0);
                self.state = State::Fighting(hunt);
            }
            _ => {}
        }
    }

    fn combatant(&mut self) -> Combatant<'_> {
        Combatant { entity: &mut self.entity, fighter: &mut self.fighter, character: None }
    }

    fn act(&mut self, den: &Den, scene: &mut Scene<'_>) {
        let Self { entity, fighter, home, state, .. } = self;
        match state {
            // One that was summoned has no next life.
            State::Unborn { .. } if den.leaves_ms.is_some() && self.life.starts_ms > 0 => {}
            State::Unborn { id, .. } if scene.now_ms >= self.life.starts_ms && scene.searches.are_open() => {
                let mut dice = den.dice(self.index, self.life.number);
                let place = den.pick_home(&mut dice, scene);
                *entity = Entity::new(*id, den.look.clone(), place, den.spawn.heading);
                (*fighter, *home, *state) =
                    (Fighter::new(dice.u64(..)), place.position, State::Calm(Stroll::Arrived));
            }
            // The wait is cut if the spawn has been given a shorter one since the death.
            State::Unborn { .. } => self.life.starts_ms = self.life.starts_ms.min(den.next_life_ms(scene)),
            State::Calm(stroll) => {
                combat::regenerate(entity, scene.now_ms >= fighter.calm_ms, scene);
                match hunt::notice(entity, den, scene) {
                    Some(hunt) => *state = State::Fighting(hunt),
                    None if self.audience.is_waited_for() => walker::halt(&mut entity.motion),
                    None => stroll.tick(&mut entity.motion, *home, fighter, den, scene),
                }
            }
            State::Fighting(hunt) => {
                combat::regenerate(entity, false, scene);
                if !hunt.tick(&mut Combatant { entity, fighter, character: None }, den, scene) {
                    self.cease(den, scene.world);
                    self.entity.restore();
                    self.state = State::Returning(None);
                }
            }
            State::Returning(route) => {
                if go_home(entity, route, *home, scene) {
                    *state = State::Calm(Stroll::Arrived);
                }
            }
            State::Falling { kill, resend_ms, .. } if scene.now_ms >= *resend_ms => {
                *resend_ms = scene.now_ms + RESEND_MS;
                scene.outbox.push(Mail::Store(ToStore::Kill(kill.clone())));
            }
            State::Falling { .. } => {}
        }
    }

    fn suffer(&mut self, den: &Den, scene: &mut Scene<'_>) {
        let (before, world, sight) = (self.entity.clone(), scene.world, scene.sight);
        let is_open = self.is_about();
        let is_beyond = |strike: &Strike| {
            let attacker = sight.find(strike.attacker.id).map_or(&before, |found| &found.entity);
            !is_open || !hunt::can_answer(&before, attacker, strike.from, den, world)
        };
        let mut combatant = self.combatant();
        let mut wounds = combatant.take_strikes(is_beyond, scene);
        wounds.extend(combatant.bear_effects(scene));
        wounds.into_iter().for_each(|wound| self.answer(wound, den, scene));
        if self.combatant().take_effects_changed() {
            self.entity.fit(world.npc_build(&den.template, &self.fighter.effects), &self.fighter.effects);
        }
    }

    fn answer(&mut self, Wound { by, loss, push, death }: Wound, den: &Den, scene: &mut Scene<'_>) {
        // Damage that no player has done starts no fight. The NPC would give that up at once, and be healed.
        if by.character.is_none() && death.is_none() {
            return;
        }
        let mut hunt = match mem::replace(&mut self.state, State::Returning(None)) {
            State::Fighting(hunt) => hunt,
            _ => Hunt::default(),
        };
        hunt.provoke(by, loss);
        let pushed = scene.stride(self.entity.motion.place, push);
        // A knock-back never leaves an NPC where it cannot go on with the fight.
        if push != Vec2::ZERO
            && den.is_mobile()
            && den.is_on_leash(pushed.position, 0.0, scene.world)
            && !scene.world.is_safe(pushed)
        {
            self.entity.motion.place = pushed;
            hunt.halt(&mut self.entity.motion);
        }
        self.state = match death {
            Some(death) => {
                let cue = Cue { other: Some(by.id), ..Cue::new(Hook::Death, &*den.template.archetype.id) };
                let timers = script::react_to_death(&mut self.combatant(), &cue, scene);
                self.cease(den, scene.world);
                let fallen =
                    reward::Fallen { index: self.index, life: self.life, place: self.entity.motion.place };
                let kill = reward::kill(fallen, by, &hunt, &mut self.fighter.dice, den, scene);
                State::Falling { kill: Box::new(Kill { timers, ..kill }), death, resend_ms: 0 }
            }
            None => State::Fighting(hunt),
        };
    }

    /// Drops all that a fight has left it with, except its wounds.
    fn cease(&mut self, den: &Den, world: &World) {
        let Self { entity, fighter, .. } = self;
        (fighter.swing, fighter.effects, fighter.fired, entity.target) = Default::default();
        (fighter.mind.notes, fighter.mind.timers) = Default::default();
        entity.fit(world.npc_build(&den.template, &[]), &[]);
        entity.set_attacking(false);
        walker::halt(&mut entity.motion);
    }
}

/// Returns whether it is there. One that finds no way is put there.
fn go_home(entity: &mut Entity, route: &mut Option<Route>, home: Vec3, scene: &mut Scene<'_>) -> bool {
    let (motion, speed_mps) = (&mut entity.motion, entity.look.build.run_speed_mps);
    let terrain = scene.terrain(motion.place);
    if route.is_none() && scene.searches.are_open() {
        let found = scene.searches.route(terrain, motion.place.position, home, HOMEWARD_NODES).0;
        *route = Some(found.ok().filter(|_| speed_mps > 0.0).unwrap_or_default());
    }
    let Some(route) = route else { return false };
    walker::advance(terrain, motion, route, speed_mps * scene.elapsed_s, speed_mps);
    if route.is_empty() {
        motion.place.position = home;
    }
    route.is_empty()
}
