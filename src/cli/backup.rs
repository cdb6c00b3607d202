//! `marchland backup` and `marchland restore`

use std::io::{self, Write};
use std::path::PathBuf;

use marchland::backup::{self, ERASURES_FILE, IfExists, RestoreReport};

use super::remote::AdminClient;
use super::{CommandResult, DataArgs, PostgresArgs};

#[derive(clap::Args)]
pub struct BackupArgs {
    /// The file to write
    file: PathBuf,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    pub(super) postgres: PostgresArgs,
    #[command(flatten)]
    remote: AdminClient,
    /// Overwrites the file if it exists
    #[arg(long)]
    replace: bool,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// A file that `backup` wrote
    file: PathBuf,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    pub(super) postgres: PostgresArgs,
    /// Goes ahead if there is data, and moves that to DIR/replaced-N, or from PostgreSQL to DIR/replaced-N.bak
    #[arg(long)]
    replace: bool,
}

pub fn backup(BackupArgs { file, data, postgres, remote, replace }: BackupArgs) -> CommandResult {
    let records = match (remote.admin, postgres.endpoint()) {
        (Some(_), _) => {
            backup::save(remote.download(&data.path, "backup", [])?, &file, overwrite_policy(replace))?
        }
        (None, Some(postgres)) => backup::backup_postgres(&postgres, &file, overwrite_policy(replace))?,
        (None, None) => backup::backup(&data.path, &file, overwrite_policy(replace))?,
    };
    Ok(writeln!(io::stdout(), "Wrote {records} records to {}.", file.display())?)
}

pub fn restore(RestoreArgs { file, data, postgres, replace }: RestoreArgs) -> CommandResult {
    let (restored, destination) = match postgres.endpoint() {
        Some(postgres) => (
            backup::restore_postgres(&file, &postgres, &data.path, overwrite_policy(replace))?,
            "PostgreSQL".into(),
        ),
        None => (backup::restore(&file, &data.path, overwrite_policy(replace))?, data.path.to_string_lossy()),
    };
    let RestoreReport { records, replaced_data_path, skipped_erased_accounts, revived_accounts, .. } =
        restored;
    writeln!(io::stdout(), "Restored {records} records to {destination}.")?;
    match skipped_erased_accounts {
        Some(0) => {}
        Some(count) => writeln!(io::stdout(), "Accounts that were erased since, and stay erased: {count}.")?,
        None => writeln!(
            io::stdout(),
            "No list of erased accounts was found, so any that were erased after this backup are back. If there are \
             some, copy `{ERASURES_FILE}` from the server's backups to beside the file, and restore it again."
        )?,
    }
    if !revived_accounts.is_empty() {
        writeln!(
            io::stdout(),
            "These accounts had been deleted, and are back. Delete any that were erased again: {revived_accounts:?}"
        )?;
    }
    if let Some(old) = replaced_data_path {
        writeln!(io::stdout(), "What it held before is in {}.", old.display())?;
    }
    Ok(())
}

fn overwrite_policy(replace: bool) -> IfExists {
    if replace { IfExists::Replace } else { IfExists::Keep }
}
