//! Freezes everything that scripts made as they loaded, so that a hook cannot leave state in the VM.
//!
//! Each thread has its own VM, which its zones share and which a reload replaces. State in it would differ from one
//! thread to the next, and would vanish.
//!
//! The work is done once, after the last file has run, and a hook pays nothing for the size of what is frozen.

use mlua::{Error, Lua, Nil, Table, Value};

use super::instrument::{NEW_TABLES_GLOBAL, VARIABLE_GUARD_GLOBAL};

/// The error of a hook that changes a variable. `library.luau` raises it too.
pub const FROZEN_VARIABLE_ERROR: &str = "attempt to change a variable that was made as the files loaded";

/// Records what the files make as they load.
pub struct LoadedTableTracker {
    /// A table shared with `library.luau`. Its field `tables` is the set of new tables, and is nil once they are
    /// frozen.
    pub load_state: Table,
    variable_guard: Table,
}

impl LoadedTableTracker {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let tables = lua.create_table()?;
        tables.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
        let load_state = lua.create_table_from([("tables", tables)])?;
        Ok(Self { load_state, variable_guard: lua.create_table()? })
    }

    /// Sets the globals that instrumented code reads. The VM must be sandboxed already, or `_G` would show them.
    pub fn start(&self, lua: &Lua) -> mlua::Result<()> {
        lua.globals().raw_set(NEW_TABLES_GLOBAL, self.load_state.raw_get::<Table>("tables")?)?;
        lua.globals().raw_set(VARIABLE_GUARD_GLOBAL, &self.variable_guard)
    }

    pub fn freeze(self, lua: &Lua) -> mlua::Result<()> {
        for pair in self.load_state.raw_get::<Table>("tables")?.pairs::<Table, Value>() {
            let (table, _) = pair?;
            table.set_readonly(true);
        }
        self.load_state.raw_set("tables", Nil)?;

        let refuse = lua.create_function(|_, ()| Err::<(), _>(Error::runtime(FROZEN_VARIABLE_ERROR)))?;
        self.variable_guard.clear()?;
        self.variable_guard.set_metatable(Some(lua.create_table_from([("__newindex", refuse)])?))?;

        let globals = lua.globals();
        globals.raw_set(NEW_TABLES_GLOBAL, false)?;
        globals.raw_set(VARIABLE_GUARD_GLOBAL, false)?;
        globals.set_readonly(true);
        // Collect now. A later collection would change a script's weak tables between two hooks.
        lua.gc_collect()
    }
}
