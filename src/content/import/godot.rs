//! The Godot project that `marchland new --client godot` writes.

use std::fs;
use std::io;
use std::path::Path;

use include_dir::{Dir, include_dir};

use super::{create_empty_directory, unwritable};
use crate::content::WorldError;

static SAMPLE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/sdk/godot/sample");
static ADDONS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/sdk/godot/addons");

/// Writes a small playable Godot project, with the client library in it, to a new or empty directory.
pub fn write_godot_project(directory: &Path) -> Result<(), WorldError> {
    let write = || -> io::Result<()> {
        create_empty_directory(directory)?;
        SAMPLE.extract(directory)?;
        let addons = directory.join("addons");
        fs::create_dir(&addons)?;
        ADDONS.extract(addons)
    };
    write().map_err(|error| unwritable(directory, &error))
}
