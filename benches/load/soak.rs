//! Bots that play the demo for long enough to show whether memory and the data directory level off.

use std::fs;
use std::path::Path;
use std::time::Duration;

use marchland::client::bots::{self, Report};

use crate::process_stats;
use crate::support::{ServerProcess, marchland, stdout_of};

const BOTS: u32 = 2000;

pub async fn run(minutes: u64) {
    let data = tempfile::tempdir().unwrap();
    let mut server =
        ServerProcess::start(&mut ServerProcess::command_with_default_threads("zones/demo", data.path()));
    let mut minute = 0;
    let mut cpu = Duration::ZERO;
    let show = |report: &Report| {
        assert!(report.errors.is_empty(), "bots were lost: {report:?}");
        if report.seconds >= f64::from(minute + 1) * 60.0 {
            minute += 1;
            let before = std::mem::replace(&mut cpu, process_stats::cpu(server.id()));
            println!(
                "{minute:3} min: memory {} MiB, data {} MiB, {:.2} cores, {} kills, {} pick-ups, {} trades",
                process_stats::resident_kib(server.id()) / 1024,
                size(data.path()) >> 20,
                (cpu - before).as_secs_f64() / 60.0,
                report.kills,
                report.pickups,
                report.trades
            );
        }
    };
    let report = bots::run(server.address("tcp"), BOTS, Duration::from_secs(minutes * 60), show).await;
    println!("{report:?}");
    server.stop();
    print!("{}", stdout_of(marchland().args(["audit", "--data"]).arg(data.path())));
}

/// A file can go while it is being counted.
fn size(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| size(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}
