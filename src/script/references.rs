//! The ids that files name as they load. A sandbox does not know the world, so `content` checks them afterwards.

use std::sync::Arc;

use mlua::{Error, Lua};

use super::fault::{Location, authors_location};
use crate::model::TableDefinition;

const MAX_REFERENCES: usize = 100_000;

pub struct Reference {
    pub kind: ReferenceKind,
    pub id: Arc<str>,
    pub location: Location,
}

pub enum ReferenceKind {
    Item,
    Npc,
    Effect,
    Faction {
        hostile_to: Option<String>,
    },
    InstancedMap,
    /// With a definition, the call declares the table.
    Table(Option<TableDefinition>),
}

pub fn begin_loading(lua: &Lua) {
    lua.set_app_data(Vec::<Reference>::new());
}

pub fn finish_loading(lua: &Lua) -> Vec<Reference> {
    lua.remove_app_data().unwrap_or_default()
}

pub fn is_loading(lua: &Lua) -> bool {
    lua.app_data_ref::<Vec<Reference>>().is_some()
}

pub fn record(lua: &Lua, kind: ReferenceKind, id: Arc<str>) -> mlua::Result<()> {
    let location = authors_location(lua).unwrap_or_default();
    let mut references = lua
        .app_data_mut::<Vec<Reference>>()
        .ok_or_else(|| Error::runtime("this works only as a file loads, and not inside a hook"))?;
    if references.len() == MAX_REFERENCES {
        return Err(Error::runtime(format!(
            "files name at most {MAX_REFERENCES} tables and ids as they load"
        )));
    }
    references.push(Reference { kind, id, location });
    Ok(())
}
