//! Copies a data directory or a cluster's database to one file, and back into either.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use thiserror::Error;

use super::backend::{Backend, RecordPages, Records, WriteBatch, single_page};
use super::backup_format::{decode, encode, for_each_record};
use super::data_directory::DataDirectory;
pub use super::erasures::ERASURES_FILE;
use super::erasures::{self, KnownAccounts};
use super::lookup::Lookup;
use super::permissions::create_private_dir;
use super::postgres::Database;

use super::{Sled, StoreError, schema};
use crate::clock::Clock;
use crate::endpoint::Endpoint;

/// Where a server keeps its backups, in its data directory, unless it is told otherwise.
pub(crate) const DEFAULT_DIRECTORY: &str = "backups";
const RECORDS_PER_COMMIT: usize = 4096;

/// What to do if the destination is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IfExists {
    /// Fail, and change nothing.
    Keep,
    /// Overwrite a backup file, or set a data directory's database aside.
    Replace,
}

/// What a restore did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RestoreReport {
    /// How many records there were.
    pub records: u64,
    /// Where the data that it replaced now is, as a data directory of its own or, from PostgreSQL, a backup.
    pub replaced_data_path: Option<PathBuf>,
    /// How many of the backup's accounts were left out, because an operator has erased them since. `None` if there
    /// was no way to know: no [`ERASURES_FILE`] beside the backup or in `DATA/backups`, and no data to replace.
    pub skipped_erased_accounts: Option<u64>,
    /// The first release kept no list. For one of its backups, this names the accounts that are back although the
    /// replaced data no longer had them: they had been erased, or had expired.
    pub revived_accounts: Vec<String>,
}

/// Why a backup was not made or restored. Neither the file nor the data has been changed.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum BackupError {
    /// The data directory cannot be used.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The destination is not empty.
    #[error("{0} already holds data; choose another place, or give --replace")]
    Exists(PathBuf),
    /// The backup file cannot be used.
    #[error("cannot use the backup file {0}: {1}")]
    File(PathBuf, io::Error),
}

/// Writes everything in `data` to `file`, and returns how many records that is.
pub fn backup(data: &Path, file: &Path, if_exists: IfExists) -> Result<u64, BackupError> {
    let copy = Sled::open_copy(data)?;
    if is_database_file(data, file) {
        return Err(BackupError::File(
            file.into(),
            io::Error::other("it would be part of the data that it is a copy of"),
        ));
    }
    save_snapshot(copy.snapshot()?, file, if_exists)
}

/// Writes everything in a cluster's database to `file`, whether or not the cluster is running, and returns how many
/// records that is.
pub fn backup_postgres(postgres: &Endpoint, file: &Path, if_exists: IfExists) -> Result<u64, BackupError> {
    save_snapshot(Database::new(postgres)?.snapshot()?, file, if_exists)
}

/// Checks the bytes of a backup, as a running server gives them, and writes them to `file`. Only its owner can read
/// the file, which gets its name only once it is whole and on disk.
pub fn save(mut bytes: impl io::Read, file: &Path, if_exists: IfExists) -> Result<u64, BackupError> {
    let failed = |error| BackupError::File(file.into(), error);
    check_destination(file, if_exists)?;
    let mut partial = NamedTempFile::new_in(file.with_file_name(".")).map_err(failed)?;
    io::copy(&mut bytes, &mut partial).map_err(failed)?;
    let mut records = 0;
    for_each_record(BufReader::new(partial.reopen().map_err(failed)?), |_, _| records += 1)
        .map_err(failed)?;
    persist(partial, file).map(|()| records).map_err(failed)
}

/// Streams a snapshot to `file`, which gets its name only once it is whole and on disk. Returns how many records it has.
pub(crate) fn save_snapshot(
    pages: RecordPages,
    file: &Path,
    if_exists: IfExists,
) -> Result<u64, BackupError> {
    let failed = |error| BackupError::File(file.into(), error);
    check_destination(file, if_exists)?;
    let partial = NamedTempFile::new_in(file.with_file_name(".")).map_err(failed)?;
    let records = encode(pages, SyncingWriter::new(partial.as_file()))?.map_err(failed)?;
    persist(partial, file).map(|()| records).map_err(failed)
}

/// Streams a snapshot to a file in `directory` that has no name, and returns the file ready to be read.
pub(crate) fn spool_snapshot(pages: RecordPages, directory: &Path) -> Result<File, BackupError> {
    let failed = |error| BackupError::File(directory.into(), error);
    let mut file = tempfile::tempfile_in(directory).map_err(failed)?;
    encode(pages, SyncingWriter::new(&file))?.map_err(failed)?;
    file.rewind().map(|()| file).map_err(failed)
}

/// Syncs a file as it grows. One sync of a whole backup would hold up the store's own syncs for as long as it took.
struct SyncingWriter<'a> {
    file: &'a File,
    unsynced_bytes: usize,
}

impl<'a> SyncingWriter<'a> {
    const SYNC_EVERY_BYTES: usize = 2 << 20;

    fn new(file: &'a File) -> Self {
        Self { file, unsynced_bytes: 0 }
    }
}

impl Write for SyncingWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced_bytes >= Self::SYNC_EVERY_BYTES {
            self.file.sync_data()?;
            self.unsynced_bytes = 0;
        }
        self.file.write(bytes).inspect(|written| self.unsynced_bytes += written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn check_destination(file: &Path, if_exists: IfExists) -> Result<(), BackupError> {
    if file.is_dir() {
        Err(BackupError::File(file.into(), ErrorKind::IsADirectory.into()))
    } else if if_exists == IfExists::Keep && file.symlink_metadata().is_ok() {
        Err(BackupError::Exists(file.into()))
    } else {
        Ok(())
    }
}

pub(super) fn write_atomically(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut partial = NamedTempFile::new_in(file.with_file_name("."))?;
    partial.write_all(bytes)?;
    persist(partial, file)
}

fn persist(partial: NamedTempFile, file: &Path) -> io::Result<()> {
    partial.as_file().sync_all()?;
    partial.persist(file)?;
    if cfg!(unix) {
        File::open(file.with_file_name("."))?.sync_all()?;
    }
    Ok(())
}

/// Makes `data` hold what is in `file`, less its admin tokens, which may have been revoked since, and less
/// the accounts that have been erased since. It reads the whole file before it touches anything.
pub fn restore(file: &Path, data: &Path, if_exists: IfExists) -> Result<RestoreReport, BackupError> {
    let records = read(file)?;
    // Ignore a failure to read the replaced data, because damage is often the reason for a restore.
    let replaced =
        (if_exists == IfExists::Replace).then(|| KnownAccounts::read(&Lookup::new(Sled::open_copy(data)?)));
    let mut directory = DataDirectory::open(data)?;
    if if_exists == IfExists::Keep && !directory.is_new {
        return Err(BackupError::Exists(data.into()));
    }
    let staging = data.join("restoring");
    // A crash may have left this directory behind.
    fs::remove_dir_all(&staging).ok();
    let (records, report) = filter_for_restore(records, file, data, replaced.and_then(Result::ok))?;
    let commits =
        write_data_directory(records, &staging).inspect_err(|_| drop(fs::remove_dir_all(&staging)))?;
    let replaced_data_path =
        directory.replace_database(&staging, commits).map_err(|error| StoreError::Io(data.into(), error))?;
    Ok(RestoreReport { replaced_data_path, ..report })
}

/// Restores `file` into the database of a stopped cluster, as [`restore`] does into a directory. The data that it
/// replaces is first saved as a backup in `replaced_dir`.
pub fn restore_postgres(
    file: &Path,
    postgres: &Endpoint,
    replaced_dir: &Path,
    if_exists: IfExists,
) -> Result<RestoreReport, BackupError> {
    let records = read(file)?;
    let database = Database::new(postgres)?;
    database.ensure_schema()?;
    database.check_no_node_is_running()?;
    let old = Some(database.copy()?).filter(|old| !old.is_empty());
    if old.is_some() && if_exists == IfExists::Keep {
        return Err(BackupError::Exists("the database".into()));
    }
    let replaced = old.clone().map(|old| KnownAccounts::read(&Lookup::new(old))).transpose()?;
    let (records, report) = filter_for_restore(records, file, replaced_dir, replaced)?;
    let replaced_data_path = old.map(|old| {
        let mut files = (1..).map(|number| replaced_dir.join(format!("replaced-{number}.bak")));
        let file = files.find(|file| !file.exists()).expect("the numbers never end");
        create_private_dir(replaced_dir).map_err(|error| BackupError::File(file.clone(), error))?;
        save_snapshot(single_page(old), &file, IfExists::Keep).map(|_| file)
    });
    let replaced_data_path = replaced_data_path.transpose()?;
    database.replace(records)?;
    Ok(RestoreReport { replaced_data_path, ..report })
}

/// Leaves out tokens, webhooks, the nodes that were running, and the accounts that are known to be erased: by the
/// data that is being replaced, or by a list beside the backup or among the backups of `data`.
fn filter_for_restore(
    mut records: Records,
    file: &Path,
    data: &Path,
    replaced: Option<KnownAccounts>,
) -> Result<(Records, RestoreReport), BackupError> {
    let count = records.len() as u64;
    // Without its webhooks' URLs, a copy of the data cannot post to the receivers of the original.
    let secret_letters = [schema::ADMIN_TOKENS.layout, schema::CALL_TOKENS.layout, schema::WEBHOOKS.layout]
        .map(|it| it.letter);
    records.retain(|key, _| !secret_letters.contains(&key[0]) && *key != schema::NODE_LIST.key(&()));
    let mut erased = replaced.as_ref().map(|replaced| replaced.erased.clone());
    for directory in [file.with_file_name("."), data.join(DEFAULT_DIRECTORY)] {
        let failed = |error| BackupError::File(directory.join(ERASURES_FILE), error);
        if let Some(listed) = erasures::read_list(&directory).map_err(failed)? {
            erased.get_or_insert_default().extend(listed);
        }
    }
    let mut report = RestoreReport {
        records: count,
        replaced_data_path: None,
        skipped_erased_accounts: None,
        revived_accounts: Vec::new(),
    };
    if let Some((replaced, erased)) = replaced.zip(erased.as_ref()) {
        report.revived_accounts = replaced.unrecorded_deletions(&records, erased)?;
    }
    let Some(erased) = erased else { return Ok((records, report)) };
    let (records, skipped_erased_accounts) =
        erasures::erase_from_backup(records, &erased, Clock::start().now_ms())?;
    Ok((records, RestoreReport { skipped_erased_accounts: Some(skipped_erased_accounts), ..report }))
}

/// The bytes of a backup of `records`.
#[cfg(any(test, feature = "fuzz"))]
pub(crate) fn to_bytes(records: Records) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(single_page(records), &mut bytes).unwrap().unwrap();
    bytes
}

pub(crate) fn read(file: &Path) -> Result<Records, BackupError> {
    let records = File::open(file).and_then(|file| decode(BufReader::new(file)));
    records.map_err(|error| BackupError::File(file.into(), error))
}

fn is_database_file(data: &Path, file: &Path) -> bool {
    let Ok(data) = data.canonicalize() else { return false };
    let Ok(folder) = file.with_file_name(".").canonicalize() else { return false };
    let file = folder.join(file.file_name().unwrap_or_default());
    ["FORMAT", "COMMITS", "sled"].iter().any(|name| file.starts_with(data.join(name)))
}

/// Writes the records into a new data directory, and returns how many commits that took.
fn write_data_directory(records: Records, data: &Path) -> Result<u64, StoreError> {
    let mut sled = Sled::open(data)?;
    let mut records = records.into_iter();
    let mut commits = 0;
    while commits == 0 || records.len() > 0 {
        sled.commit(
            records
                .by_ref()
                .take(RECORDS_PER_COMMIT)
                .map(|(key, value)| (key, Some(value)))
                .collect::<WriteBatch>(),
        )?;
        commits += 1;
    }
    Ok(commits)
}
