//! `table:query`, which reads one page of a table and lays the hook's own changes over it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mlua::Value;
use serde::Deserialize;
use serde_json::{Value as Tree, json};

use super::checks::shared_key;
use super::sections::recent_value;
use super::text::tree_of;
use crate::model::{MAX_VALUE_BYTES, Query, Read, ReadValue, RecordKey, Row, index_position, index_prefix};
use crate::script::JsonValue;
use crate::script::hook_context::{ApiResult, HookContext};
use crate::spelling::did_you_mean;

const DEFAULT_LIMIT: usize = 50;

/// A query as a script writes it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct QueryTable {
    index: Option<String>,
    prefix: Tree,
    descending: bool,
    limit: Option<f64>,
    after: Tree,
}

pub fn query(context: &mut HookContext, table: Arc<str>, value: Value) -> ApiResult<JsonValue> {
    context.require_transaction("query")?;
    let query = parse(context, table, &value)?;
    let changed = context.record_changes().map(|(key, _)| key).filter(|key| key.table == query.table);
    let changed: BTreeSet<_> = changed.cloned().collect();
    // Each of the hook's own changes may take one row off the page.
    let read = Read::Query(Query { limit: query.limit + changed.len(), ..query.clone() });
    let ReadValue::Rows(stored) = context.read(read)?.value else {
        unreachable!("the store answers a query with rows")
    };

    let mut values: BTreeMap<_, _> = stored.into_iter().map(|Row { key, value }| (key, value)).collect();
    for key in changed {
        let value = match values.remove(&key.key) {
            None if !context.has_set(&key) => recent_value(context, &key)?,
            stored => context.with_own_changes(&key, stored)?,
        };
        values.extend(value.map(|value| (key.key, value)));
    }
    let placed = values
        .iter()
        .filter_map(|(key, value)| Some((index_position(&query.fields, key, value)?, key, value)));
    let mut rows: Vec<_> = placed.filter(|(position, ..)| query.includes(position)).collect();
    rows.sort();
    if query.is_descending {
        rows.reverse();
    }
    let rows = rows
        .iter()
        .take(query.limit)
        .map(|(_, key, value)| format!(r#"{{"key":{},"value":{value}}}"#, json!(key)));
    Ok(JsonValue(Some(format!("[{}]", Vec::from_iter(rows).join(",")).into())))
}

fn parse(context: &mut HookContext, table: Arc<str>, value: &Value) -> ApiResult<Query> {
    let written: Option<QueryTable> = serde_json::from_value(tree_of(value, 2 * MAX_VALUE_BYTES)?)
        .map_err(|error| format!("this is not a query: {error}"))?;
    let QueryTable { index, prefix, descending, limit, after } = written.unwrap_or_default();
    let limit = limit.unwrap_or(DEFAULT_LIMIT as f64);
    if limit.fract() != 0.0 || !(1.0..=Query::MAX_LIMIT as f64).contains(&limit) {
        return Err(format!("`limit` is {limit}; it must be a whole number from 1 to {}", Query::MAX_LIMIT));
    }
    let fields = index.map_or(Ok(Vec::new()), |index| fields_of(context, &table, &index))?;
    let prefix = parse_prefix(prefix, &fields)?;
    let after = parse_after(context, &table, after, &fields)?;
    Ok(Query { table, fields, prefix, after, is_descending: descending, limit: limit as usize })
}

fn fields_of(context: &HookContext, table: &str, index: &str) -> ApiResult<Vec<String>> {
    let indexes = &context.host.world().tables[table].indexes;
    let unknown =
        || format!("the table {table:?} has no index {index:?}{}", did_you_mean(index, indexes.keys()));
    indexes.get(index).cloned().ok_or_else(unknown)
}

fn parse_prefix(prefix: Tree, fields: &[String]) -> ApiResult<Vec<u8>> {
    let values = match prefix {
        Tree::Null => return Ok(Vec::new()),
        Tree::String(start) if fields.is_empty() => return Ok(start.into()),
        _ if fields.is_empty() => {
            return Err("with no `index`, `prefix` is the text that the keys begin with".into());
        }
        Tree::Array(values) => values,
        value => vec![value],
    };
    index_prefix(&values).filter(|_| values.len() <= fields.len()).ok_or_else(|| {
        format!("`prefix` lists the values of the index's first fields, which are {}", fields.join(", "))
    })
}

/// The position of the row that `after` is, or has the key of.
fn parse_after(
    context: &mut HookContext,
    table: &Arc<str>,
    after: Tree,
    fields: &[String],
) -> ApiResult<Option<Vec<u8>>> {
    let position = match after {
        Tree::Null => return Ok(None),
        Tree::String(key) if fields.is_empty() => Some(key.into()),
        Tree::String(key) => {
            let key = RecordKey { table: table.clone(), key: shared_key(key)? };
            recent_value(context, &key)?.and_then(|value| index_position(fields, &key.key, &value))
        }
        row => row["key"].as_str().and_then(|key| index_position(fields, key, &row["value"].to_string())),
    };
    Ok(Some(
        position
            .ok_or("`after` is the last row of the page before, or the key of a row that is in the index")?,
    ))
}
