//! Objects, such as chests, doors and ore.

use std::collections::BTreeMap;

use glam::Vec2;
use mlua::Value;

use crate::model::{
    Entity, EntityId, Hook, ObjectEffect, ObjectPlacement, ObjectState, ObjectWrite, SpawnSlot,
};
use crate::script::api::checks::{boolean, check_id, check_key, encode, ground_in_view};
use crate::script::api::declaration::{
    Field, HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::Binding;
use crate::script::hook_context::{ApiResult, HookContext};

/// Script data as a script writes it.
type DataTable = BTreeMap<String, Value>;

pub fn section() -> Section {
    Section {
        title: "Objects",
        introduction: "An object's data, timers and blocking are stored. What a player's transaction hook does \
            to an object is part of that transaction. [Objects](objects.md) is the guide.",
        hooks: hooks(),
        fields: fields(),
        methods: methods(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "interact",
            hook: Hook::Interact,
            key: KeyKind::Object,
            signature: "(player: Entity, object: Entity, choice: string?) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs when the player uses the object, within `reach_m` and in sight. If someone else \
                changes the object first, the hook runs again. `choice` is as in `on.talk`.",
        },
        HookDeclaration {
            name: "object_spawn",
            hook: Hook::ObjectSpawn,
            key: KeyKind::Object,
            signature: "(object: Entity) -> ()",
            mode: HookMode::Immediate,
            returns: Returns::Nothing,
            description: "Runs once when the object first appears, and again each time that it comes back after \
                being depleted.",
        },
    ]
}

fn fields() -> Vec<Field> {
    vec![
        Field {
            name: "is_object",
            luau_type: "boolean",
            description: "Whether it is an object.",
            implementation: Binding::field(|_, entity| Ok(entity.as_object().is_some())),
        },
        Field {
            name: "is_blocking",
            luau_type: "boolean",
            description: "Whether it is an object that blocks the way.",
            implementation: Binding::field(is_blocking),
        },
    ]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "deplete",
            signature: "() -> ()",
            receiver: Receiver::Object,
            description: "Removes the object, with its data and timers. It comes back after its spawn's \
                `respawn_s`. A placed object does not come back.",
            implementation: Binding::method(deplete),
        },
        Method {
            name: "set_blocking",
            signature: "(on: boolean) -> ()",
            receiver: Receiver::Object,
            description: "Makes the object block walking, paths and sight, or stop doing so.",
            implementation: Binding::method(set_blocking),
        },
        Method {
            name: "place",
            signature: "(object: string, x: number?, z: number?, data: { [string]: any }?) -> ()",
            receiver: Receiver::Player,
            description: "Creates an object within view, by default at the player. `data` is its first script \
                data. It is stored until it is depleted.",
            implementation: Binding::method(place),
        },
    ]
}

fn is_blocking(context: &HookContext, entity: &Entity) -> ApiResult<bool> {
    let stored = context.object_state(entity.id)?.and_then(|state| state.is_blocking);
    Ok(stored.unwrap_or(entity.vitals.is_blocking))
}

fn deplete(context: &mut HookContext, id: EntityId, (): ()) -> ApiResult<()> {
    change(context, id, "deplete", ObjectEffect::Deplete)
}

fn set_blocking(context: &mut HookContext, id: EntityId, is_blocking: Value) -> ApiResult<()> {
    let is_blocking = boolean(&is_blocking)?;
    change(context, id, "set_blocking", ObjectEffect::SetBlocking(is_blocking))
}

fn change(context: &mut HookContext, id: EntityId, method: &str, effect: ObjectEffect) -> ApiResult<()> {
    context.entity(id)?.as_object().ok_or_else(|| format!("`{method}` is only for objects"))?;
    context.request_effect(Some(id), effect)
}

fn place(
    context: &mut HookContext,
    id: EntityId,
    (object, x, z, data): (String, Option<f32>, Option<f32>, Option<DataTable>),
) -> ApiResult<()> {
    context.require_transaction_of(id, "place")?;
    let templates = context.host.world().object_templates;
    check_id("object", &object, templates.get(&object), templates.keys())?;
    let point = x.zip(z).map(Vec2::from);
    let place = ground_in_view(context, context.entity(id)?.motion.place, point, "an object is placed")?;
    let surroundings = context.surroundings()?;
    let zone = surroundings.zone_at(place);
    let index = context.output.objects.len();
    if surroundings.placed_object_count(zone) + index >= ObjectState::MAX_PLACED {
        return Err(format!("scripts place at most {} objects in a zone", ObjectState::MAX_PLACED));
    }
    let map = surroundings.map_id(place.space.map).into();
    let placement = ObjectPlacement { template: object, map, position: place.position, entity: None };
    // No two transactions of one player commit at the same version of its inventory.
    let spawn = format!("placed by {} at {}/{}", id.0, context.host.now_ms(), context.output.version);
    let mut state = ObjectState { version: 1, placement: Some(placement), ..ObjectState::default() };
    for (key, value) in data.unwrap_or_default() {
        check_key(&key)?;
        state.script_data.extend(encode(&value, ObjectState::MAX_BYTES)?.map(|json| (key, json)));
    }
    if state.bytes() > ObjectState::MAX_BYTES {
        return Err(format!("an object's data takes at most {} bytes", ObjectState::MAX_BYTES));
    }
    let slot = SpawnSlot { instance: place.space.instance, spawn, index: index as u32 };
    context.output.objects.push(ObjectWrite { zone, slot, version: 0, state: Some(state) });
    Ok(())
}
