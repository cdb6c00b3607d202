//! How a server is set up.

use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

/// Everything about a server that is not its world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// Where characters and spawns are stored. It is created if need be.
    pub data: PathBuf,
    /// The worker threads that share the sessions and zones. A zone with a thread of its own adds to them.
    pub threads: NonZeroU16,
    /// Where to listen.
    pub addresses: Addresses,
    /// Where and when it backs itself up.
    pub backups: Backups,
}

/// The backups that a running server makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Backups {
    /// Where they go. By default it is `backups` in the data directory.
    pub directory: PathBuf,
    /// The time between two; by default an hour. With `None`, one is made only when an operator asks.
    pub every: Option<Duration>,
    /// How many of the newest are kept; by default 24.
    pub keep: usize,
}

impl Config {
    /// The default addresses, and a worker for every core but one. That one is left for the store's thread
    /// and the kernel's network work: workers wait for each other, so one that lacks a core holds up all.
    pub fn new(data: impl Into<PathBuf>) -> Self {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let threads = u16::try_from(cores - 1).ok().and_then(NonZeroU16::new).unwrap_or(NonZeroU16::MIN);
        let data = data.into();
        let backups =
            Backups { directory: data.join("backups"), every: Some(Duration::from_secs(3600)), keep: 24 };
        Self { data, threads, addresses: Addresses::default(), backups }
    }
}

/// Where a server listens. Port 0 asks for any free port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Addresses {
    /// HTTP, for players and health checks.
    pub http: SocketAddr,
    /// The native protocol.
    pub tcp: SocketAddr,
    /// HTTP, for operators.
    pub admin: SocketAddr,
    /// The l2unity protocol, if it is wanted.
    pub l2unity: Option<SocketAddr>,
}

impl Addresses {
    /// Any free ports on loopback. [`Server::addresses`](super::Server::addresses) tells which they are.
    pub fn ephemeral() -> Self {
        Self { http: loopback(0), tcp: loopback(0), admin: loopback(0), l2unity: None }
    }
}

impl Default for Addresses {
    fn default() -> Self {
        Self { http: loopback(8080), tcp: loopback(7777), admin: loopback(8081), l2unity: None }
    }
}

fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}
