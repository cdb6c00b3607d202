//! A Luau machine that has run a world's scripts. It can reach no file, socket or clock, and has only the dice that
//! it is given.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;
use mlua::{ChunkMode, Error, Function, Lua, LuaOptions, Nil, StdLib, Table, Value, Variadic};

use super::hooks::{HOOKS, Key};
use super::meter::{Fault, HARD_MEMORY_BYTES, HOOK_STEPS, LOAD_STEPS, Location, Meter, here};
use super::{ANY, API_FILE, Scripts};
use crate::content::problem::hint;
use crate::content::source::beside;
use crate::model::Hook;

const REMOVED: [&str; 6] = ["loadstring", "getfenv", "setfenv", "gcinfo", "collectgarbage", "newproxy"];
const MAX_HANDLERS: usize = 100_000;
const MAX_PRINTS: usize = 8;
const MAX_REQUIRE_DEPTH: usize = 32;

pub struct Sandbox {
    pub lua: Lua,
    shared: Rc<Shared>,
}

/// With where it was set.
type Handler = (Function, Location);

/// What the functions that scripts call can reach.
struct Shared {
    meter: Meter,
    dice: RefCell<Rng>,
    now_ms: Cell<u64>,
    prints: RefCell<Vec<(Location, String)>>,
    is_loaded: Cell<bool>,
    handlers: RefCell<BTreeMap<(Hook, String), Vec<Handler>>>,
    modules: Arc<BTreeMap<String, Vec<u8>>>,
    /// What each file has returned; `None` while it runs.
    required: RefCell<BTreeMap<String, Option<Value>>>,
}

impl Sandbox {
    /// Runs every file, in the order of their names. With a fault, it lacks some hooks. Files that have been
    /// checked are not timed, so that a stall of the machine cannot cut one short.
    pub fn open(scripts: &Scripts, is_timed: bool) -> (Self, Vec<Fault>) {
        let (meter, now_ms, prints, is_loaded, handlers, required) = Default::default();
        let (dice, modules) = (Rng::with_seed(0).into(), scripts.modules.clone());
        let shared = Rc::new(Shared { meter, dice, now_ms, prints, is_loaded, handlers, modules, required });
        let lua = furnish(&shared).expect("nothing has run that could have used up its memory");
        let run = |name: &String| {
            shared.meter.start(LOAD_STEPS, is_timed);
            shared.meter.judge(shared.require(&lua, name), &(name.clone(), 1)).err()
        };
        let faults = scripts.modules.keys().filter_map(run).collect();
        lua.globals().set_readonly(true);
        shared.is_loaded.set(true);
        shared.prints.take();
        (Self { lua, shared }, faults)
    }

    pub(super) fn registrations(&self) -> Vec<(Hook, String, Location)> {
        let handlers = self.shared.handlers.borrow();
        handlers
            .iter()
            .flat_map(|((hook, key), all)| all.iter().map(|(_, at)| (*hook, key.clone(), at.clone())))
            .collect()
    }

    /// Gives `call` each of a hook's functions in turn, on one budget, until one fails.
    pub fn run(
        &self,
        (hook, key): (Hook, &str),
        (seed, now_ms): (u64, u64),
        mut call: impl FnMut(&Function) -> mlua::Result<()>,
    ) -> Result<(), Fault> {
        let Shared { meter, dice, handlers, .. } = &*self.shared;
        meter.start(HOOK_STEPS, true);
        dice.replace(Rng::with_seed(seed));
        self.shared.now_ms.set(now_ms);
        let handlers = handlers.borrow();
        let is_spoken_for = hook == Hook::Talk && handlers.contains_key(&(hook, key.into()));
        let keys = [key].into_iter().chain((key != ANY && !is_spoken_for).then_some(ANY));
        let mut functions = keys.filter_map(|key| handlers.get(&(hook, key.into()))).flatten();
        functions.try_for_each(|(function, start)| meter.judge(call(function), start))
    }

    /// The steps of the last run, and whether it went over a budget.
    pub fn spent(&self) -> (u32, bool) {
        (self.shared.meter.steps(), self.shared.meter.has_stopped())
    }

    /// Whether it holds so much that other hooks may fail for that.
    pub fn is_cluttered(&self) -> bool {
        self.lua.used_memory() > HARD_MEMORY_BYTES / 4
    }

    pub fn take_prints(&self) -> Vec<(Location, String)> {
        self.shared.prints.take()
    }
}

fn furnish(shared: &Rc<Shared>) -> mlua::Result<Lua> {
    let libraries = StdLib::TABLE | StdLib::STRING | StdLib::MATH | StdLib::UTF8 | StdLib::BIT;
    let lua = Lua::new_with(libraries, LuaOptions::default())?;
    let (globals, os) = (lua.globals(), lua.create_table()?);
    REMOVED.into_iter().try_for_each(|name| globals.set(name, Nil))?;
    let math: Table = globals.get("math")?;
    math.set("randomseed", Nil)?;
    math.set("random", lua.create_function(with(shared, Shared::random))?)?;
    os.set(
        "time",
        lua.create_function(with(shared, |shared, _, ()| Ok(shared.now_ms.get() as f64 / 1000.0)))?,
    )?;
    globals.set("os", os)?;
    globals.set("print", lua.create_function(with(shared, Shared::print))?)?;
    let require = |shared: &Shared, lua: &Lua, path: String| {
        let name = beside(&here(lua).unwrap_or_default().0, path.trim_end_matches(".luau"))
            .map_err(|error| Error::runtime(format!("{path:?} cannot be required: {error}")))?;
        shared.require(lua, &format!("{name}.luau"))
    };
    globals.set("require", lua.create_function(with(shared, require))?)?;
    shared.required.borrow_mut().insert(API_FILE.into(), Some(Value::Table(hook_table(&lua, shared)?)));

    lua.load(include_str!("guards.luau")).set_name("=marchland").exec()?;
    lua.sandbox(true)?;
    lua.set_memory_limit(HARD_MEMORY_BYTES)?;
    let shared = shared.clone();
    lua.set_interrupt(move |lua| shared.meter.step(lua));
    Ok(lua)
}

fn with<A, R>(
    shared: &Rc<Shared>,
    act: impl Fn(&Shared, &Lua, A) -> mlua::Result<R> + 'static,
) -> impl Fn(&Lua, A) -> mlua::Result<R> + 'static {
    let shared = shared.clone();
    move |lua, arguments| act(&shared, lua, arguments)
}

/// What scripts call `on`.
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
        table.set(name, lua.create_function(with(shared, register))?)?;
    }
    let unknown = |_: &Lua, (_, name): (Value, String)| -> mlua::Result<()> {
        Err(Error::runtime(format!("there is no hook `{name}`{}", hint(&name, HOOKS.map(|(name, ..)| name)))))
    };
    table.set_metatable(Some(lua.create_table_from([("__index", lua.create_function(unknown)?)])?))?;
    table.set_readonly(true);
    Ok(table)
}

impl Shared {
    fn register(&self, lua: &Lua, hook: Hook, key: String, function: Function) -> mlua::Result<()> {
        if self.is_loaded.get() {
            return Err(Error::runtime("hooks are set as a file loads, not inside another hook"));
        }
        let mut handlers = self.handlers.borrow_mut();
        if handlers.len() == MAX_HANDLERS {
            return Err(Error::runtime(format!("a world has at most {MAX_HANDLERS} hooks")));
        } else if key.len() > 256 {
            return Err(Error::runtime(format!(
                "this hook's key has {} bytes; it must have at most 256",
                key.len()
            )));
        }
        handlers.entry((hook, key)).or_default().push((function, here(lua).unwrap_or_default()));
        Ok(())
    }

    fn require(&self, lua: &Lua, name: &str) -> mlua::Result<Value> {
        let depth = self.required.borrow().values().filter(|value| value.is_none()).count();
        let bytecode = match (self.required.borrow().get(name), self.modules.get(name)) {
            (Some(Some(value)), _) => return Ok(value.clone()),
            (None, Some(bytecode)) if depth < MAX_REQUIRE_DEPTH => bytecode,
            (_, Some(_)) => {
                return Err(Error::runtime(format!("{name} is required in a circle, or too deep")));
            }
            (_, None) => {
                let known = self.modules.keys().map(String::as_str).chain([API_FILE]);
                return Err(Error::runtime(format!("there is no file {name}{}", hint(name, known))));
            }
        };
        self.required.borrow_mut().insert(name.into(), None);
        let outcome =
            lua.load(bytecode).set_name(format!("@{name}")).set_mode(ChunkMode::Binary).call::<Value>(());
        match &outcome {
            Ok(value) => self.required.borrow_mut().insert(name.into(), Some(value.clone())),
            Err(_) => self.required.borrow_mut().remove(name),
        };
        outcome
    }

    fn random(&self, _: &Lua, bounds: (Option<i32>, Option<i32>)) -> mlua::Result<f64> {
        let range = match bounds {
            (None, _) => return Ok(self.dice.borrow_mut().f64()),
            (Some(most), None) => 1..=most,
            (Some(least), Some(most)) => least..=most,
        };
        if range.is_empty() {
            Err(Error::runtime("`math.random` has an empty range"))
        } else {
            Ok(self.dice.borrow_mut().i32(range).into())
        }
    }

    fn print(&self, lua: &Lua, values: Variadic<Value>) -> mlua::Result<()> {
        let word = |value: &Value| Ok(value.to_string()?.chars().take(200).collect());
        let words: Vec<String> = values.iter().take(16).map(word).collect::<mlua::Result<_>>()?;
        let mut prints = self.prints.borrow_mut();
        if prints.len() < MAX_PRINTS {
            prints.push((here(lua).unwrap_or_default(), words.join(" ")));
        }
        Ok(())
    }
}
