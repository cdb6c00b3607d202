//! Finds the server to use among the hosts of a URL.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_postgres::config::SslMode;
use tokio_postgres::{Client, Config, SimpleQueryMessage};

use super::fault::{Failure, Fault};
use super::settings::{Host, Settings, Target};

/// How long a host may take to answer before the next host is tried too.
const HEAD_START: Duration = Duration::from_millis(250);

/// The hosts, and what all connections of this process have learnt about them.
pub struct Hosts {
    pub settings: Settings,
    /// The index of the host that was last connected to. It is tried first.
    last: AtomicUsize,
    /// The primary that was last connected to.
    primary: watch::Sender<Option<Primary>>,
}

struct Primary {
    address: (Option<IpAddr>, u16),
    /// The timeline, which each promotion of a standby raises. `None` if the server does not tell.
    timeline: Option<u32>,
}

/// What one attempt to connect asks for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub target: Target,
    pub application_name: &'a str,
    /// The timeout for each host.
    pub timeout: Duration,
}

/// An open connection.
pub struct Socket {
    pub client: Client,
    pub timeline: Option<u32>,
    /// The task that drives the connection. Dropping it closes the socket.
    _driver: JoinSet<()>,
}

impl Hosts {
    pub fn new(settings: Settings) -> Self {
        Self { settings, last: AtomicUsize::new(0), primary: watch::Sender::new(None) }
    }

    pub fn knows_primary(&self) -> bool {
        self.primary.borrow().is_some()
    }

    /// Completes once another connection has found a primary on another timeline than this.
    pub async fn superseded(&self, timeline: Option<u32>) {
        let has_moved = |primary: &Option<Primary>| {
            let newest = primary.as_ref().and_then(|primary| primary.timeline);
            newest.zip(timeline).is_some_and(|(newest, own)| newest != own)
        };
        self.primary.subscribe().wait_for(has_moved).await.ok();
    }

    pub async fn connect(&self, request: Request<'_>) -> Result<Socket, Failure> {
        if request.target != Target::PreferStandby {
            return self.race(request).await;
        }
        match self.race(Request { target: Target::Standby, ..request }).await {
            Ok(socket) => Ok(socket),
            Err(_) => self.race(Request { target: Target::Any, ..request }).await,
        }
    }

    /// Tries the hosts in turn, and fails once each has failed. While one hangs the others are tried again, because
    /// a standby may be promoted meanwhile.
    async fn race(&self, request: Request<'_>) -> Result<Socket, Failure> {
        let hosts = &self.settings.hosts;
        let mut order = (0..hosts.len()).cycle().skip(self.last.load(Relaxed));
        let mut attempts = FuturesUnordered::new();
        let mut pending = BTreeSet::new();
        let mut failures = BTreeMap::new();
        let mut is_due = true;
        while failures.len() < hosts.len() {
            if is_due && let Some(index) = order.by_ref().take(hosts.len()).find(|it| !pending.contains(it)) {
                pending.insert(index);
                attempts.push(async move { (index, self.try_host(&hosts[index], request).await) });
            }
            tokio::select! {
                Some((index, outcome)) = attempts.next() => match outcome {
                    Ok(socket) => {
                        self.last.store(index, Relaxed);
                        return Ok(socket);
                    }
                    Err(failure) => {
                        pending.remove(&index);
                        failures.insert(index, failure);
                        is_due = (0..hosts.len()).any(|it| !pending.contains(&it) && !failures.contains_key(&it));
                    }
                },
                () = sleep(HEAD_START) => is_due = true,
            }
        }
        let describe = |(index, failure): (&usize, &Failure)| {
            format!("{} (at {}:{})", failure.cause, hosts[*index].name, hosts[*index].port)
        };
        let fault = failures.values().map(|failure| failure.fault).max().unwrap_or(Fault::Unreachable);
        Err(Failure::new(fault, failures.iter().map(describe).collect::<Vec<_>>().join("; ")))
    }

    async fn try_host(&self, host: &Host, request: Request<'_>) -> Result<Socket, Failure> {
        let attempt = async {
            let mut attempts = FuturesUnordered::new();
            for (address, turn) in addresses(host).await?.into_iter().zip(0..) {
                attempts.push(async move {
                    sleep(HEAD_START / 5 * turn).await;
                    self.try_address(host, address, request).await
                });
            }
            let mut worst = Failure::new(Fault::Unreachable, "the name has no address");
            while let Some(outcome) = attempts.next().await {
                match outcome {
                    Ok(socket) => return Ok(socket),
                    Err(failure) if failure.fault >= worst.fault => worst = failure,
                    Err(_) => {}
                }
            }
            Err(worst)
        };
        timeout(request.timeout, attempt).await.unwrap_or_else(|_| {
            let waited = humantime::format_duration(request.timeout);
            Err(Failure::new(Fault::Unreachable, format!("no answer came in {waited}")))
        })
    }

    async fn try_address(
        &self,
        host: &Host,
        address: Option<IpAddr>,
        request: Request<'_>,
    ) -> Result<Socket, Failure> {
        let mut config = self.settings.config.clone();
        config.host(&host.name).port(host.port).application_name(request.application_name);
        if let Some(address) = address {
            config.hostaddr(address);
        }
        if let Some(password) = &host.password {
            config.password(password);
        }
        let ssl_modes = if host.is_socket() { &[SslMode::Disable] } else { self.settings.ssl_modes };
        let mut socket = self.open(config, ssl_modes).await?;

        const ROLE: &str = "SELECT pg_is_in_recovery(), current_setting('transaction_read_only')";
        let role = first_row(&socket.client, ROLE).await?;
        let is_standby = role.first().is_some_and(|value| value == "t");
        let is_read_only = role.get(1).is_some_and(|value| value == "on");
        check_role(request.target, is_standby, is_read_only)?;
        if !is_standby {
            socket.timeline = timeline(&socket.client).await?;
            self.note_primary(Primary { address: (address, host.port), timeline: socket.timeline })?;
        }
        Ok(socket)
    }

    async fn open(&self, mut config: Config, ssl_modes: &[SslMode]) -> Result<Socket, Failure> {
        let mut fault = Fault::Unreachable;
        let mut causes = Vec::new();
        for mode in ssl_modes {
            match config.ssl_mode(*mode).connect(self.settings.tls.clone()).await {
                Ok((client, connection)) => {
                    let mut driver = JoinSet::new();
                    driver.spawn(async { drop(connection.await) });
                    return Ok(Socket { client, timeline: None, _driver: driver });
                }
                Err(error) => {
                    let failure = Failure::from(error);
                    fault = fault.max(failure.fault);
                    causes.push(failure.cause);
                }
            }
        }
        causes.dedup();
        Err(Failure::new(fault, causes.join(", and then ")))
    }

    /// Records the primary, and refuses an outdated one. A primary that was replaced while it hung still takes writes
    /// when it wakes.
    fn note_primary(&self, found: Primary) -> Result<(), Failure> {
        let mut is_replaced = false;
        self.primary.send_modify(|known| {
            is_replaced =
                known.as_ref().is_some_and(|it| it.address != found.address && it.timeline > found.timeline);
            if !is_replaced {
                *known = Some(found);
            }
        });
        if is_replaced {
            return Err(Failure::new(Fault::Unreachable, "a promoted standby has replaced this server"));
        }
        Ok(())
    }
}

/// Resolves a host. A Unix socket has the one address `None`.
async fn addresses(host: &Host) -> Result<Vec<Option<IpAddr>>, Failure> {
    if host.is_socket() || host.address.is_some() {
        return Ok(vec![host.address]);
    }
    match tokio::net::lookup_host((host.name.as_str(), host.port)).await {
        Ok(found) => Ok(found.map(|address| Some(address.ip())).collect()),
        Err(error) => Err(Failure::new(Fault::Unreachable, error.to_string())),
    }
}

fn check_role(target: Target, is_standby: bool, is_read_only: bool) -> Result<(), Failure> {
    Err(match target {
        // While only standbys answer, it is the primary that is missing.
        Target::ReadWrite | Target::Primary if is_standby => {
            Failure::new(Fault::Unreachable, "the server is a standby")
        }
        Target::ReadWrite if is_read_only => Failure::new(Fault::ReadOnly, "the server is read-only"),
        Target::ReadOnly if !is_read_only => Failure::new(Fault::Refused, "the server is not read-only"),
        Target::Standby if !is_standby => Failure::new(Fault::Refused, "the server is not a standby"),
        _ => return Ok(()),
    })
}

/// Asks the server for its timeline. Some hosted services refuse the query.
async fn timeline(client: &Client) -> Result<Option<u32>, Failure> {
    match first_row(client, "SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8)").await {
        Ok(row) => Ok(row.first().and_then(|digits| u32::from_str_radix(digits, 16).ok())),
        Err(failure) if failure.fault == Fault::Refused => Ok(None),
        Err(failure) => Err(failure),
    }
}

async fn first_row(client: &Client, sql: &str) -> Result<Vec<String>, Failure> {
    for message in client.simple_query(sql).await? {
        if let SimpleQueryMessage::Row(row) = message {
            return Ok((0..row.len()).map(|column| row.get(column).unwrap_or_default().to_owned()).collect());
        }
    }
    Ok(Vec::new())
}
