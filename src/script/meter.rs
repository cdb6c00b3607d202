//! Enforces the step, time and memory budgets of each run of a script, and locates its errors.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use mlua::{Error, Lua, Value, VmState};

use super::freeze::CHANGED_VARIABLE;

/// The step budget of one hook. A step is a call, a return, a turn of a loop, or a long run of operations with none
/// of those. Counting steps rather than time keeps a replay exact.
pub const HOOK_STEPS: u32 = 100_000;
pub const LOAD_STEPS: u32 = 2_000_000;
/// The time limit of a run. A run reaches it by spending its steps on huge strings or tables, or if the host stalls.
/// This is the only place where the simulation reads a real clock.
const MAX_TIME: Duration = Duration::from_secs(1);
const MAX_MEMORY_MIB: usize = 16;
/// The VM's own memory limit. Garbage counts towards it, and one allocation can reach it between two steps.
pub const HARD_MEMORY_BYTES: usize = (2 * MAX_MEMORY_MIB) << 20;
/// The name that `library.luau` has in errors.
pub const LIBRARY_CHUNK: &str = "[library]";
/// The error that Luau raises when an allocation fails.
const ALLOCATION_FAILED: &str = "not enough memory";

/// A file, and a line of it.
pub type Location = (String, usize);

/// Why a script was stopped, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub file: String,
    pub line: usize,
    pub message: String,
}

#[derive(Default)]
pub struct Meter {
    /// The steps taken, and the budget.
    steps: Cell<(u32, u32)>,
    began: Cell<Option<Instant>>,
    /// Why the run was stopped. Once it is set, every step fails, so that `pcall` cannot carry on.
    stop: RefCell<Option<Fault>>,
}

impl Meter {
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

    fn stop_here(&self, lua: &Lua, message: String) -> Error {
        let (file, line) = current_location(lua).unwrap_or_default();
        self.stop.borrow_mut().get_or_insert(Fault { file, line, message: message.clone() });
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
            let (file, line) = start.clone();
            self.stop.borrow_mut().get_or_insert(Fault { file, line, message: out_of_memory() });
        }
        self.stop.borrow().clone().map_or(Ok(()), Err)?;
        outcome.map_err(|error| {
            let text = message_of(&error);
            let traced = || split_location(&error.to_string()).map(|(at, _)| at);
            let ((file, line), message) =
                own_location(&text).unwrap_or_else(|| (traced().unwrap_or(start.clone()), &text));
            Fault { file, line, message: explain(message) }
        })
    }
}

/// The innermost line of a script that is running.
pub fn current_location(lua: &Lua) -> Option<Location> {
    let at = |frame: &mlua::Debug<'_>| Some((frame.source().short_src?.into_owned(), frame.current_line()?));
    (0..)
        .map_while(|level| lua.inspect_stack(level, at))
        .flatten()
        .find(|(file, _)| file.starts_with("scripts/"))
}

/// Shortens an error message, and adds advice for the most common mistakes.
fn explain(message: &str) -> String {
    const NO_STATE: &str = "globals, libraries and all that the files made as they loaded are constant in a hook, \
        because each zone has its own copy. Keep state with an entity's `get` and `set`, or change a `table.clone`";
    const ADVICE: [(&str, &str); 6] = [
        ("bad argument `self`", "call a method with a colon, like `player:give(…)`"),
        ("of Actor", "marchland.luau lists the methods"),
        ("index Actor with", "an entity's fields can only be read, and marchland.luau lists them"),
        ("readonly table", NO_STATE),
        (CHANGED_VARIABLE, NO_STATE),
        ("no longer in sight", "an entity is good only during the hook that it was given to"),
    ];
    let advice =
        ADVICE.iter().find(|(sign, _)| message.contains(sign)).map(|(_, advice)| format!("; {advice}"));
    let message: String = message.chars().take(500).collect();
    advice.map_or(message.clone(), |advice| message.replace("Actor", "Entity") + &advice)
}

fn out_of_memory() -> String {
    format!("it was stopped for holding more than {MAX_MEMORY_MIB} MiB")
}

fn cause(error: &Error) -> &Error {
    if let Error::CallbackError { cause: inner, .. } = error { cause(inner) } else { error }
}

/// An error's message, without a traceback.
fn message_of(error: &Error) -> String {
    let text = match cause(error) {
        Error::RuntimeError(text) => text.clone(),
        other => other.to_string(),
    };
    without_library_location(text.split("\nstack traceback").next().unwrap_or_default()).to_owned()
}

/// Strips a leading location in `library.luau`, which means nothing to a script's author.
fn without_library_location(text: &str) -> &str {
    text.strip_prefix(LIBRARY_CHUNK)
        .and_then(|rest| rest.split_once(": "))
        .map_or(text, |(_, message)| message)
}

/// The location that a message starts with, and the rest of the message.
fn own_location(text: &str) -> Option<(Location, &str)> {
    split_location(text).filter(|_| text.starts_with("scripts/"))
}

/// The first `scripts/….luau:LINE` in `text`, and what follows it.
fn split_location(text: &str) -> Option<(Location, &str)> {
    let (before, rest) = text.split_once(".luau:")?;
    let stem = before.rsplit('\n').next().and_then(|line| line.get(line.find("scripts/")?..))?;
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let line = rest[..rest.len() - after.len()].parse().ok()?;
    Some(((format!("{stem}.luau"), line), after.trim_start_matches([':', ' '])))
}
