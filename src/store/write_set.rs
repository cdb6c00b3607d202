//! The working copies on which a transaction makes its changes. Nothing else writes a stack or a pile.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::{Occupied, Vacant};

use super::backend::RecordSource;
use super::context::CommitContext;
use super::ledger;
use super::piles::PileIndex;
use super::records::MoveEndpoint;
use super::tables::Tables;
use super::{StoreError, StoreResult, inventory, schema};
use crate::model::{
    CharacterId, EntityId, Envelope, Holder, Inventory, Move, Pile, Stack, StackId, ToZone, ZoneId,
};

/// Working copies of what a transaction touches. Dropping a write set changes nothing.
#[derive(Default)]
pub struct WriteSet {
    /// Each inventory as it was, and as it is now.
    inventories: BTreeMap<CharacterId, (Inventory, Inventory)>,
    /// What is left of each pile that has been taken from.
    pile_remainders: BTreeMap<(ZoneId, EntityId), Stack>,
    new_piles: Vec<(ZoneId, Pile)>,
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
                .and_then(|from| Ok([from, self.deposit(tables, item_move)?]))
            {
                Ok(endpoints) => applied_moves.push((item_move, endpoints)),
                Err(MoveError::Impossible) => return Ok(None),
                Err(MoveError::Store(error)) => return Err(error),
            }
        }
        let are_piles_taken_whole = self.pile_remainders.values().all(|left| left.count == 0);
        Ok(are_piles_taken_whole.then_some(applied_moves))
    }

    /// Writes the changes, and tells the zone of each character and of each pile in it.
    pub fn write(self, context: &mut CommitContext<'_, impl RecordSource>) -> StoreResult {
        let CommitContext { tables, characters, pile_index, envelopes, .. } = context;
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

    fn withdraw(
        &mut self,
        tables: &Tables<impl RecordSource>,
        pile_index: &PileIndex,
        item_move: &Move,
    ) -> Result<Option<MoveEndpoint>, MoveError> {
        match item_move.from {
            Holder::Nowhere => Ok(None),
            Holder::NewPile { .. } => Err(MoveError::Impossible),
            Holder::Character { character, stack: id, .. } => {
                let stacks = &mut self.edit_inventory(tables, character)?.stacks;
                take_from_stack(
                    stacks.iter_mut().find(|stack| stack.id == id).ok_or(MoveError::Impossible)?,
                    item_move,
                )?;
                stacks.retain(|stack| stack.count > 0);
                Ok(Some(move_endpoint(id, Some(character))))
            }
            Holder::Pile(zone, id) => {
                let pile = pile_index.pile(zone, id).ok_or(MoveError::Impossible)?;
                take_from_stack(
                    self.pile_remainders.entry((zone, id)).or_insert_with(|| pile.stack.clone()),
                    item_move,
                )?;
                Ok(Some(move_endpoint(pile.stack.id, None)))
            }
        }
    }

    fn deposit(
        &mut self,
        tables: &Tables<impl RecordSource>,
        item_move: &Move,
    ) -> Result<Option<MoveEndpoint>, MoveError> {
        let stack = |id, count| Stack { id, item: item_move.item.clone(), count, worn: None };
        match &item_move.to {
            _ if item_move.count == 0 => Err(MoveError::Impossible),
            Holder::Nowhere => Ok(None),
            Holder::Pile(..) => Err(MoveError::Impossible),
            Holder::Character { character, stack: id, worn } => {
                let stacks = &mut self.edit_inventory(tables, *character)?.stacks;
                let held =
                    stacks.extract_if(.., |held| held.id == *id).next().unwrap_or_else(|| stack(*id, 0));
                let count = held.count.checked_add(item_move.count).filter(|_| held.item == item_move.item);
                stacks.push(Stack { count: count.ok_or(MoveError::Impossible)?, worn: worn.clone(), ..held });
                Ok(Some(move_endpoint(*id, Some(*character))))
            }
            Holder::NewPile { zone, stack: id, placement } => {
                self.new_piles.push((
                    *zone,
                    Pile { stack: stack(*id, item_move.count), placement: (**placement).clone() },
                ));
                Ok(Some(move_endpoint(*id, None)))
            }
        }
    }
}

/// Takes a move's items from a stack. The stack's id moves along only if the whole stack does, so that no two stacks
/// share an id.
fn take_from_stack(stack: &mut Stack, item_move: &Move) -> Result<(), MoveError> {
    let keeps_id = match item_move.to {
        Holder::Character { stack: id, .. } | Holder::NewPile { stack: id, .. } => id == stack.id,
        Holder::Nowhere | Holder::Pile(..) => false,
    };
    let left = stack
        .count
        .checked_sub(item_move.count)
        .filter(|left| stack.item == item_move.item && (!keeps_id || *left == 0));
    stack.count = left.ok_or(MoveError::Impossible)?;
    Ok(())
}

fn move_endpoint(stack: StackId, character: Option<CharacterId>) -> MoveEndpoint {
    MoveEndpoint { stack: stack.0.into(), character: character.map(|character| character.0.into()) }
}
