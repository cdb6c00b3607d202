//! A Luau VM that has run a world's scripts. It can reach no file, socket or clock, and its random numbers come from
//! the seed that it is given.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use mlua::{ChunkMode, Error, Function, Lua, Nil, Table, Value};

use super::freeze::Recorder;
use super::hooks::{HOOKS, Key};
use super::library::{self, Host, bind};
use super::meter::{Fault, HARD_MEMORY_BYTES, HOOK_STEPS, LOAD_STEPS, Location, current_location};
use super::require::resolve;
use super::{ANY, API_FILE, Scripts};
use crate::model::Hook;
use crate::spelling::hint;

const MAX_HANDLERS: usize = 100_000;
const MAX_REQUIRE_DEPTH: usize = 32;
/// The time limit for loading all the files, which each zone runs again when it wakes.
const MAX_LOAD_TIME: Duration = Duration::from_secs(5);

pub struct Sandbox {
    pub lua: Lua,
    host: Rc<Host>,
    shared: Rc<Shared>,
}

/// A hook's function, and the line that set it.
type Handler = (Function, Location);

/// The state that `on` and `require` can reach.
#[derive(Default)]
struct Shared {
    is_loaded: Cell<bool>,
    handlers: RefCell<BTreeMap<(Hook, String), Vec<Handler>>>,
    handler_count: Cell<usize>,
    modules: Arc<BTreeMap<String, Vec<u8>>>,
    /// What each file has returned; `None` while it runs.
    required: RefCell<BTreeMap<String, Option<Value>>>,
}

impl Sandbox {
    /// Runs every file, in the order of their names, and freezes what they made. If any fault is returned, the
    /// sandbox lacks some hooks. Files that have passed a check are run untimed, so that a stall of the host cannot
    /// cut a file short.
    pub fn open(scripts: &Scripts, is_timed: bool) -> (Self, Vec<Fault>) {
        Self::open_within(scripts, is_timed.then_some(MAX_LOAD_TIME))
    }

    pub(super) fn open_within(scripts: &Scripts, limit: Option<Duration>) -> (Self, Vec<Fault>) {
        let host = Rc::new(Host::new());
        let shared = Rc::new(Shared { modules: scripts.modules.clone(), ..Shared::default() });
        let (lua, recorder) =
            create_vm(&host, &shared).expect("nothing has run that could have used up its memory");
        let deadline = limit.map(|limit| (limit, Instant::now() + limit));
        let mut faults = Vec::new();
        let mut start = Location::default();
        for name in scripts.modules.keys() {
            start = (name.clone(), 1);
            host.meter.start(LOAD_STEPS, limit.is_some());
            faults.extend(host.meter.check_outcome(shared.require(&lua, name), &start).err());
            if let Some((limit, deadline)) = deadline
                && Instant::now() >= deadline
            {
                let message = format!("the scripts up to this one took over {limit:?} to load");
                faults.push(Fault { file: name.clone(), line: 1, message });
                break;
            }
        }
        if faults.is_empty() {
            faults.extend(host.meter.check_outcome(recorder.freeze(&lua), &start).err());
        }
        shared.is_loaded.set(true);
        host.prints.take();
        (Self { lua, host, shared }, faults)
    }

    /// Every hook that the scripts set, with its key and the line that set it.
    pub fn registrations(&self) -> Vec<(Hook, String, Location)> {
        let handlers = self.shared.handlers.borrow();
        handlers
            .iter()
            .flat_map(|((hook, key), all)| all.iter().map(|(_, at)| (*hook, key.clone(), at.clone())))
            .collect()
    }

    /// Passes each of a hook's functions to `call` in turn, on one shared budget, until a call fails.
    pub fn run(
        &self,
        (hook, key): (Hook, &str),
        (seed, now_ms): (u64, u64),
        mut call: impl FnMut(&Function) -> mlua::Result<()>,
    ) -> Result<(), Fault> {
        let Host { meter, rng, .. } = &*self.host;
        meter.start(HOOK_STEPS, true);
        rng.replace(Rng::with_seed(seed));
        self.host.now_ms.set(Some(now_ms));
        let handlers = self.shared.handlers.borrow();
        let has_own_talk = hook == Hook::Talk && handlers.contains_key(&(hook, key.into()));
        let keys = [key].into_iter().chain((key != ANY && !has_own_talk).then_some(ANY));
        let functions = keys.filter_map(|key| handlers.get(&(hook, key.into()))).flatten();
        for (function, start) in functions {
            meter.check_outcome(call(function), start)?;
        }
        Ok(())
    }

    /// The steps of the last run, and whether it went over a budget.
    pub fn spent(&self) -> (u32, bool) {
        (self.host.meter.steps(), self.host.meter.has_stopped())
    }

    /// Whether the VM holds so much memory that other hooks may fail because of it.
    pub fn is_cluttered(&self) -> bool {
        self.lua.used_memory() > HARD_MEMORY_BYTES / 4
    }

    pub fn take_prints(&self) -> Vec<(Location, String)> {
        self.host.prints.take()
    }
}

fn create_vm(host: &Rc<Host>, shared: &Rc<Shared>) -> mlua::Result<(Lua, Recorder)> {
    let (lua, recorder) = library::open(host)?;
    let require = |shared: &Shared, lua: &Lua, path: String| {
        let (from, _) = current_location(lua).unwrap_or_default();
        shared.require(lua, &resolve(&from, &path, &shared.modules).map_err(Error::runtime)?)
    };
    lua.globals().set("require", lua.create_function(bind(shared, require))?)?;
    shared.required.borrow_mut().insert(API_FILE.into(), Some(Value::Table(hook_table(&lua, shared)?)));

    lua.sandbox(true)?;
    recorder.start(&lua)?;
    lua.set_memory_limit(HARD_MEMORY_BYTES)?;
    let host = host.clone();
    lua.set_interrupt(move |lua| host.meter.step(lua));
    Ok((lua, recorder))
}

/// Makes the table that scripts call `on`.
fn hook_table(lua: &Lua, shared: &Rc<Shared>) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    for (name, hook, kind) in HOOKS {
        let register = move |shared: &Shared, lua: &Lua, arguments: (Value, Value)| match (kind, arguments) {
            (Key::None, (Value::Function(function), Nil)) => {
                shared.register(lua, hook, String::new(), function)
            }
            (Key::None, _) => Err(Error::runtime(format!("`on.{name}` takes only a function"))),
            (
                _,
                (key @ (Value::String(_) | Value::Integer(_) | Value::Number(_)), Value::Function(function)),
            ) => shared.register(lua, hook, key.to_string()?, function),
            _ => Err(Error::runtime(format!("`on.{name}` takes what it is about, and then a function"))),
        };
        table.set(name, lua.create_function(bind(shared, register))?)?;
    }
    let unknown = |_: &Lua, (_, name): (Value, String)| -> mlua::Result<()> {
        Err(Error::runtime(format!("there is no hook `{name}`{}", hint(&name, HOOKS.map(|(name, ..)| name)))))
    };
    let metatable = lua.create_table_from([("__index", lua.create_function(unknown)?)])?;
    metatable.set_readonly(true);
    table.set_metatable(Some(metatable))?;
    table.set_readonly(true);
    Ok(table)
}

impl Shared {
    fn register(&self, lua: &Lua, hook: Hook, key: String, function: Function) -> mlua::Result<()> {
        if self.is_loaded.get() {
            return Err(Error::runtime("hooks are set as a file loads, not inside another hook"));
        }
        let mut handlers = self.handlers.borrow_mut();
        if self.handler_count.get() == MAX_HANDLERS {
            return Err(Error::runtime(format!("a world has at most {MAX_HANDLERS} hooks")));
        } else if key.len() > 256 {
            return Err(Error::runtime(format!(
                "this hook's key has {} bytes; it must have at most 256",
                key.len()
            )));
        }
        self.handler_count.update(|count| count + 1);
        handlers.entry((hook, key)).or_default().push((function, current_location(lua).unwrap_or_default()));
        Ok(())
    }

    /// Runs a module on first use, and returns its value. `name` is [`API_FILE`] or a key of `modules`.
    fn require(&self, lua: &Lua, name: &str) -> mlua::Result<Value> {
        let depth = self.required.borrow().values().filter(|value| value.is_none()).count();
        match self.required.borrow().get(name) {
            Some(Some(value)) => return Ok(value.clone()),
            None if depth < MAX_REQUIRE_DEPTH => {}
            _ => return Err(Error::runtime(format!("{name} is required in a circle, or too deep"))),
        }
        // In a safe environment, Luau reads a global such as `Prices.sword` once, as it loads the chunk, and would
        // miss what any file sets after that.
        lua.globals().set_safeenv(false);
        let chunk = lua.load(&self.modules[name]).set_name(format!("@{name}")).set_mode(ChunkMode::Binary);
        let function = chunk.into_function();
        lua.globals().set_safeenv(true);

        self.required.borrow_mut().insert(name.into(), None);
        let outcome = function.and_then(|function| function.call::<Value>(()));
        match &outcome {
            Ok(value) => self.required.borrow_mut().insert(name.into(), Some(value.clone())),
            Err(_) => self.required.borrow_mut().remove(name),
        };
        outcome
    }
}
