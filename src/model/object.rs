//! Objects: entities that do not move or fight, such as chests, doors and ore. The store keeps their state.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{Archetype, EntityId, ObjectEffect, Rect, ScriptData, ScriptEffect, SpawnSlot, Timers};

/// One kind of object, as the world's files describe it.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectTemplate {
    pub archetype: Arc<Archetype>,
    /// The size along X and Z of the ground that the object blocks, at a heading of 0.
    pub size_m: Vec2,
    /// Whether the object blocks until a script says otherwise.
    pub is_blocking: bool,
}

impl ObjectTemplate {
    /// The ground that an object blocks. Its heading counts to the nearest quarter turn.
    pub fn footprint(&self, centre: Vec2, heading: f32) -> Rect {
        let is_turned = (heading / 90.0).round().rem_euclid(2.0) == 1.0;
        let size_m = if is_turned { Vec2::new(self.size_m.y, self.size_m.x) } else { self.size_m };
        Rect::between(centre - size_m / 2.0, centre + size_m / 2.0)
    }
}

/// An object as its zone publishes it, with all that a hook in another zone needs in order to change it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    pub slot: SpawnSlot,
    pub state: Arc<ObjectState>,
    pub footprint: Rect,
    /// Whether scripts have an `on.interact` for the object.
    pub is_usable: bool,
}

/// What the store keeps of one object. An object that has never changed has no record, and the default state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ObjectState {
    /// Rises with each change. A change requires the version that it was planned against.
    pub version: u64,
    /// The kind of object that this is the state of. An operator can give a spawn another.
    pub template: String,
    /// The version that the object's own zone last wrote. It tells that zone whether its change has won.
    pub last_own_version: u64,
    /// When the object was last depleted. It is gone until its spawn's respawn time has passed.
    pub depleted_ms: Option<u64>,
    /// Whether `on.object_spawn` has run since then.
    pub has_spawned: bool,
    /// `None` leaves it to the template.
    pub is_blocking: Option<bool>,
    pub script_data: ScriptData,
    pub timers: Timers,
    /// Set for an object that a script has placed, and that no spawn stands behind.
    pub placement: Option<ObjectPlacement>,
}

/// What a placed object is, and where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObjectPlacement {
    pub template: String,
    pub map: String,
    pub position: Vec3,
    /// The store sets this when it first writes the object.
    pub entity: Option<EntityId>,
}

impl ObjectState {
    /// The most bytes in the keys, names and values of an object's data and timers, which are one record.
    pub const MAX_BYTES: usize = 1500;
    /// The most objects that scripts can have placed in one zone.
    pub const MAX_PLACED: usize = 1024;

    /// The state after a hook's effects on the object. An effect that is not stored changes nothing.
    pub fn after<'a>(&self, effects: impl IntoIterator<Item = &'a ScriptEffect>, now_ms: u64) -> Self {
        let mut state = Self { version: self.version + 1, ..self.clone() };
        for effect in effects {
            match effect {
                ScriptEffect::SetData(key, Some(json)) => {
                    _ = state.script_data.insert(key.clone(), json.clone())
                }
                ScriptEffect::SetData(key, None) => _ = state.script_data.remove(key),
                ScriptEffect::ChangeTimer(change) => state.timers.apply(change),
                ScriptEffect::Object(ObjectEffect::SetBlocking(is_blocking)) => {
                    state.is_blocking = Some(*is_blocking)
                }
                ScriptEffect::Object(ObjectEffect::Deplete) => {
                    let Self { version, template, last_own_version, placement, .. } = state;
                    return Self {
                        version,
                        template,
                        last_own_version,
                        placement,
                        depleted_ms: Some(now_ms),
                        ..Self::default()
                    };
                }
                ScriptEffect::Say(_)
                | ScriptEffect::Combat(_)
                | ScriptEffect::Player(_)
                | ScriptEffect::Npc(_)
                | ScriptEffect::SpawnNpc { .. }
                | ScriptEffect::Publish(_) => {}
            }
        }
        state
    }

    /// Whether the object is a placed one that has been depleted, and so is gone for good.
    pub fn is_removed(&self) -> bool {
        self.placement.is_some() && self.depleted_ms.is_some()
    }

    /// The size that counts against [`ObjectState::MAX_BYTES`].
    pub fn bytes(&self) -> usize {
        const ENTRY_BYTES: usize = 8;
        const TIMER_BYTES: usize = 32;
        let data = self.script_data.iter().map(|(key, json)| ENTRY_BYTES + key.len() + json.len());
        let timers = self
            .timers
            .iter()
            .map(|timer| TIMER_BYTES + timer.name.len() + timer.value.as_deref().map_or(0, str::len));
        data.chain(timers).sum()
    }
}

/// The store's update on the objects of one zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObjectUpdate {
    pub version: u64,
    /// Whether `states` lists every record. Otherwise the update is the change from the version before.
    pub is_full_list: bool,
    pub states: Vec<(SpawnSlot, Arc<ObjectState>)>,
}
