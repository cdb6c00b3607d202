//! How long a killed node's zones are gone, on the shipped compose file and under a crowd.

use std::time::Instant;

use marchland::client::{Client, Request};
use marchland::wire::Hello;

use crate::support::fleet::{Fleet, NODES};
use crate::support::{ask, walk};

/// The witness stands in this zone.
const ZONE: &str = "green:0,0";

pub async fn run() {
    let fleet = Fleet::up().await;
    let rounds = async {
        for (round, is_leader) in [true, false].into_iter().cycle().take(10).enumerate() {
            let nodes = fleet.until_whole().await;
            let at = nodes.iter().position(|node| node["is_steward"] == is_leader).unwrap();
            let victim = NODES[at];
            let other = (at + 1) % NODES.len();
            fleet
                .docker("exec", victim, &format!("marchland admin move-zone {ZONE} {victim}"))
                .await
                .unwrap();
            let mut witness =
                Client::join(fleet.addresses[other], Hello::new(&format!("Witness{round}"))).await.unwrap();
            walk(&mut witness, [20.0, 20.0]).await;
            fleet.until_trade_goes_on("").await;

            let began = Instant::now();
            fleet.docker("kill", victim, "").await.unwrap();
            let one_coin = witness.view().bag().find("coin").unwrap().portion(1);
            while !ask(&mut witness, Request::Drop(one_coin.clone())).await.unwrap() {}
            println!(
                "{:.2?} after killing {}",
                began.elapsed(),
                if is_leader { "the steward" } else { "another node" }
            );
            fleet.docker("start", victim, "").await.unwrap();
        }
    };
    tokio::select! {
        () = rounds => {}
        never = fleet.crowd() => match never {},
    }
}
