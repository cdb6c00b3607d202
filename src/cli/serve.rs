//! `marchland serve`

use std::io::{self, Write};
use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use marchland::{
    Addresses, Cluster, Config, Content, IpNet, Listener, NetworkConditions, Server, TOKEN_FILE, Tls,
};
use tracing::error;
use tracing_subscriber::filter::Targets;

use super::log_queue::LogQueue;
use super::logging::{self, Format};
use super::{CommandResult, DataArgs, PostgresArgs, endpoint};

#[derive(clap::Args)]
pub struct Args {
    /// A world directory [default: the built-in demo]
    #[arg(env = "MARCHLAND_WORLD")]
    world: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
#[command(mut_arg("postgres", |arg| arg.requires("node")))]
pub struct Options {
    #[command(flatten)]
    data: DataArgs,
    /// Reloads the world whenever its files change
    #[arg(long, env = "MARCHLAND_WATCH", value_parser = clap::builder::BoolishValueParser::new())]
    watch: bool,
    /// For development: slows players' connections in each direction, like delay=150ms,jitter=30ms,loss=1%
    #[arg(long, env = "MARCHLAND_SIMULATE_NETWORK", value_name = "SETTINGS")]
    simulate_network: Option<NetworkConditions>,
    /// Worker threads [default: one for every core but one]
    #[arg(long, env = "MARCHLAND_THREADS", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// HTTP for players: the game, /ws, /healthz and /readyz
    #[arg(long, env = "MARCHLAND_HTTP", value_name = "IP:PORT", default_value_t = Addresses::default().http)]
    http: SocketAddr,
    /// The native protocol
    #[arg(long, env = "MARCHLAND_TCP", value_name = "IP:PORT", default_value_t = Addresses::default().tcp)]
    tcp: SocketAddr,
    /// HTTP for operators: the console, /api/ and /metrics
    #[arg(long, env = "MARCHLAND_ADMIN", value_name = "IP:PORT", default_value_t = Addresses::default().admin)]
    admin: SocketAddr,
    /// The l2unity protocol, which has no passwords [default: off]
    #[arg(long, env = "MARCHLAND_L2UNITY", value_name = "IP:PORT")]
    l2unity: Option<SocketAddr>,
    /// The Zelands protocol, whose stock client connects to port 19820 [default: off]
    #[arg(long, env = "MARCHLAND_ZELANDS", value_name = "IP:PORT")]
    zelands: Option<SocketAddr>,
    /// Joins a cluster under this name
    #[arg(long, env = "MARCHLAND_NODE", value_name = "NAME", requires_all = ["nats", "postgres"])]
    node: Option<String>,
    /// The cluster's NATS servers, like nats://user:password@host:4222 or tls://host, with commas
    #[arg(long, env = "MARCHLAND_NATS", hide_env_values = true, value_name = "URL", requires = "node")]
    nats: Option<String>,
    /// Requires TLS to NATS, and trusts only the authorities in this PEM file
    #[arg(long, env = "MARCHLAND_NATS_CA", value_name = "FILE", requires = "nats")]
    nats_ca: Option<PathBuf>,
    #[command(flatten)]
    postgres: PostgresArgs,
    /// A certificate chain in PEM form, with which --http and --tcp speak only TLS. It is reloaded when it changes
    #[arg(long, env = "MARCHLAND_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key
    #[arg(long, env = "MARCHLAND_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Proxies that are believed about a client's address, like 10.0.0.5,172.16.0.0/12
    #[arg(long, env = "MARCHLAND_TRUSTED_PROXY", value_name = "NETWORKS", value_delimiter = ',', value_parser = parse_network)]
    trusted_proxy: Vec<IpNet>,
    /// The listeners on which a trusted proxy sends a PROXY header
    #[arg(long, env = "MARCHLAND_PROXY_PROTOCOL", value_name = "LISTENERS", value_delimiter = ',')]
    proxy_protocol: Vec<Listener>,
    /// Takes login tokens that are signed with the secret in one of these files
    #[arg(long, env = "MARCHLAND_JWT_SECRET", value_name = "FILES", value_delimiter = ',')]
    jwt_secret: Vec<PathBuf>,
    /// Takes login tokens that one of these public keys, in PEM form, verifies
    #[arg(long, env = "MARCHLAND_JWT_PUBLIC_KEY", value_name = "FILES", value_delimiter = ',')]
    jwt_public_key: Vec<PathBuf>,
    /// What a login token's `iss` must be
    #[arg(long, env = "MARCHLAND_JWT_ISSUER", value_name = "TEXT")]
    jwt_issuer: Option<String>,
    /// What a login token's `aud` must include
    #[arg(long, env = "MARCHLAND_JWT_AUDIENCE", value_name = "TEXT")]
    jwt_audience: Option<String>,
    /// Where backups go [default: backups, in the data directory]
    #[arg(long, env = "MARCHLAND_BACKUPS", value_name = "DIR")]
    backups: Option<PathBuf>,
    /// The time between backups, like 30min or 6h; 0 makes none
    #[arg(long, env = "MARCHLAND_BACKUP_EVERY", value_name = "TIME", default_value = "1h", value_parser = humantime::parse_duration)]
    backup_every: Duration,
    /// How many of the newest scheduled backups are kept
    #[arg(long, env = "MARCHLAND_BACKUP_KEEP", value_name = "N", default_value_t = 24, value_parser = clap::value_parser!(u16).range(1..))]
    backup_keep: u16,
    /// How the log on standard error is written
    #[arg(long, env = "MARCHLAND_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: Format,
    /// What is logged: a level, or a list like info,marchland::zone=debug
    #[arg(long, env = "MARCHLAND_LOG", value_name = "FILTER", default_value = "info", value_parser = logging::parse_filter)]
    log: Targets,
}

/// What a bare `marchland` runs. It takes no world as an argument, so that a misspelt command is an error.
impl From<Options> for Args {
    fn from(options: Options) -> Self {
        Self { world: std::env::var_os("MARCHLAND_WORLD").map(PathBuf::from), options }
    }
}

pub fn run(args: Args) -> ExitCode {
    let format = args.options.log_format;
    let log = match LogQueue::start() {
        Ok(log) => log,
        Err(error) => return super::exit_code(Err(error.into()), super::print_error),
    };
    logging::start(format, args.options.log.clone(), log.clone());
    let code = super::exit_code(serve(args, &log), |error| match format {
        Format::Text => _ = log.clone().write_all(format!("error: {error}\n").as_bytes()),
        Format::Json => error!(error, "failed"),
    });
    log.flush_before_exit();
    code
}

fn serve(Args { world, options }: Args, log: &LogQueue) -> CommandResult {
    let runtime = super::runtime()?;
    // Catch signals from now on, so that a signal that comes during the start is not lost.
    let signal = runtime.block_on(async { stop_signal() })?;

    let content = world.as_deref().map_or_else(|| Ok(Content::demo()), Content::load)?;
    let name = content.name().to_owned();
    let zones = content.totals().zones;
    let mut config = options.config();
    config.dropped_log_lines = log.dropped_lines.clone();
    let server = Server::start(content, config)?;
    if options.log_format == Format::Text {
        // A standard output that is closed, or that nobody reads, is no reason to stop serving.
        let addresses = server.addresses();
        thread::spawn(move || print_banner(&name, zones, addresses, &options));
    }
    runtime.block_on(async {
        tokio::select! {
            () = signal => {}
            () = server.halted() => {}
        }
    });
    Ok(server.stop()?)
}

impl Options {
    fn config(&self) -> Config {
        let mut config = Config::new(&self.data.path);
        config.threads = self.threads.and_then(NonZeroU16::new).unwrap_or(config.threads);
        config.watches_files = self.watch;
        config.simulated_network = self.simulate_network;
        if let (Some(node), Some(nats), Some(postgres)) = (&self.node, &self.nats, self.postgres.endpoint()) {
            config.cluster = Some(Cluster::new(node, endpoint(nats, &self.nats_ca), postgres));
        }
        config.addresses.http = self.http;
        config.addresses.tcp = self.tcp;
        config.addresses.admin = self.admin;
        config.addresses.l2unity = self.l2unity;
        config.addresses.zelands = self.zelands;
        config.tls = self
            .tls_cert
            .clone()
            .zip(self.tls_key.clone())
            .map(|(certificate, key)| Tls::new(certificate, key));
        config.trusted_proxies = self.trusted_proxy.clone();
        config.proxy_protocol = self.proxy_protocol.clone();
        config.jwt.secrets = self.jwt_secret.clone();
        config.jwt.public_keys = self.jwt_public_key.clone();
        config.jwt.issuer = self.jwt_issuer.clone();
        config.jwt.audience = self.jwt_audience.clone();
        config.backups.directory = self.backups.clone().unwrap_or(config.backups.directory);
        config.backups.every = Some(self.backup_every).filter(|every| !every.is_zero());
        config.backups.keep = self.backup_keep.into();
        config
    }
}

fn parse_network(text: &str) -> Result<IpNet, &'static str> {
    let network = text.trim().parse().or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| "give an address like 10.0.0.5, or a network like 10.0.0.0/8")
}

fn print_banner(world: &str, zones: usize, addresses: Addresses, options: &Options) -> io::Result<()> {
    let Addresses { http, tcp, admin, l2unity, zelands, .. } = addresses;
    let mut out = io::stdout().lock();
    let scheme = if options.tls_cert.is_some() { "https" } else { "http" };
    let token = options.data.path.join(TOKEN_FILE);
    let noun = if zones == 1 { "zone" } else { "zones" };
    writeln!(out, "\n{} is open, with {zones} {noun}.\n", world.escape_debug())?;
    writeln!(out, "  play             {scheme}://{http}/")?;
    writeln!(out, "  console          http://{admin}/  (its token is in {})", token.display())?;
    for (name, address) in [("native protocol", Some(tcp)), ("l2unity", l2unity), ("zelands", zelands)] {
        if let Some(address) = address {
            writeln!(out, "  {name:17}{address}")?;
        }
    }
    writeln!(out, "  health           {scheme}://{http}/readyz\n")?;
    if options.tls_cert.is_none() {
        write!(out, "Fill it with `marchland bots --connect {tcp} --players 100`. ")?;
    }
    writeln!(out, "Ctrl-C saves and stops.\n")
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use std::io::IsTerminal;

    use futures_util::future::select_all;
    use tokio::signal::unix::{SignalKind, signal};

    // Closing the terminal stops the server too. Under `nohup` there is none, and the signal stays ignored.
    let hangup = io::stderr().is_terminal().then(SignalKind::hangup);
    let kinds = [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup);
    let mut signals = kinds.map(signal).collect::<io::Result<Vec<_>>>()?;
    Ok(async move { drop(select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await) })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
