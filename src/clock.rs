//! The world's one clock.

use std::time::{Duration, Instant, SystemTime};

/// A clock in milliseconds since 1970. It is set once and then counts by itself, so it never steps or runs backwards.
#[derive(Clone, Copy)]
pub struct Clock {
    started: Instant,
    started_ms: u64,
}

impl Clock {
    pub fn start() -> Self {
        let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self::at(since_1970.as_millis() as u64)
    }

    pub fn at(now_ms: u64) -> Self {
        Self { started: Instant::now(), started_ms: now_ms }
    }

    pub fn now_ms(self) -> u64 {
        self.started_ms + self.started.elapsed().as_millis() as u64
    }

    pub fn until(self, due_ms: u64) -> Duration {
        Duration::from_millis(due_ms.saturating_sub(self.started_ms)).saturating_sub(self.started.elapsed())
    }
}
