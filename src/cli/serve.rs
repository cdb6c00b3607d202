//! `marchland serve`

use std::io::{self, Write};
use std::net::SocketAddr;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use marchland::{Addresses, Config, Content, Server, TOKEN_FILE};
use tracing::{error, warn};
use tracing_subscriber::filter::Targets;

use super::logging::{self, Format};
use super::{Data, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// A world directory [default: the built-in demo]
    #[arg(env = "MARCHLAND_WORLD")]
    world: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    data: Data,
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
    /// Where backups go [default: backups, in the data directory]
    #[arg(long, env = "MARCHLAND_BACKUPS", value_name = "DIR")]
    backups: Option<PathBuf>,
    /// The time between backups, like 30min or 6h; 0 makes none
    #[arg(long, env = "MARCHLAND_BACKUP_EVERY", value_name = "TIME", default_value = "1h", value_parser = humantime::parse_duration)]
    backup_every: Duration,
    /// How many of the newest backups are kept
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
    logging::start(format, args.options.log.clone());
    super::exit_code(serve(args), |error| match format {
        Format::Text => super::print_error(error),
        Format::Json => error!(error, "failed"),
    })
}

fn serve(Args { world, options }: Args) -> Outcome {
    let runtime = super::runtime()?;
    // Caught from now on, so that one that comes during the start is not lost.
    let signal = runtime.block_on(async { stop_signal() })?;

    let content = world.as_deref().map_or_else(|| Ok(Content::demo()), Content::load)?;
    for problem in content.warnings() {
        warn!(file = %problem.file.display(), line = problem.line, "{}", problem.message);
    }
    let (name, zones) = (content.name().to_owned(), content.totals().zones);
    let server = Server::start(content, options.config())?;
    if options.log_format == Format::Text {
        // A closed standard output is no reason to stop serving.
        greet(&name, zones, server.addresses(), &options.data.path).ok();
    }
    runtime.block_on(async {
        tokio::select! {
            () = signal => {}
            () = server.failed() => {}
        }
    });
    Ok(server.stop()?)
}

impl Options {
    fn config(&self) -> Config {
        let mut config = Config::new(&self.data.path);
        config.threads = self.threads.and_then(NonZeroU16::new).unwrap_or(config.threads);
        let addresses = &mut config.addresses;
        (addresses.http, addresses.tcp, addresses.admin) = (self.http, self.tcp, self.admin);
        addresses.l2unity = self.l2unity;
        config.backups.directory = self.backups.clone().unwrap_or(config.backups.directory);
        config.backups.every = Some(self.backup_every).filter(|every| !every.is_zero());
        config.backups.keep = self.backup_keep.into();
        config
    }
}

fn greet(
    world: &str,
    zones: usize,
    Addresses { http, tcp, admin, l2unity, .. }: Addresses,
    data: &Path,
) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "\n{} is open, with {zones} zones.\n", world.escape_debug())?;
    writeln!(out, "  play             http://{http}/")?;
    writeln!(
        out,
        "  console          http://{admin}/  (its token is in {})",
        data.join(TOKEN_FILE).display()
    )?;
    writeln!(out, "  native protocol  {tcp}")?;
    if let Some(l2unity) = l2unity {
        writeln!(out, "  l2unity          {l2unity}")?;
    }
    writeln!(out, "  health           http://{http}/readyz")?;
    writeln!(out, "\nFill it with `marchland bots --connect {tcp} --players 100`. Ctrl-C saves and stops.\n")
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
