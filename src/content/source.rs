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

/// Of all a world's scripts together.
const MAX_SCRIPTS_MIB: usize = 32;

/// A kind of file, which has a limit on its size.
#[derive(Clone, Copy)]
pub enum Size {
    Script,
    Image,
    /// TOML and CSV. The limit is also for all of them together.
    Table,
    Tiled,
    Terrain,
}

impl Size {
    fn limit_mib(self) -> usize {
        match self {
            Self::Script => 1,
            Self::Image => 16,
            Self::Table | Self::Tiled | Self::Terrain => 64,
        }
    }
}

#[derive(Default)]
pub struct Source {
    /// `None` for the built-in demo.
    pub directory: Option<PathBuf>,
    pub memory: MemoryBudget,
    script_bytes: Cell<usize>,
    table_bytes: Cell<usize>,
    looked_at: RefCell<Stamps>,
    read: RefCell<Fingerprints>,
}

/// The files that a load looked for, each as it was just before.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stamps(Vec<(PathBuf, Option<(SystemTime, u64)>)>);

impl Stamps {
    /// The same files, as they are now.
    pub fn renewed(&self) -> Self {
        Self(self.0.iter().map(|(path, _)| (path.clone(), stamp(path))).collect())
    }

    pub(super) fn existing(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|(_, stamp)| stamp.is_some()).map(|(path, _)| path.as_path())
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    fs::metadata(path).ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}

impl Source {
    pub fn new(directory: Option<&Path>) -> Self {
        Self { directory: directory.map(Into::into), ..Self::default() }
    }

    pub fn stamps(&self) -> Stamps {
        self.looked_at.borrow().clone()
    }

    /// Of the files that have been read.
    pub fn fingerprints(&self) -> Fingerprints {
        self.read.borrow().clone()
    }

    /// How messages name one of its files.
    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.as_deref().unwrap_or(Path::new("demo")).join(name)
    }

    pub fn bytes(&self, name: &str, size: Size) -> io::Result<Cow<'static, [u8]>> {
        if self.memory.is_exceeded() {
            return Err(io::Error::other(memory::exceeded()));
        }
        let name = world_path::resolve("", name)?;
        let bytes: Cow<'_, [u8]> = match self.directory {
            Some(_) => read_bytes(&self.look_at(&name), size)?.into(),
            None => DEMO.get_file(&name).ok_or(ErrorKind::NotFound)?.contents().into(),
        };
        self.add_to_total(size, bytes.len())?;
        let digest = Sha256::digest(&bytes);
        self.read.borrow_mut().0.insert(name, u64::from_le_bytes(std::array::from_fn(|at| digest[at])));
        Ok(bytes)
    }

    pub fn text(&self, name: &str, size: Size) -> io::Result<String> {
        decode(&self.bytes(name, size)?)
    }

    /// The text of a table or a grid, which programs save with any line ends.
    pub fn lines(&self, name: &str, size: Size) -> io::Result<String> {
        self.text(name, size).map(unify_line_ends)
    }

    /// Counts a file among those that the world uses, without reading it.
    pub fn mention(&self, name: &str) {
        if self.directory.is_some() {
            self.look_at(name);
        }
    }

    fn add_to_total(&self, size: Size, bytes: usize) -> io::Result<()> {
        let (total, most_mib, what) = match size {
            Size::Script => (&self.script_bytes, MAX_SCRIPTS_MIB, "scripts"),
            Size::Table => (&self.table_bytes, size.limit_mib(), "TOML and CSV files"),
            Size::Image | Size::Tiled | Size::Terrain => return Ok(()),
        };
        if total.get() + bytes > most_mib << 20 {
            return Err(io::Error::other(format!(
                "the {what} together are over the limit of {most_mib} MiB"
            )));
        }
        total.set(total.get() + bytes);
        Ok(())
    }

    /// The names of what is in a folder, in order, less what is hidden. None if it is not a folder.
    pub fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        // The world's own folder may also hold data and logs, whose changes are no edits.
        if !folder.is_empty() {
            self.mention(folder);
        }
        self.list_unwatched(folder)
    }

    /// [`Source::list`], for a folder whose other files may change without that being an edit.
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

    fn look_at(&self, name: &str) -> PathBuf {
        let path = self.path(name);
        self.looked_at.borrow_mut().0.push((path.clone(), stamp(&path)));
        path
    }
}

/// Reads a text file: UTF-8, or whatever its byte order mark says.
pub fn read_text(path: &Path) -> io::Result<String> {
    decode(&read_bytes(path, Size::Terrain)?)
}

/// Makes each line end in `\n`.
pub fn unify_line_ends(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

fn read_bytes(path: &Path, size: Size) -> io::Result<Vec<u8>> {
    let most = size.limit_mib() << 20;
    let too_large = || io::Error::other(format!("the file is over the limit of {} MiB", size.limit_mib()));
    let length = fs::metadata(path)?.len();
    if length > most as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(length as usize);
    if File::open(path)?.take(most as u64 + 1).read_to_end(&mut bytes)? > most {
        return Err(too_large());
    }
    Ok(bytes)
}

fn decode(bytes: &[u8]) -> io::Result<String> {
    let (text, encoding, is_damaged) = UTF_8.decode(bytes);
    let problem = if text.contains('\0') {
        "it is not text, or is UTF-16 with no byte order mark".into()
    } else if is_damaged {
        let sound = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = unify_line_ends(sound.into()).matches('\n').count() + 1;
        format!("line {line} is not valid {}", encoding.name())
    } else {
        return Ok(text.into_owned());
    };
    let advice = "save the file as UTF-8, which in a spreadsheet program is \"CSV UTF-8\"";
    Err(io::Error::new(ErrorKind::InvalidData, format!("{problem}; {advice}")))
}
