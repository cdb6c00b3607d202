//! What a client knows of the world, and how each frame changes it. It does no I/O.

use std::collections::HashMap;

use glam::Vec3;

use super::ClientError;
use crate::protocol::native::Step;
use crate::wire::{Entered, Entity, ServerFrame, event, notice};

/// One thing that a frame said. Entities are named by their ids.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum News {
    /// Something for this player, or for everyone.
    Notice(notice::Kind),
    /// An entity came into view.
    Appeared(i32),
    /// An entity left the view. This is how it was last seen.
    Vanished(Box<Entity>),
    /// An entity's pose changed.
    Moved(i32),
    /// An entity selected another, or none.
    Retargeted(i32),
    /// An entity did something.
    Event(i32, event::Kind),
}

/// The entities in a player's view, its own among them.
#[derive(Debug, Default)]
pub struct View {
    entered: Option<Entered>,
    by_slot: HashMap<u32, Entity, rustc_hash::FxBuildHasher>,
    slots: HashMap<i32, u32, rustc_hash::FxBuildHasher>,
}

impl View {
    /// The world's rules, and the map that the player is on now. `None` until it has entered.
    pub fn world(&self) -> Option<&Entered> {
        self.entered.as_ref()
    }

    /// The player's own entity.
    pub fn me(&self) -> Option<&Entity> {
        self.get(self.entered.as_ref()?.id)
    }

    /// The entity with this id, if it is in view.
    pub fn get(&self, id: i32) -> Option<&Entity> {
        self.by_slot.get(self.slots.get(&id)?)
    }

    /// An entity in view with exactly this name.
    pub fn named(&self, name: &str) -> Option<&Entity> {
        self.entities().find(|entity| entity.name == name)
    }

    /// Everything in view, in no particular order.
    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.by_slot.values()
    }

    /// Applies a frame, and passes each thing that it says to `tell`.
    pub fn apply(&mut self, frame: ServerFrame, mut tell: impl FnMut(News)) -> Result<(), ClientError> {
        for notice in frame.notices.into_iter().filter_map(|notice| notice.kind) {
            self.note(&notice);
            tell(News::Notice(notice));
        }
        let mut steps = frame.steps.into_iter();
        while steps.len() > 0 {
            let step = Step::decode(&mut steps).ok_or_else(|| broken("a step is cut short".into()))?;
            let entity = self.in_slot(step.slot)?;
            step.apply(entity.pose.get_or_insert_default());
            tell(News::Moved(entity.id));
        }
        for slot in frame.left {
            let entity = self.by_slot.remove(&slot).ok_or_else(|| empty(slot))?;
            self.slots.remove(&entity.id);
            tell(News::Vanished(Box::new(entity)));
        }
        for entity in frame.entered {
            let (id, slot) = (entity.id, entity.slot);
            if self.slots.insert(id, slot).is_some() || self.by_slot.insert(slot, entity).is_some() {
                return Err(broken(format!("entity {id} or slot {slot} is announced twice")));
            }
            tell(News::Appeared(id));
        }
        for update in frame.updates {
            let entity = self.in_slot(update.slot)?;
            if update.pose.is_some() {
                entity.pose = update.pose;
                tell(News::Moved(entity.id));
            }
            if let Some(target) = update.target {
                entity.target = target;
                tell(News::Retargeted(entity.id));
            }
        }
        for event in frame.events {
            let id = self.in_slot(event.slot)?.id;
            event.kind.into_iter().for_each(|kind| tell(News::Event(id, kind)));
        }
        Ok(())
    }

    fn note(&mut self, notice: &notice::Kind) {
        match (notice, &mut self.entered) {
            (notice::Kind::Entered(entered), held) => *held = Some(entered.clone()),
            (notice::Kind::Teleported(teleported), Some(entered)) => entered.map.clone_from(&teleported.map),
            _ => {}
        }
    }

    fn in_slot(&mut self, slot: u32) -> Result<&mut Entity, ClientError> {
        self.by_slot.get_mut(&slot).ok_or_else(|| empty(slot))
    }
}

impl Entity {
    /// Where it is, in metres.
    pub fn position(&self) -> Vec3 {
        self.pose.unwrap_or_default().position()
    }
}

fn empty(slot: u32) -> ClientError {
    broken(format!("no entity is in slot {slot}"))
}

fn broken(problem: String) -> ClientError {
    ClientError::Protocol(problem)
}
