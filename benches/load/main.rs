//! `cargo bench --bench load -- NAME` puts the real binary under one kind of load. `docs/performance.md` has each one's
//! method and figures. They need Linux.

mod cluster;
mod failover;
mod honest;
mod hostile;
mod items;
mod overload;
mod plain;
mod siege;
#[path = "../../tests/support/mod.rs"]
mod support;
mod usage;

use std::process::ExitCode;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    rlimit::increase_nofile_limit(65_536).expect("it takes a descriptor for each client");
    match std::env::args().nth(1).unwrap_or_default().as_str() {
        "siege" => siege::run().await,
        "overload" => overload::run().await,
        "items" => items::run(false).await,
        "items-on-postgres" => items::run(true).await,
        "cluster" => cluster::run().await,
        "failover" => failover::run().await,
        _ => {
            eprintln!("name one of the benchmarks in docs/performance.md");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
