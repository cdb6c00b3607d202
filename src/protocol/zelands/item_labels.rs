//! The numbers by which a client names its items, in a protocol that has no inventory.

use std::collections::VecDeque;

use crate::content::World;
use crate::model::{EntityId, Inventory, ItemCommand, Kind, Stack};
use crate::protocol::DecodeContext;

/// Items that were never seen on the ground are numbered from here, above every entity id.
const FIRST_GENERATED_LABEL: i64 = 3_000_000_001;
/// How many labels are kept beyond those of the stacks in the bag.
const MAX_SPARE_LABELS: usize = 256;

#[derive(Default)]
pub struct ItemLabels {
    /// The labels, oldest first, each with its stack as it was when labelled.
    labelled_stacks: VecDeque<(i64, Stack)>,
    generated_count: i64,
}

impl ItemLabels {
    /// The command to pick up a pile. The pile's entity id becomes the label of its stack.
    pub fn collect_command(&mut self, label: i64, context: &DecodeContext<'_>) -> Option<ItemCommand> {
        let id = EntityId(label.try_into().ok()?);
        let Kind::Item(pile) = &context.table.find(id)?.1.entity.info.kind else { return None };
        self.labelled_stacks.retain(|(known, _)| *known != label);
        self.add(label, &pile.stack, context.player?.1);
        Some(ItemCommand::PickUp(id))
    }

    /// The command to equip an item, or to use a consumable, for which the protocol has no other command.
    pub fn equip_command(&self, label: i64, context: &DecodeContext<'_>) -> Option<ItemCommand> {
        let stack = self.find_stack(label, context)?;
        let item = context.world.item_catalog.items.get(&stack.item);
        let is_consumed = item.is_some_and(|item| item.slot.is_none() && item.consumable.is_some());
        Some(if is_consumed { ItemCommand::Use(stack.id) } else { ItemCommand::Equip(stack.id) })
    }

    pub fn drop_command(&self, label: i64, context: &DecodeContext<'_>) -> Option<ItemCommand> {
        self.find_stack(label, context).map(|stack| ItemCommand::Drop(stack.id, stack.count))
    }

    /// The bag, as a line of text.
    pub fn bag_text(&mut self, inventory: &Inventory, world: &World) -> String {
        let entry = |stack: &Stack| {
            let known =
                self.labelled_stacks.iter().rfind(|(_, known)| known.id == stack.id).map(|(label, _)| *label);
            let label = known.unwrap_or_else(|| {
                self.generated_count += 1;
                self.add(FIRST_GENERATED_LABEL + self.generated_count - 1, stack, inventory)
            });
            let name = world.item_catalog.items.get(&stack.item).map_or(&stack.item, |item| &item.name);
            format!("#{label} {name} x{}{}", stack.count, if stack.worn.is_some() { " (worn)" } else { "" })
        };
        let entries: Vec<_> = inventory.stacks.iter().map(entry).collect();
        format!("Bag: {}", if entries.is_empty() { "empty".into() } else { entries.join(", ") })
    }

    /// The stack that a label names. A pile may have joined a stack that was in the bag, or may still be on its way
    /// there.
    fn find_stack<'a>(&'a self, label: i64, context: &DecodeContext<'a>) -> Option<&'a Stack> {
        let (_, known) = self.labelled_stacks.iter().find(|(known, _)| *known == label)?;
        let (_, inventory) = context.player?;
        let is_stackable =
            context.world.item_catalog.items.get(&known.item).is_some_and(|item| item.max_stack > 1);
        let merged_stack = || inventory.bag().find(|held| is_stackable && held.item == known.item);
        Some(inventory.stack(known.id).or_else(merged_stack).unwrap_or(known))
    }

    fn add(&mut self, label: i64, stack: &Stack, inventory: &Inventory) -> i64 {
        if self.labelled_stacks.len() >= inventory.stacks.len() + MAX_SPARE_LABELS {
            let spare =
                self.labelled_stacks.iter().position(|(_, known)| inventory.stack(known.id).is_none());
            self.labelled_stacks.remove(spare.unwrap_or_default());
        }
        self.labelled_stacks.push_back((label, stack.clone()));
        label
    }
}
