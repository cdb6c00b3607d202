//! Takes each change to a player's inventory from plan to commit, one at a time.
//!
//! The outcome of a transaction is read from the inventory. Once the inventory's version has passed the
//! transaction's, either the inventory lists the idempotency key or the transaction can never take effect. That
//! holds however often the transaction was sent, and after a crash.

use std::mem;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{plans, trading};
use crate::content::World;
use crate::model::{
    Action, Answer, CharacterUpdate, Cooldowns, Envelope, Hook, HookOutput, IdempotencyKey, Inventory,
    ItemCommand, ObjectWrite, PendingTransaction, Player, Precondition, Refusal, RetryTimer, SavedState, Seq,
    Task, ToStore, Transaction, TransactionKey, Write,
};
use crate::zone::combat::Combatant;
use crate::zone::saving::saved_state_of;
use crate::zone::script::player_hooks::{HookProgress, HookReads};
use crate::zone::script::{areas, player_hooks};
use crate::zone::stats::recalculate_stats;
use crate::zone::{TickContext, ZonePlayer};

/// How long a command waits for the pending transaction, holding up the commands behind it.
const TIMEOUT_MS: u64 = 1000;
/// How long one half of a trade waits for the other before it is withdrawn, to let a handover through.
const TRADE_HALF_WAIT_MS: u64 = 2000;
/// How many times a transaction is planned. An attempt fails if the inventory or the ground changed first.
const MAX_ATTEMPTS: u32 = 3;
/// The same for a hook that uses an object or shared state. Of the players who change one at once, each attempt lets one
/// through.
const MAX_CONTENDED_ATTEMPTS: u32 = 64;

/// A transaction that has been sent to the store. The player cannot leave the zone until it is answered.
#[derive(Serialize, Deserialize)]
pub struct SentTransaction {
    transaction: Transaction,
    /// The inventory version that the transaction requires.
    version: u64,
    pub since_ms: u64,
    retry: RetryTimer,
}

/// Whether a command about items should be left for a later tick.
pub fn must_wait(player: &Player, now_ms: u64) -> bool {
    player.state.pending_transaction.as_ref().is_some_and(|pending| now_ms < pending.since_ms + TIMEOUT_MS)
}

/// Begins the transaction of an item command. After a crash, the command may be the replay of a committed command.
pub fn begin_item_command(player: &mut Player, seq: Seq, command: ItemCommand, world: &World, now_ms: u64) {
    let inventory = &player.state.inventory;
    let consumed = match (command, &inventory.applied_keys.last_consumed) {
        (ItemCommand::Use(_), Some((stored, item))) if *stored == seq => Some(item.clone()),
        (ItemCommand::Use(id), _) => inventory.stack(id).map(|stack| stack.item.clone()),
        _ => None,
    };
    player.state_mut().pending_transaction = Some(PendingTransaction {
        consumed,
        ..new_pending(IdempotencyKey::Command(seq), Task::Item(command), now_ms)
    });
    finish_if_committed(player, world, now_ms);
}

pub fn begin(player: &mut Player, idempotency_key: IdempotencyKey, task: Task, now_ms: u64) {
    player.state_mut().pending_transaction = Some(new_pending(idempotency_key, task, now_ms));
}

/// Takes a newer inventory from the store. Returns any transaction to send again at once.
pub fn receive(
    zone_player: &mut ZonePlayer,
    inventory: Arc<Inventory>,
    world: &World,
    now_ms: u64,
) -> Option<Envelope> {
    let ZonePlayer { player, sent_transaction, .. } = zone_player;
    if inventory.version <= player.state.inventory.version {
        return None;
    }
    let before = mem::replace(&mut player.state_mut().inventory, inventory.clone());
    let overtaken = sent_transaction.take_if(|sent| inventory.version > sent.version);
    reconcile(player, world, now_ms);

    // Whether a kill's experience reaches the store first depends on which zone has the NPC, so losing that race
    // must not cost the player a tick. Nor may deliveries use up the attempts of their recipient.
    let is_unrelated_change = inventory.version == before.version + 1
        && inventory.applied_keys == before.applied_keys
        && (inventory.experience != before.experience
            || inventory.pending_kill_hooks != before.pending_kill_hooks
            || inventory.timers != before.timers
            || inventory.next_delivery != before.next_delivery);
    let mut transaction = overtaken.map(|it| it.transaction).filter(|transaction| {
        is_unrelated_change && transaction.player_key().is_some() && transaction.trade_half.is_none()
    })?;
    for precondition in &mut transaction.preconditions {
        if let Precondition::InventoryVersion(_, version) = precondition {
            *version = inventory.version;
        }
    }
    *sent_transaction = Some(SentTransaction {
        transaction: transaction.clone(),
        version: inventory.version,
        since_ms: now_ms,
        retry: RetryTimer::FAST.sent_at(now_ms),
    });
    Some(Envelope::Store(ToStore::Transaction(transaction.into())))
}

/// Brings the rest of a player in line with its inventory. A player that rejoins can have an inventory that is
/// newer than the rest of its state.
pub fn reconcile(player: &mut Player, world: &World, now_ms: u64) {
    recalculate_stats(&mut player.entity, &player.state, world);
    finish_if_committed(player, world, now_ms);
    trading::finish_if_committed(player);
    // The player has gone back to before hooks that are committed. Its queued hooks may be those very hooks.
    let last_hook_call = player.state.inventory.applied_keys.last_hook_call;
    if let Some(last) =
        last_hook_call.filter(|last| last.is_after(player.state.player_script.last_transaction_seq))
    {
        let player_script = &mut player.state_mut().player_script;
        player_script.last_transaction_seq = last;
        player_script.hook_calls.clear();
        player_script.timer_changes.clear();
        areas::restore(player, world);
        let state = player.state_mut();
        state.combat.cooldowns.restore(&state.inventory.progression.cooldowns, now_ms);
        // The swing under way may be the one whose `on.ability` is committed.
        if let Some(ability) = state.combat.swing.as_ref().map(|swing| swing.ability.clone())
            && world.scripts.has(Hook::Ability, &ability.id)
        {
            let mut combatant = Combatant::of(player);
            combatant.clear_swing();
            if ability.is_cast() {
                combatant.pay(&ability, now_ms);
            }
        }
    }
}

/// Begins, sends or resends the player's transaction. A player that is waiting for a handover sends no new
/// transaction, and takes its pending transaction along.
pub fn tick(zone_player: &mut ZonePlayer, context: &mut TickContext<'_>) {
    let ZonePlayer {
        player,
        hook_reads,
        rename_checked_version,
        runs_hook_before_next_command,
        has_just_stored_timers,
        ..
    } = zone_player;
    finish_hook_if_committed(player, context);
    context.outbox.extend(hook_reads.clear_if_ended(player));
    let is_commanded = matches!(
        player.state.pending_transaction,
        Some(PendingTransaction {
            idempotency_key: IdempotencyKey::Command(_) | IdempotencyKey::Shot(_),
            ..
        })
    );
    *runs_hook_before_next_command = is_commanded && player_hooks::is_waiting(player, context);
    if player.state.pending_transaction.is_none() {
        let Some(pending_transaction) =
            next_pending_transaction(player, rename_checked_version, *has_just_stored_timers, context)
        else {
            return;
        };
        *has_just_stored_timers = matches!(pending_transaction.task, Task::Timers(_));
        player.state_mut().pending_transaction = Some(pending_transaction);
    }
    finish_if_committed(player, context.world, context.now_ms);
    advance(zone_player, context);
}

/// Plans and sends the pending transaction if it is ready for that, and repeats any request that is overdue.
pub fn advance(zone_player: &mut ZonePlayer, context: &mut TickContext<'_>) {
    let ZonePlayer { player, sent_transaction, hook_reads, is_over_border, .. } = zone_player;
    let state = &player.state;
    let is_committed = state
        .pending_transaction
        .as_ref()
        .is_some_and(|it| state.inventory.applied_keys.contains(it.idempotency_key));
    let is_fetching = hook_reads.fetcher_in_use().is_some_and(|fetcher| fetcher.is_waiting());
    if sent_transaction.is_none() && !*is_over_border && !is_committed && !is_fetching {
        *sent_transaction = attempt(player, hook_reads, context).map(|transaction| SentTransaction {
            transaction,
            version: player.state.inventory.version,
            since_ms: context.now_ms,
            retry: RetryTimer::FAST,
        });
    }
    context.outbox.extend(hook_reads.clear_if_ended(player));
    if let Some(fetcher) = hook_reads.fetcher_in_use() {
        context.outbox.extend(fetcher.poll_request(context.now_ms));
        if sent_transaction.is_some() {
            fetcher.record_transaction();
        }
    }
    let Some(SentTransaction { transaction, since_ms, retry, .. }) = sent_transaction else { return };
    if transaction.trade_half.is_some()
        && (context.now_ms >= *since_ms + TRADE_HALF_WAIT_MS
            || !trading::is_still_agreed(player, transaction, context))
    {
        transaction.withdraw();
        *retry = RetryTimer::FAST;
    }
    if retry.poll(context.now_ms) {
        context.outbox.push(Envelope::Store(ToStore::Transaction(Box::new(transaction.clone()))));
    }
}

fn new_pending(idempotency_key: IdempotencyKey, task: Task, since_ms: u64) -> PendingTransaction {
    PendingTransaction { idempotency_key, task, consumed: None, since_ms, attempts: 0 }
}

/// The next transaction that no command begins directly: a shot, an agreed trade, a rename, a hook or timers.
fn next_pending_transaction(
    player: &mut Player,
    rename_checked_version: &mut Option<u64>,
    has_just_stored_timers: bool,
    context: &mut TickContext<'_>,
) -> Option<PendingTransaction> {
    let state = &player.state;
    let now_ms = context.now_ms;
    let renames = &context.world.renames.items;
    if let Some(swing) = state.combat.swing.as_ref().filter(|swing| swing.is_ammo_pending) {
        return Some(new_pending(IdempotencyKey::Shot(swing.number), Task::Ammo, now_ms));
    } else if let Some(acceptance) =
        state.trade.as_ref().filter(|it| it.agreed().is_some()).and_then(|it| it.mine.acceptance)
    {
        return Some(new_pending(IdempotencyKey::Command(acceptance.command), Task::Trade, now_ms));
    }
    let is_unchecked =
        rename_checked_version.replace(state.inventory.version) != Some(state.inventory.version);
    let has_renamed_items =
        is_unchecked && state.inventory.stacks.iter().any(|stack| renames.contains_key(&*stack.item));
    let task = if has_renamed_items {
        Task::Rename
    } else if state.player_script.timer_changes.is_empty()
        || has_just_stored_timers && player_hooks::is_waiting(player, context)
    {
        player_hooks::next(player, context)?
    } else {
        Task::Timers(mem::take(&mut player.state_mut().player_script.timer_changes))
    };
    let number = &mut player.state_mut().player_script.last_transaction_seq;
    *number = number.next();
    Some(new_pending(IdempotencyKey::ServerInitiated(*number), task, now_ms))
}

/// Plans the next attempt at the pending transaction, or ends the transaction if it has no plan.
fn attempt(
    player: &mut Player,
    hook_reads: &mut HookReads,
    context: &mut TickContext<'_>,
) -> Option<Transaction> {
    let mut pending = player.state_mut().pending_transaction.take()?;
    let key = pending.idempotency_key;
    let plan = match &mut pending.task {
        Task::Item(command) => plans::command(*command, player, context),
        Task::Ammo => {
            let swing =
                player.state.combat.swing.as_ref().filter(|it| IdempotencyKey::Shot(it.number) == key)?;
            plans::shot(swing, player)
        }
        Task::Trade => trading::plan(player, context)?,
        Task::Rename => Ok(plans::rename(player, context.world)),
        Task::Timers(_) => Ok(plans::Plan { verb: "script", moves: Vec::new(), trade_half: None }),
        Task::Script(hook_run) => {
            match player_hooks::plan_hook(Arc::make_mut(hook_run), key, player, hook_reads, context) {
                HookProgress::Planned(plan) => plan,
                HookProgress::Finished => return None,
                HookProgress::Waiting => {
                    player.state_mut().pending_transaction = Some(pending);
                    return None;
                }
            }
        }
    };
    let is_contended =
        hook_output(&pending.task).is_some_and(|it| !it.objects.is_empty() || !it.shared.is_empty());
    let max_attempts = if is_contended { MAX_CONTENDED_ATTEMPTS } else { MAX_ATTEMPTS };
    match plan.and_then(|plan| if pending.attempts < max_attempts { Ok(plan) } else { Err(Refusal::Busy) }) {
        Ok(plans::Plan { verb, moves, trade_half }) => {
            let transaction = Transaction {
                key: TransactionKey::Player(player.character, Some(key)),
                verb: verb.into(),
                at_ms: context.now_ms,
                reply_to: Some(context.zone),
                preconditions: preconditions(&pending, player),
                moves,
                writes: writes(&pending, player, context),
                trade_half,
            };
            // A transaction that no command began has no limit on attempts, because no client would ask again.
            let attempts = pending.attempts + u32::from(!matches!(key, IdempotencyKey::ServerInitiated(_)));
            player.state_mut().pending_transaction = Some(PendingTransaction { attempts, ..pending });
            return Some(transaction);
        }
        Err(refusal) => match pending.task {
            Task::Item(_) => player.answer(key.command(), Answer::Refused(Action::Item, refusal)),
            Task::Ammo => {
                Combatant::of(player).clear_swing();
                player.refuse(Action::Attack, refusal);
            }
            Task::Trade => trading::end(player, key.command(), Err(refusal)),
            Task::Rename | Task::Timers(_) => {}
            Task::Script(hook_run) => player_hooks::apply_hook(player, &hook_run, key, Err(refusal), context),
        },
    }
    None
}

fn preconditions(pending: &PendingTransaction, player: &Player) -> Vec<Precondition> {
    let own = [
        Precondition::Epoch(player.character, player.entity.epoch),
        Precondition::InventoryVersion(player.character, player.state.inventory.version),
    ];
    let objects = object_writes(&pending.task).iter();
    let objects = objects.map(|it| Precondition::ObjectVersion(it.slot.clone(), it.version));
    let shared = hook_output(&pending.task).into_iter().flat_map(|output| output.shared.preconditions());
    own.into_iter().chain(objects).chain(shared).collect()
}

fn hook_output(task: &Task) -> Option<&HookOutput> {
    if let Task::Script(run) = task { run.output.as_ref() } else { None }
}

fn object_writes(task: &Task) -> &[ObjectWrite] {
    hook_output(task).map_or(&[], |output| &output.objects)
}

/// What a player's transaction stores besides its moves.
fn writes(pending: &PendingTransaction, player: &Player, context: &TickContext<'_>) -> Vec<Write> {
    let character = player.character;
    let mut writes = Vec::from_iter(update(&pending.task).map(|update| Write::Update(character, update)));
    if let (IdempotencyKey::Command(seq), Some(item)) = (pending.idempotency_key, &pending.consumed) {
        writes.push(Write::Consumed(character, seq, item.clone()));
    }
    if let Some(saved_state) = saved_state_after(pending, player, context) {
        writes.push(Write::SavedState(character, saved_state));
    }
    for ObjectWrite { zone, slot, state, .. } in object_writes(&pending.task).iter().cloned() {
        writes.extend(state.map(|state| Write::Object(zone, slot, state)));
    }
    writes
        .extend(hook_output(&pending.task).into_iter().flat_map(|output| output.shared.transaction_writes()));
    writes
}

fn update(task: &Task) -> Option<CharacterUpdate> {
    match task {
        Task::Script(run) => run.output.as_ref().map(|output| output.update.clone()),
        Task::Timers(changes) => {
            Some(CharacterUpdate { timers: changes.clone(), ..CharacterUpdate::default() })
        }
        Task::Item(_) | Task::Ammo | Task::Trade | Task::Rename => None,
    }
}

/// The player as it will be after a consumable or a hook has had its effect; `None` for any other task.
fn saved_state_after(
    pending: &PendingTransaction,
    player: &Player,
    context: &TickContext<'_>,
) -> Option<SavedState> {
    let after = match (&pending.task, &pending.consumed) {
        (Task::Script(run), _) => player_hooks::preview(player, run.output.as_ref()?, context),
        (_, Some(item)) => {
            let mut after = player.clone();
            consume(&mut after, item, context.world, context.now_ms);
            after
        }
        (_, None) => return None,
    };
    Some(saved_state_of(&after, context.world))
}

/// Applies the rest of a hook whose transaction is committed. That needs a [`TickContext`], so it waits for the
/// player's turn.
pub fn finish_hook_if_committed(player: &mut Player, context: &mut TickContext<'_>) {
    if let Some(PendingTransaction { idempotency_key, task: Task::Script(hook_run), .. }) =
        &player.state.pending_transaction
        && player.state.inventory.applied_keys.contains(*idempotency_key)
    {
        let hook_run = hook_run.clone();
        let key = *idempotency_key;
        player.state_mut().pending_transaction = None;
        player_hooks::apply_hook(player, &hook_run, key, Ok(()), context);
    }
}

/// Finishes the pending transaction if it is committed, unless it is a hook's.
fn finish_if_committed(player: &mut Player, world: &World, now_ms: u64) {
    let state = &player.state;
    let Some(pending) = state.pending_transaction.clone().filter(|pending| {
        state.inventory.applied_keys.contains(pending.idempotency_key)
            && !matches!(pending.task, Task::Script(_))
    }) else {
        return;
    };
    let state = player.state_mut();
    state.pending_transaction = None;
    match pending.task {
        Task::Item(_) => {
            if let Some(item) = &pending.consumed {
                consume(player, item, world, now_ms);
            }
            player.answer(pending.idempotency_key.command(), Answer::Done(Action::Item));
        }
        Task::Ammo => {
            if let Some(swing) = &mut state.combat.swing
                && IdempotencyKey::Shot(swing.number) == pending.idempotency_key
            {
                swing.is_ammo_pending = false;
            }
        }
        Task::Trade => trading::end(player, pending.idempotency_key.command(), Ok(())),
        Task::Rename | Task::Timers(_) | Task::Script(_) => {}
    }
}

fn consume(player: &mut Player, item: &str, world: &World, now_ms: u64) {
    let consumable = world.item_catalog.items.get(item).and_then(|item| item.consumable.as_ref());
    let Some(consumable) = consumable.filter(|_| !player.entity.is_dead()) else { return };
    let mut combatant = Combatant::of(player);
    combatant.combat.cooldowns.extend_to(
        Cooldowns::CONSUMABLES.into(),
        now_ms + consumable.cooldown_ms,
        now_ms,
    );
    if let Some(effect) = &consumable.effect {
        combatant.apply_effect(effect, combatant.attacker(), now_ms);
    }
    recalculate_stats(&mut player.entity, &player.state, world);
    for (name, amount) in &consumable.restores {
        player.entity.set_resource(name, player.entity.resource(name).saturating_add(*amount));
    }
}
