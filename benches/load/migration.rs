//! A crowd that walks across three nodes, through zones whose scripts are busy wherever players are.
//!
//! The crowd is the referee's players. They start in the first node's zones, and their area is the last zone.

use std::time::{Duration, Instant};

use tokio::time::sleep;

use crate::nodes::LocalCluster;
use crate::referee;
use crate::support::{busy_world, metrics};

const COLUMNS: u32 = 9;
const CROWD: usize = 120;
const STEPS_PER_PLAYER: u32 = 900;
const SECONDS: u64 = 240;
const REPORT_EVERY_S: u64 = 15;

pub async fn run() {
    for placement in ["overloaded_at = 0.30", "by_load = false"] {
        println!("{placement}");
        let world = busy_world::write(COLUMNS, STEPS_PER_PLAYER, &format!("placement = {{ {placement} }}"));
        let cluster = LocalCluster::start(&world);
        let (west, east) = ((COLUMNS - 1) * 128, COLUMNS * 128);
        let arguments = format!("--players {CROWD} --area {west} 20 {east} 108 --seconds {SECONDS}");
        let referee = referee::start_referee(&cluster.servers, &arguments);
        watch(&cluster).await;
        let report = referee::wait_for_report(referee);
        println!("the referee's faults: {}; its stall: {} ms", report["faults"], report["referee_stall_ms"]);
    }
}

/// Prints each node's load and players, and the moves so far.
async fn watch(cluster: &LocalCluster) {
    let began = Instant::now();
    for _ in 0..SECONDS / REPORT_EVERY_S {
        sleep(Duration::from_secs(REPORT_EVERY_S)).await;
        let load = cluster.servers.each_ref().map(|server| {
            metrics(server.address("admin"))
                .into_iter()
                .filter(|(name, _)| name.starts_with("zone_load") || name.starts_with("hub_load"))
                .map(|(_, load)| load)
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
