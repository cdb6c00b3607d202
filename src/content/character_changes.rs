//! Describes how a world would change a character that an earlier version of the world saved.

use std::collections::BTreeMap;

use glam::Vec3Swizzles;

use super::world::World;
use crate::model::{Character, Inventory, Stack};

/// Describes each change to the character in a sentence. Empty if nothing would change.
pub fn describe_character_changes(
    world: &World,
    character: &Character,
    inventory: &Inventory,
) -> Vec<String> {
    let mut changes = Vec::from_iter(change_to_place(world, character));
    let old = &character.class;
    let new = &world.classes.get(&character.class).archetype.id;
    if world.classes.renames.contains_key(old) {
        changes.push(format!("its class {old:?} is now {new:?}"));
    } else if old != new {
        changes.push(format!("its class {old:?} is gone, so it plays as {new:?}"));
    }
    changes.extend(describe_item_changes(world, &inventory.stacks));
    let used = inventory.bag().count();
    let size = world.item_rules.bag_size;
    if used > size {
        changes.push(format!("its bag has {used} stacks, and room for {size}"));
    }
    let old = inventory.script_data_version;
    let new = world.scripts.script_data_version();
    if old < new {
        changes.push(format!("scripts migrate its data from version {old} to {new}"));
    }
    changes
}

/// Describes each change to the items of a bag or a container in a sentence.
pub fn describe_item_changes(world: &World, stacks: &[Stack]) -> Vec<String> {
    let mut counts = BTreeMap::<_, u64>::new();
    for stack in stacks {
        if let Some(change) = change_to_item(world, stack) {
            *counts.entry((&stack.item, change)).or_default() += u64::from(stack.count);
        }
    }
    counts.iter().map(|((item, change), count)| format!("{count} × {item:?}: {change}")).collect()
}

fn change_to_place(world: &World, Character { saved_state, .. }: &Character) -> Option<String> {
    let place = world.restored_place(saved_state);
    let from = saved_state.position.xz();
    let map = &world.maps[place.space].id;
    let to = place.position.xz();
    match world.maps.find_following_renames(&saved_state.map) {
        None => Some(format!("its map {:?} is gone, so it moves to {to:.1} on {map:?}", saved_state.map)),
        Some(old) if old != place.space.map || from != to => {
            Some(format!("there is no ground at {from:.1}, so it moves to {to:.1} on {map:?}"))
        }
        Some(_) => (*map != saved_state.map).then(|| format!("its map {:?} is now {map:?}", saved_state.map)),
    }
}

/// Describes how a stored stack's item has changed, or returns `None` if it works as before.
fn change_to_item(world: &World, stack: &Stack) -> Option<String> {
    match (world.item_catalog.items.get(&stack.item), world.renames.items.get(&*stack.item)) {
        (_, Some(new)) => Some(format!("renamed to {new:?}")),
        (None, _) => Some("the item is gone, so it is kept but does nothing".into()),
        (Some(item), _) if stack.worn.is_some() && stack.worn != item.slot => {
            Some("worn in a slot that it no longer has, where it does nothing".into())
        }
        (Some(item), _) => {
            (stack.count > item.max_stack).then(|| format!("over the new `stack` of {}", item.max_stack))
        }
    }
}
