//! How a server is set up.

use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::thread;
use std::time::Duration;

use ipnet::IpNet;

use crate::admin::Backups;
use crate::endpoint::Endpoint;
use crate::net::NetworkConditions;
use crate::store::backup;

/// Everything about a server that is not its world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// Where characters and spawns are stored. It is created if need be. A node of a cluster keeps only its
    /// admin token and its backups there.
    pub data: PathBuf,
    /// The worker threads that share the sessions and zones. A zone with a thread of its own adds to them.
    pub threads: NonZeroU16,
    /// Where to listen.
    pub addresses: Addresses,
    /// Where and when the server backs itself up.
    pub backups: Backups,
    /// With this, the native and HTTP ports speak only TLS.
    pub tls: Option<Tls>,
    /// The proxies that are trusted to give a client's address.
    pub trusted_proxies: Vec<IpNet>,
    /// The listeners on which a trusted proxy begins each connection with a PROXY header.
    pub proxy_protocol: Vec<Listener>,
    /// Which tokens of a login service are accepted; by default none.
    pub jwt: Jwt,
    /// Whether the server reloads the world when its files change.
    pub watches_files: bool,
    /// For development: the delay, jitter and loss that are added to every player's connection.
    pub simulated_network: Option<NetworkConditions>,
    /// With this, the server is one node of a cluster.
    pub cluster: Option<Cluster>,
    /// `/metrics` shows this count. A program whose log can drop lines adds to it.
    pub dropped_log_lines: Arc<AtomicU64>,
}

/// How a server joins a cluster. All nodes that are given the same database run one world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cluster {
    /// This node's name, which no other running node has.
    pub node: String,
    /// The NATS servers, which carry messages between nodes.
    pub nats: Endpoint,
    /// The database, which holds the data, the placement of zones and the nodes' leases.
    pub postgres: Endpoint,
}

impl Cluster {
    /// Names this node, and the services that all nodes share.
    pub fn new(node: impl Into<String>, nats: Endpoint, postgres: Endpoint) -> Self {
        Self { node: node.into(), nats, postgres }
    }
}

/// A TLS certificate and its key, as two files in PEM form. A running server notices when they change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tls {
    /// The certificate, and then the rest of its chain.
    pub certificate: PathBuf,
    /// Its private key.
    pub key: PathBuf,
}

impl Tls {
    /// Names the two files, which are read when the server starts.
    pub fn new(certificate: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        Self { certificate: certificate.into(), key: key.into() }
    }
}

/// A listener for players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Listener {
    /// The game and WebSockets
    Http,
    /// The native protocol
    Tcp,
    /// The l2unity protocol
    L2unity,
    /// The Zelands protocol
    Zelands,
}

/// How the tokens of the game's own login service are checked. Several keys allow a change of key.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Jwt {
    /// Files that each hold a shared secret of 32 bytes or more.
    pub secrets: Vec<PathBuf>,
    /// Files that each hold an RSA, ECDSA or Ed25519 public key in PEM form.
    pub public_keys: Vec<PathBuf>,
    /// What `iss` must be, if anything.
    pub issuer: Option<String>,
    /// What `aud` must include. Without it, a token must have no `aud`.
    pub audience: Option<String>,
}

impl Jwt {
    pub(super) fn has_keys(&self) -> bool {
        !self.secrets.is_empty() || !self.public_keys.is_empty()
    }
}

impl Config {
    /// Makes a configuration with the default addresses, and a worker for every core but one. The spare core is for
    /// the store's thread and the kernel's network work: workers wait for each other, so a worker that lacks a core
    /// holds up all the others.
    pub fn new(data: impl Into<PathBuf>) -> Self {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let threads = u16::try_from(cores - 1).ok().and_then(NonZeroU16::new).unwrap_or(NonZeroU16::MIN);
        let data = data.into();
        let backups = Backups {
            directory: data.join(backup::DEFAULT_DIRECTORY),
            every: Some(Duration::from_secs(3600)),
            keep: 24,
        };
        Self {
            data,
            threads,
            addresses: Addresses::default(),
            backups,
            tls: None,
            trusted_proxies: Vec::new(),
            proxy_protocol: Vec::new(),
            jwt: Jwt::default(),
            watches_files: false,
            simulated_network: None,
            cluster: None,
            dropped_log_lines: Arc::default(),
        }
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
    /// The Zelands protocol, if it is wanted.
    pub zelands: Option<SocketAddr>,
}

impl Addresses {
    /// Any free ports on loopback. [`Server::addresses`](super::Server::addresses) tells which they are.
    pub fn ephemeral() -> Self {
        Self { http: loopback(0), tcp: loopback(0), admin: loopback(0), l2unity: None, zelands: None }
    }
}

impl Default for Addresses {
    fn default() -> Self {
        Self {
            http: loopback(8080),
            tcp: loopback(7777),
            admin: loopback(8081),
            l2unity: None,
            zelands: None,
        }
    }
}

fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}
