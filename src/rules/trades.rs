//! Plans the item moves of one side of a trade.

use super::bag::Bag;
use crate::model::{CharacterId, Holder, Move, Offer, OfferedStack, Refusal, StackId};

/// Plans the moves that put the giver's offer in the receiver's `bag`, once the receiver's own offer has left it.
pub fn plan_trade(
    mut bag: Bag<'_>,
    receiver: CharacterId,
    receivers_offer: &Offer,
    giver: CharacterId,
    givers_offer: &Offer,
    mut new_id: impl FnMut() -> StackId,
) -> Result<Vec<Move>, Refusal> {
    for OfferedStack { stack, .. } in &receivers_offer.stacks {
        bag.remove(stack.id, stack.count);
    }
    let mut moves = Vec::new();
    for OfferedStack { stack, is_whole_stack } in &givers_offer.stacks {
        // A stack that changes hands whole keeps its id, unless all of it goes into other stacks.
        let mut own_id = is_whole_stack.then_some(stack.id);
        let next_id = || own_id.take().unwrap_or_else(&mut new_id);
        for (id, count) in bag.add(&stack.item, stack.count.into(), next_id)? {
            let from = Holder::of(giver, stack);
            moves.push(Move { item: stack.item.clone(), count, from, to: Holder::bag(receiver, id) });
        }
    }
    Ok(moves)
}
