//! Records: the values that scripts keep in a world's tables.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Json;

/// The most bytes of JSON in a record, and in the value of a delivery, a job, a call or a webhook's message.
pub const MAX_VALUE_BYTES: usize = 16_384;
/// Whole numbers up to this are exact in Luau.
pub const MAX_EXACT_NUMBER: f64 = (1_u64 << 53) as f64;
/// The most bytes in the key of a record, a container, a job or a call.
pub const MAX_KEY_BYTES: usize = 128;

pub fn check_shared_key(key: &str) -> Result<(), String> {
    match key.len() {
        1..=MAX_KEY_BYTES => Ok(()),
        length => Err(format!("the key has {length} bytes; it must have 1 to {MAX_KEY_BYTES}")),
    }
}

/// Checks the id of a table, an index, a webhook or a channel.
pub fn check_plain_name(what: &str, name: &str) -> Result<(), String> {
    const MAX_BYTES: usize = 64;
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    if (1..=MAX_BYTES).contains(&name.len()) && name.chars().all(is_plain) {
        return Ok(());
    }
    let shown: String = name.chars().take(MAX_BYTES + 1).collect();
    Err(format!("the {what} {shown:?} must be 1 to {MAX_BYTES} letters, digits, dots, dashes or underscores"))
}

/// A world's tables, by id.
pub type TableDefinitions = BTreeMap<Arc<str>, TableDefinition>;

/// A table, as `world.toml` or a script declares it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableDefinition {
    /// The fields that each index sorts by, by the name of the index.
    pub indexes: BTreeMap<String, Vec<String>>,
    /// Whether zones keep a replica of the table, for `peek`.
    #[serde(rename = "replicated")]
    pub is_replicated: bool,
}

impl Default for TableDefinition {
    fn default() -> Self {
        Self { indexes: BTreeMap::new(), is_replicated: true }
    }
}

impl TableDefinition {
    pub const MAX_TABLES: usize = 256;
    const MAX_INDEXES: usize = 8;
    const MAX_FIELDS: usize = 4;

    pub fn check(&self, id: &str) -> Result<(), String> {
        check_plain_name("table", id)?;
        if self.indexes.len() > Self::MAX_INDEXES {
            return Err(format!("a table has at most {} indexes", Self::MAX_INDEXES));
        }
        for (name, fields) in &self.indexes {
            check_plain_name("index", name)?;
            if !(1..=Self::MAX_FIELDS).contains(&fields.len()) {
                return Err(format!("the index {name:?} must have 1 to {} fields", Self::MAX_FIELDS));
            }
            for field in fields {
                check_plain_name("field", field)?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RecordKey {
    pub table: Arc<str>,
    pub key: Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RecordChange {
    /// Replaces the value. `None` removes the record.
    Set(Option<Json>),
    /// Adds to one field of whatever value is stored at the commit. A missing record or field counts as 0.
    Add { field: Arc<str>, amount: f64 },
}

impl RecordChange {
    /// Returns the value after the change, or why the change cannot be made to `value`.
    pub fn apply(&self, value: Option<&Json>) -> Result<Option<Json>, String> {
        match self {
            Self::Set(new) => Ok(new.clone()),
            Self::Add { field, amount } => add(value, field, *amount).map(Some),
        }
    }
}

fn add(value: Option<&Json>, field: &str, amount: f64) -> Result<Json, String> {
    let mut fields = match value.map(|json| serde_json::from_str(json)) {
        None => Map::new(),
        Some(Ok(Value::Object(fields))) => fields,
        // This is how an empty table is stored.
        Some(Ok(Value::Array(list))) if list.is_empty() => Map::new(),
        Some(_) => {
            return Err("the record is not a table of named fields, so nothing can be added to it".into());
        }
    };
    let before = fields.get(field).map_or(Some(0.0), Value::as_f64);
    let sum = before.ok_or_else(|| format!("the field {field:?} is not a number"))? + amount;
    if sum.abs() >= MAX_EXACT_NUMBER {
        return Err(format!(
            "the field {field:?} would reach {MAX_EXACT_NUMBER}, where sums stop being exact"
        ));
    }
    fields.insert(field.into(), if sum.fract() == 0.0 { (sum as i64).into() } else { sum.into() });
    let json = Value::Object(fields).to_string();
    if json.len() > MAX_VALUE_BYTES {
        return Err(format!("the record would be over {MAX_VALUE_BYTES} bytes as JSON"));
    }
    Ok(json.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_counts_a_missing_record_or_field_as_zero_and_refuses_other_values() {
        let added = |value: Option<&str>, amount| add(value.map(Json::from).as_ref(), "n", amount);
        assert_eq!(added(None, 2.0), Ok(r#"{"n":2}"#.into()));
        assert_eq!(added(Some("[]"), 0.5), Ok(r#"{"n":0.5}"#.into()));
        assert_eq!(added(Some(r#"{"a":1,"n":3}"#), -4.0), Ok(r#"{"a":1,"n":-1}"#.into()));
        for wrong in ["5", "[1]", r#"{"n":"5"}"#, r#"{"n":9007199254740991}"#] {
            assert!(added(Some(wrong), 1.0).is_err(), "{wrong}");
        }
    }
}
