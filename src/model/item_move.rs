//! Moves of items between holders.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CharacterId, EntityId, PilePlacement, Stack, StackData, StackId, ZoneId};

/// A transfer of items, which is the only way that items ever change. What leaves one holder arrives at the other,
/// so a total changes only through a move from or to [`Holder::Nowhere`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub item: Arc<str>,
    pub count: u32,
    pub from: Holder,
    pub to: Holder,
    /// The data that the items have when they arrive. With `None` they keep what they had.
    pub new_data: Option<StackData>,
}

impl Move {
    pub fn new(item: Arc<str>, count: u32, from: Holder, to: Holder) -> Self {
        Self { item, count, from, to, new_data: None }
    }

    /// The move that creates items with `data`.
    pub fn create(item: Arc<str>, count: u32, data: StackData, to: Holder) -> Self {
        Self { item, count, from: Holder::Nowhere, to, new_data: Some(data) }
    }

    /// The move that destroys the whole of a character's stack.
    pub fn destroy(character: CharacterId, stack: &Stack) -> Self {
        let from = Holder::of(character, stack);
        Self::new(stack.item.clone(), stack.count, from, Holder::Nowhere)
    }
}

/// Where items are before or after a move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Holder {
    /// Items that come from here are created, and items that go here are destroyed.
    Nowhere,
    /// A character's stack. A move to the stack creates it if need be, and puts it in the gear slot `worn`, or
    /// else in the bag. A move from the stack finds it by its id alone.
    Character { character: CharacterId, stack: StackId, worn: Option<Arc<str>> },
    /// A stack in the container with this key. A move to the stack creates it if need be.
    Container { key: Arc<str>, stack: StackId },
    /// A pile on the ground. Nothing can be added to a pile, and a transaction must take all of it or none.
    Pile(ZoneId, EntityId),
    /// A pile that the move creates. Nothing can be taken from it in the same transaction.
    NewPile { zone: ZoneId, stack: StackId, placement: Box<PilePlacement> },
}

impl Holder {
    /// A stack in a character's bag.
    pub fn bag(character: CharacterId, stack: StackId) -> Self {
        Self::Character { character, stack, worn: None }
    }

    /// A stack that a character has, where it is now.
    pub fn of(character: CharacterId, stack: &Stack) -> Self {
        Self::Character { character, stack: stack.id, worn: stack.worn.clone() }
    }
}
