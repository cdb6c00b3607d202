//! The moves by which an operator gives items and takes them away.

use super::World;
use crate::model::{CharacterId, Destination, Holdings, Move, Origin, StackId};

impl World {
    /// It starts new stacks, and fills none.
    pub fn gift(
        &self,
        character: CharacterId,
        holdings: &Holdings,
        item: &str,
        count: u32,
        new_id: impl Fn() -> StackId,
    ) -> Result<Vec<Move>, String> {
        let template = self
            .goods
            .items
            .get(item)
            .ok_or_else(|| format!("the world has no item with the id {item:?}"))?;
        let room = self.item_rules.bag_size.saturating_sub(holdings.bag().count());
        let most = u64::from(template.stack) * room as u64;
        if count == 0 {
            return Err("the count must be at least 1".into());
        } else if u64::from(count) > most {
            return Err(format!("cannot give {count} of {item:?}: the bag has room for {most}"));
        }
        let stack = |given: u32| Move {
            item: template.id.clone(),
            count: template.stack.min(count - given),
            from: Origin::Nowhere,
            to: Destination::Held { character, stack: new_id(), worn: None },
        };
        Ok((0..count).step_by(template.stack as usize).map(stack).collect())
    }
}

/// Worn ones go last. The error is how many it has.
pub fn levy(
    character: CharacterId,
    Holdings { mut stacks, .. }: Holdings,
    item: &str,
    count: u32,
) -> Result<Vec<Move>, u64> {
    stacks.retain(|stack| *stack.item == *item);
    stacks.sort_by_key(|stack| stack.worn.is_some());
    let (mut left, mut moves) = (count, Vec::new());
    for stack in &stacks {
        let (count, from) = (left.min(stack.count), Origin::Held(character, stack.id));
        left -= count;
        moves.extend((count > 0).then(|| Move {
            item: stack.item.clone(),
            count,
            from,
            to: Destination::Nowhere,
        }));
    }
    if left == 0 && count > 0 {
        Ok(moves)
    } else {
        Err(stacks.iter().map(|stack| u64::from(stack.count)).sum())
    }
}
