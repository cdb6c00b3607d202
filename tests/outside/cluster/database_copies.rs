//! Databases that come from elsewhere: copies of a running cluster's, and one that the first release wrote.

use std::fs;

use marchland::wire::Hello;
use serde_json::json;

use super::{TestCluster, drop_coins};
use crate::support::{ServerProcess, login_refusal, marchland};

#[tokio::test]
async fn a_node_on_a_copy_of_the_database_and_the_same_nats_leaves_the_original_alone() {
    let cluster = TestCluster::new(None);
    let mut originals = ["a", "b"].map(|name| cluster.start(name));
    let hello = || Hello::returning("Ada", &"Ada".repeat(16));
    let mut ada = originals[1].join(hello()).await;
    drop_coins(&mut ada, 1).await;

    // The physical copy gives its node the id that the original will give next.
    let physical = cluster.postgres.physical_copy();
    cluster.postgres.dump_into("dumped");
    // A template must have no connections, so this copies the copy, which has the same chart and leases.
    cluster.postgres.sql("CREATE DATABASE cloned TEMPLATE dumped");
    let urls = [physical.url.clone(), cluster.postgres.url_of("dumped"), cluster.postgres.url_of("cloned")];
    let commands = ["x", "y", "z"].map(|name| cluster.command(name));
    let mut copies: Vec<_> = std::thread::scope(|scope| {
        let start = |(mut command, url): (std::process::Command, _)| {
            scope.spawn(move || ServerProcess::start(command.env("MARCHLAND_POSTGRES", url)))
        };
        let starts: Vec<_> = commands.into_iter().zip(urls).map(start).collect();
        starts.into_iter().map(|start| start.join().unwrap()).collect()
    });
    let c = cluster.start("c");
    for copy in &mut copies {
        assert_eq!(cluster.zones_per_node(copy).len(), 1);
        let mut twin = copy.join(hello()).await;
        assert_eq!(twin.view().bag().count("coin"), 999);
        drop_coins(&mut twin, 100).await;
        copy.stop();
    }

    drop_coins(&mut ada, 1).await;
    assert_eq!(ada.view().bag().count("coin"), 998);
    assert_eq!(cluster.zones_per_node(&c).len(), 3);
    for node in &mut originals {
        let mut charts = node.read_log().iter().filter(|event| event["message"] == "chart");
        assert!(charts.all(|chart| chart["nodes"].as_str().unwrap().starts_with('a')));
    }
}

/// The dump is of two nodes of protocol 1, which were killed while they ran the data of `tests/formats/2`.
#[tokio::test]
async fn a_database_of_the_first_release_opens_whole() {
    let cluster = TestCluster::new(None);
    cluster.postgres.sql(&fs::read_to_string("tests/formats/2/postgres.sql").unwrap());
    let mut command = ServerProcess::command("tests/formats/world", &cluster.path("data"));
    command.args(["--node", "a", "--nats", &cluster.nats.url, "--postgres", &cluster.postgres.url]);
    let node = ServerProcess::start(&mut command);

    let audit = crate::support::json_of(marchland().args(["audit", "--postgres", &cluster.postgres.url]));
    assert_eq!(
        audit["totals"]["coin"],
        json!({ "created": 300, "destroyed": 5, "held": 285, "on_ground": 10 })
    );
    let ada = node.join(Hello::with_password("Ada", "correct horse")).await;
    let bag = ada.view().bag();
    assert_eq!((bag.count("coin"), bag.count("medal"), &*bag.find("hat").unwrap().worn), (85, 1, "head"));
    let bob = Hello::returning("Bob", "a secret that is long enough to be taken");
    assert!(login_refusal(node.try_join(bob).await).ends_with("Cheating"));
}
