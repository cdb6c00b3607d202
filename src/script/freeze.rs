//! Freezes everything that scripts made as they loaded, so that a hook cannot leave state in the VM.
//!
//! Each thread has its own VM, which its zones share and which a reload replaces. State in it would differ from one
//! thread to the next, and would vanish.
//!
//! The work is done once, after the last file has run, and a hook pays nothing for the size of what is frozen.

use mlua::{Error, Lua, Nil, Table, Value};

use super::instrument::{NEW_TABLES_GLOBAL, VARIABLE_GUARD_GLOBAL};

/// The error of a hook that changes a variable. `library.luau` raises it too.
pub const CHANGED_VARIABLE: &str = "attempt to change a variable that was made as the files loaded";

/// Records what the files make as they load.
pub struct TableTracker {
    /// A table shared with `library.luau`. Its field `tables` is the set of new tables, and is nil once they are
    /// frozen.
    pub loading: Table,
    variable_guard: Table,
}

impl TableTracker {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let tables = lua.create_table()?;
        tables.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
        let loading = lua.create_table_from([("tables", tables)])?;
        Ok(Self { loading, variable_guard: lua.create_table()? })
    }

    /// Sets the globals that instrumented code reads. The VM must be sandboxed already, or `_G` would show them.
    pub fn start(&self, lua: &Lua) -> mlua::Result<()> {
        lua.globals().raw_set(NEW_TABLES_GLOBAL, self.loading.raw_get::<Table>("tables")?)?;
        lua.globals().raw_set(VARIABLE_GUARD_GLOBAL, &self.variable_guard)
    }

    pub fn freeze(self, lua: &Lua) -> mlua::Result<()> {
        for pair in self.loading.raw_get::<Table>("tables")?.pairs::<Table, Value>() {
            let (table, _) = pair?;
            table.set_readonly(true);
        }
        self.loading.raw_set("tables", Nil)?;

        let refuse = lua.create_function(|_, ()| Err::<(), _>(Error::runtime(CHANGED_VARIABLE)))?;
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
