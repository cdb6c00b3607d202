//! The data directory: a `FORMAT` file, which is also the lock, and a sled database.
//!
//! sled creates files before it takes its own lock, and treats a log that it cannot read as an empty one.
//! So every check that can refuse a directory is made here, before sled is let near it.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::StoreError;
use super::tables::{Backend, Entries, Writes};

const FORMAT: u32 = 1;
const FORMAT_PREFIX: &str = "marchland-data ";
const SEGMENT_BYTES: usize = 512 * 1024;
const CACHE_BYTES: u64 = 8 << 20;
/// sled spills large pages into blob files that it never syncs. Records under this size stay in its log.
const MAX_RECORD_BYTES: usize = 2048;

pub struct Sled {
    path: PathBuf,
    db: sled::Db,
    /// sled's log. On Linux its own flush does not reach the disk, so each commit syncs this file too.
    log: File,
    /// Locked for as long as it is open, and empty until the first commit.
    format_file: File,
    is_new: bool,
}

impl Sled {
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let failed = |error| StoreError::Io(path.into(), error);
        let mut format_file = lock(path)?;
        let mut format = Vec::new();
        (&mut format_file).take(256).read_to_end(&mut format).map_err(failed)?;
        let (is_new, log_path) = (format.is_empty(), path.join("sled/db"));
        if !is_new {
            check_format(path, &String::from_utf8_lossy(&format))?;
            check_log(path, &log_path)?;
        }
        let config = sled::Config::new()
            .path(path.join("sled"))
            .segment_size(SEGMENT_BYTES)
            .cache_capacity(CACHE_BYTES);
        // The background flusher would race our sync.
        let db = config.flush_every_ms(None).open().map_err(|error| sled_error(path, error))?;
        if !is_new && db.is_empty() {
            return Err(StoreError::Damaged(format!("{} holds no records", log_path.display())));
        }
        let log = File::options().write(true).open(log_path).map_err(failed)?;
        Ok(Self { path: path.into(), db, log, format_file, is_new })
    }

    fn sync(&mut self) -> io::Result<()> {
        self.log.sync_data()?;
        if self.is_new {
            // Windows cannot open a directory, and journals its entries without being asked.
            if cfg!(unix) {
                for file in ["sled/conf", "sled", ".", ".."] {
                    File::open(self.path.join(file))?.sync_all()?;
                }
            }
            self.format_file.write_all(format!("{FORMAT_PREFIX}{FORMAT}\n").as_bytes())?;
            self.format_file.sync_all()?;
            self.is_new = false;
        }
        Ok(())
    }
}

impl Backend for Sled {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.db.get(key).map_err(|error| sled_error(&self.path, error))?.map(|value| value.to_vec()))
    }

    fn scan(&self, prefix: &[u8]) -> Result<Entries, StoreError> {
        let entries =
            self.db.scan_prefix(prefix).map(|entry| entry.map(|(key, value)| (key.to_vec(), value.to_vec())));
        entries.collect::<Result<_, _>>().map_err(|error| sled_error(&self.path, error))
    }

    fn commit(&mut self, writes: Writes) -> Result<(), StoreError> {
        let mut batch = sled::Batch::default();
        for (key, value) in writes {
            match value {
                Some(value) => {
                    assert!(value.len() <= MAX_RECORD_BYTES, "world files are checked to keep records small");
                    batch.insert(key, value);
                }
                None => batch.remove(key),
            }
        }
        let flushed = self.db.apply_batch(batch).and_then(|()| self.db.flush());
        flushed.map_err(|error| sled_error(&self.path, error))?;
        self.sync().map_err(|error| StoreError::Io(self.path.clone(), error))
    }
}

/// Opens and locks the `FORMAT` file, creating it only in a new or empty directory.
fn lock(path: &Path) -> Result<File, StoreError> {
    let failed = |error| StoreError::Io(path.into(), error);
    if path.is_file() {
        return Err(failed(ErrorKind::NotADirectory.into()));
    }
    fs::create_dir_all(path).map_err(failed)?;
    let entries = fs::read_dir(path).map_err(failed)?;
    let names: Vec<_> =
        entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>().map_err(failed)?;
    if !names.iter().any(|name| name == "FORMAT") && names.iter().any(|name| name != "lost+found") {
        return Err(StoreError::Foreign(path.into()));
    }
    let file =
        File::options().read(true).append(true).create(true).open(path.join("FORMAT")).map_err(failed)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(StoreError::Locked(path.into())),
        Err(TryLockError::Error(error)) => Err(failed(error)),
    }
}

fn check_format(path: &Path, text: &str) -> Result<(), StoreError> {
    match text.strip_prefix(FORMAT_PREFIX).and_then(|rest| rest.split_whitespace().next()?.parse().ok()) {
        Some(FORMAT) => Ok(()),
        Some(found) if found > FORMAT => {
            Err(StoreError::TooNew { path: path.into(), found, supported: FORMAT })
        }
        _ => {
            let file = path.join("FORMAT");
            Err(StoreError::Damaged(format!(
                "{} reads {text:?}, not \"{FORMAT_PREFIX}{FORMAT}\"",
                file.display()
            )))
        }
    }
}

/// Looks for one sound segment header: an inverted CRC-32, then the sixteen bytes that it covers.
fn check_log(path: &Path, log_path: &Path) -> Result<(), StoreError> {
    let has_segment = || -> io::Result<bool> {
        let mut log = File::open(log_path)?;
        let mut header = [0; 20];
        for offset in (0..log.metadata()?.len().saturating_sub(header.len() as u64)).step_by(SEGMENT_BYTES) {
            log.seek(SeekFrom::Start(offset))?;
            log.read_exact(&mut header)?;
            if header[..4] == (!crc32fast::hash(&header[4..])).to_le_bytes() {
                return Ok(true);
            }
        }
        Ok(false)
    };
    let damaged = |how| Err(StoreError::Damaged(format!("{} {how}", log_path.display())));
    match has_segment() {
        Ok(true) => Ok(()),
        Ok(false) => damaged("is not a sled log"),
        Err(error) if error.kind() == ErrorKind::NotFound => damaged("is missing"),
        Err(error) => Err(StoreError::Io(path.into(), error)),
    }
}

fn sled_error(path: &Path, error: sled::Error) -> StoreError {
    match error {
        sled::Error::Io(error) => StoreError::Io(path.into(), error),
        other => StoreError::Damaged(format!("{}: {other}", path.display())),
    }
}
