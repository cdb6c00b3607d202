//! Where items go in a bag. Pick-ups, trades, scripts' gifts and operators' gifts all ask here.

use super::items::{ItemCatalog, ItemRules};
use crate::model::{Inventory, Refusal, Stack, StackData, StackId};

/// A copy of a character's bag or of a container, on which a transaction is tried before the store is asked.
pub struct Bag {
    /// Worn stacks are among these, and take no place.
    stacks: Vec<Stack>,
    /// The most places that the bag may end with in use.
    capacity: usize,
}

impl Bag {
    /// A bag that is over `capacity` already may stay as full as it is.
    pub fn new(stacks: Vec<Stack>, capacity: usize) -> Self {
        let mut bag = Self { stacks, capacity };
        bag.capacity = capacity.max(bag.used_places());
        bag
    }

    pub fn of_player(rules: &ItemRules, inventory: &Inventory) -> Self {
        Self::new(inventory.stacks.clone(), rules.bag_size)
    }

    pub fn stacks(&self) -> &[Stack] {
        &self.stacks
    }

    pub fn used_places(&self) -> usize {
        self.stacks.iter().filter(|stack| stack.worn.is_none()).count()
    }

    /// Takes up to `count` from a stack, if the stack is in the bag. An emptied stack frees its place.
    pub fn remove(&mut self, id: StackId, count: u32) {
        if let Some(stack) = self.stacks.iter_mut().find(|stack| stack.id == id) {
            stack.count = stack.count.saturating_sub(count);
        }
        self.stacks.retain(|stack| stack.count > 0);
    }

    /// Puts `new` in the place of the stack with the id `id`.
    pub fn replace(&mut self, id: StackId, new: Stack) {
        if let Some(stack) = self.stacks.iter_mut().find(|stack| stack.id == id) {
            *stack = new;
        }
    }

    /// How many more of `item` fit, if they have `data`.
    pub fn room_for(&self, catalog: &ItemCatalog, item: &str, data: &StackData) -> u64 {
        let limit = stack_limit(catalog, item);
        let held = self.stacks.iter().filter(|stack| stack.worn.is_none() && stack.is_of(item, data));
        let in_stacks: u64 = held.map(|stack| u64::from(limit.saturating_sub(stack.count))).sum();
        in_stacks + (self.capacity - self.used_places()) as u64 * u64::from(limit)
    }

    /// Adds all of `count` or none, and returns how many go into which stacks. It fills the stacks that the bag
    /// has, and then starts others with ids from `new_id`.
    pub fn add(
        &mut self,
        catalog: &ItemCatalog,
        item: &str,
        data: &StackData,
        count: u32,
        mut new_id: impl FnMut() -> StackId,
    ) -> Result<Vec<(StackId, u32)>, Refusal> {
        if u64::from(count) > self.room_for(catalog, item, data) {
            return Err(Refusal::BagFull);
        }
        let limit = stack_limit(catalog, item);
        let mut left = count;
        let mut parts = Vec::new();
        while left > 0 {
            let has_space =
                |stack: &Stack| stack.count < limit && stack.worn.is_none() && stack.is_of(item, data);
            let index = self.stacks.iter().position(has_space).unwrap_or_else(|| {
                self.stacks.push(Stack {
                    id: new_id(),
                    item: item.into(),
                    count: 0,
                    worn: None,
                    data: data.clone(),
                });
                self.stacks.len() - 1
            });
            let stack = &mut self.stacks[index];
            let part = left.min(limit - stack.count);
            stack.count += part;
            left -= part;
            parts.push((stack.id, part));
        }
        Ok(parts)
    }

    /// Adds `stack.count` items from another holder's stack. A stack that changes hands whole keeps its id, unless all
    /// of it goes into other stacks.
    pub fn add_from(
        &mut self,
        catalog: &ItemCatalog,
        stack: &Stack,
        is_whole_stack: bool,
        mut new_id: impl FnMut() -> StackId,
    ) -> Result<Vec<(StackId, u32)>, Refusal> {
        let mut own_id = is_whole_stack.then_some(stack.id);
        let next_id = || own_id.take().unwrap_or_else(&mut new_id);
        let mut parts = self.add(catalog, &stack.item, &stack.data, stack.count, next_id)?;
        // The id can move only with the last items of the stack.
        parts.sort_by_key(|(id, _)| *id == stack.id);
        Ok(parts)
    }
}

/// The largest stack of `item`. An item whose template is gone has no limit, so its stack still takes one place.
fn stack_limit(catalog: &ItemCatalog, item: &str) -> u32 {
    catalog.items.get(item).map_or(u32::MAX, |item| item.max_stack)
}

/// Whether the bag has room for one more stack, as for an item that is taken off or split.
pub fn has_free_place(rules: &ItemRules, inventory: &Inventory) -> bool {
    inventory.bag().count() < rules.bag_size
}

/// How many more items a player can merge into `stack`. A stack whose template is gone takes none.
pub fn space_in(catalog: &ItemCatalog, stack: &Stack) -> u32 {
    catalog.items.get(&stack.item).map_or(0, |item| item.max_stack.saturating_sub(stack.count))
}
