//! `cargo bench --bench load -- NAME` puts the real binary under one kind of load. `docs/performance.md` has each one's
//! method and figures. They need Linux.

mod casts;
mod cluster;
mod empty;
mod failover;
mod hostile_clients;
mod idle;
mod instances;
mod items;
mod large_store;
mod migration;
mod moving_players;
mod nodes;
mod npcs;
mod overload;
mod plain_world;
mod play;
mod process_stats;
mod referee;
mod scripts;
mod shared_state;
mod siege;
mod soak;
#[path = "../../tests/support/mod.rs"]
mod support;
mod traffic;

use std::process::ExitCode;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    rlimit::increase_nofile_limit(65_536).expect("it takes a descriptor for each client");
    let number = std::env::args().nth(2).and_then(|word| word.parse::<u32>().ok());
    match std::env::args().nth(1).unwrap_or_default().as_str() {
        "plain" => referee::plain(number.unwrap_or(4000) as usize),
        "crowd" => referee::crowd(),
        "play" => play::run(number.unwrap_or(1200)).await,
        "idle" => idle::run().await,
        "traffic" => traffic::run().await,
        "npcs" => npcs::run().await,
        "casts" => casts::run().await,
        "scripts" => scripts::run().await,
        "empty" => empty::run().await,
        "soak" => soak::run(number.unwrap_or(30).into()).await,
        "siege" => siege::run().await,
        "overload" => overload::run().await,
        "items" => items::run(false).await,
        "items-on-postgres" => items::run(true).await,
        "shared-state" => shared_state::run().await,
        "large-store" => large_store::run(number.unwrap_or(500_000)).await,
        "instances" => instances::awake(number.unwrap_or(1000) as usize).await,
        "instance-churn" => instances::churn(number.unwrap_or(100_000) as usize).await,
        "instance-failover" => instances::failover().await,
        "migration" => migration::run().await,
        "cluster" => cluster::run().await,
        "cluster-referee" => referee::cluster().await,
        "failover" => failover::run().await,
        _ => {
            eprintln!("name one of the benchmarks in docs/performance.md");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
