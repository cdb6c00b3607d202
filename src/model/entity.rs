//! What everyone nearby can see of a player or an NPC.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::{EntityId, Epoch, Log, Place};

/// Numbers under names that the world's data chooses.
pub type Values<T> = BTreeMap<String, T>;

#[derive(Debug, PartialEq)]
pub struct Entity {
    pub id: EntityId,
    pub epoch: Epoch,
    pub look: Arc<Look>,
    pub motion: Motion,
    pub target: Option<EntityId>,
    /// The last second's events, each with its time.
    pub events: Log<(u64, Event)>,
}

impl Entity {
    /// An entity that stands still.
    pub fn new(id: EntityId, look: Arc<Look>, place: Place, heading: f32) -> Self {
        let motion = Motion { place, heading, direction: Vec3::ZERO, goal: None };
        Self { id, epoch: Epoch::default(), look, motion, target: None, events: Log::default() }
    }
}

impl Clone for Entity {
    fn clone(&self) -> Self {
        Self { look: self.look.clone(), events: self.events.clone(), ..*self }
    }

    /// Every thread copies every entity each tick, and would fight over the count of a look that is the same.
    fn clone_from(&mut self, source: &Self) {
        let Self { id, epoch, ref look, motion, target, ref events } = *source;
        if !Arc::ptr_eq(&self.look, look) {
            self.look = look.clone();
        }
        (self.id, self.epoch, self.motion, self.target, self.events) =
            (id, epoch, motion, target, events.clone());
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Player,
    Npc,
}

/// Who an entity is.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub kind: Kind,
    pub name: Arc<str>,
    pub archetype: Arc<Archetype>,
    /// The archetype's appearance, with a character's own choices added.
    pub appearance: Values<i32>,
}

/// What all members of a class, or all NPCs of a template, have in common.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Archetype {
    pub id: String,
    pub name: String,
    pub title: String,
    pub race: String,
    pub level: u32,
    pub run_speed_mps: f32,
    pub radius_m: f32,
    pub height_m: f32,
    /// The maximum of each resource, such as health.
    pub resources: Values<u32>,
    pub stats: Values<f32>,
    pub appearance: Values<i32>,
    /// The model shown in each gear slot.
    pub gear: Values<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub place: Place,
    pub heading: f32,
    /// Which way the entity is moving. X and Z are both 0 when it is not.
    pub direction: Vec3,
    /// Set while the server walks the entity along a route.
    pub goal: Option<Goal>,
}

/// The end of the straight, clear segment that an entity is walking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    pub position: Vec3,
    pub speed_mps: f32,
}

/// Something that happened. An observer who misses it loses no state.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Animation { id: u8, value: f32 },
    Said(Arc<str>),
}
