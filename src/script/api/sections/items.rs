//! A player's items and experience.

use std::sync::Arc;

use crate::model::{EntityId, Hook};
use crate::script::api::checks::whole_number;
use crate::script::api::declaration::{
    HookDeclaration, HookMode, KeyKind, Method, Receiver, Returns, Section,
};
use crate::script::api::handle::Binding;
use crate::script::hook_context::{ApiResult, HookContext};
use crate::spelling::did_you_mean;

pub fn section() -> Section {
    Section {
        title: "Items and experience",
        introduction: "What one hook takes, gives and sets is stored together, or not at all. A hook changes \
            only the player whose transaction it is. The guide says what happens with [a full bag](scripts.md#entities).",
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
            signature: "(player: Entity) -> ()",
            mode: HookMode::Transaction,
            returns: Returns::Nothing,
            description: "Runs when the player uses the item. The item is not used up unless the hook takes it.",
        },
        HookDeclaration {
            name: "equip",
            hook: Hook::Equip,
            key: KeyKind::AnyItem,
            signature: "(player: Entity, item: string) -> ...any",
            mode: HookMode::Immediate,
            returns: Returns::AllowOrDeny,
            description: "Runs before the player puts the item on, and can [refuse](scripts.md#refusing).",
        },
        HookDeclaration {
            name: "unequip",
            hook: Hook::Unequip,
            key: KeyKind::AnyItem,
            signature: "(player: Entity, item: string) -> ...any",
            mode: HookMode::Immediate,
            returns: Returns::AllowOrDeny,
            description: "Runs before the player takes the item off, replaces it, or drops or destroys it while it \
                is worn. It can refuse.",
        },
        HookDeclaration {
            name: "pick_up",
            hook: Hook::PickUp,
            key: KeyKind::AnyItem,
            signature: "(player: Entity, item: string, count: number) -> ...any",
            mode: HookMode::Immediate,
            returns: Returns::AllowOrDeny,
            description: "Runs before the player picks a pile up, and can refuse.",
        },
        HookDeclaration {
            name: "trade",
            hook: Hook::Trade,
            key: KeyKind::None,
            signature: "(player: Entity, partner: Entity?, given: { Drop }, received: { Drop }) -> ...any",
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
            implementation: Binding::method(count),
        },
        Method {
            name: "worn",
            signature: "(slot: string) -> string?",
            receiver: Receiver::Player,
            description: "Returns the id of the item worn in the slot.",
            implementation: Binding::method(worn),
        },
        Method {
            name: "take",
            signature: "(item: string, count: number?) -> ()",
            receiver: Receiver::Player,
            description: "Removes items, by default one. Taking more than the player has fails the hook.",
            implementation: Binding::method(take),
        },
        Method {
            name: "give",
            signature: "(item: string, count: number?) -> ()",
            receiver: Receiver::Player,
            description: "Adds items, by default one.",
            implementation: Binding::method(give),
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

fn count(context: &mut HookContext, id: EntityId, item: String) -> ApiResult<i64> {
    let item = current_item_id(context, id, &item)?;
    count_in_bag(context, id, &item)
}

fn worn(context: &mut HookContext, id: EntityId, slot: String) -> ApiResult<Option<String>> {
    Ok(context.inventory_of(id)?.worn(&slot).map(|stack| stack.item.to_string()))
}

fn take(context: &mut HookContext, id: EntityId, (item, count): (String, Option<f64>)) -> ApiResult<()> {
    let count = whole_number(count.unwrap_or(1.0))?;
    context.require_transaction(id, "take")?;
    change_count(context, id, &item, -i64::from(count))
}

fn give(context: &mut HookContext, id: EntityId, (item, count): (String, Option<f64>)) -> ApiResult<()> {
    let count = whole_number(count.unwrap_or(1.0))?;
    context.require_transaction(id, "give")?;
    change_count(context, id, &item, i64::from(count))
}

fn give_experience(context: &mut HookContext, id: EntityId, amount: f64) -> ApiResult<()> {
    context.require_transaction(id, "give_experience")?;
    context.output.update.experience += u64::from(whole_number(amount)?);
    Ok(())
}

fn change_count(context: &mut HookContext, id: EntityId, item: &str, change: i64) -> ApiResult<()> {
    let item = current_item_id(context, id, item)?;
    let count = count_in_bag(context, id, &item)?;
    if count + change < 0 {
        return Err(format!("the bag has {count} of {item:?}, not {}; ask `count` first", -change));
    }
    if change > 0 && !context.host.world().item_catalog.items.contains_key(&item) {
        return Err(format!("the world no longer has the item {item:?}, so it can only be taken"));
    }
    *context.output.items.entry(item).or_default() += change;
    Ok(())
}

/// The count of an item in the bag, with this hook's changes. A migration counts worn items too.
fn count_in_bag(context: &HookContext, id: EntityId, item: &str) -> ApiResult<i64> {
    let stacks = context.inventory_of(id)?.stacks.iter();
    let held = stacks.filter(|stack| *stack.item == *item && (stack.worn.is_none() || is_migration(context)));
    let change = context.output.items.get(item).filter(|_| context.is_subject(id));
    Ok(held.map(|stack| i64::from(stack.count)).chain(change.copied()).sum())
}

/// The current id of an item. An item whose template is gone is still known to whoever holds it, and to migrations.
fn current_item_id(context: &HookContext, holder: EntityId, item: &str) -> ApiResult<Arc<str>> {
    let world = context.host.world();
    let templates = &world.item_catalog.items;
    let item = world.item_renames.get(item).map_or(item, String::as_str);
    let is_known = templates.contains_key(item)
        || is_migration(context)
        || context.inventory_of(holder)?.stacks.iter().any(|stack| *stack.item == *item);
    if !is_known {
        return Err(format!("no item has the id {item:?}{}", did_you_mean(item, templates.keys())));
    }
    Ok(item.into())
}

fn is_migration(context: &HookContext) -> bool {
    context.hook_call.hook == Hook::Migrate
}
