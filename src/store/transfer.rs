//! Carries out moves of items, all or none. Nothing else writes a stack or a pile.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::{Occupied, Vacant};
use std::rc::Rc;

use super::ledger::Cause;
use super::records::End;
use super::tables::Backend;
use super::{Done, KeyValueStore, StoreError};
use crate::model::{
    CharacterId, Destination, EntityId, Holdings, Mail, Move, Origin, Pile, Stack, StackId, ToZone, ZoneId,
};

/// Copies of what a transaction touches, changed as it asks. Dropping it changes nothing.
#[derive(Clone, Default)]
pub struct Draft {
    /// Each after itself as it was.
    holdings: BTreeMap<CharacterId, (Rc<Holdings>, Holdings)>,
    /// What is left of each pile that has been taken from.
    taken: BTreeMap<(ZoneId, EntityId), Stack>,
    laid: Vec<(ZoneId, Pile)>,
}

/// Why a move was not made.
enum Hitch {
    /// The items are not there, or do not fit where they are to go.
    Impossible,
    Store(StoreError),
}

impl From<StoreError> for Hitch {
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
    ) -> Result<&'a mut Holdings, StoreError> {
        let (_, holdings) = match draft.holdings.entry(who) {
            Occupied(entry) => entry.into_mut(),
            Vacant(entry) => {
                let holdings = self.tables.holdings(who)?;
                entry
                    .insert((holdings.clone().into(), Holdings { version: holdings.version + 1, ..holdings }))
            }
        };
        Ok(holdings)
    }

    /// For moves that cannot fail.
    pub(super) fn transact(&mut self, cause: Cause<'_>, moves: &[Move], mail: &mut Vec<Mail>) -> Done {
        let mut draft = Draft::default();
        assert!(self.carry_out(&mut draft, cause, moves)?, "{moves:?} cannot be made");
        self.settle(draft, mail)
    }

    /// Makes the moves in the draft and records them. If any cannot be made, it does neither, and returns false.
    pub(super) fn carry_out(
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
                Err(Hitch::Impossible) => return Ok(false),
                Err(Hitch::Store(error)) => return Err(error),
            }
        }
        if trial.taken.values().any(|left| left.count > 0) {
            return Ok(false);
        }
        *draft = trial;
        self.tables.record(cause, entries).map(|()| true)
    }

    /// Writes the draft, and tells the zone of each character and each ground in it.
    pub(super) fn settle(&mut self, Draft { holdings, taken, laid }: Draft, mail: &mut Vec<Mail>) -> Done {
        let mut grounds = BTreeMap::<ZoneId, (Vec<_>, Vec<_>)>::new();
        taken.into_keys().for_each(|(zone, id)| grounds.entry(zone).or_default().0.push(id));
        laid.into_iter().for_each(|(zone, pile)| grounds.entry(zone).or_default().1.push(pile));
        for (zone, (taken, laid)) in grounds {
            self.change_ground(zone, taken, laid, mail)?;
        }
        for (character, (before, mut holdings)) in holdings {
            holdings.stacks.sort_by_key(|stack| stack.id);
            self.tables.set_holdings(character, &before, &holdings)?;
            self.pledges.remove(&character);
            let zone = self.entry(character)?.owner.tenure.map(|tenure| tenure.zone);
            mail.extend(zone.map(|zone| Mail::Zone(zone, ToZone::Holdings(character, holdings.into()))));
        }
        Ok(())
    }

    fn withdraw(&self, draft: &mut Draft, step: &Move) -> Result<Option<End>, Hitch> {
        match step.from {
            Origin::Nowhere => Ok(None),
            Origin::Held(character, id) => {
                let stacks = &mut self.touch(draft, character)?.stacks;
                take(stacks.iter_mut().find(|stack| stack.id == id).ok_or(Hitch::Impossible)?, step)?;
                stacks.retain(|stack| stack.count > 0);
                Ok(Some(end(id, Some(character))))
            }
            Origin::Ground(zone, id) => {
                let pile = self
                    .grounds
                    .get(&zone)
                    .and_then(|ground| ground.piles.get(&id))
                    .ok_or(Hitch::Impossible)?;
                take(draft.taken.entry((zone, id)).or_insert_with(|| pile.stack.clone()), step)?;
                Ok(Some(end(pile.stack.id, None)))
            }
        }
    }

    fn deposit(&self, draft: &mut Draft, step: &Move) -> Result<Option<End>, Hitch> {
        let stack = |id, count| Stack { id, item: step.item.clone(), count, worn: None };
        match &step.to {
            _ if step.count == 0 => Err(Hitch::Impossible),
            Destination::Nowhere => Ok(None),
            Destination::Held { character, stack: id, worn } => {
                let stacks = &mut self.touch(draft, *character)?.stacks;
                let held =
                    stacks.extract_if(.., |held| held.id == *id).next().unwrap_or_else(|| stack(*id, 0));
                let count = held.count.checked_add(step.count).filter(|_| held.item == step.item);
                stacks.push(Stack { count: count.ok_or(Hitch::Impossible)?, worn: worn.clone(), ..held });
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
fn take(stack: &mut Stack, step: &Move) -> Result<(), Hitch> {
    let keeps_id = match step.to {
        Destination::Held { stack: id, .. } | Destination::Ground { stack: id, .. } => id == stack.id,
        Destination::Nowhere => false,
    };
    let left = stack
        .count
        .checked_sub(step.count)
        .filter(|left| stack.item == step.item && (!keeps_id || *left == 0));
    stack.count = left.ok_or(Hitch::Impossible)?;
    Ok(())
}

fn end(stack: StackId, character: Option<CharacterId>) -> End {
    End { stack: stack.0.into(), character: character.map(|character| character.0.into()) }
}
