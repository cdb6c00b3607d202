//! Carries out transactions. One that fails leaves the others of its commit alone.

use std::slice;

use super::backend::RecordSource;
use super::context::CommitContext;
use super::instances::lifecycle;
use super::ledger::{self, TransactionCause};
use super::records::Session;
use super::shared::{calls, deliveries, jobs};
use super::tables::Tables;
use super::write_set::WriteSet;
use super::{StoreError, StoreResult, inventory, preconditions, spawns};
use crate::model::{
    Envelope, HandledEvent, IdempotencyKey, Move, Precondition, SharedWrite, SpawnSlot, ToJobs, Transaction,
    TransactionKey, Write,
};

/// What has become of a transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransactionOutcome {
    Committed,
    /// The transaction is half of a trade, and the other half has yet to come.
    WaitingForTradeHalf,
    PreconditionFailed,
    /// The items of a move are not there or do not fit where they are to go, or a record cannot be added to.
    Impossible,
}

pub fn execute(
    context: &mut CommitContext<'_, impl RecordSource>,
    transaction: Transaction,
) -> Result<TransactionOutcome, StoreError> {
    if reject_if_stale(context, &transaction)? {
        return Ok(TransactionOutcome::PreconditionFailed);
    }
    commit_or_pair(context, transaction)
}

/// Checks a transaction's preconditions. If one fails, this tells the sender and returns true.
pub fn reject_if_stale(
    context: &mut CommitContext<'_, impl RecordSource>,
    transaction: &Transaction,
) -> Result<bool, StoreError> {
    let Some(failed) = preconditions::first_failed(context, transaction)? else {
        return reject_if_instance_closed(context, transaction);
    };
    if matches!(failed, Precondition::ObjectVersion(..) | Precondition::Shared(..)) {
        abort(context, slice::from_ref(transaction))?;
    }
    Ok(true)
}

/// Refuses a transaction from a zone that has yet to hear that its instance has closed. The instance's lives and objects
/// have been deleted, so their preconditions would hold again, and a boss would pay twice.
fn reject_if_instance_closed(
    context: &mut CommitContext<'_, impl RecordSource>,
    transaction: &Transaction,
) -> Result<bool, StoreError> {
    let is_closed = transaction.instances().any(|id| context.instances.get(id).is_none());
    if is_closed && transaction.character().is_some() {
        abort(context, slice::from_ref(transaction))?;
    }
    Ok(is_closed)
}

/// Carries out a transaction whose preconditions hold.
pub fn commit_or_pair(
    context: &mut CommitContext<'_, impl RecordSource>,
    transaction: Transaction,
) -> Result<TransactionOutcome, StoreError> {
    match context.characters.waiting_trades.pair_or_hold(transaction) {
        Some(group) => execute_together(context, group),
        None => Ok(TransactionOutcome::WaitingForTradeHalf),
    }
}

/// Makes moves that cannot fail, as one transaction. `cause` goes in the ledger.
pub fn execute_moves(
    context: &mut CommitContext<'_, impl RecordSource>,
    cause: String,
    verb: &'static str,
    at_ms: u64,
    moves: Vec<Move>,
) -> StoreResult {
    let outcome = execute(context, Transaction::new(TransactionKey::Internal(cause), verb, at_ms, moves))?;
    assert_eq!(outcome, TransactionOutcome::Committed, "the moves of {verb:?} cannot be made");
    Ok(())
}

/// Commits all of `group` or none. The group is one transaction, or the two halves of a trade.
fn execute_together(
    context: &mut CommitContext<'_, impl RecordSource>,
    mut group: Vec<Transaction>,
) -> Result<TransactionOutcome, StoreError> {
    let mut write_set = WriteSet::default();
    let moves = group.iter().flat_map(|transaction| &transaction.moves);
    let applied_moves = write_set.apply_moves(context.tables, context.pile_index, moves)?;
    let writes = group.iter().flat_map(|transaction| &transaction.writes);
    let are_records_changed = write_set.change_records(context.tables, writes)?;
    let Some(applied_moves) = applied_moves.filter(|_| are_records_changed) else {
        return abort(context, &group).map(|()| TransactionOutcome::Impossible);
    };
    if !applied_moves.is_empty() {
        let cause = cause_of(context.tables, &group)?;
        ledger::append(context.tables, cause, applied_moves)?;
    }
    for transaction in &mut group {
        if let TransactionKey::Player(character, key) = transaction.key {
            let inventory = write_set.edit_inventory(context.tables, character)?;
            if let Some(key) = key {
                inventory.applied_keys.add(key);
            }
        }
        for write in transaction
            .writes
            .extract_if(.., |write| !matches!(write, Write::Shared(SharedWrite::Instance(..))))
        {
            apply_write(context, &mut write_set, write, transaction.at_ms)?;
        }
    }
    write_set.write(context)?;
    // Instances change last, so that a closing deletes the piles and objects that this transaction has just written.
    for transaction in &group {
        for write in &transaction.writes {
            if let Write::Shared(SharedWrite::Instance(name, change)) = write {
                lifecycle::apply_change(context, name, change, transaction.at_ms)?;
            }
        }
    }
    for transaction in &group {
        preconditions::send_current_lives(context, transaction)?;
        context.envelopes.extend(task_outcome(transaction, true));
    }
    Ok(TransactionOutcome::Committed)
}

/// The message that tells the job runner what has become of a transaction, if it is a task's.
fn task_outcome(transaction: &Transaction, is_committed: bool) -> Option<Envelope> {
    let TransactionKey::Task { task, attempt, .. } = transaction.key else { return None };
    Some(Envelope::Jobs(ToJobs::Outcome { task, attempt, is_committed }))
}

/// Raises the inventory version of each player in `group`, so that no copy of its transaction can commit later. A task
/// is told instead.
fn abort(context: &mut CommitContext<'_, impl RecordSource>, group: &[Transaction]) -> StoreResult {
    let mut write_set = WriteSet::default();
    for transaction in group {
        assert!(!matches!(transaction.key, TransactionKey::Kill(..)), "loot comes from nowhere");
        context.envelopes.extend(task_outcome(transaction, false));
        if let Some(character) = transaction.character() {
            write_set.edit_inventory(context.tables, character)?;
        }
    }
    write_set.write(context)
}

fn apply_write(
    context: &mut CommitContext<'_, impl RecordSource>,
    write_set: &mut WriteSet,
    write: Write,
    at_ms: u64,
) -> StoreResult {
    let tables = &mut *context.tables;
    match write {
        Write::Update(character, update) => {
            if let Some(inventory) = write_set.edit_inventory_unless_deleted(tables, character)? {
                inventory.apply_update(&update);
                if let Some(HandledEvent::Delivery { number, has_failed }) = update.handled_event {
                    deliveries::complete(tables, character, number, has_failed, at_ms, context.envelopes)?;
                    inventory.next_delivery = deliveries::next(tables, character)?;
                }
            }
        }
        Write::KillCredit(character, npc) => {
            if let Some(inventory) = write_set.edit_inventory_unless_deleted(tables, character)? {
                *inventory.pending_kill_hooks.entry(npc).or_default() += 1;
            }
        }
        Write::Consumed(character, command, item) => {
            if let Some(inventory) = write_set.edit_inventory_unless_deleted(tables, character)? {
                inventory.applied_keys.last_consumed = Some((command, item));
            }
        }
        Write::SavedState(character, saved_state) => {
            if let Some(inventory) = write_set.edit_inventory_unless_deleted(tables, character)? {
                // The instance that a player has paid to enter must not close before it arrives.
                let current =
                    context.characters.population.space_of(character).and_then(|space| space.instance);
                if let Some(instance) = saved_state.instance.filter(|instance| Some(*instance) != current) {
                    context.instances.expect_player(instance, at_ms);
                }
                context.characters.store_saved_state(tables, character, saved_state, inventory.version)?;
            }
        }
        Write::Object(zone, slot, state) => {
            context.objects.write(tables, context.spawns, zone, slot, state, context.envelopes)?
        }
        Write::Life(slot, life) => spawns::set_life(tables, &slot, life),
        Write::Shared(write) => apply_shared_write(context, write_set, write, at_ms)?,
    }
    Ok(())
}

fn apply_shared_write(
    context: &mut CommitContext<'_, impl RecordSource>,
    write_set: &mut WriteSet,
    write: SharedWrite,
    at_ms: u64,
) -> StoreResult {
    let CommitContext { tables, spawns, instances, envelopes, .. } = context;
    match write {
        // The write set has these already.
        SharedWrite::Record(..) => Ok(()),
        SharedWrite::Instance(..) => unreachable!("instances change after the other writes"),
        SharedWrite::Deliver { to, name, value } => {
            // A delivery behind others leaves the inventory alone, so that it makes no transaction of the player fail.
            if deliveries::push(tables, to, &name, value)? {
                let next = deliveries::next(tables, to)?;
                write_set.edit_inventory(tables, to)?.next_delivery = next;
            }
            Ok(())
        }
        SharedWrite::Job(id, job) => jobs::write(tables, &id, job, envelopes),
        SharedWrite::Post { webhook, value } => jobs::post(tables, webhook, value, at_ms, envelopes),
        SharedWrite::SpawnGroup { group, is_on } => {
            spawns.set_group(tables, instances, &group, is_on, envelopes)
        }
        SharedWrite::AnswerCall(id, answer) => {
            calls::store_answer(tables, id, answer, at_ms);
            Ok(())
        }
    }
}

fn cause_of<'a>(
    tables: &Tables<impl RecordSource>,
    group: &'a [Transaction],
) -> Result<TransactionCause<'a>, StoreError> {
    let keys = group.iter().map(|transaction| describe_key(tables, &transaction.key));
    let id = keys.collect::<Result<Vec<_>, _>>()?.join(" and ");
    Ok(TransactionCause { id, verb: &group[0].verb, at_ms: group[0].at_ms })
}

/// Writes out a key for the ledger. A player's key is only unique within its login, so the text names that too.
fn describe_key(tables: &Tables<impl RecordSource>, key: &TransactionKey) -> Result<String, StoreError> {
    Ok(match key {
        TransactionKey::Player(character, key) => {
            let header = inventory::read_header(tables, *character)?;
            let server_run = header.server_run;
            let login = match header.session.unwrap_or_default() {
                Session { node: 0, serial, .. } => format!("run {server_run} connection {serial}"),
                Session { node, serial, .. } => format!("run {server_run} lease {node} connection {serial}"),
            };
            match key {
                Some(IdempotencyKey::Command(seq)) => format!("{login} command {}", seq.ordinal()),
                Some(IdempotencyKey::Shot(seq)) => format!("{login} shot {}", seq.ordinal()),
                Some(IdempotencyKey::ServerInitiated(seq)) => format!("{login} cue {}", seq.ordinal()),
                None => login,
            }
        }
        TransactionKey::Kill(slot, life) => {
            format!("{} NPC {} life {life}", describe_spawn(slot), slot.index)
        }
        TransactionKey::Object(slot, version) => {
            format!("{} object {} version {version}", describe_spawn(slot), slot.index)
        }
        TransactionKey::Expiry(pile) => format!("pile {}", pile.0),
        TransactionKey::Task { cause, .. } | TransactionKey::Internal(cause) => cause.clone(),
    })
}

fn describe_spawn(SpawnSlot { instance, spawn, .. }: &SpawnSlot) -> String {
    match instance {
        Some(id) => format!("instance {} spawn {spawn:?}", id.0),
        None => format!("spawn {spawn:?}"),
    }
}
