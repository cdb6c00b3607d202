//! `marchland new`

use std::io::{self, Write};
use std::path::PathBuf;

use super::CommandResult;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// A Tiled map (.tmx, .tmj, .json) or a .map file. It is copied, with its tilesets and images
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
}

pub fn run(Args { directory, map }: Args) -> CommandResult {
    super::check::print_world_summary(&marchland::import::starter(map.as_deref())?.write(&directory)?)?;
    Ok(writeln!(
        io::stdout(),
        "Run it with `marchland serve {0} --watch`, and its tests with `marchland test {0}`.",
        directory.display()
    )?)
}
