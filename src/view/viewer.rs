//! What one client knows, and the comparison that brings it up to date.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use glam::Vec3Swizzles;

use super::encoded::{Changes, Encoded};
use super::table::{Generation, Slot, Table};
use crate::model::{Cell, Place};

/// Where a client looks from, and how far.
#[derive(Clone, Copy)]
pub struct Gaze {
    pub centre: Place,
    pub enter_m: f32,
    pub leave_m: f32,
    pub own: Option<Slot>,
}

#[derive(Default)]
pub struct Viewer {
    known: FixedBitSet,
    /// The set before that, kept only for its memory.
    spare: FixedBitSet,
    /// The generation as of which the client knows them; `None` before the first sync.
    synced: Option<Generation>,
}

impl Viewer {
    pub fn synced(&self) -> Option<Generation> {
        self.synced
    }

    /// Appends what the client must be told for its view to equal the table's, however far behind it is.
    pub fn sync(&mut self, table: &Table, encoded: &mut Encoded, gaze: Gaze, out: &mut Changes) {
        let synced = self.synced.replace(table.generation()).unwrap_or_default();
        encoded.refresh(table);
        self.known.grow(table.slot_count());
        self.spare.grow(table.slot_count());
        self.spare.clear();
        let (known, visible) = (&self.known, &mut self.spare);

        let hidden = gaze.own.filter(|_| !encoded.encoder.shows_self());
        let (centre, enter_m2, leave_m2) =
            (gaze.centre.position.xz(), gaze.enter_m.powi(2), gaze.leave_m.powi(2));
        let mut update = |rows: Range<usize>| match table.generation() - synced {
            _ if rows.is_empty() => {}
            1 => encoded.copy(rows, out),
            _ => encoded.catch_up(table, rows, synced, out),
        };
        let mut entering = Vec::new();
        for span in Cell::spans(&table.cells, gaze.centre, gaze.leave_m) {
            // Rows that stay in view are updated a whole run at a time.
            let mut run_start = span.start;
            for (index, row) in span.clone().zip(&table.rows[span.clone()]) {
                let (slot, distance_m2) = (row.slot.0 as usize, row.point.distance_squared(centre));
                if distance_m2 <= leave_m2 && known.contains(slot) {
                    visible.insert(slot);
                    continue;
                }
                update(run_start..index);
                run_start = index + 1;
                if distance_m2 <= enter_m2 && Some(row.slot) != hidden {
                    visible.insert(slot);
                    entering.push(index);
                }
            }
            update(run_start..span.end);
        }

        // Leavers go first: one of them may be entering again under a new slot.
        for slot in known.difference(visible).map(|slot| Slot(slot as u32)) {
            encoded.encoder.leave(slot, table.get(slot).entity.id, &mut out.rest);
        }
        entering.into_iter().for_each(|row| encoded.announce(table, row, out));
        std::mem::swap(&mut self.known, &mut self.spare);
    }
}
