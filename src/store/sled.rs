//! sled as a backend, with added syncs for durability and checks for damage.
//!
//! sled takes any damage to its log for a write that a crash cut short: it silently drops everything from there on,
//! and rewrites the file as it opens it. So commits are counted both inside and outside the database, and a copy is
//! checked before the real database is opened, unless it is as a [clean stop](super::clean_stop) left it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, thread};

use tempfile::TempDir;

use super::backend::{Backend, KeyScan, RecordPages, RecordSource, ScanVisitor, WriteBatch};
use super::data_directory::DataDirectory;
use super::large_values::{self, CHUNK_PREFIX, ValueId};
use super::permissions::make_private;
use super::sled_snapshot::OpenSnapshots;
use super::{StoreError, StoreResult, clean_stop};

const SEGMENT_BYTES: usize = 512 * 1024;
/// The size of sled's own cache. sled counts a page by its size on disk, and takes about four times that. Most reads
/// are answered by the store's cache instead.
const PAGE_CACHE_BYTES: u64 = 2 << 20;

const COMMITS_KEY: &[u8] = b"!commits";

pub struct Sled {
    reader: Reader,
    /// sled's log. On Linux its own flush does not reach the disk, so each commit syncs this file too.
    log: File,
    commits: u64,
    snapshots: OpenSnapshots,
    _copy: Option<TempDir>,
    /// The locked directory. It is the last field, so that the lock outlives the database.
    directory: DataDirectory,
}

impl Sled {
    /// Opens a copy of the database for reading. Nothing is written in `path` if there is room elsewhere.
    pub fn open_copy(path: &Path) -> Result<Self, StoreError> {
        let failed = |error| StoreError::Io(path.into(), error);
        let directory = match fs::metadata(path.join("FORMAT")) {
            Ok(format) if format.len() > 0 => DataDirectory::open(path)?,
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Err(failed(error)),
            _ => return Err(StoreError::Missing(path.into())),
        };
        let copy_into = |parent: &Path| {
            let copy = private_temp_dir().tempdir_in(parent)?;
            copy_tree(&path.join("sled"), &copy.path().join("sled")).map(|()| copy)
        };
        let copy = copy_into(&env::temp_dir()).or_else(|_| copy_into(path));
        let copy = copy.map_err(|error| sled_error(path, error.into()))?;
        let (db, commits) = open_and_verify(&copy.path().join("sled"), &directory)?;
        let log = File::open(copy.path().join("sled/db")).map_err(failed)?;
        Ok(Self {
            reader: Reader::new(db, path),
            log,
            commits,
            snapshots: OpenSnapshots::default(),
            _copy: Some(copy),
            directory,
        })
    }

    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let directory = DataDirectory::open(path)?;
        if !directory.is_new && !clean_stop::is_unchanged(path) {
            check_trial_copy(&directory)?;
        }
        clean_stop::forget(path);
        let (db, commits) = open_db(&path.join("sled")).map_err(|error| sled_error(path, error))?;
        if !directory.is_new {
            check_commit_count(commits, &directory)?;
        }
        let reader = Reader::new(db, path);
        reader.0.may_record_clean_stop.store(true, Relaxed);
        make_private(path).map_err(|error| StoreError::Io(path.into(), error))?;
        let log = File::options().write(true).open(path.join("sled/db"));
        Ok(Self {
            reader,
            snapshots: OpenSnapshots::default(),
            log: log.map_err(|error| StoreError::Io(path.into(), error))?,
            commits,
            _copy: None,
            directory,
        })
    }
}

#[derive(Clone)]
struct Reader(Arc<OpenDatabase>);

struct OpenDatabase {
    /// `None` only while the database is being closed.
    db: Option<sled::Db>,
    /// The data directory.
    path: PathBuf,
    /// False for a copy, and after any error.
    may_record_clean_stop: AtomicBool,
}

impl Drop for OpenDatabase {
    fn drop(&mut self) {
        drop(self.db.take());
        if *self.may_record_clean_stop.get_mut() && !thread::panicking() {
            // Without the note, the next start is only slower.
            clean_stop::record(&self.path).ok();
        }
    }
}

impl Reader {
    fn new(db: sled::Db, path: &Path) -> Self {
        Self(Arc::new(OpenDatabase { db: Some(db), path: path.into(), may_record_clean_stop: false.into() }))
    }

    fn db(&self) -> &sled::Db {
        self.0.db.as_ref().expect("the database is open while it has a reader")
    }

    fn fail(&self, error: impl Into<sled::Error>) -> StoreError {
        self.0.may_record_clean_stop.store(false, Relaxed);
        sled_error(&self.0.path, error.into())
    }
}

impl RecordSource for Reader {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        let Some(stored) = self.db().get(key).map_err(|error| self.fail(error))? else { return Ok(None) };
        let value = large_values::join(self.db(), key, stored).map_err(|error| self.fail(error))?;
        Ok(value.map(|value| value.to_vec()))
    }

    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut ScanVisitor<'_>) -> StoreResult {
        // sled can panic in a descending scan across keys with four 0xFF bytes in a row and more bytes after them.
        // Keys of text, and numbers below 2^32, never have those.
        let entries = self.db().range(scan.range());
        let is_internal = |key: &[u8]| key == COMMITS_KEY || key[0] == CHUNK_PREFIX;
        let records = entries.filter(|entry| !matches!(entry, Ok((key, _)) if is_internal(key)));
        for record in scan.order_and_limit(records) {
            let (key, stored) = record.map_err(|error| self.fail(error))?;
            if let Some(value) =
                large_values::join(self.db(), &key, stored).map_err(|error| self.fail(error))?
            {
                visit(&key, &value)?;
            }
        }
        Ok(())
    }
}

impl RecordSource for Sled {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        self.reader.get(key)
    }

    fn scan_keys(&self, scan: KeyScan<'_>, visit: &mut ScanVisitor<'_>) -> StoreResult {
        self.reader.scan_keys(scan, visit)
    }
}

impl Backend for Sled {
    const CACHE_BYTES: usize = 6 << 20;

    fn reader(&self) -> Box<dyn RecordSource> {
        Box::new(self.reader.clone())
    }

    fn snapshot(&self) -> Result<RecordPages, StoreError> {
        Ok(self.snapshots.begin(self.reader.clone()))
    }

    fn commit(&mut self, writes: WriteBatch) -> StoreResult {
        let reader = &self.reader;
        self.directory.prepare_to_write().map_err(|error| reader.fail(error))?;
        self.snapshots.keep_old_values(reader, &writes)?;
        self.commits += 1;
        let mut batch = sled::Batch::default();
        for ((key, value), index) in writes.into_iter().zip(0..) {
            let id = ValueId { commit: self.commits, index };
            large_values::write(reader.db(), &mut batch, key, value, id)
                .map_err(|error| reader.fail(error))?;
        }
        batch.insert(COMMITS_KEY, &self.commits.to_le_bytes());
        let flushed = reader.db().apply_batch(batch).and_then(|()| reader.db().flush());
        flushed.map_err(|error| reader.fail(error))?;
        let synced = self.log.sync_data().and_then(|()| self.directory.record_durable_commits(self.commits));
        synced.map_err(|error| reader.fail(error))
    }
}

/// Opens the database, and also returns how many commits it holds.
fn open_db(path: &Path) -> sled::Result<(sled::Db, u64)> {
    let config = sled::Config::new().path(path).segment_size(SEGMENT_BYTES).cache_capacity(PAGE_CACHE_BYTES);
    // The background flusher would race our sync.
    let db = config.flush_every_ms(None).open()?;
    let commits =
        db.get(COMMITS_KEY)?.and_then(|bytes| bytes.first_chunk().copied()).map_or(0, u64::from_le_bytes);
    Ok((db, commits))
}

fn check_trial_copy(directory: &DataDirectory) -> Result<(), StoreError> {
    let path = &directory.path;
    let trial = path.join("trial");
    // A crash may have left one behind.
    fs::remove_dir_all(&trial).ok();
    let copied = copy_tree(&path.join("sled"), &trial).map_err(|error| sled_error(path, error.into()));
    let checked = copied.and_then(|()| open_and_verify(&trial, directory).map(drop));
    fs::remove_dir_all(&trial).ok();
    checked
}

/// Opens a copy of the directory's database, reads every record, and checks that it has every commit.
fn open_and_verify(copy: &Path, directory: &DataDirectory) -> Result<(sled::Db, u64), StoreError> {
    let read =
        |(db, commits): (sled::Db, u64)| db.iter().try_for_each(|it| it.map(drop)).map(|()| (db, commits));
    let (db, commits) = open_db(copy).and_then(read).map_err(|error| sled_error(&directory.path, error))?;
    check_commit_count(commits, directory).map(|()| (db, commits))
}

fn check_commit_count(found: u64, directory: &DataDirectory) -> StoreResult {
    let path = &directory.path;
    let min_commits = directory.min_commits();
    match found {
        _ if found >= min_commits => Ok(()),
        0 => Err(StoreError::Damaged(format!(
            "nothing in {} can be read; restore it from a backup",
            path.display()
        ))),
        _ => Err(StoreError::Damaged(format!(
            "only {found} of the {min_commits} commits in {0} can be read. Restore it from a backup or, to go on with \
             what is left, delete {0}/COMMITS",
            path.display()
        ))),
    }
}

/// Returns a builder of directories that only their owner can read, because the data holds the hashes of players'
/// secrets.
fn private_temp_dir() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let from = entry.path();
        let to = to.join(entry.file_name());
        if from.is_dir() {
            copy_tree(&from, &to)?;
        } else {
            fs::copy(from, to)?;
        }
    }
    Ok(())
}

fn sled_error(path: &Path, error: sled::Error) -> StoreError {
    let damaged = |how| {
        StoreError::Damaged(format!("the database in {} {how}; restore it from a backup", path.display()))
    };
    match error {
        sled::Error::Io(error) if error.kind() == ErrorKind::NotFound => damaged("is missing a file".into()),
        sled::Error::Io(error) => StoreError::Io(path.into(), error),
        sled::Error::Corruption { .. } => damaged("fails its checksums".into()),
        other => damaged(format!("cannot be read ({other})")),
    }
}
