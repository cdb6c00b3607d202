//! The Luau VM that runs one test file, and the module that the file requires as `test`.
//!
//! Unlike the world's scripts, a test may keep state and take long. Like them, it can reach no file, socket or clock.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use mlua::{
    AppDataRefMut, Error, Function, Lua, LuaOptions, MetaMethod, StdLib, Table, UserDataMethods, Value,
    Variadic, VmState,
};
use serde::Serialize;

use super::error::{StepError, StepResult, reason_name};
use super::server::TestServer;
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
    cases: Cases,
}

impl TestVm {
    /// Runs `file`, which registers its tests.
    pub fn open(modules: &Arc<Bytecode>, file: &str) -> Result<Self, Fault> {
        let cases = Cases::default();
        let (lua, modules) =
            create_vm(modules, file, &cases).expect("nothing has run that could have failed");
        modules.load(&lua, file).map_err(|error| Fault::from_error(&error, &(file.into(), 1)))?;
        Ok(Self { lua, cases })
    }

    /// The tests that the file has registered, itself or through a helper.
    pub fn cases(&self) -> Vec<TestCase> {
        self.cases.borrow().iter().map(|(case, _)| case.clone()).collect()
    }

    pub fn run(self, case: &TestCase, server: TestServer, seed: u64) -> TestReport {
        self.lua.set_app_data(server);
        let mut failure = self.call(case, seed).unwrap_or_else(|error| {
            Some(TestFailure { message: fault::message_of(&error), stack: Vec::new() })
        });
        if let Some(failure) = failure.as_mut().filter(|failure| failure.stack.is_empty()) {
            failure.stack.push((case.file.clone(), case.line));
        }
        let server = self.lua.remove_app_data::<TestServer>().expect("the server was set above");
        TestReport { failure, output: server.output.into() }
    }

    /// Calls a test's function through `xpcall`, whose handler sees the stack before it unwinds.
    fn call(&self, case: &TestCase, seed: u64) -> mlua::Result<Option<TestFailure>> {
        let Some((_, function)) = self.cases.take().into_iter().find(|(known, _)| known == case) else {
            return Err(Error::runtime("a file must register the same tests each time that it loads"));
        };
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
            // The test may have caught a hook's failure with `pcall`.
            None => Ok(server(&self.lua).check_hooks().map(|()| None)?),
            failure => Ok(failure),
        }
    }
}

/// The running test's server. Only a running test has a `World` or a `Player` through which to ask for it.
pub fn server(lua: &Lua) -> AppDataRefMut<'_, TestServer> {
    lua.app_data_mut().expect("a test is running")
}

/// Runs a step of the test. A hook that fails meanwhile is the likelier cause of any other error, so it comes first.
pub fn step<T>(lua: &Lua, act: impl FnOnce(&mut TestServer) -> StepResult<T>) -> mlua::Result<T> {
    let mut server = server(lua);
    let outcome = act(&mut server);
    server.check_hooks()?;
    Ok(outcome?)
}

/// Makes an unknown field an error, so that a misspelt one cannot pass as nil.
pub fn refuse_unknown_fields<T>(methods: &mut impl UserDataMethods<T>, type_name: &'static str) {
    methods.add_meta_function(MetaMethod::Index, move |_, (_, name): (Value, String)| {
        Err::<(), _>(Error::runtime(format!(
            "a {type_name} has no `{name}`; marchland.luau lists what it has"
        )))
    });
    methods.add_meta_function(MetaMethod::NewIndex, move |_, ()| {
        Err::<(), _>(Error::runtime(format!("a {type_name}'s fields can only be read")))
    });
}

pub fn to_lua(value: &impl Serialize) -> JsonValue {
    JsonValue(Some(serde_json::to_string(value).expect("the API returns plain data").into()))
}

pub fn to_json(value: &Value) -> StepResult<serde_json::Value> {
    let text = json::from_lua(value, MAX_VALUE_BYTES).map_err(|error| fault::message_of(&error))?;
    Ok(text.map(|text| serde_json::from_str(&text).expect("it was just written")).unwrap_or_default())
}

fn create_vm(modules: &Arc<Bytecode>, file: &str, cases: &Cases) -> mlua::Result<(Lua, Rc<Modules>)> {
    let libraries = StdLib::TABLE | StdLib::STRING | StdLib::MATH | StdLib::UTF8 | StdLib::BIT;
    let lua = Lua::new_with(libraries, LuaOptions::default())?;
    let api = lua.create_table()?;
    let cases = cases.clone();
    let file = file.to_owned();
    api.set(
        "case",
        lua.create_function(move |lua, (name, function)| add_case(lua, &cases, &file, name, function))?,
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

fn add_case(lua: &Lua, cases: &Cases, file: &str, name: String, function: Function) -> mlua::Result<()> {
    if lua.app_data_ref::<TestServer>().is_some() {
        return Err(Error::runtime("`test.case` is called as a file loads, not inside another test"));
    }
    let (_, line) = fault::stack(lua).pop().unwrap_or_default();
    let mut cases = cases.borrow_mut();
    if cases.iter().any(|(case, _)| case.name == name) {
        return Err(Error::runtime(format!("this file has another test named {name:?}")));
    }
    cases.push((TestCase { name, file: file.into(), line }, function));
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

fn refused(_: &Lua, (expected, function): (String, Function)) -> mlua::Result<()> {
    let Err(error) = function.call::<()>(()) else {
        return Err(Error::runtime(format!("expected a refusal as {expected:?}, but nothing was refused")));
    };
    let reason = fault::cause(&error).downcast_ref::<StepError>().and_then(StepError::reason);
    match reason.map(reason_name) {
        Some(reason) if reason == expected => Ok(()),
        Some(_) => Err(Error::runtime(format!(
            "expected a refusal as {expected:?}, but {}",
            fault::message_of(&error)
        ))),
        None => Err(error),
    }
}

fn print(lua: &Lua, values: Variadic<Value>) -> mlua::Result<()> {
    let words = values.iter().map(Value::to_string).collect::<mlua::Result<Vec<_>>>()?;
    let (file, line) = fault::current_location(lua).unwrap_or_default();
    if let Some(mut server) = lua.app_data_mut::<TestServer>() {
        server.print(format!("{file}:{line}: {}", words.join(" ")));
    }
    Ok(())
}

/// The text of whatever a test raised, without the location that Luau puts before it.
fn message_of(raised: &Value) -> mlua::Result<String> {
    let text = match raised {
        Value::Error(error) => fault::message_of(error),
        other => other.to_string()?,
    };
    let message = fault::own_location(&text).map_or(text.as_str(), |(_, message)| message);
    if message.starts_with("bad argument `self`") {
        return Ok("call a method with a colon, like `ada:say(…)`".into());
    }
    Ok(message.to_owned())
}
