//! What one client knows, and the comparison that brings it up to date.

use std::iter;
use std::ops::Range;
use std::sync::Arc;

use super::encoded::{Changes, Encoded};
use super::pacing::{Backlog, Pacing, Ranking};
use super::table::{EntityTable, Generation, Slot};
use crate::model::{Cell, Entity, Place};

/// Where a client looks from, and how far.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub centre: Place,
    pub enter_m: f32,
    pub leave_m: f32,
    pub own: Option<Slot>,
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
    known: Vec<Slot>,
    /// The generation as of which the client knows its entities; `None` before the first sync.
    synced: Option<Generation>,
    backlog: Backlog,
    /// The centre and the own slot of the last sync; `None` if the client is still owed something.
    settled: Option<(Place, Option<Slot>)>,
}

/// Scratch space for one comparison. All the viewers of a thread share it, so it is always in the cache.
#[derive(Default)]
pub struct Comparison {
    /// Runs of rows that the client knows and still sees.
    pub(super) staying: Vec<Range<usize>>,
    pub(super) entering: Vec<usize>,
    marks: SlotSet,
    pub(super) ranking: Ranking,
    pub changes: Changes,
}

/// A set of slots that is emptied by incrementing `current`. A bitset for each viewer would grow with the square of
/// the players.
#[derive(Default)]
struct SlotSet {
    by_slot: Vec<u16>,
    current: u16,
}

impl SlotSet {
    fn reset(&mut self, table: &EntityTable, slots: impl Iterator<Item = Slot>) {
        if self.current == u16::MAX {
            *self = Self::default();
        }
        self.current += 1;
        self.by_slot.resize(table.slot_count(), 0);
        // `slots` may be flattened ranges, which `for_each` walks as plain nested loops and `for` does not.
        slots.for_each(|slot| self.by_slot[slot.index()] = self.current);
    }

    fn contains(&self, slot: Slot) -> bool {
        self.by_slot[slot.index()] == self.current
    }
}

impl Viewer {
    pub fn synced(&self) -> Option<Generation> {
        self.synced
    }

    /// Works out what the client must be told for its view to equal the table's, however far behind it is.
    pub fn sync(
        &mut self,
        table: &EntityTable,
        encoded: &mut Encoded,
        viewpoint: Viewpoint<'_>,
        work: &mut Comparison,
    ) {
        let last = self.synced.replace(table.generation());
        let synced = last.unwrap_or_default();
        let is_current = table.generation() - synced == 1;
        work.changes.clear();
        if is_current
            && self.settled == Some((viewpoint.centre, viewpoint.own))
            && table.is_still(viewpoint.centre, viewpoint.leave_m)
        {
            return;
        }
        encoded.refresh(table);
        let hidden = if encoded.encoder.redraws() {
            self.forget_redrawn(table, synced, &mut work.marks)
        } else {
            Vec::new()
        };
        for &slot in &hidden {
            encoded.encoder.leave(slot, &table.get(slot).entity, &mut work.changes.rest);
        }
        self.compare(table, viewpoint, work);

        let Comparison { staying, entering, marks, changes, .. } = work;
        let has_ignored_spoken = !viewpoint.ignored.is_empty()
            && table.speakers.iter().any(|slot| viewpoint.ignores(&table.get(*slot).entity));
        let can_share = is_current && !has_ignored_spoken;
        for rows in staying.iter().cloned() {
            if can_share {
                encoded.copy(rows, viewpoint.pacing.is_none(), changes);
            } else {
                encoded.catch_up(table, rows, synced, viewpoint, changes);
            }
        }
        // Leavers go before newcomers: one of them may be entering again under a new slot.
        if staying.iter().map(Range::len).sum::<usize>() < self.known.len() {
            marks.reset(table, staying.iter().flat_map(|rows| &table.rows.slots[rows.clone()]).copied());
            for slot in self.known.extract_if(.., |slot| !marks.contains(*slot)) {
                encoded.encoder.leave(slot, &table.get(slot).entity, &mut changes.rest);
            }
        }
        let unshown = viewpoint.own.filter(|_| !encoded.encoder.shows_self());
        entering.retain(|row| {
            Some(table.rows.slots[*row]) != unshown && !hidden.contains(&table.rows.slots[*row])
        });
        match viewpoint.pacing {
            Some(pacing) => {
                // A new client has waited for one tick, however old the table is.
                let since = last.unwrap_or(table.generation() - 1);
                self.backlog.serve(pacing, table, encoded, viewpoint, since, work)
            }
            None => {
                for row in entering.iter() {
                    encoded.announce(table, *row, viewpoint, changes);
                }
            }
        }
        self.known.extend(work.entering.iter().map(|row| table.rows.slots[*row]));
        self.settled =
            (hidden.is_empty() && self.backlog.is_empty()).then_some((viewpoint.centre, viewpoint.own));
        if let Some(own) = unshown {
            encoded.echo(table, own, synced, &mut work.changes);
        }
    }

    /// Takes out the known entities that have been redrawn since `synced`.
    fn forget_redrawn(&mut self, table: &EntityTable, synced: Generation, marks: &mut SlotSet) -> Vec<Slot> {
        if table.generation() - synced > 1 {
            self.known.extract_if(.., |slot| table.get(*slot).redrawn > synced).collect()
        } else if table.redrawn.is_empty() {
            Vec::new()
        } else {
            marks.reset(table, table.redrawn.iter().copied());
            self.known.extract_if(.., |slot| marks.contains(*slot)).collect()
        }
    }

    /// The server's innermost loop. Whether a row is in range is a coin toss to the branch predictor, so the
    /// answers are gathered as bits, 64 rows at a time, and only then acted on.
    fn compare(
        &self,
        table: &EntityTable,
        viewpoint: Viewpoint<'_>,
        Comparison { staying, entering, marks, .. }: &mut Comparison,
    ) {
        marks.reset(table, self.known.iter().copied());
        staying.clear();
        entering.clear();
        for span in Cell::spans(&table.rows.cells, viewpoint.centre, viewpoint.leave_m) {
            for rows in span.clone().step_by(64).map(|first| first..span.end.min(first + 64)) {
                let [may_enter, may_stay] =
                    table.rows.within(rows.clone(), viewpoint.centre, [viewpoint.enter_m, viewpoint.leave_m]);
                let is_known = |slot: &Slot| u64::from(marks.contains(*slot));
                let known = table.rows.slots[rows.clone()]
                    .iter()
                    .rev()
                    .fold(0, |bits, slot| bits << 1 | is_known(slot));
                staying.extend(runs(may_stay & known, rows.start));
                entering.extend(runs(may_enter & !known, rows.start).flatten());
            }
        }
    }
}

/// Yields each run of ones in `bits`, whose lowest bit stands for the number `first`.
fn runs(mut bits: u64, first: usize) -> impl Iterator<Item = Range<usize>> {
    iter::from_fn(move || {
        let start = (bits != 0).then(|| bits.trailing_zeros())?;
        let end = start + (bits >> start).trailing_ones();
        bits &= u64::MAX.unbounded_shl(end);
        Some(first + start as usize..first + end as usize)
    })
}
