//! Logs what hooks print and how they fail, within a rate, and keeps the first few entries for tests and the console.

use std::sync::Arc;

use tracing::{info, warn};

use super::fault::{Fault, Location};
use super::runner::RunReport;
use crate::model::{Rate, RateLimiter};

/// How many prints and failures wait for [`ScriptLog::poll`].
const MAX_ENTRIES: usize = 32;
const LOG_RATE: Rate = Rate::new(30, 60);

#[derive(Debug)]
pub enum ScriptLogEntry {
    Printed(Location, String),
    /// A failure, and the name of the hook's own entity or of its job.
    Failed(Fault, Arc<str>),
}

#[derive(Default)]
pub struct ScriptLog {
    print_limiter: RateLimiter,
    fault_limiter: RateLimiter,
    entries: Vec<ScriptLogEntry>,
}

impl ScriptLog {
    /// Logs one run. `zone` gives the name of the zone that it ran in, if it ran in any.
    pub fn record(
        &mut self,
        report: &RunReport,
        zone: impl Fn() -> Option<String>,
        entity: &Arc<str>,
        now_ms: u64,
    ) {
        for ((file, line), text) in &report.prints {
            if self.print_limiter.take(LOG_RATE, now_ms) {
                info!(zone = zone(), entity = &**entity, file, line, text, "script");
            }
            // Prints fill at most half of the list, so that they cannot crowd out a failure.
            if self.entries.len() < MAX_ENTRIES / 2 {
                self.entries.push(ScriptLogEntry::Printed((file.clone(), *line), text.clone()));
            }
        }
        let Err(fault @ Fault { file, line, message, .. }) = &report.result else { return };
        if self.fault_limiter.take(LOG_RATE, now_ms) {
            warn!(zone = zone(), entity = &**entity, file, line, error = message, "a script failed");
        }
        if self.entries.len() < MAX_ENTRIES {
            self.entries.push(ScriptLogEntry::Failed(fault.clone(), entity.clone()));
        }
    }

    /// Takes the first prints and failures since the last call.
    pub fn poll(&mut self) -> impl Iterator<Item = ScriptLogEntry> {
        self.entries.drain(..)
    }
}
