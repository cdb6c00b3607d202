//! The Luau VM that runs one test file, and the module that the file requires as `test`.
//!
//! Unlike the world's scripts, a test may keep state and take long. Like them, it can reach no file, socket or clock.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use mlua::{AppDataRefMut, Error, Function, Lua, LuaOptions, StdLib, Table, Value, Variadic, VmState};
use serde::Serialize;

use super::error::{TestError, TestResult, reason_name};
use super::game::Game;
use super::world_api::WorldHandle;
use super::{TestCase, TestFailure, TestReport};
use crate::script::Bytecode;
use crate::script::{Fault, JsonValue, Modules, TEST_API_FILE, fault, json};

/// The steps of Luau that loading a file and running one of its tests may take together.
const MAX_STEPS: u32 = 10_000_000;
const MAX_MEMORY_BYTES: usize = 256 << 20;
/// The limit on a value that is compared or sent, as JSON.
const MAX_VALUE_BYTES: usize = 65_536;

type Cases = Rc<RefCell<Vec<(TestCase, Function)>>>;

pub struct TestVm {
    lua: Lua,
    file: String,
    cases: Cases,
}

impl TestVm {
    /// Runs `file`, which registers its tests.
    pub fn open(modules: &Arc<Bytecode>, file: &str) -> Result<Self, Fault> {
        let cases = Cases::default();
        let (lua, modules) = create_vm(modules, &cases).expect("nothing has run that could have failed");
        modules.load(&lua, file).map_err(|error| Fault::from_error(&error, &(file.into(), 1)))?;
        Ok(Self { lua, file: file.into(), cases })
    }

    /// The file's own tests, without those of any file that it requires.
    pub fn cases(&self) -> Vec<TestCase> {
        self.cases
            .borrow()
            .iter()
            .map(|(case, _)| case)
            .filter(|case| case.file == self.file)
            .cloned()
            .collect()
    }

    pub fn run(self, case: &TestCase, game: Game, seed: u64) -> TestReport {
        let cases = self.cases.take();
        let (_, function) = cases.iter().find(|(known, _)| known == case).expect("it is one of `cases`");
        self.lua.set_app_data(game);
        let failure = self.call(function, seed).unwrap_or_else(|error| {
            Some(TestFailure { message: fault::message_of(&error), stack: Vec::new() })
        });
        let failure = failure.map(|mut failure| {
            if failure.stack.is_empty() {
                failure.stack.push((case.file.clone(), case.line));
            }
            failure
        });
        let game = self.lua.remove_app_data::<Game>().expect("the game was set above");
        TestReport { failure, output: game.output.into() }
    }

    /// Calls a test's function through `xpcall`, whose handler sees the stack before it unwinds.
    fn call(&self, function: &Function, seed: u64) -> mlua::Result<Option<TestFailure>> {
        let globals = self.lua.globals();
        seed_random(&self.lua, seed)?;
        let failure = Rc::new(Cell::new(None));
        let recorded = failure.clone();
        let handler = self.lua.create_function(move |lua, raised: Value| {
            recorded.set(Some(TestFailure { message: message_of(&raised)?, stack: fault::stack(lua) }));
            Ok(())
        })?;
        let xpcall: Function = globals.get("xpcall")?;
        let has_passed: bool = xpcall.call((function, handler, WorldHandle))?;
        match failure.take() {
            None if !has_passed => Err(Error::runtime("the test ran out of memory or stack")),
            failure => Ok(failure),
        }
    }
}

/// The running test's game. Only a running test has a `World` or a `Player` through which to ask for it.
pub fn game(lua: &Lua) -> AppDataRefMut<'_, Game> {
    lua.app_data_mut().expect("a test is running")
}

pub fn to_lua(value: &impl Serialize) -> JsonValue {
    JsonValue(Some(serde_json::to_string(value).expect("the API returns plain data").into()))
}

pub fn to_json(value: &Value) -> TestResult<serde_json::Value> {
    let text = json::from_lua(value, MAX_VALUE_BYTES).map_err(|error| fault::message_of(&error))?;
    Ok(text.map(|text| serde_json::from_str(&text).expect("it was just written")).unwrap_or_default())
}

fn create_vm(modules: &Arc<Bytecode>, cases: &Cases) -> mlua::Result<(Lua, Rc<Modules>)> {
    let libraries = StdLib::TABLE | StdLib::STRING | StdLib::MATH | StdLib::UTF8 | StdLib::BIT;
    let lua = Lua::new_with(libraries, LuaOptions::default())?;
    let api = lua.create_table()?;
    let cases = cases.clone();
    api.set(
        "case",
        lua.create_function(move |lua, (name, function)| add_case(lua, &cases, name, function))?,
    )?;
    api.set("equal", lua.create_function(equal)?)?;
    api.set("refused", lua.create_function(refused)?)?;

    let modules = Rc::new(Modules::new(modules.clone(), TEST_API_FILE, api));
    let required = modules.clone();
    lua.globals().set("require", lua.create_function(move |lua, path| required.require(lua, path))?)?;
    lua.globals().set("print", lua.create_function(print)?)?;
    // A file must register the same tests each time that it loads.
    seed_random(&lua, 0)?;

    lua.set_memory_limit(MAX_MEMORY_BYTES)?;
    let steps = Cell::new(0_u32);
    lua.set_interrupt(move |_| {
        steps.update(|steps| steps.saturating_add(1));
        if steps.get() > MAX_STEPS {
            return Err(Error::runtime(format!(
                "it was stopped after {MAX_STEPS} steps; does it loop for ever?"
            )));
        }
        Ok(VmState::Continue)
    });
    Ok((lua, modules))
}

fn seed_random(lua: &Lua, seed: u64) -> mlua::Result<()> {
    lua.globals().get::<Table>("math")?.get::<Function>("randomseed")?.call(seed as i32)
}

fn add_case(lua: &Lua, cases: &Cases, name: String, function: Function) -> mlua::Result<()> {
    if lua.app_data_ref::<Game>().is_some() {
        return Err(Error::runtime("`test.case` is called as a file loads, not inside another test"));
    }
    let (file, line) = fault::current_location(lua).unwrap_or_default();
    let mut cases = cases.borrow_mut();
    if cases.iter().any(|(case, _)| case.file == file && case.name == name) {
        return Err(Error::runtime(format!("this file has another test named {name:?}")));
    }
    cases.push((TestCase { name, file, line }, function));
    Ok(())
}

fn equal(_: &Lua, (actual, expected): (Value, Value)) -> mlua::Result<()> {
    let actual = to_json(&actual)?;
    let expected = to_json(&expected)?;
    if actual == expected {
        Ok(())
    } else {
        Err(Error::runtime(format!("expected {expected}, but got {actual}")))
    }
}

fn refused(lua: &Lua, (expected, function): (String, Function)) -> mlua::Result<()> {
    let Err(error) = function.call::<()>(()) else {
        return Err(Error::runtime(format!("expected a refusal as {expected:?}, but nothing was refused")));
    };
    let reason = fault::cause(&error).downcast_ref::<TestError>().and_then(TestError::reason);
    if reason.map(reason_name) != Some(expected) {
        return Err(error);
    }
    // A failed hook stops a request before its refusal has arrived, which must not be taken for the next one's.
    Ok(game(lua).settle()?)
}

fn print(lua: &Lua, values: Variadic<Value>) -> mlua::Result<()> {
    let words = values.iter().map(Value::to_string).collect::<mlua::Result<Vec<_>>>()?;
    let (file, line) = fault::current_location(lua).unwrap_or_default();
    if let Some(mut game) = lua.app_data_mut::<Game>() {
        game.print(format!("{file}:{line}: {}", words.join(" ")));
    }
    Ok(())
}

/// The text of whatever a test raised, without the location that Luau puts before it.
fn message_of(raised: &Value) -> mlua::Result<String> {
    let text = match raised {
        Value::Error(error) => fault::message_of(error),
        other => other.to_string()?,
    };
    Ok(fault::own_location(&text).map_or(text.as_str(), |(_, message)| message).to_owned())
}
