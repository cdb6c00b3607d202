//! `marchland backup` and `marchland restore`

use std::io::{self, Write};
use std::path::PathBuf;

use marchland::backup::{self, Existing, Restored};

use super::remote::Remote;
use super::{Data, Outcome};

#[derive(clap::Args)]
pub struct BackupArgs {
    /// The file to write
    file: PathBuf,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    remote: Remote,
    /// Overwrites the file if it exists
    #[arg(long)]
    replace: bool,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// A file that `backup` wrote
    file: PathBuf,
    #[command(flatten)]
    data: Data,
    /// Goes ahead if the directory holds data, and moves that to DIR/replaced-N
    #[arg(long)]
    replace: bool,
}

pub fn backup(BackupArgs { file, data, remote, replace }: BackupArgs) -> Outcome {
    let records = match remote.admin {
        Some(_) => backup::save(&remote.get(&data.path, "backup", "")?, &file, existing(replace))?,
        None => backup::backup(&data.path, &file, existing(replace))?,
    };
    Ok(writeln!(io::stdout(), "Wrote {records} records to {}.", file.display())?)
}

pub fn restore(RestoreArgs { file, data, replace }: RestoreArgs) -> Outcome {
    let Restored { records, set_aside, .. } = backup::restore(&file, &data.path, existing(replace))?;
    writeln!(io::stdout(), "Restored {records} records to {}.", data.path.display())?;
    Ok(set_aside
        .iter()
        .try_for_each(|old| writeln!(io::stdout(), "What it held before is in {}.", old.display()))?)
}

fn existing(replace: bool) -> Existing {
    if replace { Existing::Replace } else { Existing::Keep }
}
