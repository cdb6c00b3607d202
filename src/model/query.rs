//! Paged queries of a table, and the order of rows in an index.
//!
//! A row's position in an index is the values of the index's fields and then the row's key, encoded so that the bytes
//! sort as the values do. The bytes are part of the data format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Json, MAX_KEY_BYTES};

/// A request for one page of a table's rows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Query {
    pub table: Arc<str>,
    /// The fields of the index. With none, the rows are in the order of their keys.
    pub fields: Vec<String>,
    /// What the position of every row begins with.
    pub prefix: Vec<u8>,
    /// The position of the last row of the page before.
    pub after: Option<Vec<u8>>,
    pub is_descending: bool,
    pub limit: usize,
}

impl Query {
    pub const MAX_LIMIT: usize = 100;

    /// The first page of a table, in the order of its keys.
    pub fn by_key(table: Arc<str>, limit: usize) -> Self {
        Self { table, fields: Vec::new(), prefix: Vec::new(), after: None, is_descending: false, limit }
    }

    /// Whether a row at `position` is on this page or a later one.
    pub fn includes(&self, position: &[u8]) -> bool {
        let is_past =
            |after: &Vec<u8>| if self.is_descending { *position < **after } else { *position > **after };
        position.starts_with(&self.prefix) && self.after.as_ref().is_none_or(is_past)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub key: Arc<str>,
    pub value: Json,
}

/// The position of a row in the index on `fields`; `None` if the row lacks a field, or has a table in one.
pub fn index_position(fields: &[String], key: &str, value: &str) -> Option<Vec<u8>> {
    let mut position = Vec::new();
    if !fields.is_empty() {
        let value: Value = serde_json::from_str(value).ok()?;
        for field in fields {
            encode_field(value.get(field)?, &mut position)?;
        }
    }
    position.extend(key.as_bytes());
    Some(position)
}

/// What the positions of the rows whose first fields have these values begin with.
pub fn index_prefix(values: &[Value]) -> Option<Vec<u8>> {
    let mut prefix = Vec::new();
    for value in values {
        encode_field(value, &mut prefix)?;
    }
    Some(prefix)
}

/// False sorts first, then true, then numbers, then strings by their first [`MAX_KEY_BYTES`] bytes.
fn encode_field(value: &Value, out: &mut Vec<u8>) -> Option<()> {
    match value {
        Value::Bool(false) => out.push(b'a'),
        Value::Bool(true) => out.push(b'b'),
        Value::Number(number) => {
            // Adding 0 turns -0 into 0.
            let bits = (number.as_f64()? + 0.0).to_bits();
            let ordered = if bits >> 63 == 1 { !bits } else { bits | 1 << 63 };
            // Hexadecimal has no 0xFF bytes, which sled cannot scan backwards over.
            out.extend(format!("c{ordered:016x}").bytes());
        }
        Value::String(text) => {
            out.push(b'd');
            for byte in text.bytes().take(MAX_KEY_BYTES) {
                match byte {
                    0 | 1 => out.extend([1, byte + 1]),
                    _ => out.push(byte),
                }
            }
            out.push(0);
        }
        Value::Null | Value::Array(_) | Value::Object(_) => return None,
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn positions_sort_as_their_values_do_whatever_the_keys() {
        let values =
            json!([false, true, -1e300, -2, -0.5, 0, 0.5, 9, 10, 1e300, "", "a", "a\0", "a\u{1}", "ab", "é"]);
        let fields = ["f".to_owned()];
        let position =
            |value: &Value, key| index_position(&fields, key, &json!({ "f": value }).to_string()).unwrap();
        for pair in values.as_array().unwrap().windows(2) {
            assert!(position(&pair[0], "z") < position(&pair[1], "a"), "{pair:?}");
        }
        assert_eq!(position(&json!(-0.0), "a"), position(&json!(0), "a"));
        assert!(!position(&json!("ab"), "a").starts_with(&index_prefix(&[json!("a")]).unwrap()));
    }
}
