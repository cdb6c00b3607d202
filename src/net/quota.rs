//! How many connections there may be, in all and from one address.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use ipnet::IpNet;
use tracing::warn;

use super::Proxies;
use crate::content::Limits;
use crate::model::{KeyedRateLimiter, Limit, Rate, address_group};

const MAX_OPERATORS: u32 = 32;
const MAX_REFUSALS: u32 = 256;
/// File descriptors kept for the database, backups and the log. The store stops the server if it cannot open a file.
const SPARE_FILES: u64 = 64;
const FILES_PER_THREAD: u64 = 4;

/// Shares out the process's file descriptors, so that no kind of connection can take those of another.
pub struct Quotas {
    pub players: Arc<Quota>,
    /// HTTP connections on the players' port, until they become WebSockets.
    pub browsers: Arc<Quota>,
    pub operators: Arc<Quota>,
    /// Refused connections that are still being told the reason.
    pub refusals: Arc<Quota>,
}

impl Quotas {
    pub fn new(limits: &Limits, proxies: &Proxies, files: u64, threads: u64) -> Self {
        let spare =
            files.saturating_sub(SPARE_FILES + FILES_PER_THREAD * threads).clamp(16, u32::MAX.into()) as u32;
        let operators = MAX_OPERATORS.min(spare / 8);
        let refusals = MAX_REFUSALS.min(spare / 16);
        let browsers = spare / 8;
        let players = limits.connections.min(spare - operators - refusals - browsers);
        if players < limits.connections {
            warn!(files, connections = players, "the limit on open files lowers the limit on connections");
        }
        let per_address = limits.connections_per_address;
        let unlimited = [&limits.unlimited_addresses[..], &proxies.0].concat();
        // One player's browser opens six connections at once.
        let http_per_address = if per_address == 0 { 0 } else { per_address.max(32) };
        Self {
            players: Quota::new(Limit::Connections, players, per_address, per_address, unlimited.clone()),
            browsers: Quota::new(
                Limit::HttpConnections,
                browsers,
                http_per_address,
                6 * http_per_address,
                unlimited,
            ),
            operators: Quota::new(Limit::HttpConnections, operators, 0, 0, Vec::new()),
            // The rate bounds the TLS handshakes that an address can ask for.
            refusals: Quota::new(Limit::Connections, refusals, refusals.div_ceil(4), 300, proxies.0.clone()),
        }
    }
}

/// The limits on one kind of connection.
pub struct Quota {
    limit: fn(u32) -> Limit,
    most: u32,
    /// The most connections from one address; 0 is no limit.
    max_per_address: u32,
    unlimited: Vec<IpNet>,
    began: Instant,
    tally: Mutex<Tally>,
}

struct Tally {
    open: u32,
    by_address: BTreeMap<IpAddr, u32>,
    openings: KeyedRateLimiter<IpAddr>,
}

/// One connection's place in a quota, until it is dropped.
pub struct Permit {
    quota: Arc<Quota>,
    address: Option<IpAddr>,
}

impl Quota {
    fn new(
        limit: fn(u32) -> Limit,
        most: u32,
        max_per_address: u32,
        openings_per_min: u32,
        unlimited: Vec<IpNet>,
    ) -> Arc<Self> {
        let tally = Tally {
            open: 0,
            by_address: BTreeMap::new(),
            openings: KeyedRateLimiter::new(Rate::new(openings_per_min, 60)),
        };
        Arc::new(Self { limit, most, max_per_address, unlimited, began: Instant::now(), tally: tally.into() })
    }

    pub fn enter(self: &Arc<Self>, from: IpAddr) -> Result<Permit, Limit> {
        let is_counted = self.max_per_address > 0 && !self.unlimited.iter().any(|net| net.contains(&from));
        let address = is_counted.then(|| address_group(from));
        let mut tally = self.tally();
        if tally.open >= self.most {
            return Err((self.limit)(self.most));
        }
        if let Some(address) = address {
            let is_full = tally.by_address.get(&address) >= Some(&self.max_per_address);
            if is_full || !tally.openings.take(address, self.began.elapsed().as_millis() as u64) {
                return Err(Limit::ConnectionsPerAddress(self.max_per_address));
            }
            *tally.by_address.entry(address).or_default() += 1;
        }
        tally.open += 1;
        Ok(Permit { quota: self.clone(), address })
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().expect("nothing panics while it holds the lock")
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut tally = self.quota.tally();
        tally.open -= 1;
        if let Some(address) = self.address
            && let Some(open @ 2..) = tally.by_address.remove(&address)
        {
            tally.by_address.insert(address, open - 1);
        }
    }
}
