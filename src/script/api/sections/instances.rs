//! Instances: their keys, their data, and their opening and closing.

use mlua::Value;
use serde_json::json;

use crate::model::{
    CombatEffect, EntityId, Hook, Instance, InstanceChange, InstanceName, InstanceTeleport, Read, ReadValue,
    SharedWrite, TemplateKind,
};
use crate::script::JsonValue;
use crate::script::api::checks::{boolean, check_id, check_key, encode};
use crate::script::api::declaration::{
    Field, Function, HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::{self, Binding};
use crate::script::hook_context::{ApiResult, HookContext};
use crate::script::references::{self, ReferenceKind};

pub fn section() -> Section {
    Section {
        title: "Instances",
        introduction: "An instance's methods work in transactions. `get` also works in any hook that runs inside that \
                       instance. [Instances](instances.md) is the guide.",
        hooks: hooks(),
        fields: fields(),
        methods: vec![Method {
            name: "leave_instance",
            signature: "() -> ()",
            receiver: Receiver::Player,
            description: "Takes the player to the exit of the instanced map that it is on. Anywhere else it does nothing.",
            implementation: Binding::method(leave_instance),
        }],
        world_functions: world_functions(),
        instance_methods: instance_methods(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "instance_open",
            hook: Hook::InstanceOpen,
            key: KeyKind::InstanceMap,
            signature: "(key: string) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs once, as a job, when an instance has opened. Its NPCs and objects appear afterwards.",
        },
        HookDeclaration {
            name: "instance_close",
            hook: Hook::InstanceClose,
            key: KeyKind::InstanceMap,
            signature: "(key: string, data: { [string]: any }) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs once, as a job, after an instance has closed for any reason. `data` is its last data.",
        },
    ]
}

fn fields() -> Vec<Field> {
    vec![
        Field {
            name: "instance",
            luau_type: "string?",
            description: "The key of the instance that it is in; nil in the open world.",
            implementation: Binding::field(|context, entity| {
                let own =
                    context.host.instance().filter(|it| Some(it.id) == entity.motion.place.space.instance);
                Ok(own.map(|instance| instance.key.to_string()))
            }),
        },
        Field {
            name: "party_key",
            luau_type: "string",
            description: "The key of the instances of a player's party: `party:` and a number or, with no party, \
                          `player:` and its `uid`. It is empty for other entities.",
            implementation: Binding::field(|context, entity| {
                let character = context.character_of(entity.id);
                Ok(character.map(|it| InstanceName::party_key(it, entity.vitals.party)).unwrap_or_default())
            }),
        },
    ]
}

fn world_functions() -> Vec<Function<handle::World>> {
    vec![
        Function {
            name: "instance",
            signature: "(map: string, key: string) -> Instance",
            description: "Returns the instance of a map that has this key, whether or not it is open.",
            implementation: Binding::function(|context, (map, key): (String, Option<String>)| {
                let key = key.ok_or("the key is nil, as `entity.instance` is in the open world")?;
                context.host.world().instances.name(&map, &key).map(handle::Instance)
            }),
        },
        Function {
            name: "check_instanced_map",
            signature: "(id: string) -> ()",
            description: "Called as a file loads, stops the world from loading unless it has this map, and the map is \
                          `instanced` and not `persistent`.",
            implementation: Binding::constructor(|lua, id: String| {
                references::record(lua, ReferenceKind::InstancedMap, id.into())
            }),
        },
    ]
}

fn instance_methods() -> Vec<Function<handle::Instance>> {
    vec![
        Function {
            name: "is_open",
            signature: "() -> boolean",
            description: "Whether the instance is open. If that changes before the commit, the hook runs again.",
            implementation: Binding::method(|context, name, ()| {
                Ok(read(context, &name, "is_open")?.is_some())
            }),
        },
        Function {
            name: "open",
            signature: "() -> ()",
            description: "Opens the instance if it is not open, as a teleport into it does. It fails at a limit.",
            implementation: Binding::method(open),
        },
        Function {
            name: "close",
            signature: "() -> ()",
            description: "Closes the instance if it is open. Its players go to the exit, and its data, objects and \
                          piles are deleted.",
            implementation: Binding::method(close),
        },
        Function {
            name: "get",
            signature: "(key: string) -> any",
            description: "Reads a value of the instance's data; nil if there is none, or if the instance is not open.",
            implementation: Binding::method(get),
        },
        Function {
            name: "set",
            signature: "(key: string, value: any) -> ()",
            description: "Writes a value of an open instance's data. Setting nil removes it.",
            implementation: Binding::method(set),
        },
        Function {
            name: "set_spawn_group",
            signature: "(group: string, on: boolean) -> ()",
            description: "Turns a spawn group on or off in this open instance. A group that `world.set_spawn_group` \
                          has turned on is on everywhere.",
            implementation: Binding::method(set_spawn_group),
        },
        Function {
            name: "players",
            signature: "() -> { Character }",
            description: "Lists the players that are in the instance. The list is a recent view, and is not checked.",
            implementation: Binding::method(players),
        },
    ]
}

fn leave_instance(context: &mut HookContext, id: EntityId, (): ()) -> ApiResult<()> {
    context.require_player(id, "leave_instance")?;
    let rules = context.host.world().instances;
    let Some(TemplateKind::Instanced { exit }) = rules.kind_of(context.entity(id)?.motion.place.space.map)
    else {
        return Ok(());
    };
    if rules.kind_of(exit.space.map).is_none() {
        return context.request_effect(Some(id), CombatEffect::Teleport(exit));
    }
    context
        .enter_instance(id, InstanceTeleport { to: exit, key: None, message: None, is_respawn: false })
        .map(drop)
}

fn read(context: &mut HookContext, name: &InstanceName, method: &str) -> ApiResult<Option<Instance>> {
    context.require_transaction(method)?;
    context.read_instance(name)
}

fn open(context: &mut HookContext, name: InstanceName, (): ()) -> ApiResult<()> {
    context.require_transaction("open")?;
    context.open_instance(&name)?.map(drop).map_err(|limit| limit.to_string())
}

fn close(context: &mut HookContext, name: InstanceName, (): ()) -> ApiResult<()> {
    match read(context, &name, "close")? {
        Some(_) => context.write(SharedWrite::Instance(name, InstanceChange::Close)),
        None => Ok(()),
    }
}

fn get(context: &mut HookContext, name: InstanceName, key: String) -> ApiResult<JsonValue> {
    if context.is_transaction() {
        return Ok(JsonValue(
            context.read_instance(&name)?.and_then(|mut instance| instance.data.remove(&key)),
        ));
    }
    let is_on_map = context.subject().is_ok_and(|subject| subject.motion.place.space.map == name.map);
    let own = context.host.instance().filter(|instance| is_on_map && instance.key == name.key);
    let own = own.ok_or("a hook that is not a transaction reads only the instance that it runs in")?;
    Ok(JsonValue(own.data.get(&key).cloned()))
}

fn set(context: &mut HookContext, name: InstanceName, (key, value): (String, Value)) -> ApiResult<()> {
    check_key(&key)?;
    change(context, name, "set", InstanceChange::SetData(key, encode(&value, Instance::MAX_DATA_BYTES)?))
}

fn set_spawn_group(
    context: &mut HookContext,
    name: InstanceName,
    (group, is_on): (String, Value),
) -> ApiResult<()> {
    let is_on = boolean(&is_on)?;
    let groups = context.host.world().spawn_groups;
    check_id("spawn group", &group, groups.get(&group), groups)?;
    change(context, name, "set_spawn_group", InstanceChange::SetSpawnGroup { group, is_on })
}

/// Changes an instance that must be open.
fn change(
    context: &mut HookContext,
    name: InstanceName,
    method: &str,
    change: InstanceChange,
) -> ApiResult<()> {
    match change.apply(&name, read(context, &name, method)?) {
        None => Err(format!("the instance {:?} is not open; call `open` first", name.key)),
        Some(after) if after.data_bytes() > Instance::MAX_DATA_BYTES => {
            Err(format!("an instance's data takes at most {} bytes", Instance::MAX_DATA_BYTES))
        }
        Some(_) => context.write(SharedWrite::Instance(name, change)),
    }
}

fn players(context: &mut HookContext, name: InstanceName, (): ()) -> ApiResult<JsonValue> {
    context.require_transaction("players")?;
    let ReadValue::Characters(players) = context.read(Read::InstancePlayers(name))?.value else {
        unreachable!("the store answers with characters")
    };
    let players =
        players.iter().map(|it| json!({ "uid": it.id.0, "name": it.name, "is_online": it.is_online }));
    Ok(serde_json::Value::from_iter(players).into())
}
