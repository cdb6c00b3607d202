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

use super::backend::{Backend, Records, Writes};
use super::directory::{Directory, FORMAT, OLDEST_FORMAT};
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

const HEADING: &str = "marchland-backup ";
/// Where a server keeps its backups, in its data directory, unless it is told otherwise.
pub(crate) const DEFAULT_DIRECTORY: &str = "backups";
const RECORDS_PER_COMMIT: usize = 4096;

/// What to do if the destination is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Existing {
    /// Fail, and change nothing.
    Keep,
    /// Overwrite a backup file, or set a data directory's database aside.
    Replace,
}

/// What a restore did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Restored {
    /// How many records there were.
    pub records: u64,
    /// Where the data that it replaced now is, as a data directory of its own or, from PostgreSQL, a backup.
    pub set_aside: Option<PathBuf>,
    /// How many of the backup's accounts were left out, because an operator has erased them since. `None` if there
    /// was no way to know: no [`ERASURES_FILE`] beside the backup or in `DATA/backups`, and no data to replace.
    pub left_erased: Option<u64>,
    /// The first release kept no list. For one of its backups, this names the accounts that are back although the
    /// replaced data no longer had them: they had been erased, or had expired.
    pub brought_back: Vec<String>,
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
pub fn backup(data: &Path, file: &Path, existing: Existing) -> Result<u64, BackupError> {
    let records = Tables::new(Sled::open_copy(data)?).entries(&[])?;
    if is_part_of(data, file) {
        return Err(BackupError::File(
            file.into(),
            io::Error::other("it would be part of the data that it is a copy of"),
        ));
    }
    save(&encode(&records), file, existing)
}

/// Writes everything in a cluster's database to `file`, whether or not the cluster is running, and returns how many
/// records that is.
pub fn backup_postgres(postgres: &Endpoint, file: &Path, existing: Existing) -> Result<u64, BackupError> {
    save(&encode(&Database::new(postgres)?.copy()?), file, existing)
}

/// Checks the bytes of a backup, as a running server gives them, and writes them to `file`. Only its owner can read
/// the file, which gets its name only once it is whole and on disk.
pub fn save(bytes: &[u8], file: &Path, existing: Existing) -> Result<u64, BackupError> {
    let failed = |error| BackupError::File(file.into(), error);
    if file.is_dir() {
        return Err(failed(ErrorKind::IsADirectory.into()));
    } else if existing == Existing::Keep && file.symlink_metadata().is_ok() {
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
pub fn restore(file: &Path, data: &Path, existing: Existing) -> Result<Restored, BackupError> {
    let records = read(file)?;
    // Ignore a failure to read the replaced data, because damage is often the reason for a restore.
    let replaced =
        (existing == Existing::Replace).then(|| KnownAccounts::of(&Lookup::on(Sled::open_copy(data)?)));
    let mut directory = Directory::open(data)?;
    if existing == Existing::Keep && !directory.is_new {
        return Err(BackupError::Exists(data.into()));
    }
    let staging = data.join("restoring");
    // A crash may have left this directory behind.
    fs::remove_dir_all(&staging).ok();
    let (records, restored) = prepare(records, file, data, replaced.and_then(Result::ok))?;
    let commits = load(records, &staging).inspect_err(|_| drop(fs::remove_dir_all(&staging)))?;
    let set_aside = directory.adopt(&staging, commits).map_err(|error| StoreError::Io(data.into(), error))?;
    Ok(Restored { set_aside, ..restored })
}

/// Restores `file` into the database of a stopped cluster, as [`restore`] does into a directory. The data that it
/// replaces is first saved as a backup in `aside`.
pub fn restore_postgres(
    file: &Path,
    postgres: &Endpoint,
    aside: &Path,
    existing: Existing,
) -> Result<Restored, BackupError> {
    let records = read(file)?;
    let database = Database::new(postgres)?;
    database.prepare()?;
    database.check_idle()?;
    let old = Some(database.copy()?).filter(|old| !old.is_empty());
    if old.is_some() && existing == Existing::Keep {
        return Err(BackupError::Exists("the database".into()));
    }
    let replaced = old.clone().map(|old| KnownAccounts::of(&Lookup::on(old))).transpose()?;
    let (records, restored) = prepare(records, file, aside, replaced)?;
    let set_aside = old.map(|old| {
        let mut files = (1..).map(|number| aside.join(format!("replaced-{number}.bak")));
        let file = files.find(|file| !file.exists()).expect("the numbers never end");
        create_private_dir(aside).map_err(|error| BackupError::File(file.clone(), error))?;
        save(&encode(&old), &file, Existing::Keep).map(|_| file)
    });
    let set_aside = set_aside.transpose()?;
    database.replace(records)?;
    Ok(Restored { set_aside, ..restored })
}

/// Leaves out the admin tokens, the nodes that were running, and the accounts that are known to be erased: by the
/// data that is being replaced, or by a list beside the backup or among the backups of `data`.
fn prepare(
    mut records: Records,
    file: &Path,
    data: &Path,
    replaced: Option<KnownAccounts>,
) -> Result<(Records, Restored), BackupError> {
    let count = records.len() as u64;
    records.retain(|key, _| key[0] != schema::TOKENS.layout.letter && *key != schema::NODE_LIST.key(&()));
    let mut erased = replaced.as_ref().map(|replaced| replaced.erased.clone());
    for directory in [file.with_file_name("."), data.join(DEFAULT_DIRECTORY)] {
        let failed = |error| BackupError::File(directory.join(ERASURES_FILE), error);
        if let Some(listed) = erasures::read_list(&directory).map_err(failed)? {
            erased.get_or_insert_default().extend(listed);
        }
    }
    let mut restored =
        Restored { records: count, set_aside: None, left_erased: None, brought_back: Vec::new() };
    if let Some((replaced, erased)) = replaced.zip(erased.as_ref()) {
        restored.brought_back = replaced.deleted_without_trace(&records, erased)?;
    }
    let Some(erased) = erased else { return Ok((records, restored)) };
    let (records, left_erased) = erasures::reapply(records, &erased, Clock::start().now_ms())?;
    Ok((records, Restored { left_erased: Some(left_erased), ..restored }))
}

/// Opens a backup for reading.
pub(crate) fn lookup(file: &Path) -> Result<Lookup, BackupError> {
    read(file).map(Lookup::on)
}

fn read(file: &Path) -> Result<Records, BackupError> {
    let records = File::open(file).and_then(|file| decode(BufReader::new(file)));
    records.map_err(|error| BackupError::File(file.into(), error))
}

fn is_part_of(data: &Path, file: &Path) -> bool {
    let Ok(data) = data.canonicalize() else { return false };
    let Ok(folder) = file.with_file_name(".").canonicalize() else { return false };
    let file = folder.join(file.file_name().unwrap_or_default());
    ["FORMAT", "COMMITS", "sled"].iter().any(|name| file.starts_with(data.join(name)))
}

/// Writes the records into a new data directory, and returns how many commits that took.
fn load(records: Records, data: &Path) -> Result<u64, StoreError> {
    let mut sled = Sled::open(data)?;
    let mut records = records.into_iter();
    let mut commits = 0;
    while commits == 0 || records.len() > 0 {
        sled.commit(
            records
                .by_ref()
                .take(RECORDS_PER_COMMIT)
                .map(|(key, value)| (key, Some(value)))
                .collect::<Writes>(),
        )?;
        commits += 1;
    }
    Ok(commits)
}

pub(crate) fn encode(records: &Records) -> Vec<u8> {
    // Records that no server has migrated keep their format, so that the version which wrote them can restore them.
    let format = if migrations::is_of_format_2(records) { OLDEST_FORMAT } else { FORMAT };
    let mut bytes = format!("{HEADING}{format}\n").into_bytes();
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
    match String::from_utf8_lossy(&bytes).strip_prefix(HEADING).and_then(|rest| rest.trim_end().parse().ok())
    {
        Some(OLDEST_FORMAT..=FORMAT) => {}
        Some(found) if found > FORMAT => {
            let problem =
                format!("it has format {found}, and this version reads up to {FORMAT}; upgrade Marchland");
            return Err(io::Error::other(problem));
        }
        Some(found) => {
            return Err(io::Error::other(format!("it has format {found}, which no release reads")));
        }
        _ => return Err(io::Error::other("it is not a Marchland backup")),
    }
    let heading_bytes = bytes.len();
    file.read_to_end(&mut bytes)?;
    let sound = bytes.split_last_chunk::<32>().filter(|(body, sum)| Sha256::digest(body)[..] == sum[..]);
    let records = sound.and_then(|(body, _)| parse(body.get(heading_bytes..)?));
    records.ok_or_else(|| io::Error::other("it is damaged or cut short: its checksum is wrong"))
}

fn parse(mut rest: &[u8]) -> Option<Records> {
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
