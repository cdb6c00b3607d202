//! The methods that players and containers have in common, as holders of items.

use std::sync::Arc;

use mlua::{AnyUserData, Value};

use super::checks::{stack_data, whole_number};
use super::handle::{self, Handle};
use crate::model::{Hook, Stack, StackId};
use crate::rules::Bag;
use crate::script::JsonValue;
use crate::script::holders::{HolderKey, container_full_message};
use crate::script::hook_context::{ApiResult, HookContext};
use crate::spelling::did_you_mean;

pub fn count(context: &mut HookContext, holder: impl Into<HolderKey>, item: String) -> ApiResult<u64> {
    let holder = holder.into();
    let item = current_item_id(context, &holder, &item)?;
    Ok(total(&stacks_of_item(context, &holder, &item)?))
}

pub fn stacks(context: &mut HookContext, holder: impl Into<HolderKey>, (): ()) -> ApiResult<JsonValue> {
    let mut stacks = Vec::from_iter(context.stacks_of(&holder.into())?);
    stacks.sort_by_key(|stack| (&stack.item, stack.id));
    Ok(serde_json::Value::from_iter(stacks.into_iter().map(Stack::to_value)).into())
}

pub fn room_for(
    context: &mut HookContext,
    holder: impl Into<HolderKey>,
    (item, data): (String, Value),
) -> ApiResult<u64> {
    let holder = holder.into();
    let item = context.host.world().item_renames.get(&item).cloned().unwrap_or(item);
    let capacity = match holder {
        HolderKey::Player(_) => context.host.world().bag_size,
        HolderKey::Container(_) => Stack::MAX_IN_CONTAINER,
    };
    let bag = Bag::new(context.stacks_of(&holder)?.to_vec(), capacity);
    Ok(bag.room_for(context.host.world().item_catalog, &item, &stack_data(&data)?))
}

pub fn give(
    context: &mut HookContext,
    holder: impl Into<HolderKey>,
    (item, count, data): (String, Option<f64>, Value),
) -> ApiResult<()> {
    let count = whole_number(count.unwrap_or(1.0))?;
    let holder = changeable(context, holder.into(), "give")?;
    let item = current_item_id(context, &holder, &item)?;
    if count > 0 && !context.host.world().item_catalog.items.contains_key(&item) {
        return Err(format!("the world no longer has the item {item:?}, so it can only be taken"));
    }
    context.give(&holder, &item, count, &stack_data(&data)?)
}

pub fn take(
    context: &mut HookContext,
    holder: impl Into<HolderKey>,
    (what, count): (Value, Option<f64>),
) -> ApiResult<()> {
    let holder = changeable(context, holder.into(), "take")?;
    transfer(context, &holder, &what, count, None)
}

pub fn move_items(
    context: &mut HookContext,
    holder: impl Into<HolderKey>,
    (what, to, count): (Value, AnyUserData, Option<f64>),
) -> ApiResult<()> {
    let from = changeable(context, holder.into(), "move")?;
    let player = to.borrow::<handle::Entity>().map(|entity| entity.id().into());
    let to = player.or_else(|_| to.borrow::<handle::Container>().map(|container| container.id()));
    let to = changeable(context, to.map_err(|_| "items move to a player or a container")?, "move")?;
    if from == to {
        return Err("items cannot move to the holder that has them".into());
    }
    transfer(context, &from, &what, count, Some(&to))
}

pub fn set_stack_data(
    context: &mut HookContext,
    holder: impl Into<HolderKey>,
    (stack, data): (Value, Value),
) -> ApiResult<()> {
    let holder = changeable(context, holder.into(), "set_stack_data")?;
    let id = stack_id(&stack).ok_or("`set_stack_data` takes a stack from `stacks`, or its id")?;
    let stack = find_stack(context, &holder, id)?;
    let data = stack_data(&data)?;
    if data == stack.data { Ok(()) } else { context.set_stack_data(&holder, &stack, data) }
}

/// Returns the holder if this hook may change its items.
fn changeable(context: &HookContext, holder: HolderKey, method: &str) -> ApiResult<HolderKey> {
    match holder {
        HolderKey::Player(id) => context.require_transaction_of(id, method)?,
        HolderKey::Container(_) => context.require_transaction(method)?,
    }
    Ok(holder)
}

/// Takes items that a script names by an item's id or by a stack, and moves or destroys them.
fn transfer(
    context: &mut HookContext,
    from: &HolderKey,
    what: &Value,
    count: Option<f64>,
    to: Option<&HolderKey>,
) -> ApiResult<()> {
    let count = count.map(whole_number).transpose()?;
    let (item, stacks, mut left) = if let Some(id) = stack_id(what) {
        let stack = find_stack(context, from, id)?;
        let count = count.unwrap_or(stack.count);
        (stack.item.clone(), vec![stack], count)
    } else {
        let item =
            what.to_string().ok().filter(|_| what.is_string() || what.is_number() || what.is_integer());
        let item = current_item_id(
            context,
            from,
            &item.ok_or("this takes an item's id, or a stack from `stacks`")?,
        )?;
        (item.clone(), stacks_of_item(context, from, &item)?, count.unwrap_or(1))
    };
    let held = total(&stacks);
    if held < left.into() {
        let holder = if matches!(from, HolderKey::Player(_)) { "bag" } else { "container" };
        return Err(format!("the {holder} has {held} of {item:?}, not {left}; ask `count` first"));
    }
    if let Some(container @ HolderKey::Container(_)) = to {
        check_room(context, container, &stacks, left)?;
    }
    for stack in &stacks {
        let part = left.min(stack.count);
        if part > 0 {
            context.take(from, stack, part, to)?;
        }
        left -= part;
    }
    Ok(())
}

/// Fails unless the first `count` items of `stacks` all fit in a container, so that a move is never half made.
fn check_room(
    context: &mut HookContext,
    container: &HolderKey,
    stacks: &[Stack],
    mut count: u32,
) -> ApiResult<()> {
    let mut trial = Bag::new(context.stacks_of(container)?.to_vec(), Stack::MAX_IN_CONTAINER);
    for stack in stacks {
        let part = count.min(stack.count);
        let added = trial.add(context.host.world().item_catalog, &stack.item, &stack.data, part, || stack.id);
        added.map_err(|_| container_full_message())?;
        count -= part;
    }
    Ok(())
}

/// The id of the stack that a value names: a table from `stacks`, or its `id`.
fn stack_id(value: &Value) -> Option<StackId> {
    let id = match value {
        Value::Table(stack) => stack.raw_get("id").ok()?,
        other => other.clone(),
    };
    id.as_string()?.to_str().ok()?.parse().ok().map(StackId)
}

fn find_stack(context: &mut HookContext, holder: &HolderKey, id: StackId) -> ApiResult<Stack> {
    let found = context.stacks_of(holder)?.iter().find(|stack| stack.id == id);
    found.cloned().ok_or_else(|| format!("the holder has no stack {}; look for it in `stacks` first", id.0))
}

/// The stacks of an item, in the order in which they are taken: those with no data first, and the smallest first.
/// Worn stacks count only in a migration, and come last.
fn stacks_of_item(context: &mut HookContext, holder: &HolderKey, item: &str) -> ApiResult<Vec<Stack>> {
    let counts_worn = is_migration(context);
    let is_wanted = |stack: &&Stack| *stack.item == *item && (stack.worn.is_none() || counts_worn);
    let mut stacks: Vec<_> = context.stacks_of(holder)?.iter().filter(is_wanted).cloned().collect();
    stacks.sort_by_key(|stack| (stack.worn.is_some(), stack.data.json().is_some(), stack.count));
    Ok(stacks)
}

fn total(stacks: &[Stack]) -> u64 {
    stacks.iter().map(|stack| u64::from(stack.count)).sum()
}

/// The current id of an item. An item whose template is gone is still known to whoever holds it, and to migrations.
fn current_item_id(context: &mut HookContext, holder: &HolderKey, item: &str) -> ApiResult<Arc<str>> {
    let world = context.host.world();
    let item: Arc<str> = world.item_renames.get(item).map_or(item, String::as_str).into();
    if world.item_catalog.items.contains_key(&item) || is_migration(context) {
        return Ok(item);
    }
    let was_held = match holder {
        HolderKey::Player(id) => context.inventory_of(*id)?.stacks.iter().any(|stack| stack.item == item),
        HolderKey::Container(_) => false,
    };
    if was_held || context.stacks_of(holder)?.iter().any(|stack| stack.item == item) {
        return Ok(item);
    }
    Err(format!(
        "no item has the id {item:?}{}",
        did_you_mean(&item, context.host.world().item_catalog.items.keys())
    ))
}

fn is_migration(context: &HookContext) -> bool {
    context.hook_call.hook == Hook::Migrate
}
