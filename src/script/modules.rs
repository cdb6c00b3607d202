//! Runs each of a world's script files once, and keeps what it returned for `require`.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::{ChunkMode, Error, Lua, Table, Value};

use super::api::handle;
use super::fault::current_location;
use super::require::resolve;
use super::{Bytecode, WORLD_API_FILE, standard_module_source, standard_modules};

const MAX_REQUIRE_DEPTH: usize = 32;

/// The modules of one sandbox.
pub struct Modules {
    bytecode: Arc<Bytecode>,
    /// The name of the module that the server provides.
    api_file: &'static str,
    /// What each file has returned; `None` while it runs.
    values: RefCell<BTreeMap<String, Option<Value>>>,
    /// Whether all the files have run. A module that ran after that would not be frozen.
    is_closed: Cell<bool>,
}

impl Modules {
    /// `api` is the value of the module `api_file`.
    pub fn new(bytecode: Arc<Bytecode>, api_file: &'static str, api: Table) -> Self {
        let values = BTreeMap::from([(api_file.into(), Some(Value::Table(api)))]);
        Self { bytecode, api_file, values: values.into(), is_closed: false.into() }
    }

    /// Refuses any module that has not run yet.
    pub fn close(&self) {
        self.is_closed.set(true);
    }

    /// Whether a file has required the module `name`, or is that module.
    pub fn has_loaded(&self, name: &str) -> bool {
        self.values.borrow().contains_key(name)
    }

    /// Whether any module that has run has `word` among its names and strings.
    pub fn mentions(&self, word: &str) -> bool {
        let has_word =
            |bytecode: &Vec<u8>| bytecode.windows(word.len()).any(|bytes| bytes == word.as_bytes());
        self.values.borrow().keys().filter_map(|name| self.bytecode_of(name)).any(has_word)
    }

    fn bytecode_of(&self, name: &str) -> Option<&Vec<u8>> {
        let is_standard = standard_module_source(name).is_some() && name != WORLD_API_FILE;
        self.bytecode.get(name).or_else(|| is_standard.then(|| standard_modules::bytecode(name))?)
    }

    /// The `require` that scripts call.
    pub fn require(&self, lua: &Lua, path: String) -> mlua::Result<Value> {
        let (from, _) = current_location(lua).unwrap_or_default();
        let name = resolve(&from, &path, &self.bytecode, self.api_file).map_err(Error::runtime)?;
        self.load(lua, &name)
    }

    /// Runs a module on first use, and returns its value. `name` is one that [`resolve`] gives.
    pub fn load(&self, lua: &Lua, name: &str) -> mlua::Result<Value> {
        let depth = self.values.borrow().values().filter(|value| value.is_none()).count();
        match self.values.borrow().get(name) {
            Some(Some(value)) => return Ok(value.clone()),
            None if self.is_closed.get() => {
                return Err(Error::runtime(format!(
                    "{name} must be required as a file loads, not inside a hook"
                )));
            }
            None if depth < MAX_REQUIRE_DEPTH => {}
            _ => return Err(Error::runtime(format!("{name} is required in a circle, or too deep"))),
        }
        let Some(bytecode) = self.bytecode_of(name) else {
            let world = lua.pack(handle::World)?;
            self.values.borrow_mut().insert(WORLD_API_FILE.into(), Some(world.clone()));
            return Ok(world);
        };
        // In a safe environment, Luau reads a global such as `Prices.sword` once, as it loads the chunk, and would
        // miss what any file sets after that.
        lua.globals().set_safeenv(false);
        let chunk = lua.load(bytecode).set_name(format!("@{name}")).set_mode(ChunkMode::Binary);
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
