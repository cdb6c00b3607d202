//! Checks the preconditions of transactions, and tells their senders what is stored.

use super::backend::RecordSource;
use super::context::CommitContext;
use super::counters::allocate_entity_ids;
use super::shared::reads;
use super::{StoreError, StoreResult, inventory, spawns};
use crate::model::{Envelope, KillResult, Precondition, SpawnSlot, ToZone, Transaction, ZoneId};

/// Returns the first of a transaction's preconditions that fails, and answers it.
pub fn first_failed<'t>(
    context: &mut CommitContext<'_, impl RecordSource>,
    transaction: &'t Transaction,
) -> Result<Option<&'t Precondition>, StoreError> {
    for precondition in &transaction.preconditions {
        if !holds(context, precondition)? {
            if let Some(zone) = transaction.reply_to {
                send_stored_value(context, zone, precondition)?;
            }
            return Ok(Some(precondition));
        }
    }
    Ok(None)
}

/// Tells the sender of a committed transaction which lives its spawn slots are now on. Inventories and piles need
/// no answer, because their changes go to the zones that own them.
pub fn send_current_lives(
    context: &mut CommitContext<'_, impl RecordSource>,
    transaction: &Transaction,
) -> StoreResult {
    let Some(zone) = transaction.reply_to else { return Ok(()) };
    for precondition in &transaction.preconditions {
        if let Precondition::Life(slot, _) = precondition {
            send_life(context, zone, slot)?;
        }
    }
    Ok(())
}

fn holds(
    context: &CommitContext<'_, impl RecordSource>,
    precondition: &Precondition,
) -> Result<bool, StoreError> {
    let tables = &*context.tables;
    Ok(match precondition {
        Precondition::Epoch(character, epoch) => {
            context.characters.entry(tables, *character)?.owner.epoch == *epoch
        }
        Precondition::InventoryVersion(character, version) => {
            inventory::read_header(tables, *character)?.version == *version
        }
        Precondition::Life(slot, number) => spawns::life(tables, slot)?.number == *number,
        Precondition::ObjectVersion(slot, version) => context.objects.version_of(slot) == *version,
        Precondition::Shared(key, version) => reads::version_of(context, key)? == *version,
        Precondition::PileExists(zone, id) => context.pile_index.pile(*zone, *id).is_some(),
    })
}

fn send_stored_value(
    context: &mut CommitContext<'_, impl RecordSource>,
    zone: ZoneId,
    failed: &Precondition,
) -> StoreResult {
    match failed {
        Precondition::Epoch(character, _) => {
            let entry = context.characters.entry(context.tables, *character)?;
            context.envelopes.push(entry.ownership_message_to_zone(zone));
            Ok(())
        }
        Precondition::InventoryVersion(character, version) => {
            inventory::send_if_stale(context.tables, zone, *character, *version, context.envelopes)
        }
        Precondition::Life(slot, _) => send_life(context, zone, slot),
        Precondition::PileExists(..) | Precondition::ObjectVersion(..) | Precondition::Shared(..) => Ok(()),
    }
}

fn send_life(
    context: &mut CommitContext<'_, impl RecordSource>,
    zone: ZoneId,
    slot: &SpawnSlot,
) -> StoreResult {
    let kill_result = KillResult {
        spawn_slot: slot.clone(),
        life: spawns::life(context.tables, slot)?,
        entity: allocate_entity_ids(context.tables, 1)?,
    };
    context.envelopes.push(Envelope::Zone(zone, ToZone::KillResult(kill_result)));
    Ok(())
}
