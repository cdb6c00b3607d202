//! Copies a data directory or a cluster's database to one file, and back into either.
//!
//! The file does not depend on the database or the machine. It is the line `marchland-backup N`, where N is the
//! data format; then each key and each value of `proto/store.proto`, as a big-endian `u16` length and the bytes;
//! then a length of 0; then the SHA-256 of all that came before.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use thiserror::Error;

use super::backend::{Backend, Records, WriteBatch};
use super::data_directory::{DataDirectory, FORMAT_VERSION, OLDEST_FORMAT_VERSION};
pub use super::erasures::ERASURES_FILE;
use super::erasures::{self, KnownAccounts};
use super::lookup::Lookup;
use super::migrations;
use super::permissions::create_private_dir;
use super::postgres::Database;
use super::sled::MAX_RECORD_BYTES;
use super::tables::Tables;
use super::{Sled, StoreError, schema};
use crate::clock::Clock;
use crate::endpoint::Endpoint;

const HEADER_PREFIX: &str = "marchland-backup ";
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
    let records = Tables::new(Sled::open_copy(data)?).entries(&[])?;
    if is_database_file(data, file) {
        return Err(BackupError::File(
            file.into(),
            io::Error::other("it would be part of the data that it is a copy of"),
        ));
    }
    save(&encode(&records), file, if_exists)
}

/// Writes everything in a cluster's database to `file`, whether or not the cluster is running, and returns how many
/// records that is.
pub fn backup_postgres(postgres: &Endpoint, file: &Path, if_exists: IfExists) -> Result<u64, BackupError> {
    save(&encode(&Database::new(postgres)?.copy()?), file, if_exists)
}

/// Checks the bytes of a backup, as a running server gives them, and writes them to `file`. Only its owner can read
/// the file, which gets its name only once it is whole and on disk.
pub fn save(bytes: &[u8], file: &Path, if_exists: IfExists) -> Result<u64, BackupError> {
    let failed = |error| BackupError::File(file.into(), error);
    if file.is_dir() {
        return Err(failed(ErrorKind::IsADirectory.into()));
    } else if if_exists == IfExists::Keep && file.symlink_metadata().is_ok() {
        return Err(BackupError::Exists(file.into()));
    }
    let records = decode(bytes).map_err(failed)?.len() as u64;
    write_atomically(file, bytes).map(|()| records).map_err(failed)
}

pub(super) fn write_atomically(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = file.with_file_name(".");
    let mut partial = NamedTempFile::new_in(&folder)?;
    partial.write_all(bytes)?;
    partial.as_file().sync_all()?;
    partial.persist(file)?;
    if cfg!(unix) {
        File::open(&folder)?.sync_all()?;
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
        save(&encode(&old), &file, IfExists::Keep).map(|_| file)
    });
    let replaced_data_path = replaced_data_path.transpose()?;
    database.replace(records)?;
    Ok(RestoreReport { replaced_data_path, ..report })
}

/// Leaves out the admin tokens, the nodes that were running, and the accounts that are known to be erased: by the
/// data that is being replaced, or by a list beside the backup or among the backups of `data`.
fn filter_for_restore(
    mut records: Records,
    file: &Path,
    data: &Path,
    replaced: Option<KnownAccounts>,
) -> Result<(Records, RestoreReport), BackupError> {
    let count = records.len() as u64;
    records
        .retain(|key, _| key[0] != schema::ADMIN_TOKENS.layout.letter && *key != schema::NODE_LIST.key(&()));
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

/// Opens a backup for reading.
pub(crate) fn open_lookup(file: &Path) -> Result<Lookup, BackupError> {
    read(file).map(Lookup::new)
}

fn read(file: &Path) -> Result<Records, BackupError> {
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

pub(crate) fn encode(records: &Records) -> Vec<u8> {
    // Records that no server has migrated keep their format, so that the version which wrote them can restore them.
    let format = if migrations::is_of_format_2(records) { OLDEST_FORMAT_VERSION } else { FORMAT_VERSION };
    let mut bytes = format!("{HEADER_PREFIX}{format}\n").into_bytes();
    for field in records.iter().flat_map(|(key, value)| [&key[..], value]).chain([&[][..]]) {
        bytes.extend((field.len() as u16).to_be_bytes());
        bytes.extend(field);
    }
    bytes.extend(Sha256::digest(&bytes));
    bytes
}

pub(super) fn decode(mut file: impl BufRead) -> io::Result<Records> {
    let mut bytes = Vec::new();
    file.by_ref().take(64).read_until(b'\n', &mut bytes)?;
    match String::from_utf8_lossy(&bytes)
        .strip_prefix(HEADER_PREFIX)
        .and_then(|rest| rest.trim_end().parse().ok())
    {
        Some(OLDEST_FORMAT_VERSION..=FORMAT_VERSION) => {}
        Some(found) if found > FORMAT_VERSION => {
            let problem = format!(
                "it has format {found}, and this version reads up to {FORMAT_VERSION}; upgrade Marchland"
            );
            return Err(io::Error::other(problem));
        }
        Some(found) => {
            return Err(io::Error::other(format!("it has format {found}, which no release reads")));
        }
        _ => return Err(io::Error::other("it is not a Marchland backup")),
    }
    let header_bytes = bytes.len();
    file.read_to_end(&mut bytes)?;
    let verified = bytes.split_last_chunk::<32>().filter(|(body, sum)| Sha256::digest(body)[..] == sum[..]);
    let records = verified.and_then(|(body, _)| parse_records(body.get(header_bytes..)?));
    records.ok_or_else(|| io::Error::other("it is damaged or cut short: its checksum is wrong"))
}

fn parse_records(mut rest: &[u8]) -> Option<Records> {
    let mut field = || {
        let length = usize::from(u16::from_be_bytes(rest.split_off(..2)?.try_into().ok()?));
        rest.split_off(..length).filter(|field| field.len() <= MAX_RECORD_BYTES).map(Vec::from)
    };
    let mut records = Records::new();
    while let key @ [_, ..] = &field()?[..] {
        records.insert(key.into(), field()?);
    }
    Some(records)
}
