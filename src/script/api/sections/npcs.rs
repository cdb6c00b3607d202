//! Spawning NPCs, and the hooks that give them behaviour.

use glam::Vec2;
use serde_json::json;

use crate::model::{EntityId, Hook, NpcEffect, ScriptEffect};
use crate::script::JsonValue;
use crate::script::api::checks::{check_id, duration_ms, ground_in_view};
use crate::script::api::declaration::{
    Function, HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::{Binding, World};
use crate::script::hook_context::{ApiResult, HookContext};
use crate::script::references::{self, ReferenceKind};

const DEFAULT_STAY_S: f32 = 60.0;

pub fn section() -> Section {
    Section {
        title: "NPCs",
        introduction: "In any hook, the NPC id `\"*\"` [matches every NPC](scripts.md#rules-for-all-hooks).",
        hooks: hooks(),
        methods: methods(),
        world_functions: world_functions(),
        types: vec![("Npc", "{ id: string, name: string, level: number }")],
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "spawn",
            hook: Hook::Spawn,
            key: KeyKind::Npc,
            signature: "(npc: Entity) -> ()",
            mode: HookMode::Immediate,
            returns: Returns::Nothing,
            description: "Runs when the NPC appears, or gets home after giving up a fight.",
        },
        HookDeclaration {
            name: "think",
            hook: Hook::Think,
            key: KeyKind::Npc,
            signature: "(npc: Entity) -> ()",
            mode: HookMode::Immediate,
            returns: Returns::Nothing,
            description: "Runs every second, while a player is near.",
        },
    ]
}

fn world_functions() -> Vec<Function<World>> {
    vec![
        Function {
            name: "npc",
            signature: "(id: string) -> Npc?",
            description: "Describes a kind of NPC; nil if there is none with that id.",
            implementation: Binding::function(describe_template),
        },
        Function {
            name: "check_npc",
            signature: "(id: string) -> ()",
            description: "Called as a file loads, stops the world from loading unless it has this kind of NPC.",
            implementation: Binding::constructor(|lua, id: String| {
                references::record(lua, ReferenceKind::Npc, id.into())
            }),
        },
    ]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "spawn",
            signature: "(npc: string, x: number?, z: number?, seconds: number?) -> ()",
            receiver: Receiver::Any,
            description: "Creates an NPC within view, by default at the entity. The NPC does not respawn. It \
                leaves once `seconds` (60) have passed and it is out of combat.",
            implementation: Binding::method(spawn),
        },
        Method {
            name: "despawn",
            signature: "() -> ()",
            receiver: Receiver::Npc,
            description: "Removes the NPC without a death. It comes back at its spawn after `respawn_s`.",
            implementation: Binding::method(despawn),
        },
    ]
}

fn spawn(
    context: &mut HookContext,
    id: EntityId,
    (npc, x, z, seconds): (String, Option<f32>, Option<f32>, Option<f32>),
) -> ApiResult<()> {
    let from = context.entity(id)?.motion.place;
    let templates = context.host.world().npc_templates;
    check_id("NPC", &npc, templates.get(&npc), templates.keys())?;
    let place = ground_in_view(context, from, x.zip(z).map(Vec2::from), "an NPC is spawned")?;
    let stay_ms = duration_ms(seconds.unwrap_or(DEFAULT_STAY_S))?;
    context.request_effect(None, ScriptEffect::SpawnNpc { npc, place, stay_ms })
}

fn despawn(context: &mut HookContext, id: EntityId, (): ()) -> ApiResult<()> {
    context.require_npc(id, "despawn")?;
    context.request_effect(Some(id), NpcEffect::Despawn)
}

fn describe_template(context: &mut HookContext, id: String) -> ApiResult<JsonValue> {
    let archetype = context.host.world().npc_templates.get(&id).map(|template| &template.archetype);
    Ok(archetype
        .map(|it| json!({ "id": it.id, "name": it.name, "level": it.level }))
        .unwrap_or_default()
        .into())
}
