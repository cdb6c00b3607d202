//! `marchland module`

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::CommandResult;

#[derive(clap::Args)]
pub struct Args {
    /// The module, such as `bank`. With none, the modules are listed
    #[arg(requires = "world")]
    name: Option<String>,
    /// A world directory
    world: Option<PathBuf>,
}

pub fn run(Args { name, world }: Args) -> CommandResult {
    let name_of = |file: &str| Path::new(file).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let names: Vec<_> = marchland::standard_modules().map(|(file, _)| name_of(&file)).collect();
    let Some((name, world)) = name.zip(world) else {
        return Ok(writeln!(io::stdout(), "{}", names.join("\n"))?);
    };
    let found = marchland::standard_modules().find(|(file, _)| name_of(file) == name);
    let (file, text) =
        found.ok_or_else(|| format!("there is no module {name:?}; the modules are {}", names.join(", ")))?;
    if !world.join("world.toml").is_file() {
        return Err(format!("{} has no world.toml; name a world directory", world.display()).into());
    }
    let path = world.join(file);
    let write = || {
        fs::create_dir_all(path.with_file_name(""))?;
        File::create_new(&path)?.write_all(text.as_bytes())
    };
    write().map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => format!("{} exists; remove it first to get a new copy", path.display()),
        _ => format!("cannot write {}: {error}", path.display()),
    })?;
    Ok(writeln!(
        io::stdout(),
        "Wrote {}. `require(\"@marchland/{name}\")` now loads that file.",
        path.display()
    )?)
}
