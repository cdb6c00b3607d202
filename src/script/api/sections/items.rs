//! A player's items and experience.

use serde_json::json;

use crate::model::{EntityId, Hook, Query};
use crate::rules::Item;
use crate::script::JsonValue;
use crate::script::api::checks::whole_number;
use crate::script::api::declaration::{
    Function, HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::{self, Binding};
use crate::script::api::holder_methods;
use crate::script::hook_context::{ApiResult, HookContext};
use crate::script::references::{self, ReferenceKind};

pub fn section() -> Section {
    Section {
        title: "Items and experience",
        introduction: "What one hook takes, gives and sets is stored together, or not at all. A hook changes \
            only the player whose transaction it is. The guide says what happens with [a full bag](scripts.md#entities).",
        types: vec![
            ("Stack", "{ id: string, item: string, count: number, worn: string?, data: any }"),
            (
                "Item",
                "{ id: string, name: string, stack: number, slot: string?, stats: { [string]: number } }",
            ),
        ],
        world_functions: world_functions(),
        hooks: hooks(),
        methods: methods(),
        ..Section::default()
    }
}

fn hooks() -> Vec<HookDeclaration> {
    vec![
        HookDeclaration {
            name: "use",
            hook: Hook::Use,
            key: KeyKind::Item,
            signature: "(player: Entity, stack: Stack) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs when the player uses the item. The item is not used up unless the hook takes it.",
        },
        HookDeclaration {
            name: "equip",
            hook: Hook::Equip,
            key: KeyKind::AnyItem,
            signature: "(player: Entity, item: string, stack: Stack) -> ...any",
            mode: HookMode::Immediate,
            returns: Returns::AllowOrDeny,
            description: "Runs before the player puts the item on, and can [refuse](scripts.md#refusing).",
        },
        HookDeclaration {
            name: "unequip",
            hook: Hook::Unequip,
            key: KeyKind::AnyItem,
            signature: "(player: Entity, item: string, stack: Stack) -> ...any",
            mode: HookMode::Immediate,
            returns: Returns::AllowOrDeny,
            description: "Runs before the player takes the item off, replaces it, or drops or destroys it while it \
                is worn. It can refuse.",
        },
        HookDeclaration {
            name: "pick_up",
            hook: Hook::PickUp,
            key: KeyKind::AnyItem,
            signature: "(player: Entity, item: string, count: number, stack: Stack) -> ...any",
            mode: HookMode::Immediate,
            returns: Returns::AllowOrDeny,
            description: "Runs before the player picks a pile up, and can refuse.",
        },
        HookDeclaration {
            name: "trade",
            hook: Hook::Trade,
            key: KeyKind::None,
            signature: "(player: Entity, partner: Entity?, given: { Stack }, received: { Stack }) -> ...any",
            mode: HookMode::Immediate,
            returns: Returns::AllowOrDeny,
            description: "Runs before the player accepts the other side's offer, and can refuse. It runs for each \
                side.",
        },
    ]
}

fn methods() -> Vec<Method> {
    vec![
        Method {
            name: "count",
            signature: "(item: string) -> number",
            receiver: Receiver::Player,
            description: "Returns how many are in the bag.",
            implementation: Binding::method(holder_methods::count),
        },
        Method {
            name: "worn",
            signature: "(slot: string) -> string?",
            receiver: Receiver::Player,
            description: "Returns the id of the item worn in the slot.",
            implementation: Binding::method(worn),
        },
        Method {
            name: "stacks",
            signature: "() -> { Stack }",
            receiver: Receiver::Player,
            description: "Lists the stacks, worn ones included.",
            implementation: Binding::method(holder_methods::stacks),
        },
        Method {
            name: "room_for",
            signature: "(item: string, data: any) -> number",
            receiver: Receiver::Player,
            description: "Returns how many more fit in the bag, if they have that data.",
            implementation: Binding::method(holder_methods::room_for),
        },
        Method {
            name: "take",
            signature: "(item: string | Stack, count: number?) -> ()",
            receiver: Receiver::Player,
            description: "Removes items: by default one of an item, or all of a stack. Stacks with no data go first. \
                Taking more than the player has fails the hook.",
            implementation: Binding::method(holder_methods::take),
        },
        Method {
            name: "give",
            signature: "(item: string, count: number?, data: any) -> ()",
            receiver: Receiver::Player,
            description: "Adds items, by default one. They can have [data](shared-state.md#data-on-stacks).",
            implementation: Binding::method(holder_methods::give),
        },
        Method {
            name: "move",
            signature: "(item: string | Stack, to: Container, count: number?) -> ()",
            receiver: Receiver::Player,
            description: "Moves items to a container, with their data. They are chosen as in `take`.",
            implementation: Binding::method(holder_methods::move_items),
        },
        Method {
            name: "set_stack_data",
            signature: "(stack: Stack, data: any) -> ()",
            receiver: Receiver::Player,
            description: "Replaces the data of a whole stack. Nil removes it.",
            implementation: Binding::method(holder_methods::set_stack_data),
        },
        Method {
            name: "give_experience",
            signature: "(amount: number) -> ()",
            receiver: Receiver::Player,
            description: "Adds experience.",
            implementation: Binding::method(give_experience),
        },
    ]
}

fn world_functions() -> Vec<Function<handle::World>> {
    vec![
        Function {
            name: "item",
            signature: "(id: string) -> Item?",
            description: "Describes an item of the world; nil if there is none with that id.",
            implementation: Binding::function(item),
        },
        Function {
            name: "check_item",
            signature: "(id: string) -> ()",
            description: "Called as a file loads, stops the world from loading unless it has this item.",
            implementation: Binding::constructor(|lua, id: String| {
                references::record(lua, ReferenceKind::Item, id.into())
            }),
        },
        Function {
            name: "find_items",
            signature: "(text: string) -> { string }",
            description: "Lists the ids of up to 100 items whose name or id contains the text, whatever its case.",
            implementation: Binding::function(find_items),
        },
    ]
}

fn worn(context: &mut HookContext, id: EntityId, slot: String) -> ApiResult<Option<String>> {
    let worn = context.stacks_of(&id.into())?.iter().find(|stack| stack.worn.as_deref() == Some(&slot));
    Ok(worn.map(|stack| stack.item.to_string()))
}

fn give_experience(context: &mut HookContext, id: EntityId, amount: f64) -> ApiResult<()> {
    context.require_transaction_of(id, "give_experience")?;
    context.output.update.experience += u64::from(whole_number(amount)?);
    Ok(())
}

fn item(context: &mut HookContext, id: String) -> ApiResult<JsonValue> {
    let world = context.host.world();
    let item = world.item_catalog.items.get(world.item_renames.get(&id).unwrap_or(&id).as_str());
    let describe = |it: &Item| json!({ "id": it.id, "name": it.name, "stack": it.max_stack, "slot": it.slot, "stats": it.stats });
    Ok(item.map(describe).unwrap_or_default().into())
}

fn find_items(context: &mut HookContext, text: String) -> ApiResult<Vec<String>> {
    let text = text.to_lowercase();
    let is_match = |item: &&Item| [&item.name, &item.id].iter().any(|it| it.to_lowercase().contains(&text));
    let items = context.host.world().item_catalog.items.values();
    Ok(items.filter(is_match).take(Query::MAX_LIMIT).map(|item| item.id.to_string()).collect())
}
