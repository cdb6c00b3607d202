//! Checks what a hook's function has returned, and adds it to the hook's output.

use mlua::Value;
use serde::Deserialize;

use super::checks::{check_id, encode};
use super::declaration::Returns;
use super::{declaration_of, text};
use crate::model::{Json, MAX_VALUE_BYTES, Message, StackData};
use crate::rules::LootDrop;
use crate::script::hook_context::{ApiResult, HookContext};

const MAX_DROPS_BYTES: usize = 40_960;

/// One pile in the list that `on.loot_formula` returns.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReturnedDrop {
    pub item: String,
    pub count: u32,
    #[serde(default)]
    pub data: serde_json::Value,
}

pub fn record_result(context: &mut HookContext, (value, reason): (Value, Value)) -> ApiResult<()> {
    let declaration = declaration_of(context.hook_call.hook);
    let result = match (declaration.returns, &value) {
        (Returns::Nothing, _) | (_, Value::Nil) => return Ok(()),
        (Returns::AllowOrDeny | Returns::AllowDenyOrRewrite, Value::Boolean(true)) => return Ok(()),
        (Returns::AllowOrDeny | Returns::AllowDenyOrRewrite, Value::Boolean(false)) => {
            let reason = (!reason.is_nil()).then(|| text::from_lua(context, &reason)).transpose()?;
            context.output.denial = Some(reason);
            return Ok(());
        }
        (Returns::AllowDenyOrRewrite, Value::String(text)) if text.as_bytes().len() > Message::MAX_BYTES => {
            return Err(format!("a text has at most {} bytes", Message::MAX_BYTES));
        }
        (Returns::Number, _) if let Some(number) = finite_number(&value) => Some(number.to_string().into()),
        (Returns::Boolean, Value::Boolean(_)) | (Returns::AllowDenyOrRewrite, Value::String(_)) => {
            encode(&value, usize::MAX - 1)?
        }
        (Returns::Value, _) => encode(&value, MAX_VALUE_BYTES)?,
        (Returns::Drops, Value::Table(_)) => checked_drops(context, &value)?,
        (returns, _) => {
            return Err(format!("`on.{}` returns {}, or nothing", declaration.name, describe(returns)));
        }
    };
    context.output.result = result;
    Ok(())
}

/// A number, or a string that Luau would take for one.
fn finite_number(value: &Value) -> Option<f64> {
    value.to_string().ok()?.trim().parse::<f64>().ok().filter(|number| number.is_finite())
}

fn checked_drops(context: &HookContext, value: &Value) -> ApiResult<Option<Json>> {
    let drops: Vec<ReturnedDrop> = serde_json::from_value(text::tree_of(value, MAX_DROPS_BYTES)?)
        .map_err(|error| format!(r#"drops are like {{ {{ item = "coin", count = 3 }} }}: {error}"#))?;
    if drops.len() > LootDrop::MAX_PER_KILL {
        return Err(format!("an NPC drops at most {} piles", LootDrop::MAX_PER_KILL));
    }
    let items = &context.host.world().item_catalog.items;
    for ReturnedDrop { item, count, data } in &drops {
        StackData::parse(data.clone())?;
        let max = check_id("item", item, items.get(item.as_str()), items.keys())?.max_stack;
        if !(1..=max).contains(count) {
            return Err(format!("a pile of {item:?} has from 1 to {max}, not {count}"));
        }
    }
    encode(value, MAX_DROPS_BYTES)
}

fn describe(returns: Returns) -> &'static str {
    match returns {
        Returns::Nothing => "nothing",
        Returns::Number => "a number",
        Returns::Boolean => "true or false",
        Returns::Value => "a value",
        Returns::Drops => "a list of drops",
        Returns::AllowOrDeny => "false and perhaps a reason",
        Returns::AllowDenyOrRewrite => "a string, or false and perhaps a reason",
    }
}
