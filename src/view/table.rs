//! Every entity that a hub can see, once each, sorted by cell.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::encoded::EntityChange;
use super::rows::SortedRows;
use crate::model::{
    Cell, Entity, EntityId, Epoch, Event, HandoverMarker, Motion, OwnerOnlyState, Place, Snapshot,
    SnapshotEntity, Values,
};

/// How many merges an event is kept for viewers that have fallen behind.
const EVENT_RETENTION_TICKS: Generation = 10;

/// How many merges the table remembers which events of a departed entity it has had.
const DEPARTURE_RETENTION_TICKS: Generation = 100;
/// How many of an entity's moves a viewer can miss, and still be sent a delta.
pub(super) const MOTION_HISTORY_LENGTH: usize = 8;

/// Counts a table's merges. Each part of an entity is stamped with the one that last changed it.
pub type Generation = u64;

/// A small number for an entity in one table, so that it can index an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(pub u32);

impl Slot {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub struct EntityTable {
    generation: Generation,
    /// Whether each entity's recent motions are kept. Only a world that delays moves needs them.
    keeps_motion_history: bool,
    /// The entities by slot. An entity that has gone stays here until its slot is reused.
    entities_by_slot: Vec<TrackedEntity>,
    /// The slot of each entity. The map is never iterated, so its order cannot affect the output.
    slot_by_id: FxHashMap<EntityId, Slot>,
    /// The slots of entities that have gone, oldest first, each with the generation in which it was vacated.
    free_slots: VecDeque<(Generation, Slot)>,
    /// The entities that have gone while they had recent events: when each went, and the time of its last event. One can be back a moment later, as after a teleport into a zone that is late.
    departures: FxHashMap<EntityId, (Generation, u64)>,
    /// The entities present, sorted by cell.
    pub(super) rows: SortedRows,
    /// Each row's `moved_at` and `changed_at` generations. Empty unless the table keeps motion history.
    pub(super) row_changed_at: Vec<[Generation; 2]>,
    /// The cells in which anything came, went or changed in this generation, sorted.
    dirty_cells: Vec<Cell>,
    /// The entities that changed their gear or came back to life in this generation.
    pub(super) slots_to_reannounce: Vec<Slot>,
    /// The entities that spoke in this generation.
    pub(super) speakers: Vec<Slot>,
}

/// An entity in the table, with the generation in which each part of it last changed.
pub struct TrackedEntity {
    pub entity: Entity,
    pub private: Option<OwnerOnlyState>,
    precedence: Precedence,
    /// The motion before the one in `entity`.
    pub(super) motion_before: Motion,
    pub(super) moved_at: Generation,
    /// The entity's last few motions, the newest first, each with the generation that replaced it.
    pub(super) motion_history: VecDeque<(Generation, Motion)>,
    /// When the entity last changed its gear or came back to life.
    pub(super) needs_reannounce_at: Generation,
    /// The latest of the `_changed_at` generations below. It is checked first, because usually nothing has changed.
    pub(super) changed_at: Generation,
    /// When each state last changed, in the order of [`EntityChange::STATE_CHANGES`].
    state_changed_at: [Generation; EntityChange::STATE_CHANGES.len()],
    /// When each gear slot last changed, for the slots that have changed since the entity was first seen.
    gear_changed_at: Values<Generation>,
    /// The same for properties.
    properties_changed_at: Values<Generation>,
    events: VecDeque<(Generation, Event)>,
}

/// The precedence of a zone's report of an entity. The highest report is used, and never a lower one afterwards.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Precedence {
    epoch: Epoch,
    is_full: bool,
}

#[derive(Clone, Copy)]
enum ZoneReport<'a> {
    Full(&'a SnapshotEntity),
    HandoverMarker(&'a HandoverMarker),
}

impl ZoneReport<'_> {
    fn precedence(self) -> Precedence {
        match self {
            Self::Full(published) => Precedence { epoch: published.entity.epoch, is_full: true },
            Self::HandoverMarker(marker) => Precedence { epoch: marker.epoch, is_full: false },
        }
    }
}

impl EntityTable {
    pub fn new(keeps_motion_history: bool) -> Self {
        Self { keeps_motion_history, ..Self::default() }
    }

    pub fn generation(&self) -> Generation {
        self.generation
    }

    pub fn find(&self, id: EntityId) -> Option<(Slot, &TrackedEntity)> {
        self.slot_by_id.get(&id).map(|slot| (*slot, self.get(*slot)))
    }

    pub(super) fn get(&self, slot: Slot) -> &TrackedEntity {
        &self.entities_by_slot[slot.index()]
    }

    pub(super) fn slot_count(&self) -> usize {
        self.entities_by_slot.len()
    }

    /// Whether this generation has changed nothing within `radius_m` of `centre`.
    pub(super) fn is_unchanged_near(&self, centre: Place, radius_m: f32) -> bool {
        Cell::spans(&self.dirty_cells, centre, radius_m).all(|span| span.is_empty())
    }

    /// Updates the table from the snapshots, as a new generation.
    ///
    /// An entity in none of them is kept if `is_near_late_zone` holds for its place: a zone there is late, and may have
    /// it. `oldest_synced_generation` is a generation that every viewer has reached; older vacancies can be reused.
    pub fn merge<'a>(
        &mut self,
        snapshots: impl Iterator<Item = &'a Snapshot> + Clone,
        is_near_late_zone: impl Fn(Place) -> bool,
        oldest_synced_generation: Generation,
    ) {
        self.generation += 1;
        self.dirty_cells.clear();
        self.slots_to_reannounce.clear();
        self.speakers.clear();
        self.departures.retain(|_, (left_at, _)| self.generation < *left_at + DEPARTURE_RETENTION_TICKS);
        let mut row_slots = std::mem::take(&mut self.rows.slots);
        let mut best_reports: Vec<Option<ZoneReport<'_>>> = vec![None; self.entities_by_slot.len()];
        let mut consider = |slot: Slot, report: ZoneReport<'a>, min_precedence: Precedence| {
            best_reports.resize(best_reports.len().max(slot.index() + 1), None);
            let best_so_far = &mut best_reports[slot.index()];
            if report.precedence() >= best_so_far.map_or(min_precedence, ZoneReport::precedence) {
                *best_so_far = Some(report);
            }
        };
        for published in snapshots.clone().flat_map(Snapshot::entities) {
            let slot = self.slot_by_id.get(&published.entity.id).copied().unwrap_or_else(|| {
                let slot = self.add(published, oldest_synced_generation);
                row_slots.push(slot);
                slot
            });
            consider(slot, ZoneReport::Full(published), self.get(slot).precedence);
        }
        for marker in snapshots.flat_map(|snapshot| &snapshot.handover_markers) {
            if let Some((slot, tracked)) = self.find(marker.id) {
                consider(slot, ZoneReport::HandoverMarker(marker), tracked.precedence);
            }
        }
        row_slots.retain(|slot| {
            let tracked = &mut self.entities_by_slot[slot.index()];
            // A pet that leaves as its owner arrives in the next zone has only its marker left.
            let owner_precedence = || {
                let owner = self.slot_by_id.get(&tracked.entity.vitals.pet_owner?.entity)?;
                best_reports[owner.index()].map(ZoneReport::precedence)
            };
            let is_current = |report: &ZoneReport<'_>| {
                report.precedence().is_full || Some(report.precedence()) >= owner_precedence()
            };
            match best_reports[slot.index()].filter(is_current) {
                Some(report) => tracked.update(report, self.generation),
                None if is_near_late_zone(tracked.entity.motion.place) => {}
                None => {
                    self.slot_by_id.remove(&tracked.entity.id);
                    if let Some((at_ms, _)) = tracked.entity.events.iter().last() {
                        self.departures.insert(tracked.entity.id, (self.generation, *at_ms));
                    }
                    self.dirty_cells.push(Cell::of(tracked.entity.motion.place));
                    self.free_slots.push_back((self.generation, *slot));
                    return false;
                }
            }
            if self.keeps_motion_history && tracked.moved_at == self.generation {
                tracked.motion_history.truncate(MOTION_HISTORY_LENGTH - 1);
                tracked.motion_history.push_front((self.generation, tracked.motion_before));
            }
            let mut mark_dirty = |motion: Motion| {
                let cell = Cell::of(motion.place);
                if self.dirty_cells.last() != Some(&cell) {
                    self.dirty_cells.push(cell);
                }
            };
            if tracked.moved_at == self.generation {
                mark_dirty(tracked.motion_before);
                mark_dirty(tracked.entity.motion);
            } else if tracked.changed_at == self.generation {
                mark_dirty(tracked.entity.motion);
            }
            if tracked.needs_reannounce_at == self.generation {
                self.slots_to_reannounce.push(*slot);
            }
            if tracked.events_after(self.generation - 1).any(|event| matches!(event, Event::Said(_))) {
                self.speakers.push(*slot);
            }
            true
        });
        self.dirty_cells.sort_unstable();
        self.rows =
            SortedRows::new(row_slots.into_iter().map(|slot| (slot, self.get(slot).entity.motion.place)));
        if self.keeps_motion_history {
            let tracked = self.rows.slots.iter().map(|slot| self.get(*slot));
            self.row_changed_at = tracked.map(|tracked| [tracked.moved_at, tracked.changed_at]).collect();
        }
    }

    fn add(&mut self, published: &SnapshotEntity, oldest_synced_generation: Generation) -> Slot {
        let known_until_ms = self.departures.remove(&published.entity.id).map(|(_, at_ms)| at_ms);
        let tracked = TrackedEntity::new(published, known_until_ms, self.generation);
        let slot = match self.free_slots.front() {
            Some(&(freed_at, slot)) if freed_at <= oldest_synced_generation => {
                self.free_slots.pop_front();
                self.entities_by_slot[slot.index()] = tracked;
                slot
            }
            _ => {
                self.entities_by_slot.push(tracked);
                Slot(self.entities_by_slot.len() as u32 - 1)
            }
        };
        self.slot_by_id.insert(published.entity.id, slot);
        slot
    }
}

impl TrackedEntity {
    /// Events up to `known_until_ms` have been shown before.
    fn new(published: &SnapshotEntity, known_until_ms: Option<u64>, now: Generation) -> Self {
        let SnapshotEntity { entity, private } = published.clone();
        let unseen = entity.events.iter().filter(|(at_ms, _)| Some(*at_ms) > known_until_ms);
        let events = unseen.map(|(_, event)| (now, event.clone())).collect();
        let precedence = ZoneReport::Full(published).precedence();
        Self {
            motion_before: entity.motion,
            moved_at: 0,
            motion_history: VecDeque::new(),
            needs_reannounce_at: 0,
            changed_at: now,
            state_changed_at: [0; EntityChange::STATE_CHANGES.len()],
            gear_changed_at: Values::default(),
            properties_changed_at: Values::default(),
            events,
            precedence,
            entity,
            private,
        }
    }

    /// Calls `emit` with every change since `synced_generation`, except motion.
    pub(super) fn changes_after(
        &self,
        synced_generation: Generation,
        mut emit: impl FnMut(EntityChange<'_>),
    ) {
        if self.changed_at > synced_generation {
            let states = EntityChange::STATE_CHANGES
                .into_iter()
                .zip(self.state_changed_at)
                .filter(|(_, stamp)| *stamp > synced_generation);
            for (change, _) in states {
                emit(change);
            }
            let gear = self.gear_changed_at.iter().filter(|(_, stamp)| **stamp > synced_generation);
            for (slot, _) in gear {
                emit(EntityChange::Gear(slot));
            }
            for (id, _) in self.properties_changed_at.iter().filter(|(_, at)| **at > synced_generation) {
                emit(EntityChange::Property(id));
            }
            for event in self.events_after(synced_generation) {
                emit(EntityChange::Event(event));
            }
        }
    }

    pub(super) fn events_after(&self, synced_generation: Generation) -> impl Iterator<Item = &Event> {
        self.events.iter().filter(move |(at, _)| *at > synced_generation).map(|(_, event)| event)
    }

    fn update(&mut self, report: ZoneReport<'_>, now: Generation) {
        self.precedence = report.precedence();
        while self.events.front().is_some_and(|(at, _)| at + EVENT_RETENTION_TICKS <= now) {
            self.events.pop_front();
        }
        match report {
            ZoneReport::Full(SnapshotEntity { entity, private }) => {
                self.set_motion(entity.motion, now);
                if !differs_only_in_motion(entity, &self.entity) {
                    self.record_changes(entity, now);
                }
                self.entity.clone_from(entity);
                self.private.clone_from(private);
            }
            ZoneReport::HandoverMarker(marker) => {
                self.set_motion(Motion { place: marker.place, ..self.entity.motion }, now);
                if let Some(private) = &mut self.private {
                    private.input_zone = marker.zone;
                }
            }
        }
    }

    fn record_changes(&mut self, new: &Entity, now: Generation) {
        let old = &self.entity;
        for (stamp, change) in self.state_changed_at.iter_mut().zip(EntityChange::STATE_CHANGES) {
            if change.occurred_between(old, new) {
                *stamp = now;
            }
        }
        let [old_worn, new_worn] = [old, new].map(|entity| &entity.info.derived_stats.worn);
        let changed =
            old_worn.keys().chain(new_worn.keys()).filter(|slot| old_worn.get(*slot) != new_worn.get(*slot));
        self.gear_changed_at.extend(changed.map(|slot| (slot.clone(), now)));
        if old.info.derived_stats.gear != new.info.derived_stats.gear || old.is_dead() && !new.is_dead() {
            self.needs_reannounce_at = now;
        }
        if !old.shares_properties_with(new) {
            let ids = [old, new].into_iter().flat_map(|entity| &entity.properties).flat_map(|all| all.keys());
            let changed = ids.filter(|id| old.property(id) != new.property(id));
            self.properties_changed_at.extend(changed.map(|id| (id.clone(), now)));
        }
        self.events.extend(new.events.since(old.events.last()).map(|(_, event)| (now, event.clone())));
        self.changed_at = now;
    }

    fn set_motion(&mut self, motion: Motion, now: Generation) {
        if motion != self.entity.motion {
            self.motion_before = self.entity.motion;
            self.entity.motion = motion;
            self.moved_at = now;
        }
    }
}

/// A quick test that two states of an entity differ at most in motion.
fn differs_only_in_motion(a: &Entity, b: &Entity) -> bool {
    Arc::ptr_eq(&a.info, &b.info)
        && Arc::ptr_eq(&a.vitals, &b.vitals)
        && a.shares_properties_with(b)
        && (a.owner, a.target, a.events.last()) == (b.owner, b.target, b.events.last())
}
