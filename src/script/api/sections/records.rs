//! Tables of records, which every hook of the world shares.

use std::sync::Arc;

use mlua::{Error, Lua, Value};

use crate::model::{
    Json, MAX_EXACT_NUMBER, MAX_VALUE_BYTES, Read, ReadValue, RecordChange, RecordKey, SharedKey,
    SharedWrite, TableDefinition, TableReplica,
};
use crate::script::JsonValue;
use crate::script::api::checks::{check_id, encode, shared_key};
use crate::script::api::declaration::{Function, Section};
use crate::script::api::handle::{Binding, Table, with_context};
use crate::script::api::{query, text};
use crate::script::hook_context::{ApiResult, HookContext};
use crate::script::references::{self, ReferenceKind};

pub fn section() -> Section {
    Section {
        title: "Records",
        introduction: "All but `peek` work only in transactions, and see the hook's own changes. \
            [Shared state](shared-state.md#records) is the guide.",
        types: vec![
            ("Row", "{ key: string, value: any }"),
            (
                "Query",
                "{ index: string?, prefix: any?, descending: boolean?, limit: number?, after: (Row | string)? }",
            ),
            ("TableDefinition", "{ indexes: { [string]: { string } }?, replicated: boolean? }"),
        ],
        world_functions: vec![Function {
            name: "table",
            signature: "(id: string, definition: TableDefinition?) -> Table",
            description: "Returns a table of `world.toml`. With a definition, a file declares the table itself as it \
                loads.",
            implementation: Binding::constructor(table),
        }],
        table_methods: methods(),
        ..Section::default()
    }
}

fn methods() -> Vec<Function<Table>> {
    vec![
        Function {
            name: "get",
            signature: "(key: string) -> any",
            description: "Reads a record; nil if there is none. If it changes before the commit, the hook runs again.",
            implementation: Binding::method(get),
        },
        Function {
            name: "set",
            signature: "(key: string, value: any) -> ()",
            description: "Writes a record. Setting nil removes it.",
            implementation: Binding::method(set),
        },
        Function {
            name: "add",
            signature: "(key: string, field: string, amount: number) -> ()",
            description: "Adds to a field without reading it, so that counters never conflict. A missing record or \
                field counts as 0.",
            implementation: Binding::method(add),
        },
        Function {
            name: "query",
            signature: "(query: Query?) -> { Row }",
            description: "Lists a page of rows, by default 50, in the order of an index or else of their keys. The page \
                is a recent view, so `get` a row before you change it.",
            implementation: Binding::method(query::query),
        },
        Function {
            name: "peek",
            signature: "(key: string) -> any",
            description: "Reads a record in any hook. The value may be a second old.",
            implementation: Binding::method(peek),
        },
    ]
}

fn table(lua: &Lua, (id, definition): (String, Value)) -> mlua::Result<Table> {
    let id: Arc<str> = id.into();
    if !references::is_loading(lua) {
        if !definition.is_nil() {
            return Err(Error::runtime("a table is declared as a file loads, not inside a hook"));
        }
        return with_context(lua, |context| {
            let tables = context.host.world().tables;
            check_id("table", &id, tables.get(&id), tables.keys()).map(|_| Table(id.clone()))
        });
    }
    let definition = parse_definition(&definition).map_err(Error::runtime)?;
    references::record(lua, ReferenceKind::Table(definition), id.clone())?;
    Ok(Table(id))
}

fn parse_definition(value: &Value) -> ApiResult<Option<TableDefinition>> {
    let mut tree = text::tree_of(value, MAX_VALUE_BYTES)?;
    if let Some(fields) = tree.as_object_mut() {
        fields.retain(|_, value| !value.as_array().is_some_and(Vec::is_empty));
    }
    serde_json::from_value(tree).map_err(|error| format!("this is not a table's definition: {error}"))
}

fn get(context: &mut HookContext, table: Arc<str>, key: String) -> ApiResult<JsonValue> {
    context.require_transaction("get")?;
    let key = RecordKey { table, key: shared_key(key)? };
    let stored = if context.has_set(&key) {
        None
    } else {
        record(context.read_checked(SharedKey::Record(key.clone()))?)
    };
    context.with_own_changes(&key, stored).map(JsonValue)
}

fn set(context: &mut HookContext, table: Arc<str>, (key, value): (String, Value)) -> ApiResult<()> {
    context.require_transaction("set")?;
    let key = RecordKey { table, key: shared_key(key)? };
    context.write(SharedWrite::Record(key, RecordChange::Set(encode(&value, MAX_VALUE_BYTES)?)))
}

fn add(
    context: &mut HookContext,
    table: Arc<str>,
    (key, field, amount): (String, String, f64),
) -> ApiResult<()> {
    context.require_transaction("add")?;
    if !(-MAX_EXACT_NUMBER..MAX_EXACT_NUMBER).contains(&amount) {
        return Err(format!("{amount} is not within {MAX_EXACT_NUMBER} of 0"));
    }
    let key = RecordKey { table, key: shared_key(key)? };
    let change = RecordChange::Add { field: shared_key(field)?, amount };
    // If the store cannot make the change, the record is fetched for the next run, which then fails here.
    let fetched = context.host.fetched().and_then(|all| all.get(&Read::Key(SharedKey::Record(key.clone()))));
    let stored = fetched.and_then(|result| record(result.value.clone()));
    change.apply(context.with_own_changes(&key, stored)?.as_ref())?;
    context.write(SharedWrite::Record(key, change))
}

fn peek(context: &mut HookContext, table: Arc<str>, key: String) -> ApiResult<JsonValue> {
    let key = RecordKey { table, key: shared_key(key)? };
    if context.is_transaction() {
        return recent_value(context, &key).map(JsonValue);
    }
    let RecordKey { table, key } = key;
    if context.host.world().tables.get(&table).is_some_and(|definition| !definition.is_replicated) {
        return Err(format!(
            "the table {table:?} has `replicated = false`, so only transactions can read it"
        ));
    }
    let replicas = context.host.replicas().ok_or("the store has yet to send the tables that `peek` reads")?;
    // A table that a reload has just added has no replica for a moment.
    let Some(TableReplica { rows, .. }) = replicas.get(&table) else { return Ok(JsonValue(None)) };
    let rows = rows.as_ref().ok_or_else(|| {
        format!(
            "outside transactions, `peek` reads tables of up to {} rows and {} bytes, and {table:?} is larger",
            TableReplica::MAX_ROWS,
            TableReplica::MAX_BYTES
        )
    })?;
    Ok(JsonValue(rows.get(&key).cloned()))
}

/// Reads a record in a transaction that does not then depend on it.
pub fn recent_value(context: &mut HookContext, key: &RecordKey) -> ApiResult<Option<Json>> {
    let stored = record(context.read(Read::Key(SharedKey::Record(key.clone())))?.value);
    context.with_own_changes(key, stored)
}

fn record(value: ReadValue) -> Option<Json> {
    if let ReadValue::Record(json) = value { Some(json) } else { None }
}
