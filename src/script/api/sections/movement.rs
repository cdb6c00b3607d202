//! Areas, teleports and walking.

use glam::{Vec2, Vec3};
use mlua::Table;

use crate::model::{CombatEffect, EntityId, Hook, InstanceTeleport, NpcEffect, Place, Space, TemplateKind};
use crate::script::api::checks::snap_to_ground;
use crate::script::api::declaration::{
    HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::Binding;
use crate::script::hook_context::{ApiResult, HookContext};
use crate::spelling::did_you_mean;

const MAX_PUSH_M: f32 = 32.0;
const MAX_WAYPOINTS: usize = 256;

pub fn section() -> Section {
    Section {
        title: "Movement",
        introduction: "Every `on.enter` gets a matching `on.leave`, [even after a logout or a \
            crash](scripts.md#transaction-hooks).",
        hooks: hooks(),
        methods: methods(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "enter",
            hook: Hook::Enter,
            key: KeyKind::Area,
            signature: "(player: Entity) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs when the player enters the area, however briefly.",
        },
        HookDeclaration {
            name: "leave",
            hook: Hook::Leave,
            key: KeyKind::Area,
            signature: "(player: Entity) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs when the player leaves the area, however briefly.",
        },
        HookDeclaration {
            name: "arrive",
            hook: Hook::Arrive,
            key: KeyKind::Npc,
            signature: "(npc: Entity, has_arrived: boolean) -> ()",
            mode: HookMode::Immediate,
            returns: Returns::Nothing,
            description: "Runs when the NPC has come to the end of its route. `has_arrived` is false if it has \
                found no way to a point for 30 seconds, and has given up.",
        },
    ]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "teleport",
            signature: "(map: string, x: number, z: number, key: string?) -> ()",
            receiver: Receiver::Any,
            description: "Moves the entity to ground within 4 m of the point. An NPC moves only within its leash. With a \
                          `key`, a player enters that [instance](instances.md) of the map, which opens if need be.",
            implementation: Binding::method(teleport),
        },
        Method {
            name: "walk_to",
            signature: "(x: number, z: number) -> ()",
            receiver: Receiver::Npc,
            description: "Walks to a point, within the NPC's leash. An NPC walks only while out of combat.",
            implementation: Binding::method(walk_to),
        },
        Method {
            name: "push",
            signature: "(dx: number, dz: number) -> ()",
            receiver: Receiver::Any,
            description: "Moves the entity in a straight line by up to 32 m, as far as a wall. Pushing another \
                entity is an attack.",
            implementation: Binding::method(push),
        },
        Method {
            name: "follow_route",
            signature: "(points: { Point }) -> ()",
            receiver: Receiver::Npc,
            description: "Walks through up to 256 points of the NPC's map, however far away. The NPC stops to \
                fight, and then goes on. [Routes](scripts.md#routes) has the rules.",
            implementation: Binding::method(follow_route),
        },
    ]
}

fn teleport(
    context: &mut HookContext,
    id: EntityId,
    (map_id, x, z, key): (String, f32, f32, Option<String>),
) -> ApiResult<()> {
    let surroundings = context.surroundings()?;
    let Some(map) = surroundings.map_named(&map_id) else {
        return Err(format!("no map has the id {map_id:?}{}", did_you_mean(&map_id, surroundings.map_ids())));
    };
    let point = Vec2::new(x, z);
    let position = surroundings.highest_ground(Space::of(map), point).unwrap_or(Vec3::ZERO);
    let to = snap_to_ground(context, Place::on(map, position), point)?;
    context.require_player_or_npc(id, "teleport")?;
    let instances = context.host.world().instances;
    if key.as_ref().is_some_and(|key| instances.is_own_space(map, key)) {
        return context.request_effect(Some(id), CombatEffect::Teleport(to));
    }
    let key = key.map(|key| instances.name(&map_id, &key)).transpose()?.map(|name| name.key);
    let from = context.entity(id)?.motion.place.space;
    if key.is_none() && from.map == map {
        return context.request_effect(Some(id), CombatEffect::Teleport(to.in_instance(from.instance)));
    }
    match instances.kind_of(map) {
        None => context.request_effect(Some(id), CombatEffect::Teleport(to)),
        Some(TemplateKind::Instanced { .. }) if key.is_none() => {
            Err(format!("{map_id:?} is instanced, so `teleport` needs a key, such as `player.party_key`"))
        }
        Some(_) if !context.entity(id)?.is_player() => Err("only a player can enter an instance".into()),
        Some(_) => context
            .enter_instance(id, InstanceTeleport { to, key, message: None, is_respawn: false })?
            .map_err(|limit| limit.to_string()),
    }
}

fn walk_to(context: &mut HookContext, id: EntityId, (x, z): (f32, f32)) -> ApiResult<()> {
    let to = snap_to_ground(context, context.entity(id)?.motion.place, Vec2::new(x, z))?;
    context.require_npc(id, "walk_to")?;
    context.request_effect(Some(id), NpcEffect::WalkTo(to.position))
}

fn push(context: &mut HookContext, id: EntityId, (dx, dz): (f32, f32)) -> ApiResult<()> {
    context.require_player_or_npc(id, "push")?;
    let offset = Vec2::new(dx, dz);
    if !(0.0..=MAX_PUSH_M).contains(&offset.length()) {
        return Err(format!("a push is at most {MAX_PUSH_M} m long"));
    }
    context.request_effect(Some(id), CombatEffect::Push(offset))
}

fn follow_route(context: &mut HookContext, id: EntityId, points: Table) -> ApiResult<()> {
    context.require_npc(id, "follow_route")?;
    let mut place = context.entity(id)?.motion.place;
    let mut waypoints = Vec::new();
    for point in points.sequence_values::<Table>().take(MAX_WAYPOINTS + 1) {
        let point = point.and_then(|point| Ok(Vec2::new(point.raw_get("x")?, point.raw_get("z")?)));
        place = snap_to_ground(context, place, point.or(Err("a point is like { x = 10, z = 20 }"))?)?;
        waypoints.push(place.position);
    }
    if !(1..=MAX_WAYPOINTS).contains(&waypoints.len()) {
        return Err(format!("a route has 1 to {MAX_WAYPOINTS} points"));
    }
    context.request_effect(Some(id), NpcEffect::FollowRoute(waypoints))
}
