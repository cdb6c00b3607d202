//! The standard library that scripts see: Luau's own, with the changes of `library.luau`, and what that file needs
//! from the server.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::LazyLock;

use fastrand::Rng;
use mlua::{ChunkMode, Compiler, Error, Lua, LuaOptions, StdLib, Table, Value};

use super::fault::{LIBRARY_CHUNK, Location, current_location};
use super::freeze::{FROZEN_VARIABLE_ERROR, LoadedTableTracker};
use super::hook_limits::HookLimiter;

const MAX_PRINTS: usize = 8;
const MAX_PRINTED_CHARS: usize = 200;

static LIBRARY_BYTECODE: LazyLock<Vec<u8>> =
    LazyLock::new(|| Compiler::new().compile(include_str!("library.luau")).expect("the library compiles"));

/// The state that the library's functions can reach.
pub struct LibraryState {
    pub limiter: HookLimiter,
    pub rng: RefCell<Rng>,
    /// The world's time, or `None` until the first hook runs.
    pub now_ms: Cell<Option<u64>>,
    pub prints: RefCell<Vec<(Location, String)>>,
}

/// Makes a VM that has the library, and is not yet sandboxed.
pub fn create_vm(state: &Rc<LibraryState>) -> mlua::Result<(Lua, LoadedTableTracker)> {
    let standard_libraries =
        StdLib::TABLE | StdLib::STRING | StdLib::MATH | StdLib::UTF8 | StdLib::BIT | StdLib::OS;
    // `library.luau` uses `debug`, and then removes it.
    let lua = Lua::new_with(standard_libraries | StdLib::DEBUG, LuaOptions::default())?;
    let table_tracker = LoadedTableTracker::new(&lua)?;
    let functions = lua.create_table()?;
    functions.set("changed_variable", FROZEN_VARIABLE_ERROR)?;
    functions.set("text_bytes", lua.create_function(text_bytes)?)?;
    functions.set(
        "catch",
        lua.create_function(bind_method(state, |state, lua, raised| state.limiter.catch(lua, raised)))?,
    )?;
    functions.set("clock", lua.create_function(bind_method(state, LibraryState::clock))?)?;
    functions.set("print", lua.create_function(bind_method(state, LibraryState::print))?)?;
    functions
        .set("random_between", lua.create_function(bind_method(state, LibraryState::random_between))?)?;
    functions
        .set("random_fraction", lua.create_function(bind_method(state, LibraryState::random_fraction))?)?;
    let chunk =
        lua.load(&*LIBRARY_BYTECODE).set_name(format!("={LIBRARY_CHUNK}")).set_mode(ChunkMode::Binary);
    chunk.call::<()>((functions, &table_tracker.load_state))?;
    Ok((lua, table_tracker))
}

/// Binds a method to its receiver, as a function that scripts can call.
pub fn bind_method<T: 'static, A, R>(
    receiver: &Rc<T>,
    method: impl Fn(&T, &Lua, A) -> mlua::Result<R> + 'static,
) -> impl Fn(&Lua, A) -> mlua::Result<R> + 'static {
    let receiver = receiver.clone();
    move |lua, arguments| method(&receiver, lua, arguments)
}

impl LibraryState {
    pub fn new() -> Self {
        Self {
            limiter: HookLimiter::default(),
            rng: Rng::with_seed(0).into(),
            now_ms: Cell::default(),
            prints: RefCell::default(),
        }
    }

    fn clock(&self, _: &Lua, (): ()) -> mlua::Result<f64> {
        let now_ms = self.now_ms.get().ok_or_else(|| {
            Error::runtime(
                "`os.time()` and `os.clock()` work only in a hook: each thread loads this file at another time",
            )
        })?;
        Ok(now_ms as f64 / 1000.0)
    }

    fn random_fraction(&self, _: &Lua, (): ()) -> mlua::Result<f64> {
        Ok(self.rng.borrow_mut().f64())
    }

    fn random_between(&self, _: &Lua, (min, max): (i32, i32)) -> mlua::Result<i32> {
        if min > max {
            return Err(Error::runtime("`math.random` has an empty range"));
        }
        Ok(self.rng.borrow_mut().i32(min..=max))
    }

    fn print(&self, lua: &Lua, values: Vec<mlua::String>) -> mlua::Result<()> {
        let shorten = |value: &mlua::String| {
            let bytes = value.as_bytes();
            let start = &bytes[..bytes.len().min(MAX_PRINTED_CHARS * char::MAX.len_utf8())];
            String::from_utf8_lossy(start).chars().take(MAX_PRINTED_CHARS).collect()
        };
        let mut prints = self.prints.borrow_mut();
        if prints.len() < MAX_PRINTS {
            let values: Vec<String> = values.iter().map(shorten).collect();
            prints.push((current_location(lua).unwrap_or_default(), values.join(" ")));
        }
        Ok(())
    }
}

/// The sum of the lengths of the strings that a table holds.
fn text_bytes(_: &Lua, table: Table) -> mlua::Result<f64> {
    let mut bytes = 0.0;
    table.for_each(|_: Value, value: Value| {
        bytes += value.as_string().map_or(0, |text| text.as_bytes().len()) as f64;
        Ok(())
    })?;
    Ok(bytes)
}
