//! What everyone nearby can see of a player, an NPC or an item on the ground.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{
    Ability, ActiveEffect, Button, Cast, EffectSummary, EntityId, Epoch, Hit, Json, Object, Outcome, PartyId,
    PetOwner, Pile, Place, SequenceBuffer, Text, ZoneId, forward,
};

/// Numbers under names that the world's data chooses.
pub type Values<T> = BTreeMap<String, T>;

/// The values of an entity's properties, by id.
pub type Properties = Values<Json>;

/// The public state of a player, an NPC, an object or an item on the ground.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    pub id: EntityId,
    pub epoch: Epoch,
    /// The zone that published this copy.
    pub owner: ZoneId,
    pub info: Arc<EntityInfo>,
    pub vitals: Arc<Vitals>,
    /// The properties that everyone sees; `None` if there are none.
    pub properties: Option<Arc<Properties>>,
    pub motion: Motion,
    pub target: Option<EntityId>,
    /// The last second's events, each with its time.
    pub events: SequenceBuffer<(u64, Event)>,
}

impl Entity {
    /// An entity that stands still, unhurt.
    pub fn new(id: EntityId, info: Arc<EntityInfo>, place: Place, heading: f32) -> Self {
        let vitals = Arc::new(Vitals::unhurt(&info));
        let motion = Motion::still(place, heading);
        let owner = ZoneId { space: place.space, column: 0, row: 0 };
        Self {
            id,
            epoch: Epoch::default(),
            owner,
            info,
            vitals,
            properties: None,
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

    pub fn is_npc(&self) -> bool {
        matches!(self.info.kind, Kind::Npc { .. })
    }

    pub fn as_object(&self) -> Option<&Arc<Object>> {
        if let Kind::Object(object) = &self.info.kind { Some(object) } else { None }
    }

    /// The player that answers for the entity: itself, or its owner if it is a pet.
    pub fn controlling_player(&self) -> Option<EntityId> {
        if self.is_player() { Some(self.id) } else { self.vitals.pet_owner.map(|owner| owner.entity) }
    }

    /// Whether any part of the entity's body is in the cone that is `angle_deg` wide and points where `viewer` faces.
    pub fn is_ahead_of(&self, viewer: &Motion, angle_deg: f32) -> bool {
        let offset = self.motion.place.position.xz() - viewer.place.position.xz();
        let radius_m = self.info.archetype.radius_m;
        let half_angle = angle_deg.to_radians() / 2.0;
        offset.length() <= radius_m
            || forward(viewer.heading).angle_to(offset).abs()
                <= half_angle + (radius_m / offset.length()).asin()
    }

    pub fn property(&self, id: &str) -> Option<&Json> {
        self.properties.as_ref()?.get(id)
    }

    /// Replaces the properties. If they are the same, the entity goes on sharing its old ones.
    pub fn set_properties(&mut self, properties: Properties) {
        let properties = Some(properties).filter(|properties| !properties.is_empty());
        if properties.as_ref() != self.properties.as_deref() {
            self.properties = properties.map(Arc::new);
        }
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
        self.vitals.effects.iter().cloned().eq(effects.iter().map(ActiveEffect::summary))
    }

    /// Applies new stats, and lists the effects that went into it in the vitals.
    pub fn apply_stats(&mut self, derived_stats: DerivedStats, effects: &[ActiveEffect]) {
        if derived_stats != self.info.derived_stats {
            Arc::make_mut(&mut self.info).derived_stats = derived_stats;
            for (name, amount) in self.vitals.resources.clone() {
                self.set_resource(&name, amount);
            }
        }
        if !self.lists_effects(effects) {
            self.vitals_mut().effects = effects.iter().map(ActiveEffect::summary).collect();
        }
    }

    /// A quick test that two copies of an entity have the same properties.
    pub fn shares_properties_with(&self, other: &Self) -> bool {
        self.properties.as_ref().map(Arc::as_ptr) == other.properties.as_ref().map(Arc::as_ptr)
    }

    pub fn set_attacking(&mut self, is_attacking: bool) {
        if self.vitals.is_attacking != is_attacking {
            self.vitals_mut().is_attacking = is_attacking;
        }
    }
}

impl Clone for Entity {
    fn clone(&self) -> Self {
        Self {
            info: self.info.clone(),
            vitals: self.vitals.clone(),
            properties: self.properties.clone(),
            events: self.events.clone(),
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { id, epoch, owner, ref info, ref vitals, ref properties, motion, target, ref events } =
            *source;
        self.owner = owner;
        clone_if_changed(&mut self.info, info);
        clone_if_changed(&mut self.vitals, vitals);
        if !self.shares_properties_with(source) {
            self.properties.clone_from(properties);
        }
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
    Object(Arc<Object>),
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
    /// The ability that gear gives each button.
    pub buttons: [Option<Arc<Ability>>; 3],
    /// The ids of the abilities that come from the class or the template, from gear, and from scripts.
    pub abilities: Vec<Arc<str>>,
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
    pub effects: Vec<EffectSummary>,
    pub cast: Option<Cast>,
    /// Whether the entity is auto-attacking.
    pub is_attacking: bool,
    pub party: Option<PartyId>,
    pub faction: Option<Arc<str>>,
    /// Set for a pet, which has its owner's party and faction.
    pub pet_owner: Option<PetOwner>,
    /// Whether the entity is an object that blocks walking and sight.
    pub is_blocking: bool,
}

impl Vitals {
    pub fn unhurt(info: &EntityInfo) -> Self {
        Self {
            resources: info.derived_stats.resources.clone(),
            faction: info.archetype.faction.clone(),
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Death {
    pub blow: Hit,
    /// The id of the item that dealt the blow.
    pub item: Option<Arc<str>>,
    pub at_ms: u64,
}

impl Death {
    /// The death of an entity that enters the world dead.
    pub fn without_killer(id: EntityId, at_ms: u64) -> Self {
        let blow =
            Hit { attacker: id, swing: None, outcome: Outcome::Wounded, amount: 0, absorbed: 0, health: 0 };
        Self { blow, item: None, at_ms }
    }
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
    pub faction: Option<Arc<str>>,
    /// The ids of the abilities. A character has each from that ability's level on.
    pub abilities: Vec<Arc<str>>,
    /// The value that each property has until a script sets it.
    pub properties: Properties,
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
    Said(Text),
    Swing {
        /// The button that names the ability, if one does.
        button: Option<Button>,
        ability: Arc<Ability>,
        target: Option<EntityId>,
        point: Option<Vec3>,
        duration_ms: u32,
    },
    /// The entity's cast has ended without landing.
    Interrupted,
    /// The entity has been hit.
    Hit(Hit),
}
