//! Who and what is near an entity, and what it can see.

use glam::{Vec2, Vec3, Vec3Swizzles};
use mlua::UserDataRef;

use crate::model::{Entity, EntityId, Place, SnapshotEntity};
use crate::script::api::declaration::{Method, Receiver, Section};
use crate::script::api::handle::{self, Binding};
use crate::script::hook_context::{ApiResult, HookContext};

const MAX_NEAR: usize = 64;

pub fn section() -> Section {
    Section {
        title: "Surroundings",
        introduction: "A list has up to 64 entities that are alive and within view, the nearest first. It never \
            has the entity that asks.",
        methods: methods(),
        ..Section::default()
    }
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
            name: "can_see",
            signature: "(other: Entity) -> boolean",
            receiver: Receiver::Any,
            description: "Tells whether no wall or blocking object lies between the two.",
            implementation: Binding::method(can_see),
        },
        Method {
            name: "players_near",
            signature: "(radius: number) -> { Entity }",
            receiver: Receiver::Any,
            description: "Lists the players round the entity.",
            implementation: Binding::method(players_near),
        },
        Method {
            name: "npcs_near",
            signature: "(radius: number) -> { Entity }",
            receiver: Receiver::Any,
            description: "Lists the NPCs round the entity, pets included.",
            implementation: Binding::method(npcs_near),
        },
        Method {
            name: "objects_near",
            signature: "(radius: number) -> { Entity }",
            receiver: Receiver::Any,
            description: "Lists the objects round the entity.",
            implementation: Binding::method(objects_near),
        },
        Method {
            name: "in_circle",
            signature: "(x: number, z: number, radius: number) -> { Entity }",
            receiver: Receiver::Any,
            description: "Lists the players and NPCs round a point.",
            implementation: Binding::method(in_circle),
        },
        Method {
            name: "in_cone",
            signature: "(length: number, degrees: number) -> { Entity }",
            receiver: Receiver::Any,
            description: "Lists the players and NPCs ahead of the entity, in a cone that is this wide in all.",
            implementation: Binding::method(in_cone),
        },
    ]
}

fn distance(context: &mut HookContext, id: EntityId, other: UserDataRef<handle::Entity>) -> ApiResult<f32> {
    let from = context.entity(id)?.motion.place;
    let to = context.entity(other.0)?.motion.place;
    Ok(if from.space == to.space { from.position.xz().distance(to.position.xz()) } else { f32::INFINITY })
}

fn can_see(context: &mut HookContext, id: EntityId, other: UserDataRef<handle::Entity>) -> ApiResult<bool> {
    Ok(context
        .surroundings()?
        .can_see(context.entity(id)?.motion.place, context.entity(other.0)?.motion.place))
}

fn players_near(context: &mut HookContext, id: EntityId, radius_m: f32) -> ApiResult<Vec<handle::Entity>> {
    near(context, id, context.entity(id)?.motion.place, radius_m, Entity::is_player)
}

fn npcs_near(context: &mut HookContext, id: EntityId, radius_m: f32) -> ApiResult<Vec<handle::Entity>> {
    near(context, id, context.entity(id)?.motion.place, radius_m, Entity::is_npc)
}

fn objects_near(context: &mut HookContext, id: EntityId, radius_m: f32) -> ApiResult<Vec<handle::Entity>> {
    near(context, id, context.entity(id)?.motion.place, radius_m, |entity| entity.as_object().is_some())
}

fn in_circle(
    context: &mut HookContext,
    id: EntityId,
    (x, z, radius_m): (f32, f32, f32),
) -> ApiResult<Vec<handle::Entity>> {
    if !Vec2::new(x, z).is_finite() {
        return Err("the middle of a circle cannot be NaN or infinite".into());
    }
    let place = context.entity(id)?.motion.place;
    let centre = place.with_position(Vec3::new(x, place.position.y, z));
    near(context, id, centre, radius_m, |entity| entity.is_player() || entity.is_npc())
}

fn in_cone(
    context: &mut HookContext,
    id: EntityId,
    (length_m, angle_deg): (f32, f32),
) -> ApiResult<Vec<handle::Entity>> {
    let motion = context.entity(id)?.motion;
    let is_wanted =
        |entity: &Entity| (entity.is_player() || entity.is_npc()) && entity.is_ahead_of(&motion, angle_deg);
    near(context, id, motion.place, length_m, is_wanted)
}

/// The living entities round `centre` that are within view of the entity `id`, other than that entity.
fn near(
    context: &HookContext,
    id: EntityId,
    centre: Place,
    radius_m: f32,
    is_wanted: impl Fn(&Entity) -> bool,
) -> ApiResult<Vec<handle::Entity>> {
    let place = context.entity(id)?.motion.place;
    let surroundings = context.surroundings()?;
    let view_m = surroundings.view_radius_m();
    let is_listed = |SnapshotEntity { entity, .. }: &SnapshotEntity| {
        entity.id != id
            && !entity.is_dead()
            && is_wanted(entity)
            && entity.motion.place.is_near(place, view_m)
    };
    let found = surroundings.near(centre, radius_m.max(0.0).min(view_m), &is_listed);
    Ok(found.into_iter().take(MAX_NEAR).map(|near| handle::Entity(near.entity.id)).collect())
}
