//! `marchland import`

use std::io::{self, Write};
use std::path::PathBuf;

use super::CommandResult;

#[derive(clap::Subcommand)]
pub enum Source {
    /// The tables and geodata of an l2-unity server
    L2unity {
        /// The folder that holds them
        #[arg(value_name = "SRC")]
        source: PathBuf,
        /// A new or empty directory for the world
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
}

pub fn run(Source::L2unity { source, out }: Source) -> CommandResult {
    super::check::print_world_summary(&marchland::import::l2unity(&source)?.write(&out)?)?;
    Ok(writeln!(io::stdout(), "Run it with `marchland serve {} --l2unity 127.0.0.1:11000`.", out.display())?)
}
