//! What an entity is and where it is, and players' coming and going.

use crate::model::Hook;
use crate::script::api::declaration::{Field, HookDeclaration, HookMode, KeyKind, Returns, Section};
use crate::script::api::handle::Binding;

pub fn section() -> Section {
    Section {
        title: "Entities",
        introduction: "The hook's own entity shows its values from the start of the hook, but `count`, `get` and \
            `has_timer` see the hook's own changes. Other entities show the values of the last tick.",
        hooks: hooks(),
        fields: fields(),

        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "login",
            hook: Hook::Login,
            key: KeyKind::None,
            signature: "(player: Entity) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs when the player enters the world. Resuming a dropped connection does not count.",
        },
        HookDeclaration {
            name: "logout",
            hook: Hook::Logout,
            key: KeyKind::None,
            signature: "(player: Entity) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs as the player leaves the world, once any fight is over. It does not run after a \
                crash.",
        },
    ]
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
            description: "The id of its class, NPC template or object.",
            implementation: Binding::field(|_, entity| Ok(entity.info.archetype.id.clone())),
        },
        Field {
            name: "is_player",
            luau_type: "boolean",
            description: "Whether it is a player.",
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
        Field {
            name: "heading",
            luau_type: "number",
            description: "The way that it faces, in degrees: 0 along +Z, and 90 along +X.",
            implementation: Binding::field(|_, entity| Ok(entity.motion.heading)),
        },
    ]
}
