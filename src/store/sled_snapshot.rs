//! Snapshots for sled, which has none. The writer keeps the old value of any key that it changes before a snapshot has
//! read it.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::backend::{KeyScan, RecordPages, RecordSource, Records, WriteBatch};
use super::{StoreError, StoreResult};

const RECORDS_PER_PAGE: usize = 256;

/// The snapshots that are being read.
#[derive(Default)]
pub struct OpenSnapshots(Mutex<Vec<Weak<Mutex<Progress>>>>);

#[derive(Default)]
struct Progress {
    /// Every key below this one has been read.
    next_key: Vec<u8>,
    /// The values at the snapshot's moment of the unread keys that have changed since.
    old_values: WriteBatch,
}

impl OpenSnapshots {
    /// Begins a snapshot. No commit may be under way.
    pub fn begin(&self, source: impl RecordSource + 'static) -> RecordPages {
        let progress = Arc::<Mutex<Progress>>::default();
        lock(&self.0).push(Arc::downgrade(&progress));
        Box::new(Snapshot { source, progress, has_ended: false })
    }

    /// Keeps the values that `writes` will replace. It must be called before any of the writes is applied.
    pub fn keep_old_values(&self, source: &impl RecordSource, writes: &WriteBatch) -> StoreResult {
        let mut snapshots = lock(&self.0);
        snapshots.retain(|snapshot| snapshot.strong_count() > 0);
        for progress in snapshots.iter().filter_map(Weak::upgrade) {
            let Progress { next_key, old_values } = &mut *lock(&progress);
            for key in writes.keys().filter(|key| *key >= next_key) {
                if !old_values.contains_key(key) {
                    old_values.insert(key.clone(), source.get(key)?);
                }
            }
        }
        Ok(())
    }
}

struct Snapshot<S> {
    source: S,
    progress: Arc<Mutex<Progress>>,
    has_ended: bool,
}

impl<S: RecordSource> Snapshot<S> {
    /// Reads a page with no lock held, and then undoes any changes to it. A change that the scan has seen was kept
    /// before it was made.
    fn next_page(&mut self) -> Result<Records, StoreError> {
        let start = lock(&self.progress).next_key.clone();
        let mut page = Records::new();
        let scan = KeyScan { start: Some(&start), limit: RECORDS_PER_PAGE, ..KeyScan::of_prefix(&[]) };
        self.source.scan_keys(scan, &mut |key, value| {
            page.insert(key.into(), value.into());
            Ok(())
        })?;

        let end = page.last_key_value().map(|(last, _)| [last, &[0][..]].concat());
        let mut progress = lock(&self.progress);
        let range = (Included(start), end.clone().map_or(Unbounded, Excluded));
        for (key, old_value) in progress.old_values.extract_if(range, |_, _| true) {
            match old_value {
                Some(value) => page.insert(key, value),
                None => page.remove(&key),
            };
        }
        self.has_ended = end.is_none();
        progress.next_key = end.unwrap_or(vec![u8::MAX]);
        Ok(page)
    }
}

impl<S: RecordSource> Iterator for Snapshot<S> {
    type Item = Result<Records, StoreError>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.has_ended).then(|| self.next_page())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
