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

use super::fault::{Fault, QueryFailure};
use super::settings::{Host, Settings, TargetSessionAttrs};

/// How long a host may take to answer before the next host is tried too.
const NEXT_HOST_DELAY: Duration = Duration::from_millis(250);

/// The hosts, and what all connections of this process have learnt about them.
pub struct Hosts {
    pub settings: Settings,
    /// The index of the host that was last connected to. It is tried first.
    last_host_index: AtomicUsize,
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
pub struct ConnectRequest<'a> {
    pub target: TargetSessionAttrs,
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
        Self { settings, last_host_index: AtomicUsize::new(0), primary: watch::Sender::new(None) }
    }

    pub fn knows_primary(&self) -> bool {
        self.primary.borrow().is_some()
    }

    /// Completes once another connection has found a primary on another timeline than this.
    pub async fn wait_for_other_timeline(&self, timeline: Option<u32>) {
        let has_moved = |primary: &Option<Primary>| {
            let newest = primary.as_ref().and_then(|primary| primary.timeline);
            newest.zip(timeline).is_some_and(|(newest, own)| newest != own)
        };
        self.primary.subscribe().wait_for(has_moved).await.ok();
    }

    pub async fn connect(&self, request: ConnectRequest<'_>) -> Result<Socket, QueryFailure> {
        if request.target != TargetSessionAttrs::PreferStandby {
            return self.connect_to_any_host(request).await;
        }
        match self
            .connect_to_any_host(ConnectRequest { target: TargetSessionAttrs::Standby, ..request })
            .await
        {
            Ok(socket) => Ok(socket),
            Err(_) => {
                self.connect_to_any_host(ConnectRequest { target: TargetSessionAttrs::Any, ..request }).await
            }
        }
    }

    /// Tries the hosts in turn, and fails once each has failed. While one hangs the others are tried again, because
    /// a standby may be promoted meanwhile.
    async fn connect_to_any_host(&self, request: ConnectRequest<'_>) -> Result<Socket, QueryFailure> {
        let hosts = &self.settings.hosts;
        let mut order = (0..hosts.len()).cycle().skip(self.last_host_index.load(Relaxed));
        let mut attempts = FuturesUnordered::new();
        let mut pending = BTreeSet::new();
        let mut failures = BTreeMap::new();
        let mut should_try_next = true;
        while failures.len() < hosts.len() {
            if should_try_next
                && let Some(index) = order.by_ref().take(hosts.len()).find(|it| !pending.contains(it))
            {
                pending.insert(index);
                attempts.push(async move { (index, self.try_host(&hosts[index], request).await) });
            }
            tokio::select! {
                Some((index, outcome)) = attempts.next() => match outcome {
                    Ok(socket) => {
                        self.last_host_index.store(index, Relaxed);
                        return Ok(socket);
                    }
                    Err(failure) => {
                        pending.remove(&index);
                        failures.insert(index, failure);
                        should_try_next = (0..hosts.len()).any(|it| !pending.contains(&it) && !failures.contains_key(&it));
                    }
                },
                () = sleep(NEXT_HOST_DELAY) => should_try_next = true,
            }
        }
        let describe = |(index, failure): (&usize, &QueryFailure)| {
            format!("{} (at {}:{})", failure.cause, hosts[*index].name, hosts[*index].port)
        };
        let fault = failures.values().map(|failure| failure.fault).max().unwrap_or(Fault::Unreachable);
        Err(QueryFailure::new(fault, failures.iter().map(describe).collect::<Vec<_>>().join("; ")))
    }

    async fn try_host(&self, host: &Host, request: ConnectRequest<'_>) -> Result<Socket, QueryFailure> {
        let attempt = async {
            let mut attempts = FuturesUnordered::new();
            for (address, turn) in addresses(host).await?.into_iter().zip(0..) {
                attempts.push(async move {
                    sleep(NEXT_HOST_DELAY / 5 * turn).await;
                    self.try_address(host, address, request).await
                });
            }
            let mut worst = QueryFailure::new(Fault::Unreachable, "the name has no address");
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
            Err(QueryFailure::new(Fault::Unreachable, format!("no answer came in {waited}")))
        })
    }

    async fn try_address(
        &self,
        host: &Host,
        address: Option<IpAddr>,
        request: ConnectRequest<'_>,
    ) -> Result<Socket, QueryFailure> {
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
            self.record_primary(Primary { address: (address, host.port), timeline: socket.timeline })?;
        }
        Ok(socket)
    }

    async fn open(&self, mut config: Config, ssl_modes: &[SslMode]) -> Result<Socket, QueryFailure> {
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
                    let failure = QueryFailure::from(error);
                    fault = fault.max(failure.fault);
                    causes.push(failure.cause);
                }
            }
        }
        causes.dedup();
        Err(QueryFailure::new(fault, causes.join(", and then ")))
    }

    /// Records the primary, and refuses an outdated one. A primary that was replaced while it hung still takes writes
    /// when it wakes.
    fn record_primary(&self, found: Primary) -> Result<(), QueryFailure> {
        let mut is_replaced = false;
        self.primary.send_modify(|known| {
            is_replaced =
                known.as_ref().is_some_and(|it| it.address != found.address && it.timeline > found.timeline);
            if !is_replaced {
                *known = Some(found);
            }
        });
        if is_replaced {
            return Err(QueryFailure::new(Fault::Unreachable, "a promoted standby has replaced this server"));
        }
        Ok(())
    }
}

/// Resolves a host. A Unix socket has the one address `None`.
async fn addresses(host: &Host) -> Result<Vec<Option<IpAddr>>, QueryFailure> {
    if host.is_socket() || host.address.is_some() {
        return Ok(vec![host.address]);
    }
    match tokio::net::lookup_host((host.name.as_str(), host.port)).await {
        Ok(found) => Ok(found.map(|address| Some(address.ip())).collect()),
        Err(error) => Err(QueryFailure::new(Fault::Unreachable, error.to_string())),
    }
}

fn check_role(target: TargetSessionAttrs, is_standby: bool, is_read_only: bool) -> Result<(), QueryFailure> {
    Err(match target {
        // While only standbys answer, it is the primary that is missing.
        TargetSessionAttrs::ReadWrite | TargetSessionAttrs::Primary if is_standby => {
            QueryFailure::new(Fault::Unreachable, "the server is a standby")
        }
        TargetSessionAttrs::ReadWrite if is_read_only => {
            QueryFailure::new(Fault::ReadOnly, "the server is read-only")
        }
        TargetSessionAttrs::ReadOnly if !is_read_only => {
            QueryFailure::new(Fault::ServerError, "the server is not read-only")
        }
        TargetSessionAttrs::Standby if !is_standby => {
            QueryFailure::new(Fault::ServerError, "the server is not a standby")
        }
        _ => return Ok(()),
    })
}

/// Asks the server for its timeline. Some hosted services refuse the query.
async fn timeline(client: &Client) -> Result<Option<u32>, QueryFailure> {
    match first_row(client, "SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8)").await {
        Ok(row) => Ok(row.first().and_then(|digits| u32::from_str_radix(digits, 16).ok())),
        Err(failure) if failure.fault == Fault::ServerError => Ok(None),
        Err(failure) => Err(failure),
    }
}

async fn first_row(client: &Client, sql: &str) -> Result<Vec<String>, QueryFailure> {
    for message in client.simple_query(sql).await? {
        if let SimpleQueryMessage::Row(row) = message {
            return Ok((0..row.len()).map(|column| row.get(column).unwrap_or_default().to_owned()).collect());
        }
    }
    Ok(Vec::new())
}
