//! `marchland new`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use marchland::import;

use super::CommandResult;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// A Tiled map (.tmx, .tmj, .json) or a .map file. It is copied, with its tilesets and images
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Also writes a small playable project for this engine, beside the world in DIR-godot
    #[arg(long, value_name = "ENGINE")]
    client: Option<Engine>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Engine {
    /// Godot 4
    Godot,
}

pub fn run(Args { directory, map, client }: Args) -> CommandResult {
    let project = client.map(|Engine::Godot| project_directory(&directory)).transpose()?;
    super::check::print_world_summary(&import::starter(map.as_deref())?.write(&directory)?)?;
    let mut out = io::stdout();
    writeln!(
        out,
        "Run it with `marchland serve {0} --watch`, and its tests with `marchland test {0}`.",
        directory.display()
    )?;
    if let Some(project) = project {
        import::write_godot_project(&project)?;
        writeln!(out, "Play it with `godot --path {}`, or open that folder in Godot.", project.display())?;
    }
    Ok(())
}

/// The directory for the Godot project. It is checked before the world is written, so that a refusal writes nothing.
fn project_directory(world: &Path) -> io::Result<PathBuf> {
    // A path such as `.` has no name of its own.
    let world = if world.file_name().is_some() { world.to_owned() } else { world.canonicalize()? };
    let mut name = world.file_name().unwrap_or_default().to_owned();
    name.push("-godot");
    let project = world.with_file_name(name);
    if project.exists() && !project.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        let problem =
            format!("{} is in the way of the Godot project; name a new directory", project.display());
        return Err(io::Error::new(io::ErrorKind::AlreadyExists, problem));
    }
    Ok(project)
}
