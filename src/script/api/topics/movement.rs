//! Areas, teleports and walking.

use glam::{Vec2, Vec3};

use crate::model::{EntityId, Hook, Place, ScriptEffect, Space};
use crate::script::api::checks::ground;
use crate::script::api::declaration::{Arguments, HookDeclaration, KeyKind, Method, Receiver, Topic};
use crate::script::api::handle::Binding;
use crate::script::hook_context::{ApiResult, HookContext};
use crate::spelling::did_you_mean;

pub fn topic() -> Topic {
    Topic {
        title: "Movement",
        introduction: "Every `on.enter` gets a matching `on.leave`, [even after a logout or a \
            crash](scripts.md#transaction-hooks).",
        hooks: hooks(),
        methods: methods(),
        ..Topic::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "enter",
            hook: Hook::Enter,
            key: KeyKind::Area,
            signature: "(player: Entity) -> ()",
            arguments: Arguments::Value,
            is_transaction: true,
            description: "Runs when the player enters the area, however briefly.",
        },
        HookDeclaration {
            name: "leave",
            hook: Hook::Leave,
            key: KeyKind::Area,
            signature: "(player: Entity) -> ()",
            arguments: Arguments::Value,
            is_transaction: true,
            description: "Runs when the player leaves the area, however briefly.",
        },
    ]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "teleport",
            signature: "(map: string, x: number, z: number) -> ()",
            receiver: Receiver::Player,
            description: "Moves the player to ground within 4 m of the point.",
            implementation: Binding::method(teleport),
        },
        Method {
            name: "walk_to",
            signature: "(x: number, z: number) -> ()",
            receiver: Receiver::Npc,
            description: "Walks to a point, within the NPC's leash. An NPC walks only while out of combat.",
            implementation: Binding::method(walk_to),
        },
    ]
}

fn teleport(context: &mut HookContext, id: EntityId, (map_id, x, z): (String, f32, f32)) -> ApiResult<()> {
    let surroundings = context.surroundings()?;
    let Some(map) = surroundings.map_named(&map_id) else {
        return Err(format!("no map has the id {map_id:?}{}", did_you_mean(&map_id, surroundings.map_ids())));
    };
    let point = Vec2::new(x, z);
    let position = surroundings.highest_ground(Space::of(map), point).unwrap_or(Vec3::ZERO);
    let to = ground(context, Place::on(map, position), point)?;
    context.require_player(id, "teleport")?;
    context.request_effect(Some(id), ScriptEffect::Teleport(to))
}

fn walk_to(context: &mut HookContext, id: EntityId, (x, z): (f32, f32)) -> ApiResult<()> {
    let to = ground(context, context.entity(id)?.motion.place, Vec2::new(x, z))?;
    context.require_npc(id, "walk_to")?;
    context.request_effect(Some(id), ScriptEffect::WalkTo(to.position))
}
