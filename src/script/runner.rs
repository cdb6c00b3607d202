//! Runs hooks against a host, and suspends those that go over a budget.

use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::{Error, Function, Lua, MultiValue, Value};

use super::api::{self, Arguments, handle};
use super::fault::{Fault, Location};
use super::hook_context::{HookContext, Subject};
use super::host::Host;
use super::{cache, json};
use crate::model::{EntityId, Hook, HookCall, HookOutput, Json};

/// How long a hook that has gone over a budget is suspended.
const SUSPENSION_MS: u64 = 5000;
/// How long a hook is suspended if it has run out of time, and so held up its whole thread.
const TIMEOUT_SUSPENSION_MS: u64 = 60_000;

/// Runs the hooks of one version of a world's scripts. The sandbox belongs to the thread, and not to the runner.
#[derive(Default)]
pub struct HookRunner {
    /// When each suspension ends.
    suspensions: BTreeMap<Suspension, u64>,
}

/// The calls that a suspension applies to.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Suspension {
    /// Every call of a hook.
    Hook(Hook),
    /// The calls of a hook with one key, either for one player or for everything that is not a player.
    Key { hook: Hook, key: Arc<str>, player: Option<EntityId> },
}

impl Suspension {
    fn of_key(hook_call: &HookCall, subject: Option<Subject<'_>>) -> Self {
        let player = subject.map(|subject| subject.entity).filter(|entity| entity.is_player());
        Self::Key { hook: hook_call.hook, key: hook_call.key.clone(), player: player.map(|player| player.id) }
    }
}

/// What one run of a hook produced and cost.
pub struct RunReport {
    /// The hook's output, and any number that a damage hook returned.
    pub result: Result<(HookOutput, Option<f64>), Fault>,
    /// What the hook printed, even if it then failed.
    pub prints: Vec<(Location, String)>,
    /// The steps taken. A run that ran out of time counts as `u32::MAX`.
    pub steps: u32,
}

impl HookRunner {
    /// Whether the hook has lately gone over a budget. The caller decides whether the call may be skipped.
    pub fn is_suspended(&self, hook_call: &HookCall, subject: Option<Subject<'_>>, now_ms: u64) -> bool {
        let is_in_force =
            |suspension| self.suspensions.get(&suspension).is_some_and(|until_ms| now_ms < *until_ms);
        is_in_force(Suspension::Hook(hook_call.hook)) || is_in_force(Suspension::of_key(hook_call, subject))
    }

    /// Runs a hook, with random numbers from `seed`. The hook's functions get the subject, if there is one, as their
    /// first argument.
    pub fn run(
        &mut self,
        hook_call: &HookCall,
        subject: Option<Subject<'_>>,
        seed: u64,
        host: impl Host,
    ) -> RunReport {
        let now_ms = host.now_ms();
        self.suspensions.retain(|_, until_ms| now_ms < *until_ms);
        let sandbox = match cache::sandbox_for(host.world().scripts) {
            Ok(sandbox) => sandbox,
            Err(fault) => return RunReport { result: Err(fault), prints: Vec::new(), steps: 0 },
        };

        let lua = &sandbox.lua;
        let mut invocation = Invocation::new(hook_call, subject, &host);
        lua.set_app_data(HookContext::new(hook_call, subject, host));
        let outcome = sandbox
            .run(hook_call.hook, &hook_call.key, seed, now_ms, |function| invocation.call(function, lua));
        let context = lua.remove_app_data::<HookContext>().expect("the context was set above");
        let report = RunReport {
            result: outcome.map(|()| (context.output, invocation.amount)),
            prints: sandbox.take_prints(),
            steps: sandbox.steps(),
        };

        if sandbox.has_timed_out() {
            self.suspensions.insert(Suspension::Hook(hook_call.hook), now_ms + TIMEOUT_SUSPENSION_MS);
        } else if sandbox.is_over_budget() {
            self.suspensions.insert(Suspension::of_key(hook_call, subject), now_ms + SUSPENSION_MS);
        }
        if sandbox.is_over_budget() {
            sandbox.collect_if_low_on_memory();
        }
        report
    }
}

/// The arguments that each of a hook's functions is called with.
struct Invocation<'a> {
    arguments: Arguments,
    subject: Option<EntityId>,
    /// The call's other entity, if the host can see it.
    other: Option<EntityId>,
    value: Option<&'a Json>,
    /// The last number that a damage function returned. The next function gets it in place of `value`.
    amount: Option<f64>,
}

impl<'a> Invocation<'a> {
    fn new(hook_call: &'a HookCall, subject: Option<Subject<'_>>, host: &impl Host) -> Self {
        let is_in_sight = |id: &EntityId| host.surroundings().is_some_and(|it| it.find(*id).is_some());
        Self {
            arguments: api::declaration_of(hook_call.hook).arguments,
            subject: subject.map(|subject| subject.entity.id),
            other: hook_call.other.filter(is_in_sight),
            value: hook_call.value.as_ref(),
            amount: None,
        }
    }

    fn call(&mut self, function: &Function, lua: &Lua) -> mlua::Result<()> {
        let mut values = MultiValue::with_capacity(3);
        if let Some(subject) = self.subject {
            values.push_back(lua.pack(handle::Entity(subject))?);
        }
        match self.arguments {
            Arguments::Value => {}
            Arguments::OtherAndValue | Arguments::AttackerAndAmount => {
                values.push_back(lua.pack(self.other.map(handle::Entity))?)
            }
        }
        values.push_back(match self.amount {
            Some(amount) => Value::Number(amount),
            None => json::to_lua(self.value, lua)?,
        });

        let returned: Value = function.call(values)?;
        if self.arguments == Arguments::AttackerAndAmount && !returned.is_nil() {
            let Some(amount) = lua.unpack::<f64>(returned).ok().filter(|amount| amount.is_finite()) else {
                return Err(Error::runtime("a hook on damage returns a number, or nothing"));
            };
            self.amount = Some(amount);
        }
        Ok(())
    }
}
