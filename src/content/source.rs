//! Where a world's files come from, and how large they may be.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use encoding_rs::UTF_8;
use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};

use super::manifest::Fingerprints;
use super::memory::{self, MemoryBudget};
use crate::world_path;

static DEMO: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/zones/demo");

/// The limit on the size of all of a world's scripts together.
const MAX_SCRIPTS_MIB: usize = 32;

/// A kind of file, which has a limit on its size.
#[derive(Clone, Copy)]
pub enum FileKind {
    Script,
    Image,
    /// TOML and CSV. The limit is also for all of them together.
    Table,
    Tiled,
    Terrain,
}

impl FileKind {
    fn limit_mib(self) -> usize {
        match self {
            Self::Script => 1,
            Self::Image => 16,
            Self::Table | Self::Tiled | Self::Terrain => 64,
        }
    }
}

/// Reads the files of one load, enforces their size limits, and records which files were used.
#[derive(Default)]
pub struct FileSource {
    /// The world's directory, or `None` for the built-in demo.
    pub directory: Option<PathBuf>,
    pub memory: MemoryBudget,
    script_bytes: Cell<usize>,
    table_bytes: Cell<usize>,
    file_timestamps: RefCell<FileTimestamps>,
    fingerprints: RefCell<Fingerprints>,
}

/// The files that a load looked for, each with its modification time and size just before it was read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileTimestamps(Vec<(PathBuf, Option<(SystemTime, u64)>)>);

impl FileTimestamps {
    /// The same files, as they are now.
    pub fn refreshed(&self) -> Self {
        Self(self.0.iter().map(|(path, _)| (path.clone(), modified_time_and_size(path))).collect())
    }

    pub(super) fn existing_files(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|(_, stamp)| stamp.is_some()).map(|(path, _)| path.as_path())
    }
}

fn modified_time_and_size(path: &Path) -> Option<(SystemTime, u64)> {
    fs::metadata(path).ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}

impl FileSource {
    pub fn new(directory: Option<&Path>) -> Self {
        Self { directory: directory.map(Into::into), ..Self::default() }
    }

    pub fn file_timestamps(&self) -> FileTimestamps {
        self.file_timestamps.borrow().clone()
    }

    /// The fingerprints of the files that have been read.
    pub fn fingerprints(&self) -> Fingerprints {
        self.fingerprints.borrow().clone()
    }

    /// The path by which messages name a file of the world.
    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.as_deref().unwrap_or(Path::new("demo")).join(name)
    }

    pub fn bytes(&self, name: &str, kind: FileKind) -> io::Result<Cow<'static, [u8]>> {
        if self.memory.is_exceeded() {
            return Err(io::Error::other(memory::over_budget_message()));
        }
        let name = world_path::resolve("", name)?;
        let bytes: Cow<'_, [u8]> = match self.directory {
            Some(_) => read_bytes(&self.record_timestamp(&name), kind)?.into(),
            None => DEMO.get_file(&name).ok_or(ErrorKind::NotFound)?.contents().into(),
        };
        self.add_to_total(kind, bytes.len())?;
        let digest = Sha256::digest(&bytes);
        self.fingerprints
            .borrow_mut()
            .0
            .insert(name, u64::from_le_bytes(std::array::from_fn(|at| digest[at])));
        Ok(bytes)
    }

    pub fn text(&self, name: &str, kind: FileKind) -> io::Result<String> {
        decode_text(&self.bytes(name, kind)?)
    }

    /// Reads a table or a grid, and normalises its line ends.
    pub fn text_with_unix_newlines(&self, name: &str, kind: FileKind) -> io::Result<String> {
        self.text(name, kind).map(normalize_newlines)
    }

    /// Records that the world uses a file, without reading the file.
    pub fn record_dependency(&self, name: &str) {
        if self.directory.is_some() {
            self.record_timestamp(name);
        }
    }

    fn add_to_total(&self, kind: FileKind, bytes: usize) -> io::Result<()> {
        let (total, max_mib, what) = match kind {
            FileKind::Script => (&self.script_bytes, MAX_SCRIPTS_MIB, "scripts"),
            FileKind::Table => (&self.table_bytes, kind.limit_mib(), "TOML and CSV files"),
            FileKind::Image | FileKind::Tiled | FileKind::Terrain => return Ok(()),
        };
        if total.get() + bytes > max_mib << 20 {
            return Err(io::Error::other(format!("the {what} together are over the limit of {max_mib} MiB")));
        }
        total.set(total.get() + bytes);
        Ok(())
    }

    /// The sorted names in a folder, without hidden ones. Empty if `folder` is not a folder.
    pub fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        // The world's own folder may also hold data and logs, whose changes are no edits.
        if !folder.is_empty() {
            self.record_dependency(folder);
        }
        self.list_unwatched(folder)
    }

    /// [`FileSource::list`], for a folder whose other files may change without that being an edit.
    pub fn list_unwatched(&self, folder: &str) -> io::Result<Vec<String>> {
        let paths: Vec<PathBuf> = if self.directory.is_some() {
            match self.path(folder).read_dir() {
                Err(error)
                    if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
                {
                    Vec::new()
                }
                entries => entries?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
            }
        } else {
            DEMO.get_dir(folder).iter().flat_map(|it| it.entries()).map(|it| it.path().into()).collect()
        };
        let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
        let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).map(String::from).collect();
        names.sort();
        Ok(names)
    }

    fn record_timestamp(&self, name: &str) -> PathBuf {
        let path = self.path(name);
        self.file_timestamps.borrow_mut().0.push((path.clone(), modified_time_and_size(&path)));
        path
    }
}

/// Reads a text file: UTF-8, or whatever its byte order mark says.
pub fn read_text(path: &Path) -> io::Result<String> {
    decode_text(&read_bytes(path, FileKind::Terrain)?)
}

/// Makes each line end in `\n`.
pub fn normalize_newlines(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

fn read_bytes(path: &Path, kind: FileKind) -> io::Result<Vec<u8>> {
    let max_bytes = kind.limit_mib() << 20;
    let too_large = || io::Error::other(format!("the file is over the limit of {} MiB", kind.limit_mib()));
    let length = fs::metadata(path)?.len();
    if length > max_bytes as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(length as usize);
    if File::open(path)?.take(max_bytes as u64 + 1).read_to_end(&mut bytes)? > max_bytes {
        return Err(too_large());
    }
    Ok(bytes)
}

fn decode_text(bytes: &[u8]) -> io::Result<String> {
    let (text, encoding, has_invalid_bytes) = UTF_8.decode(bytes);
    let problem = if text.contains('\0') {
        "it is not text, or is UTF-16 with no byte order mark".into()
    } else if has_invalid_bytes {
        let valid = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = normalize_newlines(valid.into()).matches('\n').count() + 1;
        format!("line {line} is not valid {}", encoding.name())
    } else {
        return Ok(text.into_owned());
    };
    let advice = "save the file as UTF-8, which in a spreadsheet program is \"CSV UTF-8\"";
    Err(io::Error::new(ErrorKind::InvalidData, format!("{problem}; {advice}")))
}
