//! Scripts in a zone.
//!
//! A hook sees copies of what is in sight and changes nothing: it comes to an [`HookOutput`], or fails and comes to
//! nothing. The zone then has the store commit what must last, and carries out the rest.

mod api;
pub mod areas;
mod call;
mod json;
pub mod player;
mod remote_effects;
mod timers;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::{Function, MultiValue, Value};
use tracing::{info, warn};

use self::api::EntityRef;
use self::call::HookContext;
pub use self::call::Subject;
use self::remote_effects::route_effects;
pub use self::remote_effects::{is_awaited, receive_effects};
use super::TickContext;
use super::combat::Combatant;
use crate::content::World;
use crate::content::scripts::{Fault, Sandbox};
use crate::model::{
    Attacker, CharacterId, Entity, EntityId, Event, Hook, HookCall, HookOutput, Rate, RateLimiter,
    ScriptEffect, ScriptState, TimerChange,
};

/// Once a tick's scripts have taken this many, those that can wait do.
const TICK_STEPS: u32 = 500_000;
/// How long a hook that has gone over a budget is not run.
const REST_MS: u64 = 5000;
/// For one that has run out of time, and so held up its whole thread.
const LONG_REST_MS: u64 = 60_000;
const LOGGED: Rate = Rate::new(30, 60);

/// A zone's machine, which is made when a hook first runs.
pub struct ScriptRunner {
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
    prints: RateLimiter,
    faults: RateLimiter,
}

impl ScriptRunner {
    pub fn new(world: Arc<World>) -> Self {
        Self { world, state: RefCell::default() }
    }

    pub fn sleep(&mut self) {
        self.state.get_mut().sandbox = None;
    }

    pub fn is_over_budget(&self, tick: u64) -> bool {
        matches!(self.state.borrow().steps, (last, steps) if last == tick && steps >= TICK_STEPS)
    }

    /// Also returns any number that a hook on damage gave. `None` if it failed, which has been logged.
    pub fn run(
        &self,
        hook_call: &HookCall,
        subject: Subject<'_>,
        seed: u64,
        context: &TickContext<'_>,
    ) -> Option<(HookOutput, Option<f64>)> {
        let (State { sandbox: held, resting, steps, prints, faults }, now_ms) =
            (&mut *self.state.borrow_mut(), context.now_ms);
        let (me, mut amount) = (subject.entity, None);
        let (zone, entity) = (|| self.world.zone_name(context.zone), &*me.look.name);
        let mut log = |Fault { file, line, message }| {
            if faults.take(LOGGED, now_ms) {
                warn!(zone = zone(), entity, file, line, error = message, "a script failed");
            }
        };
        let runner = (hook_call.hook, Some(hook_call.key.clone()), me.is_player().then_some(me.id));
        resting.retain(|_, until_ms| now_ms < *until_ms);
        // A transaction that no command began comes only once, so it is never passed over.
        let may_rest = subject.state.is_none() || player::asked_by(hook_call.hook).is_some();
        if may_rest && [&runner, &(hook_call.hook, None, None)].iter().any(|it| resting.contains_key(it)) {
            return None;
        } else if held.is_none() {
            let (sandbox, mut faults) = Sandbox::open(&self.world.scripts, false);
            *held = faults.pop().map_or(Ok(sandbox), Err).map_err(&mut log).ok();
        }
        let sandbox = held.as_ref()?;
        sandbox.lua.set_app_data(HookContext::new(hook_call, subject, self.world.clone(), context));
        let outcome = sandbox.run((hook_call.hook, &hook_call.key), (seed, now_ms), |function| {
            invoke(function, hook_call, me.id, &mut amount, sandbox, context)
        });
        let call = sandbox.lua.remove_app_data::<HookContext>().expect("it was set above");

        for ((file, line), text) in sandbox.take_prints().into_iter().filter(|_| prints.take(LOGGED, now_ms))
        {
            info!(zone = zone(), entity, file, line, text, "script");
        }
        let (taken, is_over) = sandbox.spent();
        *steps = (context.tick, if steps.0 == context.tick { steps.1.saturating_add(taken) } else { taken });
        if taken > TICK_STEPS {
            resting.insert((hook_call.hook, None, None), now_ms + LONG_REST_MS);
        } else if is_over {
            resting.insert(runner, now_ms + REST_MS);
        }
        held.take_if(|sandbox| is_over && sandbox.is_cluttered());
        outcome.map_err(log).ok().map(|()| (call.output, amount))
    }
}

fn invoke(
    function: &Function,
    hook_call: &HookCall,
    me: EntityId,
    amount: &mut Option<f64>,
    Sandbox { lua, .. }: &Sandbox,
    context: &TickContext<'_>,
) -> mlua::Result<()> {
    let actor = |id: Option<EntityId>| {
        id.map_or(Ok(Value::Nil), |id| lua.create_userdata(EntityRef(id)).map(Value::UserData))
    };
    let mut arguments = vec![actor(Some(me))?];
    let is_damage = matches!(hook_call.hook, Hook::Damage | Hook::PlayerDamage);
    if is_damage || matches!(hook_call.hook, Hook::Talk | Hook::Death | Hook::PlayerDeath) {
        arguments.push(actor(hook_call.other.filter(|id| context.ghosts.find(*id).is_some()))?);
    }
    arguments.push(
        amount.map_or_else(|| json::to_lua(hook_call.value.as_ref(), lua), |it| Ok(Value::Number(it)))?,
    );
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
pub fn react(me: &mut Combatant<'_>, hook_call: &HookCall, context: &mut TickContext<'_>) -> Option<f64> {
    let (output, amount) = run_reaction(me, hook_call, context)?;
    route_effects(output.script_effects, me.entity.id, &mut me.fighter.script_state, context);
    amount
}

/// Runs an NPC's `on.death`. Returns the changes to players' timers, which are stored with the kill, so that what
/// they pay is paid once through any crash or logout.
pub fn react_to_death(
    me: &mut Combatant<'_>,
    hook_call: &HookCall,
    context: &mut TickContext<'_>,
) -> Vec<(CharacterId, TimerChange)> {
    let mut timers = Vec::new();
    let mut others = Vec::new();
    for (target, script_effect) in
        run_reaction(me, hook_call, context).map(|(output, _)| output.script_effects).unwrap_or_default()
    {
        match (target.and_then(|id| context.ghosts.find(id)?.character()), script_effect) {
            (Some(character), ScriptEffect::Time(change)) => timers.push((character, change)),
            (_, script_effect) => others.push((target, script_effect)),
        }
    }
    route_effects(others, me.entity.id, &mut me.fighter.script_state, context);
    timers
}

/// Keeps the data that the hook sets, and leaves its script effects to the caller.
fn run_reaction(
    me: &mut Combatant<'_>,
    hook_call: &HookCall,
    context: &mut TickContext<'_>,
) -> Option<(HookOutput, Option<f64>)> {
    if !context.world.scripts.has(hook_call.hook, &hook_call.key) {
        return None;
    }
    let script_state = &mut me.fighter.script_state;
    let subject = Subject { entity: me.entity, script_state, state: None, timer: None };
    let (mut output, amount) = context.scripts.run(hook_call, subject, context.rng.u64(..), context)?;
    for (key, value) in std::mem::take(&mut output.update.notes) {
        script_state.notes.remove(&key);
        script_state.notes.extend(value.map(|value| (key, value)));
    }
    me.enforce_rules(&mut output.script_effects, context);
    Some((output, amount))
}

/// What a blow comes to once scripts have had their say.
pub fn damage(me: &mut Combatant<'_>, by: Attacker, amount: u32, context: &mut TickContext<'_>) -> u32 {
    if context.world.scripts.is_empty() {
        return amount;
    }
    let hook_call = if me.character.is_some() {
        HookCall::new(Hook::PlayerDamage, "")
    } else {
        HookCall::new(Hook::Damage, &*me.entity.look.archetype.id)
    };
    let hook_call = HookCall { other: Some(by.id), value: Some(amount.to_string().into()), ..hook_call };
    react(me, &hook_call, context).map_or(amount, |amount| amount.round() as u32)
}

/// Whether [`apply_effects`] or [`due_timers`] may have anything to do.
pub fn has_pending_work(entity: &Entity, script_state: &ScriptState, context: &TickContext<'_>) -> bool {
    !script_state.pending_effects.is_empty()
        || script_state.timers.next_due(context.now_ms, context.now_ms).is_some()
        || context.incoming.remote_effects.contains_key(&Some(entity.id))
}

/// Carries out the script effects that mean the same to a player and an NPC, and returns the others.
pub fn apply_effects(me: &mut Combatant<'_>, context: &mut TickContext<'_>) -> Vec<ScriptEffect> {
    let script_effects = take_script_effects(me, context);
    carry_out(script_effects, me, context)
}

/// The script effects of the entity's own hooks, and then those of others'.
fn take_script_effects(me: &mut Combatant<'_>, context: &mut TickContext<'_>) -> Vec<ScriptEffect> {
    let script_state = &mut me.fighter.script_state;
    let mut script_effects = std::mem::take(&mut script_state.pending_effects);
    script_effects.append(&mut receive_effects(
        Some(me.entity.id),
        &mut script_state.applied_effects,
        context,
    ));
    script_effects
}

fn carry_out(
    mut script_effects: Vec<ScriptEffect>,
    me: &mut Combatant<'_>,
    context: &TickContext<'_>,
) -> Vec<ScriptEffect> {
    let is_alive = !me.entity.is_dead() && !super::combat::is_down(me.entity, context.world);
    script_effects.retain(|script_effect| {
        match script_effect {
            ScriptEffect::Say(text) => me.entity.events.push((context.now_ms, Event::Said(text.clone()))),
            ScriptEffect::Afflict(..) | ScriptEffect::Restore(..) if !is_alive => {}
            ScriptEffect::Afflict(effect, source) => me.afflict_by_script(effect, *source, context),
            ScriptEffect::Restore(name, amount) => {
                me.entity.set_resource(name, me.entity.resource(name).saturating_add(*amount))
            }
            ScriptEffect::Time(change) if me.character.is_none() => {
                me.fighter.script_state.timers.apply(change)
            }
            _ => return true,
        }
        false
    });
    script_effects
}

/// Takes an NPC's timers that are due.
pub fn due_timers(script_state: &mut ScriptState, now_ms: u64) -> Vec<HookCall> {
    let mut hook_calls = Vec::new();
    while let Some(timer) = script_state.timers.next_due(now_ms, now_ms).cloned() {
        script_state.timers.remove(&timer);
        hook_calls.push(HookCall { value: timer.value, ..HookCall::new(Hook::Timer, timer.name) });
    }
    hook_calls
}
