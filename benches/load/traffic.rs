//! The bytes that the native protocol takes, framing included.

use std::time::Duration;

use marchland::client::{Client, News, bots};
use marchland::wire::Hello;

use crate::moving_players::{self, Latencies};
use crate::{plain_world, process_stats};

const UPDATES: u64 = 100;
const WINDOW: Duration = Duration::from_secs(15);

pub async fn run() {
    let world = plain_world::world(16.0, plain_world::with_settings("idle_timeout_s = 3600"));
    let server = plain_world::serve(&world);
    let runner = server.join(Hello::new("Runner")).await;
    let watcher = server.join(Hello::new("Watcher")).await;
    let latencies = Latencies::default();
    tokio::select! {
        bytes = bytes_per_update(watcher) => println!("one runner in view, always turning: {bytes:.2} bytes an update"),
        error = moving_players::play(vec![runner], 16.0, &latencies) => panic!("the runner was lost: {error}"),
    }

    for (name, players, settings) in [
        ("zones/plain", 1000, ""),
        ("zones/plain", 1000, "full_rate_m = 15"),
        ("zones/crowd", 300, ""),
        ("zones/crowd", 300, "view_bytes_per_s = 4000"),
    ] {
        let world = plain_world::copy(name, plain_world::with_settings(settings));
        let server = plain_world::serve(&world);
        let report = bots::run(server.address("tcp"), players, WINDOW, |_| {}).await;
        assert!(report.errors.is_empty(), "{report:?}");
        println!(
            "{name}, {players} bots, {settings:23}: {:.1} bytes an update, {:.2} kB/s to each, {:.2} cores",
            report.bytes as f64 / report.updates as f64,
            report.bytes as f64 / report.seconds / f64::from(players) / 1000.0,
            process_stats::cpu(server.id()).as_secs_f64() / (report.join_seconds + report.seconds)
        );
    }
}

async fn bytes_per_update(mut client: Client) -> f64 {
    let mut bytes_after = async |moves| {
        for _ in 0..moves {
            while !matches!(client.next().await.unwrap(), News::Moved(_)) {}
        }
        client.bytes_read()
    };
    let before = bytes_after(10).await;
    (bytes_after(UPDATES).await - before) as f64 / UPDATES as f64
}
