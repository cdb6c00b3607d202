//! Other characters, who may be anywhere or offline, and deliveries to them.

use mlua::Value;
use serde_json::json;

use crate::model::{
    CharacterId, CharacterPresence, Hook, MAX_KEY_BYTES, MAX_VALUE_BYTES, Query, Read, ReadValue, SharedKey,
    SharedWrite,
};
use crate::script::JsonValue;
use crate::script::api::checks::{encode, handler_name};
use crate::script::api::declaration::{
    Field, Function, HookDeclaration, HookMode, KeyKind, Returns, Section,
};
use crate::script::api::handle::{Binding, World};
use crate::script::hook_context::{ApiResult, HookContext};

pub fn section() -> Section {
    Section {
        title: "Characters and deliveries",
        introduction: "These functions work only in transactions. \
            [Shared state](shared-state.md#deliveries) is the guide.",
        types: vec![("Character", "{ uid: string, name: string, is_online: boolean }")],
        hooks: hooks(),
        fields: vec![Field {
            name: "uid",
            luau_type: "string",
            description: "Identifies a player's character for good, whatever its name. It is empty for other entities.",
            implementation: Binding::field(|context, entity| {
                Ok(context.character_of(entity.id).map(|id| id.0.to_string()).unwrap_or_default())
            }),
        }],
        world_functions: world_functions(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "delivery",
            hook: Hook::Delivery,
            key: KeyKind::Name,
            signature: "(player: Entity, value: any) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs once for each `world.deliver`, in order, now or at the player's next login.",
        },
        HookDeclaration {
            name: "character_deleted",
            hook: Hook::CharacterDeleted,
            key: KeyKind::None,
            signature: "(uid: string) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs once, as a job, after a character has been deleted.",
        },
    ]
}

fn world_functions() -> Vec<Function<World>> {
    vec![
        Function {
            name: "find_character",
            signature: "(name: string) -> string?",
            description: "Returns the uid of the character with this name, online or not. The hook commits only if the \
                character still exists.",
            implementation: Binding::function(find_character),
        },
        Function {
            name: "characters",
            signature: "(uids: { string }) -> { [string]: Character }",
            description: "Describes up to 100 characters, by uid. Those that have been deleted are left out, and the \
                hook commits only if the others still exist.",
            implementation: Binding::function(characters),
        },
        Function {
            name: "deliver",
            signature: "(uid: string, name: string, value: any) -> ()",
            description: "Queues a value for a character's `on.delivery`. It is dropped if the character is deleted.",
            implementation: Binding::function(deliver),
        },
    ]
}

fn find_character(context: &mut HookContext, name: String) -> ApiResult<Option<String>> {
    context.require_transaction("world.find_character")?;
    if name.len() > MAX_KEY_BYTES {
        return Ok(None);
    }
    let found = read_existing(context, Read::CharacterNamed(name.into()))?;
    Ok(found.first().map(|character| character.id.0.to_string()))
}

fn characters(context: &mut HookContext, uids: mlua::Table) -> ApiResult<JsonValue> {
    context.require_transaction("world.characters")?;
    let mut ids = Vec::new();
    for uid in uids.sequence_values::<String>() {
        if ids.len() == Query::MAX_LIMIT {
            return Err(format!("`world.characters` takes at most {} uids", Query::MAX_LIMIT));
        }
        ids.push(parse_uid(&uid.map_err(|_| "a uid is text")?)?);
    }
    let found = if ids.is_empty() { Vec::new() } else { read_existing(context, Read::Characters(ids))? };
    let describe = |CharacterPresence { id, name, is_online }| {
        (id.0.to_string(), json!({ "uid": id.0, "name": name, "is_online": is_online }))
    };
    Ok(serde_json::Value::from_iter(found.into_iter().map(describe)).into())
}

fn deliver(context: &mut HookContext, (uid, name, value): (String, String, Value)) -> ApiResult<()> {
    context.require_transaction("world.deliver")?;
    let name = handler_name(context, Hook::Delivery, name)?;
    context.write(SharedWrite::Deliver {
        to: parse_uid(&uid)?,
        name,
        value: encode(&value, MAX_VALUE_BYTES)?,
    })
}

/// Reads characters, and makes the hook's transaction require that they still exist.
fn read_existing(context: &mut HookContext, read: Read) -> ApiResult<Vec<CharacterPresence>> {
    let ReadValue::Characters(found) = context.read(read)?.value else {
        unreachable!("the store answers with characters")
    };
    context
        .output
        .shared
        .versions
        .extend(found.iter().map(|character| (SharedKey::Character(character.id), 1)));
    Ok(found)
}

fn parse_uid(uid: &str) -> ApiResult<CharacterId> {
    let wrong = |_| format!("{uid:?} is not a uid; take one from `player.uid` or `world.find_character`");
    uid.parse().map(CharacterId).map_err(wrong)
}
