//! The item moves that no item command asks for: those of scripts, and renames.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::plans::{Plan, new_stack};
use crate::content::World;
use crate::model::{Holder, Move, Player, Refusal, Stack};

/// How many stacks beyond `bag_size` a bag can get from hooks that have no request to refuse.
const OVERFLOW: usize = 64;

/// Plans a script's item changes. It takes from the smallest stacks, worn stacks last, and fills existing stacks
/// before it starts new ones.
pub fn script(
    changes: &BTreeMap<Arc<str>, i64>,
    can_refuse: bool,
    player: &Player,
    world: &World,
) -> Result<Plan, Refusal> {
    let mut bag = world.bag(&player.state.inventory, if can_refuse { 0 } else { OVERFLOW });
    let mut stacks = player.state.inventory.stacks.clone();
    stacks.sort_by_key(|stack| (stack.worn.is_some(), stack.count));
    let mut moves = Vec::new();
    for (item, change) in changes.iter().filter(|(_, change)| **change < 0) {
        let mut left = change.unsigned_abs();
        for stack in stacks.iter().filter(|stack| stack.item == *item) {
            let count = left.min(stack.count.into()) as u32;
            if count > 0 {
                moves.push(Move { count, ..Move::destroy(player.character, stack) });
            }
            bag.remove(stack.id, count);
            left -= u64::from(count);
        }
    }
    let mut new_ids = (0..).map(|index| new_stack(player, index));
    for (item, change) in changes.iter().filter(|(_, change)| **change > 0) {
        let new_id = || new_ids.next().expect("the ids do not end");
        for (stack, count) in bag.add(item, change.unsigned_abs(), new_id)? {
            moves.push(Move {
                item: item.clone(),
                count,
                from: Holder::Nowhere,
                to: Holder::bag(player.character, stack),
            });
        }
    }
    Ok(Plan { verb: "script", moves, trade_half: None })
}

/// Plans the renaming of a player's items. The ledger shows each stack destroyed under its old id, and created
/// under its new id.
pub fn rename(player: &Player, world: &World) -> Plan {
    let rename = |(index, stack): (usize, &Stack)| {
        let item = world.renames.items.get(&*stack.item)?.as_str().into();
        let to = Holder::Character {
            character: player.character,
            stack: new_stack(player, index),
            worn: stack.worn.clone(),
        };
        Some([
            Move::destroy(player.character, stack),
            Move { item, count: stack.count, from: Holder::Nowhere, to },
        ])
    };
    let moves = player.state.inventory.stacks.iter().enumerate().filter_map(rename).flatten().collect();
    Plan { verb: "rename", moves, trade_half: None }
}
