//! Plans the item moves by which an operator gives items and takes them away.

use super::bag::Bag;
use super::items::ItemCatalog;
use crate::model::{CharacterId, Holder, Inventory, Move, StackData, StackId};

/// Plans giving `count` of `item`. The moves fill stacks of `bag`, so they are valid only for that version of the
/// inventory.
pub fn plan_gift(
    catalog: &ItemCatalog,
    mut bag: Bag,
    character: CharacterId,
    item: &str,
    data: &StackData,
    count: u32,
    new_id: impl Fn() -> StackId,
) -> Result<Vec<Move>, String> {
    let template =
        catalog.items.get(item).ok_or_else(|| format!("the world has no item with the id {item:?}"))?;
    if count == 0 {
        return Err("the count must be at least 1".into());
    }

    let room = bag.room_for(catalog, item, data);
    let parts = bag
        .add(catalog, item, data, count, new_id)
        .map_err(|_| format!("cannot give {count} of {item:?}: the bag has room for {room}"))?;
    let give = |(stack, count)| {
        Move::create(template.id.clone(), count, data.clone(), Holder::bag(character, stack))
    };
    Ok(parts.into_iter().map(give).collect())
}

/// Plans taking `count` of `item`, worn stacks last. The error is how many the character has.
pub fn plan_take(
    character: CharacterId,
    Inventory { mut stacks, .. }: Inventory,
    item: &str,
    count: u32,
) -> Result<Vec<Move>, u64> {
    stacks.retain(|stack| *stack.item == *item);
    stacks.sort_by_key(|stack| stack.worn.is_some());
    let mut left = count;
    let mut moves = Vec::new();
    for stack in &stacks {
        let taken = left.min(stack.count);
        left -= taken;
        if taken > 0 {
            moves.push(Move { count: taken, ..Move::destroy(character, stack) });
        }
    }
    if left == 0 && count > 0 {
        Ok(moves)
    } else {
        Err(stacks.iter().map(|stack| u64::from(stack.count)).sum())
    }
}
