//! The data holds the hashes of players' secrets, so only its owner may read it.

use std::fs::{self, DirBuilder};
use std::io;
use std::path::Path;

/// Creates a directory, and any parents that it lacks. One that exists is left as it is.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Takes all rights from other users, to a directory and to each entry in it.
///
/// What another user owns stays as it is: the root of a mounted volume often belongs to root. The entries that the
/// server has made in it are its own, and are closed all the same.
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
