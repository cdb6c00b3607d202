//! Bots that fight, loot and trade on the demo, and one player whose item requests must all be answered.

use std::thread;
use std::time::{Duration, Instant};

use marchland::client::bots::{self, Report};
use marchland::client::{Client, News, Request};
use marchland::wire::{Hello, notice};
use tokio::sync::oneshot;

use crate::process_stats;
use crate::support::{ServerProcess, with_timeout};

const PLAY_TIME: Duration = Duration::from_secs(40);
/// The CPU is measured over this much of the play, from its start.
const WINDOW: Duration = Duration::from_secs(20);
const REQUESTS: usize = 20;

pub async fn run(players: u32) {
    let data = tempfile::tempdir().unwrap();
    let mut server =
        ServerProcess::start(&mut ServerProcess::command_with_default_threads("zones/demo", data.path()));
    let address = server.address("tcp");
    let (has_joined, joined) = oneshot::channel();
    let crowd = thread::spawn(move || {
        let mut has_joined = Some(has_joined);
        let watch = |report: &Report| {
            if let Some(has_joined) = has_joined.take_if(|_| !report.is_joining()) {
                has_joined.send(()).unwrap();
            }
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(bots::run(address, players, PLAY_TIME, watch))
    });
    joined.await.unwrap();
    let cores = process_stats::cores(server.id(), WINDOW).await;
    let memory_mib = process_stats::resident_kib(server.id()) / 1024;

    let mut hello = Hello::new("Probe");
    hello.class = "ranger".into();
    let mut probe = server.join(hello).await;
    let began = Instant::now();
    let done = destroy_arrows(&mut probe).await;
    println!("{REQUESTS} item requests answered in {:.1?}, {done} of them done", began.elapsed());

    let report = crowd.join().unwrap();
    server.stop();
    let count = |message: &str| server.log.iter().filter(|event| event["message"] == message).count();
    println!("{cores:.2} cores, {memory_mib} MiB, {} joins of {} players", count("join"), players + 1);
    println!("{report:?}");
}

/// Sends every request at once, and waits for all their answers. Returns how many were done and not refused.
async fn destroy_arrows(probe: &mut Client) -> usize {
    with_timeout(probe.until(|view| view.bag().count("arrow") > 0)).await.unwrap();
    let arrow = probe.view().bag().find("arrow").unwrap().portion(1);
    for _ in 0..REQUESTS {
        probe.send(Request::Destroy(arrow.clone())).await.unwrap();
    }
    let mut answers = Vec::new();
    while answers.len() < REQUESTS {
        match with_timeout(probe.next()).await.unwrap() {
            News::Notice(notice::Kind::Done(_)) => answers.push(true),
            News::Notice(notice::Kind::Refused(_)) => answers.push(false),
            _ => {}
        }
    }
    answers.into_iter().filter(|is_done| *is_done).count()
}
