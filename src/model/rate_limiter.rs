//! Rate limiters, which take the time as an argument.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How often something may happen, once a first burst is spent.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    interval_us: u64,
    burst: u64,
}

impl Rate {
    /// The rate of a repeated warning, so that a lasting fault does not flood the log.
    pub const WARNINGS: Self = Self::new(1, 10);

    /// Allows `count` events in every `period_s`, all of which may come at once. A count of 0 is no limit.
    pub const fn new(count: u32, period_s: u64) -> Self {
        match count as u64 {
            0 => Self { interval_us: 0, burst: 1 },
            burst => Self { interval_us: period_s * 1_000_000 / burst, burst },
        }
    }
}

/// Holds one source of events to a [`Rate`], by the generic cell rate algorithm.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RateLimiter {
    /// When the full burst will be available again.
    full_us: u64,
}

impl RateLimiter {
    pub fn has_room(self, rate: Rate, now_ms: u64) -> bool {
        self.full_us <= now_ms * 1000 + (rate.burst - 1) * rate.interval_us
    }

    /// Takes one permit if there is room, and returns whether there was.
    pub fn take(&mut self, rate: Rate, now_ms: u64) -> bool {
        let has_room = self.has_room(rate, now_ms);
        if has_room {
            self.full_us = self.full_us.max(now_ms * 1000) + rate.interval_us;
        }
        has_room
    }
}

/// A [`RateLimiter`] for each key. Keys whose full burst is available again are forgotten.
pub struct KeyedRateLimiter<K> {
    rate: Rate,
    limiters: BTreeMap<K, RateLimiter>,
    sweep_at_len: usize,
}

impl<K: Ord> KeyedRateLimiter<K> {
    pub fn new(rate: Rate) -> Self {
        Self { rate, limiters: BTreeMap::new(), sweep_at_len: 0 }
    }

    pub fn has_room(&self, key: &K, now_ms: u64) -> bool {
        self.limiters.get(key).is_none_or(|limiter| limiter.has_room(self.rate, now_ms))
    }

    pub fn take(&mut self, key: K, now_ms: u64) -> bool {
        if self.limiters.len() >= self.sweep_at_len {
            self.limiters.retain(|_, limiter| limiter.full_us > now_ms * 1000);
            self.sweep_at_len = 2 * self.limiters.len() + 16;
        }
        self.limiters.entry(key).or_default().take(self.rate, now_ms)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_followed_by_the_rate_and_idle_keys_are_forgotten() {
        let mut limiters = KeyedRateLimiter::new(Rate::new(6, 60));
        let mut taken = |now_ms| (0..100).filter(|_| limiters.take(0, now_ms)).count();
        assert_eq!([0, 9_999, 10_000, 35_000, 1_000_000].map(&mut taken), [6, 0, 1, 2, 6]);

        for key in 1..10_000 {
            assert!(limiters.take(key, 1_000_000 + key * 1000));
        }
        assert!(limiters.limiters.len() < 64);
    }
}
