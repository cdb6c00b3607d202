//! Runs hooks against a host, and suspends those that go over a budget.

use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::{Error, Function, Lua, MultiValue};

use super::api::{self, handle};
use super::fault::{Fault, Location};
use super::hook_context::{HookContext, Subject};
use super::host::Host;
use super::{cache, json};
use crate::model::{Argument, EntityId, Hook, HookCall, HookOutput, InstanceTeleport};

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
    pub result: Result<HookOutput, Fault>,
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
    /// first argument. A run that is dropped for a missing read has no other output, and prints nothing.
    pub fn run(
        &mut self,
        hook_call: &HookCall,
        subject: Option<Subject<'_>>,
        seed: u64,
        host: impl Host,
    ) -> RunReport {
        if let Some((entry, subject)) = hook_call.instance_teleport().zip(subject) {
            return enter_instance(
                HookContext::new(hook_call, Some(subject), seed, host),
                subject.entity.id,
                entry,
            );
        }
        let now_ms = host.now_ms();
        self.suspensions.retain(|_, until_ms| now_ms < *until_ms);
        let sandbox = match cache::sandbox_for(host.world().scripts) {
            Ok(sandbox) => sandbox,
            Err(fault) => return RunReport { result: Err(fault), prints: Vec::new(), steps: 0 },
        };

        let lua = &sandbox.lua;
        let subject_id = subject.map(|subject| subject.entity.id);
        lua.set_app_data(HookContext::new(hook_call, subject, seed, host));
        let outcome = sandbox.run(hook_call.hook, &hook_call.key, seed, now_ms, |function| {
            call_handler(function, hook_call, subject_id, lua)
        });
        let context = lua.remove_app_data::<HookContext>().expect("the context was set above");
        if context.output.missing.is_some() {
            let output = context.into_dropped_output();
            return RunReport { result: Ok(output), prints: Vec::new(), steps: sandbox.steps() };
        }
        let report = RunReport {
            result: outcome.map(|()| context.into_output()),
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

/// Runs [`Hook::EnterInstance`], which has no Luau.
fn enter_instance(mut context: HookContext, player: EntityId, entry: &InstanceTeleport) -> RunReport {
    // The only error is that of a run which is dropped for a missing read.
    let output = match context.enter_instance(player, entry.clone()) {
        Ok(outcome) => HookOutput { instance_limit: outcome.err(), ..context.into_output() },
        Err(_) => context.into_dropped_output(),
    };
    RunReport { result: Ok(output), prints: Vec::new(), steps: 0 }
}

/// Calls one of a hook's functions, unless an earlier one has refused the action.
fn call_handler(
    function: &Function,
    hook_call: &HookCall,
    subject: Option<EntityId>,
    lua: &Lua,
) -> mlua::Result<()> {
    let context = lua.app_data_ref::<HookContext>().expect("the runner has set the context");
    if context.output.denial.is_some() {
        return Ok(());
    }
    let in_sight = |id: &EntityId| context.handle_in_sight(*id);
    let mut values = MultiValue::with_capacity(hook_call.arguments.len() + 1);
    if let Some(subject) = subject {
        values.push_back(lua.pack(handle::Entity(subject))?);
    }
    for argument in &hook_call.arguments {
        values.push_back(match argument {
            Argument::Entity(id) => lua.pack(in_sight(id))?,
            Argument::Entities(ids) => lua.pack(Vec::from_iter(ids.iter().filter_map(in_sight)))?,
            Argument::Value(value) => json::to_lua(value.as_ref(), lua)?,
            Argument::InstanceTeleport(_) => unreachable!("no script handles that hook"),
        });
    }
    if let Some(result) = &context.output.result {
        values.pop_back();
        values.push_back(json::to_lua(Some(result), lua)?);
    }
    drop(context);
    let returned = function.call(values)?;
    let mut context = lua.app_data_mut::<HookContext>().expect("the runner has set the context");
    api::record_result(&mut context, returned).map_err(Error::runtime)
}
