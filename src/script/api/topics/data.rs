//! The data that scripts keep for an entity.

use mlua::Value;

use crate::model::{EntityId, Hook, ScriptData, Spawn};
use crate::script::api::checks::{MAX_DATA_BYTES, encode};
use crate::script::api::declaration::{Arguments, HookDeclaration, KeyKind, Method, Receiver, Topic};
use crate::script::api::handle::Binding;
use crate::script::hook_context::{ApiResult, HookContext};
use crate::script::json::JsonValue;

const MAX_DATA_KEYS: usize = 256;

pub fn topic() -> Topic {
    Topic {
        title: "Script data",
        introduction: "The guide says which [values](scripts.md#entities) can be stored, and how to write a \
            [migration](scripts.md#migrations).",
        hooks: hooks(),
        methods: methods(),
        ..Topic::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![HookDeclaration {
        name: "migrate",
        hook: Hook::Migrate,
        key: KeyKind::Version,
        signature: "(player: Entity) -> ()",
        arguments: Arguments::Value,
        is_transaction: true,
        description: "Runs once for each character that was created before the hook was added, ahead of its \
            other transaction hooks.",
    }]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "get",
            signature: "(key: string) -> any",
            receiver: Receiver::Any,
            description: "Reads script data. A player's data is stored. An NPC's lasts until it dies or \
                gives up a fight.",
            implementation: Binding::method(get),
        },
        Method {
            name: "set",
            signature: "(key: string, value: any) -> ()",
            receiver: Receiver::Any,
            description: "Writes the script data of the hook's own entity. Setting nil removes the key.",
            implementation: Binding::method(set),
        },
    ]
}

fn get(context: &mut HookContext, id: EntityId, key: String) -> ApiResult<JsonValue> {
    if context.is_subject(id)
        && let Some(changed) = context.output.update.script_data.get(&key)
    {
        return Ok(JsonValue(changed.clone()));
    }
    Ok(JsonValue(stored_data(context, id)?.get(&key).cloned()))
}

fn set(context: &mut HookContext, id: EntityId, (key, value): (String, Value)) -> ApiResult<()> {
    let value = encode(&value, MAX_DATA_BYTES)?;
    if context.entity(id)?.is_player() {
        context.require_transaction(id, "set")?;
    }
    let stored_value = stored_data(context, id)?.get(&key);
    if !(1..=Spawn::MAX_ID_BYTES).contains(&key.len()) {
        return Err(format!("a key has 1 to {} bytes", Spawn::MAX_ID_BYTES));
    }
    let is_new_key = stored_value.is_none() && value.is_some();
    if stored_value == value.as_ref() {
        context.output.update.script_data.remove(&key);
    } else {
        context.output.update.script_data.insert(key, value);
    }
    if is_new_key && key_count(context, id)? > MAX_DATA_KEYS {
        return Err(format!("an entity has at most {MAX_DATA_KEYS} keys"));
    }
    Ok(())
}

/// How many keys the subject `id` has, with this hook's changes.
fn key_count(context: &HookContext, id: EntityId) -> ApiResult<usize> {
    let stored = stored_data(context, id)?;
    let changes = &context.output.update.script_data;
    let added = changes.keys().filter(|key| !stored.contains_key(*key)).count();
    let removed = changes.values().filter(|value| value.is_none()).count();
    Ok(stored.len() + added - removed)
}

/// An entity's data as it was before this hook.
fn stored_data(context: &HookContext, id: EntityId) -> ApiResult<&ScriptData> {
    if context.entity(id)?.is_player() {
        Ok(&context.inventory_of(id)?.script_data)
    } else {
        Ok(&context.as_subject(id).ok_or("an NPC's data is only for its own hooks")?.npc_data)
    }
}
