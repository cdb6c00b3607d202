//! The table that scripts call `on`, and the handlers: the functions that scripts register through it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::{Error, Function, Lua, Nil, Table, Value};

use super::ANY;
use super::api::{self, HookDeclaration, KeyKind};
use super::fault::{Fault, Location, authors_location};
use super::library::bind_method;
use crate::model::Hook;
use crate::spelling::did_you_mean;

const MAX_HANDLERS: usize = 100_000;
const MAX_KEY_BYTES: usize = 256;

/// A hook's function, and the line that set it.
type Handler = (Function, Location);

/// The handlers of one sandbox, by hook and key.
#[derive(Default)]
pub struct Handlers {
    by_key: RefCell<BTreeMap<(Hook, String), Vec<Handler>>>,
    count: Cell<usize>,
    is_closed: Cell<bool>,
}

impl Handlers {
    /// Makes the table that scripts call `on`, with a function for each declared hook.
    pub fn create_table(self: &Rc<Self>, lua: &Lua) -> mlua::Result<Table> {
        let table = lua.create_table()?;
        for declaration in api::hooks() {
            let register = move |handlers: &Self, lua: &Lua, arguments: (Value, Value)| {
                let (key, function) = key_and_function(declaration, arguments)?;
                handlers.register(lua, declaration.hook, key, function)
            };
            table.set(declaration.name, lua.create_function(bind_method(self, register))?)?;
        }
        let metatable = lua.create_table_from([("__index", lua.create_function(refuse_unknown_hook)?)])?;
        metatable.set_readonly(true);
        table.set_metatable(Some(metatable))?;
        table.set_readonly(true);
        Ok(table)
    }

    /// Refuses any further registration.
    pub fn close(&self) {
        self.is_closed.set(true);
    }

    /// Every handler's hook and key, and the line that set it.
    pub fn registrations(&self) -> Vec<(Hook, String, Location)> {
        let mut registrations = Vec::new();
        for ((hook, key), handlers) in self.by_key.borrow().iter() {
            registrations.extend(handlers.iter().map(|(_, at)| (*hook, key.clone(), at.clone())));
        }
        registrations
    }

    /// Passes the handlers for `key` to `call`, and then those for [`ANY`], until a call fails. An NPC with its own
    /// `on.talk` gets no other, and the same goes for an object's `on.interact`.
    pub fn call_each(
        &self,
        hook: Hook,
        key: &str,
        mut call: impl FnMut(&Function, &Location) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let by_key = self.by_key.borrow();
        let own = by_key.get(&(hook, key.into()));
        let has_own_talk = matches!(hook, Hook::Talk | Hook::Interact) && own.is_some();
        let for_any = if key == ANY || has_own_talk { None } else { by_key.get(&(hook, ANY.into())) };
        for (function, start) in own.into_iter().chain(for_any).flatten() {
            call(function, start)?;
        }
        Ok(())
    }

    fn register(&self, lua: &Lua, hook: Hook, key: String, function: Function) -> mlua::Result<()> {
        if self.is_closed.get() {
            return Err(Error::runtime("hooks are set as a file loads, not inside another hook"));
        }
        if self.count.get() == MAX_HANDLERS {
            return Err(Error::runtime(format!("a world has at most {MAX_HANDLERS} hooks")));
        }
        if key.len() > MAX_KEY_BYTES {
            return Err(Error::runtime(format!(
                "this hook's key has {} bytes; it must have at most {MAX_KEY_BYTES}",
                key.len()
            )));
        }
        self.count.update(|count| count + 1);
        let location = authors_location(lua).unwrap_or_default();
        self.by_key.borrow_mut().entry((hook, key)).or_default().push((function, location));
        Ok(())
    }
}

/// Checks the arguments of a function of `on`. The key is empty for a hook that takes none.
fn key_and_function(
    HookDeclaration { name, key, .. }: &HookDeclaration,
    arguments: (Value, Value),
) -> mlua::Result<(String, Function)> {
    match (key, arguments) {
        (KeyKind::None, (Value::Function(function), Nil)) => Ok((String::new(), function)),
        (KeyKind::None, _) => Err(Error::runtime(format!("`on.{name}` takes only a function"))),
        (_, (key @ (Value::String(_) | Value::Integer(_) | Value::Number(_)), Value::Function(function))) => {
            Ok((key.to_string()?, function))
        }
        _ => Err(Error::runtime(format!("`on.{name}` takes what it is about, and then a function"))),
    }
}

fn refuse_unknown_hook(_: &Lua, (_, name): (Value, String)) -> mlua::Result<()> {
    // Sorted, so that the choice between two equally close names does not depend on the order of the sections.
    let known: BTreeMap<_, _> =
        api::hooks().map(|declaration| (declaration.hook, declaration.name)).collect();
    Err(Error::runtime(format!("there is no hook `{name}`{}", did_you_mean(&name, known.values()))))
}
