//! Delays the moves of distant entities, and any moves that do not fit in a client's bandwidth budget.
//!
//! Nothing is queued. A viewer remembers only since when it has left each entity out, so what it sends in the end is
//! the latest motion, and the last move of an entity that has stopped is still owed.

use std::mem;

use glam::Vec3Swizzles;

use super::encoded::Encoded;
use super::table::{EntityTable, Generation, Slot};
use super::viewer::{Comparison, Viewpoint};

/// Moves and announcements get at least the budget divided by this, however busy a view is otherwise.
const RESERVED_PART: usize = 4;
/// The usual size of an encoded move. It only decides how many moves are worth sorting at a time.
const USUAL_BYTES: usize = 4;

/// A world's limits on the bandwidth of each client's view.
#[derive(Clone, Copy)]
pub struct Pacing {
    pub full_rate_m: f32,
    pub bytes_per_tick: usize,
}

impl Pacing {
    /// The generations between two moves that are sent for an entity at this distance.
    fn period(self, distance_m: f32) -> Generation {
        match distance_m / self.full_rate_m {
            ..=1.0 => 1,
            ..=2.0 => 2,
            _ => 4,
        }
    }
}

/// The entities whose moves or announcements a client is owed, each with the last generation at which nothing was
/// owed.
#[derive(Default)]
pub struct Backlog(Vec<(Slot, Generation)>);

/// Scratch space for ranking the moves that are due. It is part of a [`Comparison`].
#[derive(Default)]
pub struct Ranking {
    /// One viewer's backlog by slot, and empty between viewers.
    owed_since: Vec<Option<Generation>>,
    due: Vec<Due>,
    /// For each of `due`, its rank above its index. Bare numbers sort several times faster.
    order: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Due {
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
        table: &EntityTable,
        encoded: &mut Encoded,
        viewpoint: Viewpoint<'_>,
        synced: Generation,
        work: &mut Comparison,
    ) {
        let Comparison { staying, entering, changes, ranking, .. } = work;
        let known = staying.iter().cloned().flatten().map(|row| (row, true));
        let rows = known.chain(entering.drain(..).map(|row| (row, false)));
        self.find_due(rows, pacing, table, viewpoint, synced, ranking);

        let full = pacing.bytes_per_tick.max(changes.len() + pacing.bytes_per_tick / RESERVED_PART);
        let due = |key: u64| ranking.due[key as u32 as usize];
        let mut order = &mut ranking.order[..];
        let mut sorted = 0;
        while changes.len() < full && !order.is_empty() {
            // In a crowd most will not fit, and need no order.
            if sorted == 0 {
                sorted = order.len().min((full - changes.len()).div_ceil(USUAL_BYTES));
                order.select_nth_unstable(sorted - 1).0.sort_unstable();
            }
            let Due { row, since, is_known } = due(order[0]);
            order = &mut order[1..];
            sorted -= 1;
            if is_known {
                encoded.catch_up_motion(table, row, since, changes);
            } else {
                encoded.announce(table, row, viewpoint, changes);
                entering.push(row);
            }
        }
        self.0.extend(order.iter().map(|key| due(*key)).map(|due| (table.rows.slots[due.row], due.since)));
    }

    /// Ranks the `rows` that are due, and keeps the other owed rows in the backlog. Each row comes with whether the
    /// client knows it.
    fn find_due(
        &mut self,
        rows: impl Iterator<Item = (usize, bool)>,
        pacing: Pacing,
        table: &EntityTable,
        viewpoint: Viewpoint<'_>,
        synced: Generation,
        Ranking { owed_since, due, order }: &mut Ranking,
    ) {
        let before = mem::take(&mut self.0);
        self.0.reserve(before.len());
        due.clear();
        order.clear();
        owed_since.resize(table.slot_count(), None);
        for (slot, since) in &before {
            owed_since[slot.index()] = Some(*since);
        }
        // `rows` chains flattened ranges, which `for_each` walks as plain nested loops and `for` does not.
        rows.for_each(|(row, is_known)| {
            let slot = table.rows.slots[row];
            let [moved, touched] = table.stamps[row];
            let since = owed_since[slot.index()].unwrap_or(synced);
            if is_known && moved <= since {
                return;
            }
            let distance_m = table.rows.position(row).distance(viewpoint.centre.position.xz());
            let waited = table.generation() - since;
            // A swing or a death is shown where it happens.
            if !is_known || waited >= pacing.period(distance_m) || touched > synced {
                // The nearest entities go first, and none waits for ever. The bits sort as the float does.
                let rank = if viewpoint.own == Some(slot) { 0.0 } else { (1.0 + distance_m) / waited as f32 };
                order.push(u64::from(rank.to_bits()) << 32 | due.len() as u64);
                due.push(Due { row, since, is_known });
            } else {
                self.0.push((slot, since));
            }
        });
        for (slot, _) in &before {
            owed_since[slot.index()] = None;
        }
    }
}
