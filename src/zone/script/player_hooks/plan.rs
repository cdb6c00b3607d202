//! Takes a player's pending hook as far as it can go: to a fetch, to a plan for the store, or to its end.

use tracing::warn;

use super::{HookReads, apply_hook, awaiting_request, run_hook};
use crate::model::{CharacterUpdate, HookCall, HookOutput, HookRun, IdempotencyKey, Player, Refusal};
use crate::zone::context::TickContext;
use crate::zone::items::plans::Plan;
use crate::zone::travel;

/// How many stacks beyond `bag_size` a bag can get from hooks that have no request to refuse.
const OVERFLOW: usize = 64;

pub enum HookProgress {
    /// The hook is waiting for shared state, or for the next tick.
    Waiting,
    /// The hook stores nothing, and its effects have been applied.
    Finished,
    Planned(Result<Plan, Refusal>),
}

pub fn plan_hook(
    hook_run: &mut HookRun,
    key: IdempotencyKey,
    player: &mut Player,
    reads: &mut HookReads,
    context: &mut TickContext<'_>,
) -> HookProgress {
    let has_lost_race = |output: &mut HookOutput| {
        output.version != player.state.inventory.version && !output.shared.is_empty()
    };
    if let Some(output) = hook_run.output.take_if(has_lost_race) {
        reads.fetcher(key, player, context.zone).fetch_in_turn(output.shared.keys(), context.rng);
        return HookProgress::Waiting;
    }
    let output = match run_hook(hook_run, player, reads.values(), context) {
        Ok(output) => output,
        Err(refusal) => return HookProgress::Planned(Err(refusal)),
    };
    if let Some(missing) = &output.missing {
        reads.fetcher(key, player, context.zone).fetch(missing.clone(), context.rng);
        return HookProgress::Waiting;
    }
    if output.is_durable() {
        if !output.shared.is_empty() {
            reads.fetcher(key, player, context.zone);
        }
        return HookProgress::Planned(plan_moves(hook_run, player, context));
    }
    if context.is_between_ticks && !travel::may_finish_between_ticks(output, player) {
        context.outbox.extend(reads.clear());
        return HookProgress::Waiting;
    }
    apply_hook(player, hook_run, key, Ok(()), context);
    HookProgress::Finished
}

/// The plan of a hook that has run to its end, if its gifts fit in the bag.
fn plan_moves(hook_run: &mut HookRun, player: &Player, context: &TickContext<'_>) -> Result<Plan, Refusal> {
    let HookRun { hook_call: HookCall { hook, key, .. }, handled_event, output, .. } = hook_run;
    let output = output.as_mut().expect("the hook has run");
    let can_refuse = awaiting_request(*hook).is_some();
    let capacity = context.world.item_rules.bag_size + if can_refuse { 0 } else { OVERFLOW };
    if output.bag_stacks > capacity.max(player.state.inventory.bag().count()) {
        if !can_refuse {
            let name = &*player.entity.info.name;
            warn!(
                player = name,
                ?hook,
                key = &**key,
                "a script's gifts do not fit, so it has changed nothing"
            );
        }
        // Consume the event all the same, or it would block the player's other hooks.
        let handled_event = Some(handled_event.as_ref().ok_or(Refusal::BagFull)?.failed());
        let update = CharacterUpdate { handled_event, ..CharacterUpdate::default() };
        *output = HookOutput { version: output.version, update, ..HookOutput::default() };
    }
    Ok(Plan { verb: "script", moves: output.moves.clone(), trade_half: None })
}
