//! Runs hooks in the zone's sandbox, within a budget for each tick.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::{Function, MultiValue, Value};
use tracing::{info, warn};

use super::api::EntityRef;
use super::hook_context::{HookContext, Subject};
use super::{json, player_hooks};
use crate::content::World;
use crate::model::{EntityId, Hook, HookCall, HookOutput, Rate, RateLimiter};
use crate::script::{Fault, Sandbox};
use crate::zone::TickContext;

/// Once a tick's scripts have taken this many steps, the hooks that can wait are put off.
const TICK_STEPS: u32 = 500_000;
/// How long a hook that has gone over a budget is suspended.
const SUSPENSION_MS: u64 = 5000;
/// How long a hook is suspended if it has run out of time, and so held up its whole thread.
const LONG_SUSPENSION_MS: u64 = 60_000;
const LOG_RATE: Rate = Rate::new(30, 60);

/// Runs a zone's hooks in a sandbox, which is created when a hook first runs.
pub struct ScriptRunner {
    world: Arc<World>,
    state: RefCell<State>,
}

/// What can be suspended: a hook and its key, for one player or for all NPCs. With no key and no player, the hook
/// is suspended for everybody.
type SuspensionKey = (Hook, Option<Arc<str>>, Option<EntityId>);

#[derive(Default)]
struct State {
    sandbox: Option<Sandbox>,
    /// When each suspension ends.
    suspended: BTreeMap<SuspensionKey, u64>,
    /// The last tick in which a hook ran, and the steps taken in that tick.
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

    /// Runs a hook. Returns its output and any number that a damage hook returned; `None` if the hook is suspended
    /// or has failed. A failure is logged.
    pub fn run(
        &self,
        hook_call: &HookCall,
        subject: Subject<'_>,
        seed: u64,
        context: &TickContext<'_>,
    ) -> Option<(HookOutput, Option<f64>)> {
        let State { sandbox: held, suspended, steps, prints, faults } = &mut *self.state.borrow_mut();
        let now_ms = context.now_ms;
        let me = subject.entity;
        let mut amount = None;
        let zone = || self.world.zones.name(context.zone);
        let entity = &*me.look.name;
        let mut log = |Fault { file, line, message }| {
            if faults.take(LOG_RATE, now_ms) {
                warn!(zone = zone(), entity, file, line, error = message, "a script failed");
            }
        };
        let suspension_key = (hook_call.hook, Some(hook_call.key.clone()), me.is_player().then_some(me.id));
        suspended.retain(|_, until_ms| now_ms < *until_ms);
        // A transaction that no command began comes only once, so it is never skipped.
        let may_skip = subject.state.is_none() || player_hooks::requesting_action(hook_call.hook).is_some();
        if may_skip
            && [&suspension_key, &(hook_call.hook, None, None)].iter().any(|it| suspended.contains_key(it))
        {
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

        for ((file, line), text) in
            sandbox.take_prints().into_iter().filter(|_| prints.take(LOG_RATE, now_ms))
        {
            info!(zone = zone(), entity, file, line, text, "script");
        }
        let (taken, is_over) = sandbox.spent();
        *steps = (context.tick, if steps.0 == context.tick { steps.1.saturating_add(taken) } else { taken });
        if taken > TICK_STEPS {
            suspended.insert((hook_call.hook, None, None), now_ms + LONG_SUSPENSION_MS);
        } else if is_over {
            suspended.insert(suspension_key, now_ms + SUSPENSION_MS);
        }
        held.take_if(|sandbox| is_over && sandbox.is_cluttered());
        outcome.map_err(log).ok().map(|()| (call.output, amount))
    }
}

/// Calls one of a hook's functions. `amount` carries the damage from one damage function to the next.
fn invoke(
    function: &Function,
    hook_call: &HookCall,
    me: EntityId,
    amount: &mut Option<f64>,
    Sandbox { lua, .. }: &Sandbox,
    context: &TickContext<'_>,
) -> mlua::Result<()> {
    let to_handle = |id: Option<EntityId>| {
        id.map_or(Ok(Value::Nil), |id| lua.create_userdata(EntityRef(id)).map(Value::UserData))
    };
    let mut arguments = vec![to_handle(Some(me))?];
    let is_damage = matches!(hook_call.hook, Hook::Damage | Hook::PlayerDamage);
    if is_damage || matches!(hook_call.hook, Hook::Talk | Hook::Death | Hook::PlayerDeath) {
        arguments.push(to_handle(hook_call.other.filter(|id| context.ghosts.find(*id).is_some()))?);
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
