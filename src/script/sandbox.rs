//! A Luau VM that has run a world's scripts. It can reach no file, socket or clock, and its random numbers come from
//! the seed that it is given.

use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use mlua::{Function, Lua};

use super::fault::{Fault, Location};
use super::freeze::LoadedTableTracker;
use super::handlers::Handlers;
use super::hook_limits::{HARD_MEMORY_BYTES, HOOK_STEPS, LOAD_STEPS};
use super::library::{self, LibraryState, bind_method};
use super::modules::Modules;
use super::{API_FILE, Scripts, references};
use super::{Bytecode, Reference, WORLD_API_FILE};
use crate::model::Hook;

/// The time limit for loading all the files, which each thread runs again.
const MAX_LOAD_TIME: Duration = Duration::from_secs(5);

pub struct Sandbox {
    pub(super) lua: Lua,
    library: Rc<LibraryState>,
    handlers: Rc<Handlers>,
    /// The bytecode that the sandbox has run.
    bytecode: Arc<Bytecode>,
    modules: Rc<Modules>,
    references: Vec<Reference>,
}

impl Sandbox {
    /// Runs every file, in the order of their names, and freezes what they made. If any fault is returned, the
    /// sandbox lacks some hooks. Files that have passed a check are run untimed, so that a stall of the machine
    /// cannot cut a file short.
    pub fn open(scripts: &Scripts, is_timed: bool) -> (Self, Vec<Fault>) {
        Self::open_within(scripts, is_timed.then_some(MAX_LOAD_TIME))
    }

    pub(super) fn open_within(scripts: &Scripts, limit: Option<Duration>) -> (Self, Vec<Fault>) {
        let library = Rc::new(LibraryState::new());
        let handlers = Rc::new(Handlers::default());
        let (lua, modules, table_tracker) = create_vm(scripts, &library, &handlers)
            .expect("nothing has run that could have used up its memory");
        let limiter = &library.limiter;
        let deadline = limit.map(|limit| (limit, Instant::now() + limit));
        let mut faults = Vec::new();
        let mut start = Location::default();
        for name in scripts.modules.keys() {
            start = (name.clone(), 1);
            limiter.start(LOAD_STEPS, limit.is_some());
            faults.extend(limiter.check_outcome(modules.load(&lua, name), &start).err());
            if let Some((limit, deadline)) = deadline
                && Instant::now() >= deadline
            {
                let message = format!("the scripts up to this one took over {limit:?} to load");
                faults.push(Fault::new((name.clone(), 1), message));
                break;
            }
        }
        if faults.is_empty() {
            faults.extend(limiter.check_outcome(table_tracker.freeze(&lua), &start).err());
        }
        handlers.close();
        modules.close();
        let references = references::finish_loading(&lua);
        library.prints.take();
        (Self { lua, library, handlers, bytecode: scripts.modules.clone(), modules, references }, faults)
    }

    pub(super) fn was_loaded_from(&self, scripts: &Scripts) -> bool {
        Arc::ptr_eq(&self.bytecode, &scripts.modules)
    }

    /// Every hook that the scripts set, with its key and the line that set it.
    pub fn registrations(&self) -> Vec<(Hook, String, Location)> {
        self.handlers.registrations()
    }

    /// The tables and ids that the files named as they loaded.
    pub fn references(&self) -> &[Reference] {
        &self.references
    }

    pub fn uses_world_api(&self) -> bool {
        self.modules.has_loaded(WORLD_API_FILE)
    }

    /// Whether any script may call `peek`.
    pub fn may_peek(&self) -> bool {
        self.uses_world_api() && self.modules.mentions("peek")
    }

    /// Passes each of a hook's functions to `call` in turn, on one shared budget, until a call fails.
    pub(super) fn run(
        &self,
        hook: Hook,
        key: &str,
        seed: u64,
        now_ms: u64,
        mut call: impl FnMut(&Function) -> mlua::Result<()>,
    ) -> Result<(), Fault> {
        let limiter = &self.library.limiter;
        limiter.start(HOOK_STEPS, true);
        // Another zone may have panicked before it took its prints.
        self.library.prints.take();
        self.library.rng.replace(Rng::with_seed(seed));
        self.library.now_ms.set(Some(now_ms));
        self.handlers.call_each(hook, key, |function, start| limiter.check_outcome(call(function), start))
    }

    /// The steps of the last run. A run that ran out of time counts as `u32::MAX`.
    pub(super) fn steps(&self) -> u32 {
        self.library.limiter.steps()
    }

    /// Whether the last run went over its budget of steps, time or memory.
    pub(super) fn is_over_budget(&self) -> bool {
        self.library.limiter.has_stopped()
    }

    /// Whether the last run went over its budget of time.
    pub(super) fn has_timed_out(&self) -> bool {
        self.steps() == u32::MAX
    }

    /// Frees the garbage of a run that went over its budget, if there is so much that other hooks could fail.
    pub(super) fn collect_if_low_on_memory(&self) {
        if self.lua.used_memory() > HARD_MEMORY_BYTES / 4 {
            self.lua.gc_collect().expect("scripts have no finalizers that could fail");
        }
    }

    pub(super) fn take_prints(&self) -> Vec<(Location, String)> {
        self.library.prints.take()
    }
}

fn create_vm(
    scripts: &Scripts,
    library: &Rc<LibraryState>,
    handlers: &Rc<Handlers>,
) -> mlua::Result<(Lua, Rc<Modules>, LoadedTableTracker)> {
    let (lua, table_tracker) = library::create_vm(library)?;
    let modules = Rc::new(Modules::new(scripts.modules.clone(), API_FILE, handlers.create_table(&lua)?));
    lua.globals().set("require", lua.create_function(bind_method(&modules, Modules::require))?)?;

    lua.set_app_data(library.clone());
    references::begin_loading(&lua);
    lua.sandbox(true)?;
    table_tracker.start(&lua)?;
    lua.set_memory_limit(HARD_MEMORY_BYTES)?;
    let library = library.clone();
    lua.set_interrupt(move |lua| library.limiter.step(lua));
    Ok((lua, modules, table_tracker))
}
