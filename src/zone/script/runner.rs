//! Runs a zone's hooks within a budget for each tick, and logs their prints and failures.

use std::cell::RefCell;
use std::sync::Arc;

use super::host::ZoneView;
use super::player_hooks;
use crate::content::World;
use crate::model::{HookCall, HookOutput, ReadSet};
use crate::script::{HookMode, HookRunner, ScriptLog, ScriptLogEntry, Subject, mode_of};
use crate::zone::TickContext;

/// Once a tick's scripts have taken this many steps, the hooks that can wait are put off.
const TICK_STEPS: u32 = 500_000;

/// A zone's [`HookRunner`], with the zone's budget and limits on logging.
pub struct ScriptRunner {
    world: Arc<World>,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    hook_runner: HookRunner,
    /// The last tick in which a hook ran.
    tick: u64,
    /// The steps taken in that tick.
    steps: u32,
    log: ScriptLog,
}

impl ScriptRunner {
    pub fn new(world: Arc<World>) -> Self {
        Self { world, state: RefCell::default() }
    }

    /// Takes the first prints and failures since the last call, for a test or the console. The server's log has had them too.
    pub fn poll_log(&mut self) -> impl Iterator<Item = ScriptLogEntry> {
        self.state.get_mut().log.poll()
    }

    pub fn is_over_budget(&self, tick: u64) -> bool {
        let state = self.state.borrow();
        state.tick == tick && state.steps >= TICK_STEPS
    }

    /// Whether [`ScriptRunner::run`] would skip a hook, because the hook has lately gone over its budget.
    pub fn is_suspended(&self, hook_call: &HookCall, subject: Subject<'_>, now_ms: u64) -> bool {
        self.state.borrow().hook_runner.is_suspended(hook_call, Some(subject), now_ms)
    }

    /// Runs a hook. Returns `None` if the hook is suspended or has failed. A failure is logged.
    pub fn run(
        &self,
        hook_call: &HookCall,
        subject: Subject<'_>,
        seed: u64,
        context: &TickContext<'_>,
    ) -> Option<HookOutput> {
        self.run_with_reads(hook_call, subject, seed, None, context)
    }

    /// Like [`ScriptRunner::run`], for a transaction that has had shared state fetched.
    pub fn run_with_reads(
        &self,
        hook_call: &HookCall,
        subject: Subject<'_>,
        seed: u64,
        fetched: Option<&ReadSet>,
        context: &TickContext<'_>,
    ) -> Option<HookOutput> {
        let mut state = self.state.borrow_mut();
        let now_ms = context.now_ms;
        // A transaction that no command began comes only once, so it is never skipped.
        let is_transaction = subject.state.is_some() && mode_of(hook_call.hook) == HookMode::Transaction;
        let may_skip = !is_transaction || player_hooks::awaiting_request(hook_call.hook).is_some();
        if may_skip && state.hook_runner.is_suspended(hook_call, Some(subject), now_ms) {
            return None;
        }
        let host = ZoneView::new(self.world.clone(), fetched.cloned(), context);
        let report = state.hook_runner.run(hook_call, Some(subject), seed, host);
        state.steps =
            if state.tick == context.tick { state.steps.saturating_add(report.steps) } else { report.steps };
        state.tick = context.tick;
        state.log.record(
            &report,
            || Some(self.world.zones.name(context.zone)),
            &subject.entity.info.name,
            now_ms,
        );
        report.result.ok()
    }
}
