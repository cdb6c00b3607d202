//! The part of a server's configuration that operators' work needs.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use crate::content::World;
use crate::store::RecordSource;

/// Checks that the server would start with this world and this stored data. The error says why not.
pub type StartCheck = Box<dyn Fn(&World, Box<dyn RecordSource>) -> Result<(), String> + Send + Sync>;

pub struct AdminSettings {
    /// The data directory.
    pub data_directory: PathBuf,
    /// This node's name; `None` outside a cluster.
    pub node_name: Option<String>,
    pub backups: Backups,
    pub dropped_log_lines: Arc<AtomicU64>,
    pub start_check: StartCheck,
}

/// The backups that a running server makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Backups {
    /// Where backups go; by default `backups` in the data directory.
    pub directory: PathBuf,
    /// The time between two backups; by default an hour. With `None`, a backup is made only when an operator asks.
    pub every: Option<Duration>,
    /// How many of the newest scheduled backups are kept; by default 24. Those that an operator asks for all stay.
    pub keep: usize,
}
