//! Copies a data directory to one file, and back.
//!
//! The file does not depend on the database or the machine. It is the line `marchland-backup N`, where N is the
//! data format; then each key and each value of `proto/store.proto`, as a big-endian `u16` length and the bytes;
//! then a length of 0; then the SHA-256 of all that came before.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Write};
use std::mem;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use thiserror::Error;

use super::directory::{Directory, FORMAT};
use super::sled::MAX_RECORD_BYTES;
use super::tables::{Backend, Writes};
use super::{Sled, StoreError};

const HEADING: &str = "marchland-backup ";
const RECORDS_PER_COMMIT: usize = 4096;

/// What to do if the destination is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// Where the data that it replaced now is, as a data directory of its own.
    pub set_aside: Option<PathBuf>,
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
    let failed = |error| BackupError::File(file.into(), error);
    if file.is_dir() {
        return Err(failed(ErrorKind::IsADirectory.into()));
    } else if is_part_of(data, file) {
        return Err(failed(io::Error::other("it would be part of the data that it is a copy of")));
    } else if existing == Existing::Keep && file.symlink_metadata().is_ok() {
        return Err(BackupError::Exists(file.into()));
    }
    let (sled, mut writer) = (Sled::open_copy(data)?, Writer::beside(file).map_err(failed)?);
    sled.scan(&[], &mut |key, value| {
        writer.record(key, value);
        Ok(())
    })?;
    writer.finish(file).map_err(failed)
}

/// Makes `data` hold exactly what is in `file`. It reads the whole file before it touches anything.
pub fn restore(file: &Path, data: &Path, existing: Existing) -> Result<Restored, BackupError> {
    read(file, |_, _| Ok(()))?;
    let mut directory = Directory::open(data)?;
    if existing == Existing::Keep && !directory.is_new {
        return Err(BackupError::Exists(data.into()));
    }
    let staging = data.join("restoring");
    // A crash may have left one behind.
    fs::remove_dir_all(&staging).ok();
    let (records, commits) = load(file, &staging).inspect_err(|_| drop(fs::remove_dir_all(&staging)))?;
    let set_aside = directory.adopt(&staging, commits).map_err(|error| StoreError::Io(data.into(), error))?;
    Ok(Restored { records, set_aside })
}

fn is_part_of(data: &Path, file: &Path) -> bool {
    let (Ok(data), Ok(folder)) = (data.canonicalize(), file.with_file_name(".").canonicalize()) else {
        return false;
    };
    let file = folder.join(file.file_name().unwrap_or_default());
    ["FORMAT", "COMMITS", "sled"].iter().any(|name| file.starts_with(data.join(name)))
}

/// Returns how many records and how many commits it made.
fn load(file: &Path, data: &Path) -> Result<(u64, u64), BackupError> {
    let (mut sled, mut writes, mut commits) = (Sled::open(data)?, Writes::new(), 1);
    let records = read(file, |key, value| {
        writes.insert(key, Some(value));
        if writes.len() == RECORDS_PER_COMMIT {
            commits += 1;
            sled.commit(mem::take(&mut writes))?;
        }
        Ok(())
    })?;
    sled.commit(writes)?;
    Ok((records, commits))
}

fn read(
    path: &Path,
    mut visit: impl FnMut(Vec<u8>, Vec<u8>) -> Result<(), StoreError>,
) -> Result<u64, BackupError> {
    let failed = |error: io::Error| match error.kind() {
        ErrorKind::UnexpectedEof => {
            BackupError::File(path.into(), io::Error::other("it is damaged: it ends too soon"))
        }
        _ => BackupError::File(path.into(), error),
    };
    let (mut reader, mut records) = (Reader::open(path).map_err(failed)?, 0);
    while let Some((key, value)) = reader.record().map_err(failed)? {
        visit(key, value)?;
        records += 1;
    }
    reader.finish().map_err(failed).map(|()| records)
}

struct Writer {
    /// Only its owner can read it.
    file: BufWriter<NamedTempFile>,
    hash: Sha256,
    /// How many records it has written, or the first error.
    outcome: io::Result<u64>,
}

impl Writer {
    fn beside(path: &Path) -> io::Result<Self> {
        let mut writer = Self {
            file: BufWriter::new(NamedTempFile::new_in(path.with_file_name("."))?),
            hash: Sha256::new(),
            outcome: Ok(0),
        };
        writer.write(format!("{HEADING}{FORMAT}\n").as_bytes());
        Ok(writer)
    }

    fn record(&mut self, key: &[u8], value: &[u8]) {
        for field in [key, value] {
            self.write(&(field.len() as u16).to_be_bytes());
            self.write(field);
        }
        self.outcome.iter_mut().for_each(|records| *records += 1);
    }

    fn write(&mut self, bytes: &[u8]) {
        self.hash.update(bytes);
        if self.outcome.is_ok()
            && let Err(error) = self.file.write_all(bytes)
        {
            self.outcome = Err(error);
        }
    }

    /// The file gets its name only once it is whole and on disk.
    fn finish(mut self, path: &Path) -> io::Result<u64> {
        self.write(&[0; 2]);
        self.write(&self.hash.clone().finalize());
        let records = self.outcome?;
        let file = self.file.into_inner()?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        if cfg!(unix) {
            File::open(path.with_file_name("."))?.sync_all()?;
        }
        Ok(records)
    }
}

struct Reader {
    file: BufReader<File>,
    hash: Sha256,
}

impl Reader {
    fn open(path: &Path) -> io::Result<Self> {
        let (mut file, mut line) = (BufReader::new(File::open(path)?), Vec::new());
        (&mut file).take(64).read_until(b'\n', &mut line)?;
        match String::from_utf8_lossy(&line)
            .strip_prefix(HEADING)
            .and_then(|rest| rest.trim_end().parse().ok())
        {
            Some(FORMAT) => Ok(Self { file, hash: Sha256::new_with_prefix(&line) }),
            Some(found) if found > FORMAT => Err(io::Error::other(format!(
                "it has format {found}, and this version reads up to {FORMAT}; upgrade Marchland"
            ))),
            _ => Err(io::Error::other("it is not a Marchland backup")),
        }
    }

    fn record(&mut self) -> io::Result<Option<(Vec<u8>, Vec<u8>)>> {
        let key = self.field()?;
        Ok(if key.is_empty() { None } else { Some((key, self.field()?)) })
    }

    fn field(&mut self) -> io::Result<Vec<u8>> {
        let length = self.bytes(2)?;
        match usize::from(u16::from_be_bytes([length[0], length[1]])) {
            length @ ..=MAX_RECORD_BYTES => self.bytes(length),
            _ => Err(io::Error::other("it is damaged: a record is too long")),
        }
    }

    fn bytes(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; count];
        self.file.read_exact(&mut bytes)?;
        self.hash.update(&bytes);
        Ok(bytes)
    }

    fn finish(self) -> io::Result<()> {
        let mut rest = Vec::new();
        self.file.take(64).read_to_end(&mut rest)?;
        if rest == self.hash.finalize()[..] {
            Ok(())
        } else {
            Err(io::Error::other("it is damaged: its checksum is wrong"))
        }
    }
}
