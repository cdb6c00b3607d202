//! Durable item transactions, from a client's request to its confirmation: as many as will go, and at a steady rate.
//!
//! A request takes two ticks at the least, so these worlds tick faster than most, or that would be all there is to see.

use std::cell::RefCell;
use std::fs;
use std::time::Duration;

use futures_util::future::join_all;
use marchland::client::{Client, Request};
use tokio::time::{self, Instant};

use crate::support::services::Service;
use crate::support::{ServerProcess, metric, send_item_request};
use crate::{moving_players, plain_world};

const WARM_UP: Duration = Duration::from_secs(10);
const WINDOW: Duration = Duration::from_secs(10);

pub async fn run(is_cluster: bool) {
    for (players, tick_ms, pause) in
        [(2000, 50, Duration::from_micros(1)), (100, 10, Duration::from_millis(100))]
    {
        let world = plain_world::world(512.0, |text| {
            text.replace("tick_ms = 100", &format!("tick_ms = {tick_ms}"))
                .replace("view_radius_m = 50", "view_radius_m = 5")
        });
        fs::write(world.path().join("items.toml"), "items = [{ id = 'coin', stack = 1000 }]").unwrap();
        fs::write(
            world.path().join("classes.toml"),
            "classes = [{ id = 'miser', items = [{ item = 'coin', count = 1000 }] }]",
        )
        .unwrap();
        let services = is_cluster.then(|| [Service::nats(None), Service::postgres(None)]);
        let mut command = ServerProcess::command_with_default_threads(&world, &world.path().join("data"));
        command.args(
            services.iter().flat_map(|[nats, postgres]| {
                ["--node", "a", "--nats", &nats.url, "--postgres", &postgres.url]
            }),
        );
        let server = [ServerProcess::start(&mut command)];
        let latencies = RefCell::default();

        let clients = plain_world::join(&server, players as usize).await.into_iter().zip(0..);
        let crowd = join_all(clients.map(|(client, number)| {
            split_and_merge_coins(client, pause, pause * number / players, &latencies)
        }));
        let commits = || {
            ["sum", "count"].map(|part| metric(server[0].address("admin"), &format!("commit_seconds_{part}")))
        };
        let measure = async {
            time::sleep(WARM_UP).await;
            let before = commits();
            let _ = latencies.take();
            time::sleep(WINDOW).await;
            let (latencies, after): (Vec<_>, _) = (latencies.take(), commits());
            let rate = latencies.len() as f64 / WINDOW.as_secs_f64();
            let (p50, p99) = moving_players::percentiles(latencies);
            let commit_ms = (after[0] - before[0]) * 1000.0 / (after[1] - before[1]);
            println!(
                "{players} players: {rate:.0} a second, p50 {p50:.1?}, p99 {p99:.1?}; a commit takes {commit_ms:.1} ms"
            );
        };
        tokio::select! {
            () = measure => {}
            _ = crowd => unreachable!("they never stop"),
        }
    }
}

/// Splits a coin off and merges it back, for ever.
async fn split_and_merge_coins(
    mut client: Client,
    pause: Duration,
    phase: Duration,
    latencies: &RefCell<Vec<Duration>>,
) {
    let mut due = Instant::now() + phase;
    loop {
        if due > Instant::now() {
            time::sleep_until(due).await;
        }
        let request = match &client.view().bag().stacks[..] {
            [one, other] => Request::combine(one, other),
            all => Request::Split(all[0].portion(1)),
        };
        let asked = Instant::now();
        assert!(send_item_request(&mut client, request).await.unwrap(), "a request was refused");
        latencies.borrow_mut().push(asked.elapsed());
        due += pause;
    }
}
