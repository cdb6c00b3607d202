//! What instances cost: a thousand awake on one worker, a hundred thousand opened and closed, and a lost node's.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::slice;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use marchland::client::{Client, Request};
use tokio::time::sleep;

use crate::moving_players::{self, Latencies};
use crate::nodes::LocalCluster;
use crate::support::{
    AdminApi, ServerProcess, delve, marchland, metric, metrics, send_item_request, stdout_of,
};
use crate::{plain_world, process_stats};

const WINDOW: Duration = Duration::from_secs(20);
/// How many players enter at a time.
const ENTRY_GROUP: usize = 20;

fn serve_on_one_worker(world: &Path, data: &Path) -> ServerProcess {
    ServerProcess::start(ServerProcess::command_with_default_threads(world, data).args(["--threads", "1"]))
}

/// Keeps the clients reading for as long as `task` takes.
async fn while_online<T>(clients: &mut [Client], task: impl Future<Output = T>) -> T {
    let read = join_all(clients.iter_mut().map(|client| client.until(|_| false)));
    tokio::select! {
        outcome = task => outcome,
        _ = read => panic!("the players are gone"),
    }
}

async fn until_metric(server: &ServerProcess, name: &str, value: f64) {
    while metric(server.address("admin"), name) != value {
        sleep(Duration::from_secs(1)).await;
    }
}

fn overruns(server: &mut ServerProcess) -> usize {
    server.read_log().iter().filter(|event| event["message"] == "overrun").count()
}

/// Two players in each instance, who run in circles among ten scripted NPCs.
pub async fn awake(instances: usize) {
    let directory = tempfile::tempdir().unwrap();
    let world = directory.path().join("world");
    stdout_of(std::process::Command::new("cp").arg("-R").arg(delve::WORLD).arg(&world));
    let file = world.join("world.toml");
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("empty_s = 1", "persistent = true")).unwrap();
    let mut server = serve_on_one_worker(&world, &directory.path().join("data"));
    let admin = server.address("admin");

    let mut clients = plain_world::join(slice::from_ref(&server), 2 * instances).await;
    while_online(&mut clients, sleep(Duration::from_secs(5))).await;
    let players_kib = process_stats::resident_kib(server.id());

    let mut entry_times = Vec::new();
    for first in (0..clients.len()).step_by(ENTRY_GROUP) {
        let (earlier, rest) = clients.split_at_mut(first);
        let (group, later) = rest.split_at_mut(ENTRY_GROUP.min(rest.len()));
        let enter = async |(offset, client): (usize, &mut Client)| {
            // Requests come at any point of a tick.
            sleep(Duration::from_millis(offset as u64 * 100 / ENTRY_GROUP as u64)).await;
            let began = Instant::now();
            delve::enter(client, &((first + offset) % instances).to_string()).await;
            began.elapsed()
        };
        let others = earlier.iter_mut().chain(later).map(|client| client.until(|_| false));
        tokio::select! {
            times = join_all(group.iter_mut().enumerate().map(enter)) => entry_times.extend(times),
            _ = join_all(others) => panic!("the players are gone"),
        }
    }
    for (label, times) in ["a new instance", "an open one"].into_iter().zip(entry_times.chunks(instances)) {
        let (p50, p99) = moving_players::percentiles(times.to_vec());
        println!(
            "entering {label}, until its NPCs are in view: p50 {p50:.0?}, p99 {p99:.0?}, most {:.0?}",
            times.iter().max().unwrap()
        );
    }

    let latencies = Latencies::default();
    let measure = async {
        sleep(Duration::from_secs(5)).await;
        let before = metrics(admin);
        let overruns_before = overruns(&mut server);
        let _ = latencies.take();
        let cores = process_stats::cores(server.id(), WINDOW).await;
        let (p50, p99) = moving_players::percentiles(latencies.take());
        let after = metrics(admin);
        let each_kib =
            process_stats::resident_kib(server.id()).saturating_sub(players_kib) / instances as u64;
        println!("{} awake: {cores:.2} cores, delay p50 {p50:.1?}, p99 {p99:.1?}", after["instance_zones"]);
        println!(
            "{each_kib} KiB each beyond their players; {} overruns of a zone or a hub",
            overruns(&mut server) - overruns_before
        );
        process_stats::print_zone_ticks(&before, &after);
    };
    tokio::select! {
        () = measure => {}
        error = moving_players::play(clients, 64.0, &latencies) => panic!("a player was lost: {error}"),
    }

    until_metric(&server, "instance_zones", 0.0).await;
    let cores = process_stats::cores(server.id(), WINDOW).await;
    println!("{} asleep: {cores:.4} cores", metric(admin, "instances"));
}

/// Players go from one new instance to the next, and place an object in each.
pub async fn churn(total: usize) {
    let data = tempfile::tempdir().unwrap();
    let server = ServerProcess::serve(delve::WORLD, data.path());
    let mut clients = plain_world::join(slice::from_ref(&server), 300).await;
    let report = |label: &str| {
        let backup = data.path().join(format!("{label}.backup"));
        let admin = server.address("admin");
        let resident_mib = process_stats::resident_kib(server.id()) as f64 / 1024.0;
        stdout_of(
            marchland()
                .arg("backup")
                .arg(&backup)
                .args(["--admin", &admin.to_string(), "--data"])
                .arg(data.path()),
        );
        let samples = metrics(admin);
        println!(
            "{label:7} {resident_mib:6.1} MiB, {:6} KiB of records, {:6} KiB on disk, {} metric series, {} open",
            fs::metadata(&backup).unwrap().len() / 1024,
            fs::metadata(data.path().join("sled/db")).unwrap().len() / 1024,
            samples.len(),
            samples["instances"],
        );
    };
    // No instance closes in the first two minutes.
    while_online(&mut clients, sleep(Duration::from_secs(125))).await;
    report("before");

    // A second round shows whether what the first has left is a leak, or only memory that is kept for reuse.
    for round in 1..=2 {
        let opened = Cell::new(0);
        let began = Instant::now();
        let hop = async |client: &mut Client| {
            while opened.replace(opened.get() + 1) < total {
                delve::enter(client, &format!("{round}/{}", opened.get())).await;
                client.send(Request::custom("light", "null")).await.unwrap();
            }
            client.send(Request::custom("leave", "null")).await.unwrap();
        };
        join_all(clients.iter_mut().map(hop)).await;
        println!("{total} instances in {:.0?}", began.elapsed());
        report(&format!("busy {round}"));
        let settle = async {
            until_metric(&server, "instances", 0.0).await;
            until_metric(&server, "instance_zones", 0.0).await;
            sleep(Duration::from_secs(15)).await;
        };
        while_online(&mut clients, settle).await;
        report(&format!("after {round}"));
    }
}

/// Kills a node that has a third of 300 instances, and times how long it takes until all can store a change again.
pub async fn failover() {
    for victim in [1, 0, 2, 0] {
        let mut cluster = LocalCluster::start(delve::WORLD);
        let survivor = (victim + 1) % 3;
        let mut clients = plain_world::join(slice::from_ref(&cluster.servers[survivor]), 300).await;
        let clear = async |(number, client): (usize, &mut Client)| {
            delve::enter(client, &number.to_string()).await;
            delve::kill_lord(client).await;
        };
        join_all(clients.iter_mut().enumerate().map(clear)).await;
        let zones = |cluster: &LocalCluster, nodes: &[usize]| -> Vec<f64> {
            nodes
                .iter()
                .map(|node| metric(cluster.servers[*node].address("admin"), "instance_zones"))
                .collect()
        };
        let before = zones(&cluster, &[0, 1, 2]);

        let began = Instant::now();
        cluster.servers[victim].kill();
        let store_a_change = async |client: &mut Client| {
            let coin = client.view().bag().find("coin").unwrap().portion(1);
            while !send_item_request(client, Request::Destroy(coin.clone())).await.unwrap() {}
        };
        join_all(clients.iter_mut().map(store_a_change)).await;
        let took = began.elapsed();

        while_online(&mut clients, sleep(Duration::from_secs(2))).await;
        let api =
            AdminApi::new(cluster.servers[survivor].address("admin"), &cluster.data_directory(survivor));
        println!(
            "{took:.2?} after killing {}: instances by node {before:?}, then {:?}; {} bosses alive, {} crowns made",
            if victim == 0 { "the steward" } else { "another node" },
            zones(&cluster, &[survivor, (victim + 2) % 3]),
            clients.iter().filter(|client| delve::is_lord_alive(client)).count(),
            api.get("audit").1["totals"]["crown"]["created"],
        );
    }
}
