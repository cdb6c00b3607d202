//! Faults that a redundant set-up must hide from players, who trade items on every node meanwhile.

use std::cell::Cell;
use std::sync::Arc;

use fastrand::Rng;
use futures_util::future::select_all;
use marchland::wire::Hello;
use serde_json::Value;

use super::TestCluster;
use crate::support::item_trader::ItemTrader;
use crate::support::services::{PASSWORD, Service};
use crate::support::{ServerProcess, eventually, marchland, metric, stdout_of};

const TRADERS: usize = 9;
/// A node that is at rest sends about four frames a second, so this many take it longer than a lease.
const IDLE_FRAMES_PAST_LEASE: f64 = 16.0;

/// How many of each trader's requests have been confirmed.
#[derive(Default)]
struct TraderProgress([Cell<u32>; TRADERS]);

impl TraderProgress {
    async fn until_traders_progress(&self) {
        let before = self.0.clone();
        let has_traded = |(now, before): (&Cell<u32>, &Cell<u32>)| now.get() >= before.get() + 2;
        eventually(async || self.0.iter().zip(&before).all(has_traded).then_some(())).await;
    }
}

/// Runs `faults` while traders play. No connection may end, no player rejoin, and no node lose its place.
async fn under_load(
    cluster: &TestCluster,
    nodes: &mut [ServerProcess],
    faults: impl AsyncFnOnce(&TraderProgress, &[ServerProcess]),
) {
    let leases = |nodes: &[ServerProcess]| {
        let list = cluster.admin_json(&nodes[0], "nodes");
        list.as_array().unwrap().iter().map(|node| node["lease"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    let before = leases(nodes);
    let progress = TraderProgress::default();
    let mut traders = Vec::new();
    for (number, node) in (0..TRADERS).zip(nodes.iter().cycle()) {
        let client = node.join(Hello::new(&format!("P{number}"))).await;
        traders.push(ItemTrader::new(client, Rng::with_seed(number as u64)));
    }
    let play = traders.iter_mut().zip(&progress.0).map(|(trader, done)| Box::pin(trader.play(done)));
    tokio::select! {
        () = async {
            progress.until_traders_progress().await;
            faults(&progress, nodes).await;
            progress.until_traders_progress().await;
        } => {}
        (Err(error), number, _) = select_all(play) => panic!("P{number} was dropped: {error}"),
    }
    assert_eq!(leases(nodes), before);
    for node in nodes {
        let is_disruption = |event: &&Value| {
            let message = event["message"].as_str().unwrap_or_default();
            message.contains("lease has lapsed") || message.contains("rejoin")
        };
        assert_eq!(node.read_log().iter().find(is_disruption), None);
    }
}

/// Lets the traders go on while a command blocks.
async fn run_blocking(service: &Arc<Service>, act: impl FnOnce(&Service) + Send + 'static) {
    let service = service.clone();
    tokio::task::spawn_blocking(move || act(&service)).await.unwrap();
}

async fn until_ready(node: &ServerProcess) {
    let mut health = marchland();
    health.args(["health", "--http", &node.address("http").to_string()]);
    eventually(async || health.output().unwrap().status.success().then_some(())).await;
}

#[tokio::test]
async fn each_of_three_nats_servers_hangs_in_turn_and_nobody_is_dropped() {
    let cluster = TestCluster::new(None);
    let servers = Service::three_nats();
    // The first node knows all three. Each of the others is told of one, and learns of the rest from it.
    let all = servers.each_ref().map(|server| server.url.as_str()).join(",");
    let mut nodes = [("a", &all), ("b", &servers[1].url), ("c", &servers[2].url)]
        .map(|(name, url)| ServerProcess::start(cluster.command(name).env("MARCHLAND_NATS", url)));

    under_load(&cluster, &mut nodes, async |progress, _| {
        for server in &servers {
            server.pause();
            progress.until_traders_progress().await;
            progress.until_traders_progress().await;
            server.resume();
            progress.until_traders_progress().await;
        }
    })
    .await;
    for node in &mut nodes {
        node.wait_for_event(|event| event["message"] == "connected to NATS again");
    }
    stdout_of(marchland().args(["audit", "--postgres", &cluster.postgres.url]));
}

#[tokio::test]
async fn the_primary_hangs_and_its_standby_is_promoted_and_nobody_is_dropped() {
    let cluster = TestCluster::new(None);
    let primary = &cluster.postgres;
    let standby = Arc::new(primary.synchronous_standby());
    let url = |first: &Service, second: &Service| {
        format!("postgres://marchland:{PASSWORD}@localhost:{},localhost:{}/postgres", first.port, second.port)
    };
    let start =
        |name, url: String| ServerProcess::start(cluster.command(name).env("MARCHLAND_POSTGRES", url));
    let mut nodes = [
        start("a", url(primary, &standby)),
        start("b", url(&standby, primary)),
        start("c", url(primary, &standby)),
    ];

    under_load(&cluster, &mut nodes, async |progress, nodes| {
        primary.pause();
        for node in nodes {
            eventually(async || (metric(node.address("admin"), "node_in_touch") == 0.0).then_some(())).await;
        }
        run_blocking(&standby, |standby| drop(standby.sql("SELECT pg_promote()"))).await;
        progress.until_traders_progress().await;
        for node in nodes {
            until_ready(node).await;
        }
    })
    .await;

    // It is the same cluster: a new node joins it past the hung host, and the old primary changes nothing when it wakes.
    let d = start("d", url(primary, &standby));
    assert_eq!(cluster.zones_per_node(&d), ["a 1", "b 1", "c 1", "d 1"]);
    primary.resume();
    standby.sql(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'marchland node'",
    );
    standby.until("SELECT count(*) >= 4 FROM pg_stat_activity WHERE application_name = 'marchland node'");
    until_ready(&d).await;
    super::drop_coins(&mut d.join(Hello::new("Ada")).await, 1).await;
    stdout_of(marchland().args(["audit", "--postgres", &standby.url]));
}

/// Sets the time that PostgreSQL tells Marchland, by functions that come before its own on the search path.
fn set_clock(postgres: &Service, offset: &str) {
    postgres.sql(&format!(
        "CREATE TABLE IF NOT EXISTS public.clock_offset (step interval);
        DELETE FROM public.clock_offset; INSERT INTO public.clock_offset VALUES ('{offset}');
        CREATE OR REPLACE FUNCTION public.now() RETURNS timestamptz LANGUAGE sql
            AS 'SELECT pg_catalog.now() + step FROM public.clock_offset';
        CREATE OR REPLACE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql
            AS 'SELECT pg_catalog.clock_timestamp() + step FROM public.clock_offset';
        ALTER DATABASE postgres SET search_path = public, pg_catalog"
    ));
}

fn has_seen_skew(event: &Value) -> bool {
    event["skew_ms"].as_u64() > Some(3_000_000)
}

#[tokio::test]
async fn steps_of_the_databases_clock_evict_nobody_and_keep_no_dead_node() {
    let cluster = TestCluster::new(None);
    set_clock(&cluster.postgres, "0");
    let mut nodes = ["a", "b", "c"].map(|name| cluster.start(name));
    let frames = |node: &ServerProcess| metric(node.address("admin"), "node_sent_frames_total");
    // A node removes nobody in its first lease.
    eventually(async || (frames(&nodes[2]) > IDLE_FRAMES_PAST_LEASE).then_some(())).await;
    under_load(&cluster, &mut nodes, async |progress, _| {
        for offset in ["3 s", "-3 s", "1 hour", "-1 hour", "1 hour"] {
            set_clock(&cluster.postgres, offset);
            progress.until_traders_progress().await;
        }
    })
    .await;

    // A new node keeps the cluster's time, and so finds that PostgreSQL's is an hour off.
    let mut d = cluster.start("d");
    d.wait_for_event(has_seen_skew);
    d.kill();
    set_clock(&cluster.postgres, "-1 hour");
    eventually(async || (cluster.zones_per_node(&nodes[0]).len() == 3).then_some(())).await;

    // Nor do the leases of a cluster that died stand in the way of a restore.
    drop(nodes);
    set_clock(&cluster.postgres, "-2 hours");
    for arguments in [&["backup", "1.bak"][..], &["restore", "1.bak", "--replace"]] {
        stdout_of(
            marchland()
                .current_dir(cluster.path(""))
                .args(arguments)
                .args(["--postgres", &cluster.postgres.url]),
        );
    }
}
