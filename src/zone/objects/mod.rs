//! The objects of a zone. The store has their state, and the zone has a copy that it publishes.

mod object;

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::object::{ObjectOrigin, ZoneObject};
use super::TickContext;
use crate::content::{World, object_place, seconds_to_ms};
use crate::model::{Entity, EntityId, ObjectState, ObjectUpdate, Place, Rect, SpawnEntry, SpawnSlot, Timer};

#[derive(Default, Serialize, Deserialize)]
pub struct Objects {
    /// The version of `states`; 0 until the store has sent them.
    pub version: u64,
    states: BTreeMap<SpawnSlot, Arc<ObjectState>>,
    has_spawn_list: bool,
    all: BTreeMap<SpawnSlot, ZoneObject>,
}

impl Objects {
    /// Makes the objects of new and changed spawns, and removes those whose spawns are gone.
    pub fn reconcile(&mut self, spawn_entries: &[SpawnEntry], world: &World, now_ms: u64) {
        self.has_spawn_list = true;
        let mut before: BTreeMap<_, _> = self.all.extract_if(.., |_, object| !object.is_placed()).collect();
        for SpawnEntry { spawn, instance, first_id, .. } in
            spawn_entries.iter().filter(|it| world.object_templates.contains_key(&it.spawn.npc))
        {
            for index in 0..spawn.count {
                let Some(place) = object_place(world, spawn, index) else { continue };
                let origin = ObjectOrigin {
                    template: spawn.npc.clone(),
                    place: place.in_instance(*instance),
                    heading: spawn.heading,
                    respawn_ms: seconds_to_ms(spawn.respawn_s),
                };
                let slot = SpawnSlot { instance: *instance, spawn: spawn.id.clone(), index };
                let kept = before.remove(&slot).filter(|object| object.is_made_from(&origin, world));
                let id = EntityId(first_id.0 + index.cast_signed());
                let state = self.states.get(&slot).cloned().unwrap_or_default();
                let object = kept.or_else(|| ZoneObject::new(id, slot.clone(), origin, state, world, now_ms));
                self.all.extend(object.map(|object| (slot, object)));
            }
        }
    }

    /// Applies an update from the store. Returns false if an earlier update has been missed.
    pub fn receive(&mut self, update: ObjectUpdate, world: &World, now_ms: u64) -> bool {
        if update.version <= self.version {
            return true;
        } else if !update.is_full_list && update.version > self.version + 1 {
            return false;
        }
        self.version = update.version;
        let before = if update.is_full_list { mem::take(&mut self.states) } else { BTreeMap::new() };
        for (slot, state) in update.states {
            self.set_state(slot, state, world, now_ms);
        }
        for slot in before.keys().filter(|slot| !self.states.contains_key(slot)) {
            if let Some(object) = self.all.get_mut(slot).filter(|object| object.is_placed()) {
                object.mark_removed(now_ms);
            }
        }
        true
    }

    /// Shows the objects as a new content version defines them.
    pub fn apply_reload(&mut self, world: &World) {
        self.all.retain(|_, object| {
            !object.is_placed() || world.object_templates.contains_key(object.template())
        });
        for object in self.all.values_mut() {
            object.refresh(world);
        }
    }

    pub fn tick(&mut self, context: &mut TickContext<'_>) {
        if self.is_loaded() {
            for object in self.all.values_mut() {
                object.tick(context);
            }
            // A removed object stays until now, for the other effects of the hook that has removed it.
            self.all.retain(|_, object| !object.is_removed());
        }
    }

    pub fn entities(&self, now_ms: u64) -> impl Iterator<Item = &Entity> {
        self.all.values().filter(|_| self.is_loaded()).filter_map(move |object| object.shown(now_ms))
    }

    /// The ground that the objects block; `None` while that is not known.
    pub fn obstacles(&self, now_ms: u64) -> Option<Vec<Rect>> {
        let blocking = self.entities(now_ms).filter(|entity| entity.vitals.is_blocking);
        self.is_loaded().then(|| blocking.filter_map(|entity| Some(entity.as_object()?.footprint)).collect())
    }

    pub fn timers(&self) -> impl Iterator<Item = &Timer> {
        self.all.values().flat_map(ZoneObject::timers)
    }

    /// Whether any change is on its way to the store.
    pub fn is_busy(&self) -> bool {
        self.all.values().any(ZoneObject::is_busy)
    }

    fn is_loaded(&self) -> bool {
        self.has_spawn_list && self.version > 0
    }

    fn set_state(&mut self, slot: SpawnSlot, state: Arc<ObjectState>, world: &World, now_ms: u64) {
        if state.is_removed() {
            self.states.remove(&slot);
        } else {
            self.states.insert(slot.clone(), state.clone());
        }
        if let Some(object) = self.all.get_mut(&slot) {
            object.receive(state, world, now_ms);
        } else if let Some(object) = placed_object(slot.clone(), state, world, now_ms) {
            self.all.insert(slot, object);
        }
    }
}

/// Makes an object that a script has placed; `None` for any other, or if its template or map is gone.
fn placed_object(slot: SpawnSlot, state: Arc<ObjectState>, world: &World, now_ms: u64) -> Option<ZoneObject> {
    let placement = state.placement.as_ref()?;
    let origin = ObjectOrigin {
        template: world.renames.npcs.get(&placement.template).unwrap_or(&placement.template).clone(),
        place: Place::on(world.maps.find_following_renames(&placement.map)?, placement.position)
            .in_instance(slot.instance),
        heading: 0.0,
        respawn_ms: 0,
    };
    ZoneObject::new(placement.entity?, slot, origin, state, world, now_ms)
}
