//! Backups of a running server: on request, and on a schedule.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use tracing::{error, info};

use super::{Operator, OperatorError};
use crate::backup::{self, Existing};
use crate::store::Records;

const PREFIX: &str = "marchland-";
const SUFFIX: &str = ".bak";
/// The least time from a start to a backup that is overdue, and from one that failed to the next.
const PAUSE: Duration = Duration::from_secs(60);

impl Operator {
    /// On sled, commits wait while it is made.
    pub(crate) fn copy(&self) -> Result<Records, OperatorError> {
        match self.router.node() {
            Some(node) => Ok(node.database.copy()?),
            None => self.with_store(|store| Ok((store.copy()?, Vec::new()))),
        }
    }

    /// Older ones are removed only once the new one is on disk.
    pub(super) fn back_up(&self) -> Result<PathBuf, OperatorError> {
        let (bytes, backups) = (backup::encode(&self.copy()?), &self.config.backups);
        let stamp = humantime::format_rfc3339_millis(SystemTime::now()).to_string().replace(':', "-");
        let path = backups.directory.join(format!("{PREFIX}{stamp}{SUFFIX}"));
        let failed = |error: &dyn ToString| OperatorError::Storage(error.to_string());
        fs::create_dir_all(&backups.directory)
            .map_err(|error| failed(&format!("{}: {error}", backups.directory.display())))?;
        let records = backup::save(&bytes, &path, Existing::Keep).map_err(|error| failed(&error))?;
        for old in
            self.backups().iter().rev().filter(|old| **old != path).skip(backups.keep.saturating_sub(1))
        {
            fs::remove_file(old).ok();
        }
        info!(file = %path.display(), records, "backup");
        Ok(path)
    }

    pub(crate) fn backup_age(&self) -> Option<Duration> {
        Some(fs::metadata(self.backups().last()?).ok()?.modified().ok()?.elapsed().unwrap_or_default())
    }

    pub(super) async fn keep_backing_up(self) {
        let Some(every) = self.config.backups.every else { return };
        loop {
            let wait = self.backup_age().map_or(every, |age| every.saturating_sub(age));
            tokio::time::sleep(wait.max(PAUSE.min(every))).await;
            let operator = self.clone();
            if self.is_in_charge()
                && let Ok(Err(error)) = tokio::task::spawn_blocking(move || operator.back_up()).await
            {
                error!(%error, "a scheduled backup failed");
            }
        }
    }

    /// Oldest first. A file that is not named as the server names them is left alone.
    fn backups(&self) -> Vec<PathBuf> {
        let is_own = |name: &str| {
            let stamp = name.strip_prefix(PREFIX).and_then(|rest| rest.strip_suffix(SUFFIX)?.split_once('T'));
            stamp.is_some_and(|(day, time)| {
                humantime::parse_rfc3339(&format!("{day}T{}", time.replace('-', ":"))).is_ok()
            })
        };
        let entries = fs::read_dir(&self.config.backups.directory).into_iter().flatten().flatten();
        let mut paths: Vec<_> =
            entries.filter(|it| it.file_name().to_str().is_some_and(is_own)).map(|it| it.path()).collect();
        paths.sort();
        paths
    }
}
