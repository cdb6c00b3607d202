//! The bags and containers that a running hook changes. Each change is tried on a copy, and becomes item moves.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::hook_context::{ApiResult, HookContext};
use crate::model::{
    CharacterId, EntityId, Holder, Move, ReadValue, Refusal, SharedKey, Stack, StackData, StackId,
};
use crate::rules::{Bag, ItemCatalog};

const MAX_MOVES: usize = 4096;
/// How many stacks a player's bag may gain during a hook. Only its size at the end of the hook has to fit.
const BAG_HEADROOM: usize = 1024;

/// Something that holds items, as a script names it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum HolderKey {
    Player(EntityId),
    Container(Arc<str>),
}

impl From<EntityId> for HolderKey {
    fn from(id: EntityId) -> Self {
        Self::Player(id)
    }
}

/// What the ids of a hook's new stacks derive from. No two transactions that commit have the same.
#[derive(Clone, Copy)]
pub enum StackOrigin {
    /// A character, and the version of its inventory.
    Player(CharacterId, u64),
    Task {
        seed: u64,
        at_ms: u64,
    },
}

pub struct Holders {
    copies: BTreeMap<HolderKey, Bag>,
    new_ids: NewStackIds,
    /// Whether the player has been given more than any bag could hold.
    has_overflowed: bool,
}

struct NewStackIds {
    origin: StackOrigin,
    count: usize,
}

impl NewStackIds {
    fn next(&mut self) -> StackId {
        self.count += 1;
        match self.origin {
            StackOrigin::Player(character, version) => {
                StackId::of_transaction(character, version, self.count - 1)
            }
            StackOrigin::Task { seed, at_ms } => {
                StackId::derive(format_args!("task/{seed}/{at_ms}"), self.count)
            }
        }
    }
}

impl Holders {
    pub fn new(origin: StackOrigin) -> Self {
        Self { copies: BTreeMap::new(), new_ids: NewStackIds { origin, count: 0 }, has_overflowed: false }
    }

    /// The value of [`HookOutput::bag_stacks`](crate::model::HookOutput::bag_stacks).
    pub fn bag_stacks(&self, moves: &[Move]) -> usize {
        match self.copies.first_key_value() {
            _ if self.has_overflowed => usize::MAX,
            Some((HolderKey::Player(_), bag)) if !moves.is_empty() => bag.used_places(),
            _ => 0,
        }
    }
}

impl HookContext {
    /// A holder's stacks, with this hook's changes.
    pub fn stacks_of(&mut self, holder: &HolderKey) -> ApiResult<&[Stack]> {
        match holder {
            HolderKey::Player(id) if !self.holders.copies.contains_key(holder) => {
                Ok(&self.inventory_of(*id)?.stacks)
            }
            _ => Ok(self.copy_of(holder)?.stacks()),
        }
    }

    /// Creates items.
    pub fn give(&mut self, to: &HolderKey, item: &Arc<str>, count: u32, data: &StackData) -> ApiResult<()> {
        let parts =
            self.add_to(to, |bag, catalog, ids| bag.add(catalog, item, data, count, || ids.next()))?;
        for (stack, count) in parts {
            self.push_move(Move::create(item.clone(), count, data.clone(), self.holder(to, stack, None)?))?;
        }
        Ok(())
    }

    /// Takes `count` from one of a holder's stacks, and moves them to another holder or else destroys them.
    pub fn take(
        &mut self,
        from: &HolderKey,
        stack: &Stack,
        count: u32,
        to: Option<&HolderKey>,
    ) -> ApiResult<()> {
        let source = self.holder(from, stack.id, stack.worn.clone())?;
        let mut destinations = Vec::new();
        match to {
            Some(to) => {
                let portion = Stack { count, ..stack.clone() };
                let is_whole = count == stack.count;
                let parts = self.add_to(to, |bag, catalog, ids| {
                    bag.add_from(catalog, &portion, is_whole, || ids.next())
                })?;
                for (id, count) in parts {
                    destinations.push((self.holder(to, id, None)?, count));
                }
            }
            None => destinations.push((Holder::Nowhere, count)),
        }
        self.copy_of(from)?.remove(stack.id, count);
        for (destination, count) in destinations {
            self.push_move(Move::new(stack.item.clone(), count, source.clone(), destination))?;
        }
        Ok(())
    }

    /// Replaces the data of a whole stack, which stays where it is.
    pub fn set_stack_data(&mut self, holder: &HolderKey, stack: &Stack, data: StackData) -> ApiResult<()> {
        let place = self.holder(holder, stack.id, stack.worn.clone())?;
        self.copy_of(holder)?.replace(stack.id, Stack { data: data.clone(), ..stack.clone() });
        self.push_move(Move {
            new_data: Some(data),
            ..Move::new(stack.item.clone(), stack.count, place.clone(), place)
        })
    }

    /// Adds items to the copy of a holder. A container that is too full is an error here. A player's bag that is too
    /// full makes the zone refuse the hook.
    fn add_to(
        &mut self,
        to: &HolderKey,
        add: impl FnOnce(&mut Bag, &ItemCatalog, &mut NewStackIds) -> Result<Vec<(StackId, u32)>, Refusal>,
    ) -> ApiResult<Vec<(StackId, u32)>> {
        self.copy_of(to)?;
        let Holders { copies, new_ids, has_overflowed } = &mut self.holders;
        let bag = copies.get_mut(to).expect("the copy was made above");
        add(bag, self.host.world().item_catalog, new_ids).or_else(|_| match to {
            HolderKey::Container(_) => Err(container_full_message()),
            HolderKey::Player(_) => {
                *has_overflowed = true;
                Ok(Vec::new())
            }
        })
    }

    fn copy_of(&mut self, holder: &HolderKey) -> ApiResult<&mut Bag> {
        if !self.holders.copies.contains_key(holder) {
            match holder {
                HolderKey::Player(id) => {
                    let stacks = self.inventory_of(*id)?.stacks.clone();
                    let capacity = stacks.len() + self.host.world().bag_size + BAG_HEADROOM;
                    self.holders.copies.insert(holder.clone(), Bag::new(stacks, capacity));
                }
                HolderKey::Container(key) => self.open_container(key)?,
            }
        }
        Ok(self.holders.copies.get_mut(holder).expect("the copy was made above"))
    }

    /// Reads a container, and gives its items the ids that their templates now have.
    fn open_container(&mut self, key: &Arc<str>) -> ApiResult<()> {
        self.require_transaction("a container")?;
        let ReadValue::Stacks(mut stacks) = self.read_checked(SharedKey::Container(key.clone()))? else {
            unreachable!("the store answers with a container's stacks");
        };
        let holder = |stack| Holder::Container { key: key.clone(), stack };
        for stack in &mut stacks {
            if let Some(item) = self.host.world().item_renames.get(&*stack.item) {
                // The stack keeps its id, which a window may be showing.
                let old_item = std::mem::replace(&mut stack.item, item.as_str().into());
                self.push_move(Move::new(old_item, stack.count, holder(stack.id), Holder::Nowhere))?;
                self.push_move(Move::create(
                    stack.item.clone(),
                    stack.count,
                    stack.data.clone(),
                    holder(stack.id),
                ))?;
            }
        }
        self.holders
            .copies
            .insert(HolderKey::Container(key.clone()), Bag::new(stacks, Stack::MAX_IN_CONTAINER));
        Ok(())
    }

    fn holder(&self, key: &HolderKey, stack: StackId, worn: Option<Arc<str>>) -> ApiResult<Holder> {
        Ok(match key {
            HolderKey::Container(key) => Holder::Container { key: key.clone(), stack },
            HolderKey::Player(id) => Holder::Character {
                character: self.character_of(*id).ok_or("only a player has items")?,
                stack,
                worn,
            },
        })
    }

    /// If so, the copies match no list of moves that the store would take, and `pcall` must not carry on.
    pub fn has_too_many_moves(&self) -> bool {
        self.output.moves.len() > MAX_MOVES
    }

    fn push_move(&mut self, item_move: Move) -> ApiResult<()> {
        let moves = &mut self.output.moves;
        // A loop that gives or takes one item at a time makes one line of the ledger.
        let is_repeated = |last: &&mut Move| {
            item_move.from != item_move.to && **last == Move { count: last.count, ..item_move.clone() }
        };
        match moves.last_mut().filter(is_repeated) {
            Some(last) => last.count += item_move.count,
            None => moves.push(item_move),
        }
        if self.has_too_many_moves() {
            return Err(format!("one hook makes at most {MAX_MOVES} moves of items"));
        }
        Ok(())
    }
}

pub fn container_full_message() -> String {
    format!("a container holds at most {} stacks; ask `room_for` first", Stack::MAX_IN_CONTAINER)
}
