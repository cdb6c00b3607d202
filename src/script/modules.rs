//! Runs each of a world's script files once, and keeps what it returned for `require`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::{ChunkMode, Error, Lua, Table, Value};

use super::Bytecode;
use super::fault::current_location;
use super::require::resolve;

const MAX_REQUIRE_DEPTH: usize = 32;

/// The modules of one sandbox.
pub struct Modules {
    bytecode: Arc<Bytecode>,
    /// The name of the module that the server provides.
    api_file: &'static str,
    /// What each file has returned; `None` while it runs.
    values: RefCell<BTreeMap<String, Option<Value>>>,
}

impl Modules {
    /// `api` is the value of the module `api_file`.
    pub fn new(bytecode: Arc<Bytecode>, api_file: &'static str, api: Table) -> Self {
        let values = BTreeMap::from([(api_file.into(), Some(Value::Table(api)))]);
        Self { bytecode, api_file, values: values.into() }
    }

    /// The `require` that scripts call.
    pub fn require(&self, lua: &Lua, path: String) -> mlua::Result<Value> {
        let (from, _) = current_location(lua).unwrap_or_default();
        let name = resolve(&from, &path, &self.bytecode, self.api_file).map_err(Error::runtime)?;
        self.load(lua, &name)
    }

    /// Runs a module on first use, and returns its value. `name` is `api_file` or a key of `bytecode`.
    pub fn load(&self, lua: &Lua, name: &str) -> mlua::Result<Value> {
        let depth = self.values.borrow().values().filter(|value| value.is_none()).count();
        match self.values.borrow().get(name) {
            Some(Some(value)) => return Ok(value.clone()),
            None if depth < MAX_REQUIRE_DEPTH => {}
            _ => return Err(Error::runtime(format!("{name} is required in a circle, or too deep"))),
        }
        // In a safe environment, Luau reads a global such as `Prices.sword` once, as it loads the chunk, and would
        // miss what any file sets after that.
        lua.globals().set_safeenv(false);
        let chunk = lua.load(&self.bytecode[name]).set_name(format!("@{name}")).set_mode(ChunkMode::Binary);
        let function = chunk.into_function();
        lua.globals().set_safeenv(true);

        self.values.borrow_mut().insert(name.into(), None);
        let outcome = function.and_then(|function| function.call::<Value>(()));
        match &outcome {
            Ok(value) => self.values.borrow_mut().insert(name.into(), Some(value.clone())),
            Err(_) => self.values.borrow_mut().remove(name),
        };
        outcome
    }
}
