//! How many connections there may be, in all and from one address.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use ipnet::IpNet;
use tracing::warn;

use super::TrustedProxies;
use crate::content::Limits;
use crate::model::{KeyedRateLimiter, Limit, Rate, address_group};

const MAX_OPERATOR_CONNECTIONS: u32 = 32;
const MAX_REFUSED_CONNECTIONS: u32 = 256;
/// File descriptors kept for the database, backups and the log. The store stops the server if it cannot open a file.
const RESERVED_FILES: u64 = 64;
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
    pub fn new(limits: &Limits, proxies: &TrustedProxies, files: u64, threads: u64) -> Self {
        let available_files = files
            .saturating_sub(RESERVED_FILES + FILES_PER_THREAD * threads)
            .clamp(16, u32::MAX.into()) as u32;
        let operators = MAX_OPERATOR_CONNECTIONS.min(available_files / 8);
        let refusals = MAX_REFUSED_CONNECTIONS.min(available_files / 16);
        let browsers = available_files / 8;
        let players = limits.connections.min(available_files - operators - refusals - browsers);
        if players < limits.connections {
            warn!(files, connections = players, "the limit on open files lowers the limit on connections");
        }
        let per_address = limits.connections_per_address;
        let unlimited_networks = [&limits.unlimited_addresses[..], &proxies.0].concat();
        // One player's browser opens six connections at once.
        let http_per_address = if per_address == 0 { 0 } else { per_address.max(32) };
        Self {
            players: Quota::new(
                Limit::Connections,
                players,
                per_address,
                per_address,
                unlimited_networks.clone(),
            ),
            browsers: Quota::new(
                Limit::HttpConnections,
                browsers,
                http_per_address,
                6 * http_per_address,
                unlimited_networks,
            ),
            operators: Quota::new(Limit::HttpConnections, operators, 0, 0, Vec::new()),
            // The rate bounds the TLS handshakes that an address can ask for.
            refusals: Quota::new(Limit::Connections, refusals, refusals.div_ceil(4), 300, proxies.0.clone()),
        }
    }
}

/// The limits on one kind of connection.
pub struct Quota {
    limit_error: fn(u32) -> Limit,
    max_connections: u32,
    /// The most connections from one address; 0 is no limit.
    max_per_address: u32,
    unlimited_networks: Vec<IpNet>,
    created_at: Instant,
    counts: Mutex<ConnectionCounts>,
}

struct ConnectionCounts {
    open: u32,
    open_by_address: BTreeMap<IpAddr, u32>,
    connect_limiter: KeyedRateLimiter<IpAddr>,
}

/// One connection's place in a quota, until it is dropped.
pub struct Permit {
    quota: Arc<Quota>,
    address: Option<IpAddr>,
}

impl Quota {
    fn new(
        limit_error: fn(u32) -> Limit,
        max_connections: u32,
        max_per_address: u32,
        connects_per_min: u32,
        unlimited_networks: Vec<IpNet>,
    ) -> Arc<Self> {
        let counts = ConnectionCounts {
            open: 0,
            open_by_address: BTreeMap::new(),
            connect_limiter: KeyedRateLimiter::new(Rate::new(connects_per_min, 60)),
        };
        Arc::new(Self {
            limit_error,
            max_connections,
            max_per_address,
            unlimited_networks,
            created_at: Instant::now(),
            counts: counts.into(),
        })
    }

    pub fn try_acquire(self: &Arc<Self>, from: IpAddr) -> Result<Permit, Limit> {
        let is_counted =
            self.max_per_address > 0 && !self.unlimited_networks.iter().any(|net| net.contains(&from));
        let address = is_counted.then(|| address_group(from));
        let mut counts = self.counts();
        if counts.open >= self.max_connections {
            return Err((self.limit_error)(self.max_connections));
        }
        if let Some(address) = address {
            let is_full = counts.open_by_address.get(&address) >= Some(&self.max_per_address);
            if is_full || !counts.connect_limiter.take(address, self.created_at.elapsed().as_millis() as u64)
            {
                return Err(Limit::ConnectionsPerAddress(self.max_per_address));
            }
            *counts.open_by_address.entry(address).or_default() += 1;
        }
        counts.open += 1;
        Ok(Permit { quota: self.clone(), address })
    }

    fn counts(&self) -> MutexGuard<'_, ConnectionCounts> {
        self.counts.lock().expect("nothing panics while it holds the lock")
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut counts = self.quota.counts();
        counts.open -= 1;
        if let Some(address) = self.address
            && let Some(open @ 2..) = counts.open_by_address.remove(&address)
        {
            counts.open_by_address.insert(address, open - 1);
        }
    }
}
