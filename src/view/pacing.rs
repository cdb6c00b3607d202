//! Holding moves back: those of distant entities, and whatever does not fit in a client's budget.
//!
//! Nothing is queued. A viewer remembers only since when it has left each entity out, so what it sends in the end is
//! the latest motion, and the last move of an entity that has stopped is still owed.

use std::mem;

use glam::Vec3Swizzles;

use super::encoded::Encoded;
use super::table::{Generation, Slot, Table};
use super::viewer::{Comparison, Gaze};

/// However busy a view is otherwise, moves and newcomers get this part of the budget.
const RESERVED_PART: usize = 4;

/// How sparing a world is with its clients' lines.
#[derive(Clone, Copy)]
pub struct Pacing {
    pub full_rate_m: f32,
    pub bytes_per_tick: usize,
}

impl Pacing {
    fn period(self, distance_m: f32) -> Generation {
        match distance_m / self.full_rate_m {
            ..=1.0 => 1,
            ..=2.0 => 2,
            _ => 4,
        }
    }
}

/// The entities whose moves or announcements a client is owed, each with the last generation at which it was not.
#[derive(Default)]
pub struct Backlog(Vec<(Slot, Generation)>);

/// Part of a [`Comparison`].
#[derive(Default)]
pub struct Triage {
    /// One viewer's backlog by slot, and empty between viewers.
    owed_since: Vec<Option<Generation>>,
    due: Vec<Due>,
}

struct Due {
    /// Its distance over its wait, so the nearest go first and none waits for ever. The bits sort as the float does.
    rank: u32,
    row: usize,
    since: Generation,
    is_known: bool,
}

impl Backlog {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the moves and announcements that are due and fit, and leaves only those announced in `work.entering`.
    pub(super) fn serve(
        &mut self,
        pacing: Pacing,
        table: &Table,
        encoded: &mut Encoded,
        gaze: Gaze<'_>,
        synced: Generation,
        work: &mut Comparison,
    ) {
        let Comparison { staying, entering, changes, triage: Triage { owed_since, due }, .. } = work;
        let before = mem::take(&mut self.0);
        self.0.reserve(before.len());
        owed_since.resize(table.slot_count(), None);
        before.iter().for_each(|(slot, since)| owed_since[slot.index()] = Some(*since));

        let known = staying.iter().cloned().flatten().map(|row| (row, true));
        for (row, is_known) in known.chain(entering.drain(..).map(|row| (row, false))) {
            let slot = table.rows.slots[row];
            let (tracked, since) = (table.get(slot), owed_since[slot.index()].unwrap_or(synced));
            if is_known && tracked.moved <= since {
                continue;
            }
            let distance_m = tracked.entity.motion.place.position.xz().distance(gaze.centre.position.xz());
            let waited = table.generation() - since;
            // A swing or a death is shown where it happens.
            if !is_known || waited >= pacing.period(distance_m) || tracked.touched > synced {
                let rank = if gaze.own == Some(slot) { 0.0 } else { (1.0 + distance_m) / waited as f32 };
                due.push(Due { rank: rank.to_bits(), row, since, is_known });
            } else {
                self.0.push((slot, since));
            }
        }
        before.iter().for_each(|(slot, _)| owed_since[slot.index()] = None);

        let full = pacing.bytes_per_tick.max(changes.len() + pacing.bytes_per_tick / RESERVED_PART);
        due.sort_unstable_by_key(|due| (due.rank, due.row));
        for Due { row, since, is_known, .. } in due.drain(..) {
            if changes.len() >= full {
                self.0.push((table.rows.slots[row], since));
            } else if is_known {
                encoded.bring_up(table, row, since, changes);
            } else {
                encoded.announce(table, row, gaze, changes);
                entering.push(row);
            }
        }
    }
}
