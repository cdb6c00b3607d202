//! The hooks that come before a player's action, and can refuse it.

use serde_json::Value;

use super::remote_effects::route_effects;
use crate::model::{Action, Answer, Hook, HookCall, ItemCommand, Kind, Offer, Player, Refusal, Seq, Stack};
use crate::script::Subject;
use crate::zone::TickContext;
use crate::zone::combat::Combatant;
use crate::zone::items::plans;

/// Whether scripts allow an item command. If not, the player has been told.
pub fn allow_item_command(
    player: &mut Player,
    seq: Seq,
    command: ItemCommand,
    context: &mut TickContext<'_>,
) -> bool {
    let inventory = player.state.inventory.clone();
    let about_item = |hook, stack: &Stack| HookCall::new(hook, stack.item.clone()).with_value(&*stack.item);
    let about = |hook, stack: &Stack| about_item(hook, stack).with_value(stack.to_value());
    let mut hook_calls = Vec::new();
    match command {
        ItemCommand::Equip(id) => {
            let stack = inventory.stack(id).filter(|stack| stack.worn.is_none());
            let slot =
                stack.and_then(|stack| context.world.item_catalog.items.get(&stack.item)?.slot.as_ref());
            hook_calls
                .extend(slot.and_then(|slot| inventory.worn(slot)).map(|worn| about(Hook::Unequip, worn)));
            hook_calls.extend(stack.filter(|_| slot.is_some()).map(|stack| about(Hook::Equip, stack)));
        }
        ItemCommand::Unequip(id) | ItemCommand::Drop(id, _) | ItemCommand::Destroy(id, _) => {
            let worn = inventory.stack(id).filter(|stack| stack.worn.is_some());
            hook_calls.extend(worn.map(|worn| about(Hook::Unequip, worn)));
        }
        ItemCommand::PickUp(id) => match context.ghosts.find(id).map(|found| &found.entity.info.kind) {
            Some(Kind::Item(pile)) => hook_calls.push(
                about_item(Hook::PickUp, &pile.stack)
                    .with_value(pile.stack.count)
                    .with_value(pile.stack.to_value()),
            ),
            // The pile could come into sight before the command is planned, and would then be taken unchecked.
            _ if context.world.scripts.keys(Hook::PickUp).next().is_some() => {
                player.answer(seq, Answer::Refused(Action::Item, Refusal::NoSuchItem));
                return false;
            }
            _ => {}
        },
        ItemCommand::Use(_) | ItemCommand::Split(..) | ItemCommand::Merge { .. } => {}
    }
    // A hook must not run, with its effects, for a command that cannot be carried out.
    hook_calls.retain(|hook_call| context.world.scripts.has(hook_call.hook, &hook_call.key));
    if !hook_calls.is_empty()
        && let Err(refusal) = plans::command(command, player, context)
    {
        player.answer(seq, Answer::Refused(Action::Item, refusal));
        return false;
    }
    hook_calls.iter().all(|hook_call| allow(player, Some(seq), Action::Item, hook_call, context))
}

/// Whether scripts allow the player to accept the offer with this number.
pub fn allow_trade(player: &mut Player, seq: Seq, offer: Seq, context: &mut TickContext<'_>) -> bool {
    let Some(trade) = &player.state.trade else { return true };
    let Some(theirs) = trade.theirs.as_ref().filter(|theirs| theirs.number == offer) else { return true };
    let items = |offer: &Offer| -> Value { offer.stacks.iter().map(|it| it.stack.to_value()).collect() };
    let hook_call = HookCall::new(Hook::Trade, "").with_entity(trade.with);
    let hook_call = hook_call.with_value(items(&trade.mine)).with_value(items(theirs));
    allow(player, Some(seq), Action::Trade, &hook_call, context)
}

pub fn allow_respawn(player: &mut Player, command: Option<Seq>, context: &mut TickContext<'_>) -> bool {
    allow(player, command, Action::Respawn, &HookCall::new(Hook::Respawn, ""), context)
}

/// Runs one hook. A hook that fails refuses the action, so that a fault in a script lifts no restriction.
fn allow(
    player: &mut Player,
    command: Option<Seq>,
    action: Action,
    hook_call: &HookCall,
    context: &mut TickContext<'_>,
) -> bool {
    if !context.world.scripts.has(hook_call.hook, &hook_call.key) {
        return true;
    }
    let subject = Subject::player(player.character, &player.entity, &player.state);
    let Some(mut output) = context.scripts.run(hook_call, subject, context.rng.u64(..), context) else {
        player.answer(command, Answer::Refused(action, Refusal::ScriptFailed));
        return false;
    };
    let id = player.entity.id;
    let mut combatant = Combatant::of(player);
    combatant.enforce_rules(&mut output.script_effects, context);
    route_effects(output.script_effects, id, &mut combatant.combat.script_state, context);
    match output.denial {
        None => return true,
        Some(None) => player.answer(command, Answer::Refused(action, Refusal::Denied)),
        Some(Some(reason)) => player.answer(command, Answer::Denied(action, reason)),
    }
    false
}
