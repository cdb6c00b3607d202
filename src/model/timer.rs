//! The timers that scripts start with `after`.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Hook, HookCall, Json};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timer {
    /// Orders an entity's timers by when they were started. [`Timers::apply`] sets it.
    pub number: u64,
    pub name: Arc<str>,
    pub value: Option<Json>,
    pub started_ms: u64,
    /// The delay. With 0, the timer is a queued call: no other timer replaces it.
    pub delay_ms: u64,
}

impl Timer {
    pub fn hook_call(&self) -> HookCall {
        HookCall::new(Hook::Timer, self.name.clone()).with_json(self.value.clone())
    }

    pub fn due_ms(&self) -> u64 {
        self.started_ms + self.delay_ms
    }

    /// Whether the delay has passed. A start in the future is from before the clock was set back. Such a timer
    /// counts from `entered_ms`, when its owner entered the world, so that it does not outlast its full delay.
    fn is_due(&self, entered_ms: u64, now_ms: u64) -> bool {
        /// An upper bound on the difference between two nodes' clocks.
        const SKEW_MS: u64 = 1000;
        let started_ms = if self.started_ms > now_ms + SKEW_MS { entered_ms } else { self.started_ms };
        now_ms >= started_ms + self.delay_ms
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimerChange {
    /// Starts a timer, and replaces a timer of the same name that is not due yet.
    Start(Timer),
    /// Like `Start`, but also replaces a timer that fell due while its player was away. `on.login` starts timers
    /// this way.
    Restart(Timer),
    /// Ends every timer of this name.
    Cancel(Arc<str>),
}

/// One entity's timers, in the order in which they were started.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timers(Vec<Timer>);

impl Timers {
    /// The most timers with a delay that a hook can leave an entity with.
    pub const MAX_DELAYED: usize = 16;
    /// The most timers without a delay that a hook can leave an entity with.
    pub const MAX_QUEUED: usize = 256;

    pub fn iter(&self) -> impl Iterator<Item = &Timer> {
        self.0.iter()
    }

    pub fn apply(&mut self, change: &TimerChange) {
        let (new, due_after_ms) = match change {
            TimerChange::Start(new) => (new, new.started_ms),
            TimerChange::Restart(new) => (new, 0),
            TimerChange::Cancel(name) => return self.0.retain(|timer| timer.name != *name),
        };
        let number = self.0.last().map_or(0, |last| last.number + 1);
        let is_replaced =
            |old: &Timer| old.name == new.name && old.delay_ms > 0 && old.due_ms() > due_after_ms;
        self.0.retain(|old| !is_replaced(old));
        self.0.push(Timer { number, ..new.clone() });
    }

    pub fn remove(&mut self, timer: &Timer) {
        self.0.retain(|other| other != timer);
    }

    /// The timer that has been due for longest, of those that `can_run`.
    pub fn next_due(&self, entered_ms: u64, now_ms: u64, can_run: impl Fn(&Timer) -> bool) -> Option<&Timer> {
        let due = self.iter().filter(|timer| timer.is_due(entered_ms, now_ms) && can_run(timer));
        due.min_by_key(|timer| timer.due_ms())
    }
}

impl FromIterator<Timer> for Timers {
    fn from_iter<I: IntoIterator<Item = Timer>>(timers: I) -> Self {
        let mut timers: Vec<_> = timers.into_iter().collect();
        timers.sort_by_key(|timer| timer.number);
        Self(timers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timer_from_a_node_whose_clock_is_a_little_ahead_is_not_due_early() {
        let timer =
            Timer { number: 0, name: "wait".into(), value: None, started_ms: 900_030, delay_ms: 5000 };
        assert_eq!([900_000, 905_029, 905_030].map(|now_ms| timer.is_due(0, now_ms)), [false, false, true]);
    }
}
