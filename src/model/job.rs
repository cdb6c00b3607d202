//! Jobs: stored work that is due at a time.

use std::sync::Arc;

use cronexpr::{FallbackTimezoneOption, MakeTimestamp, ParseOptions};
use serde::{Deserialize, Serialize};

use super::{CharacterId, Json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum JobKind {
    /// From `world.schedule`.
    Job,
    /// The name is the cron expression. The key is empty for the schedule, or the time of a run that was set aside.
    Cron,
    /// The key is the uid of a character that has been deleted.
    CharacterDeleted,
    /// A delivery whose hook has failed. The key is the recipient's uid, a slash, and a number.
    Delivery,
    /// A message in the outbox. The name is the webhook's, and the key is the message's id.
    Webhook,
    /// The name is a map's id, and the key is the id of an instance that has opened. The value is a list of the
    /// hook's arguments.
    InstanceOpen,
    /// The same for an instance that has closed.
    InstanceClose,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct JobId {
    pub kind: JobKind,
    pub name: Arc<str>,
    pub key: Arc<str>,
}

impl JobId {
    pub fn new(kind: JobKind, name: impl Into<Arc<str>>, key: impl Into<Arc<str>>) -> Self {
        Self { kind, name: name.into(), key: key.into() }
    }

    /// Whether this is the job that stands for all the runs of a cron expression.
    pub fn is_schedule(&self) -> bool {
        self.kind == JobKind::Cron && self.key.is_empty()
    }

    /// The character that the key begins with.
    pub fn character(&self) -> Option<CharacterId> {
        self.key.split('/').next()?.parse().ok().map(CharacterId)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub due_ms: u64,
    pub value: Option<Json>,
    /// How many runs in a row have failed.
    pub failures: u32,
    /// Why the last run failed.
    pub error: Option<String>,
    /// Whether the job has failed so often that it now waits for an operator.
    pub is_set_aside: bool,
}

impl Job {
    const MAX_ERROR_CHARS: usize = 300;

    pub fn new(due_ms: u64, value: Option<Json>) -> Self {
        Self { due_ms, value, failures: 0, error: None, is_set_aside: false }
    }

    /// The job after a failed run. It waits for the next of `retry_delays_s`, or is set aside if none is left.
    pub fn after_failure(&self, error: &str, retry_delays_s: &[u64], now_ms: u64) -> Self {
        let delay_s = retry_delays_s.get(self.failures as usize);
        Self {
            due_ms: now_ms + delay_s.map_or(0, |delay_s| delay_s * 1000),
            value: self.value.clone(),
            failures: self.failures + 1,
            error: Some(error.chars().take(Self::MAX_ERROR_CHARS).collect()),
            is_set_aside: delay_s.is_none(),
        }
    }
}

/// The store's answer to the job runner's poll.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DueJobs {
    /// The jobs that have been due for longest.
    pub jobs: Vec<JobId>,
    /// When the store next has something to do or to hand out.
    pub next_poll_ms: u64,
}

/// The first time after `after_ms` that a cron expression names. Its time zone is UTC unless it ends in another.
pub fn next_cron_ms(expression: &str, after_ms: u64) -> Result<u64, String> {
    let mut options = ParseOptions::default();
    options.fallback_timezone_option = FallbackTimezoneOption::UTC;
    let next = cronexpr::parse_crontab_with(expression, options)
        .and_then(|crontab| crontab.find_next(MakeTimestamp::from_millisecond(after_ms as i64)?.0));
    next.map(|time| time.timestamp().as_millisecond() as u64).map_err(|error| error.to_string())
}
