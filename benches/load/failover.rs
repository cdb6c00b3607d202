//! How long a killed node's zones are gone, on the shipped compose file and under a crowd.

use std::time::Instant;

use marchland::client::{Client, Request};
use marchland::wire::Hello;

use crate::support::docker_cluster::{DockerCluster, NODES};
use crate::support::{send_item_request, walk};

/// The player who times the outage stands in this zone.
const OBSERVED_ZONE: &str = "green:0,0";

pub async fn run() {
    let cluster = DockerCluster::up().await;
    let rounds = async {
        for (round, is_leader) in [true, false].into_iter().cycle().take(10).enumerate() {
            let nodes = cluster.until_all_nodes_open().await;
            let at = nodes.iter().position(|node| node["is_steward"] == is_leader).unwrap();
            let victim = NODES[at];
            let other = (at + 1) % NODES.len();
            cluster
                .docker("exec", victim, &format!("marchland admin move-zone {OBSERVED_ZONE} {victim}"))
                .await
                .unwrap();
            let mut observer =
                Client::join(cluster.addresses[other], Hello::new(&format!("Witness{round}"))).await.unwrap();
            walk(&mut observer, [20.0, 20.0]).await;
            cluster.until_traders_progress("").await;

            let began = Instant::now();
            cluster.docker("kill", victim, "").await.unwrap();
            let one_coin = observer.view().bag().find("coin").unwrap().portion(1);
            while !send_item_request(&mut observer, Request::Drop(one_coin.clone())).await.unwrap() {}
            println!(
                "{:.2?} after killing {}",
                began.elapsed(),
                if is_leader { "the steward" } else { "another node" }
            );
            cluster.docker("start", victim, "").await.unwrap();
        }
    };
    tokio::select! {
        () = rounds => {}
        never = cluster.run_players() => match never {},
    }
}
