//! Reads a script's text, which is a string, or a table that names a message and its arguments.

use mlua::Value;
use serde_json::Value as Tree;

use super::checks::encode;
use crate::model::{Message, Text, TextArgument, TextMessage};
use crate::rules::Translations;
use crate::script::hook_context::{ApiResult, HookContext};

const MAX_TABLE_BYTES: usize = 4096;
const EXPECTED: &str = r#"a text is a string, or a table like { message = "wolves-left", count = 3 }"#;

pub fn from_lua(context: &HookContext, value: &Value) -> ApiResult<Text> {
    let tree = match value {
        Value::String(text) => text.to_str().map_err(|error| error.to_string())?.to_owned().into(),
        Value::Integer(_) | Value::Number(_) => value.to_string().map_err(|error| error.to_string())?.into(),
        Value::Table(_) => tree_of(value, MAX_TABLE_BYTES)?,
        _ => return Err(EXPECTED.into()),
    };
    from_tree(context.host.world().translations, tree)
}

/// A script's value as a JSON tree, if it takes at most `max_bytes`.
pub fn tree_of(value: &Value, max_bytes: usize) -> ApiResult<Tree> {
    encode(value, max_bytes)?
        .map_or(Ok(Tree::Null), |json| serde_json::from_str(&json).map_err(|error| error.to_string()))
}

pub fn from_tree(translations: &Translations, tree: Tree) -> ApiResult<Text> {
    let text: Text = match tree {
        Tree::String(text) => text.into(),
        Tree::Number(number) => number.to_string().into(),
        Tree::Object(mut fields) => {
            let Some(Tree::String(id)) = fields.remove("message") else { return Err(EXPECTED.into()) };
            let fallback = fields.remove("fallback");
            let argument = |(name, value): (String, Tree)| match value.as_f64() {
                Some(number) => Ok((name, TextArgument::Number(number))),
                None => from_tree(translations, value).map(|text| (name, TextArgument::Text(text))),
            };
            let arguments = fields.into_iter().map(argument).collect::<ApiResult<_>>()?;
            let message = TextMessage { id, arguments };
            match fallback {
                None => translations.text(message)?,
                Some(Tree::String(fallback)) => translations.text_or(message, &fallback),
                Some(_) => return Err("a text's `fallback` is a string".into()),
            }
        }
        _ => return Err(EXPECTED.into()),
    };
    if text.len() > Message::MAX_BYTES {
        return Err(format!("a text has at most {} bytes", Message::MAX_BYTES));
    }
    Ok(text)
}
