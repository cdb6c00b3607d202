//! How a running hook reads and writes shared state.

use super::hook_context::{ApiResult, HookContext};
use crate::model::{Json, Read, ReadResult, ReadValue, RecordChange, RecordKey, SharedKey, SharedWrite};

const MAX_READS: usize = 128;
/// Fetched values are outside the sandbox, so its limit on memory does not cover them.
const MAX_FETCHED_MIB: usize = 4;
const MAX_WRITES: usize = 256;
/// A hook that has had this many values fetched, over all its runs, asks for different ones each time.
const MAX_FETCHED: usize = 1024;

impl HookContext {
    /// Fails unless the hook is a transaction, as `what` requires.
    pub fn require_transaction(&self, what: &str) -> ApiResult<()> {
        if self.is_transaction() {
            return Ok(());
        }
        Err(format!(
            "`{what}` works only in a hook that is a transaction; read with `peek`, or start one with \
             `player:after(0, name)`"
        ))
    }

    /// Reads a recent value. If the value has not been fetched, the error drops the run.
    pub fn read(&mut self, read: Read) -> ApiResult<ReadResult> {
        if self.reads.len() == MAX_READS && !self.reads.contains(&read) {
            return Err(format!("one hook reads at most {MAX_READS} records, containers, pages and names"));
        }
        let fetched = self.host.fetched();
        if let Some(result) = fetched.and_then(|fetched| fetched.get(&read)).cloned() {
            self.reads.insert(read);
            return Ok(result);
        }
        if fetched.is_some_and(|fetched| fetched.len() >= MAX_FETCHED) {
            return Err(
                "the hook reads other keys each time that it runs; do they depend on `os.clock()`?".into()
            );
        }
        let fetched_bytes: usize =
            fetched.iter().flat_map(|it| it.values()).map(|it| it.value.size_bytes()).sum();
        if fetched_bytes > MAX_FETCHED_MIB << 20 {
            return Err(format!("one hook reads at most {MAX_FETCHED_MIB} MiB; ask for smaller pages"));
        }
        self.output.missing = Some(read);
        Err("the run is dropped until the value has been fetched".into())
    }

    /// Reads a value, and makes the hook's transaction require that the value is unchanged.
    pub fn read_checked(&mut self, key: SharedKey) -> ApiResult<ReadValue> {
        let ReadResult { version, value } = self.read(Read::Key(key.clone()))?;
        self.output.shared.versions.insert(key, version);
        Ok(value)
    }

    pub fn write(&mut self, write: SharedWrite) -> ApiResult<()> {
        let writes = &mut self.output.shared.writes;
        if let SharedWrite::Record(key, RecordChange::Set(_)) = &write {
            writes.retain(|earlier| !matches!(earlier, SharedWrite::Record(other, _) if other == key));
        }
        if writes.len() == MAX_WRITES {
            return Err(format!("one hook makes at most {MAX_WRITES} changes to shared state"));
        }
        writes.push(write);
        Ok(())
    }

    /// The hook's own changes to records, in order.
    pub fn record_changes(&self) -> impl Iterator<Item = (&RecordKey, &RecordChange)> {
        self.output.shared.writes.iter().filter_map(|write| match write {
            SharedWrite::Record(key, change) => Some((key, change)),
            _ => None,
        })
    }

    /// Whether the hook has replaced a record, so that its stored value no longer matters.
    pub fn has_set(&self, key: &RecordKey) -> bool {
        self.record_changes().any(|(other, change)| other == key && matches!(change, RecordChange::Set(_)))
    }

    /// The value that a record has after the hook's own changes, if it had `stored` before them.
    pub fn with_own_changes(&self, key: &RecordKey, stored: Option<Json>) -> ApiResult<Option<Json>> {
        let mut changes = self.record_changes().filter(|(other, _)| *other == key);
        changes.try_fold(stored, |value, (_, change)| change.apply(value.as_ref()))
    }
}
