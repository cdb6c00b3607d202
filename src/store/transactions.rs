//! Carries out transactions. One that fails leaves the others of its commit alone.

use std::slice;

use super::backend::RecordSource;
use super::context::CommitContext;
use super::ledger::{self, TransactionCause};
use super::records::Session;
use super::tables::Tables;
use super::write_set::WriteSet;
use super::{StoreError, StoreResult, inventory, preconditions, spawns};
use crate::model::{IdempotencyKey, Move, Precondition, SpawnSlot, Transaction, TransactionKey, Write};

/// What has become of a transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransactionOutcome {
    Committed,
    /// The transaction is half of a trade, and the other half has yet to come.
    WaitingForTradeHalf,
    PreconditionFailed,
    /// The items of a move are not there, or do not fit where they are to go.
    ImpossibleMove,
}

pub fn execute(
    context: &mut CommitContext<'_, impl RecordSource>,
    transaction: Transaction,
) -> Result<TransactionOutcome, StoreError> {
    if let Some(failed) = preconditions::first_failed(context, &transaction)? {
        if matches!(failed, Precondition::ObjectVersion(..)) {
            abort(context, slice::from_ref(&transaction))?;
        }
        return Ok(TransactionOutcome::PreconditionFailed);
    }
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
    let Some(applied_moves) = write_set.apply_moves(context.tables, context.pile_index, moves)? else {
        return abort(context, &group).map(|()| TransactionOutcome::ImpossibleMove);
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
        for write in transaction.writes.drain(..) {
            apply_write(context, &mut write_set, write)?;
        }
    }
    write_set.write(context)?;
    for transaction in &group {
        preconditions::send_current_lives(context, transaction)?;
    }
    Ok(TransactionOutcome::Committed)
}

/// Raises the inventory version of each player in `group`, so that no copy of its transaction can commit later.
fn abort(context: &mut CommitContext<'_, impl RecordSource>, group: &[Transaction]) -> StoreResult {
    let mut write_set = WriteSet::default();
    for transaction in group {
        assert!(!matches!(transaction.key, TransactionKey::Kill(..)), "loot comes from nowhere");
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
) -> StoreResult {
    let tables = &mut *context.tables;
    match write {
        Write::Update(character, update) => {
            if let Some(inventory) = write_set.edit_inventory_unless_deleted(tables, character)? {
                inventory.apply_update(&update);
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
                context.characters.store_saved_state(tables, character, saved_state, inventory.version)?;
            }
        }
        Write::Object(zone, slot, state) => {
            context.objects.write(tables, context.spawns, zone, slot, state, context.envelopes)?
        }
        Write::Life(slot, life) => spawns::set_life(tables, &slot, life),
    }
    Ok(())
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
        TransactionKey::Kill(SpawnSlot { spawn, index }, life) => {
            format!("spawn {spawn:?} NPC {index} life {life}")
        }
        TransactionKey::Object(SpawnSlot { spawn, index }, version) => {
            format!("spawn {spawn:?} object {index} version {version}")
        }
        TransactionKey::Expiry(pile) => format!("pile {}", pile.0),
        TransactionKey::Internal(cause) => cause.clone(),
    })
}
