//! Trades. Each side's zone keeps that side's offer, and reads the other's from the snapshots.
//!
//! When both have accepted, each zone sends the store a transaction for what its own player is to receive. The
//! store commits the two together, or neither.

use super::plans::{Plan, new_stack};
use crate::model::{
    Acceptance, Action, Answer, EntityId, IdempotencyKey, Inventory, Offer, OfferedStack, Player, Refusal,
    Seq, SnapshotEntity, StackId, Trade, TradeCommand, TradeHalf, Transaction,
};
use crate::rules::plan_trade;
use crate::zone::TickContext;

/// How long the other side may be in no snapshot, as when its zone restarts.
const MISSING_MS: u64 = 2000;

pub fn apply(
    player: &mut Player,
    seq: Seq,
    command: TradeCommand,
    context: &TickContext<'_>,
) -> Result<(), Refusal> {
    match command {
        TradeCommand::Offer { with, stacks } => offer(player, seq, with, &stacks, context)?,
        // The command is a replay, and the trade that it accepted is committed.
        TradeCommand::Accept(_)
            if player.state.inventory.applied_keys.contains(IdempotencyKey::Command(seq)) =>
        {
            end(player, Some(seq), Ok(()))
        }
        TradeCommand::Accept(offer) => {
            let trade = player.state_mut().trade.as_mut().ok_or(Refusal::NoTrade)?;
            trade.theirs.as_ref().filter(|theirs| theirs.number == offer).ok_or(Refusal::OfferChanged)?;
            trade.mine.acceptance = Some(Acceptance { command: seq, offer });
        }
        TradeCommand::Cancel if player.state.trade.is_none() => return Err(Refusal::NoTrade),
        TradeCommand::Cancel => player.state_mut().trade = None,
    }
    Ok(())
}

pub fn tick(player: &mut Player, context: &mut TickContext<'_>) {
    let trade_requesters =
        context.incoming.trade_requesters.get(&player.entity.id).map_or(&[][..], Vec::as_slice);
    if trade_requesters != player.state.trade_requesters {
        player.state_mut().trade_requesters = trade_requesters.into();
    }
    let Some(trade) = &player.state.trade else { return };
    match refresh(trade, player, context) {
        Ok(trade) => {
            context.broadcast.trade_offers.push((player.entity.id, trade.with));
            if player.state.trade.as_ref() != Some(&trade) {
                player.state_mut().trade = Some(trade);
            }
        }
        // The other side may have left because the trade is committed. The pending transaction will tell.
        Err(_) if player.state.pending_transaction.is_some() => {}
        Err(refusal) => end(player, trade.mine.acceptance.map(|acceptance| acceptance.command), Err(refusal)),
    }
}

/// Ends a trade that is already committed. A crash can put a player back to before it saw the other side accept.
pub fn finish_if_committed(player: &mut Player) {
    let acceptance = player.state.trade.as_ref().and_then(|trade| trade.mine.acceptance);
    if let Some(Acceptance { command, .. }) = acceptance
        && player.state.inventory.applied_keys.contains(IdempotencyKey::Command(command))
    {
        end(player, Some(command), Ok(()));
    }
}

/// Ends the trade. `acceptance` is the number of the command with which the player has accepted it, if it has.
pub fn end(player: &mut Player, acceptance: Option<Seq>, outcome: Result<(), Refusal>) {
    player.state_mut().trade = None;
    player.answer(acceptance, Answer::new(Action::Trade, outcome));
}

/// Plans this side's half of the trade. Returns `None` if the two no longer agree, or the other side is in no
/// snapshot.
pub fn plan(player: &Player, context: &TickContext<'_>) -> Option<Result<Plan, Refusal>> {
    let trade = player.state.trade.as_ref()?;
    let theirs = trade.agreed()?;
    let with = context.ghosts.find(trade.with).and_then(SnapshotEntity::character)?;
    let plan = || {
        refresh(trade, player, context)?;
        let bag = context.world.bag(&player.state.inventory);
        let mut new_ids = (0..).map(|index| new_stack(player, index));
        let new_id = || new_ids.next().expect("the ids do not end");
        let moves = plan_trade(
            &context.world.item_catalog,
            bag,
            player.character,
            &trade.mine,
            with,
            theirs,
            new_id,
        )?;
        let trade_half = Some(TradeHalf { with, mine: trade.mine.number, theirs: theirs.number });
        Ok(Plan { verb: "trade", moves, trade_half })
    };
    Some(plan())
}

/// Whether the offers are still those that a transaction was planned for.
pub fn is_still_agreed(player: &Player, transaction: &Transaction, context: &TickContext<'_>) -> bool {
    let trade = player.state.trade.as_ref().and_then(|trade| refresh(trade, player, context).ok());
    let agreed = trade.as_ref().and_then(Trade::agreed);
    agreed.map(|theirs| theirs.number) == transaction.trade_half.map(|trade_half| trade_half.theirs)
}

fn offer(
    player: &mut Player,
    number: Seq,
    with: EntityId,
    wanted: &[(StackId, u32)],
    context: &TickContext<'_>,
) -> Result<(), Refusal> {
    let is_repeated =
        |(index, (id, _)): (usize, &(StackId, u32))| wanted[..index].iter().any(|it| it.0 == *id);
    if wanted.len() > Trade::MAX_STACKS || wanted.iter().enumerate().any(is_repeated) {
        return Err(Refusal::BadOffer);
    }
    let partner = context.ghosts.find(with).ok_or(Refusal::UnknownTarget)?;
    if !partner.entity.is_player() || with == player.entity.id {
        return Err(Refusal::NoTrade);
    }
    let stacks = wanted.iter().map(|(id, count)| offered_stack(&player.state.inventory, *id, *count));
    let mine = Offer { number, stacks: stacks.collect::<Result<_, _>>()?, acceptance: None };
    let trade = refresh(&Trade { with, mine, theirs: None, missing_ms: None }, player, context)?;
    player.state_mut().trade = Some(trade);
    Ok(())
}

fn offered_stack(inventory: &Inventory, id: StackId, count: u32) -> Result<OfferedStack, Refusal> {
    let stack = inventory.stack(id).ok_or(Refusal::NoSuchItem)?;
    let mut stack = stack.worn.is_none().then(|| stack.clone()).ok_or(Refusal::WrongItem)?;
    if stack.data.built_in_fields().is_bound {
        return Err(Refusal::Bound);
    }
    let is_whole_stack = count == stack.count;
    stack.count = Some(count).filter(|count| (1..=stack.count).contains(count)).ok_or(Refusal::BadCount)?;
    Ok(OfferedStack { stack, is_whole_stack })
}

/// The trade with the other side's latest offer, or the reason why the trade is off.
fn refresh(trade: &Trade, player: &Player, context: &TickContext<'_>) -> Result<Trade, Refusal> {
    let is_there = |offered: &OfferedStack| {
        offered_stack(&player.state.inventory, offered.stack.id, offered.stack.count).as_ref() == Ok(offered)
    };
    if player.entity.is_dead() {
        return Err(Refusal::Dead);
    } else if !trade.mine.stacks.iter().all(is_there) {
        return Err(Refusal::NoSuchItem);
    }
    let Some(SnapshotEntity { entity, private: Some(private) }) = context.ghosts.find(trade.with) else {
        let missing_ms = trade.missing_ms.map_or(0, |missing_ms| missing_ms + context.elapsed_ms());
        if missing_ms >= MISSING_MS {
            return Err(Refusal::PartnerLeft);
        }
        return Ok(Trade { missing_ms: Some(missing_ms), ..trade.clone() });
    };
    let theirs = private.state.trade.as_ref().filter(|theirs| theirs.with == player.entity.id);
    if !context.spatial.is_near(
        entity.motion.place,
        player.entity.motion.place,
        context.world.item_rules.trade_m,
    ) {
        Err(Refusal::OutOfRange)
    } else if theirs.is_none() && trade.theirs.is_some() {
        Err(Refusal::PartnerLeft)
    } else {
        Ok(Trade { theirs: theirs.map(|theirs| theirs.mine.clone()), missing_ms: None, ..trade.clone() })
    }
}
