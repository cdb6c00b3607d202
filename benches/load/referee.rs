//! The outside load test and view audit that comes with the reference data.

use std::process::{Child, Command, Stdio};
use std::slice;
use std::time::Duration;

use serde_json::Value;

use crate::nodes::LocalCluster;
use crate::support::{ServerProcess, eventually, reference_data_path};
use crate::{plain_world, process_stats};

const RUNS: u32 = 5;
/// After a longer stall the referee itself was starved, and its README says to run it again.
const MAX_STALL_MS: u64 = 100;
const MAX_RUNS: u32 = 3 * RUNS;
const REPORTED_KEYS: [&str; 6] =
    ["cpu_over_floor", "server_cores", "server_mib", "updates_per_second", "delay_p50_ms", "delay_p99_ms"];

/// The plain's side grows with `players`, so that the density stays.
pub fn plain(players: usize) {
    let side_m = plain_world::side_m(players);
    run_and_summarize(&format!("--players {players} --area 0 0 {side_m} {side_m}"), || {
        plain_world::world(side_m, |text| text)
    });
}

pub fn crowd() {
    run_and_summarize("--players 1000 --area 113 113 143 143", || {
        plain_world::copy("zones/crowd", |text| text)
    });
}

/// Five runs in peace, and five in which one node or another is drained while the referee watches.
pub async fn cluster() {
    for (seed, drained) in (1..).zip([None; 5].into_iter().chain([0, 1, 2, 0, 1].map(Some))) {
        let nodes = LocalCluster::start("zones/plain");
        let mut referee =
            start_referee(&nodes.servers, &format!("--seed {seed} --players 1000 --area 0 0 768 768"));
        if let Some(node) = drained {
            let everyone = || Some(nodes.players()).filter(|each| each.iter().sum::<usize>() >= 1000);
            eventually(async || everyone()).await;
            // It warms up for 3 s, and watches for 10.
            tokio::time::sleep(Duration::from_secs(6)).await;
            let before = nodes.players();
            nodes.drain(node);
            let after = eventually(async || everyone().filter(|each| each[node] == 0)).await;
            assert!(referee.try_wait().unwrap().is_none(), "it ended before the drain did");
            print!("drained from {before:?} to {after:?} players: ");
        }
        println!("{}", wait_for_report(referee));
    }
}

pub fn start_referee(servers: &[ServerProcess], arguments: &str) -> Child {
    let mut command = Command::new("sh");
    command.arg(reference_data_path("referee/run")).args(arguments.split(' '));
    for server in servers {
        command.args([
            "--port",
            &server.address("l2unity").port().to_string(),
            "--pid",
            &server.id().to_string(),
        ]);
    }
    command.stdout(Stdio::piped()).spawn().unwrap()
}

pub fn wait_for_report(referee: Child) -> Value {
    let output = referee.wait_with_output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// Each run has a new server and a new seed.
fn run_and_summarize(arguments: &str, world: impl Fn() -> tempfile::TempDir) {
    let run = |seed: u32| {
        let world = world();
        let server = plain_world::serve(&world);
        let empty_mib = process_stats::resident_kib(server.id()) as f64 / 1024.0;
        let mut report = wait_for_report(start_referee(
            slice::from_ref(&server),
            &format!("--seed {seed} --floor {arguments}"),
        ));
        report["empty_mib"] = empty_mib.into();
        println!("{report}");
        report
    };
    let is_valid = |report: &Value| report["referee_stall_ms"].as_u64().unwrap() <= MAX_STALL_MS;
    let mut faults = 0;
    let count = |report: &Value| {
        faults += report["faults"].as_object().unwrap().values().filter_map(Value::as_u64).sum::<u64>()
    };
    let reports: Vec<_> =
        (1..=MAX_RUNS).map(run).inspect(count).filter(is_valid).take(RUNS as usize).collect();
    assert_eq!(reports.len(), RUNS as usize, "the referee is starved on this machine");

    for name in REPORTED_KEYS.into_iter().chain(["empty_mib"]) {
        println!(
            "{name:20} {}",
            process_stats::median_and_range(reports.iter().map(|report| report[name].as_f64().unwrap()))
        );
    }
    println!("{:20} {faults} in all, repeated runs included", "faults");
}
