//! Converts scripts' values to and from JSON, in which they are stored and sent.

use std::collections::BTreeMap;
use std::ffi::c_void;

use mlua::{Error, IntoLua, Lua, Result, Table, Value};
use serde_json::Value as Tree;

use crate::model::{Json, MAX_EXACT_NUMBER, MAX_VALUE_BYTES};

const MAX_DEPTH: usize = 16;

/// JSON that a method returns, and that the script gets decoded. `None` becomes nil.
pub struct JsonValue(pub Option<Json>);

impl From<Tree> for JsonValue {
    fn from(tree: Tree) -> Self {
        Self(Some(tree.to_string().into()))
    }
}

impl IntoLua for JsonValue {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        to_lua(self.0.as_ref(), lua)
    }
}

pub fn to_lua(json: Option<&Json>, lua: &Lua) -> Result<Value> {
    json.map_or(Ok(Value::Nil), |json| build(serde_json::from_str(json).map_err(Error::runtime)?, lua))
}

/// Encodes a value in at most `max_bytes`; `None` for nil.
pub fn from_lua(value: &Value, max_bytes: usize) -> Result<Option<Json>> {
    let too_long = || Error::runtime(format!("the value is over {max_bytes} bytes as JSON"));
    let tree =
        Writer { bytes_left: max_bytes + 1, too_long: &too_long, written: BTreeMap::new() }.tree(value, 0)?;
    let json = Some(tree).filter(|tree| !tree.is_null()).map(|tree| tree.to_string());
    if json.as_ref().is_some_and(|json| json.len() > max_bytes) {
        Err(too_long())
    } else {
        Ok(json.map(Into::into))
    }
}

/// Gives a value from outside the game the form in which a script would store it. `None` for null. A value that a
/// script could not read and store unchanged is refused.
pub fn import(tree: &Tree) -> std::result::Result<Option<Json>, String> {
    let json = normalized(tree, 0)?.to_string();
    if json.len() > MAX_VALUE_BYTES {
        return Err(format!("the value is over {MAX_VALUE_BYTES} bytes as JSON"));
    }
    Ok((!tree.is_null()).then(|| json.into()))
}

fn normalized(tree: &Tree, depth: usize) -> std::result::Result<Tree, String> {
    match tree {
        Tree::Number(number) => match number.as_f64().unwrap_or_default() {
            float if float.abs() >= MAX_EXACT_NUMBER => {
                Err(format!("{number} is too large for a script to hold exactly; send it as text"))
            }
            float if float.fract() == 0.0 => Ok((float as i64).into()),
            float => Ok(float.into()),
        },
        Tree::Array(_) | Tree::Object(_) if depth == MAX_DEPTH => {
            Err(format!("the value is nested over {MAX_DEPTH} deep"))
        }
        Tree::Array(list) if list.iter().any(Tree::is_null) => Err("a script's list cannot hold null".into()),
        Tree::Array(list) => list.iter().map(|item| normalized(item, depth + 1)).collect(),
        Tree::Object(map) => {
            let fields = map.iter().filter(|(_, value)| !value.is_null());
            fields.map(|(key, value)| Ok((key.clone(), normalized(value, depth + 1)?))).collect()
        }
        other => Ok(other.clone()),
    }
}

fn build(tree: Tree, lua: &Lua) -> Result<Value> {
    Ok(match tree {
        Tree::Null => Value::Nil,
        Tree::Bool(flag) => Value::Boolean(flag),
        Tree::Number(number) => Value::Number(number.as_f64().unwrap_or_default()),
        Tree::String(text) => Value::String(lua.create_string(text)?),
        Tree::Array(list) => {
            let values: Vec<_> = list.into_iter().map(|it| build(it, lua)).collect::<Result<_>>()?;
            Value::Table(lua.create_sequence_from(values)?)
        }
        Tree::Object(map) => {
            let pairs: Vec<_> =
                map.into_iter().map(|(key, it)| Ok((key, build(it, lua)?))).collect::<Result<_>>()?;
            Value::Table(lua.create_table_from(pairs)?)
        }
    })
}

struct Writer<'a> {
    /// The bytes left of the limit, so that the writer gives up early on a table that holds another many times
    /// over.
    bytes_left: usize,
    too_long: &'a dyn Fn() -> Error,
    /// The tree and the size of each table so far, by its address and depth. A table with room for a million values
    /// takes long to read even when it is empty, so no table is read over and over.
    written: BTreeMap<(*const c_void, usize), (Tree, usize)>,
}

impl Writer<'_> {
    fn tree(&mut self, value: &Value, depth: usize) -> Result<Tree> {
        let least_bytes = value.as_string().map_or(1, |text| text.as_bytes().len() + 2);
        self.bytes_left = self.bytes_left.checked_sub(least_bytes).ok_or_else(self.too_long)?;
        Ok(match value {
            Value::Nil => Tree::Null,
            Value::Boolean(flag) => (*flag).into(),
            Value::Integer(number) => (*number).into(),
            Value::Number(number) if number.fract() == 0.0 && number.abs() <= MAX_EXACT_NUMBER => {
                (*number as i64).into()
            }
            Value::Number(number) if number.is_finite() => (*number).into(),
            Value::Number(_) => return Err(Error::runtime("NaN and infinity cannot be stored or sent")),
            Value::String(text) => text.to_str()?.to_owned().into(),
            Value::Table(table) if depth < MAX_DEPTH => self.table_once(table, depth + 1)?,
            Value::Table(_) => {
                return Err(Error::runtime(format!(
                    "the value holds itself, or is nested over {MAX_DEPTH} deep"
                )));
            }
            other => return Err(Error::runtime(format!("a {} cannot be stored or sent", other.type_name()))),
        })
    }

    fn table_once(&mut self, table: &Table, depth: usize) -> Result<Tree> {
        let key = (table.to_pointer(), depth);
        if let Some((tree, bytes)) = self.written.get(&key) {
            self.bytes_left = self.bytes_left.checked_sub(*bytes).ok_or_else(self.too_long)?;
            return Ok(tree.clone());
        }
        let bytes_before = self.bytes_left;
        let tree = self.table(table, depth)?;
        self.written.insert(key, (tree.clone(), bytes_before - self.bytes_left));
        Ok(tree)
    }

    fn table(&mut self, table: &Table, depth: usize) -> Result<Tree> {
        let mut list = Vec::new();
        let mut map = serde_json::Map::new();
        for pair in table.pairs::<Value, Value>() {
            let (key, value) = pair?;
            match self.tree(&key, depth)? {
                Tree::String(key) => drop(map.insert(key, self.tree(&value, depth)?)),
                index => list.push((index.as_u64(), self.tree(&value, depth)?)),
            }
        }
        list.sort_by_key(|(index, _)| *index);
        if list.is_empty() && !map.is_empty() {
            Ok(map.into())
        } else if map.is_empty()
            && list.iter().zip(1..).all(|((index, _), expected)| *index == Some(expected))
        {
            Ok(list.into_iter().map(|(_, value)| value).collect())
        } else {
            Err(Error::runtime(
                "a table that is stored or sent must be a list with no gaps, or have only text for keys",
            ))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_from_outside_is_what_a_script_would_store_or_is_refused() {
        let imported = |text: &str| import(&serde_json::from_str(text).unwrap());
        assert_eq!(imported(r#"{"b":1.0,"c":null,"a":[0.5]}"#), Ok(Some(r#"{"a":[0.5],"b":1}"#.into())));
        for (text, cause) in [
            (r#"{"id":76561198012345679}"#, "send it as text"),
            ("-9007199254740993", "send it as text"),
            ("[1,null,2]", "cannot hold null"),
            (&("[".repeat(17) + &"]".repeat(17)), "nested over 16"),
        ] {
            assert!(imported(text).unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn a_table_that_is_held_many_times_is_read_once_and_counted_each_time() {
        let lua = Lua::new();
        let value = |source: &str| lua.load(source).eval::<Value>().unwrap();
        let mut writer =
            Writer { bytes_left: 4096, too_long: &|| Error::runtime("long"), written: BTreeMap::new() };
        let tree = writer.tree(&value("table.create(1000, table.create(1e6))"), 0).unwrap();
        assert_eq!(tree, Tree::Array(vec![Tree::Array(Vec::new()); 1000]));
        assert_eq!(writer.written.len(), 2);

        let doubled = value("local t = {} for _ = 1, 15 do t = { t, t, t, t } end return t");
        assert!(from_lua(&doubled, 4096).unwrap_err().to_string().contains("over 4096 bytes"));
    }
}
