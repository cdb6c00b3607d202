//! The timer of a request that is repeated until it is answered.

use serde::{Deserialize, Serialize};

/// Says when a request should be sent again. Any message may be lost, so whoever waits for an answer keeps a timer
/// beside the request, polls it every tick, and drops both when the answer comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RetryTimer {
    due_ms: u64,
    wait_ms: u32,
    longest_wait_ms: u32,
}

impl RetryTimer {
    /// For a request that no player is watching tick by tick.
    pub const NORMAL: Self = Self::every(1000);
    /// For a request whose loss a player would see as lag.
    pub const FAST: Self = Self::every(300);

    /// A timer that is due at once, and then `wait_ms` after each sending.
    const fn every(wait_ms: u32) -> Self {
        Self { due_ms: 0, wait_ms, longest_wait_ms: wait_ms }
    }

    /// The same timer with a wait that doubles after each sending, up to `longest_wait_ms`.
    pub const fn with_backoff(self, longest_wait_ms: u32) -> Self {
        Self { longest_wait_ms, ..self }
    }

    /// The timer as it is after its request has been sent at `now_ms`.
    pub fn sent_at(self, now_ms: u64) -> Self {
        let wait_ms = self.longest_wait_ms.min(self.wait_ms * 2);
        Self { due_ms: now_ms + u64::from(self.wait_ms), wait_ms, ..self }
    }

    /// Whether to send the request now. If so, the next wait begins.
    pub fn poll(&mut self, now_ms: u64) -> bool {
        let is_due = now_ms >= self.due_ms;
        if is_due {
            *self = self.sent_at(now_ms);
        }
        is_due
    }
}

impl Default for RetryTimer {
    fn default() -> Self {
        Self::NORMAL
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sendings(mut timer: RetryTimer, until_ms: u64) -> Vec<u64> {
        (0..=until_ms).step_by(100).filter(|now_ms| timer.poll(*now_ms)).collect()
    }

    #[test]
    fn a_request_goes_at_once_and_again_after_each_wait() {
        assert_eq!(sendings(RetryTimer::FAST, 1000), [0, 300, 600, 900]);
        assert_eq!(sendings(RetryTimer::NORMAL.sent_at(200), 3000), [1200, 2200]);
    }

    #[test]
    fn backoff_doubles_the_wait_up_to_its_limit() {
        assert_eq!(sendings(RetryTimer::NORMAL.with_backoff(4000), 12_000), [0, 1000, 3000, 7000, 11_000]);
    }

    #[test]
    fn a_stall_causes_one_sending_and_no_burst() {
        let mut timer = RetryTimer::FAST.sent_at(0);
        assert_eq!([5000, 5100, 5300].map(|now_ms| timer.poll(now_ms)), [true, false, true]);
    }
}
