//! Carries out moves of items, all or none. Nothing else writes a stack or a pile.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::{Occupied, Vacant};
use std::rc::Rc;

use super::ledger::Cause;
use super::records::End;
use super::tables::Backend;
use super::{Done, KeyValueStore, StoreError};
use crate::model::{
    CharacterId, Destination, EntityId, Envelope, Inventory, Move, Origin, Pile, Stack, StackId, ToZone,
    ZoneId,
};

/// Copies of what a transaction touches, changed as it asks. Dropping it changes nothing.
#[derive(Clone, Default)]
pub struct Draft {
    /// Each after itself as it was.
    inventory: BTreeMap<CharacterId, (Rc<Inventory>, Inventory)>,
    /// What is left of each pile that has been taken from.
    taken: BTreeMap<(ZoneId, EntityId), Stack>,
    laid: Vec<(ZoneId, Pile)>,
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

impl<B: Backend> KeyValueStore<B> {
    /// Brings a character into the draft. Its version will rise, even if nothing else of it changes.
    pub(super) fn touch<'a>(
        &self,
        draft: &'a mut Draft,
        who: CharacterId,
    ) -> Result<&'a mut Inventory, StoreError> {
        let (_, inventory) = match draft.inventory.entry(who) {
            Occupied(entry) => entry.into_mut(),
            Vacant(entry) => {
                let inventory = self.tables.inventory(who)?;
                entry.insert((
                    inventory.clone().into(),
                    Inventory { version: inventory.version + 1, ..inventory },
                ))
            }
        };
        Ok(inventory)
    }

    /// For moves that cannot fail.
    pub(super) fn transact(
        &mut self,
        cause: Cause<'_>,
        moves: &[Move],
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        let mut draft = Draft::default();
        assert!(self.apply_moves(&mut draft, cause, moves)?, "{moves:?} cannot be made");
        self.write_draft(draft, envelopes)
    }

    /// Makes the moves in the draft and records them. If any cannot be made, it does neither, and returns false.
    pub(super) fn apply_moves(
        &mut self,
        draft: &mut Draft,
        cause: Cause<'_>,
        moves: &[Move],
    ) -> Result<bool, StoreError> {
        let (mut trial, mut entries) = (draft.clone(), Vec::new());
        for step in moves {
            match self.withdraw(&mut trial, step).and_then(|from| Ok([from, self.deposit(&mut trial, step)?]))
            {
                Ok(ends) => entries.push((step, ends)),
                Err(MoveError::Impossible) => return Ok(false),
                Err(MoveError::Store(error)) => return Err(error),
            }
        }
        if trial.taken.values().any(|left| left.count > 0) {
            return Ok(false);
        }
        *draft = trial;
        self.tables.record(cause, entries).map(|()| true)
    }

    /// Writes the draft, and tells the zone of each character and each ground in it.
    pub(super) fn write_draft(
        &mut self,
        Draft { inventory, taken, laid }: Draft,
        envelopes: &mut Vec<Envelope>,
    ) -> Done {
        let mut grounds = BTreeMap::<ZoneId, (Vec<_>, Vec<_>)>::new();
        taken.into_keys().for_each(|(zone, id)| grounds.entry(zone).or_default().0.push(id));
        laid.into_iter().for_each(|(zone, pile)| grounds.entry(zone).or_default().1.push(pile));
        for (zone, (taken, laid)) in grounds {
            self.change_ground(zone, taken, laid, envelopes)?;
        }
        for (character, (before, mut inventory)) in inventory {
            inventory.stacks.sort_by_key(|stack| stack.id);
            self.tables.set_inventory(character, &before, &inventory)?;
            self.waiting_halves.remove(&character);
            let zone =
                self.entry(character)?.owner.zone_incarnation.map(|zone_incarnation| zone_incarnation.zone);
            envelopes.extend(
                zone.map(|zone| Envelope::Zone(zone, ToZone::Inventory(character, inventory.into()))),
            );
        }
        Ok(())
    }

    fn withdraw(&self, draft: &mut Draft, step: &Move) -> Result<Option<End>, MoveError> {
        match step.from {
            Origin::Nowhere => Ok(None),
            Origin::Held(character, id) => {
                let stacks = &mut self.touch(draft, character)?.stacks;
                take(stacks.iter_mut().find(|stack| stack.id == id).ok_or(MoveError::Impossible)?, step)?;
                stacks.retain(|stack| stack.count > 0);
                Ok(Some(end(id, Some(character))))
            }
            Origin::Ground(zone, id) => {
                let pile = self
                    .grounds
                    .get(&zone)
                    .and_then(|ground| ground.piles.get(&id))
                    .ok_or(MoveError::Impossible)?;
                take(draft.taken.entry((zone, id)).or_insert_with(|| pile.stack.clone()), step)?;
                Ok(Some(end(pile.stack.id, None)))
            }
        }
    }

    fn deposit(&self, draft: &mut Draft, step: &Move) -> Result<Option<End>, MoveError> {
        let stack = |id, count| Stack { id, item: step.item.clone(), count, worn: None };
        match &step.to {
            _ if step.count == 0 => Err(MoveError::Impossible),
            Destination::Nowhere => Ok(None),
            Destination::Held { character, stack: id, worn } => {
                let stacks = &mut self.touch(draft, *character)?.stacks;
                let held =
                    stacks.extract_if(.., |held| held.id == *id).next().unwrap_or_else(|| stack(*id, 0));
                let count = held.count.checked_add(step.count).filter(|_| held.item == step.item);
                stacks.push(Stack { count: count.ok_or(MoveError::Impossible)?, worn: worn.clone(), ..held });
                Ok(Some(end(*id, Some(*character))))
            }
            Destination::Ground { zone, stack: id, site } => {
                draft.laid.push((*zone, Pile { stack: stack(*id, step.count), site: site.clone() }));
                Ok(Some(end(*id, None)))
            }
        }
    }
}

/// A stack takes its id along only if all of it goes, so that no two ever have the same.
fn take(stack: &mut Stack, step: &Move) -> Result<(), MoveError> {
    let keeps_id = match step.to {
        Destination::Held { stack: id, .. } | Destination::Ground { stack: id, .. } => id == stack.id,
        Destination::Nowhere => false,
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
