//! The data that scripts keep for an entity.

use mlua::Value;

use crate::model::{EntityId, Hook, Json, Kind, ScriptData, ScriptEffect};
use crate::rules::Audience;
use crate::script::api::checks::{MAX_DATA_BYTES, check_key, encode};
use crate::script::api::declaration::{
    HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::Binding;
use crate::script::hook_context::{ApiResult, HookContext};
use crate::script::json::JsonValue;

const MAX_DATA_KEYS: usize = 256;

pub fn section() -> Section {
    Section {
        title: "Script data",
        introduction: "The guide says which [values](scripts.md#entities) can be stored, and how to write a \
            [migration](scripts.md#migrations).",
        hooks: hooks(),
        methods: methods(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![HookDeclaration {
        name: "migrate",
        hook: Hook::Migrate,
        key: KeyKind::Version,
        signature: "(player: Entity) -> ()",
        mode: HookMode::Transaction,
        returns: Returns::Nothing,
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
            description: "Reads script data. A player's and an object's are stored. An NPC's lasts until it \
                dies or gives up a fight. A [property](scripts.md#properties) that is not set has its table's value.",
            implementation: Binding::method(get),
        },
        Method {
            name: "set",
            signature: "(key: string, value: any) -> ()",
            receiver: Receiver::Any,
            description: "Writes script data. Setting nil removes the key. Besides its own entity's data, a hook \
                can set any object's, any NPC's properties, and any player's properties that are not stored.",
            implementation: Binding::method(set),
        },
    ]
}

fn get(context: &mut HookContext, id: EntityId, key: String) -> ApiResult<JsonValue> {
    let own = match context.object_state(id)? {
        Some(state) => state.script_data.get(&key).cloned(),
        None => match changed_value(context, id, &key) {
            Some(changed) => changed.clone(),
            None => value_before_hook(context, id, &key)?.cloned(),
        },
    };
    Ok(JsonValue(own.or(context.entity(id)?.info.archetype.properties.get(&key).cloned())))
}

fn set(context: &mut HookContext, id: EntityId, (key, value): (String, Value)) -> ApiResult<()> {
    context.require_changes_allowed()?;
    let value = encode(&value, MAX_DATA_BYTES)?;
    check_key(&key)?;
    let entity = context.entity(id)?;
    let properties = context.host.world().properties;
    let is_effect = match entity.info.kind {
        Kind::Player => properties.is_unstored(&key),
        Kind::Npc { .. } => !context.is_subject(id) && properties.0.contains_key(&key),
        Kind::Object(_) | Kind::Item(_) => true,
    };
    if is_effect {
        let is_replaced = |(target, effect): &(Option<EntityId>, ScriptEffect)| {
            *target == Some(id) && matches!(effect, ScriptEffect::SetData(other, _) if *other == key)
        };
        context.output.script_effects.retain(|earlier| !is_replaced(earlier));
        return context.request_effect(Some(id), ScriptEffect::SetData(key, value));
    } else if entity.is_player() {
        context.require_transaction_of(id, "set")?;
    }
    set_own(context, id, key, value)
}

/// Changes the data of the hook's own entity, in the hook's update.
fn set_own(context: &mut HookContext, id: EntityId, key: String, value: Option<Json>) -> ApiResult<()> {
    let stored_value = stored_data(context, id)?.get(&key);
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

/// What this hook has set a key to, if it has set it.
fn changed_value<'c>(context: &'c HookContext, id: EntityId, key: &str) -> Option<&'c Option<Json>> {
    let in_update = context.output.update.script_data.get(key).filter(|_| context.is_subject(id));
    let in_effects = context.output.effects_on(id).find_map(|effect| match effect {
        ScriptEffect::SetData(other, value) if other == key => Some(value),
        _ => None,
    });
    in_update.or(in_effects)
}

fn value_before_hook<'c>(context: &'c HookContext, id: EntityId, key: &str) -> ApiResult<Option<&'c Json>> {
    let entity = context.entity(id)?;
    let properties = context.host.world().properties;
    let is_public = properties.0.get(key).is_some_and(|property| property.audience == Audience::Everyone);
    Ok(match (context.as_subject(id), context.state_of(id)) {
        (Some(subject), _) if properties.is_unstored(key) => subject.script_data.get(key),
        (_, Some(state)) => properties.player_data(key, state).get(key),
        (None, None) if is_public => entity.property(key),
        _ => stored_data(context, id)?.get(key),
    })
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
        Ok(&context.as_subject(id).ok_or("an NPC's data is only for its own hooks")?.script_data)
    }
}
