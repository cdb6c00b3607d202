//! Delays the moves of distant entities, and any moves that do not fit in a client's bandwidth budget.
//!
//! Nothing is queued. A viewer remembers only since when it has left each entity out, so what it sends in the end is
//! the latest motion, and the last move of an entity that has stopped is still owed.

use std::mem;

use glam::Vec3Swizzles;

use super::encoded::EncodingCache;
use super::table::{EntityTable, Generation, Slot};
use super::viewer::{ViewDiff, Viewpoint};

/// Moves and announcements get at least the budget divided by this, however busy a view is otherwise.
const MIN_BUDGET_DIVISOR: usize = 4;
/// The usual size of an encoded move. It only decides how many moves are worth sorting at a time.
const TYPICAL_MOVE_BYTES: usize = 4;

/// A world's limits on the bandwidth of each client's view.
#[derive(Clone, Copy)]
pub struct Pacing {
    pub full_rate_m: f32,
    pub bytes_per_tick: usize,
}

impl Pacing {
    /// The generations between two moves that are sent for an entity at this distance.
    fn send_interval(self, distance_m: f32) -> Generation {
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

/// Scratch space for ranking the moves that are due. It is part of a [`ViewDiff`].
#[derive(Default)]
pub struct UpdateRanking {
    /// One viewer's backlog by slot, and empty between viewers.
    owed_since: Vec<Option<Generation>>,
    due_updates: Vec<DueUpdate>,
    /// For each of `due_updates`, its rank above its index. Bare numbers sort several times faster.
    sort_keys: Vec<u64>,
}

#[derive(Clone, Copy)]
struct DueUpdate {
    row: usize,
    since: Generation,
    is_known: bool,
}

impl Backlog {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the moves and announcements that are due and fit, and leaves only those announced in `view_diff.entering_rows`.
    pub(super) fn write_due_updates(
        &mut self,
        pacing: Pacing,
        table: &EntityTable,
        cache: &mut EncodingCache,
        viewpoint: Viewpoint<'_>,
        synced_generation: Generation,
        view_diff: &mut ViewDiff,
    ) {
        let ViewDiff { staying_rows, entering_rows, changes, ranking, .. } = view_diff;
        let known = staying_rows.iter().cloned().flatten().map(|row| (row, true));
        let rows = known.chain(entering_rows.drain(..).map(|row| (row, false)));
        self.rank_due_updates(rows, pacing, table, viewpoint, synced_generation, ranking);

        let byte_limit =
            pacing.bytes_per_tick.max(changes.len() + pacing.bytes_per_tick / MIN_BUDGET_DIVISOR);
        let update_of = |key: u64| ranking.due_updates[key as u32 as usize];
        let mut sort_keys = &mut ranking.sort_keys[..];
        let mut sorted_count = 0;
        while changes.len() < byte_limit && !sort_keys.is_empty() {
            // In a crowd most will not fit, and need no order.
            if sorted_count == 0 {
                sorted_count = sort_keys.len().min((byte_limit - changes.len()).div_ceil(TYPICAL_MOVE_BYTES));
                sort_keys.select_nth_unstable(sorted_count - 1).0.sort_unstable();
            }
            let DueUpdate { row, since, is_known } = update_of(sort_keys[0]);
            sort_keys = &mut sort_keys[1..];
            sorted_count -= 1;
            if is_known {
                cache.write_missed_motion(table, row, since, changes);
            } else {
                cache.write_announcement(table, row, viewpoint, changes);
                entering_rows.push(row);
            }
        }
        self.0.extend(
            sort_keys.iter().map(|key| update_of(*key)).map(|due| (table.rows.slots[due.row], due.since)),
        );
    }

    /// Ranks the `rows` that are due, and keeps the other owed rows in the backlog. Each row comes with whether the
    /// client knows it.
    fn rank_due_updates(
        &mut self,
        rows: impl Iterator<Item = (usize, bool)>,
        pacing: Pacing,
        table: &EntityTable,
        viewpoint: Viewpoint<'_>,
        synced_generation: Generation,
        UpdateRanking { owed_since, due_updates, sort_keys }: &mut UpdateRanking,
    ) {
        let previous_backlog = mem::take(&mut self.0);
        self.0.reserve(previous_backlog.len());
        due_updates.clear();
        sort_keys.clear();
        owed_since.resize(table.slot_count(), None);
        for (slot, since) in &previous_backlog {
            owed_since[slot.index()] = Some(*since);
        }
        // `rows` chains flattened ranges, which `for_each` walks as plain nested loops and `for` does not.
        rows.for_each(|(row, is_known)| {
            let slot = table.rows.slots[row];
            let [moved_at, changed_at] = table.row_changed_at[row];
            let since = owed_since[slot.index()].unwrap_or(synced_generation);
            if is_known && moved_at <= since {
                return;
            }
            let distance_m = table.rows.position(row).distance(viewpoint.centre.position.xz());
            let waited_ticks = table.generation() - since;
            // A swing or a death is shown where it happens.
            if !is_known || waited_ticks >= pacing.send_interval(distance_m) || changed_at > synced_generation
            {
                // The nearest entities go first, and none waits for ever. The bits sort as the float does.
                let rank = if viewpoint.own_slot == Some(slot) {
                    0.0
                } else {
                    (1.0 + distance_m) / waited_ticks as f32
                };
                sort_keys.push(u64::from(rank.to_bits()) << 32 | due_updates.len() as u64);
                due_updates.push(DueUpdate { row, since, is_known });
            } else {
                self.0.push((slot, since));
            }
        });
        for (slot, _) in &previous_backlog {
            owed_since[slot.index()] = None;
        }
    }
}
