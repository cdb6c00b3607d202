//! Runs a zone's hooks within a budget for each tick, and logs their prints and failures.

use std::cell::RefCell;
use std::sync::Arc;

use tracing::{info, warn};

use super::host::ZoneView;
use super::player_hooks;
use crate::content::World;
use crate::model::{HookCall, HookOutput, Rate, RateLimiter};
use crate::script::fault::Location;
use crate::script::{Fault, HookMode, HookRunner, RunReport, Subject, declaration_of};
use crate::zone::TickContext;

/// Once a tick's scripts have taken this many steps, the hooks that can wait are put off.
const TICK_STEPS: u32 = 500_000;
/// How many prints and failures wait for [`ScriptRunner::poll_log`].
const MAX_LOG_ENTRIES: usize = 32;
const LOG_RATE: Rate = Rate::new(30, 60);

pub enum ScriptLogEntry {
    Printed(Location, String),
    /// A failure, and the name of the hook's own entity.
    Failed(Fault, Arc<str>),
}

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
    print_limiter: RateLimiter,
    fault_limiter: RateLimiter,
    log: Vec<ScriptLogEntry>,
}

impl State {
    /// Prints fill at most half of the log, so that they cannot crowd out a failure.
    fn push_log(&mut self, entry: ScriptLogEntry) {
        let is_print = matches!(entry, ScriptLogEntry::Printed(..));
        if self.log.len() < if is_print { MAX_LOG_ENTRIES / 2 } else { MAX_LOG_ENTRIES } {
            self.log.push(entry);
        }
    }
}

impl ScriptRunner {
    pub fn new(world: Arc<World>) -> Self {
        Self { world, state: RefCell::default() }
    }

    /// Takes the first prints and failures since the last call, for a test or the console. The server's log has had them too.
    pub fn poll_log(&mut self) -> impl Iterator<Item = ScriptLogEntry> {
        self.state.get_mut().log.drain(..)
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
        let mut state = self.state.borrow_mut();
        let now_ms = context.now_ms;
        // A transaction that no command began comes only once, so it is never skipped.
        let is_transaction =
            subject.state.is_some() && declaration_of(hook_call.hook).mode == HookMode::Transaction;
        let may_skip = !is_transaction || player_hooks::awaiting_request(hook_call.hook).is_some();
        if may_skip && state.hook_runner.is_suspended(hook_call, Some(subject), now_ms) {
            return None;
        }
        let host = ZoneView::new(self.world.clone(), context);
        let RunReport { result, prints, steps } = state.hook_runner.run(hook_call, Some(subject), seed, host);

        state.steps = if state.tick == context.tick { state.steps.saturating_add(steps) } else { steps };
        state.tick = context.tick;

        let zone = || self.world.zones.name(context.zone);
        let entity = &*subject.entity.info.name;
        for ((file, line), text) in prints {
            if state.print_limiter.take(LOG_RATE, now_ms) {
                info!(zone = zone(), entity, file, line, text, "script");
            }
            state.push_log(ScriptLogEntry::Printed((file, line), text));
        }
        if let Err(Fault { file, line, message, .. }) = &result
            && state.fault_limiter.take(LOG_RATE, now_ms)
        {
            warn!(zone = zone(), entity, file, line, error = message, "a script failed");
        }
        result
            .map_err(|fault| state.push_log(ScriptLogEntry::Failed(fault, subject.entity.info.name.clone())))
            .ok()
    }
}
