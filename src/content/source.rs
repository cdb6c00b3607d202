//! Where a world's files come from, and how large they may be.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};

use super::imprint::Fingerprints;

static DEMO: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/zones/demo");

/// A kind of file, as its limit in MiB.
#[derive(Clone, Copy)]
pub enum Size {
    Script = 1,
    Image = 16,
    /// TOML, CSV and Tiled's files.
    Document = 64,
    Terrain = 512,
}

pub struct Source {
    /// `None` for the built-in demo.
    pub directory: Option<PathBuf>,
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
        Self { directory: directory.map(Into::into), looked_at: RefCell::default(), read: RefCell::default() }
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
        let name = beside("", name)?;
        let bytes: Cow<'_, [u8]> = match self.directory {
            Some(_) => read_bytes(&self.look_at(&name), size)?.into(),
            None => DEMO.get_file(&name).ok_or(ErrorKind::NotFound)?.contents().into(),
        };
        let digest = Sha256::digest(&bytes);
        self.read.borrow_mut().0.insert(name, u64::from_le_bytes(std::array::from_fn(|at| digest[at])));
        Ok(bytes)
    }

    pub fn text(&self, name: &str, size: Size) -> io::Result<String> {
        decode(&self.bytes(name, size)?, UTF_8)
    }

    pub fn table(&self, name: &str) -> io::Result<String> {
        decode_table(&self.bytes(name, Size::Document)?)
    }

    /// The names of what is in a folder, in order, less what is hidden. None if it is not a folder.
    pub fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let paths: Vec<PathBuf> = if self.directory.is_some() {
            // The world's own folder may also hold data and logs, whose changes are no edits.
            let path = if folder.is_empty() { self.path("") } else { self.look_at(folder) };
            match path.read_dir() {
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

/// The name of the file that the file `from` calls `reference`.
pub fn beside(from: &str, reference: &str) -> io::Result<String> {
    let outside = || io::Error::other("a world's files must lie inside its directory");
    if reference.starts_with(['/', '\\']) || reference.contains(':') {
        return Err(outside());
    }
    let mut parts: Vec<_> = from.split('/').collect();
    parts.pop();
    for part in reference.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or_else(outside)?),
            part => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

/// Reads a text file: UTF-8, or whatever its byte order mark says.
pub fn read_text(path: &Path) -> io::Result<String> {
    decode(&read_bytes(path, Size::Terrain)?, UTF_8)
}

pub fn read_table(path: &Path) -> io::Result<String> {
    decode_table(&read_bytes(path, Size::Document)?)
}

fn read_bytes(path: &Path, size: Size) -> io::Result<Vec<u8>> {
    let (mut bytes, most) = (Vec::new(), (size as u64) << 20);
    if fs::metadata(path)?.len() > most
        || File::open(path)?.take(most + 1).read_to_end(&mut bytes)? as u64 > most
    {
        return Err(io::Error::other(format!("the file is over the limit of {} MiB", size as u64)));
    }
    Ok(bytes)
}

/// Spreadsheets also save in Windows' own encoding, and with any line ends.
fn decode_table(bytes: &[u8]) -> io::Result<String> {
    let text = decode(bytes, UTF_8).or_else(|_| decode(bytes, WINDOWS_1252))?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn decode(bytes: &[u8], usual: &'static Encoding) -> io::Result<String> {
    let (text, encoding, damaged) = usual.decode(bytes);
    let message = if damaged {
        let line = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
        format!("line {line} is not valid {}; save the file as UTF-8", encoding.name())
    } else if text.contains('\0') {
        "it is not text, or is UTF-16 with no byte order mark; save it as UTF-8, and a workbook as CSV".into()
    } else {
        return Ok(text.into_owned());
    };
    Err(io::Error::new(ErrorKind::InvalidData, message))
}
