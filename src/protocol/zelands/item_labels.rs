//! The numbers by which a client names its items, in a protocol that has no inventory.

use std::collections::VecDeque;

use crate::content::World;
use crate::model::{EntityId, Inventory, ItemCommand, Kind, Stack};
use crate::protocol::Context;

/// Items that were never seen on the ground are numbered from here, above every entity id.
const FIRST_OWN_LABEL: i64 = 3_000_000_001;
/// How many labels are kept beyond those of the stacks in the bag.
const MAX_SPARE_LABELS: usize = 256;

#[derive(Default)]
pub struct Labels {
    /// The labels, oldest first, each with its stack as it was when labelled.
    known: VecDeque<(i64, Stack)>,
    own_count: i64,
}

impl Labels {
    /// The command to pick up a pile. The pile's entity id becomes the label of its stack.
    pub fn collect(&mut self, label: i64, context: &Context<'_>) -> Option<ItemCommand> {
        let id = EntityId(label.try_into().ok()?);
        let Kind::Item(pile) = &context.table.find(id)?.1.entity.info.kind else { return None };
        self.known.retain(|(known, _)| *known != label);
        self.add(label, &pile.stack, context.player?.1);
        Some(ItemCommand::PickUp(id))
    }

    /// The command to equip an item, or to use a consumable, for which the protocol has no other command.
    pub fn equip(&self, label: i64, context: &Context<'_>) -> Option<ItemCommand> {
        let stack = self.find(label, context)?;
        let item = context.world.item_catalog.items.get(&stack.item);
        let is_consumed = item.is_some_and(|item| item.slot.is_none() && item.consumable.is_some());
        Some(if is_consumed { ItemCommand::Use(stack.id) } else { ItemCommand::Equip(stack.id) })
    }

    pub fn drop(&self, label: i64, context: &Context<'_>) -> Option<ItemCommand> {
        self.find(label, context).map(|stack| ItemCommand::Drop(stack.id, stack.count))
    }

    /// The bag, as a line of text.
    pub fn list(&mut self, inventory: &Inventory, world: &World) -> String {
        let entry = |stack: &Stack| {
            let known = self.known.iter().rfind(|(_, known)| known.id == stack.id).map(|(label, _)| *label);
            let label = known.unwrap_or_else(|| {
                self.own_count += 1;
                self.add(FIRST_OWN_LABEL + self.own_count - 1, stack, inventory)
            });
            let name = world.item_catalog.items.get(&stack.item).map_or(&stack.item, |item| &item.name);
            format!("#{label} {name} x{}{}", stack.count, if stack.worn.is_some() { " (worn)" } else { "" })
        };
        let entries: Vec<_> = inventory.stacks.iter().map(entry).collect();
        format!("Bag: {}", if entries.is_empty() { "empty".into() } else { entries.join(", ") })
    }

    /// The stack that a label names. A pile may have joined a stack that was in the bag, or may still be on its way
    /// there.
    fn find<'a>(&'a self, label: i64, context: &Context<'a>) -> Option<&'a Stack> {
        let (_, known) = self.known.iter().find(|(known, _)| *known == label)?;
        let (_, inventory) = context.player?;
        let stacks = context.world.item_catalog.items.get(&known.item).is_some_and(|item| item.stack > 1);
        let joined = || inventory.bag().find(|held| stacks && held.item == known.item);
        Some(inventory.stack(known.id).or_else(joined).unwrap_or(known))
    }

    fn add(&mut self, label: i64, stack: &Stack, inventory: &Inventory) -> i64 {
        if self.known.len() >= inventory.stacks.len() + MAX_SPARE_LABELS {
            let spare = self.known.iter().position(|(_, known)| inventory.stack(known.id).is_none());
            self.known.remove(spare.unwrap_or_default());
        }
        self.known.push_back((label, stack.clone()));
        label
    }
}
