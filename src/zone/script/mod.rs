//! Scripts in a zone.
//!
//! A hook sees copies of what is in sight and changes nothing: it comes to an [`Upshot`], or fails and comes to
//! nothing. The zone then has the store commit what must last, and carries out the rest.

mod api;
pub mod areas;
mod biddings;
mod call;
mod json;
pub mod player;
mod timers;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::{Function, MultiValue, Value};
use tracing::{info, warn};

use self::api::Actor;
use self::biddings::deal_out;
pub use self::biddings::{hear, is_awaited};
use self::call::Call;
pub use self::call::Subject;
use super::Scene;
use super::combat::Combatant;
use crate::content::World;
use crate::content::scripts::{Fault, Sandbox};
use crate::model::{
    Attacker, Bid, CharacterId, Cue, Entity, EntityId, Event, Hook, Mind, Rate, Ration, TimerChange, Upshot,
};

/// Once a tick's scripts have taken this many, those that can wait do.
const TICK_STEPS: u32 = 500_000;
/// How long a hook that has gone over a budget is not run.
const REST_MS: u64 = 5000;
/// For one that has run out of time, and so held up its whole thread.
const LONG_REST_MS: u64 = 60_000;
const LOGGED: Rate = Rate::new(30, 60);

/// A zone's machine, which is made when a hook first runs.
pub struct Interpreter {
    world: Arc<World>,
    state: RefCell<State>,
}

/// A hook and its key, for one player or for NPCs. With neither, it is the hook for anybody.
type Runner = (Hook, Option<Arc<str>>, Option<EntityId>);

#[derive(Default)]
struct State {
    sandbox: Option<Sandbox>,
    /// Until when each rests.
    resting: BTreeMap<Runner, u64>,
    /// The last tick in which any ran, and its steps.
    steps: (u64, u32),
    prints: Ration,
    faults: Ration,
}

impl Interpreter {
    pub fn new(world: Arc<World>) -> Self {
        Self { world, state: RefCell::default() }
    }

    pub fn sleep(&mut self) {
        self.state.get_mut().sandbox = None;
    }

    pub fn is_weary(&self, tick: u64) -> bool {
        matches!(self.state.borrow().steps, (last, steps) if last == tick && steps >= TICK_STEPS)
    }

    /// Also returns any number that a hook on damage gave. `None` if it failed, which has been logged.
    pub fn run(
        &self,
        cue: &Cue,
        subject: Subject<'_>,
        seed: u64,
        scene: &Scene<'_>,
    ) -> Option<(Upshot, Option<f64>)> {
        let (State { sandbox: held, resting, steps, prints, faults }, now_ms) =
            (&mut *self.state.borrow_mut(), scene.now_ms);
        let (me, mut amount) = (subject.entity, None);
        let (zone, entity) = (|| self.world.zone_name(scene.zone), &*me.look.name);
        let mut log = |Fault { file, line, message }| {
            if faults.take(LOGGED, now_ms) {
                warn!(zone = zone(), entity, file, line, error = message, "a script failed");
            }
        };
        let runner = (cue.hook, Some(cue.key.clone()), me.is_player().then_some(me.id));
        resting.retain(|_, until_ms| now_ms < *until_ms);
        // A transaction that no command began comes only once, so it is never passed over.
        let may_rest = subject.kit.is_none() || player::asked_by(cue.hook).is_some();
        if may_rest && [&runner, &(cue.hook, None, None)].iter().any(|it| resting.contains_key(it)) {
            return None;
        } else if held.is_none() {
            let (sandbox, mut faults) = Sandbox::open(&self.world.scripts, false);
            *held = faults.pop().map_or(Ok(sandbox), Err).map_err(&mut log).ok();
        }
        let sandbox = held.as_ref()?;
        sandbox.lua.set_app_data(Call::new(cue, subject, self.world.clone(), scene));
        let outcome = sandbox.run((cue.hook, &cue.key), (seed, now_ms), |function| {
            invoke(function, cue, me.id, &mut amount, sandbox, scene)
        });
        let call = sandbox.lua.remove_app_data::<Call>().expect("it was set above");

        for ((file, line), text) in sandbox.take_prints().into_iter().filter(|_| prints.take(LOGGED, now_ms))
        {
            info!(zone = zone(), entity, file, line, text, "script");
        }
        let (taken, is_over) = sandbox.spent();
        *steps = (scene.tick, if steps.0 == scene.tick { steps.1.saturating_add(taken) } else { taken });
        if taken > TICK_STEPS {
            resting.insert((cue.hook, None, None), now_ms + LONG_REST_MS);
        } else if is_over {
            resting.insert(runner, now_ms + REST_MS);
        }
        held.take_if(|sandbox| is_over && sandbox.is_cluttered());
        outcome.map_err(log).ok().map(|()| (call.upshot, amount))
    }
}

fn invoke(
    function: &Function,
    cue: &Cue,
    me: EntityId,
    amount: &mut Option<f64>,
    Sandbox { lua, .. }: &Sandbox,
    scene: &Scene<'_>,
) -> mlua::Result<()> {
    let actor = |id: Option<EntityId>| {
        id.map_or(Ok(Value::Nil), |id| lua.create_userdata(Actor(id)).map(Value::UserData))
    };
    let mut arguments = vec![actor(Some(me))?];
    let is_damage = matches!(cue.hook, Hook::Damage | Hook::PlayerDamage);
    if is_damage || matches!(cue.hook, Hook::Talk | Hook::Death | Hook::PlayerDeath) {
        arguments.push(actor(cue.other.filter(|id| scene.sight.find(*id).is_some()))?);
    }
    arguments.push(amount.map_or_else(|| json::to_lua(cue.value.as_ref(), lua), |it| Ok(Value::Number(it)))?);
    match function.call(MultiValue::from_vec(arguments))? {
        Value::Nil => {}
        _ if !is_damage => {}
        returned => {
            let number = lua.unpack::<f64>(returned).ok().filter(|number| number.is_finite());
            *amount = Some(
                number
                    .ok_or_else(|| mlua::Error::runtime("a hook on damage returns a number, or nothing"))?,
            );
        }
    }
    Ok(())
}

/// Runs a hook that can store nothing, if there is one.
pub fn react(me: &mut Combatant<'_>, cue: &Cue, scene: &mut Scene<'_>) -> Option<f64> {
    let (upshot, amount) = run_reaction(me, cue, scene)?;
    deal_out(upshot.bids, me.entity.id, &mut me.fighter.mind, scene);
    amount
}

/// Runs an NPC's `on.death`. Returns the changes to players' timers, which are stored with the kill, so that what
/// they pay is paid once through any crash or logout.
pub fn react_to_death(
    me: &mut Combatant<'_>,
    cue: &Cue,
    scene: &mut Scene<'_>,
) -> Vec<(CharacterId, TimerChange)> {
    let mut timers = Vec::new();
    let mut others = Vec::new();
    for (target, bid) in run_reaction(me, cue, scene).map(|(upshot, _)| upshot.bids).unwrap_or_default() {
        match (target.and_then(|id| scene.sight.find(id)?.character()), bid) {
            (Some(character), Bid::Time(change)) => timers.push((character, change)),
            (_, bid) => others.push((target, bid)),
        }
    }
    deal_out(others, me.entity.id, &mut me.fighter.mind, scene);
    timers
}

/// Keeps the data that the hook sets, and leaves its bids to the caller.
fn run_reaction(me: &mut Combatant<'_>, cue: &Cue, scene: &mut Scene<'_>) -> Option<(Upshot, Option<f64>)> {
    if !scene.world.scripts.has(cue.hook, &cue.key) {
        return None;
    }
    let mind = &mut me.fighter.mind;
    let subject = Subject { entity: me.entity, mind, kit: None, timer: None };
    let (mut upshot, amount) = scene.scripts.run(cue, subject, scene.rng.u64(..), scene)?;
    for (key, value) in std::mem::take(&mut upshot.amendment.notes) {
        mind.notes.remove(&key);
        mind.notes.extend(value.map(|value| (key, value)));
    }
    me.enforce_rules(&mut upshot.bids, scene);
    Some((upshot, amount))
}

/// What a blow comes to once scripts have had their say.
pub fn damage(me: &mut Combatant<'_>, by: Attacker, amount: u32, scene: &mut Scene<'_>) -> u32 {
    if scene.world.scripts.is_empty() {
        return amount;
    }
    let cue = if me.character.is_some() {
        Cue::new(Hook::PlayerDamage, "")
    } else {
        Cue::new(Hook::Damage, &*me.entity.look.archetype.id)
    };
    let cue = Cue { other: Some(by.id), value: Some(amount.to_string().into()), ..cue };
    react(me, &cue, scene).map_or(amount, |amount| amount.round() as u32)
}

/// Whether [`obey`] or [`due_timers`] may have anything to do.
pub fn has_business(entity: &Entity, mind: &Mind, scene: &Scene<'_>) -> bool {
    !mind.agenda.is_empty()
        || mind.timers.next_due(scene.now_ms, scene.now_ms).is_some()
        || scene.heard.biddings.contains_key(&Some(entity.id))
}

/// Carries out the bids that mean the same to a player and an NPC, and returns the others.
pub fn obey(me: &mut Combatant<'_>, scene: &mut Scene<'_>) -> Vec<Bid> {
    let bids = take_bids(me, scene);
    carry_out(bids, me, scene)
}

/// The bids of the entity's own hooks, and then those of others'.
fn take_bids(me: &mut Combatant<'_>, scene: &mut Scene<'_>) -> Vec<Bid> {
    let mind = &mut me.fighter.mind;
    let mut bids = std::mem::take(&mut mind.agenda);
    bids.append(&mut hear(Some(me.entity.id), &mut mind.obeyed, scene));
    bids
}

fn carry_out(mut bids: Vec<Bid>, me: &mut Combatant<'_>, scene: &Scene<'_>) -> Vec<Bid> {
    let is_alive = !me.entity.is_dead() && !super::combat::is_down(me.entity, scene.world);
    bids.retain(|bid| {
        match bid {
            Bid::Say(text) => me.entity.events.push((scene.now_ms, Event::Said(text.clone()))),
            Bid::Afflict(..) | Bid::Restore(..) if !is_alive => {}
            Bid::Afflict(effect, source) => me.afflict_by_script(effect, *source, scene),
            Bid::Restore(name, amount) => {
                me.entity.set_resource(name, me.entity.resource(name).saturating_add(*amount))
            }
            Bid::Time(change) if me.character.is_none() => me.fighter.mind.timers.apply(change),
            _ => return true,
        }
        false
    });
    bids
}

/// Takes an NPC's timers that are due.
pub fn due_timers(mind: &mut Mind, now_ms: u64) -> Vec<Cue> {
    let mut cues = Vec::new();
    while let Some(timer) = mind.timers.next_due(now_ms, now_ms).cloned() {
        mind.timers.remove(&timer);
        cues.push(Cue { value: timer.value, ..Cue::new(Hook::Timer, timer.name) });
    }
    cues
}
