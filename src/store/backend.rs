//! What the store needs of a database: ordered keys to read, and atomic commits.

use std::collections::BTreeMap;
use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::sync::Arc;

use super::{StoreError, StoreResult};

/// Keys with their new values; `None` deletes.
pub type WriteBatch = BTreeMap<Vec<u8>, Option<Vec<u8>>>;
/// A callback that a scan gives each key and value. An error ends the scan.
pub type ScanVisitor<'a> = dyn FnMut(&[u8], &[u8]) -> StoreResult + 'a;
/// A copy of every record at one moment.
pub type Records = BTreeMap<Vec<u8>, Vec<u8>>;

/// Every record at one moment, a page at a time and in ascending order. Commits go on while the pages are read.
pub type RecordPages = Box<dyn Iterator<Item = Result<Records, StoreError>> + Send>;

/// Reads every page into memory.
pub fn collect_pages(pages: RecordPages) -> Result<Records, StoreError> {
    let mut records = Records::new();
    for page in pages {
        records.extend(page?);
    }
    Ok(records)
}

pub fn single_page(records: Records) -> RecordPages {
    Box::new(std::iter::once(Ok(records)))
}

/// A database that records can be read from.
pub trait RecordSource: Send {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError>;

    /// Visits the keys that `scan` selects, in its direction.
    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut ScanVisitor<'_>) -> StoreResult;

    /// Visits every key that begins with `prefix`, in ascending order.
    fn scan(&self, prefix: &[u8], visit: &mut ScanVisitor<'_>) -> StoreResult {
        self.scan_keys(KeyScan::of_prefix(prefix), visit)
    }
}

/// A database that can also be written.
pub trait Backend: RecordSource {
    /// How much memory the cache in front of this backend may take.
    const CACHE_BYTES: usize = 0;

    /// Returns a reader for another thread. The reader sees commits as they are made, so two reads need not agree.
    fn reader(&self) -> Box<dyn RecordSource>;

    /// Begins a copy of every record as of the last commit.
    fn snapshot(&self) -> Result<RecordPages, StoreError>;

    /// Applies all of the writes or none, and returns once they would survive a power cut.
    fn commit(&mut self, writes: WriteBatch) -> StoreResult;
}

/// The order in which a scan visits keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Ascending,
    Descending,
}

impl Direction {
    /// Whether a scan in this direction reaches `key` before `other`.
    pub fn is_before(self, key: &[u8], other: &[u8]) -> bool {
        match self {
            Self::Ascending => key < other,
            Self::Descending => key > other,
        }
    }
}

/// A selection of keys to visit.
#[derive(Clone, Copy, Debug)]
pub struct KeyScan<'a> {
    /// What every key begins with.
    pub prefix: &'a [u8],
    /// The whole key to begin at, which need not exist. Keys that come before it in `direction` are skipped.
    pub start: Option<&'a [u8]>,
    /// The most keys to visit.
    pub limit: usize,
    pub direction: Direction,
}

impl<'a> KeyScan<'a> {
    /// Selects every key that begins with `prefix`, in ascending order.
    pub fn of_prefix(prefix: &'a [u8]) -> Self {
        Self { prefix, start: None, limit: usize::MAX, direction: Direction::Ascending }
    }

    /// Whether `key` is at or past the scan's start.
    pub fn is_at_or_past_start(&self, key: &[u8]) -> bool {
        self.start.is_none_or(|start| !self.direction.is_before(key, start))
    }

    /// Returns the lowest key that is selected, and the lowest key above the selection if there is any.
    /// The first is never above the second.
    pub fn bounds(&self) -> (Vec<u8>, Option<Vec<u8>>) {
        let mut low = self.prefix.to_vec();
        let mut high = end_of_prefix(self.prefix);
        match (self.start, self.direction) {
            (Some(start), Direction::Ascending) => low = low.max(start.to_vec()),
            (Some(start), Direction::Descending) => {
                let above_start = [start, &[0]].concat();
                high = high.into_iter().chain([above_start]).min();
            }
            (None, _) => {}
        }
        if let Some(high) = high.as_ref().filter(|high| **high < low) {
            low.clone_from(high);
        }
        (low, high)
    }

    /// Returns [`Self::bounds`] in the form that ordered maps take.
    pub fn range(&self) -> (Bound<Vec<u8>>, Bound<Vec<u8>>) {
        let (low, high) = self.bounds();
        (Included(low), high.map_or(Unbounded, Excluded))
    }

    /// Applies the direction and the limit to the entries within the bounds, which are given in ascending order.
    pub fn order_and_limit<I: DoubleEndedIterator>(
        &self,
        mut entries: I,
    ) -> impl Iterator<Item = I::Item> + use<I> {
        let direction = self.direction;
        let next = move || match direction {
            Direction::Ascending => entries.next(),
            Direction::Descending => entries.next_back(),
        };
        std::iter::from_fn(next).take(self.limit)
    }
}

/// Returns the lowest key above all that begin with `prefix`, if there is any.
fn end_of_prefix(prefix: &[u8]) -> Option<Vec<u8>> {
    let last = prefix.iter().rposition(|byte| *byte < u8::MAX)?;
    Some([&prefix[..last], &[prefix[last] + 1]].concat())
}

impl RecordSource for Box<dyn RecordSource> {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        (**self).get(key)
    }

    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut ScanVisitor<'_>) -> StoreResult {
        (**self).scan_keys(scan, visit)
    }
}

impl RecordSource for Arc<Records> {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        RecordSource::get(&**self, key)
    }

    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut ScanVisitor<'_>) -> StoreResult {
        (**self).scan_keys(scan, visit)
    }
}

impl RecordSource for Records {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(BTreeMap::get(self, key).cloned())
    }

    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut ScanVisitor<'_>) -> StoreResult {
        for (key, value) in scan.order_and_limit(self.range(scan.range())) {
            visit(key, value)?;
        }
        Ok(())
    }
}

/// Lets a restore change a backup's records before it writes them.
impl Backend for Records {
    fn reader(&self) -> Box<dyn RecordSource> {
        Box::new(self.clone())
    }

    fn snapshot(&self) -> Result<RecordPages, StoreError> {
        Ok(single_page(self.clone()))
    }

    fn commit(&mut self, writes: WriteBatch) -> StoreResult {
        for (key, value) in writes {
            match value {
                Some(value) => self.insert(key, value),
                None => self.remove(&key),
            };
        }
        Ok(())
    }
}
