//! File permissions. The data holds the hashes of players' secrets, so only its owner may read it.

use std::fs::{self, DirBuilder};
use std::io;
use std::path::Path;

use super::TOKEN_FILE;
use super::backup::DEFAULT_DIRECTORY;

/// Creates a private directory, and any missing parents. An existing directory is left as it is.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Creates a node's data directory, or makes an existing directory private. A directory that also holds other files
/// stays as it is: the token and the backups that a node writes there are private anyway.
pub fn prepare_node_directory(path: &Path) -> io::Result<()> {
    create_private_dir(path)?;
    for entry in fs::read_dir(path)? {
        let name = entry?.file_name();
        let name = name.to_string_lossy();
        if ![TOKEN_FILE, DEFAULT_DIRECTORY, "lost+found"].contains(&&*name) && !name.starts_with("replaced-")
        {
            return Ok(());
        }
    }
    make_private(path)
}

/// Takes all rights from other users, to a directory and to each entry in it.
///
/// What another user owns stays as it is: the root of a mounted volume often belongs to root. The entries that the
/// server has made in it are its own, and are still made private.
#[cfg(unix)]
pub fn make_private(directory: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let mut paths = vec![directory.to_owned()];
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if !entry.file_type()?.is_symlink() {
            paths.push(entry.path());
        }
    }
    for path in paths {
        let mode = fs::metadata(&path)?.permissions().mode();
        match fs::set_permissions(&path, PermissionsExt::from_mode(mode & !0o077)) {
            Err(error) if error.kind() != io::ErrorKind::PermissionDenied => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// On Windows a directory has the access list of its parent.
#[cfg(not(unix))]
pub fn make_private(_: &Path) -> io::Result<()> {
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_nodes_directory_is_closed_unless_it_holds_other_files() {
        for (file, mode) in [(TOKEN_FILE, 0o700), ("world.toml", 0o755)] {
            let directory = tempfile::tempdir().unwrap();
            fs::set_permissions(&directory, PermissionsExt::from_mode(0o755)).unwrap();
            fs::write(directory.path().join(file), "").unwrap();
            prepare_node_directory(directory.path()).unwrap();
            assert_eq!(fs::metadata(&directory).unwrap().permissions().mode() & 0o777, mode, "{file}");
        }
    }
}
