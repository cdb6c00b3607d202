//! What an entity is, where it is, and who is near it.

use glam::Vec3Swizzles;
use mlua::UserDataRef;

use crate::model::{EntityId, Hook, Kind, SnapshotEntity};
use crate::script::api::declaration::{Arguments, Field, HookDeclaration, KeyKind, Method, Receiver, Topic};
use crate::script::api::handle::{self, Binding};
use crate::script::hook_context::{ApiResult, HookContext};

const MAX_NEAR: usize = 64;

pub fn topic() -> Topic {
    Topic {
        title: "Entities",
        introduction: "The hook's own entity shows its values from the start of the hook, but `count`, `get` and \
            `has_timer` see the hook's own changes. Other entities show the values of the last tick.",
        hooks: hooks(),
        fields: fields(),
        methods: methods(),
        ..Topic::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![HookDeclaration {
        name: "login",
        hook: Hook::Login,
        key: KeyKind::None,
        signature: "(player: Entity) -> ()",
        arguments: Arguments::Value,
        is_transaction: true,
        description: "Runs when the player enters the world. Resuming a dropped connection does not count.",
    }]
}

fn fields() -> Vec<Field> {
    vec![
        Field {
            name: "id",
            luau_type: "number",
            description: "Identifies the entity for as long as it is in the world.",
            implementation: Binding::id(),
        },
        Field {
            name: "name",
            luau_type: "string",
            description: "The name that players see.",
            implementation: Binding::field(|_, entity| Ok(entity.info.name.to_string())),
        },
        Field {
            name: "template",
            luau_type: "string",
            description: "The id of its class or NPC template.",
            implementation: Binding::field(|_, entity| Ok(entity.info.archetype.id.clone())),
        },
        Field {
            name: "is_player",
            luau_type: "boolean",
            description: "Whether it is a player, and not an NPC.",
            implementation: Binding::field(|_, entity| Ok(entity.is_player())),
        },
        Field {
            name: "level",
            luau_type: "number",
            description: "Its level.",
            implementation: Binding::field(|_, entity| Ok(entity.info.derived_stats.level)),
        },
        Field {
            name: "map",
            luau_type: "string",
            description: "The id of the map that it is on.",
            implementation: Binding::field(|context, entity| {
                Ok(context.surroundings()?.map_id(entity.motion.place.space.map).to_owned())
            }),
        },
        Field {
            name: "x",
            luau_type: "number",
            description: "Its position along X.",
            implementation: Binding::field(|_, entity| Ok(entity.motion.place.position.x)),
        },
        Field {
            name: "z",
            luau_type: "number",
            description: "Its position along Z.",
            implementation: Binding::field(|_, entity| Ok(entity.motion.place.position.z)),
        },
    ]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "distance",
            signature: "(other: Entity) -> number",
            receiver: Receiver::Any,
            description: "Returns the distance to another entity.",
            implementation: Binding::method(distance),
        },
        Method {
            name: "players_near",
            signature: "(radius: number) -> { Entity }",
            receiver: Receiver::Any,
            description: "Returns up to 64 players that are alive and within view, the nearest first.",
            implementation: Binding::method(players_near),
        },
        Method {
            name: "npcs_near",
            signature: "(radius: number) -> { Entity }",
            receiver: Receiver::Any,
            description: "Returns up to 64 NPCs that are alive and within view, the nearest first.",
            implementation: Binding::method(npcs_near),
        },
    ]
}

fn distance(context: &mut HookContext, id: EntityId, other: UserDataRef<handle::Entity>) -> ApiResult<f32> {
    let from = context.entity(id)?.motion.place;
    let to = context.entity(other.0)?.motion.place;
    Ok(if from.space == to.space { from.position.xz().distance(to.position.xz()) } else { f32::INFINITY })
}

fn players_near(context: &mut HookContext, id: EntityId, radius_m: f32) -> ApiResult<Vec<handle::Entity>> {
    near(context, id, radius_m, |kind| *kind == Kind::Player)
}

fn npcs_near(context: &mut HookContext, id: EntityId, radius_m: f32) -> ApiResult<Vec<handle::Entity>> {
    near(context, id, radius_m, |kind| matches!(kind, Kind::Npc { .. }))
}

/// The living entities near `id`, other than that entity, the nearest first.
fn near(
    context: &HookContext,
    id: EntityId,
    radius_m: f32,
    is_wanted_kind: impl Fn(&Kind) -> bool,
) -> ApiResult<Vec<handle::Entity>> {
    let is_wanted = |SnapshotEntity { entity, .. }: &SnapshotEntity| {
        entity.id != id && !entity.is_dead() && is_wanted_kind(&entity.info.kind)
    };
    let centre = context.entity(id)?.motion.place;
    let surroundings = context.surroundings()?;
    let radius_m = radius_m.max(0.0).min(surroundings.view_radius_m());
    let found = surroundings.near(centre, radius_m, &is_wanted);
    Ok(found.into_iter().take(MAX_NEAR).map(|near| handle::Entity(near.entity.id)).collect())
}
