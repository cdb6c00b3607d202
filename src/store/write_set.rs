//! The working copies on which a transaction makes its changes. Nothing else writes a stack or a pile.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::{Occupied, Vacant};

use super::backend::Source;
use super::context::CommitContext;
use super::ground::Ground;
use super::ledger;
use super::records::End;
use super::tables::Tables;
use super::{StoreError, StoreResult, inventory, schema};
use crate::model::{
    CharacterId, EntityId, Envelope, Holder, Inventory, Move, Pile, Stack, StackId, ToZone, ZoneId,
};

/// Working copies of what a transaction touches. Dropping a draft changes nothing.
#[derive(Default)]
pub struct WriteSet {
    /// Each inventory as it was, and as it is now.
    inventories: BTreeMap<CharacterId, (Inventory, Inventory)>,
    /// What is left of each pile that has been taken from.
    taken: BTreeMap<(ZoneId, EntityId), Stack>,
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
    /// Brings a character's inventory into the draft. Its version will rise, even if nothing else changes.
    pub fn touch(
        &mut self,
        tables: &Tables<impl Source>,
        who: CharacterId,
    ) -> Result<&mut Inventory, StoreError> {
        let (_, inventory) = match self.inventories.entry(who) {
            Occupied(entry) => entry.into_mut(),
            Vacant(entry) => {
                let inventory = inventory::read(tables, who)?;
                entry.insert((inventory.clone(), Inventory { version: inventory.version + 1, ..inventory }))
            }
        };
        Ok(inventory)
    }

    /// Like [`WriteSet::touch`], but returns `None` if the character has been deleted.
    pub fn touch_unless_deleted(
        &mut self,
        tables: &Tables<impl Source>,
        who: CharacterId,
    ) -> Result<Option<&mut Inventory>, StoreError> {
        if self.inventories.contains_key(&who) || tables.contains(schema::IDENTITIES, &who)? {
            self.touch(tables, who).map(Some)
        } else {
            Ok(None)
        }
    }

    /// Makes the moves in the draft, and returns their entries for the ledger. Returns `None` if any move is
    /// impossible, and the draft must then be dropped.
    pub fn apply_moves<'a>(
        &mut self,
        tables: &Tables<impl Source>,
        ground: &Ground,
        moves: impl Iterator<Item = &'a Move>,
    ) -> Result<Option<Vec<ledger::Entry<'a>>>, StoreError> {
        let mut entries = Vec::new();
        for step in moves {
            match self.withdraw(tables, ground, step).and_then(|from| Ok([from, self.deposit(tables, step)?]))
            {
                Ok(ends) => entries.push((step, ends)),
                Err(MoveError::Impossible) => return Ok(None),
                Err(MoveError::Store(error)) => return Err(error),
            }
        }
        let are_piles_taken_whole = self.taken.values().all(|left| left.count == 0);
        Ok(are_piles_taken_whole.then_some(entries))
    }

    /// Writes the draft, and tells the zone of each character and of each pile in it.
    pub fn write(self, context: &mut CommitContext<'_, impl Source>) -> StoreResult {
        let CommitContext { tables, characters, ground, envelopes, .. } = context;
        let mut changes = BTreeMap::<ZoneId, (Vec<_>, Vec<_>)>::new();
        for (zone, id) in self.taken.into_keys() {
            changes.entry(zone).or_default().0.push(id);
        }
        for (zone, pile) in self.new_piles {
            changes.entry(zone).or_default().1.push(pile);
        }
        for (zone, (taken, new_piles)) in changes {
            ground.change(tables, zone, taken, new_piles, envelopes)?;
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
        tables: &Tables<impl Source>,
        ground: &Ground,
        step: &Move,
    ) -> Result<Option<End>, MoveError> {
        match step.from {
            Holder::Nowhere => Ok(None),
            Holder::NewPile { .. } => Err(MoveError::Impossible),
            Holder::Character { character, stack: id, .. } => {
                let stacks = &mut self.touch(tables, character)?.stacks;
                take(stacks.iter_mut().find(|stack| stack.id == id).ok_or(MoveError::Impossible)?, step)?;
                stacks.retain(|stack| stack.count > 0);
                Ok(Some(end(id, Some(character))))
            }
            Holder::Pile(zone, id) => {
                let pile = ground.pile(zone, id).ok_or(MoveError::Impossible)?;
                take(self.taken.entry((zone, id)).or_insert_with(|| pile.stack.clone()), step)?;
                Ok(Some(end(pile.stack.id, None)))
            }
        }
    }

    fn deposit(&mut self, tables: &Tables<impl Source>, step: &Move) -> Result<Option<End>, MoveError> {
        let stack = |id, count| Stack { id, item: step.item.clone(), count, worn: None };
        match &step.to {
            _ if step.count == 0 => Err(MoveError::Impossible),
            Holder::Nowhere => Ok(None),
            Holder::Pile(..) => Err(MoveError::Impossible),
            Holder::Character { character, stack: id, worn } => {
                let stacks = &mut self.touch(tables, *character)?.stacks;
                let held =
                    stacks.extract_if(.., |held| held.id == *id).next().unwrap_or_else(|| stack(*id, 0));
                let count = held.count.checked_add(step.count).filter(|_| held.item == step.item);
                stacks.push(Stack { count: count.ok_or(MoveError::Impossible)?, worn: worn.clone(), ..held });
                Ok(Some(end(*id, Some(*character))))
            }
            Holder::NewPile { zone, stack: id, placement } => {
                self.new_piles
                    .push((*zone, Pile { stack: stack(*id, step.count), placement: (**placement).clone() }));
                Ok(Some(end(*id, None)))
            }
        }
    }
}

/// Takes a move's items from a stack. The stack's id moves along only if the whole stack does, so that no two stacks
/// share an id.
fn take(stack: &mut Stack, step: &Move) -> Result<(), MoveError> {
    let keeps_id = match step.to {
        Holder::Character { stack: id, .. } | Holder::NewPile { stack: id, .. } => id == stack.id,
        Holder::Nowhere | Holder::Pile(..) => false,
    };
    let left = stack
        .count
        .checked_sub(step.count)
        .filter(|left| stack.item == step.item && (!keeps_id || *left == 0));
    stack.count = left.ok_or(MoveError::Impossible)?;
    Ok(())
}

fn end(stack: StackId, character: Option<CharacterId>) -> End {
    End { stack: stack.0.into(), character: character.map(|character| character.0.into()) }
}
