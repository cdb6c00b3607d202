//! A crowd that walks across three nodes, through zones whose scripts are busy wherever players are.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use marchland::Vec3;
use marchland::client::{Client, Request};
use tokio::time::sleep;

use crate::nodes::LocalCluster;
use crate::support::{busy_world, metrics};
use crate::{plain_world, referee};

const COLUMNS: u32 = 9;
const CROWD: usize = 90;
/// The crowd walks in three groups, this far apart, so that it keeps three zones busy: all of one node's.
const GROUP_GAP: Duration = Duration::from_secs(16);
const WALK_S: u64 = 150;
const REST_S: u64 = 60;

pub async fn run() {
    for placement in ["by_load = false", "overloaded_at = 0.2"] {
        println!("{placement}");
        let world = busy_world::write(COLUMNS, 100, &format!("placement = {{ {placement} }}"));
        let cluster = LocalCluster::start(&world);
        let clients = plain_world::join(&cluster.servers, CROWD).await;
        let arguments =
            format!("--players 60 --area 0 0 {} 128 --seconds {}", COLUMNS * 128, WALK_S + REST_S);
        let referee = referee::start_referee(&cluster.servers, &arguments);
        tokio::select! {
            () = watch(&cluster) => {}
            _ = join_all(clients.into_iter().enumerate().map(walk)) => panic!("the crowd is gone"),
        }
        let report = referee::wait_for_report(referee);
        println!("the referee's faults: {}; its stall: {} ms", report["faults"], report["referee_stall_ms"]);
    }
}

async fn walk((number, mut client): (usize, Client)) {
    let group = number as u32 % 3;
    tokio::time::timeout(GROUP_GAP * group, client.until(|_| false)).await.ok();
    let start = client.view().me().unwrap().position();
    let end = start + Vec3::X * ((COLUMNS - 1 - group) * 128) as f32;
    client.send(Request::GoTo(end.into())).await.unwrap();
    client.until(|_| false).await.ok();
}

/// Prints each node's load and the moves so far, every ten seconds.
async fn watch(cluster: &LocalCluster) {
    let began = Instant::now();
    for _ in 0..(WALK_S + REST_S) / 10 {
        sleep(Duration::from_secs(10)).await;
        let load = cluster.servers.each_ref().map(|server| {
            let samples = metrics(server.address("admin")).into_iter();
            samples
                .filter(|(name, _)| name.starts_with("zone_load") || name.starts_with("hub_load"))
                .map(|it| it.1)
                .sum::<f64>()
        });
        let moves = metrics(cluster.servers[0].address("admin"))["zone_moves_total{between=\"nodes\"}"];
        println!(
            "{:4} s: load {load:.2?}, players {:?}, {moves} moves",
            began.elapsed().as_secs(),
            cluster.players()
        );
    }
}
