//! The working copies on which a transaction makes its changes. Nothing else writes a stack, a pile or a record.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::{Occupied, Vacant};
use std::sync::Arc;

use super::backend::RecordSource;
use super::context::CommitContext;
use super::ledger;
use super::piles::PileIndex;
use super::records::MoveEndpoint;
use super::shared::containers;
use super::tables::Tables;
use super::{StoreError, StoreResult, inventory, schema};
use crate::model::{
    CharacterId, EntityId, Envelope, Holder, Inventory, Json, Move, Pile, RecordKey, SharedWrite, Stack,
    StackData, StackId, ToZone, Write, ZoneId,
};

/// Working copies of what a transaction touches. Dropping a write set changes nothing.
#[derive(Default)]
pub struct WriteSet {
    /// Each inventory as it was, and as it is now.
    inventories: BTreeMap<CharacterId, (Inventory, Inventory)>,
    /// What is left of each pile that has been taken from.
    pile_remainders: BTreeMap<(ZoneId, EntityId), Stack>,
    new_piles: Vec<(ZoneId, Pile)>,
    /// The stacks of each container as they were, and as they are now.
    containers: BTreeMap<Arc<str>, (Vec<Stack>, Vec<Stack>)>,
    /// The new value of each record.
    records: BTreeMap<RecordKey, Option<Json>>,
}

/// Why a move was not made.
enum MoveError {
    /// The items are not there, or do not fit where they are to go.
    Impossible,
    Store(StoreError),
}

impl From<StoreError> for MoveError {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl WriteSet {
    /// Brings a character's inventory into the write set. Its version will rise, even if nothing else changes.
    pub fn edit_inventory(
        &mut self,
        tables: &Tables<impl RecordSource>,
        character: CharacterId,
    ) -> Result<&mut Inventory, StoreError> {
        let (_, inventory) = match self.inventories.entry(character) {
            Occupied(entry) => entry.into_mut(),
            Vacant(entry) => {
                let inventory = inventory::read(tables, character)?;
                entry.insert((inventory.clone(), Inventory { version: inventory.version + 1, ..inventory }))
            }
        };
        Ok(inventory)
    }

    /// Like [`WriteSet::edit_inventory`], but returns `None` if the character has been deleted.
    pub fn edit_inventory_unless_deleted(
        &mut self,
        tables: &Tables<impl RecordSource>,
        character: CharacterId,
    ) -> Result<Option<&mut Inventory>, StoreError> {
        if self.inventories.contains_key(&character)
            || tables.contains(schema::CHARACTER_IDENTITIES, &character)?
        {
            self.edit_inventory(tables, character).map(Some)
        } else {
            Ok(None)
        }
    }

    /// Makes the moves in the write set, and returns their entries for the ledger. Returns `None` if any move is
    /// impossible, and the write set must then be dropped.
    pub fn apply_moves<'a>(
        &mut self,
        tables: &Tables<impl RecordSource>,
        pile_index: &PileIndex,
        moves: impl Iterator<Item = &'a Move>,
    ) -> Result<Option<Vec<ledger::AppliedMove<'a>>>, StoreError> {
        let mut applied_moves = Vec::new();
        for item_move in moves {
            match self
                .withdraw(tables, pile_index, item_move)
                .and_then(|(from, data)| Ok([from, self.deposit(tables, item_move, data)?]))
            {
                Ok(endpoints) => applied_moves.push((item_move, endpoints)),
                Err(MoveError::Impossible) => return Ok(None),
                Err(MoveError::Store(error)) => return Err(error),
            }
        }
        let are_piles_taken_whole = self.pile_remainders.values().all(|left| left.count == 0);
        Ok(are_piles_taken_whole.then_some(applied_moves))
    }

    /// Makes the changes to records that are among `writes`. Returns false if any is impossible, and the write set must
    /// then be dropped.
    pub fn change_records<'a>(
        &mut self,
        tables: &Tables<impl RecordSource>,
        writes: impl Iterator<Item = &'a Write>,
    ) -> Result<bool, StoreError> {
        for write in writes {
            let Write::Shared(SharedWrite::Record(key, change)) = write else { continue };
            let value = match self.records.entry(key.clone()) {
                Occupied(entry) => entry.into_mut(),
                Vacant(entry) => {
                    entry.insert(tables.get(schema::TABLE_RECORDS, key)?.map(|record| record.json.into()))
                }
            };
            let Ok(changed) = change.apply(value.as_ref()) else { return Ok(false) };
            *value = changed;
        }
        Ok(true)
    }

    /// Writes the changes, and tells the zone of each character and of each pile in it.
    pub fn write(self, context: &mut CommitContext<'_, impl RecordSource>) -> StoreResult {
        let CommitContext { tables, characters, pile_index, shared, envelopes, .. } = context;
        for (key, value) in self.records {
            shared.write_record(tables, &key, value)?;
        }
        for (key, (before, after)) in self.containers {
            containers::write(tables, &key, &before, &after)?;
        }
        let mut changes = BTreeMap::<ZoneId, (Vec<_>, Vec<_>)>::new();
        for (zone, id) in self.pile_remainders.into_keys() {
            changes.entry(zone).or_default().0.push(id);
        }
        for (zone, pile) in self.new_piles {
            changes.entry(zone).or_default().1.push(pile);
        }
        for (zone, (removed_piles, new_piles)) in changes {
            pile_index.remove_and_add(tables, zone, removed_piles, new_piles, envelopes)?;
        }
        for (character, (before, mut after)) in self.inventories {
            after.stacks.sort_by_key(|stack| stack.id);
            inventory::write(tables, character, &before, &after)?;
            characters.waiting_trades.cancel(character);
            if let Some(owner) = characters.entry(tables, character)?.owner.zone_incarnation {
                envelopes.push(Envelope::Zone(owner.zone, ToZone::Inventory(character, after.into())));
            }
        }
        Ok(())
    }

    fn edit_container(
        &mut self,
        tables: &Tables<impl RecordSource>,
        key: &Arc<str>,
    ) -> Result<&mut Vec<Stack>, StoreError> {
        let (_, stacks) = match self.containers.entry(key.clone()) {
            Occupied(entry) => entry.into_mut(),
            Vacant(entry) => {
                let stacks = containers::stacks(tables, key)?;
                entry.insert((stacks.clone(), stacks))
            }
        };
        Ok(stacks)
    }

    /// Takes a move's items from their holder. Returns where they were, and the data that they had.
    fn withdraw(
        &mut self,
        tables: &Tables<impl RecordSource>,
        pile_index: &PileIndex,
        item_move: &Move,
    ) -> Result<(Option<MoveEndpoint>, StackData), MoveError> {
        let (stacks, id) = match &item_move.from {
            Holder::Nowhere => return Ok((None, StackData::default())),
            Holder::NewPile { .. } => return Err(MoveError::Impossible),
            Holder::Pile(zone, id) => {
                let pile = pile_index.pile(*zone, *id).ok_or(MoveError::Impossible)?;
                take_from_stack(
                    self.pile_remainders.entry((*zone, *id)).or_insert_with(|| pile.stack.clone()),
                    item_move,
                )?;
                return Ok((Some(move_endpoint(pile.stack.id, &item_move.from)), pile.stack.data.clone()));
            }
            Holder::Character { character, stack, .. } => {
                (&mut self.edit_inventory(tables, *character)?.stacks, *stack)
            }
            Holder::Container { key, stack } => (self.edit_container(tables, key)?, *stack),
        };
        let stack = stacks.iter_mut().find(|stack| stack.id == id).ok_or(MoveError::Impossible)?;
        take_from_stack(stack, item_move)?;
        let data = stack.data.clone();
        stacks.retain(|stack| stack.count > 0);
        Ok((Some(move_endpoint(id, &item_move.from)), data))
    }

    fn deposit(
        &mut self,
        tables: &Tables<impl RecordSource>,
        item_move: &Move,
        old_data: StackData,
    ) -> Result<Option<MoveEndpoint>, MoveError> {
        let Move { item, count, to, new_data, .. } = item_move;
        let data = new_data.clone().unwrap_or(old_data);
        let arriving = |id, worn| Stack { id, item: item.clone(), count: *count, worn, data };
        let (stacks, mut stack) = match to {
            _ if *count == 0 => return Err(MoveError::Impossible),
            Holder::Nowhere => return Ok(None),
            Holder::Pile(..) => return Err(MoveError::Impossible),
            Holder::NewPile { zone, stack: id, placement } => {
                self.new_piles
                    .push((*zone, Pile { stack: arriving(*id, None), placement: (**placement).clone() }));
                return Ok(Some(move_endpoint(*id, to)));
            }
            Holder::Character { character, stack: id, worn } => {
                (&mut self.edit_inventory(tables, *character)?.stacks, arriving(*id, worn.clone()))
            }
            Holder::Container { key, stack: id } => (self.edit_container(tables, key)?, arriving(*id, None)),
        };
        if let Some(index) = stacks.iter().position(|held| held.id == stack.id) {
            let held = stacks.remove(index);
            let sum = held.count.checked_add(stack.count).filter(|_| held.is_of(&stack.item, &stack.data));
            stack.count = sum.ok_or(MoveError::Impossible)?;
        }
        let endpoint = move_endpoint(stack.id, to);
        stacks.push(stack);
        Ok(Some(endpoint))
    }
}

/// Takes a move's items from a stack. The stack's id moves along only if the whole stack does, so that no two stacks
/// share an id.
fn take_from_stack(stack: &mut Stack, item_move: &Move) -> Result<(), MoveError> {
    let keeps_id = match item_move.to {
        Holder::Character { stack: id, .. }
        | Holder::Container { stack: id, .. }
        | Holder::NewPile { stack: id, .. } => id == stack.id,
        Holder::Nowhere | Holder::Pile(..) => false,
    };
    let left = stack
        .count
        .checked_sub(item_move.count)
        .filter(|left| stack.item == item_move.item && (!keeps_id || *left == 0));
    stack.count = left.ok_or(MoveError::Impossible)?;
    Ok(())
}

fn move_endpoint(stack: StackId, holder: &Holder) -> MoveEndpoint {
    let mut endpoint = MoveEndpoint { stack: stack.0.into(), character: None, container: None };
    match holder {
        Holder::Character { character, .. } => endpoint.character = Some(character.0.into()),
        Holder::Container { key, .. } => endpoint.container = Some(key.to_string()),
        Holder::Nowhere | Holder::Pile(..) | Holder::NewPile { .. } => {}
    }
    endpoint
}
