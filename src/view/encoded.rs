//! One generation's changes in one protocol, encoded once for every viewer to copy.

use std::ops::Range;
use std::sync::Arc;

use super::table::{EntityTable, Generation, Slot, TRAIL_LENGTH, Tracked};
use super::viewer::Viewpoint;
use crate::model::{Entity, Event, Motion};

/// A change, other than motion, to an entity that a client already knows.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    Target,
    Owner,
    Look,
    /// The item that the entity wears in this slot.
    Gear(&'a str),
    Vitals,
    /// The entity has died, or come back to life.
    Life,
    /// The entity has started or stopped attacking.
    Stance,
    Event(&'a Event),
}

impl Change<'_> {
    pub(super) const STATES: [Self; 6] =
        [Self::Target, Self::Owner, Self::Look, Self::Vitals, Self::Stance, Self::Life];

    pub(super) fn is_between(self, old: &Entity, new: &Entity) -> bool {
        match self {
            Self::Target => old.target != new.target,
            Self::Owner => old.owner != new.owner,
            Self::Look => {
                !Arc::ptr_eq(&old.info, &new.info) && old.info.derived_stats != new.info.derived_stats
            }
            Self::Vitals => old.vitals != new.vitals,
            Self::Life => old.is_dead() != new.is_dead(),
            Self::Stance => old.vitals.is_attacking != new.vitals.is_attacking,
            Self::Gear(_) | Self::Event(_) => false,
        }
    }
}

/// Turns view changes into one protocol's bytes.
pub trait Encoder {
    /// Whether a client is told of its own entity like any other.
    fn shows_self(&self) -> bool;

    /// Whether a client that is not shown its own entity is still told of this change to it.
    fn echoes(&self, own: &Entity, change: Change<'_>) -> bool;

    /// Whether new gear or a revival can only be shown by removing the entity, and announcing it a tick later.
    fn redraws(&self) -> bool;

    fn enter(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>);

    fn leave(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>);

    /// Encodes the entity's motion as a delta, for a client that knows the motion `before`.
    fn step(&self, slot: Slot, before: &Motion, entity: &Entity, out: &mut Vec<u8>);

    /// Encodes the entity's motion in full, for a client that knows some older motion.
    fn place(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>);

    fn change(&self, slot: Slot, entity: &Entity, change: Change<'_>, out: &mut Vec<u8>);
}

/// Encoded changes. Steps are kept apart so that a protocol can pack them under one header.
#[derive(Default)]
pub struct Changes {
    pub steps: Vec<u8>,
    pub rest: Vec<u8>,
}

impl Changes {
    pub fn clear(&mut self) {
        self.steps.clear();
        self.rest.clear();
    }

    pub fn len(&self) -> usize {
        self.steps.len() + self.rest.len()
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.rest.is_empty()
    }
}

/// The current generation's changes, as bytes for one kind of client.
pub struct Encoded {
    pub(super) encoder: Box<dyn Encoder>,
    generation: Generation,
    /// The changes in the order of the table's rows, so that neighbours' changes are copied in one piece.
    changes: Changes,
    /// Where each row's bytes begin in `steps` and `rest`, and where the last row's end.
    offsets: Vec<(usize, usize)>,
    /// Bytes that are encoded only when some viewer needs them. The ranges below index these, and are empty until
    /// then.
    on_demand: Vec<u8>,
    /// The bytes that announce each entity, by row.
    announced: Vec<Range<usize>>,
    /// The bytes of a delta over several moves, by row and then by how many moves were missed.
    deltas: Vec<[Range<usize>; TRAIL_LENGTH]>,
}

impl Encoded {
    pub fn new(encoder: Box<dyn Encoder>) -> Self {
        Self {
            encoder,
            generation: 0,
            changes: Changes::default(),
            offsets: Vec::new(),
            on_demand: Vec::new(),
            announced: Vec::new(),
            deltas: Vec::new(),
        }
    }

    /// Encodes the table's latest changes, unless that has been done.
    pub(super) fn refresh(&mut self, table: &EntityTable) {
        if self.generation == table.generation() {
            return;
        }
        self.generation = table.generation();
        self.changes.clear();
        self.on_demand.clear();
        self.deltas.clear();
        self.announced.clear();
        self.announced.resize(table.rows.slots.len(), 0..0);
        self.offsets.clear();
        self.offsets.push((0, 0));
        for &slot in &table.rows.slots {
            let tracked = table.get(slot);
            if tracked.moved == self.generation {
                self.encoder.step(slot, &tracked.motion_before, &tracked.entity, &mut self.changes.steps);
            }
            tracked.changes_after(self.generation - 1, |change| {
                self.encoder.change(slot, &tracked.entity, change, &mut self.changes.rest)
            });
            self.offsets.push((self.changes.steps.len(), self.changes.rest.len()));
        }
    }

    /// Copies the changes of `rows`, for a viewer that knows them as of the previous generation.
    pub(super) fn copy(&self, rows: Range<usize>, with_moves: bool, out: &mut Changes) {
        let start = self.offsets[rows.start];
        let end = self.offsets[rows.end];
        if with_moves {
            out.steps.extend_from_slice(&self.changes.steps[start.0..end.0]);
        }
        if start.1 < end.1 {
            out.rest.extend_from_slice(&self.changes.rest[start.1..end.1]);
        }
    }

    /// Encodes the changes of `rows` for a viewer that has fallen behind, or ignores a speaker. Both are rare, so
    /// nothing is shared.
    pub(super) fn catch_up(
        &self,
        table: &EntityTable,
        rows: Range<usize>,
        synced: Generation,
        viewpoint: Viewpoint<'_>,
        out: &mut Changes,
    ) {
        for &slot in &table.rows.slots[rows] {
            let tracked = table.get(slot);
            if tracked.moved > synced && viewpoint.pacing.is_none() {
                self.encoder.place(slot, &tracked.entity, &mut out.rest);
            }
            tracked.changes_after(synced, |change| {
                if !(matches!(change, Change::Event(Event::Said(_))) && viewpoint.ignores(&tracked.entity)) {
                    self.encoder.change(slot, &tracked.entity, change, &mut out.rest);
                }
            });
        }
    }

    /// Appends the motion of a row that has moved after `since`, for a viewer that knows the row as of then.
    pub(super) fn catch_up_motion(
        &mut self,
        table: &EntityTable,
        row: usize,
        since: Generation,
        out: &mut Changes,
    ) {
        let slot = table.rows.slots[row];
        let Tracked { entity, trail, .. } = table.get(slot);
        let missed = trail.iter().take_while(|(replaced, _)| *replaced > since).count();
        // The viewer may have missed more moves than the trail holds.
        if missed == TRAIL_LENGTH {
            return self.encoder.place(slot, entity, &mut out.rest);
        }
        self.deltas.resize(table.rows.slots.len(), Default::default());
        let delta = &mut self.deltas[row][missed];
        if Range::is_empty(delta) {
            let start = self.on_demand.len();
            self.encoder.step(slot, &trail[missed - 1].1, entity, &mut self.on_demand);
            *delta = start..self.on_demand.len();
        }
        out.steps.extend_from_slice(&self.on_demand[delta.clone()]);
    }

    /// Appends the changes to a viewer's own entity, for a client that is not shown that entity.
    pub(super) fn echo(&self, table: &EntityTable, own: Slot, synced: Generation, out: &mut Changes) {
        let tracked = table.get(own);
        tracked.changes_after(synced, |change| {
            if self.encoder.echoes(&tracked.entity, change) {
                self.encoder.change(own, &tracked.entity, change, &mut out.rest);
            }
        });
    }

    /// Appends the bytes that bring a row's entity into view.
    pub(super) fn announce(
        &mut self,
        table: &EntityTable,
        row: usize,
        viewpoint: Viewpoint<'_>,
        out: &mut Changes,
    ) {
        let slot = table.rows.slots[row];
        let tracked = table.get(slot);
        if viewpoint.ignores(&tracked.entity) {
            return self.encoder.enter(slot, &tracked.entity, &mut out.rest);
        }
        if self.announced[row].is_empty() {
            let start = self.on_demand.len();
            self.encoder.enter(slot, &tracked.entity, &mut self.on_demand);
            for event in tracked.events_after(self.generation - 1) {
                self.encoder.change(slot, &tracked.entity, Change::Event(event), &mut self.on_demand);
            }
            self.announced[row] = start..self.on_demand.len();
        }
        out.rest.extend_from_slice(&self.on_demand[self.announced[row].clone()]);
    }
}
