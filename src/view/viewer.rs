//! What one client knows, and the diff that brings it up to date.

use std::iter;
use std::ops::Range;
use std::sync::Arc;

use super::encoded::{EncodedChanges, EncodingCache};
use super::pacing::{Backlog, Pacing, UpdateRanking};
use super::table::{EntityTable, Generation, Slot};
use crate::model::{Cell, Entity, Place};

/// Where a client looks from, and how far.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub centre: Place,
    pub enter_radius_m: f32,
    pub leave_radius_m: f32,
    pub own_slot: Option<Slot>,
    /// `None` if the client is told of every move at once.
    pub pacing: Option<Pacing>,
    /// The names of the players whom the client ignores.
    pub ignored: &'a [Arc<str>],
}

impl Viewpoint<'_> {
    pub fn ignores(&self, entity: &Entity) -> bool {
        !self.ignored.is_empty() && entity.is_player() && self.ignored.contains(&entity.info.name)
    }
}

/// The entities that one client knows.
#[derive(Default)]
pub struct Viewer {
    known_slots: Vec<Slot>,
    /// The generation as of which the client knows its entities; `None` before the first sync.
    synced_generation: Option<Generation>,
    backlog: Backlog,
    /// The slot under which the client's own entity was last announced, and when.
    own_announcement: Option<(Slot, Generation)>,
    /// The centre and the own slot of the last sync; `None` if the client is still owed something.
    settled_viewpoint: Option<(Place, Option<Slot>)>,
}

/// Scratch space for the diff of one view. All the viewers of a thread share it, so it is always in the cache.
#[derive(Default)]
pub struct ViewDiff {
    /// Runs of rows that the client knows and still sees.
    pub(super) staying_rows: Vec<Range<usize>>,
    pub(super) entering_rows: Vec<usize>,
    marked_slots: SlotSet,
    pub(super) ranking: UpdateRanking,
    pub changes: EncodedChanges,
}

/// A set of slots that is emptied by incrementing `current_mark`. A bitset for each viewer would grow with the square of
/// the players.
#[derive(Default)]
struct SlotSet {
    by_slot: Vec<u16>,
    current_mark: u16,
}

impl SlotSet {
    fn reset(&mut self, table: &EntityTable, slots: impl Iterator<Item = Slot>) {
        if self.current_mark == u16::MAX {
            *self = Self::default();
        }
        self.current_mark += 1;
        self.by_slot.resize(table.slot_count(), 0);
        // `slots` may be flattened ranges, which `for_each` walks as plain nested loops and `for` does not.
        slots.for_each(|slot| self.by_slot[slot.index()] = self.current_mark);
    }

    fn contains(&self, slot: Slot) -> bool {
        self.by_slot[slot.index()] == self.current_mark
    }
}

impl Viewer {
    pub fn synced_generation(&self) -> Option<Generation> {
        self.synced_generation
    }

    /// When the client's own entity was announced; `None` if it has not been under this slot.
    pub fn own_announced_at(&self, own_slot: Slot) -> Option<Generation> {
        self.own_announcement.filter(|(slot, _)| *slot == own_slot).map(|(_, generation)| generation)
    }

    /// Works out what the client must be told for its view to equal the table's, however far behind it is.
    pub fn sync(
        &mut self,
        table: &EntityTable,
        cache: &mut EncodingCache,
        viewpoint: Viewpoint<'_>,
        view_diff: &mut ViewDiff,
    ) {
        let last_synced = self.synced_generation.replace(table.generation());
        let synced_generation = last_synced.unwrap_or_default();
        let is_current = table.generation() - synced_generation == 1;
        view_diff.changes.clear();
        if is_current
            && self.settled_viewpoint == Some((viewpoint.centre, viewpoint.own_slot))
            && table.is_unchanged_near(viewpoint.centre, viewpoint.leave_radius_m)
        {
            return;
        }
        cache.encode_if_stale(table);
        let to_reannounce = if cache.encoder.needs_reannounce() {
            self.take_slots_to_reannounce(table, synced_generation, &mut view_diff.marked_slots)
        } else {
            Vec::new()
        };
        for &slot in &to_reannounce {
            cache.encoder.encode_leave(slot, &table.get(slot).entity, &mut view_diff.changes.other_changes);
        }
        self.find_staying_and_entering(table, viewpoint, view_diff);

        let ViewDiff { staying_rows, entering_rows, marked_slots, changes, .. } = view_diff;
        let has_ignored_spoken = !viewpoint.ignored.is_empty()
            && table.speakers.iter().any(|slot| viewpoint.ignores(&table.get(*slot).entity));
        let can_share = is_current && !has_ignored_spoken;
        for rows in staying_rows.iter().cloned() {
            if can_share {
                cache.copy_changes(rows, viewpoint.pacing.is_none(), changes);
            } else {
                cache.write_missed_changes(table, rows, synced_generation, viewpoint, changes);
            }
        }
        // Leavers go before newcomers: one of them may be entering again under a new slot.
        if staying_rows.iter().map(Range::len).sum::<usize>() < self.known_slots.len() {
            marked_slots
                .reset(table, staying_rows.iter().flat_map(|rows| &table.rows.slots[rows.clone()]).copied());
            for slot in self.known_slots.extract_if(.., |slot| !marked_slots.contains(*slot)) {
                cache.encoder.encode_leave(slot, &table.get(slot).entity, &mut changes.other_changes);
            }
        }
        let hidden_own_slot = viewpoint.own_slot.filter(|_| !cache.encoder.shows_own_entity());
        entering_rows.retain(|row| {
            Some(table.rows.slots[*row]) != hidden_own_slot
                && !to_reannounce.contains(&table.rows.slots[*row])
        });
        match viewpoint.pacing {
            Some(pacing) => {
                // A new client has waited for one tick, however old the table is.
                let since = last_synced.unwrap_or(table.generation() - 1);
                self.backlog.write_due_updates(pacing, table, cache, viewpoint, since, view_diff)
            }
            None => {
                for row in entering_rows.iter() {
                    cache.write_announcement(table, *row, viewpoint, changes);
                }
            }
        }
        let known_before = self.known_slots.len();
        self.known_slots.extend(view_diff.entering_rows.iter().map(|row| table.rows.slots[*row]));
        if let Some(own_slot) =
            viewpoint.own_slot.filter(|slot| self.known_slots[known_before..].contains(slot))
        {
            self.own_announcement = Some((own_slot, table.generation()));
        }
        self.settled_viewpoint = (to_reannounce.is_empty() && self.backlog.is_empty())
            .then_some((viewpoint.centre, viewpoint.own_slot));
        if let Some(own_slot) = hidden_own_slot {
            cache.write_own_changes(table, own_slot, synced_generation, &mut view_diff.changes);
        }
    }

    /// Takes out the known entities that have changed their gear or come back to life since `synced_generation`.
    fn take_slots_to_reannounce(
        &mut self,
        table: &EntityTable,
        synced_generation: Generation,
        marked_slots: &mut SlotSet,
    ) -> Vec<Slot> {
        if table.generation() - synced_generation > 1 {
            self.known_slots
                .extract_if(.., |slot| table.get(*slot).needs_reannounce_at > synced_generation)
                .collect()
        } else if table.slots_to_reannounce.is_empty() {
            Vec::new()
        } else {
            marked_slots.reset(table, table.slots_to_reannounce.iter().copied());
            self.known_slots.extract_if(.., |slot| marked_slots.contains(*slot)).collect()
        }
    }

    /// The server's innermost loop. Whether a row is in range is a coin toss to the branch predictor, so the
    /// answers are gathered as bits, 64 rows at a time, and only then acted on.
    fn find_staying_and_entering(
        &self,
        table: &EntityTable,
        viewpoint: Viewpoint<'_>,
        ViewDiff { staying_rows, entering_rows, marked_slots, .. }: &mut ViewDiff,
    ) {
        marked_slots.reset(table, self.known_slots.iter().copied());
        staying_rows.clear();
        entering_rows.clear();
        for span in Cell::spans(&table.rows.cells, viewpoint.centre, viewpoint.leave_radius_m) {
            for rows in span.clone().step_by(64).map(|first| first..span.end.min(first + 64)) {
                let [may_enter, may_stay] = table.rows.within_radii(
                    rows.clone(),
                    viewpoint.centre,
                    [viewpoint.enter_radius_m, viewpoint.leave_radius_m],
                );
                let is_known = |slot: &Slot| u64::from(marked_slots.contains(*slot));
                let known = table.rows.slots[rows.clone()]
                    .iter()
                    .rev()
                    .fold(0, |bits, slot| bits << 1 | is_known(slot));
                staying_rows.extend(runs_of_ones(may_stay & known, rows.start));
                entering_rows.extend(runs_of_ones(may_enter & !known, rows.start).flatten());
            }
        }
    }
}

/// Yields each run of ones in `bits`, whose lowest bit stands for the number `first`.
fn runs_of_ones(mut bits: u64, first: usize) -> impl Iterator<Item = Range<usize>> {
    iter::from_fn(move || {
        let start = (bits != 0).then(|| bits.trailing_zeros())?;
        let end = start + (bits >> start).trailing_ones();
        bits &= u64::MAX.unbounded_shl(end);
        Some(first + start as usize..first + end as usize)
    })
}
