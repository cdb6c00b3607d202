//! Where items go in a bag. Pick-ups, trades, scripts' gifts and operators' gifts all ask here.

use super::items::{ItemCatalog, ItemRules};
use crate::model::{Inventory, Refusal, Stack, StackId};

/// A copy of a character's bag, on which a transaction is tried before the store is asked.
pub struct Bag<'a> {
    catalog: &'a ItemCatalog,
    stacks: Vec<Stack>,
    /// The most stacks that the bag may end with. An overfull bag may stay as full as it is.
    capacity: usize,
}

impl<'a> Bag<'a> {
    /// Copies the bag of `inventory`. The copy may hold `overflow` stacks more than `bag_size`.
    pub fn new(catalog: &'a ItemCatalog, rules: &ItemRules, inventory: &Inventory, overflow: usize) -> Self {
        let stacks: Vec<_> = inventory.bag().cloned().collect();
        let capacity = stacks.len().max(rules.bag_size + overflow);
        Self { catalog, stacks, capacity }
    }

    /// Takes up to `count` from a stack, if the stack is in the bag. An emptied stack frees its place.
    pub fn remove(&mut self, id: StackId, count: u32) {
        if let Some(stack) = self.stacks.iter_mut().find(|stack| stack.id == id) {
            stack.count = stack.count.saturating_sub(count);
        }
        self.stacks.retain(|stack| stack.count > 0);
    }

    /// How many more of `item` fit.
    pub fn room_for(&self, item: &str) -> u64 {
        let limit = self.stack_limit(item);
        let held = self.stacks.iter().filter(|stack| *stack.item == *item);
        let in_stacks: u64 = held.map(|stack| u64::from(limit.saturating_sub(stack.count))).sum();
        in_stacks + (self.capacity - self.stacks.len()) as u64 * u64::from(limit)
    }

    /// Adds all of `count` or none, and returns how many go into which stacks. It fills the stacks that the bag
    /// has, and then starts others with ids from `new_id`.
    pub fn add(
        &mut self,
        item: &str,
        count: u64,
        mut new_id: impl FnMut() -> StackId,
    ) -> Result<Vec<(StackId, u32)>, Refusal> {
        if count > self.room_for(item) {
            return Err(Refusal::BagFull);
        }
        let limit = self.stack_limit(item);
        let mut left = count;
        let mut parts = Vec::new();
        while left > 0 {
            let has_space = |stack: &Stack| *stack.item == *item && stack.count < limit;
            let index = self.stacks.iter().position(has_space).unwrap_or_else(|| {
                self.stacks.push(Stack { id: new_id(), item: item.into(), count: 0, worn: None });
                self.stacks.len() - 1
            });
            let stack = &mut self.stacks[index];
            let part = left.min(u64::from(limit - stack.count)) as u32;
            stack.count += part;
            left -= u64::from(part);
            parts.push((stack.id, part));
        }
        Ok(parts)
    }

    /// The largest stack of `item`. An item whose template is gone has no limit, so its stack still takes one place.
    fn stack_limit(&self, item: &str) -> u32 {
        self.catalog.items.get(item).map_or(u32::MAX, |item| item.max_stack)
    }
}

/// Whether the bag has room for one more stack, as for an item that is taken off or split.
pub fn has_free_place(rules: &ItemRules, inventory: &Inventory) -> bool {
    inventory.bag().count() < rules.bag_size
}

/// How many more items a player can merge into `stack`. A stack whose template is gone takes none.
pub fn space_in(catalog: &ItemCatalog, stack: &Stack) -> u32 {
    catalog.items.get(&stack.item).map_or(0, |item| item.max_stack.saturating_sub(stack.count))
}
