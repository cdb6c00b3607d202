//! Plans the item moves of one side of a trade.

use super::ItemCatalog;
use super::bag::Bag;
use crate::model::{CharacterId, Holder, Move, Offer, OfferedStack, Refusal, StackId};

/// Plans the moves that put the giver's offer in the receiver's `bag`, once the receiver's own offer has left it.
pub fn plan_trade(
    catalog: &ItemCatalog,
    mut bag: Bag,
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
        for (id, count) in bag.add_from(catalog, stack, *is_whole_stack, &mut new_id)? {
            let from = Holder::of(giver, stack);
            moves.push(Move::new(stack.item.clone(), count, from, Holder::bag(receiver, id)));
        }
    }
    Ok(moves)
}
