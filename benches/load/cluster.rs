//! What three nodes say to each other, and what their threads and NATS spend.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::join_all;
use marchland::client::bots;
use tokio::time::sleep;

use crate::moving_players::{self, Latencies};
use crate::nodes::LocalCluster;
use crate::support::services::Service;
use crate::support::{ServerProcess, metric};
use crate::{plain_world, process_stats};

const WINDOW: Duration = Duration::from_secs(30);

pub async fn run() {
    for (world, players_per_node) in [("zones/plain", 334), ("zones/plain", 667), ("zones/demo", 200)] {
        let LocalCluster { servers: nodes, nats, .. } = &LocalCluster::start(world);
        let runners =
            plain_world::join(nodes, if world == "zones/demo" { 0 } else { players_per_node as usize * 3 })
                .await;
        let crowd = async {
            if runners.is_empty() {
                join_all(
                    nodes
                        .iter()
                        .map(|node| bots::run(node.address("tcp"), players_per_node, WINDOW * 2, |_| {})),
                )
                .await;
            } else {
                moving_players::play(runners, 768.0, &Latencies::default()).await;
            }
        };
        let measure = async {
            sleep(Duration::from_secs(10)).await;
            let before = read_counters(nodes, nats);
            sleep(WINDOW).await;
            println!("{world}, {} players; for each second:", players_per_node * 3);
            for (name, total) in read_counters(nodes, nats) {
                let rate = (total - before.get(&name).unwrap_or(&0.0)) / WINDOW.as_secs_f64();
                (rate >= 0.001).then(|| println!("{rate:14.3} {name}"));
            }
        };
        tokio::select! {
            () = measure => {}
            () = crowd => panic!("the players are gone"),
        }
    }
}

/// Counters summed over the nodes, and the seconds of CPU of each kind of thread.
fn read_counters(nodes: &[ServerProcess], nats: &Service) -> BTreeMap<String, f64> {
    let mut totals =
        BTreeMap::from([("cores: nats-server".into(), process_stats::cpu(nats.id()).as_secs_f64())]);
    for node in nodes {
        let names =
            ["node_sent_bytes_total", "node_sent_frames_total", "commit_seconds_sum", "commit_seconds_count"];
        let counters = names.map(|name| (name.to_owned(), metric(node.address("admin"), name)));
        let kind = |name: String| format!("cores: {}", name.replace("actix-rt|system", "workers"));
        let threads = process_stats::threads(node.id())
            .into_iter()
            .map(|(name, time)| (kind(name), time.as_secs_f64()));
        for (name, value) in counters.into_iter().chain(threads) {
            *totals.entry(name).or_default() += value;
        }
    }
    totals
}
