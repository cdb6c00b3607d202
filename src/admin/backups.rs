//! Backups of a running server: on request, and on a schedule.

use std::fs;
use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use tokio::{task, time};
use tracing::{error, info};

use super::nodes::Nodes;
use super::store_client::StoreClient;
use super::{Backups, OperatorError, lock};
use crate::actors::Router;
use crate::store::backup::{self, ERASURES_FILE, IfExists};
use crate::store::{create_private_dir, erasures};

const FILE_NAME_PREFIX: &str = "marchland-";
/// The longest wait before the schedule is checked again, and so the wait after a backup that failed.
const CHECK_EVERY: Duration = Duration::from_secs(60);

/// Why a backup was made. The file's name shows the kind, because only scheduled backups are ever removed.
#[derive(Clone, Copy, PartialEq)]
pub enum BackupKind {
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

    fn matches_file_name(self, name: &str) -> bool {
        let timestamp = name
            .strip_prefix(FILE_NAME_PREFIX)
            .and_then(|rest| rest.strip_suffix(self.suffix())?.split_once('T'));
        timestamp.is_some_and(|(day, time)| {
            humantime::parse_rfc3339(&format!("{day}T{}", time.replace('-', ":"))).is_ok()
        })
    }
}

/// Writes and prunes the files in the backup directory.
pub struct BackupWriter {
    router: Router,
    nodes: Nodes,
    store: StoreClient,
    settings: Backups,
    data_directory: PathBuf,
    /// Held while the list of erased accounts is read and extended.
    erasure_list_lock: Mutex<()>,
}

impl BackupWriter {
    pub fn new(router: &Router, settings: Backups, data_directory: PathBuf) -> Self {
        Self {
            router: router.clone(),
            nodes: Nodes::new(router),
            store: StoreClient::new(router),
            settings,
            data_directory,
            erasure_list_lock: Mutex::default(),
        }
    }

    pub fn back_up(&self, kind: BackupKind) -> Result<PathBuf, OperatorError> {
        let outcome = self.write(kind);
        if outcome.is_err() {
            self.router.gauges().failed_backups.fetch_add(1, Relaxed);
        }
        outcome
    }

    /// Makes a backup to be downloaded. It is written to a file with no name first, so that a slow reader cannot keep the
    /// snapshot open.
    pub fn spool(&self) -> Result<File, OperatorError> {
        backup::spool_snapshot(self.store.snapshot()?, &self.data_directory)
            .map_err(|error| OperatorError::Storage(error.to_string()))
    }

    /// Brings the list of erased accounts beside the backups up to date.
    pub fn update_erasure_list(&self) -> Result<(), OperatorError> {
        let _guard = lock(&self.erasure_list_lock);
        let directory = self.create_directory()?;
        erasures::extend_list(&directory, self.store.lookup()?.erased_accounts()?).map_err(|error| {
            OperatorError::Storage(format!("{}: {error}", directory.join(ERASURES_FILE).display()))
        })
    }

    /// The age of the newest backup of either kind. A backup that is dated in the future is ignored.
    pub fn newest_age(&self) -> Option<Duration> {
        let paths = [BackupKind::Manual, BackupKind::Scheduled].into_iter().flat_map(|kind| self.files(kind));
        paths.filter_map(|path| fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()).min()
    }

    /// Whether this server should have made a backup by now, and has not.
    pub fn is_overdue(&self) -> bool {
        let is_overdue =
            |every: Duration| self.newest_age().is_none_or(|age| age > every + every.min(CHECK_EVERY));
        self.nodes.is_leader() && self.settings.every.is_some_and(is_overdue)
    }

    /// Makes a backup whenever there is none, or the newest is as old as the schedule allows: also at a start.
    pub async fn run_schedule(self: Arc<Self>) {
        let Some(every) = self.settings.every else { return };
        loop {
            let mut wait = self.newest_age().map_or(Duration::ZERO, |age| every.saturating_sub(age));
            if wait.is_zero() {
                wait = every;
                let writer = self.clone();
                if self.nodes.is_leader()
                    && let Ok(Err(error)) =
                        task::spawn_blocking(move || writer.back_up(BackupKind::Scheduled)).await
                {
                    error!(%error, "a scheduled backup failed");
                }
            }
            time::sleep(wait.min(CHECK_EVERY)).await;
        }
    }

    /// Writes a backup. Older scheduled backups are removed only once the new one is on disk.
    fn write(&self, kind: BackupKind) -> Result<PathBuf, OperatorError> {
        let timestamp = humantime::format_rfc3339_millis(SystemTime::now()).to_string().replace(':', "-");
        let path = self.create_directory()?.join(format!("{FILE_NAME_PREFIX}{timestamp}{}", kind.suffix()));
        let records = backup::save_snapshot(self.store.snapshot()?, &path, IfExists::Keep)
            .map_err(|error| OperatorError::Storage(error.to_string()))?;
        if kind == BackupKind::Scheduled {
            let older = self.files(kind).into_iter().rev().filter(|old| *old != path);
            for old in older.skip(self.settings.keep.saturating_sub(1)) {
                fs::remove_file(old).ok();
            }
        }
        self.update_erasure_list()?;
        info!(file = %path.display(), records, "backup");
        Ok(path)
    }

    fn create_directory(&self) -> Result<PathBuf, OperatorError> {
        let directory = &self.settings.directory;
        match create_private_dir(directory) {
            Ok(()) => Ok(directory.clone()),
            Err(error) => Err(OperatorError::Storage(format!("{}: {error}", directory.display()))),
        }
    }

    /// The backups of one kind, oldest first. A file that is not named as the server names backups is left out.
    fn files(&self, kind: BackupKind) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.settings.directory).into_iter().flatten().flatten();
        let backup_entries = entries
            .filter(|entry| entry.file_name().to_str().is_some_and(|name| kind.matches_file_name(name)));
        let mut paths: Vec<_> = backup_entries.map(|entry| entry.path()).collect();
        paths.sort();
        paths
    }
}
