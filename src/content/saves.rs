//! What a world would do to a character that was saved by an earlier version of it.

use std::collections::BTreeMap;

use glam::Vec3Swizzles;

use super::world::World;
use crate::model::{Character, Inventory, Stack};

impl World {
    /// A sentence for each change; none if it would be as it was.
    pub fn changes_to(&self, character: &Character, inventory: &Inventory) -> Vec<String> {
        let mut changes = Vec::from_iter(self.move_of(character));
        let (old, new) = (&character.class, &self.class_of(&character.class).archetype.id);
        if self.renames.classes.contains_key(old) {
            changes.push(format!("its class {old:?} is now {new:?}"));
        } else if old != new {
            changes.push(format!("its class {old:?} is gone, so it plays as {new:?}"));
        }
        let mut counts = BTreeMap::<_, u64>::new();
        for stack in &inventory.stacks {
            if let Some(kill_result) = self.change_to_item(stack) {
                *counts.entry((&stack.item, kill_result)).or_default() += u64::from(stack.count);
            }
        }
        changes.extend(
            counts.iter().map(|((item, kill_result), count)| format!("{count} × {item:?}: {kill_result}")),
        );
        let (used, size) = (inventory.bag().count(), self.item_rules.bag_size);
        changes.extend((used > size).then(|| format!("its bag has {used} stacks, and room for {size}")));
        let (old, new) = (inventory.data_version, self.scripts.data_version());
        changes.extend((old < new).then(|| format!("scripts migrate its data from version {old} to {new}")));
        changes
    }

    fn move_of(&self, Character { saved_state, .. }: &Character) -> Option<String> {
        let (place, from) = (self.place_of(saved_state), saved_state.position.xz());
        let (map, to) = (&self.map(place.map).id, place.position.xz());
        match self.map_named(&saved_state.map) {
            None => Some(format!("its map {:?} is gone, so it moves to {to:.1} on {map:?}", saved_state.map)),
            Some(old) if old != place.map || from != to => {
                Some(format!("there is no ground at {from:.1}, so it moves to {to:.1} on {map:?}"))
            }
            Some(_) => {
                (*map != saved_state.map).then(|| format!("its map {:?} is now {map:?}", saved_state.map))
            }
        }
    }

    /// `None` if it works as it did.
    pub fn change_to_item(&self, stack: &Stack) -> Option<String> {
        match (self.item_catalog.items.get(&stack.item), self.renames.items.get(&*stack.item)) {
            (_, Some(new)) => Some(format!("renamed to {new:?}")),
            (None, _) => Some("the item is gone, so it is kept but does nothing".into()),
            (Some(item), _) if stack.worn.is_some() && stack.worn != item.slot => {
                Some("worn in a slot that it no longer has, where it does nothing".into())
            }
            (Some(item), _) => {
                (stack.count > item.stack).then(|| format!("over the new `stack` of {}", item.stack))
            }
        }
    }
}
