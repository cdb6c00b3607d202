//! Spawning NPCs, and the hooks that give them behaviour.

use glam::Vec2;

use crate::model::{EntityId, Hook, NpcEffect, ScriptEffect};
use crate::script::api::checks::{duration_ms, ground_in_view};
use crate::script::api::declaration::{
    HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::Binding;
use crate::script::hook_context::{ApiResult, HookContext};
use crate::spelling::did_you_mean;

const DEFAULT_STAY_S: f32 = 60.0;

pub fn section() -> Section {
    Section {
        title: "NPCs",
        introduction: "In any hook, the NPC id `\"*\"` [matches every NPC](scripts.md#rules-for-all-hooks).",
        hooks: hooks(),
        methods: methods(),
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
    let npc_ids = context.host.world().npc_ids;
    if !npc_ids.contains(&npc) {
        return Err(format!("no NPC has the id {npc:?}{}", did_you_mean(&npc, npc_ids)));
    }
    let place = ground_in_view(context, from, x.zip(z).map(Vec2::from), "an NPC is spawned")?;
    let stay_ms = duration_ms(seconds.unwrap_or(DEFAULT_STAY_S))?;
    context.request_effect(None, ScriptEffect::SpawnNpc { npc, place, stay_ms })
}

fn despawn(context: &mut HookContext, id: EntityId, (): ()) -> ApiResult<()> {
    context.require_npc(id, "despawn")?;
    context.request_effect(Some(id), NpcEffect::Despawn)
}
