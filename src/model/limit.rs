//! The limits that clients can run into, and the arithmetic of those that are rates.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr};

use serde::{Deserialize, Serialize};
use thiserror::Error;

/// A limit that has been reached, with its value. Its text names any key that sets it in `[limits]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error, Serialize, Deserialize)]
pub enum Limit {
    #[error("a frame is too long (frame_bytes = {0})")]
    FrameBytes(u32),
    #[error("too many commands (commands_per_s = {0})")]
    Commands(u32),
    #[error("too many messages; wait a moment (chat_per_s = {0})")]
    Chat(u32),
    #[error("the server is full (connections = {0})")]
    Connections(u32),
    #[error("the server has as many HTTP connections as its open files allow ({0})")]
    HttpConnections(u32),
    #[error("too many connections from your address (connections_per_address = {0})")]
    ConnectionsPerAddress(u32),
    #[error("no login came in time (login_s = {0})")]
    LoginTime(u32),
    #[error("too many failed logins; wait a minute (failed_logins = {0})")]
    FailedLogins(u32),
    #[error("too many failed logins from your address; wait a minute (failed_logins_per_address = {0})")]
    FailedLoginsPerAddress(u32),
    #[error("too many passwords are waiting to be checked; try again (password_queue = {0})")]
    PasswordQueue(u32),
    #[error("the client does not read what it is sent (unsent_bytes = {0})")]
    UnsentBytes(u32),
    #[error("the client does not read what it is sent (stall_s = {0})")]
    Stall(u32),
}

/// What limits count an address as. One IPv6 customer has a whole /64.
pub fn address_group(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & !u128::from(u64::MAX)).into(),
        address => address,
    }
}

/// How often something may happen, once a first burst is spent.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    each_us: u64,
    burst: u64,
}

impl Rate {
    /// For a warning, so that a lasting trouble does not flood the log.
    pub const WARNINGS: Self = Self::new(1, 10);

    /// `count` in every `period_s`, all of which may come at once. A count of 0 is no limit.
    pub const fn new(count: u32, period_s: u64) -> Self {
        match count as u64 {
            0 => Self { each_us: 0, burst: 1 },
            burst => Self { each_us: period_s * 1_000_000 / burst, burst },
        }
    }
}

/// One party's share of a [`Rate`].
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RateLimiter {
    /// When all that has been taken will have been paid for.
    paid_us: u64,
}

impl RateLimiter {
    pub fn has_room(self, rate: Rate, now_ms: u64) -> bool {
        self.paid_us <= now_ms * 1000 + (rate.burst - 1) * rate.each_us
    }

    /// Takes one if there is room, and returns whether there was.
    pub fn take(&mut self, rate: Rate, now_ms: u64) -> bool {
        let has_room = self.has_room(rate, now_ms);
        if has_room {
            self.paid_us = self.paid_us.max(now_ms * 1000) + rate.each_us;
        }
        has_room
    }
}

/// A ration for each of any number of parties. It forgets those that owe nothing.
pub struct KeyedRateLimiter<K> {
    rate: Rate,
    owing: BTreeMap<K, RateLimiter>,
    sweep_at_len: usize,
}

impl<K: Ord> KeyedRateLimiter<K> {
    pub fn new(rate: Rate) -> Self {
        Self { rate, owing: BTreeMap::new(), sweep_at_len: 0 }
    }

    pub fn has_room(&self, party: &K, now_ms: u64) -> bool {
        self.owing.get(party).is_none_or(|limiter| limiter.has_room(self.rate, now_ms))
    }

    pub fn take(&mut self, party: K, now_ms: u64) -> bool {
        if self.owing.len() >= self.sweep_at_len {
            self.owing.retain(|_, limiter| limiter.paid_us > now_ms * 1000);
            self.sweep_at_len = 2 * self.owing.len() + 16;
        }
        self.owing.entry(party).or_default().take(self.rate, now_ms)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_followed_by_the_rate_and_idle_parties_are_forgotten() {
        let mut limiters = KeyedRateLimiter::new(Rate::new(6, 60));
        let mut taken = |now_ms| (0..100).filter(|_| limiters.take(0, now_ms)).count();
        assert_eq!([0, 9_999, 10_000, 35_000, 1_000_000].map(&mut taken), [6, 0, 1, 2, 6]);

        (1..10_000).for_each(|party| assert!(limiters.take(party, 1_000_000 + party * 1000)));
        assert!(limiters.owing.len() < 64);
    }

    #[test]
    fn one_customers_addresses_are_one() {
        let of = |text: &str| address_group(text.parse().unwrap());
        assert_eq!((of("2001:db8::1"), of("::ffff:192.0.2.1")), (of("2001:db8::ff:2"), of("192.0.2.1")));
        assert_ne!(of("2001:db8::1"), of("2001:db8:0:1::1"));
    }
}
