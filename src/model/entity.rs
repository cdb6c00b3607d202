//! What everyone nearby can see of a player, an NPC or an item on the ground.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Ability, ActiveEffect, Button, EntityId, Epoch, Hit, PartyId, Pile, Place, SequenceBuffer, ZoneId,
};

/// Numbers under names that the world's data chooses.
pub type Values<T> = BTreeMap<String, T>;

/// The public state of a player, an NPC or an item on the ground.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    pub id: EntityId,
    pub epoch: Epoch,
    /// The zone that published this copy.
    pub owner: ZoneId,
    pub info: Arc<EntityInfo>,
    pub vitals: Arc<Vitals>,
    pub motion: Motion,
    pub target: Option<EntityId>,
    /// The last second's events, each with its time.
    pub events: SequenceBuffer<(u64, Event)>,
}

impl Entity {
    /// An entity that stands still, unhurt.
    pub fn new(id: EntityId, info: Arc<EntityInfo>, place: Place, heading: f32) -> Self {
        let vitals =
            Arc::new(Vitals { resources: info.derived_stats.resources.clone(), ..Vitals::default() });
        let motion = Motion::still(place, heading);
        let owner = ZoneId { space: place.space, column: 0, row: 0 };
        Self {
            id,
            epoch: Epoch::default(),
            owner,
            info,
            vitals,
            motion,
            target: None,
            events: SequenceBuffer::default(),
        }
    }

    pub fn is_dead(&self) -> bool {
        self.vitals.death.is_some()
    }

    pub fn is_player(&self) -> bool {
        matches!(self.info.kind, Kind::Player)
    }

    /// Returns the vitals for changing. This copies them if a snapshot shares them, so call it only to make a
    /// change.
    pub fn vitals_mut(&mut self) -> &mut Vitals {
        Arc::make_mut(&mut self.vitals)
    }

    /// The amount left of a resource; 0 if the entity has no resource of that name.
    pub fn resource(&self, name: &str) -> u32 {
        self.vitals.resources.get(name).copied().unwrap_or(0)
    }

    /// Sets one of the entity's resources, to no more than its maximum.
    pub fn set_resource(&mut self, name: &str, amount: u32) {
        let amount = amount.min(self.info.derived_stats.resources.get(name).copied().unwrap_or(0));
        if amount != self.resource(name) {
            self.vitals_mut().resources.insert(name.into(), amount);
        }
    }

    /// Refills every resource.
    pub fn restore(&mut self) {
        if self.vitals.resources != self.info.derived_stats.resources {
            self.vitals_mut().resources = self.info.derived_stats.resources.clone();
        }
    }

    /// Whether the vitals list exactly these effects.
    pub fn lists_effects(&self, effects: &[ActiveEffect]) -> bool {
        self.vitals.effects.iter().eq(effects.iter().map(|active| &active.effect.id))
    }

    /// Applies a new build, and lists the effects that went into it in the vitals.
    pub fn apply_stats(&mut self, derived_stats: DerivedStats, effects: &[ActiveEffect]) {
        if derived_stats != self.info.derived_stats {
            Arc::make_mut(&mut self.info).derived_stats = derived_stats;
            for (name, amount) in self.vitals.resources.clone() {
                self.set_resource(&name, amount);
            }
        }
        if !self.lists_effects(effects) {
            self.vitals_mut().effects = effects.iter().map(|active| active.effect.id.clone()).collect();
        }
    }

    pub fn set_attacking(&mut self, is_attacking: bool) {
        if self.vitals.is_attacking != is_attacking {
            self.vitals_mut().is_attacking = is_attacking;
        }
    }
}

impl Clone for Entity {
    fn clone(&self) -> Self {
        Self { info: self.info.clone(), vitals: self.vitals.clone(), events: self.events.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { id, epoch, owner, ref info, ref vitals, motion, target, ref events } = *source;
        self.owner = owner;
        clone_if_changed(&mut self.info, info);
        clone_if_changed(&mut self.vitals, vitals);
        self.id = id;
        self.epoch = epoch;
        self.motion = motion;
        self.target = target;
        self.events = events.clone();
    }
}

/// Points `copy` at `source`, unless it does so already. Every thread copies every entity each tick, and the
/// threads would otherwise contend for the reference counts of unchanged parts.
pub fn clone_if_changed<T>(copy: &mut Arc<T>, source: &Arc<T>) {
    if !Arc::ptr_eq(copy, source) {
        *copy = source.clone();
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Player,
    Npc { is_attackable: bool, talks: bool },
    Item(Arc<Pile>),
}

/// The part of an entity that seldom changes: its kind, name, appearance and stats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntityInfo {
    pub kind: Kind,
    pub name: Arc<str>,
    pub archetype: Arc<Archetype>,
    /// The archetype's appearance, with a character's own choices added.
    pub appearance: Values<i32>,
    pub derived_stats: DerivedStats,
}

/// An archetype's numbers, with those of a level, gear and effects added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DerivedStats {
    pub level: u32,
    pub run_speed_mps: f32,
    /// The maximum of each resource.
    pub resources: Values<u32>,
    pub stats: Values<f32>,
    pub gear: Values<i32>,
    /// The id of the item in each slot that has one.
    pub worn: Values<Arc<str>>,
    /// The ability of each button.
    pub abilities: [Option<Arc<Ability>>; 3],
}

impl DerivedStats {
    pub fn stat(&self, name: &str) -> f32 {
        self.stats.get(name).copied().unwrap_or(0.0)
    }
}

/// An entity's current resources and status.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vitals {
    pub resources: Values<u32>,
    pub death: Option<Death>,
    /// The ids of the active effects.
    pub effects: Vec<Arc<str>>,
    /// Whether the entity is auto-attacking.
    pub is_attacking: bool,
    pub party: Option<PartyId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Death {
    pub blow: Hit,
    /// The id of the item that dealt the blow.
    pub item: Option<Arc<str>>,
    pub at_ms: u64,
}

/// What all members of a class, or all NPCs of a template, have in common.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    pub place: Place,
    pub heading: f32,
    /// Which way the entity is moving. X and Z are both 0 when it is not.
    pub direction: Vec3,
    /// Set while the server walks the entity along a route.
    pub goal: Option<Goal>,
}

impl Motion {
    pub fn still(place: Place, heading: f32) -> Self {
        Self { place, heading, direction: Vec3::ZERO, goal: None }
    }
}

/// The end of the straight, clear segment that an entity is walking.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub position: Vec3,
    pub speed_mps: f32,
}

/// A momentary event, such as a swing or a line of speech. An observer who misses an event loses no state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Animation {
        id: u8,
        value: f32,
    },
    Said(Arc<str>),
    Swing {
        button: Button,
        ability: Arc<Ability>,
        target: Option<EntityId>,
        duration_ms: u32,
    },
    /// The entity has been hit.
    Hit(Hit),
}
