//! Where a world's files come from.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use include_dir::{Dir, include_dir};

static DEMO: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/zones/demo");

const MAX_FILE_MIB: u64 = 512;

#[derive(Debug)]
pub enum Source {
    Directory(PathBuf),
    Demo,
}

impl Source {
    /// How messages name one of its files.
    pub fn path(&self, name: &str) -> PathBuf {
        match self {
            Self::Directory(directory) => directory.join(name),
            Self::Demo => Path::new("demo").join(name),
        }
    }

    pub fn bytes(&self, name: &str) -> io::Result<Cow<'static, [u8]>> {
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(io::Error::other("a world's files must lie inside its directory"));
        }
        match self {
            Self::Directory(directory) => read_bytes(&directory.join(name)).map(Cow::Owned),
            Self::Demo => Ok(DEMO.get_file(name).ok_or(ErrorKind::NotFound)?.contents().into()),
        }
    }

    pub fn folder(&self, name: &str) -> Option<PathBuf> {
        matches!(self, Self::Directory(_)).then(|| self.path(name)).filter(|path| path.is_dir())
    }

    /// The names of the TOML files that a user has put there, in order.
    pub fn toml_files(&self) -> Vec<String> {
        let Self::Directory(directory) = self else { return Vec::new() };
        let names = directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
        let mut names: Vec<_> = names.filter_map(|name| name.into_string().ok()).collect();
        names.retain(|name| name.to_lowercase().ends_with(".toml"));
        names.sort();
        names
    }

    pub fn text(&self, name: &str) -> io::Result<String> {
        decode(&self.bytes(name)?)
    }
}

/// Reads a text file: UTF-8, or whatever its byte order mark says.
pub fn read_text(path: &Path) -> io::Result<String> {
    decode(&read_bytes(path)?)
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path)?.take((MAX_FILE_MIB << 20) + 1).read_to_end(&mut bytes)?;
    if read as u64 > MAX_FILE_MIB << 20 {
        return Err(io::Error::other(format!("the file is over the limit of {MAX_FILE_MIB} MiB")));
    }
    Ok(bytes)
}

fn decode(bytes: &[u8]) -> io::Result<String> {
    let (text, encoding, damaged) = encoding_rs::UTF_8.decode(bytes);
    if damaged {
        let line = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
        let message = format!("line {line} is not valid {}; save the file as UTF-8", encoding.name());
        return Err(io::Error::new(ErrorKind::InvalidData, message));
    }
    Ok(text.into_owned())
}
