//! The file `STOPPED`, which lets a start skip the check of a database that nothing has touched since a clean stop.
//!
//! The file lists the size and the time of the last change of each of sled's files. A start that finds them all the same
//! opens the database directly. Damage that leaves no such trace is still found by the count of commits, and by sled's
//! checksum of each page that is read.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

const FILE: &str = "STOPPED";

/// Notes the state of the closed database in the data directory `data`.
pub fn record(data: &Path) -> io::Result<()> {
    fs::write(data.join(FILE), describe_tree(&data.join("sled"))?)
}

/// Whether the database is as a clean stop left it.
pub fn is_unchanged(data: &Path) -> bool {
    let recorded = fs::read_to_string(data.join(FILE));

    matches!((recorded, describe_tree(&data.join("sled"))), (Ok(recorded), Ok(found)) if recorded == found)
}

/// Removes the note, because the database is about to change.
pub fn forget(data: &Path) {
    fs::remove_file(data.join(FILE)).ok();
}

fn describe_tree(directory: &Path) -> io::Result<String> {
    let mut lines = Vec::new();
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        let metadata = entry.metadata()?;
        lines.push(if metadata.is_dir() {
            describe_tree(&entry.path())?
        } else {
            format!("{} {} {}\n", entry.file_name().display(), metadata.len(), change_time(&metadata)?)
        });
    }
    lines.sort();
    Ok(lines.concat())
}

/// The inode's time of change, which a program that restores a file's time of modification cannot set.
#[cfg(unix)]
fn change_time(metadata: &Metadata) -> io::Result<String> {
    use std::os::unix::fs::MetadataExt;

    Ok(format!("{}.{:09}", metadata.ctime(), metadata.ctime_nsec()))
}

#[cfg(not(unix))]
fn change_time(metadata: &Metadata) -> io::Result<String> {
    Ok(format!("{:?}", metadata.modified()?))
}
