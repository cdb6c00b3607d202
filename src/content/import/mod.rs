//! Makes world directories: new ones, and ones from other servers' data.

mod godot;
mod l2items;
mod l2unity;
mod starter;
mod table;
mod toml_writer;

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

pub use self::godot::write_godot_project;
pub use self::l2unity::l2unity;
pub use self::starter::starter;
use super::source::normalize_newlines;
use super::{Content, Problem, WorldError, read_text};
use crate::nav::{MapError, Terrain};

/// A world that has been converted but not yet written.
pub struct Converted {
    files: Vec<(PathBuf, Vec<u8>)>,
    /// Files to copy unchanged: the name in the world, then the source path.
    copies: Vec<(PathBuf, PathBuf)>,
}

impl Converted {
    /// Writes the world to a new or empty directory, and loads it back to check it.
    pub fn write(&self, directory: &Path) -> Result<Content, WorldError> {
        self.write_files(directory).map_err(|error| unwritable(directory, &error))?;
        Content::load(directory)
    }

    fn write_files(&self, directory: &Path) -> io::Result<()> {
        create_empty_directory(directory)?;
        let create = |name: &Path| {
            let path = directory.join(name);
            fs::create_dir_all(path.parent().unwrap_or(directory)).and_then(|()| fs::File::create(&path))
        };
        for (name, bytes) in &self.files {
            create(name)?.write_all(bytes)?;
        }
        // Not `fs::copy`, which would carry over a read-only source's permissions.
        for (name, path) in &self.copies {
            io::copy(&mut fs::File::open(path)?, &mut create(name)?)?;
        }
        Ok(())
    }
}

fn create_empty_directory(directory: &Path) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    match fs::read_dir(directory)?.next() {
        Some(_) => Err(io::Error::new(ErrorKind::DirectoryNotEmpty, "it is not empty; name a new directory")),
        None => Ok(()),
    }
}

fn unwritable(directory: &Path, error: &io::Error) -> WorldError {
    Problem::new(directory.into(), format!("cannot be written: {error}")).into()
}

/// Reads a lone map in the Moving AI format, with cells of 1 m.
pub fn map_file(path: &Path) -> Result<Terrain, WorldError> {
    let text = read_text(path).map(normalize_newlines);
    let text = text.map_err(|error| Problem::new(path.into(), format!("cannot be read: {error}")))?;
    let located = |MapError { line, problem }| {
        Problem::new(path.into(), problem).on_line(line, text.lines().nth(line - 1).unwrap_or_default())
    };
    Ok(Terrain::from_map(&text, 1.0).map_err(located)?)
}
