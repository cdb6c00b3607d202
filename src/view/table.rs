//! Every entity that a hub can see, once each, sorted by cell.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::encoded::Change;
use super::rows::Rows;
use crate::model::{
    Cell, Entity, EntityId, Epoch, Event, Marker, Motion, OwnerOnlyState, Place, Snapshot, SnapshotEntity,
    Values,
};

/// How many merges an event is kept for viewers that have fallen behind.
const EVENT_LIFE_TICKS: Generation = 10;

/// How many of an entity's moves a viewer can miss, and still be sent a delta.
pub(super) const TRAIL_LENGTH: usize = 8;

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
    keeps_trails: bool,
    /// The entities by slot. An entity that has gone stays here until its slot is reused.
    slots: Vec<Tracked>,
    /// The slot of each entity. The map is never iterated, so its order cannot affect the output.
    by_id: FxHashMap<EntityId, Slot>,
    /// The slots of entities that have gone, oldest first, each with the generation in which it was vacated.
    vacated: VecDeque<(Generation, Slot)>,
    /// The entities present, sorted by cell.
    pub(super) rows: Rows,
    /// Each row's `moved` and `touched` generations. Empty unless the table keeps trails.
    pub(super) stamps: Vec<[Generation; 2]>,
    /// The cells in which anything came, went or changed in this generation, sorted.
    dirty_cells: Vec<Cell>,
    /// The entities that changed their gear or came back to life in this generation.
    pub(super) redrawn: Vec<Slot>,
    /// The entities that spoke in this generation.
    pub(super) speakers: Vec<Slot>,
}

/// An entity in the table, with the generation in which each part of it last changed.
pub struct Tracked {
    pub entity: Entity,
    pub private: Option<OwnerOnlyState>,
    rank: Rank,
    /// The motion before the one in `entity`.
    pub(super) motion_before: Motion,
    pub(super) moved: Generation,
    /// The entity's last few motions, the newest first, each with the generation that replaced it.
    pub(super) trail: VecDeque<(Generation, Motion)>,
    /// When the entity last changed its gear or came back to life.
    pub(super) redrawn: Generation,
    /// The latest of the stamps below. It is checked first, because usually nothing has changed.
    pub(super) touched: Generation,
    /// When each state last changed, in the order of [`Change::STATES`].
    stamps: [Generation; Change::STATES.len()],
    /// When each gear slot last changed, for the slots that have changed since the entity was first seen.
    gear_stamps: Values<Generation>,
    events: VecDeque<(Generation, Event)>,
}

/// The precedence of a zone's report of an entity. The highest report is used, and never a lower one afterwards.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    epoch: Epoch,
    is_whole: bool,
}

#[derive(Clone, Copy)]
enum Report<'a> {
    Whole(&'a SnapshotEntity),
    Marker(&'a Marker),
}

impl Report<'_> {
    fn rank(self) -> Rank {
        match self {
            Self::Whole(published) => Rank { epoch: published.entity.epoch, is_whole: true },
            Self::Marker(marker) => Rank { epoch: marker.epoch, is_whole: false },
        }
    }
}

impl EntityTable {
    pub fn new(keeps_trails: bool) -> Self {
        Self { keeps_trails, ..Self::default() }
    }

    pub fn generation(&self) -> Generation {
        self.generation
    }

    pub fn find(&self, id: EntityId) -> Option<(Slot, &Tracked)> {
        self.by_id.get(&id).map(|slot| (*slot, self.get(*slot)))
    }

    pub(super) fn get(&self, slot: Slot) -> &Tracked {
        &self.slots[slot.index()]
    }

    pub(super) fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// Whether this generation has changed nothing within `radius_m` of `centre`.
    pub(super) fn is_still(&self, centre: Place, radius_m: f32) -> bool {
        Cell::spans(&self.dirty_cells, centre, radius_m).all(|span| span.is_empty())
    }

    /// Updates the table from the snapshots, as a new generation.
    ///
    /// An entity in none of them is kept if `is_uncertain` of its place: a zone there is late, and may have
    /// it. `all_synced` is a generation that every viewer has reached; older vacancies can be reused.
    pub fn merge<'a>(
        &mut self,
        snapshots: impl Iterator<Item = &'a Snapshot> + Clone,
        is_uncertain: impl Fn(Place) -> bool,
        all_synced: Generation,
    ) {
        self.generation += 1;
        self.dirty_cells.clear();
        self.redrawn.clear();
        self.speakers.clear();
        let mut order = std::mem::take(&mut self.rows.slots);
        let mut best: Vec<Option<Report<'_>>> = vec![None; self.slots.len()];
        let mut consider = |slot: Slot, report: Report<'a>, floor: Rank| {
            best.resize(best.len().max(slot.index() + 1), None);
            let held = &mut best[slot.index()];
            if report.rank() >= held.map_or(floor, Report::rank) {
                *held = Some(report);
            }
        };
        for published in snapshots.clone().flat_map(Snapshot::entities) {
            let slot = self.by_id.get(&published.entity.id).copied().unwrap_or_else(|| {
                let slot = self.add(published, all_synced);
                order.push(slot);
                slot
            });
            consider(slot, Report::Whole(published), self.get(slot).rank);
        }
        for marker in snapshots.flat_map(|snapshot| &snapshot.markers) {
            if let Some((slot, tracked)) = self.find(marker.id) {
                consider(slot, Report::Marker(marker), tracked.rank);
            }
        }
        order.retain(|slot| {
            let tracked = &mut self.slots[slot.index()];
            match best[slot.index()] {
                Some(report) => tracked.update(report, self.generation),
                None if is_uncertain(tracked.entity.motion.place) => {}
                None => {
                    self.by_id.remove(&tracked.entity.id);
                    self.dirty_cells.push(Cell::of(tracked.entity.motion.place));
                    self.vacated.push_back((self.generation, *slot));
                    return false;
                }
            }
            if self.keeps_trails && tracked.moved == self.generation {
                tracked.trail.truncate(TRAIL_LENGTH - 1);
                tracked.trail.push_front((self.generation, tracked.motion_before));
            }
            let mut mark_dirty = |motion: Motion| {
                let cell = Cell::of(motion.place);
                if self.dirty_cells.last() != Some(&cell) {
                    self.dirty_cells.push(cell);
                }
            };
            if tracked.moved == self.generation {
                mark_dirty(tracked.motion_before);
                mark_dirty(tracked.entity.motion);
            } else if tracked.touched == self.generation {
                mark_dirty(tracked.entity.motion);
            }
            if tracked.redrawn == self.generation {
                self.redrawn.push(*slot);
            }
            if tracked.events_after(self.generation - 1).any(|event| matches!(event, Event::Said(_))) {
                self.speakers.push(*slot);
            }
            true
        });
        self.dirty_cells.sort_unstable();
        self.rows = Rows::new(order.into_iter().map(|slot| (slot, self.get(slot).entity.motion.place)));
        if self.keeps_trails {
            let tracked = self.rows.slots.iter().map(|slot| self.get(*slot));
            self.stamps = tracked.map(|tracked| [tracked.moved, tracked.touched]).collect();
        }
    }

    fn add(&mut self, published: &SnapshotEntity, all_synced: Generation) -> Slot {
        let tracked = Tracked::new(published, self.generation);
        let slot = match self.vacated.front() {
            Some(&(vacated, slot)) if vacated <= all_synced => {
                self.vacated.pop_front();
                self.slots[slot.index()] = tracked;
                slot
            }
            _ => {
                self.slots.push(tracked);
                Slot(self.slots.len() as u32 - 1)
            }
        };
        self.by_id.insert(published.entity.id, slot);
        slot
    }
}

impl Tracked {
    fn new(published: &SnapshotEntity, now: Generation) -> Self {
        let SnapshotEntity { entity, private } = published.clone();
        let events = entity.events.iter().map(|(_, event)| (now, event.clone())).collect();
        let rank = Report::Whole(published).rank();
        Self {
            motion_before: entity.motion,
            moved: 0,
            trail: VecDeque::new(),
            redrawn: 0,
            touched: now,
            stamps: [0; Change::STATES.len()],
            gear_stamps: Values::default(),
            events,
            rank,
            entity,
            private,
        }
    }

    /// Calls `emit` with every change since `synced`, except motion.
    pub(super) fn changes_after(&self, synced: Generation, mut emit: impl FnMut(Change<'_>)) {
        if self.touched > synced {
            let states = Change::STATES.into_iter().zip(self.stamps).filter(|(_, stamp)| *stamp > synced);
            for (change, _) in states {
                emit(change);
            }
            let gear = self.gear_stamps.iter().filter(|(_, stamp)| **stamp > synced);
            for (slot, _) in gear {
                emit(Change::Gear(slot));
            }
            for event in self.events_after(synced) {
                emit(Change::Event(event));
            }
        }
    }

    pub(super) fn events_after(&self, synced: Generation) -> impl Iterator<Item = &Event> {
        self.events.iter().filter(move |(at, _)| *at > synced).map(|(_, event)| event)
    }

    fn update(&mut self, report: Report<'_>, now: Generation) {
        self.rank = report.rank();
        while self.events.front().is_some_and(|(at, _)| at + EVENT_LIFE_TICKS <= now) {
            self.events.pop_front();
        }
        match report {
            Report::Whole(SnapshotEntity { entity, private }) => {
                self.set_motion(entity.motion, now);
                if !is_alike(entity, &self.entity) {
                    self.stamp(entity, now);
                }
                self.entity.clone_from(entity);
                self.private.clone_from(private);
            }
            Report::Marker(marker) => {
                self.set_motion(Motion { place: marker.place, ..self.entity.motion }, now);
                if let Some(private) = &mut self.private {
                    private.input_zone = marker.zone;
                }
            }
        }
    }

    fn stamp(&mut self, new: &Entity, now: Generation) {
        let old = &self.entity;
        for (stamp, change) in self.stamps.iter_mut().zip(Change::STATES) {
            if change.is_between(old, new) {
                *stamp = now;
            }
        }
        let [was, is] = [old, new].map(|entity| &entity.info.derived_stats.worn);
        let changed = was.keys().chain(is.keys()).filter(|slot| was.get(*slot) != is.get(*slot));
        self.gear_stamps.extend(changed.map(|slot| (slot.clone(), now)));
        if old.info.derived_stats.gear != new.info.derived_stats.gear || old.is_dead() && !new.is_dead() {
            self.redrawn = now;
        }
        self.events.extend(new.events.since(old.events.last()).map(|(_, event)| (now, event.clone())));
        self.touched = now;
    }

    fn set_motion(&mut self, motion: Motion, now: Generation) {
        if motion != self.entity.motion {
            self.motion_before = self.entity.motion;
            self.entity.motion = motion;
            self.moved = now;
        }
    }
}

/// A quick test that two states of an entity differ at most in motion.
fn is_alike(a: &Entity, b: &Entity) -> bool {
    Arc::ptr_eq(&a.info, &b.info)
        && Arc::ptr_eq(&a.vitals, &b.vitals)
        && (a.owner, a.target, a.events.last()) == (b.owner, b.target, b.events.last())
}
