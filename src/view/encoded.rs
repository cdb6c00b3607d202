//! One generation's changes in one protocol, encoded once for every viewer to copy.

use std::ops::Range;
use std::sync::Arc;

use super::table::{EntityTable, Generation, MOTION_HISTORY_LENGTH, Slot, TrackedEntity};
use super::viewer::Viewpoint;
use crate::model::{Entity, Event, Motion};

/// A change, other than motion, to an entity that a client already knows.
#[derive(Clone, Copy)]
pub enum EntityChange<'a> {
    Target,
    OwnerZone,
    /// The player has changed its class.
    Template,
    /// The property with this id has been set or removed.
    Property(&'a str),
    DerivedStats,
    /// The item that the entity wears in this slot.
    Gear(&'a str),
    Vitals,
    /// The entity has died, or come back to life.
    DeathState,
    /// The entity has started or stopped attacking.
    AttackState,
    Event(&'a Event),
}

impl EntityChange<'_> {
    pub(super) const STATE_CHANGES: [Self; 7] = [
        Self::Template,
        Self::Target,
        Self::OwnerZone,
        Self::DerivedStats,
        Self::Vitals,
        Self::AttackState,
        Self::DeathState,
    ];

    pub(super) fn occurred_between(self, old: &Entity, new: &Entity) -> bool {
        match self {
            Self::Target => old.target != new.target,
            Self::Template => {
                !Arc::ptr_eq(&old.info, &new.info) && old.info.archetype.id != new.info.archetype.id
            }
            Self::OwnerZone => old.owner != new.owner,
            Self::DerivedStats => {
                !Arc::ptr_eq(&old.info, &new.info) && old.info.derived_stats != new.info.derived_stats
            }
            Self::Vitals => old.vitals != new.vitals,
            Self::DeathState => old.is_dead() != new.is_dead(),
            Self::AttackState => old.vitals.is_attacking != new.vitals.is_attacking,
            Self::Gear(_) | Self::Property(_) | Self::Event(_) => false,
        }
    }
}

/// Turns view changes into one protocol's bytes.
pub trait ViewEncoder {
    /// Whether a client is told of its own entity like any other.
    fn shows_own_entity(&self) -> bool;

    /// Whether a client that is not shown its own entity is still told of this change to it.
    fn sends_own_change(&self, own_entity: &Entity, change: EntityChange<'_>) -> bool;

    /// Whether new gear or a revival can only be shown by removing the entity, and announcing it a tick later.
    fn needs_reannounce(&self) -> bool;

    fn encode_enter(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>);

    fn encode_leave(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>);

    /// Encodes the entity's motion as a delta, for a client that knows the motion `before`.
    fn encode_motion_delta(&self, slot: Slot, before: &Motion, entity: &Entity, out: &mut Vec<u8>);

    /// Encodes the entity's motion in full, for a client that knows some older motion.
    fn encode_full_motion(&self, slot: Slot, entity: &Entity, out: &mut Vec<u8>);

    fn encode_change(&self, slot: Slot, entity: &Entity, change: EntityChange<'_>, out: &mut Vec<u8>);
}

/// Encoded changes. Motion deltas are kept apart so that a protocol can pack them under one header.
#[derive(Default)]
pub struct EncodedChanges {
    pub motion_deltas: Vec<u8>,
    pub other_changes: Vec<u8>,
}

impl EncodedChanges {
    pub fn clear(&mut self) {
        self.motion_deltas.clear();
        self.other_changes.clear();
    }

    pub fn len(&self) -> usize {
        self.motion_deltas.len() + self.other_changes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.motion_deltas.is_empty() && self.other_changes.is_empty()
    }
}

/// The current generation's changes, as bytes for one kind of client.
pub struct EncodingCache {
    pub(super) encoder: Box<dyn ViewEncoder>,
    generation: Generation,
    /// The changes in the order of the table's rows, so that neighbours' changes are copied in one piece.
    changes: EncodedChanges,
    /// Where each row's bytes begin in `motion_deltas` and `other_changes`, and where the last row's end.
    row_offsets: Vec<(usize, usize)>,
    /// Bytes that are encoded only when some viewer needs them. The ranges below index these, and are empty until
    /// then.
    on_demand_bytes: Vec<u8>,
    /// The bytes that announce each entity, by row.
    announcement_ranges: Vec<Range<usize>>,
    /// The bytes of a delta over several moves, by row and then by how many moves were missed.
    delta_ranges: Vec<[Range<usize>; MOTION_HISTORY_LENGTH]>,
}

impl EncodingCache {
    pub fn new(encoder: Box<dyn ViewEncoder>) -> Self {
        Self {
            encoder,
            generation: 0,
            changes: EncodedChanges::default(),
            row_offsets: Vec::new(),
            on_demand_bytes: Vec::new(),
            announcement_ranges: Vec::new(),
            delta_ranges: Vec::new(),
        }
    }

    /// Encodes the table's latest changes, unless that has been done.
    pub(super) fn encode_if_stale(&mut self, table: &EntityTable) {
        if self.generation == table.generation() {
            return;
        }
        self.generation = table.generation();
        self.changes.clear();
        self.on_demand_bytes.clear();
        self.delta_ranges.clear();
        self.announcement_ranges.clear();
        self.announcement_ranges.resize(table.rows.slots.len(), 0..0);
        self.row_offsets.clear();
        self.row_offsets.push((0, 0));
        for &slot in &table.rows.slots {
            let tracked = table.get(slot);
            if tracked.moved_at == self.generation {
                self.encoder.encode_motion_delta(
                    slot,
                    &tracked.motion_before,
                    &tracked.entity,
                    &mut self.changes.motion_deltas,
                );
            }
            tracked.changes_after(self.generation - 1, |change| {
                self.encoder.encode_change(slot, &tracked.entity, change, &mut self.changes.other_changes)
            });
            self.row_offsets.push((self.changes.motion_deltas.len(), self.changes.other_changes.len()));
        }
    }

    /// Copies the changes of `rows`, for a viewer that knows them as of the previous generation.
    pub(super) fn copy_changes(&self, rows: Range<usize>, with_moves: bool, out: &mut EncodedChanges) {
        let start = self.row_offsets[rows.start];
        let end = self.row_offsets[rows.end];
        if with_moves {
            out.motion_deltas.extend_from_slice(&self.changes.motion_deltas[start.0..end.0]);
        }
        if start.1 < end.1 {
            out.other_changes.extend_from_slice(&self.changes.other_changes[start.1..end.1]);
        }
    }

    /// Encodes the changes of `rows` for a viewer that has fallen behind, or ignores a speaker. Both are rare, so
    /// nothing is shared.
    pub(super) fn write_missed_changes(
        &self,
        table: &EntityTable,
        rows: Range<usize>,
        synced_generation: Generation,
        viewpoint: Viewpoint<'_>,
        out: &mut EncodedChanges,
    ) {
        for &slot in &table.rows.slots[rows] {
            let tracked = table.get(slot);
            if tracked.moved_at > synced_generation && viewpoint.pacing.is_none() {
                self.encoder.encode_full_motion(slot, &tracked.entity, &mut out.other_changes);
            }
            tracked.changes_after(synced_generation, |change| {
                if !(matches!(change, EntityChange::Event(Event::Said(_)))
                    && viewpoint.ignores(&tracked.entity))
                {
                    self.encoder.encode_change(slot, &tracked.entity, change, &mut out.other_changes);
                }
            });
        }
    }

    /// Appends the motion of a row that has moved after `since`, for a viewer that knows the row as of then.
    pub(super) fn write_missed_motion(
        &mut self,
        table: &EntityTable,
        row: usize,
        since: Generation,
        out: &mut EncodedChanges,
    ) {
        let slot = table.rows.slots[row];
        let TrackedEntity { entity, motion_history, .. } = table.get(slot);
        let missed = motion_history.iter().take_while(|(replaced, _)| *replaced > since).count();
        // The viewer may have missed more moves than the motion history holds.
        if missed == MOTION_HISTORY_LENGTH {
            return self.encoder.encode_full_motion(slot, entity, &mut out.other_changes);
        }
        self.delta_ranges.resize(table.rows.slots.len(), Default::default());
        let delta = &mut self.delta_ranges[row][missed];
        if Range::is_empty(delta) {
            let start = self.on_demand_bytes.len();
            self.encoder.encode_motion_delta(
                slot,
                &motion_history[missed - 1].1,
                entity,
                &mut self.on_demand_bytes,
            );
            *delta = start..self.on_demand_bytes.len();
        }
        out.motion_deltas.extend_from_slice(&self.on_demand_bytes[delta.clone()]);
    }

    /// Appends the changes to a viewer's own entity, for a client that is not shown that entity.
    pub(super) fn write_own_changes(
        &self,
        table: &EntityTable,
        own_slot: Slot,
        synced_generation: Generation,
        out: &mut EncodedChanges,
    ) {
        let tracked = table.get(own_slot);
        tracked.changes_after(synced_generation, |change| {
            if self.encoder.sends_own_change(&tracked.entity, change) {
                self.encoder.encode_change(own_slot, &tracked.entity, change, &mut out.other_changes);
            }
        });
    }

    /// Appends the bytes that bring a row's entity into view.
    pub(super) fn write_announcement(
        &mut self,
        table: &EntityTable,
        row: usize,
        viewpoint: Viewpoint<'_>,
        out: &mut EncodedChanges,
    ) {
        let slot = table.rows.slots[row];
        let tracked = table.get(slot);
        if viewpoint.ignores(&tracked.entity) {
            return self.encoder.encode_enter(slot, &tracked.entity, &mut out.other_changes);
        }
        if self.announcement_ranges[row].is_empty() {
            let start = self.on_demand_bytes.len();
            self.encoder.encode_enter(slot, &tracked.entity, &mut self.on_demand_bytes);
            for event in tracked.events_after(self.generation - 1) {
                self.encoder.encode_change(
                    slot,
                    &tracked.entity,
                    EntityChange::Event(event),
                    &mut self.on_demand_bytes,
                );
            }
            self.announcement_ranges[row] = start..self.on_demand_bytes.len();
        }
        out.other_changes.extend_from_slice(&self.on_demand_bytes[self.announcement_ranges[row].clone()]);
    }
}
