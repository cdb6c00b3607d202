//! Turns other servers' data into world directories.

mod l2items;
mod l2unity;
mod table;
mod text;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub use self::l2unity::l2unity;
use super::{Content, Problem, WorldError, read_text};
use crate::nav::{MapError, Terrain};

/// A world that has been converted but not yet written.
pub struct Converted {
    texts: Vec<(&'static str, String)>,
    /// Files to copy as they are.
    copies: Vec<PathBuf>,
}

impl Converted {
    /// Writes the world to a new or empty directory, and loads it back to prove it sound.
    pub fn write(&self, directory: &Path) -> Result<Content, WorldError> {
        self.write_files(directory)
            .map_err(|error| file_problem(directory, format!("cannot be written: {error}")))?;
        Content::load(directory)
    }

    fn write_files(&self, directory: &Path) -> io::Result<()> {
        fs::create_dir_all(directory)?;
        if fs::read_dir(directory)?.next().is_some() {
            return Err(io::Error::new(
                ErrorKind::DirectoryNotEmpty,
                "it is not empty; name a new directory",
            ));
        }
        for (name, text) in &self.texts {
            fs::write(directory.join(name), text)?;
        }
        for path in &self.copies {
            // Not `fs::copy`, which would carry over a read-only source's permissions.
            let mut copy = fs::File::create(directory.join(path.file_name().unwrap_or_default()))?;
            io::copy(&mut fs::File::open(path)?, &mut copy)?;
        }
        Ok(())
    }
}

/// Reads a lone map in the Moving AI format, with cells of 1 m.
pub fn map_file(path: &Path) -> Result<Terrain, WorldError> {
    let text = read_file(path)?;
    let located =
        |MapError { line, problem }| Problem { file: path.into(), line: Some(line), message: problem };
    Ok(Terrain::from_map(&text, 1.0).map_err(located)?)
}

fn read_file(file: &Path) -> Result<String, Problem> {
    read_text(file).map_err(|error| file_problem(file, format!("cannot be read: {error}")))
}

fn file_problem(file: &Path, message: String) -> Problem {
    Problem { file: file.into(), line: None, message }
}
