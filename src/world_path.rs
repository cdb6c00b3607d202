//! Relative paths between the files of a world directory.

use std::io;

/// Resolves `reference`, a path written in the file `from`, to a name relative to the world directory.
/// A path that leads out of the directory is an error.
pub fn resolve(from: &str, reference: &str) -> io::Result<String> {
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
