//! The files of a data directory that are not the database's: `FORMAT`, which is also the lock, and `COMMITS`.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::StoreError;
use super::permissions::{create_private_dir, make_private};

pub const FORMAT_VERSION: u32 = 6;
/// The first format that was released. Data of this or a later format is migrated when it is opened.
pub const OLDEST_FORMAT_VERSION: u32 = 2;
/// The name of the file in a data directory that holds the first admin token.
pub const TOKEN_FILE: &str = "admin-token";
const FORMAT_PREFIX: &str = "marchland-data ";

/// A data directory that this process has to itself.
pub struct DataDirectory {
    pub path: PathBuf,
    /// The `FORMAT` file, which is locked for as long as it is open, and empty until the first commit.
    format_file: File,
    pub is_new: bool,
    /// Whether `FORMAT` names an older format than this version writes.
    is_outdated: bool,
    commits_file: Option<File>,
}

impl DataDirectory {
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let mut format_file = lock(path)?;
        let mut format = Vec::new();
        (&mut format_file)
            .take(256)
            .read_to_end(&mut format)
            .map_err(|error| StoreError::Io(path.into(), error))?;
        let is_new = format.is_empty();
        let is_outdated = !is_new && check_format(path, &String::from_utf8_lossy(&format))? < FORMAT_VERSION;
        Ok(Self { path: path.into(), format_file, is_new, is_outdated, commits_file: None })
    }

    /// Raises the directory's format before anything is written, so that an older version refuses the changed data.
    pub fn prepare_to_write(&mut self) -> io::Result<()> {
        if self.is_outdated {
            self.write_format()?;
        }
        Ok(())
    }

    /// Rewrites `FORMAT` in place, because the file is also the lock. A format's number never gets shorter.
    fn write_format(&mut self) -> io::Result<()> {
        self.format_file.rewind()?;
        self.format_file.write_all(format!("{FORMAT_PREFIX}{FORMAT_VERSION}\n").as_bytes())?;
        self.format_file.sync_all()?;
        self.is_outdated = false;
        Ok(())
    }

    /// Returns the fewest commits that the database must hold, unless the directory is new.
    pub fn min_commits(&self) -> u64 {
        let recorded =
            fs::read_to_string(self.path.join("COMMITS")).ok().and_then(|text| text.trim().parse().ok());
        recorded.unwrap_or(1)
    }

    /// Takes over the database of the data directory `other`, which is closed and lies inside this directory. Returns
    /// where the former database now is, if there was one.
    pub fn replace_database(&mut self, other: &Path, commits: u64) -> io::Result<Option<PathBuf>> {
        let replaced_dir =
            (1..).map(|number| self.path.join(format!("replaced-{number}"))).find(|path| !path.exists());
        let replaced_dir = replaced_dir.filter(|_| !self.is_new);
        if let Some(replaced_dir) = &replaced_dir {
            create_private_dir(replaced_dir)?;
            fs::copy(self.path.join("FORMAT"), replaced_dir.join("FORMAT"))?;
            for name in
                ["sled", "COMMITS", TOKEN_FILE].into_iter().filter(|name| self.path.join(name).exists())
            {
                fs::rename(self.path.join(name), replaced_dir.join(name))?;
            }
        } else {
            // A first start that was cut short may have left a database with no commit.
            fs::remove_dir_all(self.path.join("sled")).ok();
        }
        self.prepare_to_write()?;
        fs::rename(other.join("sled"), self.path.join("sled"))?;
        fs::remove_dir_all(other)?;
        self.sync_entries()?;
        self.record_durable_commits(commits)?;
        make_private(&self.path).map(|()| replaced_dir)
    }

    /// Syncs the directory's entries on Unix. Windows cannot open a directory, and journals entries without being
    /// asked.
    fn sync_entries(&self) -> io::Result<()> {
        if cfg!(unix) {
            for file in ["sled/conf", "sled", ".", ".."] {
                File::open(self.path.join(file))?.sync_all()?;
            }
        }
        Ok(())
    }

    /// Records how many commits are durable. The count is not synced: a power cut can only leave it too low, which
    /// raises no false alarm.
    pub fn record_durable_commits(&mut self, commits: u64) -> io::Result<()> {
        if self.is_new {
            self.sync_entries()?;
            self.write_format()?;
            self.is_new = false;
        }
        let file = match &mut self.commits_file {
            Some(file) => file,
            none => none.insert(File::create(self.path.join("COMMITS"))?),
        };
        file.rewind()?;
        file.write_all(format!("{commits:020}\n").as_bytes())
    }
}

/// Opens and locks the `FORMAT` file, creating it only in a new or empty directory.
fn lock(path: &Path) -> Result<File, StoreError> {
    let failed = |error| StoreError::Io(path.into(), error);
    if path.is_file() {
        return Err(failed(ErrorKind::NotADirectory.into()));
    }
    create_private_dir(path).map_err(failed)?;
    let entries = fs::read_dir(path).map_err(failed)?;
    let names: Vec<_> =
        entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>().map_err(failed)?;
    if !names.iter().any(|name| name == "FORMAT") && names.iter().any(|name| name != "lost+found") {
        return Err(StoreError::Foreign(path.into()));
    }
    let file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path.join("FORMAT"))
        .map_err(failed)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(StoreError::Locked(path.into())),
        Err(TryLockError::Error(error)) => Err(failed(error)),
    }
}

fn check_format(path: &Path, text: &str) -> Result<u32, StoreError> {
    match text.strip_prefix(FORMAT_PREFIX).and_then(|rest| rest.split_whitespace().next()?.parse().ok()) {
        Some(found @ OLDEST_FORMAT_VERSION..=FORMAT_VERSION) => Ok(found),
        Some(found) if found > FORMAT_VERSION => {
            Err(StoreError::TooNew { path: path.into(), found, supported: FORMAT_VERSION })
        }
        Some(found @ 1..) => Err(StoreError::TooOld { path: path.into(), found }),
        _ => {
            let file = path.join("FORMAT");
            Err(StoreError::Damaged(format!(
                "{} reads {text:?}, not \"{FORMAT_PREFIX}{FORMAT_VERSION}\"",
                file.display()
            )))
        }
    }
}
