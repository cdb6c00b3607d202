//! Backups of a running server: on request, and on a schedule.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

use tokio::{task, time};
use tracing::{error, info};

use super::{Operator, OperatorError};
use crate::backup::{self, ERASURES_FILE, Existing};
use crate::store::{Records, create_private_dir, erasures};

const PREFIX: &str = "marchland-";
/// The longest wait before the schedule is looked at again, and so the wait after a backup that failed.
const LOOK_EVERY: Duration = Duration::from_secs(60);

/// Why a backup was made. Its file's name says which, because only scheduled ones are ever removed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BackupKind {
    Manual,
    Scheduled,
}

impl BackupKind {
    fn suffix(self) -> &'static str {
        match self {
            Self::Manual => ".bak",
            Self::Scheduled => "-scheduled.bak",
        }
    }

    fn is_name(self, name: &str) -> bool {
        let stamp =
            name.strip_prefix(PREFIX).and_then(|rest| rest.strip_suffix(self.suffix())?.split_once('T'));
        stamp.is_some_and(|(day, time)| {
            humantime::parse_rfc3339(&format!("{day}T{}", time.replace('-', ":"))).is_ok()
        })
    }
}

impl Operator {
    /// On sled, commits wait while it is made.
    pub(crate) fn copy(&self) -> Result<Records, OperatorError> {
        match self.router.node() {
            Some(node) => Ok(node.database.copy()?),
            None => self.with_store(|store| Ok((store.copy()?, Vec::new()))),
        }
    }

    pub(super) fn back_up(&self, kind: BackupKind) -> Result<PathBuf, OperatorError> {
        self.write_backup(kind).inspect_err(|_| _ = self.router.gauges().failed_backups.fetch_add(1, Relaxed))
    }

    /// Brings the list of erased accounts beside the backups up to date.
    pub(super) fn list_erasures(&self) -> Result<(), OperatorError> {
        let _editing = self.begin_editing();
        let directory = self.backup_directory()?;
        erasures::extend_list(&directory, self.books()?.erased_accounts()?).map_err(|error| {
            OperatorError::Storage(format!("{}: {error}", directory.join(ERASURES_FILE).display()))
        })
    }

    /// The age of the newest backup of either kind. One that is dated in the future has no known age.
    pub(crate) fn backup_age(&self) -> Option<Duration> {
        let paths =
            [BackupKind::Manual, BackupKind::Scheduled].into_iter().flat_map(|kind| self.backups(kind));
        paths.filter_map(|path| fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()).min()
    }

    /// Whether this server should have made a backup by now, and has not.
    pub(crate) fn is_backup_overdue(&self) -> bool {
        let is_overdue =
            |every: Duration| self.backup_age().is_none_or(|age| age > every + every.min(LOOK_EVERY));
        self.is_in_charge() && self.config.backups.every.is_some_and(is_overdue)
    }

    /// Makes a backup whenever the newest is as old as the schedule allows, or there is none: also at a start.
    pub(super) async fn keep_backing_up(self) {
        let Some(every) = self.config.backups.every else { return };
        loop {
            let mut wait = self.backup_age().map_or(Duration::ZERO, |age| every.saturating_sub(age));
            if wait.is_zero() {
                wait = every;
                let operator = self.clone();
                if self.is_in_charge()
                    && let Ok(Err(error)) =
                        task::spawn_blocking(move || operator.back_up(BackupKind::Scheduled)).await
                {
                    error!(%error, "a scheduled backup failed");
                }
            }
            time::sleep(wait.min(LOOK_EVERY)).await;
        }
    }

    /// Older scheduled ones are removed only once a new one is on disk.
    fn write_backup(&self, kind: BackupKind) -> Result<PathBuf, OperatorError> {
        let bytes = backup::encode(&self.copy()?);
        let stamp = humantime::format_rfc3339_millis(SystemTime::now()).to_string().replace(':', "-");
        let path = self.backup_directory()?.join(format!("{PREFIX}{stamp}{}", kind.suffix()));
        let records = backup::save(&bytes, &path, Existing::Keep)
            .map_err(|error| OperatorError::Storage(error.to_string()))?;
        if kind == BackupKind::Scheduled {
            let older = self.backups(kind).into_iter().rev().filter(|old| *old != path);
            for old in older.skip(self.config.backups.keep.saturating_sub(1)) {
                fs::remove_file(old).ok();
            }
        }
        self.list_erasures()?;
        info!(file = %path.display(), records, "backup");
        Ok(path)
    }

    fn backup_directory(&self) -> Result<PathBuf, OperatorError> {
        let directory = &self.config.backups.directory;
        match create_private_dir(directory) {
            Ok(()) => Ok(directory.clone()),
            Err(error) => Err(OperatorError::Storage(format!("{}: {error}", directory.display()))),
        }
    }

    /// Oldest first. A file that is not named as the server names them is left alone.
    fn backups(&self, kind: BackupKind) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.config.backups.directory).into_iter().flatten().flatten();
        let own = entries.filter(|entry| entry.file_name().to_str().is_some_and(|name| kind.is_name(name)));
        let mut paths: Vec<_> = own.map(|entry| entry.path()).collect();
        paths.sort();
        paths
    }
}
