//! `marchland bots`

use std::io::{self, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use marchland::Addresses;
use marchland::client::bots::{self, Report};

use super::CommandResult;

#[derive(clap::Args)]
pub struct Args {
    /// The server's native protocol port; a host name will do for the IP
    #[arg(long, value_name = "IP:PORT", value_parser = resolve_address, default_value_t = Addresses::default().tcp)]
    connect: SocketAddr,
    /// How many to play. Each is a new character, which the server keeps
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    players: u32,
    /// How long to play once all have joined
    #[arg(long, value_name = "S", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// Prints the summary as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> CommandResult {
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("{bar:24} {msg}")?);
    let mut printed_at = Instant::now();
    let progress = |report: &Report| {
        let (done, total, line) = progress_status(report, args.seconds);
        bar.set_length(total);
        bar.set_position(done);
        // Where there is no terminal to draw on, one line a second.
        if bar.is_hidden() && printed_at.elapsed() >= Duration::from_secs(1) {
            printed_at = Instant::now();
            writeln!(io::stderr(), "{line}").ok();
        }
        bar.set_message(line);
    };
    let duration = Duration::from_secs(args.seconds.into());
    let report = super::runtime()?.block_on(bots::run(args.connect, args.players, duration, progress));
    bar.finish_and_clear();

    if args.json {
        writeln!(io::stdout(), "{}", serde_json::to_string(&report)?)?;
    } else {
        print_summary(&report)?;
    }
    match report.failed + report.dropped {
        0 => Ok(()),
        lost => {
            Err(format!("{lost} of {} bots did not play to the end on {}", args.players, args.connect).into())
        }
    }
}

/// Resolves an address. Prefers IPv4, which is what a server listens on unless it is told otherwise.
fn resolve_address(text: &str) -> io::Result<SocketAddr> {
    text.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).ok_or(io::ErrorKind::HostUnreachable.into())
}

/// How far the run is, out of how much, and the same in words.
fn progress_status(report: &Report, seconds: u32) -> (u64, u64, String) {
    let Report { players, joined, failed, dropped, .. } = *report;
    if report.is_joining() {
        return (
            (joined + failed).into(),
            players.into(),
            format!("joining: {joined} of {players}, {failed} failed"),
        );
    }
    let line = format!(
        "playing: {:.0} of {seconds} s, {} online, {:.0} updates/s, ping {} ms",
        report.seconds,
        joined - dropped,
        ratio(report.updates as f64, report.seconds),
        report.ping_p50_ms,
    );
    ((report.seconds * 10.0) as u64, u64::from(seconds) * 10, line)
}

fn print_summary(report: &Report) -> io::Result<()> {
    let Report { players, joined, dropped, join_seconds, seconds, ping_p50_ms, ping_p99_ms, .. } = *report;
    let updates = report.updates as f64;
    let bytes = report.bytes as f64;
    let mut out = io::stdout().lock();
    writeln!(out, "joined   {joined} of {players} in {join_seconds:.1} s")?;
    if joined > 0 {
        let kb_per_s = ratio(bytes / 1000.0, seconds * f64::from(joined));
        writeln!(out, "played   {seconds:.1} s, {dropped} dropped")?;
        let Report { kills, pickups, equips, drops, trades, .. } = *report;
        writeln!(
            out,
            "did      {kills} kills, {pickups} pickups, {equips} equips, {drops} drops, {trades} trades"
        )?;
        writeln!(out, "updates  {:.0} a second, in all", ratio(updates, seconds))?;
        writeln!(
            out,
            "traffic  {kb_per_s:.2} kB/s to each player, {:.1} bytes of all kinds per update",
            ratio(bytes, updates)
        )?;
        writeln!(
            out,
            "ping     {ping_p50_ms} ms median, {ping_p99_ms} ms at the 99th percentile (answered at a tick)"
        )?;
    }
    for (error, count) in &report.errors {
        writeln!(out, "lost     {count}: {}", error.escape_debug())?;
    }
    Ok(())
}

fn ratio(amount: f64, per: f64) -> f64 {
    if per > 0.0 { amount / per } else { 0.0 }
}
