//! Containers, which hold items for banks, mail and escrow.

use mlua::Error;

use crate::script::api::checks::shared_key;
use crate::script::api::declaration::{Function, Section};
use crate::script::api::handle::{Binding, Container};
use crate::script::api::holder_methods;

pub fn section() -> Section {
    Section {
        title: "Containers",
        introduction: "A container holds up to 256 stacks, and is empty until something is put in it. Its methods work \
            only in transactions. [Shared state](shared-state.md#containers) is the guide.",
        world_functions: vec![Function {
            name: "container",
            signature: "(key: string) -> Container",
            description: "Returns the container with this key.",
            implementation: Binding::constructor(|_, key| {
                shared_key(key).map(Container).map_err(Error::runtime)
            }),
        }],
        container_methods: methods(),
        ..Section::default()
    }
}

fn methods() -> Vec<Function<Container>> {
    vec![
        Function {
            name: "count",
            signature: "(item: string) -> number",
            description: "Returns how many it holds.",
            implementation: Binding::method(holder_methods::count),
        },
        Function {
            name: "stacks",
            signature: "() -> { Stack }",
            description: "Lists its stacks.",
            implementation: Binding::method(holder_methods::stacks),
        },
        Function {
            name: "room_for",
            signature: "(item: string, data: any) -> number",
            description: "Returns how many more fit, if they have that data.",
            implementation: Binding::method(holder_methods::room_for),
        },
        Function {
            name: "give",
            signature: "(item: string, count: number?, data: any) -> ()",
            description: "Creates items in it, by default one.",
            implementation: Binding::method(holder_methods::give),
        },
        Function {
            name: "take",
            signature: "(item: string | Stack, count: number?) -> ()",
            description: "Destroys items: by default one of an item, or all of a stack.",
            implementation: Binding::method(holder_methods::take),
        },
        Function {
            name: "move",
            signature: "(item: string | Stack, to: Entity | Container, count: number?) -> ()",
            description: "Moves items to the hook's own player or to another container. They are chosen as in `take`.",
            implementation: Binding::method(holder_methods::move_items),
        },
        Function {
            name: "set_stack_data",
            signature: "(stack: Stack, data: any) -> ()",
            description: "Replaces the data of a whole stack. Nil removes it.",
            implementation: Binding::method(holder_methods::set_stack_data),
        },
    ]
}
