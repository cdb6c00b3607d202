//! One generation's changes in one protocol, encoded once for every viewer to copy.

use std::ops::Range;

use super::table::{Generation, Slot, Table, Tracked};
use crate::model::{Entity, EntityId, Event, Motion};

/// Turns view changes into one protocol's bytes.
pub trait Encoder {
    /// Whether a client is told of its own entity like any other.
    fn shows_self(&self) -> bool;

    fn enter(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>);

    fn leave(&self, slot: Slot, id: EntityId, out: &mut Vec<u8>);

    /// The entity's motion, for a client that knows it as `before`.
    fn step(&self, slot: Slot, before: &Motion, entity: &Entity, out: &mut Vec<u8>);

    /// The entity's motion, for a client that knows some older one.
    fn place(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>);

    fn target(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>);

    fn event(&self, slot: Slot, entity: &Entity, event: &Event, out: &mut Vec<u8>);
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

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.rest.is_empty()
    }
}

pub struct Encoded {
    pub(super) encoder: &'static dyn Encoder,
    generation: Generation,
    /// In the order of the table's rows, so that neighbours' changes are copied in one piece.
    changes: Changes,
    /// Where each row's bytes begin in `steps` and `rest`, and where the last row's end.
    offsets: Vec<(usize, usize)>,
    announcements: Vec<u8>,
    /// By row; empty until some viewer needs it.
    announced: Vec<Range<usize>>,
}

impl Encoded {
    pub fn new(encoder: &'static dyn Encoder) -> Self {
        let (changes, offsets, announcements, announced) = Default::default();
        Self { encoder, generation: 0, changes, offsets, announcements, announced }
    }

    /// Encodes the table's latest changes, unless that has been done.
    pub(super) fn refresh(&mut self, table: &Table) {
        if self.generation == table.generation() {
            return;
        }
        self.generation = table.generation();
        self.changes.clear();
        self.announcements.clear();
        self.announced.clear();
        self.announced.resize(table.rows.slots.len(), 0..0);
        self.offsets.clear();
        self.offsets.push((0, 0));
        for &slot in &table.rows.slots {
            let tracked = table.get(slot);
            if tracked.moved == self.generation {
                self.encoder.step(slot, &tracked.motion_before, &tracked.entity, &mut self.changes.steps);
            }
            encode_rest(self.encoder, slot, tracked, self.generation - 1, &mut self.changes.rest);
            self.offsets.push((self.changes.steps.len(), self.changes.rest.len()));
        }
    }

    /// For a viewer that knows these rows as of the generation before.
    pub(super) fn copy(&self, rows: Range<usize>, out: &mut Changes) {
        let (start, end) = (self.offsets[rows.start], self.offsets[rows.end]);
        out.steps.extend_from_slice(&self.changes.steps[start.0..end.0]);
        if start.1 < end.1 {
            out.rest.extend_from_slice(&self.changes.rest[start.1..end.1]);
        }
    }

    /// For a viewer that has fallen behind. That is rare, so nothing is shared.
    pub(super) fn catch_up(&self, table: &Table, rows: Range<usize>, synced: Generation, out: &mut Changes) {
        for &slot in &table.rows.slots[rows] {
            let tracked = table.get(slot);
            if tracked.moved > synced {
                self.encoder.place(slot, &tracked.entity, &mut out.rest);
            }
            encode_rest(self.encoder, slot, tracked, synced, &mut out.rest);
        }
    }

    pub(super) fn announce(&mut self, table: &Table, row: usize, out: &mut Changes) {
        if self.announced[row].is_empty() {
            let (slot, start) = (table.rows.slots[row], self.announcements.len());
            let tracked = table.get(slot);
            self.encoder.enter(slot, &tracked.entity, &mut self.announcements);
            for event in tracked.events_after(self.generation - 1) {
                self.encoder.event(slot, &tracked.entity, event, &mut self.announcements);
            }
            self.announced[row] = start..self.announcements.len();
        }
        out.rest.extend_from_slice(&self.announcements[self.announced[row].clone()]);
    }
}

/// Everything but motion that has changed since `synced`.
fn encode_rest(encoder: &dyn Encoder, slot: Slot, tracked: &Tracked, synced: Generation, out: &mut Vec<u8>) {
    if tracked.retargeted > synced {
        encoder.target(slot, &tracked.entity, out);
    }
    for event in tracked.events_after(synced) {
        encoder.event(slot, &tracked.entity, event, out);
    }
}
