//! The data that scripts put on a stack of items, such as its affixes or its durability.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Json, Values};

/// A table as JSON with its keys sorted, so that equal data has equal text. Most stacks have none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StackData(Option<Json>);

/// The fields of a stack's data that the server itself reads.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct BuiltInFields {
    /// Added to the stats of the item while it is worn.
    pub stats: Values<f32>,
    /// Shown in place of the item's name.
    pub name: Option<String>,
    /// Whether the holder is barred from dropping and trading the stack.
    #[serde(rename = "bound")]
    pub is_bound: bool,
}

impl StackData {
    pub const MAX_BYTES: usize = 1024;
    const MAX_NAME_BYTES: usize = 128;
    const MAX_STAT: f32 = 1e9;

    /// Checks a script's value. Nil and an empty table both mean no data.
    pub fn parse(value: Value) -> Result<Self, String> {
        let is_empty_table = |value: &Value| value.as_array().is_some_and(Vec::is_empty);
        let mut fields = match value {
            Value::Object(fields) => fields,
            value if value.is_null() || is_empty_table(&value) => return Ok(Self::default()),
            _ => return Err("a stack's data is a table with text for keys".into()),
        };
        fields.retain(|key, value| key != "stats" || !is_empty_table(value));
        if fields.is_empty() {
            return Ok(Self::default());
        }
        let json = Value::Object(fields).to_string();
        if json.len() > Self::MAX_BYTES {
            return Err(format!("a stack's data is over {} bytes as JSON", Self::MAX_BYTES));
        }
        let built_in: BuiltInFields = serde_json::from_str(&json).map_err(|_| {
            "in a stack's data, `stats` is a table of numbers by name, `name` is text, and `bound` is true or false"
        })?;
        if built_in.stats.values().any(|amount| amount.abs() > Self::MAX_STAT) {
            return Err("a stack's `stats` must be within a billion of 0".into());
        }
        if built_in.name.is_some_and(|name| !(1..=Self::MAX_NAME_BYTES).contains(&name.len())) {
            return Err(format!("a stack's `name` has 1 to {} bytes", Self::MAX_NAME_BYTES));
        }
        Ok(Self(Some(json.into())))
    }

    /// Wraps data that was checked before it was stored.
    pub fn stored(json: Option<String>) -> Self {
        Self(json.map(Json::from))
    }

    pub fn json(&self) -> Option<&str> {
        self.0.as_deref()
    }

    pub fn to_value(&self) -> Value {
        self.json().map_or(Value::Null, |json| serde_json::from_str(json).expect("a stack's data is JSON"))
    }

    pub fn built_in_fields(&self) -> BuiltInFields {
        let parse = |json| serde_json::from_str(json).expect("a stack's data has been checked");
        self.json().map(parse).unwrap_or_default()
    }
}
