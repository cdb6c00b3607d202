//! `marchland backup` and `marchland restore`

use std::io::{self, Write};
use std::path::PathBuf;

use marchland::backup::{self, ERASURES_FILE, Existing, Restored};

use super::remote::Remote;
use super::{Data, Outcome, Postgres};

#[derive(clap::Args)]
pub struct BackupArgs {
    /// The file to write
    file: PathBuf,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    pub(super) postgres: Postgres,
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
    #[command(flatten)]
    pub(super) postgres: Postgres,
    /// Goes ahead if there is data, and moves that to DIR/replaced-N, or from PostgreSQL to DIR/replaced-N.bak
    #[arg(long)]
    replace: bool,
}

pub fn backup(BackupArgs { file, data, postgres, remote, replace }: BackupArgs) -> Outcome {
    let records = match (remote.admin, postgres.endpoint()) {
        (Some(_), _) => backup::save(&remote.get(&data.path, "backup", "")?, &file, existing(replace))?,
        (None, Some(postgres)) => backup::backup_postgres(&postgres, &file, existing(replace))?,
        (None, None) => backup::backup(&data.path, &file, existing(replace))?,
    };
    Ok(writeln!(io::stdout(), "Wrote {records} records to {}.", file.display())?)
}

pub fn restore(RestoreArgs { file, data, postgres, replace }: RestoreArgs) -> Outcome {
    let (restored, place) = match postgres.endpoint() {
        Some(postgres) => {
            (backup::restore_postgres(&file, &postgres, &data.path, existing(replace))?, "PostgreSQL".into())
        }
        None => (backup::restore(&file, &data.path, existing(replace))?, data.path.to_string_lossy()),
    };
    let Restored { records, set_aside, left_erased, brought_back, .. } = restored;
    writeln!(io::stdout(), "Restored {records} records to {place}.")?;
    match left_erased {
        Some(0) => {}
        Some(count) => writeln!(io::stdout(), "Accounts that were erased since, and stay erased: {count}.")?,
        None => writeln!(
            io::stdout(),
            "No list of erased accounts was found, so any that were erased after this backup are back. If there are \
             some, copy `{ERASURES_FILE}` from the server's backups to beside the file, and restore it again."
        )?,
    }
    if !brought_back.is_empty() {
        writeln!(
            io::stdout(),
            "These accounts had been deleted, and are back. Delete any that were erased again: {brought_back:?}"
        )?;
    }
    if let Some(old) = set_aside {
        writeln!(io::stdout(), "What it held before is in {}.", old.display())?;
    }
    Ok(())
}

fn existing(replace: bool) -> Existing {
    if replace { Existing::Replace } else { Existing::Keep }
}
