//! Enforces the step, time and memory budgets of each run of a script.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use mlua::{Error, Lua, Value, VmState};

use super::fault::{
    Fault, LIBRARY_CHUNK, Location, cause, current_location, message_of, own_location, stack,
    without_library_location,
};

/// The step budget of one hook. A step is a call, a return, a turn of a loop, or a long run of operations with none
/// of those. Counting steps rather than time keeps a replay exact.
pub const HOOK_STEPS: u32 = 100_000;
pub const LOAD_STEPS: u32 = 2_000_000;
/// The time limit of a run. A run reaches it by spending its steps on huge strings or tables, or if the machine stalls.
/// This is the only place where the simulation reads a real clock.
const MAX_TIME: Duration = Duration::from_secs(1);
const MAX_MEMORY_MIB: usize = 16;
/// The VM's own memory limit. Garbage counts towards it, and one allocation can reach it between two steps.
pub const HARD_MEMORY_BYTES: usize = (2 * MAX_MEMORY_MIB) << 20;
/// The error that Luau raises when an allocation fails.
const ALLOCATION_FAILED: &str = "not enough memory";

#[derive(Default)]
pub struct HookLimiter {
    /// The steps taken, and the budget.
    steps: Cell<(u32, u32)>,
    began: Cell<Option<Instant>>,
    /// Why the run was stopped. Once it is set, every step fails, so that `pcall` cannot carry on.
    stop: RefCell<Option<Fault>>,
}

impl HookLimiter {
    pub fn start(&self, max_steps: u32, is_timed: bool) {
        self.steps.set((0, max_steps));
        self.began.set(is_timed.then(Instant::now));
        self.stop.take();
    }

    pub fn step(&self, lua: &Lua) -> mlua::Result<VmState> {
        let (steps, max_steps) = self.steps.get();
        self.steps.set((steps.saturating_add(1), max_steps));
        let is_full = || lua.used_memory() > MAX_MEMORY_MIB << 20;
        let message = if self.stop.borrow().is_some() {
            return Err(Error::runtime("it has been stopped"));
        } else if steps >= max_steps {
            format!("it was stopped after {max_steps} steps; does it loop for ever?")
        } else if self.began.get().is_some_and(|began| began.elapsed() > MAX_TIME) {
            self.steps.set((u32::MAX, max_steps));
            format!("it was stopped after {MAX_TIME:?}")
        } else if is_full() && (lua.gc_collect().is_err() || is_full()) {
            out_of_memory()
        } else {
            return Ok(VmState::Continue);
        };
        Err(self.stop_here(lua, message))
    }

    /// Stops the run, in a way that `pcall` cannot undo.
    pub fn stop_here(&self, lua: &Lua, message: String) -> Error {
        let (file, line) = current_location(lua).unwrap_or_default();
        self.stop.borrow_mut().get_or_insert(Fault {
            file,
            line,
            message: message.clone(),
            stack: stack(lua),
        });
        Error::runtime(message)
    }

    /// Returns what `pcall` gives for an error, and is called where the error was raised. An error of the server's
    /// becomes text that starts with the script's file and line, like one of Luau's. Running out of memory stops the run.
    pub fn catch(&self, lua: &Lua, raised: Value) -> mlua::Result<Value> {
        let text = match &raised {
            Value::Error(error) if matches!(cause(error), Error::MemoryError(_)) => {
                return Err(self.stop_here(lua, out_of_memory()));
            }
            Value::String(text) if *text == ALLOCATION_FAILED => {
                return Err(self.stop_here(lua, out_of_memory()));
            }
            Value::Error(error) => message_of(error),
            Value::String(text) if text.as_bytes().starts_with(LIBRARY_CHUNK.as_bytes()) => {
                without_library_location(&text.to_string_lossy()).to_owned()
            }
            _ => return Ok(raised),
        };
        let located = match current_location(lua) {
            Some((file, line)) if own_location(&text).is_none() => format!("{file}:{line}: {text}"),
            _ => text,
        };
        lua.create_string(located).map(Value::String)
    }

    /// The steps of the last run. A run that ran out of time counts as `u32::MAX`.
    pub fn steps(&self) -> u32 {
        self.steps.get().0
    }

    /// Whether the last run went over a budget.
    pub fn has_stopped(&self) -> bool {
        self.stop.borrow().is_some()
    }

    /// Turns a run's error, or an exceeded budget, into a [`Fault`]. `start` is where the script begins, and is used
    /// for an error with no location.
    pub fn check_outcome<T>(&self, outcome: mlua::Result<T>, start: &Location) -> Result<T, Fault> {
        if let Err(error) = &outcome
            && matches!(cause(error), Error::MemoryError(_))
        {
            self.stop.borrow_mut().get_or_insert(Fault::new(start.clone(), out_of_memory()));
        }
        self.stop.borrow().clone().map_or(Ok(()), Err)?;
        outcome.map_err(|error| Fault::from_error(&error, start))
    }
}

fn out_of_memory() -> String {
    format!("it was stopped for holding more than {MAX_MEMORY_MIB} MiB")
}
