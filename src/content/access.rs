//! Who gets in, and how much each may ask: the `[limits]` and `[accounts]` tables of `world.toml`.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::checker::{Checker, Span};
use crate::model::Rate;

/// The `[limits]` table, which `docs/security.md` explains. A limit per address of 0 means no limit.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub frame_bytes: u32,
    pub commands_per_s: u32,
    pub chat_per_s: u32,
    pub connections: u32,
    pub connections_per_address: u32,
    #[serde(deserialize_with = "deserialize_networks")]
    pub unlimited_addresses: Vec<IpNet>,
    pub login_s: u32,
    pub failed_logins: u32,
    pub failed_logins_per_address: u32,
    pub password_queue: u32,
    pub unsent_bytes: u32,
    pub stall_s: u32,
    /// How many instances can be open.
    pub instances: u32,
    /// How many of them one account can have opened.
    pub instances_per_account: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            frame_bytes: 4096,
            commands_per_s: 300,
            chat_per_s: 5,
            connections: 16_000,
            connections_per_address: 100,
            unlimited_addresses: Vec::new(),
            login_s: 20,
            failed_logins: 10,
            failed_logins_per_address: 30,
            password_queue: 512,
            unsent_bytes: 256 * 1024,
            stall_s: 30,
            instances: 100_000,
            instances_per_account: 32,
        }
    }
}

impl Limits {
    /// The rate limit on commands. Its burst allows for what a stalled network held back for ten seconds.
    pub fn command_rate(&self) -> Rate {
        Rate::new(self.commands_per_s * 10, 10)
    }

    pub fn chat_rate(&self) -> Rate {
        Rate::new(self.chat_per_s * 6, 6)
    }

    pub(super) fn check(&self, span: &Span, checker: &mut Checker<'_>) {
        for (key, value, range) in [
            ("frame_bytes", self.frame_bytes, 256..=65_536),
            ("commands_per_s", self.commands_per_s, 1..=100_000),
            ("chat_per_s", self.chat_per_s, 1..=1000),
            ("connections", self.connections, 1..=1_000_000),
            ("connections_per_address", self.connections_per_address, 0..=1_000_000),
            ("login_s", self.login_s, 1..=3600),
            ("failed_logins", self.failed_logins, 1..=1_000_000),
            ("failed_logins_per_address", self.failed_logins_per_address, 0..=1_000_000),
            ("password_queue", self.password_queue, 1..=100_000),
            ("unsent_bytes", self.unsent_bytes, 4096..=1 << 26),
            ("stall_s", self.stall_s, 1..=3600),
            ("instances", self.instances, 1..=10_000_000),
            ("instances_per_account", self.instances_per_account, 1..=10_000_000),
        ] {
            checker.check_range(span, key, value, range);
        }
    }
}

fn parse_network(text: &str) -> Result<IpNet, String> {
    let network = text.trim().parse().or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| format!("{text:?} is not an address like 10.0.0.5, or a network like 10.0.0.0/8"))
}

fn deserialize_networks<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<IpNet>, D::Error> {
    Vec::<String>::deserialize(list)?
        .iter()
        .map(|text| parse_network(text).map_err(D::Error::custom))
        .collect()
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AccountRules {
    /// Whether an account can be made with no password or token.
    pub guests: bool,
    /// How long a guest account is kept after its last login, in days of the server's running time. 0 is for ever.
    pub guest_days: f64,
    /// See [`AccountRules::takes_only_tokens`].
    pub tokens_only: Option<bool>,
    pub characters: u32,
    /// How long a player stays in the world after its connection drops.
    pub grace_s: u32,
}

impl Default for AccountRules {
    fn default() -> Self {
        Self { guests: true, guest_days: 0.0, tokens_only: None, characters: 8, grace_s: 10 }
    }
}

impl AccountRules {
    /// Whether a login service's token is the only way to log in. The default is true if there is such a service and
    /// guests are off.
    pub fn takes_only_tokens(&self, has_login_service: bool) -> bool {
        self.tokens_only.unwrap_or(has_login_service && !self.guests)
    }

    pub fn guest_retention_ms(&self) -> Option<u64> {
        (self.guest_days > 0.0).then_some((self.guest_days * 86_400_000.0) as u64)
    }

    pub(super) fn check(&self, span: &Span, checker: &mut Checker<'_>) {
        checker.check_range(span, "guest_days", self.guest_days, 0.0..=36_500.0);
        // An account is one small record.
        checker.check_range(span, "characters", self.characters, 1..=32);
        checker.check_range(span, "grace_s", self.grace_s, 0..=600);
    }
}
